"""libhdf5 parses in a process of its own, so that no damaged HDF5 or netCDF-4 file takes muster down."""

import contextlib
import itertools
import os
import pathlib
import re
import signal
import struct
import subprocess
import time

import h5py
import netCDF4
import numpy as np
import pytest

from conftest import BIN, UNDER_TSAN, is_built
from processes import child_of, reader_of, wait_until

pytestmark = pytest.mark.skipif(not is_built("read-hdf5"), reason="built without HDF5")
crashes = pytest.mark.skipif("MUSTER_SANITIZE" in os.environ, reason="sanitizers would report libhdf5's own faults")
VALUES = np.arange(200 * 6, dtype="f4").reshape(200, 6)
WORDS = [f"word {i}" for i in range(40)]


def write_netcdf(path):
    with netCDF4.Dataset(path, "w") as file:
        file.createDimension("time", None), file.createDimension("x", 6), file.createDimension("word", len(WORDS))
        file.createVariable("T", "f4", ["time", "x"], zlib=True, chunksizes=(1, 6))[:] = VALUES
        file.createVariable("words", str, ["word"])[:] = np.array(WORDS, object)
        file.setncattr_string("history", ["made", "changed"])


def write_hdf5(path):
    """In the oldest layout, none of whose metadata has a checksum. The index of T has two levels."""
    with h5py.File(path, "w") as file:
        file.create_dataset("T", data=VALUES, chunks=(1, 6), fillvalue=-1).attrs["units"] = "K"
        file.create_dataset("g/summed", data=VALUES[:8], chunks=(2, 6), fletcher32=True)
        file.create_dataset("g/scaled", data=VALUES[:8], chunks=(4, 6), scaleoffset=0)
        file["g/words"], file["g/plain"] = WORDS, VALUES[0]


def starts(path, part):
    """Where the structures with this signature begin, or the objects' headers, which have none in the oldest layout."""
    if part != "headers":
        return [match.start() for match in re.finditer(part.encode(), path.read_bytes())]
    with h5py.File(path) as file:
        names = ["/"]
        file.visit(names.append)
        return [h5py.h5o.get_info(file[name].id).addr for name in names]


def patch(path, offset, value):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(value)


@crashes
@pytest.mark.parametrize("write, part, span", [
    (write_netcdf, "GCOL", 200), (write_netcdf, "headers", 200), (write_netcdf, "TREE", 120),
    (write_hdf5, "GCOL", 200), (write_hdf5, "headers", 200), (write_hdf5, "TREE|SNOD|HEAP", 80)])
def test_a_flipped_bit_is_harmless_or_an_error_that_names_the_file(sh, write, part, span):
    path = sh.folder / "hurt.h5"
    write(path)
    whole, places = path.read_bytes(), starts(path, part)
    random = np.random.default_rng(7)
    commands = ["check hurt.h5", "array merge hurt.h5 -f -o out.mar", "array stats hurt.h5 --salvage"]
    errors = 0
    for number in range(12 if part == "GCOL" else 30):
        offset, bit = random.choice(places) + random.integers(span), 1 << random.integers(8)
        path.write_bytes(whole)
        patch(path, offset, bytes([whole[offset] ^ bit]))
        result = sh.run(f"muster {commands[number % 3]} 2>&1 | tr -cd '[:print:]\\n'", status=None)
        assert result.returncode == 0 or (result.returncode in (1, 2) and "hurt.h5" in result.stdout), (offset, bit)
        errors += result.returncode != 0
    assert errors > 0
    assert {path.name for path in sh.folder.iterdir()} <= {"hurt.h5", "out.mar"}


def make_heap_spin(path):
    """The heap's first object becomes free space of no length, past which libhdf5 1.10 never gets."""
    patch(path, starts(path, "GCOL")[0] + 16, bytes(16))


def make_index_circular(path):
    """The second child of the root of T's index becomes that root, and libhdf5 1.10 overflows its stack. Returns the
    rows that the child had."""
    content = path.read_bytes()
    root, = starts(path, "TREE\x01\x01")
    # After 24 bytes, keys alternate with the children's addresses. A key has the chunk's row at byte 8 of its 32.
    second_key = root + 24 + 40
    patch(path, second_key + 32, struct.pack("<Q", root))
    return range(*(struct.unpack_from("<Q", content, key + 8)[0] for key in (second_key, second_key + 40)))


def make_string_vast(path):
    """A string's reference begins with its length."""
    with h5py.File(path) as file:
        offset = file["g/words"].id.get_offset()
    patch(path, offset, struct.pack("<I", 2**32 - 16))


@crashes
@pytest.mark.parametrize("hurt", [make_heap_spin, make_index_circular, make_string_vast])
def test_a_spin_a_crash_and_a_runaway_are_damage_of_that_file_alone(sh, hurt):
    for name in "a.h5", "hurt.h5", "z.h5":
        write_hdf5(sh.folder / name)
    hurt(sh.folder / "hurt.h5")
    message = sh.fails("ulimit -c hard -s hard; muster array merge hurt.h5 -o out.nc")
    assert message.startswith("muster array merge: hurt.h5: ") and message.count("\n") == 1
    rows = sh.rows("muster check -j 1 a.h5 hurt.h5 z.h5", status=1)
    assert [row["state"] for row in rows] == ["ok", "damaged", "ok"]


