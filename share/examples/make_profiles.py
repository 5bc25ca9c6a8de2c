#!/usr/bin/env python3
"""Stands in for four GPUs. It writes the profiles of two simulated training runs, in the form that torch.profiler has:
into before/, where rank 2 is slow to load its batches, and into after/, where that is mended. It needs nothing but
Python."""

import json
import pathlib
import random
from typing import Dict, List

RANKS, STEPS = 4, 6
# Each is a process and a thread.
CPU, COMPUTE_STREAM, NCCL_STREAM = (4100, 4100), (0, 7), (0, 20)
# In microseconds.
KERNELS = {"forward": [("conv_fprop", 9000), ("batch_norm_fw", 3000)],
           "backward": [("batch_norm_bw", 4000), ("conv_dgrad", 8000), ("conv_wgrad", 9000)]}


class Rank:
    def __init__(self) -> None:
        self.now = 1e6
        self.events: List[Dict[str, object]] = [
            {"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": {"name": name}}
            for (pid, tid), name in [(CPU, "main"), (COMPUTE_STREAM, "stream 7"), (NCCL_STREAM, "stream 20")]]

    def log(self, name: str, start: float, category: str = "user_annotation", **args: object) -> None:
        """A slice from `start` until now."""
        pid, tid = CPU if category != "kernel" else NCCL_STREAM if args else COMPUTE_STREAM
        self.events.append({"ph": "X", "cat": category, "name": name, "pid": pid, "tid": tid, "ts": start,
                            "dur": self.now - start, "args": args})

    def spend(self, name: str, microseconds: float, category: str = "user_annotation") -> None:
        start = self.now
        self.now += round(microseconds * (0.95 + 0.1 * random.random()))
        self.log(name, start, category)

    def compute(self, loading: float) -> None:
        self.spend("load_batch", loading)
        for phase, kernels in KERNELS.items():
            start = self.now
            for name, microseconds in kernels:
                self.spend(name, microseconds, "kernel")
            self.log(phase, start)


def train(folder: pathlib.Path, loading_on_rank_2: float) -> None:
    ranks = [Rank() for _ in range(RANKS)]
    for step in range(STEPS):
        starts = [rank.now for rank in ranks]
        for number, rank in enumerate(ranks):
            rank.compute(loading_on_rank_2 if number == 2 else 3000)
        # The gradients are summed once the last rank has its own.
        end = max(rank.now for rank in ranks) + 4000
        for rank, start in zip(ranks, starts):
            arrival, rank.now = rank.now, end
            rank.log("ncclDevKernel_AllReduce_Sum_f32_RING_LL", arrival, "kernel", Seq=step)
            rank.spend("adam_update", 2000, "kernel")
            rank.log(f"ProfilerStep#{step + 1}", start)
    folder.mkdir(exist_ok=True)
    for number, rank in enumerate(ranks):
        profile = {"distributedInfo": {"backend": "nccl", "rank": number, "world_size": RANKS},
                   "traceEvents": rank.events}
        (folder / f"rank{number}.pt.trace.json").write_text(json.dumps(profile))


if __name__ == "__main__":
    random.seed(1)
    train(pathlib.Path("before"), 21000)
    train(pathlib.Path("after"), 3000)
