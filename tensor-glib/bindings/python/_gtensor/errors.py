"""The exceptions that the library's GErrors become."""

import errno

from gi.repository import Gio, GLib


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


class DeviceError(Error, ValueError):
    """Tensors on different devices, or a failure of a device or its driver."""


class FileError(Error, OSError):
    """What GIO reports, which includes a cancellation."""


class ForbiddenFileError(FileError, PermissionError):
    pass


class FolderError(FileError, IsADirectoryError):
    pass


class FormatError(Error, ValueError):
    """Stored data that is damaged, inconsistent or of no known format."""


class MissingFileError(FileError, FileNotFoundError):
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
    "SYNTAX": ArgumentError,
    "LIMIT": ArgumentError,
    "GRADIENT": ArgumentError,
    "FORMAT": FormatError,
    "DEVICE": DeviceError,
}

_FILE_ERRORS: dict[int, tuple[type[FileError], int]] = {
    Gio.IOErrorEnum.CANCELLED: (FileError, errno.ECANCELED),
    Gio.IOErrorEnum.IS_DIRECTORY: (FolderError, errno.EISDIR),
    Gio.IOErrorEnum.NO_SPACE: (FileError, errno.ENOSPC),
    Gio.IOErrorEnum.NOT_FOUND: (MissingFileError, errno.ENOENT),
    Gio.IOErrorEnum.PERMISSION_DENIED: (ForbiddenFileError, errno.EACCES),
}


def from_io_error(error: GLib.Error) -> FileError:
    cls, number = _FILE_ERRORS.get(error.code, (FileError, errno.EIO))
    result = cls(error.message, error.domain, error.code)
    result.errno = number
    return result
