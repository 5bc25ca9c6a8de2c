"""Packing, valid ranges, units and ranges of coordinates. netCDF4-python says what values mean."""

import json

import netCDF4
import numpy as np
import pytest


def write(sh, name, stored, day=0, **attributes):
    stored = np.asarray(stored)
    with netCDF4.Dataset(sh.folder / name, "w") as file:
        file.createDimension("time", None), file.createDimension("x", len(stored))
        file.createVariable("time", "f8", ("time",))[:] = [day]
        file["time"].units = "days since 2000-01-01"
        variable = file.createVariable("T", stored.dtype, ("time", "x"), fill_value=attributes.pop("fill", None))
        variable[0] = stored
        variable.setncatts(attributes)


def meaning(sh, name, variable="T"):
    with netCDF4.Dataset(sh.folder / name) as file:
        return file[variable][:]


STORED = {
    "floats": (np.int16([-7, 0, 1234, -999]),
               dict(scale_factor=np.float32(0.1), add_offset=np.float32(273.15), fill=-999)),
    "doubles": (np.int32([-7, 0, 2**30, 5]), dict(scale_factor=1e-3, missing_value=np.int32(5))),
    "range": (np.uint8([10, 100, 101, 255]), dict(scale_factor=0.1, valid_range=np.uint8([0, 100]), fill=255)),
    "limits": (np.float32([0.1, 0.3, 0.31, -1]), dict(valid_min=np.float32(0.1), valid_max=np.float32(0.3))),
    "integers": (np.int16([1, 2, 3, 400]), dict(valid_max=np.int16(3))),
    "unsigned": (np.int8([1, -2, -128, -1]), dict(_Unsigned="true", scale_factor=np.float32(2), fill=-1)),
}


@pytest.mark.parametrize("case", STORED)
def test_values_mean_what_cf_says(sh, case):
    stored, attributes = STORED[case]
    write(sh, "in.nc", stored, **attributes)
    expected = meaning(sh, "in.nc")[0]
    figures = json.loads(sh("muster array stats in.nc -v T --json"))["variables"][0]
    assert (figures["count"], figures["fills"], figures["nans"]) == (expected.count(), expected.mask.sum(), 0)
    for key in "min", "max", "mean":
        assert figures[key] == pytest.approx(getattr(expected, key)())
    printed = np.array([float(row["value"]) for row in sh.rows("muster array cat in.nc -v T")])
    assert printed[~expected.mask].astype(expected.dtype).tolist() == expected.compressed().tolist()
    raw = [row["value"] for row in sh.rows("muster array cat in.nc -v T --raw")]
    assert np.array(raw).astype(stored.dtype).tolist() == stored.tolist()
    sh("muster array merge in.nc --unpack --verify -o plain.nc; muster array merge in.nc -o kept.nc")
    for name in "plain.nc", "kept.nc":
        assert meaning(sh, name)[0].tolist() == expected.tolist()
        sh(f"muster array diff in.nc {name}")
    sh("muster array diff in.nc kept.nc --raw")
    sh("muster array extract in.nc -v T -o T.npy; muster array diff in.nc T.npy -v T")


def test_a_nan_stays_a_nan_beside_values_that_are_out_of_range(sh):
    write(sh, "in.nc", np.float32([1, np.nan, 50, 50]), valid_range=np.float32([0, 10]))
    row, = sh.rows("muster array stats in.nc -v T")
    assert (row["count"], row["nans"], row["fills"]) == ("1", "1", "2")


def test_equal_bits_with_another_offset_or_unit_differ(sh):
    for name, attributes in dict(a={}, b=dict(add_offset=5.0), c=dict(units="degC"), d=dict(units="kelvin")).items():
        write(sh, f"{name}.nc", np.int16([1, 2]), **{"units": "K", "scale_factor": 0.5, **attributes})
    assert "0.5\t5.5" in sh.run("muster array diff a.nc b.nc", status=1).stdout
    assert "units" in sh.run("muster array diff a.nc c.nc", status=1).stdout
    sh("muster array diff a.nc d.nc; muster array diff a.nc b.nc --raw")


@pytest.mark.parametrize("second", [dict(scale_factor=0.25, fill=-1), dict(scale_factor=0.5, fill=7), dict(fill=-1)])
def test_other_packing_is_joined_only_when_unpacked(sh, second):
    write(sh, "a.nc", np.int16([7, -1]), scale_factor=0.5, fill=-1)
    write(sh, "b.nc", np.int16([7, -1]), 1, **second)
    assert "--unpack" in sh.fails("muster array merge a.nc b.nc -o all.nc")
    sh.run("muster array merge a.nc b.nc --unpack -o all.nc --remove-inputs", status=1)
    assert meaning(sh, "all.nc").tolist() == meaning(sh, "a.nc").tolist() + meaning(sh, "b.nc").tolist()


