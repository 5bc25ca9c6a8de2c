"""trace record says so when it cannot record a part of a job."""

import signal

import pytest
from conftest import records_plain_programs
from mpi_libraries import ALL, DEBIANS, calls, events, job, kill, processes_in, under
from mpi_libraries import mpi_fixture  # noqa: F401
from processes import wait_until

pytestmark = records_plain_programs
RECORD = "muster trace record -o logs --"


def wait_for_the_warning(sh):
    said = sh.folder / "said"
    wait_until(lambda: said.exists() and "started without 'muster trace record'" in said.read_text())
    return said.read_text()


@pytest.mark.parametrize("mpi, recorded", [*zip(DEBIANS, (0, 1))], indirect=["mpi"])
def test_a_job_that_is_recorded_in_part_says_why_it_hangs(sh, mpi, recorded):
    program = mpi.compile(sh, "unlogged.c")
    ranks = " : ".join(f"-n 1 nice {RECORD if rank == recorded else ''} {program}" for rank in range(2))
    with job(sh, f"{mpi.run} {ranks} >sum 2>said"):
        assert f"rank {recorded} has waited 10 s in MPI_Init" in wait_for_the_warning(sh)
        # The other rank has not taken the recorder's data for its partner's.
        assert (sh.folder / "sum").read_text() == ""


@under(["openmpi"])
def test_a_rank_that_is_late_for_the_others_harms_nothing(sh, mpi):
    program = mpi.compile(sh, "unlogged.c")
    gated = f"sh -c 'until test -e go; do sleep 0.1; done; exec nice {RECORD} {program}'"
    with job(sh, f"{mpi.run} -n 1 {gated} : -n 1 {RECORD} {program} >sum 2>said") as launcher:
        # Once its helper sleeps, rank 1 is in MPI's own start. Without the helper it gets no further than that.
        wait_until(lambda: [sh(f"cut -d ' ' -f 3 /proc/{helper}/stat || true")
                            for helper in processes_in(sh.folder, "write-log")] == ["S\n"])
        helper = processes_in(sh.folder, "write-log")
        kill(helper, signal.SIGSTOP)
        (sh.folder / "go").touch()
        wait_for_the_warning(sh)
        kill(helper, signal.SIGCONT)
        assert launcher.wait(60) == 0
    assert (sh.folder / "sum").read_text() == "41\n"
    assert calls(events(sh)) == dict(MPI_Init=2, MPI_Allreduce=2, MPI_Finalize=2)


@under(ALL[1:])
def test_partitioned_messages_are_said_to_be_left_out(sh, mpi):
    result = sh.run(mpi.recording(2, mpi.compile(sh, "unlogged.c") + " partitioned"))
    assert result.stdout == "40\n" and result.stderr.count("uses partitioned messages") == 1
    rows = events(sh)
    assert calls(rows)["MPI_Psend_init"] == calls(rows)["MPI_Precv_init"] == 2
    assert not [row for row in rows if row["kind"] in ("send", "recv")]


@under(["openmpi"])
def test_spawned_processes_are_said_to_be_left_out(sh, mpi):
    # Open MPI's shared memory does not reach from one job to another.
    sh.env.update(OMPI_MCA_btl="self,tcp", OMPI_MCA_btl_tcp_if_include="lo")
    result = sh.run(mpi.recording(2, mpi.compile(sh, "unlogged.c") + " spawn"))
    assert result.stdout == "41\n" and result.stderr.count("has spawned processes") == 1
    assert "rank 1 has spawned processes, which are not recorded" in result.stderr
    assert calls(events(sh))["MPI_Comm_spawn"] == 4
