"""trace record changes nothing of what a program does, under any MPI."""

import json
import re

import pytest
from conftest import records_plain_programs
from mpi_libraries import ALL, DEBIANS, SOURCES, calls, events, instants, line_of, messages, under
from mpi_libraries import mpi_fixture  # noqa: F401

pytestmark = records_plain_programs


def same_with_and_without(sh, mpi, ranks, program, options=""):
    """Returns the events."""
    plain, recorded = sh.run(f"{mpi.run} -n {ranks} {program}"), sh.run(mpi.recording(ranks, program, options))
    assert recorded.stdout == plain.stdout and "muster" not in recorded.stderr
    return events(sh)


def sizes(*counts):
    return [(0, 1, 0, count) for count in counts]


@pytest.mark.parametrize("way, expected, marks", [
    ("failed_sends", sizes(1, 2), ["failed send"] * 2),
    ("jumping_handler", sizes(1), ["failed send"]),
    ("callbacks_at_the_end", sizes(1), []),
    ("inner_communicators", sizes(1, 3) + [(1, 0, 0, 2), (1, 0, 0, 4)], []),
    ("changing_handle", sizes(100000) * 5, ["MPI_Bsend_init"] * 5),
    ("freed_receive", sizes(1), []),
    ("slow_wildcard 0", sizes(1, 2 ** 20), []),
    # So many that the receive is written before its number is known.
    ("slow_wildcard 5000", sizes(1, 2 ** 20), []),
    ("childless", [], [])])
@under(DEBIANS)
def test_awkward_programs(sh, mpi, way, expected, marks):
    rows = same_with_and_without(sh, mpi, 2, f"{mpi.compile(sh, 'awkward.c')} {way}", "--merge run.mtr")
    assert (messages(rows), instants(rows)) == (expected, marks)
    assert events(sh, source="run.mtr") == rows
    totals = json.loads(sh("muster trace stats logs --json"))
    assert totals["unclosed"] == totals["stray_leaves"] == 0


# Debian's MPICH replaces the program's handler by itself.
@under(["openmpi"])
def test_a_program_keeps_its_own_handler_of_faults(sh, mpi):
    assert sh(mpi.recording(1, mpi.compile(sh, "awkward.c") + " own_fault")) == "went on\n"
    assert events(sh)[-1]["name"] == "MPI_Finalize"


# MPICH 4.0 itself refuses to cancel a receive from MPI_PROC_NULL.
@under(["openmpi"])
def test_a_cancelled_persistent_receive_can_be_started_again(sh, mpi):
    rows = same_with_and_without(sh, mpi, 2, mpi.compile(sh, "awkward.c") + " restarted_receive")
    assert messages(rows) == sizes(1) and instants(rows).count("cancelled receive") == 2


@pytest.mark.parametrize("delay", [0, 500])
@under(["openmpi"])
def test_a_cancelled_send_is_no_message(sh, mpi, delay):
    mpi.compile(sh, "cancelling.c", "-shared -fPIC", "libcancelling.so")
    program = mpi.compile(sh, "awkward.c", f"{sh.folder}/libcancelling.so")
    assert sh(mpi.recording(2, f"{program} cancelled_send {delay}")) == "1\n"
    rows = events(sh)
    assert (messages(rows), instants(rows)) == (sizes(1, 2, 3, 4), ["cancelled send"])
    sh("muster check logs")


@pytest.mark.parametrize("way, count", [("pool", 20000), ("forgotten_wildcard", 20001), ("many_freed", 20000)])
@under(["openmpi"])
def test_many_open_receives(sh, mpi, way, count):
    sh(mpi.recording(1, f"{mpi.compile(sh, 'awkward.c')} {way} 20000"))
    assert len(messages(events(sh, "--kind send,recv"))) == count


@under(DEBIANS)
def test_pcontrol_pauses_the_log_and_later_messages_still_pair(sh, mpi):
    rows = same_with_and_without(sh, mpi, 2, mpi.compile(sh, "awkward.c") + " paused")
    assert instants(rows) == ["logging paused", "logging resumed"] and calls(rows)["MPI_Send"] == 2
    assert [(row["seq"], row["bytes"]) for row in sh.rows("muster trace cat logs --messages --columns seq,bytes")] == [
        ("0", "1"), ("2", "3")]


