"""Placing raw, .npy and Fortran pieces, with NumPy as the oracle."""

import io
import json
import struct

import numpy as np
import pytest

FORTRAN = "--order F --shape 17,12,7 --grid 3,1,2 --ghost 2 --skip-records 1"
RECORDS = "--records 'time:>f8:scalar,rho:>f8,u:>f4'"


def sample(shape, dtype="f4", seed=0):
    return (np.random.default_rng(seed).random(shape) * 100).astype(dtype)


def blocks(array, grid, order="C", ghost=0):
    """The offset and the values, with ghost cells, of each rank's block."""
    padded = np.pad(array, ghost, constant_values=99)
    cuts = [np.cumsum([0] + [len(part) for part in np.array_split(range(n), g)]) for n, g in zip(array.shape, grid)]
    for rank in range(np.prod(grid)):
        place = np.unravel_index(rank, grid, order=order)
        yield ([cut[i] for cut, i in zip(cuts, place)],
               padded[tuple(slice(cut[i], cut[i + 1] + 2 * ghost) for cut, i in zip(cuts, place))])


def merged(sh, arguments, *paths):
    sh(f"muster array merge {arguments} -f -o out.npy", *paths)
    return np.load(sh.folder / "out.npy")


def assert_same(actual, expected):
    expected = np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype.newbyteorder("<"))
    assert actual.tobytes() == expected.astype(actual.dtype).tobytes()


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", ">i4", "u8", "f2", ">f4", ">f8", "c8", ">c16", "S3"])
def test_every_type_goes_through_a_native_file(sh, dtype):
    array = sample((9, 40, 11), dtype)
    for rank, (_, block) in enumerate(blocks(array, (2, 3, 2))):
        np.save(sh.folder / f"T.{rank}.npy", block.astype(dtype))
    assert "inferred the shape 9x40x11" in sh.run("muster array merge T.*.npy --grid 2,3,2 -o T.mar").stderr
    assert_same(merged(sh, "T.mar -v T"), array)


def test_long_doubles_lose_only_their_padding(sh):
    array = np.arange(40, dtype=np.longdouble) / 3
    np.save(sh.folder / "a.npy", array)
    sh("muster array merge a.npy -o a.mar")
    assert np.array_equal(merged(sh, "a.mar"), array)
    assert np.longdouble(sh.rows("muster array ls a.mar")[0]["max"]) == 13
    assert np.longdouble(sh.rows("muster array cat a.mar -v 'a[1]'")[0]["value"]) == array[1]


@pytest.mark.parametrize("order,grid_order", [("C", "C"), ("C", "F"), ("F", "F"), ("F", "C")])
def test_raw_pieces_with_headers_and_ghosts(sh, order, grid_order):
    array = sample((7, 13, 10), ">f8")
    for rank, (_, block) in enumerate(blocks(array, (2, 3, 4), grid_order, ghost=2)):
        (sh.folder / f"r{rank}.bin").write_bytes(b"header" + block.astype(">f8").tobytes(order))
    options = f"--order {order}" + ("" if order == grid_order else f" --grid-order {grid_order}")
    result = merged(sh, f"r*.bin --dtype '>f8' --shape 7,13,10 --grid 2,3,4 --ghost 2 --skip 6 {options}")
    assert_same(result, array if order == "C" else array.T)


def test_fortran_ordered_npy_pieces(sh):
    array = sample((5, 90, 3))
    for rank, (_, block) in enumerate(blocks(array, (3, 1, 2), "F")):
        np.save(sh.folder / f"p{rank}.npy", np.asfortranarray(block))
    assert_same(merged(sh, "p*.npy --grid 3,1,2 --grid-order F"), array)
    assert_same(merged(sh, "p*.npy --grid 3,1,2 --order F"), array.T)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("region", ["...", "3:40, 7, ::3", "::-7, 100:, -1", "5, ..., 1000:1100", "..., 0:0"])
def test_regions_of_a_piece_larger_than_one_read(sh, order, region):
    array = np.asarray(sample((41, 150, 1200), "u2"), order=order)
    np.save(sh.folder / "a.npy", array)
    assert_same(merged(sh, f"a.npy -v 'a[{region}]'"), eval(f"array[{region}]"))


