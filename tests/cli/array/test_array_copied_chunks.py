"""A join to netCDF-4 copies the deflated chunks that fit, and compresses the others again."""

import itertools
import zlib

import h5py
import netCDF4
import numpy as np
import pytest

from conftest import BIN
from model_tiles import read

FILL = np.float32(-1e20)
FIELD = np.random.default_rng(5).integers(0, 50, (3, 5, 128, 160)).astype("f4")
CHUNK = 1, 2, 64, 80
QUARTERS = list(itertools.product([(0, 64), (64, 128)], [(0, 80), (80, 160)]))


def write_tile(path, spans, values=FIELD, tiles=4, **options):
    """As FMS writes it."""
    path.parent.mkdir(exist_ok=True)
    with netCDF4.Dataset(path, "w") as file:
        file.NumFilesInSet = np.int32(tiles)
        file.createDimension("time", None), file.createDimension("z", values.shape[1])
        for axis, (start, end), length in zip("yx", spans, values.shape[2:]):
            file.createDimension(axis, end - start)
            coordinate = file.createVariable(axis, "f8", (axis,))
            coordinate.domain_decomposition = np.int32([1, length, start + 1, end])
            coordinate[:] = np.arange(start, end)
        options = dict(zlib=True, complevel=5, chunksizes=CHUNK, fill_value=FILL.astype(values.dtype)) | options
        file.createVariable("T", values.dtype, ("time", "z", "y", "x"), **options)[:] = values[
            ..., slice(*spans[0]), slice(*spans[1])]


def write_tiles(sh, boxes=QUARTERS, **options):
    for rank, spans in enumerate(boxes):
        write_tile(tile(sh, rank), spans, tiles=len(boxes), **options)


def tile(sh, rank):
    return sh.folder / "tiles" / f"ocean.nc.{rank:04}"


def stored_chunks(path, shift=(0, 0)):
    """The filter masks and bytes of T's chunks, by their origins in the whole."""
    with h5py.File(path) as file:
        dataset = file["T"].id
        origins = [dataset.get_chunk_info(number).chunk_offset for number in range(dataset.get_num_chunks())]
        return {(*origin[:-2], origin[-2] + shift[0], origin[-1] + shift[1]): dataset.read_direct_chunk(origin)
                for origin in origins}


def chunks_of_tiles(sh, boxes=QUARTERS):
    return {origin: chunk for rank, (y, x) in enumerate(boxes) if tile(sh, rank).exists()
            for origin, chunk in stored_chunks(tile(sh, rank), (y[0], x[0])).items()}


def encoded_again(sh, originals):
    """The origins of the output's chunks that are not among `originals`."""
    return {origin for origin, chunk in stored_chunks(sh.folder / "out.nc").items() if originals.get(origin) != chunk}


def join(sh, options="", expected=FIELD):
    sh(f"muster array merge tiles -fo out.nc --verify {options}")
    assert np.array_equal(read(sh.folder / "out.nc", "T"), expected)


def deflated(values):
    return zlib.compress(values.view("u1").reshape(-1, values.itemsize).T.tobytes(), 5)


@pytest.mark.parametrize("options", ["", "-j 1 --memory 4M", "-v T"])
def test_chunks_are_those_of_the_tiles(sh, options):
    write_tiles(sh)
    join(sh, options)
    assert stored_chunks(sh.folder / "out.nc") == chunks_of_tiles(sh)
    with netCDF4.Dataset(sh.folder / "out.nc") as file:
        assert file["T"].chunking() == list(CHUNK) and file["T"].filters()["shuffle"]


def test_some_steps(sh):
    write_tiles(sh)
    join(sh, "--step 1:", FIELD[1:])
    assert stored_chunks(sh.folder / "out.nc") == {
        (step - 1, *rest): chunk for (step, *rest), chunk in chunks_of_tiles(sh).items() if step > 0}


