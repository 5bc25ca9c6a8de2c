"""Traces whose tables outgrow a small budget give the results that follow from how they were made."""

import json

import pytest

SMALL = 2**21


def make(sh, shape, ranks, count):
    sh(f"make-shape {shape} logs {ranks} {count}")


def rows_of(text):
    return [line.split("\t") for line in text.splitlines()]


def test_logs_with_large_attributes_are_merged_in_groups(sh):
    make(sh, "args", 60, 1200)
    sh.within_memory("muster trace merge logs -o run.mtr", memory=2**23)
    assert sh("muster trace cat run.mtr --no-header --columns rank | head -120 || true").split() == [
        str(rank) for _ in range(2) for rank in range(60)]
    sh("muster trace diff logs --with run.mtr")


def test_all_to_all_is_summed_by_pair(sh):
    make(sh, "a2a", 150, 2)
    found = json.loads(sh.within_memory("muster trace stats logs --json", memory=SMALL))
    assert (found["messages"], found["unmatched"]) == (2 * 150 * 149, 0)

    # As make-shape skews the clocks. A receive is logged 149 ticks of 100 ns after its send.
    def is_backward(sender, receiver):
        return (receiver * 37 % 101 - sender * 37 % 101) * 500_000 + 14_900 < 0
    assert [(pair["sender"], pair["receiver"], pair["messages"], pair["bytes"], pair["received"], pair["backward"])
            for pair in found["pairs"]] == [(sender, receiver, 2, 16, 2, 2 * is_backward(sender, receiver))
                                            for sender in range(150) for receiver in range(150) if sender != receiver]


@pytest.mark.parametrize("window", ["", "--since start+20ms", "--since start+5ms --until start+30ms --rank 3-99"])
def test_messages_come_in_one_order_whatever_waits(sh, window):
    make(sh, "a2a", 150, 2)
    sh("muster trace merge logs -o run.mtr --memory 1M")
    line = f"muster trace cat run.mtr --messages --no-header {window}"
    rows = rows_of(sh.within_memory(line, memory=SMALL))
    assert rows == rows_of(sh(line)) and (len(rows) > 9000 if window else len(rows) == 2 * 150 * 149)
    later_ends = [max(float(row[0]), float(row[1])) for row in rows]
    assert later_ends == sorted(later_ends)


def test_unmatched_sends_are_counted(sh):
    make(sh, "unmatched", 3, 40_000)
    line = "muster trace stats logs --by rank --no-header --columns sent,unmatched"
    assert rows_of(sh.within_memory(line, memory=SMALL)) == 3 * [["40000", "40000"]]


def test_each_name_knows_its_rank(sh):
    make(sh, "names", 100, 80)
    line = "muster trace stats logs --no-header --columns name,busiest,imbalance"
    rows = rows_of(sh.within_memory(line, memory=SMALL))
    assert sorted(rows) == sorted([f"task {number}", str(number % 100), "100.000"] for number in range(8000))


def test_sync_says_when_it_leaves_out_pairs_of_ranks(sh):
    """The 40 * 39 pairs take 4 KiB each."""
    make(sh, "a2a", 40, 1)
    for memory, is_said in ((SMALL, True), ("1G", False)):
        assert ("not all pairs" in sh.run(f"muster trace sync logs --dry-run --memory {memory}").stderr) == is_said


def test_all_that_waits_behind_a_wrong_match_comes_out_unchanged(sh):
    make(sh, "wrong", 4, 20_000)
    report = json.loads(sh.within_memory("muster trace sync logs --json -o run.mtr", memory=SMALL, status=1))
    assert (report["messages"], report["cycles"], report["backward_after"], report["jumps"]) == (80_001, 1, 1, 0)
    times = sh("muster trace cat run.mtr --rank 0 --no-header --columns time").split()
    assert [round(float(time) * 1e7) for time in times] == list(range(10_000_001, 10_080_002))


@pytest.mark.parametrize("shape, lines", [("a2a", 2 * 100 * 99), ("comms", 0)])
def test_clocks_are_repaired_from_what_was_put_aside(sh, shape, lines):
    make(sh, shape, 100, 2 if lines else 300)
    (sh.folder / "offsets").write_text("".join(f"{rank % 7}\n" for rank in range(100)))
    sh("muster trace shift logs --offsets offsets -o skewed.mtr --memory 1M")
    report = json.loads(sh.within_memory("muster trace sync skewed.mtr --json -o run.mtr", memory=SMALL))
    assert (report["messages"], report["early_collectives_before"]) == (lines, 0 if lines else 300)
    after = json.loads(sh("muster trace sync run.mtr --dry-run --json"))
    assert after["backward_before"] == after["early_collectives_before"] == 0


@pytest.mark.parametrize("shape, count", [("leak", 50_000), ("deep", 50_000), ("deep", 9000)])
def test_states_wait_for_their_ends_in_the_store(sh, shape, count):
    make(sh, shape, 2, count)
    line = "muster trace cat logs --states --no-header --columns rank,depth,duration"
    rows = [(int(rank), int(depth), round(float(duration) * 1e7))
            for rank, depth, duration in rows_of(sh.within_memory(line, memory=SMALL))]
    if shape == "deep":
        assert rows == [(rank, depth, 2 * (count - depth) - 1) for depth in range(count) for rank in (0, 1)]
    else:
        assert rows == [(rank, depth + inner, 1 if inner else 3 * (count - depth) - 1)
                        for depth in range(count) for inner in (0, 1) for rank in (0, 1)]


