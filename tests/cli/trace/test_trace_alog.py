"""ALOG, and old CLOG, which logs the same events in binary."""

import collections
import json
import re

import pytest

from clog2_listing import nanoseconds, read_listing
from mpe_logs import decode_alog, encode_clog, listed

PUBLIC_ALOGS = ["grid.16.log", "sam_hyp.16.log", "srtest.alog", "sync.log"]


def events_of(sh, arguments, *paths, **options):
    """Each rank's events in their order, as `expected_events` gives them."""
    events = collections.defaultdict(list)
    for line in sh(f"muster trace cat {arguments} --to jsonl", *paths, **options).split("\n")[:-1]:
        row = json.loads(line)
        rest = (row["name"], row["attrs"] or {}) if row["name"] else (row["peer"], row["tag"], row["bytes"])
        events[row["rank"]].append((nanoseconds(row["time"]), row["kind"], *rest))
    return events


def expected_events(entries, states, points):
    """From (time, rank, id, data, text), (start id, end id, name) and names by id."""
    meanings = {id: ("instant", name) for id, name in points.items()}
    for start, end, name in states:
        meanings[start], meanings[end] = ("enter", name), ("leave", name)
    events = collections.defaultdict(list)
    for time, rank, id, data, text in entries:
        text = text.encode("latin-1").decode(errors="backslashreplace")
        if id in (-101, -102):
            events[rank].append((time, "send" if id == -101 else "recv", data, *map(int, text.split())))
        else:
            attributes = {key: value for key, value in (("data", data), ("text", text)) if value}
            events[rank].append((time, *meanings.get(id, ("instant", f"event {id}")), attributes))
    return events


def is_event(line):
    return not -100 <= line[0] < 0


def alog_events(lines):
    return expected_events([(1000 * line[5], line[1], line[0], line[3], line[6]) for line in filter(is_event, lines)],
                           [(line[2], line[3], line[6].split(" ", 1)[1]) for line in lines if line[0] == -13],
                           {line[3]: line[6] for line in lines if line[0] == -9})


@pytest.fixture(params=["ring5", *PUBLIC_ALOGS])
def alog(request, data):
    """A log and its lines."""
    if request.param == "ring5":
        return data / "alog/ring5/run.alog", lines_in(data / "alog/ring5/expected")
    folder = request.getfixturevalue("corpus") / "public/alog"
    return folder / request.param, lines_in(folder / "expected" / request.param)


def lines_in(listing):
    return [(*map(int, list(row.values())[:6]), row["text"]) for row in read_listing(listing)]


@pytest.mark.parametrize("options", ["", "--memory 64k -j 3"])
def test_an_alog_has_its_listed_events(sh, alog, options):
    path, lines = alog
    expected = alog_events(lines)
    assert events_of(sh, f"{{}} {options}", path) == expected
    assert collections.Counter(json.loads(sh("muster trace ls --json {}", path))["kinds"]) == collections.Counter(
        event[1] for events in expected.values() for event in events)


def test_an_alog_survives_a_round_trip_with_its_ids(sh, alog):
    path, original = alog
    sh("muster trace merge {} -o log.mtr", path)
    for note in sh.run("muster trace merge log.mtr -o back.alog").stderr.splitlines():
        assert note.endswith("has no place for attributes of the trace")
    lines = decode_alog((sh.folder / "back.alog").read_bytes())
    events = sorted(filter(is_event, original), key=lambda line: (line[5], line[1]))
    assert list(filter(is_event, lines)) == events
    definitions = [{(*line[:4], line[6]) for line in log if line[0] in (-9, -10, -13)} for log in (lines, original)]
    assert definitions[0] == definitions[1]
    assert [line[0] for line in lines[:9]] == [-1, -2, -3, -4, -5, -6, -7, -8, -11]
    assert (lines[1][3], lines[2][3], lines[5][5], lines[6][5]) == (
        len(events), 1 + max(line[1] for line in events), events[0][5], events[-1][5])
    sh("muster trace merge log.mtr --to alog --memory 64k | cmp - back.alog")


