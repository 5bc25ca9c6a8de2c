"""XDMF and netCDF as ParaView sees them. NumPy has the answers; h5py, an XML parser and VTK read the outputs."""

import h5py
import netCDF4
import numpy as np
import pytest
import xarray
from samples import pack
from test_array_by_name import write
from viewers import assert_frames, by_vtk, points_of, read_xdmf

T = np.arange(3 * 2 * 4 * 6, dtype="f4").reshape(3, 2, 4, 6)
STEPS = (0, 10, 25)
Z, Y, X = np.array([5.0, 15]), np.array([30.0, 10, -10, -40]), np.arange(6.0) ** 2
TIME = ("time", [0.5, 1.5, 4], {"units": "days since 2000-01-01"})
NETCDF = "NetCDF.vtkNetCDFCFReader"


def indices(shape):
    return points_of(*map(np.arange, shape))


def shown(sh, arguments, name="out.xdmf"):
    sh(f"muster array {arguments} --verify -fo {name}")
    return read_xdmf(sh.folder / name)


def write_pieces(sh, ending="npy"):
    """Two ranks at three steps. Returns the arguments that join them."""
    (sh.folder / "in").mkdir()
    for step, field in zip(STEPS, T):
        for rank, piece in enumerate(np.split(field, 2, axis=2)):
            path = sh.folder / f"in/T.{step}.{rank}.{ending}"
            if ending == "h5":
                with h5py.File(path, "w") as file:
                    file["T"] = piece
            else:
                np.save(path, piece) if ending == "npy" else piece.tofile(path)
    options = {"npy": "--name T", "bin": "--name T --dtype f4 --shape 2,4,6", "h5": ""}[ending]
    return f"in/* --grid 1,1,2 --step-from 'T.%s.*' {options}"


def write_ocean(sh, records="time"):
    write(sh.folder / "a.nc", {
        "time": TIME, "z": ("z", Z), "y": ("y", Y.astype("f4"), {"bounds": "edges"}), "x": ("x", X.astype("i4")),
        "edges": ("y nv", np.ones((4, 2))), "T": ("time z y x", T), "ssh": ("time y x", -T[:, 0]),
        "depth": ("y x", T[0, 1]), "section": ("time z x", T[:, :, 0])}, records)


@pytest.mark.parametrize("ending", ["npy", "bin", "h5"])
def test_vtk_reads_netcdf_of_plain_dumps_as_a_grid_with_time(sh, ending):
    sh(f"muster array merge {write_pieces(sh, ending)} --verify -o out.nc")
    expected = {step: {"T": (indices(field.shape), field)} for step, field in zip(STEPS, T)}
    assert_frames(by_vtk(sh.folder / "out.nc", NETCDF), expected)
    assert xarray.load_dataset(sh.folder / "out.nc")["T"].sel(step=10).values.tolist() == T[1].tolist()
    assert "step" not in [row["name"] for row in sh.rows("muster array ls out.nc")]


def test_vtk_reads_netcdf_with_its_coordinates_and_times(sh):
    write_ocean(sh)
    sh("muster array extract a.nc -v 'T[x=1:5]' -o out.nc")
    assert_frames(by_vtk(sh.folder / "out.nc", NETCDF),
                  {time: {"T": (points_of(Z, Y, X[1:5]), field[..., 1:5])} for time, field in zip(TIME[1], T)})


def test_vtk_reads_netcdf_of_mitgcm(sh, data):
    sh("muster array merge {}/T.* {}/Depth -o out.nc", data / "mitgcm", data / "mitgcm")
    expected = {}
    for step in (0, 3, 6):
        field = xarray.load_dataset(sh.folder / "out.nc")["T"].sel(step=step).values
        expected[step] = {"T": (indices(field.shape), field)}
    assert_frames(by_vtk(sh.folder / "out.nc", NETCDF, "(z, y, x)"), expected)


def test_vtk_reads_netcdf_of_adios(sh, data):
    if "bp\tarray\tno" in sh("muster formats --columns format,kind,reads"):
        pytest.skip("this build lacks ADIOS2")
    sh("muster array merge {} -v p -o out.nc", data / "adios/adios2-bp5/run.bp")
    fields = xarray.load_dataset(sh.folder / "out.nc")["p"].values
    assert_frames(by_vtk(sh.folder / "out.nc", NETCDF, "(p_dim0, p_dim1)"),
                  {step: {"p": (indices(field.shape), field)} for step, field in zip((0, 2), fields)})