@pytest.mark.parametrize("rows", ["--kind enter", "--states", "--messages"])
@pytest.mark.parametrize("search, steps", [("--before end+1s -n 50000", range(5000, 30000)),
                                           ("--before end+1s -n 25000 --each-rank", range(5000, 30000)),
                                           ("--after start -n 25000 --each-rank", range(25000))])
def test_found_rows_wait_for_their_turn_in_the_store(sh, rows, search, steps):
    """Each rank sends itself a message in each step. The rows would take several times the budget."""
    (sh.folder / "in.csv").write_text("time,rank,kind,name,peer,tag,bytes,step\n" + "".join(
        f"{step},{rank},enter,work,,,,{step}\n{step},{rank},send,,{rank},0,{step},\n"
        f"{step},{rank},recv,,{rank},0,{step},\n{step}.5,{rank},leave,work,,,,\n"
        for step in range(30000) for rank in (0, 1)))
    sh("muster trace merge in.csv -o run.mtr --memory 1M")
    line = f"muster trace find run.mtr {search} {rows} --no-header --columns "
    line += "sender,bytes" if rows == "--messages" else "rank,attrs"
    expected = [[str(rank), str(step) if rows == "--messages" else f'{{"step":{step}}}']
                for step in steps for rank in (0, 1)]
    if "--each-rank" in search:
        expected.sort(key=lambda row: row[0])
    assert rows_of(sh.within_memory(line, memory=SMALL)) == expected
    assert "missing" in sh.fails(f"{line} --memory {SMALL} --tmpdir missing")


def test_too_many_open_states_can_be_merged_but_not_listed(sh):
    make(sh, "leak", 1, 600_000)
    sh("muster trace merge logs -o run.mtr --memory 64M && muster check run.mtr logs --memory 64M")
    assert "past the limit of 524288" in sh.fails("muster trace find run.mtr --at end --memory 64M")
    assert sh("muster trace find run.mtr --at end --no-header --memory 160M | wc -l") == "600000\n"


def test_too_many_open_states_are_not_plotted(sh):
    make(sh, "leak", 1, 2_200_000)
    assert "past the limit of 2097152" in sh.fails("muster trace plot logs --memory 64M")


@pytest.mark.parametrize("threads", [1, 3])
def test_channels_are_numbered_though_their_counters_spill(sh, threads):
    tags = 30_000
    rows = "".join(f"{time},{rank},{time % 7 % threads},send,,2,{time % tags}\n"
                   for time in range(3 * tags) for rank in (0, 1))
    (sh.folder / "in.csv").write_text("time,rank,thread,kind,name,peer,tag\n" + rows)
    numbers = sh.within_memory("muster trace cat in.csv --no-header --columns seq", memory=SMALL).split()
    assert numbers == [str(time // tags) for time in range(3 * tags) for _ in (0, 1)]


def test_runs_are_told_apart_though_their_channels_spill(sh):
    make(sh, "tags", 2, 20_000)
    sh("muster trace shift logs --by 10 -o later.mtr")
    numbers = sh.within_memory("muster trace cat logs later.mtr --no-header --columns seq", memory=2 * SMALL).split()
    assert numbers == 80_000 * ["0"] + 80_000 * [str(10**12)]


def test_jumps_behind_a_wrong_match_go_to_the_store(sh):
    make(sh, "wrong", 4, 20_000)
    # Rank 1 gains 2 ms and loses them again, which no line mends.
    (sh.folder / "offsets.csv").write_text("rank,offset,at\n0,0,\n1,0,1\n1,0.002,1.004\n1,0,1.008\n2,0,\n3,0,\n")
    sh("muster trace shift logs --offsets offsets.csv -o bent.mtr --memory 1M")
    report = json.loads(sh.within_memory("muster trace sync bent.mtr --json -o tight.mtr", memory=SMALL, status=1))
    assert report["jumps"] > 20_000
    assert json.loads(sh("muster trace stats tight.mtr --json"))["backward"] == report["backward_after"] == 1
    sh("muster trace sync bent.mtr -o ample.mtr", status=1)
    sh("muster trace diff tight.mtr --with ample.mtr")


def test_too_many_names_are_refused(sh):
    make(sh, "names", 3, 70_000)
    sh("muster trace merge logs -o run.mtr --memory 160M")
    for inputs in ("logs", "run.mtr"):
        assert f"past the limit of {2**27 // 640}" in sh.fails(f"muster trace stats {inputs} --memory 64M")
    for command in ("trace cat logs --follow", "recover run.mtr -o saved.mtr", "trace stats run.mtr --salvage"):
        assert "past the limit" in sh.fails(f"muster {command} --memory 64M")


def test_long_names_count_for_more(sh):
    rows = "".join(f"{time},0,instant,{time}{'x' * 10**6}\n" for time in range(28))
    (sh.folder / "in.csv").write_text("time,rank,kind,name\n" + rows)
    assert "names and communicators" in sh.fails("muster trace stats in.csv --memory 64M")
    assert sh("muster trace stats in.csv --memory 160M --no-header --columns events") == 28 * "1\n"
