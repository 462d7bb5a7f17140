"""Gives each asyncio task its own scopes and gradient mode.

C keeps both for each thread, but tasks share a thread and take turns at any `await`. So the truth
is in a context variable, which lists the `with` blocks that the task is in, and before each call
the thread is made to agree with that.

A new task inherits its creator's `no_grad` blocks for as long as those are open. It inherits no
scope, since its creator could close that while the task still needs its tensors.

A generator shares its consumer's context, so a block that one opens is listed for both. It counts
only while the generator's frame is running.

Ctrl-C may raise an exception between any two statements here. Each step is therefore ordered so
that the next `synchronize` finishes it.
"""

import inspect
import sys
import threading
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from types import FrameType
from typing import Any, NoReturn

from _gtensor.callbacks import watch_signals
from _gtensor.namespace import GTensor
from _gtensor_native import compiled

_ENTERING = ("__enter__", "__aenter__")
_HELPING = (*_ENTERING, "begin", "enter_context", "enter_async_context")


def _find_generator() -> FrameType | None:
    """The frame with the `with` statement that is being entered, if that is a generator's.

    Context managers that wrap ours are passed over, and so are the generators behind those of
    `contextlib.contextmanager`, whose purpose is to yield inside the block.
    """
    frame = sys._getframe(1)
    while (caller := frame.f_back) is not None:
        flags = frame.f_code.co_flags
        is_generator = bool(flags & (inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR))
        if is_generator and caller.f_code.co_name not in _ENTERING:
            return frame
        if not (is_generator or frame.f_code.co_name in _HELPING):
            break
        frame = caller
    return None


class Block:
    """One `with` block, which either sets the gradient mode or has a scope."""

    # Any context may end a block, as when asyncio closes an abandoned generator. This changes then.
    last_ending = object()

    def __init__(self, records: bool | None = None, scope: Any = None) -> None:
        self.records = records
        self.scope = scope
        self.is_open = True
        self.generator: FrameType | None = None
        # Inside a backward rule, C has set the mode by itself, whatever the task's is.
        self._mode_of_rule: bool | None = None

    def begin(self) -> None:
        self.generator = _find_generator()
        try:
            state, was_enabled = synchronize(), GTensor.is_grad_enabled()
            if self.records is not None and state.records not in (None, was_enabled):
                self._mode_of_rule = was_enabled
            _current.set(_State((*state.blocks, self, *state.paused)))
            synchronize()
            if self.records is not None:
                GTensor.set_grad_enabled(self.records)
        except BaseException:
            self.end()
            raise

    def is_paused(self) -> bool:
        """Whether its generator is suspended, in which state a frame has no caller."""
        frame = self.generator
        return frame is not None and frame.f_back is None

    def end(self) -> None:
        self.is_open = False
        self.scope = self.generator = None
        Block.last_ending = object()
        compiled.note_blocks_changed()
        outer = synchronize().records
        mode = outer if self._mode_of_rule is None else self._mode_of_rule
        # Even if that was this block's mode too, since the program may have set another meanwhile.
        if self.records is not None and mode is not None:
            GTensor.set_grad_enabled(mode)


class SureExit:
    """Decorates an `__exit__` that may run twice, so that it runs again if Ctrl-C cuts it short.

    A `try` inside it won't do, since Python raises a pending KeyboardInterrupt on entry.
    """

    def __init__(self, method: Callable[..., None]) -> None:
        self._method = method

    def __get__(self, instance: Any, owner: type | None = None) -> Callable[..., None]:
        def finish(error: BaseException) -> NoReturn:
            self._method(instance, type(error), error, None)
            raise error

        if instance is None:
            return self._method
        return compiled.catching(self._method.__get__(instance), finish)


# Its value means nothing, but only the context that set it can reset it.
_signature: ContextVar[None] = ContextVar("signature")


class _State:
    """What holds inside those of some blocks that are still open. The outermost comes first."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        compiled.note_blocks_changed()
        self.last_ending = Block.last_ending
        self.blocks: list[Block] = []
        # When its generator goes on, a block is inside all that the consumer has opened meanwhile.
        self.paused: list[Block] = []
        self.scopes: list[Any] = []
        # None outside `no_grad` and `grad`, where the thread's own mode holds.
        self.records: bool | None = None
        self.has_generators = self.has_scopes = False
        for block in blocks:
            if block.is_open:
                self._add(block)
        self._token = _signature.set(None) if self.has_scopes else None

    def _add(self, block: Block) -> None:
        self.has_generators |= block.generator is not None
        self.has_scopes |= block.scope is not None
        if block.is_paused():
            self.paused.append(block)
            return
        self.blocks.append(block)
        if block.scope is not None:
            self.scopes.append(block.scope)
        if block.records is not None:
            self.records = block.records

    def is_current(self) -> bool:
        """False if one of its blocks may have ended."""
        return not (self.blocks or self.paused) or self.last_ending is Block.last_ending

    def have_generators_moved(self) -> bool:
        return any(map(Block.is_paused, self.blocks)) or not all(map(Block.is_paused, self.paused))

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


_PLAIN = _State(())
_current = ContextVar("state", default=_PLAIN)


class _Thread(threading.local):
    """What C has been told on this thread."""

    def __init__(self) -> None:
        # None while it is being told.
        self.state: _State | None = _PLAIN
        self.scopes: list[Any] = []
        self.records: object = None
        # The mode to go back to when no block sets one.
        self.own_mode = True
        watch_signals()


_thread = _Thread()


def _switch_scopes(wanted: list[Any]) -> None:
    """Those in common stay as they are, and with them any that the program opened by hand."""
    present = _thread.scopes
    while present != wanted[: len(present)]:
        present[-1].suspend()
        present.pop()
    for scope in wanted[len(present) :]:
        scope.resume()
        present.append(scope)


def _switch_mode(wanted: bool | None) -> None:
    if _thread.records is wanted:
        return
    if _thread.records is None:
        _thread.own_mode = GTensor.is_grad_enabled()
    _thread.records = "unknown"
    GTensor.set_grad_enabled(_thread.own_mode if wanted is None else wanted)
    _thread.records = wanted


def synchronize() -> _State:
    """Gives this thread the scopes and the gradient mode of the running task."""
    state = _current.get()
    if state.blocks or state.paused:
        if state.has_scopes and state.has_foreign_scopes():
            state = _State(
                tuple(each for each in state.blocks + state.paused if each.scope is None)
            )
            _current.set(state)
        elif not state.is_current() or (state.has_generators and state.have_generators_moved()):
            state = _State(state.blocks + state.paused)
            _current.set(state)
    if state is not _thread.state:
        compiled.note_synchronized(None)
        _thread.state = None
        _switch_scopes(state.scopes)
        _switch_mode(state.records)
        _thread.state = state
    # Calls then skip this function while the state is the same. But a generator may move, and
    # a copy of the context may run, with no change of state.
    if not (state.has_scopes or state.has_generators) and state.is_current():
        compiled.note_synchronized(state)
    return state


def is_recording() -> bool:
    synchronize()
    return GTensor.is_grad_enabled()


compiled.set_hook("get_state", _current.get)
compiled.set_hook("synchronize", synchronize)
