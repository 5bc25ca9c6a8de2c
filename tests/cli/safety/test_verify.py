"""--verify and --remove-inputs, for both halves."""

import numpy as np
import pytest

PROGRAMS = ["muster", "mpirun -n 3 muster-mpi"]


def files_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture
def dumps(sh):
    values = np.random.default_rng(0).standard_normal((2, 300, 400))
    sh("mkdir dumps")
    for step, rank in np.ndindex(2, 3):
        np.save(sh.folder / "piece.npy", values[step, 100 * rank:100 * rank + 100])
        sh(f"muster array pack piece.npy --name T --shape 300,400 --offset {100 * rank},0 --step {10 * step}"
           f" -o dumps/{step}.{rank}.mar")
    return values


@pytest.fixture
def logs(sh):
    sh("mkdir logs && make-halo mtr 4 50000 logs")


@pytest.mark.parametrize("program, ending", [*zip(PROGRAMS, ["mar", "mar"]),
                                             *(("muster", ending) for ending in ("nc", "h5", "zarr"))])
def test_verified_dumps_are_removed(sh, dumps, program, ending):
    sh(f"{program} array merge dumps -o out.{ending} --remove-inputs")
    assert files_in(sh.folder / "dumps") == []
    sh(f"muster array extract out.{ending} -o back.npy")
    assert np.array_equal(np.load(sh.folder / "back.npy"), dumps)


@pytest.mark.parametrize("ending, lost", [("npy", "the name 'T', the numbers of steps"),
                                          ("raw", "the name 'T', the type and shape, the numbers of steps")])
def test_flat_outputs_do_not_stand_for_named_arrays_with_steps(sh, dumps, ending, lost):
    assert lost in sh.run(f"muster array merge dumps -o plain.{ending}").stderr
    assert lost in sh.run(f"muster array merge dumps -qo out.{ending} --remove-inputs", status=1).stderr
    assert len(files_in(sh.folder / "dumps")) == 6
    assert (sh.folder / f"out.{ending}").read_bytes().endswith(dumps.tobytes())


@pytest.mark.parametrize("numbers, options, cause", [
    ((0, 1), "--grid 2 -o out.npy", None), ((0, 1), "--step-from 'T.%s.npy' -o out.npy", None),
    ((0, 1), "--grid 2 --ghost 1 -o out.npy", None), ((0, 5), "--concat --expect 2 -o out.npy", None),
    ((0, 5), "--step-from 'T.%s.npy' -o out.mar", None),
    ((0, 5), "--step-from 'T.%s.npy' -o out.npy", "the numbers of steps"),
    ((0, 5), "--concat -o out.mar", "--expect"), ((0, 1), "--grid 2 -o out.raw", "the type and shape")])
def test_bare_pieces_go_if_nothing_of_them_is_lost(sh, numbers, options, cause):
    for number in numbers:
        np.save(sh.folder / f"T.{number}.npy", np.arange(4) + number)
    result = sh.run(f"muster array merge T.*.npy {options} --remove-inputs", status=1 if cause else 0)
    assert len(list(sh.folder.glob("T.*"))) == (2 if cause else 0)
    assert cause is None or cause in result.stderr.splitlines()[-1]


def record(payload):
    return len(payload).to_bytes(4, "little") + payload + len(payload).to_bytes(4, "little")


@pytest.mark.parametrize("content, options, cause", [
    (b"run 7 ok" + bytes(16), "a.bin --dtype f8 --shape 2 --skip 8", "bytes that are skipped"),
    (record(b"run 7") + record(bytes(16)), "a.bin --records T:f8 --shape 2 --skip-records 1", "--skip-records"),
    (record(bytes(16)), "a.bin --records T:f8 --shape 2", None),
    (bytes(32), "--dtype f8 --manifest <(echo -e 'file,offset,count,skip\\na.bin,0,2,0\\na.bin,2,2,16')", None),
    (bytes(40), "--dtype f8 --manifest <(echo -e 'file,offset,count,skip\\na.bin,0,2,0\\na.bin,2,2,24')",
     "bytes that are skipped")])
def test_what_is_skipped_is_not_carried(sh, content, options, cause):
    (sh.folder / "a.bin").write_bytes(content)
    assert cause is None or cause in sh.run(f"muster array merge {options} -o plain.mar").stderr
    sh(f"muster array merge {options} -o out.mar --remove-inputs", status=1 if cause else 0)
    assert (sh.folder / "a.bin").exists() == bool(cause)


def test_cells_that_were_filled_in_keep_the_pieces(sh, dumps):
    sh("rm dumps/1.1.mar")
    assert "filled" in sh.run("muster array merge dumps --fill 0 -qo out.mar --remove-inputs", status=1).stderr
    assert len(files_in(sh.folder / "dumps")) == 5


def test_one_note_stands_for_many_files(sh):
    for number in range(3):
        (sh.folder / f"T.{number}.bin").write_bytes(bytes(9))
    notes = sh.run("muster array merge T.?.bin --dtype f8 --shape 3 --grid 3 --skip 1 -o out.mar").stderr
    assert notes == "muster array merge: note: T.0.bin and 2 more: the bytes that are skipped are left out\n"


