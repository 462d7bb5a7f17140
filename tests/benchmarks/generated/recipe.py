"""How one description of an operation's call becomes a case for each setting."""

from dataclasses import dataclass, replace

from benchmarks.case import LIBRARIES, Case, Input, between, integers, normal
from benchmarks.ways import with_backward

# Neither is a power of two. In f32 the first takes 1 MB, and the second 48 MB.
IN_CACHE, IN_MEMORY = (500, 520), (3000, 4000)
HALVES = ("f16", "bf16")
FLOATS = ("f32", "f64", "f16")
NUMBERS = (*FLOATS, "i32")
TOLERANCES = {"f16": 5e-3, "bf16": 3e-2, "f32": 1e-4, "f64": 1e-10}


@dataclass(frozen=True)
class Setting:
    """The conditions of one case. A recipe makes its inputs with the methods here."""

    name: str = ""
    # If None, the recipe's first type.
    dtype: str | None = None
    in_memory: bool = False
    axis: int = -1
    is_strided: bool = False
    backward: bool = False
    # Tests shrink this.
    shape: tuple = IN_CACHE

    @property
    def size(self):
        return self.shape[0] * self.shape[1]

    def pick(self, in_cache, in_memory):
        return in_memory if self.in_memory else in_cache

    def values(self, *shape, low=0.5, high=1.5):
        """Uniform in that range. Integers take a thousand times the range instead."""
        shape = shape or self.shape
        if self.dtype == "bool":
            return integers(*shape, end=2, dtype="bool")
        scale = 1000 if "i" in self.dtype else 1
        return between(low * scale, high * scale, *shape, dtype=self.dtype)

    def signed(self, *shape):
        if self.dtype in TOLERANCES:
            return normal(*(shape or self.shape), dtype=self.dtype)
        return self.values(*shape, low=-2, high=2)

    def mask(self):
        return integers(*self.shape, end=2, dtype="bool")


_FROM_MEMORY = Setting("from memory", in_memory=True, shape=IN_MEMORY)
# The first is the base. Each of the others departs from it in one way or two.
SETTINGS = [
    Setting(),
    Setting("first axis", axis=0),
    *(Setting(dtype, dtype) for dtype in ("f64", "i32", "ui8", *HALVES)),
    Setting("first axis, f64", "f64", axis=0),
    Setting("strided", is_strided=True),
    Setting("and backward", backward=True),
    Setting("first axis, and backward", axis=0, backward=True),
    _FROM_MEMORY,
    replace(_FROM_MEMORY, name="first axis, from memory", axis=0),
]


def _every_other(x):
    return x[..., ::2]


def _strided(described):
    *others, last = described.shape
    return replace(described, shape=(*others, 2 * last), view=_every_other)


class Recipe:
    """`way`, and the keywords that name a library, are as for a Case (case.py). In their text,
    {axis} is the setting's axis, {rows}, {columns} and {size} its lengths, and {T} its type.

    Any other keyword is an input, as a function of the setting. The default is one matrix, `a`.

    label: tells apart several recipes for one operation.
    types: those to time. The first is the base's, and only it is timed in the other settings.
    gradient: the inputs to differentiate by, as a string of their names.
    strided: the inputs that take every other element of their rows in that setting. By default
        they are those of the setting's type.
    scales: whether the operation is timed from memory too.
    is_view: it touches no element, so it is timed once, as a small call.
    streams: whether from memory it should be bound by the bandwidth.
    flops: a function of the setting.
    slack: a factor on the tolerance, for a result that is badly conditioned.
    """

    def __init__(
        self,
        operation,
        way,
        *,
        label="",
        types=NUMBERS,
        gradient="a",
        strided=None,
        scales=True,
        is_view=False,
        streams=False,
        flops=None,
        slack=1,
        check=None,
        **others,
    ):
        self.operation, self.label, self.types = operation, label, types
        self.gradient, self.strided, self.scales = gradient, strided, scales
        self.is_view, self.streams, self.flops = is_view, streams, flops
        self.slack, self.check = slack, check
        self.ways = dict.fromkeys(("ours", "numpy", "torch", "jax"), way)
        self.ways |= {name: others.pop(name) for name in LIBRARIES if name in others}
        self.inputs = others or {"a": Setting.signed}

    @property
    def has_axis(self):
        return "{axis}" in getattr(self.ways["ours"], "text", self.ways["ours"])

    def applies(self, setting):
        if setting == SETTINGS[0] or self.is_view:
            return setting == SETTINGS[0]
        return (
            (setting.dtype is None or setting.dtype in self.types[1:])
            and (setting.axis == -1 or self.has_axis)
            and (not setting.is_strided or self.strided != "")
            and (not setting.backward or self.gradient != "")
            and (not setting.in_memory or self.scales)
        )

    def _name(self, setting):
        dtype = self.types[0] if self.types[0] != "f32" and setting.dtype is None else ""
        title = " ".join(filter(None, [self.operation, self.label]))
        return f"{title} [{', '.join(filter(None, [dtype, setting.name])) or 'f32'}]"

    def _ways(self, setting):
        rows, columns = setting.shape
        dtype = "xp.bool" if setting.dtype == "bool" else setting.dtype
        words = {"axis": setting.axis, "rows": rows, "columns": columns, "size": setting.size}
        ways = {name: way and way.format(T=dtype, **words) for name, way in self.ways.items()}
        # numexpr's threads pay only for long arrays, and NumPy has no bf16 of its own.
        if not setting.in_memory:
            ways["numexpr"] = None
        if setting.backward or setting.dtype == "bf16":
            ways["numpy"] = None
        if setting.backward:
            return {name: way and with_backward(way, self.gradient) for name, way in ways.items()}
        return ways

    def _inputs(self, setting):
        inputs = {name: make(setting) for name, make in self.inputs.items()}
        assert all(isinstance(each, Input) for each in inputs.values())
        for name, each in inputs.items() if setting.is_strided else []:
            if each.dtype == setting.dtype if self.strided is None else name in self.strided:
                inputs[name] = _strided(each)
        return inputs

    def case(self, setting, shape=None):
        """Gives None if the setting doesn't apply."""
        if not self.applies(setting):
            return None
        name = self._name(setting)
        full = replace(setting, dtype=setting.dtype or self.types[0], shape=shape or setting.shape)
        ways = self._ways(full)
        flops = self.flops and self.flops(full) * (3 if setting.backward else 1)
        case = Case(
            name,
            None,
            tolerance=TOLERANCES.get(full.dtype, 1e-6) * self.slack,
            check=self.check,
            floor=0.8,
            flops=flops,
            large=not self.is_view,
            one_thread=False,
            **ways,
            **{"c": None} | self._inputs(full),
        )
        twin = SETTINGS[0] if setting.axis == -1 else SETTINGS[1]
        in_cache = self._name(twin) if setting.in_memory else None
        case.origin = Origin(self, setting, in_cache)
        return case


@dataclass(frozen=True)
class Origin:
    """What a generated case was made from."""

    recipe: Recipe
    setting: Setting
    # For a case from memory, the name of the same case in cache.
    in_cache: str | None
