"""Carries an exception from a callback, across C, to the caller of the library.

PyGObject would print it and go on. Here it waits in `_thread` while the library's interrupt
function cancels the call, and is raised in place of that cancellation.

Ctrl-C is the same thing: Python handles signals whenever the main thread runs Python code, so there
the interrupt function need only be called for KeyboardInterrupt to be raised inside it.
"""

import functools
import os
import threading
from collections.abc import Callable
from typing import Any

from _gtensor.namespace import GTensor
from _gtensor_native import compiled


class _Thread(threading.local):
    failure: BaseException | None = None
    # The program's own interrupt function, which the layer's runs in turn.
    asks_to_stop: Callable[[], object] = bool


_thread = _Thread()


def _is_main_thread() -> bool:
    return threading.get_ident() == threading.main_thread().ident


def _keep(exception: BaseException) -> bool:
    _thread.failure = exception
    GTensor.set_interrupt_func(_interrupt)
    # If the callback is the interrupt function, returning true tells C to stop.
    return True


def guarded(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps a callback, so that what it raises cancels the call and reaches that call's caller."""
    return compiled.catching(function, _keep)


_interrupt = guarded(lambda *unused: _thread.failure is not None or bool(_thread.asks_to_stop()))


def take_failure() -> BaseException | None:
    """What a callback has raised during the call that has just failed, if anything."""
    failure, _thread.failure = _thread.failure, None
    if failure is not None and not _is_main_thread() and _thread.asks_to_stop is bool:
        GTensor.set_interrupt_func(None)
    return failure


def set_interrupt_func(func: Callable[..., object] | None, *user_data: Any) -> None:
    """As in C. What `func` raises reaches the caller, and Ctrl-C works as before."""
    _thread.asks_to_stop = bool if func is None else functools.partial(func, *user_data)
    GTensor.set_interrupt_func(_interrupt if func is not None or _is_main_thread() else None)


def watch_signals() -> None:
    """Lets signals interrupt this thread's calls, if it is the one that handles them."""
    if _is_main_thread():
        GTensor.set_interrupt_func(_interrupt)


# The thread that forks is the child's main one.
os.register_at_fork(after_in_child=watch_signals)
