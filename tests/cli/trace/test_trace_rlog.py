"""RLOG and IRLOG, against listings of what MPICH2 wrote and a decoder of our own."""

import collections
import json
import random
import struct

import pytest

from clog2_listing import nanoseconds
from mpe_logs import decode_rlog, encode_irlog, encode_rlog, listed

COLUMNS = "--columns time,rank,kind,name,peer,tag,bytes,seq"
NAMES = [("state", id, "1 2 3", name) for id, name in enumerate("abcdef")]


def content_of(records):
    """The states and the messages that the records of an RLOG stand for."""
    names = {record[1]: record[3] for record in records if record[0] == "state"}
    states = [(rank, nanoseconds(start), nanoseconds(end), names[id], level)
              for _, rank, id, level, start, end in (record for record in records if record[0] == "event")]
    messages = [(sender, receiver, tag, length, *map(nanoseconds, times[::-1] if left else times))
                for _, sender, receiver, tag, length, left, *times in (r for r in records if r[0] == "arrow")]
    return sorted(states), sorted(messages)


def read(sh, arguments, *paths, **options):
    """The same from muster's rows, which must nest, and the halves that have no partner."""
    rows = sh.rows(f"muster trace cat {arguments} {COLUMNS}", *paths, **options)
    order = [(nanoseconds(row["time"]), int(row["rank"])) for row in rows]
    assert order == sorted(order)
    stacks, states, halves = collections.defaultdict(list), [], {"send": {}, "recv": {}}
    for (time, rank), row in zip(order, rows):
        if row["kind"] == "enter":
            stacks[rank].append((time, row["name"]))
        elif row["kind"] == "leave":
            start, name = stacks[rank].pop()
            assert name == row["name"]
            states.append((rank, start, time, name, len(stacks[rank])))
        else:
            ends = (rank, int(row["peer"] or -1))[::1 if row["kind"] == "send" else -1]
            assert halves[row["kind"]].setdefault((*ends, int(row["tag"]), row["seq"]), row) is row
    assert not any(stacks.values())
    sends, receives = halves.values()
    messages = [(*key[:3], int(sends[key]["bytes"]), nanoseconds(sends.pop(key)["time"]),
                 nanoseconds(receives.pop(key)["time"])) for key in sends.keys() & receives.keys()]
    return sorted(states), sorted(messages), [*sends.values(), *receives.values()]


def without_levels(states):
    return sorted(state[:4] for state in states)


def check_well_ordered(records):
    last_ends = {}
    for _, rank, _, level, start, end in (record for record in records if record[0] == "event"):
        assert last_ends.get((rank, level), start) <= start <= end
        last_ends[rank, level] = end
    arrows = [record[6:] for record in records if record[0] == "arrow"]
    assert all(start <= end for start, end in arrows) and arrows == sorted(arrows, key=lambda times: times[1])


@pytest.mark.parametrize("options", ["", "--memory 64k -j 3"])
@pytest.mark.parametrize("log, listing", [
    ("halo4/merged", "halo4/expected"), ("skew6/merged", "skew6/expected"), ("subset3/merged", "subset3/expected"),
    ("skew6/adjusted", "skew6/expected-adjusted"), ("skew6/minaligned", "skew6/expected-minaligned")])
def test_a_merged_log_has_its_listed_states_and_messages(sh, data, log, listing, options):
    states, messages = content_of(listed(data / "rlog" / listing))
    assert read(sh, f"{{}}.rlog {options}", data / "rlog" / log) == (states, messages, [])
    kinds = json.loads(sh("muster trace ls --json {}.rlog", data / "rlog" / log))["kinds"]
    assert [kinds[kind] for kind in ("enter", "leave", "send", "recv")] == [len(states)] * 2 + [len(messages)] * 2


@pytest.mark.parametrize("options", ["", "--memory 64k -j 3"])
@pytest.mark.parametrize("case, lone_count", [("halo4", 0), ("skew6", 40)])
def test_per_rank_logs_give_the_merged_one_and_the_halves_that_it_lacks(sh, data, case, lone_count, options):
    states, messages, lone = read(sh, f"{{}} {options}", data / "rlog" / case / "ranks")
    assert (states, messages) == content_of(listed(data / "rlog" / case / "expected"))
    halves = [row[2:] for row in listed(data / "rlog" / case / "expected-ranks") if row[1] == "half"]
    assert len(lone) == len(halves) - 2 * len(messages) == lone_count
    assert sorted((row["kind"], int(row["rank"]), row["peer"], nanoseconds(row["time"])) for row in lone) == sorted(
        ("send" if sends else "recv", rank, str(peer) if sends else "", nanoseconds(time))
        for sends, rank, peer, tag, _, time in halves if tag == 99)


