"""Operators that are written in a host language."""
