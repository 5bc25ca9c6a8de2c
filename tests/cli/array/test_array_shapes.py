"""Many ranks, variables, steps and parts: within the budget, with few opens, and with NumPy's values."""

import collections
import ctypes
import os
import struct

import netCDF4
import numpy as np
import pytest

from conftest import Shell


def write_whole(path, values):
    """`values` are by variable, step, y and x."""
    with netCDF4.Dataset(path, "w", format="NETCDF3_64BIT_OFFSET") as file:
        for axis, length in zip("tyx", (None, *values.shape[2:])):
            file.createDimension(axis, length)
        variables = [file.createVariable(f"v{number}", "f4", tuple("tyx")) for number in range(len(values))]
        for variable, own in zip(variables, values):
            variable[:] = own


def read_whole(sh, inputs, count):
    sh(f"muster array merge {inputs} -f -o back.nc")
    with netCDF4.Dataset(sh.folder / "back.nc") as file:
        return np.array([file[f"v{number}"][:] for number in range(count)])


def noise(*shape):
    return np.random.default_rng(0).standard_normal(shape).astype("f4")


def opens_in(folder, action):
    """How often each file of `folder` is opened meanwhile. Closes are watched too, since equal events merge."""
    opened, closed = 0x20, 0x10
    libc = ctypes.CDLL(None)
    watch = libc.inotify_init1(os.O_NONBLOCK)
    assert watch >= 0 and libc.inotify_add_watch(watch, bytes(folder), opened | closed) >= 0
    action()
    events, counts = os.read(watch, 2**22), collections.Counter()
    os.close(watch)
    while events:
        _, mask, _, length = struct.unpack_from("iIII", events)
        if mask == opened:
            counts[events[16:16 + length].rstrip(b"\0")] += 1
        events = events[16 + length:]
    return counts


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    """Sixteen dumps whose indexes have several pages each, and their values."""
    sh = Shell(tmp_path_factory.mktemp("wide"))
    values = noise(120, 5, 8, 8)
    write_whole(sh.folder / "whole.nc", values)
    sh("mkdir dumps; muster array split whole.nc --grid 4,4 -o dumps/%r.mar")
    return sh.folder / "dumps", values


@pytest.mark.parametrize("options", ["", "--verify", "--salvage", "--follow", "--concat"])
def test_many_variables_on_many_ranks(sh, wide, options):
    dumps, values = wide
    sh.within_memory(f"muster array merge {dumps} {options} -o all.mar", memory=2**20)
    assert np.array_equal(read_whole(sh, "all.mar", len(values)), values)


def test_an_index_larger_than_the_budget_is_written_and_checked(sh, wide):
    dumps, values = wide
    sh.within_memory(f"muster array merge {dumps} --layout keep -o all.mar", memory=2**19)
    sh.within_memory("muster check all.mar", memory=2**19)
    assert np.array_equal(read_whole(sh, "all.mar", len(values)), values)


def test_a_cut_file_of_many_tiles_is_salvaged_within_the_budget(sh, wide):
    dumps, values = wide
    sh(f"muster array merge {dumps} --layout keep -o all.mar; truncate -s -100 all.mar")
    sh.within_memory("muster array merge all.mar --salvage -o saved.mar", memory=2**20, status=1)
    assert np.array_equal(read_whole(sh, "saved.mar", len(values)), values)


