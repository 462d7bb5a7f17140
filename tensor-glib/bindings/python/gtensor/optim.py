"""Optimisers, which update parameters in place from their gradients."""

from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from typing import Any

from _gtensor.attributes import KnownAttributes
from _gtensor.convert import as_tensor
from _gtensor.native import GTensor
from _gtensor_native import defaults
from gtensor._classes import Tensor
from gtensor._creation import zeros
from gtensor.nn._clipping import list_parameters
from gtensor.nn._spellings import SPELLINGS, either_spelling, respell

__all__ = ["SGD", "Adam", "AdamW", "Optimizer", "ParameterGroup"]

Parameters = Iterable[Tensor] | Iterable[Mapping[str, Any]]

# Programs keep these in a group for themselves. Any other unknown key is a mistake, and is refused.
_NOTES = ("name", "initial_lr")
# A parameter for where C needs one and there is none. It is made here so that it is in no scope.
_NOTHING = zeros(0)


class ParameterGroup(MutableMapping[str, Any]):
    """Some of an optimiser's parameters, under "params", and their settings, which may change."""

    def __init__(
        self, native: GTensor.Optimizer, index: int, tensors: list[Tensor], keys: list[str]
    ) -> None:
        self._native, self._index, self._tensors, self._keys = native, index, tensors, keys
        self._notes: dict[str, Any] = {}

    def __getitem__(self, key: str) -> Any:
        own = SPELLINGS.get(key, key)
        if own == "parameters":
            return list(self._tensors)
        if own == "betas" and own in self._keys:
            return self["beta1"], self["beta2"]
        if own in self._keys or (own in ("beta1", "beta2") and "betas" in self._keys):
            value = self._native.get_setting(self._index, own)
            return bool(value) if own == "nesterov" else value
        return self._notes[key]

    def __setitem__(self, key: str, value: Any) -> None:
        if key in _NOTES:
            self._notes[key] = value
        elif key == "betas" and key in self._keys:
            first, second = value
            before, self["beta1"] = self["beta1"], first
            try:
                self["beta2"] = second
            except Exception:
                self["beta1"] = before
                raise
        elif SPELLINGS.get(key, key) == "parameters":
            raise TypeError("a group's parameters are fixed; use add_param_group for more")
        else:
            self._native.set_setting(self._index, key, value)

    def __delitem__(self, key: str) -> None:
        if key in self and key not in _NOTES:
            raise TypeError(f"a group always has {key!r}")
        del self._notes[key]

    def __iter__(self) -> Iterator[str]:
        return iter(["params", *self._keys, *self._notes])

    def __len__(self) -> int:
        return 1 + len(self._keys) + len(self._notes)

    def __repr__(self) -> str:
        settings = ", ".join(f"{key}={self[key]!r}" for key in self if key != "params")
        return f"<ParameterGroup of {len(self._tensors)}: {settings}>"


def _read_group(group: object) -> tuple[list[Tensor], dict[str, Any]]:
    """The parameters of a dict that a user gave, and its other items."""
    settings = respell(dict(group)) if isinstance(group, Mapping) else {}
    if "parameters" not in settings:
        raise TypeError('each group of parameters is a dict that has them under "params"')
    return list_parameters(settings.pop("parameters")), settings


class Optimizer(KnownAttributes):
    """What all optimisers have in common.

    Each takes tensors, or groups of them such as `[{"params": body}, {"params": head, "lr": 0.1}]`.
    A group has the constructor's settings, except for those that it names.
    """

    _native: GTensor.Optimizer

    def _start(
        self,
        parameters: Parameters,
        make: Callable[[list[Tensor]], GTensor.Optimizer],
        keys: list[str],
    ) -> None:
        listed: list[object] = [] if isinstance(parameters, Tensor) else list(parameters)
        if any(isinstance(each, Mapping) for each in listed):
            groups = [_read_group(each) for each in listed]
        elif isinstance(parameters, Tensor) or not all(isinstance(each, Tensor) for each in listed):
            raise TypeError("an optimiser takes a list of tensors, or of dicts with groups of them")
        else:
            groups = [_read_group({"params": listed})]

        self._make, self._keys = make, keys
        tensors, settings = groups[0]
        # In C the first group can't be empty, though the others can.
        has_any = any(each for each, _ in groups)
        self._native = make([_NOTHING] if has_any and not tensors else tensors)
        self._groups = [ParameterGroup(self._native, 0, tensors, keys)]
        self._groups[0].update(settings)
        for tensors, settings in groups[1:]:
            self._add(tensors, settings)

    def _add(self, tensors: list[Tensor], settings: dict[str, Any]) -> None:
        # The settings are tried on a spare optimiser, so that a bad one leaves no group behind.
        trial = ParameterGroup(self._make([_NOTHING]), 0, [], self._keys)
        trial.update(settings)
        self._native.add_group(tensors)
        self._groups.append(ParameterGroup(self._native, len(self._groups), tensors, self._keys))
        self._groups[-1].update({key: trial[key] for key in trial if key != "params"})

    def add_param_group(self, param_group: Mapping[str, Any]) -> None:
        """Adds a group of further parameters, even once training has begun."""
        self._add(*_read_group(param_group))

    @property
    def param_groups(self) -> tuple[ParameterGroup, ...]:
        """The groups, in which a schedule may set `group["lr"]` before every step."""
        return tuple(self._groups)

    @property
    def lr(self) -> float:
        """The first group's learning rate. Setting it sets every group's, unless those differ."""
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

    @either_spelling
    def __init__(
        self,
        parameters: Parameters,
        lr: float = defaults.sgd.learning_rate,
        momentum: float = defaults.sgd.momentum,
        *,
        weight_decay: float = defaults.sgd.weight_decay,
        nesterov: bool = defaults.sgd.nesterov,
    ) -> None:
        self._start(
            parameters,
            lambda tensors: GTensor.Optimizer.sgd(tensors, lr, momentum, weight_decay, nesterov),
            ["lr", "momentum", "weight_decay", "nesterov"],
        )


class Adam(Optimizer):
    """Steps by the mean gradient over the root of the mean squared gradient."""

    @either_spelling
    def __init__(
        self,
        parameters: Parameters,
        lr: float = defaults.adam.learning_rate,
        betas: tuple[float, float] = (defaults.adam.beta1, defaults.adam.beta2),
        eps: float = defaults.adam.epsilon,
        weight_decay: float = defaults.adam.weight_decay,
    ) -> None:
        self._start(
            parameters,
            lambda tensors: GTensor.Optimizer.adam(tensors, lr, *betas, eps, weight_decay),
            ["lr", "betas", "eps", "weight_decay"],
        )


class AdamW(Optimizer):
    """Adam, with weight decay that doesn't pass through the moments."""

    @either_spelling
    def __init__(
        self,
        parameters: Parameters,
        lr: float = defaults.adamw.learning_rate,
        betas: tuple[float, float] = (defaults.adamw.beta1, defaults.adamw.beta2),
        eps: float = defaults.adamw.epsilon,
        weight_decay: float = defaults.adamw.weight_decay,
    ) -> None:
        self._start(
            parameters,
            lambda tensors: GTensor.Optimizer.adamw(tensors, lr, *betas, eps, weight_decay),
            ["lr", "betas", "eps", "weight_decay"],
        )
