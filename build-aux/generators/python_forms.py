"""Where Python's `gtensor` spells an operation otherwise than python_functions.py would.

A new operation needs no entry here, unless a standard fixes another signature for it.
"""

# The array API standard's and PyTorch's names, for a C function or for a parameter of any.
RENAMED = {
    "eq": "equal",
    "ne": "not_equal",
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
    "self": "x",
    "other": "x2",
    "axes": "axis",
    "data_type": "dtype",
    "epsilon": "eps",
    "keep_dimensions": "keepdims",
    "tolerance": "rtol",
}

# How a docstring spells the constants and types that C's doc comments mention.
CONSTANTS = {
    "NULL": "None",
    "TRUE": "True",
    "FALSE": "False",
    "GTensor": "Tensor",
    "GTENSOR_ERROR_LINEAR_ALGEBRA": "`LinAlgError`",
    "GTENSOR_LOSS_REDUCTION_MEAN": '"mean"',
}

# Whole signatures. `k=offset` is the C parameter `offset`, under the name `k`.
SIGNATURES = {
    "bincount": "x, /, *, weights, minlength=min_length",
    "binary_cross_entropy": "probabilities=self, target, /, *, reduction",
    "binary_cross_entropy_with_logits": "logits=self, target, /, *, reduction",
    "broadcast_to": "x, /, shape",
    "add_at": "x, key=subscript, values, /",
    "embedding": "indices=self, /, weight",
    "isclose": "x1, x2, /, rtol=relative, atol=absolute, equal_nan",
    "isin": "x1=self, x2=candidates, /, *, invert",
    "layer_norm": "x, /, weight, bias, eps, *, axis",
    "matrix_power": "x, n=exponent, /",
    "moveaxis": "x, source=sources, destination=destinations, /",
    "mse_loss": "x, target, /, *, reduction",
    "permute_dims": "x, /, axes=axes",
    "rms_norm": "x, /, weight, eps, *, axis",
    "tile": "x, repetitions=counts, /",
    "tril": "x, /, k=offset",
    "triu": "x, /, k=offset",
    "vector_norm": "x, /, *, axis, keepdims, ord=order",
}

# NumPy takes the options of these by position too, and in the same order.
BY_POSITION = {"diagonal", "flip", "put_along_axis", "take_along_axis"}

# The named tuple of an operation with several results: its class, and then its fields.
RESULTS = {
    "eig": "EigResult eigenvalues eigenvectors",
    "eigh": "EigResult eigenvalues eigenvectors",
    "lstsq": "LstsqResult solution residuals rank singular_values",
    "slogdet": "SlogdetResult sign logabsdet",
    "svd": "SVDResult U S Vh",
}

# Either operand of these may be a plain number, which yields to the other's type.
TAKE_NUMBERS = {"isclose", "isin"}

# The standard has these in its linalg extension, whatever their folder is here.
IN_LINALG = {"cross", "matrix_power", "outer"}

# These C functions are only methods. `gtensor` reaches most by another function or by brackets.
ONLY_METHODS = set(
    """arange_int64 assign cross_entropy_full detach fill gelu_tanh histogram_range
    histogram_with_edges
    index_axis linspace_complex put_masked quantiles read_at rename_axis reshape_view round_decimals
    set_element slice slice_axis split_evenly take_masked to_device transpose write_at""".split()
)
