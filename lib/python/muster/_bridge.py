"""Calls the library. ctypes releases the GIL meanwhile. bridge/call.hpp is the other side."""

from __future__ import annotations

import ctypes
import functools
import operator
import struct
import warnings
import weakref
from pathlib import Path
from typing import Any, Iterable, Sequence

from numpy.typing import NDArray

FAULTS = "usage", "io", "closed_pipe", "wrong_format", "too_new", "truncated", "damaged", "conflict", "limit"


class Error(Exception):
    """Its text names the file, the place and the cause. `fault` is the kind, and `hint` a next step or empty."""

    def __init__(self, message: str, fault: str = "usage", hint: str = "") -> None:
        super().__init__(message, fault, hint)
        self.message, self.fault, self.hint = message, fault, hint

    def __str__(self) -> str:
        return f"{self.message}\nhint: {self.hint}" if self.hint else self.message


class Note(UserWarning):
    """Something to know, though the result is right."""


class Loss(UserWarning):
    """With `salvage=True`: part of an input is missing from the result."""


@functools.lru_cache(maxsize=None)
def library() -> ctypes.CDLL:
    package = Path(__file__).resolve().parent
    loaded = ctypes.CDLL(str((package / (package / "bridge").read_text()).resolve()))
    pointer = ctypes.c_void_p
    loaded.muster_python_new.restype = loaded.muster_python_call.restype = pointer
    loaded.muster_python_call.argtypes = [pointer, pointer, pointer, pointer, ctypes.c_size_t]
    for function in (loaded.muster_python_delete, loaded.muster_python_drop):
        function.argtypes, function.restype = [pointer], None
    return loaded


def word(content: bytes | str) -> bytes:
    data = content.encode(errors="surrogateescape") if isinstance(content, str) else content
    return struct.pack("Q", len(data)) + data


def numbers(*values: int) -> bytes:
    return word(struct.pack(f"{len(values)}q", *map(operator.index, values)))


def texts(values: Sequence[str]) -> bytes:
    return numbers(len(values)) + b"".join(map(word, values))


class Answer:
    """Words, which are taken in turn."""

    def __init__(self, words: bytes) -> None:
        self._words, self._at = words, 0

    def raw(self) -> bytes:
        start = self._at + 8
        self._at = start + struct.unpack_from("Q", self._words, self._at)[0]
        return self._words[start:self._at]

    def text(self) -> str:
        return self.raw().decode(errors="backslashreplace")

    def texts(self) -> list[str]:
        return [self.text() for _ in range(self.number())]

    def numbers(self) -> tuple[int, ...]:
        return tuple(memoryview(self.raw()).cast("q"))

    def number(self) -> int:
        return self.numbers()[0]


class Object:
    """One of the library's. It goes with the last reference to it, so no call can outlive it."""

    def __init__(self) -> None:
        self._address = library().muster_python_new()
        # At exit, another thread may still be reading.
        weakref.finalize(self, library().muster_python_delete, self._address).atexit = False

    def call(self, verb: str, words: Iterable[bytes] = (), buffer: NDArray[Any] | None = None) -> Answer:
        question = word(verb) + b"".join(words)
        start, size = ctypes.cast(ctypes.c_char_p(question), ctypes.c_void_p), ctypes.c_size_t(len(question))
        memory = (None, 0) if buffer is None else (buffer.ctypes.data, buffer.nbytes)
        held = library().muster_python_call(self._address, ctypes.byref(start), ctypes.byref(size), *memory)
        try:
            answer = Answer(ctypes.string_at(start, size.value))
        finally:
            library().muster_python_drop(held)
        failure, remarks = answer.texts(), answer.texts()
        for kind, message in zip(remarks[::2], remarks[1::2]):
            warnings.warn(message, Loss if kind == "loss" else Note, stacklevel=4)
        if failure:
            raise Error(failure[1], FAULTS[int(failure[0])], failure[2])
        return answer


def version() -> str:
    """Of the library."""
    return Object().call("version").text()
