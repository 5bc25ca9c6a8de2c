"""--remove-inputs deletes logs only if the output has all that they held, and otherwise says what it lacks."""

import functools
import json
import operator
import struct

import pytest
from conftest import BIN, records_plain_programs

import mtr_reader
from mpe_logs import encode_clog, encode_irlog, encode_rlog
from trace_contents import contents_of

DELETED = None


def check(sh, cause, ending="mtr", options="", same_as=None, has_times=True):
    """Merges the folder `in`. `cause` is what a note must say, or DELETED. `same_as` is a file with the same events."""
    files = sorted(path for path in (sh.folder / "in").rglob("*") if path.is_file())
    if cause is DELETED:
        readable = [same_as] if same_as else [path for path in files if path.suffix not in (".evt", ".def")]
        expected = functools.reduce(operator.or_, (contents_of(sh, path, at) for at, path in enumerate(readable)))
    notes = sh.run(f"muster trace merge in {options} -o out.{ending} --remove-inputs", status=int(bool(cause))).stderr
    assert [path.exists() for path in files] == [bool(cause)] * len(files)
    if cause:
        assert cause in notes
        return
    found = contents_of(sh, sh.folder / f"out.{ending}")
    if not has_times:
        expected, found = expected.without_times(), found.without_times()
    assert expected.events and expected.lacking_from(found) == []


def copy(sh, source):
    sh("mkdir in && cp -r {} in && chmod -R u+w in && find in -name '*.md' -delete -o -name '*.cfg' -delete",
       f"{source}/." if source.is_dir() else source)


def write(sh, files):
    (sh.folder / "in").mkdir()
    for name, content in files.items():
        (sh.folder / "in" / name).write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.mark.parametrize("ending", ["mtr", "clog2"])
@pytest.mark.parametrize("source", ["ranks", "merged.clog2"])
@pytest.mark.parametrize("case, cause", [("comms6", DELETED), ("threads4", DELETED), ("ring4", DELETED),
                                         ("ties6", DELETED), ("drift8", "runs backward")])
def test_mpe_logs(sh, data, request, case, cause, source, ending):
    folder = data / "clog2" / case
    folder = folder if folder.exists() else request.getfixturevalue("corpus") / "made/clog2" / case
    copy(sh, folder / source)
    check(sh, cause, ending, same_as=folder / "merged.clog2")


@pytest.mark.parametrize("case, ending, cause", [
    *((f"public/clog2/{name}.clog2", ending, DELETED) for ending in ("mtr", "clog2")
      for name in ("adlb", "cpilog-a", "jacobi_method", "lab3-mainmpe", "lab4-main1mpe", "lab5-mainmpe")),
    *((f"public/clog2/{name}.clog", "mtr", "source locations") for name in ("arrowtest", "fpilog", "simple")),
    ("public/clog2/jacobi_method.clog2", "json", DELETED), ("public/clog2/adlb.clog2", "tsv", "colours"),
    ("made/alog/ring5/run.alog", "mtr", DELETED), ("made/alog/ring5/run.alog", "alog", DELETED),
    *((f"made/rlog/{name}/merged.rlog", ending, DELETED) for name in ("halo4", "skew6", "subset3")
      for ending in ("mtr", "rlog")),
    ("made/rlog/halo4/ranks", "mtr", "different colours"), ("made/rlog/skew6/ranks", "mtr", "different colours"),
    ("public/rlog/barrier.rlog", "mtr", "levels"), ("made/otf2/eztrace-halo8", "tsv", "attributes of the trace"),
    *((f"public/otf2/scorep-{name}", "mtr", "rounded") for name in ("gpu-metrics", "ping-pong", "ping-pong-papi")),
    *((f"public/chrome/torch-{name}", "mtr", "pids and tids")
      for name in ("alexnet", "cpu-rank34", "epoch-ns", "nccl", "rocm")),
    ("public/chrome/torch-two-ranks", "mtr", "ranks 2-127 are missing"),
    ("public/chrome/rocprof-strings", "mtr", '"sort_index"')])
def test_the_corpus(sh, corpus, case, ending, cause):
    copy(sh, corpus / case)
    check(sh, cause, ending)


