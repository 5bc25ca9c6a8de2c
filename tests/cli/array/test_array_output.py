"""netCDF-4 and HDF5 output, read by the formats' own libraries."""

import numpy as np
import pytest
import samples
from conftest import UNDER_TSAN, is_built
from samples import assert_same, pack

h5py = pytest.importorskip("h5py")
netCDF4 = pytest.importorskip("netCDF4")
xarray = pytest.importorskip("xarray")
pytestmark = pytest.mark.skipif(not is_built("hdf5.so"), reason="built without HDF5")
both = pytest.mark.parametrize("out", ["out.nc", "out.h5"])


def opened(sh, name):
    if name.endswith(".h5"):
        return h5py.File(sh.folder / name)
    file = netCDF4.Dataset(sh.folder / name)
    file.set_auto_maskandscale(False)
    return file


def check(sh, name, arrays):
    with opened(sh, name) as file:
        for path, values in arrays.items():
            assert_same(file[path][...], values)


def test_netcdf_keeps_names_and_attributes(sh):
    assert sh.run("sample-dump ocean && muster array merge ocean.mar -o ./out.nc").stderr == ""
    check(sh, "out.nc", samples.ocean() | {"code": np.array([["a", "b", "c"], ["d", "", ""]], "S1")})
    with opened(sh, "out.nc") as file:
        assert file.ncattrs() == ["title", "filename", "layout", "dt", "tags"]
        assert (file.title, file.filename, file.tags, file["ice"].model) == ("Küste", "out.nc", ["a", "bc"], "sis")
        assert_same(file.layout, np.array([2, 3], "i2"))
        assert [name for name, axis in file.dimensions.items() if axis.isunlimited()] == ["time"]
        assert file["sst"].ncattrs() == ["_FillValue", "units", "range"]
        assert file["salt"].ncattrs() == ["missing_value"]
        assert (file["rare"].dimensions, file["rare"]._FillValue) == (("time", "rare_dim0", "rare_dim1"), -2147483647)
        assert (file["ice/h"].dimensions, list(file["ice"].dimensions)) == (("time", "y", "x"), ["x"])
        assert (file["label"][...].tolist(), file["label"]._FillValue) == (samples.LABELS, "?")
        assert file["title"][...] == "one text"
        assert file["sst"].filters().items() >= {"zlib": True, "shuffle": True, "complevel": 1}.items()
    with xarray.open_dataset(sh.folder / "out.nc") as data:
        assert data.sst.sel(time="2000-01-02T12", y=-1, x=102) == 108
        assert data.sst.isnull().sum() == data.salt.isnull().sum() == 3
    dump = sh("ncdump out.nc")
    for line in ("time = UNLIMITED ; // (3 currently)", "float sst(time, y, x) ;", "char date(time, length) ;",
                 ':title = "Küste"', "200, _, 202", '"d2"'):
        assert line in dump


def test_hdf5_keeps_names_and_attributes(sh):
    assert sh.run("sample-dump ocean && muster array merge ocean.mar -o out.h5").stderr == ""
    check(sh, "out.h5", samples.ocean() | {"code": np.array(["abc", "d"], "S3")})
    with opened(sh, "out.h5") as file:
        assert set(file.attrs) == {"title", "filename", "layout", "dt", "tags"}
        assert (file.attrs["title"], list(file.attrs["tags"])) == ("Küste", ["a", "bc"])
        assert file["ice"].attrs["model"] == "sis"
        sst = file["sst"]
        assert [axis.label for axis in sst.dims] == ["time", "y", "x"]
        assert (sst.maxshape, sst.compression, sst.shuffle) == ((None, 4, 6), "gzip", True)
        assert sst.fillvalue == sst.attrs["_FillValue"] == np.float32(-1e20)
        assert sst.attrs["muster_steps"] == file["rare"].attrs["muster_steps"] == "0,1,2"
        assert (file["label"].asstr()[...].tolist(), file["title"][()]) == (samples.LABELS, b"one text")


def test_hdf5_types(sh):
    arrays = samples.pack_types(sh, samples.TYPES)
    sh("muster array merge v_*.mar -o out.h5")
    check(sh, "out.h5", arrays)


