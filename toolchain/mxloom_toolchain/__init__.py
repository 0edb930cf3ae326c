"""Finds or fetches compilers, builds the bindings into a cache, and runs programs."""
