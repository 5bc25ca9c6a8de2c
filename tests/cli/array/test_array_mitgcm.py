"""MITgcm's .meta and .data files."""

import json

import numpy as np
import pytest


@pytest.fixture
def run(sh, data):
    sh("mkdir run && cp {}/*/*.{meta,data} run", data / "mitgcm")
    return sh.folder / "run"


def extract(sh, arguments):
    sh(f"muster array extract {arguments} -f -o out.npy")
    return np.load(sh.folder / "out.npy")


def same(a, b):
    return (a.dtype, a.shape, a.tobytes()) == (b.dtype, b.shape, b.tobytes())


def variables(sh, inputs):
    return {v["name"]: v for v in json.loads(sh(f"muster array ls --json {inputs}"))["variables"]}


def write(folder, name, records, whole=None, origin=(0, 0), more=""):
    """`records` has the axes record, y, x."""
    count, *shape = records.shape
    dims = [(n, o + 1, o + c) for n, o, c in zip(whole or shape, origin, shape)]
    (folder / f"{name}.meta").write_text(
        f" nDims = [ 2 ];\n dimList = [ {', '.join(str(n) for dim in dims[::-1] for n in dim)} ];\n"
        f" dataprec = [ '{records.dtype}' ];\n nrecords = [ {count} ];\n{more}")
    records.astype(records.dtype.newbyteorder(">")).tofile(folder / f"{name}.data")


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def test_a_run_gives_its_arrays_directly_and_through_mar(sh, run, data):
    sh("muster array merge run -o run.mar")
    expected = {path.stem: np.load(path) for path in (data / "mitgcm/expected").glob("*.npy")}
    assert len(expected) == 7 and set(variables(sh, "run")) == set(expected)
    for name, array in expected.items():
        for inputs in ["run", "run.mar"]:
            assert same(extract(sh, f"{inputs} -v {name}"), array), (name, inputs)
    for inputs in ["run/T.*", "run/T.*.data", "run/T.*.meta --expect 6"]:
        assert same(extract(sh, f"{inputs} -v 'T[z=1, x=5:16:2]' --step 3"), expected["T"][1, 1, :, 5:16:2])


def test_steps_fill_values_and_times_come_from_the_metadata(sh, run):
    found = variables(sh, "run")
    assert found["T"]["steps"] == [0, 3, 6] and found["T"]["axes"] == ["z", "y", "x"]
    assert found["Depth"]["constant"]
    assert found["ETAN"]["fill"] == -999
    assert found["ETAN"]["attributes"] == {"timeStepNumber": [3, 6], "timeInterval": [0, 1800, 1800, 3600]}
    assert found["pickup"]["axes"] == ["record", "y", "x"]
    assert found["pickup"]["attributes"]["fldList"][:2] == ["Uvel", "Vvel"]


def test_names_keep_their_dots_and_a_field_of_two_streams_gets_their_names(sh):
    cells = np.arange(12.0).reshape(2, 2, 3)
    write(sh.folder, "pickup.ckptA", cells, more="timeStepNumber = [ 72 ];")
    write(sh.folder, "v1.5.0000000010.001.001", cells[:1])
    write(sh.folder, "snap.0000000010", cells, more="nFlds = [ 2 ]; fldList = { 'THETA   ' 'SALT    ' };")
    write(sh.folder, "mean.0000000010", cells[1:], more="nFlds = [ 1 ]; fldList = { 'THETA   ' };")
    found = variables(sh, "*.meta")
    assert set(found) == {"pickup.ckptA", "v1.5", "snap/THETA", "SALT", "mean/THETA"}
    assert found["pickup.ckptA"]["attributes"] == {"timeStepNumber": [72]}
    assert same(extract(sh, "*.meta -v mean/THETA --step 10"), cells[1])
    assert same(extract(sh, "*.meta -v pickup.ckptA"), cells)


@pytest.mark.parametrize("old, new", [
    ("\n", "\r\n"), ("\n", " "), (" nDims", "\ufeff nDims"), ("E+02", "D+02"), ("dataprec", "format"),
    (" nDims", " simulation = { 'a = [1]; /* b' };\n /* it's a title */\n// old\n nDims"),
    (" nrecords", " map2glob = [ 0, 1 ];\n nrecords")])
