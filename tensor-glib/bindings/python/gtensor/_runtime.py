"""Threads and memory."""

import operator

from _gtensor.native import GTensor
from gtensor._classes import Scope

__all__ = [
    "__version__",
    "get_cache_limit",
    "get_cache_size",
    "get_instruction_set",
    "get_n_threads",
    "scope",
    "set_cache_limit",
    "set_n_threads",
    "trim_cache",
]

__version__ = f"{GTensor.MAJOR_VERSION}.{GTensor.MINOR_VERSION}.{GTensor.MICRO_VERSION}"


def get_n_threads() -> int:
    """Tells how many threads an operation may use."""
    return GTensor.get_n_threads()


def set_n_threads(n: int, /) -> None:
    """Sets how many threads an operation may use, or with 0 restores the default."""
    GTensor.set_n_threads(operator.index(n))


def get_instruction_set() -> str:
    """Names the CPU kernels in use."""
    return GTensor.get_instruction_set()


def get_cache_size() -> int:
    """Tells how many bytes of freed memory are kept for reuse."""
    return GTensor.get_cache_size()


def get_cache_limit() -> int:
    """Tells how many bytes of freed memory may be kept for reuse."""
    return GTensor.get_cache_limit()


def set_cache_limit(n_bytes: int, /) -> None:
    """Sets how many bytes of freed memory may be kept for reuse."""
    GTensor.set_cache_limit(operator.index(n_bytes))


def trim_cache() -> None:
    """Gives the memory that is kept for reuse back to the system."""
    GTensor.trim_cache()


def scope() -> Scope:
    """Opens a scope for a `with` block, whose end releases the tensors made in it."""
    return Scope.new()
