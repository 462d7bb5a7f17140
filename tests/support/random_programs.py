"""Seeded random programs that are free of races, and a way to run them as plain Python."""

import math
import re

import numpy as np

from .arrays import DTYPES, random_values
from .programs import HEADER

TYPES = ["i8", "ui16", "i32", "ui32", "i64", "f32"]
ATOMICS = {"add": np.add, "min": np.minimum, "max": np.maximum, "xor": np.bitwise_xor}
# The elements of each output that one invocation has to itself.
N_SLOTS = 4
N_INPUTS = 23
N_COUNTERS = 5


class Generator:
    def __init__(self, rng):
        self.rng = rng
        self.size = [int(n) for n in rng.choice([[8, 1], [3, 2], [1, 1], [13, 1], [4, 4]])]
        self.lines = []
        self.n_names = 0
        # These three are cut back as blocks end.
        self.values = []
        self.variables = []
        self.earlier = []
        self.has_returned = False

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def pick_typed(self, entries, name):
        choices = [text for text, kind in entries if kind == name]
        return self.pick(choices) if choices else None

    def new_name(self):
        self.n_names += 1
        return f"v{self.n_names}"

    def own_index(self, depth):
        slot = self.rng.integers(N_SLOTS) if depth <= 0 else f"({self.value('i64', 0)} & 3)"
        return f"first + {slot}"

    def leaf(self, name, depth):
        draw = self.rng.random()
        if draw < 0.45 and (text := self.pick_typed(self.values, name)):
            return text
        if draw < 0.6:
            return f"out_{name}[{self.own_index(0)}]"
        if draw < 0.7:
            return f"{name}({self.pick([0, 1, 2, 3, 100, -1])})"
        index = (
            f"{self.value('i32', depth - 1)} % 30 - 3" if depth > 0 else self.pick(["me", "lane"])
        )
        return f"in_{name}[{index}]"

    def operation(self, name, depth):
        a, b = self.value(name, depth - 1), self.value(name, depth - 1)
        symbols = "+ - *" if name == "f32" else "+ - * // % & | ^ << >>"
        draw = self.rng.random()
        if draw < 0.55:
            return f"({a} {self.pick(symbols.split())} {b})"
        if draw < 0.65:
            return f"{self.pick(['minimum', 'maximum'])}({a}, {b})"
        if draw < 0.75:
            return f"({a} if {self.condition(depth - 1)} else {b})"
        if draw < 0.85:
            return self.pick([f"(-{a})", f"abs({a})", f"({a} * 1)", f"({a} + 0)"])
        return f"{name}({self.value(self.pick(TYPES), depth - 1)})"

    def value(self, name, depth=2):
        """Often an earlier one, which stores and assignments may have changed since."""
        if self.rng.random() < 0.25 and (text := self.pick_typed(self.earlier[-30:], name)):
            return text
        is_leaf = depth <= 0 or self.rng.random() < 0.25
        text = self.leaf(name, depth) if is_leaf else self.operation(name, depth)
        if len(text) < 100:
            self.earlier.append((text, name))
        return text

    def condition(self, depth=1):
        name = self.pick(TYPES)
        symbol = self.pick(["<", "<=", "!=", ">", ">="])
        text = f"{self.value(name, depth)} {symbol} {self.value(name, 0)}"
        return f"({text} {self.pick(['and', 'or'])} not {self.condition(0)})" if depth > 1 else text

    def add(self, depth, text):
        self.lines.append("    " * depth + text)

    def add_simple(self, depth):
        name, draw = self.pick(TYPES), self.rng.random()
        value = self.value(name)
        if draw < 0.3:
            word, new = self.pick(["let", "var", "var"]), self.new_name()
            self.add(depth, f"{word} {new} = {value}")
            self.values.append((new, name))
            self.variables += [(new, name)] * (word == "var")
        elif draw < 0.6 and self.variables:
            variable, name = self.pick(self.variables)
            self.add(depth, f"{variable} {self.pick(['=', '+=', '-='])} {self.value(name)}")
        elif draw < 0.9:
            index = self.own_index(self.rng.integers(2))
            self.add(depth, f"out_{name}[{index}] {self.pick(['=', '+=', '+='])} {value}")
        else:
            atomic, index = self.pick(list(ATOMICS)), self.new_name()
            self.add(depth, f"let {index} = {self.value('i32', 1)} % 7 - 1")
            self.add(depth, f"atomic_{atomic}(out_{atomic}[{index}], {self.value('i32')})")

    def add_exchange(self, depth):
        new = self.new_name()
        self.add(depth, f"tile[lane] += {self.value('i32')}")
        self.add(depth, "barrier()")
        self.add(depth, f"let {new} = tile[{self.value('i32', 1)} & 15]")
        self.add(depth, "barrier()")
        self.values.append((new, "i32"))

    def add_if(self, depth, is_uniform, exits):
        is_uniform = is_uniform and self.rng.random() < 0.4
        for word in self.pick([["if"], ["if", "else"], ["if", "elif", "else"]]):
            shared = self.pick(["group_id(0) % 2 == 0", "count > 2", "in_i32[group_id(1)] < 0"])
            condition = shared if is_uniform else self.condition(self.rng.integers(1, 3))
            self.add(depth, "else:" if word == "else" else f"{word} {condition}:")
            self.add_block(depth + 1, is_uniform, exits)

    def add_loop(self, depth, is_uniform, exits):
        is_uniform = is_uniform and self.rng.random() < 0.5
        counter = self.new_name()
        if is_uniform:
            bounds = self.pick(["2", "count", "group_id(0), 3", "count, 0, -2"])
        else:
            a, b, c = (f"({self.value('i64', 1)} & 3)" for _ in range(3))
            bounds = self.pick([a, f"{a}, 4", f"{a} + 2, {b}, -1", f"{a}, {b}, {c} - 2"])
        self.add(depth, f"for {counter} in range({bounds}):")
        exits = [] if is_uniform else ["break", "continue", *(set(exits) & {"return"})]
        self.add_block(depth + 1, is_uniform, exits, [(counter, "i64")])

    def add_block(self, depth, is_uniform, exits, values=(), length=None):
        """It may have barriers if it `is_uniform`, and may be left early by one of `exits`."""
        lists = self.values, self.variables, self.earlier
        lengths = [len(each) for each in lists]
        self.values += values
        for _ in range(length or self.rng.integers(1, 5)):
            draw = self.rng.random()
            if draw < 0.15 and depth < 3:
                self.add_if(depth, is_uniform, exits)
            elif draw < 0.27 and depth < 3:
                self.add_loop(depth, is_uniform, exits)
            elif draw < 0.37 and is_uniform:
                self.add_exchange(depth)
            elif draw < 0.42 and exits:
                self.add(depth, f"if {self.condition()}: {self.pick(exits)}")
            else:
                self.add_simple(depth)
        for variable, name in self.variables[lengths[1] :]:
            self.add(depth, f"out_{name}[{self.own_index(0)}] += {variable}")
        for each, kept in zip(lists, lengths, strict=True):
            del each[kept:]


