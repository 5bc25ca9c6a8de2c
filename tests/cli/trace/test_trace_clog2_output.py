"""The CLOG2 logs that muster writes, through a decoder of our own."""

import collections
import json
import struct

import pytest

from clog2_listing import nanoseconds
from mpe_logs import decode_clog2, encode_irlog, encode_rlog, text_of

COLUMNS = "--columns time,rank,thread,kind,name,peer,tag,bytes,comm,attrs,seq"


def cargo_of(payload, layout):
    """Without the stale bytes that follow its values."""
    size = 0
    for token in (part[0] for part in layout.split("%")[1:]):
        size += 2 + struct.unpack_from(">H", payload, size)[0] if token == "s" else dict(
            h=2, d=4, l=8, x=4, X=8, e=4, E=8)[token]
    return payload[:size] if size else payload.split(b"\0")[0]


def events_of(content):
    """Each location's events, with names in place of ids, and the members of a communicator in place of its id."""
    _, records, table = decode_clog2(content)
    types, members = {}, collections.defaultdict(dict)
    for record in records:
        if record.type in ("sdef", "edef"):
            ids = record.body[1:3] if record.type == "sdef" else record.body[:1]
            for end, id in enumerate(ids):
                types[id] = (record.type, end, *map(text_of, record.body[-3:]))
        elif record.type == "comm" and record.body[2] >= 0:
            assert table[record.body[1]][0] == record.body[4]
            members[record.body[1]][record.body[2]] = record.body[3]
    events = collections.defaultdict(list)
    for time, comm, rank, thread, kind, body in records:
        if kind in ("bare", "cargo"):
            what = (types.get(body[0], body[0]), kind == "cargo" and cargo_of(body[1], types[body[0]][-1]),
                    *[members[comm]] * (comm != 0))
        elif kind == "msg":
            what = (body[0], members[comm], members[body[1]], *body[2:])
        elif kind == "coll":
            what = (types[body[0]], members[comm], *body[1:])
        elif kind == "srcloc":
            what = (*body[:2], text_of(body[2]))
        else:
            continue
        own = events[members[comm][rank], thread]
        own.append((max([nanoseconds(time)] + [event[0] for event in own[-1:]]), *what))
    return events


@pytest.mark.parametrize("case", ["comms6", "drift8", "threads4"])
def test_a_log_survives_a_round_trip(sh, data, case):
    original = data / "clog2" / case / "merged.clog2"
    sh("muster trace merge {} -o log.mtr && muster trace merge log.mtr -o back.clog2", original)
    content = (sh.folder / "back.clog2").read_bytes()
    assert events_of(content) == events_of(original.read_bytes())
    preamble, records, _ = decode_clog2(content)
    theirs = decode_clog2(original.read_bytes())[0]
    assert preamble[1:30:2] == theirs[1:30:2] and preamble[:5] + preamble[9:23] == theirs[:5] + theirs[9:23]
    assert [record.time for record in records] == sorted(record.time for record in records)
    sh("muster trace merge log.mtr --to clog2 --memory 64k | cmp - back.clog2")


def check_same_trace(sh, original):
    for note in sh.run("muster trace merge {} -o back.clog2", original).stderr.splitlines():
        assert "runs backward" in note
    assert sh(f"muster trace cat back.clog2 {COLUMNS}") == sh(f"muster trace cat {{}} {COLUMNS}", original)


@pytest.mark.parametrize("case", ["comms6", "drift8", "threads4"])
def test_rows_and_communicators_read_back_as_they_were(sh, data, case):
    original = data / "clog2" / case / "ranks"
    check_same_trace(sh, original)
    written, read = (json.loads(sh("muster trace ls --json {}", path))["communicators"]
                     for path in ("back.clog2", original))
    assert written and all(communicator in read for communicator in written)


@pytest.mark.parametrize("name", ["cpilog-a", "adlb", "jacobi_method", "lab3-mainmpe", "lab4-main1mpe", "lab5-mainmpe"])
def test_public_logs_read_back_as_they_were(sh, corpus, name):
    check_same_trace(sh, corpus / "public/clog2" / f"{name}.clog2")


def test_mpi_calls_keep_their_ids_and_thousands_of_states_get_their_own(sh):
    names = ["MPI_Send"] + [f"state {number}" for number in range(2500)]
    states = [("state", id, "0 0 9", name) for id, name in enumerate(names)]
    (sh.folder / "log").write_bytes(encode_rlog(states + [("event", 0, id, 0, id, id + 1) for id in range(2501)]))
    sh("muster trace merge log -o a.clog2")
    content = (sh.folder / "a.clog2").read_bytes()
    assert next(record.body[:3] for record in decode_clog2(content)[1] if record.type == "sdef") == (80, 160, 161)
    assert events_of(content)[0, 0] == [((id + end) * 10**9, ("sdef", end, "#000009", name, ""), False)
                                        for id, name in enumerate(names) for end in (0, 1)]


@pytest.mark.parametrize("extension", ["clog2", "rlog"])
@pytest.mark.parametrize("lines, loss", [
    (["-13 0 1 2 0 0 red " + "é" * 20, "1 0 0 0 0 1", "2 0 0 0 0 2"], "names of more than"),
    (["-101 0 0 1 0 1 7 2147483648", "-102 1 0 0 0 2 7 1"], "sizes of 2 GiB and more"),
    (["-101 0 0 1 0 1700000000000001 7 1", "-102 1 0 0 0 1700000001000000 7 1"], "nanoseconds so far from time 0")])
def test_values_that_do_not_fit_need_lossy(sh, lines, loss, extension):
    (sh.folder / "log").write_text("\n".join(["-1 0 0 0 0 0", *lines, ""]))
    assert f"cannot hold {loss}" in sh.fails(f"muster trace merge log -o a.{extension}")
    assert f"cannot hold {loss}" in sh.run(f"muster trace merge log -o a.{extension} --lossy").stderr
    rows = sh.rows(f"muster trace cat a.{extension}")
    assert len(rows) == 2 and all(set(row["name"]) <= {"é"} for row in rows)


@pytest.mark.parametrize("extension", ["clog2", "alog"])
def test_messages_that_overtake_are_not_paired_wrongly_in_silence(sh, extension):
    (sh.folder / "log").write_bytes(encode_rlog(
        [("event", 0, 1, 0, 0, 9), ("arrow", 0, 1, 7, 8, 0, 2, 3), ("arrow", 0, 1, 7, 8, 0, 1, 4)]))
    assert "do not pair first with first" in sh.fails(f"muster trace merge log -o a.{extension}")


def test_a_wildcard_receive_keeps_its_unknown_peer(sh):
    (sh.folder / "log").write_bytes(encode_irlog(
        [("state", 1500, "255 0 0", "RLOG_DISK"), ("half", 0, 3, -2, -1, 8, 1)]))
    sh("muster trace merge log -o a.clog2")
    assert sh("muster trace cat a.clog2 --no-header --columns rank,kind,peer,tag,bytes") == "3\trecv\t\t\t8\n"
