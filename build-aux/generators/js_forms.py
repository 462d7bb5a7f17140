"""How JavaScript calls a function: which arguments come by position, and the names of options.

It all follows from the GIR, so a new operation needs no entry here.
"""

import re
from dataclasses import dataclass, replace

from gir import Function, Owner, Value

# Python's names for a parameter of any function. Messages use the first.
SYNONYMS = {
    "absolute": ["atol"],
    "axes": ["axis"],
    "correction": ["ddof"],
    "data_type": ["dtype"],
    "deviation": ["std"],
    "epsilon": ["eps"],
    "keep_dimensions": ["keepdims", "keepDims"],
    "learning_rate": ["lr"],
    "min_length": ["minlength"],
    "n_values": ["num"],
    "relative": ["rtol"],
    "shifts": ["shift"],
    "tolerance": ["rtol"],
}
# Those that suit only the functions whose names match.
OWN_SYNONYMS: dict[str, dict[str, list[str]]] = {
    "clip_grad_norm": {"order": ["ord"]},
    "choice": {"shape": ["size"], "weights": ["p"]},
    "cov": {"frequencies": ["fweights"], "weights": ["aweights"]},
    "polyfit": {"degree": ["deg"]},
    "clip": {"low": ["min"], "high": ["max"]},
    "diag|eye|tri[lu]": {"offset": ["k"]},
    "diff": {"order": ["n"]},
    "permute_dims": {"axes": []},
    "vector_norm.*": {"order": ["ord"]},
}
# As in NumPy, these take the type to compute in.
CASTING = re.compile(r"(nan|cumulative_)?(sum|prod|mean|std|var)")
# The twin of f is f_axes or f_decimals, which adds a parameter of that name, or f_full.
TWIN_SUFFIXES = ("axes", "decimals", "full")


@dataclass
class Parameter:
    """`value` is None for the option `dtype` of a function that has no such parameter in C."""

    name: str
    names: list[str]
    value: Value | None
    is_optional: bool

    @property
    def is_setting(self) -> bool:
        """Whether it is usual to give it by name."""
        return self.is_optional or (self.value is not None and "axis" in self.value.kind)


@dataclass
class Form:
    """`places` has the index of the parameter that each position fills."""

    parameters: list[Parameter]
    places: list[int]
    twin: Function | None = None
    casts: bool = False


def inputs_of(function: Function) -> list[Value]:
    return [p for p in function.inputs if p.name not in ("callback", "user_data", "destroy")]


def list_names(function: Function, value: Value) -> list[str]:
    synonyms = dict(SYNONYMS)
    for pattern, own in OWN_SYNONYMS.items():
        synonyms |= own if re.fullmatch(pattern, function.name) else {}
    taken = {each.name for each in function.inputs}
    camel_case = re.sub(r"_(.)", lambda match: match[1].upper(), value.name)
    others = [name for name in synonyms.get(value.name, []) if name not in taken]
    return list(dict.fromkeys([*others, value.name, camel_case]))


def takes_one(function: Function, value: Value) -> bool:
    """Whether a lone integer or name may stand for a list of one."""
    is_window = function.attributes.get("family") == "nn" and value.kind == "integers"
    is_axis = "axis" in value.kind or value.name in ("shifts", "destinations")
    if value.name == "shape":
        # Elsewhere a lone number is often another library's first setting, as in normal(0, 1).
        return function.name == "choice"
    return value.is_list and (is_window or is_axis)


def is_optional(value: Value) -> bool:
    """An identity matrix is square by default."""
    return value.has_default or (value.nullable and not value.is_list) or value.name == "n_columns"


def list_parameters(function: Function) -> list[Parameter]:
    return [
        Parameter(p.name, list_names(function, p), p, is_optional(p)) for p in inputs_of(function)
    ]


def find_twin(owner: Owner, function: Function) -> Function | None:
    """The operation that takes all that `function` does, perhaps as lists, and more."""
    for suffix in TWIN_SUFFIXES:
        for each in owner.functions:
            if each.name == f"{function.name}_{suffix}" and "operation" in each.attributes:
                names = {p.name for p in each.inputs} | {"full"}
                if suffix in names and all({p.name, f"{p.name}s"} & names for p in function.inputs):
                    return each
    return None


def place_twin(parameters: list[Parameter]) -> list[int]:
    """The axis comes before every setting, but after a norm's order, as in every other library.

    If a setting had to make way, no more come by position: x.std(0, true) means `unbiased` in
    PyTorch.
    """
    suffix = next((i for i, each in enumerate(parameters) if each.name in TWIN_SUFFIXES), 0)
    before = [
        i for i, p in enumerate(parameters[:suffix]) if not p.is_optional or p.name == "order"
    ]
    return [*before, *range(suffix, len(parameters) if len(before) == suffix else suffix + 1)]


def find_form(owner: Owner, function: Function) -> Form:
    twin = find_twin(owner, function)
    parameters = list_parameters(twin or function)
    form = Form(parameters, place_twin(parameters) if twin else list(range(len(parameters))), twin)
    for each in parameters:
        each.is_optional |= twin is not None and each.name in TWIN_SUFFIXES
        # A vector needs no axis.
        each.is_optional |= owner.name == "Tensor" and function.is_method and each.name == "axis"
    if owner.name == "Tensor" and CASTING.fullmatch(function.name):
        parameters.append(Parameter("data_type", ["dtype"], None, is_optional=True))
        form.casts = True
    return form


def find_axis_first(form: Form) -> list[Form]:
    """The further form of a reduction that starts with a tensor: see joinTwins in twins.js."""
    names = [each.name for each in form.parameters]
    first = form.parameters[0].value if form.twin and "axes" in names else None
    if first is None or first.type != "Tensor":
        return []
    named = [replace(form.parameters[0], is_optional=True), *form.parameters[1:]]
    return [replace(form, parameters=named, places=form.places[1:])]


def find_type_last(form: Form) -> list[Form]:
    """The further forms of a function that starts with a type: see makeArranger in options.js."""
    if len(form.parameters) <= 1 or form.parameters[0].name != "data_type":
        return []
    if form.parameters[0].value is None or not form.parameters[0].value.has_default:
        return []
    forms = [replace(form, places=[*form.places[1:], 0])]
    if form.parameters[1].name == "start" and form.parameters[1].is_optional:
        forms += [replace(form, places=[2]), replace(form, places=[0, 2])]
    return forms
