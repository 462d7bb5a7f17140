"""Every public function that takes a tensor and gives one, by what it does with gradients.

A declared operation that has no row here gets rows from its declaration, at the end of this file.
"""

import math
import re

import numpy as np
from gi.repository import GTensor

from gradients.case import case, x
from gradients.derived import derive_rows
from support.arrays import Tensor, data_type, tensor

F64 = data_type("f64")
ONE = GTensor.Scalar.from_double(1)
LOSS_REDUCTIONS = [getattr(GTensor.LossReduction, name) for name in ("MEAN", "SUM", "NONE")]
MASK = tensor([[1, 0, 1, 1], [0, 0, 1, 0], [1, 1, 0, 1]], "bool")
REPEATED = tensor([[0, 2, 0, 1], [0, 2, 2, -1]], "i64")
TEXT = "e = exp(a - max(a, axis=-1, keepdims=true)); e / sum(e * b * b, axis=-1, keepdims=true)"
TEXTS = "s = sin(a) * b; s, var(s, axis=0), a, s"

# Why a call is refused once the axes of some length are empty.
UNEQUAL = ("SHAPE", "don't broadcast")
MISMATCH = ("SHAPE", "match")
MISSHAPEN = ("SHAPE", "must have shape")
NO_CHOICE = ("SHAPE", "nothing to choose from")
NO_ELEMENT = ("INDEX", "out of range")
WRONG_MASK = ("INDEX", "a mask of shape")
NO_CHANNELS = ("SHAPE", "channels in each of")
NO_WINDOW = ("INVALID_ARGUMENT", "the window's size")
NO_ROOM = ("SHAPE", "doesn't fit an axis")
NO_PIXELS = ("SHAPE", "an image needs pixels")
NO_WEIGHTS = ("SHAPE", "nothing to average")
NO_SLIDE = ("INVALID_ARGUMENT", "don't fit axis")


def all_of(error, *lengths):
    return dict.fromkeys(lengths, error)


def ints(*values):
    return tensor(values, "i64")


def positive(*shape):
    return x(*shape, low=0.3, high=2)


def chance(*shape):
    return x(*shape, low=0.1, high=0.9)


def _spread_diagonal(values):
    rows, columns = values.shape[-2:]
    return values + np.eye(rows, columns) * (3 + 2 * np.arange(columns))


def matrices(*shape):
    """Well conditioned, positive definite by either triangle, and with distinct eigenvalues."""
    return x(*shape, low=-0.5, high=0.5, prepare=_spread_diagonal)


def _with_zeros(values):
    """Rows with no zero, one and two."""
    return np.where(np.tri(*values.shape, -1), 0, values)


def _with_nan(function):
    return lambda a, *rest: function(MASK.where(a, tensor(math.nan)), *rest)


def rising(*shape):
    """Positions from -3 or so up, at uneven steps along the last axis."""
    return x(*shape, low=0.5, high=1.5, prepare=lambda steps: steps.cumsum(-1) - 4)


def drawn(name, *before):
    """A draw from a generator on the device of its tensor."""

    def function(values, *after):
        generator = GTensor.Generator.new(1)
        generator.set_device(values.device)
        return getattr(generator, name)(*before, values, *after)

    return function


def of_rank(rank, *shape):
    return x(*shape, prepare=lambda values: values[..., :rank] @ values[..., :rank, :])


def subscript(*parts):
    result = GTensor.Subscript()
    for part in parts:
        if isinstance(part, slice):
            result.add_slice(part.start, part.stop, part.step)
        elif isinstance(part, int):
            result.add_index(part)
        else:
            result.add_new_axis() if part is None else result.add_tensor(part)
    return result


def iterated(name):
    return lambda *arguments: list(iter(getattr(Tensor, name)(*arguments).next_value, None))


def parsed(name, *rest):
    return lambda text, *inputs: getattr(GTensor.Expression.parse(text), name)(*inputs, *rest)


def kept(a):
    scope = GTensor.Scope()
    try:
        return scope.keep(a.exp().sin())
    finally:
        scope.close()


def gradient_of_sum(a):
    a.sum().backward()
    return a.get_grad()


def sine_and_slope(a):
    variable = a.to_variable()
    return variable.sin().sum().value_and_gradients([variable])