class RandomProgram:
    def __init__(self, rng, length=12):
        generator = Generator(rng)
        generator.add_block(0, True, [], length=length)
        generator.add_block(0, False, ["return"], length=length // 2)
        self.size = [*generator.size, 1]
        self.n_groups = [int(rng.integers(1, 4)), int(rng.integers(1, 3)), 1]
        self.group_size = math.prod(self.size)
        self.body = "\n".join(
            [
                "let lane = local_id(1) * group_size(0) + local_id(0)",
                "let me = global_id(1) * n_groups(0) * group_size(0) + global_id(0)",
                f"let first = {N_SLOTS} * me",
                *generator.lines,
            ]
        )
        self.buffers = {"count": np.int64(rng.integers(5))}
        self.text = f"{HEADER}workgroup_size {self.size[0]}, {self.size[1]}\nuniform count: i64\n"
        self.text += f"workgroup tile: i32[{self.group_size}]\n"
        n_outputs = N_SLOTS * self.group_size * math.prod(self.n_groups)
        for name in TYPES:
            self.add_buffer("read", f"in_{name}", name, random_values(rng, name, N_INPUTS))
            values = random_values(rng, name, n_outputs, special=False)
            self.add_buffer("read_write", f"out_{name}", name, values)
        for atomic in ATOMICS:
            self.add_buffer("read_write", f"out_{atomic}", "i32", np.zeros(N_COUNTERS, np.int32))
        self.text += self.body

    def add_buffer(self, kind, name, type_name, values):
        self.text += f"{kind} {name}: {type_name}[]\n"
        self.buffers[name] = values

    def run_in_python(self):
        """Each invocation is a generator over NumPy's scalars, which yields at a barrier."""
        code = re.sub(r"^( *)(let|var) ", r"\1", self.body, flags=re.MULTILINE)
        code = re.sub(r"atomic_(\w+)\((\w+)\[(\w+)\]", r"\2.update('\1', \3", code)
        lines = [*code.replace("barrier()", "yield").splitlines(), "yield"]
        scope = {name: Buffer(array) for name, array in self.buffers.items() if name != "count"}
        scope |= {name: converter(DTYPES[name]) for name in TYPES}
        scope |= {"count": self.buffers["count"], "minimum": np.minimum, "maximum": np.maximum}
        scope |= {"range": counting, "group_size": ids(self.size), "n_groups": ids(self.n_groups)}
        head = "def invocation(tile, global_id, local_id, group_id):\n    "
        exec(head + "\n    ".join(lines), scope)

        for group in np.ndindex(*self.n_groups):
            tile = Buffer(np.zeros(self.group_size, np.int32))
            running = [
                scope["invocation"](
                    tile, ids(np.multiply(group, self.size) + local), ids(local), ids(group)
                )
                for local in np.ndindex(*self.size)
            ]
            while running:
                running = [each for each in running if next(each, False) is None]
        return {name: scope[name].array for name in self.buffers if name.startswith("out")}


class Buffer:
    def __init__(self, array):
        self.array = array.copy()

    def __getitem__(self, index):
        return self.array[index] if 0 <= index < len(self.array) else self.array.dtype.type(0)

    def __setitem__(self, index, value):
        assert value.dtype == self.array.dtype
        if 0 <= index < len(self.array):
            self.array[index] = value

    def update(self, name, index, value):
        self[index] = ATOMICS[name](self[index], value)


def converter(dtype):
    def convert(value):
        if dtype.kind == "f" or not isinstance(value, np.floating):
            return np.asarray(value).astype(dtype)[()]
        limits = np.iinfo(dtype)
        return dtype.type(
            0 if np.isnan(value) else int(min(max(float(value), limits.min), limits.max))
        )

    return convert


def ids(values):
    return lambda axis: np.int64(values[axis])


def counting(*bounds):
    return [] if bounds[2:] == (0,) else map(np.int64, range(*bounds))
