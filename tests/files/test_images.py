"""Pixbufs and image files, against Pillow."""

import io
import struct
import zlib

import gi
import numpy as np
import pytest
from gi.repository import GLib, GObject
from PIL import Image, ImageOps

from support.arrays import Tensor, assert_same, fails, random_array, tensor, wrap

gi.require_version("GdkPixbuf", "2.0")
from gi.repository import GdkPixbuf  # noqa: E402


def pixels(rng, *shape):
    return rng.integers(0, 256, shape, np.uint8)


def encode(image, kind, **choices):
    encoded = io.BytesIO()
    image.save(encoded, kind, **choices)
    return encoded.getvalue()


def load(data):
    return Tensor.load_bytes(GLib.Bytes(data), None, None)


def in_colour(image):
    return np.asarray(image.convert("RGBA" if "A" in image.mode else "RGB"))


@pytest.mark.parametrize("n_channels", [3, 4])
def test_the_padding_of_rows_is_left_out(rng, n_channels):
    rows = pixels(rng, 4, 5 * n_channels + 7)
    # The last row of a pixbuf needn't be padded.
    data = GLib.Bytes(rows.tobytes()[:-7])
    pixbuf = GdkPixbuf.Pixbuf.new_from_bytes(data, 0, n_channels == 4, 8, 5, 4, rows.shape[1])
    expected = rows[:, :-7].reshape(4, 5, n_channels)
    result = Tensor.from_pixbuf(pixbuf)
    assert_same(result, expected)
    assert result.is_mutable()
    assert [result.get_dimension_name(i) for i in range(3)] == ["height", "width", "channel"]
    assert_same(Tensor.from_pixbuf(pixbuf.new_subpixbuf(1, 2, 3, 2)), expected[2:, 1:4])


@pytest.mark.parametrize("channels", [(), (2,), (3,), (4,)])
def test_any_strides_become_a_pixbuf(rng, channels):
    array = random_array(rng, "ui8", (6, 5, *channels))
    pixbuf = wrap(array).to_pixbuf()
    shape, strides = (
        (6, 5, pixbuf.get_n_channels()),
        (pixbuf.get_rowstride(), pixbuf.get_n_channels(), 1),
    )
    actual = np.ndarray(shape, np.uint8, pixbuf.get_pixels(), 0, strides)
    np.testing.assert_array_equal(actual, in_colour(Image.fromarray(array.copy())))


LOSSLESS = [("PNG", mode) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")]
LOSSLESS += [("BMP", "RGB"), ("PPM", "RGB"), ("PPM", "L"), ("TIFF", "RGB"), ("GIF", "P")]


@pytest.mark.parametrize(("kind", "mode"), LOSSLESS)
def test_pillow_s_files_load(rng, kind, mode):
    image = Image.fromarray(pixels(rng, 9, 7, 4))
    image = (image if "A" in mode else image.convert("RGB")).convert(mode)
    expected = image.convert("RGBA") if kind == "GIF" else image
    assert_same(load(encode(image, kind)), in_colour(expected))


@pytest.mark.parametrize("progressive", [False, True])
def test_a_photograph_is_turned_upright(progressive):
    exif = Image.Exif()
    exif[0x0112] = 6
    image = Image.linear_gradient("L").resize((24, 16)).convert("RGB")
    data = encode(image, "JPEG", exif=exif, progressive=progressive)
    assert_same(load(data), in_colour(ImageOps.exif_transpose(Image.open(io.BytesIO(data)))))


@pytest.mark.parametrize(
    ("name", "n_channels"), [("png", 3), ("png", 4), ("tif", 3), ("tiff", 3), ("bmp", 3)]
)
def test_pillow_reads_what_is_saved(rng, tmp_path, name, n_channels):
    array, path = pixels(rng, 9, 7, n_channels), tmp_path / f"a.{name}"
    wrap(array).save(str(path), None, None)
    with Image.open(path) as image:
        assert image.format.lower().startswith(name)
        np.testing.assert_array_equal(np.asarray(image), array)
    assert_same(Tensor.load(str(path), None, None), array)


def test_a_saved_jpeg_is_close(tmp_path):
    array, path = np.asarray(Image.linear_gradient("L")), tmp_path / "a.jpg"
    wrap(array).save(str(path), None, None)
    with Image.open(path) as image:
        assert image.format == "JPEG"
        assert abs(np.asarray(image, int) - array[..., None]).max() <= 2


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "BMP", "PPM", "TIFF"])
def test_a_truncated_image_is_an_error(rng, kind):
    data = encode(Image.fromarray(pixels(rng, 40, 30, 3)), kind)
    for size in (20, len(data) // 2, len(data) - 40):
        with fails("FORMAT", "image"):
            load(data[:size])


@pytest.mark.parametrize(("side", "code"), [(16000, "FORMAT"), (60000, "LIMIT")])
def test_a_header_s_word_allocates_nothing(rng, side, code):
    data = bytearray(encode(Image.fromarray(pixels(rng, 2, 2, 3)), "PNG"))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with fails(code, f"{side} by {side}"):
        load(bytes(data))


def test_what_is_no_image_is_refused(tmp_path):
    with fails("TYPE", "ui8", "f64"):
        tensor(np.zeros((2, 2, 3))).to_pixbuf()
    for shape in [(4,), (3, 8, 8), (0, 2, 3), (1, 2, 2, 3)]:
        with fails("SHAPE", str(list(shape))):
            tensor(np.zeros(shape), "ui8").to_pixbuf()
    with fails("INVALID_ARGUMENT", "GObject"):
        Tensor.from_pixbuf(GObject.Object())
    with fails("SHAPE", "alpha"):
        tensor(np.zeros((2, 2, 4)), "ui8").save(str(tmp_path / "a.jpg"), None, None)
    assert not list(tmp_path.iterdir())
    with fails("NOT_SUPPORTED", "transparency"):
        load(encode(Image.new("RGBA", (2, 2), (9, 9, 9, 9)), "TIFF"))
