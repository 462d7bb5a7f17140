"""Gives each asyncio task its own scopes and gradient mode.

C keeps both for each thread, but tasks share a thread and take turns at any `await`. So the truth
is in a context variable, and before each call the thread is made to agree with that.

A new task starts in the gradient mode of its creator, as context variables do. It starts in no
scope, since its creator could close that while the task still needs its tensors.
"""

import contextlib
import threading
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

from _gtensor.callbacks import watch_signals
from _gtensor.namespace import GTensor

# Its value means nothing, but only the context that set it can reset it.
_signature: ContextVar[None] = ContextVar("signature")


class _State:
    def __init__(self, records: bool | None = None, scopes: tuple[Any, ...] = ()) -> None:
        # None outside `no_grad` and `grad`, where the thread's own mode holds.
        self.records = records
        self.scopes = scopes
        self._token = _signature.set(None) if scopes else None

    def has_foreign_scopes(self) -> bool:
        """Whether another task opened them, from whose context the running one was copied."""
        if self._token is None:
            return False
        try:
            _signature.reset(self._token)
        except (ValueError, RuntimeError):
            return True
        self._token = _signature.set(None)
        return False


_PLAIN = _State()
_current = ContextVar("state", default=_PLAIN)


class _Thread(threading.local):
    def __init__(self) -> None:
        self.state = _PLAIN
        self.own_mode = True
        self.is_main = watch_signals()


_thread = _Thread()

# While this is empty, no call needs `synchronize`. If another thread than the main one imports the
# library, calls need it from the start, so that the main one's first call makes its `_Thread`.
in_use: set[bool] = set() if _thread.is_main else {True}


def synchronize() -> _State:
    """Gives this thread the scopes and the gradient mode of the running task."""
    state, old = _current.get(), _thread.state
    if state.scopes and state.has_foreign_scopes():
        state = _State(state.records)
        _current.set(state)
    if state is old:
        return state

    if state.scopes != old.scopes:
        for scope in reversed(old.scopes):
            scope.suspend()
        for scope in state.scopes:
            scope.resume()
    if state.records is not old.records:
        if old.records is None:
            _thread.own_mode = GTensor.is_grad_enabled()
        GTensor.set_grad_enabled(_thread.own_mode if state.records is None else state.records)
    _thread.state = state
    return state


def _change(records: bool | None, scopes: tuple[Any, ...]) -> None:
    in_use.add(True)
    _current.set(_State(records, scopes))
    synchronize()


def enter_scope(scope: Any) -> None:
    # It was opened inside the scopes of whichever task made the last call.
    scope.suspend()
    state = synchronize()
    _change(state.records, (*state.scopes, scope))


def leave_scope(scope: Any) -> None:
    state = synchronize()
    _change(state.records, tuple(each for each in state.scopes if each is not scope))


def is_recording() -> bool:
    synchronize()
    return GTensor.is_grad_enabled()


@contextlib.contextmanager
def recording(enabled: bool) -> Iterator[bool]:
    """Sets the running task's gradient mode for a block, which is given the former one."""
    before = synchronize()
    # Inside a backward rule, C has set the mode by itself, whatever the task's is.
    was_enabled = GTensor.is_grad_enabled()
    try:
        _change(enabled, before.scopes)
        GTensor.set_grad_enabled(enabled)
        yield was_enabled
    finally:
        _change(before.records, synchronize().scopes)
        GTensor.set_grad_enabled(was_enabled)
