"""The array commands on native dumps, with NumPy as the oracle."""

import json

import numpy as np
import pytest

STEPS = (0, 10, 20)


@pytest.fixture
def heat(sh):
    """Three steps of T: a dump for each step and rank, and all of them merged in a.mar."""
    values = np.random.default_rng(0).standard_normal((3, 12, 10))
    for step, array in zip(STEPS, values):
        for rank, (y, x) in enumerate([(slice(0, 5), slice(0, 4)), (slice(0, 5), slice(4, 10)),
                                       (slice(5, 12), slice(0, 4)), (slice(5, 12), slice(4, 10))]):
            np.save(sh.folder / "piece.npy", array[y, x])
            sh(f"muster array pack piece.npy --name /ocean/T --shape 12,10 --offset {y.start},{x.start} --step {step}"
               f" --rank {rank} --ranks 4 -o s{step}.r{rank}.mar")
    sh("rm piece.npy; muster array merge s*.mar -o a.mar")
    return values


def extracted(sh, arguments):
    sh(f"muster array extract {arguments} -f -o out.npy")
    return np.load(sh.folder / "out.npy")


def cells(rows):
    return [(int(row["step"]), int(row["i0"]), int(row["i1"]), float(row["value"])) for row in rows]


def cells_of(values, mask):
    return [(STEPS[step], y, x, values[step, y, x]) for step, y, x in np.argwhere(mask)]


def test_ls(sh, heat):
    for inputs, chunks in (("a.mar", 3), ("s*.mar", 12)):
        report = json.loads(sh(f"muster array ls --json {inputs}"))
        assert (report["format"], report["steps"], report["attributes"]) == ("mar", list(STEPS), {})
        wanted = dict(name="/ocean/T", dtype="float64", shape=[12, 10], steps=list(STEPS), chunks=chunks,
                      min=heat.min(), max=heat.max(), attributes={})
        assert {key: report["variables"][0][key] for key in wanted} == wanted
    row, = sh.rows("muster array ls a.mar -v 'T[2:4, 1]' --step 10 --ranges all")
    assert (float(row["min"]), row["steps"]) == (heat[1, 2:4, 1].min(), "10")
    result = sh.run("muster array ls s*.r[012].mar --columns coverage --no-header")
    assert result.stdout == "65%\n" and "rank 3 of 4 is missing" in result.stderr


def test_layouts(sh, heat):
    def boxes(options):
        rows = sh.rows(f"muster array merge s0.r3.mar s0.r1.mar s0.r2.mar s0.r0.mar {options}"
                       " | tee laid.mar | muster array ls - --chunks")
        assert np.array_equal(extracted(sh, "laid.mar"), heat[:1])
        return [(row["offset"], row["count"], row["rank"]) for row in rows]
    assert boxes("") == [("0x0", "12x10", "")]
    assert boxes("--layout keep") == [("0x0", "5x4", "0"), ("0x4", "5x6", "1"), ("5x0", "7x4", "2"),
                                      ("5x4", "7x6", "3")]
    assert boxes("--chunks 8,10") == [("0x0", "8x10", ""), ("8x0", "4x10", "")]
    assert "no variable has so many" in sh.fails("muster array merge a.mar --chunks 4,4,4 -o b.mar")


@pytest.mark.parametrize("region", ["0:8, ...", "3, ::2", "-1, -1", "..., 2:-2", "::-1, 7:2:-2", "4:4, :"])
def test_regions_read_as_in_numpy(sh, heat, region):
    assert np.array_equal(extracted(sh, f"s*.mar -v 'T[{region}]'"), eval(f"heat[:, {region}]"))


def test_steps(sh, heat):
    for steps, expected in (("10", heat[1]), ("last", heat[2]), ("10:11", heat[1:2]), ("0:30:20", heat[::2]),
                            ("5:", heat[1:]), ("20,0", heat[::2])):
        assert np.array_equal(extracted(sh, f"a.mar --step {steps}"), expected)
    for steps in ("5", "0:50:10", "30:", "-1"):
        assert "the steps are 0,10,20" in sh.fails(f"muster array extract a.mar --step={steps} -o b.npy")


