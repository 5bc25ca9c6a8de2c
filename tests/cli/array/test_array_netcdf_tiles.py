"""Reading netCDF files and tiles, with the netCDF library and NumPy as the oracles."""

import json
import os
import shutil
import struct

import netCDF4
import numpy as np
import pytest

FORMATS = ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4_CLASSIC", "NETCDF4"]
FIELD = np.random.default_rng(1).random((3, 6, 8)).astype("f4")


def merged(sh, arguments, *paths):
    sh(f"muster array merge {arguments} -f -o out.npy", *paths)
    return np.load(sh.folder / "out.npy")


def same(found, expected):
    return (found.dtype, found.shape, found.tobytes()) == (expected.dtype, expected.shape, expected.tobytes())


def listing(sh, arguments):
    found = json.loads(sh(f"muster array ls --json {arguments}"))
    return found, {variable["name"]: variable for variable in found["variables"]}


def stored(path):
    with netCDF4.Dataset(path) as file:
        file.set_auto_maskandscale(False)
        return {name: np.asarray(variable[...]) for name, variable in file.variables.items()}


def take(sh, folder):
    for path in folder.iterdir():
        if path.is_file() and path.suffix != ".md":
            shutil.copy(path, sh.folder)


def write_fms(folder, stem="ocean.nc", field=FIELD, name="T", first_time=0, masked=(), formats=("NETCDF3_CLASSIC",)):
    """Four tiles of 3 x 4 cells, less the masked ones."""
    folder.mkdir(exist_ok=True)
    corners = [corner for i, corner in enumerate([(0, 0), (0, 4), (3, 0), (3, 4)]) if i not in masked]
    for rank, (y, x) in enumerate(corners):
        with netCDF4.Dataset(folder / f"{stem}.{rank:04}", "w", format=formats[rank % len(formats)]) as file:
            file.setncatts({"NumFilesInSet": np.int32(len(corners)), "history": f"rank {rank}"})
            file.createDimension("time", None)
            for axis, start, count in ("y", y, 3), ("x", x, 4):
                file.createDimension(axis, count)
                file.createVariable(axis, "f8", axis)[:] = range(start, start + count)
                file[axis].domain_decomposition = np.int32([5, 4 + 2 * count, 5 + start, 4 + start + count])
            file.createVariable("time", "f8", "time")[:] = first_time + np.arange(len(field))
            file.createVariable(name, "f4", ("time", "y", "x"), zlib=True)[:] = field[:, y:y + 3, x:x + 4]
            file[name].setncattr("missing_value", -5.0)


def check_case(sh, inputs, expected):
    notes = sh.run(f"muster array merge {inputs} -o all.mar").stderr
    assert "differs" not in notes and expected
    for name, values in expected.items():
        assert same(merged(sh, f"{inputs} -v {name}"), values), name
        assert same(merged(sh, f"all.mar -v {name}"), values), name
    return notes


def expected_of(folder):
    return {path.stem: np.load(path) for path in (folder / "expected").glob("*.npy")}


@pytest.mark.parametrize("case, tiles", [("fms", "ocean*"), ("nemo", "restart*"), ("roms-ucla", "his*"),
                                         ("roms-croco", "his*"), ("wrf", "wrfout*")])
def test_tiles_place_themselves(sh, data, case, tiles):
    take(sh, data / case)
    notes = check_case(sh, tiles, expected_of(data / case))
    assert notes.count("\n") == notes.count("masked") == (case in ("fms", "nemo"))
    found, variables = listing(sh, tiles)
    assert found["format"] == "netcdf"
    names = [*found["attributes"], *(name for variable in variables.values() for name in variable["attributes"])]
    assert not [name for name in names if name.lower().startswith(("domain_", "partition", "numfiles"))]
    if case == "wrf":
        assert [found["attributes"][f"WEST-EAST_PATCH_{end}"] for end in ("START_STAG", "END_UNSTAG")] == [1, 16]
    if case == "fms":
        assert (found["attributes"]["filename"], found["attributes"]["muster_step_axis"]) == ("", "time")


