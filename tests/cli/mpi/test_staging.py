"""Steps of a running job: over MPI, from growing files and from FIFOs."""

import json
import os
import pathlib
import signal
import subprocess
import time

import numpy as np
import pytest

from conftest import BIN, Shell

FIELD = np.arange(700)[:, None] + np.arange(700) / 1024
SMALL = "muster array cat {} --exclude T --exclude F"


def same_arrays(sh, ours, dumps):
    sh(f"muster array diff {ours} --with {dumps}")
    assert sorted(sh(SMALL.format(ours)).splitlines()) == sorted(sh(SMALL.format(dumps)).splitlines())


def steps_of(sh, name):
    return json.loads(sh(f"muster array ls --json --salvage {name}", status=None) or '{"steps": []}')["steps"]


def start(sh, line):
    return subprocess.Popen(["bash", "-c", "exec " + line], cwd=sh.folder, env=sh.env, text=True,
                            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def wait_until(is_done):
    deadline = time.monotonic() + 60
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(scope="module")
def dumps(tmp_path_factory):
    """The folder of the files that so many writers leave."""
    folders = {}

    def folder_of(writers):
        if writers not in folders:
            folders[writers] = tmp_path_factory.mktemp("dumps")
            Shell(folders[writers])(f"mpirun -n {writers} staged-job")
        return folders[writers]
    return folder_of


@pytest.mark.parametrize("stagers, write", [(1, "independent"), (2, "independent"), (3, "collective")])
def test_steps_larger_than_the_budget(sh, dumps, stagers, write):
    stage = f"muster-mpi array stage -o run.mar --level 0 --write {write}"
    sh.within_memory(f"mpirun -n 4 staged-job : -n {stagers} {stage}")
    sh("muster check run.mar")
    same_arrays(sh, "run.mar", dumps(4))
    for selection, rank in [("T[:300,:]", "1"), ("T[:,:300]", "2"), ("particles", "3")]:
        row, = sh.rows(f"muster array find run.mar -v '{selection}' --where max")
        assert (row["rank"], row["file"]) == (rank, "run.mar")


def test_writers_and_stagers_round(sh, dumps):
    sh("mpirun -n 2 staged-job round=1 : -n 2 muster-mpi array stage --tolerance F=0.1 -o run.mar")
    sh(f"muster array merge {dumps(2)} --tolerance T=0.01,F=0.1 -o serial.mar")
    sh(f"mpirun -n 2 muster-mpi array merge {dumps(2)} --tolerance T=0.01,F=0.1 --verify -o parallel.mar")
    for name in "run.mar", "parallel.mar":
        sh(f"muster array diff {name} --with serial.mar && muster array extract {name} -v T --step 0 -fo T.npy")
        assert 0.005 < np.abs(np.load(sh.folder / "T.npy") - FIELD).max() <= 0.01
        assert (sh.folder / name).stat().st_size < 1.2 * (sh.folder / "serial.mar").stat().st_size
        assert '"muster_tolerance":0.1' in sh(f"muster array ls {name} -v F")


@pytest.mark.parametrize("write", ["independent", "collective"])
@pytest.mark.parametrize("mode", ["pass", "sort", "aggregate"])
@pytest.mark.parametrize("writers, stagers", [(1, 1), (4, 1), (6, 4), (2, 3)])
def test_every_mode_gives_the_arrays_of_the_dumps(sh, dumps, writers, stagers, mode, write):
    sh(f"mpirun -n {writers} staged-job : -n {stagers} muster-mpi array stage -o run.mar --mode {mode} --write {write}"
       + " --queue-size 300K --queue-steps 1 --level 0" * (write == "collective"))
    same_arrays(sh, "run.mar", dumps(writers))
    for name in "TF":
        sh(f"cat run.mar | muster array extract - -v {name} -f -o out.npy")
        assert np.array_equal(np.load(sh.folder / "out.npy"), [FIELD, FIELD + 2])
    assert len(sh.rows("muster array ls run.mar --chunks -v T --step 0")) == (1 if mode == "aggregate" else writers)


def test_stagers_do_not_wait_for_their_own_lock_on_nfs(sh, dumps):
    # The setting makes Open MPI lock files as it does there.
    sh("mpirun --mca fs_ufs_lock_algorithm 2 -n 2 staged-job : -n 3 env LD_PRELOAD={} "
       "muster-mpi array stage -o run.mar", BIN.parent / "tests/fake-nfs.so")
    same_arrays(sh, "run.mar", dumps(2))


def test_the_example_solver_stages(sh):
    sh("mkdir files && (cd files && mpirun -n 4 heat) && mpirun -n 4 heat : -n 2 muster-mpi array stage -o run.mar")
    sh("muster array diff run.mar --with files/dump.*")


def listing(rank, writers, steps=3):
    sums = [f" {(FIELD + step)[3 + rank:693 + rank, 100:600].sum():.6f}" * (step != 1) for step in range(steps)]
    return [f"reader {rank} {10 * step} {7 + (step >= 2)} {10 * writers - 10}{sums[step]}" for step in range(steps)]


@pytest.mark.parametrize("writers, readers", [(1, 1), (6, 4), (2, 3)])
def test_all_readers_see_the_same_steps_and_any_box(sh, writers, readers):
    lines = sh(f"mpirun -n {writers} staged-job pause=150 : -n {readers} step-lister").splitlines()
    for rank in range(readers):
        assert [line for line in lines if line.startswith(f"reader {rank} ")] == [
            *listing(rank, writers), f"reader {rank} ended waited"]


def test_readers_hear_of_a_writer_that_gives_up(sh):
    lines = sh("mpirun -n 1 staged-job quit=2 pause=150 : -n 2 step-lister").splitlines()
    assert [line for line in lines if line.startswith("reader 1 ")] == [*listing(1, 1, 2), "reader 1 lost waited"]


@pytest.mark.parametrize("fate, words", [("die=2", "signal 9"), ("stop=2", "after 3 s: writer 3: has no new step"),
                                         ("quit=2", "writer 3: its writer has gone")])
def test_a_lost_writer_leaves_the_finished_steps(sh, dumps, fate, words):
    result = sh.run(f"mpirun -n 4 staged-job pause=300 {fate} : -n 2 muster-mpi array stage -o run.mar --timeout 3s",
                    status=None)
    assert result.returncode != 0 and words in result.stderr
    sh("muster recover run.mar -o saved.mar", status=1)
    assert steps_of(sh, "saved.mar") == [0, 10]
    sh(f"muster array diff saved.mar --with {dumps(4)} -v T --step 0")


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_a_lost_stager_ends_the_job_and_bounds_the_queue(sh, fate):
    stager = "echo $$ > pid.$OMPI_COMM_WORLD_RANK; exec muster-mpi array stage -o run.mar --timeout 2s"
    with start(sh, f"mpirun -n 2 staged-job steps=1000 pause=20 : -n 2 sh -c '{stager}'") as job:
        wait_until(lambda: len(steps_of(sh, "run.mar")) >= 3)
        os.kill(int(pathlib.Path(sh.folder / "pid.3").read_text()), fate)
        output, _ = job.communicate(timeout=60)
    steps = steps_of(sh, "run.mar")
    assert job.returncode != 0 and steps == list(range(0, 10 * len(steps), 10))
    # Two steps at the stagers, and two in the queue.
    assert len(steps) <= output.count("ended") + 1 <= len(steps) + 6
    sh("muster array extract run.mar --salvage -v T --step last -o out.npy", status=1)
    assert np.array_equal(np.load(sh.folder / "out.npy"), FIELD + len(steps) - 1)


def test_an_error_that_the_job_does_not_handle_says_why(sh):
    errors = sh.fails("mpirun -n 2 staged-job : -n 2 muster-mpi array stage -o nowhere/run.mar")
    assert "staged-job: staging: the readers have stopped: nowhere/run.mar: cannot create" in errors


def test_a_stager_needs_writers(sh):
    assert "has no writers" in sh.fails("mpirun -n 2 muster-mpi array stage -o run.mar")


def test_growing_files_are_merged_and_the_output_followed_in_turn(sh, dumps):
    with (start(sh, "muster array merge job --follow -o live.mar") as merge,
          start(sh, "mpirun -n 1 step-lister live.mar") as lister):
        sh("mkdir job")
        with start(sh, "mpirun -n 4 -wdir job staged-job pause=700") as job:
            wait_until(lambda: steps_of(sh, "live.mar"))
            assert job.poll() is None
            job.communicate(timeout=60)
        assert merge.wait(timeout=60) == 0
        assert lister.communicate(timeout=60)[0].splitlines() == [*listing(0, 4), "reader 0 ended waited"]
    same_arrays(sh, "live.mar", dumps(4))


def test_fifos_and_pipes(sh, dumps):
    sh("mkfifo dump.0.mar dump.1.mar; mpirun -n 2 staged-job > /dev/null & "
       "muster array merge dump.?.mar --follow --memory 1M | muster array merge - --follow -o out.mar && wait $!")
    same_arrays(sh, "out.mar", dumps(2))


def test_a_selection_may_name_what_comes_later(sh, dumps):
    sh(f"muster array merge {dumps(2)} --follow -v psi -v 'T[5, :]' -o out.mar")
    assert [row["name"] for row in sh.rows("muster array ls out.mar")] == ["T", "psi"]
    assert "'U'" in sh.run(f"muster array merge {dumps(2)} --follow -v U -fo out.mar", status=2).stderr


@pytest.mark.parametrize("inputs", ["none --timeout 0.1", "none --timeout 0.1 --salvage", "{} --step last", "{} -v U",
                                    "{} -v 'T[1,2,3]'", "{}/dump.0.mar", "text"])
def test_a_mistake_leaves_an_earlier_output_and_makes_no_new_one(sh, dumps, inputs):
    sh("echo earlier > old.mar; seq 100 > text")
    for output in "old.mar", "new.mar":
        sh.fails(f"muster array merge {inputs.format(dumps(2))} --follow -f -o {output}")
    assert sh("cat old.mar") == "earlier\n"


def test_a_killed_writer_is_noticed_before_the_timeout(sh):
    with start(sh, "muster array merge dump.0.mar --follow --salvage -o out.mar") as merge:
        sh("mpirun -n 1 staged-job die=2", status=None)
        assert "its writer has gone" in merge.communicate(timeout=60)[1] and merge.returncode == 1
    assert json.loads(sh("muster array ls out.mar --json"))["steps"] == [0, 10]


@pytest.mark.parametrize("harm, words", [
    ("truncate -s $(($(stat -c %s dump.1.mar) * 3 / 4)) dump.1.mar", "after 0.2 s: ./dump.1.mar: has no new step"),
    ("rm dump.1.mar", "rank 1 has no file"), ("printf x | dd of=dump.1.mar bs=1 seek=900 conv=notrunc", "damaged at")])
def test_a_step_that_some_writer_lacks_is_never_written(sh, dumps, harm, words):
    sh(f"cp {dumps(2)}/* . && {harm}")
    assert words in sh.run("muster array merge . --follow --timeout 0.2 -o out.mar", status=2).stderr
    assert steps_of(sh, "out.mar") == ([0, 10] if "truncate" in harm else [])


def test_a_rank_that_closes_early_is_not_waited_for(sh, dumps):
    sh(f"mkdir job && mpirun -n 2 -wdir job staged-job steps=2 && cp {dumps(2)}/dump.0.mar job")
    assert "rank 1 has not written step 20" in sh.run("muster array merge job --follow -o a.mar", status=2).stderr
    sh("muster array merge job --follow --partial -o b.mar && muster array diff b.mar --with job --partial")
