"""Zarr 2 and 3 as zarr-python and xarray write them: codecs, types, time, and arrays that cannot be read."""

import json
import shutil

import h5py
import netCDF4
import numpy as np
import pytest
from conftest import Shell
from samples import assert_same
from zarr_python import peer


@pytest.fixture(name="stock", scope="module")
def make_stock(tmp_path_factory):
    sh = Shell(tmp_path_factory.mktemp("stores"))
    peer(sh, "datasets")
    return sh.folder


@pytest.fixture(name="stores")
def copy_stores(sh, stock):
    shutil.copytree(stock, sh.folder, dirs_exist_ok=True)


def change(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def test_every_codec_and_type(sh):
    peer(sh, "kinds")
    for version in 2, 3:
        sh(f"muster array merge {version}.zarr -o {version}.h5 --remove-inputs && test ! -e {version}.zarr")
        with h5py.File(sh.folder / f"{version}.h5") as file:
            for path, expected in np.load(sh.folder / f"{version}.npz").items():
                print(version, path)
                if expected.dtype.kind == "U":
                    assert file[path].asstr()[...].tolist() == expected.tolist()
                else:
                    assert_same(file[path][...], expected.astype(expected.dtype.newbyteorder("<")))
            assert "_FillValue" not in file["sparse"].attrs


def test_xarray_finds_in_the_output_what_it_wrote(sh, stores):
    pairs = []
    for store in "2", "3", "tree2", "tree3":
        sh(f"cp -r {store}.zarr in.zarr && muster array merge in.zarr -o {store}.mar --remove-inputs")
        sh(f"test ! -e in.zarr && muster array merge {store}.mar -o {store}.out.zarr --remove-inputs")
        pairs += [f"{store}.zarr", f"{store}.out.zarr"]
    for store in "times2", "times3":
        assert "datetime64 becomes int64" in sh.run(f"muster array merge {store}.zarr -o {store}.out.zarr").stderr
        pairs += [f"{store}.zarr", f"{store}.out.zarr"]
    peer(sh, "same " + " ".join(pairs))


@pytest.mark.parametrize("version", [2, 3])
def test_time_becomes_the_steps_if_they_are_asked_for(sh, stores, version):
    rows = sh.rows(f"muster array cat {version}.zarr -v count --step 0:")
    assert [(row["step"], row["value"]) for row in rows] == [("0", "0"), ("1", "1"), ("2", "2")]
    sh(f"muster array merge {version}.zarr -o out.nc --verify --concat")
    sh(f"muster array merge tree{version}.zarr -o tree.nc --concat")
    with netCDF4.Dataset(sh.folder / "out.nc") as file, netCDF4.Dataset(sh.folder / "tree.nc") as tree:
        assert file.dimensions["time"].isunlimited() and file["time"][:].tolist() == [0, 1, 60]
        assert (file["T"].dimensions, file["across"].dimensions) == (("time", "station"), ("station", "time"))
        assert file["packed"][:].tolist() == file["T"][:].tolist() and file["T"][:].mask.any()
        assert file["count"][:].tolist() == [0, 1, 2]
        assert [len(tree[group].dimensions["time"]) for group in ("daily", "once")] == [3, 1]
        sh(f"muster array extract {version}.zarr -v 'T[:,1]' -o T.npy")
        assert_same(np.load(sh.folder / "T.npy"), file["T"][:, 1].data)


def test_stores_are_joined_and_cut_by_time(sh, stores):
    sh("muster array merge part3.zarr part2.zarr -o all.nc && muster array merge 3.zarr -o whole.nc")
    with netCDF4.Dataset(sh.folder / "all.nc") as file, netCDF4.Dataset(sh.folder / "whole.nc") as whole:
        dates = netCDF4.num2date(file["time"][:], file["time"].units, file["time"].calendar)
        assert [str(date)[:10] for date in dates] == ["2000-01-01", "2000-01-02", "2000-03-01"]
        assert file["T"][:].tolist() == whole["T"][:].tolist() and file["count"][:].tolist() == [0, 1, 2]
    assert [row["value"] for row in sh.rows("muster array cat 2.zarr -v count --time 2000-03")] == ["2"]


def test_a_nan_in_an_attribute_is_a_number(sh):
    with netCDF4.Dataset(sh.folder / "in.nc", "w") as file:
        variable = file.createVariable("T", "f4", (), fill_value=np.nan)
        variable.setncatts({"missing_value": np.float32("nan"), "range": [-np.inf, 1.5], "word": "NaN"})
    sh("muster array merge in.nc -o out.zarr --remove-inputs")
    path = sh.folder / "out.zarr/T/zarr.json"
    found = json.loads(path.read_text())["attributes"]
    assert np.isnan(found["missing_value"]) and (found["range"], found["word"]) == ([-np.inf, 1.5], "NaN")
    # As release 0.1.0 wrote it.
    change(path, attributes=found | {"missing_value": "NaN"})
    sh("muster array merge out.zarr -o again.zarr")
    assert np.isnan(json.loads((sh.folder / "again.zarr/T/zarr.json").read_text())["attributes"]["missing_value"])


@pytest.mark.parametrize("file, fields, what", [
    ("2.zarr/T/.zarray", {"compressor": {"id": "lzma"}}, "codec 'lzma'"),
    ("2.zarr/T/.zarray", {"compressor": {"id": "zlib", "window": 9}}, "setting 'window'"),
    ("2.zarr/T/.zarray", {"dtype": [["a", "<f8"]]}, "data type"),
    ("2.zarr/T/.zarray", {"dtype": "|O", "filters": [{"id": "pickle"}]}, "codec 'pickle'"),
    ("3.zarr/T/zarr.json", {"data_type": "bfloat16"}, "data type 'bfloat16'"),
    ("3.zarr/T/zarr.json", {"data_type": "string", "fill_value": "a\0b", "codecs": ["vlen-utf8"]}, "NUL")])
def test_an_unreadable_array_spoils_only_itself(sh, stores, file, fields, what):
    store = file.split("/")[0]
    change(sh.folder / file, **fields)
    assert [row["value"] for row in sh.rows(f"muster array cat {store} -v count")] == ["0", "1", "2"]
    assert what in sh.fails(f"muster array cat {store} -v T")
    assert what in sh.run(f"muster array merge {store} -o out.mar --remove-inputs", status=1).stderr
    assert (sh.folder / file).exists() and "not compared" in sh.fails(f"muster array diff {store} out.mar")
    assert "cannot check" in sh.run(f"muster check {store}").stderr


@pytest.mark.parametrize("file", ["2.zarr/T/.zattrs", "2.zarr/T/.zarray", "2.zarr/station/0", "3.zarr/T/zarr.json"])
def test_salvage_leaves_out_only_the_damaged_array(sh, stores, file):
    store = file.split("/")[0]
    (sh.folder / file).write_text("{")
    assert file in sh.fails(f"muster array merge {store} -o out.h5")
    sh(f"muster array merge {store} --salvage -o out.h5", status=1)
    with h5py.File(sh.folder / "out.h5") as output:
        assert file.split("/")[1] not in output and output["count"][...].tolist() == [0, 1, 2]


def test_consolidated_metadata_stands_in_for_lost_files_and_shows_lost_arrays(sh, stores):
    sh("cp -r 2.zarr bare.zarr && rm bare.zarr/{.zgroup,.zattrs,*/.z*} && muster array diff 2.zarr bare.zarr")
    assert sh("muster array ls --json bare.zarr").count("scale_factor") == 1
    sh("rm -r bare.zarr/T")
    assert "lists 'T', which is not" in sh.run("muster array merge bare.zarr -o a.mar --remove-inputs", status=1).stderr


@pytest.mark.parametrize("stray", ["notes.txt", "T/9.0", "T/zarr.json", "T/0/0"])
def test_a_stray_file_keeps_a_store_of_zarr_2(sh, stores, stray):
    sh(f"mkdir -p $(dirname 2.zarr/{stray}) && echo mine > 2.zarr/{stray}")
    before = sh("find 2.zarr | sort")
    assert "is no part of" in sh.run("muster array merge 2.zarr -o out.mar --remove-inputs", status=1).stderr
    assert sh("find 2.zarr | sort") == before


def test_force_replaces_a_store_of_zarr_2_and_nothing_else(sh, stores):
    sh("touch tree2.zarr/once/T/notes.txt")
    assert "other things" in sh.fails("muster array merge 3.zarr -f -o tree2.zarr")
    sh("muster array merge 3.zarr -f -o 2.zarr && test ! -e 2.zarr/.zgroup")


def test_a_zipped_store_is_not_taken_for_raw_data(sh, stores):
    shutil.make_archive(str(sh.folder / "store"), "zip", sh.folder / "2.zarr")
    message = sh.fails("muster array ls store.zip")
    assert "unpack it" in message and "--dtype" not in message
