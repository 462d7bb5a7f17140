"""TIFF, against files that are written byte by byte, and against Pillow."""

import io
import itertools
import struct
import zlib

import ml_dtypes
import numpy as np
import pytest
from gi.repository import Gio, GLib, GTensor
from PIL import Image, ImageOps

import gtensor as gt
from support import tiff
from support.arrays import Tensor, assert_same, fails, wrap

TYPES = ["u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8"]


@pytest.fixture(autouse=True)
def nothing_is_printed(capfd):
    yield
    assert capfd.readouterr().err == ""


def samples(rng, dtype, *shape):
    if dtype[0] == "f":
        return rng.normal(size=shape).astype(dtype)
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def load(data, *, indices=False):
    options = GTensor.FileOptions.new()
    options.set_palette_indices(indices)
    return Tensor.load_bytes(GLib.Bytes(data), options, None)


def load_page(array, *, indices=False, **choices):
    return load(tiff.write([tiff.page(array, **choices)]), indices=indices)


def saved(tensor):
    file = io.BytesIO()
    gt.save(file, tensor, format="tiff")
    return file.getvalue()


def by_pillow(image, **choices):
    file = io.BytesIO()
    image.save(file, "TIFF", **choices)
    return file.getvalue()


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("n_samples", [1, 2, 3, 4, 7])
def test_every_type_in_every_layout(rng, dtype, n_samples):
    array = samples(rng, dtype, 19, 21, n_samples)
    expected = array.repeat(3, 2) if (dtype, n_samples) == ("u1", 1) else array
    for order, big, tile, planar, deflate in itertools.product(
        "<>", [False, True], [None, (16, 16)], [False, True], [False, True]
    ):
        page = tiff.page(array, tile=tile, planar=planar, deflate=deflate)
        result = load(tiff.write([page], order=order, big=big))
        assert_same(result, expected)
    assert result.names == ("height", "width", "channel") and result.is_mutable()


@pytest.mark.parametrize("bits", [1, 2, 4, 8])
@pytest.mark.parametrize("tile", [None, (16, 16)])
def test_shallow_grey_is_a_picture(rng, bits, tile):
    levels = rng.integers(0, 2**bits, (18, 19, 1), "u1")
    grey = (levels * (255 // (2**bits - 1))).repeat(3, 2)
    assert_same(load_page(levels, bits=bits, tile=tile), grey)
    assert_same(load_page(levels, bits=bits, tile=tile, tags={tiff.PHOTOMETRIC: [0]}), 255 - grey)
    assert_same(load_page(levels, bits=bits, tile=tile, indices=True), levels)


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_deep_samples_keep_their_values(rng, bits):
    array = rng.integers(0, 2**bits, (5, 7, 1), "u2")
    assert_same(load_page(array, bits=bits), array)
    assert_same(load_page(array, bits=bits, tags={tiff.PHOTOMETRIC: [0]}), array)


@pytest.mark.parametrize(("bits", "dtype"), [(4, "u1"), (8, "u1"), (16, "u2")])
def test_a_palette_gives_colours_or_indices(rng, bits, dtype):
    indices, colours = rng.integers(0, 2**bits, (5, 7, 1), dtype), samples(rng, "u1", 2**bits, 3)
    tags = {tiff.PHOTOMETRIC: [3], tiff.PALETTE: (colours.T.astype(int) * 257).ravel().tolist()}
    assert_same(load_page(indices, bits=bits, tags=tags), colours[indices[..., 0]])
    assert_same(load_page(indices, bits=bits, tags=tags, indices=True), indices)


@pytest.mark.parametrize(("bits", "dtype"), [(4, "u1"), (8, "u1"), (16, "u2")])
def test_a_palette_that_needs_16_bits_keeps_them(rng, bits, dtype):
    indices, colours = rng.integers(0, 2**bits, (5, 7, 1), dtype), samples(rng, "u2", 2**bits, 3)
    tags = {tiff.PHOTOMETRIC: [3], tiff.PALETTE: colours.T.ravel().tolist()}
    assert_same(load_page(indices, bits=bits, tags=tags), colours[indices[..., 0]])


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw", "packbits", "tiff_adobe_deflate"])
@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "I;16", "I", "F"])
def test_pillow_s_files_load(rng, mode, compression):
    if mode in ("I;16", "I", "F"):
        expected = samples(rng, {"I;16": "u2", "I": "i4", "F": "f4"}[mode], 9, 7, 1)
        image = Image.fromarray(expected[..., 0])
    else:
        image = Image.fromarray(samples(rng, "u1", 9, 7, 4))
        image = (image if "A" in mode else image.convert("RGB")).convert(mode)
        expected = np.asarray(image.convert("RGBA" if "A" in mode else "RGB"))
    assert_same(load(by_pillow(image, compression=compression)), expected)


