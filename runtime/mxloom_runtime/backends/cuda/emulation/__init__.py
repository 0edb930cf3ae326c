"""A mock of CuPy that computes with NumPy, and runs the CUDA kernels' sources on the host.

It is stricter than CuPy: it rejects whatever a GPU would reject, or would silently get wrong.
"""


class MisuseError(Exception):
    """The back end asked for something that CuPy or a GPU does not do."""
