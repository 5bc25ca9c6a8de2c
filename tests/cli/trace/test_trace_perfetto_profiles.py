"""Perfetto's own engine finds the same slices, arrows and counters in a profile and in what we make of it."""

import collections
import gzip
import json
import random
import re

import pytest

from perfetto_engine import Loaded


def X(name, ts, dur, tid=1, **more):
    return dict(ph="X", name=name, ts=ts, dur=dur, pid=1, tid=tid, **more)


def at(ph, ts, tid=1, name="flow", **more):
    return dict(dict(ph=ph, name=name, cat="c", ts=ts, pid=1, tid=tid, id=1), **more)


def ordered(trace):
    return sorted(trace.slices, key=lambda piece: (piece.name, piece.category, piece.start, piece.duration))


def arrows(trace, turns_backward_ones=False):
    """Between places in `ordered`, where slices that are alike have one."""
    places = {}
    for place, piece in enumerate(ordered(trace)):
        places.setdefault(piece[:4], place)
    pairs = [(b, a) if turns_backward_ones and b.start < a.start and 0 <= b.duration <= a.start - b.start else (a, b)
             for a, b in trace.arrows]
    return collections.Counter((places[source[:4]], places[target[:4]]) for source, target in pairs)


def series(trace, origin):
    found = collections.defaultdict(list)
    for sample in trace.samples:
        name = re.sub(r"( id: \d+)? value$| \(.*\)$", "", sample.name)
        found[sample.track, name].append((sample.time - origin, sample.value))
    return sorted((name, values) for (_, name), values in found.items())


def compare(sh, path, reference=None, options="", slack=0):
    """Returns the input, or the `reference` that stands for it, as the engine has it. `slack` is in nanoseconds."""
    sh(f"muster trace merge {{}} {options} -fo out.json --verify && muster trace merge {{}} {options} -fo out.pftrace",
       path, path)
    given = Loaded(reference or path)
    origin = min(piece.start for piece in given.slices)
    for ending in ("json", "pftrace"):
        ours = Loaded(sh.folder / f"out.{ending}")
        assert {name for name in ours.complaints if not name.startswith("flow_")} == set()
        own_origin = min(piece.start for piece in ours.slices)
        assert [piece[:2] for piece in ordered(ours)] == [piece[:2] for piece in ordered(given)]
        assert [(a, b) for a, b in zip(ordered(given), ordered(ours))
                if max(abs(a.start - origin - b.start + own_origin), abs(a.duration - b.duration)) > slack] == []
        # Its own format has no way to point at a slice that is over before the other begins.
        assert arrows(ours, ending == "pftrace") == arrows(given, ending == "pftrace"), ending
        assert series(ours, own_origin) == series(given, origin)
    return given


def compare_events(sh, events, options=""):
    (sh.folder / "in.json").write_text(json.dumps({"traceEvents": events}))
    return compare(sh, sh.folder / "in.json", options=options)


POST = [X("post", 0, 5), at("s", 1)]
SHAPES = {
    "next slice": ([*POST, X("loop", 0, 90, 2), at("f", 11, 2), X("task", 12, 10, 2)], "post>task"),
    "next slice at once": ([*POST, at("f", 12, 2), X("task", 12, 1, 2), at("f", 12, 2), X("later", 20, 1, 2)],
                           "post>later post>task"),
    "steps": ([*POST, X("a", 6, 5, 2), at("t", 7, 2), X("b", 0, 20, 3), at("t", 8, 3), X("c", 9, 1),
               at("f", 9, bp="e")], "a>b b>c post>a"),
    "several ends": ([*POST, X("k1", 10, 5, 2), at("f", 10, 2, bp="e"), X("k2", 20, 5, 2), at("f", 20, 2, bp="e")],
                     "post>k1 post>k2"),
    "bind_id": ([X("post", 0, 5, bind_id="0xa1", flow_out=True), X("child", 0, 2),
                 at("B", 6, 2, "relay", bind_id="0xa1", flow_in=True, flow_out=True), at("E", 8, 2, "relay"),
                 at("b", 9, name="async", bind_id="0xa1", flow_in=True),
                 at("n", 10, name="mark", bind_id="0xa1", flow_in=True), at("e", 11, name="async")],
                "post>relay relay>async relay>mark"),
    "ties against the order of threads": (
        [event for tid, ph in zip((4, 3, 2, 1), "sttf") for event in (X(f"t{tid}", 5, 0, tid), at(ph, 5, tid, bp="e"))],
        "t2>t1 t3>t2 t4>t3"),
    "a child that starts with its parent": (
        [X("parent", 0, 9), at("s", 0), X("child", 0, 5), X("task", 3, 1, 2), at("f", 3, 2, bp="e")], "parent>task"),
    "after a child": ([X("parent", 0, 9), X("child", 1, 1), at("s", 5), at("B", 0, 2, "outer"), at("B", 1, 2, "inner"),
                       at("E", 2, 2, "inner"), at("f", 6, 2, bp="e"), at("E", 9, 2, "outer")], "child>outer"),
    "no slice": ([at("s", 0, 3), *POST, at("f", 2, 4, bp="e"), X("task", 3, 1, 2), at("f", 9, 2, bp="e")], "post>task"),
    "an id that starts twice": ([*POST, X("again", 6, 1), at("s", 6), X("task", 8, 1, 2), at("f", 8, 2, bp="e")],
                                "post>task"),
    "a state that never ends": ([*POST, at("B", 2, 2, "main"), at("f", 3, 2, bp="e")], "post>main")}


