"""Kinds of file, progress, readers, writers and asynchronous calls."""

import io
import json
import os
import resource
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import safetensors.numpy
from gi.repository import Gio, GLib, GTensor

import gtensor as gt
from support.arrays import Tensor, data_type, fails, wrap
from support.files import assert_identical, pipe, safetensors_file, saved, written_by

ARRAYS = {"small": np.arange(3, dtype=np.uint8), "wide": np.eye(2)}
LARGE = np.arange(9 << 20)


@pytest.fixture
def path(tmp_path):
    np.savez(tmp_path / "a.npz", **ARRAYS)
    return tmp_path / "a.npz"


def gio(path):
    return Gio.File.new_for_path(os.fspath(path))


def start(function, *arguments):
    """Gives a function that waits for the result."""
    results = []
    function(*arguments, lambda _, result: results.append(result))

    def wait():
        while not results:
            GLib.MainContext.default().iteration(True)
        return results[0]

    return wait


def test_every_kind_of_source(path):
    data = path.read_bytes()
    skipped = Gio.MemoryInputStream.new_from_bytes(GLib.Bytes(b"abc" + data))
    skipped.skip(3)
    with path.open("rb") as opened:
        for source in [path, str(path), gio(path), gio(path).read(), skipped, pipe(data), opened]:
            assert_identical(gt.load(source), ARRAYS)
    assert not skipped.is_closed()


def test_the_content_tells_the_format_unless_an_option_does(path):
    misnamed = path.rename(path.with_name(os.fsdecode(b"\xff.safetensors")))
    assert_identical(gt.load(misnamed), ARRAYS)
    with fails("FORMAT", "\\xff.safetensors", "not a .npy"):
        gt.load(misnamed, format="npy")
    with fails("NAME", "2 tensors", "'small', 'wide'"):
        Tensor.load(str(misnamed), None, None)


def test_every_kind_of_target(tmp_path):
    expected = safetensors.numpy.save({"tensor": ARRAYS["wide"]})
    stream, path = Gio.MemoryOutputStream.new_resizable(), tmp_path / "a.safetensors"
    with fails("INVALID_ARGUMENT", "format"):
        gt.save(stream, ARRAYS["wide"])
    gt.save(stream, ARRAYS["wide"], format="safetensors")
    assert not stream.is_closed()
    stream.close()
    assert stream.steal_as_bytes().get_data() == expected
    gt.save(gio(path), ARRAYS["wide"])
    assert path.read_bytes() == expected
    with path.open("wb") as opened:
        gt.save(opened, ARRAYS["wide"])
    assert path.read_bytes() == expected


def test_mistakes(path):
    with pytest.raises(TypeError, match="binary"):
        gt.load(io.StringIO())
    with pytest.raises(TypeError, match="compressed"):
        gt.save(path, [1], compress=True)
    with pytest.raises(ValueError, match="safetensors"):
        gt.load(path, format="zip")
    with pytest.raises(TypeError, match="name"):
        gt.save(path, {1: [1]})
    for tensors in [{}, ARRAYS]:
        with fails("INVALID_ARGUMENT", "holds one tensor"):
            gt.save(path, tensors, format="npy")
    assert_identical(gt.load(path), ARRAYS)


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.safetensors"])
def test_progress(name, tmp_path):
    for action, arguments in [(gt.save, [LARGE]), (gt.load, [])]:
        calls = []
        action(
            tmp_path / name, *arguments, progress=lambda *counts, calls=calls: calls.append(counts)
        )
        done = [each for each, _ in calls]
        assert len(calls) >= 3
        assert done == sorted(done)
        assert all(each < total for each, total in calls[:-1])
        assert calls[-1][0] == calls[-1][1] == pytest.approx(LARGE.nbytes, rel=0.01)


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.safetensors", "a.arrow"])
def test_a_progress_handler_may_close_the_scope_of_a_save(name, tmp_path):
    scope, values = GTensor.Scope(), LARGE[::2]
    gt.save(tmp_path / name, wrap(values), progress=lambda *_: scope.close())
    assert np.array_equal(Tensor.load(str(tmp_path / name), None, None), values)


