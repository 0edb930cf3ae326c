"""Turns a YAML description of a library into a C ABI and bindings for five languages."""