def square_by_hand(a):
    def rule(context):
        context.set_input_gradient(0, 2 * context.get_output_gradient() * context.get_saved(0))

    return a.detach().square().with_gradient_rule([a], [a], rule)


def elementwise_cases():
    """One for each row of the operation table, so a new row is checked unasked."""
    ranges = dict.fromkeys(["pow", "sqrt", "rsqrt", "log", "log2", "log10", "log1p"], (0.3, 2))
    ranges |= dict.fromkeys(["asin", "acos", "atanh", "tan"], (-0.8, 0.8)) | {"acosh": (1.2, 3)}
    for name in GTensor.Operation.list_names():
        operation = GTensor.Operation.from_name(name)
        low, high = ranges.get(name, (-2, 2))
        shapes = [(2, 3, 4), (3, 1), (4,)][: operation.get_arity()]
        inputs = [x(*shape, low=low, high=high) for shape in shapes]
        yield case(name, *inputs, needs={1: UNEQUAL} if len(inputs) > 1 else {})


def gives_float(row):
    operation = GTensor.Operation.from_name(row.name)
    return operation.computes_in(F64) and row([tensor(0.5)] * len(row.inputs))[0].dtype == F64


ELEMENTWISE = [
    *filter(gives_float, elementwise_cases()),
    case("call", "atan2", [x(3, 1), x(4)], None, needs={1: UNEQUAL}),
    case(
        "Operation.call_with_number",
        x(3),
        function=lambda a: GTensor.Operation.from_name("atan2").call_with_number(a, 1.5),
    ),
    case("multiply", x(), x(3)),
    case("multiply", x(3), function=lambda a: a.multiply(a)),
    case("pow", x(3), Tensor.literal_int64(3)),
    case("pow", Tensor.literal_double(2), x(3)),
    case("divide", ints(1, 2, 3), positive(2, 3), needs={3: UNEQUAL}),
    case("where", MASK, x(4), x(3, 1), needs=all_of(UNEQUAL, 1, 3, 4)),
    case("clip", x(3, 4), None, x(4)),
    case("round_decimals", x(3, 4), 1),
    case(
        "nan_to_num",
        x(3, 4),
        x(4),
        None,
        None,
        function=_with_nan(Tensor.nan_to_num),
        needs=all_of(UNEQUAL, 3, 4),
    ),
    case(
        "evaluate",
        TEXT,
        ["a", "b"],
        [x(2, 3, 4), positive(3, 1)],
        None,
        needs={1: UNEQUAL, 4: NO_CHOICE},
    ),
    case("evaluate_all", TEXTS, ["a", "b"], [x(3, 4), x(4)], None),
    *(
        case(
            f"Expression.{name}",
            text,
            ["a", "b"],
            [x(3, 4), positive(4)],
            function=function,
            needs=needs,
        )
        for name, text, function, needs in [
            ("evaluate", TEXT, parsed("evaluate", None), {4: NO_CHOICE}),
            ("evaluate_all", TEXTS, parsed("evaluate_all", None), {}),
            ("interpret", TEXTS, parsed("interpret"), {}),
        ]
    ),
    case("Expression.replay", "x0 * sin(x1)", [x(3, 4), x(4)], function=parsed("replay")),
    case("to_variable", x(3)),
    case("value_and_gradients", x(3), function=sine_and_slope),
    case("Scope.keep", x(3), function=kept),
    case("with_gradient_rule", x(3, 4), function=square_by_hand),
    case(
        "gradients",
        x(3),
        function=lambda a: (
            a.sin().sum().gradients([a], None, False, True) if a.get_requires_grad() else a.cos()
        ),
    ),
]


def if_it_chooses(name, *lengths):
    return all_of(NO_CHOICE, *lengths) if re.search("min|max|median", name) else {}


