"""Dropped tensors don't pile up, though the collectors can't see their memory."""

import re

import pytest

from languages.programs import run_program

RUBY = """require "tensor-glib"
total = 2000.times.sum { %s[-1].item }
puts total, File.read("/proc/self/status")
"""
JS = """import GLib from 'gi://GLib';
import {Tensor, tidy} from './tensor-glib/tensor-glib.js';
let total = 0;
for (let i = 0; i < 2000; i++)
    total += tidy(() => %s.at(-1).item());
print(total);
print(new TextDecoder().decode(GLib.file_get_contents('/proc/self/status')[1]));
"""


@pytest.mark.parametrize(
    ("language", "code"),
    [
        pytest.param("ruby", RUBY % "GTensor::Tensor.ones(:f64, [1_000_000])", id="ruby"),
        pytest.param("js", JS % "Tensor.ones('f64', [1e6])", id="js"),
    ],
)
def test_2000_tensors_of_8_mb(language, code, tmp_path):
    output = run_program(language, code, tmp_path)
    assert float(output.splitlines()[0]) == 2000
    assert int(re.search(r"VmHWM:\s*(\d+) kB", output)[1]) * 1024 < 500e6
