"""Reading and placing HDF5 files, with h5py and NumPy as the oracles."""

import json
import zlib

import h5py
import numpy as np
import pytest

FIELD = np.random.default_rng(2).random((6, 10)).astype("f4")
CORNERS = [(0, 0), (0, 5), (3, 0), (3, 5)]


def merged(sh, arguments, *paths):
    sh(f"muster array merge {arguments} -f -o out.npy", *paths)
    return np.load(sh.folder / "out.npy")


def same(found, expected):
    expected = expected.astype(expected.dtype.newbyteorder("<"))
    return (found.dtype, found.shape, found.tobytes()) == (expected.dtype, expected.shape, expected.tobytes())


def write_pieces(sh, field=FIELD, ghost=0, stem="p", describe=lambda file, corner: None):
    padded = np.pad(field, ghost, constant_values=-9)
    for rank, (y, x) in enumerate(CORNERS):
        with h5py.File(sh.folder / f"{stem}.{rank}.h5", "w") as file:
            file["flow/T"] = padded[y:y + 3 + 2 * ghost, x:x + 5 + 2 * ghost]
            file["levels"] = [1, 2]
            describe(file, (y, x))


def test_pieces_are_placed_by_their_attributes(sh, data):
    inputs = "{}/*.h5 --offset-attr offset --shape-attr global_shape --step-from 'step%s.*'"
    sh(f"muster array merge {inputs} -o all.mar", data / "hdf5")
    for name in "density", "flag", "psi", "time", "vx":
        expected = np.load(data / "hdf5" / "expected" / f"{name}.npy")
        assert same(merged(sh, f"{inputs} -v {name}", data / "hdf5"), expected)
        assert same(merged(sh, f"all.mar -v {name}"), expected)
    assert [row["value"] for row in sh.rows("muster array cat all.mar -v label")] == ["step-0", "step-1"]
    assert same(merged(sh, "{}/*.h5 --offset-attr offset --concat -v vx", data / "hdf5"), expected)
    assert "nranks" in sh.fails("muster array merge {}/*[0-4].h5 --offset-attr offset --concat -o x.mar", data / "hdf5")


@pytest.mark.parametrize("options", ["", "--step-from 'p.%s.h5' --shape 6,10", "--ghost 1"])
def test_pieces_without_a_place_are_refused_even_if_they_agree(sh, options):
    write_pieces(sh, np.zeros((6, 10)))
    assert "--offset-attr, --grid or --manifest" in sh.fails(f"muster array merge p.* {options} -o out.mar")


def test_root_attributes_in_fortran_order_with_ghosts(sh):
    write_pieces(sh, ghost=1, describe=lambda file, corner: file.attrs.update(lo=corner[::-1], dims=[10.0, 6.0]))
    options = "--offset-attr lo --shape-attr dims --order F"
    assert same(merged(sh, f"p.* {options} --ghost 1 -v T"), FIELD)
    assert json.loads(sh(f"muster array ls p.* {options} --ghost 1 --json"))["attributes"] == {}
    assert "does not lie in the shape 10x6" in sh.fails(f"muster array merge p.* {options} -o out.mar")
    assert "missing" in sh.fails(f"muster array merge p.[01].h5 {options} --ghost 1 -o out.mar")
    assert "no dataset has the attribute 'low'" in sh.fails("muster array merge p.* --offset-attr low -o out.mar")


def test_a_field_on_cell_faces_is_one_longer(sh):
    faces = np.arange(66).reshape(6, 11)

    def describe(file, corner):
        file.attrs.update(offset=corner, dims=[6, 10])
        file["B"] = faces[corner[0]:corner[0] + 3, corner[1]:corner[1] + 6]
    write_pieces(sh, describe=describe)
    assert same(merged(sh, "p.* --offset-attr offset --shape-attr dims -v B"), faces)


def test_a_grid(sh):
    write_pieces(sh, ghost=2, stem="s1")
    write_pieces(sh, FIELD + 1, ghost=2, stem="s2")
    assert same(merged(sh, "s?.* --grid 2,2 --ghost 2 --step-from 's%s.*' -v T"), np.stack([FIELD, FIELD + 1]))
    assert same(merged(sh, "s1.* --grid 2,2 --ghost 2 --shape 6,10 -v levels"), np.array([1, 2]))
    assert "needs 4 pieces" in sh.fails("muster array merge s1.[013].h5 --grid 2,2 -o out.mar")
    assert "shape" in sh.fails("muster array merge s1.* --grid 2,2 --shape 6,10 -o out.mar")


