"""Symbols, and the plan that runs them."""
