"""Values nested in tuples, lists and dicts, taken apart and put together again, at any depth."""

from collections.abc import Iterator
from typing import Any

# The items in post-order: None for a leaf, and for a container its class, length and keys. That of
# `[x, {"k": y}]` is `(None, None, (dict, 1, ("k",)), (list, 2, ()))`.
Structure = tuple[tuple[type, int, tuple[Any, ...]] | None, ...]


def _is_branch(item: Any) -> bool:
    kind = type(item)
    if kind is tuple or kind is list or isinstance(item, dict):
        return True
    return isinstance(item, tuple) and hasattr(kind, "_make")


def flatten(tree: Any, leaves: list[Any]) -> Structure:
    """Appends the leaves, and gives the structure that `rebuild` takes."""
    structure: list[Any] = []
    items = iter((tree,))
    # The containers being walked, by `id`, each with the iterator of the container around it.
    path: dict[int, tuple[Any, Iterator[Any]]] = {}
    while True:
        for item in items:
            if _is_branch(item):
                if id(item) in path:
                    raise ValueError(f"a {type(item).__name__} contains itself")
                path[id(item)] = item, items
                items = iter(item.values() if isinstance(item, dict) else item)
                break
            leaves.append(item)
            structure.append(None)
        else:
            if not path:
                return tuple(structure)
            branch, items = path.popitem()[1]
            if isinstance(branch, dict):
                structure.append((dict, len(branch), tuple(branch)))
            else:
                structure.append((type(branch), len(branch), ()))


def rebuild(structure: Structure, leaves: Iterator[Any]) -> Any:
    built: list[Any] = []
    for branch in structure:
        if branch is None:
            built.append(next(leaves))
            continue
        kind, length, keys = branch
        start = len(built) - length
        items = zip(keys, built[start:], strict=True) if kind is dict else built[start:]
        built[start:] = [getattr(kind, "_make", kind)(items)]
    return built[0]
