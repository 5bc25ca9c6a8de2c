"""Decoders and encoders of the legacy trace formats, which share nothing with muster.

Decoders give the rows of the listings in tests/data, as tuples of numbers and texts.
"""

import collections
import struct

from clog2_listing import read_listing


def text_of(field):
    return field.split(b"\0")[0].decode()


def typed(cell):
    for convert in (int, float):
        try:
            return convert(cell)
        except ValueError:
            pass
    return cell


def listed(stem):
    """The rows of an RLOG or CLOG listing, without their empty last cells."""
    return [tuple(map(typed, "\t".join(row.values()).rstrip("\t").split("\t"))) for row in read_listing(stem)]


def decode_rlog(content):
    rows, at = [], 0
    while at < len(content):
        kind, length = struct.unpack_from("<ii", content, at)
        body, at = content[at + 8:at + 8 + length], at + 8 + length
        assert len(body) == length
        if kind == 0:
            rows.append(("header", *struct.unpack("<ii", body)))
        elif kind == 1:
            rows += [("state", id, text_of(colour), text_of(name))
                     for id, colour, name in struct.iter_unpack("<i4x24s40s", body)]
        elif kind == 2:
            rows += [("arrow", *arrow) for arrow in struct.iter_unpack("<5i4xdd", body)]
        else:
            rank, levels = struct.unpack_from("<ii", body)
            counts = struct.unpack_from(f"<{levels}i", body, 8)
            events = list(struct.iter_unpack("<ii4xidd", body[8 + 4 * levels:]))
            assert [(event[0], event[2]) for event in events] == [
                (rank, level) for level, count in enumerate(counts) for _ in range(count)]
            rows += [("event", *event) for event in events]
    return rows


def encode_rlog(rows, order="<"):
    def section(kind, body):
        return struct.pack(order + "ii", kind, len(body)) + body

    def of(kind):
        return [row[1:] for row in rows if row[0] == kind]

    ranks = sorted({event[0] for event in of("event")})
    content = section(0, struct.pack(order + "ii", ranks[0], ranks[-1]))
    content += section(1, b"".join(struct.pack(order + "i4x24s40s", id, colour.encode(), name.encode())
                                   for id, colour, name in of("state")))
    content += section(2, b"".join(struct.pack(order + "5i4xdd", *arrow) for arrow in of("arrow")))
    for rank in ranks:
        events = sorted((event for event in of("event") if event[0] == rank), key=lambda event: event[2])
        counts = [sum(event[2] == level for event in events) for level in range(events[-1][2] + 1)]
        content += section(3, struct.pack(f"{order}ii{len(counts)}i", rank, len(counts), *counts) +
                           b"".join(struct.pack(order + "ii4xidd", *event) for event in events))
    return content


def encode_irlog(rows, order="<"):
    layouts = {"state": (5, "i4x24s40s"), "event": (2, "ii4xidd"), "half": (4, "5i4xd"), "comm": (6, "ii"),
               "end": (1, "")}
    content = []
    for kind, *fields in [*rows, ("end",)]:
        body = struct.pack(order + layouts[kind][1], *(f.encode() if isinstance(f, str) else f for f in fields))
        content.append(struct.pack(order + "ii", layouts[kind][0], 8 + len(body)) + body)
    return b"".join(content)


def decode_alog(content):
    """Six integers and a text for each line."""
    lines = [(line + b" ").split(b" ", 6) for line in content.split(b"\n")[:-1]]
    return [(*map(int, line[:6]), line[6].strip(b" ").decode("latin-1")) for line in lines]


def encode_clog(rows, block_size):
    layouts = {"raw": (1, "3i4x16s"), "msg": (2, "6i"), "coll": (3, "5i4x"), "edef": (5, "i4x16s"),
               "sdef": (6, "3i4x24s16s"), "shift": (8, "d")}
    blocks = [b""]
    for time, rank, kind, *fields in rows:
        body = struct.pack(">" + layouts[kind][1], *(f.encode() if isinstance(f, str) else f for f in fields))
        if len(blocks[-1]) + len(body) + 48 > block_size:
            blocks[-1:] = [blocks[-1] + struct.pack(">d3i4x", time, -1, 3, 0), b""]
        blocks[-1] += struct.pack(">d3i4x", time, layouts[kind][0], 3 + len(body) // 8, rank) + body
    blocks[-1] += struct.pack(">d3i4x", 1e6, -2, 3, 0)
    return b"".join(block.ljust(block_size, b"\xAA") for block in blocks)


Clog2Record = collections.namedtuple("Clog2Record", "time comm rank thread type body")
CLOG2_BODIES = {2: ("sdef", "3i4x24s32s40s"), 3: ("edef", "i4x24s32s40s"), 4: ("cdef", "2i32s"), 5: ("bare", "i4x"),
                6: ("cargo", "i4x32s"), 7: ("msg", "5i4x"), 8: ("coll", "3i4x"), 9: ("comm", "4i32s"),
                10: ("srcloc", "2i40s"), 11: ("shift", "d")}


def decode_clog2(content):
    """The preamble's strings, the records and the communicator table of a merged log. Values go by position."""
    preamble = content[:1024].rstrip(b"\0").decode().split("\0")
    block_size, table_offset = int(preamble[6]), int(preamble[30]) * int(preamble[31]) + int(preamble[32])
    records, kind = [], None
    for block in range(1024, table_offset, block_size):
        assert kind in (None, 1)
        at = block
        while (kind := struct.unpack_from(">i", content, at + 20)[0]) > 1:
            name, layout = CLOG2_BODIES[kind]
            records.append(Clog2Record(*struct.unpack_from(">d3i", content, at), name,
                                       struct.unpack_from(">" + layout, content, at + 24)))
            at += 24 + struct.calcsize(">" + layout)
        assert at + 24 <= block + block_size
    assert kind == 0
    table = list(struct.iter_unpack(">32sii", content[table_offset + 4:]))
    assert struct.unpack_from(">i", content, table_offset) == (len(table),)
    return preamble, records, table
