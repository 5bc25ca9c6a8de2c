"""Chrome trace-event JSON as input."""

import collections
import decimal
import gzip
import json
import random
import re

import pytest

from conftest import BIN


def X(name, ts, dur, pid=1, tid=1, **more):
    return dict(ph="X", name=name, ts=ts, dur=dur, pid=pid, tid=tid, **more)


def at(ph, ts, pid=1, tid=1, **more):
    return dict(ph=ph, ts=ts, pid=pid, tid=tid, **more)


def save(sh, name, events, **after):
    (sh.folder / name).write_text(json.dumps({"traceEvents": events, **after}))
    return name


def ns(seconds):
    return int(decimal.Decimal(seconds) * 10**9)


def rows(sh, inputs, *columns, options=""):
    return [tuple(row[column] for column in columns) for row in sh.rows(f"muster trace cat {inputs} {options}")]


def states(sh, inputs, options=""):
    return [(row["name"], ns(row["start"]), ns(row["end"]), int(row["thread"]), int(row["depth"]))
            for row in sh.rows(f"muster trace cat --states {inputs} {options}")]


def test_times_are_exact_and_the_rank_may_come_last(sh):
    (sh.folder / "a.json").write_text("""{"traceEvents": [{},
        {"ph": "X", "name": "a", "pid": "3", "tid": "4", "ts": "712195495406752.797", "dur": 1.001e0},
        {"ph": "i", "name": "b", "pid": 3, "tid": 4.0, "ts": 7.121954954067531e14, "args": null},
        {"ph": "i", "name": "c", "pid": 3, "tid": 4, "ts": -0.0015}],
        "distributedInfo": {"rank": 5, "world_size": 8}, "baseTimeNanoseconds": 1000000000000000001}""")
    assert rows(sh, "a.json", "time", "rank", "thread", "name") == [
        ("999999999.999999999", "5", "0", "c"), ("1712195495.406752798", "5", "0", "a"),
        ("1712195495.406753101", "5", "0", "b"), ("1712195495.406753799", "5", "0", "a")]


def test_parents_come_first_and_overlaps_get_a_thread(sh):
    save(sh, "a.json", [X("child", 0, 2), X("a", 5, 10), X("a", 0, 10), X("next", 10, 0), at("s", 5, id=1, name="f")])
    assert sorted(states(sh, "a.json")) == [("a", 0, 10_000, 0, 0), ("a", 5000, 15_000, 1, 0), ("child", 0, 2000, 0, 1),
                                            ("next", 10_000, 10_000, 0, 0)]
    assert rows(sh, "a.json", "thread", options="--kind flow") == [("1",)]
    assert "process 1: thread 1 (overlap 1)" in sh("muster trace merge a.json --to chrome")


@pytest.mark.parametrize("seed", range(6))
def test_any_slices_keep_their_durations(sh, seed):
    chance = random.Random(seed)
    span = (30, 3000, 100_000)[seed % 3]
    spans = [(chance.choice("ab"), start := chance.randrange(span), start + chance.randrange(40)) for _ in range(6000)]
    events = [X(name, start, end - start, tid=start % 3, args={"n": [{"a": 1}, {"b": "},{"}]} if seed % 2 else {})
              for name, start, end in spans]
    for start in range(0, span, 10):
        spans += [("a", start, start + 7), ("b", start, start + 3)]
        events += [at("B", start, name="a"), at("B", start, name="b"), at("E", start + 3), at("E", start + 7)]
    save(sh, "a.json", events)
    found = states(sh, "a.json", "--memory 1M")
    expected = [(name, 1000 * start, 1000 * end) for name, start, end in spans]
    assert sorted(state[:3] for state in found) == sorted(expected)
    open_ends = collections.defaultdict(list)
    for _, start, end, thread, _ in sorted(found, key=lambda state: (state[1], -state[2])):
        ends = open_ends[thread] = [other for other in open_ends[thread] if other > start]
        assert not ends or end <= ends[-1]
        ends.append(end)
    sh("muster trace merge a.json --memory 1M -o small.mtr && muster trace diff a.json small.mtr")


