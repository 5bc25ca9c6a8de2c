"""Zarr 3: what zarr-python and xarray make of our stores, and we of theirs and of our own."""

import json
import shutil

import h5py
import numpy as np
import pytest
import samples
from samples import assert_same, pack
from zarr_python import peer

TYPES = [code for code in samples.TYPES if code != "f16"]


def extracted(sh, store, selection):
    sh(f"muster array extract {store} -v {{}} -f -o out.npy", selection)
    return np.load(sh.folder / "out.npy")


def listed(sh, store):
    report = json.loads(sh(f"muster array ls --json {store}"))
    return report, {variable["name"].lstrip("/"): variable for variable in report["variables"]}


def test_zarr_python_reads_our_stores(sh):
    field = samples.noisy_field((67, 131, 257))
    expected = {"ocean": samples.ocean() | {"code": np.array(["abc", "d"], "S3")}, "particles": samples.particles(),
                "series": samples.series(), "v_": samples.pack_types(sh, TYPES), "T": {"T": pack(sh, "T", field)}}
    for kind in ("ocean", "particles", "series"):
        sh(f"sample-dump {kind}")
    for kind in expected:
        sh(f"muster array merge {kind}*.mar -o {kind}.zarr")
    sh("muster array merge T.mar ocean.mar --level 0 --chunks 5,9,30 -o raw.zarr")
    sh("sample-dump awkward && muster array merge awkward.mar --lossy --exclude y --exclude x -o awkward.zarr")
    expected |= {"raw": samples.ocean() | {"T": field}, "awkward": {"nothing": np.zeros((0, 2), "i4")}}
    stores = dict(zip(expected, json.loads(peer(sh, "read " + " ".join(f"{kind}.zarr" for kind in expected)))))
    for kind, arrays in expected.items():
        for path, values in arrays.items():
            assert_same(np.load(sh.folder / stores[kind][path]["file"]), values)
    ocean = stores["ocean"]
    assert ocean[""]["attributes"].items() >= {"title": "Küste", "filename": "ocean.zarr", "layout": [2, 3]}.items()
    assert isinstance(ocean[""]["attributes"]["dt"], float) and ocean["ice"]["attributes"] == {"model": "sis"}
    assert (ocean["sst"]["axes"], ocean["sst"]["attributes"]["units"]) == (["time", "y", "x"], "K")
    assert ocean["label"]["values"] == stores["raw"]["label"]["values"] == samples.LABELS
    assert ocean["title"]["values"] == "one text"
    assert ocean[""]["masked"]["sst"] == ocean[""]["masked"]["salt"] == 3
    assert ocean[""]["coordinates"]["time"].startswith("2000-01-01T12")
    assert (stores["T"]["T"]["chunks"], stores["T"]["T"]["shards"]) == ([17, 66, 129], [68, 132, 258])
    assert len(list(sh.folder.glob("raw.zarr/T/c/*/*/*"))) == 2
    assert stores["awkward"][""]["attributes"]["quote"] == "\"\\\n\x1b"
    for file in sh.folder.rglob("zarr.json"):
        # Only attributes may have Python's bare words for NaN and the infinities.
        metadata = json.loads(file.read_text())
        json.dumps([value for key, value in metadata.items() if key not in ("attributes", "consolidated_metadata")],
                   allow_nan=False)


def test_we_read_zarr_pythons_stores(sh):
    values = samples.noisy_field((30, 50, 70))
    np.save(sh.folder / "values.npy", values)
    peer(sh, "write")
    for name in ("plain", "inner/sharded", "first", "checked", "blosc", "lz4", "gzip", "dotted"):
        assert_same(extracted(sh, "theirs.zarr", name), values)
    assert_same(extracted(sh, "theirs.zarr", "sharded[3:29:5, 17, ::-3]"), values[3:29:5, 17, ::-3])
    assert extracted(sh, "theirs.zarr", "sparse").tolist() == [7, 7, 1, 1, 7, 7, 7, 7, 7]
    assert [row["value"] for row in sh.rows("muster array cat theirs.zarr -v words")] == ["a", "", "längst"]
    assert listed(sh, "theirs.zarr")[0]["attributes"] == {
        "long": "a" * 5000, "nested": '{"a":[1]}', "muster_json_nested": "", "nan": "NaN",
        "inner/sizes": [1, 2.5], "inner/muster_json_sizes": "[1,2.5]"}
    variable = listed(sh, "xarray.zarr/")[1]["T"]
    assert (variable["attributes"], variable["min"]) == ({"_FillValue": -9, "muster_zarr_fill_value": '"NaN"'}, 1.5)
    assert extracted(sh, "alone.zarr", "alone").tolist() == [0, 1, 2]


