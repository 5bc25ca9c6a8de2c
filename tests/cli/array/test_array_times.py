"""Files joined and chosen from by their times. cftime and xarray say what is right."""

import itertools
import json
import random

import cftime
import netCDF4
import numpy as np
import pytest
import xarray

CALENDARS = ["standard", "proleptic_gregorian", "julian", "noleap", "all_leap", "360_day"]
DAYS = "days since 2000-01-01"


def write(sh, name, times, units=DAYS, calendar=None, kind="f8", unlimited=True, sst=None, bounds=None, **attributes):
    """Unless it is given, sst is twice the stored time."""
    with netCDF4.Dataset(sh.folder / name, "w") as file:
        file.createDimension("time", None if unlimited else len(times)), file.createDimension("x", 2)
        time = file.createVariable("time", kind, ("time",))
        time[:], time.units = times, units
        if calendar:
            time.calendar = calendar
        if bounds is not None:
            time.bounds = "time_bnds"
            file.createVariable("time_bnds", kind, ("time", "x"))[:] = bounds
        variable = file.createVariable("sst", "f4", ("time", "x"))
        variable[:] = np.outer(np.multiply(times, 2) if sst is None else sst, [1, 1])
        variable.setncatts(attributes)


def read(sh, name, path="all.nc"):
    with netCDF4.Dataset(sh.folder / path) as file:
        return file[name][:].tolist()


def dates(sh, path):
    return [row["time"] for row in sh.rows(f"muster array cat {path} -v 'sst[0]' --coords")]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("calendar", CALENDARS)
def test_dates_are_those_of_cftime(sh, calendar):
    chance = random.Random(calendar)
    for units in ["days since 1582-10-04", "hours since 1-1-1 00:00:0.0", "seconds since 1970-01-01T06:30:15Z",
                  "minutes since 1992-10-8 15:15:42.5 -06:00", "milliseconds since 2000-02-28 12:00"]:
        reach = {"d": 10**6, "h": 10**7}.get(units[0], 10**9)
        times = sorted([*range(-2, 70), *(chance.randrange(-4 * reach, 4 * reach) / 4 for _ in range(200))])
        write(sh, "in.nc", times, units, calendar)
        expected = [date.isoformat() for date in cftime.num2date(times, units, calendar)]
        assert dates(sh, "in.nc") == [text.rstrip("0") if "." in text else text for text in expected]


@pytest.mark.parametrize("unlimited", [True, False])
@pytest.mark.parametrize("options", ["", "--concat"])
def test_months_are_joined_in_the_order_of_their_times(sh, unlimited, options):
    for month, name in enumerate(["jan", "feb", "mar"], 1):
        write(sh, f"{name}.nc", [12, 36], f"hours since 2000-{month}-1", unlimited=unlimited, sst=[month, -month],
              bounds=[[0, 24], [24, 48]])
    sh(f"muster array merge feb.nc mar.nc jan.nc {options} -o all.nc")
    sh("muster array diff jan.nc feb.nc mar.nc --with all.nc")
    starts = [24 * day for day in (0, 1, 31, 32, 60, 61)]
    assert read(sh, "time") == [start + 12 for start in starts]
    assert read(sh, "time_bnds") == [[start, start + 24] for start in starts]
    assert read(sh, "sst") == [[value, value] for value in (1, -1, 2, -2, 3, -3)]
    with netCDF4.Dataset(sh.folder / "all.nc") as file:
        assert file["time"].units == "hours since 2000-1-1"


def test_fms_states_its_calendar_and_origin_only_once(sh):
    for year in 2000, 2001:
        write(sh, f"{year}.nc", [5], f"days since {year}-01-01", "NOLEAP", bounds=[[0, 10]])
        with netCDF4.Dataset(sh.folder / f"{year}.nc", "a") as file:
            file["time_bnds"].units = "days"
            file.createVariable("average_T2", "f8", ("time",))[:] = [10]
            file["average_T2"].units = file["time"].units
    sh("muster array merge 2000.nc 2001.nc -o all.nc")
    assert read(sh, "average_T2") == [10, 375] and read(sh, "time_bnds") == [[0, 10], [365, 375]]


