"""Tiles that follow no convention, placed by their coordinates or by the names of their axes. NumPy is the oracle."""

import itertools
import random

import h5py
import netCDF4
import numpy as np
import pytest

FIELD = np.arange(48.0).reshape(6, 8)


def write(path, variables, records=None):
    """Each variable is its axes as one text, its values, and perhaps its attributes."""
    with netCDF4.Dataset(path, "w", format="NETCDF3_64BIT_OFFSET") as file:
        for name, (axes, values, *more) in variables.items():
            values = np.asarray(values)
            values = values.astype("i4") if values.dtype == "i8" else values
            for axis, length in zip(axes.split(), values.shape):
                if axis not in file.dimensions:
                    file.createDimension(axis, None if axis == records else length)
            file.createVariable(name, values.dtype, axes.split()).setncatts(more[0] if more else {})
            file[name][...] = values


def cut(variables, **ranges):
    return {name: (axes, np.asarray(values)[tuple(slice(*ranges.get(axis, [None])) for axis in axes.split())], *more)
            for name, (axes, values, *more) in variables.items()}


def merged(sh, arguments):
    sh(f"muster array merge {arguments} -f -o out.nc")
    with netCDF4.Dataset(sh.folder / "out.nc") as file:
        file.set_auto_mask(False)
        return {name: (" ".join(one.dimensions), one[...].tolist()) for name, one in file.variables.items()}


def listed(variables):
    return {name: (axes, np.asarray(values).tolist()) for name, (axes, values, *_) in variables.items()}


def write_row(sh, *stretches, **attributes):
    """Tiles t0.nc, t1.nc... with these coordinates, on which v is twice the coordinate."""
    for number, x in enumerate(stretches):
        write(sh.folder / f"t{number}.nc", {"x": ("x", x, attributes), "v": ("x", 2 * np.round(x, 3))})


def ocean(rng):
    edges = np.cumsum(rng.uniform(1, 2, 10))
    return {"y": ("y", np.arange(7.0)[::rng.choice([1, -1])]), "xu": ("xu", edges), "z": ("z", [5.0, 15]),
            "x": ("x", (edges[1:] + edges[:-1]) / 2, {"bounds": "walls"}),
            "walls": ("x nv", np.stack([edges[:-1], edges[1:]], 1)), "T": ("z y x", rng.random((2, 7, 9))),
            "u": ("z y xu", rng.random((2, 7, 10))), "sst": ("y x", rng.random((7, 9))), "g": ("", 9.81),
            "turned": ("x y", rng.random((9, 7))), "zonal": ("z y", rng.random((2, 7)))}


def write_tiles(sh, whole, rows, columns, halo=0, stem="t", records=None):
    names = []
    for (y0, y1), (x0, x1) in itertools.product(itertools.pairwise(rows), itertools.pairwise(columns)):
        y0, x0 = max(y0 - halo, 0), max(x0 - halo, 0)
        names.append(f"{stem}{len(names)}.nc")
        tile = cut(whole, y=(y0, y1 + halo), x=(x0, x1 + halo), xu=(x0, x1 + halo + 1))
        write(sh.folder / names[-1], tile, records)
    return names


@pytest.mark.parametrize("seed", range(6))
def test_tiles_place_themselves(sh, seed):
    rng = np.random.default_rng(seed)
    whole = ocean(rng)
    rows, columns = ([0, *sorted(rng.choice(range(1, n), 2, replace=False)), n] for n in (7, 9))
    names = write_tiles(sh, whole, rows, columns, halo=seed % 2)
    if seed % 2 == 0:
        assert merged(sh, "t?.nc --grid 1,3,3") == merged(sh, "t?.nc --grid y=3,x=3") == listed(whole)
    random.Random(seed).shuffle(names)
    assert merged(sh, " ".join(names)) == listed(whole)


def test_zarr_stores_place_themselves(sh):
    whole = ocean(np.random.default_rng(0))
    for name in write_tiles(sh, whole, [0, 3, 7], [0, 5, 9], halo=1):
        sh(f"muster array merge {name} -o {name}.zarr")
    assert merged(sh, "$(ls -dr t?.nc.zarr)") == listed(whole)


