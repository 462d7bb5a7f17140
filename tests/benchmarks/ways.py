"""Ways of running a case that are more than one expression. libraries.py binds them."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Way:
    """An expression, and what to do around it."""

    text: str
    # The inputs, each named by one letter, whose gradients are computed too.
    gradient: str = ""
    # Whether to try inputs of four axes in channels-last layout too, and keep the faster.
    chooses_layout: bool = False

    def format(self, **words):
        return replace(self, text=self.text.format(**words))


class Writing(Way):
    """A statement that writes to `a`, which is the result. It runs on a copy of that input."""


def as_way(way):
    return Way(way) if isinstance(way, str) else way


def with_backward(way, gradient):
    """The result serves as its own gradient, and that of the first input is checked."""
    return replace(as_way(way), gradient=gradient)


def in_either_layout(way):
    return replace(as_way(way), chooses_layout=True)