@pytest.mark.parametrize("options, storage", [
    ("--chunks 2,64,80", {}), ("--level 2", {}), ("--level 0", {}), ("", dict(shuffle=False)),
    ("", dict(fletcher32=True)), ("", dict(chunksizes=(1, 1, 32, 40))), ("", dict(chunksizes=(3, 1, 64, 80))),
    ("", dict(chunksizes=(1, 5, 48, 50))), ("", dict(values=FIELD.astype(">f4"), endian="big"))])
def test_other_chunks_are_compressed_again(sh, options, storage):
    write_tiles(sh, **storage)
    join(sh, options)
    assert not set(stored_chunks(sh.folder / "out.nc").values()) & set(chunks_of_tiles(sh).values())
    with netCDF4.Dataset(sh.folder / "out.nc") as file:
        assert file["T"].chunking() == ([1, 2, 64, 80] if "--chunks" in options else [1, 5, 128, 160])


def test_values_that_change_are_not_copied(sh):
    write_tiles(sh)
    join(sh, "-v 'T[:,::-1,:]'", FIELD[:, :, ::-1])
    join(sh, "-v 'T[1:,:,:]'", FIELD[:, 1:])
    sh("muster array merge tiles --keepbits 2 -fo out.nc")
    rounded = read(sh.folder / "out.nc", "T")
    assert not (rounded.view("u4") % 2**21).any() and np.abs(rounded - FIELD).max() == 4
    for rank in range(4):
        with netCDF4.Dataset(tile(sh, rank), "a") as file:
            file["T"].scale_factor = np.float32(2)
    join(sh, "--unpack", 2 * FIELD)


def test_a_tile_that_is_stored_otherwise(sh):
    write_tiles(sh)
    write_tile(tile(sh, 3), QUARTERS[3], chunksizes=(1, 2, 32, 80))
    join(sh)
    assert {origin[2:] for origin in encoded_again(sh, chunks_of_tiles(sh))} == {(64, 80)}


def test_unwritten_chunks_filter_masks_and_stray_padding(sh):
    write_tiles(sh)
    with netCDF4.Dataset(tile(sh, 0), "a") as file:
        file["T"][3, :2] = 7
    for rank in 1, 2, 3:
        with netCDF4.Dataset(tile(sh, rank), "a") as file:
            file["T"][3, 2:4] = 8
    expected = np.concatenate([FIELD, np.full_like(FIELD[:1], FILL)])
    expected[3, 2:4] = 8
    expected[3, :2, :64, :80], expected[3, 2:4, :64, :80] = 7, FILL
    with h5py.File(tile(sh, 0), "r+") as file:
        write = file["T"].id.write_direct_chunk
        write((0, 0, 0, 0), zlib.compress(FIELD[0, :2, :64, :80].tobytes()), filter_mask=1)
        write((1, 0, 0, 0), FIELD[1, :2, :64, :80].tobytes(), filter_mask=3)
        write((2, 4, 0, 0), deflated(np.stack([FIELD[2, 4, :64, :80], np.ones((64, 80), "f4")])))
    join(sh, expected=expected)
    originals = chunks_of_tiles(sh)
    assert encoded_again(sh, originals) & originals.keys() == {(0, 0, 0, 0), (1, 0, 0, 0), (2, 4, 0, 0)}


def test_chunks_that_overhang_their_tiles(sh):
    boxes = [((0, 128), (0, 150)), ((0, 128), (150, 160))]
    write_tile(tile(sh, 0), boxes[0], tiles=2, chunksizes=(1, 5, 64, 40))
    write_tile(tile(sh, 1), boxes[1], tiles=2, chunksizes=(1, 5, 64, 10))
    join(sh)
    assert {origin[3] for origin in encoded_again(sh, chunks_of_tiles(sh, boxes))} == {120}


def test_masked_tiles(sh):
    boxes = [(y, (x, x + 40)) for y in [(0, 64), (64, 128)] for x in (0, 40, 80, 120) if y[0] or x in (0, 120)]
    write_tiles(sh, boxes, chunksizes=(1, 5, 64, 40))
    expected = FIELD.copy()
    expected[..., :64, 40:120] = FILL
    join(sh, expected=expected)
    assert {origin[2:] for origin in encoded_again(sh, chunks_of_tiles(sh, boxes))} == {(0, 40), (0, 80)}


