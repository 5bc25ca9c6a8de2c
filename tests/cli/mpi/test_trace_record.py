"""trace record, on programs whose traffic is known."""

import collections
import json
import re
import shutil

import pytest
from conftest import BIN, Shell, records_plain_programs
from mpi_libraries import ALL, DEBIANS, calls, events, instants, line_of, messages, mpi_fixture, under  # noqa: F401
from otf2_listing import records
from test_staging import start, wait_until

PROGRAMS = BIN.parent / "tests"
pytestmark = pytest.mark.skipif(not (PROGRAMS / "record-messages").exists(), reason="built without MPI")


def record(sh, ranks, program, options="", **expected):
    return sh.run(f"mpirun -n {ranks} muster trace record -o logs {options} -- {program}", **expected)


def record_under(sh, mpi, ranks, source, arguments=""):
    return sh.run(mpi.recording(ranks, f"{mpi.compile(sh, source)} {arguments}"))


@under(ALL)
@records_plain_programs
def test_every_way_to_send_and_receive_is_logged_once(sh, mpi):
    assert "muster" not in record_under(sh, mpi, 2, "messages.c", "every-way").stderr
    rows = events(sh)
    sent = [(1, 1), (1, 2), (1, 3), (1, 4), (2, 5), (2, 5), (2, 5), (3, 6), (4, 7), (4, 8), (5, 9)]
    assert messages(rows) == [(0, 1, 3, 10)] + [(1, 0, *message) for message in sent]
    assert sorted(instants(rows)) == ["MPI_Recv_init"] * 3 + ["MPI_Send_init"] * 3 + ["cancelled receive"]
    assert sum(json.loads(row["attrs"])["polls"] for row in rows
               if (row["kind"], row["name"]) in (("leave", "MPI_Iprobe"), ("leave", "MPI_Test"))) == 200000
    assert calls(rows)["MPI_Iprobe"] + calls(rows)["MPI_Test"] < 50


@under(DEBIANS)
@records_plain_programs
def test_wildcards_are_numbered_as_posted_however_they_complete(sh, mpi):
    record_under(sh, mpi, 3, "messages.c", "wildcards")
    rows = events(sh)
    assert messages(rows) == sorted((sender, 0, step % 2, step * 12 + at + (0 if at % 2 else 100000))
                                    for sender in (1, 2) for step in range(100) for at in range(6))


def test_a_receive_behind_a_forgotten_wildcard_keeps_its_partner_and_its_time(sh):
    record(sh, 2, "record-messages late")
    rows = events(sh)
    assert messages(rows) == [(1, 0, 0, 1), (1, 0, 0, 2)]
    own = [row["name"] or row["bytes"] for row in rows if row["rank"] == "0" and row["kind"] in ("enter", "recv")]
    assert own == ["MPI_Init_thread", "MPI_Irecv", "MPI_Recv", "2", "MPI_Wait", "1", "MPI_Finalize"]


@under(DEBIANS)
@records_plain_programs
def test_each_thread_has_its_own_events(sh, mpi):
    record_under(sh, mpi, 2, "messages.c", "threads")
    rows = events(sh)
    assert messages(rows) == [(1, 0, tag, size) for tag in range(3) for size in range(200)]
    assert collections.Counter(row["thread"] for row in rows if row["kind"] == "recv") == dict.fromkeys("123", 200)


