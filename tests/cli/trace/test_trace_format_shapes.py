"""The foreign trace formats, on shapes whose tables outgrow a small budget."""

import collections
import json
import random
import struct

import pytest
from mpe_logs import decode_rlog, encode_rlog
from otf2_listing import pairs

# A writer or a reader of OTF2 takes some 6 MiB by itself.
OTF2_MEMORY = 2**24


def trace(sh, columns, rows):
    """Makes in.mtr. Each row starts with its time in microseconds, its rank and its kind."""
    lines = [f"time,rank,kind,name,{columns}", *(f"{time}us," + ",".join(map(str, rest)) for time, *rest in rows)]
    # With blocks that the least budget can read.
    sh("muster trace merge - -o in.mtr --memory 4M", stdin="\n".join(lines) + "\n")


def messages(sh, ends):
    """Makes in.mtr of (sent, received, sender, receiver, tag, seq), where a time may be None. Sizes count from 0."""
    rows = []
    for size, (sent, received, sender, receiver, tag, seq) in enumerate(ends):
        rows += [(sent, sender, "send", "", receiver, tag, seq, size),
                 (received, receiver, "recv", "", sender, tag, seq, size)]
    trace(sh, "peer,tag,seq,bytes", [row for row in rows if row[0] is not None])


def same_rows(sh, path, memory=2**22):
    sh.within_memory(f"muster trace merge {path} -o back.mtr", memory=memory)
    sh("cmp <(muster trace merge back.mtr --to tsv) <(muster trace merge in.mtr --to tsv)")


def test_otf2_pairs_a_tag_for_each_message_with_some_overtaken_or_cut_off(sh):
    chance = random.Random(1)
    tags, ends, whole = 25_000, [], []
    for tag in range(tags):
        for seq in range(4 if tag % 10 == 0 else 1):
            sent = None if tag % 30 == 0 and seq == 0 else 10 * tag + seq
            received = None if tag % 70 == 0 and seq == 2 else 10 * tag + 5 + chance.randrange(100)
            whole += [] if None in (sent, received) else [(len(ends), len(ends))]
            ends.append((sent, received, tag % 2, 2, tag, seq))
    messages(sh, ends)
    sh.within_memory("muster trace merge in.mtr -o out.otf2", memory=OTF2_MEMORY)
    assert pairs(sh, "out.otf2") == whole
    same_rows(sh, "out.otf2", OTF2_MEMORY)


@pytest.mark.parametrize("last_seqs", [(0, 1), (1, 0)])
def test_otf2_pairs_a_tag_for_each_message_whether_or_not_the_last_is_overtaken(sh, last_seqs):
    tags = 25_000
    ends = [(10 * tag, 10 * tag + 5, tag % 2, 2, tag, 0) for tag in range(tags)]
    ends += [(10 * tags + seq, 10 * tags + 5 + turn, 0, 2, tags, seq) for turn, seq in enumerate(last_seqs)]
    messages(sh, ends)
    sh.within_memory("muster trace merge in.mtr -o out.otf2", memory=OTF2_MEMORY)
    assert sorted(pairs(sh, "out.otf2")) == [(size, size) for size in range(len(ends))]


def test_otf2_has_no_message_record_for_a_number_that_is_used_twice_or_sent_late(sh):
    messages(sh, [(time, time + 100, 0, 1, 0, seq) for time, seq in enumerate([0, 1, 1, 3, 2, 4])])
    sh("muster trace merge in.mtr -o out.otf2")
    assert pairs(sh, "out.otf2") == [(0, 0), (3, 3), (5, 5)]
    same_rows(sh, "out.otf2", OTF2_MEMORY)


def test_otf2_with_more_strings_than_the_budget_reads_back(sh):
    trace(sh, "where", [(n, n % 3, "instant", "x", f"at {n:01000}") for n in range(20_000)])
    sh.within_memory("muster trace merge in.mtr -o out.otf2", memory=OTF2_MEMORY)
    assert (sh.folder / "out.def").stat().st_size > OTF2_MEMORY
    same_rows(sh, "out.otf2", OTF2_MEMORY)


