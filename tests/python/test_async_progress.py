"""What a progress handler raises during an asynchronous call."""

import asyncio
import sys

import gi
import numpy as np
import pytest
from gi.repository import Gio, GLib, GTensor

import gtensor as gt

OLD = np.arange(1_000_000)


@pytest.fixture
def file(tmp_path):
    np.save(tmp_path / "kept.npy", OLD)
    return Gio.File.new_for_path(str(tmp_path / "kept.npy"))


def failing(exception, only_at_end=False):
    def progress(options, done, total):
        if done == total or not only_at_end:
            raise exception

    options = GTensor.FileOptions.new()
    options.connect("progress", progress)
    return options


def result_of(start, *arguments):
    results = []
    start(*arguments, lambda source, result, data: results.append((result, data)), "data")
    while not results:
        GLib.MainContext.default().iteration(True)
    assert results[0][1] == "data"
    return results[0][0]


@pytest.mark.parametrize("only_at_end", [False, True])
@pytest.mark.parametrize("kind", [ZeroDivisionError, KeyboardInterrupt])
def test_it_cancels_the_call_and_reaches_the_finish(file, capfd, kind, only_at_end):
    options, new, shared = failing(kind(), only_at_end), gt.ones(1_000_000), Gio.Cancellable()
    reader = GTensor.Reader.open_file(file, options, None)
    for start, finish, *arguments in (
        (new.save_file_async, new.save_file_finish, file, options),
        (GTensor.Tensor.load_file_async, GTensor.Tensor.load_file_finish, file, options),
        (reader.read_async, reader.read_finish, None),
    ):
        result = result_of(start, *arguments, shared)
        with pytest.raises(kind):
            finish(result)
    assert not shared.is_cancelled()
    assert np.array_equal(np.load(file.get_path()), OLD)
    assert int(gt.sum(new)) == 1_000_000
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("is_early", [False, True])
def test_the_callers_cancellable_still_stops_the_call(file, is_early):
    options, cancellable, new = GTensor.FileOptions.new(), Gio.Cancellable(), gt.ones(3)
    if is_early:
        cancellable.cancel()
    options.connect("progress", lambda *unused: cancellable.cancel())
    with pytest.raises(OSError, match="cancelled"):
        new.save_file_finish(result_of(new.save_file_async, file, options, cancellable))
    assert np.array_equal(np.load(file.get_path()), OLD)


def test_it_is_reported_for_a_call_with_no_callback(file, monkeypatch):
    reported = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, *unused: reported.append(kind))
    gt.ones(3).save_file_async(file, failing(ZeroDivisionError()), None)
    while not reported:
        GLib.MainContext.default().iteration(True)
    assert reported == [ZeroDivisionError]
    assert np.array_equal(np.load(file.get_path()), OLD)


@pytest.mark.skipif(gi.version_info < (3, 50), reason="this PyGObject's calls can't be awaited")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_it_reaches_an_await(file):
    async def main():
        loaded = await GTensor.Tensor.load_file_async(file, GTensor.FileOptions.new(), None)
        with pytest.raises(ZeroDivisionError):
            await (loaded + 1).save_file_async(file, failing(ZeroDivisionError()), None)
        return loaded

    loop = pytest.importorskip("gi.events").GLibEventLoopPolicy().get_event_loop()
    loaded = loop.run_until_complete(asyncio.ensure_future(main(), loop=loop))
    assert np.array_equal(loaded, OLD) and np.array_equal(np.load(file.get_path()), OLD)


def test_a_handler_can_be_disconnected_by_its_function(file):
    options, reports = GTensor.FileOptions.new(), []

    def progress(*arguments):
        reports.append(arguments)

    options.connect("progress", progress)
    options.disconnect_by_func(progress)
    GTensor.Tensor.load_file(file, options, None)
    assert reports == []
