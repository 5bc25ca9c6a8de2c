"""A stager that fails costs the job nothing but the steps that were on their way."""

import json
import os
import re
import signal

import numpy as np
import pytest

from conftest import BIN
from test_staging import FIELD, start, steps_of, wait_until

# The file appears only if the program exits with 0.
# Open MPI 5 signals what is left of a job as soon as one process has failed.
WATCHED = "sh -c 'trap : TERM; {} && : >clean.$OMPI_COMM_WORLD_RANK'"


def finished_writers(sh):
    return len(list(sh.folder.glob("exited.*")))


def staged(sh, job, options, stagers=2, prefix=""):
    """Runs two writers that outlast the stagers, and returns what they and the stagers printed."""
    stager = f"{prefix} muster-mpi array stage -q {options}"
    result = sh.run(f"mpirun -n 2 staged-job survive=1 {job} : -n {stagers} {stager}", status=2)
    assert finished_writers(sh) == 2 and "MPI_ABORT" not in result.stderr
    assert result.stderr.count("muster-mpi array stage: ") == 1
    return result.stdout, result.stderr


@pytest.mark.parametrize("options, words", [
    ("-o nowhere/run.mar", "cannot create"), ("-o run.nc", "native"), ("--mode fast -f -o run.mar", "'fast'"),
    ("-o run.mar", "already exists"), ("-v U -f -o run.mar", "'U'"), ("-v 'T[1,2,3]' -f -o run.mar", "T")])
def test_a_stager_that_cannot_start_tells_the_writers_and_keeps_the_earlier_output(sh, options, words):
    sh("echo earlier > run.mar")
    printed, errors = staged(sh, "side=20", options)
    caught = [line for line in printed.splitlines() if line.startswith("caught staging: the readers have stopped")]
    assert len(caught) == 2 and all(words in line for line in caught) and words in errors
    assert sh("cat run.*") == "earlier\n"


def test_one_stager_with_a_bad_option_holds_up_nobody(sh):
    printed, _ = staged(sh, "side=20", "-o run.mar : -n 1 muster-mpi array stage -o run.mar --bad", stagers=1)
    assert printed.count("caught") == 2 and not (sh.folder / "run.mar").exists()


def test_a_mistyped_command_holds_up_nobody(sh):
    assert "caught" in sh("mpirun -n 1 staged-job survive=1 : -n 1 muster-mpi stage -o run.mar", status=2)


def test_salvage_finishes_the_file_and_tells_the_writers_that_are_left(sh):
    printed = sh("mpirun -n 2 staged-job survive=1 side=20 steps=9 quit=2 : -n 2 muster-mpi array stage -o run.mar "
                 "--salvage", status=1)
    assert printed.count("caught") == 1 and "run.mar has the steps up to 10" in printed
    assert json.loads(sh("muster array ls --json run.mar"))["steps"] == [0, 10]


def test_work_after_mpi_finalize_is_not_cut_short(sh):
    staged(sh, "side=20 linger=2500", "-o nowhere/run.mar")


@pytest.mark.parametrize("write", ["independent", "collective"])
def test_a_full_disk_leaves_the_steps_that_it_names(sh, write):
    printed, errors = staged(sh, "steps=12", f"-o run.mar --level 0 --write {write}", prefix="prlimit --fsize=20000000")
    # Steps 0 and 20 take 7.84 MB each, and step 10 has no field.
    assert printed.count("run.mar has the steps up to 20") == 2 and "run.mar has the steps up to 20" in errors
    assert steps_of(sh, "run.mar") == [0, 10, 20]
    sh("muster array extract run.mar --salvage -v T --step 20 -o out.npy", status=1)
    assert np.array_equal(np.load(sh.folder / "out.npy"), FIELD + 2)


def test_a_step_that_cannot_be_synced_is_not_marked_as_whole(sh):
    fault = f"env LD_PRELOAD={BIN.parent}/tests/libfaults.so FAULT_FOLDER=$PWD FAULT_LOG=log FAULT='break sync 3'"
    _, errors = staged(sh, "steps=12", "-o run.mar", prefix=fault)
    assert "cannot sync" in errors and 0 < len(steps_of(sh, "run.mar")) < 3


def test_a_failure_in_the_last_step_reaches_close(sh):
    printed, _ = staged(sh, "steps=1", "-o run.mar --level 0", prefix="prlimit --fsize=5000000")
    assert "ended 0" in printed and printed.count("caught") == 2


