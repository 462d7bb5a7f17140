"""A tensor's gradient as attributes, and backward rules that are written in Python."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from _gtensor import rules
from _gtensor.convert import Operand, as_operand, as_tensor
from _gtensor.native import GTensor
from _gtensor_native import defaults

if TYPE_CHECKING:
    from _gtensor.tensor import Tensor

    _Host = GTensor.Tensor
else:
    _Host = object


def _as_seed(seed: Operand | None) -> Tensor | None:
    return None if seed is None else as_operand(seed)


class GradientMixin(_Host):
    @property
    def requires_grad(self) -> bool:
        """Whether gradients flow back through the tensor. Setting it makes a leaf."""
        return self.get_requires_grad()

    @requires_grad.setter
    def requires_grad(self, value: bool) -> None:
        self.set_requires_grad(value)

    @property
    def grad(self) -> Tensor | None:
        """What backward passes have added up for a leaf. Set it to None to start again."""
        return self.get_grad()

    @grad.setter
    def grad(self, value: Tensor | None) -> None:
        self.set_grad(None if value is None else as_tensor(value))

    @property
    def is_leaf(self) -> bool:  # type: ignore[override]
        """False for the result of a recorded operation."""
        return GTensor.Tensor.is_leaf(self)

    def backward(  # type: ignore[override]
        self, seed: Operand | None = None, keep_graph: bool = defaults.backward.keep_graph
    ) -> None:
        """Adds this tensor's gradient to `grad` of every leaf that it was computed from."""
        GTensor.Tensor.backward(self, _as_seed(seed), keep_graph)

    def gradients(  # type: ignore[override]
        self,
        inputs: Sequence[Tensor],
        seed: Operand | None = None,
        keep_graph: bool = defaults.gradients.keep_graph,
        differentiable: bool = defaults.gradients.differentiable,
    ) -> list[Tensor]:
        """Gives this tensor's gradient for each input, and changes no leaf."""
        if isinstance(inputs, GTensor.Tensor):
            raise TypeError("gradients: the inputs are a list of tensors, not one")
        return GTensor.Tensor.gradients(self, inputs, _as_seed(seed), keep_graph, differentiable)

    def with_gradient_rule(  # type: ignore[override]
        self,
        inputs: Sequence[Tensor],
        saved: Sequence[Tensor],
        rule: Callable[..., None],
        *data: Any,
    ) -> Tensor:
        """As in C. What the rule raises reaches the caller of the backward pass."""
        record = functools.partial(GTensor.Tensor.with_gradient_rule, self, inputs, saved)
        return rules.attach(record, lambda context: rule(context, *data))
