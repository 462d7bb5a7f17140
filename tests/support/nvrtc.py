"""NVIDIA's compiler, which needs no GPU."""

import ctypes
import functools

import pytest


@functools.cache
def load():
    for name in ("libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"):
        try:
            return ctypes.CDLL(name)
        except OSError:
            continue
    return None


def fetch(nvrtc, program, what):
    size = ctypes.c_size_t()
    getattr(nvrtc, f"nvrtcGet{what}Size")(program, ctypes.byref(size))
    text = ctypes.create_string_buffer(size.value)
    getattr(nvrtc, f"nvrtcGet{what}")(program, text)
    return text.value.decode()


def compile_to_ptx(source):
    """Skips the test where NVRTC isn't on the library path."""
    if (nvrtc := load()) is None:
        pytest.skip("NVRTC is not installed")
    program = ctypes.c_void_p()
    assert (
        nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), None, 0, None, None) == 0
    )
    try:
        status = nvrtc.nvrtcCompileProgram(program, 0, None)
        assert status == 0, fetch(nvrtc, program, "ProgramLog")
        return fetch(nvrtc, program, "PTX")
    finally:
        nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
