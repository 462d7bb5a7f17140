"""The exceptions that the library's GErrors become."""

from gi.repository import GLib


class Error(GLib.Error):  # type: ignore[misc]
    """Any failure in the C library. Each is also the built-in exception that suits its cause."""

    def __str__(self) -> str:
        return str(self.message)


class ArgumentError(Error, ValueError):
    pass


class AxisError(Error, ValueError, IndexError):
    """An axis that is out of range or given twice."""


class DataTypeError(Error, TypeError):
    pass


class LinAlgError(Error, ValueError):
    """A matrix that is singular, or lacks the factorization asked for."""


class NoMemoryError(Error, MemoryError):
    pass


class NotSupportedError(Error, NotImplementedError):
    pass


class OutOfBoundsError(Error, IndexError):
    pass


class TooLargeError(Error, OverflowError, ValueError):
    pass


# By the name of the code in GTensorError.
CLASSES: dict[str, type[Error]] = {
    "INVALID_ARGUMENT": ArgumentError,
    "SHAPE": ArgumentError,
    "TYPE": DataTypeError,
    "AXIS": AxisError,
    "INDEX": OutOfBoundsError,
    "NAME": ArgumentError,
    "OVERFLOW": TooLargeError,
    "READ_ONLY": ArgumentError,
    "RELEASED": ArgumentError,
    "NO_MEMORY": NoMemoryError,
    "NOT_SUPPORTED": NotSupportedError,
    "LINEAR_ALGEBRA": LinAlgError,
}