@pytest.mark.parametrize("options", ["", "--grid y=2,x=2"])
def test_tiles_of_several_stretches_of_time(sh, options):
    values = np.arange(3 * 48.0).reshape(3, 6, 8)
    whole = {"t": ("t", [0.0, 1, 2], {"units": "days since 2000-01-01"}), "y": ("y", np.arange(6)),
             "x": ("x", np.arange(8)), "v": ("t y x", values)}
    late = write_tiles(sh, cut(whole, t=(2, 3)), [0, 2, 6], [0, 5, 8], stem="a", records="t")
    early = write_tiles(sh, cut(whole, t=(0, 2)), [0, 3, 6], [0, 4, 8], stem="b", records="t")
    assert merged(sh, " ".join(itertools.chain(*zip(late, early), [options]))) == listed(whole)


def test_a_missing_tile_is_a_hole_and_nothing_proves_a_set_complete(sh):
    whole = {"y": ("y", np.arange(6)), "x": ("x", np.arange(8.0)), "v": ("y x", FIELD)}
    write_tiles(sh, whole, [0, 3, 6], [0, 3, 5, 8])
    assert "missing 6 of 48 cells, the box [3:6, 3:5]" in sh.fails("muster array merge t[01235].nc -o x.nc")
    assert "'x' goes from 2 in t0.nc to 5 in t2.nc" in sh.fails("muster array merge t[0235].nc -o x.nc")
    assert "6x8" in sh("muster array ls t[0235].nc")
    holed = np.where(np.isin(np.arange(8), [3, 4]), -1, FIELD)
    assert merged(sh, "t[0235].nc --fill -1") == listed(whole | {"v": ("y x", holed)})
    assert "--expect" in sh.run("muster array merge t[012].nc -o top.nc --remove-inputs", status=1).stderr
    sh.fails("muster array merge t[012].nc -o x.nc --remove-inputs --expect 6")
    assert sh("muster array merge t?.nc -o all.nc --remove-inputs --expect 6 && ls") == "all.nc\nout.nc\ntop.nc\n"


@pytest.mark.parametrize("stretches, cause", [
    ([[0.0, 2, 4], [1.0, 3, 5]], "different grids"), ([[0.0, 1, 2], [2.5, 3.5, 4.5]], "different grids"),
    ([[0.0, 1, 2], [2.01, 3.01, 4.01]], "different grids"), ([[0.0, 1, 2], [5.0, 4, 3]], "'x' falls"),
    ([[0.0, 2, 1], [3.0, 4, 5]], "neither rises nor falls"), ([[0.0, 1, 2], [3.0, np.nan]], "missing value"),
    ([1.05 ** np.arange(5), 1.05 ** np.arange(7, 12)], "tiles are missing"),
    ([[340.0, 345, 350, 355], [0.0, 5, 10]], "cross their seam"),
    ([[300.0, 0, 60, 120, 180], [120.0, 180, 240, 300, 0]], "all round the circle")])
def test_coordinates_that_make_no_axis(sh, stretches, cause):
    write_row(sh, *stretches, units="degrees_east")
    for options in "", "--overlap first":
        assert cause in sh.fails(f"muster array merge t?.nc {options} -o x.nc")


@pytest.mark.parametrize("stretches, axis", [
    ([[0.0, 5], [340.0, 345, 350], [350.0, 355, 0]], [340, 345, 350, 355, 0, 5]),
    ([[-175.0, -170], [170.0, 175, -180]], [170, 175, -180, -175, -170]),
    ([[850], [1000], [500], [700]], [500, 700, 850, 1000]),
    ([[120.0, 250], [5.0, 15, 30, 60]], [5, 15, 30, 60, 120, 250]),
    ([[0.1 + 0.2, 0.4, 0.5], [0.1, 0.2, 0.3]], [0.1, 0.2, 0.3, 0.4, 0.5])])