@pytest.mark.parametrize("binding", ["mpif", "mpi", "f08"])
@under(ALL)
@records_plain_programs
def test_fortran_is_logged_once_and_at_its_own_lines(sh, mpi, binding):
    if mpi.prefix and binding != "mpif":
        pytest.skip("conda-forge's modules are for its own compiler")
    line = mpi.compile(sh, "ring.F90", f"-DBINDING_{binding}")
    assert sh(mpi.recording(3, line)) == sh(f"{mpi.run} -n 3 {line}") == "3\n" * 3
    rows = events(sh)
    assert messages(rows) == [(rank, (rank - 1) % 3, 7, 80) for rank in range(3) for _ in range(5)]
    assert calls(rows) == dict(MPI_Init=3, MPI_Comm_split=3, MPI_Irecv=15, MPI_Isend=15, MPI_Waitall=15,
                               MPI_Allreduce=3, MPI_Finalize=3)
    assert [row["bytes"] for row in rows if row["kind"] == "collective"] == ["24"] * 3
    sites = sh.rows("muster trace stats logs --by site --name MPI_Irecv --name MPI_Isend --name MPI_Allreduce")
    assert sorted((row["name"], row["site"], row["function"], row["calls"], row["bytes"]) for row in sites) == [
        (name, line_of("ring.F90", name), "ring", *rest)
        for name, *rest in [("MPI_Allreduce", "3", "72"), ("MPI_Irecv", "15", ""), ("MPI_Isend", "15", "1200")]]


def test_a_message_is_linked_to_its_posting_and_to_its_wait(sh):
    record(sh, 4, "record-hangs none")
    rows = [(row["kind"], row["name"], json.loads(row["attrs"] or "{}")) for row in events(sh, "--rank 1")][4:13]
    for _, _, attributes in rows:
        attributes.pop("site", None), attributes.pop("function", None)
    assert rows == [
        ("enter", "MPI_Irecv", dict(peer=0, tag=5, comm="world", request=1)), ("leave", "MPI_Irecv", {}),
        ("enter", "MPI_Isend", dict(request=2)), ("send", "", {}), ("leave", "MPI_Isend", {}),
        ("enter", "MPI_Waitall", dict(requests=[1, 2])), ("recv", "", dict(request=1)),
        ("leave", "MPI_Waitall", dict(completed=[2])), ("enter", "MPI_Allreduce", dict(comm="world"))]
    for output in ("run.otf2", "run.json", "run.jsonl"):
        sh(f"muster trace merge logs -o {output} --verify")
        assert sh(f"muster trace stats {output} --by site") == sh("muster trace stats logs --by site")


def test_the_log_names_its_job_and_its_communicators(sh):
    sh("SLURM_JOB_ID=4711 mpirun --mca ras ^slurm --mca plm ^slurm -n 4 muster trace record -o logs -- "
       "record-hangs 'no way'")
    listing = json.loads(sh("muster trace ls logs --json"))
    assert (listing["attributes"]["command"], listing["attributes"]["job"]) == (["record-hangs", "no way"], "4711")
    assert [(one["name"], one["members"]) for one in listing["communicators"]] == [
        ("", "0-3"), ("pair", "0,2"), ("pair", "1,3")]


@pytest.mark.parametrize("options, site, function", [
    ("", line_of("calls.c", "MPI_Send"), "main"),
    ("-no-pie -gdwarf-4", line_of("calls.c", "MPI_Send"), "main"),
    ("-g0", r"main\+0x[0-9a-f]+", "main"),
    ("-s", r"calls\+0x[0-9a-f]+", "")])
@under(["openmpi"])
@records_plain_programs
def test_a_site_says_as_much_as_the_program_does(sh, mpi, options, site, function):
    sh(mpi.recording(1, mpi.compile(sh, "calls.c", options) + " 3"))
    mpi.compile(sh, "calls.c", output="with-lines")
    sh("rm calls")
    (row,) = sh.rows("muster trace stats logs --by site --name MPI_Send")
    assert re.fullmatch(site, row["site"]) and (row["function"], row["calls"], row["bytes"]) == (function, "3", "12")
    if options == "-s":
        address = hex(int(row["site"].split("+")[1], 16) - 1)
        assert line_of("calls.c", "MPI_Send") in sh(f"addr2line -s -e with-lines {address}")


def test_a_run_of_empty_polls_is_one_state_unless_work_lies_between(sh):
    record(sh, 1, "record-awkward polls")
    polls = [(row["name"], json.loads(row["attrs"] or "{}").get("polls")) for row in events(sh, "--kind leave")
             if row["name"] in ("MPI_Test", "MPI_Iprobe")]
    assert polls == [("MPI_Test", 30), ("MPI_Iprobe", 1), ("MPI_Iprobe", 1), ("MPI_Iprobe", 1), ("MPI_Test", None)]
    # The program sleeps 2 ms after each.
    assert float(sh.rows("muster trace stats logs --name MPI_Test")[0]["inclusive"]) > 29 * 0.002


