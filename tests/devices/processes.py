"""A process finds its drivers once, so each kind of driver is tested in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent


def run(command, **variables):
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def run_python(code, **variables):
    """Gives what the code prints. It starts with `os` and `gt`."""
    prelude = f"import os, sys\nsys.path.append({str(FOLDER.parent)!r})\nimport gtensor as gt\n"
    done = run([sys.executable, "-c", prelude + code], **variables)
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_tests(name, **variables):
    """Runs a file of this folder whose name keeps pytest from finding it otherwise."""
    done = run([sys.executable, "-m", "pytest", "-q", "--tb=short", FOLDER / name], **variables)
    assert done.returncode == 0, done.stdout + done.stderr
