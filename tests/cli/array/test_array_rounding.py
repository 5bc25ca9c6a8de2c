"""--tolerance and --keepbits. NumPy judges the bounds, on what the formats' own libraries read."""

import json

import h5py
import netCDF4
import numpy as np
import pytest

FILL = np.float32(-1e20)
EXACT = ["time", "time_bnds", "lat", "lon", "depth", "area", "mask", "dt", "packed"]


def waves(shape, dtype="f4"):
    z, y, x = np.ogrid[tuple(slice(length) for length in shape)]
    noise = np.random.default_rng(0).normal(0, 0.002, shape)
    return (280 + 10 * np.sin(x / 19) * np.cos(y / 17) + z / 3 + noise).astype(dtype)


def write_ocean(path, days=(0, 1, 2)):
    field = waves((len(days), 60, 90), "f8")
    with netCDF4.Dataset(path, "w") as file:
        for axis, length in dict(time=None, lat=60, lon=90, nv=2).items():
            file.createDimension(axis, length)

        def add(name, dtype, axes, values, fill=None, **attributes):
            variable = file.createVariable(name, dtype, axes.split(), fill_value=fill)
            variable[:] = values
            variable.setncatts(attributes)
        add("time", "f8", "time", np.add(days, 0.123), units="days since 2000-01-01", bounds="time_bnds")
        add("time_bnds", "f8", "time nv", np.add.outer(days, [0.001, 1.001]))
        add("lat", "f4", "lat", np.linspace(-80, 80, 60))
        add("lon", "f8", "lon", np.linspace(0, 359, 90))
        add("depth", "f4", "lat lon", field[0])
        add("area", "f4", "lat lon", field[0])
        add("mask", "i4", "lat lon", field[0] * 100)
        add("dt", "f8", "time", 0.0123)
        add("packed", "f4", "lat lon", field[0], scale_factor=100.0)
        heat = field.astype("f4")
        heat[:, :20, :30], heat[0, 40, 1:4] = FILL, [np.nan, np.inf, -np.inf]
        add("T", "f4", "time lat lon", heat, FILL, coordinates="depth", cell_measures="area: area")
        add("S", "f8", "time lat lon", field / 8, actual_range=[field.min() / 8, field.max() / 8])


@pytest.fixture
def ocean(sh):
    write_ocean(sh.folder / "in.nc")
    return stored(sh, "in.nc")


def stored(sh, name):
    if name.endswith(".h5"):
        with h5py.File(sh.folder / name) as file:
            return {key: file[key][()] for key in file}
    if not name.endswith(".nc"):
        sh(f"muster array merge {name} -fo back.nc")
        name = "back.nc"
    with netCDF4.Dataset(sh.folder / name) as file:
        file.set_auto_maskandscale(False)
        return {key: variable[:] for key, variable in file.variables.items()}


def attributes(sh, name, variable):
    return json.loads(sh.rows(f"muster array ls {name} -v {variable}")[0]["attributes"] or "{}")


def error(before, after):
    """The largest, after checking that all which is no value has stayed."""
    is_value = np.isfinite(before) & (before != FILL)
    assert before.dtype == after.dtype and before[~is_value].tobytes() == after[~is_value].tobytes()
    return np.abs(after[is_value].astype("g") - before[is_value]).max()


def size(sh, name):
    path = sh.folder / name
    return sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file())


@pytest.mark.parametrize("kind", ["mar", "nc", "h5", "zarr"])
def test_the_bound_holds_and_is_recorded_and_the_grid_stays_exact(sh, ocean, kind):
    sh(f"muster array merge in.nc --tolerance 0.05 --tolerance S=1e-3 --verify -o out.{kind}")
    found = stored(sh, f"out.{kind}")
    for name, bound in ("T", 0.05), ("S", 1e-3):
        assert bound / 2 < error(ocean[name], found[name]) <= bound
        assert attributes(sh, f"out.{kind}", name)["muster_tolerance"] == bound
    assert "actual_range" not in attributes(sh, f"out.{kind}", "S")
    for name in EXACT:
        assert found[name].tobytes() == ocean[name].tobytes(), name
    sh(f"muster array merge in.nc -o exact.{kind}")
    assert size(sh, f"out.{kind}") < 0.7 * size(sh, f"exact.{kind}")


@pytest.mark.parametrize("kind", ["mar", "nc", "h5", "zarr"])
def test_keepbits_rounds_to_nearest_and_follows_cf(sh, ocean, kind):
    sh(f"muster array merge in.nc --keepbits 9 --verify -o out.{kind}")
    found = stored(sh, f"out.{kind}")
    for name in "TS":
        fraction, exponent = np.frexp(ocean[name])
        expected = np.where(ocean[name] == FILL, FILL, np.ldexp(np.rint(fraction * 1024) / 1024, exponent))
        assert np.array_equal(found[name], expected, equal_nan=True)
    sh(f"muster array diff in.nc --with out.{kind} --rtol 0.001 && muster array extract out.{kind} -v T -o T.nc")
    with netCDF4.Dataset(sh.folder / "T.nc") as file:
        container = file[file["T"].getncattr("quantization")]
        assert (container.algorithm, file["T"].quantization_nsb) == ("bitround", 9)
        assert container.implementation == "muster version " + sh("muster --version").split()[1]


