"""Tiles as MITgcm, XIOS, ROMS, CROCO and FMS's land and icebergs write them, cut here from a known whole."""

import itertools

import netCDF4
import numpy as np
import pytest

from model_tiles import attributes, contents, read, write

WHOLE = np.random.default_rng(2).random((2, 14, 18)).astype("f4") + 1


def kept(sh, arguments):
    """Why a merge that succeeds does not delete its inputs."""
    before = set(sh.folder.iterdir())
    result = sh.run(f"muster array merge {arguments} -f -o kept.nc --remove-inputs", status=1)
    assert before <= set(sh.folder.iterdir())
    return result.stderr


def write_mnc(folder, number, i, j, whole=WHOLE, edges=(2, 2), **more):
    """A tile of 4 x 3 cells. Its copies of its neighbours' cells are stale, except beyond the grid's `edges`."""
    def cut(extra_y, extra_x, halo=0):
        cells = whole[:, 3 * j:3 * j + 3 + extra_y, 4 * i:4 * i + 4 + extra_x].copy()
        cells[..., :halo * (i > 0)] = -1
        cells[..., cells.shape[2] if i == edges[0] else 4 + halo:] = -1
        cells[:, cells.shape[1] if j == edges[1] else 3:] = -1
        return cells

    write(folder / f"state.0000000000.t{number:03}.nc",
          {"T": ("T", [0., 60.]), "Z": ("Z", [-5.]), "Xp1": ("Xp1", np.arange(5.) + 4 * i), "Eta": ("T Y X", cut(0, 0)),
           "U": ("T Y Xp1", cut(0, 1)), "Zeta": ("T Yp1 Xp1", cut(1, 1)), "Halo": ("T Y Xwh", cut(0, 4, 2))}, ["T"],
          tile_number=number, bi=1, bj=1, sNx=4, sNy=3, OLx=2, OLy=2, nSx=1, nSy=1, **more)


def test_mnc_tiles_take_a_shared_face_from_its_owner(sh):
    for j, i in itertools.product(range(2), range(3)):
        write_mnc(sh.folder / f"mnc_{j}{i}", 3 * j + i + 1, i, j, edges=(2, 1), nPx=3, nPy=2, Nx=12, Ny=6)
    assert "t004.nc is not among them" in sh.fails("muster array merge mnc_0* mnc_1[12] -o out.nc")
    assert "tiles are missing" in kept(sh, "mnc_0* --fill 0")
    assert sh.run("muster array merge mnc_*/* -o out.nc --remove-inputs").stderr == ""
    out = sh.folder / "out.nc"
    for name, rows, columns in ("Eta", 6, 12), ("U", 6, 13), ("Zeta", 7, 13), ("Halo", 6, 16):
        assert np.array_equal(read(out, name), WHOLE[:, :rows, :columns]), name
    assert read(out, "Xp1").tolist() == list(range(13))
    assert attributes(out) == dict(sNx=4, sNy=3, OLx=2, OLy=2, nSx=1, nSy=1, nPx=3, nPy=2, Nx=12, Ny=6)


def write_exch2(folder, tiles, edges):
    """Nx and Ny then tell only of the tiles that are not blank, as if they lay in one row."""
    for number, (face, i, j) in tiles.items():
        write_mnc(folder, number, i, j, WHOLE * face, edges, nPx=len(tiles), nPy=1, Nx=4 * len(tiles), Ny=3,
                  exch2_myFace=face, exch2_tBasex=4 * i, exch2_tBasey=3 * j, exch2_isEedge=int(i == edges[0]),
                  exch2_isNedge=int(j == edges[1]), exch2_neighbourId=[number, 1])


def test_blank_mnc_tiles_are_masked(sh):
    write_exch2(sh.folder, {2: (1, 1, 0), 3: (1, 0, 1), 4: (1, 1, 1)}, (1, 1))
    assert "--fill" not in sh.fails("muster array merge state*[23].nc -o out.nc")
    notes = sh.run("muster array merge state* -o out.nc --remove-inputs").stderr
    expected = WHOLE[:, :6, :9].copy()
    expected[:, :3, :4] = 0
    assert np.array_equal(read(sh.folder / "out.nc", "U"), expected) and "masked" in notes and "reach" not in notes


def test_a_blank_edge_of_mnc_tiles_is_noted(sh):
    write_exch2(sh.folder, {1: (1, 0, 0), 2: (1, 1, 0)}, (1, 1))
    assert "reach only as far" in sh.run("muster array merge state* -o out.nc").stderr
    assert np.array_equal(read(sh.folder / "out.nc", "Eta"), WHOLE[:, :3, :8])


