"""trace sync, on simulated jobs whose true times are known."""

import gzip
import json
import random

import numpy as np
import pytest

from clog2_listing import nanoseconds

LATENCY = 2000


def simulate(ranks, steps, partners, seed=0, collective_every=0, latency=lambda sender, receiver: LATENCY):
    """Rows of (true time, rank, kind, peer, begin) in each rank's order. Each step takes some 10 ms."""
    rng, rows, now = random.Random(seed), [], [0] * ranks
    for step in range(steps):
        arrivals = [[] for _ in range(ranks)]
        for rank in range(ranks):
            now[rank] += rng.randrange(9_000_000, 10_000_000)
            rows.append((now[rank], rank, "instant", "", None))
            for peer in partners(rank):
                now[rank] += rng.randrange(100, 500)
                rows.append((now[rank], rank, "send", peer, None))
                arrivals[peer].append((now[rank] + latency(rank, peer) + int(rng.expovariate(1 / 1000)), rank))
        for rank in range(ranks):
            for time, peer in sorted(arrivals[rank]):
                now[rank] = max(now[rank] + 100, time)
                rows.append((now[rank], rank, "recv", peer, None))
        if collective_every and step % collective_every == 0:
            begins, now = now, [max(now) + LATENCY + rng.randrange(3000) for _ in now]
            rows += [(now[rank], rank, "collective", "", begins[rank]) for rank in range(ranks)]
    return rows


def torus(rank):
    return [rank - rank % 8 + (rank + side) % 8 for side in (1, 7)] + [(rank + side) % 64 for side in (8, 56)]


def write(sh, rows, clock=lambda rank, time: time):
    lines = [f"{clock(rank, time)}ns,{rank},{kind},{'MPI_Barrier' if begin else ''},{peer},"
             f"{f'{clock(rank, begin)}ns,world' if begin else ','},{time}\n" for time, rank, kind, peer, begin in rows]
    sh("muster trace merge - -qfo in.mtr", stdin="time,rank,kind,name,peer,begin,comm,true\n" + "".join(lines))


def sync(sh, inputs="in.mtr", options="", status=0):
    report = json.loads(sh(f"muster trace sync {inputs} {options} --json -fo out.mtr", status=status))
    assert json.loads(sh("muster trace stats out.mtr --json"))["backward"] == report["backward_after"]
    return report


def errors(sh):
    """For each rank, the most by which an event is from its true time."""
    worst = {}
    for row in sh.rows("muster trace cat out.mtr --columns rank,time,attrs"):
        error = abs(nanoseconds(row["time"]) - json.loads(row["attrs"])["true"])
        worst[int(row["rank"])] = max(error, worst.get(int(row["rank"]), 0))
    return worst


def random_clocks(ranks, seed, most_offset=10 ** 9, most_drift=50e-6):
    rng = random.Random(seed)
    lines = [(0, 0)] + [(rng.randint(-most_offset, most_offset), rng.uniform(-most_drift, most_drift))
                        for _ in range(ranks - 1)]
    return lambda rank, time: time + lines[rank][0] + round(lines[rank][1] * time)


@pytest.mark.parametrize("seed, partners, every", [(1, torus, 0), (2, torus, 10), (3, lambda rank: [], 1),
                                                   (4, lambda rank: [(rank + 1) % 64, (rank - 1) % 64], 0)])
def test_offsets_and_drifts_are_recovered_within_the_latency(sh, seed, partners, every):
    write(sh, simulate(64, 150 if partners is torus else 400, partners, seed, every), random_clocks(64, seed))
    report = sync(sh)
    assert (report["backward_after"], report["jumps"], report["unplaced"]) == (0, 0, [])
    worst = errors(sh)
    assert max(worst.values()) < LATENCY
    assert all(worst[clock["rank"]] <= clock["uncertainty_ns"] for clock in report["ranks"])


