"""Scopes as context managers."""

from _gtensor import tasks
from _gtensor.native import OVERRIDE_MODULE, GTensor


class Scope(GTensor.Scope):
    """Releases the tensors that this task made inside it, but for those passed to `keep`."""

    __module__ = OVERRIDE_MODULE

    def __enter__(self) -> "Scope":
        tasks.enter_scope(self)
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
        tasks.leave_scope(self)
