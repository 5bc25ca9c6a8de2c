"""find, extract, stats, diff and the filters of cat, on a trace small enough to work out by hand."""

import json
import re

import pytest

TABLE = """\
time,rank,kind,name,peer,tag,bytes
1,0,enter,main
2,0,enter,work
3,0,send,,1,7,100
4,0,leave,work
5,0,send,,1,7,200
6,0,send,,1,9,1
9,0,leave,main
1,1,enter,main
2,1,send,,0,1,8
4,1,enter,wait
7,1,recv,,0,7,100
8,1,recv,,0,7,200
8,1,leave,wait
1.5,0,recv,,1,1,8
10,2,instant,done
"""


@pytest.fixture(params=["run.mtr", "run.csv", "- < run.mtr"])
def ask(sh, request):
    """Runs a command on the trace, and gives its rows' cells with the zeros of times left out."""
    (sh.folder / "run.csv").write_text(TABLE)
    sh("muster trace merge run.csv -o run.mtr")
    source = request.param.replace("- < run.mtr", "- < <(cat run.mtr)")

    def rows(line, columns, status=0):
        text = sh(f"muster trace {line} --no-header --columns {columns} {source}", status=status)
        return [re.sub(r"\.?0+\b(?<=\.\d{9})", "", row).replace("\t", " ") for row in text.splitlines()]
    return rows


def test_find_at_gives_the_open_states_outermost_first(ask):
    assert ask("find --at 2", "rank,name,time") == ["0 main 1", "0 work 2", "1 main 1"]
    assert ask("find --at start+3s", "rank,name") == ["0 main", "1 main", "1 wait"]
    assert ask("find --at 4 --states", "name,start,end,depth") == ["main 1 9 0", "main 1 10 0", "wait 4 8 1"]
    assert ask("find --at 4 --depth 1 --relative", "name,time") == ["wait 3"]
    assert ask("find --at end", "rank,name") == ["1 main"]
    assert ask("find --at 5.5 --messages", "sent,received") == ["3 7", "5 8"]
    assert ask("find --at 999ms", "name", status=1) == ask("find --at end+1ns", "name", status=1) == []


def test_find_before_is_strict_and_after_is_not(ask):
    assert ask("find --before 4 -n 2", "time,kind") == ["2 send", "3 send"]
    assert ask("find --after 4 -n 2", "rank,kind") == ["0 leave", "1 enter"]
    assert ask("find --before end+1ns --each-rank", "rank,time") == ["0 9", "1 8", "2 10"]
    assert ask("find --after 1.1 --states --min-duration 3s", "name,duration") == ["wait 4"]
    assert ask("find --before 8 --messages", "sent,received,bytes") == ["3 7 100"]
    assert ask("find --before start", "time", status=1) == []


def test_cat_filters(ask):
    assert ask("cat --since 4 --until 6", "time,rank") == ["4 0", "4 1", "5 0"]
    assert ask("cat --rank 1-2 --kind recv,Instant", "time") == ["7", "8", "10"]
    assert ask("cat --name 'w*' --name done --kind enter,instant", "name") == ["work", "wait", "done"]
    assert ask("cat --since 4 --until 4", "time") == []
    assert ask("cat --states --since 4 --until 5", "name,start,end") == ["main 1 9", "main 1 10", "wait 4 8"]
    assert ask("cat --messages", "sent,received,sender,tag") == ["2 1.5 1 1", "3 7 0 7", "5 8 0 7"]
    assert ask("cat --messages --since 7.5", "sent,received") == ["5 8"]


def test_an_extract_clips_states_and_still_pairs_messages(sh, ask):
    for name in ("part.mtr", "part.csv"):
        sh(f"muster trace extract run.mtr --since 4 --until 8.5 -o {name}")
        states = sh.rows(f"muster trace cat --states {name}")
        assert [(row["name"], float(row["start"]), float(row["end"])) for row in states] == [
            ("main", 4, 8.5), ("main", 4, 8.5), ("wait", 4, 8)]
        pairs = sh.rows(f"muster trace cat --messages {name}")
        assert [(float(row["sent"]), float(row["received"])) for row in pairs] == [(5, 8)]
    assert json.loads(sh("muster trace extract run.mtr --rank 0,2 | muster trace ls --json -"))["ranks"] == 2


def test_stats(sh, ask):
    assert ask("stats", "name,calls,inclusive,exclusive,imbalance,busiest,events") == [
        "main 2 17 11 1.636 0 0", "wait 1 4 4 3.000 1 0", "work 1 2 2 3.000 0 0", "done 0 0 0   1"]
    assert ask("stats --name main --since 3 --until 5", "name,inclusive,exclusive") == ["main 4 2"]
    assert ask("stats --by rank", "rank,time,sent,bytes_received,unmatched,backward") == [
        "0 8 3 8 1 1", "1 9 1 300 0 0", "2 0 0 0 0 0"]
    assert ask("stats --by pair", "sender,receiver,messages,bytes,unmatched") == ["0 1 3 301 1", "1 0 1 8 0"]
    result = sh.run("muster trace stats run.mtr --json")
    report = json.loads(result.stdout)
    assert [report[key] for key in ("events", "messages", "unmatched", "backward", "unclosed")] == [15, 3, 1, 1, 1]
    assert report["names"][0]["exclusive_ns"] == 11 * 10 ** 9
    assert "received before they were sent: 1" in result.stderr


