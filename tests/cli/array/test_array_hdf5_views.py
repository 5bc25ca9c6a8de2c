"""HDF5's virtual datasets, with libhdf5's own reading of them as the oracle."""

import h5py
import numpy as np
import pytest
from h5py import h5d, h5p, h5s, h5t
from samples import assert_same

FIELD = np.arange(1.0, 49).reshape(6, 8)


def merged(sh, arguments, status=0):
    sh(f"muster array merge {arguments} -f -o out.npy", status=status)
    return np.load(sh.folder / "out.npy")


def save(sh, name, values, path="T", **options):
    with h5py.File(sh.folder / name, "a") as file:
        file.create_dataset(path, data=values, **options)
    return h5py.VirtualSource(name, path, np.shape(values), maxshape=options.get("maxshape"))


def write_view(sh, layout, name="view.h5", fill=-1):
    """Returns what libhdf5 reads of it."""
    with h5py.File(sh.folder / name, "a") as file:
        file.create_virtual_dataset("T", layout, fill)
        file["time"] = [1.0]
    with h5py.File(sh.folder / name) as file:
        return file["T"][...]


def write_halves(sh):
    layout = h5py.VirtualLayout(FIELD.shape, "f8")
    for rank in 0, 1:
        layout[3 * rank:3 * rank + 3] = save(sh, f"part{rank}.h5", FIELD[3 * rank:3 * rank + 3])
    assert_same(write_view(sh, layout), FIELD)


@pytest.mark.parametrize("storage", [{}, {"chunks": (4, 3), "compression": "gzip"}])
def test_every_kind_of_mapping(sh, storage):
    layout = h5py.VirtualLayout((5, 6, 8), "f8")
    layout[0] = save(sh, "packed.h5", FIELD, **storage)
    layout[1, ::2] = save(sh, "other type.h5", FIELD.astype(">i2"), "g/U")[3:]
    layout[1, 1::2, 2:6] = save(sh, "flat.h5", np.arange(30.0))[5:29:2]
    layout[2, :4, :6] = save(sh, "reshaped.h5", FIELD[:3])
    layout[3, 2, 2] = save(sh, "scalar.h5", 7.5)
    save(sh, "view.h5", FIELD[::-1], "own")
    layout[4, :, :4] = h5py.VirtualSource(".", "own", FIELD.shape)[:, 4:]
    with h5py.File(sh.folder / "view.h5", "a") as file:
        file["link"] = h5py.ExternalLink("packed.h5", "/T")
    layout[4, :, 4:] = h5py.VirtualSource(".", "link", FIELD.shape)[:, :4]
    expected = write_view(sh, layout)
    assert_same(expected[4, :, 4:], FIELD[:, :4])
    assert_same(merged(sh, "view.h5 -v T"), expected)
    for subscript, part in ("1:4, 1:5, 3:7", np.s_[1:4, 1:5, 3:7]), ("::2, 3, ::-3", np.s_[::2, 3, ::-3]):
        assert_same(merged(sh, f"view.h5 -v 'T[{subscript}]'"), expected[part])


def test_strings_and_scalars(sh):
    texts = np.array(["a", "längst"], h5py.string_dtype())
    with h5py.File(sh.folder / "view.h5", "w") as file:
        words, one = h5py.VirtualLayout((3,), texts.dtype), h5py.VirtualLayout((), "i8")
        words[1:], one[()] = save(sh, "a.h5", texts), save(sh, "a.h5", 5, "n")
        file.create_virtual_dataset("words", words)
        file.create_virtual_dataset("one", one)
    assert [row["value"] for row in sh.rows("muster array cat view.h5 -v words")] == ["", "a", "längst"]
    assert merged(sh, "view.h5 -v one") == 5


