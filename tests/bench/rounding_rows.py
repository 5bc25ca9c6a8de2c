"""The benchmark's rows for --tolerance, and for the compression of real fields."""

import os
import pathlib
import shlex

import numpy as np

from array_rows import GRID, MIB, field
from harness import Result, row

FRACTIONS = (1e-3, 1e-5)
# The ratio of the better of SZ3's two modes on each whole array, at those fractions of its range.
SZ3 = {"echam_t": (12.2, 3.3), "vort": (8.2, 3.1)}
RANGE_OF_FIELD = 30
# The lossless ratios of release 0.1.0, which must not fall, and those of fpzip.
LOSSLESS = {"echam_t": (2.81, 1.98), "vort": (1.30, 1.39), "pop_urot": (1.68, 1.83)}


@row("A10", "merge field, --tolerance at 1e-3 and 1e-5 of its range")
def merge_rounded(bench):
    merge = f"muster array merge {field(bench)} {GRID} -o out/T.mar"
    exact, *rounded = bench.compare(merge, *(f"{merge} --tolerance {RANGE_OF_FIELD * part}" for part in FRACTIONS))
    slower = max(rounded, key=lambda timing: timing.seconds)
    figure = "; ".join(f"{one.seconds / exact.seconds:.2f}x the time, {one.output_bytes / MIB:.0f} MiB"
                       for one in rounded)
    return Result(figure, "1.3x", slower.seconds <= 1.3 * exact.seconds, slower, exact, "A1")


def real_field(name):
    return pathlib.Path(os.environ["MUSTER_CORPUS"]).resolve() / "public" / "fields" / f"{name}.npy"


def compression_ratio(bench, path, options=""):
    return np.load(path).nbytes / int(bench.shell(f"muster array merge {shlex.quote(str(path))} {options} | wc -c"))


@row("U6", "A10's tolerances on ECHAM5 temperature and on vorticity")
def round_real_fields(bench):
    if not os.environ.get("MUSTER_CORPUS"):
        return Result("MUSTER_CORPUS is not set", "", None)
    ratios = []
    for name, theirs in SZ3.items():
        path = real_field(name)
        for fraction, sz3 in zip(FRACTIONS, theirs):
            tolerance = fraction * float(np.ptp(np.load(path)))
            ratios.append((compression_ratio(bench, path, f"--tolerance {tolerance}"), sz3))
    figure = ", ".join(f"{ours:.1f} ({ours / sz3:.2f}x)" for ours, sz3 in ratios)
    return Result(f"ratios of {figure}", "0.85x", all(ours >= 0.85 * sz3 for ours, sz3 in ratios),
                  baseline_name="SZ3's ratios: " + ", ".join(str(sz3) for _, sz3 in ratios))


@row("U7", "ECHAM5 temperature, vorticity and POP velocity, lossless")
def compress_real_fields(bench):
    if not os.environ.get("MUSTER_CORPUS"):
        return Result("MUSTER_CORPUS is not set", "", None)
    ours = [round(compression_ratio(bench, real_field(name)), 2) for name in LOSSLESS]
    least, fpzip = zip(*LOSSLESS.values())
    found, target, theirs = (", ".join(f"{ratio:.2f}" for ratio in ratios) for ratios in (ours, least, fpzip))
    return Result(f"ratios of {found}", target, all(np.greater_equal(ours, least)),
                  baseline_name=f"fpzip's ratios: {theirs}")
