"""Values nested in tuples, lists and dicts, taken apart and put together again."""

from collections.abc import Iterator
from typing import Any


def flatten(tree: Any, leaves: list[Any]) -> Any:
    """Appends the leaves, and gives the structure that `rebuild` takes."""
    kind = type(tree)
    if isinstance(tree, dict):
        return dict, tuple(tree), tuple([flatten(item, leaves) for item in tree.values()])
    if kind is tuple or kind is list or (isinstance(tree, tuple) and hasattr(kind, "_make")):
        return kind, None, tuple([flatten(item, leaves) for item in tree])
    leaves.append(tree)
    return None


def rebuild(structure: Any, leaves: Iterator[Any]) -> Any:
    if structure is None:
        return next(leaves)
    kind, keys, children = structure
    items = [rebuild(child, leaves) for child in children]
    if kind is dict:
        return dict(zip(keys, items, strict=True))
    return getattr(kind, "_make", kind)(items)
