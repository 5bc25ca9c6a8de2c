"""find, the counts in ls and diff --each-step, with NumPy as the oracle."""

import itertools
import json
import operator
import struct

import h5py
import mtr_reader
import numpy as np
import pytest
from model_tiles import write

FILL = np.float32(-999)
SIGNS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne}
TILE, SMALL_TILE, ORIGINS = 19, 20, 22


def find(sh, arguments):
    result = sh.run(f"muster array find {arguments} --to tsv --no-header", status=None)
    rows = [tuple(line.split("\t")) for line in result.stdout.splitlines()]
    assert result.returncode == (0 if rows else 1), result.stderr
    return rows


def indices(sh, arguments):
    return [row[0] for row in find(sh, arguments + " --columns index")]


def meets(values, where, missing=False):
    is_value = ~np.broadcast_to(missing, values.shape)
    numbers = np.abs(values) if values.dtype.kind == "c" else values
    if where in ("min", "max"):
        return is_value & (numbers == getattr(np, "nan" + where)(numbers[is_value]))
    if where in ("nan", "inf", "missing"):
        return ~is_value if where == "missing" else is_value & getattr(np, "is" + where)(values)
    sign = where.rstrip("-.0123456789e")
    return is_value & (numbers == numbers) & SIGNS[sign](numbers, float(where[len(sign):]))


def text(index):
    return ",".join(map(str, index))


def frames(content, kind):
    """Where the payloads of this type lie."""
    starts = [(offset, own) for offset, own, _, _ in mtr_reader.frames(bytes(content))]
    return [slice(offset + 48, end) for (offset, own), (end, _) in zip(starts, starts[1:]) if own == kind]


def blown_field(random, shape):
    values = random.normal(0, 1, shape).astype("f4")
    for odd in (np.nan, -np.nan, np.inf, -np.inf, 2000, 2000, -3000, FILL):
        values.flat[random.integers(values.size, size=2)] = odd
    return values


def write_dumps(sh, random, values, ghost):
    """Uneven pieces, a file for each rank and step. Returns the first rank that holds each cell."""
    cuts = [[0, *sorted(random.choice(range(2, n - 1), count, replace=False)), n]
            for n, count in zip(values.shape[1:], random.permutation([0, 1, 2]))]
    boxes = [tuple(slice(max(low - ghost, 0), high + ghost) for low, high in box)
             for box in itertools.product(*(zip(own, own[1:]) for own in cuts))]
    owners = np.zeros(values.shape[1:], int)
    for rank, box in reversed(list(enumerate(boxes))):
        owners[box] = rank
        for step, field in enumerate(values):
            np.save(sh.folder / "piece.npy", field[box])
            sh(f"muster array pack piece.npy --name T --shape {text(field.shape)} --step {step} --rank {rank}"
               f" --offset {text(cut.start for cut in box)} -o d{step}.{rank}.mar")
    return owners


@pytest.mark.parametrize("seed", range(3))
def test_every_format_tiling_and_overlap_gives_numpys_cells(sh, seed):
    random = np.random.default_rng(seed)
    values = blown_field(random, (2, 45, 50, 70))
    owners = write_dumps(sh, random, values, ghost=seed)
    sh("set -e; muster array merge d*.mar -o run.mar; muster array merge run.mar --chunks 20,33,70 -o again.mar;"
       "muster array merge d*.mar --layout keep -o kept.mar;"
       "for name in run.nc run.h5 run.zarr; do muster array merge run.mar --chunks 20,33,16 -o $name; done")
    regions = {"T": np.s_[:, :, :], "T[3:40,9:,:66]": np.s_[3:40, 9:, :66], "T[::-3,1::2,:]": np.s_[::-3, 1::2, :]}
    for inputs in ["d*.mar", "run.mar", "again.mar", "kept.mar", "run.nc", "run.h5", "run.zarr"]:
        for where in ["nan", "inf", "min", "max", ">1e3", "<-3.5", "!=0"]:
            selection, region = list(regions.items())[random.integers(3)]
            count = random.choice([1, 3, 500])
            chosen = values[(slice(None), *region)]
            axes = [np.arange(n)[cut] for n, cut in zip(owners.shape, region)]
            cells = [(step, tuple(axis[i] for axis, i in zip(axes, own)))
                     for step, *own in np.argwhere(meets(chosen, where))[:count]]
            expected = [("T", str(step), text(index), str(values[step][index]),
                         *((str(owners[index]), f"d{step}.{owners[index]}.mar") if "mar" in inputs else ("", inputs)))
                        for step, index in cells]
            found = find(sh, f"{inputs} -v '{selection}' --step 0: --where '{where}' -n {count} -j {1 + seed}")
            assert [(*row[:3], str(np.float32(row[3])), *row[4:]) for row in found] == expected, (inputs, where)


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i4", "u8", "f2", "f8", "f16", "c8", "c16"])
def test_every_type(sh, dtype):
    values = (np.random.default_rng(1).integers(0, 90, (40, 50)) * (np.arange(50) > 9)).astype(dtype)
    if values.dtype.kind in "fc":
        values[7, 3], values[30, 20], values[31, 2] = np.nan, np.inf, -np.inf
    if values.dtype.kind == "c":
        values[33, 1], values[34, 1] = complex(1, np.nan), complex(np.inf, np.nan)
    np.save(sh.folder / "T.npy", values)
    sh("muster array merge T.npy --chunks 8,25 -o T.mar && muster check T.mar")
    for where, name in itertools.product(["nan", "inf", "min", "max", ">88.5", "<=0", "==7"], ["T.npy", "T.mar"]):
        assert indices(sh, f"{name} --where '{where}' -n all") == list(map(text, np.argwhere(meets(values, where))))
    row, = json.loads(sh("muster array ls T.mar --json --ranges stored"))["variables"]
    assert (row["nans"], row["infinities"]) == (np.isnan(values).sum(), np.isinf(values).sum())


