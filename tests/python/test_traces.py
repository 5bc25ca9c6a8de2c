"""Trace rows against what the commands print."""

import collections
import io
import json
import pickle

import muster
import pandas
import pytest
from conftest import DATA, peer

EZTRACE = DATA / "otf2/eztrace-halo8/eztrace_log.otf2"
TIMES = "time", "start", "end", "duration", "sent", "received", "begin"


@pytest.fixture
def halo(sh):
    """Long enough for several batches."""
    sh("mkdir logs; make-halo mtr 4 400000 logs")
    return muster.open_trace("logs")


def printed(sh, arguments):
    rows = [json.loads(line) for line in io.StringIO(sh(f"muster trace cat -q {arguments} --to jsonl"))]
    return [{key: int(value.replace(".", "")) if key in TIMES and value else value for key, value in row.items()}
            for row in rows]


def plain(frame):
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return [{key: json.loads(value) if key == "attrs" and value else value for key, value in row.items()}
            for row in rows]


@pytest.mark.parametrize("rows, keywords, options", [
    ("events", {}, ""),
    ("events", dict(kind=["send", "collective"], rank=range(2, 4), columns="time,seq,op,begin"),
     "--kind send,collective --rank 2,3 --columns time,seq,op,begin"),
    ("events", dict(depth=1, exclude=["MPI_I*", "MPI_Send"]), "--depth 1 --exclude 'MPI_I*' --exclude MPI_Send"),
    ("states", dict(name="MPI_*", rank="0-3"), "--states --name 'MPI_*' --rank 0-3"),
    ("states", dict(since="start+90ms", min_duration=20_000, columns=["name", "thread_name", "duration"]),
     "--states --since start+90ms --min-duration 20us --columns name,thread_name,duration"),
    ("messages", {}, "--messages")])
def test_the_rows_are_those_of_cat(sh, rows, keywords, options):
    if "otf2\ttrace\tno" in sh("muster formats --columns format,kind,reads"):
        pytest.skip("this build lacks OTF2")
    found = getattr(muster.open_trace(EZTRACE), rows)(**keywords)
    expected = printed(sh, f"{EZTRACE} {options}")
    assert expected and plain(found.to_pandas()) == expected


def test_types_and_odd_texts(sh):
    with open("t.tsv", "wb") as file:
        file.write(b"time\trank\tkind\tname\tvalue\n1\t0\tcounter\tcaf\\xe9\t2.5\n2\t0\tinstant\tmark\t\n")
    trace = muster.open_trace("t.tsv")
    frame = trace.events().to_pandas()
    assert (trace.start, trace.end, trace.ranks) == (10**9, 2 * 10**9, (0,))
    assert [str(frame[key].dtype) for key in ("time", "name", "peer")] == ["int64", "category", "Int32"]
    assert frame["name"].tolist() == ["caf\\xe9", "mark"] and frame["value"].fillna(0).tolist() == [2.5, 0]
    assert trace.states().to_pandas().shape == (0, 8)


@pytest.mark.parametrize("number", [2**53 + 1, -2**63 + 1, 2**64 - 1])
def test_a_counter_is_never_rounded(sh, number):
    sh(f"echo 'time,rank,kind,name,value\n1,0,counter,a,{2**60}\n2,0,counter,b,0.1\n3,0,counter,c,{number}' >t.csv")
    trace = muster.open_trace("t.csv")
    assert trace.events(name="[ab]").to_pandas()["value"].tolist() == [2**60, 0.1]
    with pytest.raises(muster.Error, match=f"would round {number}"):
        trace.events().to_pandas()
    assert trace.events(columns="value_text").to_pandas()["value_text"].tolist() == [str(2**60), "0.1", str(number)]


def test_answers_are_plain_data(sh, halo):
    expected = json.loads(sh("muster trace stats -q logs --by rank,name --rank 1 --json"))
    assert halo.stats("rank,name", rank=1) == expected
    with pytest.warns(muster.Note, match="repaired"):
        assert pickle.loads(pickle.dumps(halo)).waits() == json.loads(sh("muster trace waits -q logs --json"))
    sh("truncate -s 20000 logs/*2*")
    with pytest.raises(muster.Error) as caught:
        muster.open_trace("logs")
    assert caught.value.fault == "truncated"
    assert muster.stuck("logs") == json.loads(sh("muster trace stuck logs --json"))


@pytest.mark.parametrize("keywords, words", [(dict(rnak=1), "rnak"), (dict(rank=9), "no rank 9"),
                                             (dict(columns="when"), "no column 'when'"), (dict(since="soon"), "soon")])
def test_a_wrong_keyword_is_an_error_at_once(halo, keywords, words):
    with pytest.raises(muster.Error, match=words):
        halo.states(**keywords)


def test_damage_in_the_middle_of_a_stream_is_an_error(sh, halo):
    sh("muster trace merge -q logs -o run.mtr; printf damage | dd of=run.mtr bs=1 seek=500000 conv=notrunc status=none")
    rows = muster.open_trace("run.mtr").events()
    with pytest.raises(muster.Error, match="run.mtr: damaged"):
        rows.to_pandas()
    with pytest.raises(Exception, match="run.mtr: damaged"):
        peer("pyarrow").table(rows)


def test_duckdbs_sums_equal_those_of_stats(sh, halo):
    duckdb = peer("duckdb")
    found = json.loads(sh("muster trace stats -q logs --json"))
    states, messages = halo.states(), halo.messages()  # noqa: F841
    assert sorted(duckdb.sql("select name, count(*), sum(duration) from states group by 1").fetchall()) == sorted(
        (row["name"], row["calls"], row["inclusive_ns"]) for row in found["names"])
    assert duckdb.sql("select sender, receiver, sum(bytes) from messages group by all order by all").fetchall() == [
        (row["sender"], row["receiver"], row["bytes"]) for row in found["pairs"]]
    assert len(duckdb.sql("select * from states limit 3").fetchall()) == 3


def test_polars_and_pyarrow_take_the_same_rows(halo):
    events = halo.events()
    ours = events.to_pandas()
    table = peer("pyarrow").table(events)
    table.validate(full=True)
    assert table.num_rows == halo.event_count == len(ours) and table["time"].num_chunks > 1
    assert table["peer"].to_pylist() == ours["peer"].astype(object).where(ours["peer"].notna(), None).tolist()
    frame = peer("polars").DataFrame(events)
    assert collections.Counter(frame["name"].drop_nulls()) == ours["name"].value_counts().to_dict()
    assert pandas.DataFrame.from_arrow(events)["time"].equals(ours["time"])
