"""Runs the mock's kernels: CUDA source with no barrier is C, given a few definitions."""

import contextlib
import ctypes
import functools
import re
import subprocess
import tempfile
from ctypes import c_char_p, c_uint, c_void_p

PRELUDE = """#include <stdbool.h>
#define __device__
#define __global__
#define __launch_bounds__(size)
#define __float_as_uint(x) ((union { float from; unsigned to; }) { x }.to)
#define __uint_as_float(x) ((union { unsigned from; float to; }) { x }.to)
static struct { unsigned x; } blockIdx, blockDim, threadIdx;
"""

# The two instructions that the source spells in PTX.
HALF = "(union { f16 bits; _Float16 real; })"
INSTRUCTIONS = {
    r'asm \("cvt.f32.f16.*': f"wide = {HALF} {{ .bits = a }}.real;",
    r'asm \("cvt.rn.f16.f32.*': f"narrow = {HALF} {{ .real = a }}.bits;",
}

LOOP = """void run (unsigned n_groups, unsigned size, void **parameters)
{
  for (blockDim.x = size, blockIdx.x = 0; blockIdx.x < n_groups; blockIdx.x++)
    for (threadIdx.x = 0; threadIdx.x < size; threadIdx.x++)
      gt_main (%s);
}
"""


@functools.cache
def compile_kernel(source):
    parameters = re.search(r"gt_main \(([^)]*)\)", source)[1].split(",")
    types = [re.sub(r"\w+$", "", each) for each in parameters]
    arguments = ", ".join(f"*({name} *) parameters[{i}]" for i, name in enumerate(types))
    for pattern, statement in INSTRUCTIONS.items():
        source = re.sub(pattern, statement, source)
    text = PRELUDE + source.replace('extern "C"', "static") + LOOP % arguments
    with tempfile.NamedTemporaryFile(suffix=".so") as library:
        command = ["cc", "-shared", "-fPIC", "-Werror", "-o", library.name, "-xc", "-"]
        subprocess.run(command, input=text, text=True, check=True)
        return ctypes.CDLL(library.name).run


@ctypes.CFUNCTYPE(None, c_char_p, c_uint, c_uint, c_void_p)
def run_kernel(source, n_groups, size, parameters):
    compile_kernel(source.decode())(n_groups, size, c_void_p(parameters))


@contextlib.contextmanager
def running_kernels(mock):
    hook = c_void_p.in_dll(mock, "run_kernel")
    hook.value = ctypes.cast(run_kernel, c_void_p).value
    try:
        yield
    finally:
        hook.value = None
