"""All processes fill netCDF, HDF5 and Zarr output together, and it is what the serial command writes."""

import collections
import json
import re

import h5py
import netCDF4
import numpy as np
import pytest

import samples
from conftest import BIN, Shell
from faulty import files_in
from hdf5_contents import contents
from samples import assert_same
from zarr_python import peer

PROCESSES = (1, 2, 3, 5)
ENDINGS = ("nc", "h5", "zarr")
FIELD = samples.noisy_field((7, 11, 90, 130))
LARGE = samples.noisy_field((12, 16, 256, 256))
HOLED = FIELD.copy()
HOLED[:, :, 45:, :65] = -1

# The arguments, some arrays that they give, and by how much those may be off.
JOBS = {
    "fewer chunks than processes": ("merge ocean.mar", samples.ocean(), 0),
    "local and changing variables": ("merge particles.*.mar", samples.particles(), 0),
    "many steps": ("merge series.mar", samples.series(), 0),
    "uneven chunks": ("merge tiles --chunks 2,7,9 --memory 4M -j 3 --verify", {"T": FIELD}, 0),
    "chunks that span steps": ("merge tiles ocean.mar --chunks time=3,z=1,y=4,x=5 --memory 4M -j 2", {"T": FIELD}, 0),
    "missing steps in such chunks": ("merge ocean.mar --chunks time=2,x=1", samples.ocean(), 0),
    "holes": ("merge tiles/[013].mar --fill -1 --chunks 1,5,13 --level 0", {"T": HOLED}, 0),
    "tolerance": ("merge tiles --tolerance 0.01 --chunks 4,50,50 --verify", {"T": FIELD}, 0.01),
    "mean": ("reduce tiles --mean z --chunks 4,6 --keepbits 12 --verify", {"T": FIELD.mean(1, "f8")}, 2**-5 + 1e-4),
}


def write_tiles(sh, folder, values):
    with netCDF4.Dataset(sh.folder / "whole.nc", "w", format="NETCDF3_64BIT_OFFSET") as file:
        for axis, length in zip(["time", *"zyx"], [None, *values.shape[1:]]):
            file.createDimension(axis, length)
        file.createVariable("T", "f4", ["time", *"zyx"])[:] = values
    sh(f"mkdir {folder} && muster array split whole.nc --grid 1,2,2 -o {folder}/%r.mar && rm whole.nc")


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    sh = Shell(tmp_path_factory.mktemp("stock"))
    sh("sample-dump ocean && sample-dump particles && sample-dump series")
    write_tiles(sh, "tiles", FIELD)
    write_tiles(sh, "large", LARGE)
    return sh.folder


@pytest.fixture(autouse=True)
def inputs(sh, stock):
    sh("cp -r {}/. .", stock)


def arrays_in(sh, output, names):
    """As the format's own library reads them."""
    if output.endswith(".zarr"):
        store, = json.loads(peer(sh, f"read {output}"))
        return {name: np.load(sh.folder / store[name]["file"]) for name in names}
    with (h5py.File if output.endswith(".h5") else netCDF4.Dataset)(sh.folder / output) as file:
        return {name: np.asarray(file[name][...]) for name in names}


def stored(path):
    """A store's files; or a file's size, and its datasets with their chunks and filters."""
    if path.is_dir():
        return files_in(path)
    chunks = {}

    def add(name, item):
        if isinstance(item, h5py.Dataset) and not item.dtype.hasobject:
            chunks[name] = item.chunks, item.compression_opts, item.shuffle, item[...].tobytes()

    with h5py.File(path) as file:
        file.visititems(add)
    return chunks, path.stat().st_size


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("job", JOBS)
def test_any_number_of_processes_gives_the_serial_output(sh, job, ending):
    arguments, expected, bound = JOBS[job]
    output = f"out.{ending}"
    notes = sh.run(f"mkdir serial && muster array {arguments} -o serial/{output}").stderr
    serial = stored(sh.folder / "serial" / output)
    for processes in PROCESSES:
        errors = sh.run(f"mpirun -n {processes} muster-mpi array {arguments} -f -o {output}").stderr
        assert errors.replace("muster-mpi", "muster") == notes.replace("serial/", "")
        assert stored(sh.folder / output) == serial, processes
    if ending != "zarr":
        assert contents(sh.folder / output) == contents(sh.folder / "serial" / output)
    for name, values in arrays_in(sh, output, [name for name in expected if name != "date"]).items():
        if bound:
            assert bound / 4 < np.abs(values - expected[name]).max() <= bound
        else:
            assert_same(values, expected[name])


