"""Every command that the manual, the README or a --help shows is run, on files with the names that it uses."""

import re
import shutil

import netCDF4
import numpy as np
import pytest

from conftest import ROOT, UNDER_TSAN, Shell, is_built
from manual import code_blocks, command_lines

PAGES = ["README.md", *sorted(f"man/{page.name}" for page in (ROOT / "man").glob("*.scd"))]
# Stand-ins for what a cluster has. Jobs get at most four processes.
PRELUDE = r"""
mpirun() { command mpirun $(sed -E 's/-n ([5-9]|[0-9]{2,})\b/-n 4/' <<<"$*"); }
srun() { shift 2; mpirun -n 1 "$@"; }
jq() { python3 -c 'import json, sys; json.load(sys.stdin)[sys.argv[1][1:]]' "$1"; }
head() { sed -n 1,10p; }
export TMPDIR=$PWD
"""


def write_ocean(path):
    with netCDF4.Dataset(path, "w") as ocean:
        ocean.createDimension("time", None)
        for axis, values in (("lat", np.arange(-80.0, 81, 10)), ("lon", np.arange(0.0, 360, 10))):
            ocean.createDimension(axis, len(values))
            ocean.createVariable(axis, "f8", (axis,))[:] = values
        ocean.createVariable("time", "f8", ("time",))[:] = [14, 45]
        ocean["time"].units = "days since 1990-01-01"
        ocean.createVariable("area", "f4", ("lat", "lon"))[:] = 1
        ocean.createVariable("sst", "f4", ("time", "lat", "lon"))[:] = np.random.default_rng(1).random((2, 17, 36))


def write_events(path):
    rows = ["time,rank,kind,name,peer,tag,bytes,comm"]
    for start in range(0, 20_000, 100):
        for rank in range(8):
            rows += [f"{(start + late) / 1000},{rank},{rest}" for late, rest in (
                (0, "enter,solve,,,,"), (70, "leave,solve,,,,"), (70, "enter,MPI_Sendrecv,,,,"),
                (71, f"send,,{(rank + 1) % 8},1,64,world"), (72, f"recv,,{(rank - 1) % 8},1,64,world"),
                (90, "leave,MPI_Sendrecv,,,,"))]
    path.write_text("\n".join(rows) + "\n")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    sh = Shell(tmp_path_factory.mktemp("files"))
    write_ocean(sh.folder / "restart.nc")
    write_events(sh.folder / "events.csv")
    (sh.folder / "hung.jsonl").write_text('{"time": 1, "rank": 0, "kind": "enter", "name": "MPI_Recv"}\n')
    np.save(sh.folder / "part.npy", np.zeros((32, 64)))
    np.zeros((32, 32)).tofile(sh.folder / "part.bin")
    for rank in range(64):
        np.zeros((16, 16, 16), "f4").tofile(sh.folder / f"T.{rank}.bin")
    for rank in range(32):
        np.save(sh.folder / f"T.{rank}.npy", np.zeros((2, 2, 2)))
    (sh.folder / "pieces.csv").write_text("file,name,offset,count\npart.bin,T,32x0,32x32\n")
    (sh.folder / "offsets.txt").write_text("0 0.001 -0.002 0 0 0 0 0\n")
    sh(f"""set -e; data={ROOT}/tests/data
        mpirun -n 8 heat; rm log.*.mtr heat.mtr; mkdir dumps logs profiles jan feb run; cp dump.*.mar dumps
        muster array merge dumps -o run.mar; cp run.mar old.mar; cp run.mar new.mar
        muster array split restart.nc --grid 2,2 -o ocean.nc.%04r --to netcdf; cp restart.nc ocean.nc
        muster array extract restart.nc --step 0 -o jan/ocean.nc
        muster array extract restart.nc --step 1 -o feb/ocean.nc
        for output in run.mtr run.clog2 run.rlog; do muster trace merge events.csv -o $output; done
        for rank in 0 1 2 3 4 5 6 7; do muster trace extract run.mtr --rank $rank -o log.$rank.mtr; done
        for rank in 0 1; do muster trace extract run.mtr --rank $rank -o profiles/$rank.json; done
        cp log.*.mtr logs; ln -s $(command -v heat) sim; printf '#!/bin/sh\\nexec record-calls 10\\n' >app; chmod +x app
        cp -r $data/clog2/comms6/ranks/* $data/hdf5/*.h5 $data/adios/adios2-bp5/run.bp $data/mitgcm/{{T.*,Depth}}/* .
        cp $data/mitgcm/diag/* run; cp $data/nemo/*.nc .; cp -r $data/rlog/halo4/ranks irlogs
        mkdir hung; muster trace merge hung.jsonl -o hung/run.mtr""")
    if is_built("otf2.so"):
        sh("muster trace merge events.csv -o traces.otf2")
    return sh.folder


def run_examples(sh, files, scripts):
    """Those that this build cannot run make the test a skipped one, after the others have run."""
    can_run = {".bp": is_built("read-adios"), ".otf2": is_built("otf2.so"), ".pftrace": is_built("perfetto.so"),
               "trace record": not UNDER_TSAN}
    unfit = [script for script in scripts if any(word in script and not can_run[word] for word in can_run)]
    for script in scripts:
        if script not in unfit:
            run_example(sh, files, script)
    if unfit:
        pytest.skip(f"this build cannot run {unfit}")


def run_example(sh, files, script):
    """In a folder of its own, which lacks what it writes."""
    outputs = re.findall(r"(?:-o|--merge) (\S+)", script)
    if re.search(r"\b(heat|sim|wave)\b", script):
        outputs += ["dump.*.mar", "log.*.mtr"]
    shutil.rmtree(sh.folder)
    shutil.copytree(files, sh.folder, symlinks=True, ignore=shutil.ignore_patterns(*outputs))
    sh.run(f"set -e\n{PRELUDE}\n{script}\nwait")


@pytest.mark.parametrize("page", [page for page in PAGES if any(map(command_lines, code_blocks(page)))])
def test_the_examples_of_a_page(sh, files, page):
    run_examples(sh, files, [line for block in code_blocks(page) for line in command_lines(block) or []])


@pytest.mark.parametrize("program, half", [
    ("muster", "array"), ("muster", "trace"), ("muster", ""), ("muster-mpi", "")])
def test_the_examples_of_each_help(sh, files, program, half):
    listing, examples = sh(f"{program} {half} --help").split("Examples:\n")
    commands = re.findall(r"^  ([a-z]+(?: [a-z]+)?)  ", listing, re.MULTILINE)
    assert len(commands) >= 3
    for command in commands:
        if program == "muster-mpi" or " " not in command:
            examples += sh(f"{program} {half} {command} --help").split("Examples:\n")[1]
    run_examples(sh, files, set(examples.splitlines()))


def test_the_commands_that_replace_old_ones(sh, files):
    lines = re.findall(r"\| `(muster .*)` \|", (ROOT / "share/doc/old-commands.md").read_text())
    assert len(lines) >= 15
    run_examples(sh, files, lines)


def test_the_example_of_a_table(sh):
    table, = code_blocks("man/muster-trace-table.5.scd")
    state, = sh.rows("muster trace cat - --states", stdin=table)
    assert (state["name"], float(state["duration"])) == ("solve", 1.25)
