"""What traces hold, in terms that all formats share, as readers that know nothing of muster's code find it."""

import collections
import csv
import dataclasses
import decimal
import gzip
import json
import re
import struct

import mtr_reader
from clog2_listing import nanoseconds
from mpe_logs import decode_alog, decode_clog2, decode_rlog, text_of, typed
from otf2_listing import records


@dataclasses.dataclass
class Contents:
    """Events as (time, rank, kind, name) or, for messages, (time, rank, kind, peer, tag, bytes); and all other texts
    and numbers, which may turn up anywhere, as a part of a longer text too."""
    events: collections.Counter = dataclasses.field(default_factory=collections.Counter)
    values: set = dataclasses.field(default_factory=set)

    def add(self, *event):
        self.events[event] += 1

    def __or__(self, other):
        return Contents(self.events + other.events, self.values | other.values)

    def without_times(self):
        return Contents(collections.Counter(event[1:] for event in self.events.elements()), self.values)

    def lacking_from(self, other):
        text = "\n".join(map(str, other.values))
        return [*(self.events - other.events), *(value for value in self.values - other.values
                                                 if str(value) not in text)]


def leaves(value):
    if isinstance(value, dict):
        return {*value, *leaves(list(value.values()))}
    return {leaf for item in value for leaf in leaves(item)} if isinstance(value, list) else {value}


def of_mtr(content):
    events, values = mtr_reader.read_trace(content)
    found = Contents(values=set(values))
    for time, rank, _, kind, name, peer, tag, size, _, number in events:
        found.add(time, rank, kind, *([peer, tag, size] if kind in ("send", "recv") else [name]))
        found.values |= {number, *struct.unpack("<d", struct.pack("<Q", number))} if kind == "counter" else set()
    return found


def cargo_values(payload, layout):
    if "%" not in layout:
        return [text_of(payload)]
    values = []
    for token in (part[0] for part in layout.split("%")[1:]):
        code = dict(h="h", d="i", l="q", x="I", X="Q", e="f", E="d", s="H")[token]
        value, = struct.unpack_from(">" + code, payload)
        payload = payload[struct.calcsize(code):]
        if token == "s":
            value, payload = payload[:value].decode(), payload[value:]
        values.append(hex(value) if token in "xX" else value)
    return values


def of_clog2(content):
    """Of a merged log. Events that no record defines go by their times alone."""
    log = decode_clog2(content)[1]
    found, types, world = Contents(values={"world"}), {}, {}
    for record in log:
        if record.type in ("sdef", "edef"):
            ids = zip(record.body[1:3], ("enter", "leave")) if record.type == "sdef" else [(record.body[0], "instant")]
            types |= {id: (kind, *map(text_of, record.body[-2:])) for id, kind in ids}
            found.values |= set(map(text_of, record.body[-3:]))
        elif record.type == "cdef":
            found.values |= {record.body[1], text_of(record.body[2])}
        elif record.type == "comm":
            world[record.body[1:3]] = record.body[3]
            found.values |= {text_of(record.body[4][12:])} if record.body[0] == 1 else set()
    for seconds, comm, rank, _, kind, body in log:
        place = nanoseconds(seconds), world.get((comm, rank))
        if kind == "msg":
            found.add(*place, "send" if body[0] == -101 else "recv", world[body[1:3]], *body[3:])
        elif kind in ("bare", "cargo", "coll") and body[0] in types:
            found.add(*place, "collective" if kind == "coll" else types[body[0]][0], types[body[0]][1])
            found.values |= set(cargo_values(body[1], types[body[0]][2]) if kind == "cargo" else [])
        elif kind == "srcloc":
            found.values |= {*body[:2], text_of(body[2])}
    return found


def of_rlog_rows(rows):
    found, names = Contents(), {row[1]: row[3] for row in rows if row[0] == "state"}
    for kind, *fields in rows:
        if kind == "state":
            found.values |= {fields[2], "#" + bytes(map(int, fields[1].split())).hex()}
        elif kind == "event":
            found.add(nanoseconds(fields[3]), fields[0], "enter", names[fields[1]])
            found.add(nanoseconds(fields[4]), fields[0], "leave", names[fields[1]])
        elif kind == "arrow":
            sender, receiver, tag, size, is_left, *times = fields
            found.add(nanoseconds(times[is_left]), sender, "send", receiver, tag, size)
            found.add(nanoseconds(times[1 - is_left]), receiver, "recv", sender, tag, size)
        elif kind == "half":
            found.add(nanoseconds(fields[5]), fields[1], "send" if fields[0] else "recv", *fields[2:5])
    return found


def of_irlog(content):
    layouts = {2: ("event", "<ii4xidd"), 4: ("half", "<5i4xd"), 5: ("state", "<i4x24s40s")}
    rows, at = [], 0
    while at < len(content):
        kind, size = struct.unpack_from("<ii", content, at)
        if kind in layouts:
            fields = struct.unpack_from(layouts[kind][1], content, at + 8)
            rows.append((layouts[kind][0], *(text_of(f) if isinstance(f, bytes) else f for f in fields)))
        at += size
    return of_rlog_rows(rows)


