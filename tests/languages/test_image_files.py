"""Each language reads palette indices, a stack of pages and a sharded model, and writes TIFF."""

import json

import numpy as np
import pytest
import safetensors.numpy
from PIL import Image

from languages.programs import run_program

PYTHON = """
import gtensor as gt
gt.save("labels.npy", gt.load("labels.png", palette_indices=True))
gt.save("stack", gt.load("stack.tif"), format="tiff")
gt.save("model.npz", gt.load("index.json"))
"""

RUBY = """
require "tensor-glib"
GTensor.save("labels.npy", GTensor.load("labels.png", palette_indices: true))
GTensor.save("stack", GTensor.load("stack.tif"), format: :tiff)
GTensor.save("model.npz", GTensor.load("index.json"))
"""

JS = """
import {load, save} from './tensor-glib/tensor-glib.js';
save('labels.npy', load('labels.png', {paletteIndices: true}));
save('stack', load('stack.tif'), {format: 'tiff'});
save('model.npz', load('index.json'));
"""

VALA = """
using GTensor;
void main () {
    var options = new FileOptions ();
    try {
        options.set_palette_indices (true);
        Tensor.load ("labels.png", options).save ("labels.npy");
        options.set_format (TIFF);
        Tensor.load ("stack.tif").save ("stack", options);
        Bundle.load ("index.json").save ("model.npz");
    } catch (GLib.Error failure) {
        error (failure.message);
    }
}
"""

PROGRAMS = {"python": PYTHON, "ruby": RUBY, "js": JS, "vala": VALA}


@pytest.mark.parametrize("language", PROGRAMS)
def test_image_files(rng, language, tmp_path):
    labels, stack = rng.integers(0, 9, (3, 5), "u1"), rng.integers(0, 2**16, (2, 3, 5), "u2")
    image = Image.fromarray(labels)
    image.putpalette(rng.bytes(27))
    image.save(tmp_path / "labels.png")
    first, second = map(Image.fromarray, stack)
    first.save(tmp_path / "stack.tif", save_all=True, append_images=[second])
    for name, array in zip("ab", stack, strict=True):
        safetensors.numpy.save_file({name: array}, tmp_path / name)
    (tmp_path / "index.json").write_text(json.dumps({"weight_map": {"a": "a", "b": "b"}}))

    run_program(language, PROGRAMS[language], tmp_path)

    np.testing.assert_array_equal(np.load(tmp_path / "labels.npy"), labels[..., None], strict=True)
    with Image.open(tmp_path / "stack") as saved, np.load(tmp_path / "model.npz") as model:
        saved.seek(1)
        np.testing.assert_array_equal(np.asarray(saved), stack[1], strict=True)
        np.testing.assert_array_equal([model["a"], model["b"]], stack)