@crashes
def test_a_pipe_and_muster_mpi_are_guarded_too(sh):
    write_hdf5(sh.folder / "hurt.h5")
    make_index_circular(sh.folder / "hurt.h5")
    assert "standard input: " in sh.fails("cat hurt.h5 | muster array merge - -o out.mar")
    if (BIN / "muster-mpi").exists():
        assert "hurt.h5: " in sh.fails("mpirun -n 2 muster-mpi array merge hurt.h5 -o out.mar")


@pytest.mark.skipif(UNDER_TSAN, reason="TSan holds back the timer's signal while libhdf5 spins")
def test_salvage_leaves_out_a_file_that_cannot_be_surveyed(sh):
    write_hdf5(sh.folder / "hurt.h5")
    make_heap_spin(sh.folder / "hurt.h5")
    with h5py.File(sh.folder / "whole.h5", "w") as file:
        file["U"] = VALUES
    assert "hurt.h5: " in sh.run("muster array merge hurt.h5 whole.h5 --salvage -o out.npy", status=1).stderr
    np.testing.assert_array_equal(np.load(sh.folder / "out.npy"), VALUES)


@crashes
def test_salvage_fills_just_the_chunks_that_it_reports(sh):
    write_hdf5(sh.folder / "hurt.h5")
    unreachable = make_index_circular(sh.folder / "hurt.h5")
    message = sh.run("muster array merge hurt.h5 -v T --salvage -o out.npy", status=1).stderr
    lost = [int(row) for row in re.findall(r"hurt\.h5: .*; \[(\d+):\d+, 0:6\] of 'T' is filled", message)]
    # The index is asked about several chunks at a time.
    assert set(unreachable) <= set(lost) < set(range(len(VALUES))) and len(lost) == len(set(lost))
    expected = VALUES.copy()
    expected[lost] = -1
    np.testing.assert_array_equal(np.load(sh.folder / "out.npy"), expected)


@pytest.mark.parametrize("dtype, length", [("u1", 999), ("f8", 150001)])
def test_checksums_are_verified_wherever_they_stand_among_the_filters(sh, dtype, length):
    values = np.random.default_rng(1).integers(256, size=length).astype(dtype)
    orders = [("fletcher32",), *itertools.permutations(["fletcher32", "shuffle", "deflate"])]
    with h5py.File(sh.folder / "a.h5", "w") as file:
        for order in orders:
            creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
            for name in order:
                getattr(creation, "set_" + name)()
            file.create_dataset("-".join(order), data=values, chunks=(length,), dcpl=creation)
        offset = file["fletcher32"].id.get_chunk_info(0).byte_offset
    for order in orders:
        sh(f"muster array merge a.h5 -v {'-'.join(order)} -f -o out.npy")
        np.testing.assert_array_equal(np.load(sh.folder / "out.npy"), values)
    patch(sh.folder / "a.h5", offset + values.nbytes - 1, bytes([values.tobytes()[-1] ^ 4]))
    assert "checksum" in sh.fails("muster array stats a.h5 -v fletcher32")


@pytest.mark.parametrize("storage", [{}, {"fletcher32": True}, {"compression": "gzip"}])
@pytest.mark.parametrize("length", [228, 2**14 + 100, 2**27 + 100])
def test_a_chunk_shape_that_the_stored_chunks_contradict_is_damage(sh, storage, length):
    """libhdf5 1.10 would fill the rest from whatever lies behind its buffer."""
    with h5py.File(sh.folder / "a.h5", "w") as file:
        file.create_dataset("T", data=VALUES, chunks=(100, 6), **storage)
    offset = (sh.folder / "a.h5").read_bytes().index(struct.pack("<3I", 100, 6, 4))
    patch(sh.folder / "a.h5", offset, struct.pack("<I", length))
    assert "a.h5: " in sh.fails("muster array stats a.h5")


def test_a_filter_that_is_not_installed_is_no_damage(sh):
    with h5py.File(sh.folder / "a.h5", "w") as file:
        file.create_dataset("T", data=np.zeros(999), compression="lzf")
    sh.env["HDF5_PLUGIN_PATH"] = "nowhere"
    assert "HDF5_PLUGIN_PATH" in sh.fails("muster array stats a.h5 --salvage")
    assert [row["state"] for row in sh.rows("muster check a.h5", status=None)] == ["unreadable"]


def test_muster_itself_loads_no_libhdf5_to_read(sh):
    write_netcdf(sh.folder / "a.nc")
    sh("LD_DEBUG=files LD_DEBUG_OUTPUT=loaded muster array merge a.nc -o out.mar --verify")
    loads = [("/read-hdf5" in text, "libhdf5" in text or "libnetcdf" in text)
             for text in map(pathlib.Path.read_text, sh.folder.glob("loaded.*"))]
    assert set(loads) == {(False, False), (True, True)}


