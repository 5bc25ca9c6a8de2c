"""An OTF2 archive as otf2-print lists it, and its messages as a reader that knows nothing of muster pairs them."""

import collections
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
