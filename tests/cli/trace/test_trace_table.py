"""The event table as an input."""

import csv
import json
import random

import pytest

NAMES = ['"a""b"', '"open', '"shut"',
         "tab\there", "two\nlines", 'say "x", y; z', "Größe 温度", "back\\slash\\n", "=1+1", "'=2", " padded ", "\x1b[2J"]


@pytest.fixture
def odd(sh):
    """Every kind of event and of attribute, under awkward names."""
    attrs = {"s": "".join(NAMES), "i": -2 ** 63, "u": 2 ** 64 - 1, "f": 0.1, "big": 1e300,
             "deep": {"list": [1, None, True, [], {}]}}
    rows = [{"kind": "instant", "name": name, "attrs": attrs} for name in NAMES]
    rows += [{"kind": "counter", "name": "c", "value": value} for value in (-5, 2 ** 64 - 1, 0.1, "NaN", "-Infinity")]
    rows += [{"kind": "flow", "name": "f", "value": 2 ** 64 - 1, "tag": 2},
             {"kind": "send", "peer": 0, "tag": 0, "bytes": 2 ** 40, "comm": "world"}, {"kind": "recv"},
             {"kind": "collective", "name": "MPI_Bcast", "peer": 1, "comm": "a,b", "thread": 9}]
    lines = (json.dumps({"time": f"1700000000.{at:09}", "rank": 1, **row}) for at, row in enumerate(rows))
    sh("muster trace merge - -o odd.mtr", stdin="\n".join(lines))
    return rows


def test_json_lines_come_back_as_they_went_in(sh, odd):
    rows = [json.loads(line) for line in sh("muster trace cat odd.mtr --to jsonl").splitlines()]
    assert [{key: row[key] for key in given} for row, given in zip(rows, odd, strict=True)] == odd


@pytest.mark.parametrize("style", ["tsv", "csv", "jsonl"])
def test_cat_then_merge_gives_an_equal_trace(sh, odd, data, style):
    for source in ("odd.mtr", data / "clog2/comms6/ranks"):
        sh(f"muster trace cat {source} --to {style} | muster trace merge - -fo again.mtr")
        sh(f"muster trace diff {source} again.mtr")


def test_a_log_that_a_program_printed_needs_four_columns(sh):
    text = ("Run 12\r\n\r\nKind;Time;Rank;Name;Step;Bytes\r\nExit;2,5;1;solve;007;\r\n;;;;\r\n"
            "BEGIN;1,25;1;solve;3;1.024\r\nsend;2;1.0;;;1.024\r\n")
    rows = sh.rows("muster trace cat - --columns time,kind,bytes,attrs", stdin=text.replace(";3;1.024", ";3;"))
    assert [list(row.values()) for row in rows] == [
        ["1.250000000", "enter", "", '{"step":3}'], ["2.000000000", "send", "1024", ""],
        ["2.500000000", "leave", "", '{"step":"007"}']]


def test_what_python_writes_is_read(sh):
    names = ["tab\there", "two\nlines", 'say "x"']
    with open(sh.folder / "log.tsv", "w") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows(
            [["time", "rank", "kind", "name", "attrs"],
             *(["\u22121", "1.0E+01", "enter", name, '{"a":1}'] for name in names)])
    (sh.folder / "log.jsonl").write_text(json.dumps({"time": 0, "rank": 0, "kind": "counter", "value": float("inf")}))
    rows = [json.loads(line) for line in sh("muster trace cat log.tsv log.jsonl --to jsonl").splitlines()]
    assert [(row["time"], row["rank"], row["name"], row["attrs"]) for row in rows[:3]] == [
        ("-1.000000000", 10, name, {"a": 1}) for name in names]
    assert rows[3]["value"] == "Infinity"


def test_unsorted_rows_are_sorted_within_a_tiny_budget_and_ties_keep_their_order(sh):
    generator = random.Random(3)
    rows = [(generator.randrange(500), generator.randrange(9), number) for number in range(60_000)]
    text = "time\trank\tkind\tname\tvalue\n" + "".join(
        f"{t}\t{rank}\tcounter\tn\t{number}\n" for t, rank, number in rows)
    found = sh("muster trace cat - --memory 256K --columns value --no-header", stdin=text)
    assert list(map(int, found.split())) == [number for _, _, number in sorted(rows)]