def test_real_mom5_output(sh, corpus):
    folder = corpus / "public" / "fms-mom5-1deg"
    take(sh, folder)
    check_case(sh, "ocean*", expected_of(folder))
    assert listing(sh, "ocean*")[0]["format"] == "netcdf"


@pytest.mark.parametrize("case", ["nemo-3.6", "nemo-5.0"])
def test_real_nemo_output(sh, corpus, case):
    take(sh, corpus / "public" / case)
    check_case(sh, "mesh*", stored(corpus / "public" / case / "expected" / "single-rank.nc"))


@pytest.mark.parametrize("case, tiles", [("fms", "ocean.nc.{:04}"), ("nemo", "restart_{:04}.nc"),
                                         ("roms-ucla", "his.{}.nc"), ("roms-croco", "his.{}.nc")])
def test_a_missing_tile_is_named(sh, data, case, tiles):
    take(sh, data / case)
    everything = tiles[:3] + "*"
    (sh.folder / tiles.format(3)).unlink()
    assert tiles.format(3) in sh.fails(f"muster array merge {everything} -o out.mar")
    sh(f"muster array merge {everything} --partial -o out.mar")
    assert "missing" in sh.run(f"muster array ls {tiles.format(4)}").stderr
    assert "missing" in sh.fails(f"muster array merge {tiles.format(4)} -o one.mar")
    sh(f"muster array merge {tiles.format(4)} --partial -o one.mar")


@pytest.mark.parametrize("case, tiles", [("roms-ucla", "his.[012].nc"), ("roms-croco", "his.[012].nc"),
                                         ("wrf", "wrfout*_000[012]")])
def test_a_lost_row_of_tiles_does_not_shrink_the_array(sh, data, case, tiles):
    take(sh, data / case)
    assert "missing" in sh.fails(f"muster array merge {tiles} -v {'T' if case == 'wrf' else 'temp'} -o out.npy")


@pytest.mark.parametrize("form", FORMATS)
def test_a_whole_file_reads_as_the_library_reads_it(sh, form):
    types = ["i1", "i2", "i4", "f4", "f8"] + (["u1", "u2", "u4", "i8", "u8"] if form in FORMATS[2::2] else [])
    with netCDF4.Dataset(sh.folder / "whole.nc", "w", format=form) as file:
        for name, length in ("t", None), ("y", 3), ("x", 5):
            file.createDimension(name, length)
        file.setncatts({"title": "a run", "empty": "", "pair": np.int16([1, -2]), "one": 0.5})
        for code in types:
            file.createVariable(code, code, ("t", "y", "x"))[:] = (FIELD[:, :3, :5] * 100).astype(code)
        file.createVariable("short", "f4", ("t", "x"), fill_value=-1)[0] = range(5)
        file.createVariable("y", "S1", ("y", "x"))[:] = np.frombuffer(b"abcdefghijklmn\0", "S1").reshape(3, 5)
        file.createVariable("x", "f8", "y")[:] = [7, 8, 9]
        file.createVariable("scalar", "f8")[...] = 2.5
    for name, values in stored(sh.folder / "whole.nc").items():
        assert same(merged(sh, f"whole.nc -v {name}"), values), name
    found, variables = listing(sh, "- < <(cat whole.nc)")
    assert found["attributes"] == {"title": "a run", "empty": "", "pair": [1, -2], "one": 0.5, "muster_step_axis": "t"}
    assert list(variables) == types + ["short", "y", "x", "scalar"]
    assert (variables["short"]["attributes"], variables["short"]["min"]) == ({"_FillValue": -1}, 0)
    assert merged(sh, "whole.nc -v 'y[y=1, x=2]'") == b"h"


