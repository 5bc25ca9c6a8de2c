"""`trace merge`, `ls` and `cat` on native files."""

import csv
import io
import json

import pytest

import mtr_reader
from clog2_listing import nanoseconds


@pytest.fixture
def logs(sh):
    sh("mkdir logs && make-halo mtr 12 100000 logs")
    return sh.folder / "logs"


def test_a_merge_pipes_into_cat_and_head(sh, logs):
    result = sh.run("set +o pipefail; muster trace merge logs/r*.mtr | muster trace cat - | head -n 3")
    assert result.stdout.splitlines()[0].split("\t") == (
        "time rank thread kind name peer tag bytes comm value attrs".split())
    assert [line.split("\t")[3:5] for line in result.stdout.splitlines()[1:]] == [["enter", "step"]] * 2
    assert result.stderr == ""


def test_every_way_to_name_the_inputs_gives_the_same_events(sh, logs):
    expected = sh("muster trace cat logs/*")
    for line in ["muster trace cat logs", "ls -r logs/* > list; muster trace cat @list",
                 "ls logs/* | muster trace cat @-",
                 "muster trace cat logs/rank[1-9]* - < logs/rank0.mtr",
                 "muster trace cat <(muster trace merge logs/rank[0-4]*) <(cat logs/rank5.mtr) logs/rank[6-9]*",
                 "muster trace convert logs --level 0 -j 1 | muster trace merge - --level 9 | muster trace cat -",
                 "muster trace merge logs -o logs/all.mtr && muster trace merge logs -fo logs/all.mtr && "
                 "muster trace cat logs/all.mtr"]:
        assert sh(line) == expected, line


def test_more_inputs_than_descriptors_merge_within_a_small_budget(sh):
    sh("mkdir many && make-halo mtr 300 40000 many")
    expected = sorted((event for path in (sh.folder / "many").iterdir()
                       for event in mtr_reader.read_events(path.read_bytes())), key=lambda event: event[:3])
    sh("ulimit -n 32; muster trace merge many -o all.mtr --memory 1M --tmpdir .")
    assert mtr_reader.read_events((sh.folder / "all.mtr").read_bytes()) == expected
    assert sorted(path.name for path in sh.folder.iterdir()) == ["all.mtr", "many"]


def test_the_format_pages_suffice_to_read_a_file(sh, data):
    sh("muster trace merge {} -o all.mtr --memory 1M", data / "clog2/threads4/ranks")
    content = (sh.folder / "all.mtr").read_bytes()
    assert mtr_reader.read_events(content) == [
        (nanoseconds(r["time"]), int(r["rank"]), int(r["thread"]), r["kind"], r["name"], int(r["peer"] or -1),
         int(r["tag"] or -1), int(r["bytes"] or -1), r["comm"], int(r["seq"] or 0))
        for r in sh.rows("muster trace cat all.mtr --columns time,rank,thread,kind,name,peer,tag,bytes,comm,seq")]
    assert [value.varint() for key, value in mtr_reader.index_entries(content) if key[0] == 1] == [
        offset for offset, kind, _, _ in mtr_reader.frames(content) if kind == mtr_reader.BLOCK]


def test_the_text_formats_hold_the_same_rows(sh, data):
    log = data / "clog2/comms6/merged.clog2"
    rows = sh.rows("muster trace cat {}", log)
    assert list(csv.DictReader(io.StringIO(sh("muster trace cat {} --to csv", log)))) == rows
    for row, line in zip(rows, sh("muster trace cat {} --to jsonl", log).splitlines(), strict=True):
        assert json.loads(line) == {
            key: None if cell == "" else cell if key in ("time", "kind", "name", "comm") else json.loads(cell)
            for key, cell in row.items()}
    assert sh("muster trace cat {} --relative --columns Rank,time --no-header | sed -n 1p", log) == "0\t0.000000000\n"
    sh("muster trace merge {} -o rows.TSV", log)
    assert sh.rows("cut -f 1-11 rows.TSV") == rows


def test_ls_agrees_with_the_rows(sh, logs):
    rows = sh.rows("muster trace cat logs")
    listing = json.loads(sh("muster trace ls logs --json"))
    assert (listing["format"], listing["events"], listing["ranks"]) == ("mtr", len(rows), 12)
    assert (listing["start"], listing["end"]) == (rows[0]["time"], rows[-1]["time"])
    assert (listing["start_ns"], listing["end_ns"]) == (nanoseconds(rows[0]["time"]), nanoseconds(rows[-1]["time"]))
    assert listing["kinds"]["send"] == sum(row["kind"] == "send" for row in rows)
    assert {"item": "ranks", "name": "0-11", "value": "12"} in sh.rows("muster trace ls logs")


def test_missing_ranks_are_reported(sh, logs):
    sh("rm logs/rank3.mtr logs/rank11.mtr")
    assert "ranks 3,11 are missing" in sh.run("muster trace merge logs -o all.mtr", status=1).stderr
    assert sh.run("muster trace ls logs -q").stderr == sh.run("muster trace ls logs/rank5.mtr").stderr == ""
    assert "12 ranks were expected, and the inputs hold 10" in sh.fails("muster trace merge logs --expect 12 -o b.mtr")


@pytest.mark.parametrize("merged", [False, True])
@pytest.mark.parametrize("reader", ["muster trace merge {} -o out.mtr", "cat {} | muster trace merge - -o out.mtr"])
def test_a_cut_or_flipped_file_gives_no_output(sh, logs, merged, reader):
    sh("muster trace merge logs -o bad.mtr" if merged else "cp logs/rank1.mtr bad.mtr")
    whole = (sh.folder / "bad.mtr").read_bytes()
    name = "standard input" if reader.startswith("cat") else "bad.mtr"
    for at in (20, 100, len(whole) // 2, len(whole) - 100, len(whole) - 1):
        flipped = whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1:]
        for content, cause in ((whole[:at], "truncated"), (flipped, "damaged")):
            (sh.folder / "bad.mtr").write_bytes(content)
            assert f"{name}: {cause} at byte" in sh.fails(reader, "bad.mtr")


def test_salvage_and_recover_keep_what_is_whole_and_exit_1(sh, logs):
    whole = sh("muster trace cat logs/rank1.mtr").splitlines()
    sh("head -c 12000 logs/rank1.mtr > cut.mtr")
    result = sh.run("muster trace cat --salvage -q cut.mtr", status=1)
    assert result.stdout.splitlines() == whole[:4097] and "kept 4096 events" in result.stderr
    sh.run("muster recover cut.mtr -o saved.mtr", status=1)
    saved = sh("muster trace cat saved.mtr").splitlines()
    assert saved[:4097] == whole[:4097] and [row.split("\t")[3:5] for row in saved[4097:]] == [
        ["leave", "MPI_Recv"], ["leave", "step"]]


def test_a_full_disk_gives_no_output(sh, logs):
    assert "all.mtr: cannot write: File too large" in sh.fails("ulimit -f 50; muster trace merge logs -o all.mtr")
    assert "No space left on device" in sh.fails("muster trace merge logs > /dev/full")
    assert "No space left on device" in sh.fails("muster trace ls logs > /dev/full")