@pytest.mark.parametrize("values, where, expected", [
    (np.array([2**63 - 2, 2**63 - 1, -2**63]), ">9223372036854775806", "1"),
    (np.array([2**63 - 2, 2**63 - 1, -2**63]), "<-1e30", ""), (np.array([0, 255], "u1"), ">-1", "01"),
    (np.array([0.1, 0.2], "f4"), "==0.1", "0"), (np.array([0.1, 0.2], "f4"), ">0.1", "1"),
    (np.array([3e38, np.inf], "f4"), ">1e39", "1"), (np.array([0, 1e-40], "f4"), "<1e-60", "0"),
    (np.array([-0.0, 0, -1e-320]), "<0", "2"), (np.array([0, -0.0, 1]), "min", "01"),
    (np.array([np.nan, np.nan]), "max", ""), (np.array([np.inf, -np.inf]), "<inf", "1"), (np.zeros(0), "min", "")])
def test_comparisons_are_exact(sh, values, where, expected):
    np.save(sh.folder / "T.npy", values)
    sh("muster array merge T.npy -o T.mar")
    for name in ("T.npy", "T.mar"):
        assert indices(sh, f"{name} --where '{where}' -n 9") == list(expected)


def test_conditions_as_people_type_them(sh):
    np.save(sh.folder / "T.npy", np.array([np.nan, -np.inf, -1, 0, 1000, 1001, np.inf]))
    for expected, spellings in {
            "0": ["NaN", " NAN ", "nans", "== nan"], "16": ["Inf", "infinite"], "6": ["+inf", "MAX", "Maximum"],
            "1": ["-Inf", "min", "==-inf"], "016": ["nan,inf", "nan or inf", "NaN | Inf", "nan, inf"],
            "56": [" > 1e3", ">1D3", ">1.0d+03", ">+1000.", ">1E3\r"], "3456": [">=0", "=> 0", "≥ 0", ">= -0", ">-.5"],
            "12": ["<0", "≤ −1"], "3": ["=0", "== 0.0"], "12456": ["!=0", "/= 0", "<>0"],
            "1256": ["<0 or >1e3", "<0 || >1e3"]}.items():
        for where in spellings:
            assert indices(sh, f"T.npy '--where={where}' -n ALL") == list(expected), where
    for where in ["", "5", ">", ">1,5", ">1,000", ">1 000", "T>3", ">nan", ">>3", ">1e3x", "nan,", ">0 and <5"]:
        assert "is no condition" in sh.fails(f"muster array find T.npy --where '{where}'"), where
    assert "comma" in sh.fails("muster array find T.npy --where '>0,<5'")
    assert "alone" in sh.fails("muster array find T.npy --where min,max")
    assert "--where" in sh.fails("muster array find T.npy")
    assert "-n" in sh.fails("muster array find T.npy --where nan -n 0")


@pytest.mark.parametrize("name", ["in.nc", "in.mar"])
@pytest.mark.parametrize("attributes", [dict(scale_factor=-0.5, add_offset=10.0), dict(_Unsigned="true"),
                                        dict(valid_range=np.array([-50, 60], "i2")), {}])
