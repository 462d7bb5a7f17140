"""The functions that neural networks are made of, with PyTorch's conventions."""

from _gtensor_native.nn import *
from gtensor.nn._convolution import *
from gtensor.nn._functions import *
