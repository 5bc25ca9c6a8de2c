"""What the parts of a split say of their extents, and the tiles that it cuts for a model.

The widths are worked out from FMS's mpp_compute_extent, NEMO's mpp_basesplit and ROMS's mpi_setup."""

import json

import netCDF4
import numpy as np
import pytest

from model_tiles import attributes, contents, read, write

CELLS = np.random.default_rng(6).random((2, 24, 24))


def split_and_merge(sh, options, pattern="part.nc.%04r"):
    """Returns the parts, once they have been merged to the original again."""
    assert sh.run(f"muster array split in.nc {options} -o {pattern}").stderr == ""
    assert sh.run("mkdir -p out && muster array merge part* -f -o out/in.nc").stderr == ""
    assert contents(sh.folder / "out/in.nc") == contents(sh.folder / "in.nc")
    return sorted(sh.folder.glob("part*"))


def write_mom(folder, rows, columns, says_axes=True):
    def coordinate(name, length):
        return name, np.arange(length) / 2, {"cartesian_axis": name[0].upper()} if says_axes else {}

    write(folder / "in.nc", {"xh": coordinate("xh", columns), "xq": coordinate("xq", columns + 1),
                             "yh": coordinate("yh", rows), "Time": ("Time", [1., 2.]),
                             "h": ("Time yh xh", CELLS[:, :rows, :columns]),
                             "u": ("Time yh xq", CELLS[:, :rows, :columns + 1])}, ["Time"], filename="in.nc")


@pytest.mark.parametrize("says_axes", [True, False])
@pytest.mark.parametrize("heights, widths",
                         [([3, 2, 2, 3], [4, 3, 4]), ([3, 2, 2, 2], [2, 2, 2, 1, 1]), ([5], [5, 4, 5])])
def test_tiles_for_fms(sh, heights, widths, says_axes):
    write_mom(sh.folder, sum(heights), sum(widths), says_axes)
    parts = split_and_merge(sh, f"--grid {len(heights)},{len(widths)} --as FMS")
    assert len(parts) == len(heights) * len(widths)
    for rank, path in enumerate(parts):
        j, i = divmod(rank, len(widths))
        x, y = (sum(widths[:i]), sum(widths[:i + 1])), (sum(heights[:j]), sum(heights[:j + 1]))
        assert attributes(path) == {"filename": path.name, "NumFilesInSet": len(parts)}
        assert attributes(path, "yh")["domain_decomposition"] == [1, sum(heights), y[0] + 1, y[1]]
        assert attributes(path, "xq")["domain_decomposition"] == [1, sum(widths) + 1, x[0] + 1, x[1] + 1]
        assert np.array_equal(read(path, "u"), CELLS[:, slice(*y), x[0]:x[1] + 1]) and attributes(path, "u") == {}


def test_a_staggered_variable_alone_is_cut_as_beside_the_others(sh):
    write_mom(sh.folder, 4, 9)
    sh("muster array split in.nc -v u --grid 1,2 --as fms -o part.nc.%04r")
    assert attributes(sh.folder / "part.nc.0001", "xq")["domain_decomposition"] == [1, 10, 6, 10]


@pytest.mark.parametrize("heights, fold",
                         [([6, 6, 5, 5], ""), ([6, 6, 6, 4], "--north-fold 3"), ([6, 6, 5, 4], "--north-fold 4")])
def test_tiles_for_nemo(sh, heights, fold):
    cells = CELLS[:, :sum(heights), :11]
    write(sh.folder / "in.nc",
          {"nav_lev": ("nav_lev", [1., 2.]), "bounds": ("y x vertex", np.stack([cells[0]] * 4, -1)),
           "kt": ("", 7.), "sshn": ("t y x", cells)}, ["t"])
    for rank, path in enumerate(split_and_merge(sh, f"--grid 4,3 --as nemo {fold}", "part_%04r.nc")):
        j, i = divmod(rank, 3)
        x, y, width = 4 * i, sum(heights[:j]), [4, 4, 3][i]
        with netCDF4.Dataset(path) as file:
            ids = [list(file.dimensions).index(name) + 1 for name in "xy"]
        assert {key[7:]: value for key, value in attributes(path).items()} == dict(
            number_total=12, number=rank, dimensions_ids=ids, size_global=[11, sum(heights)],
            size_local=[width, heights[j]], position_first=[x + 1, y + 1], position_last=[x + width, y + heights[j]],
            halo_size_start=[0, 0], halo_size_end=[0, 0], type="BOX")
        assert np.array_equal(read(path, "sshn"), cells[:, y:y + heights[j], x:x + width])


@pytest.mark.parametrize("widths", [[5, 4, 5], [4, 4, 4, 3], [5, 4, 4], [9]])
def test_tiles_for_roms(sh, widths):
    cells = CELLS[:, :8, :sum(widths)]
    write(sh.folder / "in.nc", {"zeta": ("time eta_rho xi_rho", cells), "ubar": ("time eta_rho xi_u", cells[..., 1:])},
          ["time"], lengths={"eta_v": 7})
    for rank, path in enumerate(split_and_merge(sh, f"--grid 2,{len(widths)} --as roms", "part.%r.nc")):
        j, i = divmod(rank, len(widths))
        x, y = slice(sum(widths[:i]), sum(widths[:i + 1])), slice(4 * j, 4 * j + 4)
        assert attributes(path) == {"partition": [rank, 2 * len(widths), x.start + 1, y.start + 1],
                                    "globaldims": [sum(widths) - 2, 6]}
        assert np.array_equal(read(path, "zeta"), cells[:, y, x])
        assert np.array_equal(read(path, "ubar"), cells[:, y, max(x.start, 1):x.stop])
        assert contents(path)[0]["eta_v"] == (3 + j, False)


