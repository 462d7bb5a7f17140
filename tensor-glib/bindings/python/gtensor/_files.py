"""Loading and saving."""

import io
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import PurePath
from typing import IO, Any, Self, TypeAlias

from gi.repository import Gio, GLib

from _gtensor.attributes import KnownAttributes
from _gtensor.buffers import wrap_bytes
from _gtensor.convert import as_tensor
from _gtensor.file_options import as_list
from _gtensor.native import GTensor
from _gtensor_native.signatures import CHOICES, FILE_OPTIONS
from gtensor._classes import DataType, Tensor

__all__ = ["TensorFile", "load", "open_file", "save"]

# The rest are Gio.File, GIO's streams and GLib.Bytes, which have no static types.
Place: TypeAlias = str | os.PathLike[str] | IO[bytes] | Any
Progress: TypeAlias = Callable[[int, int], object]


def _to_option(key: str, value: Any) -> Any:
    """Lets a name stand for a member of an enumeration, or for an element type."""
    kind = FILE_OPTIONS[key]
    if isinstance(value, str) and kind == "DataType":
        return DataType.from_name(value)
    if not isinstance(value, str) or kind not in CHOICES:
        return value
    if value not in CHOICES[kind]:
        raise ValueError(f"{key} is {value!r}, not one of {', '.join(CHOICES[kind])}")
    return getattr(getattr(GTensor, kind), value.upper())


def _choose_columns(options: Any, value: Any) -> None:
    columns = as_list(value)
    n_names = sum(isinstance(column, str) for column in columns)
    if n_names == 0:
        options.set_columns(columns)
    elif n_names == len(columns):
        options.set_columns_by_name(columns)
    else:
        raise TypeError("columns takes either names or places, not both")


def _make_options(values: Mapping[str, Any], progress: Progress | None) -> Any:
    """Each keyword is a setter of GTensor.FileOptions, so new ones need no code here."""
    options: Any = GTensor.FileOptions.new()
    for key, value in values.items():
        if key not in FILE_OPTIONS:
            raise TypeError(f"{key} is not an option; there are {', '.join(FILE_OPTIONS)}")
        if key == "columns" and value is not None:
            _choose_columns(options, value)
        elif isinstance(value, Mapping):
            for item in value.items():
                getattr(options, f"set_{key}")(*item)
        elif value is not None:
            getattr(options, f"set_{key}")(_to_option(key, value))
    if progress is not None:
        options.connect("progress", lambda _, done, total: progress(done, total))
    return options


def _classify(file: Place) -> tuple[str, Any]:
    """Gives the ending of the C function that takes the file, and the argument for it."""
    if isinstance(file, str | os.PathLike):
        return "", os.fspath(file)
    if isinstance(file, Gio.File):
        return "_file", file
    if isinstance(file, Gio.InputStream | Gio.OutputStream):
        return "_stream", file
    if isinstance(file, GLib.Bytes):
        return "_bytes", file
    raise TypeError(f"expected a path or a binary file, but found {type(file).__name__}")


def _is_file_object(file: Place, method: str) -> bool:
    if isinstance(file, io.TextIOBase):
        raise TypeError("the file is open for text; open it in binary mode")
    return hasattr(file, method) and not isinstance(
        file, Gio.File | Gio.InputStream | Gio.OutputStream
    )


def _load_file_object(file: Any, options: Any, cancellable: Any) -> Any:
    content = wrap_bytes(file.read())
    stream = Gio.MemoryInputStream.new_from_bytes(content)
    bundle = GTensor.Bundle.load_stream(stream, options, cancellable)
    # Several .npy files may follow one another.
    if bundle.get_names() == [""] and hasattr(file, "seekable") and file.seekable():
        file.seek(stream.tell() - content.get_size(), os.SEEK_CUR)
    return bundle


def load(
    file: Place, /, *, progress: Progress | None = None, cancellable: Any = None, **options: Any
) -> Any:
    """Reads a tensor, or from a format with names a dict of them. The content tells the format.

    `progress` is called with the bytes done and their total. `cancellable` is a `Gio.Cancellable`.
    The options are those of `GTensor.FileOptions`, such as `format="npy"`.
    """
    settings = _make_options(options, progress)
    if _is_file_object(file, "read"):
        bundle = _load_file_object(file, settings, cancellable)
    else:
        ending, place = _classify(file)
        bundle = getattr(GTensor.Bundle, f"load{ending}")(place, settings, cancellable)
    tensors = {name: bundle.lookup(name) for name in bundle.get_names()}
    return tensors[""] if list(tensors) == [""] else tensors