def test_metadata_may_be_spelled_in_other_ways(sh, run, data, old, new):
    for path in run.glob("diag.*.meta"):
        edit(path, old, new)
    assert same(extract(sh, "run/diag.* -v PHIBOT"), np.load(data / "mitgcm/expected/PHIBOT.npy"))
    assert variables(sh, "run/diag.*")["PHIBOT"]["fill"] == -999


@pytest.mark.parametrize("old, new, cause", [
    (" nrecords", " map2glob = [ 1, 0 ];\n nrecords", "map2glob"),
    ("float32", "float16", "float16"),
    ("float32", "float64", "wrong size"),
    ("21,    8,   14", "21,    8,   22", "cells 8 to 22"),
    ("21,    8,   14", "21,    8", "'dimList' has 5 values"),
    ("21,    8,   14", "9223372036854775807, 8, 14", "there cannot be"),
    ("timeStepNumber = [          3", "timeStepNumber = [ 4", "another time"),
    ("'ETAN    ' 'ETANSQ  '", "'ETANSQ  ' 'ETAN    '", "another fldList"),
    ("'\n };", "", "not closed")])
def test_bad_metadata_is_an_error_that_names_its_tile(sh, run, old, new, cause):
    edit(run / "diag.0000000003.002.001.meta", old, new)
    message = sh.fails("muster array merge run -o out.mar")
    assert "diag.0000000003.002.001" in message and cause in message


@pytest.mark.parametrize("command, expected", [
    ("truncate -s -4 $T.data", "T.0000000003.002.001.data: has the wrong size"),
    ("truncate -s +4 $T.data", "T.0000000003.002.001.data: has the wrong size"),
    ("rm $T.data", "T.0000000003.002.001.data: is missing"),
    ("rm $T.*", "[0:3, 0:5, 7:14]")])
def test_a_bad_or_lost_tile_is_an_error_unless_accepted(sh, run, data, command, expected):
    sh(f"T=run/T.0000000003.002.001; {command}")
    assert expected in sh.fails("muster array merge run -o out.mar")
    sh.run("muster array extract run -v T --salvage --fill 7 -o out.npy", status=0 if "$T.*" in command else 1)
    whole = np.load(data / "mitgcm/expected/T.npy")
    whole[1, :, 0:5, 7:14] = 7
    assert same(np.load(sh.folder / "out.npy"), whole)


def test_there_may_be_more_tiles_than_descriptors(sh):
    whole = np.random.default_rng(1).random((1, 40, 60), dtype="f4")
    for j in range(20):
        for i in range(20):
            write(sh.folder, f"U.{i + 1:03}.{j + 1:03}", whole[:, 2 * j:2 * j + 2, 3 * i:3 * i + 3], (40, 60),
                  (2 * j, 3 * i))
    sh("ulimit -n 64; muster array merge U.* -o out.npy")
    assert same(np.load(sh.folder / "out.npy"), whole[0])


@pytest.mark.parametrize("inputs", ["run", "run/*", "run/pickup.0000000036", "run/*.meta"])
def test_data_without_an_extension(sh, inputs):
    (folder := sh.folder / "run").mkdir()
    write(folder, "pickup.0000000036", values := np.arange(6.).reshape(1, 2, 3))
    sh(f"mv run/*.data run/pickup.0000000036 && muster array merge {inputs} -o out.mar --remove-inputs")
    assert same(extract(sh, "out.mar"), values) and not list(sh.folder.glob("run/*"))


def test_a_file_that_only_shares_the_name_is_no_part(sh):
    write(sh.folder, "T", values := np.arange(6.).reshape(1, 2, 3))
    np.save(sh.folder / "other.npy", values)
    sh("echo notes | tee T > other.npy.meta; muster array merge T.meta -o out.mar --remove-inputs")
    assert same(extract(sh, "out.mar"), values[0]) and same(extract(sh, "other.npy"), values)
    assert (sh.folder / "T").exists()


def test_a_suffix_that_is_the_time(sh):
    for iteration in 10, 20:
        write(sh.folder, f"Eta.{iteration * 1200:010}", np.zeros((1, 2, 3)), more=f"timeStepNumber = [ {iteration} ];")
    found = variables(sh, "Eta*")["Eta"]
    assert (found["steps"], found["attributes"]["timeStepNumber"]) == ([12000, 24000], [10, 20])
