"""The other names that programs expect from `from mxnet.test_utils import *`."""

import functools
import json
import logging
import numbers
import os
import sys
import time

import numpy as np
import numpy.random as rnd
import numpy.testing as npt
import scipy.stats as ss  # type: ignore[import-untyped]

import mxloom as mx
from mxloom import Context, current_context
from mxloom.nd import array
from mxloom.sym import Symbol

__all__ = [
    "Context",
    "Symbol",
    "array",
    "current_context",
    "functools",
    "json",
    "logging",
    "mx",
    "np",
    "npt",
    "numbers",
    "os",
    "rnd",
    "ss",
    "sys",
    "time",
]
