"""Array dumps, read as if they were merged."""

from __future__ import annotations

import os
import threading
import uuid
import weakref
from typing import Any, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._bridge import Answer, Error, Object, numbers, texts
from ._elements import ElementType, attributes_in
from ._indexing import plan, read_outer
from ._options import Paths, inputs_of, options_of


class Array:
    """One variable, with its steps as its first axis. Indexing reads the cells, as NumPy would give them."""

    def __init__(self, owner: Arrays, number: int, answer: Answer) -> None:
        self._owner, self._number = owner, number
        self.name = answer.text()
        self._type = ElementType(*answer.numbers())
        self.dtype = self._type.dtype
        self.shape = answer.numbers()
        self.dims = tuple(answer.texts())
        #: The writers' numbers for its steps. Empty for a constant.
        self.steps = answer.numbers()
        self.is_unlimited = bool(answer.number())
        self.attrs = attributes_in(answer)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def chunks(self) -> tuple[tuple[int, ...], ...]:
        """For each axis, the lengths of the parts that follow the inputs' pieces."""
        answer = self._owner._library().call("tiling", [numbers(self._number)])
        return tuple(answer.numbers() for _ in self.shape)

    def read(self, ranges: Sequence[range]) -> NDArray[Any]:
        """The cells of an ascending range on each axis."""
        cells = np.empty([len(each) for each in ranges], self._type.stored)
        if not cells.size:
            return cells.astype(self.dtype)
        starts, strides = numbers(*(each.start for each in ranges)), numbers(*(each.step for each in ranges))
        self._owner._library().call("read", [numbers(self._number), starts, numbers(*cells.shape), strides], cells)
        return self._type.decoded(cells)

    def __getitem__(self, key: Any) -> Any:
        wanted, rest = plan(key, self.shape)
        return read_outer(self.read, wanted)[rest]

    def __array__(self, dtype: DTypeLike = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self[...], dtype)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError(f"'{self.name}' is a scalar, and has no length")
        return self.shape[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return _array_in, (self._owner, self.name, self.shape)

    def __repr__(self) -> str:
        axes = ", ".join(f"{name}: {length}" for name, length in zip(self.dims, self.shape))
        return f"<muster.Array {self.name} ({axes}) {self.dtype}>"


class Arrays(Mapping[str, Array]):
    """The variables of some inputs, by their paths. It can be pickled: a worker then opens the inputs once more."""

    def __init__(self, inputs: list[str], options: list[str], identity: str) -> None:
        self._arguments = inputs, options, identity
        self._object: Object | None = Object()
        answer = self._object.call("open_arrays", [texts(inputs), texts(options)])
        #: The attributes of each group, by its path. Those of the root, whose path is empty, are also `attrs`.
        self.groups = {answer.text(): attributes_in(answer) for _ in range(answer.number())}
        self.attrs = self.groups[""]
        arrays = [Array(self, number, answer) for number in range(answer.number())]
        self._arrays = {array.name: array for array in arrays}
        _open[os.getpid(), identity] = self

    def _library(self) -> Object:
        """As with xarray's files, one that has been closed opens again when it is read."""
        held = self._object
        if held is None:
            inputs, options, _ = self._arguments
            again = Arrays(inputs, options, uuid.uuid4().hex)
            for name, array in self._arrays.items():
                _array_in(again, name, array.shape)
                array._number = again[name]._number
            held = self._object = again._library()
        return held

    def close(self) -> None:
        """Lets go of the files and the helper processes."""
        self._object = None

    def __enter__(self) -> Arrays:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def __getitem__(self, name: str) -> Array:
        return self._arrays[name.removeprefix("/")]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, self._arguments

    def __repr__(self) -> str:
        return "\n  ".join(["<muster.Arrays>", *(repr(array)[14:-1] for array in self.values())])


# Each task that a worker unpickles would otherwise open thousands of files again.
_open: weakref.WeakValueDictionary[tuple[int, str], Arrays] = weakref.WeakValueDictionary()
_reopened: list[Arrays] = []
_reopening = threading.Lock()


def _reopen(inputs: list[str], options: list[str], identity: str) -> Arrays:
    with _reopening:
        arrays = _open.get((os.getpid(), identity))
        if arrays is None:
            arrays = Arrays(inputs, options, identity)
            _reopened[:] = [*_reopened[-7:], arrays]
        return arrays


def _array_in(arrays: Arrays, name: str, shape: tuple[int, ...]) -> Array:
    if name not in arrays or arrays[name].shape != shape:
        raise Error(f"'{name}' no longer has the shape {shape}: its files have changed", "conflict")
    return arrays[name]


def open_arrays(paths: Paths = (), **options: Any) -> Arrays:
    """Opens any inputs of the array commands: a path, a glob or a list. Their options are the keywords."""
    return Arrays(inputs_of(paths), options_of(options), uuid.uuid4().hex)
