"""What the specifications of HDF5 and netCDF allow and few files have, with their own libraries as the oracles."""

import ctypes
import ctypes.util
import errno
import json

import h5py
import netCDF4
import numpy as np
import pytest
from h5py import h5d, h5s, h5t
from hdf5_contents import contents


@pytest.mark.parametrize("size, text", [(4096, b""), (2**20, b"#!/bin/sh\n"), (8192, b'{"traceEvents": []}')])
def test_a_user_block_of_any_size(sh, size, text):
    with h5py.File(sh.folder / "in.h5", "w", userblock_size=size) as file:
        file["a"] = [1, 2]
    with open(sh.folder / "in.h5", "r+b") as file:
        file.write(text)
    assert [row["value"] for row in sh.rows("muster array cat in.h5")] == ["1", "2"]


@pytest.mark.parametrize("chunks", [None, (1,)])
@pytest.mark.parametrize("padding, stored", [(h5t.STR_SPACEPAD, [b"sea   ", b" a b  ", b"      ", b"filled"]),
                                             (h5t.STR_NULLTERM, [b"sea\0xy", b"a \0\0\0\0", b"\0stale", b"five."])])
def test_the_padding_of_a_string_is_no_part_of_it(sh, padding, stored, chunks):
    kind = h5t.C_S1.copy()
    kind.set_size(6)
    kind.set_strpad(padding)
    with h5py.File(sh.folder / "in.h5", "w") as file:
        creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        if chunks:
            creation.set_chunk(chunks)
        h5d.create(file.id, b"a", kind, h5s.create_simple((4,)), creation).write(
            h5s.ALL, h5s.ALL, np.array(stored, "S6"), kind)
        expected = file["a"][...].tolist()
    assert expected[0] == b"sea"
    sh("muster array extract in.h5 -v a -o a.npy && muster array merge in.h5 -o out.h5 --remove-inputs")
    assert np.load(sh.folder / "a.npy").tolist() == expected
    with h5py.File(sh.folder / "out.h5") as file:
        raw = np.empty(4, "S6")
        file["a"].id.read(h5s.ALL, h5s.ALL, raw, kind)
        assert file["a"][...].tolist() == expected and file["a"].id.get_type() == kind
        assert padding != h5t.STR_SPACEPAD or raw.tolist() == stored


def test_names_that_renaming_has_padded(sh):
    with netCDF4.Dataset(sh.folder / "in.nc", "w", format="NETCDF3_CLASSIC") as file:
        file.createDimension("longitude", 2)
        file.createVariable("temperature", "f4", ("longitude",))[:] = [1, 2]
        file["temperature"].physical_units = "K"
    library, number = ctypes.CDLL(ctypes.util.find_library("netcdf")), ctypes.c_int()
    assert not any([library.nc_open(bytes(sh.folder / "in.nc"), 1, ctypes.byref(number)),
                    library.nc_rename_var(number, 0, b"T"), library.nc_rename_dim(number, 0, b"x"),
                    library.nc_rename_att(number, 0, b"physical_units", b"units"), library.nc_close(number)])
    assert b"T" + bytes(10) in (sh.folder / "in.nc").read_bytes()
    sh("muster array merge in.nc -o out.nc")
    with netCDF4.Dataset(sh.folder / "out.nc") as file:
        assert (file["T"].dimensions, file["T"].units, file["T"][:].tolist()) == (("x",), "K", [1, 2])


@pytest.mark.parametrize("fills", [True, False])
def test_records_that_a_variable_lacks(sh, fills):
    with netCDF4.Dataset(sh.folder / "in.nc", "w") as file:
        file.set_fill_on() if fills else file.set_fill_off()
        file.createDimension("time", None)
        file.createVariable("time", "f8", ("time",))[:] = [0, 1, 2]
        for code in "f4", "f8", "i2", "u4", "i8":
            file.createVariable(code, code, ("time",))[:2] = 7
            file.createVariable(code + "filled", code, ("time",), fill_value=9)[:1] = 7
        file.createVariable("never", "f4", ("time",))
    sh("muster array merge in.nc -o out.nc")
    with netCDF4.Dataset(sh.folder / "in.nc") as given, netCDF4.Dataset(sh.folder / "out.nc") as found:
        for name in given.variables:
            # Without filling, libnetcdf makes up the default fill value even there, which then passes for a number.
            expected = [7, None, None] if name.endswith("filled") else given[name][:].tolist()
            assert found[name][:].tolist() == expected, name
    assert json.loads(sh("muster array stats in.nc -v f4 --json"))["variables"][0]["mean"] == 7


@pytest.mark.parametrize("number", [errno.ENOLCK, errno.ENOSYS, 524])
def test_a_file_system_without_locks(sh, number):
    sh("sample-dump ocean && muster array merge ocean.mar -o ocean.nc && mkdir there && cp ocean.mar there")
    sh.env.pop("HDF5_USE_FILE_LOCKING", None)
    sh(f"""cd there && export LD_PRELOAD=$(type -P libfaults.so) FAULT='refuse lock {number}' && set -e
           muster array merge ocean.mar -o ocean.nc --verify
           muster array merge ocean.mar --to netcdf >piped.nc
           for ending in h5 zarr mar; do
               muster array merge ocean.nc -o copy.$ending; muster array merge ocean.nc -f -o copy.$ending --verify
           done
           muster array merge copy.h5 -o last.mar --remove-inputs; test ! -e copy.h5
           muster check piped.nc; c-user write""")
    assert contents(sh.folder / "there/ocean.nc") == contents(sh.folder / "ocean.nc")