@pytest.mark.parametrize("options, words", [
    ("--as wrf --grid 2,2", "fms"), ("--as fms --grid 2", "Y,X"), ("--as fms --grid 2,2 --to hdf5", "netCDF"),
    ("--as fms --grid 2,2 --grid-order F", "--grid-order"), ("--as fms --grid 9,2", "cannot divide"),
    ("--as roms --grid 2,2", "eta_rho"), ("--as nemo --grid 2,2", "not of one grid"),
    ("--as fms --grid 2,2 --north-fold 3", "--as nemo"), ("--as fms --grid 2,2 --exclude xh", "cannot be left out")])
def test_what_a_model_could_not_read_is_refused(sh, options, words):
    write_mom(sh.folder, 4, 9)
    assert words in sh.fails(f"muster array split in.nc {options} -o part.nc.%04r")
    assert not list(sh.folder.glob("part*"))


def test_the_patch_attributes_of_wrf_are_those_of_the_part(sh, data):
    sh("muster array merge {}/wrfout* -o in.nc", data / "wrf")
    for path in split_and_merge(sh, "--grid 2,2,3"):
        found = attributes(path)
        for variable, points, axis, name in (("T", "UNSTAG", 1, "SOUTH-NORTH"), ("U", "STAG", 2, "WEST-EAST"),
                                             ("T", "UNSTAG", 2, "WEST-EAST")):
            marks = attributes(path, variable)
            cut = [slice(start, start + count) for start, count in zip(marks["muster_offset"], marks["muster_count"])]
            assert np.array_equal(read(path, variable), read(sh.folder / "in.nc", variable)[(..., *cut)])
            patch = [found[f"{name}_PATCH_{end}_{points}"] for end in ("START", "END")]
            assert patch == [cut[axis].start + 1, cut[axis].stop]
    assert "patch attributes are left out" in sh.run("muster array split in.nc --grid 2,2 -o %r.zarr").stderr
    assert "PATCH" not in str(json.loads((sh.folder / "1.zarr/zarr.json").read_text())["attributes"])


def test_attributes_that_a_joined_file_has_kept_do_not_reach_the_parts(sh):
    write(sh.folder / "in.nc", {"T": ("y x", CELLS[0])}, NumFilesInSet=9, DOMAIN_number_total=1,
          DOMAIN_size_global=[24, 24], title="a")
    sh("muster array split in.nc --grid 2,2 -o part.nc.%04r && muster array diff part.* --with in.nc -v T")
    assert set(attributes(sh.folder / "part.nc.0001")) == {"title", "muster_rank", "muster_ranks"}


@pytest.mark.parametrize("options", ["", "--as nemo"])
def test_each_part_has_its_own_actual_range(sh, options):
    stored = (CELLS[0] * 1000).astype("i2")
    stored[:12, :12] = stored[20, 20] = -9
    packing = {"_FillValue": np.int16(-9), "scale_factor": np.float32(-0.5), "add_offset": np.float32(3)}
    values = np.ma.masked_equal(stored, -9) * -0.5 + 3
    write(sh.folder / "in.nc",
          {"T": ("y x", stored, {**packing, "actual_range": np.float32([values.min(), values.max()])})})
    first, *others = split_and_merge(sh, f"--grid 2,2 {options}", "part_%04r.nc")
    assert "actual_range" not in attributes(first, "T") and len(others) == 3
    for path in others:
        with netCDF4.Dataset(path) as file:
            assert file["T"].actual_range.tolist() == [file["T"][:].min(), file["T"][:].max()]


def test_real_mom5_tiles_are_cut_again(sh, corpus):
    def places(paths):
        with_place = [name for name in contents(paths[0])[2] if "domain_decomposition" in attributes(paths[0], name)]
        return {str([attributes(path, name)["domain_decomposition"] for name in sorted(with_place)]) for path in paths}

    folder = corpus / "public" / "fms-mom5-1deg"
    sh("muster array split {}/ocean* --grid 8,10 --as fms -o part.nc.%04r", folder)
    real, own = places(list(folder.glob("ocean*"))), places(list(sh.folder.glob("part*")))
    assert len(real) == 79 and real < own


def test_real_nemo_tiles_are_cut_again(sh, corpus):
    folder = corpus / "public" / "nemo-5.0"
    sh("muster array split {}/expected/single-rank.nc --grid 2,2 --as nemo -o part_%04r.nc", folder)
    for real, own in zip(sorted(folder.glob("mesh*")), sorted(sh.folder.glob("part*")), strict=True):
        placing = {key: value for key, value in attributes(real).items() if key.startswith("DOMAIN_")}
        del placing["DOMAIN_dimensions_ids"]  # muster defines the dimensions in another order.
        assert placing and placing.items() <= attributes(own).items()
        assert np.array_equal(read(real, "glamt"), read(own, "glamt"))
