"""What to write in place of a name of NumPy's that `gtensor` doesn't have."""

import functools
from typing import Any, NoReturn

# Each line has NumPy's names, or a few of PyTorch's, and then what to use.
_TEXT = """
absolute fabs: gtensor.abs
amax: gtensor.max
amin: gtensor.min
angle: gtensor.atan2(z.imag, z.real)
append: gtensor.concat([x, y], axis=None), or with an axis
arccos: gtensor.acos
arccosh: gtensor.acosh
arcsin: gtensor.asin
arcsinh: gtensor.asinh
arctan: gtensor.atan
arctan2: gtensor.atan2
arctanh: gtensor.atanh
argpartition partition: gtensor.top_k, or the method of that name
around: gtensor.round
array_equal: gtensor.all(x == y) for tensors of one shape, or x.equal(y), which compares types too
array_split hsplit vsplit dsplit: gtensor.split, with an axis
asanyarray asarray_chkfinite: gtensor.asarray
ascontiguousarray asfortranarray: gtensor.copy, with an order
atleast_1d atleast_2d atleast_3d: gtensor.reshape or gtensor.expand_dims
bitwise_count: gtensor.popcount
bitwise_not invert: gtensor.bitwise_invert
bool_: gtensor.bool
c_: gtensor.column_stack
byte: gtensor.int8
cdouble: gtensor.complex128
choose compress put ravel swapaxes: the method of that name, as in x.NAME(...)
concatenate: gtensor.concat
block: gtensor.vstack of gtensor.hstack
r_: gtensor.hstack
conjugate: gtensor.conj
copyto: brackets, as in x[...] = y
cross: gtensor.linalg.cross
csingle: gtensor.complex64
cumprod: gtensor.cumulative_prod, or x.cumprod()
cumsum: gtensor.cumulative_sum, or x.cumsum()
deg2rad radians: x * (gtensor.pi / 180)
degrees rad2deg: x * (180 / gtensor.pi)
delete extract: a mask between brackets, as in x[keep]
diag_indices: gtensor.nonzero(gtensor.eye(n))
divmod: Python's divmod
double: gtensor.float64
dstack: gtensor.stack, with axis=-1
dtype: a type such as gtensor.float32, or gtensor.DataType.from_name
errstate seterr: nothing, since no arithmetic warns
fill_diagonal: x.diagonal()[...] = value
fix: gtensor.trunc
flatnonzero: gtensor.nonzero(x.ravel())[0]
floating integer number: gtensor.isdtype, with "real floating", "integral" or "numeric"
fliplr flipud: gtensor.flip, with an axis
fmod: gtensor.copysign(abs(x) % abs(y), x)
fromiter: gtensor.asarray(list(items))
frombuffer fromfile: gtensor.asarray of the bytes, and then gtensor.bitcast
genfromtxt loadtxt: gtensor.load
geomspace: gtensor.logspace, of the ends' logarithms
half: gtensor.float16
identity: gtensor.eye
in1d: gtensor.isin
indices mgrid ogrid ix_: gtensor.meshgrid, with indexing="ij"
inner: gtensor.tensordot(x, y, axes=(-1, -1))
insert: gtensor.concat of slices
intersect1d setdiff1d: gtensor.unique_values and gtensor.isin
lexsort: gtensor.argsort by each key in turn, since it is stable
lib: gtensor.sliding_window, in place of sliding_window_view
vdot: gtensor.vecdot(x.ravel(), y.ravel())
int_ intp long longlong: gtensor.int64
intc: gtensor.int32
iscomplexobj issubdtype: gtensor.isdtype
isneginf isposinf: x == -gtensor.inf, or x == gtensor.inf
left_shift: gtensor.bitwise_left_shift
matvec vecmat: the operator @
mod: gtensor.remainder
nanargmax: gtensor.where(gtensor.isnan(x), -gtensor.inf, x).argmax(axis)
nanargmin: gtensor.where(gtensor.isnan(x), gtensor.inf, x).argmin(axis)
nancumsum: gtensor.where(gtensor.isnan(x), 0, x).cumsum(axis)
nanpercentile nanquantile: gtensor.percentile or gtensor.quantile of x[~gtensor.isnan(x)]
ndarray: gtensor.Tensor
ndim shape size: the attribute, as in x.NAME
outer: gtensor.linalg.outer
power float_power: gtensor.pow
promote_types: gtensor.result_type
ptp: x.max(axis) - x.min(axis)
putmask place: brackets, as in x[mask] = y
right_shift: gtensor.bitwise_right_shift
rint: gtensor.round
rollaxis: gtensor.moveaxis
rot90: gtensor.flip(x, axis=1).T for a matrix
row_stack: gtensor.vstack
savetxt savez savez_compressed: gtensor.save, whose format follows the file's name
set_printoptions printoptions array2string: gtensor.round before printing, or format on x.tolist()
select: gtensor.where
short: gtensor.int16
single: gtensor.float32
trace: x.trace(), or for the last two axes gtensor.linalg.trace
trapz: gtensor.trapezoid
tri: gtensor.tril of gtensor.ones
tril_indices: gtensor.nonzero(gtensor.tril(gtensor.ones((n, n)), k))
triu_indices: gtensor.nonzero(gtensor.triu(gtensor.ones((n, n)), k))
true_divide: gtensor.divide
ubyte: gtensor.uint8
uint uintp ulong: gtensor.uint64
unique: gtensor.unique_values, gtensor.unique_counts, gtensor.unique_inverse or gtensor.unique_all
cat: gtensor.concat
manual_seed: gtensor.random.Generator(seed)
rand randn: gtensor.random.NAME
tensor: gtensor.array
linalg.multi_dot: the operator @, or gtensor.einsum
random.RandomState: gtensor.random.default_rng
random.random_sample random.ranf random.sample: gtensor.random.random
"""
REPLACEMENTS = {
    f"gtensor.{name}": advice.replace("NAME", name.rpartition(".")[2])
    for names, _, advice in (line.partition(": ") for line in _TEXT.strip().splitlines())
    for name in names.split()
}


def explain_missing_names(variables: dict[str, Any]) -> None:
    """Gives the module with these variables a `__getattr__`, whose error names what to use."""
    module = variables["__name__"]

    def refuse(name: str) -> NoReturn:
        advice = REPLACEMENTS.get(f"{module}.{name}")
        ending = "" if advice is None else f"; use {advice}"
        raise AttributeError(f"module {module!r} has no attribute {name!r}{ending}")

    variables["__getattr__"] = refuse


def explain_missing_methods(function: Any) -> None:
    """Gives a function of two operands the methods of NumPy's ufuncs, each of which names ours."""
    name = function.__name__
    reduction = {"add": "sum", "multiply": "prod", "maximum": "max", "minimum": "min"}.get(name)
    advice = {"outer": f"gtensor.{name}(x[:, None], y) for vectors"}
    if reduction is not None:
        advice |= {
            "reduce": f"gtensor.{reduction}",
            "accumulate": f"gtensor.cumulative_{reduction}",
        }
    if name == "add":
        advice["at"] = "gtensor.add_at"

    def refuse(method: str, *arguments: object, **keywords: object) -> NoReturn:
        raise AttributeError(f"gtensor.{name} has no method {method!r}; use {advice[method]}")

    vars(function).update({method: functools.partial(refuse, method) for method in advice})