def test_values_mean_what_cf_says(sh, name, attributes):
    stored = np.random.default_rng(2).integers(-40, 50, (6, 40)).astype("i2")
    stored[1, 1], stored[2, 30], stored[3, 3], stored[4, 35], stored[5, 5] = -999, 998, -70, 80, 7
    write(sh.folder / "in.nc", {"T": ("y x", stored, dict(attributes, _FillValue=np.int16(-999),
                                                          missing_value=np.array([998, 7], "i2")))})
    sh("muster array merge in.nc --chunks 1,20 -o in.mar")
    missing = np.isin(stored, [-999, 998, 7])
    low, high = attributes.get("valid_range", (-2**15, 2**15))
    values = stored.view("u2" if "_Unsigned" in attributes else "i2")
    values = values * attributes.get("scale_factor", 1) + attributes.get("add_offset", 0)
    for where in ["min", "max", ">33", "<0", "nan", "missing"]:
        expected = meets(values, where, missing | (stored < low) | (stored > high))
        assert indices(sh, f"{name} --where '{where}' -n all") == list(map(text, np.argwhere(expected))), where
    assert find(sh, f"{name} --where max --raw --columns index,value") == [("4,35", "80")]


@pytest.mark.parametrize("name", ["in.nc", "in.mar"])
def test_a_nan_that_is_the_fill_value_is_missing(sh, name):
    values = np.array([np.nan, 1, -np.nan], "f4")
    write(sh.folder / "in.nc", {"T": ("x", values, dict(_FillValue=values[0]))})
    sh("muster array merge in.nc -o in.mar")
    assert indices(sh, f"{name} --where nan -n 9") == ["2"] and indices(sh, f"{name} --where missing -n 9") == ["0"]
    assert "--where missing" in sh.run(f"muster array find {name} -v 'T[:2]' --where nan", status=1).stderr
    assert sh.rows(f"muster array ls {name} --columns nans") == [{"nans": "1"}]


@pytest.mark.parametrize("name", ["in.nc", "in.mar"])
def test_a_run_that_leaves_its_valid_range_is_found(sh, name):
    values = np.float32([1, -1e20, 1e9, np.inf, -50, 6])
    write(sh.folder / "in.nc", {"T": ("x", values, dict(_FillValue=values[1], valid_range=np.float32([-10, 500])))})
    sh("muster array merge in.nc --chunks 2 -o in.mar")
    for where, expected in {"inf": "3", ">1e3": "23", "max": "3", "min": "4", "missing": "1234"}.items():
        assert indices(sh, f"{name} --where '{where}' -n all") == list(expected), where
    assert sh.run(f"muster array find {name} --where nan", status=1).stderr == ""


@pytest.mark.parametrize("peaks", [1, 3, 12])
def test_an_extreme_needs_one_pass_without_summaries(sh, peaks):
    values = np.random.default_rng(4).random((2, 16, 256, 256), "f4")
    values.flat[values.size - 1 - 90001 * np.arange(peaks) * 2] = 2
    np.save(sh.folder / "T.npy", values)
    assert indices(sh, "T.npy --where max -n all") == list(map(text, np.argwhere(values == 2)))
    # A shell counts what its children have read.
    counts = sh.run("sh -c 'muster array find T.npy --where max -n all >/dev/null; cat /proc/$$/io'").stdout.split()
    assert peaks > 8 or values.nbytes < int(counts[counts.index("rchar:") + 1]) < 1.3 * values.nbytes


def write_ocean(sh):
    sst = np.random.default_rng(3).random((3, 6, 8), "f4")
    salt = sst + 30
    sst[2, 1, 1] = salt[1, 4, 6] = sst[1, 5, 7] = np.nan
    write(sh.folder / "whole.nc", {
        "time": ("time", [0.0, 31, 59], dict(units="days since 1990-01-01")), "lat": ("lat", np.arange(6.0) * 10),
        "lon": ("lon", np.arange(8.0) * 45, dict(units="degrees_east")), "label": ("lat", np.full(6, b"a")),
        "sst": ("time lat lon", sst), "salt": ("time lat lon", salt)}, ["time"])
    sh("muster array split whole.nc --grid 2,2 --as fms -o ocean.nc.%04r && muster array merge ocean.nc.* -o ocean.mar")
    return sst, salt


