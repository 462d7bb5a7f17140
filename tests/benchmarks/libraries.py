"""Each library, set up and called as its experts would. A process makes only one of these."""

import functools
import time

import numpy as np

from benchmarks.case import DTYPES, numpy_dtype
from benchmarks.ways import Writing, as_way


def first(result):
    return first(result[0]) if isinstance(result, tuple | list) else result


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
        if callable(way):
            return way(self.xp, **take_views(inputs, views))
        way = as_way(way)
        if isinstance(way, Writing):
            names = self.names | take_views(
                inputs | {"a": self.xp.asarray(inputs["a"], copy=True)}, views
            )
            exec(f"def write():\n    {way.text}\n    return a", names)
            return names["write"]
        return self.bind_expression(way, take_views(inputs, views))

    def bind_expression(self, way, inputs):
        leaves = {name: inputs[name].detach() for name in way.gradient}
        forward = eval(f"lambda: {way.text}", self.names | inputs | leaves)
        if not leaves:
            return forward
        variables = list(leaves.values())
        for variable in variables:
            variable.requires_grad = True
        return lambda: self.gradients(first(forward()), variables)


def take_views(inputs, views):
    return {name: views[name](x) if views.get(name) else x for name, x in inputs.items()}


def fastest(functions, n_tries=5):
    def best_time(function):
        times = []
        for _ in range(n_tries):
            start = time.perf_counter()
            function()
            times.append(time.perf_counter() - start)
        return min(times)

    return min(functions, key=best_time)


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

    def gradients(self, result, variables):
        return self.xp.autograd.grad(result, variables, result.detach())

    def bind_expression(self, way, inputs):
        plain = super().bind_expression(way, inputs)
        if not way.chooses_layout or not all(x.is_contiguous() for x in inputs.values()):
            return plain
        # The inputs are converted beforehand, as in a network that is channels-last throughout.
        converted = {
            name: x.contiguous(memory_format=self.xp.channels_last) if x.ndim == 4 else x
            for name, x in inputs.items()
        }
        return fastest([plain, super().bind_expression(way, converted)])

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

        way = as_way(way)

        def traced(*arrays):
            names = self.names | take_views(dict(zip(inputs, arrays, strict=True)), views)
            if not way.gradient:
                return eval(way.text, names)
            forward = eval(f"lambda {', '.join(way.gradient)}: {way.text}", names)
            variables = [names[name] for name in way.gradient]
            result, backward = self.jax.vjp(lambda *each: first(forward(*each)), *variables)
            # The result is given too, or the compiler could drop the forward pass.
            return backward(result), result

        jitted, arrays = self.jax.jit(traced, keep_unused=True), tuple(inputs.values())
        if isinstance(jitted(*arrays), self.jax.Array):
            return lambda: jitted(*arrays).block_until_ready()
        return lambda: self.jax.block_until_ready(jitted(*arrays))


class Polars(Library):
    """It takes its number of threads from the process's affinity."""

    def __init__(self, n_threads):
        import polars

        super().__init__(polars, polars.__version__)


class PyArrow(Library):
    def __init__(self, n_threads):
        import pyarrow
        import pyarrow.csv

        pyarrow.set_cpu_count(n_threads)
        super().__init__(pyarrow, pyarrow.__version__)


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

    def gradients(self, result, variables):
        return result.gradients(variables, result.detach(), False, False)

    def release_memory(self):
        self.xp.trim_cache()


CLASSES = {
    "ours": Ours,
    "numpy": NumPy,
    "torch": Torch,
    "jax": Jax,
    "numexpr": Numexpr,
    "polars": Polars,
    "pyarrow": PyArrow,
}
TITLES = {
    "numpy": "NumPy",
    "torch": "PyTorch",
    "jax": "JAX",
    "numexpr": "numexpr",
    "polars": "polars",
    "pyarrow": "pyarrow",
}
