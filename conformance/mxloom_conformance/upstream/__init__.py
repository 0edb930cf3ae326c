"""Judges mxloom by MXNet 1.9.1's own unit tests and public names."""
