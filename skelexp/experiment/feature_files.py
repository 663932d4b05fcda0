"""The course's d1 format and LIBSVM's d2 format.

orjson writes the shortest digits that read back the same, about ten times as fast as Python does.
"""

import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np
import orjson
from numpy.typing import NDArray

from skelexp.skeleton import Array, Indices


def _digits(values: NDArray[np.floating]) -> bytes:
    return orjson.dumps(np.ascontiguousarray(values), option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]


@lru_cache(16)
def _indices(features: int) -> tuple[bytes, ...]:
    return tuple(b" %d:" % (index + 1) for index in range(features))


def d1_lines(vectors: Iterable[NDArray[np.floating]]) -> Iterator[bytes]:
    """One vector a line, numbers separated by blanks."""
    return (_digits(row).replace(b",", b" ") + b"\n" for row in vectors)


def d2_lines(vectors: Iterable[NDArray[np.floating]], labels: Indices) -> Iterator[bytes]:
    """``label 1:value 2:value ...``, zeros included, so that every line shows the full length."""
    for label, row in zip(labels, vectors, strict=True):
        # A slot before each value, for its index. Splitting the digits would make an object for each value.
        slotted = b"%b" + _digits(row).replace(b",", b"%b")
        pairs = slotted % _indices(len(row))
        yield b"%d%b\n" % (label, pairs)


def rounding_steps(sample: Array) -> Array:
    """For each column, the largest power of ten that is at most a quarter of its standard deviation."""
    spread = sample.std(axis=0, dtype=float)
    varies = spread > 1e-6 * np.abs(sample).max(axis=0)
    spread[~varies] = spread[varies].min(initial=1)
    return 10 ** np.floor(np.log10(spread / 4))


def rounded(vectors: Array, steps: Array) -> NDArray[np.float32]:
    return (np.rint(vectors / steps) * steps + 0.0).astype(np.float32)  # adding 0 turns -0 into 0


def gzipped(pieces: Iterable[bytes]) -> Iterator[bytes]:
    compressor = zlib.compressobj(level=1, wbits=31)
    yield from map(compressor.compress, pieces)
    yield compressor.flush()


def label_bytes(labels: Indices) -> bytes:
    """One label a line, as svm-predict writes them."""
    return b"".join([b"%d\n" % label for label in labels])
