"""Runs under a Python that has zarr 3, and prints JSON.

read STORE...      what zarr-python and xarray find in muster's stores, with arrays in .npy files
write              makes stores for muster to read
change             changes stores that muster wrote
generate COUNT     makes seeded stores; prints what muster cannot carry of each, and their contents
kinds              makes a store of each version with every codec and type, and saves their arrays
datasets           makes stores of each version through xarray, and some of NumPy's times
same A B...        fails unless xarray finds the same in the stores of each pair
contents STORE...  all that zarr-python finds in them
"""

import json
import sys
import warnings

import numpy as np
import zarr
import zarr_stores
from zarr.codecs import BloscCodec, BytesCodec, Crc32cCodec, GzipCodec, ZstdCodec


def read(store):
    import xarray
    root = zarr.open_group(store, mode="r", use_consolidated=True)
    nodes = dict(root.members(max_depth=None))
    assert set(nodes) == set(dict(zarr.open_group(store, mode="r", use_consolidated=False).members(max_depth=None)))
    report = {"": {"attributes": dict(root.attrs)}}
    for number, (path, node) in enumerate(nodes.items()):
        entry = report[path] = {"attributes": dict(node.attrs)}
        if isinstance(node, zarr.Array):
            values = np.asarray(node[...])
            entry.update(axes=node.metadata.dimension_names, chunks=node.chunks, shards=node.shards)
            if values.dtype.kind in "TU":
                entry["values"] = values.tolist()
            else:
                entry["file"] = f"{store}.{number}.npy"
                np.save(entry["file"], values)
    data = xarray.open_zarr(store, chunks=None).load()
    report[""]["masked"] = {name: int(array.isnull().sum()) for name, array in data.items()}
    report[""]["coordinates"] = {name: str(array.values[0]) for name, array in data.coords.items()}
    return report


def write():
    import xarray
    values = np.load("values.npy")
    root = zarr.create_group("theirs.zarr", attributes={"long": "a" * 5000, "nested": {"a": [1]}, "nan": np.nan})
    root.create_group("inner", attributes={"sizes": [1, 2.5]})
    settings = {"plain": {}, "inner/sharded": dict(chunks=(8, 16, 32), shards=(16, 32, 64)),
                "first": dict(chunks=(8, 16, 32), shards={"shape": (16, 32, 64), "index_location": "start"}),
                "checked": dict(compressors=[ZstdCodec(), Crc32cCodec()], serializer=BytesCodec(endian="big")),
                "blosc": dict(chunks=values.shape, compressors=BloscCodec(shuffle="shuffle", blocksize=50000)),
                "lz4": dict(compressors=BloscCodec(cname="lz4", shuffle="bitshuffle")),
                "gzip": dict(compressors=GzipCodec()),
                "dotted": dict(chunks=(7, 33, 50), compressors=None,
                               chunk_key_encoding={"name": "v2", "separator": "."})}
    for name, options in settings.items():
        root.create_array(name, data=values, **options)
    root.create_array("sparse", shape=(9,), chunks=(2,), shards=(4,), dtype="i2", fill_value=7)[2:4] = 1
    root.create_array("words", shape=(3,), chunks=(2,), dtype=str)[:] = ["a", "", "längst"]
    xarray.Dataset({"T": (("x",), [1.5, np.nan])}).to_zarr("xarray.zarr", encoding={"T": {"_FillValue": -9.0}})
    zarr.create_array("alone.zarr", data=np.arange(3))


def change():
    import xarray
    xarray.open_zarr("rewritten.zarr", chunks=None).to_zarr("copied.zarr")
    xarray.open_zarr("rewritten.zarr", chunks=None).isel(T_dim0=slice(1024, None)).to_zarr("cut.zarr")
    array = zarr.open_array("rewritten.zarr/T")
    array[...] = array[...]
    zarr.open_array("appended.zarr/T").append(np.repeat([0.0, 5.0], 1024))
    zarr.open_array("emptied.zarr/T")[:1024] = 0


warnings.simplefilter("ignore")
if sys.argv[1] == "read":
    print(json.dumps([read(store) for store in sys.argv[2:]]))
elif sys.argv[1] == "contents":
    print(json.dumps([zarr_stores.contents(store) for store in sys.argv[2:]]))
elif sys.argv[1] == "generate":
    troubles = zarr_stores.generate(int(sys.argv[2]))
    print(json.dumps([troubles, {store: zarr_stores.contents(store) for store in troubles if not troubles[store]}]))
elif sys.argv[1] in ("kinds", "datasets", "same"):
    import zarr_kinds
    if sys.argv[1] == "same":
        for pair in zip(sys.argv[2::2], sys.argv[3::2]):
            (zarr_kinds.same_times if pair[0].startswith("times") else zarr_kinds.same_to_xarray)(*pair)
    else:
        {"kinds": zarr_kinds.write_kinds, "datasets": zarr_kinds.write_datasets}[sys.argv[1]]()
else:
    {"write": write, "change": change}[sys.argv[1]]()
