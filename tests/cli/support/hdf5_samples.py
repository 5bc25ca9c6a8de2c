"""Seeded HDF5 and netCDF files, put together from every kind of object.

Each kind is a function that adds its objects, named after `name`, to a group. It returns nothing if muster carries
them, and otherwise words that a note must have.
"""

import h5py
import netCDF4
import numpy as np
from h5py import h5a, h5d, h5s, h5t

NUMBERS = ["i1", "u1", "i2", ">u2", "i4", "u4", ">i8", "u8", "f4", ">f8"]
KINDS = {"sea": 0, "land": 1, "sea ice": -7}
HDF5, NETCDF, CLASSIC = [], [], []


def kind_of(*lists):
    return lambda function: [kinds.append(function) for kinds in lists] and function


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def any_shape(rng):
    return pick(rng, [(), (1,), (5,), (3, 4), (2, 1, 3), (0, 2)])


def values(rng, dtype, shape):
    dtype = np.dtype(dtype)
    found = np.zeros(shape, dtype)
    for field in dtype.names or ():
        found[field] = values(rng, dtype[field].base, found[field].shape)
    return found if dtype.names else np.asarray(rng.integers(0, 100, shape)).astype(dtype)


def both(group, name, data, **options):
    """As a dataset, and as an attribute of it and of the group."""
    dataset = group.create_dataset(name, data=data, **options)
    for owner in dataset, group:
        owner.attrs.create(name, data, **options)


def stored_as(group, name, kind, data):
    """The same with the very bytes of `data`, in a type that NumPy lacks."""
    space = h5s.create_simple(data.shape)
    dataset = h5d.create(group.id, name.encode(), kind, space)
    dataset.write(h5s.ALL, h5s.ALL, data, kind)
    h5a.create(dataset, name.encode(), kind, space).write(data, kind)


@kind_of(HDF5)
def numbers(group, name, rng):
    for i, dtype in enumerate(rng.choice(NUMBERS + ["?", "c8", ">c16"], 3)):
        both(group, f"{name}{i}", values(rng, dtype, any_shape(rng)))


@kind_of(HDF5)
def odd_reals(group, name, rng):
    both(group, name, values(rng, pick(rng, ["f2", np.longdouble]), (3,)))


@kind_of(HDF5)
def bitfields(group, name, rng):
    stored_as(group, name, h5t.STD_B16LE, values(rng, "u2", (3,)))


@kind_of(HDF5)
def enumerations(group, name, rng):
    dtype = h5py.enum_dtype(KINDS, pick(rng, ["i1", "i4", "i8"]))
    both(group, name, np.asarray(rng.choice(list(KINDS.values()), any_shape(rng)), dtype), dtype=dtype)


@kind_of(HDF5)
def compounds(group, name, rng):
    inner = np.dtype([("r", "f4"), ("i", "f4"), ("flag", "?")])
    members = [("id", ">i2"), ("at", "f8", (2, 3)), ("a name", "S3"), ("in", inner)]
    dtype = np.dtype(members, align=bool(rng.integers(2)))
    both(group, name, values(rng, dtype, any_shape(rng)))
    both(group, name + "z", values(rng, [("real", "f8"), ("imag", "f8")], (2,)))


@kind_of(HDF5)
def opaque_and_array_types(group, name, rng):
    both(group, name, np.frombuffer(b"ab\0cd\0" + rng.bytes(6), "V3"))
    group.create_dataset(name + "a", (2,), np.dtype(("i2", (3,))))[...] = values(rng, "i2", (2, 3))


@kind_of(HDF5)
def variable_strings(group, name, rng):
    for encoding in "ascii", "utf-8":
        texts = np.array(pick(rng, ["one", ["x"], ["", "a b "], [["a", "bc"], ["d", ""]]]), object)
        both(group, name + encoding, texts, dtype=h5py.string_dtype(encoding))
    group.attrs[name] = "Küste"


@kind_of(HDF5)
def fixed_strings(group, name, rng):
    for i, (padding, text) in enumerate([(h5t.STR_NULLPAD, b"a b"), (h5t.STR_NULLTERM, b"ab\0x"),
                                         (h5t.STR_NULLTERM, b"fully"), (h5t.STR_SPACEPAD, b"a b  ")]):
        kind = h5t.C_S1.copy()
        kind.set_size(5)
        kind.set_strpad(padding)
        kind.set_cset(pick(rng, [h5t.CSET_ASCII, h5t.CSET_UTF8]))
        stored_as(group, f"{name}{i}", kind, np.full(pick(rng, [(), (1,), (2, 2)]), text, "S5"))
    group.attrs[name] = np.bytes_(b"a\0b")


@kind_of(HDF5)
def null_dataspaces(group, name, rng):
    both(group, name, h5py.Empty(pick(rng, ["f4", "S4"])))