PYTHON = """
import array, pathlib, re
from mpi4py import MPI
world = MPI.COMM_WORLD
got = array.array("d", [0] * 3)
world.Sendrecv(array.array("d", [world.rank] * 3), 1 - world.rank, 4, got, 1 - world.rank, 4)
total = world.allreduce(1)
if world.rank == 0:
    print(total, list(got))
    maps = pathlib.Path("/proc/self/maps").read_text()
    print(sorted(set(re.findall(r"/\\S+/lib[^/\\s]+\\.so[.\\d]*$", maps, re.MULTILINE))))
"""


# Debian's mpi4py is for Open MPI.
@under(["openmpi", "conda-openmpi", "conda-mpich"])
def test_mpi4py_gets_the_same_results_and_loads_the_same_libraries(sh, mpi):
    if sh.env.get("MUSTER_SANITIZE"):
        pytest.skip("the recorder loads the sanitizer's library")
    (sh.folder / "job.py").write_text(PYTHON)
    rows = same_with_and_without(sh, mpi, 2, f"{mpi.python} job.py")
    assert sh(f"{mpi.run} -n 2 {mpi.python} job.py").startswith("2 [1.0, 1.0, 1.0]\n['/")
    assert {(0, 1, 4, 24), (1, 0, 4, 24)} < set(messages(rows))


@under(ALL[1:])
def test_the_calls_of_mpi_4(sh, mpi):
    rows = same_with_and_without(sh, mpi, 2, mpi.compile(sh, "newer.c"))
    has_large_counts = mpi.family == "mpich"
    pairs = sh.rows("muster trace cat logs --messages")
    assert sorted((row["sender"], row["tag"], row["bytes"]) for row in pairs) == [
        ("0", "0", "1"), ("0", "0", "2")] * has_large_counts + [("0", "1", "3"), ("1", "1", "3")]
    assert sum(row["kind"] in ("send", "recv") for row in rows) == 2 * len(pairs)
    assert [(row["name"], row["peer"], row["bytes"], row["seq"]) for row in rows
            if (row["kind"], row["rank"]) == ("collective", "1")] == [
        ("MPI_Allgatherv", "", "5", "0")] * has_large_counts + [
        ("MPI_Bcast_init", "1", "7", "0"), ("MPI_Bcast_init", "1", "7", "1")]
    assert [row["attrs"] for row in rows if (row["kind"], row["name"]) == ("leave", "MPI_File_write_all")] == [
        '{"bytes":50}'] * 2 * has_large_counts
    sh("muster trace merge logs -o run.otf2 --verify")


@under(["mpich"])
def test_a_program_with_only_a_session_is_told(sh, mpi):
    said = sh.run(mpi.recording(2, mpi.compile(sh, "newer.c") + " session")).stderr
    assert said.count("nothing was recorded: the program used sessions") == 1


def test_a_program_on_an_unknown_mpi_runs_untouched_and_is_told(sh):
    sh("cc -shared -fPIC -DIS_LIBRARY {} -o libmpi.so.1 && cc {} $PWD/libmpi.so.1 -o foreign",
       SOURCES / "foreign.c", SOURCES / "foreign.c")
    result = sh.run("muster trace record -o logs -- ./foreign", status=27)
    assert result.stdout == sh("./foreign", status=27) == "2\n0\n1 2 3 4 5 6 7 8 9 10 11 12\n"
    assert re.search(r"runs without being recorded: muster was not built for its MPI library, \S+libmpi.so.1",
                     result.stderr)


@under(["openmpi"])
def test_another_tool_still_sees_the_calls(sh, mpi):
    mpi.compile(sh, "tool.c", "-shared -fPIC", "libtool.so")
    assert sh(mpi.recording(1, mpi.compile(sh, "calls.c", f"{sh.folder}/libtool.so") + " 3")).count("seen") == 3
    assert [(row["site"], row["calls"]) for row in sh.rows("muster trace stats logs --by site --name MPI_Send")] == [
        (line_of("calls.c", "MPI_Send"), "3")]


@under(DEBIANS)
def test_an_mpi_library_that_is_preloaded_too_does_not_hide_the_calls(sh, mpi):
    if sh.env.get("MUSTER_SANITIZE"):
        pytest.skip("the sanitizer's library must come before the C library")
    program = mpi.compile(sh, "hangs.c")
    library = sh(f"ldd {program} | grep -oE '/.*/libmpi(ch)?.so[.0-9]*'").strip()
    sh(f"{mpi.run} -n 4 env LD_PRELOAD='libm.so.6 {library}' muster trace record -o logs -- {program} none")
    assert calls(events(sh))["MPI_Allreduce"] == 16
