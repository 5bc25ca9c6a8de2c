"""A job script that runs again: after it was stopped, or on the files of its next leg."""

import signal

import numpy as np
import pytest

PROGRAMS = ["muster", "mpirun -n 3 muster-mpi"]
STEPS = "array merge steps --step-from 'T.%s.npy'"


def write_steps(sh, steps, value=0):
    (sh.folder / "steps").mkdir(exist_ok=True)
    for step in steps:
        np.save(sh.folder / f"steps/T.{step}.npy", np.full(4, step + value))


def write_logs(sh, times):
    (sh.folder / "logs").mkdir(exist_ok=True)
    for rank in range(4):
        rows = "".join(f"{time},{rank},instant,tick\n" for time in times)
        (sh.folder / f"logs/r{rank}.csv").write_text("time,rank,kind,name\n" + rows)


def values_in(sh, path):
    sh(f"muster array extract {path} -qfo back.npy")
    return np.load(sh.folder / "back.npy")[:, 0].tolist()


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def stopped_at(removal, number=signal.SIGKILL):
    return f"LD_PRELOAD=$(type -P libfaults.so) FAULT='signal remove {removal} {int(number)}'"


@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.parametrize("removal, again", [(1, "-f"), (4, "-f"), (4, ""), (6, "-f")])
def test_a_rerun_finishes_the_deleting(sh, program, removal, again):
    write_steps(sh, range(6))
    sh.run(f"{stopped_at(removal)} muster {STEPS} -o run.mar --remove-inputs; [ $? = 137 ]")
    assert len(list((sh.folder / "steps").iterdir())) == 7 - removal
    assert "deleted now" in sh.run(f"{program} {STEPS} -o run.mar {again} --remove-inputs").stderr
    assert sorted(path.name for path in sh.folder.rglob("*")) == ["run.mar", "steps"]
    assert values_in(sh, "run.mar") == list(range(6))


@pytest.mark.parametrize("inputs", ["logs", "logs/r?.csv", "logs/r{0,1,2,3}.csv", "@list"])
@pytest.mark.parametrize("program", ["muster trace merge", "mpirun -n 2 muster-mpi trace merge --local"])
def test_however_the_inputs_are_named(sh, program, inputs):
    write_logs(sh, [1, 2])
    sh("ls logs/* > list")
    sh.run(f"{stopped_at(3, signal.SIGTERM)} muster trace merge {inputs} -fo run.mtr --remove-inputs; [ $? = 143 ]")
    sh(f"{program} {inputs} -fo run.mtr --remove-inputs")
    assert list((sh.folder / "logs").iterdir()) == []
    assert len(sh.rows("muster trace cat run.mtr")) == 8


def test_a_store_that_is_half_deleted_goes_too(sh):
    write_steps(sh, range(3))
    sh(f"muster {STEPS} -o in.zarr")
    sh.run(f"{stopped_at(3)} muster array merge in.zarr -o out.zarr --remove-inputs; [ $? = 137 ]")
    sh("muster array merge in.zarr -o out.zarr --remove-inputs")
    assert not (sh.folder / "in.zarr").exists()
    assert values_in(sh, "out.zarr") == [0, 1, 2]


@pytest.mark.parametrize("change", ["rm run.mar", "touch run.mar", "truncate -s -1 .run.mar.removing"])
def test_a_rerun_deletes_nothing_on_the_word_of_a_list_that_no_longer_holds(sh, change):
    write_steps(sh, range(6))
    sh.run(f"{stopped_at(4)} muster {STEPS} -o run.mar --remove-inputs; {change}")
    sh.run(f"muster {STEPS} -fo run.mar --remove-inputs", status=0 if change.startswith("rm") else 2)
    assert values_in(sh, "run.mar") == ([3, 4, 5] if change.startswith("rm") else list(range(6)))
    assert len(list((sh.folder / "steps").iterdir())) == (0 if change.startswith("rm") else 3)


def test_a_rerun_spares_the_files_of_the_next_leg(sh):
    write_steps(sh, range(6))
    sh.run(f"{stopped_at(4)} muster {STEPS} -o run.mar --remove-inputs; [ $? = 137 ]")
    write_steps(sh, [5, 6], value=100)
    assert "not replaced" in sh.run(f"muster {STEPS} -fo run.mar --remove-inputs", status=2).stderr
    assert sorted(path.name for path in (sh.folder / "steps").iterdir()) == ["T.5.npy", "T.6.npy"]
    assert values_in(sh, "run.mar") == list(range(6))