def test_blank_shards_of_all_processes_are_listed(sh):
    values = samples.pack(sh, "T", np.repeat([0.0, 1, 0, 0, 2, 0, 0], 1024))
    sh("mpirun -n 5 muster-mpi array merge T.mar --chunks 1 -o out.zarr")
    assert "blank=0:1,2:4,5:7" in (sh.folder / "out.zarr/T/zarr.json").read_text()
    assert_same(arrays_in(sh, "out.zarr", "T")["T"], values)


def usage(sh, line, column):
    """A number for each process."""
    header, *rows = (row.split("\t") for row in sh.run(f"{line} --usage").stderr.splitlines())
    return [int(row[header.index(column)]) for row in rows]


@pytest.mark.parametrize("command", ["merge large", "reduce large --max z --chunks 64,64"])
@pytest.mark.parametrize("ending", ENDINGS)
def test_every_process_sends_its_share_compressed(sh, command, ending):
    """The Zarr store has one shard."""
    sent = usage(sh, f"mpirun -n 4 muster-mpi array {command} -o out.{ending}", "bytes_sent")
    size = int(sh(f"du -sb out.{ending}").split()[0])
    assert size < 0.6 * LARGE.nbytes / (16 if "--max" in command else 1)
    assert len(sent) == 4 and sum(sent) < size and all(size / 6 < share < size / 2 for share in sent[1:])


def test_a_series_is_shared_out_by_its_chunks(sh):
    sent = usage(sh, "mpirun -n 3 muster-mpi array reduce large --max z,y,x --chunks step=2 -o out.nc", "bytes_sent")
    idle = usage(sh, "mpirun -n 3 muster-mpi array reduce large --max z,y,x -o one.nc", "bytes_sent")
    assert sent[1] > idle[1] and sent[2] > idle[2]
    assert_same(arrays_in(sh, "out.nc", "T")["T"], LARGE.max((1, 2, 3)))


def with_fault(sh, fault):
    """What goes before a program in mpirun's line. Each process logs to faults.RANK beside the test's folder."""
    log = f"FAULT_LOG={sh.folder}.faults.$OMPI_COMM_WORLD_RANK"
    preload = f"LD_PRELOAD={BIN.parent / 'tests' / 'libfaults.so'} ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0"
    return f"""sh -c '{log} {preload} FAULT="{fault}" FAULT_FOLDER={sh.folder.resolve()}/.muster- exec "$@"' -"""


def test_every_process_writes_shards_of_its_own(sh):
    job = "muster-mpi array merge large --chunks 1,32,32 -o out.zarr"
    assert sum(usage(sh, f"mpirun -n 4 {with_fault(sh, 'stumble')} {job}", "bytes_sent")) < 10000
    writers = collections.defaultdict(set)
    for rank in range(4):
        log = sh.folder.with_name(f"{sh.folder.name}.faults.{rank}").read_text()
        for shard in re.findall(r"write\w* w .*/(T/c/.*)", log):
            writers[shard].add(rank)
    assert sorted(writers) == sorted(sh("cd out.zarr && find T/c -type f").split())
    assert sorted(map(sorted, writers.values())) == [[rank] for rank in range(4) for _ in range(3)]
    assert_same(arrays_in(sh, "out.zarr", "T")["T"], LARGE)