def test_a_file_that_libhdf5_is_writing_is_refused(sh):
    with h5py.File(sh.folder / "a.h5", "w") as file:
        file["T"] = VALUES
        file.flush()
        assert "still be writing" in sh.fails("muster array ls a.h5")
        assert "200x6" in sh("HDF5_USE_FILE_LOCKING=FALSE muster array ls a.h5")


def test_a_high_limit_on_the_stack_leaves_the_reader_its_memory(sh):
    write_netcdf(sh.folder / "a.nc")
    assert "words" in sh("ulimit -s 4000000; muster array ls a.nc -j 1")


def state_of(process):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return pathlib.Path(f"/proc/{process}/stat").read_text().split()[2]


@contextlib.contextmanager
def reading(sh, name, *options, **popen):
    """muster and its reader. The output is a FIFO, so muster reads no value until that is opened."""
    os.mkfifo(sh.folder / "out")
    with subprocess.Popen([BIN / "muster", "array", "merge", name, "-q", "-j", "1", "-o", "out", *options],
                          cwd=sh.folder, stderr=subprocess.PIPE, encoding="utf-8", **popen) as muster:
        try:
            yield muster, reader_of(muster)
        finally:
            muster.kill()


def test_a_spinning_reader_dies_with_muster(sh):
    with h5py.File(sh.folder / "hurt.h5", "w") as file:
        # So large a chunk earns the library minutes.
        file.create_dataset("words", data=WORDS, chunks=2**23, maxshape=[None], compression="gzip")
    make_heap_spin(sh.folder / "hurt.h5")
    with reading(sh, "hurt.h5") as (muster, reader):
        launcher = child_of(muster.pid)
        time.sleep(0.5)
        muster.kill()
        wait_until(lambda: {state_of(reader), state_of(launcher)} <= {None, "Z"})


def test_a_reader_works_on_when_its_launcher_has_been_killed(sh):
    write_hdf5(sh.folder / "a.h5")
    with reading(sh, "a.h5", "-v", "g/scaled", "--to", "npy") as (muster, reader):
        # It has the file only after the launcher has answered.
        wait_until(lambda: "rchar: 0\n" not in pathlib.Path(f"/proc/{reader}/io").read_text())
        os.kill(child_of(muster.pid), signal.SIGKILL)
        sh("cat out > out.npy")
        assert muster.communicate(timeout=60) == (None, "") and muster.returncode == 0
    wait_until(lambda: state_of(reader) in (None, "Z"))
    np.testing.assert_array_equal(np.load(sh.folder / "out.npy"), VALUES[:8])


@crashes
def test_readers_that_replace_crashed_ones_load_no_library(sh):
    for name in "a.h5", "b.h5", "c.h5":
        write_hdf5(sh.folder / name)
        make_index_circular(sh.folder / name)
    rows = sh.rows("LD_DEBUG=files LD_DEBUG_OUTPUT=loaded muster check a.h5 b.h5 c.h5", status=1)
    assert [row["state"] for row in rows] == ["damaged"] * 3
    assert ["libhdf5" in path.read_text() for path in sh.folder.glob("loaded.*")].count(True) == 1


def test_a_reader_that_is_held_up_is_waited_for_and_has_none_of_our_descriptors(sh):
    write_hdf5(sh.folder / "a.h5")
    with open(sh.folder / "inherited", "w") as inherited, \
            reading(sh, "a.h5", "-v", "T", "--to", "npy", pass_fds=[inherited.fileno()]) as (muster, reader):
        wait_until(lambda: len(os.listdir(f"/proc/{reader}/task")) > 1)
        os.kill(reader, signal.SIGSTOP)
        wait_until(lambda: state_of(reader) == "T")
        held = [os.readlink(path) for path in pathlib.Path(f"/proc/{reader}/fd").iterdir()]
        with subprocess.Popen("cat out > out.npy", shell=True, cwd=sh.folder):
            time.sleep(2)
            os.kill(reader, signal.SIGCONT)
        assert muster.communicate(timeout=60) == (None, "") and muster.returncode == 0
    assert state_of(reader) is None and not [path for path in held if "inherited" in path or "pipe:" in path]
    np.testing.assert_array_equal(np.load(sh.folder / "out.npy"), VALUES)


@pytest.mark.parametrize("opening", [{}, {"libver": "latest", "userblock_size": 512}])
@pytest.mark.parametrize("storage", [{}, {"compression": "gzip", "shuffle": True, "maxshape": (None, None)}])
def test_a_sparse_dataset_of_many_chunks_comes_through_a_pipe(sh, opening, storage):
    with h5py.File(sh.folder / "a.h5", "w", **opening) as file:
        file.create_dataset("T", (300, 6), "f4", chunks=(1, 4), fillvalue=-1, **storage)[50:250] = VALUES
    sh("cat a.h5 | muster array merge - -o out.npy")
    expected = np.pad(VALUES, [(50, 50), (0, 0)], constant_values=-1)
    np.testing.assert_array_equal(np.load(sh.folder / "out.npy"), expected)