@under(DEBIANS)
def test_the_waits_of_a_recorded_program_go_back_to_its_sleep(sh, mpi):
    sh(mpi.recording(3, mpi.compile(sh, "planted.c")))
    found = json.loads(sh("muster trace waits logs --json"))
    cause = found["causes"][0]
    assert (cause["rank"], cause["site"]) == (2, line_of("planted.c", "after the sleep"))
    # A busy machine adds waits of its own.
    assert cause["caused_ns"] > 0.75 * 2 * 1.6e9
    assert found["wait_ns"] == sum(rank["caused_ns"] for rank in found["ranks"])
    assert found["ranks"][0]["late_sender_ns"] > 1.2e9 and found["ranks"][1]["collective_ns"] > 1.2e9


@pytest.fixture(scope="module")
def four_ranks(tmp_path_factory):
    sh = Shell(tmp_path_factory.mktemp("four"))
    record(sh, 4, "record-collectives", "--merge run.mtr")
    assert events(sh, source="run.mtr") == events(sh)
    return sorted(events(sh), key=lambda row: row["rank"])


def test_collectives_have_their_instance_root_and_bytes(four_ranks):
    found = collections.defaultdict(list)
    for row in four_ranks:
        if row["kind"] == "collective":
            assert row["begin"] < row["time"]
            found[row["name"], row["op"], int(row["seq"])].append((row["peer"], int(row["bytes"])))
    assert found == {
        ("MPI_Bcast", "broadcast", 0): [("2", 12)] * 4,
        ("MPI_Gatherv", "gather", 1): [("1", 4), ("1", 8), ("1", 12), ("1", 16)],
        ("MPI_Scatter", "scatter", 2): [("3", 8)] * 4,
        ("MPI_Alltoallv", "alltoall", 3): [("", 40)] * 4,
        ("MPI_Iallreduce", "allreduce", 4): [("", 20)] * 4,
        ("MPI_Ibarrier", "barrier", 5): [("", 0)] * 4,
        ("MPI_Barrier", "barrier", 6): [("", 0)] * 4,
        ("MPI_Reduce", "reduce", 0): [("", 0), ("2", 8), ("2", 0), ("2", 8)],
        ("MPI_Neighbor_alltoall", "other", 0): [("", 16)] * 4}


