"""Times tensor-glib beside its peers, and prints the results as Markdown."""

import argparse
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks import cases, chart, device, report, small_calls, summary, sweep
from benchmarks.case import PEERS, M
from benchmarks.from_c import build_driver, c_function
from benchmarks.limits import Limits
from benchmarks.measure import Bench
from benchmarks.sharing import measure_sharing
from benchmarks.team import Member, WorkerError, ask_together, processors

PAGE = Path(__file__).parents[2] / "doc/performance.md"
TABLE = PAGE.with_name("performance-cases.md")
CHECKS = ("sweep", "sharing", "small-calls")
# The rounds and their seconds, for the written cases and for the generated ones.
PACES, SHORT_PACES = [(7, 0.012), (5, 0.004)], [(3, 0.008), (3, 0.002)]


def parse_arguments():
    parser = argparse.ArgumentParser(prog="tests/benchmarks/run", description=__doc__)
    add = parser.add_argument
    add(
        "names",
        nargs="*",
        help="an operation, part of a case's name, or "
        + ", ".join([*cases.GROUPS, *cases.FAMILIES, *CHECKS]),
    )
    add("--short", action="store_true", help="three short rounds, with all threads only")
    add("--peers", default=",".join(PEERS), help="which to run (default: %(default)s)")
    add("--verbose", action="store_true", help="show every library's time and every swept point")
    add("--device", help="time the GPU cases on this device instead, such as cuda:0")
    add("--list", action="store_true", help="list the cases")
    add("--write", action="store_true", help="put a full run into the manual")
    options = parser.parse_args()

    options.peers = options.peers.split(",")
    if unknown := set(options.peers) - set(PEERS):
        parser.error(f"unknown peers: {', '.join(sorted(unknown))}")
    is_partial = options.names not in ([], ["small-calls"])
    if options.write and (is_partial or options.short or set(options.peers) != set(PEERS)):
        parser.error("--write takes a full run, or small-calls alone")
    options.checks = [name for name in CHECKS if name in options.names or not options.names]
    words = [name for name in options.names if name not in CHECKS]
    try:
        options.cases = cases.select(words) if words or not options.names else []
    except LookupError as error:
        parser.error(str(error))
    return options


def start_members(stack, options):
    wants_one = not options.short and any(case.one_thread for _, case in options.cases)
    counts = {len(processors())} | ({1} if wants_one else set())
    peers = [peer for peer in options.peers if any(peer in case.ways for _, case in options.cases)]
    return [
        stack.enter_context(Member(library, n_threads))
        for n_threads in sorted(counts, reverse=True)
        for library in ["ours", *peers]
    ]


def measure_cases(bench, limits, options):
    """Prints the table as it grows. Gives the results, and whether any case failed."""
    results, has_failed = [], False
    print(report.header(report.COLUMNS, 2))
    for family, case in options.cases:
        try:
            result = bench.measure(family, case)
        except WorkerError as error:
            print(f"{case.name}: {error}", file=sys.stderr)
            has_failed = True
            continue
        results.append(result)
        if result.timings:
            result.share = limits.share(result)
            print(report.case_row(result), flush=True)
            if options.verbose:
                print(report.every_time(result))
    return results, has_failed


def run_checks(bench, options):
    if "sweep" in options.checks:
        largest = 4 * M if options.short else 64 * M
        curves = bench.members[0].ask("apply", sweep.sweep, bench.driver, largest)
        if options.verbose:
            print(report.every_point(curves))
        yield report.sweep_summary(curves)
    if "sharing" in options.checks:
        yield report.sharing_summary(*measure_sharing(bench.inputs, bench.n_threads))


def summarize(results):
    """Gives the sections of the page that come from the cases."""
    generated = [result for result in results if result.case.origin]
    written = [result for result in results if not result.case.origin]
    sections = {
        "Every operation": summary.generated(generated),
        "Realistic shapes": [*summary.written(written), report.memory_table(written)],
        "Losses": [summary.losses(results)],
    }
    return [
        part for title, parts in sections.items() if any(parts) for part in [f"### {title}", *parts]
    ]


def fill(page, parts, heading=""):
    text = "\n\n".join(filter(None, parts))
    page.write_text(report.replace_results(page.read_text(), text, heading))


def run_small_calls(options):
    parts = small_calls.run(options.peers, options.short, options.verbose)
    print("### Small calls", *parts, "", sep="\n\n")
    if options.write:
        fill(PAGE, parts, "## Small calls")


def write_pages(results, sections, notes):
    PAGE.with_suffix(".svg").write_text(chart.draw(summary.bars(results)))
    fill(PAGE, sections, "## Results")
    families = summary.grouped(results, lambda result: result.family)
    tables = [f"## {family}\n\n{report.case_table(each)}" for family, each in families.items()]
    fill(TABLE, [*tables, notes and f"## Peers that were left out\n\n{notes}"])


def main():
    options = parse_arguments()
    if options.device:
        print(*device.measure(options.device, options.short, "torch" in options.peers), sep="\n")
        return 0
    if options.list:
        print("\n".join(f"{family}: {case.name}" for family, case in options.cases))
        return 0
    if "small-calls" in options.checks:
        run_small_calls(options)
        if options.names == ["small-calls"]:
            return 0

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tensor-glib-")))
        members = start_members(stack, options)
        bodies = [c_function(case) for _, case in options.cases]
        driver = build_driver(folder, [*bodies, *sweep.CALLS.values()])
        versions = dict(
            zip((m.library for m in members), ask_together(members, "version"), strict=True)
        )
        bench = Bench(members, folder, driver, *(SHORT_PACES if options.short else PACES))
        limits = Limits(folder, bench.n_threads)
        print(report.machine(versions, bench.n_threads, limits), end="\n\n")
        results, has_failed = measure_cases(bench, limits, options)
        timed = [result for result in results if result.timings]
        # The limits are known better now than when the first rows were printed.
        limits.tries_again = False
        for result in timed:
            result.share = limits.share(result)
        checks = list(run_checks(bench, options))

    notes = report.notes(results)
    sections = [*summarize(timed), *(["### Cliffs and sharing", *checks] if checks else [])]
    print("", *filter(None, [notes, *sections]), sep="\n\n")
    if options.write and not has_failed:
        picture = "![Each family's mean ratio, as in the tables below](performance.svg)"
        machine = report.machine(versions, bench.n_threads, limits)
        write_pages(timed, [machine, picture, *sections], notes)
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
