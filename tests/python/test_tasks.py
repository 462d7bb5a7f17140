"""Each asyncio task has its own scopes and gradient mode."""

import asyncio
import contextlib
import gc
import itertools
import sys
import weakref

import pytest
from gi.repository import GTensor

import gtensor as gt


def together(*functions):
    """Runs the functions as tasks, which take turns at each `await turn()`."""

    async def main():
        return await asyncio.gather(*(function() for function in functions))

    return asyncio.run(main())


def turn():
    return asyncio.sleep(0)


def leaf():
    x = gt.asarray([1.0, 2.0])
    x.requires_grad = True
    return x


def test_a_scope_releases_only_its_own_tasks_tensors():
    x = gt.ones((2, 2))

    async def scoped():
        with gt.scope() as outer:
            before = x + 1
            with gt.scope() as inner:
                await turn()
                kept, passed = outer.keep(x + 2), inner.keep(x + 3)
                dropped = x + 4
            assert (dropped.is_released(), passed.is_released()) == (True, False)
            await turn()
        await turn()
        return [each.is_released() for each in (before, kept, passed)]

    async def plain():
        made = []
        for _ in range(3):
            # Each way of making a tensor comes first after a switch.
            made.append([lambda: x + x, lambda: next(iter(x)), lambda: gt.sum(x)][len(made)]())
            await turn()
        await turn()
        return [each.tolist() for each in made]

    released = [True, False, True]
    assert together(scoped, plain, scoped) == [released, [[[2, 2]] * 2, [1, 1], 4], released]


def test_a_task_is_not_in_its_creators_scope():
    async def child():
        made = gt.ones(2) + 1
        await turn()
        await turn()
        return made.tolist()

    async def parent():
        with gt.scope():
            task = asyncio.create_task(child())
            await turn()
            own = gt.ones(2)
        return own.is_released(), await task

    assert asyncio.run(parent()) == (True, [2, 2])


@pytest.mark.parametrize("n_turns", [1, 2, 3])
def test_no_grad_holds_for_its_own_task(n_turns):
    x = leaf()

    def evaluating(n):
        async def evaluate():
            with gt.no_grad():
                for _ in range(n):
                    await turn()
                    assert not (x * x).requires_grad and not gt.is_grad_enabled()
            return (x * x).requires_grad

        return evaluate

    async def train():
        own = leaf()
        loss = own * own
        for _ in range(4):
            await turn()
            loss = loss + own
        gt.sum(loss).backward()
        return own.grad.tolist()

    assert together(evaluating(2), train, evaluating(n_turns)) == [True, [6, 8], True]
    assert gt.is_grad_enabled() and (x * x).requires_grad


def test_work_that_a_task_hands_on_keeps_its_gradient_mode():
    x = leaf()

    async def records():
        return (x * x).requires_grad

    async def main():
        with gt.no_grad():
            inside = await asyncio.gather(records(), asyncio.to_thread(gt.is_grad_enabled))
        return inside, await asyncio.gather(records(), asyncio.to_thread(gt.is_grad_enabled))

    assert asyncio.run(main()) == ([False, False], [True, True])


def test_a_cancelled_task_leaves_no_state_behind():
    made = []

    async def waiting():
        with gt.no_grad(), gt.scope():
            made.append(gt.ones(2))
            await asyncio.Event().wait()

    async def main():
        task = asyncio.create_task(waiting())
        await turn()
        square = leaf() ** 2
        task.cancel()
        await asyncio.wait([task])
        return square.requires_grad, square.tolist(), made[0].is_released()

    assert asyncio.run(main()) == (True, [1, 4], True)


def test_a_task_records_once_its_creators_block_has_ended():
    async def records():
        return (leaf() * 2).requires_grad

    async def main():
        with gt.no_grad():
            task = asyncio.create_task(records())
        return await task

    assert asyncio.run(main())