@pytest.mark.parametrize("shape", SHAPES)
def test_arrows(sh, shape):
    events, expected = SHAPES[shape]
    assert sorted(f"{a.name}>{b.name}" for a, b in compare_events(sh, events).arrows) == expected.split()


def test_a_counter_is_its_process_s(sh):
    events = [dict(ph="C", name="queue", pid=1 + ts // 4, tid=ts % 3 + 10 * (ts // 4), ts=ts, args={"value": ts})
              for ts in range(8)]
    given = compare_events(sh, [X("work", 0, 9), *events])
    assert len({sample.track for sample in given.samples}) == 2


def random_profile(rng, steps):
    """Threads of nested slices, as X or as B and E, with flows among them. Many have one time."""
    events, stacks, started, time = [], collections.defaultdict(list), [], 0
    for number in range(steps):
        time += rng.choice([0, 1, 1, 3]) if events and events[-1]["ph"] in "XBstf" else 1
        tid, choice = rng.randrange(1, 6), rng.random()
        stack = stacks[tid]
        if choice < 0.3 and len(stack) < 6:
            # Older engines keep the order of the file at one time, and newer ones put the slices first.
            time += any(event["ts"] == time and (event["ph"] == "t" or event["ph"] in "sf" and event["tid"] == tid)
                        for event in events[-30:])
            stack.append(at("XB"[tid % 2], time, tid, f"s{number}"))
            events.append(stack[-1])
        elif choice < 0.55 and stack:
            time += 1
            begin = stack.pop()
            begin.update({"dur": time - begin["ts"]} if begin["ph"] == "X" else {})
            events += [at("E", time, tid, begin["name"])] * (begin["ph"] == "B")
        elif choice < 0.6:
            events.append(at("i", time := time + 1, tid, f"i{number}", s="t"))
        elif choice < 0.75 and stack:
            started.append(number)
            events.append(at("s", time, tid, id=number))
        elif started and stack:
            events.append(at(rng.choice("tff"), time, tid, id=rng.choice(started[-3:]), bp="e"))
            if events[-1]["ph"] == "f" and rng.random() < 0.3:
                del events[-1]["bp"]
    for tid, stack in stacks.items():
        for begin in reversed(stack):
            time += 1
            begin.update({"dur": time - begin["ts"]} if begin["ph"] == "X" else {})
            events += [at("E", time, tid, begin["name"])] * (begin["ph"] == "B")
    return events


@pytest.mark.parametrize("seed, steps, options", [*((seed, 600, "") for seed in range(6)), (6, 12_000, "--memory 1M")])
def test_random_profiles(sh, seed, steps, options):
    assert len(compare_events(sh, random_profile(random.Random(seed), steps), options).arrows) > steps // 10


def tidied(sh, path):
    """A copy in which the engine finds all the arrows: with no ids in quotes, and no end before its start."""
    events = json.loads(gzip.decompress(path.read_bytes()))["traceEvents"]
    for event in events:
        event.update({key: int(event[key]) for key in ("pid", "tid") if str(event.get(key)).isdigit()})
    events.sort(key=lambda event: event.get("ph") == "f")
    (sh.folder / "tidy.json").write_text(json.dumps({"traceEvents": events}))
    return sh.folder / "tidy.json"


@pytest.mark.parametrize("case, least", [
    ("rocprof-strings", 2), ("torch-alexnet", 139), ("torch-cpu-rank34", 0), ("torch-epoch-ns", 7000),
    ("torch-nccl", 4317), ("torch-rocm", 20), ("torch-two-ranks", 0)])
def test_the_corpus(sh, corpus, case, least):
    paths = sorted((corpus / "public/chrome" / case).glob("*.gz"))
    assert paths
    for path in paths:
        reference = tidied(sh, path) if case in ("rocprof-strings", "torch-alexnet") else None
        # The engine reads times through a double, whose steps are 256 ns in the time since 1970.
        given = compare(sh, path, reference, slack=512 if case == "torch-epoch-ns" else 2)
        assert len(given.arrows) >= least
        assert not reference or arrows(Loaded(path)) < arrows(given)
