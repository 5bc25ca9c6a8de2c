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
                                             *(("muster", ending) for ending in ("npy", "raw", "nc", "h5", "zarr"))])
def test_verified_dumps_are_removed(sh, dumps, program, ending):
    sh(f"{program} array merge dumps -o out.{ending} --remove-inputs")
    assert files_in(sh.folder / "dumps") == []
    sh(f"muster array extract out.{ending} -o back.npy" + " --dtype f8 --shape 2,300,400" * (ending == "raw"))
    assert np.array_equal(np.load(sh.folder / "back.npy"), dumps)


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


def test_a_pipe_cannot_be_verified(sh, logs):
    assert "-o FILE" in sh.fails("muster trace merge logs --remove-inputs > /dev/null")


def test_the_files_of_a_manifest_go_and_it_stays(sh):
    np.arange(4.0).tofile(sh.folder / "a.bin")
    (sh.folder / "pieces.csv").write_text("file,offset,count\na.bin,0,4\n")
    sh("muster array merge --manifest pieces.csv --dtype f8 -o out.mar --remove-inputs")
    assert files_in(sh.folder) == ["out.mar", "pieces.csv"]


@pytest.mark.parametrize("case", ["made/fms", "made/nemo", "made/wrf", "made/mitgcm", "made/adios2-bp5",
                                  "made/adios1-bp3-posix", "public/fms-mom5-1deg"])
@pytest.mark.parametrize("ending", ["mar", "nc"])
def test_real_sets_go_with_all_their_parts(sh, corpus, case, ending):
    sh("cp -r {} set && chmod -R u+w set && rm -rf set/expected set/*.md", corpus / case)
    sh(f"muster array merge set -o out.{ending} --remove-inputs")
    assert files_in(sh.folder / "set") == []


def test_what_else_lies_in_a_store_is_kept(sh, dumps):
    sh("muster array merge dumps -o a.zarr && echo notes > a.zarr/T/README")
    assert "harm" in sh.fails("muster array merge a.zarr -o a.zarr/out.mar --remove-inputs")
    sh("muster array merge a.zarr -o out.mar --remove-inputs")
    assert [path.name for path in (sh.folder / "a.zarr").rglob("*")] == ["T", "README"]


def test_logs_stay_while_a_rank_is_missing(sh, logs):
    sh("rm logs/rank1.mtr; muster trace merge logs -o out.mtr --remove-inputs", status=1)
    assert len(files_in(sh.folder / "logs")) == 3
