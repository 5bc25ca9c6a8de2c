"""What tests/programs/interop/sample_dump.cpp writes, and other inputs for the tests of netCDF, HDF5 and Zarr."""

import numpy as np

TYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16", "S1", "S5", "f16"]


def ocean():
    steps = np.arange(3)
    sst = (100 * steps[:, None] + np.arange(24)).astype("f4")
    salt = sst[:, :6].copy()
    sst[:, 1], salt[:, 1] = -1e20, 1e20
    return {"x": 100.0 + np.arange(6), "y": np.arange(4) - 2.0, "ice/x": np.array([7, 8], "i4"), "g": np.array(9.81),
            "time": steps + 0.5, "sst": sst.reshape(3, 4, 6), "salt": salt,
            "ice/h": (steps[:, None] + np.arange(8)).astype("i2").reshape(3, 4, 2),
            "rare": np.array([[0, 1, 2, 3], [-2147483647] * 4, [2, 3, 4, 5]], "i4").reshape(3, 2, 2),
            "date": np.array([["d", str(step)] for step in steps], "S1")}


LABELS = [["", "é"], ["aaa", "é"], ["aaaaaa", "é"]]


def particles():
    counts = np.array([[50000 + step, 0, 70000 - step, 7] for step in (10, 20)])
    ids = [np.concatenate([np.arange(3 * count) + 1000000 * rank + step for rank, count in enumerate(row)])
           for step, row in zip((10, 20), counts)]
    arrays = {"id": np.array(ids).reshape(2, -1, 3), "id_counts": counts,
              "load": np.array([[10.0], [20.0]]) + np.arange(4), "load_counts": np.ones((2, 4), "i8")}
    for step in (10, 20):
        born = np.arange(4) * step // 10
        arrays[f"born.step{step}"] = np.concatenate([np.arange(n, dtype="i4") + 100 * r for r, n in enumerate(born)])
        arrays[f"born.step{step}_counts"] = born
        arrays[f"mesh.step{step}"] = np.arange(step // 5, dtype="f4")
    return arrays


def series():
    steps = np.arange(10000)
    return {"energy": steps / 4, "probe": (steps[:, None] + np.arange(7)).astype("i4")}


def pack(sh, name, values, file=None):
    np.save(sh.folder / "piece.npy", values)
    sh("muster array pack piece.npy --name {} -o {} && rm piece.npy", name, file or f"{name}.mar")
    return values


def pack_types(sh, types):
    """A file v_N.mar for each type, of random bits where all are values."""
    arrays = {}
    for number, code in enumerate(types):
        random = np.random.default_rng(number)
        values = np.frombuffer(random.bytes(35 * np.dtype(code).itemsize), code).reshape(5, 7)
        if code in ("?", "f16"):
            values = (random.integers(0, 2, (5, 7)) * np.longdouble(1) / 3).astype(code)
        arrays[f"v_{number}"] = pack(sh, f"v_{number}", values)
    return arrays


def noisy_field(shape):
    ramp = np.linspace(270, 290, np.prod(shape)).reshape(shape)
    return (ramp + 0.01 * np.random.default_rng(1).standard_normal(shape)).astype("f4")


def assert_same(found, expected):
    found = np.asarray(found)
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
    assert np.array_equal(found, expected) if expected.dtype == "f16" else found.tobytes() == expected.tobytes()
