"""Optimisers, which update parameters in place from their gradients."""

from collections.abc import Iterable, Mapping

from _gtensor.attributes import KnownAttributes
from _gtensor.convert import as_tensor
from _gtensor.native import GTensor
from _gtensor_native import defaults
from gtensor._classes import Tensor

__all__ = ["SGD", "Adam", "AdamW", "Optimizer"]


def _as_list(parameters: Iterable[Tensor]) -> list[Tensor]:
    listed = [] if isinstance(parameters, Tensor) else list(parameters)
    if isinstance(parameters, Tensor) or not all(isinstance(each, Tensor) for each in listed):
        raise TypeError("an optimiser takes a list of tensors, or another iterable of them")
    return listed


class Optimizer(KnownAttributes):
    """What all optimisers have in common."""

    _native: GTensor.Optimizer

    @property
    def lr(self) -> float:
        """The learning rate, which may change before every step at no cost."""
        return self._native.get_learning_rate()

    @lr.setter
    def lr(self, value: float) -> None:
        self._native.set_learning_rate(value)

    def step(self) -> None:
        """Updates each parameter that has a gradient, or on failure none."""
        self._native.step()

    def zero_grad(self) -> None:
        """Drops the parameters' gradients."""
        self._native.zero_grad()

    def state_dict(self) -> dict[str, Tensor]:
        """Copies the state, under names that start with "optimizer.", ready for `gtensor.save`."""
        state = self._native.get_state()
        return {name: state.lookup(name) for name in state.get_names()}

    def load_state_dict(self, state: Mapping[str, Tensor]) -> None:
        """Copies a state in, and ignores other tensors beside it."""
        bundle = GTensor.Bundle.new()
        for name, tensor in state.items():
            bundle.insert(name, as_tensor(tensor))
        self._native.set_state(bundle)


class SGD(Optimizer):
    """Stochastic gradient descent."""

    def __init__(
        self,
        parameters: Iterable[Tensor],
        lr: float = defaults.sgd.learning_rate,
        momentum: float = defaults.sgd.momentum,
        *,
        weight_decay: float = defaults.sgd.weight_decay,
        nesterov: bool = defaults.sgd.nesterov,
    ) -> None:
        tensors = _as_list(parameters)
        self._native = GTensor.Optimizer.sgd(tensors, lr, momentum, weight_decay, nesterov)


class Adam(Optimizer):
    """Steps by the mean gradient over the root of the mean squared gradient."""

    def __init__(
        self,
        parameters: Iterable[Tensor],
        lr: float = defaults.adam.learning_rate,
        betas: tuple[float, float] = (defaults.adam.beta1, defaults.adam.beta2),
        eps: float = defaults.adam.epsilon,
        weight_decay: float = defaults.adam.weight_decay,
    ) -> None:
        self._native = GTensor.Optimizer.adam(_as_list(parameters), lr, *betas, eps, weight_decay)


class AdamW(Optimizer):
    """Adam, with weight decay that doesn't pass through the moments."""

    def __init__(
        self,
        parameters: Iterable[Tensor],
        lr: float = defaults.adamw.learning_rate,
        betas: tuple[float, float] = (defaults.adamw.beta1, defaults.adamw.beta2),
        eps: float = defaults.adamw.epsilon,
        weight_decay: float = defaults.adamw.weight_decay,
    ) -> None:
        self._native = GTensor.Optimizer.adamw(_as_list(parameters), lr, *betas, eps, weight_decay)
