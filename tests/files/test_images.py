"""Pixbufs and image files, against Pillow."""

import io
import multiprocessing
import struct
import zlib
from pathlib import Path

import gi
import numpy as np
import pytest
from gi.repository import GLib, GObject
from PIL import Image, ImageOps

import gtensor as gt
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


def chunk(tag, content):
    return struct.pack(
        f">I4s{len(content)}sI", len(content), tag, content, zlib.crc32(tag + content)
    )


def deep_png(array, *others, interlaced=False):
    """Pillow writes 16 bits only in grey."""
    height, width, n_channels = array.shape
    passes = [(0, 8, 0, 8), (0, 8, 4, 8), (4, 8, 0, 4), (0, 4, 2, 4), (2, 4, 0, 2), (0, 2, 1, 2)]
    passes = [*passes, (1, 2, 0, 1)] if interlaced else [(0, 1, 0, 1)]
    rows = [row for y, down, x, across in passes for row in array[y::down, x::across]]
    kind = (0, 4, 2, 6)[n_channels - 1]
    return b"".join(
        [
            b"\x89PNG\r\n\x1a\n",
            chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 16, kind, 0, 0, interlaced)),
            *others,
            chunk(
                b"IDAT", zlib.compress(b"".join(b"\0" + r.astype(">u2").tobytes() for r in rows))
            ),
            chunk(b"IEND", b""),
        ]
    )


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


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize("n_channels", [1, 2, 3, 4])
def test_a_deep_png_keeps_its_samples(rng, tmp_path, capfd, n_channels, interlaced):
    array = rng.integers(0, 2**16, (9, 11, n_channels), "u2")
    # Neither the gamma nor a damaged colour profile bears on the samples.
    others = chunk(b"gAMA", struct.pack(">I", 30000)), chunk(b"iCCP", b"x")
    data = deep_png(array, *others, interlaced=interlaced)
    assert_same(load(data), array)
    gt.save(tmp_path / "a.png", wrap(array[::-1]))
    assert_same(gt.load(tmp_path / "a.png"), array[::-1])
    for size in range(8, len(data), 7):
        with fails("FORMAT", "truncated"):
            load(data[:size])
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_grey_is_saved_as_grey(tmp_path, dtype):
    array = np.array([[0, 8213, 419]]).astype(dtype)
    gt.save(tmp_path / "a.png", array)
    with Image.open(tmp_path / "a.png") as image:
        np.testing.assert_array_equal(np.asarray(image), array, strict=True)


def test_a_transparent_colour_is_alpha():
    array = np.array([[[7], [9]]], "u2")
    result = load(deep_png(array, chunk(b"tRNS", struct.pack(">H", 9))))
    assert_same(result, np.array([[[7, 65535], [9, 0]]], "u2"))


def test_a_png_may_be_very_wide(tmp_path):
    array = np.arange(1_200_000).astype("u2").reshape(1, -1, 1)
    gt.save(tmp_path / "a.png", array)
    assert_same(gt.load(tmp_path / "a.png"), array)


@pytest.mark.parametrize(
    ("kind", "choices"),
    [
        ("PNG", {}),
        ("PNG", {"bits": 4, "transparency": 3}),
        ("GIF", {"optimize": False, "transparency": 3}),
        ("BMP", {}),
        ("TIFF", {}),
    ],
)
def test_an_option_gives_a_palette_s_indices(rng, kind, choices):
    labels = rng.integers(0, 16, (9, 7), "u1")
    image = Image.fromarray(labels)
    # Two classes may have one colour.
    image.putpalette(pixels(rng, 8, 3).tobytes() * 2)
    data = GLib.Bytes(encode(image, kind, **choices))
    assert_same(gt.load(data, palette_indices=True), labels[..., None])
    expected = Image.open(io.BytesIO(data.get_data())).convert("RGBA")
    opaque = np.asarray(expected)[..., 3] > 0
    np.testing.assert_array_equal(
        np.asarray(gt.load(data))[opaque][:, :3], np.asarray(expected)[opaque][:, :3]
    )


def test_that_option_gives_grey_levels_and_leaves_colours(rng):
    for array in pixels(rng, 3, 5), pixels(rng, 3, 5, 3):
        data = GLib.Bytes(encode(Image.fromarray(array), "PNG"))
        assert_same(gt.load(data, palette_indices=True), np.atleast_3d(array))


@pytest.mark.parametrize("kind", ["PNG", "GIF", "WEBP", "AVIF"])
def test_an_animation_is_refused(rng, kind):
    first, *others = [Image.fromarray(pixels(rng, 16, 16, 3)) for _ in range(3)]
    with fails("NOT_SUPPORTED", "animation"):
        load(encode(first, kind, save_all=True, append_images=others))


