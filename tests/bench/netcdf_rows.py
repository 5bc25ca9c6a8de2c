"""The benchmark's rows for extraction, tiny pieces and netCDF."""

import pathlib
import shlex
import shutil
import sys

import h5py
import netCDF4
import numpy as np

from array_rows import CORNERS, GRID, PIECE, SIDE, field
from harness import Result, cpu_time, row, tenfold_in_64m
from ocean import CHUNKS_OPTION, ocean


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


def beside_ncks(bench, regions, target):
    merged = merged_field(bench)
    deflated = bench.workload("deflated", f"nccopy -k nc4 -d1 -s {whole_netcdf(bench)} deflated/T.nc")
    pairs = []
    for region in regions:
        cuts = " ".join(f"-d {axis},{first},{end - 1}" for axis, (first, end) in zip("zyx", region))
        subscripts = ",".join(f"{first}:{end}" for first, end in region)
        pairs.append(bench.compare(f"muster array extract {merged}/T.mar -v 'T[{subscripts}]' -o out/T.npy",
                                   f"ncks -6 -v T {cuts} {deflated}/T.nc out/T.nc"))
    gains = [ncks.seconds / ours.seconds for ours, ncks in pairs]
    return Result(", ".join(f"{gain:.1f}x" for gain in gains) + " faster", f"{target}x", min(gains) >= target,
                  *pairs[gains.index(min(gains))], "ncks")


@row("A3", "extract a box of 64³")
def extract_box(bench):
    return beside_ncks(bench, [[(100, 164), (200, 264), (300, 364)]], 18)


@row("A4", "extract a plane along z, y, x")
def extract_planes(bench):
    planes = [[(200, 201) if axis == cut else (0, SIDE) for axis in range(3)] for cut in range(3)]
    return beside_ncks(bench, planes, 25)


@row("A9", "find the one NaN in field")
def find_nan(bench):
    def write(folder):
        for rank in range(len(CORNERS)):
            (folder / f"T.{rank}.bin").symlink_to(bench.folder / field(bench) / f"T.{rank}.bin")
        values = np.fromfile(folder / "T.45.bin", "<f4")
        values[-5] = np.nan
        (folder / "T.45.bin").unlink()
        values.tofile(folder / "T.45.bin")
    pieces = bench.workload("blown-pieces", write)
    blown = bench.workload("blown", f"muster array merge {pieces} {GRID} -o blown/T.mar")
    search = f"muster array find {blown}/T.mar --where nan --columns index,rank --no-header"
    assert bench.shell(search).split() == ["383,511,251", "45"]
    extract = f"muster array extract {blown}/T.mar -v 'T[100:164,200:264,300:364]' -o out/T.npy"
    ours, box = bench.compare(search, extract)
    ratio = ours.seconds / box.seconds
    return Result(f"{ratio:.2f}x the time", "3x", ratio <= 3, ours, box, "A3")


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
    return Result(f"{ratio:.2f}x the time; 10x the chunks, {growth:.1f}x the time", "1.6x; 13x",
                  ratio <= 1.6 and growth <= 13, ours, cat, "cat")


@row("A6", "netCDF tiles to deflated netCDF-4")
def join_netcdf(bench):
    ours, nccopy = bench.compare(f"muster array merge {write_tiles(bench)} -o out/T.nc",
                                 f"nccopy -k nc4 -d1 -s {whole_netcdf(bench)} out/T.nc")
    gain = nccopy.seconds / ours.seconds
    return Result(f"{gain:.1f}x faster, {ours.output_bytes / nccopy.output_bytes:.2f}x the size", "9x", gain >= 9,
                  ours, nccopy, "nccopy")


@row("A7", "join ocean to netCDF-4, by CPU time")
def join_ocean(bench):
    merge = f"muster array merge {ocean(bench)} -o out/ocean.nc"
    ours, again = bench.compare(merge, f"{merge} {CHUNKS_OPTION}", clock=cpu_time)
    gain = again.seconds / ours.seconds
    return Result(f"{gain:.1f}x less, {ours.output_bytes / again.output_bytes:.2f}x the size", "3x", gain >= 3,
                  ours, again, "with --chunks")