REDUCTIONS = [
    *(
        row
        for name in """sum prod mean min max min_magnitude max_magnitude logsumexp median nansum
        nanmedian nanmean nanmin nanmax""".split()
        for row in [
            case(name, x(2, 3), needs=if_it_chooses(name, 2, 3)),
            case(f"{name}_axes", x(2, 3, 4), [0, -1], False, needs=if_it_chooses(name, 2, 4)),
            case(f"{name}_axes", x(2, 3, 4), [1], True, needs=if_it_chooses(name, 3)),
        ]
    ),
    *(
        case(
            name,
            x(3, 4),
            [1],
            False,
            function=_with_nan(getattr(Tensor, name)),
            needs=all_of(UNEQUAL, 3, 4),
        )
        for name in ["nansum_axes", "nanmean_axes", "nanmin_axes", "nanmax_axes", "nanmedian_axes"]
    ),
    case("sum_axes", x(2, 3), [], False),
    case("prod_axes", x(3, 4, prepare=_with_zeros), [1], False),
    case("var", x(2, 3), 0),
    case("var_axes", x(2, 3, 4), 1, [0, 2], True),
    case("std", x(2, 3), 1, allows_ties=False),
    case("std_axes", x(2, 3, 4), 0, [1], False, allows_ties=False),
    case("nanvar", x(2, 3), 1),
    case("nanstd", x(2, 3), 0, allows_ties=False),
    *(
        case(
            name,
            x(3, 4),
            0,
            [0] if name == "nanvar_axes" else [0, 1],
            True,
            function=_with_nan(getattr(Tensor, name)),
            allows_ties=False,
            needs=all_of(UNEQUAL, 3, 4),
        )
        for name in ["nanvar_axes", "nanstd_axes"]
    ),
    case("average", x(2, 3), positive(2, 3), needs=all_of(NO_WEIGHTS, 2, 3)),
    case("average_axes", x(2, 3, 4), positive(3), [1], False, needs={3: NO_WEIGHTS}),
    case("cov", x(3, 5), 1, 1, None, None),
    case(
        "cov",
        x(5, 3),
        0,
        1,
        positive(5),
        positive(5),
        needs={5: ("INVALID_ARGUMENT", "sum to 0")},
    ),
    case("corrcoef", x(3, 5), 1, allows_ties=False),
    case("quantile", x(3, 4), 0.3, needs=all_of(NO_CHOICE, 3, 4)),
    case("quantile_axes", x(2, 3, 4), 0.8, [0, 2], True, needs=all_of(NO_CHOICE, 2, 4)),
    case("quantiles", x(3, 5), [0, 0.4, 1], needs=all_of(NO_CHOICE, 3, 5)),
    case("quantiles_axes", x(3, 5), [0, 0.4, 1], [1], False, needs={5: NO_CHOICE}),
    *(case("vector_norm", x(2, 3), order) for order in [2, 1, 3, 0.5, -1.5, math.inf]),
    case("vector_norm", x(2, 3), -math.inf, needs=all_of(NO_CHOICE, 2, 3)),
    case("vector_norm_axes", x(2, 3, 4), 2, [0, 2], False),
    case("vector_norm_axes", x(3, 4, prepare=_with_zeros), 2, [1], True),
    *(case("cumulative_sum", x(3, 5), axis, axis == 0) for axis in (0, -1)),
    *(case("cumulative_prod", x(3, 5), axis, axis == 0) for axis in (0, -1)),
    case("cumulative_prod", x(4, 5, prepare=_with_zeros), 1, False),
    *(case(f"cumulative_{kind}", x(3, 5), axis) for axis, kind in enumerate(["min", "max"])),
    *(case("diff", x(3, 5), 1, order) for order in (0, 2)),
    *(case("sort", x(3, 5), axis, axis == 0) for axis in (0, 1)),
    *(
        case(
            "top_k",
            x(3, 5),
            2,
            axis,
            axis == 0,
            needs={length: ("INVALID_ARGUMENT", "can't take 2")},
        )
        for axis, length in enumerate([3, 5])
    ),
    *(case(f"unique_{name}", x(3, 4)) for name in ("values", "counts", "inverse", "all")),
    case("bincount", ints(1, 3, 1, 0, 1), x(5), 6, needs={5: MISMATCH}),
    case("histogram", tensor([0.1, 0.9, 0.2, 0.5, 0.1]), 3, x(5), needs={5: MISMATCH}),
    case("histogram_range", tensor([0.1, 9, 0.2, 0.5, 0.1]), 3, 0, 1, x(5), needs={5: MISMATCH}),
    case(
        "histogram_with_edges",
        tensor([[0.1, 9], [0.2, 0.5]]),
        tensor([0, 0.3, 1]),
        x(2, 2),
        needs={2: MISMATCH},
    ),
]

