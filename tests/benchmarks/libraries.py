"""Each library, set up and called as its experts would. A process makes only one of these."""

import functools

import numpy as np

from benchmarks.case import DTYPES, numpy_dtype


class Library:
    """`names` are what a case's expression can use."""

    def __init__(self, xp, version, **names):
        types = {name: getattr(xp, long, None) for name, long in DTYPES.items() if name != "bool"}
        self.xp, self.version = xp, version
        self.names = {"xp": xp, **types, **names}

    def adopt(self, array):
        """Copies an array into memory from the library's own allocator."""
        return np.array(array)

    def to_numpy(self, result):
        return np.asarray(result)

    def release_memory(self):
        pass

    def bind(self, way, inputs, views):
        """Gives a function of no arguments that runs a case."""
        inputs = take_views(inputs, views)
        if callable(way):
            return way(self.xp, **inputs)
        return eval(f"lambda: {way}", {**self.names, **inputs})


def take_views(inputs, views):
    return {name: views[name](x) if views.get(name) else x for name, x in inputs.items()}


class NumPy(Library):
    def __init__(self, n_threads):
        super().__init__(np, np.__version__, bf16=numpy_dtype("bf16"))


class Numexpr(Library):
    def __init__(self, n_threads):
        import numexpr

        numexpr.set_num_threads(n_threads)
        super().__init__(numexpr, numexpr.__version__)

    def bind(self, way, inputs, views):
        inputs = take_views(inputs, views)
        if callable(way):
            return way(self.xp, **inputs)
        # Compiled once, which spares `evaluate`'s parsing and look-ups.
        names, _ = self.xp.necompiler.getExprNames(way, {})
        signature = [(name, self.xp.necompiler.getType(inputs[name])) for name in names]
        return functools.partial(self.xp.NumExpr(way, signature), *(inputs[n] for n in names))


class Torch(Library):
    def __init__(self, n_threads):
        import torch

        torch.set_num_threads(n_threads)
        super().__init__(torch, torch.__version__, torch=torch, F=torch.nn.functional)

    def adopt(self, array):
        if array.dtype == numpy_dtype("bf16"):
            return self.xp.tensor(array.view(np.int16)).view(self.xp.bfloat16)
        return self.xp.tensor(array)

    def to_numpy(self, result):
        result = self.xp.as_tensor(result).detach()
        if result.dtype == self.xp.bfloat16:
            return result.view(self.xp.int16).numpy().view(numpy_dtype("bf16"))
        return result.numpy()


class Jax(Library):
    """It takes its number of threads from the process's affinity."""

    def __init__(self, n_threads):
        import jax

        jax.config.update("jax_platforms", "cpu")
        jax.config.update("jax_enable_x64", True)
        # Every call is waited for, so handing it to another thread would only add to its time.
        jax.config.update("jax_cpu_enable_async_dispatch", False)
        self.jax = jax
        super().__init__(jax.numpy, jax.__version__, jax=jax)

    def adopt(self, array):
        return self.xp.array(array).block_until_ready()

    def bind(self, way, inputs, views):
        if callable(way):
            program = super().bind(way, inputs, views)
            return lambda: self.jax.block_until_ready(program())

        def traced(*arrays):
            return Library.bind(self, way, dict(zip(inputs, arrays, strict=True)), views)()

        jitted, arrays = self.jax.jit(traced), tuple(inputs.values())
        if isinstance(jitted.eval_shape(*arrays), self.jax.ShapeDtypeStruct):
            return lambda: jitted(*arrays).block_until_ready()
        return lambda: self.jax.block_until_ready(jitted(*arrays))


class Ours(Library):
    def __init__(self, n_threads):
        from gi.repository import GTensor

        import gtensor

        gtensor.set_n_threads(n_threads)
        version = f"{gtensor.__version__} ({gtensor.get_instruction_set()})"
        super().__init__(gtensor, version, GTensor=GTensor, ROW_MAJOR=GTensor.Order.ROW_MAJOR)

    def adopt(self, array):
        if array.dtype == numpy_dtype("bf16"):
            return self.adopt(array.view(np.uint16)).bitcast(self.xp.bfloat16)
        return self.xp.asarray(array, copy=True)

    def to_numpy(self, result):
        result = self.xp.asarray(result)
        if result.dtype == self.xp.bfloat16:
            return np.asarray(result.bitcast(self.xp.uint16)).view(numpy_dtype("bf16"))
        return np.asarray(result)

    def release_memory(self):
        self.xp.trim_cache()


LIBRARIES = {"ours": Ours, "numpy": NumPy, "torch": Torch, "jax": Jax, "numexpr": Numexpr}
TITLES = {"numpy": "NumPy", "torch": "PyTorch", "jax": "JAX", "numexpr": "numexpr"}
