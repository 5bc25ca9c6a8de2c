"""Foreign logs as a killed job or a crashed file system leaves them: cut, or with zeros for their tail.

Each format is damaged at seeded places and around the ends of its records; with MUSTER_EVERY_BYTE=1, at every byte.
"""

import collections
import dataclasses
import gzip
import itertools
import json
import os
import random
import re
import shutil
import struct
import subprocess
import zlib

import pytest
from conftest import ROOT
from mpe_logs import CLOG2_BODIES, encode_clog, encode_irlog, encode_rlog

COLUMNS = "time,rank,kind,name,peer,tag,bytes"


@dataclasses.dataclass
class Log:
    content: bytes
    # For each record that holds events: where it ends, and their rows.
    records: list
    # Less than this is not recognised.
    least: int
    name: str = "log"
    opened: str = "log"
    # Whether the format's rules allow a file to end so. Its last row may then be short.
    is_valid: callable = lambda content: False
    # The bytes at the end that no event depends on, and that nothing checks.
    unchecked: int = 0
    # Where the definitions end that name the events.
    named_by: int = 0


def row(time, rank, kind, name="", peer="", tag="", size=""):
    return (f"{time:.9f}", *map(str, (rank, kind, name, peer, tag, size)))


def ends_of(parts, start=0):
    return list(itertools.accumulate(map(len, parts), initial=start))[1:]


def clog2(sh, source="ranks/clog2_nzgtIU_taskID=000001"):
    path = ROOT / "tests/data/clog2/drift8" / source
    content = path.read_bytes()
    preamble = content[:1024].decode().split("\0")
    order, block_size = ">" if preamble[2].strip() == "TRUE" else "<", int(preamble[6])
    ends, named_by, kind, block = [], 0, 1, 1024
    while kind != 0:
        at, block = block, block + block_size
        while (kind := struct.unpack_from(order + "i", content, at + 20)[0]) > 1:
            at += 24 + struct.calcsize(">" + CLOG2_BODIES[kind][1])
            if kind in (5, 6, 7, 8, 10):
                ends.append(at)
            elif kind in (2, 3):
                named_by = at
    # test_trace_clog2.py compares these with MPE's own listing.
    rows = cat(sh, path)[1]
    return Log(content, list(zip(ends, ([one] for one in rows), strict=True)), 8, named_by=named_by,
               unchecked=len(content) - at)


def clog(sh):
    records = [(0, 0, "sdef", 200, 500, 501, "red", "work")]
    ends, at = [], 80
    for step in range(1, 13):
        for fields, expected in [((500, 0, 0, ""), ("enter", "work")), ((501, 0, 0, ""), ("leave", "work")),
                                 ((-101, 1, 0, "17 4096"), ("send", "", 1, 17, 4096))]:
            time = len(records) / 7
            records.append((time, 0, "raw", *fields))
            at = (at if at % 1024 + 56 + 24 <= 1024 else at - at % 1024 + 1024) + 56
            ends.append((at, [row(time, 0, *expected)]))
    content = encode_clog(records, 1024)
    return Log(content, ends, 24, is_valid=lambda cut: cut[:at + 24] == content[:at + 24])


def state_rows(rank, start, end):
    return [row(start, rank, "enter", "work"), row(end, rank, "leave", "work")]


def irlog(sh, order="<"):
    records, expected = [("state", 300, "255 0 0", "work"), ("comm", 0, 0)], [[], []]
    for step in range(1, 9):
        records += [("half", 1, 0, 1, 17, 4096, step + 1 / 7), ("event", 0, 300, 0, step + 1 / 9, step + 1 / 3)]
        expected += [[row(step + 1 / 7, 0, "send", "", 1, 17, 4096)], state_rows(0, step + 1 / 9, step + 1 / 3)]
    ends = ends_of(encode_irlog([record], order)[:-8] for record in records)
    return Log(encode_irlog(records, order), list(zip(ends, expected)), 8)


def rlog(sh):
    arrows = [("arrow", 0, 1, 17, 4096, 0, step + 1 / 7, step + 1 / 6) for step in range(1, 5)]
    events = [("event", rank, 300, 0, step + 1 / 9, step + 1 / 3) for rank in range(2) for step in range(1, 7)]
    content = encode_rlog([("state", 300, "255 0 0", "work"), *arrows, *events])
    records = [(104 + 40 * (n + 1), [row(sent, 0, "send", "", 1, 17, 4096), row(got, 1, "recv", "", 0, 17, 4096)])
               for n, (*_, sent, got) in enumerate(arrows)]
    records += [(264 + 20 * (event[1] + 1) + 32 * (n + 1), state_rows(event[1], *event[4:]))
                for n, event in enumerate(events)]
    return Log(content, records, 24)