def test_otf2_has_the_records_and_sizes_that_score_p_would_write(sh):
    record(sh, 4, "record-sizes")
    sh("muster trace merge logs -o out.otf2 --verify")
    sizes, orders = collections.defaultdict(list), collections.defaultdict(list)
    for name, rank, _, rest in records(sh, "out.otf2"):
        orders[rank].append(" ".join([name, *re.findall(r'(?:^ *Region: "|Request: )(\w+)', rest)]))
        if found := re.search(r"Operation: (\w+).*Root: (\w+).*Sent: (\d+), Received: (\d+)", rest):
            sizes[rank].append((found[1], found[2], int(found[3]), int(found[4])))
    # By the rules of scorep_mpi_coll.inc.c in Score-P. A block has 8 bytes; in "v" calls, rank r has r + 1 of them.
    for rank in range(4):
        own, expected = 8 * (rank + 1), []
        for kept in (0, 1):
            to_root = (8 - 8 * kept, 32 - 8 * kept) if rank == 1 else (8, 0)
            to_root_v = (16 - 16 * kept, 80 - 16 * kept) if rank == 1 else (own, 0)
            among_all = (32 - 8 * kept,) * 2
            expected += [("GATHER", "1", *to_root), ("GATHERV", "1", *to_root_v), ("REDUCE", "1", *to_root),
                         ("SCATTER", "1", *to_root[::-1]), ("SCATTERV", "1", *to_root_v[::-1])]
            expected += [(operation, "NONE", *both) for operation, both in [
                ("ALLGATHER", among_all), ("ALLGATHERV", ((4 - kept) * own, 80 - kept * own)),
                ("ALLTOALL", among_all), ("ALLTOALLV", among_all), ("ALLTOALLW", among_all), ("ALLREDUCE", among_all),
                ("REDUCE_SCATTER", (80 - kept * own, (4 - kept) * own)), ("REDUCE_SCATTER_BLOCK", among_all),
                ("SCAN", (8 * (4 - rank - kept), own - 8 * kept)), ("EXSCAN", (8 * (3 - rank), 8 * rank))]]
        # Between rank 0 and the other three, first toward those and then toward rank 1 among them.
        expected += [("BCAST", "SELF", 24, 0), ("GATHER", "0", 8, 0)] if rank == 0 else [
            ("BCAST", "0", 0, 8), ("GATHER", "SELF", 0, 8) if rank == 1 else ("GATHER", "THIS_GROUP", 0, 0)]
        expected += [("BARRIER", "NONE", 0, 0), ("BCAST", "1", 32 if rank == 1 else 0, 8)]
        assert sizes[rank] == expected
        start = orders[rank].index("ENTER MPI_Ibcast")
        assert orders[rank][start:start + 10] == [
            "ENTER MPI_Ibcast", "NON_BLOCKING_COLLECTIVE_REQUEST 1", "LEAVE MPI_Ibcast",
            "ENTER MPI_Barrier", "MPI_COLLECTIVE_BEGIN", "MPI_COLLECTIVE_END", "LEAVE MPI_Barrier",
            "ENTER MPI_Wait", "NON_BLOCKING_COLLECTIVE_COMPLETE 1", "LEAVE MPI_Wait"]


def test_members_agree_on_every_kind_of_communicator(four_ranks):
    # For each tag, the receivers of ranks 0 to 3.
    receivers = ["-3-1", "-3-1", "2301", "1032", "1032", "3201", "1230", "1032", "1230", "0123"]
    assert messages(four_ranks) == sorted((sender, int(receiver), tag, 4) for tag, line in enumerate(receivers)
                                          for sender, receiver in enumerate(line) if receiver != "-")
    assert len({row["comm"] for row in four_ranks if row["kind"] == "send"}) == 15


def test_file_calls_have_the_bytes_that_they_moved(four_ranks):
    assert [(row["name"], json.loads(row["attrs"])["bytes"]) for row in four_ranks if "bytes" in row["attrs"]] == [
        ("MPI_File_write_at_all", 40), ("MPI_File_read_at", 8), ("MPI_File_iread_at", 12)] * 4


def test_a_program_adds_states_and_counters_and_runs_without_them(sh, four_ranks):
    assert [(row["kind"], row["name"], row["value"]) for row in four_ranks
            if row["rank"] == "1" and row["name"][:4] not in ("", "MPI_")] == [
        ("enter", "all", ""), ("enter", "collectives", ""), ("leave", "collectives", ""),
        ("counter", "residual", "1.5"), ("leave", "all", "")]
    sh("mpirun -n 4 record-collectives")


def test_an_exit_handler_may_finalize(sh):
    record(sh, 2, "record-endings atexit", "--merge run.mtr")
    assert calls(events(sh, source="run.mtr")) == dict(MPI_Init=2, MPI_Barrier=20, MPI_Finalize=2)


def test_a_forked_child_leaves_the_log_alone(sh):
    record(sh, 2, "record-endings fork")
    assert calls(events(sh)) == dict(MPI_Init=2, MPI_Barrier=20, MPI_Finalize=2)


