"""File options, whose progress handlers can stop a call by raising."""

import sys
from collections.abc import Callable
from typing import Any

from gi.repository import GLib

from _gtensor.callbacks import guarded
from _gtensor.native import OVERRIDE_MODULE, GTensor


def _guard_progress(signal: str, handler: Callable[..., Any]) -> Callable[..., Any]:
    def handle(*arguments: Any) -> None:
        try:
            handler(*arguments)
        except BaseException as exception:
            # An asynchronous call reports from the main loop, where there is no caller to reach.
            source = GLib.main_current_source()
            if source is None or source.get_name() != "[gtensor] progress":
                raise
            sys.excepthook(type(exception), exception, exception.__traceback__)

    return guarded(handle) if signal == "progress" else handler


class FileOptions(GTensor.FileOptions):
    __module__ = OVERRIDE_MODULE

    def connect(self, signal: str, handler: Callable[..., Any], *data: Any) -> Any:
        return super().connect(signal, _guard_progress(signal, handler), *data)

    def connect_after(self, signal: str, handler: Callable[..., Any], *data: Any) -> Any:
        return super().connect_after(signal, _guard_progress(signal, handler), *data)
