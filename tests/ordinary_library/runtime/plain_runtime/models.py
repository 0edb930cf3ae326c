from fractions import Fraction as Ratio

from .internals import Model

__all__ = ["Model", "Ratio"]
