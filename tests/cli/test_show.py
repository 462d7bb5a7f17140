from pathlib import Path

import numpy as np
import pytest

from cli.program import failure, output, read_png, run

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
