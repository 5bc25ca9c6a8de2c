"""netCDF, HDF5 and Zarr in the shapes that cost memory or opens: long runs, many variables, and awkward chunks."""

import collections
import ctypes
import gzip
import itertools
import json
import os
import shutil
import struct

import h5py
import netCDF4
import numpy as np
import pytest


def noise(*shape, dtype="f4"):
    return np.random.default_rng(7).integers(0, 50, shape).astype(dtype)


def write_tiles(folder, fields, side, kind="NETCDF4", **options):
    """FMS tiles of variables with the axes time, y and x."""
    folder.mkdir()
    _, *lengths = next(iter(fields.values())).shape
    for rank, corner in enumerate(itertools.product(*(range(0, length, side) for length in lengths))):
        with netCDF4.Dataset(folder / f"ocean.nc.{rank:04}", "w", format=kind) as file:
            file.createDimension("time", None)
            for axis, start, length in zip("yx", corner, lengths):
                file.createDimension(axis, side)
                coordinate = file.createVariable(axis, "f8", (axis,))
                coordinate.domain_decomposition = np.int32([1, length, start + 1, start + side])
                coordinate[:] = np.arange(start, start + side)
            for name, values in fields.items():
                file.createVariable(name, values.dtype, ("time", "y", "x"), **options)
            for name, values in fields.items():
                file[name][:] = values[:, corner[0]:corner[0] + side, corner[1]:corner[1] + side]


def opens_in(folder, action):
    """How often `action` opens each file of the folder. Closings are watched too, or repeats would be merged."""
    opened, closed, libc = 0x20, 0x10, ctypes.CDLL(None)
    with open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as queue:
        assert libc.inotify_add_watch(queue.fileno(), bytes(folder), opened | closed) >= 0
        action()
        events = queue.read(1 << 22)
    counts, at = collections.Counter(), 0
    while at < len(events):
        _, mask, _, length = struct.unpack_from("iIII", events, at)
        at += 16 + length
        if mask == opened and length:
            counts[events[at - length:at].rstrip(b"\0").decode()] += 1
    return counts


def assert_holds(path, fields):
    with netCDF4.Dataset(path) as file:
        file.set_auto_mask(False)
        for name, values in fields.items():
            np.testing.assert_array_equal(file[name][:], values)


@pytest.mark.parametrize("kind, options", [("NETCDF4", {"zlib": True, "fletcher32": True}), ("NETCDF4", {}),
                                           ("NETCDF4", {"zlib": True, "chunksizes": (7, 2, 5)}),
                                           ("NETCDF3_64BIT_OFFSET", {})])
def test_a_long_run_of_small_records(sh, kind, options):
    fields = {"a": noise(300, 10, 10), "odd": noise(300, 10, 10, dtype="i1"), "b": noise(300, 10, 10, dtype="f8") + 1}
    fields["a"][40:90] = fields["a"][40]
    write_tiles(sh.folder / "t", fields, 5, kind, **options)
    sh.within_memory("muster array merge t -o all.nc")
    assert_holds(sh.folder / "all.nc", fields)
    sh("muster array extract t --step 3:290:7 -o some.nc && muster array extract t -v 'a[2:9,0:7]' -o part.nc")
    assert_holds(sh.folder / "some.nc", {name: values[3:290:7] for name, values in fields.items()})
    assert_holds(sh.folder / "part.nc", {"a": fields["a"][:, 2:9, :7]})


def test_a_tile_is_opened_once(sh):
    write_tiles(sh.folder / "t", {"a": noise(70, 12, 12), "b": noise(70, 12, 12)}, 2, zlib=True)
    counts = opens_in(sh.folder / "t", lambda: sh("muster array merge t -o all.nc"))
    assert len(counts) == 36 and max(counts.values()) == 1


def test_past_the_descriptor_limit_a_record_is_not_an_open(sh):
    fields = {f"v{number}": noise(200, 40, 40) + number for number in range(4)}
    write_tiles(sh.folder / "t", fields, 8, "NETCDF3_64BIT_OFFSET")
    counts = opens_in(sh.folder / "t", lambda: sh("ulimit -n 32 && muster array merge t --threads 1 -o all.nc"))
    assert len(counts) == 25 and max(counts.values()) <= 20
    assert_holds(sh.folder / "all.nc", fields)


def test_damage_in_a_record_that_is_only_read_ahead_is_no_error(sh):
    fields = {"a": noise(100, 4, 4)}
    write_tiles(sh.folder / "t", fields, 4, zlib=True)
    path = sh.folder / "t/ocean.nc.0000"
    with h5py.File(path) as file:
        address = file["a"].id.get_chunk_info_by_coord((30, 0, 0)).byte_offset
    with open(path, "r+b") as file:
        file.seek(address)
        file.write(b"\xff" * 8)
    sh("muster array extract t --step 0:30 -o early.nc")
    assert_holds(sh.folder / "early.nc", {"a": fields["a"][:30]})
    assert "[30:31, 0:4, 0:4] of 'a'" in sh.fails("muster array merge t -o all.nc")


