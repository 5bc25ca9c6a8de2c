"""A small model of MPI. It runs programs that are generators, and knows each wait because it makes it."""

import collections
import json
import random

LATENCY = 300
OVERHEAD = 50


class Rank:
    """Times are nanoseconds. A call that blocks is a generator, which yields while its partner has not come."""

    def __init__(self, job, rank):
        self.job, self.rank, self.size = job, rank, job.size
        self.time = 0
        self.counts = collections.Counter()
        self.requests = []
        # (start, end, name), and (start, end, partner, kind).
        self.states, self.waits = [], []
        self.meetings = []

    def log(self, kind, name="", **fields):
        self.job.rows.append(dict(time=self.time, rank=self.rank, kind=kind, name=name, **fields))

    def enter(self, name, **attrs):
        self.log("enter", name, attrs=attrs)
        self.start, self.name = self.time, name
        self.time += OVERHEAD

    def leave(self, **attrs):
        self.log("leave", self.name, attrs=attrs)
        self.states.append((self.start, self.time, self.name))

    def work(self, name, duration, **attrs):
        self.enter(name, **attrs)
        self.time += round(duration * self.job.random.uniform(0.97, 1.03))
        self.leave()

    def post(self, kind, peer):
        """Returns the key of the other end."""
        number = self.counts[kind, peer]
        self.counts[kind, peer] += 1
        self.job.posted[kind, self.rank, peer, number] = self.start
        return "recv" if kind == "send" else "send", peer, self.rank, number

    def wait_for(self, keys):
        while not all(key in self.job.posted for key in keys):
            yield
        time, key = max((self.job.posted[key], key) for key in keys)
        if time > self.start:
            kind = dict(send="late_sender", recv="late_receiver").get(key[0], "collective")
            self.waits.append((self.start, time, key[1], kind))
        self.time = max(self.time, time + LATENCY)

    def log_message(self, kind, peer, **attrs):
        self.log(kind, peer=peer, tag=0, bytes=8, comm="world", attrs=attrs)

    def send(self, peer, name="MPI_Bsend"):
        self.enter(name)
        other = self.post("send", peer)
        self.log_message("send", peer)
        if name == "MPI_Ssend":
            yield from self.wait_for([other])
        self.leave()

    def recv(self, peer):
        self.enter("MPI_Recv")
        yield from self.wait_for([self.post("recv", peer)])
        self.log_message("recv", peer)
        self.leave()

    def start_request(self, kind, peer):
        self.enter("MPI_Issend" if kind == "send" else "MPI_Irecv", request=len(self.requests) + 1)
        self.requests.append((kind, peer, self.post(kind, peer)))
        if kind == "send":
            self.log_message("send", peer)
        self.leave()

    def wait_all(self):
        self.enter("MPI_Waitall")
        yield from self.wait_for([other for _, _, other in self.requests])
        for request, (kind, peer, _) in enumerate(self.requests, 1):
            if kind == "recv":
                self.log_message("recv", peer, request=request)
        self.leave(completed=[request for request, (kind, _, _) in enumerate(self.requests, 1) if kind == "send"])
        self.requests = []

    def collective(self, name, root=None):
        self.enter(name)
        number = self.counts["collective"]
        self.counts["collective"] += 1
        self.job.posted["collective", self.rank, number] = self.start
        needed = dict(MPI_Bcast=[root], MPI_Reduce=range(self.size) if self.rank == root else [self.rank],
                      MPI_Scan=range(self.rank + 1)).get(name, range(self.size))
        yield from self.wait_for([("collective", rank, number) for rank in needed])
        if name == "MPI_Allreduce":
            self.meetings.append(max(self.job.posted["collective", rank, number] for rank in needed))
        self.log("collective", name, comm="world", bytes=8, begin=seconds(self.start),
                 **({} if root is None else dict(peer=root)))
        self.leave()


def seconds(time):
    return f"{time // 10**9}.{time % 10**9:09}"


class Job:
    def __init__(self, size, program, seed=0):
        self.size, self.random = size, random.Random(seed)
        self.rows, self.posted = [], {}
        self.ranks = [Rank(self, rank) for rank in range(size)]
        running = [program(rank) for rank in self.ranks]
        while running:
            before = len(self.rows), len(running)
            running = [each for each in running if next(each, "done") != "done"]
            assert (len(self.rows), len(running)) != before, "a deadlock"

    def write(self, path):
        rows = sorted(self.rows, key=lambda row: row["time"])
        path.write_text("".join(json.dumps({**row, "time": seconds(row["time"])}) + "\n" for row in rows))

    def waited(self, rank, kind=None):
        return sum(end - start for start, end, _, own in self.ranks[rank].waits if kind in (None, own))

    def profile(self, rank, start, end):
        """The time of each name in a span, without waiting; and the waits in it."""
        waits = [wait for wait in self.ranks[rank].waits if start <= wait[0] and wait[1] <= end]
        times = collections.Counter()
        for first, last, name in self.ranks[rank].states:
            if first < end and last > start:
                times[name] += min(last, end) - max(first, start)
                times[name] -= sum(wait[1] - wait[0] for wait in waits if wait[0] == first)
        return times, waits

    def causes(self):
        """By rank and name, as muster-trace-waits(1) defines them."""
        passed, caused = collections.Counter(), collections.Counter()
        waits = [(rank.rank, wait) for rank in self.ranks for wait in rank.waits]
        for rank, wait in sorted(waits, key=lambda entry: -entry[1][1]):
            start, end, partner, _ = wait
            since = max([0] + [time for time in self.ranks[rank].meetings if time <= start] +
                        [other[1] for own, peer in [(rank, partner), (partner, rank)]
                         for other in self.ranks[own].waits if other[2] == peer and other[1] <= start])
            theirs, their_waits = self.profile(partner, since, end)
            ours, our_waits = self.profile(rank, since, start)
            their_waiting = sum(other[1] - other[0] for other in their_waits)
            more_waiting = max(their_waiting - sum(other[1] - other[0] for other in our_waits), 0)
            excess = theirs - ours
            rate = (end - start + passed[rank, wait]) / (sum(excess.values()) + more_waiting)
            for name, time in excess.items():
                caused[partner, name] += rate * time
            for other in their_waits:
                passed[partner, other] += rate * more_waiting * (other[1] - other[0]) / their_waiting
        return caused