def test_a_file_too_large_to_keep_whose_records_are_not_aligned(sh):
    values = np.random.default_rng(4).random((3, 50, 101))
    with netCDF4.Dataset(sh.folder / "a.nc", "w", format="NETCDF3_64BIT_OFFSET") as file:
        for name, length in ("t", None), ("y", 50), ("x", 101):
            file.createDimension(name, length)
        file.createVariable("flag", "i2", "t")[:] = [1, 2, 3]
        file.createVariable("v", "f8", ("t", "y", "x"))[:] = values
        file.createVariable("c", "f8", ("y", "x"))[:] = values[1]
    assert same(merged(sh, "a.nc -v 'v[3:40, 7:]'"), values[:, 3:40, 7:]) and same(merged(sh, "a.nc -v c"), values[1])


def test_the_times_of_large_tiles_are_compared(sh):
    write_fms(sh.folder, field=np.zeros((2000, 6, 8), "f4"))
    for path in sh.folder.glob("ocean*"):
        with netCDF4.Dataset(path, "a") as file:
            file.createVariable("flag", "i4", "time")[:] = 1
            file["time"][1999] = path.name.endswith("3")
    assert "0003 disagree on 'time': in record 1999" in sh.fails("muster array merge ocean* -v T -o out.npy")


def test_the_only_record_variable_has_no_padding(sh):
    with netCDF4.Dataset(sh.folder / "a.nc", "w", format="NETCDF3_CLASSIC") as file:
        file.createDimension("t", None)
        file.createDimension("x", 3)
        file.createVariable("v", "i1", ("t", "x"))[:] = np.arange(12).reshape(4, 3)
    assert merged(sh, "a.nc").ravel().tolist() == list(range(12))


def test_groups_strings_and_marks(sh):
    with netCDF4.Dataset(sh.folder / "a.nc", "w") as file:
        file.createDimension("step", 2)
        file.createDimension("x", 3)
        group = file.createGroup("ocean")
        group.model = "toy"
        group.createVariable("names", str, "x")[:] = np.array(["a", "", "çde"], object)
        group.createVariable("wet", "i1", ("step", "x"))[:] = [[1, 0, 1], [0, 0, 1]]
        group["wet"].setncatts({"dtype": "bool", "muster_steps": "10,30"})
    found, variables = listing(sh, "a.nc")
    assert found["attributes"]["ocean/model"] == "toy" and variables["ocean/wet"]["attributes"] == {}
    assert same(merged(sh, "a.nc -v wet --step 30"), np.array([False, False, True]))
    assert [row["value"] for row in sh.rows("muster array cat a.nc -v /ocean/names")] == ["a", "", "çde"]


def test_a_set_may_mix_formats_and_lie_in_several_folders(sh):
    write_fms(sh.folder, formats=FORMATS[1:])
    sh("mkdir a b && mv ocean.nc.000[03] a && mv ocean.nc.* b")
    assert sh.run("muster array merge a b -o out.mar").stderr == ""
    assert same(merged(sh, "out.mar -v T"), FIELD)


def test_several_sets_at_once(sh):
    write_fms(sh.folder / "jan")
    write_fms(sh.folder / "feb", field=FIELD + 1, first_time=3)
    assert same(merged(sh, "jan feb --concat -v T"), np.concatenate([FIELD, FIELD + 1]))
    assert "--concat" in sh.fails("muster array merge jan feb -o both.mar")
    write_fms(sh.folder / "jan", "ice.nc", FIELD * 2, "ice")
    sh("muster array merge jan -o jan.mar")
    assert same(merged(sh, "jan.mar -v ice"), FIELD * 2) and same(merged(sh, "jan.mar -v T"), FIELD)
    for day in 5, 7:
        write_fms(sh.folder, f"day{day}.nc", FIELD[:1] + day, first_time=day)
    assert same(merged(sh, "day* --step-from 'day%s.*' -v T --step 7"), FIELD[0] + 7)
    sh("rm jan/ice* jan/ocean*0 feb/*3")
    expected = np.concatenate([FIELD, FIELD + 1])
    expected[:3, :3, :4] = expected[3:, 3:, 4:] = 9
    assert same(merged(sh, "jan feb --concat --fill 9 -v T"), expected)


