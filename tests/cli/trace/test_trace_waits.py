"""trace waits, on simulated jobs with a planted delay, and on traces whose every event is given here."""

import collections
import json
import random
import re

import pytest
from simulated_jobs import Job, seconds

WORK = 20_000
KINDS = "late_sender", "late_receiver", "collective"


def ring(me, step):
    yield from me.send((me.rank + 1) % me.size)
    yield from me.recv((me.rank - 1) % me.size)


def neighbours(me):
    return [(me.rank + offset) % me.size for offset in (1, -1, 4, -4)]


def halo(me, step):
    for peer in neighbours(me):
        yield from me.send(peer)
    for peer in neighbours(me):
        yield from me.recv(peer)


def pipeline(me, step):
    if me.rank > 0:
        yield from me.recv(me.rank - 1)
    if me.rank + 1 < me.size:
        yield from me.send(me.rank + 1, "MPI_Ssend")


def tree(me, step):
    children = [child for child in (2 * me.rank + 1, 2 * me.rank + 2) if child < me.size]
    for child in children:
        yield from me.recv(child)
    if me.rank > 0:
        yield from me.send((me.rank - 1) // 2)
        yield from me.recv((me.rank - 1) // 2)
    for child in children:
        yield from me.send(child)


def collectives(me, step):
    name, root = [("MPI_Allreduce", None), ("MPI_Reduce", 1), ("MPI_Bcast", 2), ("MPI_Scan", None)][step % 4]
    yield from me.collective(name, root)


def non_blocking(me, step):
    for kind in ("recv", "send"):
        for peer in neighbours(me):
            me.start_request(kind, peer)
    me.work("interior", WORK / 4)
    yield from me.wait_all()


def planted(exchange, culprit, seed, size=12, steps=24):
    def program(me):
        for step in range(steps):
            me.work("solve", WORK)
            if me.rank == culprit:
                me.work("remesh", 20 * WORK, site="mesh.f90:348")
            yield from exchange(me, step)
    return Job(size, program, seed)


def waits(sh, job, options=""):
    job.write(sh.folder / "job.jsonl")
    return json.loads(sh(f"muster trace waits job.jsonl --json {options}"))


def check_against_model(found, job):
    for kind in KINDS:
        assert [rank[f"{kind}_ns"] for rank in found["ranks"]] == [job.waited(rank, kind) for rank in range(job.size)]
    assert (found["wait_ns"] == sum(rank["waited_ns"] for rank in found["ranks"]) ==
            sum(rank["caused_ns"] for rank in found["ranks"]) == sum(cause["caused_ns"] for cause in found["causes"]))
    causes = collections.Counter({(cause["rank"], cause["name"]): cause["caused_ns"] for cause in found["causes"]})
    model = job.causes()
    # Each wait is shared out in whole nanoseconds.
    slack = 8 * sum(len(rank.waits) for rank in job.ranks)
    assert max(abs(causes[key] - model[key]) for key in causes | model) <= slack


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("exchange", [ring, halo, pipeline, tree, collectives, non_blocking])
def test_the_waits_go_back_to_the_plant(sh, exchange, seed):
    culprit = random.Random(seed).randrange(12)
    job = planted(exchange, culprit, seed)
    found = waits(sh, job)
    check_against_model(found, job)
    cause = found["causes"][0]
    assert (cause["rank"], cause["name"], cause["site"]) == (culprit, "remesh", "mesh.f90:348")
    assert cause["caused_ns"] >= 0.95 * found["wait_ns"]

    run = max(rank.time for rank in job.ranks)
    share = found["wait_ns"] / sum(rank.time for rank in job.ranks)
    assert found["findings"][0] == (f"{share:.0%} of the run is waiting; {cause['share']:.0%} of that goes back to "
                                    f"`remesh` on rank {culprit} (mesh.f90:348).")
    path = found["critical_path"]
    assert (path[0]["rank"], path[0]["name"], sum(part["time_ns"] for part in path)) == (culprit, "remesh", run)
    useful = [sum(end - start for start, end, name in rank.states if "MPI" not in name) for rank in job.ranks]
    assert found["efficiency"] == pytest.approx(dict(
        load_balance=sum(useful) / 12 / max(useful), communication=max(useful) / run, parallel=sum(useful) / 12 / run))


def test_workers_that_seldom_meet_their_master(sh):
    def program(me):
        for _ in range(3):
            if me.rank > 0:
                yield from me.recv(0)
                me.work("task", WORK)
                continue
            for worker in range(1, me.size):
                for part in range(40):
                    me.work(f"read {(part + worker) % 7}", 500)
                yield from me.send(worker)
    job = Job(20, program)
    check_against_model(waits(sh, job), job)


def test_a_small_budget_gives_the_same_answer(sh):
    sh("mkdir halo; make-halo mtr 16 1000000 halo")
    assert sh.within_memory("muster trace waits halo --json") == sh("muster trace waits halo --json")


def test_clocks_that_disagree_are_repaired_first(sh):
    job = planted(collectives, 5, 0)
    right = waits(sh, job)
    sh("muster trace shift job.jsonl --offsets <(printf 'rank,offset\\n3,2\\n5,-0.5\\n') -o skewed.mtr")
    result = sh.run("muster trace waits skewed.mtr --json")
    found = json.loads(result.stdout)
    assert "repaired" in result.stderr and found["clocks_repaired"] and not right["clocks_repaired"]
    uncertainty = float(re.search(r"may still be off by (\S+) s", result.stderr)[1]) * 1e9
    assert uncertainty < 40 * WORK and found["causes"][0]["name"] == "remesh"
    for rank, own in zip(found["ranks"], job.ranks):
        assert rank["waited_ns"] == pytest.approx(job.waited(own.rank), abs=24 * uncertainty)
    sh("muster trace sync skewed.mtr -o synced.mtr")
    assert json.loads(sh("muster trace waits synced.mtr --json"))["causes"] == found["causes"]


def test_the_filter_chooses_the_waits_and_not_their_causes(sh):
    job = planted(ring, 2, 0)
    start, end, _, _ = job.ranks[7].waits[-1]
    since, until = start + (end - start) // 4, end - (end - start) // 4
    found = waits(sh, job, f"--rank 7 --since {since}ns --until {until}ns")
    assert found["wait_ns"] == until - since and found["causes"][0]["name"] == "remesh"
    assert waits(sh, job, "--kind send")["findings"][0] == "The filter leaves no waits."
    assert waits(sh, job, "--rank 7")["efficiency"] == waits(sh, job)["efficiency"]


def test_the_tables(sh):
    job = planted(pipeline, 5, 0)
    total = waits(sh, job)["wait_ns"]
    for key, column in [("cause", "caused"), ("rank", "waited"), ("name", "waited"), ("site", "caused"),
                        ("wait", "waited")]:
        rows = sh.rows(f"muster trace waits job.jsonl --by {key}")
        assert sum(int(row[column].replace(".", "")) for row in rows) == total
    assert [(row["start"], int(row["rank"]), int(row["late_rank"]), row["kind"]) for row in rows] == sorted(
        (seconds(start), rank.rank, partner, kind) for rank in job.ranks for start, _, partner, kind in rank.waits)
    assert "of the run is waiting" in sh.run("muster trace waits job.jsonl").stderr.splitlines()[0]
    lines = sh("muster trace waits job.jsonl --to table").splitlines()
    assert "`remesh` on rank 5" in lines[0] and lines[-1].startswith("--by cause lists") and len(lines) < 20


@pytest.mark.parametrize("name", ["job.otf2", "job.json", "job.mtr"])
def test_another_format_gives_the_same_answer(sh, name):
    found = waits(sh, planted(tree, 4, 0))
    sh(f"muster trace merge job.jsonl -o {name} --lossy")
    assert json.loads(sh(f"muster trace waits {name} --json"))["ranks"] == found["ranks"]


def table(sh, *ranks, options="", **expected):
    """Each rank is a list of (start, end, name, event...), in microseconds. An event is (time, kind, peer)."""
    rows = []
    for rank, states in enumerate(ranks):
        for start, end, name, *events in states:
            rows += [(start, rank, "enter", name, "")] if name else []
            rows += [(time, rank, kind, "", peer) for time, kind, peer in events]
            rows += [(end, rank, "leave", name, "")] if name else []
    (sh.folder / "t.csv").write_text("time,rank,kind,name,peer\n" + "".join(
        f"{seconds(1000 * time)},{rank},{kind},{name},{peer}\n" for time, rank, kind, name, peer in rows))
    return sh.run(f"muster trace waits t.csv --json {options}", **expected)


def answer(sh, *ranks):
    found = json.loads(table(sh, *ranks).stdout)
    return ([rank["waited_ns"] // 1000 for rank in found["ranks"]],
            [(cause["rank"], cause["name"], cause["caused_ns"] // 1000) for cause in found["causes"]])


SLOW_SENDER = [(0, 9000, "slow"), (9000, 9001, "MPI_Send", (9000, "send", 1))]
RECEIPT = (9002, "recv", 0)


@pytest.mark.parametrize("receiver, waited", [
    ([(time, time + 1, "MPI_Test") for time in range(0, 9000, 100)] + [(9001, 9003, "MPI_Test", RECEIPT)], 9000),
    ([(time, time + 1, "MPI_Test") for time in range(0, 900, 100)] + [(850, 9003, "MPI_Wait", RECEIPT)], 9000),
    ([(0, 1, "MPI_Test"), (900, 9003, "MPI_Wait", RECEIPT)], 8100),
    ([(0, 1, "MPI_Test"), (1, 9001, "overlap"), (9001, 9003, "MPI_Test", RECEIPT)], 0),
    ([(0, 1, "MPI_Test"), (9001, 9003, "MPI_Test", RECEIPT)], 0),
    ([(0, 9001, "MPI_Mprobe"), (12000, 12003, "MPI_Mrecv", (12002, "recv", 0))], 9000),
    ([(0, 9001, "MPI_Probe"), (9001, 9002, "MPI_Get_count"), (9002, 9003, "MPI_Recv", RECEIPT)], 9000),
    ([(0, 9003, "blocked in a receive", RECEIPT)], 9000),
    ([(0, 1, "work"), (0, 0, "", RECEIPT)], 0)])
def test_ways_to_wait(sh, receiver, waited):
    assert answer(sh, SLOW_SENDER, receiver) == ([0, waited], [(0, "slow", waited)] if waited else [])


def scripted(sh, *ranks):
    """Each rank is a list of (start, end, name, more), in microseconds. `more` may have a thread, attrs, an event."""
    rows = []
    for rank, states in enumerate(ranks):
        for start, end, name, more in states:
            place = dict(rank=rank, thread=more.get("thread", 0))
            rows.append(dict(place, time=start, kind="enter", name=name, attrs=more.get("attrs", {})))
            if event := more.get("event"):
                own = dict(name=name, begin=seconds(1000 * start)) if event["kind"] == "collective" else {}
                rows.append(dict(place, time=start if event["kind"] == "send" else end, comm="world", **own, **event))
            rows.append(dict(place, time=end, kind="leave", name=name))
    (sh.folder / "t.jsonl").write_text("".join(
        json.dumps({**row, "time": seconds(1000 * row["time"])}) + "\n"
        for row in sorted(rows, key=lambda row: row["time"])))
    found = json.loads(sh("muster trace waits t.jsonl --json"))
    assert found["wait_ns"] == sum(cause["caused_ns"] for cause in found["causes"])
    return [rank["waited_ns"] // 1000 for rank in found["ranks"]], found


def message(kind, peer, thread=0, **attrs):
    return dict(thread=thread, event=dict(kind=kind, peer=peer, attrs=attrs))


def test_probes_wait_for_receives_that_do_not_block(sh):
    def sender(time):
        return [(0, time, "slow", {}), (time, time + 1, "MPI_Send", message("send", 0))]
    receiver = [(0, 502, "MPI_Probe", {}), (502, 503, "MPI_Irecv", dict(attrs=dict(request=1))),
                (503, 902, "MPI_Probe", {}), (902, 903, "MPI_Irecv", dict(attrs=dict(request=2))),
                (903, 904, "MPI_Wait", message("recv", 1, request=1)),
                (904, 905, "MPI_Wait", message("recv", 2, request=2))]
    assert scripted(sh, receiver, sender(500), sender(900))[0] == [500 + 397, 0, 0]


@pytest.mark.parametrize("end, waited", [(9100, 9000), (16000, 0)])
def test_a_long_send_waits_until_its_receiver_is_back_in_mpi(sh, end, waited):
    receiver = [(0, 1, "MPI_Irecv", dict(attrs=dict(request=1))), (1, 9000, "slow", {}),
                (9000, end, "MPI_Wait", message("recv", 0, request=1))]
    assert scripted(sh, [(0, end, "MPI_Send", message("send", 1))], receiver)[0] == [waited, 0]


@pytest.mark.parametrize("name, root", [("MPI_Bcast", 0), ("MPI_Reduce", 2)])
@pytest.mark.parametrize("late_end, waited", [(9100, 9000), (18000, 0)])
def test_a_rooted_collective_may_hold_ranks_that_need_nobody(sh, name, root, late_end, waited):
    """If the late rank takes as long, the time went into moving data."""
    call = dict(event=dict(kind="collective", peer=root))
    early = [(0, 9050, name, call)]
    times, found = scripted(sh, early, early, [(0, 9000, "slow", {}), (9000, late_end, name, call)])
    assert times == [waited, waited, 0]
    assert [(cause["rank"], cause["name"]) for cause in found["causes"]] == ([(2, "slow")] if waited else [])


def test_a_job_whose_only_collectives_are_fences(sh):
    fence = dict(attrs=dict(comm="world"))
    assert scripted(sh, [(0, 901, "MPI_Win_fence", fence)],
                    [(0, 900, "slow", {}), (900, 901, "MPI_Win_fence", fence)])[0] == [900, 0]


@pytest.mark.parametrize("end, longest, outside", [(1010, (1, "slow"), 20), (2000, (0, "main"), 1999)])
def test_the_critical_path_goes_through_a_thread_that_is_joined(sh, end, longest, outside):
    def main(end):
        return [(0, 1, "MPI_Barrier", {}), (1, end, "main", {})]
    _, found = scripted(
        sh, main(end) + [(11, 1000, "MPI_Recv", message("recv", 1, thread=1))],
        main(1005) + [(5, 990, "slow", dict(thread=1)), (990, 991, "MPI_Send", message("send", 0, thread=1))])
    path = found["critical_path"]
    assert (path[0]["rank"], path[0]["name"]) == longest
    assert sum(part["time_ns"] for part in path) == found["run_ns"] == 1000 * end
    assert found["ranks"][0]["outside_mpi_ns"] == 1000 * outside


def test_a_site_that_names_its_function_is_not_told_twice(sh):
    send = dict(message("send", 1), attrs=dict(site="solve()+0x2a", function="solve()"))
    _, found = scripted(sh, [(0, 1, "MPI_Wtime", {}), (900, 901, "MPI_Send", send)],
                        [(0, 902, "MPI_Recv", message("recv", 0))])
    assert found["findings"][0].endswith("work before MPI_Send on rank 0 (solve()+0x2a).")


def test_receives_in_no_state_are_counted(sh):
    assert "receives in no state, whose waits are not known: 1" in table(sh, SLOW_SENDER, [(0, 0, "", RECEIPT)]).stderr


def test_a_chain_of_calls_that_take_no_time(sh):
    def relay(rank):
        return [(0, 50, "MPI_Recv", (50, "recv", rank - 1)), (50, 50, "MPI_Send", (50, "send", rank + 1))]
    assert answer(sh, [(0, 50, "slow"), relay(0)[1]], *map(relay, range(1, 5)), relay(5)[:1]) == (
        [0] + [50] * 5, [(0, "slow", 250)])


def test_start_up_and_shut_down_are_left_out(sh):
    found = json.loads(table(
        sh, [(0, 500, "MPI_Init"), (520, 530, "MPI_Barrier"), (530, 900, "MPI_Finalize")],
        [(400, 500, "MPI_Init"), (505, 530, "MPI_Barrier"), (540, 900, "MPI_Finalize")]).stdout)
    assert (found["run_ns"], found["wait_ns"]) == (40_000, 15_000)
    assert found["causes"][0]["name"] == "work before MPI_Barrier"
    assert found["efficiency"] == pytest.approx(dict(load_balance=17.5 / 20, communication=0.5, parallel=17.5 / 40))


def test_messages_that_no_clock_can_explain_are_refused(sh):
    def circle(peer):
        return [(0, 10, "MPI_Recv", (10, "recv", peer)), (10, 20, "MPI_Send", (20, "send", peer))]
    result = table(sh, circle(1), circle(0), status=2)
    assert "wrongly matched" in result.stderr and not result.stdout


def test_a_trace_without_messages_says_so(sh):
    result = table(sh, [(0, 5, "work")], [(0, 9, "work")])
    found = json.loads(result.stdout)
    assert "no messages" in result.stderr and "no messages" in found["findings"][0]
    assert [found[key] for key in ("wait_ns", "efficiency", "ranks", "causes")] == [None, None, [], []]
    assert sh("muster trace waits t.csv --by rank --no-header") == ""
    assert sh("muster trace waits t.csv --to table") == found["findings"][0] + "\n"


def profile(rank, offset, loading, numbered):
    events = []
    for step in range(5):
        start = offset + 10_000 * step
        args = {"Collective name": "allreduce", "Process Group Name": "0", **({"Seq": step} if numbered else {})}
        events += [dict(ph="X", cat=category, name=name, pid=pid, tid=tid, ts=start + begin, dur=end - begin, args=own)
                   for category, name, pid, tid, begin, end, own in [
                       ("user_annotation", "DataLoader", 99, 1, 0, loading, {}),
                       ("kernel", "gemm", 0, 7, loading, loading + 1000, {}),
                       ("kernel", "ncclDevKernel_AllReduce_Sum", 0, 20, loading + 1000, 10_000, args)]]
    return dict(distributedInfo=dict(rank=rank, world_size=3), traceEvents=events)


@pytest.mark.parametrize("numbered", [False, True])
def test_the_late_rank_at_each_nccl_collective(sh, numbered):
    for rank, (offset, loading) in enumerate([(0, 500), (7_000_000, 6500), (0, 500)]):
        (sh.folder / f"rank{rank}.json").write_text(json.dumps(profile(rank, offset, loading, numbered)))
    found = json.loads(sh("muster trace waits rank*.json --json --by wait"))
    assert [(wait["rank"], wait["late_rank"], wait["waited_ns"]) for wait in found["waits"]] == [
        (0, 1, 6_000_000), (2, 1, 6_000_000)] * 5
    assert [(cause["rank"], cause["name"], cause["caused_ns"]) for cause in found["causes"]] == [
        (1, "DataLoader", 60_000_000)]
    assert found["efficiency"] is None


@pytest.mark.parametrize("name", ["clog2/comms6/merged.clog2", "rlog/halo4/merged.rlog", "alog/ring5/run.alog",
                                  "otf2/eztrace-halo8/eztrace_log.otf2"])
def test_other_programs_traces(sh, data, name):
    found = json.loads(sh("muster trace waits {} --json", data / name))
    assert 0 < found["wait_ns"] == sum(cause["caused_ns"] for cause in found["causes"])
    assert found["run_ns"] == sum(part["time_ns"] for part in found["critical_path"])
