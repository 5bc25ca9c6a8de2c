"""Writing netCDF files briefly, and reading them back with the netCDF library."""

import netCDF4
import numpy as np


def write(path, variables, unlimited=(), form="NETCDF3_64BIT_OFFSET", lengths=(), **attributes):
    """Each variable is its dimensions, its values and perhaps its attributes. Whole numbers get 32 bits."""
    def plain(value):
        return np.int32(value) if isinstance(value, (int, list)) else value

    path.parent.mkdir(exist_ok=True)
    with netCDF4.Dataset(path, "w", format=form) as file:
        for name, length in dict(lengths).items():
            file.createDimension(name, length)
        for name, (axes, values, *more) in variables.items():
            values = np.asarray(values)
            for axis, length in zip(axes.split(), values.shape):
                if axis not in file.dimensions:
                    file.createDimension(axis, None if axis in unlimited else length)
            own = {key: plain(value) for key, value in dict(*more).items()}
            variable = file.createVariable(name, values.dtype, axes.split(), fill_value=own.pop("_FillValue", None))
            variable[...] = values
            variable.setncatts(own)
        file.setncatts({key: plain(value) for key, value in attributes.items()})


def read(path, name):
    with netCDF4.Dataset(path) as file:
        file.set_auto_maskandscale(False)
        return np.asarray(file[name][...])


def attributes(path, name=None):
    with netCDF4.Dataset(path) as file:
        owner = file[name] if name else file
        return {key: np.asarray(owner.getncattr(key)).tolist() for key in owner.ncattrs()}


def contents(path):
    """All of a file without groups, in a form that can be compared."""
    with netCDF4.Dataset(path) as file:
        dimensions = {name: (len(axis), axis.isunlimited()) for name, axis in file.dimensions.items()}
        axes = {name: variable.dimensions for name, variable in file.variables.items()}
    return dimensions, attributes(path), {
        name: (axes[name], read(path, name).dtype, read(path, name).tolist(), attributes(path, name)) for name in axes}