@pytest.mark.parametrize("suffix", ["clog2", "alog", "rlog"])
def test_channels_that_come_again_after_many_others_count_on(sh, suffix):
    tags = 50_000
    messages(sh, [(2 * n, 2 * n + 1, 0, 1, n % tags, n // tags) for n in range(2 * tags)])
    sh(f"muster trace merge in.mtr -o out.{suffix}")
    sh.within_memory(f"muster trace merge out.{suffix} -o back.mtr")
    cat = "muster trace cat --columns time,rank,kind,peer,tag,seq,bytes"
    sh(f"cmp <({cat} back.mtr) <({cat} in.mtr)")


def test_rlog_arrows_that_start_in_no_order_read_back(sh):
    count = 60_000
    messages(sh, [(n * 7919 % count, count + n, n % 5, 5, n, 0) for n in range(count)])
    sh("muster trace merge in.mtr -o out.rlog")
    same_rows(sh, "out.rlog", 2**24)


def all_to_all(ranks, lacks_send):
    """Two rounds, in which all sends come before any receive."""
    return [(None if seq == 0 and lacks_send(sender, receiver) else 1000 * seq + receiver, 5000 + 1000 * seq + sender,
             sender, receiver, 0, seq) for seq in range(2) for sender in range(ranks) for receiver in range(ranks)]


@pytest.mark.parametrize("suffix, told", [("clog2", "first with first: 9 paired"),
                                          ("alog", "first with first: 9 paired"),
                                          ("rlog", "without a partner: 9 left out")])
def test_halves_that_wait_beyond_the_budget_give_the_same_file_and_losses(sh, suffix, told):
    messages(sh, all_to_all(100, lambda sender, receiver: sender == receiver + 11 and sender % 10 == 5))
    ample = sh.run(f"muster trace merge in.mtr --lossy -o out.{suffix} && mv out.{suffix} ample").stderr
    assert told in ample
    refusal = sh.fails(f"muster trace merge in.mtr -o out.{suffix}")
    assert "on rank 4 at time 0.005015" in refusal
    assert sh.fails(f"muster trace merge in.mtr -o out.{suffix} --memory 4M") == refusal
    assert sh.run(f"muster trace merge in.mtr --lossy -o out.{suffix} --memory 4M").stderr == ample
    sh.within_memory(f"muster trace merge in.mtr --lossy -f -o out.{suffix}")
    sh(f"cmp out.{suffix} ample")


def test_rlog_has_a_level_for_each_state_that_is_never_closed(sh):
    depth = 1000
    trace(sh, "tag", [(3 * n + step, rank, kind, name, "") for rank in range(2) for n in range(depth)
                      for step, (kind, name) in enumerate([("enter", "leak"), ("enter", "f"), ("leave", "f")])])
    sh.within_memory("muster trace merge in.mtr -o out.rlog")
    events = [row[1:] for row in decode_rlog((sh.folder / "out.rlog").read_bytes()) if row[0] == "event"]
    assert sorted((rank, level, round(start * 1e6)) for rank, _, level, start, _ in events) == sorted(
        (rank, n + inner, 3 * n + inner) for rank in range(2) for n in range(depth) for inner in range(2))


@pytest.mark.parametrize("count, has_levels, told", [(180_000, True, "has 180000 levels"),
                                                     (530_000, False, "states of one rank start at time 1.0")])
def test_an_rlog_past_the_limits_of_the_budget_is_refused(sh, count, has_levels, told):
    content = encode_rlog([("state", 0, "0 0 0", "f"), ("event", 0, 0, 0, 1.0, 1.0)])[:-(8 + 12 + 32)]
    counts = [1] * count if has_levels else [count]
    body = struct.pack(f"<ii{len(counts)}i", 0, len(counts), *counts) + b"".join(
        struct.pack("<ii4xidd", 0, 0, n * has_levels, 1.0, 1.0 + has_levels) for n in range(count))
    (sh.folder / "in.rlog").write_bytes(content + struct.pack("<ii", 3, len(body)) + body)
    assert told in sh.fails("muster trace merge in.rlog -o out.mtr --memory 64M")
    sh("muster trace merge in.rlog -o out.mtr")


def test_chrome_events_of_one_time_are_put_in_order_within_the_budget(sh):
    crowd = [dict(ph="i", pid=1, tid=n % 3, ts=5, name="x", args=dict(n=n)) for n in range(30_000)]
    around = [dict(ph="X", pid=1, tid=2, ts=ts, dur=1, name="y") for ts in (1, 7)]
    (sh.folder / "in.json").write_text(json.dumps(around + crowd))
    sh.within_memory("muster trace merge in.json -o out.mtr")
    rows = sh.rows("muster trace merge out.mtr --to tsv")
    assert [row["kind"] for row in rows] == ["enter", "leave", *["instant"] * len(crowd), "enter", "leave"]
    assert [(int(row["thread"]), json.loads(row["attrs"])["n"]) for row in rows[2:-2]] == sorted(
        (n % 3, n) for n in range(len(crowd)))


def test_too_many_chrome_slices_of_one_time_inside_a_begin_are_refused(sh):
    inner = json.dumps(dict(ph="X", pid=1, tid=1, ts=5, dur=0, name="x", args=dict(text="x" * 2**20)))
    (sh.folder / "in.json").write_text('[{"ph":"B","pid":1,"tid":1,"ts":1,"name":"main"}' + f",{inner}" * 65 + "]")
    assert "in.json: more slices start at one time" in sh.fails("muster trace ls in.json --memory 64M")
    sh("muster trace ls in.json")


def test_chrome_gives_a_side_track_to_each_of_many_states_that_do_not_nest(sh):
    count = 40_000
    steps = [("enter", "a"), ("enter", "b"), ("leave", "a"), ("leave", "b")]
    trace(sh, "tag", [(4 * n + at, 0, *step, "") for n in range(count) for at, step in enumerate(steps)])
    sh.within_memory("muster trace merge in.mtr -o out.json")
    events = json.loads((sh.folder / "out.json").read_text())["traceEvents"]
    begins = collections.Counter((event["name"], event["tid"]) for event in events if event["ph"] == "X")
    assert begins == {("b", 2): count, ("a", 3): count}


def shaped(sh, shape, ranks, count, memory="4M"):
    sh(f"make-shape {shape} logs {ranks} {count} && muster trace merge logs -o in.mtr --memory {memory}")


@pytest.mark.parametrize("suffix", ["json", "pftrace", "rlog"])
def test_a_sink_refuses_more_open_states_than_the_limit(sh, suffix):
    most = 2**27 // 64
    shaped(sh, "deep", 1, most + 50_000)
    assert f"open at one time are past the limit of {most}" in sh.fails(
        f"muster trace merge in.mtr -o out.{suffix} --memory 64M")


def test_chrome_slices_that_all_overlap_count_as_many_open_states(sh):
    (sh.folder / "in.json").write_text(json.dumps(
        [dict(ph="X", pid=1, tid=1, ts=n, dur=10**6, name="x") for n in range(2**27 // 64 // 32)]))
    assert "open at one time are past the limit" in sh.fails("muster trace ls in.json --memory 64M")
    sh("muster trace ls in.json --memory 256M")


TOO_MANY_DEFINITIONS = f"definitions take in memory are past the limit of {2**26}"


@pytest.mark.parametrize("suffix, names", [("clog2", 110_000), ("alog", 110_000), ("rlog", 180_000),
                                           ("otf2", 360_000)])
def test_a_reader_refuses_more_definitions_than_the_limit(sh, suffix, names):
    shaped(sh, "names", 1, names, "1G")
    sh(f"muster trace merge in.mtr --lossy -o out.{suffix}")
    assert TOO_MANY_DEFINITIONS in sh.fails(f"muster trace ls out.{suffix} --memory 64M")
    sh(f"muster trace ls out.{suffix} --memory 256M")


def test_otf2_refuses_more_keys_of_attributes_than_the_limit(sh):
    (sh.folder / "in.json").write_text(json.dumps(
        [dict(ph="i", pid=1, tid=1, ts=n, name="x", args={f"{n:04000}": 1}) for n in range(8500)]))
    assert TOO_MANY_DEFINITIONS in sh.fails("muster trace merge in.json -o out.otf2 --memory 64M")


def test_clog2_writes_more_members_of_communicators_than_the_budget_holds(sh):
    shaped(sh, "comms", 100, 2000)
    sh("muster trace merge in.mtr --lossy -o ample.clog2")
    sh.within_memory("muster trace merge in.mtr --lossy -o out.clog2")
    sh("cmp ample.clog2 out.clog2")
    cat = "muster trace cat --columns time,rank,kind,comm"
    sh(f"cmp <({cat} out.clog2) <({cat} in.mtr)")


def test_a_plot_that_is_drawn_in_bands_is_the_same(sh):
    trace(sh, "tag", [(rank * (1 + at) + at, rank, kind, f"s{rank % 13}", "") for rank in range(300)
                      for at, kind in enumerate(["enter", "leave", "instant"])])
    sh("muster trace plot in.mtr -o ample.png")
    sh.within_memory("muster trace plot in.mtr -o small.png")
    sh("cmp ample.png small.png")
