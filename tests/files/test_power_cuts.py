"""The order of the system calls that a save makes, as spy.c sees it, and a stop at each of them."""

import functools
import itertools
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import gtensor as gt
from cli.program import PROGRAM
from support.files import written_by

REPLACING = ["write new", "sync new", "rename target"]
CREATING = ["write new", "rename target"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "files").mkdir()
    return tmp_path / "files"


@pytest.fixture
def spied(build_dir, tmp_path):
    """The environment of a program that is watched."""
    spy = build_dir / "tests/c/libspy.so"
    if not spy.exists():
        pytest.skip("the spy needs glibc")
    return {**os.environ, "LD_PRELOAD": str(spy), "SPY_LOG": str(tmp_path / "log")}


def python(code):
    return [sys.executable, "-c", f"import os, gtensor as gt\n{code}"]


def read_log(spied, folder):
    """Each call as its name and what it is about, which is "new" for the temporary file."""
    log, calls = Path(spied["SPY_LOG"]), []
    for line in log.read_text().splitlines() if log.exists() else []:
        name, path = line.split(" ", 1)
        if Path(path) == folder:
            calls.append(f"{name} folder")
        elif Path(path).parent == folder:
            calls.append(f"{name} {'new' if Path(path).name[0] in '#.' else 'target'}")
        elif name == "mark":
            calls.append(line)
    return calls


def without_repeats(calls):
    return [call for call, _ in itertools.groupby(calls)]


def test_every_way_of_saving_syncs_before_it_replaces(spied, folder):
    prelude = """
from gi.repository import Gio, GLib, GTensor
x = gt.ones((2, 2), dtype=gt.uint8)

def mark():
    with open(os.environ["SPY_LOG"], "a") as log:
        log.write("mark next\\n")

def with_writer(name, meanwhile=lambda: None):
    writer = GTensor.Writer.open(name, None, None)
    writer.declare(None, x.dtype, x.shape, [])
    writer.write(None, x, None)
    meanwhile()
    writer.commit(None)

def asynchronously(name):
    loop = GLib.MainLoop()
    x.save_file_async(Gio.File.new_for_path(name), None, None, lambda *_: loop.quit())
    loop.run()
"""
    ways = {
        'gt.save("a.npy", x)': CREATING,
        'gt.save("a.npy", x + 1)': REPLACING,
        'with_writer("a.npy")': REPLACING,
        'with_writer("b.npy", lambda: open("b.npy", "w").close())': REPLACING,
        'asynchronously("a.npy")': REPLACING,
        'gt.save("a.npy", x, format="image")': REPLACING,
        'gt.save("a.npy", {"x": x}, format="npz", compressed=True)': REPLACING,
        'gt.save("a.npy", x, durable=False)': CREATING,
        'gt.save("a.npy", x, durable=True)': [*REPLACING, "sync folder"],
        'gt.save("c.npy", x, durable=True)': [*REPLACING, "sync folder"],
    }
    code = prelude + "".join(f"{way}\nmark()\n" for way in ways)
    subprocess.run(python(code), env=spied, cwd=folder, check=True)
    expected = [call for calls in ways.values() for call in [*calls, "mark next"]]
    assert without_repeats(read_log(spied, folder)) == expected


@pytest.mark.parametrize(
    "command",
    ["convert ../in.npy a.npy", "eval x+1 x=../in.npy -o a.npy", "show ../in.npy --heat-map a.png"],
)
def test_the_program_syncs_before_it_replaces(spied, folder, command):
    np.save(folder.parent / "in.npy", np.eye(2))
    (folder / command.split()[-1]).write_text("old")
    subprocess.run([PROGRAM, *command.split()], env=spied, cwd=folder, check=True)
    assert without_repeats(read_log(spied, folder)) == REPLACING


def test_the_disk_starts_while_a_large_file_is_still_being_written(spied, folder):
    np.save(folder.parent / "in.npy", np.zeros(40 << 20, np.uint8))
    (folder / "a.npy").write_text("old")
    command = [PROGRAM, "convert", "../in.npy", "a.npy"]
    subprocess.run(command, env={**spied, "GTENSOR_NUM_THREADS": "1"}, cwd=folder, check=True)
    calls = without_repeats(read_log(spied, folder))
    assert calls == ["write new", "start new"] * 2 + REPLACING[1:]


@pytest.mark.parametrize("name", ["a.npy", "a.csv"])
@pytest.mark.parametrize("new_size", [100, 3000])
def test_a_kill_while_overwriting_leaves_one_whole_file_and_no_mixture(
    spied, folder, new_size, name
):
    old, new = np.full((1000, 2), 1.5), np.full((new_size, 2), 7.5)
    save = np.save if name == "a.npy" else functools.partial(np.savetxt, fmt="%g", delimiter=",")
    np.save(folder.parent / "in.npy", new)
    target = folder / name
    for n_calls in itertools.count():
        for path in [*folder.iterdir(), Path(spied["SPY_LOG"])]:
            path.unlink(missing_ok=True)
        save(target, old)
        environment = {**spied, "SPY_BUSY": "1", "SPY_STOP": f"{n_calls} kill"}
        status = subprocess.run(
            [PROGRAM, "convert", "../in.npy", target], env=environment, cwd=folder
        )
        if status.returncode != -signal.SIGKILL:
            break
        contents = [path.read_bytes() for path in folder.iterdir()]
        assert written_by(save, old) in contents or written_by(save, new) in contents
        try:
            loaded = np.asarray(gt.load(target))
        except gt.FormatError:
            continue
        assert np.array_equal(loaded, old) or np.array_equal(loaded, new)

    assert (status.returncode, list(folder.iterdir())) == (0, [target])
    assert target.read_bytes() == written_by(save, new)
    # The disk has each stage before the next begins: a blank head, the rest, the head.
    stages = ["write target", "sync target"] * 3
    assert without_repeats(read_log(spied, folder)) == [
        *REPLACING,
        "sync folder",
        *stages,
        "unlink new",
    ]


def test_an_interrupt_does_not_wait_for_the_disk(spied, folder):
    np.save(folder.parent / "in.npy", np.eye(2))
    (folder / "a.npy").write_text("old")
    with subprocess.Popen(
        [PROGRAM, "convert", "../in.npy", "a.npy"], env={**spied, "SPY_STOP": "1 hang"}, cwd=folder
    ) as child:
        try:
            while child.poll() is None and read_log(spied, folder) != REPLACING[:2]:
                time.sleep(0.01)
            child.terminate()
            assert child.wait(60) == -signal.SIGTERM
        finally:
            child.kill()
    assert [path.read_text() for path in folder.iterdir()] == ["old"]
