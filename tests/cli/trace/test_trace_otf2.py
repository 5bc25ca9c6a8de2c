"""Reading OTF2 archives."""

import collections
import json
import os
import re
import shutil

import pytest
from otf2_listing import records

EZTRACE = "otf2/eztrace-halo8/eztrace_log.otf2"
CHUNK = 1 << 20


def events(sh, arguments):
    return [json.loads(line) for line in sh(f"muster trace cat {arguments} --to jsonl").splitlines()]


def listed_figures(corpus, case):
    page = corpus / ("made/otf2/README.md" if case.startswith("eztrace") else "public/otf2/SOURCES.md")
    return page.read_text().split(f"### {case}\n")[1].split("###")[0], next(page.parent.glob(f"{case}/*.otf2"))


@pytest.mark.parametrize("through", ["", "copy.mtr", "copy.otf2"])
@pytest.mark.parametrize("case", ["eztrace-halo8", "scorep-ping-pong", "scorep-ping-pong-papi", "scorep-gpu-metrics"])
def test_real_archives_give_their_listed_figures(sh, corpus, case, through):
    text, path = listed_figures(corpus, case)

    def numbers(pattern):
        return [int(number) for number in re.search(pattern, text).groups()]

    if through:
        sh(f"muster trace merge {{}} -o {through} && muster trace diff {{}} {through}", path, path)
        path = through
    locations, rate, offset = numbers(r"(\d+) locations; (\d+) ticks/s, global offset (\d+)")
    listing = json.loads(sh("muster trace ls --json {}", path))
    assert len(listing["locations"]) == locations
    for time, tick in zip((listing["start_ns"], listing["end_ns"]), numbers(r"first tick (\d+), last tick (\d+)")):
        assert abs(time * rate - (tick - offset) * 10**9) <= rate / 2

    count = collections.Counter({name: int(n) for name, n in re.findall(r"(\w+) (\d+)", text.split("\n")[2])})
    if through == "copy.otf2":
        sh("otf2-print -Werror --silent copy.otf2")
        assert collections.Counter(record[0] for record in records(sh, path)) == count
    count["METRIC"] *= 3 if case.endswith("papi") else 1
    count.pop("MPI_COLLECTIVE_BEGIN", None)
    kinds = dict(enter=count.pop("ENTER"), leave=count.pop("LEAVE"), recv=count.pop("MPI_RECV", 0), flow=0,
                 send=count.pop("MPI_SEND", 0) + count.pop("MPI_ISEND", 0), counter=count.pop("METRIC"),
                 collective=count.pop("MPI_COLLECTIVE_END", 0))
    assert listing["kinds"] == dict(kinds, instant=count.total())

    names = {entry["name"]: entry for entry in json.loads(sh("muster trace stats --json {}", path))["names"]}
    totals = re.findall(r"`([^`]+)` (\d+), (\d+)", text)
    assert len(totals) >= 5
    for name, calls, ticks in totals:
        assert names[name]["calls"] == int(calls)
        if name not in ("Working", "EZTrace finalize"):
            assert abs(names[name]["inclusive_ns"] - int(ticks) * 10**9 / rate) <= int(calls)
    sent = collections.Counter()
    for row in sh.rows("muster trace cat --kind send {}", path):
        sent[f"{row['rank']}>{row['peer']}"] += int(row["bytes"])
    assert sent == {pair: int(size) for pair, size in re.findall(r"(\d+>\d+) (\d+)", text)}


