"""xarray through muster, against xarray on the joined file and against the joiners' own results."""

import os
import pathlib
import pickle

import h5py
import muster
import netCDF4
import numpy as np
import pytest
import xarray
from conftest import DATA, peer

CORPUS = pathlib.Path(os.environ.get("MUSTER_CORPUS", "/no/corpus")) / "public"
SETS = [DATA / "fms/ocean.nc.*", DATA / "nemo/*.nc", DATA / "roms-croco/*.nc", DATA / "roms-ucla/*.nc",
        DATA / "wrf/wrfout*", CORPUS / "fms-mom5-1deg/*.nc.*", CORPUS / "nemo-3.6/*.nc", CORPUS / "nemo-5.0/*.nc"]


@pytest.mark.parametrize("decoding", [{}, dict(decode_cf=False)])
@pytest.mark.parametrize("pattern", SETS, ids=lambda path: path.parent.name)
def test_tiles_are_identical_to_their_joined_file(sh, pattern, decoding):
    if not pattern.parent.exists():
        pytest.skip("MUSTER_CORPUS is not set")
    sh(f"muster array merge -q {pattern} -o joined.nc")
    with xarray.open_dataset(str(pattern), engine="muster", **decoding) as ours:
        with xarray.open_dataset("joined.nc", engine="netcdf4", **decoding) as joined:
            # FMS's attribute has the name of the file itself.
            joined.attrs.update({"filename": ""} if joined.attrs.get("filename") == "joined.nc" else {})
            joined.attrs.update({"file_name": ""} if joined.attrs.get("file_name") == "joined.nc" else {})
            xarray.testing.assert_identical(ours, joined)
            assert ours.dtypes == joined.dtypes


def test_fms_tiles_equal_mppnccombines_file():
    folder = CORPUS.parent / "made/fms"
    if not folder.exists():
        pytest.skip("MUSTER_CORPUS is not set")
    ours = xarray.open_dataset(folder / "ocean.nc.*", engine="muster")
    xarray.testing.assert_equal(ours, xarray.open_dataset(folder / "expected/combined.nc"))
    with netCDF4.Dataset(folder / "expected/combined.nc") as theirs:
        picked = ours["temp"].isel(time=[1, 0, 1], zl=-1, yh=slice(None, None, -2), xh=[5, 0])
        np.testing.assert_array_equal(picked, theirs["temp"][:].filled(np.nan)[[1, 0, 1], -1, ::-2][..., [5, 0]])


def test_only_what_is_indexed_is_read(sh):
    values = np.random.default_rng(0).random((2, 400, 400))
    for rank in range(2):
        with muster.Writer(f"{rank}.mar", rank=rank, writers=2) as writer:
            writer.define("T", float, values.shape, dims=("z", "y", "x"), constant=True)
            writer.put("T", values[rank:rank + 1], (rank, 0, 0))
    with open("1.mar", "r+b") as file:
        file.seek(500_000)
        file.write(b"damage")
    T = xarray.open_dataset("?.mar")["T"]
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(T))[0], values[0])
    with pytest.raises(muster.Error, match="1.mar: damaged"):
        T.load()


def test_a_variable_of_many_chunks(sh):
    """Their addresses are looked up only once they are read."""
    values = np.random.default_rng(0).random((300, 6))
    with netCDF4.Dataset("long.nc", "w") as file:
        file.createDimension("time", None)
        file.createDimension("x", 6)
        file.createVariable("T", "f8", ("time", "x"), chunksizes=(1, 3), zlib=True)[:] = values
    T = xarray.open_dataset("long.nc", engine="muster")["T"]
    np.testing.assert_array_equal(T[:, 4], values[:, 4])
    np.testing.assert_array_equal(T, values)


def test_hdf5_pieces_beside_h5py(sh):
    for rank in range(2):
        with h5py.File(f"{rank}.h5", "w") as file:
            file["fields/u"] = np.full((2, 3), rank)
    with h5py.File("0.h5"):
        with pytest.warns(muster.Note, match="fields"):
            xarray.open_dataset("*.h5", engine="muster", grid=(2, 1))
        found = xarray.open_dataset(["0.h5", "1.h5"], engine="muster", group="fields", grid=(2, 1), axes=("y", "x"))
        assert found["u"].sum("x").values.tolist() == [0, 0, 3, 3]


def test_adios_and_mitgcm(sh):
    sh(f"muster array merge -q {DATA}/mitgcm/T.*/* -o T.nc")
    ours = xarray.open_dataset(f"{DATA}/mitgcm/T.*/*", engine="muster")
    xarray.testing.assert_equal(ours, xarray.open_dataset("T.nc"))
    if "bp\tarray\tno" not in sh("muster formats --columns format,kind,reads"):
        sh(f"muster array extract -q {DATA}/adios/adios2-bp5/run.bp -v fields/T -o T.npy")
        ours = xarray.open_dataset(DATA / "adios/adios2-bp5/run.bp", engine="muster", group="fields", decode_cf=False)
        np.testing.assert_array_equal(ours["T"], np.load("T.npy"))


@pytest.mark.parametrize("scheduler", ["threads", "processes"])
def test_dask_follows_the_tiles(scheduler):
    peer("dask")
    ours = xarray.open_dataset(SETS[0], engine="muster", chunks={}, decode_cf=False)
    tiles = [xarray.open_dataset(path, engine="netcdf4") for path in sorted((DATA / "fms").glob("ocean.nc.*"))]
    for axis in ("yh", "xh"):
        lengths = sorted({(float(tile[axis][0]), tile.sizes[axis]) for tile in tiles})
        assert ours["temp"].chunksizes[axis] == tuple(length for _, length in lengths)
    np.testing.assert_array_equal(ours["temp"].compute(scheduler=scheduler, num_workers=1),
                                  np.load(DATA / "fms/expected/temp.npy"))