@pytest.mark.parametrize("change", [
    lambda log: log.replace(b"\n", b"\r\n"), lambda log: log.replace(b"\n", b"\r"), lambda log: log.rstrip(),
    lambda log: b"\xef\xbb\xbf" + log, lambda log: b"\n" + log.replace(b"\n", b"\n \n"), lambda log: log + b"\x1a",
    lambda log: re.sub(rb"(?m)^(\S+) (\S+) ", rb"  \1\t\2    ", log),
    lambda log: log.replace(b"-2 0 0 975", b"-2 0 0 999999999999").replace(b"-3 0 0 5", b"-3 0 0 2000000000")])
def test_an_alog_reads_the_same_however_it_was_saved(sh, data, change):
    (sh.folder / "saved").write_bytes(change((data / "alog/ring5/run.alog").read_bytes()))
    assert events_of(sh, "- < <(cat saved)") == alog_events(lines_in(data / "alog/ring5/expected"))


def test_cycles_shared_ids_and_a_clock_that_steps_back(sh):
    (sh.folder / "log").write_text("-11 0 0 0 0 4294967295\n-13 0 1 2 0 0 red: first\n-13 0 2 3 0 0 :gray second one\n"
                                   "1 0 0 0 0 4294967290\n2 0 0 0 1 10\n3 0 0 0 1 9\n-200 0 0 0 2 0\n")
    assert [event[:3] for event in events_of(sh, "log")[0]] == [
        (4294967290000, "enter", "first"), (4294967305000, "leave", "first"), (4294967305000, "enter", "second one"),
        (4294967305000, "leave", "second one"), (8589934590000, "instant", "event -200")]
    assert "held at their predecessor's time: 1" in sh.run("muster trace ls log").stderr
    sh("muster trace merge log -o back.alog")
    assert events_of(sh, "back.alog") == events_of(sh, "log")


@pytest.mark.parametrize("damage, cause, kept", [
    (lambda lines: lines[:500], "the header promises 975 events, and the log ends early, after 486", 486),
    (lambda lines: [*lines[:500], b"3 1 0 0 0 31"], "line 501: it has no line end", 486),
    (lambda lines: [*lines[:500], b"3 1 0"], "line 501: '3 1 0' does not start", 486),
    (lambda lines: lines[:1], "no event follows the header", 0),
    (lambda lines: [*lines[:500], b"3 1 0 0 0 1.5e3\n", *lines[500:]], "line 501: '3 1 0 0 0 1.5e3' does not", 975),
    (lambda lines: [*lines, b"3 -1 0 0 0 7000\n"], "line 990: an event has the process -1", 975),
    (lambda lines: [*lines, b"3 1 0 0 1 7000\n"], "in cycle 1, and the timer rolls over at 0", 975),
    (lambda lines: [*lines, b"3 1 0 0 0 9300000000000000\n"], "the time 9300000000000000", 975),
    (lambda lines: [*lines, b"-101 1 0 0 0 7000 5\n"], "a message has '5' for its tag and size", 975),
    (lambda lines: [*lines, b"3 1 0 0 0 7000 a\0\0 7001\n"], "line 990: there are NULs within it", 975),
    (lambda lines: [*lines, bytes(100000)], "line 990 is longer", 975),
    (lambda lines: lines + lines[:5], "line 991: the header of a second log", 975),
])
def test_a_damaged_alog_is_an_error_that_salvage_gets_past(sh, data, damage, cause, kept):
    with open(data / "alog/ring5/run.alog", "rb") as log:
        (sh.folder / "bad").write_bytes(b"".join(damage(log.readlines())))
    message = sh.fails("muster trace merge bad -o out.mtr")
    assert re.search(r"bad: (truncated|damaged) at byte \d+", message) and cause in message
    assert len(sh.rows("muster trace cat bad --salvage", status=1)) == kept


