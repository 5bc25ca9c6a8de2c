"""The workload "ocean": a year of an ocean model's monthly means, as FMS writes them on 4 x 4 ranks."""

import itertools

import netCDF4
import numpy as np

LEVELS, ROWS, COLUMNS = 25, 300, 360
CHUNK = 1, 5, ROWS // 4, COLUMNS // 4
CHUNKS_OPTION = "--chunks " + ",".join(f"{axis}={length}" for axis, length in zip(("time", "z", "y", "x"), CHUNK))
DEEP = "temp", "salt", "u", "v"
SURFACE = "sst", "sss", "ssh", "mld", "taux", "tauy", "heat", "water"
FILL = np.float32(-1e20)
MONTH_ENDS = np.cumsum([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])


def define_axes(tile, row, column):
    tile.createDimension("time", None), tile.createDimension("nv", 2), tile.createDimension("z", LEVELS)
    tile.createVariable("z", "f8", ("z",))[:] = 10 * np.arange(LEVELS) ** 1.8
    for axis, whole, length, place in ("y", ROWS, CHUNK[2], row), ("x", COLUMNS, CHUNK[3], column):
        tile.createDimension(axis, length)
        coordinate = tile.createVariable(axis, "f8", (axis,))
        coordinate.domain_decomposition = np.int32([1, whole, place * length + 1, (place + 1) * length])
        coordinate[:] = place * length + np.arange(length)
    time = tile.createVariable("time", "f8", ("time",))
    time.setncatts(dict(units="days since 1990-01-01", calendar="noleap", bounds="time_bounds"))
    time[:] = (MONTH_ENDS[:-1] + MONTH_ENDS[1:]) / 2
    tile.createVariable("time_bounds", "f8", ("time", "nv"))[:] = np.stack([MONTH_ENDS[:-1], MONTH_ENDS[1:]], 1)


def write_tile(path, row, column, noise):
    """Smooth fields with noise. A quarter of the surface is land, and more further down."""
    with netCDF4.Dataset(path, "w") as tile:
        tile.NumFilesInSet = np.int32(16)
        define_axes(tile, row, column)
        month = np.arange(12, dtype="f4")[:, None, None, None]
        z = np.arange(LEVELS, dtype="f4")[:, None, None] / LEVELS
        y = (2 * np.pi / ROWS * tile["y"][:].data[:, None]).astype("f4")
        x = (2 * np.pi / COLUMNS * tile["x"][:].data).astype("f4")
        is_land = np.sin(2 * x) * np.cos(1.5 * y) > 0.4 - 0.3 * z
        for number, name in enumerate(DEEP + SURFACE):
            levels = LEVELS if name in DEEP else 1
            smooth = 15 + 10 * np.sin(3 * x + number) * np.cos(2 * y) - 8 * z[:levels] + np.sin(month / 2 + y)
            values = np.where(is_land[:levels], FILL, smooth + 0.01 * noise.standard_normal(smooth.shape, "f4"))
            kept = [0, 1, 2, 3] if name in DEEP else [0, 2, 3]
            variable = tile.createVariable(name, "f4", [("time", "z", "y", "x")[axis] for axis in kept], zlib=True,
                                           complevel=5, chunksizes=[CHUNK[axis] for axis in kept], fill_value=FILL)
            variable.cell_methods = "time: mean"
            variable[:] = values if name in DEEP else values[:, 0]


def ocean(bench):
    """The folder of its tiles."""
    def write(folder):
        noise = np.random.default_rng(4)
        for rank, (row, column) in enumerate(itertools.product(range(4), repeat=2)):
            write_tile(folder / f"ocean.nc.{rank:04}", row, column, noise)
    return bench.workload("ocean", write)