def test_unlimited_mappings_are_as_long_as_their_sources(sh):
    layout = h5py.VirtualLayout((2, 8), "f8", maxshape=(None, 8))
    for rank, rows in enumerate([6, 4]):
        source = save(sh, f"part{rank}.h5", FIELD[:rows] + rank, maxshape=(None, 8))
        layout[rank:h5s.UNLIMITED:2] = source[:h5s.UNLIMITED]
    expected = write_view(sh, layout)
    assert expected.shape == (11, 8)
    assert_same(merged(sh, "view.h5 -v T"), expected)
    sh("rm part0.h5")
    assert "part0.h5 is missing" in sh.fails("muster array merge view.h5 -o all.h5")


def test_numbered_sources_and_a_gap_among_them(sh):
    for block in range(3):
        save(sh, f"100%_{block}.h5", FIELD[2 * block:2 * block + 2])
    space = h5s.create_simple((0, 8), (h5s.UNLIMITED, 8))
    space.select_hyperslab((0, 0), (h5s.UNLIMITED, 1), (2, 1), (2, 8))
    creation = h5p.create(h5p.DATASET_CREATE)
    creation.set_virtual(space, b"100%%_%b.h5", b"T", h5s.create_simple((2, 8)))
    with h5py.File(sh.folder / "view.h5", "w") as file:
        h5d.create(file.id, b"T", h5t.IEEE_F64LE, space, creation)
        assert_same(file["T"][...], FIELD)
    assert_same(merged(sh, "view.h5"), FIELD)
    sh("rm 100%_1.h5")
    assert "100%_1.h5 is missing" in sh.fails("muster array merge view.h5 -o all.h5")


@pytest.mark.parametrize("harm, cause", [
    ("rm part1.h5", "part1.h5 is missing"), ("truncate -s 900 part1.h5", "part1.h5: truncated"),
    ("cp empty.h5 part1.h5", "no dataset 'T'"), ("cp short.h5 part1.h5", "does not fit")])
def test_a_source_that_cannot_be_read_is_never_silently_filled(sh, harm, cause):
    write_halves(sh)
    save(sh, "empty.h5", 1, "other")
    save(sh, "short.h5", FIELD[:2])
    sh(harm)
    assert cause in sh.fails("muster array merge view.h5 -o all.h5")
    assert cause in sh("muster check view.h5 2>&1", status=1)
    assert_same(merged(sh, "view.h5 -v 'T[:3, :]'"), FIELD[:3])
    assert_same(merged(sh, "view.h5 -v T --salvage", status=1), np.where(FIELD > 24, -1, FIELD))


def test_sources_are_found_where_libhdf5_looks(sh):
    write_halves(sh)
    sh("mkdir -p run/parts && mv *.h5 run && ln -s run/view.h5 link.h5")
    for view in "run/view.h5", "link.h5":
        assert_same(merged(sh, f"{view} -v T"), FIELD)
    sh("mv run/part?.h5 run/parts")
    sh.env["HDF5_VDS_PREFIX"] = "${ORIGIN}/parts"
    assert_same(merged(sh, "run/view.h5 -v T"), FIELD)


def test_a_view_among_its_sources(sh):
    write_halves(sh)
    assert_same(merged(sh, "part0.h5 view.h5 part1.h5 -v T"), FIELD)
    assert "is a view of part0.h5" in sh.fails("muster array merge *.h5 --grid 3,1 -o all.mar")
    assert "harm the input" in sh.fails("muster array merge view.h5 -f -o part0.h5")
    for inputs in "*.h5", "view.h5":
        sh(f"rm -f all.mar; muster array merge {inputs} -o all.mar --remove-inputs", status=1)
        assert len(list(sh.folder.glob("*.h5"))) == 3


def test_a_view_of_a_view_is_named(sh):
    write_halves(sh)
    layout = h5py.VirtualLayout(FIELD.shape, "f8")
    layout[:] = h5py.VirtualSource("view.h5", "T", FIELD.shape)
    write_view(sh, layout, "outer.h5")
    assert "'T' is left out: it is virtual" in sh.run("muster array merge outer.h5 -o all.mar").stderr