VIEWS = [
    case("astype", x(3, 4), F64),
    case("copy", x(3, 4), GTensor.Order.COLUMN_MAJOR),
    case("to_device", x(3, 4), "cpu"),
    case("reshape", x(2, 3, 4), [4, -1]),
    case("reshape_view", x(2, 6), [2, 3, 2], needs=all_of(("SHAPE", "don't make shape"), 2, 6)),
    case("flatten", x(2, 3, 4)),
    case("transpose", x(2, 3, 4)),
    case("matrix_transpose", x(2, 3, 4)),
    case("permute_dims", x(2, 3, 4), [1, 2, 0]),
    case("moveaxis", x(2, 3, 4), [0], [-1]),
    case("expand_dims", x(2, 3), 1),
    case("expand_dims_axes", x(2, 3), [0, -1]),
    case("squeeze", x(1, 3, 1)),
    case("squeeze_axes", x(1, 3, 1), [2], needs={1: ("SHAPE", "not 1")}),
    case("flip", x(2, 3)),
    case("flip_axes", x(2, 3, 4), [0, 2]),
    case("broadcast_to", x(3, 1), [2, 3, 4], needs=all_of(UNEQUAL, 1, 3)),
    case("broadcast_arrays", [x(3, 1), x(4)], needs={1: UNEQUAL}),
    *(
        case("meshgrid", [x(3), x(4)], how)
        for how in (GTensor.GridIndexing.XY, GTensor.GridIndexing.IJ)
    ),
    case("index_axis", x(2, 3, 4), 1, -1, needs={3: NO_ELEMENT}),
    case("slice", x(5, 2), 1, 4),
    case("slice_axis", x(2, 7), 1, 5, 0, -2),
    *(case("diagonal", x(3, 2, 4), offset, 0, 2) for offset in (0, 2, -1)),
    *(case("sliding_window", x(2, 7), 1, 3, step, needs={7: NO_SLIDE}) for step in (1, 2, 4)),
    case(
        "sliding_window",
        x(5, 4),
        function=lambda a: a.sliding_window(0, 3, 1).sliding_window(1, 2, 1).flip(),
        needs=all_of(NO_SLIDE, 4, 5),
    ),
    case("split", x(2, 5), [1, 1, 4], 1),
    case("split_evenly", x(6, 2), 3, 0),
    case("unstack", x(2, 3), 1),
    case("rename", x(2, 3), ["a", "b"]),
    case("rename_axis", x(2, 3), 1, "b"),
    case("align_to", x(2, 3), function=lambda a: a.rename(["a", "b"]).align_to(["b", "c", "a"])),
    *(
        case(name, x(2, 3), *rest, function=iterated(name))
        for name, *rest in [
            ["iterate"],
            ["iterate_axis", 1],
            ["iterate_axes", [1, 0]],
            ["iterate_elements"],
        ]
    ),
]