def test_quick_links_within_nodes_do_not_hide_the_slow_ones_between_them(sh):
    rows = simulate(24, 600, lambda rank: [(rank + 1) % 24, (rank - 1) % 24],
                    latency=lambda sender, receiver: 500 if sender // 8 == receiver // 8 else 20_000)
    write(sh, rows, random_clocks(24, 1))
    assert sync(sh)["backward_after"] == 0 and max(errors(sh).values()) < 500


def test_sparse_evidence_gives_no_wild_drift_and_shows_its_doubt(sh):
    write(sh, simulate(32, 100, lambda rank: [], collective_every=10), random_clocks(32, 1))
    clocks, worst = sync(sh)["ranks"], errors(sh)
    assert all(abs(clock["drift_ppm"]) < 200 and worst[clock["rank"]] <= clock["uncertainty_ns"] for clock in clocks)


def test_a_small_budget_and_saved_offsets_give_the_same(sh):
    write(sh, simulate(64, 60, torus), random_clocks(64, 5))
    report = sync(sh, options="--save-offsets o.csv")
    sh("muster trace shift in.mtr --offsets o.csv | muster trace diff - out.mtr")
    assert json.loads(sh("muster trace sync in.mtr --dry-run --json")) == report
    small = sync(sh, options="--memory 512K")
    assert [small[key] for key in ("messages", "backward_before", "backward_after")] == [
        64 * 60 * 4, json.loads(sh("muster trace stats in.mtr --json"))["backward"], 0]


def test_nothing_moves_without_evidence(sh):
    rows = simulate(64, 30, torus, collective_every=7)
    write(sh, rows)
    assert {clock["offset_ns"] for clock in sync(sh)["ranks"]} == {0}
    sh("muster trace diff in.mtr out.mtr")
    write(sh, rows, lambda rank, time: time + (rank == 9) * 1_700_000_000 * 10 ** 9)
    assert [clock["rank"] for clock in sync(sh)["ranks"] if clock["offset_ns"] or clock["drift_ppm"]] == [9]
    assert errors(sh)[9] < LATENCY


@pytest.mark.parametrize("seed", range(24))
def test_true_clocks_stay_while_the_wrong_ones_beside_them_move(sh, seed):
    """Some links are slow, so the bounds alone would let the true clocks lie far from where they are."""
    rng = random.Random(seed)
    ranks = rng.randrange(4, 20)
    order = rng.sample(range(ranks), ranks)
    pairs = {(order[i], order[rng.randrange(i)]) for i in range(1, ranks)}
    pairs |= {tuple(rng.sample(order, 2)) for _ in range(rng.randrange(ranks))}
    latencies = {ends: rng.choice([LATENCY, LATENCY, 10**5, 10**6]) for pair in pairs for ends in (pair, pair[::-1])}
    rows = simulate(ranks, 30, lambda rank: sorted(b for a, b in latencies if a == rank), seed, 10 * (seed % 4 == 3),
                    lambda sender, receiver: latencies[sender, receiver])
    wrong = {rank: (rng.choice([-1, 1]) * rng.randrange(10**9, 10**10), rng.uniform(-1e-4, 1e-4) * (seed % 2))
             for rank in rng.sample(range(1, ranks), rng.randrange(1, ranks // 2))}
    write(sh, rows, lambda rank, time: time + round(np.dot(wrong.get(rank, (0, 0)), (1, time))))
    report = sync(sh)
    assert report["backward_after"] == report["jumps"] == 0
    assert {rank for rank, error in errors(sh).items() if error} <= set(wrong)


def test_a_group_that_only_listens_keeps_its_true_clocks(sh):
    rows = simulate(4, 30, lambda rank: [peer for peer in (1, 2, 3) if peer != rank])
    write(sh, rows, lambda rank, time: time - (rank == 1) * 5 * 10**9)
    assert [clock["rank"] for clock in sync(sh)["ranks"] if clock["offset_ns"]] == [1]


def test_a_clock_whose_partners_all_have_higher_ranks_is_centred_too(sh):
    write(sh, simulate(3, 100, lambda rank: [0, 1] if rank == 2 else [2]), random_clocks(3, 1, most_drift=0))
    sync(sh)
    assert errors(sh)[1] < LATENCY / 4


def test_a_message_is_mended_within_a_collective_that_does_not_block(sh):
    rows = [row for second in range(1, 41) for row in (
        f"{second}.500000,0,send,,1,0,,", f"{second}.500001,1,recv,,0,0,,",
        f"{second}.500002,1,send,,0,0,,", f"{second}.500003,0,recv,,1,0,,")]
    rows += ["20.000100,0,collective,MPI_Iallreduce,,,20,world", "20.000110,0,send,,1,1,,", "20.000105,1,recv,,0,1,,",
             "20.000200,1,collective,MPI_Iallreduce,,,20.000099,world"]
    (sh.folder / "in.csv").write_text("time,rank,kind,name,peer,tag,begin,comm\n" + "\n".join(rows) + "\n")
    assert sync(sh, "in.csv")["cycles"] == 0
    assert [row["time"] for row in sh.rows("muster trace cat out.mtr --since 20 --until 20.1 --kind recv")] == [
        "20.000111000"]
    assert json.loads(sh("muster trace sync out.mtr --dry-run --json"))["early_collectives_before"] == 0


def test_merge_notes_ranks_that_do_not_meet_in_time(sh):
    rows = simulate(2, 10, lambda rank: [])
    write(sh, rows)
    assert sh.run("muster trace merge in.mtr -fo out.mtr").stderr == ""
    write(sh, rows, lambda rank, time: time + rank * 10**10)
    assert "rank 1 begins 9.9" in sh.run("muster trace merge in.mtr -fo out.mtr").stderr


def test_a_ring_that_runs_one_way_is_made_consistent(sh):
    write(sh, simulate(6, 200, lambda rank: [(rank + 1) % 6]), random_clocks(6, 1))
    report = sync(sh)
    assert (report["backward_after"], report["jumps"]) == (0, 0) and max(errors(sh).values()) < LATENCY


def test_one_way_traffic_and_isolated_ranks_are_reported(sh):
    offsets = [0, -50_000_000, 70_000_000, 3, 50_000_000]
    rows = simulate(5, 50, lambda rank: {0: [1, 4], 2: [0]}.get(rank, []))
    write(sh, rows, lambda rank, time: time + offsets[rank])
    report = sync(sh)
    assert (report["backward_after"], report["unplaced"]) == (0, [1, 2, 3, 4])
    assert [clock["basis"] for clock in report["ranks"]] == ["reference", "one way", "one way", "nothing", "one way"]
    moved = [clock["offset_ns"] for clock in report["ranks"]]
    assert all(row["received"] != row["sent"] for row in sh.rows("muster trace cat out.mtr --messages"))
    assert moved[0] == moved[3] == moved[4] == 0 and 0 < moved[1] < -offsets[1] and -offsets[2] < moved[2] < 0


def test_a_crooked_clock_is_left_to_the_logical_clock(sh):
    rows = simulate(8, 200, lambda rank: [(rank + 1) % 8, (rank - 1) % 8], collective_every=5)
    write(sh, rows, lambda rank, time: time + rank * 10 ** 8 + (rank == 3) * round(30_000 * np.sin(time / 2e8)))
    report = sync(sh)
    assert report["jumps"] > 0 == report["backward_after"] and max(errors(sh).values()) < 500_000
    again = json.loads(sh("muster trace sync out.mtr --dry-run --json"))
    assert again["backward_before"] == again["early_collectives_before"] == 0


def test_a_wrong_match_that_closes_a_cycle_is_reported_and_spoils_nothing(sh):
    rows = simulate(4, 100, lambda rank: [(rank + 1) % 4, (rank - 1) % 4])
    rows += [(rows[-1][0] - 10 ** 8, 0, "send", 2, None), (10 ** 8, 2, "recv", 0, None)]
    write(sh, rows, random_clocks(4, 1))
    report = sync(sh, status=1)
    assert (report["cycles"], report["backward_after"]) == (1, 1) and max(errors(sh).values()) < LATENCY


@pytest.mark.parametrize("seed", range(8))
def test_any_tangle_ends_and_keeps_each_ranks_events(sh, seed):
    rng = random.Random(seed)
    times = sorted(rng.randrange(1000, 10 ** rng.choice([4, 9])) for _ in range(600))
    kinds = [rng.choice(["send", "recv", "collective"][:2 + seed % 2]) for _ in times]
    write(sh, [(time, rng.randrange(4), kind, *(("", time - 5) if kind == "collective" else (rng.randrange(5), None)))
               for time, kind in zip(times, kinds)])
    sync(sh, status=None)
    before, after = (sorted(sh.rows(f"muster trace cat {name} --columns rank,kind,attrs"), key=lambda row: row["rank"])
                     for name in ("in.mtr", "out.mtr"))
    assert before == after


def test_eztrace(sh, corpus):
    ranges = [(0, 0), (-50302813, -50090537), (-50713359, -50217655), (-50095703, -49785347), (-50042102, -49991025),
              (-50153670, -49994363), (-50547181, -50051477), (-49953179, -49706239)]
    anchor = corpus / "made/otf2/eztrace-halo8/eztrace_log.otf2"
    assert "muster trace sync" in sh.run(f"muster trace stats {anchor}").stderr
    report = sync(sh, anchor)
    assert [report[key] for key in ("messages", "backward_before", "backward_after", "jumps")] == [400, 187, 0, 0]
    assert all(low <= clock["offset_ns"] <= high and clock["drift_ppm"] == 0
               for clock, (low, high) in zip(report["ranks"], ranges, strict=True))


def test_drifting_mpe_logs(sh, data):
    report = sync(sh, data / "clog2/drift8/ranks")
    assert report["backward_before"] > 0 == report["backward_after"]


def test_send_and_receive_kernels_are_no_evidence(sh, corpus):
    report = sync(sh, corpus / "public/chrome/torch-two-ranks")
    assert [clock["offset_ns"] for clock in report["ranks"]] == [0, 0] and report["unplaced"] == [1]


@pytest.mark.parametrize("skew_us, moved_us", [(0, 0), (700, -700), (-90_000, 90_000)])
def test_profiles_are_aligned_on_the_ends_of_all_reduces(sh, corpus, skew_us, moved_us):
    profile = json.load(gzip.open(corpus / "public/chrome/torch-nccl/nccl_data.json.gz"))
    profile["traceEvents"] = [event for event in profile["traceEvents"] if event.get("name", "").startswith("nccl")]
    rng = random.Random(0)
    for rank in (0, 1):
        profile["distributedInfo"]["rank"] = rank
        (sh.folder / f"{rank}.json").write_text(json.dumps(profile))
        for event in profile["traceEvents"]:
            event["ts"] += skew_us + rng.uniform(-4, 4) + 5000 * ("Broadcast" in event["name"])
    clock = sync(sh, "0.json 1.json")["ranks"][1]
    assert clock["basis"] == "kernel ends" and abs(clock["offset_ns"] - 1000 * moved_us) <= 4000 * (skew_us != 0)


def test_a_rank_that_only_receives_a_broadcast_waits_for_its_root(sh):
    rows = [dict(time="1.1", begin="1", rank=0, bytes=16), dict(time="0.6", begin="0.5", rank=1, bytes=0,
                                                                attrs={"received": 16})]
    table = "\n".join(json.dumps(dict(row, kind="collective", name="MPI_Bcast", peer=0, comm="world")) for row in rows)
    sh("muster trace sync - -o out.mtr", stdin=table)
    root, other = sorted(sh.rows("muster trace cat out.mtr --columns rank,time,begin"), key=lambda row: row["rank"])
    assert float(other["time"]) >= float(root["begin"])


def test_collectives_of_unknown_members_are_said_to_be_left_out(sh):
    table = "time,rank,kind,name,begin\n1.1,0,collective,MPI_Barrier,1\n0.6,1,collective,MPI_Barrier,0.5\n"
    assert "comm is 'world'" in sh.run("muster trace sync - --dry-run", stdin=table, status=None).stderr
