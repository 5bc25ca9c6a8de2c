"""Stores of both versions with each codec and type, as zarr-python and xarray write them."""

import numcodecs
import numpy as np
import xarray
import zarr
from zarr.codecs import BytesCodec, TransposeCodec, ZstdCodec
from zarr.codecs import numcodecs as wrapped

RNG = np.random.default_rng(0)
REALS = RNG.normal(280, 20, (5, 6, 7))
INTEGERS = RNG.integers(-99, 99, REALS.shape)
TEXTS = np.array(["", "a", "längst", "🌊 x"])[INTEGERS % 4]
FILTERS = {"delta": ("Delta", dict(dtype="<i4", astype="<i2"), INTEGERS.astype("i4")),
           "wrapping": ("Delta", dict(dtype="u1"), INTEGERS.astype("u1")),
           "summed": ("Delta", dict(dtype="<f4"), REALS.astype("f4")),
           "scaled": ("FixedScaleOffset", dict(offset=280, scale=7.3, dtype="<f4", astype="<i2"), REALS.astype("f4")),
           "narrowed": ("AsType", dict(encode_dtype="<f4", decode_dtype="<f8"), REALS),
           "quantized": ("Quantize", dict(digits=1, dtype="<f8"), REALS),
           "rounded": ("BitRound", dict(keepbits=7), REALS),
           "packed": ("PackBits", {}, INTEGERS > 0)}
COMPRESSORS = {"Zlib": {}, "GZip": {}, "Zstd": {}, "Blosc": dict(cname="zlib"), "Shuffle": dict(elementsize=8),
               "CRC32": {}, "CRC32C": {}, "Adler32": {}}


def add_common(root, codecs):
    def add(name, data, **options):
        root.create_array(name, data=data, chunks=(2, 4, 3), **options)
    for name, (codec, settings, data) in FILTERS.items():
        add(name, data, filters=[getattr(codecs, codec)(**settings)])
    for codec, settings in COMPRESSORS.items():
        add(codec, REALS, compressors=getattr(codecs, codec)(**settings))
    for code in "? i1 >i2 >u8 >f4 f2 >c16 S3".split():
        add("type" + code.strip("?>"), INTEGERS.astype(code))
    for name, code in ("utf32", "<U7"), ("utf32big", ">U6"), ("utf8", "T"):
        add(name, TEXTS.astype(code))
    root.create_array("one", data=np.array(2.5))
    root.create_array("none", shape=(0, 2), dtype="i4")
    root.create_array("sparse", shape=(9,), chunks=(2,), dtype="f4", fill_value=np.inf)[2:4] = 1
    return add


def write_kinds():
    """Saves what zarr-python reads of each array."""
    two, three = (zarr.create_group(f"{version}.zarr", zarr_format=version) for version in (2, 3))
    add = add_common(two, numcodecs)
    add("fortran", REALS, order="F")
    add("fortran_texts", TEXTS, order="F")
    add("inner/nested", REALS, chunk_key_encoding={"name": "v2", "separator": "/"}, compressors=None)
    add("chained", INTEGERS.astype(">i4"), order="F", filters=[numcodecs.Delta(">i4"), numcodecs.Shuffle(4)])
    two.create_array("unfilled", shape=(4,), chunks=(2,), dtype="i2", fill_value=None)[:2] = 3
    add = add_common(three, wrapped)
    add("turned", REALS, filters=[TransposeCodec(order=(1, 2, 0))])
    add("twice", REALS, filters=[TransposeCodec(order=(1, 2, 0)), TransposeCodec(order=(0, 2, 1))], shards=(4, 4, 6))
    add("turned_texts", TEXTS.astype("T"), filters=[TransposeCodec(order=(2, 0, 1))])
    add("chained", INTEGERS, filters=[wrapped.Delta(dtype="<i8", astype="<i2")], serializer=BytesCodec(endian="big"),
        compressors=[wrapped.Shuffle(elementsize=2), ZstdCodec()])
    for version, root in (2, two), (3, three):
        arrays = {path: np.asarray(node[...]) for path, node in root.members(max_depth=None)
                  if isinstance(node, zarr.Array)}
        np.savez(f"{version}.npz", **{path: np.array(array.tolist()) if array.dtype.kind == "T" else array
                                      for path, array in arrays.items()})


def dataset():
    days = np.array(["2000-01-01", "2000-01-02", "2000-03-01"], "M8[s]")
    field = np.where(INTEGERS[:3, 0, :2] % 3 == 0, np.nan, REALS[:3, 0, :2].round())
    data = xarray.Dataset(
        {"T": (("time", "station"), field, {"units": "K"}), "packed": (("time", "station"), field),
         "across": (("station", "time"), field.T), "count": ("time", [0, 1, 2]), "wet": ("station", [True, False]),
         "code": ("station", [b"a", b"bc"]), "note": ("station", np.array(["", "é"], object)),
         "lag": ("station", np.array([1, 2], "m8[h]"))},
        {"time": days, "station": ["Küste", "b"]}, {"title": "run"})
    data.packed.encoding = {"dtype": "i2", "scale_factor": 0.5, "_FillValue": -1}
    data.T.encoding = {"missing_value": np.nan, "chunks": (2, 1)}
    return data


def write_datasets():
    data = dataset()
    for version in 2, 3:
        data.to_zarr(f"{version}.zarr", zarr_format=version)
        xarray.DataTree.from_dict({"daily": data, "once": data.isel(time=[2])}).to_zarr(
            f"tree{version}.zarr", zarr_format=version)
        # Each counts from its own first time.
        data.drop_vars("across").isel(time=[0, 1] if version == 2 else [1, 2]).to_zarr(
            f"part{version}.zarr", zarr_format=version)
        times = zarr.create_group(f"times{version}.zarr", zarr_format=version)
        for unit in "Y M W D 10s ns".split():
            times.create_array("date" + unit, data=np.array([-13, 0, 30, "NaT"], f"M8[{unit}]"), chunks=(3,))
        times.create_array("length", data=np.array([-13, 0, 30, "NaT"], "m8[5m]"))


def same_to_xarray(first, second):
    """Also saves the second again, which fails if an attribute has the wrong type."""
    trees = [xarray.open_datatree(store, engine="zarr", chunks=None).load() for store in (first, second)]
    for tree in trees:
        for node in tree.subtree:
            for owner in node, *node.variables.values():
                owner.attrs = {key: value for key, value in owner.attrs.items() if not key.startswith("muster_")}
    xarray.testing.assert_identical(*trees)
    trees[1].to_zarr(zarr.storage.MemoryStore())


def same_times(first, second):
    for name, array in zarr.open_group(first).arrays():
        found = zarr.open_array(f"{second}/{name}")
        decoded = xarray.decode_cf(xarray.Dataset({name: ("x", found[...], dict(found.attrs))}), decode_timedelta=True)
        np.testing.assert_array_equal(decoded[name].values, array[...])
