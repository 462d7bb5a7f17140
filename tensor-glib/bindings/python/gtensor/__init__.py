"""The array API standard over `GTensor.Tensor`, and the rest of tensor-glib in the same style.

Wherever a function takes an axis of a tensor, it takes the axis's name too.

Most functions only convert their arguments and call C. The build writes those, from the operations'
declarations, into `_gtensor_native`. The modules here hold the functions that do more.
"""

from math import e as e
from math import inf as inf
from math import nan as nan
from math import pi as pi

from _gtensor_native.functions import *
from gtensor import _einops as _einops
from gtensor import _old_homes as _old_homes
from gtensor import linalg as linalg
from gtensor import nn as nn
from gtensor import optim as optim
from gtensor import random as random
from gtensor._classes import *
from gtensor._creation import *
from gtensor._curves import *
from gtensor._data_types import *
from gtensor._elementwise import *
from gtensor._expressions import *
from gtensor._extras import *
from gtensor._files import *
from gtensor._gradients import *
from gtensor._inspection import *
from gtensor._manipulation import *
from gtensor._numpy_names import explain_missing_names as _explain_missing_names
from gtensor._products import *
from gtensor._reductions import *
from gtensor._runtime import *
from gtensor._sorting import *
from gtensor._statistics import *

newaxis = None

_explain_missing_names(globals())
