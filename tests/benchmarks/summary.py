"""What many cases come to: means by family and by setting, and the cases that miss a target."""

import statistics

from benchmarks import report
from benchmarks.report import header, paragraph, row

# The geometric means that are wanted.
GENERATED_TARGET, WRITTEN_TARGET = 1.4, 1.6
# The shares of the machine's limits that are wanted. A product is large from so many operations on.
BANDWIDTH_TARGET, FMA_TARGET, LARGE_PRODUCT = 0.8, 0.85, 5e8


def compared(results):
    """Those that count towards a mean."""
    return [result for result in results if result.is_large and result.all_threads.ratio()]


def _ratio(result):
    return result.all_threads.ratio()


def _mean(results):
    return statistics.geometric_mean(map(_ratio, results))


def _overall(results, target):
    ratios, worst = list(map(_ratio, results)), min(results, key=_ratio)
    floor = worst.case.floor
    return (
        f"the geometric mean is **{_mean(results):.2f}** times the fastest peer (the target is "
        f"{target}), the median is {statistics.median(ratios):.2f}, and the worst is "
        f"{_ratio(worst):.2f}, in `{worst.case.name}`. We are slower in "
        f"{sum(ratio < 1 for ratio in ratios)}, and under {floor} in "
        f"{sum(ratio < floor for ratio in ratios)}."
    )


def _shares(words, shares, target):
    if not shares:
        return ""
    return (
        f" The {len(shares)} {words} reach a median of {statistics.median(shares):.0%}, and "
        f"{sum(share >= target for share in shares)} of them the target of {target:.0%}."
    )


def grouped(results, key):
    groups = {}
    for result in results:
        groups.setdefault(key(result), []).append(result)
    return groups


def _table(title, groups):
    def cells(results):
        ratios = list(map(_ratio, results))
        figures = (_mean(results), statistics.median(ratios), min(ratios))
        n_under = sum(_ratio(result) < result.case.floor for result in results)
        return [str(len(results)), *(f"{figure:.2f}" for figure in figures), str(n_under)]

    columns = [title, "Cases", "Mean", "Median", "Worst", "Under the floor"]
    return "\n".join(
        [header(columns), *(row([name, *cells(each)]) for name, each in groups.items())]
    )


def generated(results):
    """Gives paragraphs and tables."""
    if not (large := compared(results)):
        return []
    n_operations = len({result.case.origin.recipe.operation for result in large})
    shares = [
        result.share[0]
        for result in large
        if result.case.origin.setting.in_memory and result.case.origin.recipe.streams
    ]
    text = (
        f"Over {len(large):,} generated cases of {n_operations} operations, "
        + _overall(large, GENERATED_TARGET)
        + _shares("cases that the memory's bandwidth bounds", shares, BANDWIDTH_TARGET)
    )
    if small := [_ratio(result) for result in results if not result.is_large and _ratio(result)]:
        text += (
            f" Another {len(small)} operations, such as views, take no longer on a large tensor "
            f"than on a small one. Their mean is {statistics.geometric_mean(small):.2f}."
        )
    return [
        paragraph(text),
        _table("Family", grouped(large, lambda result: f"`{result.family}`")),
        _table("Setting", grouped(large, lambda result: result.case.origin.setting.name or "base")),
    ]


def written(results):
    if not (large := compared(results)):
        return []
    text = f"Over the {len(large)} written cases of 64k elements and more, "
    text += _overall(large, WRITTEN_TARGET)
    if from_c := [ratio for result in large if (ratio := result.all_threads.ratio("c"))]:
        text += f" From C the mean is {statistics.geometric_mean(from_c):.2f}."
    if alone := [ratio for result in large if (ratio := report.one_thread_ratio(result))]:
        text += (
            f" With one thread it is {statistics.geometric_mean(alone):.2f}, and "
            f"{sum(ratio < report.ONE_THREAD_FLOOR for ratio in alone)} are under "
            f"{report.ONE_THREAD_FLOOR}."
        )
    shares = [
        result.share[0]
        for result in large
        if result.family == "products" and (result.case.flops or 0) >= LARGE_PRODUCT
    ]
    text += _shares("large products, as a share of the FMA peak,", shares, FMA_TARGET)
    return [paragraph(text), _table("Family", grouped(large, lambda result: result.family))]


def losses(results):
    """A table of the cases that miss a target or a floor, the worst first."""
    missed = sorted(filter(report.is_miss, filter(_ratio, results)), key=_ratio)
    return report.case_table(missed) if missed else ""


def bars(results):
    """For chart.py."""
    return [
        (family, _mean(each), GENERATED_TARGET if each[0].case.origin else WRITTEN_TARGET)
        for family, each in grouped(compared(results), lambda result: result.family).items()
    ]
