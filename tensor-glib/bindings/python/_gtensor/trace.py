"""What is known while `gtensor.fuse` runs a function on expressions."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Step(NamedTuple):
    """How an expression was made: `result` is `make(*operands)`."""

    result: Any
    make: Callable[..., Any]
    operands: Sequence[Any]


@dataclass
class Trace:
    # The value of each input in the call being traced: the arguments, then what was captured.
    inputs: dict[str, Any] = field(default_factory=dict)
    # What the function looked at. Its expression holds only while that stays the same.
    reads_layout: bool = False
    numbers_read: set[str] = field(default_factory=set)
    # The rest is by identity. Each entry holds its object, so that no other can take the identity.
    captured_names: dict[int, str] = field(default_factory=dict)
    steps: dict[int, Step] = field(default_factory=dict)
    # For an expression, itself and a tensor with the type, shape and names of its value.
    examples: dict[int, tuple[Any, Any]] = field(default_factory=dict)

    def capture(self, array: Any) -> str:
        name = self.captured_names.setdefault(id(array), f"captured{len(self.inputs)}")
        self.inputs[name] = array
        return name


current: ContextVar[Trace | None] = ContextVar("trace", default=None)