def test_a_timeout_that_is_given_holds(sh):
    printed, errors = staged(sh, "side=20 pause=3000", "-o run.mar --timeout 1.5s")
    assert printed.count("gave up after 1.5 s") == 2 and "run.mar has the steps up to 0" in errors
    assert steps_of(sh, "run.mar") == [0]


def test_conflicting_data(sh):
    printed, errors = staged(sh, "side=20 steps=9 skip=2", "-o run.mar")
    assert printed.count("rank 1 has not written step 20") == 2 and "run.mar has the steps up to 10" in errors


def test_writers_that_finalise_without_closing_are_not_waited_for(sh):
    assert "its writer has gone without closing it; run.mar has the steps up to 20" in staged(
        sh, "side=20 forget=1", "-o run.mar")[1]


def test_writers_may_close_in_turn(sh):
    sh("mpirun -n 3 staged-job side=20 turns=1 : -n 2 muster-mpi array stage -o run.mar && muster check run.mar")


def test_a_reader_that_leaves_early_frees_the_writers_and_the_other_readers(sh):
    printed = sh("mpirun -n 2 staged-job survive=1 steps=20 : -n 1 step-lister : -n 1 step-lister --quit")
    assert printed.count("caught staging: the readers have stopped") == 2 and finished_writers(sh) == 2
    assert "reader 0 caught staging: reader 1 has stopped" in printed


def test_a_stuck_stager_ends_the_job_only_when_all_its_work_is_done(sh):
    stager = "echo $$ > pid.$OMPI_COMM_WORLD_RANK; exec muster-mpi array stage -o run.mar --timeout 2s"
    with start(sh, f"mpirun -n 2 staged-job survive=1 side=99 steps=1000 pause=20 : -n 2 sh -c '{stager}'") as job:
        wait_until(lambda: len(steps_of(sh, "run.mar")) >= 3)
        os.kill(int((sh.folder / "pid.3").read_text()), signal.SIGSTOP)
        printed, errors = job.communicate(timeout=60)
    assert printed.count("caught") == printed.count("finalising") == 2
    assert job.returncode == 2 and "a stager is stuck" in errors


@pytest.mark.parametrize("stager", ["muster-mpi array stage -o nowhere/run.mar",
                                    "prlimit --fsize=5000000 muster-mpi array stage -o run.mar --level 0"])
def test_the_example_solver_goes_on_with_files_of_its_own(sh, stager):
    sh("mkdir files && cd files && mpirun -n 3 heat 300 20 1")
    errors = sh.run(f"mpirun -n 3 {WATCHED.format('heat 300 20 1')} : -n 1 {stager}", status=2).stderr
    assert "going on with dump files" in errors
    assert sh("ls clean.* heat.mtr").split() == ["clean.0", "clean.1", "clean.2", "heat.mtr"]
    steps = json.loads(sh("muster array ls --json dump.*.mar"))["steps"]
    assert steps == list(range(steps[0], 21)) and (steps[0] == 1) == ("nowhere" in stager)
    sh(f"muster array diff dump.*.mar --with files/dump.*.mar --step {steps[0]} -v T")
    if named := re.search(r"has the steps up to (\d+)", errors):
        assert steps_of(sh, "run.mar") == list(range(1, int(named[1]) + 1))


def test_fortran_and_c_get_a_code(sh):
    if sh.run("command -v fortran-stager", status=None).returncode != 0:
        pytest.skip("built without Fortran")
    printed = sh(f"mpirun -n 1 {WATCHED.format('fortran-stager write')} : -n 1 muster-mpi array stage -o run.mar -v U",
                 status=2)
    assert "the readers have stopped: no step had a variable 'U'" in printed and (sh.folder / "clean.0").exists()


def test_a_second_job_does_not_take_over_the_output(sh):
    sh("mkdir first")
    with start(sh, "mpirun -n 1 -wdir first staged-job side=20 gate=1 : -n 1 muster-mpi array stage -o run.mar") as job:
        wait_until(lambda: steps_of(sh, "run.mar"))
        assert "has it open for writing" in staged(sh, "side=30", "-f -o run.mar")[1]
        assert "has it open for writing" in sh.fails("muster array merge none --follow -f -o run.mar")
        sh("touch first/go")
        job.communicate(timeout=60)
    assert job.returncode == 0
    assert json.loads(sh("muster array ls --json run.mar"))["steps"] == [0, 10, 20]
