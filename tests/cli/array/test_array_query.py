"""stats, diff, split and selection by coordinate, with NumPy as the oracle."""

import json

import h5py
import netCDF4
import numpy as np
import pytest


def pack(sh, name, values, options="", file=None):
    np.save(sh.folder / "piece.npy", values)
    sh(f"muster array pack piece.npy --name {name} {options} -f -o {file or name + '.mar'} && rm piece.npy")


@pytest.mark.parametrize("values", [
    np.random.default_rng(0).normal(1e9, 1, (700, 500)),
    np.random.default_rng(1).normal(3, 2, (300, 500)).astype("f4"),
    np.random.default_rng(2).normal(0, 1e300, 1000), np.random.default_rng(2).normal(0, 1e-300, 1000),
    np.array([2 ** 63 - 1, -5, 7]), np.array([1.5, np.nan, -2], "f2"), np.array([True, False, True]),
    np.array([3 + 4j, 1j]), np.full(99, 0.1)], ids=lambda values: str(values.dtype))
def test_stats(sh, values):
    pack(sh, "T", values)
    row, = json.loads(sh("muster array stats T.mar --json"))["variables"]
    valid = np.abs(values) if values.dtype.kind == "c" else values[values == values]
    wide = valid.astype(np.longdouble)
    assert (row["count"], row["nans"], row["holes"]) == (valid.size, values.size - valid.size, 0)
    assert (values.dtype.type(row["min"]), values.dtype.type(row["max"])) == (valid.min(), valid.max())
    assert row["mean"] == pytest.approx(float(wide.mean()), rel=1e-12, abs=0)
    assert row["std"] == pytest.approx(float((wide - wide.flat[0]).std()), rel=1e-7, abs=0)
    assert sh("muster array stats T.mar -j 1 --memory 1M") == sh("muster array stats T.mar")


def test_stats_count_holes_only_on_request(sh):
    for step in (0, 5):
        pack(sh, "T", np.arange(4.0) + step, f"--shape 10 --offset 3 --step {step}", f"T{step}.mar")
    assert "missing 6 of 10" in sh.fails("muster array stats T?.mar")
    rows = sh.rows("muster array stats T?.mar --partial --each-step")
    assert [(row["step"], row["mean"], row["holes"]) for row in rows] == [("0", "1.5", "6"), ("5", "6.5", "6")]


def write_ocean(path, scale=0.5):
    """Two records of a packed field on a regular grid, with curved coordinates beside it."""
    with netCDF4.Dataset(path, "w") as file:
        for name, length in dict(time=None, y=5, x=8).items():
            file.createDimension(name, length)
        lat, lon = np.linspace(-60, 60, 5), np.arange(8) * 45.0 - 280
        for name, axes, values, units in [("time", "time", [10, 20], "days"), ("y", "y", lat, "degrees_north"),
                                          ("x", "x", lon, "degrees_east"),
                                          ("geolat", "y x", lat[:, None] + np.arange(8) * 4, "degrees_N"),
                                          ("geolon", "y x", np.tile(lon, (5, 1)), "degrees_E")]:
            variable = file.createVariable(name, "f8", axes.split())
            variable[:], variable.units = values, units
        stored = np.arange(80, dtype="i2").reshape(2, 5, 8)
        stored[:, 0, :2] = -999, -998
        for name in ("sst", "curved"):
            variable = file.createVariable(name, "i2", ("time", "y", "x"), fill_value=-999)
            variable[:] = stored
            variable.setncatts(dict(scale_factor=scale, add_offset=100.0, missing_value=np.int16(-998)))
        variable.coordinates = "geolon geolat"
    return stored


def test_fill_values_are_left_out_and_packing_is_undone(sh):
    stored = write_ocean(sh.folder / "a.nc", scale=-0.5)
    valid = stored[stored >= 0] * -0.5 + 100
    row, = sh.rows("muster array stats a.nc -v sst --unpack")
    assert [float(row[key]) for key in ("count", "fills", "min", "max", "mean", "std")] == pytest.approx(
        [valid.size, 4, valid.min(), valid.max(), valid.mean(), valid.std()])
    sh("muster array merge a.nc -o a.mar")
    for name in "a.nc", "a.mar":
        assert sh.rows(f"muster array ls {name} -v sst --ranges all")[0]["min"] == "2"


def test_inputs_that_are_packed_differently_are_not_joined(sh):
    write_ocean(sh.folder / "1.nc")
    write_ocean(sh.folder / "2.nc", scale=0.25)
    assert "scale_factor" in sh.fails("muster array merge 1.nc 2.nc --concat -o out.mar")


def test_the_mean_of_a_real_ocean(sh, corpus):
    row, = sh.rows("muster array stats {}/ocean_month.nc.* -v sst", corpus / "public/fms-mom5-1deg")
    assert round(float(row["mean"]), 2) == 15.37


