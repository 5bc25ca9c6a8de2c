"""Element types and attributes, between NumPy and the library."""

from __future__ import annotations

from typing import Any, Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._bridge import Answer, Error, numbers, word

# The library's kinds of element, in the order of their numbers. Those from 5 to 7 are long doubles.
KINDS = "biufcfffSS"
STRING = 9
LONG_DOUBLE = {63: 5, 112: 6}.get(int(np.finfo(np.longdouble).nmant), 7)


class ElementType:
    def __init__(self, kind: int, size: int) -> None:
        self.kind, self.size = kind, size

    @classmethod
    def of(cls, dtype: np.dtype[Any]) -> ElementType:
        if dtype.kind in "UOT":
            return cls(STRING, 1)
        if dtype.kind not in KINDS:
            raise Error(f"there is no element type for {dtype}")
        is_long = dtype.kind == "f" and dtype.itemsize > 8
        return cls(LONG_DOUBLE if is_long else KINDS.index(dtype.kind), dtype.itemsize)

    @property
    def stored(self) -> np.dtype[Any]:
        """Another machine's long double is only bytes here."""
        is_foreign = 5 <= self.kind <= 7 and self.kind != LONG_DOUBLE
        return np.dtype(f"{'V' if is_foreign else KINDS[self.kind]}{self.size}")

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(object) if self.kind == STRING else self.stored

    def decoded(self, stored: NDArray[Any]) -> NDArray[Any]:
        return np.char.decode(stored, "utf-8", "backslashreplace").astype(object) if self.kind == STRING else stored

    def words(self) -> bytes:
        return numbers(self.kind, self.size)


def encoded(values: ArrayLike) -> tuple[ElementType, NDArray[Any]]:
    """In C order and in this machine's byte order."""
    array = np.asarray(values)
    kind = ElementType.of(array.dtype)
    if kind.kind == STRING:
        if not all(isinstance(value, str) for value in array.ravel().tolist()):
            raise Error("only numbers and texts can be written, and these are other objects")
        array = np.asarray(np.char.encode(array.astype(str), "utf-8"))
        kind.size = max(array.dtype.itemsize, 1)
    return kind, np.asarray(array, kind.stored, order="C")


def attributes_in(answer: Answer) -> dict[str, Any]:
    """As netCDF4 gives them: a list of one value is that value."""
    attributes: dict[str, Any] = {}
    for _ in range(answer.number()):
        name, kind = answer.text(), ElementType(*answer.numbers())
        answer.number()
        values: Any = np.frombuffer(answer.raw(), kind.stored).copy()
        if kind.stored.kind == "S" and (kind.kind == STRING or name != "_FillValue"):
            values = [value.decode(errors="backslashreplace") for value in values.tolist()]
        attributes[name] = values[0] if len(values) == 1 else values
    return attributes


def attribute_words(attributes: Mapping[str, ArrayLike] | None) -> bytes:
    words = [numbers(len(attributes or {}))]
    for name, value in (attributes or {}).items():
        kind, values = encoded(value)
        if values.ndim > 1:
            raise Error(f"the attribute '{name}' has {values.ndim} axes, and may have one")
        words += [word(name), kind.words(), numbers(values.ndim), word(values.tobytes())]
    return b"".join(words)
