"""The override's classes. Taking them from here makes sure that PyGObject has loaded it."""

import importlib

from _gtensor.data_type import DataType
from _gtensor.device import Device
from _gtensor.errors import AxisError, DeviceError, Error, FormatError
from _gtensor.expression import Expression
from _gtensor.program import Program, ProgramBuilder
from _gtensor.scope import Scope
from _gtensor.tensor import Tensor

__all__ = [
    "AxisError",
    "DataType",
    "Device",
    "DeviceError",
    "Error",
    "Expression",
    "FormatError",
    "Program",
    "ProgramBuilder",
    "Scope",
    "Tensor",
]

if importlib.import_module("gi.repository.GTensor").Tensor is not Tensor:
    raise ImportError("PyGObject didn't find gi/overrides/GTensor.py, which gtensor needs")