def test_thousands_of_pieces_are_joined_and_one_that_is_missing_or_odd_is_seen(sh):
    values = noise(3, 3, 46, 46)
    write_whole(sh.folder / "whole.nc", values)
    sh("mkdir dumps; muster array split whole.nc --grid 46,46 -o dumps/%r.mar")
    sh.within_memory("muster array merge dumps --threads 2 -o all.mar", memory=2**24)
    assert np.array_equal(read_whole(sh, "all.mar", len(values)), values)
    sh("rm dumps/2000.mar; muster array merge dumps --threads 2 --fill 7 -o filled.mar")
    values[:, :, 2000 // 46, 2000 % 46] = 7
    assert np.array_equal(read_whole(sh, "filled.mar", len(values)), values)
    write_whole(sh.folder / "wider.nc", noise(3, 3, 46, 47))
    sh("muster array merge wider.nc -o dumps/2000.mar")
    assert "dumps/2000.mar: " in sh.fails("muster array merge dumps --threads 2 -o odd.mar")


def test_more_boxes_than_the_budget_holds_are_refused(sh):
    np.save(sh.folder / "T.npy", np.zeros((400, 400), "u1"))
    refusal = "boxes of one variable at one step are past the limit of 131072"
    assert refusal in sh.fails("muster array merge T.npy --chunks 1,1 --memory 64M -o T.mar")
    sh("muster array merge T.npy --chunks 1,1 -o T.mar")
    assert refusal in sh.fails("muster array merge T.mar --memory 64M -o back.npy")


def test_ranks_that_number_their_variables_differently_are_not_mixed_up(sh):
    values = noise(3, 2, 8, 8)
    write_whole(sh.folder / "whole.nc", values)
    sh("muster array split whole.nc --grid 4,4 -o a%r.mar")
    sh("muster array split whole.nc -v v2 -v v0 -v v1 --grid 4,4 -o b%r.mar")
    sh("muster array split a{0..4}.mar b{5..9}.mar a{10..15}.mar --grid 3,2 -o part%r.mar")
    assert np.array_equal(read_whole(sh, "part*.mar", 3), values)


@pytest.mark.parametrize("memory", ["1G", "64k"])
def test_dumps_are_split_anew(sh, memory):
    values = noise(2, 3, 12, 10)
    write_whole(sh.folder / "whole.nc", values)
    sh("muster array split whole.nc --grid 12,6 -o old%r.mar")
    sh(f"muster array split old*.mar -v v1 --grid 5,2 --memory {memory} -o new%r.npy")
    parts = [part for rows in np.array_split(values[1], 5, axis=1) for part in np.array_split(rows, 2, axis=2)]
    for rank, part in enumerate(parts):
        assert np.array_equal(np.load(sh.folder / f"new{rank}.npy"), part)
    assert "would harm" in sh.fails("muster array split old*.mar --grid 2,2 -f -o old%r.mar")


@pytest.mark.parametrize("shape, most", [((10, 5, 6, 8), 3), ((10, 10, 192, 256), 12)])
def test_inputs_past_the_descriptor_limit_are_opened_seldom(sh, shape, most):
    values = noise(*shape)
    write_whole(sh.folder / "whole.nc", values)
    sh("mkdir dumps; muster array split whole.nc --grid 6,8 -o dumps/%r.mar")
    opens = opens_in(sh.folder / "dumps", lambda: sh("ulimit -n 32; muster array merge dumps -j1 -o all.mar"))
    assert len(opens) == 48 and max(opens.values()) <= most
    assert np.array_equal(read_whole(sh, "all.mar", len(values)), values)


def test_inputs_are_read_in_place_if_their_copies_have_nowhere_to_go(sh):
    values = noise(10, 5, 6, 8)
    write_whole(sh.folder / "whole.nc", values)
    sh("muster array split whole.nc -v v3 --step 2 --grid 6,8 -o p%r.npy")
    sh("ulimit -n 32; muster array merge p*.npy --grid 6,8 --memory 64k --tmpdir absent -o all.npy")
    assert np.array_equal(np.load(sh.folder / "all.npy"), values[3, 2])


def test_a_pipe_is_followed_through_steps_larger_than_the_budget(sh):
    values = noise(1, 2, 2048, 1024)
    write_whole(sh.folder / "whole.nc", values)
    sh("muster array merge whole.nc -o whole.mar")
    sh.within_memory("cat whole.mar | muster array merge - --follow -o all.mar")
    assert np.array_equal(read_whole(sh, "all.mar", 1), values)
