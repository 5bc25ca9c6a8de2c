"""All that h5py and netCDF4 find in a file, as flat dictionaries that can be compared. Byte order is left out."""

import h5py
import netCDF4
import numpy as np
from h5py import h5d, h5o, h5t

SCALE_BOOKKEEPING = {"DIMENSION_LIST", "REFERENCE_LIST", "DIMENSION_LABELS"}


def plain(value):
    """Nested lists of Python's values, in which NaN equals itself."""
    if isinstance(value, (h5py.Empty, h5py.Reference)):
        return type(value).__name__
    if isinstance(value, (np.ndarray, np.generic)):
        return plain(value.tolist()) if value.dtype != np.longdouble else repr(value)
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    return repr(value)


def hdf5_type(kind):
    family = kind.get_class()
    facts = [family, kind.get_size()]
    if family == h5t.STRING:
        facts += [kind.is_variable_str(), kind.get_cset(), kind.get_strpad()]
    elif family == h5t.COMPOUND:
        facts += [(kind.get_member_name(i), kind.get_member_offset(i), hdf5_type(kind.get_member_type(i)))
                  for i in range(kind.get_nmembers())]
    elif family == h5t.ARRAY:
        facts += [kind.get_array_dims(), hdf5_type(kind.get_super())]
    elif family == h5t.ENUM:
        facts += [hdf5_type(kind.get_super()), h5py.check_enum_dtype(kind.dtype)]
    elif family == h5t.INTEGER:
        facts += [kind.get_sign()]
    return facts


def hdf5_contents(path):
    found, names, named_types = {}, {}, {}

    def add_type(key, kind):
        found[key, "type"] = hdf5_type(kind)
        if kind.committed():
            named_types[key] = h5o.get_info(kind).addr

    def add_dataset(name, dataset):
        add_type(name, dataset.id.get_type())
        found[name, "shape"] = dataset.shape, dataset.maxshape
        found[name, "values"] = plain(dataset[()])
        # h5py crashes on the fill value of strings that have none.
        has_fill = dataset.id.get_create_plist().fill_value_defined() == h5d.FILL_VALUE_USER_DEFINED
        if has_fill or dataset.dtype.kind in "iufc":
            found[name, "fill"] = plain(dataset.fillvalue)
        for axis, dimension in enumerate(dataset.dims if dataset.shape else ()):
            if dimension.label:
                found[name, "label", axis] = dimension.label
            found[name, "scales", axis] = [(key, plain(scale[()]), h5py.h5ds.is_attached(dataset.id, scale.id, axis))
                                           for key, scale in dimension.items()]

    def add(name, item, above):
        address = h5o.get_info(item.id).addr
        names.setdefault(address, []).append(name)
        found[name, "kind"] = type(item).__name__, file.id.get_comment(name.encode())
        for key in set(item.attrs) - SCALE_BOOKKEEPING:
            attribute = item.attrs.get_id(key)
            add_type((name, key), attribute.get_type())
            found[(name, key), "values"] = attribute.shape, plain(item.attrs[key])
        if isinstance(item, h5py.Dataset):
            add_dataset(name, item)
        elif isinstance(item, h5py.Datatype):
            add_type(name, item.id)
        elif address not in above:
            for key in item:
                link, inner = item.get(key, getlink=True), name.rstrip("/") + "/" + key
                if isinstance(link, h5py.HardLink):
                    add(inner, item[key], above | {address})
                else:
                    found[inner, "link"] = getattr(link, "filename", None), link.path

    with h5py.File(path) as file:
        add("/", file["/"], set())
        size = file.userblock_size
    found["user block"] = path.read_bytes()[:size]
    found.update({(name, "other names"): sorted(paths) for paths in names.values() for name in paths})
    found.update({(key, "type name"): sorted(names[address]) for key, address in named_types.items()})
    return found


def netcdf_type(kind):
    if isinstance(kind, np.dtype):
        return kind.newbyteorder("<").str
    return type(kind).__name__, kind.name, str(kind.dtype), getattr(kind, "enum_dict", None)


def netcdf_contents(path):
    found = {}

    def add_attributes(name, item, stored):
        for key in item.ncattrs():
            value = item.getncattr(key)
            found[name, "attribute", key] = np.asarray(value).dtype.str.strip("<>0123456789"), plain(value)
            if not isinstance(value, (str, list)):
                found[name, "attribute size", key] = np.asarray(value).dtype.itemsize
            elif stored is not None and stored.attrs.get_id(key).get_type().is_variable_str():
                found[name, "NC_STRING", key] = True

    def add(group, stored):
        add_attributes(group.path, group, stored)
        found[group.path, "group"] = True
        for name, dimension in group.dimensions.items():
            found[group.path, "dimension", name] = len(dimension), dimension.isunlimited()
        for name, kind in (group.enumtypes | group.cmptypes | group.vltypes).items():
            found[group.path, "type", name] = netcdf_type(kind)
        for name, variable in group.variables.items():
            key = group.path.rstrip("/") + "/" + name
            found[key, "type"] = netcdf_type(variable.datatype)
            found[key, "dimensions"] = [(axis.group().path, axis.name) for axis in variable.get_dims()]
            found[key, "values"] = variable.shape, plain(np.asarray(variable[...]))
            dataset = None if stored is None else stored.get("_nc4_non_coord_" + name, stored.get(name))
            add_attributes(key, variable, dataset)
        for name, inner in group.groups.items():
            add(inner, None if stored is None else stored[name])

    with netCDF4.Dataset(path) as file:
        file.set_auto_maskandscale(False)
        file.set_auto_chartostring(False)
        if file.disk_format != "HDF5":
            add(file, None)
        else:
            # netCDF4 shows both kinds of text attribute alike.
            with h5py.File(path) as stored:
                add(file, stored)
    return found


def contents(path):
    return hdf5_contents(path) if path.suffix == ".h5" else netcdf_contents(path)