@pytest.mark.parametrize("array", [np.float64(2.5), np.zeros((0, 3), "i2"), np.arange(3).reshape([1] * 15 + [3])])
@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_odd_shapes_and_npy_versions(sh, array, version):
    with open(sh.folder / "a.npy", "wb") as file:
        np.lib.format.write_array(file, np.asarray(array), version)
    sh("cat a.npy | muster array merge - -o a.mar")
    assert_same(merged(sh, "a.mar"), array)
    numpys_own = io.BytesIO()
    np.save(numpys_own, array)
    assert (sh.folder / "out.npy").read_bytes().split()[1:] == numpys_own.getvalue().split()[1:]


def test_steps_from_names_and_from_concatenation(sh):
    steps = sample((3, 4, 6))
    for step, array in zip((5, 20, 100), steps):
        for rank, (_, block) in enumerate(blocks(array, (2, 2))):
            np.save(sh.folder / f"step{step}.r{rank}.npy", block)
    assert "--step-from" in sh.fails("muster array merge step* --grid 2,2 -o T.mar")
    sh("muster array merge step* --grid 2,2 --step-from 'step%s.*' --name T -o T.mar")
    assert json.loads(sh("muster array ls --json T.mar"))["steps"] == [5, 20, 100]
    assert_same(merged(sh, "T.mar"), steps)
    assert_same(merged(sh, "$(ls -v step*) --grid 2,2 --concat --step 2"), steps[2])
    assert_same(merged(sh, "T.mar T.mar --concat"), np.concatenate([steps, steps]))
    assert "does not match" in sh.fails("muster array ls step* --grid 2,2 --step-from 't%s.npy'")


def test_a_manifest_places_variables_steps_and_formats(sh):
    heat, wind = sample((2, 6, 8)), sample((6, 8), ">i2")
    (sh.folder / "run").mkdir()
    lines = ["Pieces of the run", "", "File;Offset;Count;Name;Step;Dtype;Skip"]
    for rank, (offset, block) in enumerate(blocks(wind, (2, 2))):
        np.save(sh.folder / "run" / f"u{rank}.npy", block)
        lines.append(f"u{rank}.npy;{offset[0]},{offset[1]};;u;;;")
        parts = heat[:, offset[0]:offset[0] + 3, offset[1]:offset[1] + 4]
        parts.tofile(sh.folder / "run" / f"T{rank}.bin")
        lines += [f"T{rank}.bin;{offset[0]}x{offset[1]};3x4;T;{10 * step};f4;{48 * step}" for step in (0, 1)]
    (sh.folder / "run" / "pieces.csv").write_text("\r\n".join(lines), encoding="utf-8-sig")
    assert_same(merged(sh, "--manifest run/pieces.csv -v T"), heat)
    assert_same(merged(sh, "run --manifest run/pieces.csv -v u --expect 4"), wind)
    assert "both an input and the output" in sh.fails("muster array merge --manifest run/pieces.csv -f -o run/u0.npy")
    assert "out.npy: has no row" in sh.fails("muster array ls out.npy --manifest run/pieces.csv")
    assert "does not lie in" in sh.fails("muster array ls --manifest run/pieces.csv --shape 6,7")
    (sh.folder / "run" / "u3.npy").unlink()
    assert "line 13: there is no file 'run/u3.npy'" in sh.fails("muster array ls --manifest run/pieces.csv")


@pytest.mark.parametrize("name", ["time", "rho", "u"])
def test_files_that_gfortran_wrote(sh, data, name):
    folder = data / "fortran-unformatted"
    expected = np.load(folder / "expected" / f"{name}.npy")
    sh(f"muster array merge {{}}/dump.*.dat {FORTRAN} {RECORDS} -o all.mar", folder)
    assert_same(merged(sh, f"all.mar -v {name}"), expected)
    assert_same(merged(sh, f"{{}}/dump.*.dat {FORTRAN} {RECORDS.replace('>', '')} -v {name}", folder), expected)


