"""CLOG2 logs that MPE wrote, against listings of their records."""

import collections
import json
import struct

import pytest

from clog2_listing import definitions_of, events_by_location, nanoseconds, read_listing

PUBLIC_COUNTS = {  # bare, cargo and message records, as MPE's clog2_print counts them
    "cpilog-a": (0, 124, 0), "adlb": (3024, 2, 0), "jacobi_method": (1528, 0, 264), "lab3-mainmpe": (624, 0, 0),
    "lab4-main1mpe": (4428, 0, 780), "lab5-mainmpe": (1544, 0, 720)}


@pytest.fixture(params=["comms6", "drift8", "threads4", "ring4", "ties6"])
def case(request, data):
    own = data / "clog2" / request.param
    return own if own.exists() else request.getfixturevalue("corpus") / "made" / "clog2" / request.param


def attributes_of(row):
    return json.loads(row["attrs"].replace("\\\\", "\\") or "{}")


def cargo_of(row):
    return {key: value for key, value in attributes_of(row).items() if key != "communicator"}


def check_cargo(row, record):
    attributes = cargo_of(row)
    if record["f3"]:
        for value, listed in zip(attributes.values(), record["f3"].split(","), strict=True):
            assert value == (listed if isinstance(value, str) else float(listed))
    else:
        assert attributes == {"text": bytes.fromhex(record["f2"]).split(b"\0")[0].decode()}


def check_event(row, record, types):
    if record["type"] == "msg":
        assert (row["kind"], row["peer"], row["tag"], row["bytes"]) == (
            {"-101": "send", "-102": "recv"}[record["f1"]], record["f6"], record["f4"], record["f5"])
    elif record["type"] == "coll":
        assert (row["kind"], row["name"], row["peer"], row["bytes"]) == (
            "collective", types[record["f1"]][1], record["f2"], record["f3"])
    elif record["type"] == "srcloc":
        assert json.loads(row["attrs"]) == {"id": int(record["f1"]), "line": int(record["f2"]), "file": record["f3"]}
    elif record["f1"] in types:
        assert (row["kind"], row["name"]) == types[record["f1"]]
        assert ("communicator" in attributes_of(row)) == (record["comm"] != "0")
        if record["type"] == "cargo":
            check_cargo(row, record)


def check_against_listing(rows, records):
    """Returns how many events should have been held."""
    order = [(nanoseconds(row["time"]), int(row["rank"]), int(row["thread"])) for row in rows]
    assert order == sorted(order)
    found = collections.defaultdict(list)
    for row in rows:
        found[row["rank"], row["thread"]].append(row)
    expected, held = events_by_location(records)
    assert found.keys() == expected.keys()
    types = definitions_of(records)
    for location, own in expected.items():
        for row, (time, record) in zip(found[location], own, strict=True):
            assert nanoseconds(row["time"]) == time
            check_event(row, record, types)
    return held


def test_per_rank_files_merge_to_what_mpe_made_of_them(sh, case):
    sh("muster trace merge {} -o all.mtr", case / "ranks")
    columns = "--columns time,rank,thread,kind,name,peer,tag,bytes,comm,attrs,seq"
    assert sh(f"muster trace cat all.mtr {columns}") == sh(f"muster trace cat {{}} {columns}", case / "merged.clog2")
    listings = [json.loads(sh("muster trace ls --json {}", path)) for path in ("all.mtr", case / "merged.clog2")]
    assert {**listings[0], "format": "clog2"} == listings[1]


@pytest.mark.parametrize("options", ["", "--memory 64k -j 3"])
@pytest.mark.parametrize("source", ["ranks", "merged.clog2"])
def test_each_location_has_the_listed_events(sh, case, source, options):
    held = check_against_listing(sh.rows(f"muster trace cat {{}} {options}", case / source),
                                 read_listing(case / "expected"))
    corrections = json.loads(sh("muster trace ls --json {}", case / source))["corrections"]
    assert sum(c["count"] for c in corrections if c["method"] == "held") == held == (12 if case.name == "drift8" else 0)