@pytest.mark.parametrize("inputs", ["ocean.nc.*", "ocean.mar"])
def test_tiles_with_coordinates(sh, inputs):
    sst, salt = write_ocean(sh)
    assert sh.rows(f"muster array find {inputs} --where nan --coords") == [dict(
        name="sst", step="1", index="5,7", value="nan", rank="3", file="ocean.nc.0003", lat="50", lon="315",
        time="1990-02-01T00:00:00")]
    columns = "--columns name,step,index,rank"
    assert find(sh, f"{inputs} --where nan -n 9 {columns}") == [
        ("sst", "1", "5,7", "3"), ("salt", "1", "4,6", "3"), ("sst", "2", "1,1", "0")]
    assert find(sh, f"{inputs} --where nan --time 1990-03 {columns}") == [("sst", "2", "1,1", "0")]
    assert find(sh, f"{inputs} -v 'sst[lon~300:50]' --where nan -n 9 {columns}") == [
        ("sst", "1", "5,7", "3"), ("sst", "2", "1,1", "0")]
    peaks = [(name, *np.unravel_index(np.nanargmax(own), own.shape)) for name, own in dict(sst=sst, salt=salt).items()]
    assert find(sh, f"{inputs} -v 's*t' --where max --columns name,step,index") == [
        (name, str(step), text(index)) for name, step, *index in peaks]
    assert "cannot be searched" in sh.fails(f"muster array find {inputs} -v label --where nan")


def test_an_extract_keeps_the_writers(sh):
    write_ocean(sh)
    for selection, index in [("sst[3:,5:]", "5,7"), ("sst[::-1,1::2]", "0,3"), ("sst[lon~300:50]", "5,0")]:
        sh(f"muster array extract ocean.mar -v '{selection}' -f -o part.mar")
        sh("cat part.mar | muster array merge - -f -o again.mar && muster check again.mar")
        assert find(sh, "again.mar --where nan --columns index,rank,file") == [(index, "3", "ocean.nc.0003")]


def test_following_a_merged_file_keeps_the_writers(sh):
    random = np.random.default_rng(6)
    values = random.random((3, 8, 9, 10), "f4")
    owners = write_dumps(sh, random, values, 0)
    sh("muster array merge d*.mar -o run.mar && muster array merge run.mar --follow -o a.mar")
    sh("cat run.mar | muster array merge - --follow -o b.mar && muster check a.mar b.mar")
    expected = [(str(rank), f"d{step}.{rank}.mar") for step in range(3) for rank in owners.flat]
    for name in "a.mar", "b.mar":
        assert find(sh, f"{name} --where '>=0' -n all --columns rank,file") == expected


def pack(sh, values, options):
    np.save(sh.folder / "piece.npy", values)
    sh(f"muster array pack piece.npy --name T {options}")


@pytest.mark.parametrize("rule, expected", [("first", [("2", "9", "0"), ("4", "8", "1")]),
                                            ("last", [("3", "7", "1"), ("4", "8", "1")])])
def test_the_input_whose_value_counts_is_named(sh, rule, expected):
    pack(sh, [0.0, 0, 9, 0], "--shape 8 --offset 0 --rank 0 -o a.mar")
    pack(sh, [0.0, 7, 8, 0], "--shape 8 --offset 2 --rank 1 -o b.mar")
    assert "disagree" in sh.fails("muster array find a.mar b.mar --partial --where '>5'")
    assert "missing 2 of 8" in sh.fails(f"muster array find a.mar b.mar --overlap {rule} --where '>5'")
    sh(f"muster array merge a.mar b.mar --overlap {rule} --fill=-1 -o run.mar")
    for inputs in (f"a.mar b.mar --overlap {rule} --fill=-1", "run.mar"):
        assert find(sh, f"{inputs} --where '>5' -n 9 --columns index,value,rank") == expected
        assert find(sh, f"{inputs} --where max --columns index,value,rank") == [max(expected, key=lambda row: row[1])]
        assert find(sh, f"{inputs} --where min --columns index,value,rank") == [("6", "-1", "")]
    assert indices(sh, f"a.mar b.mar --overlap {rule} --partial --where nan") == []