@pytest.mark.parametrize(
    ("mode", "compression"),
    [("1", "group4"), ("RGB", "jpeg"), ("YCbCr", "jpeg"), ("CMYK", "raw"), ("YCbCr", "tiff_lzw")],
)
def test_other_colours_become_rgb(mode, compression):
    ramp = Image.linear_gradient("L").resize((32, 48))
    image = Image.merge("RGB", [ramp, ramp.rotate(180), ramp]).convert(mode)
    data = by_pillow(image, compression=compression)
    expected = np.asarray(Image.open(io.BytesIO(data)).convert("RGB"), int)
    assert abs(np.asarray(load(data)) - expected).max() <= 2


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_page_is_turned_upright(rng, orientation):
    array = samples(rng, "u1", 4, 6, 3)
    image = Image.fromarray(array)
    image.getexif()[tiff.ORIENTATION] = orientation
    expected = np.asarray(ImageOps.exif_transpose(image))
    result = load_page(array, tags={tiff.ORIENTATION: [orientation]})
    assert_same(result, expected)
    assert result.names == ("height", "width", "channel")
    pages = [tiff.page(expected), tiff.page(array, tags={tiff.ORIENTATION: [orientation]})]
    assert_same(load(tiff.write(pages)), np.stack([expected, expected]))


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_pages_lie_along_a_first_axis(rng, dtype):
    stack = samples(rng, dtype, 5, 4, 6, 1)
    first, *others = [Image.fromarray(each[..., 0]) for each in stack]
    result = load(by_pillow(first, save_all=True, append_images=others))
    assert_same(result, stack)
    assert result.names == ("page", "height", "width", "channel")


def test_thumbnails_are_not_pages(rng):
    stack = samples(rng, "u2", 2, 4, 6, 1)
    small = samples(rng, "u1", 2, 3, 3)
    thumbnail = tiff.page(small, tags={tiff.SUBFILE_TYPE: [1]})
    assert_same(load(tiff.write([thumbnail, tiff.page(stack[0])])), stack[0])
    assert_same(load(tiff.write([tiff.page(stack[0]), thumbnail, tiff.page(stack[1])])), stack)
    assert_same(load(tiff.write([thumbnail])), small)


@pytest.mark.parametrize("other", [np.zeros((4, 5, 1), "u2"), np.zeros((4, 6, 1), "i2")])
def test_pages_that_differ_are_refused(other):
    page = tiff.page(np.zeros((4, 6, 1), "u2"))
    with fails("NOT_SUPPORTED", "3 pages", "page 2", str(list(other.shape))):
        load(tiff.write([page, page, tiff.page(other)]))


@pytest.mark.parametrize(
    "text", [b"ImageJ=1.54\nimages=9\n\0", b'{"shape": [9, 2, 2], "truncated": true}\0']
)
def test_a_stack_that_lists_one_plane_is_refused(text):
    with fails("NOT_SUPPORTED", "first plane"):
        load_page(np.zeros((2, 2, 1), "u2"), tags={tiff.DESCRIPTION: text})


def test_what_no_type_or_codec_fits_is_refused():
    array = np.zeros((2, 2, 1), "u8")
    with fails("TYPE", "64 bits", "format 6"):
        load_page(array, tags={tiff.FORMAT: [6]})
    with fails("NOT_SUPPORTED", "compression, 12345"):
        load_page(array, tags={tiff.COMPRESSION: [12345]})


@pytest.mark.parametrize("deflate", [False, True])
def test_a_file_that_is_cut_anywhere_is_an_error(rng, deflate):
    data = tiff.write([tiff.page(each, deflate=deflate) for each in samples(rng, "u2", 3, 4, 5, 3)])
    for size in range(4, len(data)):
        with fails("FORMAT", "tiff image"):
            load(data[:size])


def test_damage_is_an_error(rng):
    array = samples(rng, "u2", 6, 5, 1)
    for tags in [
        {tiff.STRIP_SIZES: [30, 0]},
        {tiff.STRIP_SIZES: [30, 29]},
        {tiff.COMPRESSION: [8]},
    ]:
        with fails("FORMAT", "tiff image"):
            load_page(array, tags=tags)
    data = tiff.write([tiff.page(array)])
    with fails("FORMAT", "tiff image"):
        load(data[:-4] + data[4:8])


def test_a_header_s_word_allocates_nothing():
    def claiming(side, n_samples=1):
        sides = {tag: [side] for tag in (tiff.WIDTH, tiff.HEIGHT, tiff.STRIP_ROWS)}
        return tiff.page(np.zeros((1, 1, n_samples), "u1"), deflate=True, tags=sides)

    with fails("LIMIT", "60000 by 60000"):
        load(tiff.write([claiming(60000)]))
    with fails("FORMAT", "can't hold", "16383 by 16383"):
        load(tiff.write([claiming(16383)]))
    with fails("FORMAT", "can't hold", "pixels of 500"):
        load(tiff.write([claiming(4000, 500)]))
    with fails("LIMIT", "300 images", "for each byte"):
        load(tiff.write([claiming(1000)] * 300))
    with fails("LIMIT", "65536 by 65536"):
        tags = {tiff.TILE_WIDTH: [2**16], tiff.TILE_HEIGHT: [2**16]}
        load_page(np.zeros((1, 1, 1), "u1"), tile=(16, 16), deflate=True, tags=tags)