def write_pieces(sh, starts, width, values):
    (sh.folder / "tiles").mkdir()
    for rank, start in enumerate(starts):
        with h5py.File(sh.folder / f"tiles/{rank}.h5", "w") as file:
            file.create_dataset("T", data=values[..., start:start + width], chunks=(5, 128, 8), shuffle=True,
                                compression=5).attrs["offset"] = [0, 0, start]
    return {origin: chunk for rank, start in enumerate(starts)
            for origin, chunk in stored_chunks(sh.folder / f"tiles/{rank}.h5", (0, start)).items()}


@pytest.mark.parametrize("ghost", [0, 8, 3])
def test_hdf5_pieces_with_halos(sh, ghost):
    padded = np.pad(FIELD[0], [(0, 0), (0, 0), (ghost, ghost)], constant_values=-1)
    originals = write_pieces(sh, [0, 80], 80 + 2 * ghost, padded)
    join(sh, f"--grid 1,1,2 --ghost 0,0,{ghost}", FIELD[0])
    assert (set(stored_chunks(sh.folder / "out.nc").values()) <= set(originals.values())) == (ghost != 3)


def test_overlaps_are_still_compared(sh):
    boxes = [((0, 128), (0, 120)), ((0, 128), (120, 160)), ((0, 128), (128, 136))]
    for rank, (y, x) in enumerate(boxes):
        tile(sh, rank).parent.mkdir(exist_ok=True)
        with netCDF4.Dataset(tile(sh, rank), "w") as file:
            for axis, (start, end) in zip("zyx", [(0, 5), y, x]):
                file.createDimension(axis, end - start)
                file.createVariable(axis, "f8", (axis,))[:] = np.arange(start, end)
            file.createVariable("T", "f4", tuple("zyx"), zlib=True, chunksizes=(5, 128, 8))[:] = (
                FIELD[0, ..., slice(*x)] + (rank == 2))
    assert "disagree" in sh.fails("muster array merge tiles -o out.nc")
    expected = FIELD[0].copy()
    for rule in "first", "last":
        sh(f"muster array merge tiles --overlap {rule} -fo out.nc")
        expected[..., 128:136] += rule == "last"
        assert np.array_equal(read(sh.folder / "out.nc", "T"), expected)
        assert {origin[2] for origin in encoded_again(sh, chunks_of_tiles(sh, boxes))} == {128}


@pytest.mark.parametrize("level", [0, 4])
def test_a_damaged_chunk_is_an_error(sh, level):
    write_tiles(sh)
    with h5py.File(tile(sh, 2)) as file:
        place = file["T"].id.get_chunk_info_by_coord((1, level, 0, 0))
    content = bytearray(tile(sh, 2).read_bytes())
    content[place.byte_offset + place.size - 1] ^= 1
    tile(sh, 2).write_bytes(content)
    message = sh.fails("muster array merge tiles -o out.nc")
    assert "ocean.nc.0002" in message and "a deflated chunk is damaged" in message
    sh("muster array merge tiles --salvage -o out.nc", status=1)
    expected = FIELD.copy()
    expected[1, level:level + 2, 64:, :80] = FILL
    assert np.array_equal(read(sh.folder / "out.nc", "T"), expected)


@pytest.mark.skipif(not (BIN / "muster-mpi").exists(), reason="built without MPI")
def test_several_processes_copy_too(sh):
    write_tiles(sh)
    write_tile(tile(sh, 3), QUARTERS[3], shuffle=False)
    sh("mpirun -n 3 muster-mpi array merge tiles --verify -o out.nc")
    assert np.array_equal(read(sh.folder / "out.nc", "T"), FIELD)
    assert {origin[2:] for origin in encoded_again(sh, chunks_of_tiles(sh))} == {(64, 80)}
