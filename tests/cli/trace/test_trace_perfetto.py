"""What Perfetto's own engine makes of our two outputs for it."""

import collections
import json
import random

import pytest

from clog2_listing import nanoseconds
from perfetto_engine import Loaded

both = pytest.mark.parametrize("ending", ["pftrace", "json"])
US = 1000


def convert(sh, rows, ending="pftrace", options=""):
    (sh.folder / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    sh(f"muster trace merge in.jsonl -o out.{ending} {options} {'--verify' * (ending == 'json')}")
    trace = Loaded(sh.folder / f"out.{ending}")
    assert trace.complaints == {}
    return trace


def event(microseconds, kind, name="", rank=0, **cells):
    return dict(time=f"{microseconds}us", kind=kind, name=name, rank=rank, **cells)


def named_arrows(trace):
    return sorted((source.name, target.name) for source, target in trace.arrows)


@both
def test_a_job_has_its_ranks_states_and_arrows(sh, ending):
    sh(f"mkdir logs && make-halo mtr 12 6000 logs && muster trace merge logs -o out.{ending}")
    trace = Loaded(sh.folder / f"out.{ending}")
    names = [name for name, in trace.query("select name from process where pid > 0 order by pid")]
    assert [int(name.split()[1]) for name in names] == list(range(12)) and (ending == "json" or names == sorted(names))
    states = sh.rows("muster trace cat logs --states")
    base = min(nanoseconds(row["start"]) for row in states) - min(piece.start for piece in trace.slices)
    assert base == 0 or ending == "json"

    def assert_same(found, expected):
        """But for two last numbers, which the engine cuts to whole nanoseconds after a double has held them."""
        assert len(expected) > 100
        for one, other in zip(sorted(found), sorted(expected), strict=True):
            assert one == pytest.approx(other, abs=int(ending == "json"))

    assert_same([(names.index(s.process), s.name, base + s.start, s.duration) for s in trace.slices if s.duration],
                [(int(row["rank"]), row["name"], nanoseconds(row["start"]), nanoseconds(row["duration"]))
                 for row in states if row["start"] != row["end"]])
    assert_same([(names.index(a.process), names.index(b.process), base + a.start, base + b.start)
                 for a, b in trace.arrows],
                [(int(row["sender"]), int(row["receiver"]), nanoseconds(row["sent"]), nanoseconds(row["received"]))
                 for row in sh.rows("muster trace cat logs --messages")
                 if nanoseconds(row["sent"]) <= nanoseconds(row["received"])])


@both
@pytest.mark.parametrize("seed", range(4))
def test_states_that_do_not_nest_keep_their_times(sh, seed, ending):
    rng, opened, expected, time = random.Random(seed), {}, [], 0
    rows = [event(0, "counter", "origin", value=0)]
    for number in range(400):
        time += rng.choice([0, 1, 5] if seed % 2 else [1, 5])
        if opened and rng.random() < 0.5:
            name = rng.choice([*opened, *[list(opened)[-1]] * 9])
            expected.append((name, opened[name] * US, (time - opened.pop(name)) * US))
            rows.append(event(time, "leave", name))
        else:
            opened[f"s{number}"] = time
            rows.append(event(time, "enter", f"s{number}"))
    found = {piece.name: (piece.start, piece.duration) for piece in convert(sh, rows, ending).slices}
    for name, start in opened.items():
        assert found.pop(name) in [(start * US, -1), *[(start * US, (time - start) * US)] * (ending == "json")]
    assert sorted((name, *span) for name, span in found.items()) == sorted(expected)


@both
def test_the_arguments_of_both_ends_of_a_state(sh, ending):
    attributes = {"n": -3, "x": 0.5, "text": "ü\"", "deep": {"list": [1, "two"]}}
    trace = convert(sh, [event(0, "enter", "a", attrs=attributes), event(1, "leave", "a", attrs={"done": 7}),
                         event(2, "leave", "stray")], ending)
    assert [(piece.name, piece.duration) for piece in trace.slices] == [("a", US), ("stray", 0)]
    assert trace.arguments(trace.slices[0]) == {"n": -3, "x": 0.5, "text": "ü\"", "deep.list[0]": 1,
                                                "deep.list[1]": "two", "done": 7}


@both
def test_a_flow_belongs_to_the_state_around_it(sh, ending):
    def flow(time, phase, number, thread):
        return event(time, "flow", "go", value=number, tag=phase, thread=thread)

    def state(name, start, end, thread):
        return [event(start, "enter", name, thread=thread), event(end, "leave", name, thread=thread)]

    rows = [*state("parent", 0, 20, 0), *state("child", 1, 2, 0), flow(5, 0, 1, 0), event(6, "instant", "tick"),
            flow(7, 0, 2, 0), flow(20, 0, 3, 3),
            *state("crossed", 0, 10, 1), flow(8, 1, 1, 1), *state("crossing", 9, 30, 1), flow(12, 2, 1, 1),
            event(0, "enter", "unclosed", thread=2), flow(15, 2, 2, 2), flow(20, 2, 3, 2)]
    trace = convert(sh, sorted(rows, key=lambda row: int(row["time"][:-2])), ending)
    assert named_arrows(trace) == [("crossed", "crossing"), ("go", "unclosed"), ("parent", "crossed"),
                                   ("parent", "unclosed")]


def test_an_id_that_has_ended_can_start_again(sh):
    rows = [row for step in range(3) for row in (
        event(step, "enter", f"s{step}", thread=step), event(step, "flow", value=7, tag=2, thread=step),
        event(step, "flow", value=7, tag=0, thread=step), event(step + 5, "leave", f"s{step}", thread=step))]
    assert named_arrows(convert(sh, rows[:1] + rows[2:])) == [("s0", "s1"), ("s1", "s2")]


@both
@pytest.mark.parametrize("count, options", [(40, ""), (6000, "--memory 1M")])
def test_messages_that_take_no_time_are_arrows(sh, ending, count, options):
    rng, rows, expected = random.Random(count), [], []
    for number in range(count):
        sender, receiver = rng.sample(range(5), 2)
        time = number * 3 // count
        rows += [event(time, "send", rank=sender, peer=receiver, tag=0), event(time, "enter", "wait", rank=receiver),
                 event(time, "recv", rank=receiver, peer=sender, tag=0), event(time, "leave", "wait", rank=receiver)]
        expected.append(("send", f"rank {sender}", "recv", f"rank {receiver}", time * US))
    arrows = convert(sh, rows, ending, options).arrows
    assert sorted((a.name, a.process, b.name, b.process, b.start) for a, b in arrows) == sorted(expected)


@both
def test_a_collective_is_counted_once(sh, ending):
    trace = convert(sh, [event(0, "enter", "MPI_Bcast"), event(1, "collective", "MPI_Bcast", peer=0, comm="world"),
                         event(1, "leave", "MPI_Bcast"), event(2, "collective", "MPI_Barrier", comm="world")], ending)
    assert trace.query("select name, count(*) from slice group by name") == [
        ("MPI_Barrier", 1), ("MPI_Bcast", 1), ("collective", 1)]
    assert trace.arguments(trace.slices[1])["name"] == "MPI_Bcast"


@both
def test_a_counter_names_its_thread_only_if_others_set_it_too(sh, ending):
    trace = convert(sh, [event(0, "counter", "cycles", value=-2), event(1, "counter", "cycles", thread=1, value=2.5),
                         event(2, "counter", "heap", thread=1, value=3),
                         event(3, "counter", "cycles", value=4)], ending)
    series = collections.defaultdict(list)
    for sample in trace.samples:
        series[sample.name.removesuffix(" value")].append((sample.time, sample.value))
    assert series == {"cycles": [(0, -2), (3 * US, 4)], "heap": [(2 * US, 3)],
                      "cycles id: 1" if ending == "json" else "cycles (thread 1)": [(US, 2.5)]}


def test_times_before_zero_count_from_the_first(sh):
    trace = convert(sh, [event(-10, "instant", "a"), event(5, "instant", "b")])
    assert [piece.start for piece in trace.slices] == [0, 15 * US]


def test_a_counter_that_does_not_fit_needs_lossy(sh):
    rows = [event(0, "counter", "big", value=2 ** 64 - 1)]
    (sh.folder / "in.jsonl").write_text(json.dumps(rows[0]))
    assert "2^63" in sh.fails("muster trace merge in.jsonl -o out.pftrace")
    assert convert(sh, rows, options="--lossy").samples[0].value == 2.0 ** 64
