"""An OTF2 archive as otf2-print lists it, and its messages as a reader that knows nothing of muster pairs them."""

import collections
import functools
import re


def records(sh, anchor):
    """Each event's record name, location, tick and the rest of its line."""
    lines = re.findall(r"^([A-Z_0-9]+) +(\d+) +(\d+) ?(.*)$", sh("otf2-print {}", anchor), re.MULTILINE)
    return [(name, int(location), int(tick), rest) for name, location, tick, rest in lines]


def pairs(sh, anchor):
    """The sizes at both ends of each message, in an archive whose location ids end in 32 bits of rank."""
    ends = {"SEND": collections.defaultdict(list), "RECV": collections.defaultdict(list)}
    posted = {}
    for place, (name, location, _, rest) in enumerate(records(sh, anchor)):
        rank = location % 2**32
        request = (rank, *re.findall(r"Request: (\d+)", rest))
        if name == "MPI_IRECV_REQUEST":
            posted[request] = place
        elif re.fullmatch("MPI_I?(SEND|RECV)", name):
            peer, comm, tag, size = re.search(r"<(\d+)>\), Comm.*<(\d+)>, Tag: (\d+), Length: (\d+)", rest).groups()
            both = (rank, int(peer) % 2**32)
            channel = (both if name.endswith("SEND") else both[::-1], comm, tag)
            ends[name[-4:]][channel].append((posted.pop(request) if name == "MPI_IRECV" else place, int(size)))
    return sorted((send[1], receive[1]) for channel, sends in ends["SEND"].items()
                  for send, receive in zip(sends, sorted(ends["RECV"][channel])))


# The kinds of definitions that share their ids with another, and the kind that a field of a line refers to.
SAME_IDS = dict(METRIC_INSTANCE="METRIC_CLASS", INTER_COMM="COMM", IO_DIRECTORY="IO_REGULAR_FILE")
REFERRED = {"Region": "REGION", "Window": "RMA_WIN", "Handle": "IO_HANDLE", "Calling Context": "CALLING_CONTEXT",
            "Communicator": "COMM", "Team": "COMM", "Contingent": "COMM", "Metric": "METRIC_CLASS",
            "Class": "METRIC_CLASS", "Parameter": "PARAMETER", "Callpath": "CALLPATH", "Recorder": "LOCATION",
            "Location": "LOCATION", "Parent": None}
REFERENCE = re.compile(rf'\b({"|".join(REFERRED)}): (?:"[^"]*" <(\d+)>|(\d+)\b)')


class Archive:
    """All that otf2-print lists, without ids: a reference is replaced by all that its definition says."""

    def __init__(self, sh, anchor):
        # EZTrace's archives draw warnings.
        text = sh.run("otf2-print -G {}", anchor).stdout
        self.rate, self.offset = map(int, re.search(r"Seconds: (\d+), Global Offset: (\d+)", text).groups())
        self.lines = re.findall(r"^(?!STRING|CLOCK_PROPERTIES)([A-Z_]+) +(\d*) +(.*)$", text, re.MULTILINE)
        self.by_id = {(SAME_IDS.get(kind, kind), number): rest for kind, number, rest in self.lines}
        self.spelt_out = functools.cache(self.spelt_out)
        self.definitions = collections.Counter((kind, self.spelt_out(kind, rest)) for kind, _, rest in self.lines)
        self.anchor = set(re.findall(r"^(Machine name|Description|Property name +\S+\nProperty value) +(.*)$",
                                     sh.run("otf2-print -I --silent {}", anchor).stdout, re.MULTILINE))
        events = collections.defaultdict(list)
        text = sh.run("otf2-print {}", anchor).stdout.replace("\n" + " " * 10, "")
        for name, location, tick, rest in re.findall(r"^([A-Z_0-9]+) +(\d+) +(\d+) *(.*)$", text, re.MULTILINE):
            time = self.nanoseconds(int(tick))
            if name == "BUFFER_FLUSH":
                rest = f"for {self.nanoseconds(int(rest.split()[-1])) - time}"
            events[location].append((time, name, self.spelt_out(name, rest)))
        self.locations = sorted((self.spelt_out("LOCATION", self.by_id["LOCATION", location]), listed)
                                for location, listed in events.items())

    def nanoseconds(self, tick):
        return ((tick - self.offset) * 10**9 + self.rate // 2) // self.rate

    def spelt_out(self, kind, rest):
        def definition(match):
            referred = REFERRED[match[1]] or SAME_IDS.get(kind, kind).replace("LOCATION_GROUP", "SYSTEM_TREE_NODE")
            found = self.by_id.get((referred, match[2] or match[3]))
            return match[0] if found is None or match[2] and "Class" in match[1] else (
                f"{match[1]}: [{self.spelt_out(referred, found)}]")

        # EZTrace's counts are wrong. muster's marks say again what the order of records implies.
        rest = re.sub(r'# Events: \d+, |\("muster:(lead|number)" <\d+>; UINT64; \d+\)(, )?', "", rest)
        rest = re.sub(r"ADDITIONAL ATTRIBUTES: $", "", REFERENCE.sub(definition, rest))
        return " ".join(re.sub(r" <\d+>", "", rest).split())

    def events(self):
        """With their locations, and their times since the first."""
        first = min(listed[0][0] for _, listed in self.locations)
        return collections.Counter((location, time - first, *rest)
                                   for location, listed in self.locations for time, *rest in listed)