def test_files_that_are_joined_by_time_can_be_deleted(sh):
    write(sh, "a.nc", [0, 1, 2])
    write(sh, "b.nc", [0, 24], "Hours since 2000-1-3 0:0:0", "Gregorian", sst=[4, 6])
    assert sh.run("muster array merge b.nc a.nc -o all.nc --remove-inputs").stderr == ""
    assert [path.name for path in sh.folder.iterdir()] == ["all.nc"] and read(sh, "time") == [0, 1, 2, 3]


def test_a_time_that_comes_again_counts_once_or_is_named(sh):
    write(sh, "a.nc", [0, 1, 2, 1, 2])
    write(sh, "b.nc", [2, 3])
    write(sh, "c.nc", [2, 3], sst=[40, 6])
    sh("muster array merge b.nc a.nc a.nc --concat -o all.nc")
    assert read(sh, "time") == [0, 1, 2, 3]
    message = sh.fails("muster array merge a.nc c.nc -o no.nc")
    assert all(word in message for word in ["a.nc", "c.nc", "2000-01-03", "--overlap"]) and "--concat" not in message
    for rule, value in ("first", 4), ("last", 40):
        sh(f"muster array merge a.nc c.nc --overlap {rule} -f -o all.nc")
        assert read(sh, "sst")[2] == [value, value]


@pytest.mark.parametrize("later, gap", [([105, 135], "2000-02-15T00:00:00 and 2000-04-15T00:00:00"), ([74, 105], "")])
def test_a_missing_month_draws_a_note(sh, later, gap):
    write(sh, "a.nc", [14, 45])
    write(sh, "b.nc", later)
    note = sh.run("muster array merge a.nc b.nc -o all.nc").stderr
    assert gap in note and bool(note) == bool(gap)


@pytest.mark.parametrize("kind, units, times, expected, wide", [
    ("i4", "hours since 2000-01-05", [0, 48], [4, 6], False),
    ("i4", "hours since 2000-01-05", [0, 12], [4, 4.5], True),
    ("i2", "days since 2100-01-01", [0], [36525], True),
    ("f4", "seconds since 2030-01-01", [1], [10958 + 1 / 86400], True),
])
def test_times_keep_their_type_if_that_is_exact(sh, kind, units, times, expected, wide):
    write(sh, "a.nc", [0], kind=kind)
    write(sh, "b.nc", times, units, kind=kind)
    sh("muster array merge a.nc b.nc -o all.nc")
    with netCDF4.Dataset(sh.folder / "all.nc") as file:
        assert file["time"][:].tolist() == [0, *expected] and file["time"].dtype == ("f8" if wide else kind)


@pytest.mark.parametrize("second, words", [
    (dict(calendar="noleap"), "different calendars"),
    (dict(units="months since 2000-01-01"), "cannot be converted"),
    (dict(units="nanoseconds since 2200-01-01", kind="i8"), "cannot be given exactly"),
    (dict(times=np.ma.masked_equal([5.0, 0], 0), sst=[1, 2]), "--salvage"),
])
@pytest.mark.parametrize("options", ["", "--concat", "--overlap last"])
def test_times_that_cannot_be_joined_are_refused(sh, second, words, options):
    write(sh, "a.nc", [0, 1])
    write(sh, "b.nc", **{"times": [5, 7], **second})
    assert words in sh.fails(f"muster array merge a.nc b.nc {options} -o all.nc")


def test_a_record_without_a_time_can_be_left_out(sh):
    write(sh, "a.nc", [0, 1])
    write(sh, "b.nc", np.ma.masked_equal([2.0, 0], 0), sst=[4, 99])
    sh.run("muster array merge a.nc b.nc --salvage -o all.nc", status=1)
    assert read(sh, "sst") == [[0, 0], [2, 2], [4, 4]]


