"""The benchmark's rows for muster-mpi."""

from array_rows import GRID, field
from harness import MOST_MB_IN_64M, Result, row
from trace_rows import halo

JOBS = {
    "tree": lambda bench: f"trace merge {halo(bench)} -o out/all.mtr",
    "slices": lambda bench: f"trace merge {halo(bench)} -o out/all.mtr",
    "array": lambda bench: f"array merge {field(bench)} {GRID} -o out/all.mar",
}


def under_mpi(bench, processes, plan):
    option = "" if plan == "array" else f"--plan {plan}"
    return f"mpirun -n {processes} muster-mpi {JOBS[plan](bench)} {option} -j 1"


def beside_threads(plan, limit):
    def measure(bench):
        ours, launch, threads = bench.compare(under_mpi(bench, 2, plan), "mpirun -n 2 muster-mpi --version",
                                              f"muster {JOBS[plan](bench)} -j 2")
        ratio = (ours.seconds - launch.seconds) / threads.seconds
        return Result(f"{ratio:.2f}x the time, after {launch.seconds * 1000:.0f} ms of launch", f"{limit}x",
                      ratio <= limit, ours, threads, "2 threads")
    return measure


def load_of_each(plan):
    def measure(bench):
        lines = bench.shell(f"mkdir -p out; {under_mpi(bench, 16, plan)} -f --usage 2>&1").splitlines()
        cells = [line.split("\t") for line in lines[-16:]]
        seconds, sent = ([float(line[column]) for line in cells] for column in (1, 2))
        return Result(f"CPU {min(seconds):.2f} to {max(seconds):.2f} s; {min(sent) / 1e6:.2f} to "
                      f"{max(sent) / 1e6:.2f} MB sent", "", None)
    return measure


def beside_one_process(output, limit):
    def measure(bench):
        job = f"muster-mpi array merge {field(bench)} {GRID} -j 1 -o out/{output}"
        ours, one, launch = bench.compare(f"mpirun -n 2 {job}", f"mpirun -n 1 {job}",
                                          "mpirun -n 2 muster-mpi --version")
        gain = (one.seconds - launch.seconds) / (ours.seconds - launch.seconds)
        return Result(f"{gain:.2f}x faster, after {launch.seconds * 1000:.0f} ms of launch", f"{limit}x", gain >= limit,
                      ours, one, "1 process")
    return measure


@row("M10", "netCDF in 64M, each of 16 processes")
def load_for_netcdf(bench):
    job = f"muster-mpi array merge {field(bench)} {GRID} -j 1 --memory 64M -o out/all.nc --usage"
    lines = bench.shell(f"rm -rf out; mkdir out; mpirun -n 16 /usr/bin/time -f %M -a -o out/peaks {job} 2>&1")
    root, *others = (float(line.split("\t")[1]) for line in lines.splitlines()[-16:])
    peak_mb = max(map(int, bench.shell("cat out/peaks").split())) * 1024 / 1e6
    return Result(f"CPU {root:.2f} s on process 0, {min(others):.2f} to {max(others):.2f} s on the others; "
                  f"at most {peak_mb:.0f} MB", f"{MOST_MB_IN_64M} MB", peak_mb <= MOST_MB_IN_64M)


@row("M7", "a writer's output step, staged")
def staged_step(bench):
    own, staged = (bench.shell(f"mkdir -p out; rm -f out/*; mpirun -n 1 output-steps {rest}").split()
                   for rest in ("", "out/all.mar : -n 1 muster-mpi array stage -o out/all.mar"))
    ratio = float(staged[0]) / float(own[0])
    return Result(f"{float(staged[0]) * 1000:.0f} ms, {ratio:.2f}x the time; {staged[1]} of 5 steps arrived meanwhile",
                  "0.5x", ratio <= 0.5, baseline_name=f"its own file: {float(own[0]) * 1000:.0f} ms")


for number, (plan, limit) in enumerate([("tree", 2.5), ("slices", 1.5), ("array", 1.5)], 1):
    row(f"M{number}", f"{plan}, 2 processes")(beside_threads(plan, limit))
    row(f"M{number + 3}", f"{plan}, each of 16 processes")(load_of_each(plan))
row("M8", "field to netCDF, 2 processes")(beside_one_process("all.nc", 1.5))
row("M9", "field to Zarr, 2 processes")(beside_one_process("all.zarr", 1.5))
