"""A small model run with all that makes a mean hard: a mask, packing, a staggered grid and steps of uneven length."""

import netCDF4
import numpy as np

UNITS = "days since 1991-11-01"
LAT, LON = np.arange(-50.0, 51, 20), np.arange(0.0, 360, 45)


def month_edges(calendar, months):
    """Each month has two steps, the first of ten days."""
    first = netCDF4.num2date(0, UNITS, calendar)
    dates = [first.replace(year=1991 + (10 + month) // 12, month=(10 + month) % 12 + 1, day=day)
             for month in range(months + 1) for day in (1, 11)]
    return np.float64(netCDF4.date2num(dates[:-1], UNITS, calendar))


def write_run(path, calendar="noleap", months=26):
    noise = np.random.default_rng(5)
    edges = month_edges(calendar, months)
    with netCDF4.Dataset(path, "w") as file:
        def add(name, axes, values, dtype="f8", fill=None, **attributes):
            variable = file.createVariable(name, dtype, axes, fill_value=fill)
            variable.setncatts(attributes)
            variable[:] = values

        for axis, length in dict(time=None, nv=2, z=3, yt=6, xt=8, yu=5, xu=8).items():
            file.createDimension(axis, length)
        add("time", ["time"], (edges[:-1] + edges[1:]) / 2, units=UNITS, calendar=calendar, bounds="time_bnds")
        add("time_bnds", ["time", "nv"], np.stack([edges[:-1], edges[1:]], 1))
        add("z", ["z"], [5, 20, 80], units="m", axis="Z")
        add("yt", ["yt"], LAT, units="degrees_north", bounds="yt_bnds")
        add("yt_bnds", ["yt", "nv"], LAT[:, None] + [-10, 10])
        add("xt", ["xt"], LON, units="degrees_east")
        add("yu", ["yu"], LAT[:-1] + 10, units="degrees_north")
        add("xu", ["xu"], LON + 22.5, units="degrees_east")
        add("dz", ["z"], [10, 20, 100], units="m")
        add("area_t", ["yt", "xt"], 1 + noise.random((6, 8)), units="m2")
        add("area_u", ["xu", "yu"], 1 + noise.random((8, 5)), units="m2")

        def field(*shape):
            """Without values at one place always, and at others now and then."""
            shape = len(edges) - 1, *shape
            mask = noise.random(shape) < 0.2
            mask[..., 1, 2] = True
            return np.ma.array(10 + 5 * noise.standard_normal(shape), mask=mask)

        add("temp", ["time", "z", "yt", "xt"], field(3, 6, 8), "f4", 1e20, units="K", cell_methods="time: mean",
            cell_measures="area: area_t")
        add("sst", ["time", "yt", "xt"], field(6, 8), "i2", -32767, scale_factor=0.01, add_offset=10.0)
        add("u", ["time", "z", "yu", "xu"], field(3, 5, 8), "f8", -999)