@pytest.mark.parametrize("ending, cause", [("mtr", DELETED), ("clog2", DELETED), ("csv", "hosts")])
def test_native_logs(sh, ending, cause):
    sh("mkdir in && make-halo mtr 3 300 in")
    check(sh, cause, ending)


@pytest.mark.parametrize("ending", ["json", "otf2"])
def test_what_muster_wrote_can_go_again(sh, ending):
    sh(f"mkdir logs in && make-halo mtr 3 300 logs && muster trace merge logs -o in/all.{ending} --remove-inputs")
    check(sh, DELETED, ending)


@records_plain_programs
@pytest.mark.skipif(not (BIN.parent / "tests/record-messages").exists(), reason="built without MPI")
def test_a_recorded_job(sh):
    sh("mpirun -n 2 muster trace record -o in -- record-messages every-way")
    check(sh, DELETED, has_times=False)


def with_optional_frame(content):
    """Makes the frame before the first block one of type 999 that may be skipped. The catalogue repeats it."""
    offset = next(offset for offset, kind, _, _ in mtr_reader.frames(content) if kind == mtr_reader.DEFINITIONS)
    head = content[offset:offset + 4] + struct.pack("<HH", 999, 1) + content[offset + 8:offset + 44]
    return content[:offset] + head + struct.pack("<I", mtr_reader.checksum(head) % 2**32) + content[offset + 48:]


@pytest.mark.parametrize("is_merged", [False, True])
def test_an_optional_frame_of_a_later_release(sh, is_merged):
    sh("mkdir logs && make-halo mtr 1 300 logs && muster trace merge logs -o all.mtr")
    write(sh, {"a.mtr": with_optional_frame((sh.folder / ("all.mtr" if is_merged else "logs/rank0.mtr")).read_bytes())})
    check(sh, "frames of type 999")
    assert "frames of type 999" in sh.run("muster trace shift in/a.mtr --by 1 -o moved.mtr").stderr


@pytest.mark.skipif(not (BIN / "muster-mpi").exists(), reason="built without MPI")
def test_processes_find_out_that_their_inputs_describe_one_thing_differently(sh):
    write(sh, {f"{rank}.rlog": encode_rlog([("state", 1, f"{rank} 0 0", "solve"), ("event", rank, 1, 0, 1, 2)])
               for rank in range(2)})
    notes = sh.run("mpirun -n 2 muster-mpi trace merge in -o out.mtr --remove-inputs", status=1).stderr
    assert "different colours" in notes and len(list((sh.folder / "in").iterdir())) == 2


TABLE = "time,rank,kind,name,value\n1,0,enter,solve,\n2,0,leave,solve,\n2,1,counter,load,123\n"
ROW = '{"time":1,"rank":0,"kind":"instant","name":"tick"%s}\n'


@pytest.mark.parametrize("name, text, ending, cause", [
    *(("t.csv", TABLE, ending, DELETED) for ending in ("mtr", "tsv", "csv", "jsonl")),
    ("t.csv", "Run 7, gcc -O3\n\n" + TABLE, "mtr", DELETED),
    ("t.csv", "Run 7, gcc -O3\n\n" + TABLE, "tsv", "attributes of the trace"),
    ("t.csv", TABLE[:-1], "mtr", "line 4: has no line end"),
    ("t.csv", TABLE.replace("123", "123.0"), "tsv", "types of counters"),
    ("t.csv", "time,rank,kind,name,phase\n1,0,instant,a,warm-up\n", "mtr", DELETED),
    ("t.csv", "time,rank,kind,name,dT\n1,0,instant,a,7\n", "mtr", "'dt' is spelt otherwise"),
    ("t.csv", ",time,rank,kind,name\n0,1,0,instant,a\n1,2,0,instant,a\n", "mtr", DELETED),
    ("t.csv", ",time,rank,kind,name\n0,1,0,instant,a\n7,2,0,instant,a\n", "mtr", "column without a name"),
    ("t.csv", "time,rank,kind,name\n1.000000001000,0,instant,a\n15e-9,0,instant,a\n", "mtr", DELETED),
    *(("t.csv", f"time,rank,kind,name\n{time},0,instant,a\n", "mtr", "rounded")
      for time in ("1.0000000001", "15e-10", "1.5ns", "0.0001us")),
    ("t.csv", "time,rank,kind,name,peer\n1,0,recv,,-2\n", "mtr", "wildcards"),
    ("t.csv", "time,rank,kind,name,op\n1,0,collective,a,shuffle\n", "mtr", "'shuffle' becomes 'other'"),
    ("t.jsonl", ROW % ',"step":7', "mtr", DELETED), ("t.jsonl", ROW % ',"step":7', "jsonl", DELETED),
    ("t.jsonl", "# run 7\n" + ROW % "", "mtr", "comment lines"),
    ("t.jsonl", ROW % ',"name":"tock"', "mtr", "'name' twice")])
