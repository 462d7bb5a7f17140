"""Times tensor-glib beside NumPy, PyTorch, JAX and numexpr, and prints the results as Markdown."""

import argparse
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks import cases, chart, device, report, sweep
from benchmarks.case import PEERS, M
from benchmarks.from_c import build_driver, c_function
from benchmarks.limits import Limits
from benchmarks.measure import Bench
from benchmarks.sharing import measure_sharing
from benchmarks.team import Member, WorkerError, ask_together, processors

PAGE = Path(__file__).parents[2] / "doc/performance.md"
CHECKS = ("sweep", "sharing")


def parse_arguments():
    parser = argparse.ArgumentParser(prog="tests/benchmarks/run", description=__doc__)
    add = parser.add_argument
    add(
        "names",
        nargs="*",
        help=f"part of a case's name, or {', '.join([*cases.FAMILIES, *CHECKS])}",
    )
    add("--short", action="store_true", help="three short rounds, with all threads only")
    add("--peers", default=",".join(PEERS), help="which to run (default: %(default)s)")
    add("--verbose", action="store_true", help="show every library's time and every swept point")
    add("--device", help="time the GPU cases on this device instead, such as cuda:0")
    add("--list", action="store_true", help="list the cases")
    add("--write", action="store_true", help="put a full run into doc/performance.md")
    options = parser.parse_args()

    options.peers = options.peers.split(",")
    if unknown := set(options.peers) - set(PEERS):
        parser.error(f"unknown peers: {', '.join(sorted(unknown))}")
    if options.write and (options.names or options.short or set(options.peers) != set(PEERS)):
        parser.error("--write takes a full run")
    options.checks = [name for name in CHECKS if name in options.names or not options.names]
    words = [name for name in options.names if name not in CHECKS]
    try:
        options.cases = cases.select(words) if words or not options.names else []
    except LookupError as error:
        parser.error(str(error))
    return options


def start_members(stack, options):
    counts = {len(processors())} | (set() if options.short or not options.cases else {1})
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
            print(report.case_row(result, limits.share(result)), flush=True)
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


def write_page(results, sections):
    bars = [(r.case.name, r.all_threads.ratio(), r.case.target) for r in results]
    PAGE.with_suffix(".svg").write_text(chart.draw([bar for bar in bars if bar[1]]))
    PAGE.write_text(report.replace_results(PAGE.read_text(), "\n\n".join(filter(None, sections))))


def main():
    options = parse_arguments()
    if options.device:
        print(*device.measure(options.device, options.short, "torch" in options.peers), sep="\n")
        return 0
    if options.list:
        print("\n".join(f"{family}: {case.name}" for family, case in options.cases))
        return 0

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tensor-glib-")))
        members = start_members(stack, options)
        bodies = [c_function(case) for _, case in options.cases]
        driver = build_driver(folder, [*bodies, *sweep.CALLS.values()])
        versions = dict(
            zip((m.library for m in members), ask_together(members, "version"), strict=True)
        )
        bench = Bench(members, folder, driver, *((3, 0.008) if options.short else (7, 0.012)))
        limits = Limits(folder, bench.n_threads)
        print(report.machine(versions, bench.n_threads, limits), end="\n\n")
        results, has_failed = measure_cases(bench, limits, options)
        timed = [result for result in results if result.timings]
        summary = report.summary(timed)
        details = [report.notes(results), report.memory_table(timed), *run_checks(bench, options)]

    print("", *filter(None, [summary if timed else "", *details]), sep="\n\n")
    if options.write and not has_failed:
        picture = "![Each case's ratio, as in the table below](performance.svg)"
        # The limits are known better now than when the first rows were printed.
        rows = [report.case_row(result, limits.share(result)) for result in timed]
        table = "\n".join([report.header(report.COLUMNS, 2), *rows])
        machine = report.machine(versions, bench.n_threads, limits)
        write_page(timed, [machine, summary, picture, table, *details])
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