def test_our_stores_read_back(sh):
    sh("sample-dump ocean && sample-dump series && muster array merge ocean.mar -o o.zarr")
    sh("muster array merge series.mar -o s.zarr")
    (before, written), (after, found) = listed(sh, "ocean.mar"), listed(sh, "o.zarr")
    assert after["attributes"] == before["attributes"] | {"filename": "o.zarr"}
    written["sst"]["attributes"]["_FillValue"] = -1e20
    assert set(found) == set(written)
    del written["rare"]
    assert_same(extracted(sh, "o.zarr", "rare"), samples.ocean()["rare"])
    for name, variable in written.items():
        for key in ("dtype", "shape", "steps", "min", "max", "attributes"):
            assert found[name][key] == variable[key], (name, key)
        cat = f"--no-header -v /{name}"
        assert sh(f"muster array cat o.zarr {cat}") == sh(f"muster array cat ocean.mar {cat}")
    assert_same(extracted(sh, "s.zarr", "probe"), samples.series()["probe"])
    arrays = samples.pack_types(sh, TYPES)
    sh("muster array merge v_*.mar -o v.zarr")
    for name, values in arrays.items():
        assert_same(extracted(sh, "v.zarr", name), values)


def test_marks_place_pieces(sh):
    values = np.arange(24).reshape(4, 6)
    for rank in range(2):
        pack(sh, "T", values[:, 3 * rank:3 * rank + 3], f"{rank}.mar")
        sh(f"muster array merge {rank}.mar -o p{rank}.zarr")
        for file, marks in (("zarr.json", {"muster_rank": rank, "muster_ranks": 2}),
                            ("T/zarr.json", {"muster_offset": [0, 3 * rank], "muster_shape": [4, 6]})):
            path = sh.folder / f"p{rank}.zarr" / file
            path.write_text(json.dumps(json.loads(path.read_text()) | {"attributes": marks}))
    assert_same(extracted(sh, "p?.zarr", "T"), values)
    assert "muster_" not in sh("muster array ls --json p?.zarr")
    assert "rank 1 of 2" in sh.fails("muster array merge p0.zarr -o lost.mar")


@pytest.mark.parametrize("name", ["../x", "a/../../x", "zarr.json", "a/zarr.json/b", "__x", "a\\b", "...", "a//b"])
def test_no_name_leaves_the_store_or_hides_its_metadata(sh, name):
    pack(sh, name, np.arange(3), "a.mar")
    assert "Zarr cannot hold" in sh.fails("muster array merge a.mar -o out.zarr")


def test_only_a_store_is_replaced(sh):
    sh("sample-dump ocean && muster array merge ocean.mar -o out.zarr")
    assert "already exists" in sh.fails("muster array merge ocean.mar -o out.zarr")
    assert "harm the input" in sh.fails("muster array merge out.zarr -f -o out.zarr")
    sh("touch out.zarr/ice/notes.txt")
    assert "other things" in sh.fails("muster array merge ocean.mar -f -o out.zarr")
    sh("rm out.zarr/ice/notes.txt; muster array merge ocean.mar -v g -f -o out.zarr/")
    assert sh("ls out.zarr").split() == ["g", "ice", "zarr.json"]
    assert "pipe" in sh.fails("muster array merge ocean.mar --to zarr")


def test_damage_is_named(sh):
    pack(sh, "T", samples.noisy_field((20, 30)))
    sh("muster array merge T.mar -o out.zarr")
    for file in ("out.zarr/T/c/0/0", "out.zarr/T/zarr.json"):
        whole = (sh.folder / file).read_bytes()
        for damaged in (b"", whole[:10], whole[:-1], b"\7" + whole[1:], whole[:-9] + b"\7" + whole[-8:]):
            (sh.folder / file).write_bytes(damaged)
            assert file in sh.fails("muster array merge out.zarr -o out.mar")
        (sh.folder / file).write_bytes(whole)
    sh("rm -r out.zarr/T")
    assert "lists 'T', which is not there" in sh.fails("muster array ls out.zarr")


@pytest.mark.parametrize("level", [0, 1])
def test_any_flipped_bit_of_a_shard_is_damage(sh, level):
    pack(sh, "T", np.arange(6, dtype="i2"))
    pack(sh, "one", np.array(2.5))
    sh(f"muster array merge T.mar one.mar --chunks 3 --level {level} -o out.zarr")
    copies = []
    for file in ("T/c/0", "one/c"):
        whole = (sh.folder / "out.zarr" / file).read_bytes()
        for place in range(len(whole)):
            copies.append(shutil.copytree(sh.folder / "out.zarr", sh.folder / f"flipped{len(copies)}.zarr"))
            (copies[-1] / file).write_bytes(whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1:])
    assert sh("muster check flipped*.zarr 2>&1", status=1).count("a checksum does not match") == len(copies)


def four_shards(sh, *stores):
    """The second and third hold nothing but the fill value."""
    values = np.repeat([1.0, 0.0, 0.0, 4.0], 1024)
    pack(sh, "T", values)
    for store in stores:
        sh(f"muster array merge T.mar --chunks 1 -o {store}")
    return values


