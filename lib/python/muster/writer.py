"""Writes one process's share of a job's arrays."""

from __future__ import annotations

import contextlib
import os
import struct
import threading
from typing import Any, Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._bridge import Answer, Error, Object, numbers, texts, word
from ._elements import STRING, ElementType, attribute_words, encoded
from ._options import Path


def converted(values: ArrayLike, dtype: np.dtype[Any], name: str) -> NDArray[Any]:
    """An array must keep its values. Python's own floats may be rounded, since they state no precision."""
    array = np.asarray(values)
    if dtype.kind in "UOT" or array.dtype == dtype:
        return array
    fits = array.size == 0 or array.dtype.kind in "iu" or np.can_cast(array.dtype, dtype, "same_kind")
    with np.errstate(all="ignore"):
        result = array.astype(dtype) if fits else None
    may_round = dtype.kind in "fc" and not isinstance(values, (np.ndarray, np.generic))
    if result is None or not (may_round or np.all((result == array) | (array != array))):
        raise Error(f"'{name}' is {dtype}, which does not hold these values of {array.dtype}",
                    hint="convert them with astype")
    return result


class Writer:
    """Writes a .mar file in place, so that a job that is killed leaves every step that it has ended.

    `comm` is an mpi4py communicator, which gives `rank` and `writers`. In `path`, {rank} stands for the rank.
    """

    def __init__(self, path: Path, *, comm: Any = None, rank: int = 0, writers: int = 0,
                 attrs: Mapping[str, ArrayLike] | None = None, level: int = 1, threads: int = 1,
                 overwrite: bool = False) -> None:
        rank, writers = (rank, writers) if comm is None else (comm.Get_rank(), comm.Get_size())
        self._object: Object | None = Object()
        self._lock = threading.Lock()
        self._variables: dict[str, tuple[int, np.dtype[Any]]] = {}
        self._call("open_writer", [word(os.fsdecode(path).replace("{rank}", str(rank))),
                                   numbers(rank, writers, level, threads, overwrite), attribute_words(attrs)])

    def _call(self, verb: str, words: Iterable[bytes] = (), buffer: NDArray[Any] | None = None) -> Answer:
        with self._lock:
            if self._object is None:
                raise Error("the writer is closed")
            return self._object.call(verb, words, buffer)

    def define(self, name: str, dtype: DTypeLike, shape: Sequence[int] = (), *, dims: Sequence[str] = (),
               fill: Any = None, attrs: Mapping[str, ArrayLike] | None = None, constant: bool = False,
               local: bool = False, tolerance: float | None = None, keepbits: int | None = None) -> None:
        """`shape` is that of the whole array. A `local` variable has a block for each rank, and no such shape."""
        own = np.dtype(dtype).newbyteorder("=")
        kind = ElementType.of(own)
        if kind.kind == STRING and fill is not None:
            raise Error(f"'{name}' holds texts, which have no fill value")
        element = None if fill is None else encoded(converted(fill, own, name))[1]
        number = self._call("define", [word(name), kind.words(), numbers(*shape), texts(dims), attribute_words(attrs),
                                       numbers(constant), numbers(local)], element).number()
        self._variables[name] = number, own
        if tolerance is not None:
            self._call("set_tolerance", [numbers(number), word(struct.pack("d", tolerance))])
        if keepbits is not None:
            self._call("set_keepbits", [numbers(number), numbers(keepbits)])

    def put(self, name: str, values: ArrayLike, offset: Sequence[int] | None = None, *,
            ghost: int | Sequence[int] = 0) -> None:
        """Writes `values` at `offset`, without the `ghost` cells on both sides of each axis."""
        if name not in self._variables:
            raise Error(f"there is no variable '{name}'", hint="define it first")
        number, dtype = self._variables[name]
        kind, elements = encoded(converted(values, dtype, name))
        ghosts = np.broadcast_to(ghost, elements.ndim)
        self._call("put", [numbers(number), numbers(*([0] * elements.ndim if offset is None else offset)),
                           numbers(*(elements.shape - 2 * ghosts)), kind.words(), numbers(*ghosts)], elements)

    @contextlib.contextmanager
    def step(self, number: int) -> Iterator[None]:
        """Steps ascend, and all writers have the same. One that an exception leaves is not ended."""
        self._call("begin_step", [numbers(number)])
        yield
        self._call("end_step")

    def close(self) -> None:
        """Writes the index. Without that, the file stays unfinished, as after a crash."""
        if self._object is not None:
            self._call("close")
        self._object = None

    def __enter__(self) -> Writer:
        return self

    def __exit__(self, kind: object, *failure: object) -> None:
        if kind is None:
            self.close()
        self._object = None
