"""Python's DLPack protocol: the library's structs, in and out of capsules."""

from typing import Any, NamedTuple

from _gtensor.buffers import check_unmasked
from _gtensor.device import DeviceLike, as_device, is_on_cpu, moves
from _gtensor.errors import Error
from _gtensor.native import GTensor
from _gtensor_native import compiled

CPU = (1, 0)
_DEVICE_TYPES = {"cuda": 2, "opencl": 4}
_VERSION = (1, 0)


class _Form(NamedTuple):
    name: str
    used_name: str
    exporter: str
    importer: str


_VERSIONED = _Form(
    "dltensor_versioned",
    "used_dltensor_versioned",
    "to_dlpack",
    "from_dlpack",
)
_LEGACY = _Form(
    "dltensor",
    "used_dltensor",
    "to_dlpack_legacy",
    "from_dlpack_legacy",
)


def _call(function: str, *arguments: Any) -> Any:
    """Calls the library. The protocol has BufferError for whatever can't be exchanged."""
    try:
        return getattr(GTensor.Tensor, function)(*arguments)
    except Error as error:
        if error.code in (GTensor.Error.NO_MEMORY, GTensor.Error.RELEASED):
            raise
        raise BufferError(error.message) from None


def device_of(tensor: Any) -> tuple[int, int]:
    if is_on_cpu(tensor):
        return CPU
    driver, number = tensor.get_device().get_name().split(":")
    return _DEVICE_TYPES[driver], int(number)


def _runs_backwards(tensor: Any) -> bool:
    return bool(tensor.get_offset() > 0)


def to_capsule(tensor: Any, max_version: tuple[int, int] | None, copy: bool | None) -> object:
    form = _VERSIONED if max_version is not None and max_version[0] >= _VERSION[0] else _LEGACY
    try:
        # PyTorch can abort on a negative stride, and a producer can't tell who is asking.
        must_copy = _runs_backwards(tensor) if copy is None else bool(copy)
        managed = _call(form.exporter, tensor, must_copy)
    except BufferError:
        if copy is not None:
            raise
        managed = _call(form.exporter, tensor, True)
    return compiled.new_capsule(managed, form.name)


def _from_capsule(capsule: object) -> Any:
    for form in (_VERSIONED, _LEGACY):
        if compiled.is_capsule_named(capsule, form.name):
            managed = compiled.capsule_pointer(capsule, form.name)
            # The capsule is marked as used first, so that an interrupt can't give the struct two
            # owners.
            compiled.rename_capsule(capsule, form.used_name)
            try:
                return _call(form.importer, managed)
            except BufferError:
                compiled.rename_capsule(capsule, form.name)
                raise
    raise BufferError(f"from_dlpack: expected an unused DLPack capsule, but found {capsule!r}")


def _ask(producer: Any, **options: Any) -> object:
    given = {name: value for name, value in options.items() if value is not None}
    try:
        return producer.__dlpack__(max_version=_VERSION, **given)
    except TypeError:
        # A producer from before DLPack 1 takes none of these keywords, and never copies.
        return producer.__dlpack__()


def _import(producer: Any, dl_device: tuple[int, int] | None, copy: bool | None) -> Any:
    if isinstance(producer, GTensor.Tensor):
        # A view has none of DLPack's limits on strides.
        return producer.permute_dims(range(producer.get_n_dimensions()))
    check_unmasked(producer)
    # PyTorch may only note that a view is negated, as for z.conj().imag, and DLPack loses the note.
    if hasattr(producer, "is_neg") and producer.is_neg():
        raise BufferError("from_dlpack: the tensor's negation is pending; call resolve_neg() first")
    try:
        # Not every producer that accepts copy=True obeys it, so it is the last resort.
        capsule = _ask(producer, dl_device=dl_device, copy=None if copy else copy)
    except BufferError:
        if not copy:
            raise
        capsule = _ask(producer, dl_device=dl_device, copy=True)
    return _from_capsule(capsule)


def from_dlpack(x: object, /, *, device: DeviceLike | None = None, copy: bool | None = None) -> Any:
    """Makes a tensor over the memory of any object that has `__dlpack__`.

    The tensor is read-only if the producer says so, or gives a legacy capsule, which can't say.
    `copy=True` gives a mutable copy, and `copy=False` forbids the producer to make one.

    Raises `BufferError` for an element type, a layout or a device that can't be exchanged.
    """
    if not hasattr(x, "__dlpack__"):
        raise AttributeError(f"from_dlpack: {type(x).__name__} has no __dlpack__ method")
    device = None if device is None else as_device(device)
    tensor = _import(x, None if device is None else CPU, copy)
    if moves(tensor, device):
        if copy is False:
            raise BufferError(f"from_dlpack: moving to {device} takes a copy")
        return tensor.to_device(device)
    return tensor.copy(GTensor.Order.ROW_MAJOR) if copy else tensor
