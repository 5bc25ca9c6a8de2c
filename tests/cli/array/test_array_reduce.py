"""array reduce. xarray, CDO and NumPy say what the results are, and netCDF4-python reads them."""

import netCDF4
import numpy as np
import pytest
import xarray

from climate import LAT, UNITS, write_run

CALENDARS = "standard", "noleap", "360_day"
FIELDS = "temp", "sst", "u"


def load(sh, name):
    return xarray.load_dataset(sh.folder / name, use_cftime=True)


def values(sh, name, variable):
    with netCDF4.Dataset(sh.folder / name) as file:
        return np.ma.filled(file[variable][:].astype("f8"), np.nan)


def assert_close(found, expected):
    assert np.shape(found) == np.shape(expected) and not np.isnan(expected).all()
    np.testing.assert_allclose(found, expected, rtol=2e-6, atol=1e-6)


def write(sh, name, axes, stored, fill=None, **attributes):
    """Adds a variable to in.nc."""
    stored = np.asarray(stored)
    with netCDF4.Dataset(sh.folder / "in.nc", "a" if (sh.folder / "in.nc").exists() else "w") as file:
        for axis, length in zip(axes.split(), stored.shape):
            if axis not in file.dimensions:
                file.createDimension(axis, None if axis == "time" and axes.startswith(axis) else length)
        variable = file.createVariable(name, stored.dtype, axes.split(), fill_value=fill)
        variable[:] = stored
        variable.setncatts(attributes)


def printed(sh, options):
    return [float(row["value"]) for row in sh.rows(f"muster array reduce {options} --to tsv")]


@pytest.fixture
def run(sh):
    write_run(sh.folder / "run.nc")


@pytest.mark.parametrize("calendar", CALENDARS)
def test_periods_agree_with_cdo(sh, calendar):
    write_run(sh.folder / "run.nc", calendar)
    # These operators of CDO's let steps weigh alike.
    for operator, options in dict(
            timmean="--mean time", timstd="--std time", monsum="--sum time --by month", daymin="--min time --by day",
            yearmax="--max time --by year", seasmean="--mean time --by season",
            ymonmean="--mean time --by month-of-year", yseasstd="--std time --by season-of-year").items():
        sh(f"cdo -s -b F64 {operator} run.nc cdo.nc && muster array reduce run.nc {options} --equal-steps -f -o out.nc")
        for name in FIELDS:
            assert_close(values(sh, "out.nc", name), values(sh, "cdo.nc", name))
        if not operator.startswith(("ymon", "yseas")):
            assert values(sh, "out.nc", "time_bnds").tolist() == values(sh, "cdo.nc", "time_bnds").tolist()


@pytest.mark.parametrize("calendar", CALENDARS)
def test_months_weigh_by_their_days_as_in_cdo(sh, calendar):
    write_run(sh.folder / "run.nc", calendar)
    sh("cdo -s -b F64 monmean run.nc months.nc && cdo -s yearmonmean months.nc cdo.nc")
    sh("muster array reduce months.nc --mean time --by year -o out.nc")
    for name in FIELDS:
        assert_close(values(sh, "out.nc", name), values(sh, "cdo.nc", name))


@pytest.mark.parametrize("name", FIELDS)
def test_space_agrees_with_cdo(sh, run, name):
    operators = dict(zonmean="--mean lon", mermax="--max lat", fldsum="--sum lat,lon")
    if name == "temp":
        operators.update(fldmean="--mean lat,lon --weights area_t", fldstd="--std lat,lon --weights area_t")
    for operator, options in operators.items():
        sh(f"cdo -s -b F64 {operator} -selname,{name} run.nc cdo.nc")
        sh(f"muster array reduce run.nc -v {name} {options} -f -o out.nc")
        assert_close(values(sh, "out.nc", name), values(sh, "cdo.nc", name).squeeze())


@pytest.mark.parametrize("calendar", CALENDARS)
def test_weighted_steps_and_staggered_cells_agree_with_xarray(sh, calendar):
    write_run(sh.folder / "run.nc", calendar)
    data = load(sh, "run.nc")
    data["days"] = "time", np.diff(values(sh, "run.nc", "time_bnds"))[:, 0]
    areas = dict(temp=data.area_t * data.dz, sst=data.area_t, u=data.area_u * data.dz)
    for method in "mean", "std":
        sh(f"muster array reduce run.nc --{method} time --by month-of-year -f -o months.nc")
        sh(f"muster array reduce run.nc --{method} time,z,lat,lon --weights area_t,area_u,dz --by year -f -o years.nc")
        for name in FIELDS:
            def reduced(part, weights=1, axes="time"):
                return getattr(part[name].astype("f8").weighted(part.days * weights), method)(axes)
            assert_close(values(sh, "months.nc", name), [reduced(part) for _, part in data.groupby("time.month")])
            assert_close(values(sh, "years.nc", name),
                         [reduced(part, areas[name], data[name].dims) for _, part in data.groupby("time.year")])