def test_an_animation_that_is_cut_after_a_frame_is_refused(rng):
    first, second = [Image.fromarray(pixels(rng, 4, 4, 3)) for _ in range(2)]
    for kind in "PNG", "GIF":
        data = encode(first, kind, save_all=True, append_images=[second])
        for size in range(8, len(data)):
            with pytest.raises(GLib.Error):
                load(data[:size])


def test_other_files_of_several_images_are_refused(rng):
    image = Image.fromarray(pixels(rng, 16, 16, 3))
    with fails("NOT_SUPPORTED", "several images"):
        load(encode(image, "PPM") * 2)

    # Pillow gives the second picture no class, as a phone does its gain map.
    data = bytearray(encode(image, "MPO", save_all=True, append_images=[image]))
    assert load(bytes(data)).shape == (16, 16, 3)
    second = data.index(struct.pack("<I", 0x030000), data.index(b"MPF\0") + 50) + 16
    data[second : second + 4] = struct.pack("<I", 0x020002)
    with fails("NOT_SUPPORTED", "several images"):
        load(bytes(data))


@pytest.mark.parametrize(("magic", "n_channels"), [(b"P5", 1), (b"P6", 3)])
def test_a_deep_pnm_keeps_its_samples(rng, magic, n_channels):
    array = rng.integers(0, 4096, (3, 5, n_channels), "u2")
    data = magic + b"\n# 12 bits\n5 3\n4095\n" + array.astype(">u2").tobytes()
    assert_same(load(data), array)
    with fails("FORMAT", "truncated"):
        load(data[:-1])


def test_samples_that_would_be_cut_are_refused():
    image = Image.new("RGB", (16, 16))
    avif = bytearray(encode(image, "AVIF"))
    avif[avif.index(b"av1C") + 6] |= 0x40
    jpeg = encode(image, "JPEG").replace(b"\xff\xc0\0\x11\x08", b"\xff\xc1\0\x11\x0c")
    bmp = struct.pack("<2sIIIIiiHHI20x", b"BM", 70, 0, 66, 40, 1, 1, 1, 32, 3)
    bmp += struct.pack("<4I", 0x3FF << 20, 0x3FF << 10, 0x3FF, 12345)
    for data, bits in [(avif, 10), (jpeg, 12), (bmp, 10), (b"P2\n2 1\n65535\n8213 419\n", 16)]:
        with fails("NOT_SUPPORTED", f"{bits} bits"):
            load(bytes(data))


def test_axes_are_found_by_name(rng, tmp_path):
    array = pixels(rng, 3, 5, 4)
    image = gt.asarray(array, names=("channel", "height", "width"))
    gt.save(tmp_path / "a.png", image)
    assert_same(gt.load(tmp_path / "a.png"), array.transpose(1, 2, 0))
    assert_same(Tensor.from_pixbuf(image.to_pixbuf()), array.transpose(1, 2, 0))


@pytest.mark.parametrize(("kind", "progressive"), [("JPEG", False), ("JPEG", True), ("PNG", False)])
def test_a_photograph_is_turned_upright(kind, progressive):
    exif = Image.Exif()
    exif[0x0112] = 6
    image = Image.linear_gradient("L").resize((24, 16)).convert("RGB")
    data = encode(image, kind, exif=exif, progressive=progressive)
    assert_same(load(data), in_colour(ImageOps.exif_transpose(Image.open(io.BytesIO(data)))))


@pytest.mark.parametrize(
    ("name", "n_channels"), [("png", 3), ("png", 4), ("tif", 3), ("tiff", 4), ("bmp", 3)]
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
    data = data.replace(pack(300, 200), pack(side, side - 1))[:1000]
    return data[:8] + chunk(b"IHDR", data[16:29]) + data[33:] if kind == "PNG" else data


KINDS = [(kind, {}) for kind in ("PNG", "JPEG", "GIF", "BMP", "PPM", "AVIF", "WEBP")]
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
    data = encode(Image.fromarray(array), "BMP")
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
    for name, type_name in [("a.png", "f32"), ("a.jpg", "ui16"), ("a.tif", "c64")]:
        with fails("TYPE", type_name):
            tensor(np.zeros((2, 2)), type_name).save(str(tmp_path / name), None, None)
    with fails("SHAPE", "[2, 2, 2, 3]", "TIFF"):
        tensor(np.zeros((2, 2, 2, 3)), "ui8").save(str(tmp_path / "a.png"), None, None)
    assert not list(tmp_path.iterdir())
