"""Zarr 3: what zarr-python and xarray make of our stores, and we of theirs and of our own."""

import json
import os
import pathlib

import numpy as np
import pytest
import samples
from conftest import ROOT
from samples import assert_same, pack

PYTHON = pathlib.Path(os.environ.get("XDG_CACHE_HOME", pathlib.Path.home() / ".cache")) / "muster/zarr/bin/python"
TYPES = [code for code in samples.TYPES if code != "f16"]


@pytest.fixture
def peer(sh):
    if not PYTHON.exists():
        pytest.skip("zarr-python 3 is not set up")
    return lambda arguments: sh(f"{{}} -B {{}} {arguments}", PYTHON, ROOT / "tests/interop/zarr_peer.py")


def extracted(sh, store, selection):
    sh(f"muster array extract {store} -v {{}} -f -o out.npy", selection)
    return np.load(sh.folder / "out.npy")


def listed(sh, store):
    report = json.loads(sh(f"muster array ls --json {store}"))
    return report, {variable["name"].lstrip("/"): variable for variable in report["variables"]}


def test_zarr_python_reads_our_stores(sh, peer):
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
    stores = dict(zip(expected, json.loads(peer("read " + " ".join(f"{kind}.zarr" for kind in expected)))))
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
        json.loads(file.read_text(), parse_constant=pytest.fail)


def test_we_read_zarr_pythons_stores(sh, peer):
    values = samples.noisy_field((30, 50, 70))
    np.save(sh.folder / "values.npy", values)
    peer("write")
    for name in ("plain", "inner/sharded", "first", "checked", "blosc", "dotted"):
        assert_same(extracted(sh, "theirs.zarr", name), values)
    assert_same(extracted(sh, "theirs.zarr", "sharded[3:29:5, 17, ::-3]"), values[3:29:5, 17, ::-3])
    assert extracted(sh, "theirs.zarr", "sparse").tolist() == [7, 7, 1, 1, 7, 7, 7, 7, 7]
    assert [row["value"] for row in sh.rows("muster array cat theirs.zarr -v words")] == ["a", "", "längst"]
    assert listed(sh, "theirs.zarr")[0]["attributes"] == {"long": "a" * 5000, "nested": '{"a":[1]}', "nan": "NaN",
                                                          "inner/sizes": [1, 2.5]}
    variable = listed(sh, "xarray.zarr/")[1]["T"]
    assert (variable["attributes"], variable["min"]) == ({"_FillValue": -9}, 1.5)
    assert extracted(sh, "alone.zarr", "alone").tolist() == [0, 1, 2]
    assert "does not read the codec 'gzip'" in sh.fails("muster array ls gzip.zarr")
    assert "does not read Zarr 2" in sh.fails("muster array ls two.zarr")


def test_our_stores_read_back(sh):
    sh("sample-dump ocean && sample-dump series && muster array merge ocean.mar -o o.zarr")
    sh("muster array merge series.mar -o s.zarr")
    (before, written), (after, found) = listed(sh, "ocean.mar"), listed(sh, "o.zarr")
    assert after["attributes"] == before["attributes"] | {"filename": "o.zarr"}
    written["sst"]["attributes"]["_FillValue"] = -1e20
    assert set(found) == set(written)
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
    assert "T/c/0/0: is not there" in sh.run("rm out.zarr/T/c/0/0; muster array merge out.zarr -o out.mar").stderr
    assert "lists 'T', which is not there" in sh.run("rm -r out.zarr/T; muster array ls out.zarr").stderr


def test_force_spares_a_store_with_a_users_file_among_its_chunks(sh):
    np.save(sh.folder / "T.npy", np.ones((4, 4)))
    sh("muster array merge T.npy -o out.zarr && echo mine > out.zarr/T/c/0/notes.txt")
    sh.fails("muster array merge T.npy -fo out.zarr")
