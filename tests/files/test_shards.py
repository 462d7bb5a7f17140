"""Models that are split over several safetensors files, as Hugging Face's library writes them."""

import io
import json

import numpy as np
import pytest
import safetensors.numpy
from gi.repository import GLib
from huggingface_hub import split_state_dict_into_shards_factory

import gtensor as gt
from cli.program import output
from support.arrays import fails
from support.files import assert_identical

ARRAYS = {f"layer.{i}": np.arange(i, i + 6.0).reshape(2, 3) for i in range(5)}
FIRST = "model-00001-of-00003.safetensors"


@pytest.fixture
def index(tmp_path):
    split = split_state_dict_into_shards_factory(
        ARRAYS,
        get_storage_size=lambda array: array.nbytes,
        filename_pattern="model{suffix}.safetensors",
        max_shard_size=100,
    )
    path = tmp_path / "snapshot/model.safetensors.index.json"
    path.parent.mkdir()
    for shard, names in split.filename_to_tensors.items():
        arrays = {name: ARRAYS[name] for name in names}
        safetensors.numpy.save_file(arrays, path.parent / shard, {"format": "pt"})
    content = {"metadata": split.metadata, "weight_map": split.tensor_to_filename}
    path.write_text(json.dumps(content, indent=2))
    return path


def remap(index, weight_map):
    index.write_text(json.dumps({"weight_map": weight_map}))


def test_an_index_opens_its_shards(index):
    reports = []
    assert_identical(gt.load(index, progress=lambda *counts: reports.append(counts)), ARRAYS)
    size = sum(each.stat().st_size for each in index.parent.iterdir())
    assert reports[-1][0] == reports[-1][1] >= size
    assert_identical(gt.load(index, format="safetensors"), ARRAYS)
    with gt.open_file(index) as file:
        assert (file.format, list(file)) == ("safetensors", list(ARRAYS))
        assert file.metadata == {"format": "pt", "total_size": "240"}
        assert_identical(file["layer.3"], ARRAYS["layer.3"])
        mapped = file.map("layer.4")
    assert_identical(mapped, ARRAYS["layer.4"])
    assert file.shape("layer.0") == (2, 3)


def test_the_program_joins_the_shards(index, tmp_path):
    output("convert", str(index), str(tmp_path / "whole.safetensors"))
    assert_identical(safetensors.numpy.load_file(tmp_path / "whole.safetensors"), ARRAYS)


def test_a_cache_s_links_are_followed(index, tmp_path):
    (tmp_path / "blobs").mkdir()
    for number, path in enumerate(list(index.parent.iterdir())):
        path.rename(tmp_path / f"blobs/{number}")
        path.symlink_to(f"../blobs/{number}")
    assert_identical(gt.load(index), ARRAYS)


@pytest.mark.parametrize("name", ["../snapshot/{}", "./{}", "FOLDER/{}", "a\\{}", "..", ".", ""])
def test_a_shard_must_be_in_the_folder(index, name):
    remap(index, {"layer.0": name.format(FIRST).replace("FOLDER", str(index.parent))})
    with fails("FORMAT", "in the folder"):
        gt.load(index)


def test_a_tensor_that_the_index_forgot_is_kept(index):
    remap(index, {"layer.1": FIRST})
    assert list(gt.load(index)) == ["layer.1", "layer.0"]


def test_names_and_types_are_those_of_the_shard(index):
    gt.save(index.parent / FIRST, {"w": gt.asarray([1, 2], dtype=gt.int8, names=("out",))})
    remap(index, {"w": FIRST})
    with gt.open_file(index) as file:
        assert file["w"].names == file.dimension_names("w") == ("out",)
        assert file.dtype("w") == gt.int8


def test_metadata_that_is_no_string_keeps_its_text(index):
    items = {"hash": str(2**64), "ratio": "1.50", "top": "1e999", "config": '{"bits": [4, 8]}'}
    members = ", ".join(f'"{key}": {text}' for key, text in items.items())
    index.write_text(f'{{"metadata": {{{members}}}, "weight_map": {{}}}}')
    assert gt.open_file(index).metadata == items


def test_a_broken_model_is_refused(index):
    for source in GLib.Bytes(index.read_bytes()), io.BytesIO(index.read_bytes()):
        with fails("NOT_SUPPORTED", "by its name"):
            gt.load(source)
    remap(index, {"layer.4": FIRST})
    with fails("FORMAT", "'layer.4'", FIRST, "lacks"):
        gt.load(index)
    remap(index, {"layer.0": index.name})
    with fails("FORMAT", "not a safetensors file"):
        gt.load(index)
    remap(index, {"layer.0": "absent.safetensors"})
    with pytest.raises(FileNotFoundError, match="absent"):
        gt.load(index)
    index.write_text('{"metadata": {}}')
    with fails("FORMAT", "weight_map"):
        gt.load(index)

    remap(index, {"layer.0": FIRST})
    shard = index.parent / FIRST
    shard.write_bytes(shard.read_bytes()[:-1])
    with fails("FORMAT", FIRST, "truncated"):
        gt.load(index)
