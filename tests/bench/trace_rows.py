"""The benchmark's rows for traces."""

import json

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
    return Result(f"{gain:.1f}x faster", "5x, 256 MB", gain >= 5 and ours.peak_mb <= 256, ours, otf2, "libotf2")


@row("T2", "merge halo-4k, 1024 descriptors")
def merge_many_ranks(bench):
    ours, few = bench.compare(f"ulimit -n 1024; muster trace merge {halo(bench, ranks=4096)} -o out/all.mtr",
                              f"muster trace merge {halo(bench)} -o out/all.mtr")
    ratio = ours.seconds / few.seconds
    return Result(f"{ratio:.2f}x the time", "3x, 512 MB", ratio <= 3 and ours.peak_mb <= 512, ours, few, "T1")


@row("T3", "size of merged halo")
def merged_size(bench):
    events = json.loads(bench.shell(f"muster trace ls --json {merged_halo(bench)}"))["events"]
    ours, otf2 = (size_of(bench.folder / name) / events for name in (merged_halo(bench), halo(bench, "otf2")))
    return Result(f"{ours:.2f} bytes an event", "3.0", ours <= 3, baseline_name=f"OTF2 {otf2:.1f} bytes")


@row("T6", "merge 8 CLOG2 files")
def merge_clog2(bench):
    logs = halo(bench, "clog2", 8, 6_020_000)
    ours, cat = bench.compare(f"muster trace merge {logs} -o out/all.mtr", f"cat {logs}/* > out/all")
    ratio = ours.seconds / cat.seconds
    return Result(f"{ratio:.2f}x the time", "2.5x", ratio <= 2.5, ours, cat, "cat")
