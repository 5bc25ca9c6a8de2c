"""The events that a listing of CLOG2 records should become, worked out without muster."""

import collections
import fractions
import subprocess

EVENT_TYPES = ("bare", "cargo", "msg", "coll", "srcloc")


def read_listing(stem):
    """The rows of STEM.tsv or STEM.tsv.zst."""
    text = subprocess.check_output(["zstdcat", "-f", *stem.parent.glob(stem.name + ".tsv*")], text=True)
    header, *lines = text.split("\n")[:-1]
    return [dict(zip(header.split("\t"), line.split("\t"))) for line in lines]


def nanoseconds(seconds):
    return round(fractions.Fraction(seconds) * 10**9)


def definitions_of(records):
    types = {}
    for record in records:
        if record["type"] == "sdef":
            types[record["f2"]], types[record["f3"]] = ("enter", record["f5"]), ("leave", record["f5"])
        elif record["type"] == "edef":
            types[record["f1"]] = ("instant", record["f3"])
    return types


def events_by_location(records):
    """For each (rank, thread) its records, each with the time that it should get; and how many of those are held."""
    events = collections.defaultdict(list)
    held = 0
    for record in records:
        if record["type"] in EVENT_TYPES:
            own = events[record["world"], record["thread"]]
            time = nanoseconds(float(record["time"]))
            if own and time < own[-1][0]:
                time = own[-1][0]
                held += 1
            own.append((time, record))
    return events, held
