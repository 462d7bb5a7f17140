"""A backward pass costs what its job needs. Work that grew with the square of these sizes would
take over ten times the CPU time or the memory that each test is allowed."""

import numpy as np
import pytest

import gtensor as gt
from gradients.case import assert_derivatives, leaf
from support.arrays import scramble, unwrap
from support.caps import cap_memory, in_child

N, WIDTH = 3000, 3000


def peel(x):
    for _ in range(N):
        yield x[0]
        x = x[1:]


def each_row(pick):
    return lambda x: (pick(x, i) for i in range(N))


def only(i):
    return gt.asarray([i])


# Each gives the rows of a matrix, in order.
ROWS = {
    "unstack": gt.unstack,
    "split": lambda x: gt.split(x, N),
    "iteration": iter,
    "peeling": peel,
    "transposed": each_row(lambda x, i: x.T[:, i]),
    "flattened": each_row(lambda x, i: x.reshape([-1])[i * WIDTH : (i + 1) * WIDTH]),
    "embedding": each_row(lambda x, i: gt.nn.embedding(only(i), x)),
    "gather from a view": each_row(lambda x, i: x.T[:, only(i)]),
}


@pytest.mark.parametrize(
    ("name", "order"),
    [*((name, "C") for name in ROWS), ("unstack", "F"), ("embedding", "F")],
)
@in_child(seconds=5)
def test_many_pieces_of_one_tensor(name, order):
    x = leaf(np.ones((N, WIDTH), np.float32, order))
    weights = np.arange(N, dtype=np.float32)
    gt.stack([row.sum() for row in ROWS[name](x)]).backward(gt.asarray(weights))
    assert (unwrap(x.grad) == weights[:, None]).all()


@in_child(seconds=5)
def test_many_pieces_to_the_second_order():
    values = np.arange(N, dtype=np.float32)[:, None] * np.ones(WIDTH, np.float32)
    x = leaf(values)
    total = gt.stack([(row * row).sum() for row in x]).sum()
    (slope,) = total.gradients([x], differentiable=True)
    (slope * slope).sum().backward()
    assert (unwrap(x.grad) == 8 * values).all()


@in_child(seconds=5)
def test_many_unrolled_steps():
    n, rate = 6000, 1e-4
    w = start = leaf(np.array([1.0, 2.0]))
    slope = gt.grad(lambda t: (t * t).sum())
    for _ in range(n):
        w = w - rate * slope(w)
    w.sum().backward()
    np.testing.assert_allclose(unwrap(start.grad), (1 - 2 * rate) ** n, 1e-10)


@in_child(seconds=5)
def test_many_gradients_that_only_read_a_long_history():
    history = start = leaf(np.array(3.0))
    for _ in range(100_000):
        history = history.negative()
    slopes = [gt.grad(lambda t: t * history)(1.0) for _ in range(2000)]
    gt.stack(slopes).sum().backward()
    assert start.grad.item() == 2000


def test_a_function_of_an_old_constant_gradient_keeps_no_graph():
    x = leaf(np.array(1.0))
    (constant,) = (x * 2).gradients([x], differentiable=True)
    y = leaf(np.array(3.0))
    assert (constant * y).depends_only_on([y])
    assert not (x * y).depends_only_on([y])
    assert not (x * y).depends_only_on([x])


def assert_slope(function, values, gradient, direction):
    ends = [function(values + step * direction).sum() for step in (1e-6, -1e-6)]
    assert (gradient * direction).sum() == pytest.approx((ends[0] - ends[1]) / 2e-6, 1e-5, 1e-5)


FACTORS = {
    "pinv": lambda xp, a: xp.linalg.pinv(a),
    "svd": lambda xp, a: sum((part**4).sum() for part in xp.linalg.svd(a, full_matrices=False)),
    "qr": lambda xp, a: sum((part**4).sum() for part in xp.linalg.qr(a)),
    "nuclear norm": lambda xp, a: xp.linalg.matrix_norm(a, ord="nuc"),
}


@pytest.mark.parametrize("shape", [(20_000, 3), (3, 20_000)])
@pytest.mark.parametrize("name", FACTORS)
@in_child(seconds=10)
def test_tall_and_wide_matrices(rng, name, shape):
    values = rng.normal(size=shape) * np.linspace(0.02, 0.1, 60_000).reshape(shape)
    a = leaf(values)
    result = FACTORS[name](gt, a).sum()
    cap_memory(200)
    result.backward()
    cap_memory(None)
    assert_slope(lambda a: FACTORS[name](np, a), values, unwrap(a.grad), rng.normal(size=shape))


