"""Runs under a Python that has zarr 3: `zarr_peer.py read STORE...` prints what it finds as JSON, with arrays in .npy
files; `zarr_peer.py write` makes stores for muster to read."""

import json
import sys
import warnings

import numpy as np
import xarray
import zarr
from zarr.codecs import BloscCodec, BytesCodec, Crc32cCodec, GzipCodec, ZstdCodec


def read(store):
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
    values = np.load("values.npy")
    root = zarr.create_group("theirs.zarr", attributes={"long": "a" * 5000, "nested": {"a": [1]}, "nan": np.nan})
    root.create_group("inner", attributes={"sizes": [1, 2.5]})
    settings = {"plain": {}, "inner/sharded": dict(chunks=(8, 16, 32), shards=(16, 32, 64)),
                "first": dict(chunks=(8, 16, 32), shards={"shape": (16, 32, 64), "index_location": "start"}),
                "checked": dict(compressors=[ZstdCodec(), Crc32cCodec()], serializer=BytesCodec(endian="big")),
                "blosc": dict(chunks=values.shape, compressors=BloscCodec(shuffle="shuffle", blocksize=50000)),
                "dotted": dict(chunks=(7, 33, 50), compressors=None,
                               chunk_key_encoding={"name": "v2", "separator": "."})}
    for name, options in settings.items():
        root.create_array(name, data=values, **options)
    root.create_array("sparse", shape=(9,), chunks=(2,), shards=(4,), dtype="i2", fill_value=7)[2:4] = 1
    root.create_array("words", shape=(3,), chunks=(2,), dtype=str)[:] = ["a", "", "längst"]
    xarray.Dataset({"T": (("x",), [1.5, np.nan])}).to_zarr("xarray.zarr", encoding={"T": {"_FillValue": -9.0}})
    zarr.create_array("alone.zarr", data=np.arange(3))
    zarr.create_array("gzip.zarr", data=np.arange(3), compressors=GzipCodec())
    zarr.create_group("two.zarr", zarr_format=2).create_array("a", data=np.arange(3))


warnings.simplefilter("ignore")
if sys.argv[1] == "read":
    print(json.dumps([read(store) for store in sys.argv[2:]]))
else:
    write()