def test_a_variable_called_step_is_the_time_and_reads_back_as_it_was(sh):
    for step, field in enumerate(T):
        with h5py.File(sh.folder / f"s{step}.h5", "w") as file:
            file["T"], file["step"] = field, np.int32(100 * step)
    sh("muster array merge s?.h5 --step-from 's%s.h5' -o run.mar")
    sh("muster array merge run.mar -o out.nc && muster array diff run.mar out.nc")
    assert_frames(by_vtk(sh.folder / "out.nc", NETCDF),
                  {100 * step: {"T": (indices(field.shape), field)} for step, field in enumerate(T)})
    sh("muster array merge out.nc -o back.h5")
    with h5py.File(sh.folder / "back.h5") as file:
        assert not {"axis", "muster_added_axis"} & set(file["step"].attrs)


@pytest.mark.parametrize("options, axes", [
    ("", [range(2), range(4), range(6)]),
    ("--spacing 0.5 --origin -1", [-1 + np.arange(n) / 2 for n in (2, 4, 6)]),
    ("--spacing 4,-2,0.5 --origin -1,0,7", [[-1, 3], [0, -2, -4, -6], 7 + np.arange(6) / 2]),
    ("--axes k,j,i --spacing i=2 --origin k=9 --chunks step=2,j=3,i=4", [[9, 10], range(4), range(0, 12, 2)])])
def test_spacing_and_origin_stand_in_for_coordinates(sh, options, axes):
    assert_frames(shown(sh, f"merge {write_pieces(sh)} {options}"),
                  {step: {"T": (points_of(*axes), field)} for step, field in zip(STEPS, T)})


def test_a_region_stays_where_it_was(sh):
    sh(f"muster array merge {write_pieces(sh)} -o run.mar")
    assert_frames(shown(sh, "extract run.mar -v 'T[:, 2, 1::2]' --step 10 --spacing 10,100,2 --origin 1", "out.xmf"),
                  {10: {"T": (points_of([1, 11], [3, 7, 11]), T[1, :, 2, 1::2])}})
    sh("muster array split run.mar --grid 1,2,1 --spacing 2 -o part.%r.xdmf")
    sh("muster array diff run.mar --with part.*.xdmf")
    assert_frames(read_xdmf(sh.folder / "part.1.xdmf"), {
        step: {"T": (points_of([0, 2], [4, 6], range(0, 12, 2)), field[:, 2:])} for step, field in zip(STEPS, T)})


@pytest.mark.parametrize("records", ["time", None])
def test_several_grids_with_coordinates_times_and_constants(sh, records):
    write_ocean(sh, records)
    assert sh.run("muster array merge a.nc -o out.xdmf").stderr == ""
    assert_frames(read_xdmf(sh.folder / "out.xdmf"), {
        time: {"T": (points_of(Z, Y, X), field), "ssh": (points_of(Y, X), -field[0]),
               "depth": (points_of(Y, X), T[0, 1]), "section": (points_of(Z, X), field[:, 0])}
        for time, field in zip(TIME[1], T)})
    assert_frames(shown(sh, "extract a.nc -v 'depth[::-1, 2:]'"),
                  {None: {"depth": (points_of(Y[::-1], X[2:]), T[0, 1, ::-1, 2:])}})
    assert_frames(shown(sh, "reduce a.nc -v T --max z"),
                  {time: {"T": (points_of(Y, X), field[1])} for time, field in zip(TIME[1], T)})


def test_dimension_scales_are_coordinates(sh):
    with h5py.File(sh.folder / "a.h5", "w") as file:
        file["f/T"], file["grid/east"] = T[0, 0], X
        file["grid/east"].make_scale()
        file["f/T"].dims[1].attach_scale(file["grid/east"])
    assert_frames(shown(sh, "merge a.h5 --spacing 3"), {None: {"f/T": (points_of([0, 3, 6, 9], X), T[0, 0])}})


def test_a_curvilinear_grid_that_may_move(sh):
    lon, lat = X + Y[:, None] / 10 + np.array([0, 0, 1])[:, None, None], Y[:, None] + X / 10
    link = {"coordinates": "lat lon"}
    write(sh.folder / "a.nc", {
        "time": TIME, "z": ("z", Z), "lon": ("time j i", lon, {"units": "degrees_east"}),
        "lat": ("j i", lat, {"units": "degrees_north"}), "T": ("time z j i", T, link),
        "ssh": ("time j i", T[:, 0], link)}, "time")

    def points(step, *levels):
        return np.stack(np.broadcast_arrays(lon[step], lat, np.reshape(levels, (-1, 1, 1))), -1)
    assert_frames(shown(sh, "merge a.nc"), {
        time: {"T": (points(step, *Z), T[step]), "ssh": (points(step, 0), T[step, 0])}
        for step, time in enumerate(TIME[1])})
    with h5py.File(sh.folder / "out.xdmf.h5") as file:
        assert len(file["muster_for_viewers"]) == 4