def test_each_face_of_a_cube_is_a_group(sh):
    write_exch2(sh.folder, {1: (1, 0, 0), 2: (1, 1, 0), 3: (2, 0, 0), 4: (2, 1, 0)}, (1, 0))
    assert sh.run("muster array merge state* -o out.nc --remove-inputs").stderr == ""
    for face in 1, 2:
        assert np.array_equal(read(sh.folder / "out.nc", f"face{face}/Zeta"), face * WHOLE[:, :4, :9])
    assert read(sh.folder / "out.nc", "T").tolist() == [0, 60]


@pytest.mark.parametrize("variables", [{"Eta": ("Y X", WHOLE[0, :6, :12])}, {"monitor": ("T", WHOLE[0, 0])}])
def test_a_glued_file_and_the_monitor_are_whole(sh, variables):
    write(sh.folder / "all.t001.nc", variables, tile_number=1, sNx=4, sNy=3, nSx=1, nSy=1, nPx=3, nPy=2, Nx=12, Ny=6)
    sh("muster array merge all.t001.nc -o out.nc")
    assert contents(sh.folder / "out.nc")[2] == contents(sh.folder / "all.t001.nc")[2]


def write_xios_grids(folder, base=0):
    """Three servers. The grid 'box' is a zoom that only the last two have, and its dimensions have the user's names."""
    for rank, (begin, end) in enumerate([(0, 5), (5, 10), (10, 14)]):
        variables, placing = {"time": ("time", [1., 2.])}, {}
        for grid, names, left, right, low, high in (("T", "x y", 0, 18, 0, 14), ("grid_T", "lon lat", 0, 18, 0, 14),
                                                    ("box", "i j", 2, 6, 8, 12)):
            low, high = max(low, begin), min(high, end)
            if low < high:
                x, y = (f"{name}_{grid}" for name in names.split())
                variables[f"east_{grid}"] = x, np.arange(left, right, dtype="f4")
                variables[grid] = f"time {y} {x}", WHOLE[:, low:high, left:right]
                placing |= {f"ibegin_{grid}": left + base, f"ni_{grid}": right - left, f"jbegin_{grid}": low + base,
                            f"nj_{grid}": high - low}
        write(folder / f"out_{rank:04}.nc", variables, ["time"], **placing)


@pytest.mark.parametrize("base", [0, 1])
def test_several_xios_grids_in_a_file(sh, base):
    write_xios_grids(sh.folder, base)
    assert "--expect" in kept(sh, "out_*")
    sh("muster array merge out_0002.nc out_000[01].nc --expect 3 -o all.nc --remove-inputs")
    out = sh.folder / "all.nc"
    assert np.array_equal(read(out, "T"), WHOLE) and np.array_equal(read(out, "grid_T"), WHOLE)
    assert np.array_equal(read(out, "box"), WHOLE[:, 8:12, 2:6])
    assert (attributes(out)["zoom_ibegin_box"], attributes(out)["zoom_jbegin_box"]) == (2 + base, 8 + base)
    assert all(name.startswith("zoom_") for name in attributes(out))


@pytest.mark.parametrize("given, absent", [("12", 0), ("02", 1), ("01", 2)])
def test_a_missing_tile_of_several_xios_grids_is_named(sh, given, absent):
    write_xios_grids(sh.folder)
    assert f"out_000{absent}.nc is not among" in sh.fails(f"muster array merge out_000[{given}].nc -o all.nc")


def write_zoom(folder, rows, columns=(3, 12)):
    """Four servers, whose bands have 4, 4, 3 and 3 rows. The files are numbered without those that have no rows."""
    bands = [(rank, max(begin, rows[0]), min(end, rows[1]))
             for rank, (begin, end) in enumerate([(0, 4), (4, 8), (8, 11), (11, 14)])]
    left, right = columns
    for number, (rank, low, high) in enumerate(band for band in bands if band[1] < band[2]):
        write(folder / f"zoom_{number:04}.nc", {"sst": ("time y x", WHOLE[:, low:high, left:right])}, ["time"],
              ibegin=left, ni=right - left, jbegin=low, nj=high - low, DOMAIN_number_total=4, DOMAIN_number=rank,
              DOMAIN_size_global=[18, 14], DOMAIN_size_local=[right - left, high - low],
              DOMAIN_position_first=[left + 1, low + 1])


