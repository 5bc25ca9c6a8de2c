"""muster-mpi gives what the serial commands give."""

import json

import numpy as np
import pytest

from conftest import BIN, ROOT, Shell
from mpi_libraries import Mpi

PROCESSES = (1, 2, 3, 5, 8, 13)
PLANS = ("--plan tree --fan-in 2", "--plan tree --fan-in 4", "--plan slices")
HEADER = "time,rank,thread,kind,name,peer,tag\n"


def events(sh, inputs):
    return sh(f"muster trace merge -q {inputs} --to tsv")


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """Folders of inputs, and the events of each by the serial merge."""
    sh = Shell(tmp_path_factory.mktemp("job"))
    sh("mkdir native clog2 tied && make-halo mtr 9 150000 native && make-halo clog2 6 20000 clog2")
    for rank in range(7):
        rows = [f"1,{rank},{n % 2},instant,n{n * (rank + 1) % 11},,\n" for n in range(3000 * (rank % 3))]
        sh(f"muster trace merge - -o tied/{rank}.mtr", stdin=HEADER + "".join(rows))
    return sh, {name: events(sh, name) for name in ("native", "clog2", "tied")}


@pytest.mark.parametrize("plan", PLANS)
@pytest.mark.parametrize("processes", PROCESSES)
@pytest.mark.parametrize("inputs", ["native", "clog2", "tied"])
def test_every_plan_gives_the_serial_events(job, inputs, processes, plan):
    sh, expected = job
    result = sh.run(f"mpirun -n {processes} muster-mpi trace merge {inputs} {plan} --memory 4M -f -o out.mtr")
    assert "so the plan is" not in result.stderr
    assert events(sh, "out.mtr") == expected[inputs]
    assert sh("muster trace cat - < <(cat out.mtr)") == sh("muster trace cat out.mtr")


@pytest.mark.parametrize("io", ["ompio", "^ompio"])
@pytest.mark.parametrize("folder", ["run-12:30", "/".join(8 * [34 * "x"])], ids=["colon", "long"])
def test_mpi_io_takes_any_folder(sh, folder, io):
    sh(f"mkdir -p logs {folder}; make-halo mtr 4 300 logs")
    sh(f"(cd {folder}; OMPI_MCA_io={io} mpirun -n 2 muster-mpi trace merge $OLDPWD/logs --plan slices -o run.mtr)")
    sh(f"muster trace diff logs {folder}/run.mtr")


def test_a_file_of_slices_is_searched_like_any_other(job):
    sh, _ = job
    sh("mpirun -n 3 muster-mpi trace merge native --plan slices --memory 4M -f -o out.mtr")
    for question in ("find --at start+1ms", "find --at end-1ms", "find --before end-3ms --each-rank", "ls --json"):
        assert sh(f"muster trace {question} out.mtr") == sh(f"muster trace {question} native")


@pytest.mark.parametrize("folder", ["clog2/comms6", "clog2/drift8", "clog2/threads4", "rlog/halo4"])
def test_one_ranks_file_explains_anothers_across_processes(sh, data, folder):
    sh("mpirun -n 3 muster-mpi trace merge {} --plan slices -o out.mtr", data / folder / "ranks")
    assert events(sh, "out.mtr") == events(sh, data / folder / "ranks")


def test_foreign_output_and_restarted_jobs_go_up_the_tree(sh):
    for run, rank, kind, count in ((0, 0, "send", 2), (0, 1, "recv", 1), (1, 0, "send", 2), (1, 1, "recv", 2)):
        rows = [f"{10 * run + 2 * n + rank},{rank},0,{kind},,{1 - rank},5\n" for n in range(count)]
        sh(f"muster trace merge - -o r{run}.{rank}.mtr", stdin=HEADER + "".join(rows))
    assert "the tree" in sh.run("mpirun -n 4 muster-mpi trace merge r*.mtr --plan slices -o out.tsv").stderr
    assert (sh.folder / "out.tsv").read_text() == events(sh, "r*.mtr")
    assert [row["sent"][:2] for row in sh.rows("muster trace cat out.tsv --messages")] == ["0.", "10", "12"]


@pytest.mark.parametrize("plan", ["tree", "slices"])
def test_local_files_are_read_by_the_process_that_sees_them(sh, plan):
    sh("mkdir all && make-halo mtr 5 20000 all && mkdir -p n0/logs n1/logs n2/logs")
    sh("cp all/*[01].mtr n0/logs && cp all/*[234].mtr n2/logs")
    sh("mpirun " + " : ".join(f"-n 1 -wdir n{node} muster-mpi trace merge --local logs --plan {plan} -o ../out.mtr"
                              for node in range(3)))
    assert events(sh, "out.mtr") == events(sh, "all")