@pytest.mark.parametrize("options", ["-o out.nc --level 0", "-o out.zarr", "-o out.h5 --chunks time=12,y=16,x=16"])
def test_every_process_keeps_to_its_budget(sh, options):
    used = usage(sh, f"mpirun -n 3 muster-mpi array merge large {options} --memory 8M", "memory_bytes")
    assert len(used) == 3 and all(0 < number <= 2**23 for number in used)


def test_netcdf_goes_to_a_pipe(sh):
    sh("mkfifo pipe; timeout 60 cat pipe > out.nc & "
       "mpirun -n 3 muster-mpi array merge tiles --chunks 4,50,50 --to netcdf -o pipe && wait")
    assert_same(arrays_in(sh, "out.nc", "T")["T"], FIELD)


@pytest.mark.parametrize("ending", ["nc", "zarr"])
def test_the_output_needs_no_shared_folder(sh, ending):
    job = f"muster-mpi array merge {sh.folder}/tiles --chunks 1,5,13 -o /proc/self/cwd/out.{ending}"
    notes = sh.run(f"mkdir elsewhere && mpirun -n 2 {job} : -n 1 -wdir elsewhere {job}").stderr
    assert ("process 0 writes all shards" in notes) == (ending == "zarr")
    assert sh("ls -A elsewhere") == ""
    assert_same(arrays_in(sh, f"out.{ending}", "T")["T"], FIELD)


def the_message(sh, line):
    message, = (line for line in sh.fails(line).splitlines() if re.match(r"muster-mpi array \w+: ", line))
    return message


@pytest.mark.parametrize("command, where", [("merge", 0.1), ("merge", 0.6), ("reduce --mean z", 0.9)])
@pytest.mark.parametrize("ending", ENDINGS)
def test_a_damaged_input_stops_all(sh, command, where, ending):
    file = sh.folder / "large/2.mar"
    content = bytearray(file.read_bytes())
    content[int(len(content) * where)] ^= 1
    file.write_bytes(content)
    job = f"muster-mpi array {command} large --memory 8M -o out.{ending}"
    assert "2.mar: damaged" in the_message(sh, f"mpirun -n 5 {job}")


@pytest.mark.parametrize("victim, fault, options", [
    (0, "break write 1", "-o out.nc"), (0, "break write 30", "-o out.nc"), (0, "break write 30", "-o out.h5"),
    (0, "break write 30", "-o out.zarr"), (0, "break write 1500", "--chunks 1,32,32 -o out.zarr"),
    (2, "break write 1500", "--chunks 1,32,32 -o out.zarr"), (1, "fail sync 1", "--chunks 1,32,32 -o out.zarr")])
def test_a_full_disk_on_one_process_stops_all_and_keeps_the_earlier_output(sh, victim, fault, options):
    sh(f"muster array merge tiles {options}")
    before = files_in(sh.folder)
    job = f"muster-mpi array merge large --memory 8M -f {options}"
    message = the_message(sh, "mpirun " + " : ".join(
        f"-n 1 {with_fault(sh, fault) if rank == victim else ''} {job}" for rank in range(3)))
    assert options.split()[-1] in message and (f"process {victim}: " in message) == (victim > 0)
    assert ("No space left" if "write" in fault else "Input/output error") in message
    assert files_in(sh.folder) == before


@pytest.mark.parametrize("other", ["--tolerance 0.1", "--level 9", "--chunks 3,3,3"])
def test_processes_with_other_options_are_refused(sh, other):
    job = "muster-mpi array merge tiles -o out.nc"
    assert "process 2: its inputs or options differ" in the_message(sh, f"mpirun -n 2 {job} : -n 1 {job} {other}")


@pytest.mark.parametrize("ending", ENDINGS)
def test_holes_are_refused_once(sh, ending):
    assert "'T'" in the_message(sh, f"mpirun -n 3 muster-mpi array merge tiles/[013].mar -o out.{ending}")
