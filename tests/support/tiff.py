"""Writes TIFF files byte by byte, as the specification lays them out, and reads plain ones."""

import struct
import zlib

import numpy as np

WIDTH, HEIGHT, BITS, COMPRESSION, PHOTOMETRIC = 256, 257, 258, 259, 262
SUBFILE_TYPE, DESCRIPTION, ORIENTATION, N_SAMPLES, PALETTE = 254, 270, 274, 277, 320
STRIP_OFFSETS, STRIP_ROWS, STRIP_SIZES, PLANAR, PREDICTOR = 273, 278, 279, 284, 317
TILE_WIDTH, TILE_HEIGHT, TILE_OFFSETS, TILE_SIZES, EXTRAS, FORMAT = 322, 323, 324, 325, 338, 339
FORMATS = {"u": 1, "i": 2, "f": 3}


def _pack(block, bits, order):
    if bits == 8 * block.itemsize:
        return block.astype(block.dtype.newbyteorder(order)).tobytes()
    digits = block.reshape(len(block), -1, 1) >> np.arange(bits)[::-1] & 1
    return np.packbits(digits.reshape(len(block), -1).astype("u1"), axis=1).tobytes()


def page(array, *, bits=None, tile=None, planar=False, deflate=False, tags=None):
    """Gives a function of the byte order, for `write`. `array` is [height, width, sample]."""
    height, width, n_samples = array.shape
    bits = bits or 8 * array.itemsize
    rows, columns = tile or (3, width)
    is_rgb = n_samples in (3, 4)
    predicts = deflate and array.dtype.kind != "f" and bits == 8 * array.itemsize
    entries = {
        WIDTH: [width],
        HEIGHT: [height],
        BITS: [bits] * n_samples,
        COMPRESSION: [8 if deflate else 1],
        PHOTOMETRIC: [2 if is_rgb else 1],
        N_SAMPLES: [n_samples],
        PLANAR: [2 if planar else 1],
        FORMAT: [FORMATS[array.dtype.kind]] * n_samples,
    }
    entries |= {TILE_WIDTH: [columns], TILE_HEIGHT: [rows]} if tile else {STRIP_ROWS: [rows]}
    entries |= {PREDICTOR: [2]} if predicts else {}
    if n_extras := n_samples - (3 if is_rgb else 1):
        entries[EXTRAS] = [2] if n_samples == 4 else [0] * n_extras
    if tile:
        array = np.pad(array, [(0, -height % rows), (0, -width % columns), (0, 0)])

    def encode(order):
        blocks = [
            plane[y : y + rows, x : x + columns]
            for plane in (np.split(array, n_samples, 2) if planar else [array])
            for y in range(0, height, rows)
            for x in range(0, width, columns)
        ]
        if predicts:
            blocks = [np.diff(each, axis=1, prepend=each.dtype.type(0)) for each in blocks]
        blocks = [_pack(each, bits, order) for each in blocks]
        return entries | (tags or {}), [zlib.compress(b) if deflate else b for b in blocks]

    return encode


def write(pages, *, order="<", big=False):
    word = "Q" if big else "I"
    size = struct.calcsize(word)
    data = bytearray(b"II" if order == "<" else b"MM")
    data += struct.pack(order + "HHH", 43, 8, 0) if big else struct.pack(order + "H", 42)
    link = len(data)
    data += bytes(size)

    def append(content):
        data.extend(bytes(len(data) % 2) + content)
        return len(data) - len(content)

    for encode in pages:
        entries, blocks = encode(order)
        is_tiled = TILE_WIDTH in entries
        entries = {
            TILE_OFFSETS if is_tiled else STRIP_OFFSETS: [append(each) for each in blocks],
            TILE_SIZES if is_tiled else STRIP_SIZES: [len(each) for each in blocks],
        } | entries
        directory = struct.pack(order + ("Q" if big else "H"), len(entries))
        for tag, values in sorted(entries.items()):
            kind, letter = (3, "H") if max(values) < 2**16 else (4, "I")
            kind, letter = (2, "B") if isinstance(values, bytes) else (kind, letter)
            content = struct.pack(f"{order}{len(values)}{letter}", *values)
            if len(content) > size:
                content = struct.pack(order + word, append(content))
            directory += struct.pack(f"{order}HH{word}", tag, kind, len(values))
            directory += content.ljust(size, b"\0")
        struct.pack_into(order + word, data, link, append(directory + bytes(size)))
        link = len(data) - size
    return bytes(data)


def read(data):
    """Gives the tags and the samples of each page of an uncompressed little-endian file."""
    assert data[:4] == b"II*\0"
    (at,) = struct.unpack_from("<I", data, 4)
    while at:
        (n_entries,) = struct.unpack_from("<H", data, at)
        tags = {}
        for entry in range(at + 2, at + 2 + 12 * n_entries, 12):
            tag, kind, count, place = struct.unpack_from("<HHII", data, entry)
            layout = f"<{count}" + {3: "H", 4: "I"}[kind]
            is_inline = struct.calcsize(layout) <= 4
            tags[tag] = struct.unpack_from(layout, data, entry + 8 if is_inline else place)
        strips = zip(tags[STRIP_OFFSETS], tags[STRIP_SIZES], strict=True)
        samples = b"".join(data[start : start + size] for start, size in strips)
        dtype = f"<{'uif'[tags[FORMAT][0] - 1]}{tags[BITS][0] // 8}"
        yield tags, np.frombuffer(samples, dtype).reshape(*tags[HEIGHT], *tags[WIDTH], -1)
        (at,) = struct.unpack_from("<I", data, at + 2 + 12 * n_entries)