@kind_of(HDF5)
def fill_values(group, name, rng):
    for i, (dtype, fill) in enumerate([("f4", -999), ("i2", 7), ("f8", np.nan), (h5py.string_dtype(), "none")]):
        dataset = group.create_dataset(f"{name}{i}", (4,), dtype, fillvalue=fill, chunks=pick(rng, [None, (2,)]))
        if fill == "none":
            dataset[:] = "ab"  # libhdf5 cannot fill in strings in a file that is open for reading.
        else:
            dataset[:2] = 1
    group.create_dataset(name, data=[1., 2.], fillvalue=pick(rng, [None, 2, 5])).attrs["_FillValue"] = 2.


@kind_of(HDF5)
def maximum_shapes(group, name, rng):
    shape = pick(rng, [(3, 4), (0, 4)])
    group.create_dataset(name, data=values(rng, "i4", shape), maxshape=pick(rng, [(None, 4), (9, None), (None, None)]))


@kind_of(HDF5)
def dimension_scales(group, name, rng):
    dataset = group.create_dataset(name, data=values(rng, "f4", (3, 2)))
    for i, (axis, title) in enumerate([(0, "pressure in hPa"), (0, ""), (1, "x")]):
        home = pick(rng, [group, group.file])
        scale = home.create_dataset(f"{name}s{i}", data=values(rng, "f8", dataset.shape[axis]))
        scale.make_scale(title)
        if rng.random() < 0.8:
            dataset.dims[axis].attach_scale(scale)
    dataset.dims[rng.integers(2)].label = pick(rng, ["", name + "z"])


@kind_of(HDF5)
def groups_without_datasets(group, name, rng):
    group.create_group(f"{name}/empty/too")
    group.create_group(f"{name}/charge").attrs.update(value=-1.6e-19, shape=np.uint64([rng.integers(99)]))


@kind_of(HDF5)
def links(group, name, rng):
    group[f"{name}/z/T"] = values(rng, "f4", (3,))
    group[f"{name}/soft"] = h5py.SoftLink(pick(rng, ["z/T", "/nowhere"]))
    group[f"{name}/far"] = h5py.ExternalLink("other file.h5", "/a/b")
    group[f"{name}/{pick(rng, ['a', 'zz'])}/second"] = group[f"{name}/z/T"]
    group[f"{name}/{pick(rng, ['b', 'b/c', 'zzz'])}"] = group[f"{name}/z"]
    group[f"{name}/z/loop"] = group[name]


@kind_of(HDF5)
def named_types(group, name, rng):
    dtype = np.dtype(pick(rng, [[("a", "i4"), ("b", "f4")], h5py.enum_dtype({"no": 0, "yes": 99}, "u1"), "i2"]))
    group[name + "t"], group[name + "unused"] = dtype, np.dtype([("x", "f8")])
    both(group, name, np.zeros(2, dtype), dtype=group[name + "t"])


@kind_of(HDF5)
def comments(group, name, rng):
    group[name] = values(rng, "i4", ())
    group.id.set_comment(name.encode(), b"a remark")


@kind_of(HDF5)
def references(group, name, rng):
    if rng.integers(2):
        group.attrs[name] = group.ref
    else:
        group.create_dataset(name, (1,), h5py.ref_dtype)[0] = group.ref
    return name


@kind_of(HDF5)
def sequences(group, name, rng):
    dtype = pick(rng, [h5py.vlen_dtype("i4"), np.dtype([("text", h5py.string_dtype()), ("n", "i4")])])
    group.create_dataset(name, (2,), dtype)
    return name


@kind_of(HDF5)
def values_elsewhere(group, name, rng):
    group[name + "s"] = values(rng, "i8", (2,))
    layout = h5py.VirtualLayout((2,), "i8")
    layout[:] = h5py.VirtualSource(".", group[name + "s"].name, (2,))
    group.create_virtual_dataset(name, layout)
    return name


@kind_of(HDF5)
def attributes_of_a_type(group, name, rng):
    group[name] = np.dtype([("a", "i4")])
    group[name].attrs["version"] = rng.integers(9)
    return name


@kind_of(HDF5)
def reserved_names(group, name, rng):
    key = pick(rng, [f"{name}/x", f"muster_link_{name}"])
    group.attrs[key] = "soft\n/x"
    return key


def dimensions(group, name, *lengths):
    return tuple(group.createDimension(f"{name}d{i}", length).name for i, length in enumerate(lengths))


def variable(group, name, rng, dtype, axes, shape=None, **options):
    made = group.createVariable(name, dtype, axes, **options)
    made[...] = values(rng, made.dtype, made.shape if shape is None else shape)
    return made


def types_of(group):
    return ["i1", "i2", "i4", "f4", "f8"] + (["u1", "u8", "i8"] if group.data_model == "NETCDF4" else [])


@kind_of(NETCDF, CLASSIC)
def variables(group, name, rng):
    for i, dtype in enumerate(rng.choice(types_of(group), 3)):
        axes = dimensions(group, f"{name}{i}", *pick(rng, [(), (1,), (3, 4)]))
        made = variable(group, f"{name}{i}", rng, dtype, axes, fill_value=pick(rng, [None, 5]))
        for owner in made, group:
            owner.setncatts({name: values(rng, dtype, pick(rng, [0, 1, 3])), name + "t": pick(rng, ["", "m s-1"])})


