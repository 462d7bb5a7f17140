"""The functions that neural networks are made of, with PyTorch's conventions."""

from gtensor.nn._activations import *
from gtensor.nn._convolution import *
from gtensor.nn._layers import *
from gtensor.nn._losses import *
from gtensor.nn._normalization import *
