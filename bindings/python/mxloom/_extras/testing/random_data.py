"""Random shapes, dense arrays and matrices. All follow NumPy's global seed."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mxloom import nd

__all__ = [
    "create_2d_tensor",
    "create_vector",
    "get_identity_mat",
    "get_identity_mat_batch",
    "new_matrix_with_real_eigvals_2d",
    "new_matrix_with_real_eigvals_nd",
    "new_orthonormal_matrix_2d",
    "new_sym_matrix_with_real_eigvals_2d",
    "new_sym_matrix_with_real_eigvals_nd",
    "rand_coord_2d",
    "rand_shape_2d",
    "rand_shape_3d",
    "rand_shape_nd",
    "random_arrays",
    "random_sample",
    "random_uniform_arrays",
]


def _drawn(draw: Callable[[Any], Any], shapes: Sequence[Any], dtype: Any) -> list[Any]:
    return [np.asarray(draw(shape), dtype) for shape in shapes]


def random_arrays(*shapes: Sequence[int]) -> Any:
    """A NumPy array of standard normal float32 values for each shape; a list if several."""
    arrays = _drawn(np.random.standard_normal, shapes, np.float32)
    return arrays[0] if len(arrays) == 1 else arrays


def random_uniform_arrays(
    *shapes: Sequence[int], low: float = 0, high: float = 1, dtype: Any = np.float32
) -> list[Any]:
    return _drawn(lambda shape: np.random.uniform(low, high, shape), shapes, dtype)


def random_sample(population: Sequence[Any], k: int) -> list[Any]:
    """`k` items, without replacement."""
    return random.sample(list(population), k)


def _lengths(limits: Sequence[int], allow_zero_size: bool) -> tuple[int, ...]:
    return tuple(int(np.random.randint(not allow_zero_size, limit + 1)) for limit in limits)


def rand_shape_2d(dim0: int = 10, dim1: int = 10, allow_zero_size: bool = False) -> tuple[int, ...]:
    return _lengths((dim0, dim1), allow_zero_size)


def rand_shape_3d(
    dim0: int = 10, dim1: int = 10, dim2: int = 10, allow_zero_size: bool = False
) -> tuple[int, ...]:
    return _lengths((dim0, dim1, dim2), allow_zero_size)


def rand_shape_nd(num_dim: int, dim: int = 10, allow_zero_size: bool = False) -> tuple[int, ...]:
    return _lengths([dim] * num_dim, allow_zero_size)


def rand_coord_2d(x_low: int, x_high: int, y_low: int, y_high: int) -> tuple[int, int]:
    return int(np.random.randint(x_low, x_high)), int(np.random.randint(y_low, y_high))


def create_vector(size: int, dtype: Any = np.int64) -> nd.NDArray:
    """The numbers from 0 up to `size`."""
    return nd.arange(0, size, dtype=dtype)


def create_2d_tensor(rows: int, columns: int, dtype: Any = np.int64) -> nd.NDArray:
    """A matrix in which each element is the number of its row."""
    return nd.broadcast_to(create_vector(rows, dtype).reshape(rows, 1), shape=(rows, columns))


def get_identity_mat(size: int) -> nd.NDArray:
    return nd.eye(size)


def get_identity_mat_batch(size: int) -> nd.NDArray:
    """Two identity matrices."""
    return nd.stack(nd.eye(size), nd.eye(size))


def _stacked(make: Callable[[int], Any], shape: Sequence[int]) -> Any:
    return np.reshape([make(shape[-1]) for _ in np.ndindex(*shape[:-2])], shape)


def _separated_eigenvalues(n: int) -> Any:
    """Eigenvectors are ill-conditioned where their values are close."""
    return (
        np.random.permutation(np.arange(n) - n / 2 + np.random.uniform(0.2, 0.8, n)) * 4 / max(n, 1)
    )


def new_orthonormal_matrix_2d(n: int) -> Any:
    return np.linalg.qr(np.random.standard_normal((n, n)))[0]


def new_matrix_with_real_eigvals_2d(n: int) -> Any:
    """A well-conditioned matrix, not symmetric, whose eigenvalues are real and distinct."""
    basis = new_orthonormal_matrix_2d(n) * np.random.uniform(1, 1.5, n)
    basis = basis @ new_orthonormal_matrix_2d(n)
    return (basis * _separated_eigenvalues(n)) @ np.linalg.inv(basis)


def new_matrix_with_real_eigvals_nd(shape: Sequence[int]) -> Any:
    return _stacked(new_matrix_with_real_eigvals_2d, shape)


def new_sym_matrix_with_real_eigvals_2d(n: int) -> Any:
    basis = new_orthonormal_matrix_2d(n)
    matrix = (basis * _separated_eigenvalues(n)) @ basis.T
    return (matrix + matrix.T) / 2


def new_sym_matrix_with_real_eigvals_nd(shape: Sequence[int]) -> Any:
    return _stacked(new_sym_matrix_with_real_eigvals_2d, shape)
