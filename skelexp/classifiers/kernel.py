"""Kernels in two steps, so that the costly first one serves every gamma."""

from collections.abc import Iterator

import numpy as np

from skelexp.skeleton import Array


def squared_norms(vectors: Array) -> Array:
    return np.einsum("ij,ij->i", vectors, vectors)


def pairwise(kernel: str, rows: Array, columns: Array, column_norms: Array | None = None) -> Array:
    """(rows, columns): dot products for the linear kernel, squared distances for RBF."""
    products = rows @ columns.T
    if kernel == "linear":
        return products
    if rows is columns:
        row_norms = column_norms = products.diagonal().copy()
    else:
        row_norms = squared_norms(rows)
    products *= -2
    products += row_norms[:, None] + (squared_norms(columns) if column_norms is None else column_norms)
    return products.clip(min=0, out=products)


def gram(kernel: str, pairs: Array, gamma: float) -> Array:
    """The kernel's values, from the result of ``pairwise``."""
    if kernel == "linear":
        return pairs
    exponents = np.multiply(pairs, -gamma, dtype=float)
    return np.exp(exponents, out=exponents)


def kernel_blocks(
    kernel: str, gamma: float, rows: Array, columns: Array, norms: Array | None = None, size: int = 512
) -> Iterator[Array]:
    """The kernel's values, for ``size`` rows at a time. ``norms`` are the columns' squared norms."""
    norms = squared_norms(columns) if norms is None else norms
    for start in range(0, len(rows), size):
        block = rows[start : start + size].astype(columns.dtype, copy=False)
        yield gram(kernel, pairwise(kernel, block, columns, norms), gamma)