def test_begins_and_ends_share_a_thread_with_slices_that_nest(sh):
    save(sh, "a.json", [at("E", 0, name="stray"), X("after", 10, 5), at("B", 1, name="outer", cat="c"), X("in", 2, 8),
                        at("E", 10, name="outer", args={"k": 1}), at("X", 20, name="unfinished"),
                        at("i", 30, name="i")])
    assert rows(sh, "a.json", "thread", "kind", "name", "attrs") == [
        ("0", "leave", "stray", ""), ("0", "enter", "outer", ""), ("0", "enter", "in", ""), ("0", "leave", "in", ""),
        ("0", "leave", "outer", '{"k":1}'), ("0", "enter", "after", ""), ("0", "leave", "after", ""),
        ("0", "enter", "unfinished", ""), ("0", "instant", "i", "")]


def test_asynchronous_slices_pair_by_id(sh):
    save(sh, "a.json", [at("b", 0, name="r", cat="c", id=1), at("b", 1, name="r", cat="c", id="0x2"),
                        at("b", 2, name="in", cat="c", id=2), at("e", 3, cat="c", id=2),
                        at("e", 4, pid=2, tid=9, name="r", cat="c", id=1), at("e", 6, name="r", cat="c", id=2),
                        at("b", 7, name="r", cat="c", id2={"local": 1}),
                        at("e", 8, name="r", cat="c", id2={"local": 1})])
    assert sorted(states(sh, "a.json")) == [("in", 2000, 3000, 1, 1), ("r", 0, 4000, 0, 0), ("r", 1000, 6000, 1, 0),
                                            ("r", 7000, 8000, 0, 0)]


def test_an_asynchronous_end_of_another_name_closes_nothing(sh):
    save(sh, "a.json", [at(ph, ts, name=name, cat="c", id=1) for ph, ts, name in [
        ("e", 0, "request"), ("b", 1, "request"), ("e", 2, "earlier"), ("e", 3, "request")]])
    assert states(sh, "a.json") == [("request", 1000, 3000, 0, 0)]


def test_the_values_of_a_counter_go_to_one_thread(sh):
    save(sh, "a.json", [at("C", ts, pid, tid, name="queue", args={"value": ts})
                        for ts, (pid, tid) in enumerate([(1, 8), (1, 7), (2, 7), (1, 8)])])
    assert rows(sh, "a.json", "thread", "value", "attrs") == [
        ("0", "0", ""), ("0", "1", '{"tid":7}'), ("1", "2", ""), ("0", "3", "")]


def test_counters_instants_and_unknown_phases(sh):
    save(sh, "a.json", [at("C", 1, name="heap", args={"used": 2**63, "value": -1, "rate": 0.5, "note": "x"}),
                        at("I", 2, name="i", s="g", tts=4, args={"tts": [1, {"é": None}]}),
                        at("N", 3, name="object", id="0x1f"), X("backward", 4, -2)])
    assert rows(sh, "a.json", "kind", "name", "value", "attrs") == [
        ("counter", "heap used", str(2**63), ""), ("counter", "heap", "-1", ""), ("counter", "heap rate", "0.5", ""),
        ("instant", "heap", "", '{"note":"x","ph":"C"}'),
        ("instant", "i", "", '{"tts":[1,{"é":null}],"s":"g","event.tts":4}'),
        ("instant", "object", "", '{"ph":"N","id":"0x1f"}'), ("instant", "backward", "", '{"ph":"X","dur":-2}')]


