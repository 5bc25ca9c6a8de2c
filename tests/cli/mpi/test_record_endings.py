"""A recorded job that ends badly loses nothing, and `trace stuck` says why it did."""

import json
import random
import signal

import pytest
from conftest import records_plain_programs
from mpi_libraries import DEBIANS, calls, events, job, kill, line_of, processes_in, under
from mpi_libraries import mpi_fixture  # noqa: F401
from processes import wait_until

pytestmark = records_plain_programs


def wait_for_helpers(sh):
    wait_until(lambda: not processes_in(sh.folder, "write-log"))


@pytest.mark.parametrize("ending, last, cause", [
    ("abort", "MPI_Abort", None),
    ("error", "MPI_Send", None),
    ("exit", "MPI_Barrier", {"status": 7}),
    ("fault", "MPI_Barrier", {"signal": "SIGSEGV"}),
    (f"signal {signal.SIGABRT}", "MPI_Barrier", {"signal": "SIGABRT"}),
    (f"signal {signal.SIGTERM}", "MPI_Barrier", {}),
    (f"signal {signal.SIGKILL}", "MPI_Barrier", {})])
@under(DEBIANS)
def test_a_rank_that_ends_badly_leaves_every_call(sh, mpi, ending, last, cause):
    program = f"{mpi.compile(sh, 'endings.c')} {ending}"
    sh.env["OMPI_MCA_odls_base_sigkill_timeout"] = "0"
    sh.expect_a_crash()
    status = sh.run(f"ulimit -c 0; {mpi.run} -n 1 {program}", status=None).returncode
    # The code of an MPI error differs from run to run.
    sh.run("ulimit -c 0; " + mpi.recording(1, program), status=None if ending == "error" else status)
    assert "rank-0.mtr" in sh.run("muster trace cat logs", status=2).stderr
    rows = events(sh, "--salvage", status=1)[:-1]
    assert (calls(rows)["MPI_Barrier"], rows[-1]["name"]) == (10, last)
    wait_for_helpers(sh)
    end = events(sh, "--salvage", status=1)[-1]
    assert end["name"] == "ended" and cause in (None, json.loads(end["attrs"] or "{}"))
    assert sh("ls -A logs") == "rank-0.mtr\n"


@pytest.fixture
def killed_with_its_helper(sh, mpi):
    """The helper is stopped before the rank makes its last 1,000 calls."""
    with job(sh, mpi.recording(1, mpi.compile(sh, "endings.c") + " wait 1000")):
        wait_until((sh.folder / "waiting").exists)
        kill(processes_in(sh.folder, "write-log"), signal.SIGSTOP)
        (sh.folder / "go").touch()
        wait_until(lambda: "MPI_Finalize" in sh("muster trace cat logs --salvage", status=1))
    return sh.folder / "logs/.rank-0.mtr.journal"


@under(["openmpi"])
def test_the_journal_has_what_the_helper_could_not_write(sh, killed_with_its_helper):
    rows = events(sh, "--salvage", status=1)
    assert calls(rows) == dict(MPI_Init=1, MPI_Barrier=1010, MPI_Finalize=1) and rows[-1]["name"] == "ended"
    assert line_of("endings.c", "MPI_Barrier(MPI_COMM_SELF)") in rows[-6]["attrs"]
    sh("muster recover logs/rank-0.mtr -o whole.mtr", status=1)
    assert events(sh, source="whole.mtr") == rows
    # Without it, the log is still sound as far as it goes.
    sh("mkdir copy; cp logs/* copy")
    assert calls(events(sh, "--salvage", "copy", status=1))["MPI_Barrier"] <= 10
    sh("mpirun -n 1 muster trace record -f -o logs -- record-calls 1")
    assert sh("ls -A logs") == "rank-0.mtr\n"


@under(["openmpi"])
def test_a_damaged_journal_is_no_crash(sh, killed_with_its_helper):
    sound = killed_with_its_helper.read_bytes()
    chance = random.Random(1)
    said = ""
    for _ in range(60):
        damaged = bytearray(sound)
        for _ in range(4):
            place = chance.choice([chance.randrange(256), 4096 + chance.randrange(4000), -1 - chance.randrange(40)])
            damaged[place] ^= 1 << chance.randrange(8)
        killed_with_its_helper.write_bytes(damaged)
        said += sh.run("muster trace cat logs --salvage", status=1).stderr
        assert sh.run("muster trace stuck logs", status=None).returncode in (0, 1, 2)
    assert "journal: damaged" in said


@pytest.mark.parametrize("trouble, message", [("gone", "write-log has gone"), ("full", ": cannot write")])
@under(["openmpi"])
def test_without_its_helper_a_rank_runs_on(sh, mpi, trouble, message):
    with job(sh, mpi.recording(1, mpi.compile(sh, "endings.c") + " wait 100000", "--merge run.mtr")) as launcher:
        wait_until((sh.folder / "waiting").exists)
        wait_until(lambda: sh("muster trace cat logs --salvage", status=1).count("leave\tMPI_Barrier") == 10)
        (helper,) = processes_in(sh.folder, "write-log")
        kill([helper]) if trouble == "gone" else sh(f"prlimit --pid {helper} --fsize=4096")
        (sh.folder / "go").touch()
        output, said = launcher.communicate(timeout=60)
    assert (launcher.returncode, output) == (0, "done\n")
    assert message in said and said.count("runs on without logging") == 1
    assert "run.mtr is not written" in said and not (sh.folder / "run.mtr").exists()
    assert 0 < calls(events(sh, "--salvage", status=1))["MPI_Init"]
    assert json.loads(sh("muster trace stuck logs --json"))["ranks"][0]["state"] == "cut"


