"""Graphs bound to arrays."""