def test_viewers_get_what_values_mean_and_muster_gets_them_as_stored(sh):
    with netCDF4.Dataset(sh.folder / "a.nc", "w") as file:
        for axis, length in ("time", None), ("y", 4), ("x", 6):
            file.createDimension(axis, length)
        for name, kind, fill, attributes in [
                ("plain", "f4", 7, {}), ("wide", "f8", 7, {}), ("two", "f4", 7, {"missing_value": np.float32(8)}),
                ("count", "i4", 7, {}), ("packed", "i2", 7, {"scale_factor": 0.5, "add_offset": 3.0}),
                ("odd:name", "f4", 7, {}), ("byte", "i1", None, {"_Unsigned": "true"})]:
            for suffix, axes, values in ("", ("time", "y", "x"), T[:, 0] + 2), ("0", ("y", "x"), T[0, 0]):
                one = file.createVariable(name + suffix, kind, axes, fill_value=fill)
                one.setncatts(attributes)
                one.set_auto_maskandscale(False)
                one[:] = (-values if name == "byte" else values).astype(kind)
    with pytest.warns(xarray.SerializationWarning):
        meant = xarray.load_dataset(sh.folder / "a.nc")
    assert_frames(shown(sh, "merge a.nc"), {
        step: {name: (indices((4, 6)), one.values) for name, one in meant.isel(time=step).items()}
        for step in range(3)})
    sh("muster array diff a.nc out.xdmf && muster array merge out.xdmf -o back.nc")
    xarray.testing.assert_identical(*(xarray.load_dataset(sh.folder / name, decode_cf=False)
                                      for name in ("a.nc", "back.nc")))


def test_every_type_of_real_number(sh):
    arrays = {"flag": T[0, 0] > 4}
    for code in "i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 f16".split():
        arrays[code] = np.iinfo(code).max - T[0, 0].astype(code) if code[0] != "f" else (T[0, 0] / 4).astype(code)
    for name, values in (arrays | {"wave": T[0, 0] * 1j, "list": X, "many": T}).items():
        pack(sh, name, values)
    assert "also has 'list', and 2 more" in sh.run("muster array merge *.mar -o out.xdmf").stderr
    arrays["u8"] = arrays["u8"].astype("f8")
    frames = read_xdmf(sh.folder / "out.xdmf")
    assert_frames(frames, {time: {name: (indices((4, 6)), one) for name, one in arrays.items()} for time in frames})
    assert {"wave", "list", "many"} < {row["name"] for row in sh.rows("muster array ls out.xdmf")}


def test_steps_that_variables_lack_and_shapes_that_change(sh):
    fields = {0: {"a": T[0, 0], "b": T[0, 1, :2]}, 1: {"b": T[1, 1, :3]}, 2: {"a": T[2, 0], "a.step2": T[2, 1]}}
    for step, arrays in fields.items():
        with h5py.File(sh.folder / f"s{step}.h5", "w") as file:
            file.update(arrays | {"time": 5.0 - step})
    assert "steps' numbers as times" in sh.run("muster array merge s?.h5 --step-from s%s.h5 --verify -o a.xdmf").stderr
    assert_frames(read_xdmf(sh.folder / "a.xdmf"), {
        step: {name: (indices(one.shape), one) for name, one in arrays.items()} for step, arrays in fields.items()})


def test_doubtful_coordinates_are_noted(sh):
    write(sh.folder / "a.nc", {"y": ("y", [0, 1, np.nan, 3]), "x": ("x", np.roll(X, 2)), "T": ("y x", T[0, 0])})
    notes = sh.run("muster array merge a.nc -o out.xdmf").stderr
    assert "'y' has missing values" in notes and "'x' neither rises nor falls" in notes
    assert_frames(read_xdmf(sh.folder / "out.xdmf"), {None: {"T": (points_of(range(4), np.roll(X, 2)), T[0, 0])}})


def test_a_coordinate_with_masked_tiles_is_passed_over(sh, data):
    sh("cp {}/nemo/*.nc . && for tile in *.nc; do ncatted -h -a coordinates,,o,c,'nav_lon nav_lat' $tile; done", data)
    assert "'nav_lon' has missing values" in sh.run("muster array merge *.nc -o out.xdmf").stderr
    assert "SMesh" not in (sh.folder / "out.xdmf").read_text()


