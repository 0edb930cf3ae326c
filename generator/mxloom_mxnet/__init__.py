"""The generator's plug-in for MXNet's API: its idioms in each language, and its kernels."""