def test_diff_names_the_first_row_and_column_that_differ(sh, ask):
    assert sh("muster trace diff run.mtr run.csv") == ""
    sh("for r in 0 1 2; do muster trace extract run.mtr --rank $r -o r$r.mtr; done")
    sh("muster trace diff r?.mtr --with run.csv && muster trace diff run.csv --with r?.mtr")
    result = sh.run("sed s/7,200$/7,201/ run.csv | muster trace diff run.mtr - --columns side,bytes", status=1)
    assert result.stdout == "side\tbytes\nA\t200\nB\t201\n"
    assert "row 9 is the first that differs, in bytes" in result.stderr
    assert "B ends after 14 rows" in sh.run("muster trace diff run.mtr --with r0.mtr r1.mtr", status=1).stderr
    assert "--with" in sh.fails("muster trace diff r?.mtr")


@pytest.mark.parametrize("line, words", [
    ("find --at 1 --rank 3", "no rank 3"),
    ("cat --rank 0-8", "no rank 8"),
    ("cat --rank -1", "'-1'"),
    ("find --at 1,5", "'1,5' is not a time"),
    ("find --at start+", "'start+' is not a time"),
    ("cat --since 1e30", "'1e30' is not a time"),
    ("cat --since 5 --until 4", "--until 4 lies before --since 5"),
    ("cat --kind sent", "'sent' is not a kind"),
    ("find", "give one of"),
    ("find --at 1 --before 2", "give one of"),
    ("cat --states --messages", "does not go with"),
])
def test_a_bad_question_exits_2_and_names_the_value(sh, line, words):
    (sh.folder / "run.csv").write_text(TABLE)
    assert words in sh.fails(f"muster trace {line} run.csv")


def test_a_time_outside_the_trace_draws_a_hint(sh):
    assert "start+" in sh.run("muster trace find - --at 0.5", stdin=TABLE, status=1).stderr


def bytes_read(sh, line):
    def total(command):
        return int(re.search(r"rchar: (\d+)", sh(f"{command} > /dev/null; cat /proc/$$/io; true"))[1])
    return total(line) - total("muster --version")


def test_what_find_reads_does_not_grow_with_the_trace(sh):
    """Rank 16 enters a state before all else, and is silent until it leaves it after all else."""
    (sh.folder / "sleeper.csv").write_text("time,rank,kind,name\n-1,16,enter,sleep\n2000000000,16,leave,sleep\n")
    reads = {}
    for events in (400_000, 4_000_000):
        sh(f"mkdir {events} && make-halo mtr 16 {events} {events}")
        sh(f"muster trace merge {events} sleeper.csv -o {events}.mtr")
        end = json.loads(sh(f"muster trace ls --json {events}"))["end_ns"]
        late = f"{end - 100_000}ns"
        for question in (f"--at {late}", f"--at {late} --states", f"--before {late} -n 5", f"--after {late} --messages",
                         f"--before {late} --rank 16", "--after 0 --rank 16", f"--before {late} --each-rank"):
            reads.setdefault(question.replace(late, "T"), []).append(
                bytes_read(sh, f"muster trace find {events}.mtr {question}"))
    size = (sh.folder / "4000000.mtr").stat().st_size
    for question, (small, large) in reads.items():
        assert 0 < large < min(2 * small, size / 5), (question, small, large, size)


@pytest.mark.parametrize("sends, receives", [(3, 2), (2, 3), (1, 0), (3, 3)])
def test_what_a_killed_run_left_open_finds_no_partner_in_the_next(sh, sends, receives):
    for run, counts in enumerate([(sends, receives), (3, 3), (3, 3)]):
        rows = [f"{10 * run + 2 * n + rank},{rank},{kind},,{1 - rank}\n"
                for rank, kind in enumerate(["send", "recv"]) for n in range(counts[rank])]
        sh(f"muster trace merge - -o run{run}.mtr", stdin="time,rank,kind,name,peer\n" + "".join(rows))
    sh("muster trace merge run?.mtr -o all.mtr && muster trace merge run[01].mtr -o two.mtr")
    expected = [(sent, sent + 1) for sent in [0, 2, 4][:min(sends, receives)] + [10, 12, 14, 20, 22, 24]]
    for inputs in ("run?.mtr", "all.mtr", "two.mtr run2.mtr"):
        for since in (0, 12):
            rows = sh.rows(f"muster trace cat {inputs} --messages --since {since}")
            assert [(float(row["sent"]), float(row["received"])) for row in rows] == [
                pair for pair in expected if pair[1] >= since]
        pair, = sh.rows(f"muster trace stats {inputs} --by pair")
        assert (int(pair["unmatched"]), int(pair["backward"])) == (abs(sends - receives), 0)


def test_diff_gives_a_rank_to_one_side(sh):
    for rank in 0, 3:
        (sh.folder / f"{rank}.csv").write_text(f"time,rank,kind,name\n1,{rank},instant,a\n")
    sh("muster trace diff 0.csv 3.csv", status=1)
    assert sh("muster trace diff 0.csv 3.csv --as-rank 0.csv=3") == ""
    assert "not an input" in sh.fails("muster trace diff 0.csv 3.csv --as-rank other.csv=3")
