"""ADIOS sets: BP3, BP4 and BP5."""

import json
import os
import pathlib
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest
from conftest import BIN
from processes import reader_of

READER = BIN.parent / "lib/muster/read-adios"
pytestmark = pytest.mark.skipif(not READER.exists() and not shutil.which("micromamba"),
                                reason="there is neither ADIOS2 nor a way to install it")
EXPECTED = {"adios2-bp5": "adios2-bp5", "adios2-bp4": "adios2-bp5", "adios1-bp3-c": "adios1-bp3-c",
            "adios1-bp3-posix": "adios1-bp3-c", "adios1-bp3-fortran": "adios1-bp3-fortran"}
ODD = ["odd-bp3-F.bp", "odd-bp4-C.bp", "odd-bp5-C.bp", "odd-bp5-F.bp"]


@pytest.fixture
def take(sh, data):
    """Copies a case into the test's folder, and returns its expected arrays."""
    def copy(case):
        sh(f"cp -r {{}}/{case}{'*' if case in ODD else '/run.bp*'} .", data / "adios")
        return {path.stem: np.load(path) for path in (data / "adios").glob(f"{EXPECTED.get(case)}/expected/*")}
    return copy


def extract(sh, arguments, status=0):
    sh.run(f"muster array extract {arguments} -f -o out.npy", status=status)
    return np.load(sh.folder / "out.npy")


def same(a, b):
    return (a.dtype, a.shape, a.tobytes()) == (b.dtype, b.shape, b.tobytes())


def patch(path, offset, value):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(value)


def check_case(sh, path, expected):
    sh(f"muster array merge {path} -o all.mar")
    files = sorted(expected.glob("*.npy"))
    assert files
    for file in files:
        name, _, step = file.stem.replace("__", "/").partition(".step")
        array = np.load(file)
        for inputs in [path, "all.mar"]:
            chosen = f"{inputs} -v {name}" + (f" --step {step}" if step else "")
            if array.dtype.kind == "U":
                assert [row["value"] for row in sh.rows(f"muster array cat {chosen}")] == list(array)
            else:
                assert same(extract(sh, chosen), array), chosen


@pytest.mark.parametrize("case", EXPECTED)
def test_a_set_gives_its_arrays_directly_and_through_mar(sh, data, case):
    check_case(sh, data / "adios" / case / "run.bp", data / "adios" / EXPECTED[case] / "expected")


@pytest.mark.parametrize("case", ["adios2-bp3-heat", "adios2-bp4-heat"])
def test_sets_of_older_releases_do_too(sh, corpus, case):
    check_case(sh, corpus / "public" / case / "heat.bp", corpus / "public" / case / "expected")


@pytest.mark.parametrize("case", ["adios2-bp5", "adios2-bp4"])
def test_steps_attributes_writers_and_regions(sh, take, case):
    expected = take(case)
    listing = json.loads(sh("muster array ls --json run.bp"))
    found = {variable["name"]: variable for variable in listing["variables"]}
    assert listing["attributes"] == dict(axes=list("zyx"), spacing=[0.5, 0.25, 0.125], title="corpus run", writers=6)
    assert found["fields/T"]["attributes"] == {"units": "K"} and found["fields/T"]["chunks"] == 36
    assert found["p"]["steps"] == [0, 2] and found["particles"]["local"]
    for name in ["particles", "rank_cells", "id"]:
        chunks = sh.rows(f"muster array ls --chunks run.bp -v {name} --step 2")
        assert sorted(row["rank"] for row in chunks) == list("012345")
    for inputs in ["run.bp/", "run.bp/*", "run.bp/data.1", "."]:
        region = extract(sh, f"{inputs} -v 'T[1:4, 12:2:-3, 5:20]' --step 2")
        assert same(region, expected["fields__T"][2, 1:4, 12:2:-3, 5:20])


@pytest.mark.parametrize("case", ["adios1-bp3-c", "adios1-bp3-posix"])
def test_a_scalar_that_differs_has_a_value_for_each_rank(sh, take, case):
    take(case)
    rows = sh.rows("muster array cat run.bp* -v rank --step 2")
    assert [(row["rank"], row["value"]) for row in rows] == [(n, n) for n in "012345"]


