"""The gradient mode of a `with` block, or of a decorated function."""

import functools
import inspect
import sys
from collections.abc import AsyncGenerator, Callable, Generator
from typing import Any, TypeVar, cast

from _gtensor import tasks, trace

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Recording:
    """Switches the recording of gradients on or off, for this task or thread."""

    __slots__ = ("_block", "_enabled")

    def __init__(self, enabled: bool) -> None:
        self._enabled = enabled
        self._block = tasks.Block()

    def __enter__(self) -> None:
        if trace.current.get() is not None:
            raise TypeError(
                "no_grad, grad and custom_gradient can't be used inside a fused function"
            )
        if self._block.records is not None and self._block.is_open:
            raise RuntimeError("this no_grad() is in use; call it again for each block")
        self._block = tasks.Block(records=self._enabled)
        self._block.begin()

    @tasks.SureExit
    def __exit__(self, *exception: object) -> None:
        self._block.end()

    def __call__(self, function: _Function) -> _Function:
        """A generator has the mode only while its own code runs, and not between its items."""
        if inspect.isasyncgenfunction(function):
            wrap = _wrap_async_generator
        elif inspect.isgeneratorfunction(function):
            wrap = _wrap_generator
        else:
            wrap = _wrap_coroutine if inspect.iscoroutinefunction(function) else _wrap_function
        return cast(_Function, functools.wraps(function)(wrap(function, self._enabled)))


def _wrap_function(function: Callable[..., Any], enabled: bool) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        with Recording(enabled):
            return function(*arguments, **keywords)

    return call


def _wrap_coroutine(function: Callable[..., Any], enabled: bool) -> Callable[..., Any]:
    async def call(*arguments: Any, **keywords: Any) -> Any:
        with Recording(enabled):
            return await function(*arguments, **keywords)

    return call


def _wrap_generator(function: Callable[..., Any], enabled: bool) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Generator[Any, Any, Any]:
        inner = function(*arguments, **keywords)
        resume, given = inner.send, None
        while True:
            try:
                with Recording(enabled):
                    item = resume(given)
            except StopIteration as end:
                return end.value
            finally:
                # An exception's traceback holds this frame, which must not hold it in turn.
                given = None
            try:
                resume, given = inner.send, (yield item)
            except BaseException as error:
                resume, given = inner.throw, error

    return call


def _start_unwatched(generator: AsyncGenerator[Any, Any], given: Any) -> Any:
    """Its wrapper closes this generator, so the event loop must not do that too at shutdown."""
    hooks = sys.get_asyncgen_hooks()
    try:
        sys.set_asyncgen_hooks(firstiter=None, finalizer=lambda generator: None)
        return generator.asend(given)
    finally:
        sys.set_asyncgen_hooks(*hooks)


def _wrap_async_generator(function: Callable[..., Any], enabled: bool) -> Callable[..., Any]:
    async def call(*arguments: Any, **keywords: Any) -> AsyncGenerator[Any, Any]:
        inner = function(*arguments, **keywords)
        resume, given = functools.partial(_start_unwatched, inner), None
        while True:
            try:
                # In a coroutine of its own, so that the tasks which it starts inherit the mode.
                item = await _wrap_coroutine(resume, enabled)(given)
            except StopAsyncIteration:
                return
            finally:
                given = None
            try:
                resume, given = inner.asend, (yield item)
            except BaseException as error:
                resume, given = inner.athrow, error

    return call