@pytest.mark.parametrize("method", ["mean", "sum", "min", "max", "std"])
def test_each_variable_loses_the_axes_that_it_has(sh, run, method):
    data = load(sh, "run.nc")
    sh(f"muster array reduce run.nc --{method} z,xt,yu --verify -o out.nc")
    found = load(sh, "out.nc")
    for name in FIELDS:
        axes = {"z", "xt", "yu"} & set(data[name].dims)
        expected = getattr(data[name].astype("f8"), method)(axes).where(data[name].count(axes) > 0)
        assert found[name].dims == expected.dims
        assert_close(found[name].values, expected.values)
    assert found.time.values.tolist() == data.time.values.tolist() and found.yt_bnds.values.shape == (6, 2)
    assert_close(found.area_t.values, data.area_t.sum("xt").values)


def test_coordinates_and_cell_methods_follow_cf(sh, run):
    sh("muster array reduce run.nc -v 'temp[z=1, lat~-30:10, lon~270:45]' --time 1992 --max time,lat,lon -o out.nc")
    with netCDF4.Dataset(sh.folder / "out.nc") as file:
        temp = file["temp"]
        assert (temp.dimensions, temp.dtype, temp._FillValue) == (("time",), "f4", np.float32(1e20))
        assert temp.cell_methods == "time: mean time: yt: xt: maximum"
        assert set(temp.coordinates.split()) == {"z", "yt", "xt"}
        assert temp[0] == np.nanmax(values(sh, "run.nc", "temp")[4:28, 1, 1:4][..., [6, 7, 0, 1]])
        assert {name: file[file[name].bounds][:].tolist() for name in ("time", "yt", "xt")} == dict(
            time=[[61, 426]], yt=[-40, 20], xt=[270, 405])
        assert [file[name][:].tolist() for name in ("time", "z", "yt", "xt")] == [[243.5], 20, -10, 337.5]
        assert "--time 1992 --max time,lat,lon" in file.history