@pytest.mark.parametrize("options, value", [("", -5), ("--partial", -5), ("--fill 7", 7), ("--fill T=8", 8),
                                            ("--fill x=1", -5)])
def test_masked_tiles_are_filled(sh, options, value):
    write_fms(sh.folder, masked=[0])
    expected = FIELD.copy()
    expected[:, :3, :4] = value
    assert same(merged(sh, f"ocean.nc.* -v T {options}"), expected)


def test_holes_in_a_set_of_unknown_size_are_not_filled(sh):
    write_fms(sh.folder, masked=[0])
    for path in sh.folder.glob("ocean*"):
        with netCDF4.Dataset(path, "a") as file:
            file.NumFilesInSet = np.int32(0)
    assert "[0:3, 0:4]" in sh.fails("muster array merge ocean* -o out.mar")


@pytest.mark.parametrize("form", FORMATS[::2])
def test_a_truncated_tile_is_named(sh, form):
    write_fms(sh.folder, formats=[form])
    path = sh.folder / "ocean.nc.0002"
    size = path.stat().st_size
    for length in size - 1, size - 60, size // 2, 100:
        os.truncate(path, length)
        message = sh.fails("muster array merge ocean* -o out.mar")
        assert "ocean.nc.0002" in message and "truncated" in message and "HDF5-DIAG" not in message


def test_salvage_keeps_the_records_that_all_tiles_have(sh):
    write_fms(sh.folder)
    sh("truncate -s -1 ocean.nc.0002")
    assert sh.run("muster array merge ocean* --salvage -v T -o out.npy", status=None).returncode not in (0, 2)
    assert same(np.load(sh.folder / "out.npy"), FIELD[:2])


@pytest.mark.parametrize("form", FORMATS[::4])
@pytest.mark.parametrize("change, words", [
    (lambda file: file["time"].__setitem__(1, 9), "disagree on 'time'"),
    (lambda file: file["time"].setncattr("units", "days"), "disagree on 'time'"),
    (lambda file: file["time"].__setitem__(3, 3), "records"),
    (lambda file: file.renameVariable("T", "S"), "lacks"),
    (lambda file: file.setncattr("NumFilesInSet", 6), "one of 6"),
    (lambda file: file["x"].setncattr("domain_decomposition", [5, 12, 9, 12]), "same tile"),
    (lambda file: file["x"].setncattr("domain_decomposition", [5, 12, 5, 9]), "attributes say"),
    (lambda file: file["x"].setncattr("domain_decomposition", [5, 20, 5, 8]), "shape")])
def test_a_tile_that_does_not_belong_is_named(sh, form, change, words):
    write_fms(sh.folder, formats=[form])
    with netCDF4.Dataset(sh.folder / "ocean.nc.0002", "a") as file:
        change(file)
    message = sh.fails("muster array merge ocean* -v T -o out.npy")
    assert words in message and "ocean.nc.0002" in message


def test_restarts_of_different_steps_do_not_mix(sh, data):
    take(sh, data / "nemo")
    with netCDF4.Dataset(sh.folder / "restart_0003.nc", "a") as file:
        file["kt"][...] = 12345
    assert "restart_0003.nc disagree on 'kt'" in sh.fails("muster array merge restart* -v tn -o out.npy")


def test_old_xios_ids_do_not_swap_square_tiles(sh):
    whole = FIELD[0, :4, :8]
    for rank in range(2):
        with netCDF4.Dataset(sh.folder / f"grid_T_{rank:04}.nc", "w") as file:
            file.createDimension("y_grid_T", 4)
            file.createDimension("x_grid_T", 4)
            file.createVariable("T", "f4", ("y_grid_T", "x_grid_T"))[:] = whole[:, 4 * rank:4 * rank + 4]
            file.setncatts({"DOMAIN_number_total": 2, "DOMAIN_number": rank, "DOMAIN_dimensions_ids": [1, 2],
                            "DOMAIN_size_global": [8, 4], "DOMAIN_size_local": [4, 4],
                            "DOMAIN_position_first": [4 * rank + 1, 1], "ibegin": 4 * rank, "uuid": str(rank)})
    assert check_case(sh, "grid_T*", {"T": whole}) == ""