def of_alog(content):
    lines = [(*line[:6], line[6].encode("latin-1").decode(errors="surrogateescape")) for line in decode_alog(content)]
    found, types = Contents(), {line[3]: ("instant", line[6]) for line in lines if line[0] == -9}
    for _, _, start, end, _, _, text in (line for line in lines if line[0] == -13):
        types |= {start: ("enter", text.split(" ", 1)[1]), end: ("leave", text.split(" ", 1)[1])}
    for id, rank, _, data, _, time, text in lines:
        if id in (-101, -102):
            found.add(1000 * time, rank, "send" if id == -101 else "recv", data, *map(int, text.split()))
            continue
        if id >= 0:
            found.add(1000 * time, rank, *types.get(id, ("instant", f"event {id}")))
        found.values |= {*text.split(), *([data] if id >= 0 and data else [])}
    return found


def of_chrome(content, position):
    whole = json.loads(gzip.decompress(content) if content[:1] == b"\x1f" else content, parse_float=decimal.Decimal)
    whole = whole if isinstance(whole, dict) else {"traceEvents": whole}
    entries, base = whole.pop("traceEvents"), whole.pop("baseTimeNanoseconds", 0)
    job = whole.pop("distributedInfo", {})
    ranks = {entry["pid"]: entry["args"]["rank"] for entry in entries if entry.get("muster") == "location"}
    found, open_names = Contents(values=leaves(whole.get("muster", whole))), collections.defaultdict(list)
    for entry in entries:
        phase, name, track = entry.pop("ph"), entry.pop("name", ""), (entry.get("pid"), entry.get("tid"))
        time, rank = base + 1000 * entry.pop("ts", 0), ranks.get(track[0], job.get("rank", position))
        arguments = entry.pop("args", {})
        if entry.get("muster") in ("send", "recv"):
            found.add(time, rank, name, arguments["peer"], arguments["tag"], arguments["bytes"])
        elif phase in "XBb":
            found.add(time, rank, "enter", name)
            open_names[track].append(name)
        if phase in "XEe" and not isinstance(entry.get("muster"), str):
            found.add(time + 1000 * entry.pop("dur", 0), rank, "leave", open_names[track].pop())
        elif phase == "i":
            found.add(time, rank, "instant", name)
        entry.pop("s", None)
        found.values |= leaves([*entry.values(), *arguments.values(), name if phase != "M" else ""])
        found.values |= set(arguments) if phase not in "MC" else set()
    found.values = {float(value) if isinstance(value, decimal.Decimal) else value for value in found.values}
    return found


def of_table(text):
    lines = text.splitlines()
    found = Contents()
    if text.startswith("{"):
        rows = [json.loads(line, parse_float=str) for line in lines]
    else:
        start = next(at for at, line in enumerate(lines) if "kind" in line)
        found.values = set(lines[:start])
        syntax = dict(delimiter="\t", quoting=csv.QUOTE_NONE) if "\t" in lines[start] else {}
        rows = list(csv.DictReader(lines[start:], **syntax))
    for row in rows:
        row = {key: cell for key, cell in row.items() if cell not in ("", None) and key != ""}
        time, kind = decimal.Decimal(row.pop("time")) * 10**9, row.pop("kind")
        what = [int(row.pop(key)) for key in ("peer", "tag", "bytes")] if kind in ("send", "recv") else [row["name"]]
        found.add(time, int(row.pop("rank")), kind, *what)
        attributes = row.pop("attrs", {})
        found.values |= leaves(json.loads(attributes) if isinstance(attributes, str) else attributes)
        found.values |= {typed(str(cell)) for key, cell in row.items() if key not in ("thread", "seq")}
    return found


def of_otf2(sh, anchor):
    """Of an archive whose location ids end in 32 bits of rank."""
    found = Contents()
    for record, location, tick, rest in records(sh, anchor):
        if record in ("ENTER", "LEAVE"):
            found.add(tick, location % 2**32, record.lower(), re.search('"(.*)"', rest)[1])
        elif record in ("MPI_SEND", "MPI_RECV"):
            fields = re.search(r"(\d+) \(.*Tag: (\d+), Length: (\d+)", rest).groups()
            found.add(tick, location % 2**32, record[4:].lower(), *map(int, fields))
    return found


def contents_of(sh, path, position=0):
    """`position` is the file's place among the inputs."""
    content = path.read_bytes()
    readers = {".mtr": of_mtr, ".clog2": of_clog2, ".irlog": of_irlog, ".alog": of_alog,
               ".rlog": lambda _: of_rlog_rows(decode_rlog(content)), ".otf2": lambda _: of_otf2(sh, path),
               **dict.fromkeys([".json", ".gz"], lambda _: of_chrome(content, position)),
               **dict.fromkeys([".csv", ".tsv", ".jsonl"], lambda _: of_table(content.decode()))}
    return readers[path.suffix](content)
