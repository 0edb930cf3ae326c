"""Adopts the user's locale, then sends numbers through a graph that is saved as the argument."""

import locale
import sys

import mxloom as mx

locale.setlocale(locale.LC_ALL, "")
mx.sym.LeakyReLU(mx.sym.var("x") - 127.5, slope=0.75).save(sys.argv[1])
(y,) = mx.sym.load(sys.argv[1]).eval(x=mx.nd.array([0.5]))
print(locale.str(y.asscalar()))
