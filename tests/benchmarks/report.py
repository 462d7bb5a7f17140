"""The results as Markdown."""

import math
import textwrap
from pathlib import Path

from benchmarks.case import PEERS, M
from benchmarks.libraries import TITLES

BEGIN, END = "<!-- The benchmark writes from here. -->", "<!-- The benchmark writes up to here. -->"
ONE_THREAD_FLOOR = 0.8
COLUMNS = [
    "Case",
    "Fastest peer",
    "Its time",
    "Ours",
    "Ratio",
    "Target",
    "From C",
    "One thread",
    "One thread, C",
    "Share of limit",
]


def row(cells):
    return f"| {' | '.join(cells)} |"


def header(columns, n_left=1):
    return f"{row(columns)}\n|{'---|' * n_left}{'--:|' * (len(columns) - n_left)}"


def paragraph(text):
    return textwrap.fill(text, 100, break_on_hyphens=False)


def duration(seconds):
    for unit, scale in (("ns", 1e9), ("µs", 1e6), ("ms", 1e3)):
        if seconds * scale < 999.5:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds:.3g} s"


def _time(timings, entrant):
    spread = f" ±{timings.spread(entrant):.0%}" if len(timings.rounds[entrant]) > 1 else ""
    return duration(timings.median(entrant)) + spread


def _ratio(ratio, least=None):
    if ratio is None:
        return ""
    return f"**{ratio:.2f}**" if least is not None and ratio < least else f"{ratio:.2f}"


def least_ratio(result):
    """A case's target, or else the floor under all large cases."""
    return result.case.target or (result.case.floor if result.is_large else None)


def one_thread_ratio(result):
    return result.timings[1].ratio() if 1 in result.timings else None


def is_miss(result):
    if result.is_large and (one_thread_ratio(result) or math.inf) < ONE_THREAD_FLOOR:
        return True
    if result.memory.get("ours", 0) > (result.case.memory_limit or math.inf):
        return True
    wanted = {"ours": least_ratio(result), "c": result.case.c_target}
    ratios = {entrant: result.all_threads.ratio(entrant) for entrant in wanted}
    return any(ratios[name] < least for name, least in wanted.items() if least and ratios[name])


def case_row(result):
    timings, case, share = result.all_threads, result.case, result.share
    peer, alone = timings.fastest_peer, result.timings.get(1)
    return row(
        [
            case.name,
            TITLES.get(peer, ""),
            _time(timings, peer) if peer else "",
            _time(timings, "ours"),
            _ratio(timings.ratio(), least_ratio(result)),
            _ratio(case.target),
            _ratio(timings.ratio("c"), case.c_target),
            _ratio(one_thread_ratio(result), ONE_THREAD_FLOOR if result.is_large else None),
            _ratio(alone and alone.ratio("c")),
            f"{share[0]:.0%} of {share[1]}" if share else "",
        ]
    )


def case_table(results):
    return "\n".join([header(COLUMNS, 2), *map(case_row, results)])


def every_time(result):
    return "\n".join(
        f"    {n_threads} thread(s): "
        + ", ".join(f"{entrant} {_time(timings, entrant)}" for entrant in timings.rounds)
        for n_threads, timings in result.timings.items()
    )


def machine(versions, n_threads, limits):
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.split(": ")[1] for line in lines if line.startswith("model name")), "A CPU")
    names = ", ".join(f"{TITLES.get(name, 'tensor-glib')} {v}" for name, v in versions.items())
    return paragraph(
        f"{model}, {n_threads} threads: {limits.bandwidth() / 1e9:.0f} GB/s from memory and "
        f"{limits.flops() / 1e9:.0f} GFLOP/s in `f32`. {names}."
    )


def notes(results):
    return "\n".join(f"- {r.case.name}: {note}." for r in results for note in r.notes)


def memory_table(results):
    peers = [peer for peer in PEERS if any(peer in result.memory for result in results)]

    def cells(result):
        sizes = [
            result.memory.get("ours"),
            result.case.memory_limit,
            *map(result.memory.get, peers),
        ]
        return ["" if size is None else f"{size / M:.1f}" for size in sizes]

    rows = [row([result.case.name, *cells(result)]) for result in results if result.memory]
    columns = ["Peak memory of a call (MiB)", "Ours", "Limit", *(TITLES[peer] for peer in peers)]
    return "\n".join([header(columns), *rows]) if rows else ""


def sweep_summary(curves):
    cliffs = [
        f"- {curve.call}, by {curve.variable}: "
        + ", ".join(f"{label} ({factor:.1f} times)" for label, factor in curve.cliffs().items())
        for curve in curves
        if curve.cliffs()
    ]
    n_points = sum(len(curve.points) for curve in curves)
    n_cliffs = sum(len(curve.cliffs()) for curve in curves)
    text = (
        f"Of {n_points} points in the sweep, {n_cliffs} take more than twice as long for each byte "
        f"as their neighbours{':' if cliffs else '.'}"
    )
    return "\n\n".join(filter(None, [paragraph(text), "\n".join(cliffs)]))


def every_point(curves):
    return "\n".join(
        f"    {curve.call}, GB/s by {curve.variable}: "
        + ", ".join(f"{label}: {1e-9 / cost:.3g}" for label, cost in curve.points.items())
        for curve in curves
    )


def sharing_summary(idle_share, speeds):
    return paragraph(
        f"In the second after a call, an idle process uses {idle_share:.2%} of a core. Two "
        "processes that each use all cores together reach this share of one's speed: "
        + "; ".join(f"{speed:.0%} in {name}" for name, speed in speeds.items())
        + "."
    )


def replace_results(page, text, heading=""):
    """Fills the first place for results that follows the heading."""
    start = page.index(BEGIN, page.index(heading))
    return f"{page[:start]}{BEGIN}\n\n{text}\n\n{page[page.index(END, start) :]}"
