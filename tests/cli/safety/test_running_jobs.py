"""Files that a job is still writing are not deleted, shifted in place or replaced."""

import fcntl
import os
import signal
import subprocess

import h5py
import netCDF4
import numpy as np
import pytest

TABLE = "time,rank,kind,name\n1,0,instant,a\n"


@pytest.fixture
def log(sh):
    (sh.folder / "r0.csv").write_text(TABLE)
    return sh.folder / "r0.csv"


@pytest.mark.parametrize("program", ["muster", "mpirun -n 2 muster-mpi"])
def test_an_open_log_is_merged_and_kept(sh, log, program):
    with open(log, "a"):
        result = sh.run(f"{program} trace merge r0.csv -o out.mtr --remove-inputs", status=1)
    assert f"r0.csv: process {os.getpid()} " in result.stderr
    assert log.read_text() == TABLE
    sh(f"{program} trace merge r0.csv -fo out.mtr --remove-inputs")
    assert not log.exists()


def test_a_reader_is_no_obstacle(sh, log):
    with open(log) as reader:
        fcntl.flock(reader, fcntl.LOCK_SH)
        sh("muster trace merge r0.csv -o out.mtr --remove-inputs")
    assert not log.exists()


def test_a_lock_shows_a_writer_whose_files_cannot_be_seen(sh, log):
    with open(log) as holder:
        fcntl.flock(holder, fcntl.LOCK_EX)
        assert "locked" in sh.run("muster trace merge r0.csv -o out.mtr --remove-inputs", status=1).stderr
    assert log.exists()


def test_a_mapped_array_is_kept(sh):
    mapped = np.lib.format.open_memmap(sh.folder / "T.npy", "w+", "f4", (4,))
    # Python keeps a descriptor for each mapping, which a program in C need not.
    for number in os.listdir("/proc/self/fd"):
        if os.path.realpath(f"/proc/self/fd/{number}") == os.path.realpath(sh.folder / "T.npy"):
            with open(os.devnull) as other:
                os.dup2(other.fileno(), int(number))
    assert "open for writing" in sh.run("muster array merge T.npy -o out.mar --remove-inputs", status=1).stderr
    del mapped
    sh("muster array merge T.npy -fo out.mar --remove-inputs")


@pytest.mark.parametrize("kind", ["NETCDF3_64BIT_OFFSET", "NETCDF4", "HDF5"])
def test_an_open_dump_is_kept(sh, kind):
    path = sh.folder / "in"
    with h5py.File(path, "w") if kind == "HDF5" else netCDF4.Dataset(path, "w", format=kind) as f:
        if kind == "HDF5":
            f["T"] = np.arange(3)
            f.flush()
        else:
            f.createDimension("x", 3)
            f.createVariable("T", "i4", ("x",))[:] = np.arange(3)
            f.sync()
        assert sh.run("muster array merge in -o out.mar --remove-inputs", status=None).returncode in (1, 2)
    assert (sh.folder / "in").exists()


def test_any_part_of_a_store_counts(sh):
    np.save(sh.folder / "T.npy", np.arange(3))
    sh("muster array merge T.npy -o in.zarr")
    with open(sh.folder / "in.zarr/T/c/0", "r+b"):
        assert "T/c/0" in sh.run("muster array merge in.zarr -o out.mar --remove-inputs", status=1).stderr
        assert "open for writing" in sh.fails("muster array merge T.npy -fo in.zarr")


@pytest.mark.parametrize("line", ["trace shift r0.csv --by 1 --in-place", "trace merge other.csv -fo r0.csv",
                                  "trace stats other.csv -fo r0.csv", "trace extract other.csv --every 9 -fo r%n.csv"])
def test_an_open_file_is_not_replaced(sh, log, line):
    (sh.folder / "other.csv").write_text(TABLE.replace("a\n", "b\n"))
    with open(log, "a"):
        assert "open for writing" in sh.fails(f"muster {line}")
    assert log.read_text() == TABLE


def test_shifting_in_place_loses_nothing(sh):
    table = "time,rank,kind,name\n1,0,instant,a"
    (sh.folder / "r0.csv").write_text(table)
    assert "would lose" in sh.fails("muster trace shift r0.csv --by 1 --in-place")
    assert (sh.folder / "r0.csv").read_text() == table


def rewrite(path):
    """As a job does that opens its file anew for each step. The size stays."""
    path.write_bytes(path.read_bytes())
    os.utime(path, ns=(0, path.stat().st_mtime_ns + 1))


CHANGES = [
    ("trace merge r0.csv -o out.mtr --remove-inputs", lambda folder: rewrite(folder / "r0.csv")),
    ("trace shift r0.csv --by 1 --in-place", lambda folder: rewrite(folder / "r0.csv")),
    ("array merge in.zarr -o out.mar --remove-inputs", lambda folder: rewrite(folder / "in.zarr/T/c/0")),
    ("array merge in.zarr -o out.mar --remove-inputs", lambda folder: (folder / "in.zarr/T/c/1").write_text("new"))]


# In place, the rename is the replacing itself.
@pytest.mark.parametrize("line, change, moment", [
    (*case, moment) for case in CHANGES for moment in ("sync", "rename") if moment == "sync" or "place" not in case[0]])
def test_an_input_that_changes_meanwhile_is_kept(sh, log, line, change, moment):
    np.save(sh.folder / "T.npy", np.arange(3))
    sh("muster array merge T.npy -o in.zarr")
    before = set(sh.folder.rglob("*"))
    fault = f"LD_PRELOAD=$(type -P libfaults.so) FAULT='signal {moment} 1 {int(signal.SIGSTOP)}'"
    with subprocess.Popen(["bash", "-c", f"{fault} exec muster {line}"], cwd=sh.folder, env=sh.env,
                          stderr=subprocess.PIPE, text=True) as process:
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        change(sh.folder)
        process.send_signal(signal.SIGCONT)
        assert "has changed" in process.communicate()[1]
    assert process.returncode == (2 if moment == "sync" else 1)
    assert before <= set(sh.folder.rglob("*")) and log.read_text() == TABLE
