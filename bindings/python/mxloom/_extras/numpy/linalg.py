"""Norms, linear systems and decompositions, for stacks of matrices in the last two axes."""

from __future__ import annotations

import math
from typing import Any

from mxloom._extras.numpy import elementwise, reductions
from mxloom._extras.numpy.operators import Axes, Tensor, apply, is_number, lengths, outputs

__all__ = [
    "cholesky", "det", "eig", "eigh", "eigvals", "eigvalsh", "inv", "norm", "pinv", "slogdet",
    "solve", "svd", "tensorinv", "tensorsolve",
]  # fmt: skip


def norm(x: Tensor, ord: Any = None, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """A vector norm over one axis, or a matrix norm over two. By default, that of all elements."""
    axes, order = lengths(axis), float(ord) if ord in ("inf", "-inf") else ord
    if order in (None, "fro", "f", "nuc"):
        flag = 2 if order == "nuc" else 1 if axes else -2
        return apply("_npi_norm", x, axis=axes, keepdims=keepdims, flag=flag)
    is_matrix = axes is not None and len(axes) == 2
    if axes and (abs(order) == math.inf or (is_matrix and abs(order) == 1)):
        # MXNet's operator lacks these orders, and it must be able to load the graph.
        sizes = elementwise.abs(x)
        if is_matrix:
            sizes = reductions.sum(sizes, axes[abs(order) != 1], keepdims=True)
        return (reductions.max if order > 0 else reductions.min)(sizes, axes, keepdims=keepdims)
    return apply(
        "_npi_norm", x, ord=order, axis=axes, keepdims=keepdims, flag=0 if is_matrix else -1
    )


def svd(a: Tensor) -> tuple[Tensor, ...]:
    """`u`, `s` and `v` with `a = u * s @ v`. It takes no more rows than columns."""
    return tuple(outputs("_npi_svd", a))


def cholesky(a: Tensor) -> Tensor:
    """The lower triangular factor of a positive definite matrix."""
    return apply("_npi_cholesky", a)


def inv(a: Tensor) -> Tensor:
    """The inverse."""
    return apply("_linalg_inverse", a)


def pinv(a: Tensor, rcond: Any = 1e-15, hermitian: bool = False) -> Tensor:
    """The pseudo-inverse. It has no gradient."""
    if is_number(rcond):
        return apply("_npi_pinv_scalar_rcond", a, rcond=rcond, hermitian=hermitian)
    return apply("_npi_pinv", a, rcond, hermitian=hermitian)


def det(a: Tensor) -> Tensor:
    """The determinant."""
    return apply("_linalg_det", a)


def slogdet(a: Tensor) -> list[Tensor]:
    """The sign of the determinant, and the logarithm of its magnitude."""
    return outputs("_linalg_slogdet", a)


def solve(a: Tensor, b: Tensor) -> Tensor:
    """The `x` with `a @ x = b`."""
    return apply("_npi_solve", a, b)


def tensorinv(a: Tensor, ind: int = 2) -> Tensor:
    """The inverse of the matrix whose rows are the first `ind` axes."""
    return apply("_npi_tensorinv", a, ind=ind)


def tensorsolve(a: Tensor, b: Tensor, axes: Axes = None) -> Tensor:
    """The `x` with `tensordot(a, x, x.ndim) = b`."""
    return apply("_npi_tensorsolve", a, b, a_axes=lengths(axes))


def eigvals(a: Tensor) -> Tensor:
    """The eigenvalues, which must be real. It has no gradient."""
    return apply("_npi_eigvals", a)


def eig(a: Tensor) -> tuple[Tensor, ...]:
    """The eigenvalues, which must be real, and the eigenvectors. It has no gradient."""
    return tuple(outputs("_npi_eig", a))


def eigvalsh(a: Tensor, UPLO: str = "L") -> Tensor:
    """The eigenvalues of a symmetric matrix. It has no gradient."""
    return apply("_npi_eigvalsh", a, UPLO=UPLO)


def eigh(a: Tensor, UPLO: str = "L") -> tuple[Tensor, ...]:
    """The eigenvalues and eigenvectors of a symmetric matrix. It has no gradient."""
    return tuple(outputs("_npi_eigh", a, UPLO=UPLO))