@pytest.mark.parametrize("program, output", [*zip(PROGRAMS, ["run.mar"] * 2), ("muster", "steps/run.mar"),
                                             *(("muster", f"run.{ending}") for ending in ("nc", "h5", "zarr", "npy"))])
@pytest.mark.parametrize("steps, value", [([2, 3], 0), ([0, 1], 100)])
def test_an_output_that_holds_more_is_not_replaced(sh, program, output, steps, value):
    write_steps(sh, [0, 1])
    sh(f"muster {STEPS} -fo {output} --remove-inputs")
    write_steps(sh, steps, value)
    before = files_under(sh.folder)
    assert "holds what the new output lacks" in sh.fails(f"{program} {STEPS} -fo {output} --remove-inputs")
    assert files_under(sh.folder) == before


@pytest.mark.parametrize("ending", ["mar", "nc", "h5", "zarr"])
def test_an_output_that_holds_less_is_replaced(sh, ending):
    write_steps(sh, [0, 1])
    sh(f"muster {STEPS} -o run.{ending}")
    write_steps(sh, [2])
    sh(f"muster {STEPS} -fo run.{ending} --remove-inputs")
    assert values_in(sh, f"run.{ending}") == [0, 1, 2]
    assert list((sh.folder / "steps").iterdir()) == []


def test_an_output_with_holes_is_replaced_once_the_last_piece_has_come(sh):
    np.save(sh.folder / "piece.npy", np.arange(2.0))
    sh("muster array pack piece.npy --shape 4 --offset 0 -o d.0.mar && muster array merge d.?.mar --partial -o run.mar")
    sh("muster array pack piece.npy --shape 4 --offset 2 -o d.1.mar && muster array merge d.?.mar -fo run.mar"
       " --remove-inputs && muster array extract run.mar -o back.npy")
    assert np.load(sh.folder / "back.npy").tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_trace_is_replaced_only_by_one_with_all_its_events(sh, program):
    write_logs(sh, [1, 2])
    sh("muster trace merge logs -o run.mtr")
    write_logs(sh, [1, 2, 3])
    sh(f"{program} trace merge logs -fo run.mtr --remove-inputs")
    write_logs(sh, [4])
    assert "not replaced" in sh.fails(f"{program} trace merge logs -fo run.mtr --remove-inputs")
    sh(f"{program} trace merge run.mtr logs -o both.mtr --remove-inputs")
    assert len(sh.rows("muster trace cat both.mtr")) == 16


@pytest.mark.parametrize("content, status", [("notes", 2), ("", 0)])
def test_what_cannot_be_compared_is_not_replaced(sh, content, status):
    write_steps(sh, [0])
    (sh.folder / "run.mar").write_text(content)
    sh(f"muster {STEPS} -fo run.mar --remove-inputs", status=status)
    assert (sh.folder / "steps/T.0.npy").exists() == (status == 2)


@pytest.mark.parametrize("command", ["muster trace merge", "mpirun -n 2 muster-mpi trace merge", "muster trace extract",
                                     "muster trace shift --by 1", "muster trace sync", "muster trace cat"])
@pytest.mark.parametrize("output", ["logs/r3.csv", "link.csv"])
def test_a_log_in_the_input_folder_is_not_replaced(sh, command, output):
    write_logs(sh, [1, 2])
    sh("ln -s logs/r3.csv link.csv")
    before = files_under(sh.folder)
    assert "not replaced" in sh.fails(f"{command} logs -fo {output}")
    assert files_under(sh.folder) == before


@pytest.mark.parametrize("line", ["merge logs -fo logs/all.mtr", "merge logs -fo logs/all.json",
                                  "merge logs -fo logs/all.pftrace", "stats logs -fo logs/stats.csv"])
def test_an_earlier_output_in_the_input_folder_is_replaced(sh, line):
    write_logs(sh, [1, 2])
    sh(f"muster trace {line}")
    before = (sh.folder / line.split()[-1]).read_bytes()
    write_logs(sh, [1, 2, 3])
    sh(f"muster trace {line}")
    assert (sh.folder / line.split()[-1]).read_bytes() != before