def test_times_without_an_origin_give_way_to_concat(sh):
    write(sh, "a.nc", [20, 30], "s")
    write(sh, "b.nc", [0, 10], "s")
    sh("muster array merge a.nc b.nc -o all.nc; muster array merge a.nc b.nc --concat -o chain.nc")
    assert read(sh, "time") == [0, 10, 20, 30] and read(sh, "time", "chain.nc") == [20, 30, 0, 10]


def test_snapshots_with_a_scalar_time_are_put_in_order(sh):
    for name, day in ("a", 9), ("b", 2):
        time = ((), 0, {"units": f"days since 2000-01-0{day}"})
        xarray.Dataset({"T": ("x", [day, day]), "time": time}).to_netcdf(sh.folder / f"{name}.nc")
    sh("muster array merge a.nc b.nc --concat -o all.nc")
    assert read(sh, "time") == [0, 7] and read(sh, "T") == [[2, 2], [9, 9]]


def test_each_group_goes_by_its_own_time(sh):
    for name, start in ("a", 2), ("b", 0):
        with netCDF4.Dataset(sh.folder / f"{name}.nc", "w") as file:
            for group, times in ("daily", np.arange(start, start + 2)), ("twice", np.arange(start, start + 2, 0.5)):
                own = file.createGroup(group)
                own.createDimension("time", None)
                own.createVariable("time", "f8", ("time",))[:] = times - start
                own["time"].units = f"days since 2000-01-{start + 1}"
                own.createVariable("T", "f4", ("time",))[:] = 10 * times
    sh("muster array merge a.nc b.nc --verify -o all.nc")
    assert read(sh, "daily/time") == [0, 1, 2, 3] and read(sh, "twice/T") == list(range(0, 40, 5))
    rows = sh.rows("muster array cat all.nc -v '*T' --time 2000-01-02 --coords --columns variable,value")
    assert sorted((row["variable"], float(row["value"])) for row in rows) == [
        ("daily/T", 10), ("twice/T", 10), ("twice/T", 15)]


@pytest.mark.parametrize("typed, first, last", [
    ("2000-02", 62, 119), ("2000-2", 62, 119), (" 2000-02-29 ", 118, 119), ("20000229", 118, 119),
    ("2000-02-29T12", 119, 119), ("2000-02-29 12:00:00Z", 119, 119), ("2000-02-29t13:00+01:00", 119, 119),
    ("2000", 0, 199), ("2000-01-31/2000-02", 60, 119), ("2000-04/", 182, 199), ("../2000-01-01", 0, 1),
    ("2000-01-01,2000-01-02", 0, 3),
])
def test_a_date_stands_for_its_whole_period(sh, typed, first, last):
    write(sh, "in.nc", np.arange(200) / 2, unlimited=False)
    sh(f"muster array extract in.nc -v sst --time '{typed}' -o sst.npy")
    assert np.load(sh.folder / "sst.npy")[:, 0].tolist() == list(range(first, last + 1))


@pytest.mark.parametrize("options, words", [
    ("--time 2000-02-30", "not a date of the standard calendar"), ("--time 2000-13", "not a date"),
    ("--time 2000/02", "ends before it begins"), ("--time 2000/02/03", "not a date"), ("--time Feb", "1990-02"),
    ("--time 2000-01-011", "not a date"), ("--time 1999", "from 2000-01-01T00:00:00 to 2000-01-02T00:00:00"),
    ("--time 2000,2001", "no step in 2001"), ("--time 2000 --step 0", "give one of them"),
])
def test_dates_that_choose_nothing_are_errors(sh, options, words):
    write(sh, "in.nc", [0, 1])
    assert words in sh.fails(f"muster array merge in.nc {options} -o out.nc")


@pytest.mark.parametrize("unlimited", [True, False])
def test_dates_are_shown(sh, unlimited):
    write(sh, "in.nc", [59, 60.25], calendar="360_day", unlimited=unlimited)
    both = ["2000-02-30T00:00:00", "2000-03-01T06:00:00"]
    assert [row["time"] for row in sh.rows("muster array stats in.nc -v sst --each-step")] == both
    assert sh.rows("muster array ls in.nc -v sst")[0]["time"] == "/".join(both)
    assert json.loads(sh("muster array ls in.nc --json"))["variables"][0]["time"] == both
    assert dates(sh, "in.nc --raw --step 0:") == ["59", "60.25"]