@pytest.mark.parametrize("rows, columns",
                         [((2, 7), (3, 12)), ((4, 14), (3, 12)), ((5, 6), (0, 18)), ((0, 14), (17, 18)),
                          ((1, 13), (0, 18))])
def test_a_zoom_is_its_own_grid(sh, rows, columns):
    write_zoom(sh.folder, rows, columns)
    assert sh.run("muster array merge zoom_* -o out.nc --remove-inputs").stderr == ""
    assert np.array_equal(read(sh.folder / "out.nc", "sst"), WHOLE[:, slice(*rows), slice(*columns)])
    found = attributes(sh.folder / "out.nc")
    assert (found.pop("zoom_jbegin", 0), found.pop("zoom_ibegin", 0), found) == (rows[0], columns[0], {})


@pytest.mark.parametrize("given", ["01", "02", "12", "0", "1", "2"])
@pytest.mark.parametrize("columns", [(3, 12), (0, 18)])
def test_a_part_of_a_zoom_is_not_taken_for_all(sh, given, columns):
    write_zoom(sh.folder, (2, 10), columns)
    assert "missing" in sh.fails(f"muster array merge zoom_000[{given}].nc -o out.nc")


def test_a_zoom_that_ends_with_a_band_needs_its_count(sh):
    write_zoom(sh.folder, (2, 8))
    assert "--expect" in sh.fails("muster array merge zoom_* -o out.nc")
    sh("muster array merge zoom_* --expect 2 -o out.nc --remove-inputs")
    assert np.array_equal(read(sh.folder / "out.nc", "sst"), WHOLE[:, 2:8, 3:12])


def write_roms(folder, wet, label):
    """Some of 3 x 2 tiles of 4 x 4 inner points. Returns which rho points they have."""
    covered = np.zeros((10, 14), bool)
    for rank, (i, j) in enumerate(wet):
        x, y = slice(4 * i + (i > 0), 4 * i + 5 + (i == 2)), slice(4 * j + (j > 0), 4 * j + 5 + (j == 1))
        covered[y, x] = True
        write(folder / f"his.{rank}.nc", {"zeta": ("time eta_rho xi_rho", WHOLE[:, y, x]),
                                          "u": ("time eta_rho xi_u", WHOLE[:, y, max(x.start - 1, 0):x.stop - 1])},
              ["time"], **label(i, j, [rank, len(wet), x.start + 1, y.start + 1]))
    return covered


@pytest.mark.parametrize("land", [[], [(1, 0)], [(2, 0), (2, 1)], [(0, 0), (0, 1)], [(0, 1), (1, 1), (2, 1)]])
@pytest.mark.parametrize("label", [
    lambda i, j, ucla: dict(partition=[i, j, 3, 2], partition_ucla=[*ucla, 12, 8]),
    lambda i, j, ucla: dict(partition=ucla, globaldims=[12, 8], ij_nodes=[3, 2], subdompos=[i, j], neighbors=[i] * 8),
    lambda i, j, ucla: dict(partition=ucla, globaldims=[14, 10, 1], start_idx=ucla, end_idx=ucla)])
def test_masked_roms_tiles_leave_the_grid_whole(sh, land, label):
    covered = write_roms(sh.folder, [(i, j) for j in range(2) for i in range(3) if (i, j) not in land], label)
    assert "his.1.nc is not among them" in sh.fails("muster array merge his.[!1].nc -o out.nc")
    assert ("masked" in sh.run("muster array merge his.* -o out.nc --remove-inputs").stderr) == bool(land)
    assert np.array_equal(read(sh.folder / "out.nc", "zeta"), WHOLE[:, :10, :14] * covered)
    assert np.array_equal(read(sh.folder / "out.nc", "u"), WHOLE[:, :10, :13] * covered[:, 1:])
    assert attributes(sh.folder / "out.nc") == {}


def test_a_masked_edge_of_an_old_croco_is_noted(sh):
    covered = write_roms(sh.folder, [(1, 0), (0, 1), (1, 1)], lambda i, j,
                         ucla: dict(partition=[i, j, 3, 2], partition_ucla=ucla))
    assert "reach only as far" in sh.run("muster array merge his.* -o out.nc").stderr
    assert np.array_equal(read(sh.folder / "out.nc", "zeta"), (WHOLE[:, :10, :14] * covered)[..., :9])


@pytest.mark.parametrize("name, columns, size", [("his.nc", 14, [12, 8]), ("his.00000.nc", 14, [12, 8]),
                                                 ("cut.nc", 5, [12, 8]), ("his_2010.nc", 14, [])])
