"""shift, in every form."""

import json
import os

import pytest

EPOCH = 1_700_000_000 * 10 ** 9


def events(sh, source):
    rows = sh.rows(f"muster trace cat {source}")
    return [(int(row["rank"]), int(row["time"].replace(".", "")) - EPOCH) for row in rows]


@pytest.fixture
def run(sh):
    """Ranks 1 to 3, each with an event at 0, 1 and 2 seconds."""
    rows = [f"{1_700_000_000 + second},{rank},instant,tick" for rank in (1, 2, 3) for second in range(3)]
    sh("muster trace merge - -o run.mtr", stdin="\n".join(["time,rank,kind,name", *rows]))


@pytest.mark.parametrize("options, file, offset", [
    ("--by -250us", "", lambda rank, second: -250_000),
    ("--by 3=-1.5 --by 1-2=1ns --by 2=2ns", "", lambda rank, second: [1, 3, -1_500_000_000][rank - 1]),
    ("--drift 3=12ppm --drift 1=-2ppb", "", lambda rank, second: [-2, 0, 12_000][rank - 1] * second),
    ("--by 2=-3 --zero", "", lambda rank, second: 3 * 10 ** 9 * (rank != 2) - EPOCH),
    ("--offsets o", "0.001 -2e-3 0\n", lambda rank, second: [10 ** 6, -2 * 10 ** 6, 0][rank - 1]),
    ("--offsets o", "offset\r\n0,5\r\n0,25\r\n\r\n", lambda rank, second: [5 * 10 ** 8, 25 * 10 ** 7, 0][rank - 1]),
    ("--offsets o", "\ufeffClocks\r\nRank;Offset\r\n2;0,25\r\n", lambda rank, second: 25 * 10 ** 7 * (rank == 2)),
    ("--offsets o --by 1ns", "rank,at,offset\n2,1700000001.5,3us\n2,1700000000.5,1us\n3,,7ns\n",
     lambda rank, second: 1 + [0, 1000 * (second + 1), 7][rank - 1]),
])
def test_each_form_adds_what_it_says(sh, run, options, file, offset):
    (sh.folder / "o").write_text(file, newline="")
    sh(f"muster trace shift run.mtr {options} -o out.mtr")
    expected = [(rank, second * 10 ** 9 + offset(rank, second)) for rank in (1, 2, 3) for second in range(3)]
    assert events(sh, "out.mtr") == sorted(expected, key=lambda event: event[::-1])


def test_ls_shows_the_corrections(sh, run):
    report = sh("muster trace shift run.mtr --by 1s | muster trace shift - --drift 3=1ppm | muster trace ls --json -")
    assert [(made["rank"], made["least_ns"], made["most_ns"]) for made in json.loads(report)["corrections"]] == [
        (None, 10 ** 9, 10 ** 9), (3, 0, 2000)]


def test_offsets_never_reorder_a_rank(sh, run):
    result = sh.run("muster trace shift run.mtr --offsets - -o out.mtr",
                    stdin="rank,at,offset\n1,1700000000,0\n1,1700000001,-1.5\n")
    assert [time for rank, time in events(sh, "out.mtr") if rank == 1] == [0, 0, 5 * 10 ** 8]
    assert "held at their predecessor's time" in result.stderr


@pytest.mark.parametrize("ranks", ["", "0-2="])
def test_there_and_back_is_exact_at_epoch_times(sh, data, ranks):
    sh("muster trace shift {} --by 1700000000.123456789 -o a.mtr", data / "clog2/comms6/ranks")
    sh(f"muster trace shift a.mtr --by {ranks}0.000123457 --memory 64K -o b.mtr")
    sh.run("muster trace diff a.mtr b.mtr", status=1)
    sh(f"muster trace shift b.mtr --by {ranks}-0.000123457 | muster trace diff - a.mtr")