def job(sh):
    """Two windows of rank 0, of which only the later uses the CPU; rank 1; and a file whose place is rank 1's."""
    def window(start, *more):
        return [X("k", start, 5, pid=0, tid=7), X("p", start, 9, pid="Spans", tid="P"), *more,
                at("M", 0, pid=0, name="process_name", args={"name": "py"}),
                at("M", 0, pid=0, name="process_labels", args={"labels": "GPU 0"}),
                at("M", 0, pid=0, tid=7, name="thread_name", args={"name": "stream 7 "}),
                at("M", 0, pid=0, name="process_sort_index", args={"sort_index": 5000}),
                at("M", 0, pid=99, name="process_sort_index", args={"sort_index": 99}),
                *(at(ph, start + step, pid=0, tid=7, name=cat, cat=cat, id=number)
                  for step, ph in enumerate("sf") for cat in "xy" for number in (1, "text" if cat == "y" else 2))]
    save(sh, "a.json", window(100, X("op", 100, 1, pid=99)), distributedInfo={"rank": 0})
    save(sh, "b.json", window(0))
    save(sh, "c.json", window(0), distributedInfo={"rank": 1})
    save(sh, "d.json", window(0), distributedInfo={"rank": 0})
    save(sh, "e.json", window(0))
    return "a.json b.json c.json d.json e.json"


def test_files_get_ranks_threads_and_flows_of_their_own(sh):
    inputs = job(sh)
    assert collections.Counter(rows(sh, inputs, "rank", "thread", "name", options="--kind enter")) == {
        ("0", "0", "op"): 1, ("0", "1", "k"): 2, ("0", "2", "p"): 2,
        **{(rank, thread, name): 1 for rank in "124" for thread, name in (("0", "k"), ("1", "p"))}}
    flows = collections.Counter(rows(sh, inputs, "rank", "name", "value", options="--kind flow"))
    assert set(flows.values()) == {2} and len({flow[2] for flow in flows}) == 20
    assert sh("muster trace cat a.json c.json d.json") == sh("muster trace cat d.json a.json c.json")
    assert "py (GPU 0): stream 7\"" in sh("muster trace merge a.json --to chrome")
    assert "both hold rank 0" in sh.fails("muster trace cat a.json <(cat a.json)")


@pytest.mark.skipif(not (BIN / "muster-mpi").exists(), reason="built without MPI")
@pytest.mark.parametrize("processes, plan", [(2, "tree"), (3, "slices"), (7, "tree")])
def test_mpi_gives_the_serial_result(sh, processes, plan):
    inputs = job(sh)
    sh(f"mpirun -n {processes} muster-mpi trace merge {inputs} --plan {plan} -o all.mtr")
    assert sh("muster trace cat all.mtr") == sh(f"muster trace cat {inputs}")


def numbered(count):
    return [json.dumps(X(f"n{n}", n, 1, args={"list": [{"a": n}, {"b": 2}]})).encode() for n in range(count)]


def document(entries):
    return (b'{"traceEvents": [\n' + b",\n".join(entries)
            + b'\n], "more": [{"a": 1}, {"b": 2}], "distributedInfo": {"rank": 3}}')


def test_gzip_and_pipes_are_known_by_content(sh):
    text = document(numbered(3000))
    (sh.folder / "plain").write_bytes(b"\xef\xbb\xbf" + text)
    (sh.folder / "packed").write_bytes(gzip.compress(text[:999]) + gzip.compress(text[999:]) + bytes(9))
    expected = sh("muster trace cat plain")
    assert expected.count("\n") == 6001
    for line in ("muster trace cat packed", "cat packed | muster trace cat -", "cat plain | muster trace cat -"):
        assert sh(line) == expected


@pytest.mark.parametrize("bad", [b'a"b', b'a "b" c', b'a"}', b'a":"b', b"end\\", b"a\x01\n", b"\xff\xc3"])
@pytest.mark.parametrize("victims", [(0,), (700, 701, 1500), (1999,)])
def test_an_invalid_string_costs_only_its_event(sh, bad, victims):
    entries = numbered(2000)
    for victim in victims:
        entries[victim] = entries[victim].replace(b"n%d" % victim, bad)
    (sh.folder / "a.json").write_bytes(text := document(entries))
    place = text.index(entries[victims[0]])
    assert f"a.json: damaged at byte {place}:" in sh.fails("muster trace merge a.json -o a.mtr")
    kept = sh.rows("muster trace cat --salvage --kind enter a.json", status=1)
    assert [(row["rank"], row["name"]) for row in kept] == [("3", f"n{n}") for n in range(2000) if n not in victims]


