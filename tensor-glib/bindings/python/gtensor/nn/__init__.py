"""The functions that neural networks are made of, with PyTorch's conventions."""

from _gtensor_native.nn import *
from gtensor.nn import init as init
from gtensor.nn import utils as utils
from gtensor.nn._clipping import *
from gtensor.nn._convolution import *
from gtensor.nn._functions import *
