"""Adds up the steps of tests/run: NAME.status holds an exit status, NAME.xml a JUnit report."""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    return "passed" if case.find("skipped") is None else "skipped"


def count_step(status: Path) -> Counter[str]:
    report = status.with_suffix(".xml")
    counts: Counter[str] = Counter()
    if report.exists():
        counts.update(outcome(case) for case in ElementTree.parse(report).iter("testcase"))
    if int(status.read_text()) != 0:
        # A linter has no report, and a crash may leave none.
        counts["failed"] = max(counts["failed"], 1)
    elif not counts:
        counts["passed"] = 1
    return counts


def main() -> int:
    total: Counter[str] = Counter()
    for status in sorted(Path(sys.argv[1]).glob("*.status")):
        counts = count_step(status)
        print(f"{status.stem}: " + ", ".join(f"{kind} {n}" for kind, n in counts.items()))
        total += counts
    print(f"{total['passed']} passed, {total['failed']} failed")
    return 1 if total["failed"] or not total["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