def test_a_manifest(sh):
    write_pieces(sh)
    rows = [f"p.{rank}.h5,{y}x{x},7" for rank, (y, x) in enumerate(CORNERS)]
    (sh.folder / "m.csv").write_text("\n".join(["file,offset,step", *rows]))
    assert same(merged(sh, "--manifest m.csv -v T --step 7"), FIELD)
    (sh.folder / "m.csv").write_text("\n".join(["file,offset,step,name", *(row + ",/flow/T" for row in rows)]))
    assert same(merged(sh, "--manifest m.csv"), FIELD[None])
    (sh.folder / "m.csv").write_text("\n".join(["file,offset,step", *rows[:2]]))
    assert "p.2.h5: has no row" in sh.fails("muster array merge p.* --manifest m.csv -o out.mar")


def test_our_own_marks_place_pieces(sh):
    def describe(file, corner):
        file.attrs.update(muster_rank=CORNERS.index(corner), muster_ranks=4)
        file.create_dataset("S", data=np.stack([file["flow/T"][:], -file["flow/T"][:]]), fillvalue=3)
        del file["flow"]
        file["S"].attrs.update(muster_offset=corner, muster_shape=[6, 10], muster_steps="4,8", _FillValue=np.float32(3))
        for dimension, label in zip(file["S"].dims, "tyx"):
            dimension.label = label
    write_pieces(sh, describe=describe)
    assert same(merged(sh, "p.* -v 'S[x=2:7]' --step 8"), -FIELD[:, 2:7])
    found = json.loads(sh("muster array ls p.* --json -v S"))
    assert (found["attributes"], found["variables"][0]["attributes"]) == ({"muster_step_axis": "t"}, {"_FillValue": 3})
    assert "rank 3 of 4" in sh.fails("muster array merge p.[012].h5 -o out.mar")


def test_every_type(sh):
    codes = ["?", "i1", ">i2", "u4", ">u8", "f2", ">f2", ">f4", "f8", "c8", ">c16", "S3"]
    with h5py.File(sh.folder / "a.h5", "w") as file:
        for i, code in enumerate(codes):
            file[f"v{i}"] = (FIELD * 100).astype(int).astype(code)
            file[f"v{i}"].attrs["like"] = file[f"v{i}"][0, :2]
        file["long"] = np.longdouble([1, 2]) / 3
        file["words"] = ["w" * i for i in range(40)]
        file["none"] = np.zeros((0, 3))
    assert sh.run("muster array merge a.h5 -o a.mar").stderr == ""
    for i, code in enumerate(codes):
        assert same(merged(sh, f"a.mar -v v{i}"), (FIELD * 100).astype(int).astype(code)), code
    assert (merged(sh, "a.h5 -v long") == np.longdouble([1, 2]) / 3).all()
    assert [row["value"] for row in sh.rows("muster array cat a.h5 -v words")] == ["w" * i for i in range(40)]


@pytest.mark.parametrize("opening", [{}, {"libver": "latest"}, {"userblock_size": 512}])
def test_every_kind_of_storage(sh, opening):
    values = np.random.default_rng(3).integers(0, 999, (9, 20, 31)).astype(">i4")
    storages = [dict(chunks=chunks, **more) for chunks in [(4, 8, 16), (2, 3, 4)] for more in [
        {}, dict(shuffle=True), dict(compression="gzip"), dict(compression="gzip", shuffle=True),
        dict(compression="gzip", fletcher32=True), dict(scaleoffset=0, dtype="i4"),
        dict(compression="gzip", maxshape=(9, None, 31)), dict(compression="gzip", maxshape=(None, 50, 40))]]
    with h5py.File(sh.folder / "a.h5", "w", **opening) as file:
        for i, storage in enumerate([{}, *storages]):
            dataset = file.create_dataset(f"v{i}", values.shape, **{"dtype": ">i4", **storage}, fillvalue=-7)
            dataset[:, :12] = values[:, :12]
        file.create_dataset("unwritten", (40, 40), "f8", fillvalue=2.5)
        file.create_dataset("skipped", (8,), "i2", chunks=(4,), compression="gzip", shuffle=True)
        file["skipped"].id.write_direct_chunk((0,), zlib.compress(np.int16([1, 2, 3, 4]).tobytes()), filter_mask=1)
        file["skipped"].id.write_direct_chunk((4,), np.int16([5, 6, 7, 8]).tobytes(), filter_mask=3)
    with h5py.File(sh.folder / "a.h5") as file:
        for name, dataset in file.items():
            assert same(merged(sh, f"a.h5 -v {name}"), dataset[:]), name
            if dataset.ndim == 3:
                assert same(merged(sh, f"a.h5 -v '{name}[1:8, 3::5, 29]'"), dataset[1:8, 3::5, 29]), name


def test_what_cannot_be_read_is_reported(sh):
    with h5py.File(sh.folder / "other.h5", "w") as file:
        file["far"] = [5]
    with h5py.File(sh.folder / "a.h5", "w") as file:
        file["g/T"], file["x"] = FIELD, np.arange(10)
        file["x"].make_scale()
        file["g/T"].dims[1].attach_scale(file["x"])
        file["g/loop"], file["soft"] = file["/"], h5py.SoftLink("/soft")
        file["outside"] = h5py.ExternalLink("other.h5", "/far")
        file["table"] = np.array([(1, "a")], [("a", "i4"), ("b", h5py.string_dtype())])
        file.create_dataset("apart", (1,), "i8", external="other.raw")
    result = sh.run("muster array ls a.h5 --json")
    assert [variable["name"] for variable in json.loads(result.stdout)["variables"]] == ["g/T", "x"]
    for name in "outside", "table", "apart":
        assert f"'{name}'" in result.stderr
    assert same(merged(sh, "a.h5 -v 'T[x=3]'"), FIELD[:, 3])