def test_a_joined_croco_file_is_whole(sh, name, columns, size):
    write(sh.folder / name, {"zeta": ("eta_rho xi_rho", WHOLE[0, :10, :columns])}, partition_ucla=[0, 6, 1, 1, *size])
    sh(f"muster array merge {name} -o out.nc")
    assert contents(sh.folder / "out.nc")[1:] == ({}, contents(sh.folder / name)[2])


def write_land(path, tiles, cohorts=(-1,), rows=10, form="NETCDF3_64BIT_OFFSET", **more):
    tiles, cohorts = np.int32(tiles), np.int32(cohorts)
    write(path, {"time": ("time", [1., 2., 3.]), "tile_index": ("tile_index", tiles, {"compress": "tile lat lon"}),
                 "cohort_index": ("cohort_index", cohorts, {"compress": "cohort tile lat lon"}),
                 "height": ("cohort_index", cohorts / 2), "frac": ("tile_index zfull", np.outer(tiles, [1., 2.])),
                 "temp": ("time zfull tile_index", np.arange(6.).reshape(3, 2, 1) + tiles)},
          ["time"], form, dict(cohort=2, tile=3, lat=rows, lon=5000), **more)


@pytest.mark.parametrize("form", ["NETCDF3_64BIT_OFFSET", "NETCDF4"])
def test_compressed_land_is_united_in_the_order_of_its_points(sh, form):
    points = np.random.default_rng(5).permutation(150_000)[:140_000]
    for rank, own in enumerate([points[:135_000], [-1], np.sort(points[135_000:])]):
        write_land(sh.folder / f"land.res.nc.{rank:04}", own, [[7, 3], [5], [-1]][rank], form=form, NumFilesInSet=3)
    write_land(sh.folder / "whole.nc", np.sort(points), [3, 5, 7])
    sh("muster array extract land.res.nc.* -v 'frac[9:99:7, 1]' -o some.npy")
    assert np.array_equal(np.load(sh.folder / "some.npy"), 2 * np.sort(points)[9:99:7])
    assert sh.run("muster array merge land.res.nc.0002 land.res.nc.000[01] -o out.nc --remove-inputs").stderr == ""
    assert contents(sh.folder / "out.nc") == contents(sh.folder / "whole.nc")


@pytest.mark.parametrize("second, words",
                         [(dict(tiles=[2, 4]), "both have the point 4"), (dict(tiles=[2], rows=11), "indices into"),
                          (dict(tiles=[2], NumFilesInSet=3), "one of 3")])
def test_land_of_another_run_is_refused(sh, second, words):
    write_land(sh.folder / "land.nc.0000", [4, 1], NumFilesInSet=2)
    write_land(sh.folder / "land.nc.0001", **{"NumFilesInSet": 2, **second})
    assert words in sh.fails("muster array merge land.* -o out.nc")


def test_land_is_not_unpacked_by_another_tiles_scale(sh):
    for rank in range(2):
        write_land(sh.folder / f"land.nc.{rank:04}", [rank], NumFilesInSet=2)
    with netCDF4.Dataset(sh.folder / "land.nc.0001", "a") as file:
        file["frac"].scale_factor = 2.
    assert "packing" in sh.fails("muster array merge land.* --unpack -o out.nc")


def test_land_that_does_not_count_its_files(sh):
    for rank in range(3):
        write_land(sh.folder / f"land.nc.{rank:04}", [9 - rank])
    assert "land.nc.0001 is not among" in sh.fails("muster array merge land.nc.000[02] -o out.nc")
    assert "--expect" in kept(sh, "land.*")
    assert [read(sh.folder / "kept.nc", name).tolist() for name in ("tile_index", "cohort_index")] == [[7, 8, 9], [-1]]


@pytest.mark.parametrize("form", ["NETCDF3_CLASSIC", "NETCDF4"])
@pytest.mark.parametrize("ends", [(0, 3, 3, 7), (0, 0, 2, 7), (0, 0, 0, 0)])
def test_icebergs_follow_one_another(sh, form, ends):
    def write_bergs(name, begin, end, **more):
        write(sh.folder / name,
              {"lon": ("i", np.arange(begin, end) / 2), "id": ("i", np.arange(begin, end, dtype="i4"))},
              ["i"], form, file_format_major_version=1, **more)

    for rank in range(3):
        write_bergs(f"icebergs.res.nc.{rank:04}", ends[rank], ends[rank + 1], NumFilesInSet=3)
    write_bergs("whole.nc", 0, ends[-1])
    message = sh.fails("muster array merge ice*[02] -o out.nc")
    assert "0001 is not among them" in message and "--fill" not in message
    assert sh.run("muster array merge ice*2 ice*[01] -o out.nc --remove-inputs").stderr == ""
    assert contents(sh.folder / "out.nc") == contents(sh.folder / "whole.nc")


