"""What is known while `gtensor.fuse` runs a function on expressions."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Trace:
    # The value of each input in the call being traced: the arguments, then what was captured.
    inputs: dict[str, Any] = field(default_factory=dict)
    # What the function looked at. Its expression holds only while that stays the same.
    reads_layout: bool = False
    numbers_read: set[str] = field(default_factory=set)

    def capture(self, array: Any) -> str:
        for name, value in self.inputs.items():
            if value is array and name.startswith("captured"):
                return name
        name = f"captured{len(self.inputs)}"
        self.inputs[name] = array
        return name


current: ContextVar[Trace | None] = ContextVar("trace", default=None)