def test_ties_go_to_even_and_flat_files_are_rounded_too(sh):
    np.save(sh.folder / "v.npy", np.float32([1.125, 1.375, -1.625, 1.9, 3.4e38, 1e-44]))
    sh("muster array merge v.npy --keepbits 2 --verify -o out.npy")
    assert np.array_equal(np.load(sh.folder / "out.npy"), np.float32([1, 1.5, -1.5, 2, 3.4e38, 1e-44]))
    sh("muster array merge v.npy --tolerance 0.25 --verify --to raw -o out.bin")
    assert np.array_equal(np.fromfile(sh.folder / "out.bin", "f4"), np.float32([1, 1.5, -1.5, 2, 3.4e38, 0]))


def test_no_value_becomes_missing_and_none_comes_back(sh):
    with netCDF4.Dataset(sh.folder / "in.nc", "w") as file:
        file.createDimension("x", 1001)
        ice = file.createVariable("ice", "f4", "x", fill_value=0)
        ice[:] = np.arange(-200, 801) / 700
        ice.setncatts(dict(valid_range=np.float32([-0.15, 0.95]), missing_value=np.float32(0.5)))
        before = ice[:]
    for option in "--tolerance 0.2", "--keepbits 1":
        sh(f"muster array merge in.nc {option} --verify -fo out.nc")
        with netCDF4.Dataset(sh.folder / "out.nc") as file:
            after = file["ice"][:]
        assert np.array_equal(after.mask, before.mask) and 0.1 < np.abs(after - before).max() <= 0.2


def test_a_fill_for_holes_stays_exact(sh):
    np.save(sh.folder / "v.npy", np.full(4, 0.3))
    sh("muster array pack v.npy --shape 6 --offset 0 | muster array merge - --fill 0.123 --tolerance 0.125 -o out.npy")
    assert np.load(sh.folder / "out.npy").tolist() == [0.25] * 4 + [0.123] * 2


def test_errors_add_up_and_copies_add_none(sh, ocean):
    sh("muster array merge in.nc -v T --tolerance 0.03 -o a.mar && muster array merge a.mar --tolerance 0.05 -o b.nc")
    assert attributes(sh, "b.nc", "T")["muster_tolerance"] == pytest.approx(0.08)
    assert 0.03 < error(ocean["T"], stored(sh, "b.nc")["T"]) <= 0.08
    sh("muster array merge b.nc --keepbits 10 -o c.nc && muster array merge c.nc --keepbits 8 -o d.nc")
    recorded = attributes(sh, "d.nc", "T")
    assert recorded["muster_relative_tolerance"] == (1 + 2 ** -11) * (1 + 2 ** -9) - 1
    assert recorded["muster_tolerance"] == pytest.approx(0.08 * (1 + 2 ** -11) * (1 + 2 ** -9))
    assert recorded["quantization_nsb"] == 8
    for options in "", "--chunks 31,90", "--level 3":
        sh(f"muster array merge a.mar {options} --verify -fo copy.mar && muster array diff a.mar --with copy.mar")
        assert attributes(sh, "copy.mar", "T") == attributes(sh, "a.mar", "T")
        assert size(sh, "copy.mar") < 1.3 * size(sh, "a.mar")


def test_the_rounding_of_the_netcdf_library_counts(sh):
    with netCDF4.Dataset(sh.folder / "in.nc", "w") as file:
        file.createDimension("x", 9)
        file.createVariable("v", "f4", "x", significant_digits=5, quantize_mode="BitRound")[:] = np.arange(9) / 7
    sh("muster array merge in.nc --keepbits 3 -o out.nc")
    assert attributes(sh, "out.nc", "v")["muster_relative_tolerance"] == (1 + 2 ** -6) * (1 + 2 ** -4) - 1


@pytest.mark.parametrize("kind", ["mar", "nc"])
def test_a_join_records_the_largest_bound(sh, kind):
    for day, options in enumerate(["", "--tolerance 0.01", "--tolerance 0.5", "--tolerance 0.1"]):
        write_ocean(sh.folder / "in.nc", [day])
        sh(f"muster array merge in.nc --exclude S {options} -o day{day}.{kind}")
    assert sh.run(f"muster array merge day?.{kind} --remove-inputs -o all.{kind}").stderr == ""
    assert attributes(sh, f"all.{kind}", "T")["muster_tolerance"] == 0.5