MOVES = [
    case("concat", [x(2, 3), x(2, 0), x(2, 4)], 1),
    case(
        "concat",
        x(2, 3),
        function=lambda a: Tensor.concat([a, tensor([[1, 2, 3]], "i8"), a], 0),
        needs={3: MISMATCH},
    ),
    case("stack", [x(2, 3), x(2, 3)], -1),
    case("tile", x(2, 3), [2, 1, 2]),
    case("repeat", x(2, 3), ints(2, 0, 3), 1, needs={3: MISMATCH}),
    case("repeat", x(2, 3), Tensor.literal_int64(2), 0),
    case("roll", x(2, 3), 4),
    case("roll_axes", x(3, 4), [1, -1], [0, 1]),
    *(
        case(
            "pad",
            x(2, 3),
            [1, 0, 2, 5],
            getattr(GTensor.PadMode, mode),
            ONE if mode == "CONSTANT" else None,
            needs={} if mode == "CONSTANT" else all_of(("INVALID_ARGUMENT", "can't pad"), 2, 3),
        )
        for mode in ("CONSTANT", "EDGE", "REFLECT", "SYMMETRIC", "WRAP")
    ),
    case("diag", x(3), -1),
    case("diag", x(3, 4), 1),
    case("tril", x(2, 3, 4), 1),
    case("triu", x(3, 4), 0),
    case("take", x(2, 3, 4), REPEATED, 1, needs={3: NO_ELEMENT}),
    case("take_along_axis", x(3, 4), REPEATED, 0, needs={3: NO_ELEMENT, 4: UNEQUAL}),
    case("take_along_axis", x(3, 1), REPEATED, 0, needs={3: NO_ELEMENT, 1: UNEQUAL}),
    case("take_masked", x(3, 4, 2), MASK, needs=all_of(WRONG_MASK, 3, 4)),
    case("read_at_integers", x(3, 4), [1], needs={3: NO_ELEMENT}),
    case("read_at_integers", x(3, 4), [1, -1], needs=all_of(NO_ELEMENT, 3, 4)),
    case("read_at", x(3, 4, 2), subscript(slice(2, 0, -1), None, 1), needs={4: NO_ELEMENT}),
    case(
        "read_at",
        x(3, 2, 3),
        subscript(REPEATED, slice(0, 2, 1), ints(1, 1, 0, 2)),
        needs={3: NO_ELEMENT},
    ),
    case(
        "read_at",
        x(2, 3, 4),
        subscript(1, MASK),
        needs={2: NO_ELEMENT, 3: WRONG_MASK, 4: WRONG_MASK},
    ),
    *(
        case(name, x(3, 4), REPEATED, x(*shape), 0, needs={2: UNEQUAL, 3: NO_ELEMENT, 4: UNEQUAL})
        for name in ("scatter", "scatter_add")
        for shape in [(2, 4), (4,), ()]
    ),
]

PRODUCTS = [
    *(
        case("matmul", x(*left), x(*right), needs={1: UNEQUAL})
        for left, right in [
            [(3, 4), (4, 5)],
            [(4,), (4,)],
            [(4,), (2, 4, 5)],
            [(2, 3, 4), (4,)],
            [(2, 3, 4), (4, 5)],
            [(3, 4), (2, 4, 5)],
            [(2, 1, 3, 4), (3, 4, 2)],
        ]
    ),
    case("dot", x(4), x(4)),
    case("vecdot", x(2, 3, 4), x(3, 1), -2, needs={1: UNEQUAL}),
    case("outer", x(3), x(4)),
    case("kron", x(2, 3), x(2, 1, 4)),
    case("cross", x(2, 3), x(3), -1, needs={3: ("SHAPE", "length 3")}),
    case("tensordot", x(2, 3, 4), x(3, 4, 5), 2),
    case("tensordot_axes", x(2, 3, 4), x(4, 5, 2), [0, 2], [2, 0]),
    case("trace", x(2, 3, 4), 1),
    case("einsum", "bij,jk,k->ib", [x(2, 3, 4), x(4, 5), x(5)]),
    case("einsum", "iij->i", [x(3, 3, 2)]),
    case("einsum", "...i,...i", [x(2, 1, 4), x(3, 4)], needs={1: ("SHAPE", "both lengths")}),
]


def _signless(name, *parts):
    """Vectors are only known up to their signs, which LAPACK may choose anew at a nearby matrix."""

    def function(*arguments):
        results = getattr(Tensor, name)(*arguments)
        return [result * result if i in parts else result for i, result in enumerate(results)]

    return function


