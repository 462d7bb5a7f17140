"""What to write in place of a name of NumPy's that `gtensor` doesn't have."""

from typing import Any, NoReturn

# Each line has NumPy's names, and then what to use. doc/numpy.md has the same for people.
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
asanyarray asarray_chkfinite fromiter: gtensor.asarray
ascontiguousarray asfortranarray: gtensor.copy, with an order
atleast_1d atleast_2d atleast_3d: gtensor.reshape or gtensor.expand_dims
bitwise_count: gtensor.popcount
bitwise_not invert: gtensor.bitwise_invert
bool_: gtensor.bool
c_: gtensor.column_stack
byte: gtensor.int8
cdouble: gtensor.complex128
choose compress put ravel swapaxes: the method of that name, as in x.NAME(...)
concatenate r_ block: gtensor.concat
conjugate: gtensor.conj
copyto: brackets, as in x[...] = y
cross: gtensor.linalg.cross
csingle: gtensor.complex64
cumprod: gtensor.cumulative_prod, or x.cumprod()
cumsum: gtensor.cumulative_sum, or x.cumsum()
deg2rad radians: x * (gtensor.pi / 180)
degrees rad2deg: x * (180 / gtensor.pi)
delete extract: a mask between brackets, as in x[keep]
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
frombuffer fromfile: gtensor.asarray of the bytes, and then gtensor.bitcast
genfromtxt loadtxt: gtensor.load
geomspace: gtensor.logspace, of the ends' logarithms
half: gtensor.float16
identity: gtensor.eye
in1d: gtensor.isin
indices mgrid ogrid ix_: gtensor.meshgrid, with indexing="ij"
inner vdot: gtensor.vecdot, which conjugates its first operand
int_ intp long longlong: gtensor.int64
intc: gtensor.int32
iscomplexobj issubdtype: gtensor.isdtype
isneginf isposinf: x == -gtensor.inf, or x == gtensor.inf
left_shift: gtensor.bitwise_left_shift
matvec vecmat: the operator @
mod: gtensor.remainder
nancumsum: gtensor.cumulative_sum of gtensor.nan_to_num
ndarray: gtensor.Tensor
ndim shape size: the attribute, as in x.NAME
outer: gtensor.linalg.outer
power float_power: gtensor.pow
promote_types: gtensor.result_type
ptp: gtensor.max(x) - gtensor.min(x)
putmask place: brackets, as in x[mask] = y
right_shift: gtensor.bitwise_right_shift
rint: gtensor.round
rollaxis: gtensor.moveaxis
rot90: gtensor.flip(x, axis=1).T for a matrix
row_stack: gtensor.vstack
savetxt savez savez_compressed: gtensor.save, whose format follows the file's name
select: gtensor.where
short: gtensor.int16
single: gtensor.float32
trace: gtensor.linalg.trace, or x.trace()
trapz: gtensor.trapezoid
tri: gtensor.tril of gtensor.ones
true_divide: gtensor.divide
ubyte: gtensor.uint8
uint uintp ulong: gtensor.uint64
unique: gtensor.unique_values, gtensor.unique_counts, gtensor.unique_inverse or gtensor.unique_all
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
        ending = "" if advice is None else f"; for NumPy's, use {advice}"
        raise AttributeError(f"module {module!r} has no attribute {name!r}{ending}")

    variables["__getattr__"] = refuse