def test_both_ends_of_every_message_agree_on_communicator_and_number(sh, data):
    rows = sh.rows("muster trace cat {} --columns kind,rank,peer,tag,comm,seq,bytes", data / "clog2/comms6/ranks")
    sends, receives = (
        sorted((r[sender], r[receiver], r["comm"], r["tag"], r["seq"], r["bytes"]) for r in rows if r["kind"] == kind)
        for kind, sender, receiver in (("send", "rank", "peer"), ("recv", "peer", "rank")))
    assert sends == receives and len(set(sends)) == len(sends) == 354
    assert sum(send[2].startswith("inter") for send in sends) == 36


def test_what_clog2_join_made_reads_the_same(sh, corpus):
    case = corpus / "made/clog2/comms6"
    assert sh("muster trace cat {}", case / "joined.clog2") == sh("muster trace cat {}", case / "ranks")


@pytest.mark.parametrize("name", PUBLIC_COUNTS)
def test_public_logs_have_their_listed_records(sh, corpus, name):
    folder = corpus / "public" / "clog2"
    rows = sh.rows("muster trace cat {}", folder / f"{name}.clog2")
    check_against_listing(rows, read_listing(folder / "expected" / f"{name}.clog2"))
    messages = sum(row["kind"] in ("send", "recv") for row in rows)
    cargo = sum(bool(cargo_of(row)) for row in rows)
    assert (len(rows) - messages - cargo, cargo, messages) == PUBLIC_COUNTS[name]
    kinds = json.loads(sh("muster trace ls --json {}", folder / f"{name}.clog2"))["kinds"]
    assert collections.Counter(kinds) == collections.Counter(row["kind"] for row in rows)


def test_an_id_of_the_programs_own_is_not_taken_for_an_mpi_call(sh, corpus):
    names = {row["name"] for row in sh.rows("muster trace cat {}", corpus / "public/clog2/adlb.clog2")}
    assert "event 0" in names and "MPI_Allgather" not in names


def test_an_unfinished_job_is_an_error_that_salvage_gets_past(sh, data):
    case = data / "clog2" / "unfinished4"
    message = sh.fails("muster trace merge {} -o all.mtr", case / "ranks")
    assert "taskID=000000: truncated" in message and "unfinished" in message and "muster recover" in message

    result = sh.run("muster trace merge --salvage {} -o all.mtr", case / "ranks", status=1)
    assert result.stderr.count(" events, up to time ") == 4
    rows = sh.rows("muster trace cat all.mtr")
    check_against_listing(rows, read_listing(case / "expected"))
    # No rank lived to define the MPI states, so their names are the built-in ones.
    assert {("enter", "MPI_Send"), ("leave", "MPI_Send")} <= {(row["kind"], row["name"]) for row in rows}


def test_a_peer_whose_file_is_absent_is_unknown_and_not_guessed(sh, data):
    ranks = data / "clog2/comms6/ranks"
    assert "ranks 3-5 are missing" in sh.run("muster trace cat {}/*[012]", ranks).stderr
    expected = [row for row in sh.rows("muster trace cat {}", ranks) if row["rank"] in "012"]
    for row in expected:
        if row["comm"] != "world" and row["peer"] in "345":
            row["peer"] = ""
    assert sh.rows("muster trace cat {}/*[012]", ranks) == expected


@pytest.mark.parametrize("damage, cause", [
    (lambda log: log[:500], "truncated at byte 500"),
    (lambda log: log[:9000], "truncated at byte 9000"),
    (lambda log: log[:-10], "communicator table should end"),
    (lambda log: log + log, "more bytes follow"),
    (lambda log: log[:1044] + struct.pack(">i", 77) + log[1048:],
     "damaged at byte 1024: a record has the unknown type"),
    (lambda log: log[:5120] + bytes(4096) + log[9216:], "damaged at byte 5120"),
    (lambda log: log.replace(b"block_size=\x004096", b"block_size=\x00-409"), "block_size=-409"),
    (lambda log: log.replace(b"CLOG-02.44", b"CLOG-02.10"), "version CLOG-02.10"),
])
def test_a_damaged_log_is_refused(sh, data, damage, cause):
    (sh.folder / "bad.clog2").write_bytes(damage((data / "clog2/comms6/merged.clog2").read_bytes()))
    message = sh.fails("muster trace merge bad.clog2 -o out.mtr")
    assert "bad.clog2: " in message and cause in message
