"""Logs that come from different runs of a job."""

import json

import pytest
from conftest import BIN, Shell

pytestmark = pytest.mark.skipif(not (BIN.parent / "tests/record-calls").exists(), reason="built without MPI")
MERGES = ["muster trace merge", "mpirun -n 2 muster-mpi trace merge"]


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    sh = Shell(tmp_path_factory.mktemp("runs"))
    sh("for run in a b; do mpirun -n 2 muster trace record -o $run -- record-calls 3; done")
    return sh.folder


@pytest.fixture(autouse=True)
def runs(sh, recorded):
    sh("cp -r {}/* .", recorded)


def ids(sh, inputs):
    return json.loads(sh(f"muster trace ls --json {inputs}"))["attributes"]["muster_run"].split()


@pytest.mark.parametrize("merge", MERGES)
def test_a_mixture_is_named_and_keeps_its_inputs(sh, merge):
    errors = sh.run(f"{merge} a/rank-0.mtr b/rank-1.mtr -o mix.mtr --remove-inputs", status=1).stderr
    assert errors.count("note: a/rank-0.mtr and b/rank-1.mtr are logs of different runs") == 1
    assert len(list(sh.folder.glob("?/*.mtr"))) == 4


@pytest.mark.parametrize("command", ["cat", "cat --follow", "stats"])
def test_readers_say_so_too(sh, command):
    assert "different runs" in sh.run(f"muster trace {command} a/rank-0.mtr b/rank-1.mtr").stderr
    assert "runs" not in sh.run(f"muster trace {command} a").stderr


def test_a_merged_part_remembers_its_run(sh):
    sh("muster trace merge a/rank-0.mtr -o part.mtr")
    assert "different runs" in sh.run("muster trace stats part.mtr b/rank-1.mtr").stderr
    assert sh.run("muster trace stats part.mtr a/rank-1.mtr").stderr == ""


@pytest.mark.parametrize("merge", MERGES)
def test_a_restart_is_noted_and_its_inputs_may_go(sh, merge):
    both = sorted(ids(sh, "a") + ids(sh, "b"))
    errors = sh.run(f"{merge} a b -o all.mtr --remove-inputs").stderr
    assert errors.count("as a restart") == 1 and "different runs" not in errors
    assert not list(sh.folder.glob("?/*.mtr")) and ids(sh, "all.mtr") == both and len(set(both)) == 2


def test_a_restart_that_lacks_a_log_is_a_mixture(sh):
    assert "different runs" in sh.run("muster trace stats a b/rank-0.mtr").stderr


@pytest.mark.parametrize("extension", ["json", "otf2", "clog2", "csv", "pftrace"])
def test_the_id_is_no_loss_to_another_format(sh, extension):
    sh("mkdir own && PMIX_NAMESPACE=7 make-halo mtr 2 100 own")
    assert ids(sh, "own") == ["7"]
    assert "attributes of the trace" not in sh.run(f"muster trace merge own --lossy -o out.{extension}").stderr


@pytest.mark.parametrize("launcher", ["PMIX_NAMESPACE=$run", "SLURM_JOB_ID=7 SLURM_STEP_ID=$run SLURM_PROCID=0"])
def test_a_library_log_takes_its_launchers_id(sh, launcher):
    sh(f"for run in 1 2; do mkdir $run; {launcher} make-halo mtr 2 100 $run; done")
    assert len({*ids(sh, "1"), *ids(sh, "2")}) == 2


def test_jobs_of_different_sizes_are_different_runs(sh):
    sh("mkdir two three && make-halo mtr 2 100 two && make-halo mtr 3 100 three")
    assert "different runs, of 2 and 3 ranks" in sh.run("muster trace stats two three/rank2.mtr").stderr
