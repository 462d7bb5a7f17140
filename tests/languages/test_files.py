"""Each language reads what NumPy wrote and writes what NumPy reads, blocking and asynchronously."""

import numpy as np
import pytest
import safetensors
import safetensors.numpy

from languages.programs import run_program

# Each program does the same steps, and prints a line for each.
EXPECTED = """\
a b
2 3
missing
progress 160 160
cancelled
read 15
"""

PYTHON = """
import gtensor as gt
from gi.repository import Gio, GLib, GTensor
def finish(start, end, *arguments):
    results = []
    start(*arguments, lambda _, result: results.append(result))
    while not results:
        GLib.MainContext.default().iteration(True)
    return end(results[0])
tensors = gt.load("in.npz")
print(*tensors)
gt.save("out.safetensors", tensors, metadata={"k": "v"})
with gt.open_file("out.safetensors") as file:
    print(*file.shape("a"))
    gt.save("mapped.npy", file.map("a"))
try:
    gt.load("absent.npy")
except FileNotFoundError:
    print("missing")
options, Tensor, path = GTensor.FileOptions(), GTensor.Tensor, Gio.File.new_for_path
options.connect("progress", lambda _, *counts: print("progress", *counts))
tensor = finish(Tensor.load_file_async, Tensor.load_file_finish, path("in.npy"), None, None)
finish(tensor.save_file_async, tensor.save_file_finish, path("async.npy"), options, None)
cancellable = Gio.Cancellable()
cancellable.cancel()
try:
    finish(tensor.save_file_async, tensor.save_file_finish, path("never.npy"), None, cancellable)
except GLib.Error as error:
    assert error.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED)
    print("cancelled")
reader = GTensor.Reader.open("in.npz", None, None)
print("read", finish(reader.read_async, reader.read_finish, "a", None).sum())
"""

RUBY = """
require "pathname"
require "stringio"
require "tensor-glib"
def wait
  results = []
  yield(proc { |_, result| results << result })
  GC.start
  GLib::MainContext.default.iteration(true) while results.empty?
  results.first
end
def path(name) = Gio::File.new_for_path(name)
Tensor = GTensor::Tensor
tensors = GTensor.load(Pathname("in.npz"))
puts tensors.keys.join(" ")
GTensor.save("out.safetensors", tensors.transform_keys(&:to_sym), metadata: {k: "v"})
File.open("out.safetensors", "rb") { |io| GTensor.open(io) }.then do |reader|
  GC.start
  Array.new(1000) { "x" * File.size("out.safetensors") }
  raise unless reader.metadata == {"k" => "v"} && reader[:b] == tensors["b"]
  puts reader.get_shape(:a).join(" ")
  GTensor.save(io = StringIO.new, reader.map(:a), format: :npy)
  File.binwrite("mapped.npy", io.string)
end
counts = []
raise unless GTensor.open("in.npy", progress: ->(*each) { counts << each }, &:read).size == 4
raise unless counts == [[32, 32]]
begin
  GTensor.load("absent.npy")
rescue Gio::IOError::NotFound
  puts "missing"
end
tensor = Tensor.load_file_finish(wait { Tensor.load_file_async(path("in.npy"), &_1) })
tensor.save_file_finish(wait do |done|
  options = GTensor::FileOptions.new
  options.signal_connect(:progress) { |_, *numbers| puts "progress #{numbers.join(' ')}" }
  tensor.save_file_async(path("async.npy"), options, &done)
end)
cancellable = Gio::Cancellable.new.tap(&:cancel)
begin
  tensor.save_file_finish(wait { tensor.save_file_async(path("never.npy"), cancellable:, &_1) })
rescue Gio::IOError::Cancelled
  puts "cancelled"
end
reader = GTensor.open("in.npz")
puts "read #{reader.read_finish(wait { reader.read_async('a', &_1) }).sum}"
"""

