"""The benchmark's own logic. Nothing here depends on a time, or on a peer but NumPy."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from benchmarks import cases, chart, report, summary, sweep
from benchmarks.case import Case, uniform
from benchmarks.from_c import build_driver, c_function, translate
from benchmarks.measure import Bench, Result, Timings
from benchmarks.team import Member, WorkerError
from benchmarks.worker import seconds_per_call

EVERY_CASE = [case for _, case in cases.select([])]


def result(name, rounds, is_large=True, **options):
    return Result("family", Case(name, "a", **options), {2: Timings(rounds)}, is_large=is_large)


def test_names_are_unique():
    assert len({case.name for case in EVERY_CASE}) == len(EVERY_CASE)


def test_selection():
    def names(*words):
        return [case.name for _, case in cases.select(words)]

    assert names("linalg") == [case.name for case in cases.load("linalg")]
    assert {name.split()[0] for name in names("sin")} == {"sin"}
    assert names("matmul 1024") == ["matmul 1024"]
    assert names("svdvals 2", "add, 8") == ["add, 8", "svdvals 256, f64"]
    with pytest.raises(LookupError, match="no case matches 'nothing of the kind'"):
        names("nothing of the kind")


def test_a_misspelt_option_is_refused():
    with pytest.raises(TypeError, match="tagret"):
        Case("case", "a", a=uniform(1), tagret=1)


@pytest.mark.parametrize("wrong", [1.001, np.nan, np.inf])
def test_one_wrong_element_fails_the_check(wrong):
    case, expected = Case("case", "a", tolerance=1e-4), np.ones(100_000)
    actual = expected * 1.0001
    assert case.accepts(actual, expected)
    assert not case.accepts(actual[None], expected)
    actual[-1] = wrong
    assert not case.accepts(actual, expected)


def test_translation():
    assert translate("xp.sum(a / 2, axis=1)", "a") == (
        "gtensor_sum_axes (TEMPORARY (gtensor_divide (a, TEMPORARY (gtensor_literal_int64 (2)), "
        "error)), AXES (1), FALSE, error)"
    )
    assert translate("xp.astype(a, f32)", "a") is None


@pytest.mark.parametrize("cost", [1e-7, 1e-3, 5])
def test_time_is_per_call(cost):
    assert seconds_per_call(lambda n_calls: n_calls * cost, 0.01) == pytest.approx(cost)


def test_the_yardstick_is_the_median_of_the_fastest_peer():
    timings = Timings({"numpy": [1, 8, 9], "jax": [6, 5, 9], "torch": [19, 13], "ours": [2, 3, 40]})
    assert (timings.fastest_peer, timings.ratio(), timings.ratio("c")) == ("jax", 2, None)
    assert timings.spread("ours") == pytest.approx(1 / 3)
    assert [name for name in timings.rounds if not timings.is_contender(name)] == ["torch"]


def test_summary_and_misses():
    results = [
        result("win", {"numpy": [8], "ours": [1]}),
        result("loss", {"numpy": [1], "ours": [2]}),
        result("short", {"numpy": [2], "ours": [1]}, target=3),
        result("tiny", {"numpy": [1], "ours": [100]}, is_large=False),
    ]
    text, table = summary.written(results)
    assert (
        "mean is **2.00** times the fastest peer (the target is 1.6), the median is 2.00, and the "
        "worst is 0.50, in `loss`. We are slower in 1, and under 0.9 in 1."
    ) in " ".join(text.split())
    assert table.endswith("| family | 3 | 2.00 | 2.00 | 0.50 | 1 |")
    results[0].timings[1] = Timings({"numpy": [7], "ours": [10]})
    missed = [line.split(" | ")[0] for line in summary.losses(results).splitlines()[2:]]
    assert missed == ["| loss", "| short", "| win"]
    results[1].share = (0.5, "FMA")
    assert report.case_row(results[1]) == (
        "| loss | NumPy | 1 s | 2 s | **0.50** |  |  |  |  | 50% of FMA |"
    )


def test_cliffs():
    falling = {1: 64, 2: 32, 4: 16, 8: 24, 16: 4, 32: 3, 64: 9}
    assert sweep.Curve("add", "size", falling).cliffs() == pytest.approx({8: 3, 64: 3})
    assert sweep.Curve("add", "type", {"a": 5, "b": 1, "c": 2}, False).cliffs() == {"a": 2.5}


def test_chart_has_losses_left_of_one():
    picture = ElementTree.fromstring(chart.draw([("a < b", 0.5, None), ("win", 2, 1.5)]))
    _, win, loss = picture.findall("{*}rect")
    assert float(win.get("x")) == chart.position(1)
    assert float(loss.get("x")) == chart.position(0.5) < chart.position(1)
    assert float(win.get("width")) == pytest.approx(float(loss.get("width")), abs=0.2)


def test_only_the_results_of_the_page_are_replaced(source_dir):
    page = (source_dir / "doc/performance.md").read_text()
    written = report.replace_results(page, "figures")
    assert written.startswith(page[: page.index(report.BEGIN)])
    assert f"{report.BEGIN}\n\nfigures\n\n{report.END}" in written
    assert written.endswith(page[page.index(report.END) :])


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    """Building the driver also shows that every case's C compiles."""
    folder = tmp_path_factory.mktemp("benchmark")
    driver = build_driver(folder, [*map(c_function, EVERY_CASE), *sweep.CALLS.values()])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=":")
        with Member("ours", 1) as ours, Member("numpy", 1) as numpy:
            yield Bench([ours, numpy], folder, driver, (2, 1e-4), (1, 1e-4))


def test_a_case_runs_from_python_and_c(bench):
    measured = bench.measure("arithmetic", cases.find("arithmetic", "divide, 64k"))
    rounds = measured.all_threads.rounds
    assert {name: len(times) for name, times in rounds.items()} == {"ours": 2, "c": 2, "numpy": 2}
    assert (measured.traffic, measured.is_large) == (3 * 4 * 65536, True)


def test_a_generated_case_of_halves_is_checked_in_f32(bench):
    measured = bench.measure("ops/reduce", cases.find("ops/reduce", "cumulative_sum [f16]"))
    assert list(measured.all_threads.rounds) == ["ours"]
    assert measured.notes == ["NumPy isn't timed, since its result is outside the tolerance"]


def test_a_wrong_result_is_not_timed(bench, monkeypatch):
    case = cases.find("arithmetic", "add, 8")
    monkeypatch.setattr(case, "reference", "a - b")
    with pytest.raises(WorkerError, match="our result is wrong"):
        bench.measure("arithmetic", case)
    monkeypatch.setattr(case, "c", "gtensor_divide (a, b, error)")
    with pytest.raises(WorkerError, match="from C isn't the one from Python"):
        bench.measure("arithmetic", case)