def test_twelve_thousand_tiles_under_a_low_descriptor_limit(sh):
    with netCDF4.Dataset(sh.folder / "model", "w", format="NETCDF3_CLASSIC") as file:
        file.NumFilesInSet = np.int32(12000)
        file.createDimension("x", 1)
        file.createVariable("x", "i4", "x")[:] = 0
        file["x"].domain_decomposition = np.int32([1, 12000, 77777, 77777])
    model = (sh.folder / "model").read_bytes()[:-4]
    for rank in range(12000):
        tile = model.replace(struct.pack(">i", 77777), struct.pack(">i", rank + 1)) + struct.pack(">i", 3 * rank)
        (sh.folder / f"o.nc.{rank:04}").write_bytes(tile)
    sh("ulimit -n 1024; muster array merge o.nc.* -o out.npy")
    assert same(np.load(sh.folder / "out.npy"), 3 * np.arange(12000, dtype="i4"))


def test_a_variable_of_over_2_to_the_32_elements(sh):
    with netCDF4.Dataset(sh.folder / "big.nc", "w", format="NETCDF3_64BIT_DATA") as file:
        file.set_fill_off()
        file.createDimension("y", 70000)
        file.createDimension("x", 70000)
        file.createVariable("v", "i1", ("y", "x"))[69999, 69997:] = [1, 2, 3]
    assert merged(sh, "big.nc -v 'v[-1, -4:]'").tolist() == [0, 1, 2, 3]
    (sh.folder / "big.nc").unlink()


def test_an_incomplete_set_is_not_removed_though_its_holes_are_filled(sh):
    write_fms(sh.folder)
    sh("rm ocean.nc.0003")
    result = sh.run("muster array merge ocean.nc.* --fill 0 --remove-inputs -o o.nc", status=1)
    assert "inputs are kept" in result.stderr
    assert len(list(sh.folder.glob("ocean.nc.*"))) == 3


def write_line(path, dtype, values, **attributes):
    with netCDF4.Dataset(path, "w", format="NETCDF3_CLASSIC") as file:
        file.createDimension("x", len(values))
        file.createVariable("T", dtype, ("x",))[:] = values
        file["T"].setncatts(attributes)


@pytest.mark.parametrize("missing", [np.float32(1e20), 1e20])
def test_a_float_marks_the_missing_values_of_a_double(sh, missing):
    write_line(sh.folder / "in.nc", "f8", [1, 3, missing], missing_value=np.float32(1e20))
    sh("muster array merge in.nc -o out.nc")
    assert sh("muster array stats out.nc --no-header --columns count,mean") == "2\t2\n"
    with netCDF4.Dataset(sh.folder / "out.nc") as file:
        assert file["T"].ncattrs() == ["missing_value"]


def test_unsigned_values_in_a_signed_type(sh):
    counts = np.array([30000, 40000, 50000], "u2")
    write_line(sh.folder / "in.nc", "i2", counts.view("i2"), _Unsigned="true", scale_factor=0.5, add_offset=1.0)
    with netCDF4.Dataset(sh.folder / "in.nc") as file:
        values = file["T"][:]
    row, = sh.rows("muster array stats in.nc --unpack")
    assert [float(row[key]) for key in ("min", "mean", "max")] == [values.min(), values.mean(), values.max()]


@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF4"])
def test_a_dimension_that_no_variable_uses_is_kept(sh, kind):
    with netCDF4.Dataset(sh.folder / "in.nc", "w", format=kind) as file:
        for name, length in ("x", 3), ("levels", 55), ("time", None):
            file.createDimension(name, length)
        file.createVariable("T", "f4", ("x",))[:] = 1
    sh("muster array merge in.nc -o mid.mar --remove-inputs && muster array merge mid.mar -o out.nc")
    with netCDF4.Dataset(sh.folder / "out.nc") as file:
        assert {name: len(axis) for name, axis in file.dimensions.items()} == {"x": 3, "levels": 55, "time": 0}
        assert file.ncattrs() == []