def test_eztrace_messages_and_roots_have_world_ranks(sh, data):
    stats = json.loads(sh("muster trace stats --json {}", data / EZTRACE))
    assert (stats["messages"], stats["unmatched"], stats["backward"]) == (400, 800, 187)
    broadcasts = sh.rows("muster trace cat --kind collective --name MPI_Bcast {}", data / EZTRACE)
    assert {(int(row["rank"]), row["peer"]) for row in broadcasts} == {(r, "37"[r // 4]) for r in range(8)}


def test_messages_pair_in_the_order_of_posting_across_threads_and_communicators(sh):
    sh("odd-otf2")
    rows = sh.rows("muster trace cat --messages traces.otf2")
    assert sorted((int(r["bytes"]), int(r["sender"]), int(r["receiver"]), int(r["received"][-2:]), r["comm"])
                  for r in rows) == [
        (1, 0, 1, 33, "world"), (2, 0, 1, 32, "world"), (3, 0, 1, 30, "world"), (4, 0, 1, 31, "world"),
        (10, 0, 3, 40, "comm-0"), (11, 0, 0, 22, "comm-2@0"), (12, 0, 3, 41, "comm-3"), (13, 1, 3, 42, "comm-4")]
    [cancelled] = events(sh, "traces.otf2 --name MpiIsend")
    assert cancelled["attrs"] == dict(request=5, cancelled=dict(peer=1, tag=7, bytes=99, comm="world"))


def test_collectives_count_from_when_they_were_posted(sh):
    sh("odd-otf2")
    assert sh("muster trace cat traces.otf2 --kind collective --columns name,op,begin,seq,peer,bytes,attrs") == (
        "name\top\tbegin\tseq\tpeer\tbytes\tattrs\n"
        'MPI_Gatherv\tgather\t0.000000051\t1\t2\t8\t{"received":0}\n'
        'MPI_Barrier\tbarrier\t0.000000050\t0\t\t0\t{"request":1}\n')


def test_mapping_tables_and_clock_offsets_are_applied_once(sh):
    sh("odd-otf2 && muster trace merge traces.otf2 -o copy.otf2")
    for path in ("traces.otf2", "copy.otf2"):
        assert [(row["time"], row["name"]) for row in sh.rows(f"muster trace cat {path} --rank 2")] == [
            ("0.000000050", "inner"), ("0.000000100", "inner"), ("0.000000100", "OmpJoin")]
        corrections = json.loads(sh(f"muster trace ls --json {path}"))["corrections"]
        assert [(c["method"], c["rank"], c["count"]) for c in corrections] == [("measured", 2, 3), ("held", 2, 1)]


def test_other_records_keep_their_fields(sh):
    sh("odd-otf2")
    *rows, program = [row for row in events(sh, "traces.otf2 --rank 1") if row["thread"] == 1]
    assert [(row["kind"], row["name"], row.get("attrs") or {}) for row in rows] == [
        ("enter", "inner", dict(stack="outer;inner", unwindDistance=2)),
        ("instant", "CallingContextSample", dict(stack="outer;inner", unwindDistance=1)),
        ("leave", "inner", {}),
        ("counter", "power", dict(scope="n1")),
        ("instant", "power", {"value": "inner", "value#0": -3, "request": "a.c:12"}),
        ("instant", "RmaPut", dict(window="outer", remote=2, bytes=4096, matching=77)),
        ("instant", "OmpFork", {}),
        ("instant", "OmpTaskCreate", {}),
        ("instant", "BufferFlush", dict(duration_ns=1))]
    assert rows[3]["value"] == -1.5
    assert program["attrs"] == {"program": "outer"} | {f"argument{n + 1}": "a.c" for n in range(200)}
    locations = json.loads(sh("muster trace ls --json traces.otf2"))["locations"]
    assert [(at["rank"], at["thread"], at["host"]) for at in locations if at["name"] == "stream"] == [(1, 1, "n1")]


def test_more_locations_than_descriptors(sh):
    sh("make-halo otf2 300 60000 halo")
    sh("ulimit -n 40; muster trace merge halo/traces.otf2 --memory 16M -o copy.otf2")
    assert sorted(r[:3] for r in records(sh, "copy.otf2")) == sorted(r[:3] for r in records(sh, "halo/traces.otf2"))


def test_a_cut_event_file_is_an_error_and_its_whole_events_can_be_salvaged(sh):
    sh("make-halo otf2 2 400000 .")
    whole = sh("muster trace cat traces.otf2 --rank 1")
    path = sh.folder / "traces/1.evt"
    size = path.stat().st_size
    assert size > 2 * CHUNK + 1000
    for cut in (size - 2, 2 * CHUNK + 1000, 2 * CHUNK + 5, 2 * CHUNK, CHUNK + 777, CHUNK, 5000, 0):
        os.truncate(path, cut)
        assert f"traces/1.evt: truncated at byte {cut}" in sh.fails("muster trace merge traces.otf2 -o out.mtr")
        kept = sh("muster trace cat traces.otf2 --rank 1 --salvage", status=1)
        assert whole.startswith(kept)
        assert abs(kept.count("\n") - whole.count("\n") * cut / size) < 500


def test_salvage_keeps_exactly_the_whole_records(sh):
    (sh.folder / "t.csv").write_text("time,rank,kind,name\n" + "".join(f"{n},0,enter,a\n" for n in range(1, 4)))
    sh("muster trace merge t.csv -o t.otf2")
    # A header of 18 bytes; then 9 for each time and 3 for each enter.
    for cut in range(54, 17, -1):
        os.truncate(sh.folder / "t/0.evt", cut)
        assert len(sh.rows("muster trace cat t.otf2 --salvage", status=1)) == (cut - 18) // 12


def test_zeros_in_an_event_file_are_damage(sh):
    sh("make-halo otf2 2 400000 .")
    whole = sh("muster trace cat traces.otf2 --rank 0")
    with open(sh.folder / "traces/0.evt", "r+b") as file:
        file.seek(8192)
        file.write(bytes(4096))
    assert "traces/0.evt: damaged at byte" in sh.fails("muster trace ls traces.otf2")
    kept = sh("muster trace cat traces.otf2 --rank 0 --salvage", status=1)
    assert whole.startswith(kept) and kept.count("\n") > 400


@pytest.mark.parametrize("name", ["traces.def", "traces/20.def", "traces/20.evt"])
def test_a_missing_or_cut_part_is_named(sh, name):
    sh("odd-otf2")
    os.truncate(sh.folder / name, 30)
    assert f"{name}: truncated" in sh.fails("muster trace merge traces.otf2 -o out.mtr")
    os.remove(sh.folder / name)
    if name == "traces/20.def":
        # Only where another location has definitions of its own is there a sign that some are missing.
        sh("mkdir other && cd other && odd-otf2 && cp traces/20.def ../traces/30.def")
    assert f"{name}: is missing" in sh.fails("muster trace merge traces.otf2 -o out.mtr")


def test_an_anchor_with_an_impossible_count_is_refused(sh):
    sh("odd-otf2")
    with open(sh.folder / "traces.otf2", "r+b") as file:
        file.seek(49)
        file.write(b"\0\0\0\x42")
    assert "traces.otf2: damaged at byte 49" in sh.fails("muster trace ls traces.otf2")


def test_the_library_does_not_print(sh):
    sh("odd-otf2")
    os.truncate(sh.folder / "traces.otf2", 20)
    message = sh.fails("muster trace ls traces.otf2")
    assert message.startswith("muster trace ls: traces.otf2: ") and "[OTF2]" not in message


def test_an_archive_is_one_input(sh, data):
    shutil.copytree((data / EZTRACE).parent, sh.folder / "run")
    for inputs in ("run", "run/*", "run/eztrace_log.def"):
        assert json.loads(sh(f"muster trace ls --json {inputs}"))["events"] == 8592 - 128
    sh("muster trace merge run -o out.mtr --remove-inputs")
    assert not [path for path in (sh.folder / "run").rglob("*") if path.is_file()]
