"""Each language's way to name a device. The training examples compute on one."""

import subprocess

import pytest

RUBY = """require "tensor-glib"
raise unless GTensor::Device.list.map(&:name).include?(ARGV[0])
GC.start
x = GTensor::Tensor.from_array([1.5, 2.5]).to_device(ARGV[0])
GC.start
p x.device.name, x.to_a, GTensor::Device.from_name(ARGV[0]).zeros(:f32, [3]).to_a.sum.to_i
"""

JS = """import {Device, Tensor} from '%s/tensor-glib/bindings/js/tensor-glib.js';
const x = Tensor.fromArray([1.5, 2.5]).to_device(ARGV[0]);
const zeros = Device.from_name(ARGV[0]).zeros('f32', [3]).toArray();
for (const each of [x.device.name, x.toArray(), zeros.reduce((a, b) => a + b)])
    print(JSON.stringify(each));
"""


@pytest.mark.parametrize("language", ["ruby", "js"])
def test_by_name(language, gpu, source_dir, tmp_path):
    command, text = (
        (["ruby"], RUBY) if language == "ruby" else (["gjs", "-m"], JS % source_dir.as_uri())
    )
    (tmp_path / "script").write_text(text)
    done = subprocess.run([*command, tmp_path / "script", gpu], capture_output=True, text=True)
    assert done.stdout.replace(" ", "").split() == [f'"{gpu}"', "[1.5,2.5]", "0"], done.stderr


def test_the_benchmark_checks_and_times_each_case(gpu):
    from benchmarks import device

    rows = list(device.measure(gpu, True, False))[2:]
    assert [row.split(" | ")[0] for row in rows] == [f"| {name}" for name in device.CASES]
