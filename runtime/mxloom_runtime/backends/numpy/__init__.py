"""Arithmetic that the NumPy reference implementations share."""