def test_no_grad_decorates_coroutines_and_generators():
    @gt.no_grad()
    async def coroutine():
        await turn()
        return (leaf() * 2).requires_grad

    @gt.no_grad()
    def generator():
        sent = yield (leaf() * 2).requires_grad
        try:
            yield sent, gt.is_grad_enabled()
        except KeyError:
            return gt.is_grad_enabled()

    @gt.no_grad()
    async def stream():
        for _ in range(2):
            await turn()
            yield (leaf() * 2).requires_grad

    async def consume():
        return [(item, gt.is_grad_enabled()) async for item in stream()]

    assert together(coroutine, consume) == [False, [(False, True)] * 2]
    items = generator()
    assert (next(items), gt.is_grad_enabled(), items.send(7)) == (False, True, (7, False))
    with pytest.raises(StopIteration) as end:
        items.throw(KeyError())
    assert (end.value.value, gt.is_grad_enabled()) == (False, True)


def test_an_abandoned_generator_leaves_its_consumer_alone():
    async def stream():
        with gt.scope(), gt.no_grad():
            yield 1
            yield 2

    async def main():
        async for _ in stream():
            break
        mine = gt.ones(2)
        for _ in range(3):
            await turn()
        return (leaf() * 2).requires_grad, mine.tolist()

    assert asyncio.run(main()) == (True, [1, 1])


def test_a_decorated_generator_that_is_left_early_holds_nothing():
    @gt.no_grad()
    def batches():
        yield gt.ones(2)

    gc.disable()
    try:
        first = weakref.ref(next(batches()))
        assert first() is None
    finally:
        gc.enable()


def test_a_decorated_generator_is_closed_once_at_shutdown(caplog):
    kept, modes = [], []

    @gt.no_grad()
    async def stream():
        try:
            yield 1
        finally:
            await turn()
            modes.append(gt.is_grad_enabled())

    async def main():
        kept.append(stream())
        await anext(kept[0])

    asyncio.run(main())
    assert (modes, caplog.records) == ([False], [])


def test_a_block_undoes_a_mode_that_was_set_by_hand():
    with gt.no_grad():
        with gt.no_grad():
            GTensor.set_grad_enabled(True)
        assert not gt.is_grad_enabled()


def test_blocks_may_end_in_any_order():
    first, second = contextlib.ExitStack(), contextlib.ExitStack()
    first.enter_context(gt.no_grad())
    second.enter_context(gt.no_grad())
    first.close()
    assert not gt.is_grad_enabled()
    second.close()
    assert gt.is_grad_enabled()


def test_a_block_leaves_a_scope_that_was_opened_by_hand_in_its_place():
    with gt.scope():
        inner = GTensor.Scope.new()
        with gt.scope():
            pass
        dropped, kept = gt.ones(2), inner.keep(gt.ones(2))
        inner.close()
        assert (dropped.is_released(), kept.is_released()) == (True, False)
    assert kept.is_released()


def in_no_grad():
    with gt.no_grad():
        pass


def in_scope():
    with gt.scope():
        pass


def in_rule():
    gt.sum(gt.custom_gradient(lambda g, r, x: g)(gt.round)(leaf())).backward()


@pytest.mark.parametrize("work", [in_no_grad, in_scope, in_rule])
def test_ctrl_c_at_any_moment_arrives_and_leaves_no_state(work):
    """Python handles signals on entering a function and after calling a builtin."""

    def interrupt(frame, event, argument):
        # Closing a generator is reported as a call, but handles no signal.
        is_closing = event == "call" and frame.f_code.co_name == "<genexpr>"
        if event in ("call", "c_return") and not is_closing and next(moments) == chosen:
            raise KeyboardInterrupt

    work()
    for chosen in itertools.count():
        moments, was_raised = itertools.count(), False
        gc.disable()
        try:
            sys.setprofile(interrupt)
            work()
        except KeyboardInterrupt:
            was_raised = True
        finally:
            sys.setprofile(None)
            gc.enable()
        if next(moments) <= chosen:
            break
        assert was_raised, chosen
        assert (leaf() * 2).requires_grad, chosen
        with gt.scope():
            made = gt.ones(2)
        assert made.is_released(), chosen
    assert chosen > 10