def test_cancelling_a_load():
    cancellable, calls = Gio.Cancellable(), []
    with pytest.raises(GLib.Error) as caught:
        gt.load(
            GLib.Bytes(written_by(np.save, LARGE)),
            cancellable=cancellable,
            progress=lambda *_: calls.append(cancellable.cancel()),
        )
    assert caught.value.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED)
    assert len(calls) == 1


def test_cancelling_a_load_or_a_read_at_the_last_signal(path):
    for read in [gt.load, lambda *place, **options: gt.open_file(*place, **options)["wide"]]:
        cancellable = Gio.Cancellable()
        with pytest.raises(OSError, match="cancelled"):
            read(path, cancellable=cancellable, progress=lambda *_, c=cancellable: c.cancel())


def test_a_call_keeps_the_options_that_it_began_with(tmp_path):
    options = GTensor.FileOptions()
    options.set_metadata("a", "1")
    options.set_column_names(["x"])
    writers = [
        GTensor.Writer.open(str(tmp_path / name), options, None)
        for name in ["a.safetensors", "a.csv"]
    ]
    options.set_metadata("a", "2")
    options.set_metadata("b", "3")
    options.set_column_names([])
    for writer in writers:
        writer.declare(None, gt.uint8, [3], [])
        writer.write(None, wrap(ARRAYS["small"]), None)
        writer.commit(None)
    assert gt.open_file(tmp_path / "a.safetensors").metadata == {"a": "1"}
    assert gt.open_file(tmp_path / "a.csv").column_names == ("x",)
    assert options.get_metadata("a") == "2"


def test_an_asynchronous_save_holds_its_tensor_and_options(tmp_path):
    tensor, options, threads = gt.asarray(LARGE, copy=True), GTensor.FileOptions(), []
    options.connect("progress", lambda *_: threads.append(threading.current_thread()))
    wait = start(tensor.save_file_async, gio(tmp_path / "a.npy"), options, None)
    tensor.release()
    options.set_format(GTensor.Format.IDX)
    assert tensor.save_file_finish(wait())
    assert len(threads) >= 3
    assert set(threads) == {threading.current_thread()}
    assert_identical(np.load(tmp_path / "a.npy"), LARGE)
    with fails("RELEASED", "a.npy"):
        tensor.save_file_finish(
            start(tensor.save_file_async, gio(tmp_path / "a.npy"), None, None)()
        )


def test_asynchronous_streams():
    bundle = GTensor.Bundle.load_stream_finish(
        start(GTensor.Bundle.load_stream_async, pipe(saved(ARRAYS)), None, None)()
    )
    stream, options = Gio.MemoryOutputStream.new_resizable(), GTensor.FileOptions()
    options.set_format(GTensor.Format.NPZ)
    bundle.save_stream_finish(start(bundle.save_stream_async, stream, options, None)())
    stream.close()
    assert_identical(dict(np.load(io.BytesIO(stream.steal_as_bytes().get_data()))), ARRAYS)


def test_a_result_joins_the_scope_that_finishes_it():
    with gt.scope():
        result = start(Tensor.load_stream_async, pipe(saved([1, 2])), None, None)()
    with gt.scope():
        tensor = Tensor.load_stream_finish(result)
        assert tensor.to_int64s() == [1, 2]
    assert tensor.is_released()


def test_a_reader(path):
    with gt.open_file(path) as file:
        assert (len(file), "wide" in file, file.get("other")) == (2, True, None)
        assert (file.dtype("small"), file.shape("wide")) == (gt.uint8, (2, 2))
        file["wide"][0, 0] = 7
        assert_identical(dict(file), ARRAYS)
        mapped = file.map("wide")
    with fails("READ_ONLY"):
        mapped[0, 0] = 7
    assert_identical(mapped, ARRAYS["wide"])
    assert file.shape("small") == (3,)
    with pytest.raises(OSError, match="closed"):
        file["small"]