@pytest.mark.parametrize("options, kept", [("-v sst", True), ("-v 'sst[:]'", True), ("-v 'sst[1:]'", False),
                                           ("-v sst --step 1", False)])
def test_a_part_does_not_state_the_range_of_the_whole(sh, options, kept):
    write(sh, "in.nc", [1, 2], actual_range=np.float32([2, 4]))
    sh(f"muster array extract in.nc {options} -o out.nc")
    with netCDF4.Dataset(sh.folder / "out.nc") as file:
        assert ("actual_range" in file["sst"].ncattrs()) == kept


@pytest.mark.parametrize("kind", ["mar", "zarr"])
def test_ranges_of_converted_months_are_not_taken_from_the_first(sh, kind):
    for month, most in enumerate([5, 100, 100]):
        write(sh, f"{month}.nc", [month], sst=[10 + month], actual_range=np.float32([10 + month] * 2),
              valid_max=np.float32(most))
        sh(f"muster array merge {month}.nc -o {month}.{kind}")
    sh(f"muster array merge 1.{kind} 2.{kind} -o all.nc")
    with netCDF4.Dataset(sh.folder / "all.nc") as file:
        assert file["sst"].ncattrs() == ["valid_max"]
    assert "another valid range" in sh.fails(f"muster array merge ?.{kind} -o three.nc")
    sh(f"muster array merge ?.{kind} -o three.nc --unpack")
    assert read(sh, "sst", "three.nc") == [[None] * 2, [11] * 2, [12] * 2]


def test_diff_goes_by_the_dates(sh):
    write(sh, "a.nc", [0, 1, 2], bounds=[[0, 1], [1, 2], [2, 3]])
    write(sh, "b.nc", [0, 24], "hours since 2000-01-02", sst=[2, 4], bounds=[[0, 24], [24, 48]], unlimited=False)
    write(sh, "c.nc", [0, 1, 2], "days since 2001-01-01")
    sh("muster array diff a.nc b.nc --time 2000-01-02/")
    assert sh.run("muster array diff a.nc b.nc -v sst --columns what,a,b", status=1).stdout.split() == [
        "what", "a", "b", "times", "2000-01-01T00:00:00"]
    sh.run("muster array diff a.nc c.nc -v sst", status=1)
    sh("muster array diff a.nc c.nc -v sst --raw")
    write(sh, "d.nc", [0, 1, 2], calendar="julian")
    assert "calendar" in sh.run("muster array diff a.nc d.nc -v sst", status=1).stdout


def test_months_equal_their_join_though_one_lacks_a_variable(sh):
    write(sh, "1.nc", [1]), write(sh, "2.nc", [2])
    with netCDF4.Dataset(sh.folder / "1.nc", "a") as file:
        file.createVariable("ice", "f4", ("time", "x"))[:] = [[3, 4]]
    sh("muster array merge ?.nc -o all.nc && muster array merge ?.nc -o all.mar")
    sh("muster array diff all.mar all.nc && muster array diff all.nc all.mar")
    with netCDF4.Dataset(sh.folder / "all.nc", "a") as file:
        file["ice"][1, 1] = 0
    assert [row["name"] for row in sh.rows("muster array diff all.mar all.nc", status=1)] == ["ice"]


@pytest.mark.parametrize("kind", ["mar", "zarr", "h5", "nc"])
def test_a_file_whose_time_is_an_axis_equals_its_copy(sh, kind):
    write(sh, "in.nc", [1, 2], unlimited=False)
    write(sh, "other.nc", [1, 2], unlimited=False, sst=[2, 5])
    sh(f"muster array merge in.nc -o out.{kind}")
    sh(f"muster array diff in.nc out.{kind} && muster array diff out.{kind} in.nc")
    assert "sst" in sh(f"muster array diff other.nc out.{kind}", status=1)


