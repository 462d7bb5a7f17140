"""Linear layers, embeddings, dropout and attention."""

from _gtensor.convert import Operand, as_operand, as_tensor
from gtensor._arguments import optional_tensor
from gtensor._classes import Tensor
from gtensor.random import Generator

__all__ = ["dropout", "embedding", "linear", "scaled_dot_product_attention"]


def linear(x: Tensor, /, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Gives `x @ weight.T + bias`."""
    return as_tensor(x).linear(as_tensor(weight), optional_tensor(bias))


def embedding(indices: Tensor, /, weight: Tensor) -> Tensor:
    """Looks up a row of `weight` for each index."""
    return as_tensor(indices).embedding(as_tensor(weight))


def dropout(x: Tensor, /, p: float = 0.5, training: bool = True, *, generator: Generator) -> Tensor:
    """Zeroes each element with the chance `p` and scales the rest up, or does nothing."""
    return as_tensor(x).dropout(p, generator._native) if training else as_tensor(x)


def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: Operand | None = None,
    generator: Generator | None = None,
) -> Tensor:
    """Averages the values by the softmax of each query's products with the keys.

    A bool mask is true where a query may see a key, and a float one is added to the products.
    """
    return as_tensor(query).scaled_dot_product_attention(
        as_tensor(key),
        as_tensor(value),
        optional_tensor(attn_mask),
        is_causal,
        None if scale is None else as_operand(scale),
        dropout_p,
        None if generator is None else generator._native,
    )