def _to_content(tensors: Any) -> Any:
    if not isinstance(tensors, Mapping):
        return as_tensor(tensors)
    bundle = GTensor.Bundle.new()
    for name, value in tensors.items():
        if not isinstance(name, str) or "\0" in name:
            raise TypeError(f"a tensor's name must be a string without NUL, not {name!r}")
        bundle.insert(name, as_tensor(value))
    return bundle


def _save_file_object(file: Any, content: Any, options: Any, cancellable: Any) -> None:
    if options.get_format() == GTensor.Format.AUTO:
        name = getattr(file, "name", None)
        ending = PurePath(name).suffix[1:] if isinstance(name, str) else ""
        ending = ending or ("npz" if isinstance(content, GTensor.Bundle) else "npy")
        if (delimiter := {"tsv": "\t", "txt": " "}.get(ending.lower())) is not None:
            options.set_delimiter(options.get_delimiter() or delimiter)
        kinds = {"TSV": "CSV", "TXT": "CSV", "PNG": "IMAGE", "TIF": "TIFF"}
        kind = kinds.get(ending.upper(), ending.upper())
        options.set_format(getattr(GTensor.Format, kind, GTensor.Format.AUTO))
    data = memoryview(content.save_bytes(options, cancellable).get_data())
    while data:
        # A raw file may take only a part, and a home-made one may not say.
        n_written = file.write(data)
        data = data[len(data) if n_written is None else n_written :]


def save(
    file: Place,
    tensors: Any,
    /,
    *,
    progress: Progress | None = None,
    cancellable: Any = None,
    **options: Any,
) -> None:
    """Writes a tensor or any other array, or a dict of them, and replaces a path in one step.

    The end of the name chooses the format unless `format` does; a file object with no such name
    gets .npy or .npz. The other options include `compressed`, `durable` and a dict of `metadata`.
    """
    settings, content = _make_options(options, progress), _to_content(tensors)
    if _is_file_object(file, "write"):
        _save_file_object(file, content, settings, cancellable)
    elif isinstance(file, GLib.Bytes):
        raise TypeError("a GLib.Bytes can't be written to; use the tensor's save_bytes")
    else:
        ending, place = _classify(file)
        getattr(content, f"save{ending}")(place, settings, cancellable)


class TensorFile(KnownAttributes, Mapping[str, Tensor]):
    """An open file, as a mapping that reads a tensor each time that it is asked for one."""

    def __init__(self, reader: GTensor.Reader, cancellable: Any = None) -> None:
        self._reader, self._cancellable = reader, cancellable
        self._names = dict.fromkeys(reader.get_names())

    def _checked(self, name: str) -> str:
        if name not in self._names:
            raise KeyError(name)
        return name

    def __getitem__(self, name: str) -> Tensor:
        return self._reader.read(self._checked(name), self._cancellable)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<TensorFile: {self.format}, {len(self)} tensors>"

    @property
    def format(self) -> str:
        return str(self._reader.get_format().value_nick)

    @property
    def metadata(self) -> dict[str, str]:
        return {
            key: self._reader.get_metadata(key) or "" for key in self._reader.get_metadata_keys()
        }

    @property
    def column_names(self) -> tuple[str, ...]:
        """Those in the header of a table that was read from text."""
        return tuple(self._reader.get_column_names())

    @property
    def column_units(self) -> tuple[str, ...]:
        """The row below the header that was taken for units, if there is one."""
        return tuple(self._reader.get_column_units())

    @property
    def titles(self) -> tuple[str, ...]:
        """The other lines above a table's data that were passed over."""
        return tuple(self._reader.get_titles())

    def dtype(self, name: str = "") -> DataType:
        return self._reader.get_data_type(self._checked(name))

    def shape(self, name: str = "") -> tuple[int, ...]:
        return tuple(self._reader.get_shape(self._checked(name)))

    def dimension_names(self, name: str = "") -> tuple[str, ...]:
        return tuple(self._reader.get_dimension_names(self._checked(name)))

    def map(self, name: str = "") -> Tensor:
        """Gives a read-only tensor over the file itself, which is unsafe if the file shrinks."""
        return self._reader.map(self._checked(name))

    def close(self) -> None:
        self._reader.close()


def open_file(
    file: Place, /, *, progress: Progress | None = None, cancellable: Any = None, **options: Any
) -> TensorFile:
    """Lists a file without reading its tensors. In a format without names, the one name is ""."""
    ending, place = _classify(wrap_bytes(file.read()) if _is_file_object(file, "read") else file)  # type: ignore[union-attr]
    opener = getattr(GTensor.Reader, f"open{ending}")
    return TensorFile(opener(place, _make_options(options, progress), cancellable), cancellable)
