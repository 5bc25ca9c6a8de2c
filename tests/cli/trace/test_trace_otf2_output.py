"""Writing OTF2 archives."""

import json
import random

import pytest
from otf2_listing import pairs, records


def table(sh, rows):
    (sh.folder / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return "in.jsonl"


def event(time, rank, kind, **more):
    return dict(time=f"{time}ns", rank=rank, kind=kind, **more)


def convert(sh, source, options=""):
    """Checks that libotf2 accepts out.otf2, and that every column reads back."""
    notes = sh.run(f"muster trace merge {{}} -o out.otf2 --force {options}", source).stderr.splitlines()
    # In a short cut, one rank may end before another begins.
    assert [note for note in notes if "clocks may disagree" not in note] == []
    assert sh.run("otf2-print -Werror --silent out.otf2").stderr == ""
    assert "INVALID" not in sh("otf2-print -Werror -A out.otf2")
    assert sh("muster trace merge out.otf2 --to tsv") == sh("muster trace merge {} --to tsv", source)


@pytest.mark.parametrize("source", ["clog2/comms6/merged.clog2", "clog2/threads4/merged.clog2",
                                    "rlog/halo4/merged.rlog", "otf2/eztrace-halo8/eztrace_log.otf2"])
def test_other_formats_and_extracts_of_them_read_back(sh, data, source):
    sh("muster trace merge {} -o all.mtr", data / source)
    convert(sh, "all.mtr")
    listing = json.loads(sh("muster trace ls --json all.mtr"))
    assert json.loads(sh("muster trace ls --json out.otf2")) == listing | dict(format="otf2")
    middle = (listing["start_ns"] + listing["end_ns"]) // 2
    sh(f"muster trace extract all.mtr --rank 1,3 --since {middle}ns -o part.mtr")
    convert(sh, "part.mtr")


@pytest.mark.parametrize("start", [-5 * 10**18, -3, 0, 1_700_000_000_123_456_789])
def test_events_that_otf2_has_no_record_for_read_back(sh, start):
    nested = {"dims": [[1, 2], [], {"a": None}], "on": True, "no": None, "text": 'a"\0b', "real": 0.1, "big": 2**64 - 1,
              "low": -2**63, "muster:kind": 3, "": "x"}
    rows = [event(0, 0, "enter", name="a", thread=4_000_000_000, attrs=nested),
            event(0, 0, "enter", name="b\0c", thread=4_000_000_000),
            event(0, 0, "leave", name="a", thread=4_000_000_000),
            event(0, 3, "leave", name="stray", thread=7, attrs={f"k{n}": n for n in range(1500)}),
            event(0, 3, "instant", name="", attrs={"long": "x" * 400_000}),
            event(0, 3, "flow", name="ac2g", value=2**64 - 1, tag=0),
            event(0, 0, "flow", name="ac2g", value=5, tag=2, attrs={"bp": "e"}),
            *(event(0, 0, "counter", name="memory", value=value) for value in (-1, 2**64 - 1, 0.25)),
            event(0, 0, "send"), event(0, 0, "send", peer=5), event(0, 3, "recv", peer=0, comm="row", tag=1),
            event(0, 0, "collective", name="mine"), event(0, 0, "collective", name="sum", op="reduce", peer=3)]
    convert(sh, table(sh, [row | dict(time=f"{start + place}ns") for place, row in enumerate(rows)]))
    assert min(record[2] for record in records(sh, "out.otf2")) == max(start, 0)


def test_no_events_and_far_ranks(sh):
    convert(sh, table(sh, [event(1, 2_000_000_000, "send", peer=7, tag=0), event(2, 7, "instant", name="x")]))
    sh("muster trace extract in.jsonl --since 1 -o none.mtr")
    convert(sh, "none.mtr")


def test_collectives_begin_before_the_events_within_them(sh):
    convert(sh, table(sh, [event(2, 0, "enter", name="a"), event(3, 0, "instant", name="x"),
                           event(5, 0, "collective", name="MPI_Barrier", begin="2ns"),
                           event(8, 0, "collective", name="MPI_Barrier", begin="4ns")]))
    assert [(name, tick) for name, _, tick, _ in records(sh, "out.otf2")] == [
        ("ENTER", 2), ("MPI_COLLECTIVE_BEGIN", 2), ("PARAMETER_STRING", 3), ("MPI_COLLECTIVE_END", 5),
        ("MPI_COLLECTIVE_BEGIN", 5), ("MPI_COLLECTIVE_END", 8)]


def test_a_collective_begins_within_its_call(sh):
    convert(sh, table(sh, [event(5, 0, "enter", name="MPI_Barrier"),
                           event(8, 0, "collective", name="MPI_Barrier", begin="4ns")]))
    assert [(name, tick) for name, _, tick, _ in records(sh, "out.otf2")] == [
        ("ENTER", 5), ("MPI_COLLECTIVE_BEGIN", 5), ("MPI_COLLECTIVE_END", 8)]


@pytest.mark.parametrize("attrs", [{}, {"received": 7}])
def test_a_non_blocking_collective_without_its_request_gets_one(sh, attrs):
    convert(sh, table(sh, [event(8, 0, "collective", name="MPI_Igatherv", begin="4ns", bytes=3, attrs=attrs)]))
    (posted, _, _, request), (completed, _, _, rest) = records(sh, "out.otf2")
    assert (posted, completed) == ("NON_BLOCKING_COLLECTIVE_REQUEST", "NON_BLOCKING_COLLECTIVE_COMPLETE")
    assert "Operation: GATHERV" in rest and rest.endswith(request.strip())


def test_a_collective_that_some_rank_lacks_does_not_shift_the_others(sh):
    convert(sh, table(sh, [event(time, rank, "collective", name="MPI_Barrier", seq=seq, bytes=seq)
                           for time, rank, seq in [(1, 0, 4), (2, 0, 5), (3, 1, 5)]]))
    assert [tick for name, _, tick, _ in records(sh, "out.otf2") if name == "MPI_COLLECTIVE_END"] == [2, 3]


def check_pairs(sh, source):
    """Each message has a size of its own, so a wrong pair shows."""
    convert(sh, source)
    sizes = sorted(int(row["bytes"]) for row in sh.rows("muster trace cat --messages {}", source))
    assert pairs(sh, "out.otf2") == [(size, size) for size in sizes]
    return sizes


@pytest.mark.parametrize("seed", range(4))
def test_any_reader_pairs_messages_that_were_cut_or_received_out_of_order(sh, seed):
    chance = random.Random(seed)
    rows = []
    for size in range(200):
        both = dict(tag=size % 2, seq=size // 2, bytes=size, comm="world")
        arrival = 1000 * (size + chance.randrange(20)) + size
        rows += [event(1000 * size, 0, "send", peer=2, thread=chance.randrange(2), **both),
                 event(arrival, 2, "recv", peer=0, thread=chance.randrange(2), **both)]
    assert len(check_pairs(sh, table(sh, rows))) == 200
    sh("muster trace extract in.jsonl --since 50us --until 150us -o part.mtr")
    assert 70 < len(check_pairs(sh, "part.mtr")) < 100


@pytest.mark.parametrize("choice", ["", "--since 2ns", "--since 4ns", "--since 11ns", "--until 33ns",
                                    "--kind send,recv"])
def test_any_reader_pairs_messages_whose_requests_were_cut(sh, choice):
    sh(f"odd-otf2 && muster trace extract traces.otf2 {choice} -o part.mtr")
    convert(sh, "part.mtr")
    sh("muster trace extract part.mtr --rank 0,1 -o two.mtr")
    assert len(check_pairs(sh, "two.mtr")) >= 4


def test_a_small_budget_loses_no_string(sh):
    rows = [event(n, n % 50, "instant", name="x", attrs={"text": f"{n % 9000:0200}"}) for n in range(30000)]
    convert(sh, table(sh, rows), "--memory 16M")


def test_a_full_disk_leaves_nothing(sh):
    # libotf2 writes 4 MiB at a time, and the rest when it closes a file. This one has some 4.8 MB.
    sh("(echo time,rank,kind,name; seq -f %.0fns,0,enter,a 400000) | muster trace merge - -o in.mtr")
    for limit in (1000, 4096, 4500):
        assert "out.otf2: cannot write" in sh.fails(f"ulimit -f {limit}; muster trace merge in.mtr -o out.otf2")
    source = table(sh, [event(1, 0, "instant", name="x" * 2000)])
    assert "out.otf2: cannot write" in sh.fails(f"ulimit -f 1; muster trace merge {source} -o out.otf2")


def test_force_replaces_only_parts_of_an_archive(sh):
    source = table(sh, [event(1, rank, "instant", name="x") for rank in range(3)])
    sh(f"muster trace merge {source} -o out.otf2 && rm out.otf2")
    assert "out: already exists" in sh.fails(f"muster trace merge {source} -o out.otf2")
    sh(f"muster trace merge {table(sh, [event(1, 0, 'instant', name='x')])} -o out.otf2 --force")
    assert sorted(path.name for path in (sh.folder / "out").iterdir()) == ["0.def", "0.evt"]
    sh("touch out/notes.txt program; echo EXPORTS > module.def")
    for name in ("out", "program", "module"):
        assert "is in the way" in sh.fails(f"muster trace merge {source} -o {name}.otf2 --force")
    assert "must end in .otf2" in sh.fails(f"muster trace merge {source} -o other --to otf2")
