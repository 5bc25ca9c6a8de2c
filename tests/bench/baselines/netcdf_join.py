"""The usual way to join FMS tiles without their own tool: paste each one's variables into whole ones."""

import sys

import netCDF4

output, *paths = sys.argv[1:]
with netCDF4.Dataset(output, "w") as whole:
    for path in paths:
        with netCDF4.Dataset(path) as tile:
            tile.set_auto_maskandscale(False)
            cuts = {}
            for name, axis in tile.dimensions.items():
                _, size, first, last = getattr(tile.variables.get(name), "domain_decomposition", (1, len(axis)) * 2)
                cuts[name] = slice(first - 1, last)
                if name not in whole.dimensions:
                    whole.createDimension(name, size)
            for name, variable in tile.variables.items():
                if name not in whole.variables:
                    whole.createVariable(name, variable.dtype, variable.dimensions, zlib=True, complevel=1)
                whole[name][tuple(cuts[axis] for axis in variable.dimensions)] = variable[:]