def test_an_unlimited_dimension_in_second_place_keeps_its_coordinate(sh):
    with netCDF4.Dataset(sh.folder / "in.nc", "w") as file:
        file.createDimension("station", 2)
        file.createDimension("time", None)
        file.createVariable("time", "f8", ("time",))[:] = [5, 6, 7, 8]
        file.createVariable("T", "f4", ("station", "time"))[:] = np.arange(8).reshape(2, 4)
    sh("muster array extract in.nc -v 'T[time=1:3]' -o out.nc")
    with netCDF4.Dataset(sh.folder / "out.nc") as file:
        assert file["T"].dimensions == ("station", "time")
        assert file["time"][:].tolist() == [6, 7] and file["T"][:].tolist() == [[1, 2], [5, 6]]


@pytest.mark.parametrize("region, cut", [("...", np.s_[:]), ("::3, 5::2", np.s_[:, ::3, 5::2])])
def test_chunks_that_span_all_steps_and_outgrow_the_memory(sh, region, cut):
    values = np.random.default_rng(3).random((60, 50, 70), "f4")
    with netCDF4.Dataset(sh.folder / "in.nc", "w") as file:
        for name, length in ("time", None), ("y", 50), ("x", 70):
            file.createDimension(name, length)
        file.createVariable("T", "f4", ("time", "y", "x"), zlib=True, chunksizes=(45, 16, 16))[:] = values
    assert same(merged(sh, f"in.nc -v 'T[{region}]' --memory 1M"), values[cut])


def test_steps_do_not_count_from_the_end(sh):
    write_fms(sh.folder)
    assert "'last' is the last" in sh.fails("muster array cat ocean.nc.* -v T --step=-2:")


def write_records(path, first, axes_of):
    with netCDF4.Dataset(path, "w") as file:
        file.createDimension("time", None)
        file.createDimension("x", 3)
        file.createVariable("time", "f8", ("time",))[:] = [first, first + 1]
        for name, axes in axes_of.items():
            file.createVariable(name, "f4", axes)[:] = np.full([2 if axis == "time" else 3 for axis in axes], first)


@pytest.mark.parametrize("files, steps", [("T T U U", None), ("T U T U", None), ("T TU U", [0, 0, 2, 2])])
def test_concat_of_files_that_share_only_their_time(sh, files, steps):
    for number, names in enumerate(files.split()):
        write_records(sh.folder / f"{number}.nc", 2 * number, dict.fromkeys(names, ("time", "x")))
    if steps:
        assert merged(sh, "?.nc --concat -v T")[:, 0].tolist() == steps
    else:
        assert "hold other variables" in sh.fails("muster array ls ?.nc --concat")


def test_one_variable_with_time_further_in_leaves_the_others_their_steps(sh):
    write_records(sh.folder / "in.nc", 5, {"T": ("time", "x"), "B": ("x", "time")})
    assert merged(sh, "in.nc -v T --step last").tolist() == [5, 5, 5]
    assert "becomes 'time_2'" in sh.run("muster array merge in.nc --step last -o out.nc").stderr


