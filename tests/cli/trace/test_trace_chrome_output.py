"""Chrome trace-event JSON as output."""

import collections
import gzip
import json
import random

import pytest

COLUMNS = "--columns time,rank,thread,kind,name,peer,tag,bytes,comm,value,attrs,seq,op,begin"


def strict(data):
    return json.loads(data.decode(), parse_constant=lambda word: pytest.fail(f"{word} is no JSON"))


def wild_table(seed, count):
    """Events of every kind, many at one time, whose states nest only by chance."""
    chance = random.Random(seed)
    for number in range(count):
        kind = chance.choice(["enter", "leave"] * 4 + ["instant", "send", "recv", "collective", "counter", "flow"])
        row = dict(time=f"1712195495.{number // 7 * 333:09}", rank=chance.choice([0, 5, 2_000_000_000]),
                   thread=chance.choice([0, 4_000_000_000]), kind=kind,
                   name=chance.choice(["", "a", 'q"\\\n\x01é', "b"]))
        if chance.random() < 0.3:
            row["attrs"] = {"peer": [1, {"attrs": None}], "id": 0.1, "name": "x"}
        if kind in ("send", "recv", "collective"):
            row.update(peer=chance.choice([0, 5, None]), bytes=chance.choice([0, 2**60, None]),
                       comm=chance.choice(["world", "half", ""]))
            row.update(dict(op="scan", begin="1712195494.5") if kind == "collective"
                       else dict(tag=chance.choice([1, None])))
        elif kind == "counter":
            row["value"] = chance.choice([-2**63, 2**64 - 1, 3, 3.0, -0.0, 1e300, 0.1, float("nan"), float("-inf")])
        elif kind == "flow":
            row.update(value=chance.choice([0, 7, 2**64 - 1]), tag=chance.randrange(3))
            if chance.random() < 0.6:
                row.update(name="", attrs={"bp": chance.choice(["own", "own", "next", "previous", "none"])})
                row["attrs"].update({"tie": 2} if chance.random() < 0.3 else {})
        yield json.dumps(row) + "\n"


def closed_slices(events):
    return [(round(event["ts"] * 1000), round((event["ts"] + event["dur"]) * 1000)) for event in events
            if event["ph"] == "X" and isinstance(event["muster"], int)]


@pytest.mark.parametrize("seed, count, options", [(0, 40, ""), (1, 3000, ""), (2, 20_000, "--memory 1M")])
def test_any_trace_reads_back_the_same_and_shows_true_durations(sh, seed, count, options):
    (sh.folder / "in.jsonl").write_text("".join(wild_table(seed, count)))
    sh(f"muster trace merge in.jsonl {options} -o out.json && muster trace merge in.jsonl {options} -o out.json.gz")
    assert sh(f"muster trace cat out.json.gz {options} {COLUMNS}") == sh(f"muster trace cat in.jsonl {COLUMNS}")
    text = (sh.folder / "out.json").read_bytes()
    assert gzip.decompress((sh.folder / "out.json.gz").read_bytes()) == text
    assert strict(text)["baseTimeNanoseconds"] == 1712195495 * 10**9

    stacks, expected = collections.defaultdict(list), []
    for number, row in enumerate(map(json.loads, wild_table(seed, count))):
        stack = stacks[row["rank"], row["thread"], row["name"]]
        if row["kind"] == "enter":
            stack.append(number // 7 * 333)
        elif row["kind"] == "leave" and stack:
            expected.append((stack.pop(), number // 7 * 333))
    assert sorted(closed_slices(strict(text)["traceEvents"])) == sorted(expected)


def test_ranks_are_named_and_closed_states_are_complete_events(sh):
    sh("mkdir job && make-halo clog2 12 6000 job")
    sh("muster trace merge job -o out.json && muster trace diff job out.json")
    events = strict((sh.folder / "out.json").read_bytes())["traceEvents"]

    def metadata(name, key):
        return [(event["pid"], event["args"][key]) for event in events if event["ph"] == "M" and event["name"] == name]

    assert metadata("process_name", "name") == [(rank + 1, f"rank {rank}") for rank in range(12)]
    assert metadata("process_sort_index", "sort_index") == [(pid, pid) for pid in range(1, 13)]
    assert {event["ph"] for event in events} & set("BEX") == {"X"}
    assert sh("muster trace ls out.json").replace("chrome", "clog2") == sh("muster trace ls job")


def test_names_that_are_not_utf8_come_back(sh):
    (sh.folder / "in.tsv").write_text("time\trank\tkind\tname\n1\t0\tinstant\ta\\xff\\x85\n")
    sh("muster trace merge in.tsv -o out.json")
    assert strict((sh.folder / "out.json").read_bytes())["traceEvents"][-1]["name"] == "a\\xff\\x85"
    assert sh.rows("muster trace cat out.json")[0]["name"] == "a\\xff\\x85"


def test_an_empty_trace_reads_back(sh):
    sh("muster trace merge - -o out.json", stdin="time,rank,kind,name\n")
    assert json.loads(sh("muster trace ls --json out.json"))["events"] == 0


def test_a_full_disk_is_an_error(sh):
    sh.run("muster trace merge - --to chrome -o /dev/full", stdin="time,rank,kind,name\n1,0,instant,a\n", status=2)


def wild_profile(chance, count):
    """Entries of every phase, most of them at a time that others have too."""
    for _ in range(count):
        phase = chance.choice("XXXXBEiCsstffbne")
        entry = dict(ph=phase, name=chance.choice("ab"), cat="c", pid=chance.randrange(2), tid=chance.randrange(2),
                     ts=chance.randrange(count // 12), id=chance.randrange(4))
        entry.update(dict(dur=chance.choice([0, 1, 2, 9])) if phase == "X" else {})
        entry.update(dict(args={"value": 1}) if phase in "CE" else {})
        entry.update(dict(bp="e") if phase == "f" and chance.random() < 0.5 else {})
        if chance.random() < 0.2:
            entry.update(bind_id=chance.randrange(4), flow_in=chance.random() < 0.6, flow_out=chance.random() < 0.6)
        yield entry


@pytest.mark.parametrize("seed, count", [*((seed, 200) for seed in range(8)), (8, 20_000)])
def test_any_profile_keeps_its_flows_and_reads_back_the_same(sh, seed, count):
    entries = list(wild_profile(random.Random(seed), count))
    (sh.folder / "in.json").write_text(json.dumps(entries))
    sh("muster trace merge in.json --memory 1M -o out.json && muster trace diff in.json out.json")
    assert len(sh.rows("muster trace cat out.json --kind flow")) == sum(
        entry["ph"] in "stf" or entry["ph"] in "XBbn" and any(map(entry.get, ("flow_in", "flow_out")))
        for entry in entries)
