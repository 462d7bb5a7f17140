"""Each asyncio task has its own scopes and gradient mode."""

import asyncio

import pytest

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