@pytest.mark.parametrize("name", [b"C:\\logs", b'a"b'])
def test_an_invalid_string_outside_the_events_costs_none(sh, name):
    (sh.folder / "a.json").write_bytes(b'{"traceName": "' + name + b'", ' + document(numbered(2))[1:])
    assert "damaged at byte 1" in sh.fails("muster trace ls a.json")
    assert [row["rank"] for row in sh.rows("muster trace cat --salvage a.json", status=1)] == ["3"] * 4


def test_salvage_takes_bare_backslashes_as_they_stand(sh):
    paths = [r"C:\Work\train.py", r"\\host\users\new"] * 600
    entries = [b'{"ph":"i","name":"a\\tb","ts":%d,"pid":1,"args":{"at":"%s"}}' % (n, path.encode())
               for n, path in enumerate(paths)]
    (sh.folder / "a.json").write_bytes(document(entries))
    assert "backslash" in sh.fails("muster trace ls a.json")
    result = sh.run("muster trace cat a.json --salvage --to jsonl", status=1)
    assert "taken as they stand" in result.stderr
    assert [(row["name"], row["attrs"]["at"]) for row in map(json.loads, result.stdout.splitlines())] == [
        ("a\tb", path) for path in paths]


def test_half_a_surrogate_pair_stays_as_its_escape(sh):
    save(sh, "a.json", [X("caf\udce9 \U0001f600", 0, 1, args={"\ud83d": "\\ud83d \ud83d\n"})], title="\udc80")
    row = json.loads(sh("muster trace cat a.json --kind enter --to jsonl"))
    assert (row["name"], row["attrs"]) == ("caf\\udce9 \U0001f600", {"\\ud83d": "\\ud83d \\ud83d\n"})
    assert "surrogate" in sh.run("muster trace merge a.json --expect 1 -o a.mtr --remove-inputs", status=1).stderr


def test_a_cut_file_keeps_its_whole_events(sh):
    entries = numbered(2)
    text = document(entries)
    for size in range(20, len(text), 7):
        (sh.folder / "a.json").write_bytes(text[:size])
        assert "truncated" in sh.fails("muster trace ls a.json")
        kept = sh.rows("muster trace cat --salvage --kind enter a.json", status=1)
        assert len(kept) == sum(entry in text[:size] for entry in entries)