@pytest.mark.parametrize("first, second, is_same", [
    ("K", "degC", False), ("m", "km", False), ("mm", "Mm", False), ("psu", "g/kg", False),
    ("m/s", "m s-1", True), ("K", "kelvin", True), ("kg m-2 s-1", "kg/m^2/s", True), ("PSU", "psu", True),
])
def test_other_units_are_never_joined(sh, first, second, is_same):
    write(sh, "a.nc", [1.0], units=first)
    write(sh, "b.nc", [2.0], 1, units=second)
    if is_same:
        assert sh.run("muster array merge a.nc b.nc -o all.nc").stderr == ""
        return
    for options in "", "--concat", "--unpack", "--overlap last":
        assert f"'{second}', and not '{first}'" in sh.fails(f"muster array merge a.nc b.nc {options} -o all.nc")


def test_ls_reads_values_only_for_ranges_that_are_asked_for(sh):
    write(sh, "in.nc", np.float32([3, 8]))
    sh("muster array merge in.nc -o in.mar")
    for options, most in ("in.nc", ""), ("in.mar", "8"), ("in.nc --ranges all", "8"), ("in.nc --columns max", "8"):
        assert sh.rows(f"muster array ls {options} -v T")[0]["max"] == most
    assert json.loads(sh("muster array ls in.nc -v T --json --ranges stored"))["variables"][0]["max"] is None


@pytest.fixture
def globe(sh):
    """Whole, and in four parts."""
    with netCDF4.Dataset(sh.folder / "globe.nc", "w") as file:
        for axis, values, units in [("y", np.arange(5, -1, -1) / 10, "degrees_north"),
                                    ("x", np.arange(0, 360, 30), "degrees_east")]:
            file.createDimension(axis, len(values))
            file.createVariable(axis, "f4", (axis,))[:] = values
            file[axis].units = units
        file.createVariable("T", "f4", ("y", "x"))[:] = np.arange(72).reshape(6, 12)
    sh("muster array split globe.nc --grid 2,2 -o part%r.mar")
    return np.arange(72).reshape(6, 12)


@pytest.mark.parametrize("inputs", ["globe.nc", "part?.mar"])
@pytest.mark.parametrize("typed, rows, columns", [
    ("lat~0.1:0.3", np.s_[2:5], range(12)), ("y ~ 0.3 : 0.1, x=2:4", np.s_[2:5], [2, 3]),
    ("lat~:0.1, lon~300:", np.s_[4:], [10, 11]), ("lon~300:30", np.s_[:], [10, 11, 0, 1]),
    ("lon~-60:30, y=::2", np.s_[::2], [10, 11, 0, 1]), ("lon~-90:-60", np.s_[:], [9, 10]),
    ("lon~-180:180", np.s_[:], range(12)), ("lon~330:360", np.s_[:], [11, 0]),
    ("lon~90:30", np.s_[:], [*range(3, 12), 0, 1]),
])
def test_a_range_of_coordinates_has_both_its_ends(sh, globe, inputs, typed, rows, columns):
    expected = globe[rows][:, columns].tolist()
    sh(f"for to in nc mar; do muster array extract {inputs} -v 'T[{typed}]' --verify -o cut.$to; done")
    sh("muster array extract cut.mar -v T -o cut.npy")
    assert meaning(sh, "cut.nc").tolist() == expected == np.load(sh.folder / "cut.npy").tolist()
    assert meaning(sh, "cut.nc", "x").tolist() == [30 * column for column in columns]
    cells = sh.rows(f"muster array cat {inputs} -v 'T[{typed}]' --coords")
    assert [(int(cell["x"]), int(cell["x_coord"]), int(cell["value"])) for cell in cells] == [
        (value % 12, value % 12 * 30, value) for row in expected for value in row]
    listed, = sh.rows(f"muster array ls {inputs} -v 'T[{typed}]' --columns min,max")
    assert (int(listed["min"]), int(listed["max"])) == (np.min(expected), np.max(expected))


@pytest.mark.parametrize("typed, words", [
    ("lat~0.11:0.19", "runs from 0 to 0.5"), ("lat~1:2:3", "is not a number"), ("lat~a:1", "is not a number"),
    ("lat~0:1, y=2", "given twice"),
])
def test_a_range_without_cells_is_an_error(sh, globe, typed, words):
    assert words in sh.fails(f"muster array extract globe.nc -v 'T[{typed}]' -o cut.nc")


def test_a_range_on_a_curved_grid_is_the_box_around_its_cells(sh):
    y, x = np.mgrid[:20, :30]
    lat, lon = y + x / 3, (350 + x - y / 2) % 360
    with netCDF4.Dataset(sh.folder / "curved.nc", "w") as file:
        file.createDimension("y", 20), file.createDimension("x", 30)
        for name, values in ("nav_lat", lat), ("nav_lon", lon), ("T", 100 * y + x):
            file.createVariable(name, "f8", ("y", "x"))[:] = values
        file["T"].coordinates = "nav_lat nav_lon"
    sh("muster array extract curved.nc -v 'T[lat~8:12, lon~355:5]' -o cut.npy")
    rows, columns = np.nonzero((lat >= 8) & (lat <= 12) & ((lon >= 355) | (lon <= 5)))
    box = np.s_[rows.min():rows.max() + 1, columns.min():columns.max() + 1]
    assert np.array_equal(np.load(sh.folder / "cut.npy"), (100 * y + x)[box])
