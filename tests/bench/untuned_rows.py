"""The benchmark's rows for data that nothing was tuned on."""

import os
import pathlib
import shlex
import sys

import numpy as np

from array_rows import CORNERS, GRID, MIB, PIECE
from chrome_rows import SCRIPT
from harness import Result, row


def like_field(bench, name, piece):
    def write(folder):
        for rank in range(len(CORNERS)):
            piece().tofile(folder / f"T.{rank}.bin")
    folder = bench.workload(name, write)
    ours, cat = bench.compare(f"muster array merge {folder} {GRID} -o out/T.mar", f"cat {folder}/* > out/all")
    bench.shell(f"rm -r {folder}")
    ratio = ours.seconds / cat.seconds
    return Result(f"{ratio:.2f}x the time, {ours.output_bytes / MIB:.1f} MiB", "1.6x", ratio <= 1.6, ours, cat, "cat")


@row("U1", "as A1, of random bits")
def incompressible(bench):
    noise = np.random.default_rng(3)
    return like_field(bench, "noise", lambda: noise.integers(0, 2 ** 32, PIECE ** 3, "u4"))


@row("U2", "as A1, of one value")
def constant(bench):
    return like_field(bench, "constant", lambda: np.full(PIECE ** 3, 273.15, "f4"))


def real(number, job, folder, baseline_name):
    """Registers a function that gives our command and the baseline's for a folder of MUSTER_CORPUS."""
    def register(commands):
        @row(number, job)
        def measure(bench):
            if not os.environ.get("MUSTER_CORPUS"):
                return Result("MUSTER_CORPUS is not set", "", None)
            source = pathlib.Path(os.environ["MUSTER_CORPUS"]).resolve() / "public" / folder
            copy = bench.workload(number, f"cp -r {shlex.quote(str(source))}/* {number}")
            ours, theirs = bench.compare(*commands(bench, copy))
            gain = theirs.seconds / ours.seconds
            return Result(f"{gain:.1f}x faster", "1x", gain >= 1, ours, theirs, baseline_name)
    return register


@real("U3", "merge two PyTorch profiles", "chrome/torch-two-ranks", "Python")
def pytorch(bench, folder):
    bench.shell(f"cd {folder}; mkdir plain; for rank in 0 1; do zcat *-$rank.json.gz >plain/$rank.json; done")
    return (f"muster trace merge {folder}/plain -q -o out/all.mtr",
            shlex.join([sys.executable, str(SCRIPT), f"{folder}/plain", "out/all.json"]))


@real("U4", "merge a Score-P trace", "otf2/scorep-gpu-metrics", "otf2-print")
def score_p(bench, folder):
    return f"muster trace merge {folder}/*.otf2 -q -o out/all.mtr", f"otf2-print {folder}/*.otf2 > out/all"


@real("U5", "join 79 MOM5 tiles", "fms-mom5-1deg", "Python")
def mom5(bench, folder):
    tiles, script = f"{folder}/ocean_month.nc.*", shlex.join([sys.executable, str(SCRIPT.with_name("netcdf_join.py"))])
    return f"muster array merge {tiles} -q -o out/ocean.nc", f"{script} out/ocean.nc {tiles}"
