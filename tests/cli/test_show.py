import resource
import signal
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import cairo
import gi
import numpy as np
import pytest
from PIL import Image

from cli.program import PROGRAM, failure, output, read_png, run

MARGIN = 16
LOW, MIDDLE, HIGH, GREY = [16, 8, 64], [200, 64, 96], [252, 244, 168], [160] * 3
BAR = [53, 132, 228]


def draw(kind, values, *flags):
    np.save("x.npy", values)
    return read_png(run("show", "x.npy", kind, "-", *flags)[0])


def cells(picture, shape, side):
    return picture[MARGIN::side, MARGIN::side][: shape[0], : shape[1]].tolist()


def test_values():
    a, b = np.arange(6).reshape(2, 3), np.arange(2000)
    np.savez("x.npz", a=a, b=b)
    a, b = (np.array2string(each, separator=", ") for each in (a, b))
    assert output("show", "x.npz") == f"a: i64 [2, 3]\n{a}\n\nb: i64 [2000]\n{b}\n"


def test_heat_map():
    values = np.array([[-2, 0, 2], [np.nan, np.inf, -np.inf]])
    expected = [[LOW, MIDDLE, HIGH], [GREY, HIGH, LOW]]
    picture = draw("--heat-map", values)
    assert cells(picture, (2, 3), 170) == expected
    assert (draw("--heat-map", values.reshape(2, 1, 3, 1) * 1.0) == picture).all()
    assert cells(draw("--heat-map", values, "--range", "-6:2"), (1, 1), 170) == [[MIDDLE]]


SVG = "{http://www.w3.org/2000/svg}"


def render_svg(path):
    """With librsvg, through GdkPixbuf."""
    gi.require_version("GdkPixbuf", "2.0")
    from gi.repository import GdkPixbuf

    pixbuf = GdkPixbuf.Pixbuf.new_from_file(path)
    shape = pixbuf.get_height(), pixbuf.get_width(), 4
    return np.frombuffer(pixbuf.get_pixels(), "u1").reshape(shape)[..., :3]


def count_labels(picture, text):
    """How many times the picture has exactly this text, with white all around it."""
    surface = cairo.ImageSurface(cairo.FORMAT_RGB24, 200, 40)
    context = cairo.Context(surface)
    context.set_source_rgb(1, 1, 1)
    context.paint()
    context.set_source_rgb(0, 0, 0)
    context.select_font_face("@cairo:monospace")
    context.set_font_size(21)
    context.move_to(10, 25)
    context.show_text(text)
    label = np.ndarray((40, 200, 4), "u1", surface.get_data())[..., 1] < 255
    rows, columns = np.nonzero(label)
    label = label[rows.min() - 1 : rows.max() + 2, columns.min() - 6 : columns.max() + 7]
    windows = np.lib.stride_tricks.sliding_window_view((picture < 255).any(2), label.shape)
    return sum(int((row == label).all((1, 2)).sum()) for row in windows)


@pytest.mark.parametrize(
    ("kind", "labels"),
    [("--heat-map", {"-2": 1, "0": 1, "2": 1}), ("--histogram", {"-2": 1, "0": 2, "2": 2})],
)
def test_an_svg_looks_like_the_png(kind, labels):
    picture = draw(kind, [[-2, 0, 2], [np.nan, 1, 1]])
    assert {text: count_labels(picture, text) for text in labels} == labels
    output("show", "x.npy", kind, "x.SVG")
    assert ElementTree.parse("x.SVG").getroot().tag == f"{SVG}svg"
    rendered = render_svg("x.SVG")
    # They differ only in the grey of the digits, which the PNG fits to its pixels.
    differs = (rendered != picture).any(2)
    assert not np.ptp(picture[differs], axis=1).any()
    inks = [(each < 128).all(2) for each in (rendered, picture)]
    for ink, other in inks, inks[::-1]:
        near = np.lib.stride_tricks.sliding_window_view(np.pad(other, 2), (5, 5)).any((2, 3))
        assert near[ink].all()


def test_the_longest_label_fits():
    for kind in "--heat-map", "--histogram":
        picture = draw(kind, [-1.23456e-300, 7.65432e-300])
        assert count_labels(picture, "-1.23456e-300") == 1


def test_a_full_disk_leaves_the_old_svg():
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    np.save("x.npy", [1, 2])
    Path("old.svg").write_text("old")
    for name in "old.svg", "new.svg":
        command = [PROGRAM, "show", "x.npy", "--heat-map", name]
        assert subprocess.run(command, preexec_fn=limit_files, capture_output=True).returncode == 1
    assert Path("old.svg").read_text() == "old" and len(list(Path().iterdir())) == 2


def test_a_large_svg_embeds_its_cells():
    values = np.arange(200 * 256).reshape(200, 256) % 7
    expected = cells(draw("--heat-map", values), values.shape, 2)
    output("show", "x.npy", "--heat-map", "x.svg")
    assert cells(render_svg("x.svg"), values.shape, 2) == expected
    assert Path("x.svg").stat().st_size < values.size


@pytest.mark.parametrize("kind", ["--heat-map", "--histogram"])
def test_a_chart_is_in_the_format_of_its_name(kind):
    np.save("x.npy", [1, 2])
    for name, expected in [("a.jpg", "JPEG"), ("a.tif", "TIFF"), ("a.bmp", "BMP"), ("a", "PNG")]:
        output("show", "x.npy", kind, name)
        with Image.open(name) as image:
            assert image.format == expected
    for name in ["a.pdf", "a.gif", "a.npy", "a.svg.gz"]:
        assert ".svg" in run("show", "x.npy", kind, name, status=2)[1]
        assert not Path(name).exists()


def test_a_large_heat_map_is_averaged():
    values = np.tile([0, 2], (1, 1024))
    values[:, 1024:] = 2
    row = draw("--heat-map", values)[MARGIN, MARGIN : MARGIN + 1024].tolist()
    assert row == [MIDDLE] * 512 + [HIGH] * 512


@pytest.mark.parametrize("values", [5, [1e308, 1e308], [-1.7e308, 0, 1.7e308]])
def test_extreme_ranges(values):
    assert MIDDLE in draw("--heat-map", values)[MARGIN, MARGIN:512].tolist()
    assert (draw("--histogram", values) == BAR).all(2).any()


def test_histogram(rng):
    values = rng.normal(size=50_000).astype("f4")
    for flags, span in [([], None), (["--range=-1:0.5"], (-1, 0.5))]:
        picture = draw("--histogram", [*values, np.nan, np.inf], "--bins", "20", *flags)
        heights = (picture == BAR).all(2).sum(0)
        counts = np.histogram(values.astype(float), 20, span)[0]
        assert heights[heights > 0][::32].tolist() == np.ceil(counts * 320 / counts.max()).tolist()


def test_both_pictures_go_to_files():
    np.savez("x.npz", a=np.eye(3), empty=[])
    assert output("show", "x.npz:a", "--heat-map", "a.png", "--histogram", "b.png") == ""
    assert all(Path(name).read_bytes().startswith(b"\x89PNG") for name in ("a.png", "b.png"))
    assert "holds 2 tensors" in failure("show", "x.npz", "--heat-map", "c.png")
    assert "empty" in failure("show", "x.npz:empty", "--histogram", "c.png")
    assert not Path("c.png").exists()
