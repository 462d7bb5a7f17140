"""Adds up the steps of a run of tests.

NAME.status holds a step's exit status. NAME.xml holds its JUnit report, or NAME.tap its TAP.
"""

import re
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

FAILURE_LENGTH = 1500


def outcome(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    return "passed" if case.find("skipped") is None else "skipped"


def tap_outcome(line: str) -> str:
    if line.startswith("not ok"):
        return "failed"
    return "skipped" if "# SKIP" in line else "passed"


def count_step(status: Path) -> Counter[str]:
    report, tap = status.with_suffix(".xml"), status.with_suffix(".tap")
    counts: Counter[str] = Counter()
    if report.exists():
        for case in ElementTree.parse(report).iter("testcase"):
            counts[outcome(case)] += 1
            if outcome(case) == "failed":
                # A long log is often cut to its end, so the cause is repeated there.
                print(f"FAILED in {status.stem}: {case.get('classname')} {case.get('name')}")
                print("".join(case.itertext())[-FAILURE_LENGTH:])
    if tap.exists():
        lines = re.findall(r"^(?:not )?ok\b.*", tap.read_text(errors="replace"), re.MULTILINE)
        # A program that reports no test has checked nothing.
        counts.update(map(tap_outcome, lines) if lines else ["failed"])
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
    print(f"{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")
    return 1 if total["failed"] or not total["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