def cut(chance, length, most):
    edges = [0, *sorted(chance.sample(range(1, length), chance.randrange(most))), length]
    return list(itertools.pairwise(edges))


def scatter(sh, chance, whole, calendar):
    """Writes tiles of overlapping stretches of time, each stretch with its own origin and packing."""
    steps, (rows, columns) = whole.sizes["time"], whole.sst.shape[1:]
    tiles = list(itertools.product(cut(chance, rows, 3), cut(chance, columns, 3)))
    is_fms = chance.random() < 0.5
    names = []
    for number, (first, end) in enumerate(cut(chance, steps, 5)):
        stretch = whole.isel(time=slice(first, end + chance.randrange(3)))
        origin = f"{chance.randrange(1900, 2100)}-0{chance.randrange(1, 10)}-01"
        units = f"{chance.choice(['days', 'hours', 'seconds'])} since {origin}"
        packing = chance.choice([{}, *({"dtype": "i2", "scale_factor": np.float32(scale), "_FillValue": fill,
                                        "add_offset": np.float32(chance.randrange(270, 290))}
                                       for scale, fill in ((1 / 8, -32768), (1 / 64, 32767)))])
        unlimited = chance.choice([[], ["time"]])
        (sh.folder / f"output{number}").mkdir()
        for rank, ((south, north), (west, east)) in enumerate(tiles):
            tile = stretch.isel(lat=slice(south, north), lon=slice(west, east)).copy(deep=True)
            if is_fms:
                tile.attrs["NumFilesInSet"] = np.int32(len(tiles))
                tile.lat.attrs["domain_decomposition"] = np.int32([1, rows, south + 1, north])
                tile.lon.attrs["domain_decomposition"] = np.int32([1, columns, west + 1, east])
            names.append(f"output{number}/ocean.nc.{rank:04}")
            tile.to_netcdf(sh.folder / names[-1], unlimited_dims=unlimited,
                           encoding={"sst": packing, "time": {"units": units, "calendar": calendar, "dtype": "f8"}})
    chance.shuffle(names)
    return " ".join(names)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(12))
def test_scattered_tiles_and_months_give_what_xarray_makes_of_the_whole(sh, seed):
    chance = random.Random(seed)
    calendar = CALENDARS[seed % len(CALENDARS)]
    times = cftime.num2date(np.arange(16) * 7.25 + 3, "days since 1991-12-01", calendar)
    lat, lon = np.arange(-50.0, 60, 20)[::chance.choice([1, -1])], np.arange(0.0, 360, 40)
    sst = (280 + np.random.default_rng(seed).integers(-80, 80, (len(times), len(lat), len(lon))) / 8).astype("f4")
    sst[:, 2, 3] = np.nan
    bounds = cftime.num2date(np.arange(16)[:, None] * 7.25 + [0, 7.25], "days since 1991-12-01", calendar)
    whole = xarray.Dataset(
        {"sst": (("time", "lat", "lon"), sst, {"units": "K"}), "time_bnds": (("time", "nv"), bounds)},
        {"time": ("time", times, {"bounds": "time_bnds"}), "lat": ("lat", lat, {"units": "degrees_north"}),
         "lon": ("lon", lon, {"units": "degrees_east"})})
    inputs = scatter(sh, chance, whole, calendar)
    south = slice(-40, 10) if lat[0] < 0 else slice(10, -40)
    for options, expected in [
        ("", whole),
        ("--time 1992-02", whole.sel(time="1992-02")),
        ("-v 'sst[lat~-40:10, lon~40:160]' --time 1991/1992-01-20",
         whole.sel(time=slice("1991", "1992-01-20"), lat=south, lon=slice(40, 160))),
        ("-v 'sst[lon~270:40]'", whole.sel(lon=[280, 320, 0, 40])),
    ]:
        sh(f"muster array merge {inputs} --unpack {options} -f -o all.nc")
        with xarray.open_dataset(sh.folder / "all.nc", use_cftime=True) as joined:
            xarray.testing.assert_equal(joined, expected)
