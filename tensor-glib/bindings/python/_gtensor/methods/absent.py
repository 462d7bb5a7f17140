"""What to write in place of an attribute of NumPy's or PyTorch's that a tensor doesn't have."""

from typing import Any

_ADVICE = {
    "base": "to see whether two tensors share memory, compare get_address()",
    "ctypes": "use get_address()",
    "data": "use detach(), or for the memory numpy.asarray(x).data",
    "dump": "use gtensor.save, or pickle.dump",
    "getfield": "use view(dtype) and a slice",
    "resize": "its shape is fixed, so use reshape or gtensor.pad",
    "setfield": "use view(dtype) and a slice",
    "setflags": "its flags are fixed when it is made",
    "clone": "use copy()",
    "contiguous": "use copy()",
    "cpu": 'use to_device("cpu")',
    "cuda": 'use to_device("cuda")',
    "dim": "use ndim",
    "copy_": "write x[...] = y",
    "float": 'use astype("float32")',
    "long": 'use astype("int64")',
    "norm": "use gtensor.linalg.norm",
    "numel": "use size",
    "numpy": "use numpy.asarray(x)",
    "permute": "use transpose",
    "requires_grad_": "write x.requires_grad = True",
    "to": "use astype or to_device",
    "unsqueeze": "use expand_dims",
}


class _Absent:
    """A `__getattr__` would do the same, but Python then looks up every attribute more slowly."""

    def __init__(self, name: str) -> None:
        self._message = f"a tensor has no {name!r}: {_ADVICE[name]}"

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        raise AttributeError(self._message)


class AbsentMixin:
    def __dir__(self) -> list[str]:
        return [name for name in super().__dir__() if name not in _ADVICE]


for _name in _ADVICE:
    setattr(AbsentMixin, _name, _Absent(_name))