def waiting_in_the_sum(ranks):
    return ("MPI_Allreduce", line_of("hangs.c", "/* sum */"), ranks)


def at(call, comment, ranks):
    return (call, line_of("hangs.c", f"/* {comment} */"), ranks)


# The culprits, and the call, the site and the awaited ranks of rank 2.
HANGS = {
    "tag": ([1, 2], at("MPI_Waitall", "ring", [1]), "Rank 1 has sent rank 2 a message with tag 5"),
    "poll": ([1, 2], at("MPI_Testall", "poll", [1]), "with tag 6 for rank 1"),
    "recv": ([1, 2], at("MPI_Recv", "recv", [1]), "A deadlock holds ranks 1-2"),
    "send": ([1, 2], at("MPI_Send", "send", [1]), "A deadlock holds ranks 1-2"),
    "comm": ([0, 2], waiting_in_the_sum([0]), "on 'pair' for rank 0"),
    "spin": ([2], at(None, "ring", []), "outside MPI, after MPI_Waitall"),
    "idle": ([2], at(None, "idle", []), "outside MPI, after MPI_Iprobe"),
    "segv": ([2], at(None, "ring", []), "Rank 2 died of SIGSEGV outside MPI"),
    "abort": ([2], at("MPI_Abort", "abort", []), "Rank 2 called MPI_Abort"),
}


def have_waited(sh, count):
    ranks = json.loads(sh("muster trace stuck logs --json; true") or '{"ranks": []}')["ranks"]
    return len(ranks) == count and all((rank["duration_ns"] or 0) > 1.2e9 for rank in ranks)


def check_diagnosis(sh, way):
    culprits, standing, words = HANGS[way]
    found = json.loads(sh("muster trace stuck logs --json"))
    assert found["culprits"] == culprits and words in found["verdict"]
    assert tuple(found["ranks"][2][key] for key in ("call", "site", "waits_for")) == standing
    return found["ranks"]


@pytest.mark.parametrize("mpi, way", [("openmpi", way) for way in HANGS if way not in ("segv", "abort")] +
                         [("mpich", "tag"), ("mpich", "send")], indirect=["mpi"])
def test_a_hang_is_explained_while_it_lasts_and_afterwards(sh, mpi, way):
    with job(sh, mpi.recording(4, f"nice {mpi.compile(sh, 'hangs.c')} {way}")):
        wait_until(lambda: have_waited(sh, 4))
        before = check_diagnosis(sh, way)
    after = check_diagnosis(sh, way)
    assert ({rank["state"] for rank in before}, {rank["state"] for rank in after}) == ({"running"}, {"killed"})
    for ranks in (before, after):
        awaited = [1, 2] if way in ("recv", "send") else [2]
        assert tuple(ranks[3][key] for key in ("call", "site", "waits_for")) == waiting_in_the_sum(awaited)
    assert after[3]["duration_ns"] >= before[3]["duration_ns"] > 1.2e9


@pytest.mark.parametrize("way", ["segv", "abort"])
@under(DEBIANS)
def test_the_rank_that_failed_first_is_named(sh, mpi, way):
    assert sh.run("ulimit -c 0; " + mpi.recording(4, f"{mpi.compile(sh, 'hangs.c')} {way}"), status=None).returncode
    check_diagnosis(sh, way)


@pytest.mark.parametrize("way, waits, words", [
    ("polls", [[1, 2], [0], []], "outside MPI"),
    ("listener", [[2], [2], []], "outside MPI, after MPI_Barrier"),
    ("requests", [[2], [0], []], "outside MPI"),
    ("group", [[2], [2], []], "outside MPI"),
    ("bridge", [[2], [0], []], "outside MPI, after MPI_Comm_split"),
    ("early_exit", [[2], [2], []], "has been in MPI_Finalize")])
@under(["openmpi"])
def test_a_hang_is_not_blamed_on_the_first_suspect(sh, mpi, way, waits, words):
    with job(sh, mpi.recording(3, f"nice {mpi.compile(sh, 'subtle_hangs.c')} {way}")):
        wait_until(lambda: have_waited(sh, 3))
        found = json.loads(sh("muster trace stuck logs --json"))
    assert (found["culprits"], [rank["waits_for"] for rank in found["ranks"]]) == ([2], waits)
    assert words in found["verdict"]


@pytest.mark.parametrize("way, words", [("bad_buffer", "died of SIGSEGV in MPI_Recv"), ("short_buffer", "in MPI_Recv"),
                                        ("after_poll", "died of SIGSEGV outside MPI, after MPI_Iprobe")])
@under(DEBIANS)
def test_a_failure_is_not_blamed_on_the_first_suspect(sh, mpi, way, words):
    sh.run("ulimit -c 0; " + mpi.recording(3, f"{mpi.compile(sh, 'subtle_hangs.c')} {way}"), status=None)
    wait_for_helpers(sh)
    found = json.loads(sh("muster trace stuck logs --json"))
    assert found["culprits"] == [2] and words in found["verdict"]


@under(["openmpi"])
def test_a_job_that_ended_well_is_not_stuck(sh, mpi):
    sh(mpi.recording(4, mpi.compile(sh, "hangs.c") + " none"))
    found = json.loads(sh("muster trace stuck logs --json", status=1))
    assert found["culprits"] == [] and {rank["state"] for rank in found["ranks"]} == {"finished"}
