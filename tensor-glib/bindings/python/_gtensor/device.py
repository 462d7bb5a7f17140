"""Devices as Python values."""

import functools
from typing import Any

from _gtensor.errors import Error
from _gtensor.native import OVERRIDE_MODULE, GTensor
from _gtensor.pickling import restore_device


class Device(GTensor.Device):
    """Where a tensor's elements are."""

    __module__ = OVERRIDE_MODULE

    def __eq__(self, other: object) -> bool:
        """A device also equals its names."""
        if not isinstance(other, str):
            return self.equal(other) if isinstance(other, Device) else NotImplemented
        # Looking up a GPU's name loads its driver. The CPU needs no lookup to compare names.
        if self.get_name() == "cpu":
            return other == "cpu"
        try:
            return self.equal(Device.from_name(other))
        except Error:
            return False

    def __ne__(self, other: object) -> bool:
        is_equal = self.__eq__(other)
        return is_equal if is_equal is NotImplemented else not is_equal

    def __hash__(self) -> int:
        return hash(self.get_name())

    def __str__(self) -> str:
        return self.get_name()

    def __repr__(self) -> str:
        return f"Device.from_name({self.get_name()!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return restore_device, (self.get_name(),)

    def __copy__(self) -> "Device":
        return self

    def __deepcopy__(self, memo: object) -> "Device":
        return self


DeviceLike = Device | str


_get_cpu = functools.cache(Device.get_cpu)


def as_device(device: DeviceLike | None) -> Device:
    """None stands for the CPU."""
    if device is None:
        return _get_cpu()
    if isinstance(device, str):
        return Device.from_name(device)
    if not isinstance(device, Device):
        raise TypeError(f"expected a device or its name, but found {device!r}")
    return device


def moves(x: Any, device: DeviceLike | None) -> bool:
    """Whether the tensor must move to be on `device`. With None, it stays where it is."""
    return device is not None and as_device(device) != x.get_device()


def is_on_cpu(x: Any) -> bool:
    return bool(x._is_on_cpu)