@pytest.fixture(scope="module")
def pieces(tmp_path_factory):
    sh = Shell(tmp_path_factory.mktemp("pieces"))
    values = np.random.default_rng(0).standard_normal((2, 150, 70, 90)).astype("f4")
    for step, field in enumerate(values):
        for rank, (y, x) in enumerate(np.ndindex(3, 2)):
            np.save(sh.folder / "piece.npy", field[50 * y:50 * y + 50, :, 45 * x:45 * x + 45])
            sh(f"muster array pack piece.npy --name T --shape 150,70,90 --offset {50 * y},0,{45 * x} --step {step}"
               f" --rank {rank} --ranks 6 -o d{step}.{rank}.mar")
    return sh, values


@pytest.mark.parametrize("write, layout", [("collective", ""), ("independent", ""), ("collective", "--layout keep"),
                                           ("independent", "--chunks 64,32,32")])
@pytest.mark.parametrize("processes", PROCESSES)
def test_every_layout_gives_the_arrays(pieces, processes, write, layout):
    sh, values = pieces
    sh(f"mpirun -n {processes} muster-mpi array merge d*.mar --write {write} {layout} --memory 4M -f -o out.mar")
    sh(f"cat out.mar | muster array extract - -f -o out.npy && muster array merge d*.mar {layout} -f -o serial.mar")
    assert np.array_equal(np.load(sh.folder / "out.npy"), values)
    assert sh("muster array ls --chunks --json - < out.mar") == sh("muster array ls --chunks --json - < serial.mar")
    rows = sh.rows("muster array find out.mar --where '>4' -n all")
    assert [(row["rank"], row["file"]) for row in rows] == [
        (str(rank), f"d{step}.{rank}.mar") for step, y, _, x in np.argwhere(values > 4)
        for rank in [y // 50 * 2 + x // 45]]


@pytest.mark.parametrize("memory", [1 << 26, 1000])
def test_a_job_measures_its_clocks_and_merges_its_own_logs(sh, memory):
    sh(f"mpirun -n 5 skewed-job {memory} out.mtr")
    assert [path.name for path in sh.folder.iterdir()] == ["out.mtr"]
    rows = sh.rows("muster trace cat out.mtr")
    assert len(rows) == 5 * 10000
    # Each rank's clock is off by its rank in hours, and each event says what the true clock read.
    assert max(abs(float(row["time"]) - json.loads(row["attrs"])["true"] / 1e9) for row in rows) < 1


def test_messages_larger_than_one_call_of_mpi_arrive_whole(sh):
    assert sh("mpirun -n 2 message-pieces").split() == [str(size) for size in (0, 1, 99, 100, 101, 300, 12345)]


def test_the_slurm_script_merges_both_halves(sh, pieces):
    srun = sh.folder / "srun"
    srun.write_text('#!/bin/sh\nexec mpirun -n 2 "$@"\n')
    srun.chmod(0o755)
    sh("mkdir run && make-halo mtr 4 5000 . && for n in 0 1 2 3; do mv rank$n.mtr run/log.$n.mtr; done")
    sh("for file in {}/d?.?.mar; do cp $file run/dump.${file##*/}; done", pieces[0].folder)
    sh("PATH=$PWD:$PATH bash {} run", ROOT / "share/examples/merge.sbatch")
    assert events(sh, "run/run.mtr") == events(sh, "run/log.*.mtr")
    sh("muster array extract run/run.mar -o out.npy")
    assert np.array_equal(np.load(sh.folder / "out.npy"), pieces[1])


@pytest.mark.skipif(not (BIN.parent / "tests/muster-mpich").exists(), reason="built without MPICH")
def test_it_merges_under_mpich_too(sh, data):
    mpirun = Mpi("mpich").run
    for plan in ("tree", "slices"):
        sh(f"{mpirun} -n 2 muster-mpich trace merge {{}} --plan {plan} -f -o run.mtr", data / "clog2/comms6/ranks")
        assert sh("muster trace cat run.mtr") == sh("muster trace cat {}", data / "clog2/comms6/ranks")
    sh(f"{mpirun} -n 2 muster-mpich array merge {{}}/*.nc.* -o run.mar", data / "fms")
    sh("muster array extract run.mar -v temp -o temp.npy && cmp temp.npy {}", data / "fms/expected/temp.npy")