def test_some_of_the_ranks_give_what_irlog2rlog_made_of_them(sh, data):
    files = data / "rlog/skew6/ranks"
    assert read(sh, "{}/log[235].irlog", files)[:2] == content_of(listed(data / "rlog/subset3/expected"))
    assert "ranks 0-1,4 are missing" in sh.run("muster trace ls {}/log[235].irlog", files).stderr


def test_a_real_log_with_wrong_levels_nests_by_its_times(sh, corpus):
    folder = corpus / "public/rlog"
    expected_states, expected_messages = content_of(listed(folder / "expected/barrier.rlog"))
    states, messages, lone = read(sh, "{}", folder / "barrier.rlog")
    assert (without_levels(states), messages, lone) == (without_levels(expected_states), expected_messages, [])
    sh("muster trace merge {} | muster trace merge - -o tidy.rlog", folder / "barrier.rlog")
    records = decode_rlog((sh.folder / "tidy.rlog").read_bytes())
    check_well_ordered(records)
    assert content_of(records) == (states, messages)


@pytest.mark.parametrize("case", ["halo4", "skew6", "subset3"])
def test_a_log_survives_a_round_trip(sh, data, case):
    result = sh.run("muster trace merge {} -o log.mtr && muster trace merge log.mtr -o back.rlog",
                    data / "rlog" / case / "merged.rlog")
    assert result.stderr == ""
    records, original = decode_rlog((sh.folder / "back.rlog").read_bytes()), listed(data / "rlog" / case / "expected")
    check_well_ordered(records)
    assert records[0] == original[0] and content_of(records) == content_of(original)
    colours = [{(r[3], *r[2].split(), r[1] >= 1499 and r[1]) for r in log if r[0] == "state"}
               for log in (records, original)]
    assert colours[0] == colours[1]
    sh("muster trace merge log.mtr --to rlog --memory 64k -j 3 | cmp - back.rlog")


def test_lone_halves_are_only_dropped_on_request(sh, data):
    case = data / "rlog/skew6"
    assert "sends and receives without a partner" in sh.fails("muster trace merge {} -o a.rlog", case / "ranks")
    assert "without a partner: 40 left out" in sh.run("muster trace merge {} -o a.rlog --lossy", case / "ranks").stderr
    assert content_of(decode_rlog((sh.folder / "a.rlog").read_bytes())) == content_of(listed(case / "expected"))


def random_calls(generator, level, time, events):
    """Appends nested calls as they end, on a clock so coarse that most times are equal. Returns the last time."""
    for _ in range(generator.randrange(4) if level else 60):
        start = time = time + generator.choice((0, 0, 1))
        time = (random_calls(generator, level + 1, time, events) if level < 4 else time) + generator.choice((0, 0, 1))
        events.append(("event", 0, generator.randrange(6), level, start, time))
    return time


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("encode", [encode_rlog, encode_irlog])
def test_levels_decide_among_equal_times_in_either_byte_order(sh, encode, order):
    events = []
    random_calls(random.Random(1), 0, 0, events)
    rows = [("state", 1500, "255 0 0", "RLOG_DISK"), *NAMES, *events]
    (sh.folder / "log").write_bytes(encode(rows, order))
    assert read(sh, "log --memory 64k")[0] == content_of(rows)[0]


@pytest.mark.parametrize("encode", [encode_rlog, encode_irlog])
def test_neither_the_order_nor_the_levels_of_states_are_trusted(sh, encode):
    generator, events = random.Random(2), []
    random_calls(generator, 0, 0, events)
    generator.shuffle(events)
    rows = NAMES + [(*event[:3], generator.randrange(2, 4), *event[4:]) for event in events]
    (sh.folder / "log").write_bytes(encode(rows))
    assert without_levels(read(sh, "log --memory 64k")[0]) == without_levels(content_of(rows)[0])


def test_states_that_overlap_or_never_close_get_ordered_levels(sh):
    lines = ["-13 0 1 2 0 0 red a", "-13 0 3 4 0 0 blue b"] + [
        f"{id} 0 0 0 0 {time}" for time, id in enumerate([1, 3, 2, 1, 4, 3, 2, 2])]
    (sh.folder / "in.alog").write_text("\n".join(lines) + "\n")
    assert "close no state, as on rank 0 at time 0.000007000" in sh.fails("muster trace merge in.alog -o a.rlog")
    assert "end with the trace: 1" in sh.run("muster trace merge in.alog -o a.rlog --lossy").stderr
    assert content_of(decode_rlog((sh.folder / "a.rlog").read_bytes()))[0] == [
        (0, 0, 2000, "a", 0), (0, 1000, 4000, "b", 1), (0, 3000, 6000, "a", 0), (0, 5000, 7000, "b", 1)]


