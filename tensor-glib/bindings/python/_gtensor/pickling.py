"""What pickles call. Saved pickles name this module and these functions, so neither may move."""

import importlib
from typing import Any

from _gtensor.buffers import wrap_bytes


def _namespace() -> Any:
    # A pickle may be the first thing in a process to need the override.
    return importlib.import_module("gi.repository.GTensor")


def restore_data_type(name: str) -> Any:
    return _namespace().DataType.from_name(name)


def restore_device(name: str) -> Any:
    return _namespace().Device.from_name(name)


def restore_expression(text: str) -> Any:
    return _namespace().Expression.parse(text)


def restore_program(text: str) -> Any:
    return _namespace().Program.parse(text)


def restore_tensor(
    type_name: str,
    shape: tuple[int, ...],
    names: tuple[str, ...],
    row_major: bytes,
    device: str = "cpu",
) -> Any:
    data_type = restore_data_type(type_name)
    tensor = _namespace().Tensor.from_bytes(data_type, wrap_bytes(row_major), shape)
    tensor = tensor.to_device(device)
    return tensor.rename(names) if any(names) else tensor
