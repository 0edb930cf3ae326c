"""NVIDIA's libraries, called through cffi.

CuPy has no cuDNN, and refuses to call cuBLAS while a graph is captured.
"""
