"""Devices as Python values."""

from typing import Any

from _gtensor.native import OVERRIDE_MODULE, NativeDevice
from _gtensor.pickling import restore_device


class Device(NativeDevice):
    """Where a tensor's elements are."""

    __module__ = OVERRIDE_MODULE

    def __eq__(self, other: object) -> bool:
        return self.equal(other) if isinstance(other, Device) else NotImplemented

    def __ne__(self, other: object) -> bool:
        return not self.equal(other) if isinstance(other, Device) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.get_name())

    def __str__(self) -> str:
        return self.get_name()

    def __repr__(self) -> str:
        return f"Device({self.get_name()!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return restore_device, (self.get_name(),)

    def __copy__(self) -> "Device":
        return self

    def __deepcopy__(self, memo: object) -> "Device":
        return self


DeviceLike = Device | str


def check_device(device: DeviceLike | None) -> None:
    """Refuses what is no device. The CPU is the only one, so there is never anything to move."""
    if isinstance(device, str):
        Device.from_name(device)
    elif device is not None and not isinstance(device, Device):
        raise TypeError(f"expected a device or its name, but found {device!r}")
