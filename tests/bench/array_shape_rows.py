"""The benchmark's rows for arrays in awkward shapes: peak memory at a small budget, and growth."""

import netCDF4
import numpy as np

from harness import MOST_MB_IN_64M, Result, row, tenfold_in_64m

BUDGET = "--memory 64M"


def dumps(bench, variables, steps, grid):
    """A dump for each block of `grid`, with 2x2 cells of each variable at each step."""
    def write(folder):
        shape = (steps, 2 * grid[0], 2 * grid[1])
        with netCDF4.Dataset(folder / "whole.nc", "w", format="NETCDF3_64BIT_OFFSET") as file:
            for axis, length in zip("tyx", (None, *shape[1:])):
                file.createDimension(axis, length)
            for variable in [file.createVariable(f"v{number}", "f4", tuple("tyx")) for number in range(variables)]:
                variable[:] = np.random.default_rng(3).standard_normal(shape)
        bench.shell(f"muster array split {folder}/whole.nc --grid {grid[0]},{grid[1]} -o {folder}/%r.mar")
        (folder / "whole.nc").unlink()
    return bench.workload(f"dumps-{variables}-{steps}-{grid[0]}-{grid[1]}", write)


def tenfold(command, large, small):
    def measure(bench):
        lines = [f"muster array {command.format(dumps(bench, *shape), *shape[2])} {BUDGET}" for shape in (large, small)]
        return tenfold_in_64m(bench, *lines)
    return measure


MERGE = "merge {} -o out/all.mar"
WIDE = (1000, 1, (32, 64))
row("S10", "merge 1,000 variables on 2,048 ranks")(tenfold(MERGE, WIDE, (100, 1, (32, 64))))
row("S11", "the same with --follow")(tenfold(MERGE + " --follow", WIDE, (100, 1, (32, 64))))
row("S12", "merge 20,000 ranks")(tenfold(MERGE, (10, 2, (100, 200)), (10, 2, (40, 50))))
row("S13", "merge 100 variables at 5,000 steps")(tenfold(MERGE, (100, 5000, (1, 2)), (100, 500, (1, 2))))
row("S14", "split 4,000 dumps into as many parts")(
    tenfold("split {} --grid {},{} -o out/%r.mar", (2, 2, (50, 80)), (2, 2, (20, 20))))


@row("S15", "stage steps of twice the budget")
def stage_large_steps(bench):
    stager = f"/usr/bin/time -f %M -o peak muster-mpi array stage {BUDGET} -o out/all.mar"
    bench.shell(f"mkdir -p out; rm -f out/*; mpirun -n 1 output-steps : -n 1 {stager}")
    peak_mb = int((bench.folder / "peak").read_text()) * 1024 / 1e6
    return Result(f"{peak_mb:.0f} MB", f"{MOST_MB_IN_64M} MB", peak_mb <= MOST_MB_IN_64M)
