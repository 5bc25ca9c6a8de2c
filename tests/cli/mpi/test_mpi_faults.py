"""A fault on any one process ends the whole job, with one message and no output."""

import os
import pathlib
import re
import signal
import subprocess
import time

import numpy as np
import pytest

JOBS = ["trace merge logs --plan tree --fan-in 2 -o out.mtr", "trace merge logs --plan slices -o out.mtr",
        "array merge dumps -o out.mar", "array merge dumps --write collective -o out.mar"]


@pytest.fixture(autouse=True)
def inputs(sh):
    sh("mkdir logs dumps && make-halo mtr 6 1500000 logs")
    np.save(sh.folder / "piece.npy", np.random.default_rng(0).standard_normal((500, 500)))
    for rank in range(6):
        sh(f"muster array pack piece.npy --name T --shape 3000,500 --offset {500 * rank},0 -o dumps/rank{rank}.mar")


def the_message(sh, line):
    message, = (line for line in sh.fails(line).splitlines() if re.match("muster-mpi.* merge: ", line))
    return message


@pytest.mark.parametrize("rank", [1, 5])
@pytest.mark.parametrize("job", JOBS)
def test_a_damaged_input(sh, job, rank):
    file, = (sh.folder / job.split()[2]).glob(f"rank{rank}.*")
    content = bytearray(file.read_bytes())
    content[len(content) * 2 // 3] ^= 1
    file.write_bytes(content)
    assert f"{file.name}: damaged" in the_message(sh, f"mpirun -n 5 muster-mpi {job} --memory 8M")


@pytest.mark.parametrize("job", JOBS[:3])
def test_a_missing_input_and_an_unwritable_output(sh, job):
    assert "absent: cannot open" in the_message(sh, f"mpirun -n 3 muster-mpi {job} absent")
    assert "nowhere/out.m" in the_message(sh, f"mpirun -n 3 muster-mpi {job.replace('out.', 'nowhere/out.')}")


@pytest.mark.parametrize("job", JOBS[:3])
def test_an_input_that_one_process_cannot_see(sh, job):
    sh("mkdir elsewhere")
    assert "process 2" in the_message(sh, f"mpirun -n 2 muster-mpi {job} : -n 1 -wdir elsewhere muster-mpi {job}")


@pytest.mark.parametrize("job", JOBS)
def test_a_full_disk(sh, job):
    # Open MPI's own files take 4 MiB.
    assert "out.m" in the_message(sh, f"mpirun -n 3 prlimit --fsize=4500000 muster-mpi {job} --level 0")


@pytest.mark.parametrize("victim", [0, 2])
@pytest.mark.parametrize("job", JOBS[:3] + ["array merge dumps -o out.nc",
                                            "array merge dumps --chunks 4,4 -o out.zarr"])
def test_a_killed_process(sh, job, victim):
    before = set(sh.folder.iterdir())
    line = f"echo $$ > ../{sh.folder.name}.$OMPI_COMM_WORLD_RANK; exec muster-mpi {job} --level 19"
    with subprocess.Popen(["mpirun", "-n", "3", "sh", "-c", line], cwd=sh.folder, env=sh.env, text=True,
                          stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as launcher:
        deadline = time.monotonic() + 60
        while not any(path.stat().st_size for path in sh.folder.glob(".muster-*")):
            assert time.monotonic() < deadline
            time.sleep(0.005)
        os.kill(int(pathlib.Path(f"{sh.folder}.{victim}").read_text()), signal.SIGKILL)
        assert "signal 9" in launcher.communicate(timeout=60)[1]
    assert launcher.returncode != 0
    assert set(sh.folder.iterdir()) == before
