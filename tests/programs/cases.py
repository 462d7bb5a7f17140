"""Programs whose results NumPy can state. Each takes a generator, and a device to run on."""

import numpy as np
from numpy.testing import assert_array_equal

from support.arrays import DTYPES, random_values, widen
from support.programs import declare, parse

CASES = []


def case(function):
    """It gives a program, its workgroups, its buffers, and a function that checks the results."""
    CASES.append(function)
    return function


def expecting(**expected):
    def check(results):
        for name, values in expected.items():
            assert_array_equal(widen(results[name]), values, err_msg=name)

    return check


@case
def ids(rng):
    program = parse("""
        workgroup_size 3, 2, 2
        read_write out: i64[]
        let width = n_groups(0) * group_size(0)
        let height = n_groups(1) * group_size(1)
        let at = 4 * ((global_id(2) * height + global_id(1)) * width + global_id(0))
        out[at] = 100 * local_id(2) + 10 * local_id(1) + local_id(0)
        out[at + 1] = 100 * group_id(2) + 10 * group_id(1) + group_id(0)
        out[at + 2] = 100 * n_groups(2) + 10 * n_groups(1) + n_groups(0)
        out[at + 3] = 100 * group_size(2) + 10 * group_size(1) + group_size(0)
    """)
    z, y, x = np.indices((2 * 9, 2 * 5, 3 * 7))
    local, group = 100 * (z % 2) + 10 * (y % 2) + x % 3, 100 * (z // 2) + 10 * (y // 2) + x // 3
    expected = np.stack(np.broadcast_arrays(local, group, 957, 223), -1)
    return program, [7, 5, 9], {"out": np.zeros_like(expected)}, expecting(out=expected)


@case
def out_of_range(rng):
    places = np.array([-1, 0, 4, 5, 2**31, 2**32 + 1, 2**61 + 2, -(2**63), 2**63 - 1, -5, 3])
    buffers = {
        "places": places,
        "x": np.arange(1.0, 6),
        "empty": np.zeros(0),
        "out_loaded": np.full((4, len(places)), 9.0),
        "out_stored": np.zeros(5, np.int16),
        "out_added": np.full(5, 7),
        "out_empty": np.zeros(0, np.int32),
    }
    program = parse(f"""{declare(**buffers)}workgroup tile: f64[5]
let n = len(places)
let i = global_id(0)
let place = places[i] if i < n else -1
tile[place] = 2 * x[place]
barrier()
if i >= n: return
out_loaded[i] = x[place] + empty[0] + len(empty)
out_loaded[n + i] = tile[ui64(place)]
out_loaded[2 * n + i] = x[i8(-1)] + x[ui8(255)] + x[ui32(4)]
out_stored[place] = 1
out_empty[0] = 1
let old = atomic_add(out_added[place], 1)
out_loaded[3 * n + i] = old
""")
    values = np.array([0, 1, 5, 0, 0, 0, 0, 0, 0, 0, 4])
    loaded = [values, 2 * values, [5] * len(places), 7 * (values > 0)]
    hit = np.array([1, 0, 0, 1, 1])
    return program, 1, buffers, expecting(out_loaded=loaded, out_stored=hit, out_added=7 + hit)


@case
def ranges_never_overflow(rng):
    names = ["i8", "ui8", "i64", "ui64"]
    buffers, expected, body = {}, {}, "let i = global_id(0)\n"
    for name in names:
        low, high = int(np.iinfo(DTYPES[name]).min), int(np.iinfo(DTYPES[name]).max)
        ends = [low, low + 1, 0, 1, 5, high - 5, high - 1, high]
        steps = [0, 1, 2, 3, high // 2, high] + [-1, -3, low, low // 2] * (low < 0)
        triples = [(a, b, c) for a in ends for b in ends for c in steps]
        runs = [list(range(*triple)[:6]) if triple[2] else [] for triple in triples]
        buffers[f"in_{name}"] = np.array(triples, DTYPES[name])
        buffers[f"out_{name}"] = np.full((len(runs), 6), 99, DTYPES[name])
        expected[f"out_{name}"] = np.array([[*run, *[99] * 6][:6] for run in runs], DTYPES[name])
        body += f"""var n_{name} = 0
for k in range(in_{name}[3 * i], in_{name}[3 * i + 1], in_{name}[3 * i + 2]):
    out_{name}[6 * i + n_{name}] = k
    n_{name} += 1
    if n_{name} == 6: break
"""
    return parse(declare(**buffers) + body), 10, buffers, expecting(**expected)


@case
def a_range_is_fixed_at_its_start(rng):
    program = parse("""
        workgroup_size 1
        read_write out: i32[]
        var stop = 4
        for k in range(stop):
            stop += 1
            out[0] += 1
        for k in range(out[0]): out[0] += 10
        for k in range(i8(120), i8(127), 5): out[1] += k
        for k in range(3, -4, -3): out[2] = 10 * out[2] + abs(k)
        out[3] = stop
    """)
    return program, 1, {"out": np.zeros(4, np.int32)}, expecting(out=[44, 245, 303, 8])


@case
def loads_see_earlier_stores(rng):
    program = parse("""
        workgroup_size 2
        read_write x: i32[]
        read_write out: i32[]
        workgroup tile: i32[2]
        let i = local_id(0)
        let a = x[i]
        x[i] = a + 1
        let b = x[i]
        atomic_add(x[i], 10)
        let c = x[i]
        if i == 0: x[i] = 50
        let d = x[i]
        let e = tile[1 - i]
        barrier()
        tile[i] = d
        barrier()
        var total = tile[1 - i] - e
        for k in range(2):
            total += x[i]
            x[i] = 0
        out[5 * i] = a; out[5 * i + 1] = b; out[5 * i + 2] = c; out[5 * i + 3] = d
        out[5 * i + 4] = total
    """)
    buffers = {"x": np.int32([1, 2]), "out": np.zeros(10, np.int32)}
    return program, 1, buffers, expecting(out=[1, 2, 12, 50, 63, 2, 3, 13, 13, 63], x=[0, 0])


@case
def atomics(rng):
    updates = {"add": np.add, "min": np.minimum, "max": np.maximum}
    bitwise = {"and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor}
    keys = rng.integers(0, 40, 192)
    buffers, expected, tiles, body, ending = {"keys": keys}, {}, "", "", ""
    for name in ["i32", "ui32", "i64", "ui64", "f32", "f64"]:
        functions = updates if name[0] == "f" else updates | bitwise
        values = random_values(rng, name, 192)
        if name[0] == "f":
            # Whole multiples of the least subnormal add up exactly, in any order.
            unit = np.where(keys < 20, 1, np.finfo(values.dtype).smallest_subnormal)
            values = (rng.integers(-99, 99, 192) * unit).astype(values.dtype)
            values[0] = np.nan
        start = np.zeros((2, len(functions), 64), values.dtype)
        start[0] = 5 * (np.arange(64) < 20)
        buffers |= {f"in_{name}": values, f"out_{name}": start}
        expected[f"out_{name}"] = result = start.copy()
        tiles += f"workgroup tile_{name}: {name}[{64 * len(functions)}]\n"
        for row, (atomic, function) in enumerate(functions.items()):
            function.at(result[0, row], keys, values)
            function.at(result[1, row], keys[:64], values[:64])
            for buffer in ("out", "tile"):
                body += f"atomic_{atomic}({buffer}_{name}[{64 * row} + keys[i]], in_{name}[i])\n"
            at = 64 * (len(functions) + row)
            ending += f"if i < 64: out_{name}[{at} + i] = tile_{name}[{64 * row} + i]\n"
    text = f"{declare(**buffers)}{tiles}let i = global_id(0)\n{body}barrier()\n{ending}"
    return parse(text), 3, buffers, expecting(**expected)


@case
def atomics_give_the_old_value(rng):
    program = parse("""
        read_write cells: i32[]
        read_write wide: ui64[]
        read_write real: f32[]
        read_write out: f64[]
        let i = global_id(0)
        let ticket = atomic_add(cells[0], 1)
        let holder = atomic_compare_exchange(cells[1], 0, i + 1)
        var wide_holder: ui64 = 0
        wide_holder = atomic_compare_exchange(wide[0], 1 << 40, i + 1)
        let last = atomic_exchange(real[0], i + 1)
        let total = atomic_add(real[1], 0.5)
        out[i] = ticket; out[128 + i] = holder; out[256 + i] = wide_holder
        out[384 + i] = last; out[512 + i] = total
    """)
    buffers = {"cells": np.int32([0, 0]), "wide": np.uint64([2**40]), "real": np.float32([0, 0])}

    def check(results):
        tickets, holders, wide_holders, lasts, totals = results["out"]
        assert sorted(tickets) == sorted(2 * totals) == list(range(128))
        for seen, start, end in [
            (holders, 0, results["cells"][1]),
            (wide_holders, 2**40, results["wide"][0]),
        ]:
            assert_array_equal(seen, np.where(np.arange(1, 129) == end, start, end))
        assert sorted([*lasts, results["real"][0]]) == list(range(129))

    return program, 2, buffers | {"out": np.zeros((5, 128))}, check


@case
def tiled_product(rng):
    program = parse("""
        workgroup_size 4, 4
        read a: i32[]
        read b: i32[]
        read_write out: i32[]
        uniform depth: i32
        workgroup left: i32[16]
        workgroup right: i32[16]
        let width = len(b) // depth
        let x = local_id(0)
        let y = local_id(1)
        var total: i32 = 0
        for start in range(0, depth, 4):
            left[4 * y + x] = a[global_id(1) * depth + start + x] if start + x < depth else 0
            right[4 * y + x] = b[(start + y) * width + global_id(0)]
            barrier()
            for k in range(4):
                total += left[4 * y + k] * right[4 * k + x]
            barrier()
        if global_id(0) < width:
            out[global_id(1) * width + global_id(0)] = total
    """)
    a, b = random_values(rng, "i32", (9, 14)), random_values(rng, "i32", (14, 7))
    buffers = {"a": a, "b": b, "out": np.zeros((9, 7), np.int32), "depth": 14}
    return program, [2, 3], buffers, expecting(out=a @ b)


@case
def rounding(rng):
    program = parse("""
        read x: f32[]
        read h: f16[]
        read_write out: f32[]
        let i = global_id(0)
        out[i] = x[i] * x[i] - 1
        out[64 + i] = fma(x[i], x[i], -1)
        let wide = h[i] * h[i]
        var narrow = h[i] * h[i]
        let typed: f16 = h[i] * h[i]
        out[128 + i] = wide - 1
        out[192 + i] = narrow - 1
        out[256 + i] = typed - 1
        out[320 + i] = x[i] / 3
    """)
    x = rng.uniform(1, 1.1, 64).astype(np.float32)
    h = x.astype(np.float16)
    fused = (x.astype(np.float64) ** 2 - 1).astype(np.float32)
    expected = [x * x - 1, fused, widen(h) ** 2 - 1, widen(h * h) - 1, widen(h * h) - 1, x / 3]
    buffers = {"x": x, "h": h, "out": np.zeros((6, 64), np.float32)}
    return program, 1, buffers, expecting(out=expected)


@case
def constants_uniforms_and_bits(rng):
    buffers, expected, uniforms, body = {}, {}, {}, ""
    for name in list(DTYPES)[:13]:
        values = np.concatenate([random_values(rng, name, 60), np.ones(2, DTYPES[name])])
        if name in ("f32", "f64"):
            values[:8] = [0.1, -0.0, np.inf, -np.inf, np.nan, 1e-45, 7.038531e-26, 16777216]
        uniforms[f"u_{name}"] = values[-2] = values[-1] = values[9]
        buffers[f"out_{name}"], expected[f"out_{name}"] = np.zeros_like(values), widen(values)
        for index, value in enumerate(widen(values)[:60].tolist()):
            body += f"out_{name}[{index}] = {value}\n"
        twin = f"ui{8 * values.itemsize}"
        again = f"u_{name}" if name == "bool" else f"bitcast(bitcast(u_{name}, {twin}), {name})"
        body = f"uniform u_{name}: {name}\n{body}out_{name}[60] = u_{name}\n"
        body += f"out_{name}[61] = {again}\n"
    buffers["out_bits"] = np.zeros(3, np.int64)
    body += "out_bits[0] = bitcast(f32(-1), i32); out_bits[1] = bitcast(2.0, i64)\n"
    body += "out_bits[2] = bitcast(bf16(1) + bf16(0.5), ui16)\n"
    expected["out_bits"] = [-0x40800000, 2**62, 0x3FC0]
    program = parse(f"workgroup_size 1\n{declare(**buffers)}{body}")
    return program, 1, buffers | uniforms, expecting(**expected)


@case
def any_byte_is_true(rng):
    buffers = {"x": np.uint8([0, 1, 2, 255]).view(bool), "out": np.zeros(4, np.int32)}
    body = (
        "let größe = global_id(0)\nlet float = x[größe]\nout[größe] = i32(float) + (float == true)"
    )
    return parse(declare(**buffers) + body), 1, buffers, expecting(out=[0, 2, 2, 2])