@under(["mpich"])
@records_plain_programs
def test_logs_on_other_hosts_are_merged_too(sh, mpi):
    # MPICH takes these ranks for two hosts, and each finds its own folder under the same path.
    program = mpi.compile(sh, "calls.c")
    (sh.folder / "rank.sh").write_text("mkdir $PMI_RANK; cd $PMI_RANK\nexec muster trace record -o /proc/self/cwd/logs "
                                       f"--merge {sh.folder}/run.mtr -- ../{program} 100000\n")
    sh(f"MPIR_CVAR_NUM_CLIQUES=2 {mpi.run} -n 2 sh rank.sh")
    assert (sh.folder / "1/logs/rank-1.mtr").stat().st_size > 2 ** 17
    sh("muster trace merge 0/logs 1/logs -o again.mtr && muster trace diff run.mtr again.mtr")
    assert [row["sent"] for row in sh.rows("muster trace stats run.mtr --by rank")] == ["100000"] * 2
    assert not list(sh.folder.glob(".*"))


def test_an_earlier_run_is_kept_or_removed_whole(sh):
    record(sh, 3, "record-calls 1")
    assert "--force" in sh.fails("muster trace record -o logs -- record-calls 2")
    (sh.folder / "logs" / "notes.txt").write_text("mine")
    record(sh, 2, "record-calls 2", "--force")
    assert sh("ls logs").split() == ["notes.txt", "rank-0.mtr", "rank-1.mtr"]
    assert messages(events(sh, source="logs/*.mtr")) == [(0, 0, 0, 4)] * 2 + [(1, 1, 0, 4)] * 2


@records_plain_programs
def test_a_running_jobs_logs_are_not_removed(sh):
    # This one gets past the command's check before the other job has any logs.
    script = "touch checked; until [ -e waiting ]; do sleep 0.02; done; exec record-calls 1"
    with start(sh, f"mpirun -n 1 muster trace record -f -o logs -- sh -c '{script}'") as late:
        wait_until((sh.folder / "checked").exists)
        with start(sh, "mpirun -n 2 muster trace record -f -o logs -- record-endings wait") as job:
            try:
                assert "still running writes it, so this run is not recorded" in late.communicate(timeout=60)[1]
                assert "still running" in sh.fails("muster trace record -f -o logs -- touch started")
            finally:
                sh("touch go")
            job.communicate(timeout=60)
    assert late.returncode == job.returncode == 0
    assert calls(events(sh)) == dict(MPI_Init=2, MPI_Barrier=20, MPI_Finalize=2)


@records_plain_programs
def test_a_script_may_start_a_program_that_opens_mpi_late(sh):
    record(sh, 1, f"sh -c 'cd /; record-loader {PROGRAMS}/record-plugin.so 5000; true'")
    assert messages(events(sh)) == [(0, 0, 0, 4)] * 5000


@records_plain_programs
def test_the_program_keeps_its_arguments_and_status(sh):
    line = """muster trace record -o logs -- sh -c 'printf "%s|" "$@"; exit 5' sh -o --help -- '' '[a,b]' @x ++"""
    assert sh(line, status=5) == "-o|--help|--||[a,b]|@x|++|"
    assert "absent: cannot run" in sh.fails("muster trace record -o logs -- ./absent")
    assert "run.xyz" in sh.fails("muster trace record -o logs --merge run.xyz -- true")
    assert "nowhere" in sh.fails("muster trace record -o logs --merge nowhere/run.mtr -- true")


@pytest.mark.skipif(not shutil.which("lmp"), reason="LAMMPS is not installed")
@records_plain_programs
def test_lammps_has_no_unmatched_message(sh):
    (sh.folder / "melt").write_text("\n".join([
        "lattice fcc 0.85", "region box block 0 6 0 6 0 6", "create_box 1 box", "create_atoms 1 box", "mass 1 1",
        "velocity all create 2 1", "pair_style lj/cut 2.5", "pair_coeff 1 1 1 1", "fix 1 all nve", "run 20", ""]))
    record(sh, 4, "lmp -in melt", "--merge run.mtr")
    assert len(messages(events(sh, source="run.mtr"))) > 500
    rows = sh.rows("muster trace stats run.mtr --by rank")
    assert [(row["unmatched"], row["backward"]) for row in rows] == [("0", "0")] * 4
