"""A reader of .mtr files that follows muster-container(5) and muster-trace(5), to hold those pages to the truth."""

import ctypes
import ctypes.util
import io
import struct

XXHASH = ctypes.CDLL(ctypes.util.find_library("xxhash"))
XXHASH.XXH3_64bits.restype = ctypes.c_uint64
ZSTD = ctypes.CDLL(ctypes.util.find_library("zstd"))
KINDS = ["enter", "leave", "instant", "send", "recv", "collective", "counter", "flow"]
FOOTER, INDEX_PAGE, DEFINITIONS, BLOCK = 1, 2, 16, 17


def checksum(data):
    return XXHASH.XXH3_64bits(data, ctypes.c_size_t(len(data)))


def unzigzag(number):
    return number >> 1 ^ -(number & 1)


class Fields(io.BytesIO):
    def more(self):
        return self.tell() < len(self.getvalue())

    def varint(self):
        byte = self.read(1)[0]
        return byte if byte < 128 else byte - 128 | self.varint() << 7

    def signed(self):
        return unzigzag(self.varint())

    def blob(self):
        return self.read(self.varint())

    def text(self):
        return self.blob().decode(errors="surrogateescape")

    def section(self):
        size, stored = self.varint(), self.blob()
        if size == len(stored):
            return Fields(stored)
        content = ctypes.create_string_buffer(size)
        assert ZSTD.ZSTD_decompress(content, ctypes.c_size_t(size), stored, ctypes.c_size_t(len(stored))) == size
        return Fields(content.raw)


def frame_at(data, offset):
    """Its type, base and payload."""
    sync, kind, _, file_id, _, base, payload_sum, size, own_sum = struct.unpack_from("<4sHHQQqQII", data, offset)
    payload = data[offset + 48:offset + 48 + size]
    assert sync == b"\x9eMFR" and file_id == struct.unpack_from("<Q", data, 16)[0]
    assert own_sum == checksum(data[offset:offset + 44]) % 2**32 and payload_sum == checksum(payload)
    return kind, base, Fields(payload)


def frames(data):
    assert data[:12] in (b"\x89MUSTER\nT\0\1\0", b"\x89MUSTER\nT\0\2\0", b"\x89MUSTER\nA\0\2\0")
    assert struct.unpack_from("<Q", data, 24)[0] == checksum(data[:24])
    offset = 32
    while offset < len(data):
        frame = frame_at(data, offset)
        yield offset, *frame
        offset += 48 + len(frame[2].getvalue())


def index_entries(data, offset=None):
    """Each key with its value."""
    if offset is None:
        offset = struct.unpack("<4Q", frame_at(data, len(data) - 80)[2].read())[0]
    page = frame_at(data, offset)[2].section()
    height, key = page.varint(), [0] * 5
    while page.more():
        key = [part + page.signed() for part in key]
        value = Fields(page.blob())
        yield from index_entries(data, value.varint()) if height else [(key, value)]


def attribute_values(attributes, integer=lambda fields, tag: fields.signed() if tag == 3 else fields.varint()):
    """Every key and every value, at any depth."""
    while attributes.more():
        yield attributes.text()
        tag = attributes.read(1)[0]
        if tag >= 8:
            yield from attribute_values(Fields(attributes.blob()))
        elif tag in (5, 6):
            yield from struct.unpack("<f", attributes.read(4)) if tag == 5 else struct.unpack("<d", attributes.read(8))
        elif tag >= 3:
            yield attributes.text() if tag == 7 else integer(attributes, tag)


def read_definitions(records, names, communicators, values):
    while records.more():
        record = records.read(1)[0]
        if record == 1:
            values += [records.text() for _ in range(4)]
            names.append(values[-4])
        elif record == 2:
            values += [records.text() for _ in range(2)]
            communicators.append(values[-2])
            for _ in range(2):
                [records.varint() for _ in range(3 * records.varint())]
        elif record == 6:
            values += attribute_values(Fields(records.blob()))
        else:
            [records.varint() for _ in range({3: 2, 4: 5, 5: 1}[record])]
            values += [records.text() for _ in range(2 if record == 3 else 0)]


