"""What PyGObject adds to the introspected GTensor namespace."""

from gi.overrides import override

from _gtensor.callbacks import set_interrupt_func
from _gtensor.data_type import DataType
from _gtensor.device import Device
from _gtensor.expression import Expression
from _gtensor.file_options import FileOptions
from _gtensor.program import Program, ProgramBuilder
from _gtensor.scope import Scope
from _gtensor.tensor import Tensor

__all__ = [
    "DataType",
    "Device",
    "Expression",
    "FileOptions",
    "Program",
    "ProgramBuilder",
    "Scope",
    "Tensor",
    "set_interrupt_func",
]

override(DataType)
override(Device)
override(Expression)
override(FileOptions)
override(Program)
override(ProgramBuilder)
override(Scope)
override(Tensor)