@pytest.mark.parametrize("program", PROGRAMS)
def test_verified_logs_are_removed(sh, logs, program):
    expected = sh("muster trace cat logs")
    sh(f"{program} trace merge logs -o out.tsv --verify && {program} trace merge logs/* -o out.mtr --remove-inputs")
    assert files_in(sh.folder / "logs") == []
    assert sh("muster trace cat out.mtr") == expected


@pytest.mark.parametrize("preparation, options", [
    ("", "--step 0"), ("", "-v 'T[:5, :]'"), ("", "--overlap first"), ("echo junk > dumps/1.3.mar", ""),
    ("truncate -s -9000 dumps/1.2.mar", "--salvage --partial")])
def test_no_dump_is_removed_if_anything_was_left_out(sh, dumps, preparation, options):
    sh(preparation)
    before = files_in(sh.folder / "dumps")
    result = sh.run(f"muster array merge dumps {options} -qo out.mar --remove-inputs", status=1)
    assert "inputs are kept" in result.stderr
    assert files_in(sh.folder / "dumps") == before


@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.parametrize("options", ["-o out.tsv", "--salvage -o out.mtr"])
def test_no_log_is_removed_if_anything_was_left_out(sh, logs, program, options):
    if "salvage" in options:
        sh("truncate -s -9000 logs/rank2.mtr")
    assert "inputs are kept" in sh.run(f"{program} trace merge logs {options} --remove-inputs", status=1).stderr
    assert len(files_in(sh.folder / "logs")) == 4


@pytest.mark.parametrize("job", ["array merge dumps -o out.mar", "array merge dumps -o out.npy",
                                 "array merge dumps -o out.raw", "trace merge logs -o out.mtr"])
def test_a_disk_that_changes_a_byte_is_found_out(sh, dumps, logs, job):
    assert sh.fails(f"LD_PRELOAD=$(type -P libfaults.so) FAULT=rot muster {job} --remove-inputs")
    sh(f"LD_PRELOAD=$(type -P libfaults.so) FAULT=rot muster {job}")


def test_a_format_that_changes_events_does_not_verify(sh):
    (sh.folder / "in.csv").write_text("time,rank,kind,name,value\n1,0,counter,load,3\n2,0,instant,tick,\n")
    assert "rank 0 differ" in sh.fails("muster trace merge in.csv -o out.clog2 --lossy --remove-inputs")


def test_logs_stay_if_only_some_ranks_are_chosen(sh, logs):
    assert "--rank" in sh.run("muster trace merge logs --rank 0-1 -o out.mtr --remove-inputs", status=1).stderr
    assert len(files_in(sh.folder / "logs")) == 4
    assert sh("muster trace cat out.mtr") == sh("muster trace cat logs --rank 0,1")


def test_a_pipe_cannot_be_verified(sh, logs):
    assert "-o FILE" in sh.fails("muster trace merge logs --remove-inputs > /dev/null")


def test_the_files_of_a_manifest_go_and_it_stays(sh):
    np.arange(4.0).tofile(sh.folder / "a.bin")
    (sh.folder / "pieces.csv").write_text("file,offset,count\na.bin,0,4\n")
    sh("muster array merge --manifest pieces.csv --dtype f8 -o out.mar --remove-inputs")
    assert files_in(sh.folder) == ["out.mar", "pieces.csv"]


@pytest.mark.parametrize("case", ["made/fms", "made/nemo", "made/wrf", "made/mitgcm", "public/adios2-bp4-heat",
                                  "made/adios1-bp3-posix", "public/fms-mom5-1deg"])
@pytest.mark.parametrize("ending", ["mar", "nc"])
def test_real_sets_go_with_all_their_parts(sh, corpus, case, ending):
    sh("cp -r {} set && chmod -R u+w set && rm -rf set/expected set/*.md", corpus / case)
    sh(f"muster array merge set -o out.{ending} --remove-inputs")
    assert files_in(sh.folder / "set") == []


def test_what_else_lies_in_a_store_is_kept(sh, dumps):
    sh("muster array merge dumps -o a.zarr && echo notes > a.zarr/T/README")
    assert "harm" in sh.fails("muster array merge a.zarr -o a.zarr/out.mar --remove-inputs")
    before = set((sh.folder / "a.zarr").rglob("*"))
    assert "README" in sh.run("muster array merge a.zarr -o out.mar --remove-inputs", status=1).stderr
    assert set((sh.folder / "a.zarr").rglob("*")) == before


@pytest.mark.parametrize("options", ["", "--partial", "--rank 0,2,3"])
def test_logs_stay_while_a_rank_is_missing(sh, logs, options):
    sh(f"rm logs/rank1.mtr; muster trace merge logs {options} -o out.mtr --remove-inputs", status=1)
    assert len(files_in(sh.folder / "logs")) == 3