@pytest.mark.parametrize("selection,cause", [
    ("T[0:13, :]", "passes the end of axis 0"), ("T[12, 0]", "passes the end"), ("T[0, -11]", "passes the end"),
    ("T[0:8]", "gives 1 axes"), ("T[..., ...]", "only once"), ("T[::0, 1]", "stride"), ("T[a, 1]", "whole number"),
    ("T[y=1]", "not the name"), ("U", "no variable 'U'"), ("/T", "no variable")])
def test_bad_selections(sh, heat, selection, cause):
    assert cause in sh.fails(f"muster array extract a.mar -v '{selection}' -o b.npy")


def test_an_extract_keeps_its_coordinates_through_a_pipe(sh, heat):
    mask = np.zeros(heat.shape, bool)
    mask[:, 0:8] = True
    piped = sh.rows("muster array extract a.mar -v 'T[0:8, ...]' | muster array cat - -v T")
    assert cells(piped) == cells_of(heat, mask)
    sh("muster array extract a.mar -v 'T[8:, 3:]' -o corner.mar")
    assert np.array_equal(extracted(sh, "corner.mar"), heat[:, 8:, 3:])
    assert np.array_equal(extracted(sh, "corner.mar -v 'T[9, 4]'"), heat[:, 9, 4])
    assert "cannot hold holes" in sh.fails("muster array extract corner.mar -v 'T[0:12, 3]' -o b.npy")
    sh("muster array extract a.mar -v 'T[0:9, :]' -o top.mar; muster array extract a.mar -v 'T[:, :4]' -o left.mar")
    assert np.array_equal(extracted(sh, "corner.mar top.mar left.mar"), heat)


def test_a_missing_piece(sh, heat):
    (sh.folder / "s10.r1.mar").unlink()
    message = sh.fails("muster array merge s*.mar -o b.mar")
    assert "at step 10" in message and "[0:5, 4:10]" in message and "rank 1 of 4" in message
    assert "5 ranks are expected, and 4" in sh.fails("muster array ls s*.mar --expect 5")
    mask = np.ones(heat.shape, bool)
    mask[1, 0:5, 4:10] = False
    sh("muster array merge s*.mar --partial -o holed.mar")
    assert cells(sh.rows("muster array cat holed.mar")) == cells_of(heat, mask)
    assert "--fill" in sh.fails("muster array merge holed.mar -o b.npy")
    assert np.array_equal(extracted(sh, "holed.mar --lossy"), np.where(mask, heat, np.nan), equal_nan=True)
    assert np.array_equal(extracted(sh, "s*.mar --fill 0 --fill T=-7.5"), np.where(mask, heat, -7.5))
    assert "cannot hold 'warm'" in sh.fails("muster array merge s*.mar --fill T=warm -o b.npy")


def test_inputs_that_clash(sh, heat):
    def clash(array, options):
        np.save(sh.folder / "x.npy", array)
        sh(f"muster array pack x.npy --name ocean/T {options} -f -o x.mar")
        return sh.fails("muster array merge a.mar x.mar -o b.mar")
    assert "x.mar: 'ocean/T' is float32 here, but is float64 in a.mar" in clash(np.zeros((12, 10), "f4"), "--step 0")
    assert "shape 12x11 here, but 12x10 in a.mar" in clash(np.zeros((12, 11)), "--step 0")
    assert "is constant here, but has steps in a.mar" in clash(np.zeros((12, 10)), "")
    changed = heat[0].copy()
    changed[7, 2] = 0.5
    message = clash(changed, "--step 0")
    assert "a.mar and x.mar disagree" in message and "[7, 2]" in message and "--step-from" in message
    assert np.array_equal(extracted(sh, "a.mar x.mar --overlap first --step 0"), heat[0])
    assert np.array_equal(extracted(sh, "a.mar x.mar --overlap last --step 0"), changed)


def test_damaged_files(sh, heat):
    whole = (sh.folder / "a.mar").read_bytes()
    middle = len(whole) // 2
    flipped = whole[:middle] + bytes([whole[middle] ^ 4]) + whole[middle + 1:]
    for cause, content, kept in (("truncated", whole[:middle], [0]), ("damaged", flipped, [0, 2])):
        (sh.folder / "bad.mar").write_bytes(content)
        assert f"bad.mar: {cause} at byte" in sh.fails("muster array merge bad.mar -o b.mar")
        assert f"standard input: {cause}" in sh.fails("cat bad.mar | muster array merge - -o b.mar")
        assert "kept steps 0" in sh.run("muster array merge bad.mar --salvage -f -o out.npy", status=1).stderr
        assert np.array_equal(np.load(sh.folder / "out.npy"), heat[kept])