def daily_tiles(bench, side, variables, records, spread=0):
    """`side` squared netCDF-4 tiles of 8 x 8 cells, with a deflated chunk for each record. All are copies of one."""
    def write(folder):
        noise = np.random.default_rng(3)
        with netCDF4.Dataset(folder / "ocean.nc.0000", "w") as tile:
            tile.NumFilesInSet = np.int32(side * side)
            for axis, length in ("time", None), ("z", 1), ("y", 8), ("x", 8):
                tile.createDimension(axis, length)
            for axis in "yx":
                tile.createVariable(axis, "f8", (axis,)).domain_decomposition = np.int32([1, 8 * side, 1, 8])
            fields = [tile.createVariable(f"v{number}", "f4", ("time", "z", "y", "x"), zlib=True)
                      for number in range(variables)]
            for number, variable in enumerate(fields):
                variable[:] = number + spread * noise.standard_normal((records, 1, 8, 8))
        for rank in range(1, side * side):
            with h5py.File(shutil.copy(folder / "ocean.nc.0000", folder / f"ocean.nc.{rank:04}"), "r+") as tile:
                for axis, place in zip("yx", divmod(rank, side)):
                    span = np.int32([1, 8 * side, 8 * place + 1, 8 * place + 8])
                    tile[axis].attrs.modify("domain_decomposition", span)
    return bench.workload(f"daily-{side}-{variables}-{records}-{spread}", write)


def beside_pasting(bench, folder):
    script = shlex.join([sys.executable, str(pathlib.Path(__file__).parent / "baselines" / "netcdf_paste.py")])
    ours, python = bench.compare(f"muster array merge {folder} -o out/ocean.nc", f"{script} out/ocean.nc {folder}/*")
    gain = python.seconds / ours.seconds
    return Result(f"{gain:.1f}x faster", "3x", gain >= 3, ours, python, "Python")


@row("A11", "join 64 netCDF-4 tiles of 20 constant fields and 730 records")
def join_daily_tiles(bench):
    return beside_pasting(bench, daily_tiles(bench, 8, 20, 730))


@row("A12", "a point's time series from 1,024 such tiles, in xarray")
def point_series(bench):
    python = pathlib.Path(__file__).parents[2] / "build/conda/python/bin/python"
    if not python.exists():
        return Result("conda-forge's Python is not set up", "", None)
    script = shlex.join([str(python), "-B", str(pathlib.Path(__file__).parent / "baselines" / "point_series.py")])
    folder = daily_tiles(bench, 32, 20, 730)
    ours, theirs = bench.compare(*(f"{script} {way} {folder}" for way in ("muster", "open_mfdataset")))
    gain = theirs.seconds / ours.seconds
    return Result(f"{gain:.1f}x faster", "10x", gain >= 10, ours, theirs, "open_mfdataset")


def tenfold_merge(bench, large, small):
    lines = [f"muster array merge {path} --memory 64M -o out/all.mar" for path in (large, small)]
    return tenfold_in_64m(bench, *lines)


@row("S20", "join 10x the records of 64 tiles")
def more_records(bench):
    return tenfold_merge(bench, *(daily_tiles(bench, 8, 20, records, 0.01) for records in (730, 73)))


@row("S21", "join 10x the variables of 64 tiles, 1,000 in all")
def more_variables(bench):
    return tenfold_merge(bench, *(daily_tiles(bench, 8, variables, 4) for variables in (1000, 100)))


def ramps(bench, steps, chunk):
    """One netCDF-4 file, whose deflated chunks span all its steps."""
    def write(folder):
        with netCDF4.Dataset(folder / "T.nc", "w") as file:
            for axis, length in ("time", None), ("y", 256), ("x", 256):
                file.createDimension(axis, length)
            variable = file.createVariable("T", "f4", ("time", "y", "x"), zlib=True, complevel=1,
                                           chunksizes=(steps, chunk, chunk))
            variable[:] = np.broadcast_to(np.arange(256, dtype="f4"), (steps, 256, 256))
    return bench.workload(f"ramps-{steps}-{chunk}", write) + "/T.nc"


@row("S22", "chunks that span 10x the steps, 256 MB in all")
def longer_chunks(bench):
    return tenfold_merge(bench, ramps(bench, 1000, 16), ramps(bench, 100, 16))


@row("S23", "one chunk of 10x the size, 256 MB")
def larger_chunk(bench):
    return tenfold_merge(bench, ramps(bench, 1000, 256), ramps(bench, 100, 256))


@row("S24", "as A11, of noise")
def join_noisy_tiles(bench):
    return beside_pasting(bench, daily_tiles(bench, 8, 20, 730, 0.01))