@pytest.mark.parametrize("selection, y, x", [("sst[lat~-29, lon~150]", 1, 2), ("sst[y~35, x=3]", 3, 3),
                                             ("sst[ x~-279 , y=-1]", 4, 0), ("curved[lat~-2, lon~35]", 1, 7),
                                             ("curved[lat~-2, x=7]", 2, 7)])
def test_a_time_series_at_the_nearest_point(sh, selection, y, x):
    stored = write_ocean(sh.folder / "a.nc")
    rows = sh.rows(f"muster array cat a.nc -v '{selection}' --coords --raw")
    assert [[float(row[key]) for key in ("time", "y", "x", "y_coord", "x_coord", "value")] for row in rows] == [
        [10 * (step + 1), y, x, 30 * y - 60, 45 * x - 280, stored[step, y, x]] for step in (0, 1)]


def test_coordinates_follow_strides(sh):
    write_ocean(sh.folder / "a.nc")
    rows = sh.rows("muster array cat a.nc -v 'curved[::-2, 1::3]' --step 1 --coords")
    assert [float(row["geolat"]) for row in rows] == [30 * y - 60 + 4 * x for y in (4, 2, 0) for x in (1, 4, 7)]


@pytest.mark.parametrize("selection, words", [("sst[y~200]", "outside the grid"), ("sst[depth~3]", "geolat"),
                                              ("sst[lat~north]", "not a number"), ("sst[geolat~0]", "2 axes"),
                                              ("sst[lat~0, y=1]", "given twice")])
def test_a_point_that_cannot_be_found(sh, selection, words):
    write_ocean(sh.folder / "a.nc")
    assert words in sh.fails(f"muster array cat a.nc -v '{selection}'")


def test_diff_shows_the_first_and_the_largest_difference(sh):
    values = np.random.default_rng(0).standard_normal((600, 700))
    values[0, 0] = np.nan
    pack(sh, "T", values, file="a.mar")
    sh("muster array split a.mar --grid 3,2 -o part%r.npy && muster array merge a.mar --chunks 77,99 -o b.mar")
    assert sh("muster array diff a.mar b.mar && muster array diff part?.npy --grid 3,2 --with a.mar") == ""
    changed = values.copy()
    changed[2, 699] += 1e-9
    changed[3, 0] += 1e-9
    changed[599, 5] += 1e-3
    pack(sh, "T", changed, file="b.mar")
    rows = sh.rows("muster array diff a.mar b.mar", status=1)
    assert [(row["what"], row["index"], float(row["a"]), float(row["b"]), row["cells"]) for row in rows] == [
        (what, f"{y},{x}", values[y, x], changed[y, x], "3") for what, y, x in [("first", 2, 699), ("largest", 599, 5)]]
    assert sh.rows("muster array diff a.mar b.mar --atol 1e-6", status=1)[0]["cells"] == "1"
    sh("muster array diff a.mar b.mar --atol 2e-3 && muster array diff a.mar b.mar -v 'T[4:599, :]'")


@pytest.mark.parametrize("name, values, options, what", [
    ("U", np.zeros((2, 3)), "--step 1", "variable"), ("T", np.zeros((2, 3), "f4"), "--step 1", "type"),
    ("T", np.zeros((3, 2)), "--step 1", "shape"), ("T", np.zeros((2, 3)), "--step 2", "steps"),
    ("T", np.zeros((1, 2, 3)), "--step 1", "shape"), ("T", -np.zeros((2, 3)), "--step 1", "first"),
    ("T", np.zeros((1, 3)), "--step 1 --shape 2,3 --offset 0,0", "first")])
def test_anything_on_one_side_only_differs(sh, name, values, options, what):
    pack(sh, "T", np.zeros((2, 3)), "--step 1", "a.mar")
    pack(sh, name, values, options, "b.mar")
    for sides in ("a.mar b.mar", "b.mar a.mar"):
        assert sh.rows(f"muster array diff {sides} --partial", status=1)[0]["what"] == what
        sh(f"muster array diff {sides} --partial -v T --step 1", status=1)


def test_a_npy_file_stands_for_an_extract(sh):
    stored = write_ocean(sh.folder / "a.nc")
    for selection, values in [("sst", stored), ("sst --step 1", stored[1]), ("'sst[2, ::2]'", stored[:, 2, ::2])]:
        np.save(sh.folder / "b.npy", values)
        sh(f"muster array diff a.nc b.npy -v {selection} && muster array diff b.npy a.nc -v {selection}")
        np.save(sh.folder / "b.npy", values[::-1])
        sh(f"muster array diff a.nc b.npy -v {selection}", status=1)


