"""Carries what a progress handler raises to the `_finish` function of an asynchronous call.

The signal doesn't say which call it is about, so calls that share options all fail together.
"""

import functools
import sys
from collections.abc import Callable, Generator
from typing import Any

import gi
from gi.repository import Gio, GObject

from _gtensor.namespace import GTensor


class _Call:
    """One call, with a cancellable of its own: the caller's may be shared with other work."""

    def __init__(self, options: Any, callers: Any) -> None:
        self.options = options
        self.failure: BaseException | None = None
        self.cancellable = Gio.Cancellable()
        self._callers = callers
        if callers is not None:
            self._link = GObject.Object.connect(callers, "cancelled", self._cancel)
            if callers.is_cancelled():
                self._cancel()
        calls_using(options).append(self)

    def _cancel(self, *unused: Any) -> None:
        self.cancellable.cancel()

    def fail(self, exception: BaseException) -> None:
        self.failure = exception
        self._cancel()

    def end(self, *unused: Any) -> None:
        calls_using(self.options).remove(self)
        if self._callers is not None:
            self._callers.handler_disconnect(self._link)

    def finish(self, function: Callable[[], Any]) -> Any:
        """Gives what `function` does, unless a handler has raised."""
        try:
            outcome = function()
        except Exception:
            if self.failure is None:
                raise
        if self.failure is not None:
            raise self.failure
        return _remember(outcome, self.options)


class _Awaitable:
    """Stands for the future that PyGObject 3.50 and later give a call that has no callback."""

    def __init__(self, future: Any, call: _Call) -> None:
        self._future = future
        self._call = call
        future.add_done_callback(call.end)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._future, name)

    def result(self) -> Any:
        return self._call.finish(self._future.result)

    async def _wait(self) -> Any:
        try:
            await self._future
        except Exception:
            if not self._future.done():
                raise
        return self.result()

    def __await__(self) -> Generator[Any, None, Any]:
        return self._wait().__await__()


def _gives_futures() -> bool:
    asyncio = sys.modules.get("asyncio")
    if asyncio is None or gi.version_info < (3, 50):
        return False
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def calls_using(options: Any) -> list[_Call]:
    calls: list[_Call] = vars(options).setdefault("_calls", [])
    return calls


def _remember(outcome: Any, options: Any) -> Any:
    """A reader reports through the options that it was opened with."""
    if isinstance(outcome, GTensor.Reader):
        vars(outcome)["_options"] = options
    return outcome


def _wrap_start(function: Callable[..., Any], names: list[str]) -> Callable[..., Any]:
    def start(*arguments: Any, **keywords: Any) -> Any:
        given = dict(zip(names, arguments, strict=False)) | keywords
        options = given.get("options") or getattr(given.get("self"), "_options", None)
        if not isinstance(options, GTensor.FileOptions):
            return function(*arguments, **keywords)

        call, callback = _Call(options, given.get("cancellable")), given.get("callback")

        def done(source: Any, result: Any, *data: Any) -> None:
            call.end()
            vars(result)["_call"] = call
            if callback is not None:
                callback(source, result, *data)
            elif call.failure is not None:
                raise call.failure

        replaced = {"cancellable": call.cancellable}
        if "callback" in given or not _gives_futures():
            replaced["callback"] = done
        placed = [replaced.pop(name, each) for name, each in zip(names, arguments, strict=False)]
        try:
            future = function(*placed, *arguments[len(names) :], **(keywords | replaced))
        except BaseException:
            call.end()
            raise
        return None if future is None else _Awaitable(future, call)

    return start


def _wrap_finish(function: Callable[..., Any]) -> Callable[..., Any]:
    def finish(*arguments: Any, **keywords: Any) -> Any:
        call = getattr(keywords.get("result", arguments and arguments[-1]), "_call", None)
        if call is None:
            return function(*arguments, **keywords)
        return call.finish(lambda: function(*arguments, **keywords))

    return finish


def _wrap_open(function: Callable[..., Any], names: list[str]) -> Callable[..., Any]:
    def open_reader(*arguments: Any, **keywords: Any) -> Any:
        given = dict(zip(names, arguments, strict=False)) | keywords
        return _remember(function(*arguments, **keywords), given.get("options"))

    return open_reader


def wrap(function: Callable[..., Any], name: str, names: list[str]) -> Callable[..., Any]:
    """Gives a function that starts a call, finishes one or opens a reader its part in all that."""
    if name.endswith("_finish"):
        wrapper = _wrap_finish(function)
    else:
        wrapper = (_wrap_start if name.endswith("_async") else _wrap_open)(function, names)
    return functools.wraps(function)(wrapper)
