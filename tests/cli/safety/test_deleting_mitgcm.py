"""--remove-inputs deletes MITgcm's files only if the output has all that their .meta files say."""

import json

import numpy as np
import pytest
from samples import assert_same
from test_array_mitgcm import edit, extract, variables, write

CELLS = np.arange(8, dtype="f4").reshape(1, 2, 4)


def write_tiles(sh, stem, more):
    for column in range(2):
        write(sh.folder, f"{stem}.00{column + 1}.001", CELLS[..., 2 * column:2 * column + 2], (2, 4), (0, 2 * column),
              more)


@pytest.mark.parametrize("output", ["out.mar", "out.h5"])
def test_a_run_of_the_model_is_deleted(sh, data, output):
    sh("cp {}/*/*.{meta,data} .", data / "mitgcm")
    sh(f"muster array merge *.meta -o {output} --remove-inputs")
    assert sh("ls -A") == output + "\n"
    for file in (data / "mitgcm/expected").glob("*.npy"):
        assert_same(extract(sh, f"{output} -v {file.stem}"), np.load(file))


def test_the_header_values_are_carried_as_they_are(sh):
    for step, number in [(10, 72), (20, 144)]:
        write_tiles(sh, f"T.{step:010}", f"simulation = {{ 'gyre' }}; timeStepNumber = [ {number} ];\n"
                    f"timeInterval = [ {number}.5 ]; timeStepDate = [ 'day {step}' ];\n"
                    "missingValue = [ 1.23456789E+20 ];\n /* in degrees */\n")
    sh("muster array merge *.meta -o out.mar --remove-inputs")
    assert sh("ls -A") == "out.mar\n"
    assert json.loads(sh("muster array ls --json out.mar"))["attributes"] == {"simulation": "gyre"}
    assert variables(sh, "out.mar")["T"]["attributes"] == {
        "timeStepNumber": [72, 144], "iteration": [10, 20], "timeInterval": [72.5, 144.5],
        "timeStepDate": ["day 10", "day 20"], "comment": "in degrees", "missingValue": 1.23456789e20}


def test_an_iteration_is_kept_when_its_step_gets_another_number(sh):
    write(sh.folder, "run7.0000000072", CELLS, more="timeStepNumber = [ 72 ];")
    found = variables(sh, "*.meta --step-from 'run%s.*'")["run7"]
    assert (found["steps"], found["attributes"]) == ([7], {"timeStepNumber": [72]})


@pytest.mark.parametrize("old, new, cause", [
    (" nrecords", " gridName = [ 'llc90' ];\n nrecords", "the entry 'gridName'"),
    (" nrecords", " format = [ 'float64' ];\n nrecords", "the entry 'format'"),
    ("day 1", "day 2", "timeStepDate differs"), ("/* a", "/* b", "comment"),
    ("missingValue = [ -9 ];", "", "missingValue"),
    ("'gyre'", "'gyre 2'", "'simulation'"), ("'gyre'", "'gy' 're'", "'simulation'")])
def test_what_is_not_carried_is_named_and_keeps_the_files(sh, old, new, cause):
    write_tiles(sh, "T.0000000001", "simulation = { 'gyre' }; timeStepDate = [ 'day 1' ];\n"
                "missingValue = [ -9 ]; /* a */")
    edit(sh.folder / "T.0000000001.002.001.meta", old, new)
    assert cause in sh.run("muster array merge *.meta -o plain.mar").stderr
    assert cause in sh.run("muster array merge *.meta -o out.mar --remove-inputs", status=1).stderr
    assert len(list(sh.folder.glob("T.*"))) == 4


@pytest.mark.parametrize("option", ["--fill 0", "--partial"])
def test_a_blank_tile_may_be_a_lost_one(sh, option):
    write_tiles(sh, "T", "")
    sh("rm T.001.001.*")
    assert "[0:2, 0:2]" in sh.run(f"muster array merge *.meta {option} -o out.mar --remove-inputs", status=1).stderr
    assert len(list(sh.folder.glob("T.*"))) == 2


@pytest.mark.parametrize("tile, status", [("001.001", 0), ("002.001", 1)])
def test_a_later_tile_that_claims_to_be_the_whole_is_in_doubt(sh, tile, status):
    write(sh.folder, f"T.{tile}", CELLS)
    result = sh.run("muster array merge *.meta -o out.mar --remove-inputs", status=status)
    assert ("one of several tiles" in result.stderr) == (sh.folder / f"T.{tile}.data").exists() == bool(status)