SHAPES = [(2, 3, 3), (4, 2), (2, 4)]
LINEAR_ALGEBRA = [
    case(name, *arguments, function=function, allows_ties=False, needs=dict(*needs))
    for name, arguments, function, *needs in [
        *(
            ("solve", [matrices(2, 3, 3), x(*shape)], None, {1: UNEQUAL})
            for shape in [(3,), (3, 4), (4, 1, 3, 1)]
        ),
        ("inv", [matrices(2, 3, 3)], None),
        *(("det", [matrices(*shape)], None) for shape in [(2, 3, 3), (1, 1)]),
        *(("det", [of_rank(rank, 2, 4, 4)], None) for rank in range(4)),
        ("det", [of_rank(0, 1, 1)], None),
        ("det", [of_rank(0, 2, 2)], None),
        ("slogdet", [matrices(2, 3, 3)], None),
        *(("cholesky", [matrices(2, 3, 3), upper], None) for upper in (False, True)),
        *(("matrix_power", [matrices(2, 3, 3), power], None) for power in (0, 1, 3, -2)),
        *(("pinv", [matrices(*shape), None], None) for shape in SHAPES),
        *(("qr", [matrices(*shape), False], None) for shape in SHAPES),
        ("eigvalsh", [matrices(2, 3, 3)], None),
        ("eigh", [matrices(2, 3, 3)], _signless("eigh", 1)),
        *(("svdvals", [matrices(*shape)], None) for shape in SHAPES),
        *(("svd", [matrices(*shape), False], _signless("svd", 0, 2)) for shape in SHAPES),
        *(
            ("cond", [matrices(2, 3, 3), GTensor.MatrixNorm(norm)], None, {3: ("SHAPE", "empty")})
            for norm in (0, 2)
        ),
        ("svd", [matrices(4, 2)], lambda a: a.svd(True)[1]),
        *(
            (
                "matrix_norm",
                [matrices(2, 3, 4), GTensor.MatrixNorm(norm), norm % 2],
                None,
                all_of(NO_CHOICE, *lengths),
            )
            for norm, lengths in enumerate([[], [], [], [3, 4], [], [4], [], [3]])
        ),
    ]
]

NO_TABLE = ("SHAPE", "not empty")
NO_SLOPE = ("SHAPE", "needs at least")
NO_FIT = ("SHAPE", "don't settle")
CURVES = [
    case(name, *arguments, allows_ties=False, needs=needs)
    for name, arguments, needs in [
        ("interp", [x(3, 4), rising(5), x(5), None, x(), None], {5: NO_TABLE}),
        ("interp", [x(3, 4), tensor([0, 5, 2]), x(3), None, None, tensor(4)], {3: NO_TABLE}),
        ("interp", [x(3), tensor([-math.inf, -1, 0, 1]), x(4), None, None, None], {4: NO_TABLE}),
        ("gradient", [x(3, 5), positive(), 0, 1], {3: NO_SLOPE}),
        ("gradient", [x(3, 5), rising(5), 1, 2], {5: NO_SLOPE}),
        ("trapezoid", [x(3, 5), None, 0], {}),
        ("trapezoid", [x(3, 5), rising(3, 5), 1], {}),
        ("polyval", [x(11), x(3, 4, low=-1, high=1)], {}),
        ("polyfit", [rising(6), x(6, 2), 2, positive(6)], {6: NO_FIT}),
    ]
]

NETWORKS = [
    *(case(name, x(3, 4)) for name in ("relu", "gelu", "gelu_tanh", "silu")),
    *(case(name, x(2, 3, 4), axis) for name in ("softmax", "log_softmax") for axis in (1, -1)),
    case("layer_norm", x(2, 3, 4), x(4), x(4), 0.1, [-1]),
    case("layer_norm", x(2, 3, 4), None, None, 0.1, [1, 2]),
    case("rms_norm", x(2, 3, 4), x(4), 0.1, [-1]),
    case(
        "batch_norm",
        x(4, 3, 2),
        None,
        None,
        x(3),
        x(3),
        True,
        0.1,
        0.1,
        needs=all_of(("SHAPE", "at least 2 values"), 2, 4),
    ),
    case(
        "batch_norm",
        x(4, 3),
        tensor([0, 1, -1]),
        tensor([1, 2, 3]),
        x(3),
        x(3),
        False,
        0.1,
        0.1,
        needs={3: MISSHAPEN},
    ),
    case("linear", x(2, 3, 4), x(5, 4), x(5)),
    case("linear", x(4), x(5, 4), None),
    case("embedding", ints(2, 0, 2), x(3, 4), needs={3: NO_ELEMENT}),
    case("dropout", x(3, 4), function=lambda a: a.dropout(0.4, GTensor.Generator.new(1))),
    *(
        case(
            "scaled_dot_product_attention",
            x(2, 3, 5),
            x(2, 4, 5),
            x(1, 4, 2),
            mask,
            mask is None,
            scale,
            0,
            None,
            needs=all_of(UNEQUAL, 1, *(MASK.shape if mask is MASK else ())),
        )
        for mask, scale in [(None, None), (MASK, None), (x(3, 4), chance())]
    ),
    *(
        row
        for reduction in LOSS_REDUCTIONS
        for row in [
            case(
                "cross_entropy",
                x(3, 4),
                ints(1, 3, 1),
                1,
                reduction,
                needs={3: MISSHAPEN, 4: NO_ELEMENT},
            ),
            case("cross_entropy", x(3, 4), chance(3, 4), 0, reduction),
            case("binary_cross_entropy", chance(3, 4), chance(3, 4), reduction),
            case("binary_cross_entropy_with_logits", x(3, 4), chance(3, 4), reduction),
            case("mse_loss", x(3, 4), x(3, 4), reduction),
        ]
    ),
    case(
        "cross_entropy_full",
        x(3, 4),
        ints(1, -100, 3),
        1,
        LOSS_REDUCTIONS[0],
        x(4, low=0.5),
        -100,
        0.25,
        needs={3: MISSHAPEN, 4: NO_ELEMENT},
    ),
]