@pytest.mark.parametrize("options", [{}, {"userblock_size": 1024}, {"track_order": True}, {"libver": "latest"}])
@pytest.mark.parametrize("written", [np.s_[:, :], np.s_[30:41, 50:], np.s_[0:0, :]])
def test_every_chunk_is_found_in_a_deep_index(sh, options, written):
    with h5py.File(sh.folder / "in.h5", "w", **options) as file:
        dataset = file.create_dataset("T", (141, 200), "f4", chunks=(2, 3), fillvalue=-1,
                                      track_order="track_order" in options)
        dataset.attrs.update({f"note{number}": "x" * 100 for number in range(6)})
        dataset[written] = noise(141, 200)[written]
        expected = dataset[:]
    sh("muster array merge in.h5 -o out.npy")
    np.testing.assert_array_equal(np.load(sh.folder / "out.npy"), expected)


@pytest.mark.parametrize("steps", [np.s_[0:250:1], np.s_[5:250:9]])
def test_chunks_that_span_the_steps(sh, steps):
    values = noise(250, 96, 100)
    with netCDF4.Dataset(sh.folder / "in.nc", "w") as file:
        for axis, length in zip(("time", "y", "x"), (None, 96, 100)):
            file.createDimension(axis, length)
        file.createVariable("T", "f4", ("time", "y", "x"), zlib=True, complevel=1, chunksizes=(70, 16, 16))[:] = values
    sh.within_memory(f"muster array extract in.nc --step {steps.start}:{steps.stop}:{steps.step} -o out.npy")
    np.testing.assert_array_equal(np.load(sh.folder / "out.npy"), values[steps])


def test_chunks_that_span_the_steps_are_not_decoded_at_each(sh):
    values, store = noise(512, 64, 64), sh.folder / "in.zarr"
    (store / "T").mkdir(parents=True)
    (store / "zarr.json").write_text(json.dumps({"zarr_format": 3, "node_type": "group"}))
    (store / "T/zarr.json").write_text(json.dumps({
        "zarr_format": 3, "node_type": "array", "shape": values.shape, "data_type": "float32", "fill_value": 0,
        "dimension_names": ["time", "y", "x"], "attributes": {"muster_steps": "0:512"},
        "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [512, 8, 8]}},
        "chunk_key_encoding": {"name": "default", "configuration": {"separator": "."}},
        "codecs": [{"name": "bytes", "configuration": {"endian": "little"}},
                   {"name": "gzip", "configuration": {"level": 1}}]}))
    for y, x in np.ndindex(8, 8):
        (store / f"T/c.0.{y}.{x}").write_bytes(gzip.compress(values[:, 8 * y:8 * y + 8, 8 * x:8 * x + 8].tobytes(), 1))
    assert sh.rows("muster array stats in.zarr --step 0:3")[0]["count"] == str(values[:3].size)
    counts = opens_in(store / "T", lambda: sh.within_memory("muster array merge in.zarr --threads 1 -o out.npy"))
    assert len(counts) == 65 and sum(counts.values()) <= 2 * len(counts)
    np.testing.assert_array_equal(np.load(sh.folder / "out.npy"), values)


@pytest.mark.parametrize("dtype, filters", [
    ("<f4", {"compression": 1}), (">i2", {"compression": 1, "shuffle": True, "fletcher32": True}),
    ("S3", {"shuffle": True, "fletcher32": True})])
def test_a_chunk_larger_than_the_budget(sh, dtype, filters):
    rows = 17_000 // np.dtype(dtype).itemsize
    values = np.resize(noise(1013, dtype=dtype), (rows - 1, 1001)).astype(dtype)
    with h5py.File(sh.folder / "in.h5", "w") as file:
        dataset = file.create_dataset("T", data=values, chunks=(rows, 1001), maxshape=(None, 1001), **filters)
        chunk = dataset.id.get_chunk_info(0)
    sh.within_memory("muster array merge in.h5 --threads 2 -o out.npy")
    assert np.array_equal(np.load(sh.folder / "out.npy"), values)
    with open(sh.folder / "in.h5", "r+b") as file:
        file.seek(chunk.byte_offset + chunk.size // 2)
        file.write(b"\xff" * 8)
    assert "is damaged" in sh.fails("muster array merge in.h5 --memory 4M -o damaged.npy")


def test_a_large_chunk_that_only_the_library_can_decode_is_refused(sh):
    with h5py.File(sh.folder / "in.h5", "w") as file:
        file.create_dataset("T", data=np.ones((65, 1 << 20), "u1"), chunks=(65, 1 << 20), compression="lzf")
    assert "raise --memory" in sh.fails("muster array merge in.h5 --memory 64M -o out.npy")


def test_too_many_variables_for_the_budget_are_refused(sh):
    with netCDF4.Dataset(sh.folder / "0.nc", "w", format="NETCDF3_CLASSIC") as file:
        for number in range(500):
            file.createVariable(f"v{number}", "i4")
    for number in range(1, 220):
        shutil.copy(sh.folder / "0.nc", sh.folder / f"{number}.nc")
    assert "counted in each file" in sh.fails("muster array ls *.nc --memory 64M")


def test_more_variables_than_libnetcdf_can_define_in_the_budget_are_refused(sh):
    with h5py.File(sh.folder / "in.h5", "w") as file:
        for number in range(3001):
            file[f"v{number}"] = number
    assert "3001 variables" in sh.fails("muster array merge in.h5 --memory 64M -o out.nc")
