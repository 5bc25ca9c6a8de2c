"""The C API reads finished arrays and traces of any format, in any order."""

import netCDF4
import numpy as np
import pytest

VALUES = np.arange(3 * 6 * 8.0).reshape(3, 6, 8)
TABLE = """time,rank,kind,name,peer,tag,bytes,comm,begin,value,attrs
1e-9,0,enter,solve,,,,,,,"{""step"":7}"
2e-9,0,send,,1,5,64,world,,,
2e-9,1,counter,load,,,,,,2.5,
3e-9,1,recv,,0,5,64,world,,,
6e-9,0,collective,MPI_Allreduce,,,8,world,4e-9,,
7e-9,0,leave,solve,,,,,,,
"""
# time|begin|rank|kind|name|peer|tag|bytes|communicator|operation|attributes|value
EVENTS = ['1|1|0|0|solve|-1|-1|-1|||{"step":7}|0', "2|2|0|3||1|5|64|world|||0", "2|2|1|6|load|-1|-1|-1||||2.5",
          "3|3|1|4||0|5|64|world|||0", "6|4|0|5|MPI_Allreduce|-1|-1|8|world|allreduce||0",
          "7|7|0|1|solve|-1|-1|-1||||0"]


@pytest.fixture
def ocean(sh):
    with netCDF4.Dataset(sh.folder / "in.nc", "w") as file:
        for axis, length in ("time", None), ("y", 6), ("x", 8):
            file.createDimension(axis, length)
        file.createVariable("T", "f8", ("time", "y", "x"))[:] = VALUES


def read(sh, arguments):
    return [list(map(float, line.split())) for line in sh(f"c-reader array {arguments}").split("\n")]


@pytest.mark.parametrize("ending", ["nc", "mar", "h5", "zarr"])
def test_any_box_of_any_step(sh, ocean, ending):
    sh(f"muster array merge in.nc --chunks 4,3 -o out.{ending}")
    assert read(sh, f"T 2 1,7 3,3 2,-3 '' out.{ending}") == [[0, 1, 2], VALUES[2, 1::2, 7::-3].ravel().tolist()]
    assert read(sh, f"T 0 5,0 1,8 1,1 '' out.{ending}")[1] == VALUES[0, 5].tolist()


def test_pieces_are_placed_by_the_options(sh):
    for rank, piece in enumerate(np.hsplit(VALUES[1], 2)):
        np.save(sh.folder / f"T.{rank}.npy", piece)
    assert read(sh, "T 0 0,2 6,2 1,3 1,2 T.*.npy") == [[], VALUES[1, :, 2:6:3].ravel().tolist()]


@pytest.mark.parametrize("arguments, cause", [
    ("T 3 0,0 1,1 1,1", "step 3"), ("U 0 0,0 1,1 1,1", "'U'"), ("T 0 0,0 4,1 2,1", "6"), ("T 0 0,1 1,3 1,-1", "8"),
    ("T 0 0,0 1,1 1,0", "stride")])
def test_what_is_not_there_is_refused(sh, ocean, arguments, cause):
    assert cause in sh.fails(f"c-reader array {arguments} '' in.nc")


@pytest.mark.parametrize("ending", ["csv", "mtr", "json"])
@pytest.mark.parametrize("batch", [1, 4, 6, 100])
def test_events_come_in_batches(sh, ending, batch):
    (sh.folder / "in.csv").write_text(TABLE)
    sh(f"muster trace merge in.csv -o out.{ending}")
    summary, *events = sh(f"c-reader trace {batch} 0 9 -1 out.{ending}").splitlines()
    assert (summary, events) == ("6 events of 2 ranks, from 1 to 7", EVENTS)
    assert sh(f"c-reader trace {batch} 2 6 0 out.{ending}").splitlines()[1:] == [EVENTS[1], EVENTS[4]]
    assert "no rank 2" in sh.fails(f"c-reader trace {batch} 0 9 2 out.{ending}")