def test_netcdf_types(sh):
    arrays = samples.pack_types(sh, samples.TYPES)
    assert "netCDF cannot hold 'v_9': it has no type for float16" in sh.fails("muster array merge v_*.mar -o out.nc")
    assert sh.run("muster array merge v_*.mar --lossy -o out.nc").stderr.count("left out") == 2
    with opened(sh, "out.nc") as file:
        assert set(arrays) - set(file.variables) == {"v_9", "v_16"}
        for name, variable in file.variables.items():
            values = arrays[name]
            if values.dtype.kind == "c":
                assert variable.dtype.names == ("r", "i")
                assert variable[...].tobytes() == values.tobytes()
            else:
                as_stored = {"?": values.view("i1"), "S": values.view("S1")}.get(values.dtype.char, values)
                assert_same(variable[...], as_stored.reshape(5, 7, 5) if values.dtype == "S5" else as_stored)
    with xarray.open_dataset(sh.folder / "out.nc") as data:
        assert_same(data.v_0, arrays["v_0"])
        assert_same(data.v_15, arrays["v_15"])


@both
def test_local_and_changing_variables(sh, out):
    sh(f"sample-dump particles && muster array merge particles.*.mar -o {out}")
    check(sh, out, samples.particles())
    sh(f"muster array extract particles.*.mar -v 'id[-1, 1:]' -f -o {out}")
    last = samples.particles()["id"][:, [-1]][..., 1:]
    with opened(sh, out) as file:
        assert file["id_counts"][...].tolist() == [[1, 0, 1, 1]] * 2
        assert_same(file["id"][:, 2:], last)
    assert "rank 3" in sh.fails("muster array merge particles.[012].mar -o lost.h5")


@both
def test_small_steps_share_chunks(sh, out):
    sh(f"sample-dump series && muster array merge series.mar -o {out}")
    check(sh, out, samples.series())
    with h5py.File(sh.folder / out) as file:
        assert file["energy"].id.get_num_chunks() + file["probe"].id.get_num_chunks() < 8
        assert np.array(file["probe"].attrs["muster_steps"], "S") == b"0:49996:5"


@both
@pytest.mark.parametrize("options, chunks", [("", (17, 66, 129)), ("--level 0", (17, 66, 129)),
                                             ("--level 12 --chunks 5,500,64", (5, 131, 64))])
def test_chunks_are_not_the_pieces(sh, out, options, chunks):
    values = samples.noisy_field((67, 131, 257))
    for number, piece in enumerate(np.array_split(values, 3, axis=2)):
        np.save(sh.folder / f"T.{number}.npy", piece)
    merge = f"muster array merge T.*.npy --grid 1,1,3 --name T {options}"
    sh(f"{merge} -j 4 --memory 8M -o {out}")
    check(sh, out, {"T": values})
    with h5py.File(sh.folder / out) as file:
        assert (file["T"].chunks, file["T"].compression) == (chunks, None if options == "--level 0" else "gzip")


@pytest.mark.parametrize("shape, excess", [((25, 300, 360), 0), ((7, 210, 330), 0), ((37, 181, 97), 0.03),
                                           ((250, 250, 7), 0), ((1000003,), 0.001)])
def test_chunks_divide_their_axes(sh, shape, excess):
    values = np.arange(np.prod(shape), dtype="f4").reshape(shape)
    np.save(sh.folder / "T.npy", values)
    sh("muster array merge T.npy --level 0 -o out.nc")
    with h5py.File(sh.folder / "out.nc") as file:
        assert np.array_equal(file["T"], values)
        assert file["T"].id.get_storage_size() <= (1 + excess) * values.nbytes
        assert 2 ** 16 < 4 * np.prod(file["T"].chunks) <= 2 ** 20 and file["T"].chunks[-1] > 4


def test_noise_is_stored_but_repeats_are_compressed(sh):
    repeats = np.tile(np.random.default_rng(0).integers(0, 2 ** 32, 2000, "u4"), 131)
    arrays = {"repeats": pack(sh, "repeats", repeats), "noise": pack(sh, "noise", samples.noisy_field((64, 64, 64)))}
    sh("muster array merge repeats.mar noise.mar -o out.h5")
    check(sh, "out.h5", arrays)
    with opened(sh, "out.h5") as file:
        assert file["repeats"].id.get_storage_size() < repeats.nbytes / 10
        assert file["noise"].id.get_storage_size() < arrays["noise"].nbytes * 0.6


def test_cuts_of_one_axis_do_not_share_coordinates(sh):
    cuts = "-v 'sst[y=2, x=0:3]' -v 'salt[3:6]' -v 'x[3:6]' -v 'ice/h[::-2, :]' --step 1"
    sh(f"sample-dump ocean && muster array extract ocean.mar {cuts} -o out.nc")
    whole = samples.ocean()
    check(sh, "out.nc", {"sst": whole["sst"][1:2, 2, :3], "salt": whole["salt"][1:2, 3:], "x": whole["x"][3:],
                         "ice/h": whole["ice/h"][1:2, ::-2]})
    with opened(sh, "out.nc") as file:
        assert (file["sst"].dimensions, file["salt"].dimensions) == (("time", "x_2"), ("time", "x"))
        assert file["sst"].muster_steps == "1"
    assert "twice" in sh.fails("muster array extract ocean.mar -v 'x[0]' -v 'x[1]' -o twice.nc")