def test_uncovered_cells_are_zero_unless_the_options_say_otherwise(sh, take):
    holed = take("adios2-bp5")["holed"]
    assert "[9:14, 4:15]; filled with 0" in sh.run("muster array merge run.bp -o all.mar").stderr
    assert same(extract(sh, "run.bp -v holed --fill -2"), np.where(holed == 0, np.int16(-2), holed))
    sh("muster array merge run.bp --partial -o holes.mar")
    assert json.loads(sh("muster array ls --json holes.mar -v holed"))["variables"][0]["coverage"] == 1 - 55 / 308
    sh("cp -r run.bp next.bp")
    assert "is missing 55 of 308 cells" in sh.fails("muster array merge run.bp next.bp -o two.mar")
    assert same(extract(sh, "run.bp next.bp --concat -v holed"), np.concatenate([holed, holed]))


@pytest.mark.parametrize("case", ODD)
@pytest.mark.parametrize("through_mar", [False, True])
def test_what_is_unusual_in_a_set(sh, take, case, through_mar):
    take(case)
    if through_mar:
        sh(f"muster array merge {case} --exclude clash -o all.mar")
        case = "all.mar"

    def cells(name, step=2):
        return [(row.get("rank"), row["value"]) for row in sh.rows(f"muster array cat {case} -v {name} --step {step}")]

    for step, width in [(1, 2), (2, 3), (3, 3)]:
        assert same(extract(sh, f"{case} -v late --step {step}"), 100 * step + np.arange(5.0 * width).reshape(5, -1))
    packed = np.stack([1000 * step + np.arange(400, dtype="f4").reshape(10, 40) for step in [1, 3]])
    assert same(extract(sh, f"{case} -v packed"), packed)
    assert same(extract(sh, f"{case} -v 'packed[3:8, ::7]'"), packed[:, 3:8, ::7])
    assert same(extract(sh, f"{case} -v ghosts --step 2"), np.arange(11, dtype="i4"))
    assert same(extract(sh, f"{case} -v 'a.*' --step 2"), np.array([0, -1, 1, -1, 2, -1, 3, -1, 4, -1], "f4"))
    for step in [1, 3]:
        assert cells("cloud", step) == [(str(rank), str(1000 * step + first + i)) for rank, first in
                                        [(0, 0), (2, 200), (2, 250), (3, 300)] for i in range(3 * rank + 3)]
        assert cells("packed_cloud", step) == [(str(rank), str(1000 * step + 100 * rank + i))
                                               for rank in range(5) for i in range(30 + rank)]
    assert cells("who") == [("1", "7"), ("3", "21")]
    assert cells("host") == [("1", "node5"), ("3", "node15")]
    assert [value for _, value in cells("names")] == ["n" * n for n in range(1, 6)]
    assert [value for _, value in cells("some") if value != "0"] == ["11", "33"]
    assert [value for _, value in cells("wide")] == [f"{rank}.5" for rank in range(5)]
    listing = json.loads(sh(f"muster array ls --json {case} --exclude clash"))
    assert listing["attributes"] == {"nobody/units": "m"}


@pytest.mark.parametrize("case", ["joined-bp4.bp", "joined-bp5.bp"])
def test_a_joined_array_is_as_long_as_its_blocks(sh, data, case):
    for step, rows in enumerate([2, 4]):
        expected = np.arange(2 * rows, dtype="i4").reshape(rows, 2)
        assert same(extract(sh, f"{data / 'adios' / case} -v J --step {step}"), expected)


def test_flattened_steps_are_one(sh, data):
    assert same(extract(sh, f"{data / 'adios/flattened.bp'} -v F"), np.array([[[1, 2], [3, 4]]], "i4"))


