"""Reads one cell of v7 at all times from a square of tiles: point_series.py muster|open_mfdataset FOLDER."""

import math
import pathlib
import sys

import xarray

paths = sorted(pathlib.Path(sys.argv[2]).iterdir())
side = math.isqrt(len(paths))
if sys.argv[1] == "muster":
    dataset = xarray.open_dataset(paths, engine="muster")
else:
    # With the options that xarray's manual gives for speed.
    dataset = xarray.open_mfdataset([paths[at:at + side] for at in range(0, len(paths), side)], engine="netcdf4",
                                    combine="nested", concat_dim=["y", "x"], data_vars="minimal", coords="minimal",
                                    compat="override", join="override", chunks=-1)
assert dataset["v7"].isel(z=0, y=70, x=50).values.tolist() == [7] * 730
