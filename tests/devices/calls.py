"""The gradients' table of every public function, with its tensors on a device."""

import functools
import os
import runpy
from unittest import mock

import numpy as np
from gi.repository import GTensor

from gradients import table
from support import arrays

IS_THOROUGH = bool(os.environ.get("GTENSOR_TEST_THOROUGH"))

GROUPS = ["DIFFERENTIABLE", "WITHOUT_RULE", "CONSTANT", "DISCRETE"]
ROWS = [row for group in GROUPS for row in getattr(table, group)]

# Where memory reads as zeros, these would find no distinct value among many, as no device does.
MOCKABLE = [index for index, row in enumerate(ROWS) if not row.name.startswith("unique")]

FACTORIZATIONS = set(
    """solve inv det slogdet cholesky pinv qr eigvalsh eigh svdvals svd lstsq
matrix_rank cond polyfit""".split()
)
NORMS_OF_SINGULAR_VALUES = {
    GTensor.MatrixNorm.NUCLEAR,
    GTensor.MatrixNorm.MAX_SINGULAR_VALUE,
    GTensor.MatrixNorm.MIN_SINGULAR_VALUE,
}


@functools.cache
def rows_on(device, widest="f64"):
    """The table with its constants on a device, and `widest` in the place of f64."""
    on_cpu, named = arrays.tensor, arrays.data_type

    def tensor(values, name=widest):
        return on_cpu(values, name).to_device(device)

    def data_type(name):
        return named(widest if name == "f64" else name)

    with mock.patch.multiple(arrays, tensor=tensor, data_type=data_type):
        moved = runpy.run_path(table.__file__)
    rows = [row for group in GROUPS for row in moved[group]]
    assert [row.name for row in rows] == [row.name for row in ROWS]
    return rows


def refusal(row):
    """Words of the NOT_SUPPORTED error that a GPU must give for a row, or None."""
    if (
        row.name in FACTORIZATIONS
        or (row.name == "matrix_power" and row.arguments[1] < 0)
        or (row.name == "matrix_norm" and row.arguments[1] in NORMS_OF_SINGULAR_VALUES)
    ):
        return "doesn't factorize"
    if row.name in ("eig", "eigvals", "astype", "multiply", "evaluate") and any(
        row is each for each in table.WITHOUT_RULE
    ):
        return "lacks the type c"
    return "needs it on the CPU" if row.name == "Expression.interpret" else None


def expected_error(row, device, reads_zeros=False):
    """A context that expects the error that a row must give, or None if it must succeed."""
    if (words := refusal(row)) is not None:
        return arrays.fails("NOT_SUPPORTED", device, words)
    if reads_zeros and row.name.startswith("histogram"):
        return arrays.fails("INVALID_ARGUMENT", "edges are not two or more in rising order")
    return None


def results_and_gradients(index, values, device, widest="f64"):
    """What row `index` gives on a device, and then its gradients."""
    row = rows_on(device, widest)[index]
    if row.name == "bitcast":
        values = [each.astype(arrays.DTYPES[widest]) for each in values]
    elif row.name.startswith(("bit", "count_", "popcount")):
        values = [(3 * each).astype(np.int32) for each in values]
    inputs = [arrays.wrap(each.copy()).to_device(device) for each in values]
    differentiates = index < len(table.DIFFERENTIABLE)
    for each in inputs:
        each.set_requires_grad(differentiates or row.name == "get_grad")

    if row.name == "get_grad":
        inputs[0].sum().backward()
        return [inputs[0].grad]
    results = row(inputs)
    if row.name == "to_device":
        results = [each.to_device(device) for each in results]
    tracked = [each for each in results if differentiates and each.get_requires_grad()]
    for result in tracked[:2]:
        with_weights = np.cos(np.arange(result.size)).reshape(result.shape)
        seed = arrays.wrap(with_weights.astype(arrays.DTYPES[arrays.type_name(result)]))
        results += GTensor.Tensor.gradients(result, inputs, seed.to_device(device), True, False)
    return results
