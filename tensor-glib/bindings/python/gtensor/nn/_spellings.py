"""Keywords that PyTorch and this library's C spell differently, which Python takes either way."""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

# The other spelling of each keyword, and the one that Python's signatures have.
SPELLINGS = {
    "epsilon": "eps",
    "learning_rate": "lr",
    "params": "parameters",
    "running_variance": "running_var",
}


def respell(keywords: dict[str, Any]) -> dict[str, Any]:
    for other, own in SPELLINGS.items():
        if other in keywords and own in keywords:
            raise TypeError(f"{own} and {other} are the same thing; give only one")
    return {SPELLINGS.get(key, key): value for key, value in keywords.items()}


def either_spelling(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    call: Callable[..., _Result] = function

    @functools.wraps(function)
    def respelled(*arguments: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
        if keywords and not SPELLINGS.keys().isdisjoint(keywords):
            return call(*arguments, **respell(keywords))
        return call(*arguments, **keywords)

    return respelled