# Images of fewer than 16 places take another way than larger ones.
WINDOWS = [
    *(
        row
        for h, w in [(3, 5), (11, 13)]
        for row in [
            case(
                "conv1d",
                x(2, 4, h * w),
                x(6, 2, 3),
                x(6),
                2,
                1,
                2,
                2,
                needs={2: NO_CHANNELS, 3: NO_WINDOW, 4: NO_CHANNELS, h * w: NO_ROOM},
            ),
            case(
                "conv2d",
                x(2, 3, h, w),
                x(4, 3, 3, 2),
                x(4),
                [],
                [1],
                [],
                1,
                needs={h: NO_ROOM, 2: NO_WINDOW, 3: NO_WINDOW},
            ),
            case(
                "conv2d",
                x(4, h, w),
                x(4, 1, 2, 3),
                None,
                [2, 3],
                [2, 1],
                [2, 1],
                4,
                needs={1: NO_CHANNELS, 2: NO_WINDOW, 3: NO_WINDOW, 4: NO_CHANNELS, w: NO_ROOM},
            ),
            case("max_pool1d", x(2, 3, h * w), 3, 2, 1, 2, True, needs={h * w: NO_ROOM}),
            case(
                "max_pool2d",
                x(2, 3, h, w),
                [3, 2],
                [2, 1],
                [1],
                [],
                False,
                needs=all_of(NO_ROOM, h, w),
            ),
            case("avg_pool1d", x(2, h * w), 3, 2, 1, True, False, needs={h * w: NO_ROOM}),
            case(
                "avg_pool2d",
                x(2, 3, h, w),
                [2],
                [],
                [1, 0],
                True,
                True,
                needs=all_of(NO_ROOM, h, w),
            ),
        ]
    ),
    case(
        "conv2d",
        x(1, 2, 4, 17),
        x(2, 2, 2, 8),
        None,
        [2, 8],
        [],
        [],
        1,
        needs={2: NO_WINDOW, 4: NO_ROOM, 8: NO_WINDOW, 17: NO_ROOM},
    ),
    case("avg_pool2d", x(2, 4, 6), [2, 3], [], [], False, True, needs=all_of(NO_ROOM, 4, 6)),
    case("avg_pool2d", x(1, 4, 11), [4, 5], [], [], False, True, needs=all_of(NO_ROOM, 4, 11)),
    case("resize_bilinear", x(2, 3, 4, 5), 7, 3, False, needs=all_of(NO_PIXELS, 4, 5)),
    case("resize_bilinear", x(2, 4, 5), 3, 9, True, needs=all_of(NO_PIXELS, 4, 5)),
    case("resize_bilinear", x(2, 4, 5), 4, 5, True, needs=all_of(NO_PIXELS, 4, 5)),
]

DIFFERENTIABLE = [
    *WINDOWS,
    *ELEMENTWISE,
    *REDUCTIONS,
    *VIEWS,
    *MOVES,
    *PRODUCTS,
    *LINEAR_ALGEBRA,
    *CURVES,
    *NETWORKS,
]

NONE = tensor(np.zeros(0), "i64")
NO_ROWS = tensor(np.zeros((0, 4)), "i64")