def alog(sh):
    header = "-1 0 0 0 0 0 test\n-2 0 0 12 0 0\n-3 0 0 2 0 0\n-7 0 0 0 0 12000\n"
    lines = [f"-101 0 0 1 0 {1000 * step} 17 4096\n" for step in range(1, 13)]
    content = (header + "".join(lines)).encode()
    rows = [[row(step / 1000, 0, "send", "", 1, 17, 4096)] for step in range(1, 13)]
    return Log(content, list(zip(ends_of(lines, len(header)), rows)), 13,
               is_valid=lambda cut: content.startswith(cut) and len(cut) > len(content) - len("4096\n"))


def chrome(sh, head='{"traceEvents":[', tail="]}"):
    entries = [("," if step else "") + json.dumps({"ph": "X", "name": f"n{step}", "pid": 1, "tid": 1, "ts": 100 * step,
                                                   "dur": 25, "args": {"of": [{}, {"ph": "i", "ts": 1}]}})
               for step in range(12)]
    rows = [[row(step / 1e4, 0, "enter", f"n{step}"), row(step / 1e4 + 25e-6, 0, "leave", f"n{step}")]
            for step in range(12)]
    return Log((head + "".join(entries) + tail).encode(), list(zip(ends_of(entries, len(head)), rows)), 48)


def chrome_array(sh):
    log = chrome(sh, "[", "]")
    log.is_valid = lambda cut: not cut.endswith(b"\0") and len(cut.rstrip(b",")) in dict(log.records)
    return log


def chrome_gzip(sh):
    plain = chrome(sh)
    content = gzip.compress(plain.content, mtime=0)
    sizes = [len(zlib.decompressobj(31).decompress(content[:size])) for size in range(len(content) + 1)]

    def needed(size):
        return next(packed for packed, unpacked in enumerate(sizes) if unpacked >= size)

    # A last zero byte waits for the next, like those of a zeroed tail.
    records = [(len(content) - len(content[needed(end) - 1:].lstrip(b"\0")) + 1, rows) for end, rows in plain.records]
    return Log(content, records, needed(plain.least) + 1)


def table(header, line, is_valid):
    lines = [line % (step, step) for step in range(1, 9)]
    rows = [[row(step + 0.25, 0, "send", f"é, {step}", 1, 17, 4096)] for step in range(1, 9)]
    header, *lines = (text.encode() for text in [header, *lines])
    return Log(header + b"".join(lines), list(zip(ends_of(lines, len(header)), rows)), len(header) + len(lines[0]),
               is_valid=lambda cut: re.search(is_valid, cut))


def tsv(sh):
    return table(COLUMNS.replace(",", "\t") + "\n", "%d.25\t0\tsend\té, %d\t1\t17\t4096\n", rb"\t17\t\d*\n?\Z")


def csv(sh):
    return table(COLUMNS + "\n", '%d.25,0,send,"é, %d",1,17,4096\n', rb",17,\d*\n?\Z")


def jsonl(sh):
    line = '{"time":%d.25,"rank":0,"kind":"send","name":"é, %d","peer":1,"tag":17,"attrs":{"a":1},"bytes":4096}\n'
    return table("", line, rb"4096}\n?\Z")


def otf2(sh):
    names = [f"n{step}" for step in range(20)]
    sh("muster trace merge - -o t.otf2",
       stdin="time,rank,kind,name\n" + "".join(f"{step + 1},0,enter,{name}\n" for step, name in enumerate(names)))
    content, at, ends = (sh.folder / "t/0.evt").read_bytes(), 18, []
    for _ in names:
        assert (content[at], content[at + 9]) == (5, 12)
        ends.append(at := at + 11 + content[at + 10])
    rows = [[row(step + 1, 0, "enter", name)] for step, name in enumerate(names)]
    return Log(content, list(zip(ends, rows)), 0, "t/0.evt", "t.otf2", is_valid=lambda cut: cut[at:at + 1] == b"\2")


def irlog_big_endian(sh):
    return irlog(sh, ">")


def cat(sh, path, *options):
    result = subprocess.run([shutil.which("muster", path=sh.env["PATH"]), "trace", "cat", "-j1", "--no-header",
                             "--columns", COLUMNS, path, *options], cwd=sh.folder, capture_output=True, text=True,
                            timeout=60)
    return result.returncode, [tuple(line.split("\t")) for line in result.stdout.splitlines()], result.stderr


def places_in(log):
    every = range(log.least, len(log.content))
    if os.environ.get("MUSTER_EVERY_BYTE"):
        return every
    generator = random.Random(7)
    near_ends = {end + step for end, _ in generator.choices(log.records, k=3) for step in (-3, -1, 0, 1)}
    return sorted({*generator.sample(every, 14), *near_ends, every[-1]}.intersection(every))


def rows_by(log, size):
    return [one for end, rows in log.records if end <= size for one in rows]