def test_a_climatology_has_its_own_bounds_and_its_months_weigh_by_their_days(sh, run):
    sh("muster array reduce run.nc -v temp --mean time --by month-of-year -o months.nc")
    sh("muster array reduce months.nc --mean time -o year.nc")
    with netCDF4.Dataset(sh.folder / "months.nc") as file:
        assert file["temp"].cell_methods == "time: mean within years time: mean over years"
        assert "bounds" not in file["time"].ncattrs()
        dates = netCDF4.num2date(file["time"][:], UNITS, "noleap")
        assert [(date.year, date.month) for date in dates] == [(1992, month) for month in range(1, 13)]
        ends = netCDF4.num2date(file[file["time"].climatology][:], UNITS, "noleap")
        assert [str(date)[:10] for date in ends[[0, 11]].flat] == [
            "1992-01-01", "1993-02-01", "1991-12-01", "1994-01-01"]
        expected = np.ma.average(file["temp"][:], 0, [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
    assert_close(values(sh, "year.nc", "temp")[0], expected.filled(np.nan))


def test_a_step_belongs_where_its_bounds_lie_and_fms_intervals_add_up(sh):
    # The times are those of the ends, as CESM writes them.
    write(sh, "time", "time", [334.0, 365, 396], units="days since 2001-01-01", calendar="noleap", bounds="edges")
    write(sh, "edges", "time nv", [[304.0, 334], [334, 365], [365, 396]], units="days")
    for name, stored in dict(T1=[304.0, 334, 365], T2=[334.0, 365, 396], DT=[30.0, 31, 31]).items():
        write(sh, name, "time", stored)
    write(sh, "T", "time", [61.0, 122, 5], time_avg_info="T1,T2,DT")
    rows = sh.rows("muster array reduce in.nc --mean time --by year --to tsv")
    assert [(row["time"], row["value"]) for row in rows] == [
        ("2001-12-01T12:00:00", "92"), ("2002-01-16T12:00:00", "5")]
    sh("muster array reduce in.nc --mean time --by season -o out.nc")
    assert [values(sh, "out.nc", name).tolist() for name in ("T", "T1", "T2", "DT")] == [
        [61, 63.5], [304, 334], [334, 396], [30, 62]]


def test_a_time_that_is_not_the_first_axis_weighs_by_its_bounds_too(sh):
    write(sh, "T", "station time", [[1.0, 5, 9], [2, 2, 6]])
    write(sh, "time", "time", [0.5, 2.5, 6], units="days since 2001-01-01", bounds="edges")
    write(sh, "edges", "time nv", [[0.0, 1], [1, 4], [4, 8]])
    assert printed(sh, "in.nc --mean time") == [6.5, 4]
    assert printed(sh, "in.nc --mean time -v 'T[:, 1:]' --equal-steps") == [7, 4]
    assert printed(sh, "in.nc --mean time -v 'T[0, 1::-1]'") == [4]


def test_types_and_missing_values(sh):
    write(sh, "count", "y x", np.int16([[30000, 30000, 1], [-9, -9, -9]]), fill=-9)
    write(sh, "packed", "y x", np.int16([[2, 4, 99], [6, 6, 6]]), scale_factor=np.float32(0.5), valid_max=np.int16(50))
    write(sh, "zero", "y x", np.float32([[1, -1, 0], [np.nan, np.inf, 3]]), fill=0)
    write(sh, "large", "y x", np.float32([[2**24, 1, 1], [1, 1, 2**24]]))
    write(sh, "offset", "y x", 1e9 + np.float64([[1, 1, 4], [0.1, 0.1, 0.1]]))
    write(sh, "huge", "n", np.int64([2**53 + 1, 2**53]))
    for method, expected in dict(
            sum=dict(count=("f8", [60001, None]), packed=("f4", [3, 9]), zero=("f4", [0, np.inf]),
                     large=("f4", [2**24 + 2] * 2)),
            min=dict(count=("i2", [1, None]), zero=("f4", [-1, 3])),
            std=dict(offset=("f8", [pytest.approx(2**0.5), 0]))).items():
        sh(f"muster array reduce in.nc --{method} x -f -o out.nc")
        with netCDF4.Dataset(sh.folder / "out.nc") as file:
            assert {name: (file[name].dtype.str[1:], file[name][:].tolist()) for name in expected} == expected
            assert file["huge"][:].tolist() == [2**53 + 1, 2**53]
    assert printed(sh, "in.nc -v packed --sum x --raw") == [105, 18]
    assert "past 2^53" in sh.fails("muster array reduce in.nc -v huge --max n -o huge.nc")


def test_a_valid_range_costs_no_fill_value_and_a_mean_has_no_flags(sh):
    write(sh, "T", "y x", np.float32([[1, 3, 900], [-1e20] * 3]), fill=-1e20, valid_range=np.float32([-10, 500]))
    write(sh, "kind", "y x", np.int8([[0, 1, 1], [0, 0, 0]]), flag_values=np.int8([0, 1]), flag_meanings="sea ice")
    sh("muster array reduce in.nc --mean x -o mean.nc && muster array reduce in.nc --max x -o max.nc")
    with netCDF4.Dataset(sh.folder / "mean.nc") as mean, netCDF4.Dataset(sh.folder / "max.nc") as greatest:
        assert [(file["T"][:].tolist(), file["T"]._FillValue) for file in (mean, greatest)] == [
            ([2, None], np.float32(-1e20)), ([3, None], np.float32(-1e20))]
        assert ["flag_meanings" in file["kind"].ncattrs() for file in (mean, greatest)] == [False, True]


def test_lat_and_lon_together_span_a_curvilinear_grid(sh):
    fields = dict(T=np.arange(12.0).reshape(2, 2, 3) ** 2, U=np.arange(16.0).reshape(2, 2, 4) ** 2)
    for name, x in dict(T="west_east", U="west_east_stag").items():
        write(sh, f"XLAT_{name}", f"south_north {x}", fields[name][0], units="degree_north")
        write(sh, f"XLONG_{name}", f"south_north {x}", fields[name][0], units="degree_east")
        write(sh, name, f"z south_north {x}", fields[name], coordinates=f"XLONG_{name} XLAT_{name}")
    assert printed(sh, "in.nc --sum lat,lon") == [*fields["T"].sum((1, 2)), *fields["U"].sum((1, 2))]
    assert "no variable has the axis 'lon'" in sh.fails("muster array reduce in.nc --sum lon -o out.nc")


def test_a_deviation_refuses_negative_weights(sh):
    write(sh, "T", "x", [1.0, 2, 4])
    write(sh, "w", "x", [1.0, -1, 2])
    assert printed(sh, "in.nc -v T --mean x --weights w") == [3.5]
    assert "the weight 'w' is negative at [1]" in sh.fails("muster array reduce in.nc --std x --weights w -o out.nc")


def test_weights_may_be_missing_only_where_values_are(sh):
    write(sh, "T", "time x", np.float32([[1, 3, -9, np.inf], [5, 7, 8, 0]]), fill=-9, units="K", standard_name="heat")
    write(sh, "w", "x", [3.0, 1, -9, 0], fill=-9, units="m/s")
    write(sh, "thickness", "time x", np.int8([[1, 1, 1, 0], [3, 0, 1, 0]]))
    assert printed(sh, "in.nc -v T --step 0 --mean x --weights w") == [1.5]
    assert printed(sh, "in.nc -v T --step 0 --max x --weights w") == [3]
    assert printed(sh, "in.nc -v 'T[:3]' --mean time --weights thickness") == [4, 3, 8]
    sh("muster array reduce in.nc -v T --step 0 --sum x --weights w -o sum.nc")
    assert load(sh, "sum.nc")["T"].attrs == dict(units="K (m/s)", cell_methods="x: sum")
    assert "the weight 'w' is missing at [2], where 'T' at step 1 has a value" in sh.fails(
        "muster array reduce in.nc -v T --mean x --weights w -o out.nc")


def test_weights_come_from_another_file_and_a_variable_without_any_is_left_out(sh, run):
    sh("ncks -v area_t run.nc grid.nc && ncks -C -x -v area_t,area_u run.nc fields.nc")
    notes = sh.run("muster array reduce fields.nc grid.nc --mean lat,lon --weights area_t -o out.nc").stderr
    assert "'u' (steps, z, yu, xu) has no weights" in notes and "u" not in load(sh, "out.nc")
    data = load(sh, "run.nc")
    assert_close(values(sh, "out.nc", "sst"), data.sst.weighted(data.area_t).mean(["yt", "xt"]).values)


def test_every_output_format_has_it(sh, run):
    expected = np.ma.masked_invalid(values(sh, "run.nc", "temp")).max((0, 1)).filled(np.nan)
    for name in "out.mar", "out.h5", "out.zarr", "out.npy":
        sh(f"muster array reduce run.nc -v temp --max time,z --verify -o {name}")
    assert_close(np.load(sh.folder / "out.npy"), expected)
    sh("muster array diff out.mar out.h5 -v temp && muster array diff out.mar out.zarr -v temp")
    rows = sh.rows("muster array reduce run.nc -v temp --max time,z | muster array reduce - --min xt --coords")
    assert [(float(row["yt_coord"]), np.float32(row["value"])) for row in rows] == list(
        zip(LAT, np.nanmin(expected, 1)))


def test_a_tolerance_is_for_the_results(sh, run):
    sh("muster array merge run.nc --keepbits temp=20 -o rounded.nc")
    sh("muster array reduce rounded.nc -v temp --sum time -o exact.nc")
    sh("muster array reduce rounded.nc -v temp --sum time --tolerance 0.5 --verify -o out.nc")
    assert 0.1 < np.nanmax(abs(values(sh, "out.nc", "temp") - values(sh, "exact.nc", "temp"))) <= 0.5
    assert set(load(sh, "exact.nc").temp.attrs) == {"units", "cell_methods", "cell_measures"}
    assert "not for tables" in sh.fails("muster array reduce run.nc --sum time --tolerance 0.5 -o out.csv")


def test_pieces_without_names_go_by_position_and_their_holes_are_left_out(sh):
    whole = np.arange(24, dtype="i4").reshape(4, 6)
    np.save(sh.folder / "a.npy", whole[:2]), np.save(sh.folder / "b.npy", whole[3:])
    (sh.folder / "pieces.csv").write_text("file,name,offset,count\na.npy,T,0x0,2x6\nb.npy,T,3x0,1x6\n")
    assert "is missing 6 of 24 cells" in sh.fails("muster array reduce --manifest pieces.csv --mean 0 -o out.npy")
    assert sh.run("muster array reduce a.npy --sum 1 -o sums.npy").stderr == ""
    assert np.load(sh.folder / "sums.npy").tolist() == whole[:2].sum(1).tolist()
    assert printed(sh, "--manifest pieces.csv --partial --mean 0") == whole[[0, 1, 3]].mean(0).tolist()
    assert printed(sh, "--manifest pieces.csv --partial --min=-1") == pytest.approx([0, 6, np.nan, 18], nan_ok=True)
    assert printed(sh, "--manifest pieces.csv --fill 100 --axes y,x --max x") == [5, 11, 100, 23]


def test_what_people_type_means_the_same(sh, run):
    expected = printed(sh, "run.nc -v temp --mean time,yt,xt --by month-of-year")
    for words in ("--mean 'TIME, Lat ,lon' --by Month_of_Year", "--mean 'step YT xt' --by ' month of year'",
                  "--mean longitude --mean latitude,time, --by=month-of-year",
                  "--mean \"['time', 'yt', 'xt']\" --by month-of-year", "--mean 'xt;yt;Time' --by month-of-year"):
        assert printed(sh, f"run.nc -v temp {words}") == expected


@pytest.mark.parametrize("options, message", [
    ("", "one of --mean, --sum, --min, --max and --std is needed"),
    ("--mean depth", "no variable has the axis 'depth'\nhint: the axes are z, xu, yu, time, yt, xt"),
    ("-v sst --mean z", "'sst' has no axis 'z'"),
    ("--mean lat lon", "axes go with commas"),
    ("--mean ''", "--mean: is empty"),
    ("--mean time --max z", "--mean and --max are two reductions"),
    ("--mean z --by month", "hint: give --mean time"),
    ("--mean time --by week", "'week' is none of day, month"),
    ("-v dz --mean z --by month", "there are no steps for --by"),
    ("--mean lat --weights area", "--weights: there is no variable 'area'"),
    ("-v u --mean lat --weights area_t", "'area_t' (yt, xt) has axes that 'u' (steps, z, yu, xu) lacks"),
    ("-v u -v temp --mean lat,z --weights area_t,dz", "'u' (steps, z, yu, xu) has no weights"),
    ("-v 'u[z=0]' -v 'u[z=1]' --mean time", "'u' is selected twice"),
    ("--mean time --coords", "are for tables")])
def test_what_cannot_be_done_is_a_clear_error(sh, run, options, message):
    assert message in sh.fails(f"muster array reduce run.nc {options} -o out.nc")


def test_steps_without_dates_or_bounds_and_text(sh):
    write(sh, "time", "time", [1.0, 2], units="seconds", bounds="edges")
    write(sh, "edges", "time nv", [[0, 1], [1, np.nan]])
    write(sh, "T", "time", [1.0, 2])
    write(sh, "label", "time n", np.array([[b"a"], [b"b"]]))
    assert "--by needs dates" in sh.fails("muster array reduce in.nc --max time --by day -o out.nc")
    assert "'edges' at step 1 does not hold two times" in sh.fails("muster array reduce in.nc --mean time -o out.nc")
    assert "'label' holds no numbers" in sh.fails("muster array reduce in.nc -v label --max time -o out.nc")
    result = sh.run("muster array reduce in.nc --mean time --equal-steps --columns value --no-header")
    assert result.stdout == "1.5\n" and "'label' holds no numbers, so it cannot be reduced; left out" in result.stderr


def test_bounds_that_no_attribute_names_are_no_data(sh):
    for name, origin, ends in ("a.nc", "2001-01-01", [[0.0, 31], [31, 59]]), ("b.nc", "2001-03-01", [[0.0, 31]]):
        write(sh, "time", "time", np.mean(ends, 1), units=f"days since {origin}")
        write(sh, "time_bnds", "time nv", ends)
        write(sh, "lat", "lat", [5.0, 20, 40])
        write(sh, "lat_bounds", "lat nv", [[0.0, 10], [10, 30], [30, 50]])
        write(sh, "T", "time lat", [[1.0] * 3, [91] * 3][:len(ends)])
        (sh.folder / "in.nc").rename(sh.folder / name)
    assert printed(sh, "a.nc b.nc --mean time,lat") == [(31 + 28 * 91 + 31) / 90]
    for options, edges in ("", [0, 50]), ("-v 'T[lat=1:]'", [10, 50]):
        sh(f"muster array reduce a.nc b.nc {options} --mean time,lat -f -o out.nc")
        with netCDF4.Dataset(sh.folder / "out.nc") as file:
            assert [file[file[name].bounds][:].tolist() for name in ("time", "lat")] == [[[0, 90]], edges]
    sh("muster array reduce a.nc --sum lat -f -o out.nc")
    assert values(sh, "out.nc", "time_bnds").tolist() == [[0, 31], [31, 59]]


@pytest.mark.parametrize("command, terms, ancillary", [
    ("merge in.nc", True, "count flag"),
    ("extract in.nc -v T", False, None),
    ("extract in.nc -v T -v ps -v top -v flag", True, "flag"),
    ("merge in.nc --exclude ps --exclude flag", False, "count"),
    ("reduce in.nc --mean time", True, "count"),
    ("reduce in.nc -v T --mean time", False, None),
    ("reduce in.nc --sum time", False, "count"),
    ("reduce in.nc --mean lev", False, "count flag")])
def test_attributes_name_no_variable_that_is_gone(sh, command, terms, ancillary):
    write(sh, "T", "time lev x", np.ones((2, 2, 3)), ancillary_variables="count flag")
    write(sh, "lev", "lev", [0.2, 0.8], formula_terms="sigma: lev ps: ps ptop: top")
    write(sh, "ps", "time x", np.ones((2, 3)))
    write(sh, "top", "", 5.0)
    write(sh, "count", "time x", np.ones((2, 3)))
    write(sh, "flag", "time x", np.full((2, 3), b"a"))
    notes = sh.run(f"muster array {command} -o out.nc").stderr
    with netCDF4.Dataset(sh.folder / "out.nc") as file:
        assert ("formula_terms" in file["lev"].ncattrs()) == terms
        assert getattr(file["T"], "ancillary_variables", None) == ancillary
        assert ("loses its formula_terms" in notes) == ("ps" not in file.variables)


@pytest.mark.parametrize("units", [None, "minutes since simulation start"])
def test_periods_go_by_the_texts_of_wrf(sh, units):
    dates = ["2020-01-31_06:00:00", "2020-01-31_18:00:00", "2020-02-29_00:00:00", "2021-01-01_00:00:00"]
    with netCDF4.Dataset(sh.folder / "in.nc", "w") as file:
        file.createDimension("Time", None)
    write(sh, "Times", "Time DateStrLen", np.array([list(date) for date in dates], "S1"))
    write(sh, "T", "Time", [1.0, 2, 4, 9])
    if units:
        write(sh, "XTIME", "Time", [0.0, 720, 41400, 483480], units=units)
    assert sh.run("muster array reduce in.nc --mean time --by month --verify -o out.nc").stderr == ""
    found = xarray.load_dataset(sh.folder / "out.nc", use_cftime=True, drop_variables=["XTIME", "XTIME_bnds"])
    assert found["T"].values.tolist() == [1.5, 4, 9] and found["T"].dims == ("Time",)
    assert list(map(str, found.Time.values)) == ["2020-01-31 12:00:00", "2020-02-29 00:00:00", "2021-01-01 00:00:00"]
    assert list(map(str, found.Time_bnds.values[0])) == ["2020-01-31 06:00:00", "2020-01-31 18:00:00"]
    assert printed(sh, "in.nc -v T --max time --by month-of-year") == [9, 4]
    with netCDF4.Dataset(sh.folder / "in.nc", "a") as file:
        file["Times"][2, 5] = b"x"
    assert "at step 2 has no time" in sh.fails("muster array reduce in.nc --mean time --by month -o bad.nc")


def test_the_tiles_of_wrf_have_dates(sh, data):
    sh("muster array reduce {}/wrfout* -v T --mean time --by month -o out.nc", data / "wrf")
    assert_close(values(sh, "out.nc", "T")[0], np.load(data / "wrf/expected/T.npy").mean(0))
    assert str(load(sh, "out.nc").Time.values[0]).startswith("2020-01-01")


def test_a_place_on_a_grid_that_moves_is_that_of_the_chosen_steps(sh):
    write(sh, "XLAT", "time y", [[10.0, 20, 30], [10, 20, 30], [20, 30, 40]], units="degree_north")
    write(sh, "T", "time y", [[1.0, 2, 3], [4, 5, 6], [7, 8, 9]], coordinates="XLAT")
    assert printed(sh, "in.nc -v 'T[lat~20]' --step 0:2 --sum time") == [7]
    assert [row["value"] for row in sh.rows("muster array cat in.nc -v 'T[lat~20]' --step last")] == ["7"]
    for place in "20", "15:35":
        assert "the grid of 'T' moves: 'XLAT' at step 2" in sh.fails(f"muster array cat in.nc -v 'T[lat~{place}]'")