def test_a_constant_shift_of_a_log_keeps_its_blocks_and_its_index(sh):
    sh("mkdir logs && make-halo mtr 4 200000 logs && cp logs/*2* log.mtr")
    sh("muster trace shift log.mtr --by 2.5 -o later.mtr")
    before, after = ((sh.folder / name).read_bytes() for name in ("log.mtr", "later.mtr"))
    assert sum(before[at:at + 200] in after for at in range(0, len(before), 1000)) > 0.8 * len(before) / 1000
    for question in ("cat", "find --before end-1ms --states -n 9", "find --before start+20ms -n 50", "cat --salvage"):
        assert sh(f"muster trace {question} --relative later.mtr") == sh(f"muster trace {question} --relative log.mtr")
    starts = [json.loads(sh(f"muster trace ls --json {name}"))["start_ns"] for name in ("log.mtr", "later.mtr")]
    assert starts[1] - starts[0] == 2_500_000_000


@pytest.mark.parametrize("kind", ["mtr", "tsv", "csv", "jsonl", "clog2", "rlog", "alog"])
def test_in_place_keeps_the_format_and_the_permissions(sh, kind):
    table = "time,rank,kind,name\n1,0,enter,a\n2,0,leave,a\n1,1,enter,a\n2,1,leave,a\n"
    sh(f"muster trace merge - --to {kind} -o log && chmod 640 log && muster trace shift log --by 1=2 --in-place",
       stdin=table)
    assert [float(row["time"]) for row in sh.rows(f"muster trace cat log --from {kind} --name a")] == [1, 2, 3, 4]
    assert os.listdir(sh.folder) == ["log"] and (sh.folder / "log").stat().st_mode & 0o777 == 0o640


def test_in_place_changes_all_files_or_none(sh):
    sh("make-halo mtr 3 300 .")
    before = {path: path.read_bytes() for path in sh.folder.iterdir()}
    assert "overflows" in sh.fails("muster trace shift . --by 1 --by 2=9223372035.85477 --in-place")
    assert {path: path.read_bytes() for path in sh.folder.iterdir()} == before
    expected = sh("muster trace shift . --by 1=-1 --zero | muster trace cat -")
    sh("muster trace shift . --by 1=-1 --zero --in-place")
    assert sh("muster trace cat .") == expected


@pytest.mark.parametrize("options, file, words", [
    ("--by 8e9", "", "overflows"),
    ("--by 1=8e9", "", "overflows"),
    ("--by 0=1", "", "no rank 0"),
    ("--by fast", "", "'fast' is not a time"),
    ("--drift 1=12", "", "'12' is not a clock's drift"),
    ("", "", "give --by"),
    ("--by 1 --in-place", "", "does not go with -o"),
    ("--offsets o", "rank,offset\n1,0\n9,1\n", "o: line 3: the trace has no rank 9"),
    ("--offsets o", "rank,offset\n1,0\n1,1\n", "o: line 3: rank 1 has an offset already"),
    ("--offsets o", "rank,offset\n1,soon\n", "o: line 2: offset: 'soon'"),
    ("--offsets o", "rank,delta\n1,0\n", "lacks the column 'offset'"),
    ("--offsets o", "1 0.5\n2 0.25\n", "no header"),
    ("--offsets o", "1 2 3 4", "has 4 offsets"),
    ("--offsets o", "", "holds no offsets"),
])
def test_a_bad_shift_exits_2_and_says_why(sh, run, options, file, words):
    (sh.folder / "o").write_text(file)
    assert words in sh.fails(f"muster trace shift run.mtr {options} -o out.mtr")


@pytest.mark.parametrize("text, words", [("nan\n1\n2\n", "line 1"), ("0,5\n", "one offset or two"),
                                         ("0,5\n1.250\n", "thousands"),
                                         ("rank;offset\n1;1.250\n2;0,5\n", "thousands")])
def test_offsets_that_could_be_misread_are_refused(sh, run, text, words):
    (sh.folder / "o").write_text(text)
    assert words in sh.fails("muster trace shift run.mtr --offsets o -o out.mtr")


def test_tables_that_share_a_rank_pair_as_before(sh):
    for name, rows in dict(a="1,0,send,,1", b="2,0,send,,1", c="3,1,recv,,0\n4,1,recv,,0").items():
        (sh.folder / f"{name}.csv").write_text(f"time,rank,kind,name,peer\n{rows}\n")
    sh("muster trace shift ?.csv --by 1 --in-place")
    rows = sh.rows("muster trace cat ?.csv --messages")
    assert [(float(row["sent"]), float(row["received"])) for row in rows] == [(2, 4), (3, 5)]
