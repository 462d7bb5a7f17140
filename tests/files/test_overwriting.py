"""A file that can be written to, but not replaced, is overwritten."""

import errno
import multiprocessing
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from gi.repository import Gio

import gtensor as gt
from support.files import assert_identical, written_by

OLD, NEW = np.arange(700_000), np.arange(3.0)
NOBODY = 65534


@pytest.fixture
def nameless(tmp_path, monkeypatch):
    """The one kind of such a file that needs no privilege to make."""
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with tempfile.TemporaryFile(dir=tmp_path) as file:
        path = Path(f"/proc/self/fd/{file.fileno()}")
        path.write_bytes(written_by(np.save, OLD))
        yield path
    assert list(tmp_path.iterdir()) == []


def with_mounts(folder, mounts, code):
    """Runs Python in a namespace of its own, after some commands that mount."""
    if subprocess.run("unshare -Urm mount -t tmpfs none /mnt", shell=True).returncode != 0:
        pytest.skip("this machine allows no mount namespace")
    script = f'set -e; {mounts}; exec "$0" -c "$1"'
    program = f"import errno, os, gtensor as gt\n{code}"
    command = ["unshare", "-Urm", "sh", "-c", script, sys.executable, program]
    subprocess.run(command, cwd=folder, check=True)


@pytest.mark.parametrize("is_read_only", [False, True])
def test_a_bind_mounted_file(tmp_path, is_read_only):
    np.save(tmp_path / "real.npy", OLD)
    (tmp_path / "inside").mkdir()
    (tmp_path / "inside/a.npy").touch()
    mounts = "mount --bind real.npy inside/a.npy"
    if is_read_only:
        mounts = f"mount --bind -o ro inside inside; {mounts}"
    code = """
mapped = gt.open_file("inside/a.npy").map()
gt.save("inside/a.npy", mapped[::-2])
assert bool(gt.all(mapped == gt.arange(700_000))) and os.listdir("inside") == ["a.npy"]
"""
    with_mounts(tmp_path, mounts, code)
    assert (tmp_path / "real.npy").read_bytes() == written_by(np.save, OLD[::-2])


def test_a_full_disk_leaves_a_bind_mounted_file_whole(tmp_path):
    np.save(tmp_path / "old.npy", NEW)
    (tmp_path / "small").mkdir()
    (tmp_path / "a.npy").touch()
    mounts = (
        "mount -t tmpfs -o size=64k none small; cp old.npy small; mount --bind small/old.npy a.npy"
    )
    code = """
try:
    gt.save("a.npy", gt.zeros(100_000))
except OSError as error:
    assert error.errno == errno.ENOSPC and "damaged" not in str(error)
assert open("a.npy", "rb").read() == open("old.npy", "rb").read()
"""
    with_mounts(tmp_path, mounts, code)
    assert sorted(os.listdir(tmp_path)) == ["a.npy", "old.npy", "small"]


def test_a_container_in_which_nothing_else_can_be_written(tmp_path):
    np.save(tmp_path / "real.npy", OLD)
    mounts = """mount --bind real.npy real.npy
    for folder in /var/tmp /tmp "$PWD"; do
      mount --rbind "$folder" "$folder"; mount -o remount,bind,ro "$folder"
    done; cd "$PWD"; unset TMPDIR"""
    code = """
assert not any(os.access(folder, os.W_OK) for folder in [".", "/var/tmp", "/tmp"])
gt.save("real.npy", gt.arange(3.0, dtype=gt.float64))
"""
    with_mounts(tmp_path, mounts, code)
    assert (tmp_path / "real.npy").read_bytes() == written_by(np.save, NEW)


def save_without_privilege(path):
    if os.geteuid() == 0:
        os.setuid(NOBODY)
    gt.save(path, NEW)


@pytest.mark.parametrize(
    ("folder_mode", "mode"), [(0o555, 0o666), (0o1777, 0o666), (0o1777, 0o222)]
)
def test_a_read_only_folder_or_another_s_file_in_a_sticky_one(folder_mode, mode):
    if folder_mode == 0o1777 and os.geteuid() != 0:
        pytest.skip("only root can make a file of another user's")
    # Other users can't reach pytest's folders.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        path = Path(folder, "a.npy")
        np.save(path, OLD)
        path.chmod(mode)
        path.parent.chmod(folder_mode)
        before = path.stat()
        child = multiprocessing.get_context("fork").Process(
            target=save_without_privilege, args=[path]
        )
        child.start()
        child.join()
        assert (child.exitcode, os.listdir(folder)) == (0, ["a.npy"])
        assert (path.stat().st_uid, path.stat().st_mode) == (before.st_uid, before.st_mode)
        assert path.read_bytes() == written_by(np.save, NEW)


@pytest.mark.parametrize("step", [-1, 1000])
def test_readers_and_mappings_keep_the_old_content(nameless, step):
    file, unmapped = gt.open_file(nameless), gt.open_file(nameless)
    mapped = gt.open_file(nameless).map()
    gt.save(nameless, file.map()[::step], format="npy")
    assert nameless.read_bytes() == written_by(np.save, OLD[::step])
    later = gt.open_file(nameless).map()
    gt.save(nameless, NEW, format="npy")
    for tensor in [mapped, file.map(), file[""], unmapped.map()]:
        assert_identical(tensor, OLD)
    assert_identical(later, OLD[::step])


def test_a_cancellation_leaves_the_old_content(nameless):
    cancellable = Gio.Cancellable()
    with pytest.raises(OSError, match="proc") as caught:
        gt.save(
            nameless,
            NEW,
            format="npy",
            cancellable=cancellable,
            progress=lambda *_: cancellable.cancel(),
        )
    assert caught.value.errno == errno.ECANCELED
    assert_identical(np.load(nameless), OLD)


def test_saves_at_once_take_turns(nameless):
    arrays = [np.full(200_000 + 50_000 * i, i) for i in range(6)]
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda x: gt.save(nameless, x, format="npy"), arrays))
    assert nameless.read_bytes() in [written_by(np.save, x) for x in arrays]


def test_a_lock_of_the_caller_s_own_holds_nothing_up(nameless):
    with nameless.open("r+b") as file:
        os.lockf(file.fileno(), os.F_LOCK, 0)
        gt.save(nameless, NEW, format="npy")
    assert_identical(np.load(nameless), NEW)