def check(sh, log, content, size):
    """`content` is the log up to `size`, and then nothing or zeros."""
    (sh.folder / log.name).write_bytes(content)
    status, rows, message = cat(sh, log.opened)
    whole = rows_by(log, size)
    if log.is_valid(content) or (status == 0 and size > len(log.content) - log.unchecked):
        assert status == 0 and not set(whole) - set(rows) and len(rows) <= len(whole) + 1, message
        return
    assert status == 2 and re.search(rf"{log.name}.*at byte \d+", message), message
    status, rows, message = cat(sh, log.opened, "--salvage")
    assert status == 1 and re.search(rf"{log.name}.*at byte \d+", message), message
    choices = [whole]
    if len(content) > size:
        # Zeros of a record's own cannot be told from the tail, so one that ends in them may go either way.
        choices += [rows_by(log, len(content.rstrip(b"\0"))),
                    rows_by(log, len(log.content) - len(log.content[size:].lstrip(b"\0")))]
    fields = (lambda one: one) if size >= log.named_by else (lambda one: (*one[:2], *one[4:]))
    assert collections.Counter(map(fields, rows)) in [collections.Counter(map(fields, choice)) for choice in choices]
    if rows:
        assert re.search(rf"kept {len(rows)} events?, up to time {rows[-1][0]}|left out \d+ such", message), message
    else:
        assert re.search("no events were kept|left out", message), message


LOGS = [clog2, clog, irlog, irlog_big_endian, rlog, alog, chrome, chrome_array, chrome_gzip, tsv, csv, jsonl, otf2]


@pytest.mark.parametrize("zeroed", [False, True], ids=["cut", "zeroed"])
@pytest.mark.parametrize("make", LOGS)
def test_exactly_the_whole_events_are_salvaged(sh, make, zeroed):
    log = make(sh)
    (sh.folder / log.name).write_bytes(log.content)
    status, rows, _ = cat(sh, log.opened)
    assert (status, sorted(rows)) == (0, sorted(rows_by(log, len(log.content))))
    for size in places_in(log):
        content = log.content[:size].ljust(len(log.content) * zeroed, b"\0")
        if content != log.content:
            print("damaged from byte", size)
            check(sh, log, content, size)


@pytest.mark.parametrize("make", LOGS)
def test_recover_saves_the_same_events(sh, make):
    log = make(sh)
    size = log.records[-3][0] - 7
    (sh.folder / log.name).write_bytes(log.content[:size])
    _, rows, loss = cat(sh, log.opened, "--salvage")
    message = sh.run(f"muster recover {log.opened} -o saved.mtr", status=1).stderr
    assert re.search(r"at byte \d+.*kept \d+ events.*", loss)[0] in message
    # It may close the states that the cut left open.
    added = collections.Counter(cat(sh, "saved.mtr")[1])
    added.subtract(rows)
    assert all(count == 0 or (count > 0 and one[2] == "leave") for one, count in added.items())


@pytest.mark.parametrize("make", [chrome, chrome_gzip, csv, jsonl, irlog])
def test_a_tail_longer_than_any_buffer_through_a_pipe(sh, make):
    log = make(sh)
    size = log.records[5][0] - 1
    (sh.folder / "log").write_bytes(log.content[:size])
    result = sh.run(f"muster trace cat --salvage --no-header --columns {COLUMNS} <(cat log; head -c 150M /dev/zero)",
                    status=1)
    assert sorted(tuple(line.split("\t")) for line in result.stdout.splitlines()) == sorted(rows_by(log, size))


def test_a_rank_whose_file_is_all_zeros_is_a_loss(sh, data):
    sh("cp -r {} ranks && head -c 8192 /dev/zero > ranks/log3.irlog", data / "rlog/halo4/ranks")
    assert "log3.irlog: damaged at byte 0" in sh.fails("muster trace merge ranks -o all.mtr")
    assert {one["rank"] for one in sh.rows("muster trace cat ranks --salvage", status=1)} == set("012")


@pytest.mark.parametrize("lost", ["eztrace_log.otf2", "eztrace_log.otf2 eztrace_log.def eztrace_log/*.def"])
def test_an_otf2_archive_without_its_anchor_says_why_nothing_can_be_read(sh, data, lost):
    sh(f"cp -r {{}}/* . && rm {lost}", data / "otf2/eztrace-halo8")
    for command in ["trace cat .", "trace cat --salvage eztrace_log", "recover eztrace_log/0.evt -o saved.mtr"]:
        assert re.search("never finished: there is no .*eztrace_log.otf2", sh.fails(f"muster {command}"))


def test_a_cut_otf2_anchor_is_named(sh, data):
    sh("cp -r {}/* . && truncate -s 30 eztrace_log.otf2", data / "otf2/eztrace-halo8")
    assert "eztrace_log.otf2" in sh.fails("muster trace ls eztrace_log.otf2")


def test_score_p_events_mean_nothing_without_their_local_definitions(sh, corpus):
    sh("cp -r {}/traces* . && chmod -R u+w . && rm traces/*.def", corpus / "public/otf2/scorep-ping-pong")
    assert "traces/0.def: is missing" in sh.fails("muster trace ls traces.otf2")
