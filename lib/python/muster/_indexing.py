"""Turns an index into reads of evenly spaced cells."""

from __future__ import annotations

import operator
from typing import Any, Callable, Sequence, Union

import numpy as np
from numpy.typing import NDArray

# What is wanted of one axis, in ascending order: a range, or places that each come once.
Wanted = Union[range, NDArray[np.intp]]
Read = Callable[[Sequence[range]], NDArray[Any]]

MOST_READS = 4096


def read_outer(read: Read, wanted: Sequence[Wanted], reads: int = MOST_READS) -> NDArray[Any]:
    """Each axis by itself. Places that lie far apart are read apart, up to so many reads."""
    ranges = [each for each in wanted if isinstance(each, range)]
    if len(ranges) == len(wanted):
        return read(ranges)
    axis, places = next((axis, each) for axis, each in enumerate(wanted) if not isinstance(each, range))
    gaps = np.diff(places)
    stride = int(np.gcd.reduce(gaps)) if gaps.size else 1
    breaks = np.flatnonzero(gaps > 2 * stride)
    groups = np.split(places, np.sort(breaks[np.argsort(-gaps[breaks])[:max(reads - 1, 0)]]) + 1)
    parts = []
    for group in groups:
        span = range(group[0], group[-1] + 1, stride) if group.size else range(0)
        part = read_outer(read, [*wanted[:axis], span, *wanted[axis + 1:]], reads // len(groups))
        parts.append(part.take((group - span.start) // stride, axis))
    return np.concatenate(parts, axis)


def split(index: Any, length: int, axis: int) -> tuple[Wanted, Any]:
    """What to read of an axis, and the index that gives the same from that."""
    if isinstance(index, slice):
        places = range(length)[index]
        return (places, slice(None)) if places.step > 0 else (places[::-1], slice(None, None, -1))
    array = np.asarray(index)
    if array.dtype == bool and array.shape == (length,):
        array = np.flatnonzero(array)
    if array.size and array.dtype.kind not in "iu":
        raise IndexError(f"axis {axis} takes integers, slices, or a mask of its own length")
    if array.size and not -length <= int(array.min()) <= int(array.max()) < length:
        raise IndexError(f"an index is out of bounds for axis {axis} with size {length}")
    if array.ndim == 0:
        place = operator.index(array) % length
        return range(place, place + 1), 0
    unique, inverse = np.unique(array.astype(np.intp) % max(length, 1), return_inverse=True)
    return unique, inverse.reshape(array.shape)


def plan(key: Any, shape: Sequence[int]) -> tuple[list[Wanted], tuple[Any, ...]]:
    """The same for a key as NumPy takes it."""
    indices = key if isinstance(key, tuple) else (key,)
    left_open = len(shape) - sum(index is not None and index is not Ellipsis for index in indices)
    if left_open < 0 or sum(index is Ellipsis for index in indices) > 1:
        raise IndexError(f"too many indices for an array with {len(shape)} axes")
    wanted: list[Wanted] = []
    rest = []
    for index in indices:
        if index is Ellipsis:
            wanted += map(range, shape[len(wanted):len(wanted) + left_open])
        elif index is not None:
            places, index = split(index, shape[len(wanted)], len(wanted))
            wanted.append(places)
        rest.append(index)
    return [*wanted, *map(range, shape[len(wanted):])], tuple(rest)
