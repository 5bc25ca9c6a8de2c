"""The benchmark's rows for traces."""

import json
import os
import pathlib
import shlex

from harness import Result, row, size_of

HALO_EVENTS = 20_000_000


def halo(bench, kind="mtr", ranks=64, events=HALO_EVENTS):
    name = f"halo-{kind}-{ranks}-{events}"
    return bench.workload(name, f"make-halo {kind} {ranks} {events} {name}")


def merged_halo(bench, events=HALO_EVENTS):
    name = f"merged-{events}"
    return bench.workload(name, f"muster trace merge {halo(bench, events=events)} -o {name}/all.mtr")


@row("T1", "merge halo")
def merge_halo(bench):
    ours, otf2 = bench.compare(f"muster trace merge {halo(bench)} -o out/all.mtr",
                               f"otf2-rewrite {halo(bench, 'otf2')}/traces.otf2 out/all")
    gain = otf2.seconds / ours.seconds
    return Result(f"{gain:.1f}x faster", "11x, 256 MB", gain >= 11 and ours.peak_mb <= 256, ours, otf2, "libotf2")


@row("T2", "merge halo-4k, 1024 descriptors")
def merge_many_ranks(bench):
    ours, few = bench.compare(f"ulimit -n 1024; muster trace merge {halo(bench, ranks=4096)} -o out/all.mtr",
                              f"muster trace merge {halo(bench)} -o out/all.mtr")
    ratio = ours.seconds / few.seconds
    return Result(f"{ratio:.2f}x the time", "2.2x, 512 MB", ratio <= 2.2 and ours.peak_mb <= 512, ours, few, "T1")


@row("T3", "size of merged halo")
def merged_size(bench):
    events = json.loads(bench.shell(f"muster trace ls --json {merged_halo(bench)}"))["events"]
    ours, otf2 = (size_of(bench.folder / name) / events for name in (merged_halo(bench), halo(bench, "otf2")))
    return Result(f"{ours:.2f} bytes an event", "1.85", ours <= 1.85, baseline_name=f"OTF2 {otf2:.1f} bytes")


@row("T6", "merge 8 CLOG2 files")
def merge_clog2(bench):
    logs = halo(bench, "clog2", 8, 6_020_000)
    ours, cat = bench.compare(f"muster trace merge {logs} -o out/all.mtr", f"cat {logs}/* > out/all")
    ratio = ours.seconds / cat.seconds
    return Result(f"{ratio:.2f}x the time", "1.8x", ratio <= 1.8, ours, cat, "cat")


@row("T4", "find --at near the end")
def find_near_the_end(bench):
    otf2 = halo(bench, "otf2")
    end = json.loads(bench.shell(f"muster trace ls --json {merged_halo(bench)}"))["end_ns"]
    ours, small, baseline = bench.compare(
        f"muster trace find {merged_halo(bench)}/all.mtr --at end-100us",
        f"muster trace find {merged_halo(bench, HALO_EVENTS // 10)}/all.mtr --at end-100us",
        f"otf2-print --time {end - 100_000} {end - 99_000} {otf2}/traces.otf2")
    gain, growth = baseline.seconds / ours.seconds, ours.seconds / small.seconds
    return Result(f"{gain:.0f}x faster; 10x the events, {growth:.2f}x the time", "400x; 1.5x",
                  gain >= 400 and growth <= 1.5, ours, baseline, "otf2-print")


@row("T5", "cat merged halo")
def cat_halo(bench):
    ours, otf2 = bench.compare(f"muster trace cat {merged_halo(bench)}/all.mtr",
                               f"otf2-print {halo(bench, 'otf2')}/traces.otf2")
    gain = otf2.seconds / ours.seconds
    return Result(f"{gain:.0f}x faster", "20x", gain >= 20, ours, otf2, "otf2-print")


@row("T12", "size of a PyTorch profile, torch-nccl")
def profile_size(bench):
    if not os.environ.get("MUSTER_CORPUS"):
        return Result("MUSTER_CORPUS is not set", "", None)
    profile = pathlib.Path(os.environ["MUSTER_CORPUS"]).resolve() / "public" / "chrome" / "torch-nccl"
    merged = bench.workload("torch-nccl", f"muster trace merge {shlex.quote(str(profile))} -o torch-nccl/all.mtr")
    events = json.loads(bench.shell(f"muster trace ls --json {merged}"))["events"]
    ours, packed = size_of(bench.folder / merged) / events, size_of(profile) / events
    return Result(f"{ours:.2f} bytes an event", "2.3", ours <= 2.3, baseline_name=f"gzip {packed:.1f} bytes")