def test_a_small_file_can_t_ask_for_much_work():
    def page(block, tags):
        return lambda _: ({tiff.BITS: [8], tiff.COMPRESSION: [8]} | tags, [block])

    tile = zlib.compress(bytes(2**24))
    tiles = {tiff.WIDTH: [1], tiff.HEIGHT: [16 * 200], tiff.TILE_WIDTH: [2**20]}
    tiles |= {tiff.TILE_HEIGHT: [16], tiff.TILE_OFFSETS: [8] * 200}
    with fails("FORMAT", "can't hold", "1048576 by 16"):
        load(tiff.write([page(tile, tiles | {tiff.TILE_SIZES: [len(tile)] * 200})]))

    strip = zlib.compress(b"\0") + bytes(100000)
    strips = {tiff.WIDTH: [1], tiff.HEIGHT: [5000], tiff.STRIP_ROWS: [1]}
    strips |= {tiff.STRIP_OFFSETS: [8] * 5000, tiff.STRIP_SIZES: [len(strip)] * 5000}
    with fails("LIMIT", "the same bytes"):
        load(tiff.write([page(strip, strips)]))


def test_a_page_past_2_to_the_28_pixels_loads_as_it_saves(tmp_path):
    shape = (2**14 + 1, 2**14, 1)
    gt.save(tmp_path / "a.tif", gt.broadcast_to(gt.asarray(7, dtype=gt.uint8), shape))
    image = gt.load(tmp_path / "a.tif", palette_indices=True)
    (tmp_path / "a.tif").unlink()
    assert image.shape == shape and int(image.min()) == int(image.max()) == 7


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize(
    "shape", [(5, 7, 3), (5, 7, 4), (3, 5, 7, 1), (2, 5, 7, 2), (2, 99, 71, 9)]
)
def test_what_is_saved_is_all_there(rng, dtype, shape):
    array = samples(rng, dtype, *shape)[..., ::-1, :]
    data = saved(wrap(array))
    pages = np.stack([each for _, each in tiff.read(data)])
    assert pages.dtype == dtype
    np.testing.assert_array_equal(pages, array.reshape(-1, *shape[-3:]))
    assert_same(load(data), array)


@pytest.mark.parametrize("dtype", ["u1", "u2", "i4", "f4"])
def test_pillow_reads_a_saved_stack(rng, tmp_path, dtype):
    stack = samples(rng, dtype, 3, 5, 7)
    gt.save(tmp_path / "a.tif", stack)
    with Image.open(tmp_path / "a.tif") as image:
        assert image.n_frames == 3
        for number, expected in enumerate(stack):
            image.seek(number)
            np.testing.assert_array_equal(np.asarray(image), expected)


@pytest.mark.parametrize(
    ("names", "order"),
    [
        (("channel", "height", "width"), (1, 2, 0)),
        (("height", "width", "channel"), (0, 1, 2)),
        (("width", "height", "band"), (1, 0, 2)),
        (("height", "width", "page"), (2, 0, 1, None)),
        (("z", "height", "width"), (0, 1, 2, None)),
        (("batch", "channel", "height", "width"), (0, 2, 3, 1)),
    ],
)
def test_axes_are_saved_by_name(rng, names, order):
    array = samples(rng, "i2", *(6, 7, 5, 2)[: len(names)])
    expected = array.transpose(order[: array.ndim])
    expected = expected[..., None] if None in order else expected
    assert_same(load(saved(gt.asarray(array, names=names))), expected)


def test_bf16_is_saved_as_f32(rng):
    array = rng.normal(size=(3, 4, 1)).astype(ml_dtypes.bfloat16)
    assert_same(load(saved(wrap(array))), array.astype("f4"))


def test_a_file_past_4_gib_is_a_big_tiff():
    stream, cancellable = Gio.MemoryOutputStream.new_resizable(), Gio.Cancellable()
    pages = gt.broadcast_to(gt.asarray(1.0), (5, 2**14, 2**13))
    with pytest.raises(OSError, match="ancel"):
        gt.save(
            stream,
            pages,
            format="tiff",
            progress=lambda *_: cancellable.cancel(),
            cancellable=cancellable,
        )
    stream.close()
    header = struct.unpack_from("<2sHHHQd", stream.steal_as_bytes().get_data())
    assert header == (b"II", 43, 8, 0, 16 + 2**30, 1.0)
