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

    def signed(self):
        code = self.varint()
        return (code >> 1) ^ -(code & 1)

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


def unzigzag(code):
    return (code >> 1) ^ -(code & 1)


def words_of(body, size, count, lags):
    planes = [np.frombuffer(body.section().ljust(count, b"\0"), "u1") for _ in range(size)]
    words = unzigzag(np.stack(planes, axis=1).view(f"<u{size}").ravel())
    for lag in filter(None, lags):
        for start in range(lag):
            words[start::lag] = np.cumsum(words[start::lag], dtype=words.dtype)
    return words


def floats_of(body, length):
    size, kept = body.varints(2)
    quantum = None if kept else struct.unpack("<d", body.read(8))[0]
    word_size, base = body.varint(), unzigzag(body.varint())
    words = words_of(body, word_size, length // size, body.varints(body.varint()))
    numbers = words.view(f"i{word_size}") + np.array(base, f"i{word_size}")
    if kept:
        magnitudes = np.where(numbers < 0, -1 - numbers, numbers).astype(f"i{size}") << {4: 23, 8: 52}[size] - kept
        points = np.copysign(magnitudes.view(f"f{size}"), numbers).astype(f"f{size}")
    else:
        points = (numbers * quantum).astype(f"f{size}")
    marks = np.frombuffer(body.section().ljust(len(points), b"\0"), "u1").astype(f"i{size}")
    bits = points.view(marks.dtype) + unzigzag(marks)
    bits[marks == 255] = np.frombuffer(body.section(), marks.dtype)
    return bits.tobytes()


def elements(body, length):
    codec, filter_number = body.read(2)
    assert codec == 1
    if filter_number == 1:
        size, *lags = body.varints(3)
        return words_of(body, size, length // size, lags).tobytes()
    return floats_of(body, length) if filter_number == 2 else body.section()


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
            assert payload.varint() >= 32
            extremes, counts = payload.blob(), payload.varints(3)
            tile[...] = np.frombuffer(elements(payload, tile.nbytes), tile.dtype).reshape(tile.shape)
            ends = [] if tile.dtype.kind in "cS" else [np.nanmin(tile), np.nanmax(tile)]
            assert extremes == np.array(ends, tile.dtype).tobytes()
            assert tile.dtype.kind == "S" or counts == [np.isnan(tile).sum(), np.isinf(tile).sum(), 0]
    return arrays


@pytest.mark.parametrize("level", [0, 1, 3])
def test_the_manual_is_enough_to_read_a_file(sh, level):
    z, y, x = np.ogrid[:40, :50, :70]
    wave = np.sin(x / 9) * np.cos(y / 7) + z + np.random.default_rng(0).normal(0, 0.01, (40, 50, 70))
    arrays = {"single": wave.astype("f4"), "double": wave, "short": (wave * 99).astype("i2"), "flag": wave > 9,
              "ramp": (z + y + x).astype("i8"),
              "complex": (wave + 1j / wave).astype("c8"), "scalar": np.uint8(7), "text": np.array([b"ab", b"c"])}
    arrays["single"][3, 4, 5:9] = np.nan, np.inf, np.nan, -np.inf
    for name, array in arrays.items():
        np.save(sh.folder / f"{name}.npy", array)
    sh("muster array pack single.npy --name stepped --step=-3 -o stepped.mar")
    sh(f"muster array merge *.npy stepped.mar --level {level} --chunks 33,50,70 -o all.mar")
    expected = {(name, None): array for name, array in arrays.items()} | {("stepped", -3): arrays["single"]}
    found = read(sh.folder / "all.mar")
    assert found.keys() == expected.keys()
    for key, array in expected.items():
        assert found[key].dtype == array.dtype and found[key].tobytes() == array.tobytes(), key


def read_origins(record, earlier):
    """The boxes with their ranks, and the names of their files."""
    if number := record.varint():
        boxes = earlier[number - 1][0]
    else:
        axes, count = record.varints(2)
        boxes, origin, rank = [], [0] * axes, 0
        for _ in range(count):
            origin, shape = [at + record.signed() for at in origin], record.varints(axes)
            boxes.append((origin, shape, rank := rank + record.signed()))
    names = [b""]
    for _ in boxes:
        names.append(names[-1][:record.varint()] + record.blob())
    return boxes, names[1:]


def test_the_manual_is_enough_to_name_the_writers(sh):
    np.save(sh.folder / "piece.npy", np.zeros((2, 3)))
    for step, rank in np.ndindex(2, 2):
        sh(f"muster array pack piece.npy --name T --shape 2,6 --offset 0,{3 - 3 * rank} --step {step} --rank {rank}"
           f" -o d{step}.{rank}.mar")
    sh("muster array merge d*.mar -o all.mar")
    origins, numbers = [], []
    for kind, payload in frames((sh.folder / "all.mar").read_bytes()):
        if kind == 22:
            origins.append(read_origins(Payload(payload.section()), origins))
        elif kind == 18:
            numbers.append(payload.section()[-1])
    assert numbers == [1, 2] and origins[0][0] is origins[1][0]
    assert origins == [([([0, 3], [2, 3], 0), ([0, 0], [2, 3], 1)], [b"d%d.0.mar" % step, b"d%d.1.mar" % step])
                       for step in range(2)]


@pytest.mark.parametrize("option, atol, rtol", [
    ("--tolerance 0.01", 0.01, 0), ("--tolerance 1e-6", 1e-6, 0), ("--tolerance 1e-11", 1e-11, 0),
    ("--keepbits 9", 0, 2 ** -10), ("--keepbits 30", 0, 2 ** -31)])
def test_and_to_read_a_rounded_one(sh, option, atol, rtol):
    z, y, x = np.ogrid[:20, :30, :40]
    wave = 9 * np.sin(x / 9) * np.cos(y / 7) * np.cos(z / 5)
    wave[3, 4, 5:9] = -1e30
    arrays = {"single": wave.astype("f4"), "double": wave}
    for name, array in arrays.items():
        np.save(sh.folder / f"{name}.npy", array)
    sh(f"muster array merge *.npy {option} -o all.mar")
    found = read(sh.folder / "all.mar")
    assert not np.array_equal(found["double", None], wave)
    for name, array in arrays.items():
        assert np.allclose(found[name, None].astype("f8"), array.astype("f8"), atol=atol, rtol=rtol)


def kept_fields():
    """Of whole numbers and exact quotients, so that they are the same everywhere."""
    z, y, x = np.ogrid[:6, :20, :24]
    wave = ((x - 9) ** 2 - 7 * y * z) / 37
    wave[3, 4, 5:9] = np.nan, np.inf, -1e30, -np.inf
    return {"single": wave.astype("f4"), "double": wave, "bits": wave.astype("f4")}


@pytest.mark.parametrize("file, bounds", [
    ("lossless.mar", {}),
    ("rounded.mar", {"single": {"atol": 0.01}, "double": {"atol": 1e-12}, "bits": {"rtol": 2**-8}})])
def test_kept_files_of_version_2(sh, data, file, bounds):
    path = data / "native" / "2" / file
    assert path.read_bytes()[10] == 2
    by_manual = read(path)
    for name, values in kept_fields().items():
        sh(f"muster check {{}} && muster array extract {{}} -v {name} -o {name}.npy", path, path)
        found = np.load(sh.folder / f"{name}.npy")
        assert found.tobytes() == by_manual[name, None].tobytes()
        assert np.array_equal(found, values, equal_nan=True) == (name not in bounds)
        assert np.allclose(found, values, equal_nan=True, **{"atol": 0, "rtol": 0} | bounds.get(name, {}))
    assert sh.rows("muster array find {} -v single --where nan --columns index,rank,file", path) == [
        {"index": "3,4,5", "rank": "1", "file": "single.1.mar"}]
