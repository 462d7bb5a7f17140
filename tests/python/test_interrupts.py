"""Ctrl-C and other signals during a long call, and what callbacks raise."""

import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from gi.repository import Gio, GTensor

import gtensor as gt

SETUP = """
import os, signal, sys, threading
import gtensor as gt
signal.signal(signal.SIGINT, signal.default_int_handler)
def endless(*shape):
    return gt.broadcast_to(gt.ones((), dtype=gt.float32), shape)
def signal_soon(number=signal.SIGINT):
    threading.Timer(0.2, os.kill, (os.getpid(), number)).start()
"""


def run(program, setup=SETUP):
    result = subprocess.run(
        [sys.executable, "-c", setup + program], capture_output=True, text=True, timeout=200
    )
    assert result.stderr == ""
    return result.stdout.split()


# Each would take days at the least, so no test depends on how long anything takes.
ENDLESS = {
    "sum": "gt.sum(endless(2**58))",
    "argmax": "gt.argmax(endless(2, 2**57), axis=1)",
    "evaluate": "gt.evaluate('sum(exp(x) * 2)', x=endless(2**58))",
    "product": "endless(200, 2**44) @ endless(2**44, 200)",
    "vector": "endless(5000, 2**46) @ endless(2**46)",
    "save": "gt.save(os.devnull, endless(2**56), format='npy')",
    "load": "gt.load(f'/dev/fd/{os.pipe()[0]}')",
}


@pytest.mark.parametrize("n_threads", [1, 3])
def test_ctrl_c_stops_a_call(n_threads):
    program = f"gt.set_n_threads({n_threads})\n"
    for name, call in ENDLESS.items():
        program += f"""
try:
    signal_soon()
    {call}
except KeyboardInterrupt:
    print("{name}", int(gt.sum(gt.arange(100_000))))
"""
    assert run(program) == [word for name in ENDLESS for word in (name, "4999950000")]


def test_a_handler_that_returns_lets_the_call_go_on():
    program = """
seen = []
def handle(number, frame):
    seen.append(int(gt.sum(gt.arange(100_000))))
    if len(seen) == 3:
        raise TimeoutError
    signal.setitimer(signal.ITIMER_REAL, 0.05)
signal.signal(signal.SIGALRM, handle)
try:
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    gt.sum(endless(2**58))
except TimeoutError:
    print(*seen)
"""
    assert run(program) == ["4999950000"] * 3


def test_ctrl_c_works_though_another_thread_imported_the_library():
    setup = """
import threading
thread = threading.Thread(target=__import__, args=("gtensor",))
thread.start()
thread.join()
"""
    program = """
try:
    signal_soon()
    gt.sum(endless(2**58))
except KeyboardInterrupt:
    print("stopped")
"""
    assert run(program, setup + SETUP) == ["stopped"]


def test_ctrl_c_as_a_callback_is_entered():
    """Python raises it before the callback's first statement. Here a handler in C sends it."""
    program = """
import ctypes, functools, tempfile
from gi.repository import GTensor, GObject
send = functools.partial(ctypes.CDLL(None)["raise"], int(signal.SIGINT))
options = GTensor.FileOptions.new()
# max() calls its key on each argument, and neither runs any Python code.
key = functools.partial(next, iter(send, None))
GObject.Object.connect(options, "progress", functools.partial(max, key=key))
options.connect("progress", lambda *unused: print("ran"))
with tempfile.TemporaryDirectory() as folder:
    try:
        gt.ones(3).save(folder + "/new.npy", options, None)
    except KeyboardInterrupt:
        print("stopped", *os.listdir(folder))
"""
    assert run(program) == ["stopped"]


def test_a_cancellable_stops_a_call_on_another_thread():
    cancellable, errors = Gio.Cancellable(), []

    def work():
        cancellable.push_current()
        try:
            gt.sum(gt.broadcast_to(gt.ones(()), (2**58,)))
        except OSError as error:
            errors.append(error.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED))
        finally:
            cancellable.pop_current()

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    threading.Timer(0.05, cancellable.cancel).start()
    thread.join()
    assert errors == [True]


def failing(exception, only_at_end=False):
    def progress(done, total):
        if done == total or not only_at_end:
            raise exception from KeyError("cause")

    return progress


@pytest.mark.parametrize("only_at_end", [False, True])
@pytest.mark.parametrize("kind", [ZeroDivisionError, KeyboardInterrupt, SystemExit, TypeError])
def test_what_progress_raises_cancels_the_call(tmp_path, capfd, kind, only_at_end):
    path, exception = tmp_path / "kept.npy", kind("mine")
    np.save(path, np.arange(1_000_000))
    progress = failing(exception, only_at_end)
    for call in (
        lambda: gt.save(path, gt.ones(1_000_000), progress=progress),
        lambda: gt.load(path, progress=progress),
        lambda: gt.open_file(path, progress=progress)[""],
    ):
        with pytest.raises(kind) as caught:
            call()
        assert caught.value is exception
        assert isinstance(exception.__cause__, KeyError)
    assert [each.name for each in tmp_path.iterdir()] == ["kept.npy"]
    assert np.array_equal(np.load(path), np.arange(1_000_000))
    assert int(gt.sum(gt.load(path))) == 499999500000
    assert capfd.readouterr().err == ""


def test_a_handler_of_the_signal_raises_on_any_thread(tmp_path):
    options, outcomes = GTensor.FileOptions.new(), []
    options.connect("progress", lambda options, done, total, divisor: done / divisor, 0)

    def work():
        try:
            gt.ones(3).save(str(tmp_path / "new.npy"), options, None)
        except ZeroDivisionError:
            outcomes.append(int(gt.sum(gt.ones(100_000))))

    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    assert outcomes == [100_000]
    assert list(tmp_path.iterdir()) == []


def test_a_rule_that_raises_after_its_work_still_fails():
    def rule(context):
        context.set_input_gradient(0, context.get_output_gradient())
        signal.default_int_handler(signal.SIGINT, None)

    x = gt.ones(2)
    x.requires_grad = True
    with pytest.raises(KeyboardInterrupt):
        gt.sum(x.detach().with_gradient_rule([x], [], rule)).backward()
    assert x.grad is None


def test_the_programs_own_interrupt_function_works_beside_ctrl_c():
    program = """
from gi.repository import GTensor
for func in (lambda stops: stops, lambda _: 1 / 0):
    GTensor.set_interrupt_func(func, True)
    try:
        gt.sum(endless(2**58))
    except (OSError, ZeroDivisionError) as error:
        print(isinstance(error, OSError))
for func in (lambda: False, None):
    GTensor.set_interrupt_func(func)
    try:
        signal_soon()
        gt.sum(endless(2**58))
    except KeyboardInterrupt:
        print("stopped")
"""
    assert run(program) == ["True", "False", "stopped", "stopped"]


@pytest.mark.parametrize("dtype", [np.bool_, np.int16, np.complex64])
def test_long_lists_are_made_in_pieces(dtype):
    array = np.random.default_rng(0).integers(3, size=(3, 400_001)).astype(dtype)
    assert gt.asarray(array.T).tolist() == array.T.tolist()
    assert gt.asarray(array.ravel()).tolist() == array.ravel().tolist()
