"""The operations' declarations, and the GIR's description of their public functions."""

import json
import os
import runpy
from pathlib import Path

_LIBRARY = Path(os.environ["GTENSOR_BUILD_DIR"]) / "tensor-glib"
_READER = runpy.run_path(str(Path(__file__).parents[2] / "build-aux/generators/gir.py"))

# By name, as build-aux/declarations.py describes them.
DECLARATIONS = {
    each["name"]: each for each in json.loads((_LIBRARY / "declarations.json").read_text())
}
GIR = _READER["Namespace"](_LIBRARY / "GTensor-1.0.gir")
# The functions of Tensor that have a declaration, by name.
FUNCTIONS = {
    each.name: each for each in GIR.classes["Tensor"].functions if "operation" in each.attributes
}
