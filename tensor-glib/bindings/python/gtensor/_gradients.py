"""Gradients of functions, `no_grad`, and functions with a backward rule of their own.

C decides how a function is differentiated, in `gtensor_to_variable` and
`gtensor_value_and_gradients`. This module only flattens the arguments and calls the function.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec

from _gtensor import tasks, trees
from _gtensor.convert import as_tensor
from _gtensor.data_type import as_data_type
from _gtensor.grad_mode import Recording
from gtensor._classes import Tensor

__all__ = ["custom_gradient", "grad", "is_grad_enabled", "no_grad", "value_and_grad"]

_Arguments = ParamSpec("_Arguments")


def no_grad() -> Recording:
    """In a `with` block or a decorated function, this task or thread records no gradients."""
    return Recording(False)


def is_grad_enabled() -> bool:
    """Tells whether this task or thread records gradients."""
    return tasks.is_recording()


def value_and_grad(
    function: Callable[_Arguments, Any], /, argnums: int | Sequence[int] = 0
) -> Callable[_Arguments, tuple[Tensor, Any]]:
    """Like `grad`, but the new function gives the value too, as `(value, gradient)`."""
    places = [argnums] if isinstance(argnums, int) else list(argnums)

    @functools.wraps(function)
    def differentiated(*given: Any, **keywords: Any) -> tuple[Tensor, Any]:
        chosen = {place % len(given) for place in places if -len(given) <= place < len(given)}
        if len(chosen) != len(places):
            raise TypeError(
                f"grad: argnums={argnums} doesn't fit {len(given)} positional arguments"
            )
        leaves: list[Any] = []
        structure = trees.flatten(tuple(given[place] for place in places), leaves)
        variables = [as_tensor(leaf, as_data_type("f64")).to_variable() for leaf in leaves]
        arguments = list(given)
        for place, tree in zip(places, trees.rebuild(structure, iter(variables)), strict=True):
            arguments[place] = tree

        with Recording(True):
            call: Callable[..., Any] = function
            value = as_tensor(call(*arguments, **keywords))
        # C refuses this too, but its message doesn't write the shape as a tuple.
        if value.size != 1:
            raise ValueError(f"grad: the function gave shape {value.shape}, not a single value")
        value, *flat = value.value_and_gradients(variables)
        gradients = trees.rebuild(structure, iter(flat))
        return value, gradients[0] if isinstance(argnums, int) else gradients

    return differentiated


def grad(
    function: Callable[_Arguments, Any], /, argnums: int | Sequence[int] = 0
) -> Callable[_Arguments, Any]:
    """Makes the function that gives the gradient of a function with a single value.

    `argnums` chooses the positional argument, or with a sequence several, which give a tuple. One
    may be a tensor, an array, a number, or tuples, lists and dicts of them.
    """
    both = value_and_grad(function, argnums)
    return functools.wraps(function)(lambda *arguments, **keywords: both(*arguments, **keywords)[1])


def _apply_rule(
    rule: Callable[..., Any],
    places: list[int],
    constants: list[Any],
    keywords: dict[str, Any],
    context: Any,
) -> None:
    """Calls a user's rule. `places` are the positions of the tensors among the arguments."""
    if context.needs_gradient(len(places)):
        raise ValueError(
            "custom_gradient: the function captured a tensor that requires a gradient; "
            "pass it as an argument, or detach it"
        )
    arguments = list(constants)
    for index, place in enumerate(places):
        arguments[place] = context.get_saved(1 + index)
    found = rule(context.get_output_gradient(), context.get_saved(0), *arguments, **keywords)
    gradients = found if isinstance(found, tuple) else (found,)
    if len(gradients) > len(arguments):
        raise ValueError(f"the rule gave {len(gradients)} gradients for {len(arguments)} arguments")
    for index, place in enumerate(places):
        if place < len(gradients) and gradients[place] is not None:
            context.set_input_gradient(index, as_tensor(gradients[place]))


def custom_gradient(
    rule: Callable[..., Any], /
) -> Callable[[Callable[_Arguments, Any]], Callable[_Arguments, Tensor]]:
    """Decorates a function with its own backward rule. The function gets detached tensors.

    `rule(gradient, result, *arguments, **keywords)` gives the gradient of the first argument, or a
    tuple with one for each, in which None stands for one that isn't needed.
    """

    def decorate(function: Callable[..., Any]) -> Callable[..., Tensor]:
        @functools.wraps(function)
        def recorded(*arguments: Any, **keywords: Any) -> Tensor:
            places = [i for i, each in enumerate(arguments) if isinstance(each, Tensor)]
            inputs = [arguments[place] for place in places]
            # The rule gets tensors from its context, which checks that they weren't overwritten.
            constants = [None if isinstance(each, Tensor) else each for each in arguments]
            others: list[Any] = []
            trees.flatten((constants, keywords), others)
            if any(isinstance(each, Tensor) and each.requires_grad for each in others):
                raise TypeError("a tensor that requires a gradient must be a positional argument")
            detached = [
                each.detach() if isinstance(each, Tensor) and each.requires_grad else each
                for each in arguments
            ]
            with Recording(is_grad_enabled()):
                result = as_tensor(function(*detached, **keywords))
            # If the result requires a gradient, the function captured a tensor that does. That
            # result becomes an extra input, so that `_apply_rule` can refuse a pass that needs it.
            captured, result = ([result], result.detach()) if result.requires_grad else ([], result)
            backward = functools.partial(_apply_rule, rule, places, constants, keywords)
            return result.with_gradient_rule(inputs + captured, [result, *inputs], backward)

        return recorded

    return decorate
