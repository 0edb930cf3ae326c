"""Operators that create, reshape, join, slice and index arrays."""
