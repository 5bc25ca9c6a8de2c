"""The benchmark's rows for how time grows with the input, and shrinks with the threads."""

from array_rows import GRID, field
from harness import Result, row
from netcdf_rows import merged_field
from trace_rows import HALO_EVENTS, halo

BUDGET_MB = 2 ** 30 / 1e6


def tenfold(bench, large, small):
    ours, tenth = bench.compare(large, small)
    growth = ours.seconds / tenth.seconds
    return Result(f"{growth:.1f}x the time", "13x, 1 GiB", growth <= 13 and ours.peak_mb <= BUDGET_MB, ours, tenth,
                  "a tenth")


def steps(bench, count):
    """Four ranks' dumps of a small plate and a scalar."""
    name = f"steps-{count}"
    return bench.workload(name, f"cd {name} && mpirun -n 4 heat 64 {count} 1 && rm *.mtr")


@row("G1", "merge 10x the events")
def more_events(bench):
    return tenfold(bench, *(f"muster trace merge {halo(bench, events=events)} -o out/all.mtr"
                            for events in (HALO_EVENTS, HALO_EVENTS // 10)))


@row("G2", "merge 10x the logs, 4,096 in all")
def more_logs(bench):
    return tenfold(bench, *(f"muster trace merge {halo(bench, ranks=ranks, events=events)} -o out/all.mtr"
                            for ranks, events in ((4096, HALO_EVENTS), (410, HALO_EVENTS // 10))))


@row("G3", "merge 10x the cells")
def more_cells(bench):
    def merge(blocks):
        pieces = " ".join(f"{field(bench)}/T.{rank}.bin" for rank in range(6 * blocks))
        return f"muster array merge {pieces} --name T --dtype f4 --shape {128 * blocks},256,384 --grid {blocks},2,3"
    return tenfold(bench, *(f"{merge(blocks)} -o out/T.mar" for blocks in (10, 1)))


@row("G4", "merge 10x the steps, 10,000 in all")
def more_steps(bench):
    return tenfold(bench, *(f"muster array merge {steps(bench, count)} -o out/run.mar" for count in (10_000, 1000)))


@row("G5", "a scalar at one of 10,000 steps; at all")
def scalar_of_many_steps(bench):
    run = bench.workload("merged-steps", f"muster array merge {steps(bench, 10_000)} -o merged-steps/run.mar")
    one, every, tile = bench.compare(
        *(f"muster array extract {run}/run.mar -v residual {step} -o out/a.npy" for step in ("--step 7000", "")),
        f"muster array extract {merged_field(bench)}/T.mar -v 'T[0:32, 0:32, 0:32]' -o out/a.npy")
    ratios = [timing.seconds / tile.seconds for timing in (one, every)]
    return Result(f"{ratios[0]:.2f}x the time; {ratios[1]:.2f}x", "2x", max(ratios) <= 2, every, tile, "one tile")


@row("G6", "T1 and A1 on two threads")
def two_threads(bench):
    jobs = f"muster trace merge {halo(bench)} -o out/$$.mtr", f"muster array merge {field(bench)} {GRID} -o out/$$.mar"
    # Two separate runs at once show what the second core is worth on this machine.
    runs = [bench.compare(f"{job} -j 2", f"{job} -j 1", f"sh -c '{job} -j 1' & {job} -j 1; wait $!") for job in jobs]
    gains = [one.seconds / two.seconds for two, one, _ in runs]
    limits = [2 * one.seconds / both.seconds for _, one, both in runs]
    return Result("{:.2f}x, {:.2f}x faster; separate runs gain {:.2f}x, {:.2f}x".format(*gains, *limits), "1.5x",
                  min(gains) >= 1.5, *runs[gains.index(min(gains))][:2], "one thread")
