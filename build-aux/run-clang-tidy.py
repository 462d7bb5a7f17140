"""Runs clang-tidy once on each C source of the build in the given folder, on every core."""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

# Clang doesn't know all of GCC's flags, and the compiler's own warnings are the build's job.
DROPPED_FLAGS = ("-W", "--param", "-M", "-fdiagnostics-color")
FLAGS_WITH_FILE = {"-MQ", "-MF", "-o", "-c"}

# The steps that the analyzer may spend on one function. Its default, three times this, would take
# most of CI's time.
ANALYZER_BUDGET = ("-Xclang", "-analyzer-config", "-Xclang", "max-nodes=75000")


def find_sources(build: Path) -> dict[Path, list[str]]:
    """Maps each source that isn't generated to its flags.

    A kernel is compiled once per instruction set. It is checked for one: AVX2 where that is built,
    which has the vector code that the baseline lacks.
    """
    sources: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        path = (build / entry["file"]).resolve()
        words = shlex.split(entry["command"])
        if path.suffix != ".c" or path.is_relative_to(build):
            continue
        if path not in sources or "-DGT_ISA=avx2" in words:
            sources[path] = [
                word
                for previous, word in zip(["", *words], words, strict=False)
                if previous not in FLAGS_WITH_FILE
                and word not in FLAGS_WITH_FILE
                and not word.startswith(DROPPED_FLAGS)
                and (word.startswith("-") or previous.startswith("-"))
            ]
    return sources


def check(build: Path, path: Path, flags: list[str]) -> bool:
    command = ["clang-tidy", "--quiet", str(path), "--", *flags, *ANALYZER_BUDGET]
    result = subprocess.run(command, cwd=build, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    sources = find_sources(build)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(partial(check, build), sources, sources.values()))
    print(f"clang-tidy found nothing in {sum(results)} of {len(results)} files")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
