"""Convolution, pooling and resizing, forward alone and with the backward pass."""

from benchmarks.case import Case, normal
from benchmarks.ways import in_either_layout, with_backward

OPTIONS = {"numpy": None, "jax": None, "c": None, "reference": "torch", "tolerance": 1e-4}


def both_ways(name, way, torch=None, flops=None, **inputs):
    ours, torch = way.replace("F.", "xp.nn."), in_either_layout(torch or way)
    gradient = "".join(inputs)
    return [
        Case(name, ours, torch=torch, flops=flops, **OPTIONS, **inputs),
        Case(
            f"{name}, and backward",
            with_backward(ours, gradient),
            torch=with_backward(torch, gradient),
            flops=flops and 3 * flops,
            **OPTIONS,
            **inputs,
        ),
    ]


def conv2d(batch, inputs, side, outputs, size, stride=1, groups=1):
    kind = "depthwise" if groups > 1 else f"{inputs} to {outputs}"
    return both_ways(
        f"conv2d {size} x {size}, {kind}, stride {stride}, {batch} x {side} x {side}",
        f"F.conv2d(a, w, b, {stride}, {size // 2}, 1, {groups})",
        flops=2 * batch * outputs * inputs // groups * (size * side // stride) ** 2
        if groups == 1
        else None,
        a=normal(batch, inputs, side, side),
        w=normal(outputs, inputs // groups, size, size),
        b=normal(outputs),
    )


CASES = [
    *conv2d(128, 16, 14, 32, 3),
    *conv2d(4, 64, 56, 64, 3),
    *conv2d(4, 3, 224, 64, 7, stride=2),
    *conv2d(8, 96, 14, 576, 1),
    *conv2d(4, 144, 56, 144, 3, groups=144),
    *both_ways(
        "conv1d 3, 80 to 384, 2 x 3000",
        "F.conv1d(a, w, None, 1, 1)",
        flops=2 * 6000 * 384 * 240,
        a=normal(2, 80, 3000),
        w=normal(384, 80, 3),
    ),
    *both_ways("max pool 3 x 3, stride 2", "F.max_pool2d(a, 3, 2, 1)", a=normal(4, 64, 112, 112)),
    *both_ways("average pool 2 x 2", "F.avg_pool2d(a, 2)", a=normal(8, 64, 56, 56)),
    *both_ways(
        "bilinear resize, 56 to 112",
        "F.resize_bilinear(a, 112)",
        "F.interpolate(a, 112, mode='bilinear')",
        a=normal(4, 64, 56, 56),
    ),
]
