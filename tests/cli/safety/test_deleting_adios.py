"""--remove-inputs deletes an ADIOS set only if the output has all that ADIOS2 shows of it."""

import json

import numpy as np
import pytest
from samples import assert_same
from test_array_adios import pytestmark  # noqa: F401


def remove(sh, source, output="out.mar", options=""):
    """Merges a copy of the set, and returns the messages if that is kept, or else None."""
    sh("mkdir -p in && cp -r {}* in && chmod -R u+w in", source)
    before = sh("find in -type f | sort")
    result = sh.run(f"muster array merge in/{source.name} -o {output} --remove-inputs {options}", status=None)
    assert (result.returncode, sh("find in -type f | sort")) in [(0, ""), (1, before)], result.stderr
    return result.stderr if result.returncode else None


def attributes_at(listing, step):
    """By their names in ADIOS, each as a list."""
    flat = listing["attributes"] | {f"{variable['name']}/{name}": value for variable in listing["variables"]
                                    for name, value in variable["attributes"].items()}
    flat = {name: np.atleast_1d(value).tolist() for name, value in flat.items()}
    found = {}
    for name in (name for name in flat if "muster_" not in name):
        owner, slash, leaf = name.rpartition("/")
        values, since, counts = (flat.get(f"{owner}{slash}muster_{kind}_{leaf}")
                                 for kind in ("values", "since", "counts"))
        if values is None:
            found[name] = flat[name]
        elif step >= since[0]:
            found[name] = np.split(values, np.cumsum(counts))[np.searchsorted(since, step, "right") - 1].tolist()
    return found


@pytest.mark.parametrize("version", [4, 5])
@pytest.mark.parametrize("output", ["out.mar", "out.zarr"])
def test_every_value_of_a_changing_attribute_is_carried(sh, data, version, output):
    assert remove(sh, data / f"adios/changing-bp{version}.bp", output) is None
    expected = [{} for _ in range(5)]
    for line in (data / "adios/changing.tsv").read_text().splitlines():
        step, name, value = line.split("\t")
        expected[int(step)][name] = json.loads(f"[{value.strip('{}')}]")
    listing = json.loads(sh(f"muster array ls --json {output}"))
    assert [attributes_at(listing, step) for step in range(5)] == expected
    assert listing["attributes"]["time"] == 4.125 and "muster_values_title" not in listing["attributes"]


def test_bp3_stores_only_the_first_value(sh, data):
    assert remove(sh, data / "adios/changing-bp3.bp") is None
    assert json.loads(sh("muster array ls --json out.mar"))["attributes"] == {
        "title": "the same", "time": 0.125, "run/phases": ["spin-up", "xx"]}


@pytest.mark.parametrize("path, cause", [
    ("struct-bp5.bp", "'my_pairs' is of a type that muster lacks"), ("retyped-bp5.bp", "'U' changes its type"),
    ("nul-bp4.bp", "a NUL in a string of 'word'"), ("nul-bp4.bp", "a NUL in the attribute 'note'"),
    ("adios2-bp4/run.bp", "no rank wrote some cells of 'holed'"),
    ("adios2-bp5/run.bp", "no rank wrote some cells of 'holed'")])
def test_what_is_not_carried_is_named_and_keeps_the_set(sh, data, path, cause):
    messages = remove(sh, data / "adios" / path)
    assert cause in messages and "does not show" not in messages
    assert cause in sh.run("muster array merge {} -o plain.mar", data / "adios" / path).stderr


@pytest.mark.parametrize("version, stray", [(3, "changing-bp3.bp.dir/changing-bp3.bp.1"), (4, "changing-bp4.bp/data.1"),
                                            (5, "changing-bp5.bp/data.1"), (5, "changing-bp5.bp/notes.txt")])
def test_so_does_a_file_that_is_no_part_of_it(sh, data, version, stray):
    sh(f"mkdir -p in/$(dirname {stray}) && echo mine > in/{stray}")
    assert f"'{stray.split('/')[1]}' is no part of the set" in remove(sh, data / f"adios/changing-bp{version}.bp")


@pytest.mark.parametrize("version, flag", [(4, 38), (5, 39)])
def test_and_an_unfinished_step(sh, data, version, flag):
    sh("cp -r {} run.bp && truncate -s -10 run.bp/md.idx", data / f"adios/changing-bp{version}.bp")
    sh(f"printf '\\1' | dd of=run.bp/md.idx bs=1 seek={flag} conv=notrunc")
    assert "is unfinished" in remove(sh, sh.folder / "run.bp", options="--salvage")
    listing = json.loads(sh("muster array ls --json out.mar"))
    assert listing["steps"] == listing["attributes"]["muster_since_time"] == [0, 1, 2, 3]


@pytest.mark.parametrize("path", ["made/adios1-bp3-c/run.bp", "made/adios1-bp3-posix/run.bp",
                                  "made/adios1-bp3-fortran/run.bp", "public/adios2-bp3-heat/heat.bp",
                                  "public/adios2-bp4-heat/heat.bp"])
def test_ordinary_sets_are_deleted(sh, corpus, path):
    assert remove(sh, corpus / path) is None
    files = list((corpus / path).parent.glob("expected/*.npy"))
    assert files
    for name, expected in ((file.stem.replace("__", "/"), np.load(file)) for file in files):
        if expected.dtype.kind == "U":
            assert [row["value"] for row in sh.rows(f"muster array cat out.mar -v {name}")] == list(expected)
        else:
            sh(f"muster array extract out.mar -v {name} -fo out.npy")
            assert_same(np.load(sh.folder / "out.npy"), expected)