JS = """
import GLib from 'gi://GLib';
import Gio from 'gi://Gio';
import System from 'system';
import {Tensor, load, loadAsync, open, save, saveAsync} from './tensor-glib/tensor-glib.js';
async function main() {
    const tensors = await loadAsync('in.npz');
    print(...tensors.keys());
    save('out.safetensors', Object.fromEntries(tensors), {metadata: {k: 'v'}});
    const file = open(GLib.file_get_contents('out.safetensors')[1], {format: 'safetensors'});
    System.gc();
    print(...file.get_shape('a'));
    save(Gio.File.new_for_path('mapped.npy'), file.map('a'));
    try {
        load('absent.npy');
    } catch (error) {
        print(error.matches(Gio.IOErrorEnum, Gio.IOErrorEnum.NOT_FOUND) && 'missing');
    }
    const tensor = await Tensor.load_file_async(Gio.File.new_for_path('in.npy'));
    await saveAsync('async.npy', tensor, {progress: (...counts) => print('progress', ...counts)});
    const cancellable = new Gio.Cancellable();
    cancellable.cancel();
    await tensor.save_file_async(Gio.File.new_for_path('never.npy'), null, cancellable).catch(
        error => print(error.matches(Gio.IOErrorEnum, Gio.IOErrorEnum.CANCELLED) && 'cancelled'));
    const reader = open('in.npz');
    const result = await new Promise(resolve => reader.read_async('a', (_, each) => resolve(each)));
    print(`read ${reader.read_finish(result).sum()}`);
}
await main();
"""

VALA = r"""
using GTensor;
async void run () throws GLib.Error {
    var tensors = yield Bundle.load_file_async (File.new_for_path ("in.npz"));
    print ("%s\n", string.joinv (" ", tensors.get_names ()));
    var options = new FileOptions ();
    options.set_metadata ("k", "v");
    var copy = new Bundle ();
    foreach (var name in tensors.get_names ()) copy[name] = tensors[name];
    copy.save ("out.safetensors", options);
    var file = Reader.open ("out.safetensors");
    var shape = file.get_shape ("a");
    print (@"$(shape[0]) $(shape[1])\n");
    file.map ("a").save ("mapped.npy");
    try {
        Tensor.load ("absent.npy");
    } catch (IOError.NOT_FOUND error) {
        print ("missing\n");
    }
    var tensor = yield Tensor.load_file_async (File.new_for_path ("in.npy"));
    options.progress.connect ((done, total) => print (@"progress $done $total\n"));
    yield tensor.save_file_async (File.new_for_path ("async.npy"), options);
    var cancellable = new Cancellable ();
    cancellable.cancel ();
    try {
        yield tensor.save_file_async (File.new_for_path ("never.npy"), null, cancellable);
    } catch (IOError.CANCELLED error) {
        print ("cancelled\n");
    }
    var reader = Reader.open ("in.npz");
    var read = yield reader.read_async ("a");
    print (@"read $(read.sum ())\n");
}
void main () {
    var loop = new MainLoop ();
    run.begin ((source, result) => {
        try {
            run.end (result);
        } catch (GLib.Error failure) {
            error (failure.message);
        }
        loop.quit ();
    });
    loop.run ();
}
"""

PROGRAMS = {"python": PYTHON, "ruby": RUBY, "js": JS, "vala": VALA}


@pytest.mark.parametrize("language", PROGRAMS)
def test_files(language, tmp_path):
    arrays = {"a": np.arange(6, dtype=np.int32).reshape(2, 3), "b": np.linspace(0, 1, 4)}
    np.savez_compressed(tmp_path / "in.npz", **arrays)
    np.save(tmp_path / "in.npy", arrays["b"])

    assert run_program(language, PROGRAMS[language], tmp_path) == EXPECTED

    np.testing.assert_equal(safetensors.numpy.load_file(tmp_path / "out.safetensors"), arrays)
    with safetensors.safe_open(tmp_path / "out.safetensors", "numpy") as file:
        assert file.metadata() == {"k": "v"}
    np.testing.assert_equal(np.load(tmp_path / "mapped.npy"), arrays["a"])
    assert (tmp_path / "async.npy").read_bytes() == (tmp_path / "in.npy").read_bytes()
    assert not (tmp_path / "never.npy").exists()