def test_tables(sh, name, text, ending, cause):
    write(sh, {name: text})
    check(sh, cause, ending)


def test_a_title_and_a_missing_line_end_are_met_in_a_pipe_too(sh):
    assert "may be cut" in sh.run("muster trace cat -", stdin=TABLE[:-1]).stderr
    assert "Run 7" in sh("muster trace ls -", stdin="Run 7\n" + TABLE)


def test_what_json_cannot_say_is_named_without_a_verification(sh):
    write(sh, {"t.jsonl": ROW % ',"residual":NaN'})
    assert "NaN" in sh.run("muster trace merge in -o out.json").stderr


def entry(phase, **fields):
    return {"ph": phase, "name": "a", "pid": 4242, "tid": 77, "ts": 3} | fields


def metadata(topic, pid=4242, **arguments):
    return {"ph": "M", "name": topic, "pid": pid, "tid": 77, "args": arguments}


ASYNC = {"name": "request", "cat": "net", "id": "0xBEEF", "pid": 4242}


@pytest.mark.parametrize("extras, cause", [
    ([], DELETED), ([metadata("process_labels", labels="GPU 0")], DELETED),
    ([metadata("process_name", name="python")], DELETED),
    ([entry("C", args={"v": 17, "s": "warm"})], DELETED), ([entry("O", id="0xF00", args={"k": "snapshot"})], DELETED),
    ([entry("i", cname="olive", args={"deep": {"list": [1.5, "leaf"]}})], DELETED),
    ([ASYNC | {"ph": "b", "ts": 2}, ASYNC | {"ph": "e", "ts": 4}], DELETED),
    ([ASYNC | {"ph": "e", "ts": 4}], "the id of an end"), ([entry("b", id=1)], '"tid" of phase b'),
    ([ASYNC | {"ph": "n", "ts": 4, "scope": "frame"}], '"scope"'), ([entry("i", id2={"local": 1})], "local"),
    ([metadata("run_config", rate=3)], '"run_config"'), ([metadata("thread_name", name="main")], "pids and tids"),
    ([metadata("process_name", pid=1, name="idle")], "no event needs them"),
    ([metadata("process_name", name="a"), metadata("process_name", name="b")], "several names"),
    ([metadata("process_name", name="python", version=3)], '"version" of its metadata'),
    ([metadata("thread_sort_index", sort_index=5)], "sort indices"),
    ([entry("s", id=9), entry("f", id=9)], "flows get new ids"), ([entry("i", dur=2)], '"dur" of phase i'),
    ([entry("B"), entry("E", name="b")], "the name or the id of an end"), ([entry("i", ts=3.0001)], "rounded")])
def test_profiles(sh, extras, cause):
    write(sh, {"p.json": json.dumps({"traceEvents": [entry("X", ts=1, dur=5), *extras], "seed": 1234})})
    check(sh, cause, options="--expect 1")


@pytest.mark.parametrize("job, options, cause", [
    ({}, "", "--expect does"), ({}, "--expect 2", DELETED), ({"world_size": 2}, "", DELETED),
    ({"world_size": 3}, "", "rank 2 is missing"), ("rank", "", DELETED),
    ({}, "--as-rank in/0.json=0 --as-rank in/1.json=1", DELETED)])
