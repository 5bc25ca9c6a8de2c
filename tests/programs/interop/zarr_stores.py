"""Seeded stores with every kind of object, made by zarr-python, and all that zarr-python finds in a store."""

import json
import pathlib
import random

import numpy as np
import zarr
from zarr.codecs import BloscCodec, BytesCodec, Crc32cCodec, GzipCodec, ZstdCodec
from zarr.codecs.numcodecs import BZ2

NAN = float("nan")
VALUES = [None, True, 0, -7, 2**63, 2**64, -10**30, 0.1, 1.0, -0.0, 1e300, 5e-324, NAN, -float("inf"), "", "K", "NaN",
          "Küste 🌊", "\"\\\n\x1b", "a\0b", "\0" + "1", "\udc80", '{"a":1}', [], {}, [1], [1, 2.5], [2**62 + 1, 0.5],
          [-1, 2**63], [True, False], [True, 1], ["a", "bc"], ["a", 1], [NAN, 1.0], [None], [[1, 0], [0, 1]]]
KEYS = ["units", "crs", "a b", "é", "", "a:b", "g/x", "g0/x", "/x", "http://example.org/a", "\0", "\ud800", "filename",
        "_FillValue", "missing_value", "muster_types", "muster_json_units", "muster_zarr_fill_value"]
FILLS = {"bool": [True], "i1": [-1], "i2": [7], "i4": [-999], "i8": [-2**63], "u1": [255], "u2": [1], "u4": [9],
         "u8": [2**64 - 1], "f2": [0.1, NAN], "f4": [1e20, NAN, -0.0], "f8": [NAN, float("inf"), -9.5],
         "c8": [1 - 2j], "c16": [complex(NAN, 1)], "S3": [b"ab"], "str": ["-", "a long way from here"]}
AXES = ["x", "y", "step", "g0", "a0", "a/b", "", None]


def any_value(rng, depth=0):
    if depth < 2 and rng.random() < 0.15:
        return {rng.choice(KEYS): any_value(rng, depth + 1) for _ in range(2)}
    return rng.choice(VALUES)


def any_attributes(rng):
    return {key: any_value(rng) for key in rng.sample(KEYS, rng.randrange(6))}


def add_array(rng, group, name):
    code = rng.choice(list(FILLS))
    shape = [rng.choice([0, 1, 3, 3, 4, 4, 7]) for _ in range(rng.randrange(4))]
    chunks = [rng.randint(1, 4) for _ in shape]
    array = group.create_array(
        name, shape=shape, dtype=str if code == "str" else code, chunks=chunks, attributes=any_attributes(rng),
        shards=[2 * length for length in chunks] if shape and rng.random() < 0.3 else None,
        serializer=BytesCodec(endian="big") if code[0] in "iufc" and rng.random() < 0.2 else "auto",
        compressors=rng.choice([None, ZstdCodec(), BloscCodec(shuffle="shuffle"), GzipCodec(),
                                [ZstdCodec(), Crc32cCodec()]]),
        chunk_key_encoding={"name": rng.choice(["default", "v2"]), "separator": rng.choice("./")},
        fill_value=rng.choice([None, *FILLS[code]]),
        dimension_names=rng.choice([None, [rng.choice(AXES) for _ in shape], [f"n{length}" for length in shape]]))
    values = np.random.default_rng(rng.getrandbits(32)).integers(0, 100, shape)
    # Some arrays stay partly unwritten.
    written = slice(rng.randint(1, 6)) if shape else ...
    array[written] = values.astype("T" if code == "str" else code)[written]
    return array


def fill_group(rng, group, depth=0):
    for number in range(rng.randrange(3)):
        add_array(rng, group, f"a{number}")
    for number in range(rng.randrange(3 - depth)):
        fill_group(rng, group.create_group(f"g{number}", attributes=any_attributes(rng)), depth + 1)


def extend(folder, fields):
    path = folder / "zarr.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def plant(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("mine")


# What muster does not carry, by a word that its note must have.
TROUBLES = {"provenance": lambda root, folder: extend(folder, {"provenance": {"must_understand": False, "by": "me"}}),
            "statistics": lambda root, folder: extend(folder / "T", {"statistics": {"must_understand": False}}),
            "notes.txt": lambda root, folder: plant(folder / "notes.txt"),
            "T/.zattrs": lambda root, folder: plant(folder / "T/.zattrs"),
            "T/c/9": lambda root, folder: plant(folder / "T/c/9"),
            "T/c/00": lambda root, folder: plant(folder / "T/c/00"),
            "orphan": lambda root, folder: plant(folder / "orphan/c/0"),
            "muster_steps": lambda root, folder: root["T"].attrs.update(muster_steps="0:2"),
            "muster_written": lambda root, folder: root["T"].attrs.update(muster_written=5),
            "bz2": lambda root, folder: root.create_array("z", data=np.eye(2), compressors=BZ2()),
            "raw bytes": lambda root, folder: root.create_array("v", data=np.zeros(2, "V3")),
            "datetime64": lambda root, folder: root.create_array("t", data=np.arange(3).astype("M8[s]"))}


def generate(count):
    """Returns each store's trouble, or None, by the store's name."""
    troubles = {}
    for seed, trouble in enumerate([None] * count + list(TROUBLES)):
        rng = random.Random(seed)
        folder = pathlib.Path(f"{seed}.zarr")
        root = zarr.create_group(folder, attributes=any_attributes(rng))
        root.create_array("T", data=np.arange(1.0, 6), chunks=(2,))
        if trouble is None:
            fill_group(rng, root)
            if rng.random() < 0.3:
                zarr.consolidate_metadata(folder)
        else:
            TROUBLES[trouble](root, folder)
        troubles[str(folder)] = trouble
    return troubles


def contents(store):
    """By node and property, as texts that are equal only if the values are."""
    root = zarr.open_group(store, mode="r")
    found = {}
    for path, node in [("", root), *root.members(max_depth=None)]:
        found[f"{path}: kind"] = type(node).__name__
        found |= {f"{path}: attribute {key}": json.dumps(value) for key, value in node.attrs.items()}
        found |= {f"{path}: extension {key}": json.dumps(value) for key, value in node.metadata.extra_fields.items()}
        if isinstance(node, zarr.Array):
            found |= {f"{path}: shape": repr(node.shape), f"{path}: type": node.dtype.name,
                      f"{path}: fill": repr(node.fill_value), f"{path}: values": repr(np.asarray(node[...]).tolist()),
                      f"{path}: axes": repr(node.metadata.dimension_names or None)}
    return found