@pytest.mark.parametrize("scale", [1e-25, 1e25])
def test_pinv_overflows_only_where_its_gradient_does(rng, scale):
    values = rng.normal(size=(5, 2))
    wide, narrow = leaf(values), leaf((values * scale).astype(np.float32))
    gt.linalg.pinv(wide).sum().backward()
    (gt.linalg.pinv(narrow) * scale).sum().backward()
    np.testing.assert_allclose(
        unwrap(narrow.grad).astype(float) * scale, unwrap(wide.grad), 0, 1e-4
    )


@pytest.mark.parametrize("name", ["matmul", "solve"])
@in_child(seconds=10)
def test_one_matrix_for_a_batch_of_vectors(rng, name):
    n, batch = 300, 3000
    values = rng.normal(size=(1, n, n)) + 50 * np.eye(n)
    vectors = rng.normal(size=(batch, n, 1))
    ours, theirs = (getattr(xp.linalg, name) for xp in (gt, np))
    a = leaf(values)
    ours(a, gt.asarray(vectors[0])).sum().gradients([a])
    cap_memory(200)
    ours(a, gt.asarray(vectors)).sum().backward()
    cap_memory(None)
    direction = rng.normal(size=values.shape)
    assert_slope(lambda a: theirs(a, vectors[..., 0].T), values, unwrap(a.grad), direction)


def pick_at_random(rng, v):
    """A view or a gather, by an operation that NumPy and the library both have."""
    xp = v.__array_namespace__()
    axis = int(rng.integers(v.ndim))
    n = v.shape[axis]
    start, step = int(rng.integers(n)), int(rng.choice([-2, -1, 1, 1, 3]))
    before = (slice(None),) * axis
    return [
        lambda: xp.permute_dims(v, rng.permutation(v.ndim).tolist()),
        lambda: xp.flip(v, axis=axis),
        lambda: v[(*before, slice(start, None, step))],
        lambda: v[(*before, slice(start, start + 2))],
        lambda: xp.reshape(v, (-1,)),
        lambda: xp.reshape(v, (v.shape[-1], -1)),
        lambda: xp.broadcast_to(v, (2, *v.shape)),
        lambda: xp.take(v, xp.asarray(rng.integers(-n, n, 2)), axis=axis),
        lambda: xp.take_along_axis(v, xp.asarray(rng.integers(0, n, (1,) * v.ndim)), axis=axis),
    ][rng.integers(9)]()


def grow_tree(seed, base, n_picks):
    rng = np.random.default_rng(seed)
    tree = [base]
    for _ in range(n_picks):
        tree.append(pick_at_random(rng, tree[-1 - rng.integers(min(3, len(tree)))]))
    return tree


@pytest.mark.parametrize("seed", range(80))
def test_random_trees_of_views_and_gathers(rng, seed):
    """Numbered elements tell where each came from, and so what the gradient is."""
    numbers = np.arange(40.0 * 3 * 36).reshape(40, 3, 36)
    base = leaf(scramble(rng, numbers))
    tree, places = grow_tree(seed, base, 8)[2::2], grow_tree(seed, numbers, 8)[2::2]
    weights = [rng.integers(1, 9, each.shape).astype(float) for each in places]
    sum((each * weight).sum() for each, weight in zip(tree, weights, strict=True)).backward()
    expected = sum(
        np.bincount(each.astype(int).ravel(), weight.ravel(), numbers.size)
        for each, weight in zip(places, weights, strict=True)
    )
    np.testing.assert_array_equal(unwrap(base.grad).ravel(), expected)


@pytest.mark.parametrize("seed", range(20))
def test_random_trees_to_the_second_order(rng, seed):
    def function(inputs):
        return [gt.sin(each) for each in grow_tree(seed, inputs[0], 6)[2::2]]

    assert_derivatives(rng, function, [rng.normal(size=(40, 36))])


def test_a_view_between_others_may_be_asked_for():
    x = leaf(np.zeros((3, 4)))
    middle = x.T[1:]
    of_middle, of_x = (middle[0, 1] + 2 * middle[gt.asarray([2])].sum()).gradients([middle, x])
    assert of_middle.tolist() == [[0, 1, 0], [0, 0, 0], [2, 2, 2]]
    assert of_x.tolist() == [[0, 0, 0, 2], [0, 1, 0, 2], [0, 0, 0, 2]]


def test_pieces_of_a_half_type_are_summed_in_f32():
    x = gt.zeros(2, dtype=gt.bfloat16)
    x.requires_grad = True
    gt.stack([x[0] for _ in range(1024)]).sum().backward()
    assert x.grad.tolist() == [1024, 0]