def write_nemo(folder, stem, values, ranges, corners=((0, 0), (0, 9), (7, 0), (7, 9))):
    for rank, (y, x) in enumerate(corners):
        own = values[y:y + 7, x:x + 9]
        write(folder / f"{stem}_{rank:04}.nc", {"nav_lat": ("y x", own, ranges(own))}, DOMAIN_number_total=len(corners),
              DOMAIN_number=rank, DOMAIN_size_global=[18, 14], DOMAIN_size_local=[9, 7],
              DOMAIN_position_first=[x + 1, y + 1])


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("ranges", [lambda own: dict(valid_min=np.float32(own.min()), valid_max=np.float32(own.max())),
                                    lambda own: dict(valid_range=np.float32([own.min(), own.max()])),
                                    lambda own: dict(actual_range=np.float32([own.min(), own.max()]))])
def test_ranges_span_all_tiles(sh, dtype, ranges):
    values = (WHOLE[0].astype("f8") / 3).astype(dtype)
    write_nemo(sh.folder, "grid", values, ranges)
    assert sh.run("muster array merge grid_* -o out.nc --remove-inputs").stderr == ""
    assert attributes(sh.folder / "out.nc", "nav_lat") == {key: end.tolist() for key, end in ranges(values).items()}


def test_a_wider_range_does_not_make_a_missing_cell_valid(sh):
    write_nemo(sh.folder, "grid", WHOLE[0], lambda own: dict(valid_max=own.mean()))
    assert "--unpack" in sh.fails("muster array merge grid_* -o out.nc")
    sh("muster array merge grid_* --unpack -o out.nc")
    with netCDF4.Dataset(sh.folder / "grid_0003.nc") as tile:
        assert np.array_equal(read(sh.folder / "out.nc", "nav_lat")[7:, 9:], tile["nav_lat"][:].filled(np.nan), True)


def test_ranges_span_all_months(sh):
    for month, more in enumerate([{"actual_range": np.float32([0, 1])}, {}]):
        write(sh.folder / f"{month}.nc", {"a": ("step", np.float32([month]), {"actual_range": np.float32([month] * 2)}),
                                          "b": ("step", np.float32([5 * month]), more)}, ["step"])
    sh("muster array merge ?.nc --concat -o out.nc")
    assert [attributes(sh.folder / "out.nc", name) for name in "ab"] == [{"actual_range": [0, 1]}, {}]


@pytest.mark.parametrize("options", ["", "--overlap first", "--overlap last"])
@pytest.mark.parametrize("inputs", ["tile_* grid.nc", "grid.nc tile_*"])
def test_real_cells_win_over_masked_ones(sh, inputs, options):
    write_nemo(sh.folder, "tile", WHOLE[0], lambda own: {}, [(0, 0), (7, 9)])
    write(sh.folder / "grid.nc", {"nav_lat": ("y x", WHOLE[0])})
    sh(f"muster array merge {inputs} {options} -o out.nc")
    with netCDF4.Dataset(sh.folder / "out.nc") as file:
        assert np.array_equal(file["nav_lat"][:], WHOLE[0])


def test_masked_tiles_of_several_months_join_with_no_option(sh):
    for month, origin in enumerate(["2000-01-01", "2000-02-01"]):
        write_roms(sh.folder / f"{1 - month}", [(0, 0), (1, 1)],
                   lambda i, j, ucla: dict(partition=ucla, globaldims=[12, 8]))
        for path in (sh.folder / f"{1 - month}").iterdir():
            with netCDF4.Dataset(path, "a") as file:
                file.createVariable("time", "f8", "time")[:] = [0, 15]
                file["time"].units = f"days since {origin}"
    sh("muster array merge 0 1 -o out.nc --remove-inputs")
    assert read(sh.folder / "out.nc", "time").tolist() == [0, 15, 31, 46]
    assert np.array_equal(read(sh.folder / "out.nc", "zeta")[:, 5:, 5:9], np.tile(WHOLE[:, 5:10, 5:9], (2, 1, 1)))