@kind_of(NETCDF, CLASSIC)
def records(group, name, rng):
    variable(group, name, rng, "f4", ("time", *dimensions(group, name, 2)), (rng.integers(1, 4), 2))
    variable(group, name + "s", rng, "i2", ("time",), (3,))


@kind_of(NETCDF, CLASSIC)
def coordinates(group, name, rng):
    x, y = dimensions(group, name, 3, 3)
    variable(group, x, rng, "f8", (x,))
    variable(group, y, rng, "f8", pick(rng, [(x,), (y, x)]))
    variable(group, name, rng, "i4", (x, x))


@kind_of(NETCDF, CLASSIC)
def characters(group, name, rng):
    variable(group, name, rng, "S1", dimensions(group, name, 2, 4), fill_value=pick(rng, [None, b"?"]))


@kind_of(NETCDF, CLASSIC)
def unused_dimensions(group, name, rng):
    dimensions(group, name, rng.integers(1, 60))


@kind_of(NETCDF, CLASSIC)
def xarray_booleans(group, name, rng):
    made = group.createVariable(name, "i1", dimensions(group, name, 3))
    made[:] = rng.integers(0, 2, 3)
    made.setncattr("dtype", "bool")


@kind_of(NETCDF)
def strings(group, name, rng):
    made = group.createVariable(name, str, dimensions(group, name, 3), fill_value=pick(rng, [None, "none"]))
    made[0], made[1] = "çde", ""
    for owner in made, group:
        owner.setncattr_string(name, pick(rng, ["one", ["a", "", "bc"]]))


@kind_of(NETCDF)
def more_unlimited_dimensions(group, name, rng):
    first, second, _ = dimensions(group, name, None, None, None)
    variable(group, name, rng, "i4", (first, second), (2, 3))
    variable(group, name + "late", rng, "f4", (*dimensions(group, name + "f", 2), second), (2, 3))


@kind_of(NETCDF)
def records_further_in(group, name, rng):
    records(group, name, rng)
    variable(group, name + "late", rng, "f4", (name + "d0", "time"), (2, 3))


@kind_of(NETCDF)
def dimensions_of_groups(group, name, rng):
    outer = group.createGroup(name)
    outer.createDimension("x", 3)
    for key, length in ("same", 3), ("other", 2), ("shared", 0), ("unused", 4):
        inner = outer.createGroup(key)
        if length:
            inner.createDimension("x", length)
        if key != "unused":
            variable(inner, pick(rng, ["x", "v"]), rng, "f4", ("x",))
    own = outer.createGroup("own")
    own.createDimension("time", pick(rng, [None, 5]))
    variable(own, "time", rng, "f8", ("time",), (5,))


@kind_of(NETCDF)
def groups_without_variables(group, name, rng):
    group.createGroup(f"{name}/empty/too")
    group.createGroup(f"{name}/METADATA").granule = rng.integers(99)


@kind_of(NETCDF)
def user_types(group, name, rng):
    kind = group.createEnumType(pick(rng, ["i1", "i4"]), name + "e", KINDS | {name: 50})
    group.createVariable(name, kind, dimensions(group, name, 3), fill_value=pick(rng, [None, -7]))[:] = [1, 0, 1]
    inner = np.dtype([(name, "i2"), ("y", "f8")])
    group.createCompoundType(inner, name + "i")
    outer = group.createCompoundType(np.dtype([("in", inner), ("at", "f4", (2,))]), name + "o")
    variable(group, name + "c", rng, outer, (name + "d0",)).setncattr("first", values(rng, outer.dtype, 1))
    group.createCompoundType(np.dtype([(name, "u1")]), name + "unused")


@kind_of(NETCDF)
def ragged_types(group, name, rng):
    kind = group.createVLType("i4", name + "t")
    if rng.integers(2):
        group.createVariable(name, kind, dimensions(group, name, 1))[0] = np.int32([1, 2])
    return name


def add_objects(groups, kinds, rng):
    causes = [kind(pick(rng, groups), f"k{i}_", rng) for i, kind in enumerate(kinds)]
    return [cause for cause in causes if cause]


def write_hdf5(path, kinds, rng):
    with h5py.File(path, "w", libver=pick(rng, ["earliest", "latest"]), track_order=bool(rng.integers(2))) as file:
        return add_objects([file, file.create_group("g"), file.create_group("g/h é")], kinds, rng)


def write_netcdf(path, kinds, rng, form="NETCDF4"):
    with netCDF4.Dataset(path, "w", format=form) as file:
        file.createDimension("time", None)
        if rng.integers(2):
            file.set_fill_off()
        groups = [file, file.createGroup("g"), file.createGroup("g/h é")] if form == "NETCDF4" else [file]
        return add_objects(groups, kinds, rng)


def write_classic(path, kinds, rng):
    forms = ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4_CLASSIC"]
    return write_netcdf(path, kinds, rng, pick(rng, forms))
