"""The cases that are made from the operations' declarations.

A *recipe* (recipe.py) says how to call one operation in each library. derived.py works one out from
a declaration where it can, and the other modules hold those that are written by hand. Each recipe
gives a case for every *setting* that applies to it: a type, a size, an axis, strides or a gradient.
"""

import functools

from benchmarks.generated import arrays, curves, derived, elementwise, layers, linalg, reductions
from benchmarks.generated.recipe import SETTINGS
from support.declarations import DECLARATIONS

WRITTEN = [
    recipe
    for module in (arrays, curves, elementwise, layers, linalg, reductions)
    for recipe in module.RECIPES
]

# The operations that have no case, and why.
REASONS = {
    **dict.fromkeys(["rename", "rename_axis", "align_to"], "the peers have no names for axes"),
    "bit_reverse": "no peer has it",
    "count_trailing_zeros": "no peer has it",
    "to_device": "the peers run on the CPU here; --device times a GPU",
}


def recipes(name):
    """Those written for an operation, or else the one that its declaration implies, if any."""
    if name in REASONS:
        return []
    written = [recipe for recipe in WRITTEN if recipe.operation == name]
    return written or derived.recipes(DECLARATIONS[name])


def family_of(name):
    """The folder of its declaration, but the elementary functions are a family apart."""
    return "ops/functions" if derived.is_elementary(name) else DECLARATIONS[name]["family"]


FAMILIES = sorted({family_of(name) for name in DECLARATIONS})


@functools.cache
def load(family):
    """Cases of one setting are together, since they mostly share their inputs."""
    found = [each for name in DECLARATIONS if family_of(name) == family for each in recipes(name)]
    return [case for setting in SETTINGS for each in found if (case := each.case(setting))]