@pytest.mark.parametrize("row, words", [
    ("soon,0,instant,a", "time: 'soon'"),
    ("1.7e+09,0,instant,a", "has lost its digits"),
    ('"1,234",0,instant,a', "thousands or for decimals"),
    ("1,-1,instant,a", "rank: '-1'"),
    ("1,0,jump,a", "kind: 'jump'"),
    ("1,0,counter,a,many", "value: 'many'"),
    ("1,0,instant,a,,{oops}", "attrs: is no valid JSON"),
    ("1,0,instant,a,,{} {}", "attrs: "),
    ("1,0,instant,a,,,extra", "has 7 cells"),
])
def test_a_bad_row_is_named_by_file_and_line(sh, row, words):
    (sh.folder / "log.csv").write_text(f"time,rank,kind,name,value,attrs\n0,0,instant,fine\n{row}\n")
    message = sh.fails("muster trace merge log.csv -o out.mtr")
    assert "log.csv: line 3: " in message and words in message


def test_salvage_leaves_out_bad_rows_and_exits_1(sh):
    text = '{"time":1,"rank":0,"kind":"instant","name":"a"}\r\n\r\n{"time":2,"rank":0,"kind":"ins'
    assert "line 3" in sh.run("muster trace cat -", stdin=text, status=2).stderr
    assert [row["name"] for row in sh.rows("muster trace cat - --salvage", stdin=text, status=1)] == ["a"]


def test_two_logs_of_one_rank_are_an_error_until_one_is_given_another(sh):
    for name in "ab":
        (sh.folder / name).write_text(f"time,rank,kind,name\n1,0,enter,{name}\n2,0,leave,{name}\n")
    assert "--as-rank" in sh.fails("muster trace cat a b")
    rows = sh.rows("muster trace find a b --as-rank ./a=5 --at 1")
    assert [(row["rank"], row["name"]) for row in rows] == [("0", "b"), ("5", "a")]
    assert "'c' is not an input" in sh.fails("muster trace cat a b --as-rank c=5")


def test_a_point_among_decimal_commas_is_refused(sh):
    (sh.folder / "t.csv").write_text("time;rank;kind;name\n999,5;0;instant;a\n1.234;0;instant;b\n")
    assert "line 3" in sh.fails("muster trace cat t.csv")


def test_a_table_that_is_cut_within_a_row_is_damaged(sh):
    (sh.folder / "t.csv").write_text("time,rank,kind,name,peer,bytes\n1,0,send,,12,8\n2,0,send,,1")
    assert "line 3: is cut off" in sh.fails("muster trace cat t.csv")
    assert [row["peer"] for row in sh.rows("muster trace cat t.csv --salvage", status=1)] == ["12"]


def test_json_lines_may_have_titles_and_comments(sh):
    rows = '{"time":1.5,"rank":0,"kind":"instant","name":"a"}\n# 2\n{"time":2,"rank":0,"kind":"instant","name":"b"}\n'
    found = sh.rows("muster trace cat -", stdin="// run 7\n\n" + rows)
    assert [(row["time"], row["name"]) for row in found] == [("1.500000000", "a"), ("2.000000000", "b")]


def test_a_table_may_stand_in_a_markdown_fence(sh):
    for text in ["time,rank,kind,name\n1.5,0,instant,a\n", '{"time":1.5,"rank":0,"kind":"instant","name":"a"}\n']:
        found = sh.rows("muster trace cat -", stdin=f"```text\n{text}```\n")
        assert [(row["time"], row["name"]) for row in found] == [("1.500000000", "a")]


def test_a_cell_that_only_looks_like_a_number_stays_text(sh):
    cells = {"3.10": "3.10", "3.1": 3.1, "1234e56": "1234e56", "-007": "-007", "-7": -7, "inf": "inf",
             "12345678901234567.25": "12345678901234567.25", str(2 ** 64 - 1): 2 ** 64 - 1}
    table = "time,rank,kind,name,extra\n" + "".join(f"1,0,instant,a,{cell}\n" for cell in cells)
    lines = sh("muster trace cat - --to jsonl", stdin=table).splitlines()
    assert [json.loads(line)["attrs"]["extra"] for line in lines] == list(cells.values())
