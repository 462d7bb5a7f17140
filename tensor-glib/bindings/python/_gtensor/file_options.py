"""File options, whose lists may be lone values, and whose progress handlers may raise."""

import functools
import numbers
import sys
from collections.abc import Callable, Iterable
from typing import Any

from gi.repository import GLib

from _gtensor.async_calls import calls_using
from _gtensor.callbacks import guarded
from _gtensor.native import OVERRIDE_MODULE, GTensor


class _Handler(functools.partial[None]):
    """A guarded handler. It equals the user's own, by which `disconnect_by_func` looks for it."""

    own: Callable[..., Any]

    def __eq__(self, other: object) -> bool:
        return self.own == other

    def __hash__(self) -> int:
        return hash(self.own)


def _report(handler: Callable[..., Any], options: Any, *arguments: Any) -> None:
    source = GLib.main_current_source()
    if source is None or source.get_name() != "[gtensor] progress":
        handler(options, *arguments)
        return

    # An asynchronous call reports from the main loop, and may do so again before it has stopped.
    calls = calls_using(options)
    waiting = [call for call in calls if call.failure is None]
    try:
        if waiting or not calls:
            handler(options, *arguments)
    except BaseException as exception:
        for call in waiting:
            call.fail(exception)
        if not waiting:
            sys.excepthook(type(exception), exception, exception.__traceback__)


def _guard(signal: str, handler: Callable[..., Any]) -> Callable[..., Any]:
    if signal != "progress":
        return handler
    wrapper = _Handler(guarded(functools.partial(_report, handler)))
    wrapper.own = handler
    return wrapper


def as_list(value: Any) -> list[Any]:
    """A lone value is a list of one. PyGObject would cut a string into its characters."""
    if value is None:
        return []
    is_lone = isinstance(value, str | bytes) or not isinstance(value, Iterable)
    return [value] if is_lone else list(value)


def _spell(marker: Any) -> Any:
    is_number = isinstance(marker, numbers.Real) and not isinstance(marker, bool)
    return str(marker) if is_number else marker


class FileOptions(GTensor.FileOptions):
    __module__ = OVERRIDE_MODULE

    def connect(self, signal: str, handler: Callable[..., Any], *data: Any) -> Any:
        return super().connect(signal, _guard(signal, handler), *data)

    def connect_after(self, signal: str, handler: Callable[..., Any], *data: Any) -> Any:
        return super().connect_after(signal, _guard(signal, handler), *data)

    def set_missing_values(self, missing_values: Any = None) -> None:
        super().set_missing_values([_spell(each) for each in as_list(missing_values)])

    def set_columns_by_name(self, names: Any = None) -> None:
        super().set_columns_by_name(as_list(names))

    def set_column_names(self, column_names: Any = None) -> None:
        super().set_column_names(as_list(column_names))

    def set_column_units(self, column_units: Any = None) -> None:
        super().set_column_units(as_list(column_units))

    def set_titles(self, titles: Any = None) -> None:
        super().set_titles(as_list(titles))
