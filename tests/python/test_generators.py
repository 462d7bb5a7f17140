"""A block that a generator opens holds for the generator's code, and not for its consumer's."""

import asyncio
import contextlib

import pytest

import gtensor as gt


def records():
    x = gt.ones(1)
    x.requires_grad = True
    return (x * 2).requires_grad


@contextlib.contextmanager
def wrapped():
    with gt.no_grad():
        yield


@contextlib.contextmanager
def stacked():
    with contextlib.ExitStack() as stack:
        stack.enter_context(gt.no_grad())
        yield


@pytest.mark.parametrize("block", [gt.no_grad, wrapped, stacked])
def test_a_suspended_generator_leaves_its_consumer_recording(block):
    def steps():
        with block():
            yield records()
            yield records()
        yield records()

    def outer():
        yield from steps()

    assert [(each, records()) for each in outer()] == [(False, True), (False, True), (True, True)]
    with block():
        assert not records()
    assert records()


def test_a_resumed_block_is_inside_those_of_the_consumer():
    def steps():
        with gt.no_grad():
            while True:
                yield records()

    items, seen = steps(), []
    next(items)

    def loss(t):
        seen.append(next(items))
        return t * t

    assert (float(gt.grad(loss)(3.0)), seen) == (6, [False])
    with gt.no_grad():
        items.close()
        assert not records()
    assert records()


def test_a_generator_s_scope_releases_only_its_own_tensors():
    def batches():
        with gt.scope():
            yield gt.ones(1)
            yield gt.ones(1)

    pairs = []
    for batch in batches():
        with gt.scope():
            passing = batch * 3
        pairs.append((batch, batch * 2))
        assert passing.is_released()
    assert [(own.is_released(), made.tolist()) for own, made in pairs] == [(True, [2])] * 2


def test_an_asynchronous_generator_is_no_different():
    async def stream():
        with gt.no_grad(), gt.scope():
            for _ in range(2):
                await asyncio.sleep(0)
                yield records()

    @gt.no_grad()
    async def decorated():
        yield await asyncio.to_thread(records)

    async def main():
        seen = [(each, records(), gt.ones(1)) async for each in stream()]
        assert [each async for each in decorated()] == [False]
        return [(inner, outer, x.tolist()) for inner, outer, x in seen]

    assert asyncio.run(main()) == [(False, True, [1])] * 2
