"""Makes PoCL act as lesser drivers do. Every OpenCL object starts with a pointer to its driver's
table of functions, and these replace entries of that table, for the library and CLBlast alike."""

import contextlib
import ctypes
import functools
import re
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p

# Each function's place in the table, as cl_khr_icd fixes it, its result and its parameters.
EVENTS = [c_uint, c_void_p, c_void_p]
FUNCTIONS = {
    "GetDeviceInfo": (3, c_int, [c_void_p, c_uint, c_size_t, c_void_p, POINTER(c_size_t)]),
    "CreateBuffer": (14, c_void_p, [c_void_p, c_uint64, c_size_t, c_void_p, POINTER(c_int)]),
    "CreateProgramWithSource": (
        26,
        c_void_p,
        [c_void_p, c_uint, POINTER(c_char_p), c_void_p, POINTER(c_int)],
    ),
    "ReleaseProgram": (29, c_int, [c_void_p]),
    "BuildProgram": (30, c_int, [c_void_p, c_uint, c_void_p, c_char_p, c_void_p, c_void_p]),
    "SetKernelArg": (38, c_int, [c_void_p, c_uint, c_size_t, c_void_p]),
    "Flush": (46, c_int, [c_void_p]),
    "EnqueueReadBuffer": (
        48,
        c_int,
        [c_void_p, c_void_p, c_uint, c_size_t, c_size_t, c_void_p, *EVENTS],
    ),
    "EnqueueNDRangeKernel": (59, c_int, [c_void_p, c_void_p, c_uint, *[c_void_p] * 3, *EVENTS]),
}

MAX_MEM_ALLOC_SIZE = 0x1010
MAX_PARAMETER_SIZE = 0x1017
SINGLE_FP_CONFIG = 0x101B
COMPILER_AVAILABLE = 0x1028
VERSION = 0x102F
EXTENSIONS = 0x1030

MEM_OBJECT_ALLOCATION_FAILURE = -4
OUT_OF_RESOURCES = -5
OUT_OF_HOST_MEMORY = -6


@functools.cache
def find_table():
    """PoCL must be the only driver, as OCL_ICD_VENDORS=pocl.icd makes it."""
    platform = c_void_p()
    assert ctypes.CDLL("libOpenCL.so.1").clGetPlatformIDs(1, ctypes.byref(platform), None) == 0
    return ctypes.cast(platform, POINTER(POINTER(c_void_p)))[0]


@contextlib.contextmanager
def replacing(name, replacement):
    """The replacement takes the function that it replaces, and then that function's arguments."""
    place, result, parameters = FUNCTIONS[name]
    kind, table = ctypes.CFUNCTYPE(result, *parameters), find_table()
    address = table[place]
    callback = kind(functools.partial(replacement, kind(address)))
    table[place] = ctypes.cast(callback, c_void_p)
    try:
        yield
    finally:
        table[place] = address


def claiming(properties):
    """The device answers with these strings and 64-bit numbers."""

    def get_info(real, device, key, room, target, size):
        if (value := properties.get(key)) is None:
            return real(device, key, room, target, size)
        data = value.encode() + b"\0" if isinstance(value, str) else bytes(c_uint64(value))
        if target:
            ctypes.memmove(target, data, min(room, len(data)))
        if size:
            size[0] = len(data)
        return 0

    return replacing("GetDeviceInfo", get_info)


# A quotient or root of floats is moved by -2 to 2 ULP, which OpenCL allows. `double` is an error.
LOOSE_ARITHMETIC = """
#define double there is no such type
static inline float perturb (float x, float a)
{
  return isnormal (x) && isnormal (4 * x)
         ? as_float (as_int (x) + (int) ((as_uint (a) * 2654435761u >> 8) % 5) - 2) : x;
}
#define LOOSELY(x, a) _Generic (x, float: perturb (x, a), default: x)
#define DIVIDE(a, b) LOOSELY ((a) / (b), a)
#define ROOT(a) LOOSELY (sqrt (a), a)
"""
OPERAND = r"(?:\(f32\) )?(?:[\w.]+(?: \([^()]*\))?|\([^()]*\))"


def loosen(source):
    source = re.sub(rf"({OPERAND}) / ({OPERAND})", r"DIVIDE (\1, \2)", source)
    # A division that the pattern has missed would be exact, and prove nothing.
    return LOOSE_ARITHMETIC + re.sub(r"\bsqrt \(", "ROOT (", source).replace(" / ", " missed ")


def rewriting(change):
    """Each kernel of the library's goes through `change` on its way to the compiler."""

    def create(real, context, count, sources, lengths, status):
        if b"gt_main" not in sources[0]:
            return real(context, count, sources, lengths, status)
        return real(context, 1, c_char_p(change(sources[0].decode()).encode()), None, status)

    return replacing("CreateProgramWithSource", create)


@contextlib.contextmanager
def computing_nothing():
    """Kernels are neither compiled nor run, and all memory reads as zeros. Gives their sources."""
    sources, programs, built = [], [], []

    def create(real, context, count, texts, lengths, status):
        sources.append(texts[0].decode())
        status[0] = 0
        if not programs:
            programs.append(real(context, 1, c_char_p(b"kernel void gt_main () {}"), None, status))
        return programs[0]

    def build(real, *arguments):
        if not built:
            built.append(real(*arguments))
        return built[0]

    def read(real, queue, memory, blocks, offset, size, target, *events):
        ctypes.memset(target, 0, size)
        return 0

    with contextlib.ExitStack() as stack:
        stack.enter_context(replacing("CreateProgramWithSource", create))
        stack.enter_context(replacing("BuildProgram", build))
        stack.enter_context(replacing("EnqueueReadBuffer", read))
        for name in ("ReleaseProgram", "SetKernelArg", "EnqueueNDRangeKernel"):
            stack.enter_context(replacing(name, lambda *_: 0))
        yield sources