@row("T13", "cat a kind, and a name, that three blocks of merged halo hold")
def cat_what_is_rare(bench):
    extent = json.loads(bench.shell(f"muster trace ls --json {merged_halo(bench)}"))
    times = [(extent["start_ns"] * (4 - part) + extent["end_ns"] * part) // 4 for part in (1, 2, 3)]
    (bench.folder / "rare.csv").write_text("time,rank,thread,kind,name\n" + "".join(
        f"{time // 10**9}.{time % 10**9:09},0,1,instant,checkpoint\n" for time in times))
    merged = bench.workload("rare", f"muster trace merge {merged_halo(bench)} rare.csv -o rare/all.mtr")
    kind, name, find = bench.compare(*(f"muster trace {question} {merged}/all.mtr" for question in (
        "cat --kind instant", "cat --name checkpoint", "find --at end-100us")))
    ratios = [ours.seconds / find.seconds for ours in (kind, name)]
    return Result("{:.2f}x, {:.2f}x the time".format(*ratios), "3x", max(ratios) <= 3, name, find, "T4")


@row("T9", "shift a log of 256 MB")
def shift_one_log(bench):
    log = f"{halo(bench, ranks=1, events=135_000_000)}/*"
    ours, copy = bench.compare(f"muster trace shift {log} --by 1.5 -o out/log.mtr", f"cp {log} out/log.mtr")
    ratio = ours.seconds / copy.seconds
    return Result(f"{ratio:.2f}x the time, {ours.output_bytes / 1e6:.0f} MB", "1.3x", ratio <= 1.3, ours, copy, "cp")


@row("T10", "sync halo, clocks 1 s and 50 ppm apart")
def sync_halo(bench):
    skews = " ".join(f"--by {n}={n * 37 % 64 / 64} --drift {n}={n * 11 % 101 - 50}ppm" for n in range(64))
    skewed = bench.workload("skewed", f"muster trace shift {merged_halo(bench)} {skews} -o skewed/all.mtr")
    ours, plain, merge = bench.compare(*(f"muster trace {job} -q -o out/all.mtr" for job in (
        f"sync {skewed}", f"sync {halo(bench)}", f"merge {halo(bench)}")))
    ratios = [timing.seconds / merge.seconds for timing in (ours, plain)]
    return Result(f"{ratios[0]:.1f}x the time; as it is, {ratios[1]:.1f}x", "10x, 1 GB",
                  max(ratios) <= 10 and ours.peak_mb <= 1000, ours, merge, "T1")


def synced_halo(bench, ranks=64):
    """Halo's ranks do not wait for their messages, so that many of those run backward."""
    name = f"synced-{ranks}"
    return bench.workload(name, f"muster trace sync -q {halo(bench, ranks=ranks)} -o {name}/all.mtr >/dev/null")


@row("T14", "waits of merged halo, after sync")
def waits_of_halo(bench):
    ours, repairing, merge = bench.compare(*(f"muster trace {job} -q" for job in (
        f"waits {synced_halo(bench)}", f"waits {merged_halo(bench)}", f"merge {halo(bench)} -o out/all.mtr")))
    ratios = [timing.seconds / merge.seconds for timing in (ours, repairing)]
    return Result(f"{ratios[0]:.1f}x the time; as it is, with the repair, {ratios[1]:.1f}x", "6x, 1 GB",
                  ratios[0] <= 6 and ours.peak_mb <= 1000, ours, merge, "T1")


@row("T15", "report of merged halo-4k, after sync")
def report_many_ranks(bench):
    ours, merge = bench.compare(f"muster trace report -q {synced_halo(bench, 4096)} -o out/all.html",
                                f"muster trace merge {halo(bench, ranks=4096)} -o out/all.mtr")
    return Result(f"{ours.seconds / merge.seconds:.1f}x the time; a page of {ours.output_bytes / 1e6:.1f} MB", "10 MB",
                  ours.output_bytes < 10e6, ours, merge, "T2")


@row("T11", "plot merged halo-4k as a PNG")
def plot_many_ranks(bench):
    merged = bench.workload("merged-4k", f"muster trace merge {halo(bench, ranks=4096)} -o merged-4k/all.mtr")
    ours, merge = bench.compare(f"muster trace plot {merged} -o out/all.png",
                                f"muster trace merge {halo(bench, ranks=4096)} -o out/all.mtr")
    ratio = ours.seconds / merge.seconds
    return Result(f"{ratio:.2f}x the time", "2x", ratio <= 2, ours, merge, "T2")
