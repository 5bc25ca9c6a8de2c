"""trace stuck and stats --by site, on logs whose every event is given here."""

import json

import pytest


class Job:
    """Times are seconds. Each rank starts MPI at 0."""

    def __init__(self, ranks):
        self.rows = []
        for rank in range(ranks):
            self.call(rank, "MPI_Init", 0, 0.5)

    def add(self, rank, time, kind, name="", attrs=None, **fields):
        self.rows.append(dict(time=f"{time:.3f}", rank=rank, kind=kind, name=name, attrs=attrs or {}, **fields))

    def call(self, rank, name, start, end=None, thread=0, **attrs):
        self.add(rank, start, "enter", name, attrs, thread=thread)
        if end is not None:
            self.add(rank, end, "leave", name, thread=thread)

    def receive(self, rank, peer, start=1, name="MPI_Recv", **attrs):
        self.call(rank, name, start, comm="world", **({} if peer is None else {"peer": peer}), **attrs)

    def send(self, rank, peer, start, tag=0, end=None, name="MPI_Send", **attrs):
        self.call(rank, name, start, **attrs)
        self.add(rank, start, "send", peer=peer, tag=tag, bytes=8, comm="world")
        if end is not None:
            self.add(rank, end, "leave", name)

    def end(self, ranks, time=10, name="ended", **attrs):
        for rank in ranks:
            self.add(rank, time, "instant", name, attrs)

    def write(self, sh):
        # So that the world is known, and has every rank.
        self.add(0, 0.5, "collective", "MPI_Barrier", comm="world")
        rows = sorted(self.rows, key=lambda row: float(row["time"]))
        (sh.folder / "job.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))

    def stuck(self, sh, **expected):
        self.write(sh)
        return json.loads(sh("muster trace stuck job.jsonl --json", **expected))


def waits(found):
    return [rank["waits_for"] for rank in found["ranks"]]


def test_a_chain_ends_at_the_rank_outside_mpi(sh):
    job = Job(4)
    job.receive(0, 1, tag=3, site="a.c:1")
    job.receive(1, 2, start=4)
    job.call(2, "MPI_Barrier", 1, 2, site="b.c:2")
    job.end(range(4))
    found = job.stuck(sh)
    assert (found["culprits"], waits(found)) == ([2], [[1], [2], [], []])
    assert found["verdict"] == ("Rank 2 had been outside MPI, after MPI_Barrier (b.c:2), for 8.0 s when it ended. "
                                "Behind that, ranks 0-1 waited for up to 9.0 s.")
    result = sh.run("muster trace stuck job.jsonl")
    assert result.stdout.splitlines()[:2] == [
        "rank\tstate\tcall\tduration\twaits_for\tpeer\ttag\tcomm\tsite\tlast_call",
        "0\tkilled\tMPI_Recv\t9.000000000\t1\t1\t3\tworld\ta.c:1\t"]
    assert found["verdict"] in result.stderr
    assert sh("muster trace stuck job.jsonl --to table").endswith(f"\n\n{found['verdict']}\n")


def test_a_rank_that_finalizes_too_early_is_the_culprit(sh):
    job = Job(3)
    job.call(0, "MPI_Finalize", 1)
    job.receive(1, 2)
    job.call(2, "MPI_Finalize", 1)
    job.end(range(3))
    found = job.stuck(sh)
    assert (found["culprits"], waits(found)) == ([2], [[1], [2], []])


def test_a_collective_waits_only_for_those_that_have_not_entered_it(sh):
    job = Job(4)
    for rank in range(4):
        job.call(rank, "MPI_Reduce", 1, 2, comm="world")
    job.call(0, "MPI_Reduce", 3, comm="world")
    job.call(1, "MPI_Reduce", 3, 4, comm="world")
    job.call(1, "MPI_Bcast", 5, comm="world")
    job.call(2, "MPI_Bcast", 3, comm="world")
    job.call(3, "MPI_Reduce", 3, comm="world")
    job.end(range(4))
    found = job.stuck(sh)
    assert (found["culprits"], waits(found)) == ([0, 2, 3], [[2], [0, 3], [0, 3], [2]])


def test_a_wildcard_leads_to_the_deadlock_behind_it(sh):
    job = Job(4)
    job.receive(0, None)
    job.receive(1, 0)
    job.receive(2, 3)
    job.receive(3, 2)
    job.end(range(4))
    found = job.stuck(sh)
    assert (found["culprits"], waits(found)) == ([2, 3], [[1, 2, 3], [0], [3], [2]])


@pytest.mark.parametrize("requests", [[1, 2, 3], 100])
def test_a_wait_needs_only_the_requests_that_lack_a_partner(sh, requests):
    job = Job(4)
    for peer in (1, 2):
        job.call(0, "MPI_Irecv", peer, peer, comm="world", peer=peer, tag=0, request=peer)
    job.send(0, 3, 3, end=3, name="MPI_Isend", request=3)
    job.call(0, "MPI_Waitall", 4, requests=requests)
    job.send(1, 0, 1, end=1)
    job.end(range(4))
    assert job.stuck(sh)["culprits"] == [2]


def test_requests_that_are_not_listed_make_no_deadlock(sh):
    job = Job(3)
    for request in range(1, 101):
        job.call(0, "MPI_Irecv", 1, 1, comm="world", peer=1 if request == 1 else 2, tag=request, request=request)
    job.call(0, "MPI_Waitall", 2, requests=99)
    job.receive(1, 0)
    job.end(range(3))
    assert job.stuck(sh)["culprits"] == [2]


def test_a_thread_that_works_for_an_idle_first_one_is_no_listener(sh):
    job = Job(3)
    job.receive(0, 1)
    job.receive(1, None, thread=1)
    job.end(range(3))
    assert job.stuck(sh)["culprits"] == [2]


def test_a_large_message_waits_for_its_receiver_to_come_back(sh):
    job = Job(2)
    job.send(0, 1, 2)
    job.call(1, "MPI_Irecv", 1, 1, comm="world", peer=0, request=1)
    job.end(range(2))
    found = job.stuck(sh)
    assert (found["culprits"], waits(found)) == ([1], [[1], []])


def test_a_listening_thread_does_not_hide_the_one_that_is_stuck(sh):
    job = Job(3)
    job.receive(0, None)
    job.receive(0, 2, start=2, thread=1)
    job.end(range(3))
    assert job.stuck(sh)["culprits"] == [2]


def test_a_rank_that_was_killed_before_the_others_is_the_culprit(sh):
    job = Job(3)
    job.end([1], 5)
    job.end([0, 2], 6)
    assert job.stuck(sh)["culprits"] == [1]


def test_ranks_that_mpi_ends_after_a_crash_are_no_culprits(sh):
    job = Job(3)
    job.end([2], 5, signal="SIGFPE")
    job.receive(0, 2, start=5.001)
    job.end([0, 1], 5.01, status=15)
    found = job.stuck(sh)
    assert found["culprits"] == [2] and found["verdict"].startswith("Rank 2 died of SIGFPE")


def test_a_deadlock_stays_one_however_it_is_ended(sh):
    job = Job(3)
    job.receive(0, 1)
    job.receive(1, 0)
    job.receive(2, 0)
    job.call(2, "MPI_Abort", 60)
    job.end([2], 60, status=1)
    job.end([0], 61)
    job.end([1], 90)
    assert job.stuck(sh)["culprits"] == [0, 1]


def test_logs_that_were_read_at_different_moments_show_no_deadlock(sh):
    job = Job(2)
    job.receive(0, 1, start=1)
    job.end([0], 3, "still running")
    job.receive(1, 0, start=5)
    job.end([1], 7, "still running")
    found = job.stuck(sh)
    assert found["culprits"] == [] and "running" in found["verdict"]


def test_a_ring_of_thousands_is_told_briefly(sh):
    job = Job(3000)
    for rank in range(3000):
        job.receive(rank, (rank + 1) % 3000, site="ring.c:9\x1b[2J")
    job.end(range(3000))
    found = job.stuck(sh)
    assert found["culprits"] == list(range(3000))
    assert found["verdict"] == ("A deadlock holds ranks 0-2999, for 9.0 s: ranks 0-2999 wait in MPI_Recv "
                                "(ring.c:9\\x1b[2J).")


def test_another_programs_whole_trace_has_ended_well(sh, data):
    result = sh.run("muster trace stuck {}", data / "otf2/eztrace-halo8/eztrace_log.otf2", status=1)
    assert "ended well" in result.stderr


def test_a_missing_log_is_named_and_damage_needs_salvage(sh):
    job = Job(3)
    job.receive(0, 2)
    job.end(range(3))
    job.write(sh)
    sh("for rank in 0 1; do muster trace extract job.jsonl --rank $rank -o $rank.mtr; done")
    found = json.loads(sh("muster trace stuck 0.mtr 1.mtr --json"))
    assert found["culprits"] == [2] and "Rank 2 has no log" in found["verdict"]
    content = bytearray((sh.folder / "1.mtr").read_bytes())
    content[90] ^= 1
    (sh.folder / "1.mtr").write_bytes(content)
    assert "damaged" in sh.fails("muster trace stuck 0.mtr 1.mtr")
    sh("muster trace stuck 0.mtr 1.mtr --salvage", status=1)


def test_sites_have_their_own_time_and_bytes(sh):
    job = Job(2)
    job.call(0, "solve", 1)
    for rank, start, site in [(0, 2, "a.c:1"), (0, 4, "a.c:2"), (1, 2, "a.c:1")]:
        job.send(rank, 1 - rank, start, end=start + 1.5, site=site, function="f")
    job.add(0, 9, "leave", "solve")
    job.write(sh)
    assert [tuple(row.values()) for row in sh.rows("muster trace stats job.jsonl --by site")] == [
        ("solve", "", "", "1", "5.000000000", ""), ("MPI_Send", "a.c:1", "f", "2", "3.000000000", "16"),
        ("MPI_Send", "a.c:2", "f", "1", "1.500000000", "8"), ("MPI_Init", "", "", "2", "1.000000000", "")]
    sites = json.loads(sh("muster trace stats job.jsonl --by site --json --rank 0 --until 5 --name 'MPI_S*'"))["sites"]
    assert [(row["site"], row["time_ns"]) for row in sites] == [("a.c:1", 1500000000), ("a.c:2", 1000000000)]
    assert "no state has a call site" in sh.run("muster trace stats job.jsonl --by site --name solve").stderr
