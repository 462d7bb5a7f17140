"""The families of cases: one for each module here, and those that are generated."""

import importlib
import pkgutil

from benchmarks import generated

WRITTEN = sorted(module.name for module in pkgutil.iter_modules(__path__))
FAMILIES = [*WRITTEN, *generated.FAMILIES]
GROUPS = {"written": WRITTEN, "generated": generated.FAMILIES}


def load(family):
    if family in generated.FAMILIES:
        return generated.load(family)
    return importlib.import_module(f"{__name__}.{family}").CASES


def find(family, name):
    return next(case for case in load(family) if case.name == name)


def select(words):
    """Gives (family, case) for each group, family, operation, case, or part of cases' names."""
    everything = [(family, case) for family in FAMILIES for case in load(family)]
    chosen = set()
    for word in words:
        found = [
            case
            for family, case in everything
            if family in GROUPS.get(word, [word])
            or word in (case.name, case.origin and case.origin.recipe.operation)
        ]
        found = found or [case for _, case in everything if word in case.name]
        if not found:
            raise LookupError(f"no case matches {word!r}; the families are {', '.join(FAMILIES)}")
        chosen.update(found)
    return [(family, case) for family, case in everything if case in chosen or not words]