def test_fortran_files_that_do_not_fit_their_description(sh, data):
    sh("cp {}/dump.*.dat .", data / "fortran-unformatted")
    merge = f"muster array merge dump.*.dat {FORTRAN} -v rho -o rho.npy"
    assert "is big-endian" in sh.fails(f"{merge} {RECORDS.replace('>', '<')}")
    assert "dump.0000.dat: record 4 has the wrong size" in sh.fails(f"{merge} {RECORDS.replace('f4', 'f8')}")
    sh("truncate -s -100 dump.0002.dat")
    assert "dump.0002.dat: truncated" in sh.fails(f"{merge} {RECORDS}")
    sh.run(f"{merge} {RECORDS} --salvage", status=1)
    assert_same(np.load(sh.folder / "rho.npy"), np.load(data / "fortran-unformatted/expected/rho.npy")[:1])


@pytest.mark.parametrize("marker,part", [("<i", 1000), (">i", 25), ("<q", 1000), (">q", 1000)])
def test_fortran_markers_of_each_kind_and_split_records(sh, marker, part):
    steps = sample((2, 3, 5), marker[0] + "f8")
    with open(sh.folder / "a.dat", "wb") as file:
        for step in steps:
            record = step.tobytes()
            for start in range(0, len(record), part):
                size = len(record[start:start + part])
                file.write(struct.pack(marker, -size if start + part < len(record) else size))
                file.write(record[start:start + part] + struct.pack(marker, -size if start else size))
    assert_same(merged(sh, "a.dat --records a:f8 --shape 3,5"), steps)


def test_bad_pieces_are_named(sh):
    for rank, (_, block) in enumerate(blocks(sample((4, 6)), (2, 2))):
        np.save(sh.folder / f"p{rank}.npy", block)
        block.tofile(sh.folder / f"p{rank}.bin")
    raw = "muster array merge p*.bin --dtype f4 --shape 4,6 --grid 2,2 -o out.mar"
    npy = "muster array merge p*.npy --grid 2,2 -o out.mar"
    assert "nothing says where they belong" in sh.fails("muster array merge p*.npy -o out.mar")
    assert "--dtype" in sh.fails("muster array merge p0.bin -o out.mar")
    for size in (20, 28):
        message = sh.run(f"truncate -s {size} p2.bin; {raw}", status=2).stderr
        assert f"p2.bin: has the wrong size: {size} bytes" in message
    np.save(sh.folder / "p1.npy", sample((2, 3), "f8"))
    assert "p1.npy: 'p' is float64 here, but is float32 in p0.npy" in sh.fails(npy)
    np.save(sh.folder / "p1.npy", sample((3, 3)))
    assert "p1.npy: its shape 3x3 does not fit" in sh.fails(npy)
    np.save(sh.folder / "p1.npy", np.array(["text"]))
    assert "p1.npy: '<U4' is not an element type" in sh.fails(npy)
    (sh.folder / "p1.npy").unlink()
    assert "between p0.npy and p2.npy" in sh.fails(npy)
    assert "limit" in sh.fails("muster array ls p0.bin --dtype f8 --shape 4000000000,4000000000")


def test_more_pieces_than_descriptors(sh):
    array = sample((40, 40, 6))
    (sh.folder / "crumbs").mkdir()
    for rank, (_, block) in enumerate(blocks(array, (20, 20, 3))):
        np.save(sh.folder / "crumbs" / f"c{rank}.npy", block)
    sh("ulimit -n 64; muster array merge crumbs --grid 20,20,3 --layout keep -o kept.mar")
    assert len(sh.rows("muster array ls --chunks kept.mar")) == 1200
    assert_same(merged(sh, "kept.mar"), array)


def test_fortran_pieces_that_are_one_cell_thick(sh):
    whole = np.arange(12.0).reshape(4, 3)
    for rank in range(3):
        np.save(sh.folder / f"T.{rank}.npy", np.asfortranarray(whole[:, rank:rank + 1]))
    sh("muster array merge T.?.npy --order F --grid 1,3 -o out.npy")
    assert np.array_equal(np.load(sh.folder / "out.npy"), whole.T)


def test_concat_refuses_files_that_come_variable_by_variable(sh):
    for name in "TU":
        for step in range(3):
            np.save(sh.folder / f"{name}.{step}.npy", [step])
    assert "hold other variables" in sh.fails("muster array cat [TU].?.npy --concat")
    assert merged(sh, "{T,U}.0.npy {T,U}.1.npy {T,U}.2.npy --concat -v U").tolist() == [[0], [1], [2]]
