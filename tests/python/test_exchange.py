"""Memory is shared with NumPy, with buffers and through DLPack, and lives as long as it is used."""

import array
import ctypes
import gc
import mmap
import subprocess
import sys
import threading
import weakref

import ml_dtypes
import numpy as np
import pytest

import gtensor

DTYPES = "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()
LAYOUTS = {
    "packed": lambda a: a,
    "transposed": lambda a: a.T,
    "stepped": lambda a: a[1:, ::2],
    "reversed": lambda a: a[::-1, ::-2],
    "0-d": lambda a: a[1, 2, ...],
    "empty": lambda a: a[:0],
}


class Legacy:
    """A producer from before DLPack 1, which takes no `max_version`."""

    def __init__(self, source):
        self.source = source

    def __dlpack__(self, stream=None):
        return self.source.__dlpack__()

    def __dlpack_device__(self):
        return (1, 0)


class Modern(Legacy):
    def __dlpack__(self, **options):
        return self.source.__dlpack__(**options)


class AlwaysLegacy(Legacy):
    """Takes every keyword, obeys none, and gives a legacy capsule."""

    def __dlpack__(self, **options):
        return self.source.__dlpack__()


class Fixed(Legacy):
    def __dlpack__(self, **options):
        return self.source


IMPORTS = pytest.mark.parametrize("into", [gtensor.asarray, gtensor.from_dlpack])
EXPORTS = pytest.mark.parametrize("out", [np.asarray, lambda x: np.from_dlpack(x, copy=False)])


def watched():
    """A tensor, and a reference that dies when its memory is let go."""
    source = np.arange(6.0)
    return gtensor.asarray(source), weakref.ref(source)


@IMPORTS
@EXPORTS
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_type_and_layout_is_shared(into, out, layout, rng):
    for dtype in DTYPES:
        source = LAYOUTS[layout](rng.integers(0, 100, (3, 5)).astype(dtype))
        tensor = into(source)
        assert tensor.dtype == getattr(gtensor, source.dtype.name)
        assert (tensor.shape, tensor.tolist()) == (source.shape, source.tolist())
        back = out(tensor)
        np.testing.assert_array_equal(back, source, strict=True)
        assert back.flags.writeable
        if source.size > 0:
            assert (back.ctypes.data, back.strides) == (source.ctypes.data, source.strides)


@IMPORTS
@EXPORTS
def test_writes_are_seen_on_both_sides(into, out):
    source = np.zeros(3)
    tensor = into(source)
    tensor[0] = 1
    source[1] = 2
    out(tensor)[2] = 3
    assert source.tolist() == tensor.tolist() == [1, 2, 3]


@IMPORTS
@EXPORTS
def test_read_only_stays_so(into, out):
    source = np.zeros(3)
    source.flags.writeable = False
    tensor = into(source)
    with pytest.raises(ValueError, match="read-only"):
        tensor[0] = 1
    with pytest.raises(ValueError, match="WRITEABLE"):
        out(tensor).flags.writeable = True
    assert not out(gtensor.broadcast_to(gtensor.ones(3), (2, 3))).flags.writeable


@IMPORTS
def test_overlapping_elements_are_read_only(into):
    assert not into(np.lib.stride_tricks.as_strided(np.zeros(4), (3, 2), (8, 8))).is_mutable()


@IMPORTS
def test_an_import_holds_its_source(into):
    source = np.arange(6.0)
    alive, tensor = weakref.ref(source), into(source)
    view = tensor[3:]
    del source
    tensor.release()
    gc.collect()
    assert alive() is not None
    assert view.tolist() == [3, 4, 5]
    releaser = threading.Thread(target=view.release)
    releaser.start()
    releaser.join()
    assert alive() is None


@EXPORTS
def test_an_export_survives_a_release(out):
    tensor, alive = watched()
    exported = out(tensor)
    tensor.release()
    gc.collect()
    assert alive() is not None
    assert exported.tolist() == [0, 1, 2, 3, 4, 5]
    with pytest.raises(ValueError, match="released"):
        out(tensor)
    del exported
    assert alive() is None


@pytest.mark.parametrize(
    ("max_version", "name"),
    [(None, "dltensor"), ((0, 8), "dltensor"), ((1, 0), "dltensor_versioned")],
)
def test_an_unused_capsule_frees_its_memory(max_version, name):
    tensor, alive = watched()
    capsule = tensor.__dlpack__(max_version=max_version)
    assert f'"{name}"' in repr(capsule)
    del tensor
    assert alive() is not None
    del capsule
    assert alive() is None


def test_a_refused_capsule_is_freed_and_the_error_survives():
    source = np.ones(3, ml_dtypes.bfloat16)
    alive, tensor = weakref.ref(source), gtensor.asarray(source)
    with pytest.raises((RuntimeError, BufferError), match="Unsupported dtype"):
        np.from_dlpack(tensor)
    del source, tensor
    assert alive() is None


def test_bfloat16():
    source = np.array([1.5, -3, 2.0**100], ml_dtypes.bfloat16)
    tensor = gtensor.asarray(source)
    for through in (tensor, *(gtensor.from_dlpack(cls(tensor)) for cls in (Modern, Legacy))):
        assert (through.dtype, through.tolist()) == (gtensor.bfloat16, [1.5, -3, 2.0**100])
        assert np.asarray(through).dtype == source.dtype
        assert np.shares_memory(np.asarray(through), source)
    assert gtensor.asarray(source[0]).tolist() == 1.5


