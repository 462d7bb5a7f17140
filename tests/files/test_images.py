"""Pixbufs and image files, against Pillow."""

import io
import multiprocessing
import struct
from pathlib import Path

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


def claiming(kind, choices, side):
    """Pillow's file of 300 by 200 pixels, with another size wherever it states that one."""
    data = encode(Image.new("RGB", (300, 200)), kind, **choices)
    packers = {
        "PNG": lambda *size: struct.pack(">II", *size),
        "JPEG": lambda width, height: struct.pack(">HH", height, width),
        "GIF": lambda *size: struct.pack("<HH", *size),
        "BMP": lambda *size: struct.pack("<II", *size),
        "PPM": lambda *size: b"%d %d" % size,
        "TIFF": lambda width, height: struct.pack("<IHHII", width, 257, 4, 1, height),
        "AVIF": lambda *size: struct.pack(">II", *size),
        "WEBP": lambda width, height: struct.pack("<HH", width, height),
    }
    pack = packers[kind]
    if "lossless" in choices:
        pack = lambda width, height: struct.pack("<I", width - 1 | height - 1 << 14)  # noqa: E731
    if "xmp" in choices:
        pack = lambda *size: b"".join((n - 1).to_bytes(3, "little") for n in size)  # noqa: E731
    assert pack(300, 200) in data
    # What follows the header can't be decoded, and would be the error if a decoder ran.
    return data.replace(pack(300, 200), pack(side, side - 1))[:1000]


KINDS = [(kind, {}) for kind in ("PNG", "JPEG", "GIF", "BMP", "PPM", "TIFF", "AVIF", "WEBP")]
KINDS += [("JPEG", {"progressive": True}), ("WEBP", {"lossless": True}), ("WEBP", {"xmp": b"x"})]


@pytest.mark.parametrize(("kind", "choices"), KINDS)
def test_a_header_s_word_allocates_nothing(kind, choices):
    with fails("FORMAT", "can't hold", "16383 by 16382"):
        load(claiming(kind, choices, 16383))
    # Only WebP's extended header has the bits for more.
    if kind != "WEBP" or "xmp" in choices:
        with fails("LIMIT", "60000 by 59999"):
            load(claiming(kind, choices, 60000))


def test_a_gif_s_frame_may_not_claim_too_much_either():
    data = encode(Image.new("RGB", (300, 200)), "GIF", comment=b",;!")
    start, _, end = data.rpartition(struct.pack("<HH", 300, 200))
    with fails("LIMIT", "60000 by 50000"):
        load(start + struct.pack("<HH", 60000, 50000) + end)


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_an_image_that_is_large_enough_for_another_thread(rng, tmp_path, name):
    array, path = pixels(rng, 300, 400, 3), tmp_path / name
    wrap(array).save(str(path), None, None)
    with Image.open(path) as image:
        np.testing.assert_array_equal(np.asarray(image), array)
    assert_same(Tensor.load(str(path), None, None), array)
    with fails("FORMAT", "image"):
        load(path.read_bytes()[:100_000])


def test_a_forked_child_loads_an_image_or_is_told_why_not(rng):
    array = pixels(rng, 4, 4, 3)
    data = encode(Image.fromarray(array), "PNG")
    assert_same(load(data), array)

    def load_again():
        if "libglycin" in Path("/proc/self/maps").read_text():
            with fails("NOT_SUPPORTED", "forked"):
                load(data)
        else:
            assert_same(load(data), array)

    child = multiprocessing.get_context("fork").Process(target=load_again, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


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
