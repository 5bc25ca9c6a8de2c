"""Whenever HDF5 or netCDF inputs are deleted, their own Python libraries find in the output all that they had."""

import os
import re
import shutil

import h5py
import hdf5_samples as samples
import netCDF4
import numpy as np
import pytest
from hdf5_contents import contents, plain

FORMATS = {"hdf5": (".h5", samples.HDF5, samples.write_hdf5), "netcdf": (".nc", samples.NETCDF, samples.write_netcdf),
           "classic": (".nc", samples.CLASSIC, samples.write_classic)}
SEEDS = int(os.environ.get("MUSTER_SEEDS", 8))
SHORTFALLS = ("cannot hold", "cannot have the named type", "has no place for", "reads back without")
PLACING = ("domain_", "numfilesinset", "partition", "filename", "file_name")


def remove(sh, inputs, output, options=""):
    """Whether the inputs went, and the notes."""
    paths = list(sh.folder.glob(inputs))
    result = sh.run(f"muster array merge {inputs} {options} -o {output} --remove-inputs", status=None)
    assert {path.exists() for path in paths} == {result.returncode != 0}, result.stderr
    return result.returncode == 0, result.stderr


def check_round_trips(sh, form, kinds, seed):
    suffix, _, write = FORMATS[form]
    original = sh.folder / f"original{suffix}"
    causes = write(original, kinds, np.random.default_rng(seed))
    expected = contents(original)
    for number, between in enumerate([[], [".mar"], [".nc" if suffix == ".h5" else ".h5"], [".zarr"]]):
        last = shutil.copy(original, sh.folder / f"{number}.in{suffix}").name
        for stage, ending in enumerate([*between, suffix]):
            is_deleted, notes = remove(sh, last, last := f"{number}.{stage}{ending}")
            if not is_deleted:
                break
        if causes:
            assert not is_deleted and stage == 0
            assert number > 1 or all(cause in notes for cause in causes), notes
        elif not is_deleted:
            # Only a format in between may fall short.
            assert number > 1 and any(words in notes for words in SHORTFALLS), notes
        elif number <= 1:
            assert contents(sh.folder / last) == expected
        else:
            # That one may have had to name the axes.
            found = contents(sh.folder / last)
            assert {key: found.get(key) for key in expected} == expected, between


@pytest.mark.parametrize("form, kind", [(form, kind) for form in FORMATS for kind in FORMATS[form][1]],
                         ids=lambda value: getattr(value, "__name__", value))
def test_each_kind_of_object(sh, form, kind):
    check_round_trips(sh, form, [kind] * 2, 0)


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("form", FORMATS)
def test_kinds_in_random_combinations(sh, form, seed):
    rng = np.random.default_rng(seed)
    check_round_trips(sh, form, [samples.pick(rng, FORMATS[form][1]) for _ in range(4)], seed)


def copy_set(sh, folder, pattern):
    for path in folder.glob(pattern):
        shutil.copy(path, sh.folder)


def cells_of(path):
    with netCDF4.Dataset(path) as file:
        file.set_auto_maskandscale(False)
        return {name: np.asarray(variable[...]) for name, variable in file.variables.items()}


def nameless(history):
    return re.sub(r"ocean_month\.nc\.\d{4}", "", history)


def own_cells(path):
    """For each variable of a tile, its cells less the halos, and where its convention says that they belong."""
    with netCDF4.Dataset(path) as file:
        starts, cuts = {}, {}
        for name in file.dimensions:
            if name in file.variables and "domain_decomposition" in file[name].ncattrs():
                starts[name] = file[name].domain_decomposition[2] - file[name].domain_decomposition[0]
        for i, name in enumerate("xy" if "DOMAIN_number" in file.ncattrs() else ""):
            starts[name] = file.DOMAIN_position_first[i] - 1 + file.DOMAIN_halo_size_start[i]
            cuts[name] = slice(file.DOMAIN_halo_size_start[i], file.DOMAIN_size_local[i] - file.DOMAIN_halo_size_end[i])
        axes = {name: variable.dimensions for name, variable in file.variables.items()}
    for name, cells in cells_of(path).items():
        cells = cells[(*(cuts.get(axis, slice(None)) for axis in axes[name]), ...)]
        origin = [starts.get(axis, 0) for axis in axes[name]]
        yield name, cells, (*(slice(start, start + length) for start, length in zip(origin, cells.shape)), ...)


@pytest.mark.parametrize("between", ["", "all.mar", "all.h5"])
@pytest.mark.parametrize("folder", ["made/fms", "made/nemo", "made/roms-ucla", "made/roms-croco",
                                    "public/fms-mom5-1deg", "public/nemo-3.6", "public/nemo-5.0"])