def test_what_alog_cannot_hold_is_refused_or_counted(sh, data):
    log = data / "clog2/threads4/merged.clog2"
    assert "ALOG cannot hold times between whole microseconds" in sh.fails("muster trace merge {} -o a.alog", log)
    notes = sh.run("muster trace merge {} -o a.alog --lossy", log).stderr
    rows = sh.rows("muster trace cat {}", log)
    assert f"threads other than 0: {sum(row['thread'] != '0' for row in rows)} left out" in notes
    assert "cannot hold collectives" in notes and "for attributes other than" in notes
    expected = collections.defaultdict(list)
    for row in rows:
        if row["thread"] == "0" and row["kind"] != "collective":
            expected[int(row["rank"])].append(
                ((nanoseconds(row["time"]) + 500) // 1000 * 1000, row["kind"], row["name"] or int(row["peer"])))
    written = alog_events(decode_alog((sh.folder / "a.alog").read_bytes()))
    assert {rank: [event[:3] for event in events] for rank, events in written.items()} == expected


def clog_events(records):
    def of(kind):
        return [(*record, "") for record in records if record[2] == kind]
    return expected_events([(nanoseconds(r[0]), r[1], r[3], r[4], r[6]) for r in of("raw")],
                           [(r[4], r[5], r[7]) for r in of("sdef")], {r[3]: r[4] for r in of("edef")})


@pytest.mark.parametrize("name", ["arrowtest.clog", "fpilog.clog", "simple.clog"])
def test_a_clog_has_its_listed_events(sh, corpus, name):
    folder = corpus / "public/clog2"
    assert events_of(sh, "{}", folder / name) == clog_events(listed(folder / "expected" / name))


CLOG_RECORDS = [(step / 8 - 1, step % 3, "raw", *fields) for step in range(400) for fields in
                [(500, step, 0, "in\ntwo lines"), (-101, 2, 0, "7 16"), (600, 0, 0, ""), (501, 0, 0, "")]] + [
    (60, 0, "sdef", 200, 500, 501, "light blue:gray", "work"), (60, 0, "edef", 600, "tick"), (60, 1, "shift", 5.0)]


@pytest.mark.parametrize("block_size", [1024, 65536])
def test_a_clog_of_either_block_size_reads_up_to_its_damage(sh, block_size):
    log = encode_clog(CLOG_RECORDS, block_size)
    (sh.folder / "log").write_bytes(log)
    assert events_of(sh, "log") == clog_events(CLOG_RECORDS)
    for content, cause, kept in [(log[:570], "truncated at byte 570", 10), (log + log, "more blocks follow", 1600),
                                 (log[:block_size] + bytes(64) + log[block_size + 64:],
                                  f"damaged at byte {block_size}: a record has type 0", (block_size - 24) // 56)]:
        (sh.folder / "bad").write_bytes(content)
        assert cause in sh.fails("muster trace merge bad -o out.mtr")
        assert len(sh.rows("muster trace cat bad --salvage", status=1)) == kept


def test_the_rare_records_of_clog(sh):
    (sh.folder / "log").write_bytes(encode_clog([
        (0, 0, "raw", -201, -1, 0, "MPI_ANY_TAG"), (1, 0, "raw", 13, 0, 0, ""), (2, 0, "coll", 13, 1, 91, 8, 0),
        (3, 0, "raw", 14, 0, 0, ""), (4, 0, "msg", -102, 5, 1, 91, 24, 0)], 1024))
    assert sh("muster trace cat log --no-header --columns kind,name,peer,tag,bytes").replace("\t", ",").split() == [
        "enter,MPI_Bcast,,,", "collective,MPI_Bcast,1,,8", "leave,MPI_Bcast,,,", "recv,,1,5,24"]


def test_neither_a_line_break_nor_a_colour_with_a_space_breaks_an_alog(sh):
    (sh.folder / "log").write_bytes(encode_clog(CLOG_RECORDS, 1024))
    assert "line breaks, padding and excess length in texts: 400" in sh.run("muster trace merge log -o a.alog").stderr
    lines = decode_alog((sh.folder / "a.alog").read_bytes())
    assert [line[6] for line in lines if line[0] == -13] == ["lightblue:gray work"]
    assert sum(line[6] == "in two lines" for line in lines) == 400
