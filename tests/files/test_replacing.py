"""A save replaces its target in one step, or leaves it alone."""

import errno
import os
import signal
import stat
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from gi.repository import Gio, GLib, GTensor

import gtensor as gt
from support.files import assert_identical, written_by

NEW = np.arange(3)
LARGE = np.zeros(96 << 20, np.uint8)


@pytest.fixture
def old(tmp_path):
    (tmp_path / "a.npy").write_bytes(b"old")
    return tmp_path / "a.npy"


def assert_untouched(path):
    assert path.read_bytes() == b"old"
    assert list(path.parent.iterdir()) == [path]


def run(code, path):
    program = f"import os, resource, sys, gtensor as gt\npath = sys.argv[1]\n{code}"
    return subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True)


@pytest.mark.parametrize("durable", [None, False, True])
def test_permissions_are_kept(old, durable):
    old.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(old, 12345, 23456)
    before = old.stat()
    gt.save(old, NEW, durable=durable)
    after = old.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (
        before.st_mode,
        before.st_uid,
        before.st_gid,
    )
    assert_identical(np.load(old), NEW)
    assert list(old.parent.iterdir()) == [old]


def test_an_access_list_is_kept(old):
    entries = [(1, 6, -1), (2, 4, 12345), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    access_list = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *each) for each in entries)
    try:
        os.setxattr(old, "system.posix_acl_access", access_list)
    except OSError:
        pytest.skip("the file system has no access control lists")
    gt.save(old, NEW)
    assert os.getxattr(old, "system.posix_acl_access") == access_list


def test_a_user_s_attributes_are_kept(old):
    attributes = {"user.xdg.tags": b"best", "user.empty": b""}
    try:
        for item in attributes.items():
            os.setxattr(old, *item)
    except OSError:
        pytest.skip("the file system has no extended attributes")
    gt.save(old, NEW)
    assert {key: os.getxattr(old, key) for key in attributes} == attributes


def test_a_new_file_follows_the_umask(tmp_path):
    (tmp_path / "plain").touch()
    gt.save(tmp_path / f"{'a' * 251}.npy", NEW)
    assert len({path.stat().st_mode for path in tmp_path.iterdir()}) == 1


@pytest.mark.parametrize("target", ["a.npy", "absent"])
def test_links_are_followed(old, target):
    link = old.parent / "folder/link.npy"
    link.parent.mkdir()
    link.symlink_to("../hop")
    (old.parent / "hop").symlink_to(target)
    gt.save(link, NEW)
    assert link.is_symlink()
    assert_identical(np.load(old.parent / target), NEW)


def test_a_named_pipe_is_written_to(tmp_path):
    path = tmp_path / "a.npy"
    os.mkfifo(path)
    with ThreadPoolExecutor() as threads:
        loaded = threads.submit(gt.load, path)
        gt.save(path, NEW)
        assert_identical(loaded.result(), NEW)
    assert stat.S_ISFIFO(path.stat().st_mode)


def test_a_mapping_of_the_old_file_survives(tmp_path):
    path = tmp_path / "a.npy"
    np.save(path, np.arange(9999))
    mapped = gt.open_file(path).map()
    gt.save(path, mapped[:3])
    assert_identical(mapped, np.arange(9999))
    assert path.read_bytes() == written_by(np.save, NEW)


@pytest.mark.parametrize("at", [0, 1, 2])
def test_cancellation(old, at):
    cancellable, calls = Gio.Cancellable(), []

    def progress(done, total):
        calls.append(done)
        if len(calls) > at:
            cancellable.cancel()

    with pytest.raises(OSError, match=r"a\.npy") as caught:
        gt.save(old, LARGE, progress=progress, cancellable=cancellable)
    assert (caught.value.errno, len(calls)) == (errno.ECANCELED, at + 1)
    assert_untouched(old)


@pytest.mark.parametrize("format", ["npy", "npz", "safetensors", "idx", "arrow", "csv", "image"])
@pytest.mark.parametrize("is_async", [False, True])
def test_cancellation_at_the_last_signal(old, format, is_async):
    tensor, options, cancellable = (
        gt.ones((2, 2), dtype=gt.uint8),
        GTensor.FileOptions(),
        Gio.Cancellable(),
    )
    options.set_format(getattr(GTensor.Format, format.upper()))
    options.connect("progress", lambda _, done, total: done == total and cancellable.cancel())

    def save():
        if not is_async:
            return tensor.save(str(old), options, cancellable)
        results = []
        file = Gio.File.new_for_path(str(old))
        tensor.save_file_async(file, options, cancellable, lambda _, result: results.append(result))
        while not results:
            GLib.MainContext.default().iteration(True)
        return tensor.save_file_finish(results[0])

    with pytest.raises(OSError, match="cancelled"):
        save()
    assert_untouched(old)


def test_closing_a_writer_at_the_last_signal(old):
    options = GTensor.FileOptions()
    options.connect("progress", lambda *_: writer.close())
    writer = GTensor.Writer.open(str(old), options, None)
    writer.declare(None, gt.int64, NEW.shape, [])
    writer.write(None, gt.asarray(NEW), None)
    with pytest.raises(OSError, match="closed"):
        writer.commit(None)
    assert_untouched(old)


def test_a_kill(old):
    code = "gt.save(path, gt.zeros(2**21), progress=lambda *_: os.kill(os.getpid(), 9))"
    assert run(code, old).returncode == -signal.SIGKILL
    assert old.read_bytes() == b"old"
    assert all(path.suffix == ".part" for path in old.parent.iterdir() if path != old)


def test_every_write_may_fail(old):
    """A limit on the size of files stands in for a full disk."""
    code = """
for format in ["npy", "npz", "safetensors", "idx"]:
    for compressed in [False, True]:
        for size, limit in [(20, 0), (20, 100), (20_000, 70_000), (150_000, 100_000)]:
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, -1))
            values = gt.random.Generator(0).uniform(shape=size)
            try:
                gt.save(path, values, format=format, compressed=compressed)
            except OSError as error:
                print("can't write" in str(error) and path in str(error))
"""
    result = run(code, old)
    assert result.stdout.split() == ["True"] * 32, result.stderr
    assert_untouched(old)


def test_system_errors(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent/a\.npy"):
        gt.save(tmp_path / "absent/a.npy", NEW)
    with pytest.raises(FileNotFoundError, match=r"absent\.npy"):
        gt.load(tmp_path / "absent.npy")
    with pytest.raises(IsADirectoryError):
        gt.save(tmp_path, NEW, format="npy")
    with pytest.raises(IsADirectoryError):
        gt.load(tmp_path)
    (tmp_path / "loop.npy").symlink_to("loop.npy")
    with pytest.raises(OSError, match=r"loop\.npy"):
        gt.save(tmp_path / "loop.npy", NEW)
    with pytest.raises(ValueError, match=r"a\.dat.*\.npy"):
        gt.save(tmp_path / "a.dat", NEW)
    assert [path.name for path in tmp_path.iterdir()] == ["loop.npy"]


@pytest.mark.parametrize("n_threads", [1, 2, 5])
def test_threads_share_a_large_file(n_threads, rng, tmp_path):
    arrays = {
        name: np.frombuffer(rng.bytes(size), np.uint8)
        for name, size in [("a", 41_000_001), ("b", 9_000_003)]
    }
    gt.set_n_threads(n_threads)
    try:
        gt.save(tmp_path / "a.npz", arrays)
        assert_identical(gt.load(tmp_path / "a.npz"), arrays)
    finally:
        gt.set_n_threads(0)
    assert_identical(dict(np.load(tmp_path / "a.npz")), arrays)
