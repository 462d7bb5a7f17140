"""Gradient clipping, under the names that `torch.nn.utils` has for it."""

from gtensor.nn._clipping import clip_grad_norm, clip_grad_value

__all__ = ["clip_grad_norm_", "clip_grad_value_"]

clip_grad_norm_ = clip_grad_norm
clip_grad_value_ = clip_grad_value
