"""Text to and from tensors, through bytes."""

from gi.repository import GLib, GTensor

from .arrays import data_type, unwrap


def csv_options(**choices):
    options = GTensor.FileOptions()
    for name, value in choices.items():
        getattr(options, f"set_{name}")(data_type(value) if name == "cell_type" else value)
    return options


def as_bytes(text):
    return GLib.Bytes(text.encode() if isinstance(text, str) else text)


def load_text(text, **choices):
    return GTensor.Tensor.load_bytes(as_bytes(text), csv_options(**choices), None)


def read_table(text, **choices):
    """The values as an array, and the names of the columns."""
    reader = GTensor.Reader.open_bytes(as_bytes(text), csv_options(**choices), None)
    return unwrap(reader.read(None, None)), reader.get_column_names()


def save_text(tensor, **choices):
    options = csv_options(format=GTensor.Format.CSV, **choices)
    return (tensor.save_bytes(options, None).get_data() or b"").decode()