def test_damage_and_missing_filters_give_one_message(sh):
    with h5py.File(sh.folder / "a.h5", "w") as file:
        file.create_dataset("lzf", data=np.zeros(999), compression="lzf")
        address = file.create_dataset("T", data=FIELD, compression="gzip").id.get_chunk_info(0).byte_offset
    with open(sh.folder / "a.h5", "r+b") as file:
        file.seek(address + 50)
        file.write(b"oops")
    assert "damaged" in sh.fails("muster array merge a.h5 -v T -o out.npy")
    message = sh.fails("HDF5_PLUGIN_PATH=nowhere muster array merge a.h5 -v lzf -o out.mar")
    assert "a.h5" in message and "filter" in message and message.count("muster") == 1


def test_many_files_under_a_low_descriptor_limit(sh):
    for rank in range(100):
        with h5py.File(sh.folder / f"p.{rank}.h5", "w") as file:
            file.create_dataset("v", data=np.arange(3) + 3 * rank, fletcher32=True)
    sh("ulimit -n 40; muster array merge p.* --grid 100 -o out.npy")
    assert same(np.load(sh.folder / "out.npy"), np.arange(300))


def test_the_value_of_unwritten_cells_does_not_mean_missing(sh):
    with h5py.File(sh.folder / "a.h5", "w") as file:
        file.create_dataset("weight", (4,), "f8", fillvalue=1)[:2] = [1, 0.5]
    assert sh("muster array stats a.h5 --no-header --columns count,mean") == "4\t0.875\n"


def test_datasets_whose_types_have_other_members_are_not_joined(sh):
    for number, names in enumerate([("sea", "land"), ("land", "sea")]):
        with h5py.File(sh.folder / f"{number}.h5", "w") as file:
            file.create_dataset("cell", data=[0, 1], dtype=h5py.enum_dtype(dict(zip(names, (0, 1)))))
    assert "1.h5: the type of 'cell' has other members" in sh.fails("muster array merge ?.h5 --concat -o out.mar")


def test_a_second_name_must_be_one_in_every_step(sh):
    for number in range(2):
        with h5py.File(sh.folder / f"{number}.h5", "w") as file:
            file["a"] = [1, 2]
            file["b"] = [3, 4] if number else file["a"]
    assert "'b' is a second name of 'a'" in sh.fails("muster array merge ?.h5 --concat -o out.h5")


def test_scales_and_limits_follow_a_selection(sh):
    with h5py.File(sh.folder / "a.h5", "w") as file:
        file.create_dataset("T", data=FIELD, maxshape=(6, None))
        file["x"] = np.arange(10)
        file["x"].make_scale("east")
        file["T"].dims[1].attach_scale(file["x"])
    assert sh.run("muster array extract a.h5 -v 'T[2, 3:5]' -v 'x[3:5]' -o alike.h5").stderr == ""
    notes = sh.run("muster array extract a.h5 -v 'T[2, 3:5]' -v 'x[:2]' -o other.h5").stderr
    assert "loses the dimension scale" in notes
    with h5py.File(sh.folder / "alike.h5") as alike, h5py.File(sh.folder / "other.h5") as other:
        assert (alike["T"].maxshape, alike["T"].dims[0]["east"][:].tolist()) == ((None,), [3, 4])
        assert (len(other["T"].dims[0]), other["T"].dims[0].label) == (0, "x")


def test_diff_does_not_vouch_for_datasets_that_it_cannot_read(sh):
    for number in range(2):
        with h5py.File(sh.folder / f"{number}.h5", "w") as file:
            file["particles"] = np.array([(number, "e")], [("x", "f8"), ("kind", h5py.string_dtype())])
            file["time"] = 1.0
    assert "not compared" in sh.fails("muster array diff 0.h5 1.h5")
    assert sh("muster array diff 0.h5 1.h5 -v '*'") == ""


def test_enumerations_that_differ_are_not_joined_after_a_conversion_either(sh):
    for name, members in ("a", dict(sea=0, land=1)), ("b", dict(land=0, sea=1)):
        with h5py.File(sh.folder / f"{name}.h5", "w") as file:
            file.create_dataset("cell", data=[0, 1], dtype=h5py.enum_dtype(members, basetype="i1"))
        sh(f"muster array merge {name}.h5 -o {name}.mar")
    assert "definition of its type" in sh.fails("muster array merge a.mar b.mar --concat -o both.mar")