def test_ordinary_tiles_are_deleted(sh, corpus, folder, between):
    tiles = sorted((corpus / folder).glob("*.nc*"))
    copy_set(sh, corpus / folder, "*.nc*")
    for inputs, output in [("*.nc*", between), (between, "all.nc")] if between else [("*.nc*", "all.nc")]:
        is_deleted, notes = remove(sh, inputs, output)
        assert is_deleted, notes
    found, joined = contents(sh.folder / "all.nc"), cells_of(sh.folder / "all.nc")
    for tile in tiles[:: len(tiles) // 8 + 1]:
        for key, value in contents(tile).items():
            if key[1] == "dimension":
                assert found[key][1] == value[1]
            elif key[-1] == "history":
                histories = found[key][1] + found["/", "attribute", "muster_other_histories"][1]
                assert nameless(value[1].strip("'")) in nameless(histories)
            elif key[1] != "values" and not key[-1].lower().startswith(PLACING):
                assert found[key] == value
    for tile in tiles if "roms" not in folder else []:
        for name, cells, place in own_cells(tile):
            assert joined[name][place].tobytes() == cells.tobytes(), (tile, name)
    for path in (corpus / folder / "expected").glob("*.npy") if "roms" in folder else []:
        assert joined[path.stem].tobytes() == np.load(path).tobytes()


def test_pieces_go_only_if_their_own_attributes_would_be_kept(sh, corpus):
    copy_set(sh, corpus / "made/hdf5", "*.h5")
    options = "--offset-attr offset --shape-attr global_shape --step-from 'step%s.*'"
    is_deleted, notes = remove(sh, "step*.h5", "first.h5", options)
    assert not is_deleted and "attribute 'rank'" in notes and "attribute 'step'" in notes
    for path in sh.folder.glob("step*.h5"):
        path.chmod(0o600)
        with h5py.File(path, "a") as file:
            del file.attrs["rank"], file.attrs["step"]
    assert remove(sh, "step*.h5", "all.h5", options)[0]
    with h5py.File(sh.folder / "all.h5") as joined:
        for path in (corpus / "made/hdf5").glob("*.h5"):
            with h5py.File(path) as piece:
                assert (joined.attrs["title"], joined["density"].attrs["units"]) == (piece.attrs["title"], "kg m-3")
                for name, dataset in piece.items():
                    place = map(slice, *np.cumsum([dataset.attrs.get("offset", ()), dataset.shape], 0))
                    assert plain(joined[name][(piece.attrs["step"], *place)]) == plain(dataset[()])


@pytest.mark.parametrize("options, attributes, is_settled", [
    ("--offset-attr offset", {}, False), ("--manifest m.csv", {}, False), ("--offset-attr offset --expect 3", {}, True),
    ("--offset-attr offset --shape 6,2", {}, True), ("--offset-attr offset", {"nranks": 3}, True)])
def test_pieces_stay_unless_something_says_that_they_are_all(sh, options, attributes, is_settled):
    (sh.folder / "m.csv").write_text("file,offset\n" + "".join(f"p{rank}.h5,{2 * rank}x0\n" for rank in range(3)))
    for rank in range(3):
        with h5py.File(sh.folder / f"p{rank}.h5", "w") as file:
            file["T"], file["level"] = np.full((2, 2), rank), 1.5
            file["level"].attrs["offset"] = 273
            file.attrs.update(attributes | ({"offset": [2 * rank, 0]} if "offset" in options else {}))
    is_deleted, notes = remove(sh, "p?.h5", "all.h5", options)
    assert is_deleted == is_settled and ("--expect settles it" in notes) != is_settled
    with h5py.File(sh.folder / "all.h5") as file:
        assert file["level"].attrs["offset"] == 273 and "offset" not in file.attrs


@pytest.mark.parametrize("form", ["NETCDF3_CLASSIC", "NETCDF4"])
@pytest.mark.parametrize("tail, is_padding", [(bytes(100), True), (b"\0\0\0\0an appendix\0", False)])
def test_bytes_after_the_end(sh, form, tail, is_padding):
    samples.write_netcdf(sh.folder / "in.nc", [samples.records], np.random.default_rng(0), form)
    with open(sh.folder / "in.nc", "ab") as file:
        file.write(tail)
    is_deleted, notes = remove(sh, "in.nc", "out.nc")
    assert is_deleted == is_padding and ("bytes after the end" in notes) != is_padding


def test_files_that_only_their_order_makes_steps(sh):
    for step in range(2):
        with h5py.File(sh.folder / f"{step}.h5", "w") as file:
            file["T"] = [step]
    is_deleted, notes = remove(sh, "?.h5", "first.h5", "--concat")
    assert not is_deleted and "--expect" in notes
    assert remove(sh, "?.h5", "all.h5", "--concat --expect 2")[0]


def test_a_user_block(sh):
    with h5py.File(sh.folder / "in.h5", "w", userblock_size=512) as file:
        file["T"] = [1]
    is_deleted, notes = remove(sh, "in.h5", "out.h5")
    assert not is_deleted and "user block" in notes


def test_a_link_to_another_input(sh):
    with h5py.File(sh.folder / "a.h5", "w") as first, h5py.File(sh.folder / "b.h5", "w") as second:
        first["far"], second["T"] = h5py.ExternalLink("b.h5", "T"), [1]
    is_deleted, notes = remove(sh, "?.h5", "out.h5")
    assert not is_deleted and "'far' leads to one of the inputs" in notes


def test_variables_without_records(sh):
    with netCDF4.Dataset(sh.folder / "in.nc", "w", format="NETCDF3_CLASSIC") as file:
        file.createVariable("T", "f4", samples.dimensions(file, "", None, 3)).units = "K"
    expected = contents(sh.folder / "in.nc")
    assert remove(sh, "in.nc", "out.nc")[0] and contents(sh.folder / "out.nc") == expected
