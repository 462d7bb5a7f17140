"""Scopes as context managers."""

from _gtensor import tasks
from _gtensor.native import OVERRIDE_MODULE, GTensor


class Scope(GTensor.Scope):
    """Releases the tensors that this task made inside it, but for those passed to `keep`."""

    __module__ = OVERRIDE_MODULE

    def __enter__(self) -> "Scope":
        # It was opened inside the scopes of whichever task made the last call.
        self.suspend()
        self._block = tasks.Block(scope=self)
        self._block.begin()
        return self

    @tasks.SureExit
    def __exit__(self, *exception: object) -> None:
        # The consumer of an abandoned generator may still be using what that yielded.
        if GeneratorExit not in exception[:1]:
            self.close()
        self._block.end()
