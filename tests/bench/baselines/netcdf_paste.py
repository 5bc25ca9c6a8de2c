"""The quickest plain way to join FMS tiles that fit in memory: gather each variable in NumPy, and write it once."""

import sys

import netCDF4
import numpy as np

output, *paths = sys.argv[1:]
lengths, arrays = {}, {}
for path in paths:
    with netCDF4.Dataset(path) as tile:
        tile.set_auto_maskandscale(False)
        cuts = {}
        for name, axis in tile.dimensions.items():
            place = getattr(tile.variables.get(name), "domain_decomposition", (1, len(axis)) * 2)
            lengths[name], cuts[name] = place[1], slice(place[2] - 1, place[3])
        for name, variable in tile.variables.items():
            axes = variable.dimensions
            if name not in arrays:
                arrays[name] = axes, np.empty([lengths[axis] for axis in axes], variable.dtype)
            arrays[name][1][tuple(cuts[axis] for axis in axes)] = variable[:]
with netCDF4.Dataset(output, "w") as whole:
    for name, length in lengths.items():
        whole.createDimension(name, length)
    for name, (axes, values) in arrays.items():
        whole.createVariable(name, values.dtype, axes, zlib=True, complevel=1)[:] = values
