"""Outputs that mean the same to other programs, also after those have changed them. xarray and NCO are the oracles."""

import json

import h5py
import netCDF4
import numpy as np
import pytest
import xarray
from test_array_by_name import write

T = np.arange(72.0).reshape(3, 4, 6)
DAYS = {"units": "days since 2000-01-01"}


def read(sh, name, **options):
    return xarray.load_dataset(sh.folder / name, decode_times=False, **options)


def cells(sh, inputs, name):
    """Its values at each step, as muster reads them."""
    steps = {}
    for row in sh.rows(f"muster array cat {inputs} -v {name}"):
        steps.setdefault(int(row["step"]) if row.get("step") else None, []).append(float(row["value"]))
    return steps


def write_ocean(sh):
    lat, lon = np.array([-30.0, -10, 10, 30]), np.arange(6.0) * 10
    links = {"coordinates": "geolat label", "cell_measures": "area: area", "grid_mapping": "crs: lat lon"}
    write(sh.folder / "a.nc", {
        "time": ("time", [1.0, 2, 3], DAYS | {"climatology": "periods"}), "periods": ("time nv", np.ones((3, 2))),
        "lat": ("lat", lat, {"bounds": "edges"}), "edges": ("lat nv", np.stack([lat - 10, lat + 10], 1)),
        "lon": ("lon", lon), "geolat": ("lat lon", T[0] / 2), "area": ("lat lon", T[1]), "crs": ("", 0),
        "label": ("lon text", np.array([list("ab")] * 6, "S1")), "other": ("lon", lon),
        "T": ("time lat lon", T, links), "S": ("time lat lon", -T, links)}, "time")
    sh("ncatted -h -a history,global,c,c,made a.nc")


def test_an_extract_brings_what_its_attributes_name(sh):
    write_ocean(sh)
    assert sh.run("muster array extract a.nc -v 'T[lat=1:3, lon=::2]' -o out.nc").stderr == ""
    expected = read(sh, "a.nc").drop_vars(["S", "other"]).isel(lat=slice(1, 3), lon=slice(None, None, 2))
    found = read(sh, "out.nc")
    assert found.attrs.pop("history") == "made\nmuster array extract a.nc -v 'T[lat=1:3, lon=::2]'"
    xarray.testing.assert_equal(found, expected)
    assert "reads back" not in sh.run("muster array extract a.nc -v T --verify -f -o out.nc").stderr


@pytest.mark.parametrize("first, second", [(dict(lat=0, lon=1), dict(lat=3, lon=1)), (dict(lat=2), {}),
                                           ({}, dict(lon=slice(1, 3))), (dict(lon=slice(3)), dict(lon=slice(3, 6)))])
def test_each_cut_keeps_its_coordinates(sh, first, second):
    def text(name, cuts):
        items = [f"{axis}={at if isinstance(at, int) else f'{at.start or 0}:{at.stop}'}" for axis, at in cuts.items()]
        return f"-v '{name}{items or ''}'".replace("['", "[").replace("']", "]").replace("', '", ",")
    write_ocean(sh)
    sh(f"muster array extract a.nc {text('T', first)} {text('S', second)} --verify -o out.nc")
    whole = read(sh, "a.nc", decode_coords=False)
    with netCDF4.Dataset(sh.folder / "out.nc") as file:
        for name, cuts in ("T", first), ("S", second):
            own, expected = file[name], whole.isel(cuts)
            names = [*own.dimensions, *own.coordinates.split(), own.cell_measures.split()[1]]
            names += [file[one].bounds for one in names if one.startswith("lat")]
            assert {one.split("_")[0] for one in names} == {"time", "lat", "lon", "geolat", "label", "area", "edges"}
            assert set(own.grid_mapping.split()[1:]) <= set(names)
            for one in name, *names:
                assert one.startswith("label") or file[one][...].tolist() == expected[one.split("_")[0]].values.tolist()


def write_steps(sh, values=T):
    """Files for the steps 0, 100, 200... of p and u, and the command that merges them."""
    for step, field in enumerate(values):
        np.save(sh.folder / f"p_{100 * step}.npy", field)
        np.save(sh.folder / f"u_{100 * step}.npy", -field)
    return "muster array merge [pu]_*.npy --step-from '*_%s.npy'"


@pytest.mark.parametrize("options, axes", [("", ("p_dim0", "p_dim1")), ("--axes y,x", ("y", "x"))])
def test_variables_share_their_axes_and_steps_have_a_coordinate(sh, options, axes):
    for out in "run.nc", "run.zarr", "run.mar":
        sh(f"{write_steps(sh)} {options} -o {out}")
    found = read(sh, "run.nc")
    assert (found.p + found.u).dims == ("step", *axes)
    assert found.u.sel(step=200).values.tolist() == (-T[2]).tolist()
    assert json.loads((sh.folder / "run.zarr/step/zarr.json").read_text())["dimension_names"] == ["step"]
    assert sh("muster array diff run.mar run.nc && muster array diff run.mar run.zarr") == ""


CUBE = np.arange(27.0).reshape(3, 3, 3)


@pytest.mark.parametrize("change, expected", [
    ("ncwa -a step", {None: CUBE[1]}), ("ncks -d step,1,2", {100: CUBE[1], 200: CUBE[2]}),
    ("ncks --fix_rec_dmn all", {0: CUBE[0], 100: CUBE[1], 200: CUBE[2]}),
    ("ncpdq -a -step", dict(enumerate(CUBE[::-1]))), ("ncpdq -a y,step", dict(enumerate(CUBE.swapaxes(0, 1)))),
    ("ncrcat run.nc", dict(enumerate([*CUBE, *CUBE]))),
    ("ncrename -d step,n", {0: CUBE[0], 100: CUBE[1], 200: CUBE[2]}),
    (lambda data: data.mean("step", keep_attrs=True), {None: CUBE[1]}),
    (lambda data: data.isel(step=[0, 2]), {0: CUBE[0], 200: CUBE[2]}),
    (lambda data: data.drop_vars("step").transpose("x", "y", "step"), {None: CUBE.T})])