@pytest.mark.parametrize("order", "CF")
def test_split_cuts_as_numpy_does(sh, order):
    values = np.arange(3 * 7 * 10).reshape(3, 7, 10)
    pack(sh, "T", values)
    sh(f"muster array split - --grid 2,4 --grid-order {order} -o 'T.%02r.npy' < T.mar")
    for rank in range(8):
        y, x = np.unravel_index(rank, (2, 4), order=order)
        expected = np.array_split(np.array_split(values, 2, axis=1)[y], 4, axis=2)[x]
        assert np.array_equal(np.load(sh.folder / f"T.{rank:02}.npy"), expected)


@pytest.mark.parametrize("pattern", ["part.%r.mar", "part.nc.%04r", "part.%r.h5", "part.%r.zarr"])
def test_parts_merge_back_and_a_lost_one_is_noticed(sh, pattern):
    write_ocean(sh.folder / "a.nc")
    sh(f"muster array split a.nc --grid 2,3 -o {pattern} && muster array diff part.* --with a.nc")
    assert "missing" in sh.fails("muster array merge $(ls -d part.* | head -n 5) -o out.mar")


@pytest.mark.parametrize("options, words", [("--grid 2,2 -o part.mar", "%r"), ("-o %r.mar", "--grid"),
                                            ("--grid 9,9 -o %r.mar", "too small"),
                                            ("--grid 2,2 -o a%r.mar -f", "harm"), ("--grid 2,2 -o b%r.mar", "exists")])
def test_a_split_that_fails_leaves_no_part(sh, options, words):
    pack(sh, "T", np.zeros((4, 4)), file="a3.mar")
    sh("touch b3.mar")
    assert words in sh.fails(f"muster array split a3.mar {options}")


def write_month(path, units="days since 2000-01-01", fill=None, **attributes):
    with netCDF4.Dataset(path, "w") as file:
        file.createDimension("time", None)
        file.createVariable("time", "f8", "time").units = units
        file.createVariable("T", "f4", "time", fill_value=fill)[:3] = [1, 2, 3]
        file["time"][:4] = range(4)
        file["T"].setncatts(attributes)


@pytest.mark.parametrize("second", [dict(fill=3), dict(scale_factor=0.1), dict(missing_value=2)])
def test_values_that_mean_something_else_are_not_joined(sh, second):
    write_month(sh.folder / "a.nc")
    write_month(sh.folder / "b.nc", **second)
    for inputs in ("a.nc b.nc", "b.nc a.nc"):
        assert "mean something else" in sh.fails(f"muster array merge {inputs} --concat -o out.nc")
    sh("muster array merge a.nc b.nc --concat --exclude T -o out.nc")


def test_unwritten_cells_are_no_values(sh):
    write_month(sh.folder / "a.nc")
    with h5py.File(sh.folder / "b.h5", "w") as file:
        file.create_dataset("T", (4,), "f4", fillvalue=-999)[:3] = [1, 2, 3]
        file["T"].attrs["_FillValue"] = np.float32(-999)
    sh("muster array merge a.nc -o a.mar && muster array merge b.h5 -o b.mar")
    for name in ("a.nc", "a.mar", "b.h5", "b.mar"):
        row, = sh.rows(f"muster array stats {name} -v T")
        assert (row["mean"], row["fills"]) == ("2", "1")
        assert [sh.rows(f"muster array ls {name} -v T --ranges all")[0][end] for end in ("min", "max")] == ["1", "3"]


def test_zeros_for_masked_land_are_no_values(sh, corpus):
    expected = np.load(corpus / "made/nemo/expected/tn.npy")
    row, = sh.rows("muster array stats {}/*.nc -v tn", corpus / "made/nemo")
    assert float(row["mean"]) == pytest.approx(expected[expected != 0].mean())
    assert int(row["holes"]) == (expected == 0).sum()


@pytest.mark.parametrize("selection", ["'curved[y=1:3, x=::2]'", "'curved[1:3, ::2]' -v x", "'*[y=1:3, x=::2]'"])
def test_coordinates_follow_an_extract(sh, selection):
    write_ocean(sh.folder / "a.nc")
    sh(f"muster array extract a.nc -v {selection} --step 1 -o out.nc")
    with netCDF4.Dataset(sh.folder / "a.nc") as whole, netCDF4.Dataset(sh.folder / "out.nc") as part:
        cuts = dict(time=slice(1, 2), y=slice(1, 3), x=slice(None, None, 2))
        for name in ("time", "y", "x", "geolat", "geolon", "curved"):
            assert part[name].dimensions == whole[name].dimensions
            assert np.array_equal(part[name][:], whole[name][tuple(cuts[axis] for axis in whole[name].dimensions)])


def test_strings_count_once_however_their_width_changes(sh):
    for step, texts in enumerate((["abc", "de"], ["abcdefghijkl", "de"])):
        with h5py.File(sh.folder / f"{step}.h5", "w") as file:
            file["label"] = texts
    assert sh("muster array stats 0.h5 1.h5 --concat --no-header --columns count") == "4\n"
