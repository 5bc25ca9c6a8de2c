"""trace extract --every."""

import pytest

TABLE = """time,rank,kind,name
10,0,enter,long
11,0,enter,short
12,0,leave,short
12.5,1,instant,tick
15,0,leave,long
19,1,instant,tock
"""


def rows_of(sh, name):
    return [(float(row["time"]), row["kind"], row["name"]) for row in sh.rows(f"muster trace cat {name}")]


@pytest.mark.parametrize("ending", ["mtr", "json", "otf2"])
def test_each_piece_stands_alone(sh, ending):
    sh(f"muster trace extract - --every 2s -o 'part-%02n.{ending}'", stdin=TABLE)
    assert {path.stem: rows_of(sh, path.name) for path in sh.folder.glob(f"*.{ending}")} == {
        "part-00": [(10, "enter", "long"), (11, "enter", "short"), (12, "leave", "short"), (12, "leave", "long")],
        "part-01": [(12, "enter", "long"), (12.5, "instant", "tick"), (14, "leave", "long")],
        "part-02": [(14, "enter", "long"), (15, "leave", "long")],
        "part-04": [(19, "instant", "tock")]}


def test_the_filter_applies_and_the_pieces_count_from_its_start(sh):
    sh("muster trace extract - --since 11.5 --until 14 --rank 0 --name long --every 2 -o %n.mtr", stdin=TABLE)
    assert [rows_of(sh, path.name) for path in sorted(sh.folder.iterdir())] == [
        [(11.5, "enter", "long"), (13.5, "leave", "long")], [(13.5, "enter", "long"), (14, "leave", "long")]]


def test_the_pieces_together_have_every_message(sh):
    sh("mkdir logs && make-halo mtr 5 20000 logs && muster trace extract logs --every 1ms -o %n.mtr")
    assert len(list(sh.folder.glob("*.mtr"))) > 3
    assert sh("muster trace cat *.mtr --messages") == sh("muster trace cat logs --messages")


def test_years_without_events_get_no_files(sh):
    table = "time,rank,kind,name\n0,0,instant,stray\n90000001,0,enter,a\n90000025,0,leave,a\n99000000,1,instant,b\n"
    sh("muster trace extract - --every 10s -o %n.mtr", stdin=table)
    assert sorted(int(path.stem) for path in sh.folder.iterdir()) == [0, 9000000, 9000001, 9000002, 9900000]


@pytest.mark.parametrize("options, words", [("--every 1 -o one.mtr", "%n"), ("--every 0 -o %n.mtr", "'0'"),
                                            ("--every 1ns -o %n.mtr", "more than 100000")])
def test_a_bad_wish(sh, options, words):
    (sh.folder / "in.csv").write_text(TABLE)
    assert words in sh.fails(f"muster trace extract in.csv {options}")
