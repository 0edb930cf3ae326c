"""A stand-in for CuPy that computes with NumPy, and runs our kernels' sources on the host.

It is stricter than CuPy: it refuses whatever a GPU would refuse, or would get wrong in silence.
"""


class MisuseError(Exception):
    """The back end asked for something that CuPy or a GPU does not do."""