def test_seams_levels_and_rounding(sh, stretches, axis):
    write_row(sh, *stretches, units="degrees_east")
    for names in "t?.nc", "$(ls -r t?.nc)":
        assert merged(sh, names) == listed({"x": ("x", axis), "v": ("x", 2 * np.array(axis))})


def test_a_grid_joins_what_coordinates_cannot(sh):
    write_row(sh, [350.0, 355], [0.0, 5])
    assert merged(sh, "t?.nc --grid 2")["x"] == ("x", [350, 355, 0, 5])


def test_bounds_show_a_gap_in_an_uneven_axis(sh):
    whole = ocean(np.random.default_rng(0))
    del whole["xu"], whole["u"]
    write_tiles(sh, whole, [0, 7], [0, 4, 5, 9])
    assert "tiles are missing" in sh.fails("muster array merge t[02].nc -o x.nc")


def test_other_units_and_other_variables_are_not_tiles(sh):
    write(sh.folder / "a.nc", {"x": ("x", [0.0, 1], {"units": "km"}), "v": ("x", [1, 2])})
    write(sh.folder / "b.nc", {"x": ("x", [2.0, 3], {"units": "m"}), "v": ("x", [1, 2])})
    write(sh.folder / "c.nc", {"x": ("x", [2.0, 3], {"units": "km"}), "w": ("x", [1, 2])})
    for options in "", "--grid 2":
        assert "'x' is in 'm'" in sh.fails(f"muster array merge a.nc b.nc {options} -o x.nc")
    assert "disagree on 'x'" in sh.fails("muster array merge a.nc c.nc -o x.nc")
    assert "another 'x'" in sh.fails("muster array merge a.nc c.nc --overlap first -o x.nc")


def test_a_grid_that_moves_between_steps_stays_so(sh):
    write_row(sh, [0.0, 1], [0.5, 1.5])
    for options in "--concat", "--step-from t%s.nc":
        assert merged(sh, f"t?.nc {options}")["v"] == ("step x", [[0, 2], [1, 3]])


def test_tiles_of_several_steps(sh):
    for step in range(2):
        write_tiles(sh, {"x": ("x", np.arange(8)), "v": ("y x", FIELD + step)}, [0, 6], [0, 3, 8], stem=f"s{step}.")
    for options in "--concat", "--step-from 's%s.*'", "--concat --grid 1,2":
        assert merged(sh, f"s?.?.nc {options}")["v"] == ("step y x", [FIELD.tolist(), (FIELD + 1).tolist()])


@pytest.mark.parametrize("options", ["--ghost 0,1,1", "--grid 1,2,2 --ghost 0,1,1", "--grid y=2,x=2 --ghost 1"])
def test_ghosts_and_the_scalars_of_ranks(sh, options):
    whole = {"y": ("y", np.arange(-1, 7)), "x": ("x", np.arange(-1, 9)), "z": ("z", [3]),
             "T": ("z y x", np.pad(FIELD, 1)[None]), "u": ("y xu", np.arange(88).reshape(8, 11))}
    for rank, (y, x) in enumerate(itertools.product([0, 3], [0, 4])):
        tile = cut(whole, y=(y, y + 5), x=(x, x + 6), xu=(x, x + 7))
        tile["T"] = ("z y x", np.pad(tile["T"][1][:, 1:-1, 1:-1], [(0, 0), (1, 1), (1, 1)], constant_values=-rank))
        write(sh.folder / f"t{rank}.nc", tile | {"pe": ("", 10 * rank), "dt": ("", 0.5)})
    found = merged(sh, f"t?.nc {options}")
    assert found.items() >= listed(cut(whole, y=(1, -1), x=(1, -1), xu=(1, -1))).items()
    assert (found["pe"][1], found["dt"]) == ([0, 10, 20, 30], ("", 0.5))


def test_tiles_of_other_heights_are_not_ranks(sh):
    for rank in range(2):
        write(sh.folder / f"t{rank}.nc", {"v": ("x", [1, 2], {"coordinates": "h"}), "h": ("", 2 + 8 * rank)})
    assert "disagree on 'h'" in sh.fails("muster array merge t?.nc --grid 2 -o x.nc")


