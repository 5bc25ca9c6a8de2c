"""Loads a Perfetto trace as its engine would, from what protoc prints."""

import codecs
import collections
import struct
import subprocess

# With --decode_raw, protoc would take a text for a message whenever it happens to parse as one.
SCHEMA = """syntax = "proto2";
message Trace { repeated Packet packet = 1; }
message Packet { optional uint64 time = 8; optional uint32 sequence = 10; optional Event event = 11;
    optional Interned interned = 12; optional uint32 flags = 13; optional Track track = 60; }
message Track { optional uint64 uuid = 1; optional bytes name = 2; optional Task process = 3; optional Task thread = 4;
    optional uint64 parent = 5; optional bytes counter = 8; }
message Task { optional int32 pid = 1; optional int32 tid = 2; optional bytes thread_name = 5;
    optional bytes name = 6; }
message Interned { repeated Text categories = 1; repeated Text names = 2; repeated Text keys = 3; }
message Text { optional uint64 id = 1; optional bytes text = 2; }
message Event { repeated uint64 category = 3; repeated Argument argument = 4; optional int32 type = 9;
    optional uint64 name = 10; optional uint64 track = 11; optional int64 integer = 30; optional fixed64 real = 44;
    repeated fixed64 flow = 47; repeated fixed64 ending = 48; }
message Argument { optional uint64 key = 1; optional int32 boolean = 2; optional uint64 integer = 3;
    optional int64 signed = 4; optional fixed64 real = 5; optional bytes text = 6;
    repeated Argument entry = 11; repeated Argument item = 12; }
"""
Slice = collections.namedtuple("Slice", "process track name start end depth arguments")


def decode(path):
    (path.parent / "trace.proto").write_text(SCHEMA)
    text = subprocess.run(["protoc", "--decode=Trace", "trace.proto"], cwd=path.parent, input=path.read_bytes(),
                          check=True, capture_output=True).stdout
    stack = [collections.defaultdict(list)]
    for line in map(bytes.strip, text.splitlines()):
        if line == b"}":
            stack.pop()
        elif b":" not in line:
            stack.append(collections.defaultdict(list))
            stack[-2][line[:-2].decode()].append(stack[-1])
        else:
            key, value = line.split(b": ", 1)
            assert not key.isdigit(), "a field that Perfetto would not know"
            stack[-1][key.decode()].append(
                codecs.escape_decode(value[1:-1])[0].decode() if value.startswith(b'"') else int(value))
    return stack[0]["packet"]


def value_of(message, keys):
    if message["real"]:
        return struct.unpack("d", struct.pack("Q", message["real"][0]))[0]
    if message["entry"]:
        return {keys[entry["key"][0]]: value_of(entry, keys) for entry in message["entry"]}
    plain = message["integer"] + message["signed"] + message["text"] + message["boolean"]
    return plain[0] if plain else [value_of(item, keys) for item in message["item"]]


class Loaded:
    def __init__(self, path):
        self.processes, self.tracks, self.slices, self.counters, self.flows = [], {}, [], [], []
        self.texts = dict(names={}, keys={})
        packets = decode(path)
        assert packets[0]["flags"] == [1]
        for packet in packets[1:]:
            assert packet["sequence"] == [1]
            for track in packet["track"]:
                self.add_track(track)
            for data in packet["interned"]:
                for table, texts in self.texts.items():
                    texts.update((entry["id"][0], entry["text"][0]) for entry in data[table])
            for event in packet["event"]:
                assert packet["flags"] == [2] and event["track"][0] in self.tracks
                assert all(name in self.texts["names"] for name in event["name"])
        self.stacks, self.active = collections.defaultdict(list), {}
        for packet in sorted((packet for packet in packets if packet["event"]), key=lambda packet: packet["time"]):
            self.add_event(packet["time"][0], packet["event"][0])
        assert not any(self.stacks.values())
        self.flows = [(self.slices[start], self.slices[end]) for start, end in self.flows]

    def add_track(self, track):
        if track["process"]:
            self.processes.append((track["process"][0]["pid"][0], track["process"][0]["name"][0]))
            owner = (self.processes[-1][1], "")
        elif track["thread"]:
            owner = (dict(self.processes)[track["thread"][0]["pid"][0]], track["thread"][0]["thread_name"][0])
        else:
            owner = (self.tracks[track["parent"][0]][0], track["name"][0])
        self.tracks[track["uuid"][0]] = owner

    def add_event(self, time, event):
        (kind,), (track,) = event["type"], event["track"]
        stack = self.stacks[track]
        if kind == 4:
            self.counters.append((*self.tracks[track], time, value_of(event, {})))
            return
        if kind != 2:
            self.slices.append(Slice(*self.tracks[track], self.texts["names"][event["name"][0]], time, None,
                                     len(stack), {}))
            stack.append(len(self.slices) - 1)
        number = stack[-1] if kind == 1 else stack.pop()
        self.slices[number] = self.slices[number]._replace(end=time)
        keys = self.texts["keys"]
        self.slices[number].arguments.update((keys[item["key"][0]], value_of(item, keys)) for item in event["argument"])
        self.flows += [(self.active.pop(flow), number) for flow in event["flow"] + event["ending"]
                       if flow in self.active]
        self.active.update((flow, number) for flow in event["flow"])
