"""Each language's way to name a device. The training examples compute on one."""

import os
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


JS_FRAMES = """import GTensor, {Device} from '%s/tensor-glib/bindings/js/tensor-glib.js';
const device = Device.from_name(ARGV[0]);
const make = length => device.ones('f32', [length]);
const frame = make(2.5e6);

function runFrames() {
    let most = 0;
    for (let i = 0; i < 50; i++) {
        if (frame.add(i).at(-1).item() !== i + 1)
            throw new Error(`frame ${i} is wrong`);
        most = Math.max(most, GTensor.get_memory_in_use());
    }
    return most;
}

print(runFrames());
// With three quarters of a small device taken, it is full before a collection is due.
if (device.get_memory_size() <= 2 ** 30) {
    const held = Array.from({length: 12}, () => make(device.get_memory_size() / 64));
    print(runFrames(), held.length);
}
"""


def test_javascript_frames_are_collected(gpu, source_dir, tmp_path):
    (tmp_path / "script").write_text(JS_FRAMES % source_dir.as_uri())
    done = subprocess.run(
        ["gjs", "-m", tmp_path / "script", gpu],
        capture_output=True,
        text=True,
        env=os.environ | {"POCL_MEMORY_LIMIT": "1"},
    )
    assert done.returncode == 0, done.stderr
    assert 20e6 <= float(done.stdout.split()[0]) < 250e6


def test_the_benchmark_checks_and_times_each_case(gpu):
    from benchmarks import device

    rows = list(device.measure(gpu, True, False))[2:]
    assert [row.split(" | ")[0] for row in rows] == [f"| {name}" for name in device.CASES]