class PredictedGaps:
    def __init__(self, unit, widths, bits):
        self.unit, self.widths, self.bits, self.used, self.history = unit, widths, bits.read(), 0, {}

    def next(self, previous, own):
        miss = width = self.widths.read(1)[0]
        if width:
            ahead = int.from_bytes(self.bits[self.used // 8:self.used // 8 + 9], "little") >> self.used % 8
            miss = 2**(width - 1) + ahead % 2**(width - 1)
            self.used += width - 1
        pair = (1021 * previous + own) % 4093
        recent = self.history.get(pair, [0, 0, 0])
        gap = (sorted(recent)[1] + unzigzag(miss)) % 2**64
        kept = min(gap, 2**32 - 1)
        self.history[pair] = [kept, *recent[:2]] if any(recent) else [kept] * 3
        return gap * self.unit


class ShapedAttributes:
    def __init__(self, shapes, choices, integers):
        self.stored, self.choices, self.shapes, self.latest, self.columns = shapes, choices, [], {}, []
        while integers.more():
            self.columns.append(Fields(integers.blob()))
        self.sums = [0] * len(self.columns)

    def integer(self, fields, tag):
        column = fields.read(1)[0]
        value = self.sums[column] = (self.sums[column] + self.columns[column].signed()) % 2**64
        return value - 2**64 if tag == 3 and value >= 2**63 else value

    def next(self, name):
        choice = self.choices.varint()
        if choice == 1:
            self.shapes.append(self.stored.blob())
        if choice:
            self.latest[name % 1024] = self.shapes[choice - 2]
        return attribute_values(Fields(self.latest[name % 1024]), self.integer)


def block_events(base, payload, names, communicators, values):
    """Tuples of time, rank, thread, kind, name, peer, tag, bytes, communicator and number."""
    payload.varint(), payload.varint()
    runs, codes, name_ids, lows, highs, rests, fields, numbers, attributes = (payload.section() for _ in range(9))
    predicted = shaped = None
    if payload.more():
        unit, attribute_bytes = payload.varint(), payload.varint()
        more = [payload.section() for _ in range(5)]
        predicted = PredictedGaps(unit, *more[:2]) if unit else None
        shaped = ShapedAttributes(*more[2:]) if attribute_bytes else None
    rank = 0
    while runs.more():
        rank, thread, count = rank + runs.varint(), runs.varint(), runs.varint()
        time, stack, last, own = base, [], [0] * 8, 0
        for code in codes.read(count):
            kind = code & 7
            name = name_ids.varint() if not code & 16 else stack.pop() if kind == 1 else 0
            stack += [name] if kind == 0 else []
            previous, own = own, 8 * name + kind
            if predicted:
                time += predicted.next(previous, own)
            else:
                high = highs.read(1)[0]
                time += (high + (rests.varint() if high == 255 else 0)) * 256 + lows.read(1)[0]
            peer = tag = size = -1
            communicator = 0
            if kind in (3, 4, 5):
                peer, tag = fields.varint(), fields.varint() - 1
                communicator, size = fields.varint(), fields.varint() - 1
                peer = unzigzag(peer - 1) + (0 if kind == 5 else rank) if peer else -1
            if kind >= 5:
                fields.read(1)
            if kind >= 3:
                last[kind] = (last[kind] + numbers.signed()) % 2**64
            if kind == 5:
                numbers.varint()
            if code & 8:
                values += shaped.next(name) if shaped else attribute_values(Fields(attributes.blob()))
            yield time, rank, thread, KINDS[kind], names[name], peer, tag, size, communicators[communicator], last[kind]


def compact_parts(data):
    """For each block, its unit of time and the bytes of its shaped attributes; either is 0 if it is coded plainly."""
    for _, kind, _, payload in frames(data):
        if kind == BLOCK:
            payload.varint(), payload.varint(), [payload.section() for _ in range(9)]
            yield (payload.varint(), payload.varint()) if payload.more() else (0, 0)


def read_trace(data):
    """Its events; and all the texts of its definitions, with the keys and values of all attributes."""
    names, communicators, events, values = [""], [""], [], []
    for _, kind, base, payload in frames(data):
        if kind == DEFINITIONS:
            read_definitions(payload.section(), names, communicators, values)
        elif kind == BLOCK:
            events += sorted(block_events(base, payload, names, communicators, values), key=lambda event: event[:3])
    return events, values


def read_events(data):
    return read_trace(data)[0]