def test_reads_under_way_outlast_closing(path):
    reader = GTensor.Reader.open_file_finish(
        start(GTensor.Reader.open_file_async, gio(path), None, None)()
    )
    waits = [start(reader.read_async, "wide", None) for _ in range(20)]
    reader.close()
    for wait in waits:
        assert_identical(reader.read_finish(wait()), ARRAYS["wide"])


def test_threads_share_a_reader(path):
    file, names = gt.open_file(gio(path).read()), [*ARRAYS] * 100
    with ThreadPoolExecutor(4) as threads:
        for name, tensor in zip(names, threads.map(file.__getitem__, names), strict=True):
            assert_identical(tensor, ARRAYS[name])


def test_a_file_that_shrinks(path):
    file = gt.open_file(path)
    os.truncate(path, 10)
    for attempt in [file.__getitem__, file.map]:
        with fails("FORMAT", "since it was opened"):
            attempt("wide")


def test_what_cant_be_mapped():
    swapped = GLib.Bytes(written_by(np.save, np.arange(2, dtype=">i4")))
    for source in [swapped, pipe(saved([1])), GLib.Bytes(saved([1], compressed=True))]:
        with fails("NOT_SUPPORTED", "read the tensor instead"):
            gt.open_file(source).map()


def test_a_large_file_is_read_only_where_asked(tmp_path):
    size, path = 5 << 30, tmp_path / "sparse.safetensors"
    header = {
        "large": {"dtype": "U8", "shape": [size], "data_offsets": [0, size]},
        "last": {"dtype": "U8", "shape": [2], "data_offsets": [size, size + 2]},
    }
    with path.open("wb") as opened:
        opened.write(safetensors_file(json.dumps(header).encode()))
        opened.seek(size, os.SEEK_CUR)
        opened.write(b"\1\2")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    file = gt.open_file(path)
    assert file["last"].to_int64s() == file.map("last").to_int64s() == [1, 2]
    assert int(file.map("large")[-1]) == 0
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - peak < 50_000
    path.unlink()


def declared(path, options=None):
    writer = GTensor.Writer.open(str(path), options, None)
    writer.declare("small", data_type("ui8"), [3], ["x"])
    writer.declare("wide", data_type("f64"), [2, 2], [])
    return writer


def test_a_writer(tmp_path):
    path = tmp_path / "a.safetensors"
    writer = declared(path)
    small, wide = map(wrap, ARRAYS.values())
    with fails("TYPE", "c128"):
        writer.declare("z", data_type("c128"), [], [])
    assert writer.get_names() == ["wide", "small"]
    with fails("NAME", "'wide', not 'small'"):
        writer.write("small", small, None)
    with fails("TYPE", "f64"):
        writer.write("wide", small, None)
    with fails("SHAPE", "[2, 2]"):
        writer.write("wide", wide[0], None)
    writer.write("wide", wide, None)
    with fails("INVALID_ARGUMENT", "before the first"):
        writer.declare("late", data_type("f64"), [], [])
    with fails("INVALID_ARGUMENT", "'small'"):
        writer.commit(None)
    writer.write("small", small, None)
    assert not path.exists()
    writer.commit(None)
    np.testing.assert_equal(safetensors.numpy.load_file(path), ARRAYS)
    assert gt.load(path)["small"].get_dimension_names() == ["x"]
    with pytest.raises(OSError, match="closed"):
        writer.commit(None)


def test_a_writer_that_is_closed_or_dropped_changes_nothing(path):
    data = path.read_bytes()
    declared(path).write("small", wrap(ARRAYS["small"]), None)
    options = GTensor.FileOptions()
    options.connect("progress", lambda *_: writer.close())
    writer = GTensor.Writer.open(str(path), options, None)
    writer.declare(None, data_type("i64"), LARGE.shape, [])
    writer.write(None, wrap(LARGE), None)
    with pytest.raises(OSError, match="closed"):
        writer.commit(None)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (data, [path])


def test_instances_made_with_no_arguments():
    assert GTensor.Reader().get_names() == GTensor.Writer().get_names() == []
    with fails("NAME", "0 tensors"):
        GTensor.Reader().read(None, None)
    with fails("NAME", "'a'"):
        GTensor.Bundle().lookup("a")