def test_a_lost_shard_is_damage_unless_it_was_blank(sh):
    values = four_shards(sh, "out.zarr")
    sh("rm out.zarr/T/c/{1,2} && muster check out.zarr")
    assert_same(extracted(sh, "out.zarr", "T"), values)
    sh("rm out.zarr/T/c/3")
    assert "T/c/3: is missing" in sh("muster check out.zarr 2>&1", status=1)
    for command in ("stats out.zarr", "cat out.zarr -v 'T[0]'", "merge out.zarr -o out.mar --remove-inputs"):
        assert "out.zarr/T/c/3: is missing" in sh.fails(f"muster array {command}")
    assert "T/c/3" in sh.run("muster array merge out.zarr --salvage -o out.mar --remove-inputs", status=1).stderr
    assert listed(sh, "out.mar")[1]["T"]["coverage"] == 0.75 and (sh.folder / "out.zarr/T/c/0").exists()


def test_salvage_makes_holes_of_a_lost_shard_at_its_own_steps(sh):
    values = np.arange(1.0, 1 + 3 * 2**16).reshape(3, -1)
    for step in range(3):
        pack(sh, "T", values[step], f"at{step}.mar")
    sh("muster array merge at?.mar --step-from at%s.mar --chunks 32 -o out.zarr && rm out.zarr/T/c/0/1")
    grid = json.loads((sh.folder / "out.zarr/T/zarr.json").read_text())["chunk_grid"]["configuration"]["chunk_shape"]
    values[:grid[0], grid[1]:2 * grid[1]] = -1
    sh("muster array extract out.zarr --salvage --fill -1 -o out.npy", status=1)
    assert_same(np.load(sh.folder / "out.npy"), values)


def test_our_stores_after_zarr_python_has_changed_them(sh):
    values = four_shards(sh, "rewritten.zarr", "appended.zarr", "emptied.zarr")
    peer(sh, "change")
    assert sh("ls rewritten.zarr/T/c; ls appended.zarr/T/c").split() == [*"03", *"01235"]
    for store, expected in [("rewritten", values), ("copied", values), ("cut", values[1024:]),
                            ("appended", np.append(values, np.repeat([0.0, 5.0], 1024)))]:
        assert_same(extracted(sh, f"{store}.zarr", "T"), expected)
    sh("rm appended.zarr/T/c/0")
    assert "T/c/0: is missing" in sh.fails("muster array stats appended.zarr")
    # Nothing tells this from a loss, so the user has to.
    assert "delete the array's attribute muster_written" in sh.fails("muster array stats emptied.zarr")
    path = sh.folder / "emptied.zarr/T/zarr.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"attributes": {}}))
    assert_same(extracted(sh, "emptied.zarr", "T"), np.where(values == 1, 0, values))


def test_a_store_of_the_first_release(sh, data):
    sh("cp -r {} old.zarr && cp -r old.zarr lost.zarr && rm lost.zarr/T/c/0/0", data / "zarr/release-0.1.0.zarr")
    assert "T/c/0/0: is not there" in sh.run("muster array stats lost.zarr").stderr
    sh("muster array merge old.zarr -o new.zarr --remove-inputs && test ! -e old.zarr")
    assert_same(extracted(sh, "new.zarr", "T"), np.arange(12, dtype="f4").reshape(3, 4))


@pytest.mark.parametrize("fields, what", [
    ({"data_type": "bfloat16"}, "data type 'bfloat16'"), ({"zarr_format": 4}, "Zarr 4"),
    ({"codecs": [{"name": "bytes"}, {"name": "future"}]}, "codec 'future'"),
    ({"codecs": [{"name": "bytes", "configuration": {"packed": True}}]}, "setting 'packed' of 'bytes'"),
    ({"chunk_grid": {"name": "rectilinear"}}, "chunk grid 'rectilinear'"), ({"node_type": "table"}, "type 'table'"),
    ({"offset": {"must_understand": True}}, "extension 'offset'"), ({"offset": 5}, "extension 'offset'")])
def test_what_is_unknown_is_too_new_and_not_damaged(sh, fields, what):
    pack(sh, "T", np.arange(3))
    sh("muster array merge T.mar -o out.zarr")
    path = sh.folder / "out.zarr/T/zarr.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))
    for message in (sh.fails("muster array merge out.zarr --salvage -o out.mar"),
                    sh("muster check out.zarr 2>&1", status=None)):
        assert "too new" in message and what in message and "damaged" not in message


def test_a_mark_that_no_longer_holds_is_not_believed(sh):
    attributes = {"a": 2, "muster_json_a": "1.5", "b": "{", "muster_json_b": "", "muster_zarr_attributes": '{"a":3}'}
    with h5py.File(sh.folder / "in.h5", "w") as file:
        file.create_dataset("T", data=[1]).attrs.update(attributes)
    assert "has no place" in sh.run("muster array merge in.h5 -o out.zarr").stderr
    assert listed(sh, "out.zarr")[1]["T"]["attributes"] == {"a": 2, "b": "{"}


def test_force_spares_a_store_with_a_users_file_among_its_chunks(sh):
    np.save(sh.folder / "T.npy", np.ones((4, 4)))
    sh("muster array merge T.npy -o out.zarr && echo mine > out.zarr/T/c/0/notes.txt")
    sh.fails("muster array merge T.npy -fo out.zarr")