def test_profiles_whose_rank_is_their_position(sh, job, options, cause):
    write(sh, {f"{rank}.json": json.dumps({"traceEvents": [entry("i")],
                                           "distributedInfo": {"rank": rank} if job == "rank" else job})
               for rank in range(2)})
    check(sh, cause, options=options)


def test_an_account_stays_with_a_file_that_is_given_a_rank(sh):
    write(sh, {"p.json": json.dumps([entry("i"), metadata("run_config")])})
    check(sh, '"run_config"', options="--as-rank in/p.json=5")


def test_an_array_that_was_never_closed(sh):
    write(sh, {"p.json": json.dumps([entry("i")])[:-1]})
    check(sh, "has no end", options="--expect 1")


ALOG = "-1 0 0 0 0 0 Ada on Monday\n-13 0 1 2 0 0 red solve\n%s1 0 0 41 0 5 first\n2 0 0 0 0 9 \n"
RLOG = [("state", 1, "255 0 0", "solve"), ("state", 2, "0 0 255", "unused"), ("event", 0, 1, 0, 1, 2)]
IRLOG = [("state", 1500, "255 0 0", "RLOG_DISK"), ("comm", 1, 0), *RLOG, ("half", 1, 0, 0, 7, 8, 1.5)]
CLOG = [(0, 0, "sdef", 1, 500, 501, "red", "solve"), (1, 0, "raw", 500, 0, 0, ""), (2, 0, "raw", 501, 0, 0, "")]


@pytest.mark.parametrize("name, content, cause", [
    ("a.alog", ALOG % "", DELETED), ("a.alog", ALOG % "-42 0 0 0 0 0 built with -O3\n", DELETED),
    ("a.alog", ALOG % "-13 0 1 2 0 0 blue other\n", "several definitions"),
    ("a.alog", ALOG % "-13 0 3 4 0 0 blue solve\n", "different colours"),
    ("a.alog", ALOG % "7 0 0 0 0 6 \n", "runs backward"), ("a.alog", ALOG % "-102 0 0 -2 0 1 7 8\n", "wildcards"),
    ("a.alog", ALOG % "-2 0 0 3 0 0 \n", "fewer events"), ("a.alog", (ALOG % "")[:-1], "no line end"),
    ("a.rlog", encode_rlog(RLOG), DELETED),
    ("a.rlog", encode_rlog(RLOG) + struct.pack("<ii", 9, 4) + b"note", "unknown type 9"),
    ("a.rlog", encode_rlog([*RLOG, ("event", 0, 1, 2, 3, 4)]), "levels"),
    ("a.irlog", encode_irlog(IRLOG), DELETED), ("a.irlog", encode_irlog([*IRLOG, ("comm", 2, 0)]), "communicators"),
    ("a.clog", encode_clog([*CLOG, (2, 0, "shift", 0.5)], 1024), "time shifts"),
    ("a.clog", encode_clog([*CLOG, (2, 0, "edef", 500, "begin")], 1024), "start or end a state")],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "")
def test_old_logs(sh, name, content, cause):
    write(sh, {name: content})
    check(sh, cause)


@pytest.mark.parametrize("line, cause", [("-42 0 0 0 0 0 built with -O3", DELETED), ("-7 0 0 0 0 9 ", DELETED),
                                         ("-7 0 0 0 0 60 ", "attributes of the trace")])
def test_the_header_of_an_alog_that_is_written_again(sh, line, cause):
    write(sh, {"a.alog": ALOG % f"{line}\n"})
    check(sh, cause, "alog")


def test_a_title_in_a_preamble_that_no_release_of_mpe_has(sh, data):
    content = (data / "clog2/threads4/merged.clog2").read_bytes()
    write(sh, {"a.clog2": (content[:1024].rstrip(b"\0") + b"\0site=\0Lemont").ljust(1024, b"\0") + content[1024:]})
    check(sh, "'site=' in its preamble")


def test_one_ranks_file_that_cannot_tell_who_its_peers_are(sh, data):
    copy(sh, next((data / "clog2/comms6/ranks").glob("*3")))
    check(sh, "no input places")
