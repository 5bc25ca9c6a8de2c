"""Hands the library's Arrow streams to their consumers, and reads them for pandas, which may lack pyarrow."""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._bridge import Error, library

# It has to outlive each capsule.
CAPSULE_NAME = b"arrow_array_stream"
TYPES = {b"i": "i4", b"l": "i8", b"I": "u4", b"L": "u8", b"g": "f8"}
IS_NULLABLE = 2

Pointer, Count = ctypes.c_void_p, ctypes.c_int64
Release = ctypes.CFUNCTYPE(None, Pointer)
Get = ctypes.CFUNCTYPE(ctypes.c_int, Pointer, Pointer)


class Schema(ctypes.Structure):
    pass


class Batch(ctypes.Structure):
    pass


class Stream(ctypes.Structure):
    _fields_ = [("get_schema", Get), ("get_next", Get), ("get_last_error", ctypes.CFUNCTYPE(ctypes.c_char_p, Pointer))]


Schema._fields_ = [("format", ctypes.c_char_p), ("name", ctypes.c_char_p), ("metadata", Pointer), ("flags", Count),
                   ("n_children", Count), ("children", ctypes.POINTER(ctypes.POINTER(Schema))),
                   ("dictionary", ctypes.POINTER(Schema)), ("release", Release), ("private_data", Pointer)]
Batch._fields_ = [("length", Count), ("null_count", Count), ("offset", Count), ("n_buffers", Count),
                  ("n_children", Count), ("buffers", ctypes.POINTER(Pointer)),
                  ("children", ctypes.POINTER(ctypes.POINTER(Batch))), ("dictionary", ctypes.POINTER(Batch)),
                  ("release", Release), ("private_data", Pointer)]


def capsule_of(address: int) -> object:
    """It owns the stream at this address."""
    Pointer.in_dll(library(), "muster_python_capsule_pointer").value = ctypes.cast(
        ctypes.pythonapi.PyCapsule_GetPointer, Pointer).value
    make = ctypes.PYFUNCTYPE(ctypes.py_object, Pointer, ctypes.c_char_p, Pointer)(("PyCapsule_New", ctypes.pythonapi))
    return make(address, CAPSULE_NAME, ctypes.cast(library().muster_python_destroy_capsule, Pointer))


def numbers_at(address: int, count: int, dtype: str) -> NDArray[Any]:
    return np.frombuffer(ctypes.string_at(address, count * np.dtype(dtype).itemsize), dtype)


def values_of(column: Batch, kind: bytes) -> NDArray[Any]:
    if kind in TYPES:
        return numbers_at(column.buffers[1], column.length, TYPES[kind])
    ends = numbers_at(column.buffers[1], column.length + 1, "i4")
    text = ctypes.string_at(column.buffers[2], int(ends[-1]))
    values = np.full(column.length, None)
    filled = np.flatnonzero(np.diff(ends))
    values[filled] = [text[start:end].decode() for start, end in zip(ends[filled].tolist(), ends[filled + 1].tolist())]
    return values


def nulls_of(column: Batch) -> NDArray[np.bool_]:
    if column.null_count == 0:
        return np.zeros(column.length, bool)
    bits = numbers_at(column.buffers[0], (column.length + 7) // 8, "u1")
    return np.logical_not(np.unpackbits(bits, count=column.length, bitorder="little"))


class Gathered:
    """One column, over all batches."""

    def __init__(self, field: Schema) -> None:
        self.name, self.kind = field.name.decode(), field.format
        self.is_nullable, self.is_coded = bool(field.flags & IS_NULLABLE), bool(field.dictionary)
        self.values: list[NDArray[Any]] = [np.empty(0, TYPES.get(self.kind, "O"))]
        self.nulls = [np.empty(0, bool)]
        self.dictionary: NDArray[Any] = np.empty(0, object)

    def add(self, column: Batch) -> None:
        if self.is_coded and len(self.values) == 1:
            self.dictionary = values_of(column.dictionary.contents, b"u")
        self.values.append(values_of(column, self.kind))
        self.nulls.append(nulls_of(column))

    def for_pandas(self, pandas: Any) -> Any:
        values, nulls = np.concatenate(self.values), np.concatenate(self.nulls)
        self.values.clear()
        if self.is_coded:
            # Otherwise a groupby would have rows for names that the filter has left out.
            names = pandas.Categorical.from_codes(np.where(nulls, -1, values), self.dictionary)
            return names.remove_unused_categories()
        if self.kind == b"g":
            return np.where(nulls, np.nan, values)
        return pandas.arrays.IntegerArray(values, nulls) if self.is_nullable and self.kind in TYPES else values


def columns_in(address: int) -> list[Gathered]:
    """Reads the stream at this address to its end."""
    stream, schema, batch = Stream.from_address(address), Schema(), Batch()
    stream.get_schema(address, ctypes.byref(schema))
    columns = [Gathered(schema.children[at].contents) for at in range(schema.n_children)]
    schema.release(ctypes.byref(schema))
    while stream.get_next(address, ctypes.byref(batch)) == 0:
        if not batch.release:
            return columns
        try:
            for at, column in enumerate(columns):
                column.add(batch.children[at].contents)
        finally:
            batch.release(ctypes.byref(batch))
    raise Error(stream.get_last_error(address).decode(errors="backslashreplace") or "out of memory", "damaged")
