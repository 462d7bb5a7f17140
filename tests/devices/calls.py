"""The gradients' table of every public function, with its tensors on a device."""

import functools
import runpy
from unittest import mock

import numpy as np
from gi.repository import GTensor

from gradients import table
from support import arrays

GROUPS = ["DIFFERENTIABLE", "WITHOUT_RULE", "CONSTANT", "DISCRETE"]
ROWS = [row for group in GROUPS for row in getattr(table, group)]

FACTORIZATIONS = set(
    """solve inv det slogdet cholesky pinv qr eigvalsh eigh svdvals svd eig eigvals
lstsq matrix_rank""".split()
)


@functools.cache
def rows_on(device):
    on_cpu = arrays.tensor
    with mock.patch.object(arrays, "tensor", lambda *given: on_cpu(*given).to_device(device)):
        moved = runpy.run_path(table.__file__)
    return [row for group in GROUPS for row in moved[group]]


def may_refuse(row):
    """Whether the call factorizes a matrix, makes complex numbers, or is the CPU's interpreter."""
    some_arguments = {"matrix_power", "matrix_norm", "Expression.interpret"}
    is_complex = any(row is each for each in table.WITHOUT_RULE[-4:]) and row.name != "bitcast"
    return row.name in FACTORIZATIONS | some_arguments or is_complex


def results_and_gradients(index, values, device):
    """What row `index` gives on a device, and then its gradients."""
    row = ROWS[index] if device == "cpu" else rows_on(device)[index]
    if row.name.startswith(("bit", "count_", "popcount")) and row.name != "bitcast":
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