def test_step_marks_after_other_programs(sh, change, expected):
    sh(f"{write_steps(sh, CUBE)} --axes y,x -o run.nc")
    if callable(change):
        change(read(sh, "run.nc")).to_netcdf(sh.folder / "changed.nc", unlimited_dims=[])
    else:
        sh(f"{change} run.nc changed.nc")
    assert cells(sh, "changed.nc", "p") == {step: field.ravel().tolist() for step, field in expected.items()}


@pytest.mark.parametrize("change", ["ncwa -a time", "ncwa -a z", "ncks -d z,1", "ncpdq -a x,y", "ncks -d time,1",
                                    "ncrename -d z,level", "ncks -d x,0.,4."])
def test_pieces_after_other_programs(sh, change):
    write(sh.folder / "a.nc", {"T": ("time z y x", np.arange(144.0).reshape(2, 2, 6, 6)), "y": ("y", np.arange(6.0)),
                               "x": ("x", np.arange(6.0))}, "time")
    sh("muster array split a.nc --grid 2,2 -o p%r.nc")
    sh(f"for name in a p0 p1 p2 p3; do {change} $name.nc changed_$name.nc; done")
    sh("muster array merge changed_p?.nc -o out.nc")
    xarray.testing.assert_equal(read(sh, "out.nc"), read(sh, "changed_a.nc"))


def test_pieces_that_have_lost_their_place(sh):
    write(sh.folder / "a.nc", {"T": ("y x", np.zeros((6, 6)))})
    sh("muster array split a.nc --grid 2,1 -o p%r.nc && for r in 0 1; do ncks -d y,0,1 p$r.nc cut$r.nc; done")
    assert "has been cut" in sh.fails("muster array merge cut?.nc -o out.nc")
    assert cells(sh, "cut1.nc", "T") == {None: [0] * 12}
    xarray.concat([read(sh, "p0.nc"), read(sh, "p1.nc")], "y").to_netcdf(sh.folder / "joined.nc")
    assert cells(sh, "joined.nc", "T") == {None: [0] * 36}


@pytest.mark.parametrize("options", ["-o out.nc", "-o out.h5", "-o out.zarr", "--chunks time=2,x=2 -o out.nc"])
def test_a_variable_that_lacks_steps_lies_on_the_same_time(sh, options):
    rare = {"real": (T[0], 9.969209968386869e36), "own": (T[0], -1), "count": (np.int16([[7, -32767]]), -32766)}
    for day in range(3):
        more = {name: ("time " + ("y x" if name != "count" else "one two"), values[None],
                       {"_FillValue": -1.0} if name == "own" else {}) for name, (values, _) in rare.items()}
        write(sh.folder / f"{day}.nc", {"time": ("time", [day + 0.5], DAYS), **(more if day == 1 else {})}, "time")
    out = options.split()[-1]
    sh(f"muster array merge [012].nc --verify {options}")
    if out == "out.zarr":
        sh("muster array merge out.zarr -o back.nc")
    with h5py.File(sh.folder / out.replace("out.zarr", "back.nc")) as file:
        for name, (values, fill) in rare.items():
            assert file[name].attrs["_FillValue"] == fill
            assert file[name][...].tolist() == np.where([[[0]], [[1]], [[0]]], values, fill).tolist()
    if out == "out.nc":
        assert read(sh, out)["count"].notnull().any(["one", "two"]).values.tolist() == [False, True, False]


@pytest.mark.parametrize("chunks, field, line", [
    ("time=40,lat=10,lon=16", (40, 10, 16), (10,)), ("'STEP = 1000; Lat = 7'", (100, 7, 300), (7,)),
    ("lon/64", (1, 100, 64), (100,))])
def test_chunks_by_name(sh, chunks, field, line):
    values = np.random.default_rng(0).integers(0, 99, (100, 100, 300)).astype("f4")
    write(sh.folder / "a.nc", {"time": ("time", np.arange(100.0), DAYS), "lat": ("lat", np.arange(100.0)),
                               "T": ("time lat lon", values), "S": ("time lon lat", values.swapaxes(1, 2))}, "time")
    sh.within_memory(f"muster array merge a.nc --chunks {chunks} -o out.nc")
    with h5py.File(sh.folder / "out.nc") as file:
        assert (file["T"].chunks, file["S"].chunks, file["lat"].chunks) == (field, (field[0], *field[:0:-1]), line)
        assert np.array_equal(file["T"], values) and np.array_equal(file["S"], values.swapaxes(1, 2))


def test_chunks_by_name_in_other_formats(sh):
    write_ocean(sh)
    for out in "out.zarr", "out.mar":
        notes = sh.run(f"muster array merge a.nc --chunks time=2,lon=4 --verify -o {out}").stderr
    assert "no chunks that span steps" in notes
    codec, = json.loads((sh.folder / "out.zarr/T/zarr.json").read_text())["codecs"]
    assert codec["configuration"]["chunk_shape"] == [2, 4, 4]
    assert "no axis 'depth'; the axes are lat, lon" in sh.fails("muster array merge a.nc --chunks depth=2 -o x.nc")
    assert "not AXIS=LENGTH" in sh.fails("muster array merge a.nc --chunks lat=2,3 -o x.nc")