@pytest.mark.parametrize("case", ODD)
def test_blocks_that_disagree_are_an_error_unless_one_is_chosen(sh, take, case):
    take(case)
    assert "disagree on 'clash'" in sh.fails(f"muster array merge {case} -o all.mar")
    assert list(extract(sh, f"{case} -v clash --step 2 --overlap first")[:5]) == [0, 1, 2, 11, 12]
    assert list(extract(sh, f"{case} -v clash --step 2 --overlap last")[:5]) == [0, 1, 10, 11, 20]


@pytest.mark.parametrize("case", ["adios2-bp5", "adios2-bp4", "adios1-bp3-posix"])
def test_a_set_that_is_larger_than_memory_is_listed_by_its_writers_figures_only_for_integers(sh, take, case):
    expected = take(case)
    for path in [*sh.folder.glob("run.bp/data.0"), *sh.folder.glob("run.bp.dir/*.0")]:
        footer = path.read_bytes()[-28:]
        patch(path, 1 << 25, footer)
    result = sh.run("muster array ls --json run.bp -v id --memory 16M")
    found = json.loads(result.stdout)["variables"][0]
    assert (found["min"], found["max"]) == (expected["id"].min(), expected["id"].max())
    assert "its writer recorded" in result.stderr

    # The writer's greatest value is now false, as a NaN beside it could have made it.
    cells = expected["fields__T"]
    for path in [*sh.folder.glob("run.bp/data.*"), *sh.folder.glob("run.bp.dir/*")]:
        path.write_bytes(path.read_bytes().replace(cells.flat[1:3].tobytes(), np.float64([np.nan, 1e30]).tobytes()))
    found = json.loads(sh("muster array ls --json run.bp -v T --memory 16M"))["variables"][0]
    assert found["max"] == 1e30
    assert sh.rows("muster array ls run.bp -v T --memory 16M")[0]["max"] == ""


@pytest.mark.parametrize("case, part", [
    *[("adios2-bp5", f"run.bp/{name}") for name in ["data.0", "data.2", "md.0", "mmd.0", "md.idx"]],
    *[("adios2-bp4", f"run.bp/{name}") for name in ["data.1", "md.0", "md.idx"]],
    ("adios1-bp3-posix", "run.bp.dir/run.bp.3"), ("adios1-bp3-posix", "run.bp"), ("adios1-bp3-c", "run.bp"),
    ("odd-bp5-C.bp", "odd-bp5-C.bp/data.1"), ("odd-bp3-F.bp", "odd-bp3-F.bp.dir/odd-bp3-F.bp.1")])
