import numpy as np
import pytest

from cli.program import failure, output, run

NAN, INF = np.nan, np.inf


def diff(a, b, *flags, status):
    np.save("a.npy", a)
    np.save("b.npy", b)
    return output("diff", "a.npy", "b.npy", *flags, status=status)


@pytest.mark.parametrize(
    ("a", "b", "flags", "status"),
    [
        ([NAN, INF, -0.0], [NAN, INF, 0.0], "", 0),
        ([], [], "", 0),
        ([1, 0], [True, False], "", 0),
        ([1, 0], [1.0, 0.0], "--strict", 1),
        (1.0, np.nextafter(1, 2), "", 1),
        (2**24 + 1, np.float32(2**24), "", 1),
        (2**60 + 1, 2.0**60, "", 1),
        (2**60 + 2, 2**60, "--atol 1", 1),
        (np.int64(-1), np.uint64(2**64 - 1), "", 1),
        (np.uint8(1), np.uint8(2), "--atol 1", 0),
        (9, 10, "--rtol 0.105", 0),
        (10, 9, "--rtol 0.105", 1),
        (3 + 4j, 0, "--atol 5", 0),
        (3 + 4j, 0, "--atol 4.9", 1),
        (1, INF, "--rtol 1", 1),
        (1, NAN, "--atol inf", 1),
    ],
)
def test_verdicts(a, b, flags, status):
    assert bool(diff(a, b, *flags.split(), status=status)) == status


def test_counts_agree_with_numpy(rng):
    a = rng.normal(size=(300, 400))
    b = np.asfortranarray(a + rng.normal(size=a.shape) * 1e-3)
    b[299, 7] = a[299, 7] + 0.5
    count = (~np.isclose(a, b, 1e-3, 1e-4)).sum()
    assert diff(a, b, "-r", "1e-3", "-a", "1e-4", status=1) == (
        f"{count} of 120000 values differ, most at [299, 7]: {a[299, 7]} and {b[299, 7]}, by 0.5\n"
    )
    assert diff(a, b, "--quiet", status=1) == ""


def test_tensors_are_paired_by_name():
    np.savez("a.npz", same=1, old=1, shape=[1, 2], value=[1, 2])
    np.savez("b.npz", value=[1, 5], new=1, shape=[[1, 2]], same=1)
    assert output("diff", "a.npz", "b.npz", status=1).splitlines() == [
        "old: only in a.npz",
        "shape: the shapes are [2] and [1, 2]",
        "value: 1 of 2 values differ, most at [1]: 2 and 5, by 3",
        "new: only in b.npz",
    ]
    run("diff", "a.npz:old", "b.npz:new")


def test_trouble():
    np.save("a.npy", 1)
    assert "absent" in failure("diff", "a.npy", "absent", status=2)