def test_a_grid_without_coordinates(sh):
    rng = np.random.default_rng(0)
    whole = {name: value for name, value in ocean(rng).items() if name in ("T", "u", "sst", "zonal")}
    whole |= {"table": ("a b", rng.random((3, 20))), "v": ("z yv x", rng.random((2, 8, 9)))}
    for rank, ((y0, y1), (x0, x1)) in enumerate(itertools.product([(0, 4), (4, 7)], [(0, 5), (5, 9)])):
        tile = cut(whole, y=(y0, y1), x=(x0, x1), xu=(x0, x1 + 1), yv=(y0, y1 + (y1 == 7)))
        write(sh.folder / f"t{rank}.nc", tile)
    for grid in "1,2,2", "y=2,x=2", "'y = 2; x = 2' --shape 7,9":
        assert merged(sh, f"t?.nc --grid {grid}") == listed(whole)
    assert "no variable has the axes" in sh.fails("muster array merge t?.nc --grid lat=2,x=2 -o x.nc")


def test_a_grid_that_could_mean_other_axes(sh):
    write_tiles(sh, {"T": ("z y x", np.ones((2, 6, 8))), "zonal": ("z y", np.ones((2, 6)))}, [0, 3, 6], [0, 4, 8])
    assert "name the axes" in sh.fails("muster array merge t?.nc --grid 2,2 -o x.nc")


def test_a_grid_in_the_wrong_order(sh):
    write_tiles(sh, {"y": ("y", np.arange(6)), "x": ("x", np.arange(8)), "v": ("y x", FIELD)}, [0, 3, 6], [0, 4, 8])
    for options in "--grid 2,2 --grid-order F", "--grid 4,1 --overlap first":
        assert "differ in the coordinate" in sh.fails(f"muster array merge t?.nc {options} -o x.nc")


@pytest.mark.parametrize("has_scales, options", [
    (True, ""), (True, "--grid 2,2"), (False, "--axes y,x"),
    (False, "--axes 'x y' --order F --grid x=2,y=2 --grid-order F")])
def test_hdf5(sh, has_scales, options):
    for rank, (y, x) in enumerate(itertools.product([0, 3], [0, 4])):
        with h5py.File(sh.folder / f"t{rank}.h5", "w") as file:
            file["flow/v"] = FIELD[y:y + 3, x:x + 4]
            for axis, (name, values) in enumerate([("y", y + np.arange(3)), ("x", x + np.arange(4))]):
                scale = file.create_dataset(f"grid/{name}" if has_scales else name, data=values)
                if has_scales:
                    scale.make_scale()
                    file["flow/v"].dims[axis].attach_scale(scale)
    sh(f"muster array merge t?.h5 {options} -o out.h5")
    with h5py.File(sh.folder / "out.h5") as file:
        assert file["flow/v"][...].tolist() == FIELD.tolist()
        assert (file["flow/v"].dims[1][0] if has_scales else file["x"])[...].tolist() == list(range(8))


def test_files_of_different_variables(sh):
    for name, rank in itertools.product("pu", range(12)):
        np.save(sh.folder / f"{name}_{rank}.npy", np.full((1, 2), rank + 100 * (name == "u")))
    p = np.arange(12).reshape(3, 4).repeat(2, axis=1)
    for options in "--grid 3,4 --axes y,x", "--grid y=3,x=4 --axes '(y, x)'":
        assert merged(sh, f"p_*.npy u_*.npy {options}") == listed({"p": ("y x", p), "u": ("y x", p + 100)})
    assert "needs 4 pieces, and there are 2" in sh.fails("muster array merge [pu]_[01].npy --grid 2,2 -o x.nc")
    assert "--axes has 3" in sh.fails("muster array merge p_*.npy --grid 3,4 --axes z,y,x -o x.nc")
    (sh.folder / "m.csv").write_text("file,offset\np_1.npy,0x0\np_2.npy,1x0\nu_1.npy,0x0\nu_2.npy,1x0\n")
    assert merged(sh, "--manifest m.csv --axes y,x")["u"] == ("y x", [[101, 101], [102, 102]])
