"""The benchmark's rows for arrays."""

import numpy as np

from harness import Result, row

SIDE = 512
PIECE = 128
BLOCKS = SIDE // PIECE
CORNERS = [tuple(PIECE * n for n in block) for block in np.ndindex(BLOCKS, BLOCKS, BLOCKS)]
RAW = f"--name T --dtype f4 --shape {SIDE},{SIDE},{SIDE}"
GRID = f"{RAW} --grid {BLOCKS},{BLOCKS},{BLOCKS}"
MIB = 2 ** 20


def write_field(folder):
    angles = np.linspace(0, 2 * np.pi, SIDE, endpoint=False)
    noise = np.random.default_rng(1)
    for rank, corner in enumerate(CORNERS):
        z, y, x = np.ix_(*(angles[start:start + PIECE] for start in corner))
        smooth = 280 + 10 * np.sin(3 * x) * np.cos(2 * y) + 5 * np.sin(z + y)
        (smooth + 0.01 * noise.standard_normal(smooth.shape)).astype("<f4").tofile(folder / f"T.{rank}.bin")


def field(bench):
    return bench.workload("field", write_field)


def field_dumps(bench):
    """The same pieces as a job writes them through the library."""
    packs = (f"muster array pack {field(bench)}/T.{rank}.bin {RAW} --offset {z},{y},{x} --count {PIECE},{PIECE},{PIECE}"
             f" --rank {rank} --ranks {len(CORNERS)} -o field-dumps/T.{rank}.mar"
             for rank, (z, y, x) in enumerate(CORNERS))
    return bench.workload("field-dumps", " && ".join(packs))


def beside_cat(bench, arguments):
    ours, cat = bench.compare(f"muster array merge {arguments} -o out/T.mar", f"cat {field(bench)}/* > out/all")
    return ours, cat, ours.seconds / cat.seconds


def compressed(bench, arguments):
    ours, cat, ratio = beside_cat(bench, arguments)
    size = ours.output_bytes / MIB
    return Result(f"{ratio:.2f}x the time, {size:.0f} MiB", "1.1x, 150 MB, 240 MiB",
                  ratio <= 1.1 and ours.peak_mb <= 150 and size <= 240, ours, cat, "cat")


@row("A1", "merge field, compressed")
def merge_raw(bench):
    return compressed(bench, f"{field(bench)} {GRID}")


@row("A1n", "the same from native dumps")
def merge_dumps(bench):
    return compressed(bench, field_dumps(bench))


@row("A2", "merge field, --level 0")
def merge_uncompressed(bench):
    ours, cat, ratio = beside_cat(bench, f"{field(bench)} {GRID} --level 0")
    return Result(f"{ratio:.2f}x the time", "1x", ratio <= 1, ours, cat, "cat")