def test_a_decomposition_is_stored_once(sh):
    values = np.zeros((50, 16, 16), "f4")
    values[40, 9, 3] = np.nan
    write(sh.folder / "whole.nc", {name: ("time y x", values) for name in "abc"}, ["time"])
    sh("muster array split whole.nc --grid 4,4 -o part.%r.mar && muster array merge part.*.mar -o run.mar")
    content = bytearray((sh.folder / "run.mar").read_bytes())
    origins, = frames(content, ORIGINS)
    assert find(sh, "run.mar --where nan") == [("a", "40", "9,3", "nan", "8", "part.8.mar")]
    sh("head -c -100 run.mar >cut.mar; muster recover cut.mar -o saved.mar", status=None)
    assert find(sh, "saved.mar --where nan --columns rank,file") == [("8", "part.8.mar")]
    content[origins.start] ^= 1
    (sh.folder / "run.mar").write_bytes(content)
    assert "damaged" in sh.fails("muster array find run.mar --where nan")
    sh("muster recover run.mar -o lost.mar", status=1)
    assert find(sh, "lost.mar --where nan --columns step,index,rank") == [("40", "9,3", "")]


@pytest.mark.parametrize("where, odd", [("nan", np.nan), ("inf", np.inf), ("max", 9), ("min", -9), (">8", 9)])
def test_only_tiles_that_can_match_are_read(sh, where, odd):
    values = np.random.default_rng(4).random((64, 64, 64), "f4")
    values[40, 3, 50] = odd
    pack(sh, values, "-o T.mar")
    content = bytearray((sh.folder / "T.mar").read_bytes())
    tiles = frames(content, TILE)
    assert len(tiles) == 8
    for tile in tiles[:5] + tiles[6:]:
        content[tile.stop - 1] ^= 1
    (sh.folder / "T.mar").write_bytes(content)
    assert indices(sh, f"T.mar --where '{where}' -n 9") == ["40,3,50"]
    assert "damaged" in sh.fails("muster array find T.mar --where '>0.5'")


def test_what_lies_beyond_the_answer_does_not_matter(sh):
    pack(sh, [1, np.nan], "--step 1 -o a.mar")
    pack(sh, [np.nan], "--step 2 --shape 2 --offset 0 -o b.mar")
    assert find(sh, "a.mar b.mar --where nan --columns step,index") == [("1", "1")]
    assert "missing 1 of 2" in sh.fails("muster array find a.mar b.mar --where nan -n 2")


@pytest.mark.parametrize("name", ["T.mar", "T.npy"])
def test_more_matches_than_memory_holds(sh, name):
    values = np.random.default_rng(5).random((40, 70, 130), "f4")
    np.save(sh.folder / "T.npy", values)
    sh("muster array merge T.npy -o T.mar")
    found = sh.within_memory(f"muster array find {name} --where '>0.5' -n all --columns index --no-header")
    assert found.split() == list(map(text, np.argwhere(values > 0.5).tolist()))


def test_version_1_gives_the_same_answers(sh, data):
    values = np.zeros((2, 300, 200), "f4") + np.arange(200, dtype="f4")
    values[0, :3, :5], values[1, 290, 7], values[1, 10, 150], values[0, 280, 190] = FILL, np.nan, -np.inf, 5000
    sh("cp {} old.mar && muster array merge old.mar -o new.mar && muster check *.mar", data / "native/1/blown.mar")
    assert [(sh.folder / name).read_bytes()[10] for name in ("old.mar", "new.mar")] == [1, 2]
    for where, name in itertools.product(["nan", "inf", "min", "max", ">1e3", "missing"], ["old.mar", "new.mar"]):
        assert find(sh, f"{name} --where '{where}' -n 99 --columns step,index") == [
            (str(step), text(index)) for step, *index in np.argwhere(meets(values, where, values == FILL))]
    assert "nans" not in sh.rows("muster array ls old.mar")[0]
    for line in ("old.mar --ranges all", "new.mar"):
        row = sh.rows(f"muster array ls {line}")[0]
        assert (row["nans"], row["infinities"]) == ("1", "1")
    assert not {"nans", "infinities"} & sh.rows("muster array ls new.mar --step 0")[0].keys()


def test_check_verifies_the_counts(sh):
    pack(sh, np.array([np.nan, 1, np.nan, np.inf, np.nan], "f4"), "--level 0 -o T.mar")
    content = bytearray((sh.folder / "T.mar").read_bytes())
    summary = np.array([1, np.inf], "f4").tobytes()
    assert content.count(summary + b"\3\1\0") == 2
    payloads = frames(content, SMALL_TILE) + frames(content, mtr_reader.INDEX_PAGE)
    content = content.replace(summary + b"\3\1\0", summary + b"\0\1\0")
    for payload in payloads:
        at = payload.start - 48
        struct.pack_into("<Q", content, at + 32, mtr_reader.checksum(bytes(content[payload])))
        struct.pack_into("<I", content, at + 44, mtr_reader.checksum(bytes(content[at:at + 44])) % 2**32)
    (sh.folder / "T.mar").write_bytes(content)
    assert "stored counts" in sh.run("muster check T.mar", status=1).stderr