@pytest.mark.parametrize("size", [400, 40, 0])
def test_salvage_never_passes_off_part_of_a_step(sh, heat, size):
    sh(f"truncate -s {size} s20.r2.mar")
    assert "s20.r2.mar" in sh.fails("muster array merge s*.mar -o b.npy")
    sh.run("muster array merge s*.mar --salvage -o out.npy", status=1)
    assert np.array_equal(np.load(sh.folder / "out.npy"), heat[:2])


@pytest.mark.parametrize("name", ["b.mar", "b.npy", "b.raw"])
def test_a_full_disk(sh, heat, name):
    assert "No space left" in sh.fails(f"muster array merge a.mar --to {name[2:]} -o /dev/full")
    assert f"{name}: cannot write" in sh.fails(f"ulimit -f 1; muster array merge a.mar -o {name}")


def test_outputs_harm_nothing(sh, heat):
    assert "already exists" in sh.fails("muster array merge s*.mar -o a.mar")
    assert "both an input and the output" in sh.fails("muster array merge a.mar -f -o a.mar")
    assert "for raw, .npy, Fortran" in sh.fails("muster array merge a.mar --ghost 1 -o b.mar")


@pytest.mark.parametrize("options", ["", "--memory 64K -j 3", "--memory 3M"])
def test_large_output_down_a_pipe(sh, options):
    array = np.arange(70 * 100 * 130, dtype="f4").reshape(70, 100, 130)
    np.save(sh.folder / "T.npy", array)
    sh(f"muster array merge T.npy {options} | muster array merge - --to raw {options} > T.raw")
    assert (sh.folder / "T.raw").read_bytes() == array.tobytes()
    text = sh(f"muster array merge T.npy | muster array cat - -v 'T[:40, :, ::2]' --columns value {options}")
    assert np.array_equal(np.array(text.split()[1:], "f4"), array[:40, :, ::2].ravel())
    result = sh.run(f"muster array cat T.npy {options} | head -n 2", status=None)
    assert (result.stdout, result.stderr) == ("step\ti0\ti1\ti2\tvalue\n\t0\t0\t0\t0\n", "")


def test_text_is_exact_and_stays_text(sh):
    np.save(sh.folder / "f.npy", np.array([0.1, -0.0, np.nan, -np.inf, 1e-45], "f4"))
    np.save(sh.folder / "i.npy", np.array([2 ** 64 - 1], "u8"))
    np.save(sh.folder / "s.npy", np.array([b"=1+1", b"a\tb\x1b"]))
    values = "--columns value --no-header"
    assert sh(f"muster array cat f.npy i.npy {values}").split() == ["0.1", "-0", "nan", "-inf", "1e-45", str(2**64 - 1)]
    assert sh(f"muster array cat s.npy {values}") == "=1+1\na\\tb\\x1b\n"
    assert sh(f"muster array cat s.npy -v 's[0]' {values} --to csv") == "'=1+1\n"
    rows = [json.loads(line) for line in sh("muster array cat f.npy s.npy --exclude s --to jsonl").splitlines()]
    assert rows[2] == {"step": None, "i0": 2, "value": "NaN"}
    assert "choose one with -v" in sh.fails("muster array merge f.npy i.npy -o both.npy")


@pytest.mark.parametrize("dtype", ["u1", "f8", "c16"])
def test_a_scalar_over_many_steps_is_the_same_from_one_file_as_from_many(sh, dtype):
    values = np.arange(3, 15).astype(dtype)
    for step, value in enumerate(values):
        np.save(sh.folder / "value.npy", value)
        sh(f"muster array pack value.npy --name dt --step {10 * step} -o {step}.part.mar")
    sh("muster array merge *.part.mar -o run.mar")
    for steps, expected in (("", values), ("--step 20:70", values[2:7]), ("--step 0:120:30", values[::3])):
        extract = f"muster array extract run.mar {steps}"
        sh(f"{extract} -fo dt.npy && {extract} --to npy | cat >b.npy")
        for name in ("dt.npy", "b.npy"):
            np.testing.assert_array_equal(np.load(sh.folder / name), expected, strict=True)
        columns = f"{steps} --columns value,rank,variable,step"
        assert sh(f"muster array cat run.mar {columns}") == sh(f"muster array cat *.part.mar {columns}")