def test_more_logs_than_descriptors_merge_within_a_small_budget(sh):
    (sh.folder / "many").mkdir()
    for rank in range(200):
        rows = NAMES + [("event", rank, step % 6, 0, step, step + 0.5) for step in range(50)]
        (sh.folder / f"many/log{rank}.irlog").write_bytes(encode_irlog(rows))
    sh("ulimit -n 32; muster trace merge many -o all.rlog --memory 256k")
    assert content_of(decode_rlog((sh.folder / "all.rlog").read_bytes()))[0] == [
        (rank, step * 10**9, nanoseconds(step + 0.5), "abcdef"[step % 6], 0)
        for rank in range(200) for step in range(50)]


def patched(offset, layout, *values):
    return lambda log: log[:offset] + struct.pack(layout, *values) + log[offset + struct.calcsize(layout):]


ARROWS = 16 + 8 + 9 * 72
RANK_0 = ARROWS + 8 + 120 * 40
EVENTS = RANK_0 + 16 + 5 * 4


@pytest.mark.parametrize("source, damage, cause", [
    ("merged.rlog", lambda log: log[:12], "truncated at byte 12"),
    ("merged.rlog", lambda log: log[:9000], "truncated at byte 9000"),
    ("merged.rlog", lambda log: log[:RANK_0], f"truncated at byte {RANK_0}: the header promises ranks up to 3"),
    ("merged.rlog", lambda log: log + log, "damaged at byte 36856"),
    ("merged.rlog", patched(ARROWS + 4, "<i", -8), f"damaged at byte {ARROWS}"),
    ("merged.rlog", patched(ARROWS + 8, "<i", -1), f"damaged at byte {ARROWS + 8}: a record has the rank -1"),
    ("merged.rlog", patched(ARROWS + 48, "40x"), f"damaged at byte {ARROWS + 48}: a record is all zeros"),
    ("merged.rlog", patched(RANK_0 + 8, "<i", 9), "a section has rank 9"),
    ("merged.rlog", patched(RANK_0 + 12, "<i", 2**31 - 1), "has 2147483647 levels"),
    ("merged.rlog", patched(RANK_0 + 16, "<i", 2**31 - 1), "counts of rank 0 do not add up"),
    ("merged.rlog", patched(EVENTS + 16, "<d", float("nan")), f"damaged at byte {EVENTS}: a record has the time nan"),
    ("merged.rlog", patched(EVENTS + 24, "<d", -1), "ends before that"),
    ("merged.rlog", patched(EVENTS + 32, "32x"), "all zeros"),
    ("ranks/log1.irlog", lambda log: log[:-8], "truncated at byte 12896: the log has no end record"),
    ("ranks/log1.irlog", lambda log: log[:5000], "truncated at byte 5000"),
    ("ranks/log1.irlog", lambda log: log + log, "damaged at byte 12904: more bytes follow"),
    ("ranks/log1.irlog", patched(84, "<i", 2**31 - 1), "damaged at byte 80: a record has type 6 and length"),
    ("ranks/log1.irlog", patched(12864, "<i", 2), "the file of rank 1 holds a record of rank 2"),
])
def test_damage_is_an_error_and_salvage_invents_nothing(sh, data, source, damage, cause):
    whole = data / "rlog/halo4" / source
    (sh.folder / "bad").write_bytes(damage(whole.read_bytes()))
    message = sh.fails("muster trace merge bad -o out.mtr")
    assert "bad: " in message and cause in message
    result = sh.run("muster trace cat bad --salvage", status=1)
    assert cause in result.stderr
    assert set(result.stdout.splitlines()) <= set(sh("muster trace cat {}", whole).splitlines())


def test_salvage_keeps_every_whole_record(sh, data):
    log = (data / "rlog/halo4/merged.rlog").read_bytes()
    records = listed(data / "rlog/halo4/expected")
    first = next(at for at, record in enumerate(records) if record[0] == "event")
    for content, kept in [(log[:EVENTS + 100 * 32 + 5], records[:first + 100]),
                          (patched(EVENTS + 16, "<d", 1e300)(log), records[:first] + records[first + 1:])]:
        (sh.folder / "bad").write_bytes(content)
        states, messages, _ = read(sh, "bad --salvage", status=1)
        assert (without_levels(states), messages) == (without_levels(content_of(kept)[0]), content_of(kept)[1])
