"""A reader written from muster-array(5) alone, held against what muster writes."""

import ctypes
import ctypes.util
import io
import itertools
import struct

import numpy as np
import pytest

KINDS = {0: "b", 1: "i", 2: "u", 3: "f", 4: "c", 8: "S"}


class Payload(io.BytesIO):
    def varint(self):
        value = 0
        for shift in itertools.count(0, 7):
            byte, = self.read(1)
            value |= (byte & 127) << shift
            if byte < 128:
                return value

    def varints(self, count):
        return [self.varint() for _ in range(count)]

    def blob(self):
        return self.read(self.varint())

    def step(self):
        code = self.varint() - 1
        return None if code < 0 else (code >> 1) ^ -(code & 1)

    def section(self):
        size, stored = self.varint(), self.blob()
        if len(stored) == size:
            return stored
        content = ctypes.create_string_buffer(size)
        zstd = ctypes.CDLL(ctypes.util.find_library("zstd"))
        assert zstd.ZSTD_decompress(content, ctypes.c_size_t(size), stored, ctypes.c_size_t(len(stored))) == size
        return content.raw


def frames(content):
    at = 32
    while at < len(content):
        kind, size = struct.unpack_from("<4xH34xI", content, at)
        yield kind, Payload(content[at + 48:at + 48 + size])
        at += 48 + size


def elements(body, length):
    assert body.read(1) == b"\1"
    if body.read(1) == b"\0":
        return body.section()
    size, *lags = body.varints(3)
    planes = [np.frombuffer(body.section().ljust(length // size, b"\0"), "u1") for _ in range(size)]
    coded = np.stack(planes, axis=1).view(f"<u{size}").ravel()
    words = (coded >> 1) ^ -(coded & 1)
    for lag in filter(None, lags):
        for start in range(lag):
            words[start::lag] = np.cumsum(words[start::lag], dtype=words.dtype)
    return words.tobytes()


def read_directory(record, variables, arrays, chunks):
    variable, step = record.varint(), record.step()
    name, dtype, axes = variables[variable]
    array = arrays.setdefault((name, step), np.zeros(record.varints(axes), dtype))
    record.varints(2 * axes)
    record.varints(2 * axes * record.varint())
    count = record.varint()
    first, _ = record.varints(2) if count else (0, 0)
    for number in range(first, first + count):
        origin, shape, tile, _ = record.varints(axes), record.varints(axes), record.varints(axes), record.varint()
        cuts = [[slice(at, min(at + t, o + n)) for at in range(o, o + n, t)] for o, n, t in zip(origin, shape, tile)]
        chunks[variable, step, number] = [array[box + (...,)] for box in itertools.product(*cuts)]


def read(path):
    variables, arrays, chunks = [], {}, {}
    for kind, payload in frames(path.read_bytes()):
        if kind == 17:
            record = Payload(payload.section())
            name, (letter, size, _, axes) = record.blob().decode(), record.varints(4)
            variables.append((name, np.dtype(f"<{KINDS[letter]}{size}"), axes))
        elif kind == 18:
            read_directory(Payload(payload.section()), variables, arrays, chunks)
        elif kind in (19, 20):
            tile = chunks[payload.varint(), payload.step(), payload.varint()][payload.varint()]
            _, extremes = payload.varint(), payload.blob()
            tile[...] = np.frombuffer(elements(payload, tile.nbytes), tile.dtype).reshape(tile.shape)
            assert extremes == (b"" if tile.dtype.kind in "cS" else tile.min().tobytes() + tile.max().tobytes())
    return arrays


@pytest.mark.parametrize("level", [0, 1, 3])
def test_the_manual_is_enough_to_read_a_file(sh, level):
    z, y, x = np.ogrid[:40, :50, :70]
    wave = np.sin(x / 9) * np.cos(y / 7) + z + np.random.default_rng(0).normal(0, 0.01, (40, 50, 70))
    arrays = {"single": wave.astype("f4"), "double": wave, "short": (wave * 99).astype("i2"), "flag": wave > 9,
              "ramp": (z + y + x).astype("i8"),
              "complex": (wave + 1j / wave).astype("c8"), "scalar": np.uint8(7), "text": np.array([b"ab", b"c"])}
    for name, array in arrays.items():
        np.save(sh.folder / f"{name}.npy", array)
    sh("muster array pack single.npy --name stepped --step=-3 -o stepped.mar")
    sh(f"muster array merge *.npy stepped.mar --level {level} --chunks 33,50,70 -o all.mar")
    expected = {(name, None): array for name, array in arrays.items()} | {("stepped", -3): arrays["single"]}
    found = read(sh.folder / "all.mar")
    assert found.keys() == expected.keys()
    for key, array in expected.items():
        assert found[key].dtype == array.dtype and np.array_equal(found[key], array), key