def test_names_stay_text(sh):
    names = {name: name for name in ['"/><Grid a="', "a&amp;]]><!--", "other.h5:/x", "a|b", "é", "end "]}
    names |= {"a\nb": r"a\nb", "\x1b[0m": r"\x1b[0m", "\uffff": r"\xef\xbf\xbf"}
    with h5py.File(sh.folder / "a.h5", "w") as file:
        file.update({name: T[0, 0] + number for number, name in enumerate(names)})
    assert_frames(shown(sh, "merge a.h5 --to xdmf", "é.xdmf"), {
        None: {name: (indices((4, 6)), T[0, 0] + number) for number, name in enumerate(names.values())}})
    sh("muster array merge a.h5 -o '<a&b> c.xdmf'")
    assert len(read_xdmf(sh.folder / "<a&b> c.xdmf")[None]) == len(names)


@pytest.mark.parametrize("options, message", [
    ("--spacing 0", "cannot be 0"), ("--spacing 1,x", "not a number"), ("--origin nan", "not a number"),
    ("--spacing 1,2", "has 3 axes"), ("--spacing 1,2,3,4", "so many axes"), ("--origin q=1", "no grid has an axis"),
    ("--spacing x=1,2", "each axis once"), ("-v 'T[0, 0, :]'", "2 or 3 axes"), ("--spacing 2 --to hdf5", "for XDMF"),
    ("--to xdmf -o out.h5", "must end in"), ("--to xdmf -o -", "pipe"), ("-o a:b.xdmf", "cannot refer")])
def test_what_is_refused(sh, options, message):
    pack(sh, "T", T[0])
    assert message in sh.fails(f"muster array merge T.mar {options}" + " -o out.xdmf" * ("-o " not in options))


def test_the_two_files_are_one_output_and_one_input(sh):
    write_ocean(sh)
    sh("cp a.nc kept.nc && mkdir run && muster array merge a.nc -o run/a.xdmf --remove-inputs && ! test -e a.nc")
    assert sorted(path.name for path in (sh.folder / "run").iterdir()) == ["a.xdmf", "a.xdmf.h5"]
    sh("for name in run run/a.xdmf run/a.xdmf.h5; do muster array diff kept.nc $name || exit; done")
    assert "already exists" in sh.fails("muster array merge kept.nc -o run/a.xdmf")
    assert "harm" in sh.fails("muster array merge run/a.xdmf -fo run/a.xdmf.h5")
    assert "not replaced" in sh.fails("muster array merge kept.nc -v T -fo run/a.xdmf --remove-inputs")
    sh("cp run/a.xdmf b.xdmf && cp run/a.xdmf.h5 c.xdmf.h5")
    assert "not beside it" in sh.fails("muster array ls b.xdmf")
    assert "c.xdmf.h5: already exists" in sh.fails("muster array merge kept.nc -o c.xdmf")
    assert "harm" in sh.fails("muster array merge c.xdmf.h5 -fo c.xdmf")
    sh("muster array merge run -o back.mar --remove-inputs && muster array diff kept.nc back.mar")
    assert not list(sh.folder.glob("run/*"))


def test_other_programs_xdmf_leaves_their_hdf5_an_input(sh):
    with h5py.File(sh.folder / "a.xdmf.h5", "w") as file:
        file["T"] = T[0]
    (sh.folder / "a.xdmf").write_text('<?xml version="1.0"?><Xdmf/>')
    sh("muster array merge a.xdmf.h5 -o out.mar --remove-inputs && test -e a.xdmf")


def test_more_fields_than_the_memory_holds_are_refused(sh):
    write(sh.folder / "a.nc", {"T": ("time y x", np.zeros((33000, 2, 2), "i1"))}, "time")
    assert "past XDMF's limit of 32768" in sh.fails("muster array merge a.nc --memory 64M -o out.xdmf")


def test_a_step_that_was_deleted_is_damage(sh):
    sh(f"muster array merge {write_pieces(sh)} -o out.xdmf")
    with h5py.File(sh.folder / "out.xdmf.h5", "a") as file:
        del file["T.step10"]
    assert "missing" in sh.fails("muster array ls out.xdmf")


def test_many_processes_write_what_one_does(sh):
    write_ocean(sh)
    sh("ncatted -h -a scale_factor,ssh,c,d,2 a.nc")
    sh("mpirun -n 3 muster-mpi array merge a.nc --chunks time=2,x=4 --verify -o many.xdmf")
    assert_frames(read_xdmf(sh.folder / "many.xdmf"), shown(sh, "merge a.nc"))