def test_the_result_does_not_depend_on_the_pieces(sh, ocean):
    sh("muster array merge in.nc --tolerance 0.01 -o whole.mar")
    sh("muster array split in.nc --grid 2,3 --tolerance 0.01 -o part%r.mar && muster array merge part?.mar -o a.mar")
    sh("muster array merge in.nc --tolerance 0.01 --chunks 7,11 -j 1 -o b.mar")
    sh("muster array diff whole.mar --with a.mar && muster array diff whole.mar --with b.mar")
    sh("muster array split in.nc --grid 2,3 --keepbits 7 -o part%r.nc && muster array merge part?.nc -o a.nc")
    sh("muster array merge in.nc --keepbits 7 -o whole.nc && muster array diff whole.nc --with a.nc")


def test_pack_and_follow_round_and_the_index_has_the_rounded_range(sh):
    np.save(sh.folder / "T.npy", field := waves((9, 40, 50)))
    sh("muster array pack T.npy --step 1 --rank 0 --ranks 1 --tolerance 0.25 -o dump.mar")
    sh("muster array merge dump.mar --follow --tolerance 0.5 -o live.mar")
    for name, bound in ("dump.mar", 0.25), ("live.mar", 0.75):
        sh(f"muster check {name} && muster array extract {name} --step 1 -fo back.npy")
        back, (row,) = np.load(sh.folder / "back.npy"), sh.rows(f"muster array ls {name}")
        assert bound / 2 < error(field, back) <= bound == attributes(sh, name, "T")["muster_tolerance"]
        assert (float(row["min"]), float(row["max"])) == (back.min(), back.max())


def test_inputs_are_not_removed_for_a_rounded_copy(sh, ocean):
    result = sh.run("muster array merge in.nc --tolerance 0.1 --remove-inputs -o out.nc", status=1)
    assert "inputs are kept: the values are rounded" in result.stderr and (sh.folder / "in.nc").exists()


@pytest.mark.parametrize("options, expected", [
    ("--tolerance 1E-3", dict(T=1e-3, S=1e-3)),
    ("--tolerance ' +.5 '", dict(T=0.5, S=0.5)),
    ("--tolerance 'T=0.01, S=0.1'", dict(T=0.01, S=0.1)),
    ("--tolerance 'T = 1d-2 S = 0.1;'", dict(T=0.01, S=0.1)),
    ("--tolerance T,S=2", dict(T=2, S=2)),
    ("--tolerance=0.5,S=0", dict(T=0.5)),
    ("--tolerance T=1 --tolerance '*=2' --tolerance 3", dict(T=1, S=2)),
    ("--tolerance '[ST]=1' --tolerance 'S*=2'", dict(T=1, S=2)),
    ("--tolerance 1 --keepbits S=5", dict(T=1)),
    ("--tolerance area=1,dt=2", dict(area=1, dt=2)),
    ("--tolerance packed=1 --unpack", dict(packed=1)),
    ("--tolerance T=1,S=2 -v S", dict(S=2)),
])
def test_the_spellings(sh, ocean, options, expected):
    rows = sh.rows(f"muster array merge in.nc {options} | muster array ls -")
    found = {row["name"]: json.loads(row["attributes"] or "{}").get("muster_tolerance") for row in rows}
    assert {name: bound for name, bound in found.items() if bound} == expected


@pytest.mark.parametrize("options, words", [
    ("--tolerance mask=1", "'mask' is int32"),
    ("--tolerance 1 -v mask", "finds nothing to round"),
    ("--keepbits 'ma*=3'", "'mask' is int32"),
    ("--tolerance lat=1", "'lat' is a coordinate"),
    ("--tolerance time_bnds=1", "its bounds"),
    ("--tolerance packed=1", "--unpack"),
    ("--tolerance t=1", "for 't' finds nothing to round: there is no such variable"),
    *((f"--tolerance={text}", "finite number") for text in ("-1", "nan", "inf", "1e999", "1%", "0,01", "T=", "T")),
    ("--tolerance T=0,01", "without a name"),
    ("--keepbits 0", "--keepbits"),
    ("--keepbits 2.5", "'2.5'"),
    ("--keepbits T=24", "only 23 bits"),
    ("--keepbits 5 --tolerance 1", "both for"),
])
def test_what_cannot_be_done_is_refused(sh, ocean, options, words):
    assert words in sh.fails(f"muster array merge in.nc {options} -o out.nc")


@pytest.mark.parametrize("dtype, tolerance", [("f4", 0.01), ("f4", 1e-4), ("f4", 2e-5), ("f4", 1e-6), ("f8", 1e-9)])
def test_each_bit_given_up_is_nearly_a_bit_saved(sh, dtype, tolerance):
    np.save(sh.folder / "T.npy", field := waves((32, 64, 64), dtype))
    sh(f"muster array merge T.npy -o exact.mar && muster array merge T.npy --tolerance {tolerance} --verify -o T.mar")
    saved = 8 * (size(sh, "exact.mar") - size(sh, "T.mar")) / field.size
    assert saved > max(np.log2(2 * tolerance / np.spacing(field.max())) - 2, -0.5)