@pytest.mark.parametrize("producer", [Legacy, AlwaysLegacy])
def test_legacy_producers(producer):
    source = np.arange(4.0)
    shared = gtensor.from_dlpack(producer(source), copy=False, device="cpu")
    copied = gtensor.from_dlpack(producer(source), copy=True)
    source[0] = 9
    assert (shared.tolist(), shared.is_mutable()) == ([9, 1, 2, 3], False)
    assert (copied.tolist(), copied.is_mutable()) == ([0, 1, 2, 3], True)


def test_a_legacy_consumer_shares_only_what_it_may_write():
    tensor = gtensor.arange(4)
    assert np.from_dlpack(Legacy(tensor)).ctypes.data == tensor.get_address()
    frozen = gtensor.asarray(b"abc")
    copied = np.from_dlpack(Legacy(frozen))
    assert copied.tolist() == [97, 98, 99]
    assert copied.ctypes.data != frozen.get_address()
    with pytest.raises(BufferError, match="read-only"):
        frozen.__dlpack__(copy=False)


def test_negative_strides_are_copied_by_default():
    tensor = gtensor.arange(4)[::-1]
    exported = np.from_dlpack(tensor)
    assert (exported.tolist(), exported.strides) == ([3, 2, 1, 0], (8,))
    assert np.from_dlpack(gtensor.arange(1)[::-1], copy=False).strides == (8,)
    assert gtensor.from_dlpack(tensor).get_address() == tensor.get_address()


@pytest.mark.parametrize("fields", ["f8,u1", "u1,f8,7u1"])
def test_unaligned_elements(fields):
    records = np.zeros(3, fields)
    source = records["f0" if fields.startswith("f8") else "f1"]
    source[:] = [1, 2, 3]
    tensor = gtensor.asarray(source)
    assert np.shares_memory(np.asarray(tensor), records)
    assert np.from_dlpack(tensor).tolist() == [1, 2, 3]
    assert gtensor.from_dlpack(source, copy=True).tolist() == [1, 2, 3]
    with pytest.raises(BufferError, match="export a copy"):
        np.from_dlpack(tensor, copy=False)


def test_copies_on_request():
    tensor = gtensor.arange(3)
    for copied in (np.array(tensor), np.from_dlpack(tensor, copy=True), np.asarray(tensor, "f4")):
        copied[0] = 7
    assert tensor.tolist() == [0, 1, 2]
    with pytest.raises(ValueError, match="copy"):
        np.asarray(tensor, "f4", copy=False)


def test_refusals():
    tensor = gtensor.ones(2)
    with pytest.raises(BufferError, match="device"):
        tensor.__dlpack__(dl_device=(2, 0))
    with pytest.raises(ValueError, match="stream"):
        tensor.__dlpack__(stream=1)
    with pytest.raises(AttributeError, match="__dlpack__"):
        gtensor.from_dlpack([1, 2])
    with pytest.raises(BufferError, match="capsule"):
        gtensor.from_dlpack(Fixed(12345))
    once = Fixed(tensor.__dlpack__())
    assert gtensor.from_dlpack(once).tolist() == [1, 1]
    with pytest.raises(BufferError, match="unused"):
        gtensor.from_dlpack(once)


def test_a_later_major_version_is_refused_and_freed():
    tensor, alive = watched()
    capsule = tensor.__dlpack__(max_version=(1, 0))
    prototype = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    address = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")
    ctypes.c_uint32.from_address(address).value = 2
    with pytest.raises(BufferError, match=r"version is 2\.0"):
        gtensor.from_dlpack(Fixed(capsule))
    del tensor, capsule
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("dtype", ["O", "U2", "S2", "M8[s]", "f4,f4"])
def test_types_that_tensors_lack(dtype):
    with pytest.raises(TypeError, match="NumPy's"):
        gtensor.asarray(np.zeros(2, dtype))


def test_buffers():
    numbers, raw, mapped = array.array("h", [1, -2]), bytearray(4), mmap.mmap(-1, 4)
    matrix = (ctypes.c_float * 2 * 2)((1, 2), (3, 4))
    tensors = [gtensor.asarray(source) for source in (numbers, raw, mapped, matrix)]
    for tensor in tensors:
        tensor += 1
    assert (numbers.tolist(), raw, mapped[:], matrix[1][0]) == ([2, -1], b"\1" * 4, b"\1" * 4, 4)
    assert gtensor.asarray(memoryview(b"abcd")[::-2]).tolist() == [100, 98]
    assert gtensor.asarray(b"").shape == (0,)
    for invalidate in (raw.clear, mapped.close):
        with pytest.raises(BufferError):
            invalidate()
    tensors[1].release()
    raw.clear()


def test_without_numpy_and_at_exit():
    program = """
import array, sys
sys.modules["numpy"] = None
import gtensor
class Producer:
    def __dlpack__(self, **options):
        return x.__dlpack__(**options)
x = gtensor.asarray(array.array("f", [1, 2]))
y, unused = gtensor.from_dlpack(Producer()), x.__dlpack__()
y[0] = 5
print(x.tolist())
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, "[5.0, 2.0]\n", "")
