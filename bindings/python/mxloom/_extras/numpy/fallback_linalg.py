"""The functions of `linalg` that NumPy itself computes."""

import numpy as np

from mxloom._extras.numpy.fallback import by_numpy

__all__ = ["cond", "lstsq", "matrix_power", "matrix_rank", "multi_dot", "qr"]

cond = by_numpy(np.linalg.cond)
lstsq = by_numpy(np.linalg.lstsq)
matrix_power = by_numpy(np.linalg.matrix_power)
matrix_rank = by_numpy(np.linalg.matrix_rank)
multi_dot = by_numpy(np.linalg.multi_dot)
qr = by_numpy(np.linalg.qr)
