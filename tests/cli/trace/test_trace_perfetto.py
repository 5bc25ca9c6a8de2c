"""Perfetto output, decoded by protoc."""

import collections
import json
import random

import pytest

from clog2_listing import nanoseconds
from perfetto_reader import Loaded


def convert(sh, rows, options=""):
    sh(f"muster trace merge - -o out.pftrace {options}", stdin="".join(json.dumps(row) + "\n" for row in rows))
    return Loaded(sh.folder / "out.pftrace")


def event(time, kind, name="", rank=0, **cells):
    return dict(time=f"{time}ns", kind=kind, name=name, rank=rank, **cells)


def test_a_job_has_its_ranks_states_and_arrows(sh):
    sh("mkdir logs && make-halo mtr 12 6000 logs && muster trace merge logs -o out.pftrace")
    trace = Loaded(sh.folder / "out.pftrace")
    assert [name.split()[:2] for _, name in trace.processes] == [["rank", f"{rank:02}"] for rank in range(12)]
    assert [pid for pid, _ in trace.processes] == list(range(1, 13))
    assert sorted((s.process.split()[1], s.name, s.start, s.end, s.depth) for s in trace.slices
                  if "bytes" not in s.arguments) == sorted(
        (row["rank"].zfill(2), row["name"], nanoseconds(row["start"]), nanoseconds(row["end"]), int(row["depth"]))
        for row in sh.rows("muster trace cat logs --states"))
    messages = [row for row in sh.rows("muster trace cat logs --messages") if row["sent"] < row["received"]]
    arrows = [(a.start, b.start, b.arguments["peer"]) for a, b in trace.flows if a.start < b.start]
    assert len(messages) > 100 and sorted(arrows) == sorted(
        (nanoseconds(row["sent"]), nanoseconds(row["received"]), int(row["sender"])) for row in messages)


@pytest.mark.parametrize("seed", range(6))
def test_states_that_do_not_nest_keep_their_times(sh, seed):
    rng, rows, opened, expected, time = random.Random(seed), [], {}, [], 1_700_000_000 * 10 ** 9
    for number in range(400):
        time += rng.choice([0, 1, 5] if seed % 2 else [1, 5])
        if opened and rng.random() < 0.5:
            name = rng.choice([*opened, *[list(opened)[-1]] * 9])
            expected.append((name, opened.pop(name), time))
            rows.append(event(time, "leave", name))
        else:
            opened[f"s{number}"] = time
            rows.append(event(time, "enter", f"s{number}"))
    expected += [(name, start, time) for name, start in opened.items()]
    parts = collections.defaultdict(list)
    for piece in convert(sh, rows).slices:
        parts[piece.name].append(piece)
    assert sorted((name, own[0].start, own[-1].end) for name, own in parts.items()) == sorted(expected)
    assert all(len(own) == 1 or (seed % 2 and own[0].end == own[1].start) for own in parts.values())


def test_counters_flows_and_arguments(sh):
    attributes = {"n": -3, "x": 0.5, "é\n": "ü\"", "deep": {"list": [1, "two"]}}
    trace = convert(sh, [
        event(-10, "enter", "launch", attrs=attributes), event(-9, "flow", "go", value=7, tag=0),
        event(-8, "leave", "launch"), event(0, "enter", "kernel", thread=7),
        event(0, "flow", "go", thread=7, value=7, tag=2), event(5, "leave", "kernel", thread=7),
        event(6, "counter", "load", rank=4, value=-2), event(7, "counter", "load", rank=4, value=2.5),
        event(8, "leave", "stray")])
    (launch, kernel), = trace.flows
    assert (launch.start, launch.arguments, kernel.track, kernel.start) == (0, attributes, "thread 7", 10)
    assert trace.counters == [("rank 4", "load", 16, -2), ("rank 4", "load", 17, 2.5)]
    assert trace.slices[-1].name == "stray"


def test_a_counter_that_does_not_fit_needs_lossy(sh):
    rows = [event(0, "counter", "big", value=2 ** 64 - 1)]
    (sh.folder / "in.jsonl").write_text(json.dumps(rows[0]))
    assert "2^63" in sh.fails("muster trace merge in.jsonl -o out.pftrace")
    assert convert(sh, rows, "--lossy").counters[0][-1] == 2.0 ** 64


def test_a_folder_of_profiles_becomes_one_timeline(sh, corpus):
    sh("muster trace merge {} -o out.pftrace", corpus / "public/chrome/torch-nccl")
    trace = Loaded(sh.folder / "out.pftrace")
    # As Perfetto's engine counts them in the JSON file.
    assert (len(trace.slices), len(trace.flows)) == (26935, 4317)
