"""The benchmark's rows for muster-mpi."""

from array_rows import GRID, field
from harness import Result, row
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