def test_a_cut_or_changed_gzip_stream_is_an_error(sh):
    packed = gzip.compress(document(numbered(3000)))
    for size, least in ((len(packed) // 2, 1000), (len(packed) - 1, 3000)):
        (sh.folder / "a.gz").write_bytes(packed[:size])
        assert "truncated" in sh.fails("muster trace ls a.gz")
        names = [row["name"] for row in sh.rows("muster trace cat --salvage --kind enter a.gz", status=1)]
        assert len(names) >= least and names == [f"n{n}" for n in range(len(names))]
    (sh.folder / "a.gz").write_bytes(packed[:-8] + bytes(4) + packed[-4:])
    assert "damaged" in sh.fails("muster trace ls a.gz")


@pytest.mark.parametrize("end, status", [(b"", 0), (b",\n", 0), (b",]", 0), (b',{"ph"', 2), (b"][]", 2), (b",7]", 2)])
def test_an_array_need_not_be_closed(sh, end, status):
    (sh.folder / "a.json").write_bytes(b"[" + b",".join(numbered(2)) + end)
    assert sh("muster trace cat a.json", status=status).count("\n") == (0 if status else 5)


@pytest.mark.parametrize("text", ["[", "[\n", "[]", " [ {} ]\r\n"])
def test_an_array_may_be_empty(sh, text):
    (sh.folder / "a.json").write_text(text)
    save(sh, "b.json", [at("i", 1, name="i")])
    assert rows(sh, "a.json b.json", "rank", "name") == [("1", "i")]


@pytest.mark.parametrize("source", ["a.json", "a.gz", "- < <(cat a.json)", "folder"])
@pytest.mark.parametrize("is_array", [False, True])
def test_a_profile_is_recognised_however_long_its_start(sh, source, is_array):
    chance = random.Random(1)
    long = {"metadata": {"traceEvents": [f'"{chance.random()}\\' for _ in range(20_000)]}}
    entry = at("i", 1, name="i")
    text = json.dumps([long | entry] if is_array else long | {"traceEvents": [entry]})
    (sh.folder / "a.json").write_text(text)
    (sh.folder / "a.gz").write_bytes(gzip.compress(text.encode()))
    sh("mkdir folder && cp a.gz folder")
    (sh.folder / "folder/config.json").write_text(json.dumps(long))
    assert sh(f"muster trace cat --columns name --no-header {source}") == "i\n"


@pytest.mark.parametrize("members, expected", [
    (dict(viztracer_metadata={"baseTimeNanoseconds": 1700000000000000001}), "1700000000.000001001"),
    (dict(viztracer_metadata={"baseTimeNanoseconds": 5}, baseTimeNanoseconds=7), "0.000001007"),
    (dict(baseTimeNanoseconds=7, viztracer_metadata={"baseTimeNanoseconds": 5}), "0.000001007")])
def test_the_base_time_of_viztracer(sh, members, expected):
    save(sh, "a.json", [at("i", 1, name="i")], **members)
    assert rows(sh, "a.json", "time") == [(expected,)]


@pytest.mark.parametrize("origin", [0, -10**9, 1_700_000_000 * 10**12])
def test_slices_that_touch_to_the_picosecond_still_do(sh, origin):
    chance = random.Random(origin)
    edges = sorted(origin + 100 * number for number in chance.sample(range(20_000), 1000))

    def microseconds(picoseconds):
        return format(decimal.Decimal(picoseconds).scaleb(-6), "f")

    (sh.folder / "a.json").write_text("[" + ",".join(
        f'{{"ph":"X","name":"op","pid":1,"ts":{microseconds(start)},"dur":{microseconds(end - start)}}}'
        for start, end in zip(edges, edges[1:])))
    rounded = [round(edge, -3) // 1000 for edge in edges]
    assert sorted(state[1:4] for state in states(sh, "a.json")) == [(*span, 0) for span in zip(rounded, rounded[1:])]


def test_a_huge_member_is_passed_over(sh):
    save(sh, "a.json", [X("a", 0, 1)], systemTraceEvents='"},{' * 8_000_000, distributedInfo={"rank": 2})
    result = sh.run("muster trace merge a.json --to tsv")
    assert "systemTraceEvents" in result.stderr and result.stdout.count("\t2\t0\t") == 2


@pytest.mark.parametrize("text", ['{"zarr_format": 3, "attributes": {"traceEvents": []}}', '[{"ph": 7.0, "site": "a"}]',
                                  "[1, 2]", '{"name": "traceEvents"}'])
def test_other_json_is_not_taken(sh, text):
    assert re.search("in no trace format|is array data", sh.run("muster trace ls -", stdin=text, status=2).stderr)


def test_an_event_table_stays_one(sh):
    table = '{"time": 1, "rank": 0, "kind": "instant", "name": "a", "ph": "X", "ts": 1}\n'
    assert json.loads(sh("muster trace ls --json -", stdin=table))["format"] == "jsonl"


@pytest.mark.parametrize("case", ["rocprof-strings", "torch-alexnet", "torch-cpu-rank34", "torch-epoch-ns",
                                  "torch-nccl", "torch-rocm", "torch-two-ranks"])
def test_real_profiles_give_their_listed_figures(sh, corpus, case):
    folder = corpus / "public" / "chrome"
    listed = re.findall(rf"^### ({case}/\S+)\n\n((?:- .*\n)+)", (folder / "SOURCES.md").read_text(), re.M)
    assert listed
    for path, figures in listed:
        def figure(pattern, otherwise=0):
            return int(match[1]) if (match := re.search(pattern, figures)) else otherwise
        counts = collections.Counter({phase: figure(rf"entries:.*\b{phase} (\d+)") for phase in "Xistf"})
        sh("muster trace merge {} -f -o a.mtr && muster trace merge a.mtr -f -o a.json", folder / path)
        for source in (folder / path, "a.mtr", "a.json"):
            sh("muster trace diff {} {}", folder / path, source)
            kinds = json.loads(sh("muster trace ls --json {}", source))["kinds"]
            assert [kinds.get(kind, 0) for kind in ("enter", "leave", "instant", "flow")] == [
                counts["X"], counts["X"], counts["i"], counts["s"] + counts["t"] + counts["f"]]
        found = states(sh, "a.json")
        base = figure(r"baseTimeNanoseconds (\d+)")
        assert min(state[1] for state in found) == base + figure(r"first start (\d+)")
        assert max(state[2] for state in found) == base + figure(r"last end (\d+)")
        assert sum(state[2] - state[1] for state in found) == figure(r"sum of dur (\d+)")
        assert len({state[0] for state in found}) == figure(r"(\d+) names")
        for name, times, total in re.findall(r"^- `(.*)`: (\d+) times, (\d+) ns", figures, re.M):
            own = [state[2] - state[1] for state in found if state[0] == name]
            assert (len(own), sum(own)) == (int(times), int(total))
        phases = collections.defaultdict(set)
        for rank, number, phase in rows(sh, "a.json", "rank", "value", "tag", options="--kind flow"):
            assert int(rank) == figure(r"; rank (\d+)")
            phases[number].add(phase)
        assert sum({"0", "2"} <= own for own in phases.values()) == figure(r"(\d+) with both")
    sh("muster trace merge {} -o all.json.gz && muster trace diff {} all.json.gz", folder / case, folder / case)


@pytest.mark.parametrize("program", ["muster", "mpirun -n 2 muster-mpi"])
def test_a_file_that_is_no_trace_takes_no_rank(sh, program):
    sh("mkdir profiles && echo notes > profiles/README")
    for name in "ab":
        (sh.folder / f"profiles/{name}.json").write_text(f'[{{"ph":"i","name":"{name}","ts":1,"pid":1,"tid":1}}]')
    sh(f"{program} trace merge profiles -o out.mtr")
    assert [(row["rank"], row["name"]) for row in sh.rows("muster trace cat out.mtr")] == [("0", "a"), ("1", "b")]


def write_profile(path, start, pids=(100,)):
    events = [dict(ph=phase, name=f"{path.stem}{pid}", cat="c", id=1, ts=start + at, dur=1, pid=pid, tid=1)
              for pid in pids for at, phase in enumerate("Xsf")]
    path.write_text(json.dumps(events))


def test_assigned_ranks_count_before_threads_and_flows_are_numbered(sh):
    write_profile(sh.folder / "a.json", 0)
    write_profile(sh.folder / "b.json", 10, pids=(0, 100))

    def places(inputs):
        return {(row["name"], row["rank"], row["thread"]) for row in sh.rows(f"muster trace cat {inputs}")}
    assert places("a.json b.json --as-rank b.json=0 --as-rank a.json=0") == {
        ("a100", "0", "1"), ("b0", "0", "0"), ("b100", "0", "1")}
    assert places("a.json b.json --as-rank a.json=1") == {("a100", "1", "0"), ("b0", "0", "0"), ("b100", "0", "1")}
    assert "twice" in sh.fails("muster trace cat a.json ./a.json")
    sh("muster trace merge a.json -o 0.mtr && cp 0.mtr 1.mtr")
    rows = sh.rows("muster trace cat 0.mtr 1.mtr --as-rank 1.mtr=1 --kind flow")
    assert len({row["value"] for row in rows}) == len({(row["value"], row["rank"]) for row in rows}) == 2


def test_a_slice_that_starts_with_the_begin_around_it_is_its_child(sh):
    save(sh, "in.json", [at("B", 0, name="outer"), X("first", 0, 4), X("second", 5, 4), at("E", 10)])
    assert sorted(states(sh, "in.json")) == [
        ("first", 0, 4000, 0, 1), ("outer", 0, 10000, 0, 0), ("second", 5000, 9000, 0, 1)]


@pytest.mark.parametrize("seeds, status", [((7, 7), 0), ((7, 8), 1)])
def test_profiles_whose_attributes_differ_are_not_removed(sh, seeds, status):
    for rank, seed in enumerate(seeds):
        save(sh, f"{rank}.json", [X("a", 1, 2)], seed=seed)
    notes = sh.run("muster trace merge ?.json --expect 2 -o all.mtr --remove-inputs", status=status).stderr
    assert ("attribute 'seed'" in notes) == (sh.folder / "1.json").exists() == bool(status)


def pytorch(sh, name, start, pid=321, **members):
    """With the metadata and the flows that all of PyTorch's profiles have."""
    (sh.folder / name).parent.mkdir(parents=True, exist_ok=True)
    events = [X(name, start, 900, pid, pid), at("s", start, pid, pid, name="ac2g", id=1),
              at("M", start, pid, 0, name="process_name", args={"name": "python"}),
              at("M", start, pid, 0, name="process_sort_index", args={"sort_index": pid}),
              at("M", start, 7, 0, name="process_labels", args={"labels": "GPU 7"}),
              at("M", start, pid, pid, name="thread_name", args={"name": "main"})]
    save(sh, name, events, schemaVersion=1, traceName=name, **members)


def ranks_by_name(sh, inputs):
    return {name: int(rank) for name, rank in rows(sh, inputs, "name", "rank", options="--kind enter")}


@pytest.mark.parametrize("files, expected, told", [
    ([("a.10.pt.trace.json", 0, 5), ("a.20.pt.trace.json", 1000, 5), ("b.10.pt.trace.json", 2000, 5)], [0, 0, 1],
     "taken for ranks 0-1, one for the successive profiles"),
    ([("step2.json", 0, 9), ("step10.json", 1000, 9)], [0, 0], "taken for rank 0, one for"),
    ([("a.10.pt.trace.json", 0, 9), ("a.11.pt.trace.json", 500, 9)], [0, 1], "taken for ranks 0-1;"),
    ([("a.10.pt.trace.json", 0, 8), ("a.20.pt.trace.json", 1000, 9)], [0, 1], "taken for ranks 0-1;"),
    ([("rank0.json", 0, 9), ("rank1.json", 1000, 9)], [0, 1], "taken for ranks 0-1;")])
def test_successive_profiles_of_a_process_are_one_rank(sh, files, expected, told):
    for name, start, pid in files:
        pytorch(sh, f"log/{name}", start, pid)
    assert ranks_by_name(sh, "log") == {f"log/{name}": rank for (name, _, _), rank in zip(files, expected)}
    assert told in sh.run("muster trace ls log").stderr


def test_a_folder_for_each_rank(sh):
    expected = {"log/rank0/trace.json": 0, "log/Rank_02/trace.json": 2, "log/rank-10/a.json": 10}
    for name in [*expected, "log/old/trace.json"]:
        pytorch(sh, name, 0)
    sh("touch log/rank0/stderr")
    assert ranks_by_name(sh, "log") == expected
    assert ranks_by_name(sh, "log/rank-10") == {"log/rank-10/a.json": 10}
    assert "log/old: left out" in sh.run("muster trace ls log").stderr


def test_a_pytorch_folder_draws_no_note_and_keeps_what_differs(sh):
    for name, rank, start in [("a", 0, 0), ("b", 1, 0), ("c", 1, 1000)]:
        pytorch(sh, f"log/{name}.json", start, distributedInfo={"rank": rank, "world_size": 2, "backend": "nccl"})
    assert sh.run("muster trace merge log -o all.mtr").stderr == ""
    assert json.loads(sh("muster trace ls all.mtr --json"))["attributes"] == {
        "schemaVersion": 1, "distributedInfo": {"backend": "nccl"}, "rank 0": {"traceName": "log/a.json"},
        "rank 1": {"traceName": "log/b.json"}, "rank 1, profile 2": {"traceName": "log/c.json"}}
    told = sh.run("muster trace merge log -fo all.mtr --remove-inputs", status=1).stderr
    assert all(cause in told for cause in ("pids and tids", "sort indices", "flows get new ids"))
    assert len(list((sh.folder / "log").iterdir())) == 3
