"""Arguments that C takes as plain numbers, and through which no gradient can flow."""

from typing import Any

from _gtensor.namespace import GTensor
from _gtensor.tasks import is_recording


def is_tracked(value: Any) -> bool:
    """Whether this is a tensor whose uses are being recorded for a gradient."""
    return isinstance(value, GTensor.Tensor) and value.get_requires_grad() and is_recording()


def check_constant(function: str, parameter: str, value: Any) -> None:
    """Refuses a tracked tensor, or a list with one, that is about to be read as a number."""
    if isinstance(value, list | tuple):
        # Looking at the classes first keeps a list of millions of floats quick.
        has_tensors = any(issubclass(cls, GTensor.Tensor) for cls in set(map(type, value)))
        is_refused = has_tensors and any(map(is_tracked, value))
    else:
        is_refused = is_tracked(value)
    if is_refused:
        raise ValueError(
            f"{function}: {parameter} requires a gradient, but is read as a plain number; "
            "use detach() if it is meant as a constant"
        )