def write_apples(folder, whole, ends, kind="APPLE"):
    """IOIPSL's tiles, each with the cells up to its end in C order, and with -1 in the rest of its rows."""
    width = whole.shape[-1]
    cell = np.arange(whole[0].size).reshape(whole[0].shape)
    for rank, (begin, end) in enumerate(zip([0, *ends], ends)):
        rows = slice(begin // width, (end - 1) // width + 1)
        with netCDF4.Dataset(folder / f"hist_{rank:04}.nc", "w", format="NETCDF3_CLASSIC") as file:
            for name, values in ("lon", range(width)), ("lat", range(rows.start, rows.stop)):
                file.createDimension(name, len(values))
                file.createVariable(name, "f8", name)[:] = values
            file.createDimension("time", None)
            own = (begin <= cell) & (cell < end)
            file.createVariable("T", "f4", ("time", "lat", "lon"))[:] = np.where(own, whole, -1)[:, rows]
            placing = dict(number_total=len(ends), number=rank, dimensions_ids=[1, 2], size_global=cell.shape[::-1],
                           size_local=cell[rows].shape[::-1], position_first=[1, rows.start + 1],
                           halo_size_start=[begin % width, 0], halo_size_end=[-end % width, 0])
            file.setncatts({"DOMAIN_" + key: np.int32(value) for key, value in placing.items()})
            file.setncatts({"DOMAIN_type": kind, "DOMAIN_of_study": "air"})


@pytest.mark.parametrize("ends", [[21, 48], [2, 5, 8, 35, 48], [45, 48], [16, 17, 48]])
def test_an_apple_is_a_run_of_cells(sh, ends):
    write_apples(sh.folder, FIELD, ends)
    assert sh.run("muster array merge hist_* -o out.nc --remove-inputs").stderr == ""
    found = stored(sh.folder / "out.nc")
    assert same(found["T"], FIELD) and same(found["lon"], np.arange(8.)) and same(found["lat"], np.arange(6.))
    with netCDF4.Dataset(sh.folder / "out.nc") as file:
        assert file.ncattrs() == ["DOMAIN_of_study"]


def test_an_unknown_domain_type_is_refused(sh):
    write_apples(sh.folder, FIELD, [21, 48], "orange")
    assert "DOMAIN_type is 'orange'" in sh.fails("muster array merge hist_* -o out.nc")


def test_lists_that_count_one_another_are_checked(sh):
    for rank in range(3):
        with netCDF4.Dataset(sh.folder / f"bergs.nc.{rank:04}", "w", format="NETCDF3_CLASSIC") as file:
            file.NumFilesInSet = np.int32(3)
            file.createDimension("i", None)
            file.createVariable("lon", "f8", "i")[:] = np.full(rank + 1, rank)
    assert "bergs.nc.0001 is not among them" in sh.fails("muster array merge bergs.nc.000[02] --concat -o out.nc")
    assert "one of 3 files" in sh.run("muster array merge bergs.nc.0002 -o one.nc --remove-inputs", status=1).stderr
    sh("muster array merge bergs.* --concat -o out.nc --remove-inputs")
    assert stored(sh.folder / "out.nc")["lon"].tolist() == [0, 1, 1, 2, 2, 2]


def test_the_histories_of_all_tiles_are_kept(sh):
    write_fms(sh.folder)
    for rank, history in enumerate(["ncks ocean.nc.0000", "ncks ocean.nc.0001", "ncap2 -s T*=2", "ncap2 -s T*=2"]):
        with netCDF4.Dataset(sh.folder / f"ocean.nc.{rank:04}", "a") as file:
            file.history = history
    sh("muster array merge ocean.* -o out.nc --remove-inputs")
    with netCDF4.Dataset(sh.folder / "out.nc") as file:
        assert (file.history, file.muster_other_histories) == ("ncks ocean.nc.0000", "ncap2 -s T*=2")


@pytest.mark.parametrize("counts", [(2, 0, 1), (0, 2, 1)])
def test_an_empty_list_takes_no_step(sh, counts):
    for number, count in enumerate(counts):
        with netCDF4.Dataset(sh.folder / f"bergs.nc.{number:04}", "w", format="NETCDF3_64BIT_OFFSET") as file:
            file.createDimension("i", None)
            file.createVariable("lon", "f8", ("i",))[:] = np.arange(count) + sum(counts[:number])
            file.NumFilesInSet = np.int32(3)
    sh("muster array merge bergs.* --concat -o out.mar --remove-inputs")
    assert [(row["step"], row["value"]) for row in sh.rows("muster array cat out.mar -v lon")] == [
        (str(i), str(i)) for i in range(3)]