@both
def test_awkward_names(sh, out):
    sh("sample-dump awkward")
    assert "'ragged': its blocks differ" in sh.fails(f"muster array merge awkward.mar -o {out}")
    notes = sh.run(f"muster array merge awkward.mar --lossy -o {out}").stderr
    ramp = np.arange(60, dtype="i4")
    check(sh, out, {"x": ramp[:3], "y": ramp[10:16].reshape(2, 3), "longer": ramp[20:25], "z/a": ramp[30:32],
                    "\u00e9" if out == "out.nc" else "e\u0301": ramp[40:42], "nothing": ramp[:0].reshape(0, 2),
                    "step": ramp[None, 50:52]})
    if out == "out.nc":
        assert "no place for the attribute '_NCProperties'" in notes and "composed form" in notes
        assert "changes the _FillValue of 'old' from float64 to float32" in notes
        with opened(sh, out) as file:
            assert_same(file["old"]._FillValue, np.array(-9, "f4"))
            assert (len(file.long), file["step"].dimensions[0]) == (100000, "step_2")
        sh("ncdump out.nc")


@pytest.mark.parametrize("names, out, message", [
    (["-a"], "out.nc", "does not allow the name '-a'"), (["a/../b"], "out.h5", "does not allow the name '..'"),
    (["a", "a/b"], "out.h5", "'a' would stand for two things"), (["a/b", "a"], "out.nc", "two things")])
def test_names_that_cannot_be(sh, names, out, message):
    for number, name in enumerate(names):
        pack(sh, "/" + name, np.arange(3), f"{number}.mar")
    assert message in sh.fails(f"muster array merge ?.mar -o {out}")


@pytest.mark.parametrize("mark", ["compound 4 1\n2 a\nnumber int32", "enum int32 2\n0 a", "number float32", "array 0",
                                  "named t\nnumber int32", "compound 4 1\n0 a\n" * 100 + "number int32"])
def test_a_type_that_does_not_fit_is_named_and_not_used(sh, mark):
    with netCDF4.Dataset(sh.folder / "in.nc", "w") as file:
        file.createVariable("T", "i4")[...] = 7
        file["T"].muster_type = mark
    assert "no place for the attribute 'muster_type'" in sh.run("muster array merge in.nc -o out.h5").stderr
    check(sh, "out.h5", {"T": np.array(7, "i4")})


@both
def test_holes(sh, out):
    np.save(sh.folder / "a.npy", np.arange(3.0))
    sh("muster array pack a.npy --name T --shape 5 --offset 1 -o a.mar")
    assert "missing 2 of 5" in sh.fails(f"muster array merge a.mar -o {out}")
    assert "cannot hold holes" in sh.fails(f"muster array merge a.mar --partial -o {out}")
    sh(f"muster array merge a.mar --fill 9 -o {out}")
    check(sh, out, {"T": np.array([9.0, 0, 1, 2, 9])})


@pytest.mark.parametrize("to, out", [("netcdf", "out.nc"), ("hdf5", "out.h5")])
def test_pipes_and_replacing(sh, to, out):
    sh(f"sample-dump ocean && mkdir spool && muster array merge ocean.mar --to {to} --tmpdir spool | cat > {out}")
    check(sh, out, samples.ocean())
    sh(f"chmod 400 {out} && muster array merge ocean.mar -f -o {out}")
    assert sh(f"stat -c %a {out} && ls -A spool") == "400\n"


@pytest.mark.parametrize("out", ["out.nc", "out.h5", "out.zarr"])
@pytest.mark.skipif(UNDER_TSAN, reason="TSan's runtime writes a file at start, and dies of the limit")
def test_a_full_disk_gives_one_message_and_no_output(sh, out):
    pack(sh, "T", samples.noisy_field((40, 100, 100)))
    sh(f"sample-dump ocean && muster array merge ocean.mar T.mar -o {out}")
    size = max(file.stat().st_size for file in sh.folder.rglob("*") if file.suffix != ".mar")
    sh(f"rm -r {out}")
    for limit in (0, 100, 1000, 5000, 20000, 60000, size // 2, size - 5000, size - 1):
        message = sh.fails(f"prlimit --fsize={limit} muster array merge ocean.mar T.mar -o {out} >&2")
        assert message.count("\n") == 1 and out in message and "File too large" in message, limit