def test_a_cut_or_missing_file_is_named_even_if_it_is_not_needed(sh, take, case, part):
    take(case)
    command = f"muster array cat {case} -v who" if case in ODD else "muster array cat run.bp -v time --step 0"
    size = (sh.folder / part).stat().st_size
    for length in [size - 1, size - 64, size // 2, 64]:
        os.truncate(sh.folder / part, length)
        assert f"{part}: truncated" in sh.fails(command), length
    for change in ["truncate -s 0", "rm"]:
        sh(f"{change} {part}")
        assert f"{part}: " in sh.fails(command)


@pytest.mark.parametrize("case, flag", [("adios2-bp5", 39), ("adios2-bp4", 38)])
def test_the_complete_steps_of_a_killed_writer_can_be_salvaged(sh, take, case, flag):
    expected = take(case)["fields__T"]
    patch(sh.folder / "run.bp/md.idx", flag, b"\1")
    assert "run.bp: is unfinished" in sh.fails("muster array merge run.bp -o all.mar")
    assert same(extract(sh, "run.bp -v T --salvage", status=1), expected)
    sh("truncate -s -10 run.bp/md.idx")
    assert same(extract(sh, "run.bp -v T --salvage", status=1), expected[:2])


@pytest.mark.parametrize("case", ["adios2-bp5", "adios2-bp4"])
def test_so_can_those_before_a_cut(sh, take, case):
    expected = take(case)["fields__T"]
    sh("truncate -s -500 run.bp/data.1")
    assert same(extract(sh, "run.bp -v T --salvage", status=1), expected[:2])


def test_metadata_that_the_budget_cannot_hold_is_refused(sh, take):
    take("adios2-bp5")
    with open(sh.folder / "run.bp/mmd.0", "ab") as formats:
        formats.write(np.uint64([4, 40 << 20]).tobytes() + b"name")
        formats.truncate(formats.tell() + (40 << 20))
    assert "give --memory 161M" in sh.fails("muster array ls run.bp --memory 64M")


def test_a_renamed_or_piped_bp3_file_gets_a_message_with_the_cause(sh, take):
    take("adios1-bp3-posix")
    sh("cp run.bp other.bp; cp run.bp run.out")
    assert "other.bp.dir/other.bp.0: is missing" in sh.fails("muster array ls other.bp")
    assert "name ends in .bp" in sh.fails("muster array ls run.out")
    assert "name ends in .bp" in sh.fails("cat run.bp | muster array ls -")


def test_a_missing_operator_is_one_plain_line(sh, take):
    take("odd-bp5-C.bp")
    path = sh.folder / "odd-bp5-C.bp/data.0"
    stored = path.read_bytes()
    # The operator's number begins each block: 1 is bzip2, and 3 is MGARD.
    patch(path, stored.rindex(b"\1\1\0\0", 0, stored.index(b"BZh")), b"\3")
    message = sh.fails("muster array merge odd-bp5-C.bp -v packed -o out.mar")
    assert "odd-bp5-C.bp: ADIOS2 cannot read 'packed' at step 1" in message and "this ADIOS2 lacks" in message
    assert "mgard" in message.lower() and "1b" not in message and "\x1b" not in message and message.count("\n") == 2
    assert extract(sh, "odd-bp5-C.bp -v late --step 1")[0, 0] == 100


@pytest.mark.parametrize("case, part", [("adios2-bp5", "md.0"), ("adios2-bp5", "mmd.0"), ("adios2-bp4", "md.0")])
def test_garbled_metadata_never_takes_muster_down(sh, take, case, part):
    take(case)
    path = sh.folder / "run.bp" / part
    stored = path.read_bytes()
    random = np.random.default_rng(5)
    errors = 0
    for offset in random.integers(len(stored) - 64, size=8):
        path.write_bytes(stored[:offset] + random.bytes(64) + stored[offset + 64:])
        result = sh.run("muster array merge -q run.bp -f -o all.mar", status=None)
        assert result.returncode == 0 or (result.returncode == 2 and "run.bp" in result.stderr), result.stderr
        errors += result.returncode == 2
    assert errors > 0


def is_alive(process):
    try:
        return pathlib.Path(f"/proc/{process}/stat").read_text().split()[2] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.fixture
def stalled(sh, take):
    """muster and its reader, before the first value is read: its output is a FIFO that nobody has opened."""
    take("adios2-bp5")
    os.mkfifo(sh.folder / "out")
    sh.expect_a_crash()
    with subprocess.Popen([BIN / "muster", *"array merge run.bp -v T -j 1 -o out".split()], cwd=sh.folder,
                          env=sh.env, stderr=subprocess.PIPE, encoding="utf-8") as muster:
        yield muster, reader_of(muster)
        muster.kill()


def test_the_reader_dies_with_muster(stalled):
    muster, reader = stalled
    muster.kill()
    for _ in range(3000):
        if is_alive(reader):
            time.sleep(0.01)
    assert not is_alive(reader)


@pytest.mark.parametrize("number, cause", [(signal.SIGSEGV, "crashed"), (signal.SIGKILL, "killed by signal 9"),
                                           (signal.SIGVTALRM, "caught in a loop")])
def test_the_readers_death_is_an_error_that_names_the_set(sh, stalled, number, cause):
    muster, reader = stalled
    os.kill(reader, number)
    output = os.open(sh.folder / "out", os.O_RDWR)
    message = muster.communicate(timeout=60)[1]
    os.close(output)
    assert muster.returncode == 2 and "run.bp: " in message and cause in message


def test_the_program_itself_loads_nothing_of_adios(sh):
    loaded = sh.run("LD_DEBUG=files muster --version").stderr
    assert "libmuster" in loaded and "adios2" not in loaded.replace(str(BIN.parent), "")