def write_run(path, days, values, since="1990-01-01", **others):
    write(path, {"time": ("time", np.array(days, "f8"), dict(units=f"days since {since}")),
                 "T": ("time y x", values, dict(_FillValue=values.dtype.type(FILL))), **others}, ["time"])


@pytest.mark.parametrize("types", [("f4", "f4"), ("f8", "f8"), ("f4", "f8"), ("i4", "i4")])
def test_diff_shows_how_two_runs_part(sh, types):
    random = np.random.default_rng(6)
    start = random.normal(5000, 300, (4, 210, 170))
    a = start.astype(types[0])
    b = (a + random.normal(0, 1, a.shape) * np.array([0, 0, 1, 9])[:, None, None]).astype(types[1])
    a[:, :9], b[:, :9] = FILL, FILL
    write_run(sh.folder / "a.nc", [0, 1, 2, 3], a)
    write_run(sh.folder / "b.nc", [1, 2, 3], b[1:])
    write_run(sh.folder / "c.nc", [1, 2, 3, 4], b, since="1989-12-31")
    errors = np.abs(a[:, 9:].astype("f8") - b[:, 9:])
    for other, options, steps in [("c.nc", "--atol 0", range(4)), ("b.nc", "--atol 2 --rtol 1e-4", range(1, 4))]:
        rows = sh.rows(f"muster array diff a.nc {other} -v T --each-step {options}", status=1)
        allowed = 2 + 1e-4 * np.abs(b[:, 9:].astype("f8")) if "rtol" in options else 0
        assert [(row["name"], row["step"], row["time"][:10], int(row["cells"])) for row in rows] == [
            ("T", str(step), f"1990-01-0{step + 1}", (errors > allowed)[step].sum()) for step in steps]
        assert [float(row["largest"]) for row in rows] == [errors[step].max() for step in steps]
        assert [float(row["rms"]) for row in rows] == pytest.approx(
            [np.sqrt(np.mean(errors[step] ** 2)) for step in steps], rel=1e-12, abs=0)
    assert len(sh.rows("muster array diff a.nc c.nc --each-step --atol 99")) == 8
    assert "1990-01-01" in sh.run("muster array diff a.nc b.nc --each-step --atol 99", status=1).stderr


def test_diff_of_each_step_with_cells_that_are_no_numbers(sh):
    a = np.array([[[np.nan, 1, 2]], [[0, 1, 2]], [[FILL, 1, 2]], [[np.inf, 0, 2]], [[FILL] * 3]], "f4")
    b = np.array([[[np.nan, 1, 2]], [[np.nan, 4, 6]], [[0, 1, 2]], [[np.inf, -0.0, 2]], [[FILL] * 3]], "f4")
    write_run(sh.folder / "a.nc", range(5), a, x=("x", [1, 2, 3.0]))
    write_run(sh.folder / "b.nc", range(5), b)
    result = sh.run("muster array diff a.nc b.nc --exclude time --each-step --to jsonl", status=1)
    assert [(row["cells"], float(row["largest"]), row["rms"]) for row in map(json.loads, result.stdout.splitlines())
            ] == [(0, 0, 0), (3, np.inf, pytest.approx(12.5 ** 0.5)), (1, np.inf, 0), (1, 0, 0), (0, 0, None)]
    assert "'x' is only in A" in result.stderr
    np.save(sh.folder / "b.npy", b)
    rows = sh.rows("muster array diff b.npy a.nc -v T --each-step", status=1)
    assert [(row["time"][9], row["cells"]) for row in rows] == list(zip("12345", "03110"))


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_errors_whose_squares_are_no_doubles(sh, scale):
    np.save(sh.folder / "a.npy", [3 * scale, 4 * scale])
    np.save(sh.folder / "b.npy", [0.0, 0])
    row, = sh.rows("muster array diff a.npy b.npy --each-step", status=1)
    assert float(row["rms"]) == pytest.approx(12.5 ** 0.5 * scale, rel=1e-12, abs=0)


def test_hdf5_pieces_name_their_files(sh):
    for rank in range(2):
        with h5py.File(sh.folder / f"p{rank}.h5", "w") as file:
            file["T"] = [1.0, np.nan if rank else 2]
    assert find(sh, "p?.h5 --grid 2 --where nan --columns index,rank,file") == [("3", "1", "p1.h5")]
