"""Finds the names that a function reads, from its bytecode, for `snapshot.py`."""

import dis
import functools
import re
import types
from typing import NamedTuple

# Each instruction is classified as one letter, so that a regular expression can find patterns.
_READ, _CONSTANT, _COPY, _ITEM, _ADD, _APPEND, _OTHER = "rkci+a."
# `count += 1`, `counts["key"] += 1` and `log.append(...)` read a name only to add to it.
_TALLY = re.compile(r"r(?=(?:kcci)?k\+|a)")
_TAKING_APART = re.compile(r"GET_ITER|UNPACK_|_EXTEND|JUMP\w*_IF_|BINARY_OP @")


class Reads(NamedTuple):
    # Variables and attributes.
    names: frozenset[str]
    # Each name with the one that is read just before it: for an attribute, what it is taken from.
    pairs: frozenset[tuple[str, str]]
    # Whether it indexes, iterates, branches or multiplies matrices: all may read an array.
    takes_apart: bool
    # Names that are only counted up or appended to, and so can't affect the result.
    tallies: frozenset[str]
    imports: bool


def _classify(instruction: dis.Instruction) -> str:
    name, text = instruction.opname, instruction.argrepr
    if name in ("LOAD_ATTR", "LOAD_METHOD") and instruction.argval == "append":
        return _APPEND
    if name in ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "LOAD_GLOBAL", "LOAD_DEREF"):
        return _READ
    if name in ("LOAD_CONST", "LOAD_SMALL_INT"):
        return _CONSTANT
    if name in ("BINARY_SUBSCR", "BINARY_SLICE") or (name, text) == ("BINARY_OP", "[]"):
        return _ITEM
    return _ADD if (name, text) == ("BINARY_OP", "+=") else _COPY if name == "COPY" else _OTHER


@functools.lru_cache(256)
def find_reads(code: types.CodeType) -> Reads:
    """Includes what the functions that are defined inside it read."""
    instructions = list(dis.get_instructions(code))
    letters = "".join(map(_classify, instructions))
    tallying = {match.start() for match in _TALLY.finditer(letters)}
    inner = [find_reads(each) for each in code.co_consts if isinstance(each, types.CodeType)]

    names: set[str] = set().union(*(each.names for each in inner))
    tallies: set[str] = set().union(*(each.tallies for each in inner))
    for place, instruction in enumerate(instructions):
        if letters[place] in (_READ, _APPEND):
            (tallies if place in tallying else names).add(instruction.argval)
    pairs = frozenset(
        (instructions[place - 1].argval if letters[place - 1] == _READ else "", each.argval)
        for place, each in enumerate(instructions)
        if letters[place] == _READ
    )
    listing = " ".join(f"{each.opname} {each.argrepr}" for each in instructions)
    takes_apart = _ITEM in letters or _TAKING_APART.search(listing) is not None
    return Reads(
        frozenset(names),
        pairs.union(*(each.pairs for each in inner)),
        takes_apart or any(each.takes_apart for each in inner),
        frozenset(tallies - names),
        "IMPORT_NAME" in listing or any(each.imports for each in inner),
    )
