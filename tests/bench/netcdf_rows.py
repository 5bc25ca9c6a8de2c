"""The benchmark's rows for extraction, tiny pieces and netCDF."""

import netCDF4
import numpy as np

from array_rows import CORNERS, GRID, PIECE, SIDE, field
from harness import Result, row


def write_tiles(bench):
    """The field as FMS writes it, with all three axes cut."""
    def write(folder):
        for rank, corner in enumerate(CORNERS):
            with netCDF4.Dataset(folder / f"T.nc.{rank:04}", "w", format="NETCDF3_64BIT_OFFSET") as tile:
                tile.NumFilesInSet = np.int32(len(CORNERS))
                for axis, start in zip("zyx", corner):
                    tile.createDimension(axis, PIECE)
                    coordinate = tile.createVariable(axis, "f8", (axis,))
                    coordinate.domain_decomposition = np.array([1, SIDE, start + 1, start + PIECE], "i4")
                    coordinate[:] = np.arange(start, start + PIECE)
                values = np.fromfile(bench.folder / field(bench) / f"T.{rank}.bin", "<f4")
                tile.createVariable("T", "f4", ("z", "y", "x"))[:] = values.reshape(PIECE, PIECE, PIECE)
    return bench.workload("tiles", write)


def whole_netcdf(bench):
    return bench.workload("whole", f"muster array merge {write_tiles(bench)} --level 0 -o whole/4.nc && "
                                   "nccopy -k 64-bit-offset whole/4.nc whole/T.nc && rm whole/4.nc") + "/T.nc"


def merged_field(bench):
    return bench.workload("merged-field", f"muster array merge {field(bench)} {GRID} -o merged-field/T.mar")


def beside_ncks(bench, regions):
    merged = merged_field(bench)
    deflated = bench.workload("deflated", f"nccopy -k nc4 -d1 -s {whole_netcdf(bench)} deflated/T.nc")
    pairs = []
    for region in regions:
        cuts = " ".join(f"-d {axis},{first},{end - 1}" for axis, (first, end) in zip("zyx", region))
        subscripts = ",".join(f"{first}:{end}" for first, end in region)
        pairs.append(bench.compare(f"muster array extract {merged}/T.mar -v 'T[{subscripts}]' -o out/T.npy",
                                   f"ncks -6 -v T {cuts} {deflated}/T.nc out/T.nc"))
    gains = [ncks.seconds / ours.seconds for ours, ncks in pairs]
    return Result(", ".join(f"{gain:.1f}x" for gain in gains) + " faster", "8x", min(gains) >= 8,
                  *pairs[gains.index(min(gains))], "ncks")


@row("A3", "extract a box of 64³")
def extract_box(bench):
    return beside_ncks(bench, [[(100, 164), (200, 264), (300, 364)]])


@row("A4", "extract a plane along z, y, x")
def extract_planes(bench):
    return beside_ncks(bench, [[(200, 201) if axis == cut else (0, SIDE) for axis in range(3)] for cut in range(3)])


def crumbs(bench, blocks):
    def write(folder):
        noise = np.random.default_rng(2)
        for rank in range(int(np.prod(blocks))):
            (280 + 0.01 * noise.standard_normal(8 ** 3)).astype("<f4").tofile(folder / f"T.{rank}.bin")
    folder = bench.workload(f"crumbs-{blocks[0]}", write)
    shape, grid = (",".join(str(size * count) for count in blocks) for size in (8, 1))
    return folder, f"muster array merge {folder} --name T --dtype f4 --shape {shape} --grid {grid} -o out/T.mar"


@row("A5", "merge crumbs")
def merge_crumbs(bench):
    (folder, many), (_, few) = crumbs(bench, (32, 32, 32)), crumbs(bench, (13, 14, 18))
    ours, tenth, cat = bench.compare(many, few, f"cat {folder}/* > out/all")
    ratio, growth = ours.seconds / cat.seconds, ours.seconds / tenth.seconds
    return Result(f"{ratio:.2f}x the time; 10x the chunks, {growth:.1f}x the time", "2x; 13x",
                  ratio <= 2 and growth <= 13, ours, cat, "cat")


@row("A6", "netCDF tiles to deflated netCDF-4")
def join_netcdf(bench):
    ours, nccopy = bench.compare(f"muster array merge {write_tiles(bench)} -o out/T.nc",
                                 f"nccopy -k nc4 -d1 -s {whole_netcdf(bench)} out/T.nc")
    gain = nccopy.seconds / ours.seconds
    return Result(f"{gain:.1f}x faster, {ours.output_bytes / nccopy.output_bytes:.2f}x the size", "3x", gain >= 3,
                  ours, nccopy, "nccopy")
