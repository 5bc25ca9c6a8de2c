"""A reduction has the same bits however its input is cut, and whatever threads, memory and processes do the work."""

import netCDF4
import numpy as np
import pytest

SHAPE = dict(time=5, z=7, y=90, x=130)


def write_field(path, noise, chunks=None):
    """Doubles of all sizes, whose sums show any change of order."""
    with netCDF4.Dataset(path, "w", format="NETCDF4" if chunks else "NETCDF3_64BIT_OFFSET") as file:
        for axis, length in dict(SHAPE, time=None, nv=2).items():
            file.createDimension(axis, length)
        edges = np.cumsum(noise.random(6))
        file.createVariable("time", "f8", ["time"]).setncatts(dict(units="days since 2000-01-01", bounds="edges"))
        file["time"][:] = edges[1:]
        file.createVariable("edges", "f8", ["time", "nv"])[:] = np.stack([edges[:-1], edges[1:]], 1)
        file.createVariable("area", "f8", ["y", "x"])[:] = noise.random((SHAPE["y"], SHAPE["x"]))
        shape = list(SHAPE.values())
        values = noise.lognormal(0, 4, shape) * noise.choice([-1, 1], shape)
        values[noise.random(shape) < 0.1] = 1e20
        file.createVariable("T", "f8", list(SHAPE), fill_value=1e20, chunksizes=chunks)[:] = values


def bits(sh, name):
    with netCDF4.Dataset(sh.folder / name) as file:
        return file["T"][:].data.tobytes()


@pytest.mark.parametrize("seed, options", [*enumerate([
    "--mean time", "--std time,z,y,x --weights area", "--sum x", "--mean z,y --weights area", "--std y,x",
    "--sum time,z,x --by day"])])
def test_the_bits_depend_on_the_values_alone(sh, seed, options):
    cuts = np.random.default_rng(seed)
    write_field(sh.folder / "whole.nc", np.random.default_rng(seed))
    write_field(sh.folder / "chunks.nc", np.random.default_rng(seed), [cuts.integers(2, n) for n in SHAPE.values()])
    sh(f"muster array split whole.nc --grid {cuts.integers(1, 4)},{cuts.integers(2, 6)},{cuts.integers(2, 6)} "
       "--level 0 -o tile.%03r.mar")
    reduce = f"array reduce -v T {options} -f -o out.nc"
    sh(f"muster {reduce} whole.nc -j 1")
    expected = bits(sh, "out.nc")
    for inputs in "whole.nc", "chunks.nc", "tile.*.mar":
        sh(f"muster {reduce} {inputs} -j {cuts.integers(2, 9)}")
        assert bits(sh, "out.nc") == expected
        sh.within_memory(f"muster {reduce} {inputs} -j {cuts.integers(1, 4)}")
        assert bits(sh, "out.nc") == expected
    output = "out.mar" if seed % 2 else "out.nc"
    sh(f"mpirun -n {2 + seed % 3} muster-mpi array reduce tile.*.mar -v T {options} --memory 4M -f -o {output}")
    sh(f"muster array merge {output} -o shared.nc")
    assert bits(sh, "shared.nc") == expected


def test_a_table_is_printed_once_and_no_input_is_deleted(sh):
    write_field(sh.folder / "whole.nc", np.random.default_rng(0))
    reduce = "array reduce whole.nc -v T --max z,y,x"
    assert sh(f"mpirun -n 2 muster-mpi {reduce} --to csv") == sh(f"muster {reduce} --to csv")
    assert "never holds all of its inputs" in sh.fails(f"muster-mpi {reduce} --remove-inputs -o out.nc")
