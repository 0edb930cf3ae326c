"""Elementwise operators, reductions, sorting and optimizer updates."""
