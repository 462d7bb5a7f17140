"""Who owns the backward rules that are written in Python.

A rule may refer to its own result, as a layer's method does when the layer keeps its output. If C
owned the rule, the collector could never see that cycle. So C refers to the rule weakly, and each
tensor that depends on it owns it, through the tokens that `gtensor_take_rule_token` describes:

    layer -> output -> token -> rule -> layer

PyGObject keeps a wrapper's attributes for as long as C refers to its object. So a rule also lives
on while a tensor that needs it is known only to C.
"""

import functools
import itertools
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

from _gtensor.callbacks import guarded
from _gtensor.namespace import GTensor

_Result = TypeVar("_Result")
_Function = Callable[[Any], None]

_take_token: Any = GTensor.take_rule_token
_is_tensor = GTensor.Tensor.__instancecheck__


# The callbacks that C still holds. While there are none, no result needs `adopt`.
live_rules: set[weakref.ref[_Function]] = set()


def _take_upstream(first: Any) -> None:
    waiting = [first]
    while waiting:
        token = waiting.pop()
        upstream = vars(token).setdefault("upstream", [])
        n_known = len(upstream)
        # In one step, so that Ctrl-C can't come between taking a token and keeping it.
        taken = iter(functools.partial(_take_token, token), None)
        upstream.extend(itertools.filterfalse(_is_tensor, taken))
        waiting += upstream[n_known:]


def adopt(result: _Result) -> _Result:
    """Makes the tensors that a call gave own the rules that they depend on."""
    if _is_tensor(result):
        token = _take_token(result)
        if token is not None:
            vars(result)["_rule_token"] = token
            if "upstream" not in vars(token):
                _take_upstream(token)
    elif isinstance(result, list | tuple):
        for item in result:
            adopt(item)
    return result


def attach(record: Callable[[_Function], _Result], function: _Function) -> _Result:
    """Gives `record(callback)`, a tensor with `function` as its rule and its only owner."""

    def callback(context: Any) -> None:
        (owned,) = find_token().rule.values()
        owned(context)

    # The token owns this, which is emptied when C drops the callback, as a backward pass does.
    # Builtins do that, since Python would discard a KeyboardInterrupt in a function of ours.
    rule: dict[weakref.ref[_Function], _Function] = {}
    rule[weakref.ref(callback, rule.pop)] = function
    live_rules.add(weakref.ref(callback, live_rules.discard))
    result = record(guarded(callback))
    if result is None:
        raise MemoryError("with_gradient_rule: PyGObject has no memory for another callback")
    token = getattr(adopt(result), "_rule_token", None)
    if token is not None:
        token.rule = rule
        # Python's own weak references are cleared too early for a backward pass in a `__del__`.
        find_token = token.weak_ref()
    return result
