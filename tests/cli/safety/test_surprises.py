"""What a command line says is what happens, or else the user is told."""

import gzip
import json

import numpy as np
import pytest


@pytest.fixture
def logs(sh):
    sh("mkdir logs && make-halo mtr 4 20000 logs")


@pytest.mark.parametrize("preparation", ["", "trap '' PIPE;"])
def test_a_closed_pipe_is_quiet_and_no_success(sh, logs, preparation):
    assert sh.run(f"{preparation} muster trace cat logs | head -1", status=141).stderr == ""


def joined(sh, names, options):
    """Each file holds its place in `names`."""
    for place, name in enumerate(names):
        np.save(sh.folder / name, np.array([place]))
    notes = sh.run(f"muster array merge {' '.join(names)} --name T {options} -fo out.npy").stderr
    return [names[place] for place in np.load(sh.folder / "out.npy").flat], notes


@pytest.mark.parametrize("options", ["--concat", "--grid 3"])
def test_names_with_one_number_in_a_shells_order_are_sorted_with_a_note(sh, options):
    order, notes = joined(sh, ["T.1.npy", "T.10.npy", "T.2.npy"], options)
    assert order == ["T.1.npy", "T.2.npy", "T.10.npy"]
    assert "natural order: T.2.npy before T.10.npy" in notes


@pytest.mark.parametrize("names, is_noted", [
    (["T.2.npy", "T.10.npy", "T.1.npy"], False), (["t0.125.npy", "t0.25.npy", "t0.5.npy"], False),
    (["t0.5.npy", "t1.25.npy", "t1.5.npy"], False), (["a1b10.npy", "a1b2.npy", "a2b1.npy"], True)])
def test_any_other_order_is_kept(sh, names, is_noted):
    order, notes = joined(sh, names, "--concat")
    assert order == names
    assert ("as they were given" in notes) == is_noted


def test_the_ranks_of_each_step_are_sorted(sh):
    names = [f"T.{step}.{rank}.npy" for step in range(2) for rank in range(11)]
    assert joined(sh, sorted(names), "--grid 11 --step-from 'T.%s.*.npy'")[0] == names


def test_profiles_that_get_their_ranks_from_their_order(sh):
    for number in 1, 2, 10:
        (sh.folder / f"p{number}.json").write_text(json.dumps([dict(ph="i", name=str(number), pid=1, tid=1, ts=1)]))
    assert "natural order" in sh.run("muster trace cat p*.json").stderr
    assert [row["name"] for row in sh.rows("muster trace cat p*.json")] == ["1", "2", "10"]


def test_an_order_that_changes_nothing_draws_no_note(sh):
    assert "order" not in joined(sh, ["T.1.npy", "T.10.npy", "T.2.npy"], "--step-from 'T.%s.npy'")[1]


@pytest.mark.parametrize("line", ["array stats T.npy -o mean.nc", "array cat T.npy -o a.parquet",
                                  "array ls T.npy -o a.XLSX",
                                  "trace cat logs -o a.clog2", "trace stats logs -o a.png", "check logs -o a.tsv.zst",
                                  "trace sync logs --dry-run --save-offsets a.xlsx", "array merge T.npy -o a.npy.gz",
                                  "array merge T.npy --to npy -o a.gz"])
def test_an_extension_that_a_command_cannot_write_is_an_error(sh, logs, line):
    np.save(sh.folder / "T.npy", np.arange(3))
    assert line.split()[-1] in sh.fails(f"muster {line}")


@pytest.mark.parametrize("output", ["a.txt", "a", "stats.4242", "a.nc --to tsv"])
def test_any_other_name_gets_tsv(sh, logs, output):
    sh(f"muster trace stats logs -o {output}")
    assert (sh.folder / output.split()[0]).read_text() == sh("muster trace stats logs")


def test_json_is_one_document(sh, logs):
    sh("muster trace stats logs -o stats.json && muster trace cat logs -o rows.JSON")
    assert json.loads((sh.folder / "stats.json").read_text()) == json.loads(sh("muster trace stats logs --json"))
    lines = sh("muster trace cat logs --to jsonl").splitlines()
    assert json.loads((sh.folder / "rows.JSON").read_text()) == [json.loads(line) for line in lines]
    assert json.loads(sh("muster trace cat logs --name nothing --to json")) == []


@pytest.mark.parametrize("line", ["cat logs -o a.csv", "cat logs -o a.json", "stats logs -o a.json", "cat logs -o a",
                                  "cat logs --to csv -o b", "merge logs -o a.json"])
def test_gz_is_compressed(sh, logs, line):
    sh(f"muster trace {line} && muster trace {line}.gz")
    name = line.split()[-1]
    assert gzip.decompress((sh.folder / f"{name}.gz").read_bytes()) == (sh.folder / name).read_bytes()


@pytest.mark.parametrize("program", ["muster", "mpirun -n 2 muster-mpi"])
def test_a_lost_log_shows_in_the_exit_status(sh, logs, program):
    sh("rm logs/rank3.mtr")
    assert "rank 3 is missing" in sh.run(f"{program} trace merge logs -qo a.mtr", status=1).stderr
    assert "rank 3 is missing" in sh.run(f"{program} trace merge logs --partial -o b.mtr").stderr
    assert sh("muster trace cat a.mtr") == sh("muster trace cat b.mtr") == sh("muster trace cat logs")
    sh("muster trace merge logs --rank 0-2 -o c.mtr && muster trace merge logs/rank1.mtr -o d.mtr")


@pytest.mark.parametrize("options, empty", [
    ("--by rank", ""), ("--by pair", ""), ("--by name", ""),
    ("--by rank --name work", "sent received bytes_sent bytes_received unmatched backward"),
    ("--by rank --kind send", "calls time received bytes_received"),
    ("--by rank --rank 0", "unmatched backward"), ("--by pair --rank 0", "received unmatched backward"),
    ("--by pair --rank 1", "messages bytes unmatched backward"), ("--by pair --kind recv", "messages bytes"),
    ("--by name --rank 0", "imbalance busiest"), ("--by name --kind enter,leave", "events")])
def test_what_a_filter_leaves_uncounted_is_empty(sh, options, empty):
    (sh.folder / "t.csv").write_text("time,rank,kind,name,peer,tag,bytes\n1,0,enter,work,,,\n2,0,send,,1,0,8\n"
                                     "3,1,recv,,0,0,8\n4,0,leave,work,,,\n")
    row = sh.rows(f"muster trace stats t.csv {options}")[0]
    assert row.pop("mpi_share", "") == "", "the trace has no MPI calls"
    assert [column for column, cell in row.items() if cell == ""] == empty.split()
    sheet = json.loads(sh(f"muster trace stats t.csv {options} --json"))[options.split()[1] + "s"]
    assert [column for column in row if sheet[0][column] is None] == empty.split()