# Cases in which the indices, masks and labels are empty, which emptying an input never makes them.
WITH_EMPTY_CONSTANTS = [
    case("where", NO_ROWS.astype(data_type("bool")), x(4), x(0, 1)),
    case("bincount", NONE, x(0), 3),
    case("histogram_range", NONE.astype(F64), 3, 0, 1, x(0)),
    case("repeat", x(2, 0), NONE, 1),
    case("repeat", x(2, 3), ints(0, 0, 0), 1),
    *(
        case(name, x(rows, 4), NO_ROWS, 0)
        for name in ("take", "take_along_axis")
        for rows in (0, 3)
    ),
    case("take_masked", x(3, 4), tensor([0, 0, 0], "bool")),
    case("read_at", x(3, 4), subscript(NONE, 1)),
    *(case(name, x(3, 4), NO_ROWS, x(4), 0) for name in ("scatter", "scatter_add")),
    case("embedding", NONE, x(3, 4)),
    *(case("cross_entropy", x(0, 4), NONE, 1, reduction) for reduction in LOSS_REDUCTIONS),
    case("top_k", x(3, 5), 0, 1, True),
]

# A backward pass from any inexact result of these is an error.
WITHOUT_RULE = [
    case("eig", matrices(3, 3)),
    case("eigvals", matrices(3, 3)),
    case("lstsq", matrices(4, 2), x(4), None),
    case("lstsq", tensor([[1, 2], [3, 4], [5, 7]]), x(3), None),
    case("qr", matrices(4, 2), True),
    case("svd", matrices(4, 2), function=lambda a: a.svd(True)[::2]),
    case("histogram", x(5), 3, None),
    case("astype", x(3), data_type("c128")),
    case("bitcast", x(3), data_type("f32")),
    case("multiply", x(3), function=lambda a: (a * 1j).abs()),
    case("evaluate", "abs(a * 1j)", ["a"], [x(3)], None),
]

# These give floats that don't depend on the values of their inputs, or are meant not to.
CONSTANT = [
    case("detach", x(3)),
    case("get_grad", x(3), function=gradient_of_sum),
    *(case(f"{name}_like", x(3), None) for name in ("empty", "zeros", "ones")),
    case("full_like", x(3), None, ONE),
    case("one_hot", ints(0, 1), 2, F64),
    case("Expression.check", "a", ["a"], [x(3)], function=parsed("check")),
    case("vector_norm", x(3), 0),
]

# Floats give these an error.
BITWISE = """bitwise_and bitwise_or bitwise_xor bitwise_invert bitwise_left_shift
bitwise_right_shift popcount count_leading_zeros count_trailing_zeros bit_reverse""".split()

# Floats give these only bools and integers, unless they are bitwise.
DISCRETE = [
    *(row for row in elementwise_cases() if not gives_float(row)),
    *(
        row
        for name in ("all", "any", "argmin", "argmax", "count_nonzero")
        for row in [case(name, x(3)), case(f"{name}_axes", x(3), [0], False)]
    ),
    *(case(name, x(3), x(3), 0.1, 0.1, False) for name in ("isclose", "allclose")),
    case("argsort", x(3), 0, False),
    case("searchsorted", x(1), x(3), GTensor.SearchSide.LEFT),
    case("isin", x(3), x(3), False),
    case("nonzero", x(3)),
    case("argwhere", x(3, 2)),
    case("unravel_index", ints(0, 5), [2, 3]),
    case("digitize", x(3), tensor([1, 0]), False),
    *(
        case("Generator.choice", positive(5), function=drawn("choice", 5, [3], replace))
        for replace in (True, False)
    ),
    case("Generator.categorical", x(3, 5), 1, [], function=drawn("categorical")),
    case("matrix_rank", x(3, 3), None),
]

_WRITTEN = {row.name for row in [*DIFFERENTIABLE, *WITHOUT_RULE, *CONSTANT, *DISCRETE]}
_GROUPS = {"DIFFERENTIABLE": DIFFERENTIABLE, "CONSTANT": CONSTANT, "DISCRETE": DISCRETE}
# The names of the functions whose rows come from their declarations.
DERIVED = set()
for _group, _row in derive_rows(_WRITTEN, data_type):
    _GROUPS[_group].append(_row)
    DERIVED.add(_row.name)
