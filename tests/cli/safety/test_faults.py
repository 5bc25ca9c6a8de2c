"""The Nth read, write, sync, rename or close fails: exit 2, and every file is as it was.

Every N is tried for the native formats, .npy and Zarr, and some for the others; MUSTER_THOROUGH=1 tries all for all.
With pytest -s, each fault is printed."""

import re

import pytest

from faulty import THOROUGH, Job, files_in, make_stock  # noqa: F401 (a fixture)

ARRAY_OUTPUTS = ["mar", "npy", "zarr", "raw", "nc", "h5", "xdmf"]
TRACE_OUTPUTS = ["mtr", "otf2", "json", "json.gz", "pftrace", "clog2", "rlog", "alog", "tsv", "csv", "jsonl"]
WRITING = ["write", "sync", "rename", "close"]


def is_harmless(hit):
    """The only failures that may end in exit 0, and then only with the right output."""
    if hit.function in ("close", "fclose"):
        # Of what was only read, of a scratch file that has served, or of a copy of standard output that was only
        # looked at.
        return hit.mode == "r" or "/job/tmp/" in hit.path or hit.path.startswith("pipe:")
    # Some file systems have no hard links, or cannot exchange two names. Plain renames stand in.
    return hit.function in ("link", "renameat2")


def fail_each(job, calls, every=True):
    for call in calls:
        for run in job.sweep(f"fail {call} {{}}", every):
            story = f"{run.hits[0]}: exit {run.status}: {run.errors}"
            if run.status == 0:
                assert is_harmless(run.hits[0]) and job.is_right(run), story
                continue
            assert run.status == 2 and run.files == job.before, story
            assert job.clean.output.startswith(run.output), story
            # The message names the cause, and does not blame the file.
            assert re.search("Input/output error|I/O error|No space left", run.errors, re.IGNORECASE), story


def stumble(job):
    run = job.run("stumble")
    assert run.hits and run.status == 0 and job.is_right(run), run.errors


def output_job(sh, stock, verb, ending, replaces):
    if ending in ARRAY_OUTPUTS:
        line, earlier = "array merge dumps" if verb == "merge" else "array extract in.mar -v 'T[3:150, :]'", \
            "array extract dumps -v 'T[:2, :]'"
    else:
        line, earlier = "trace merge logs" if verb == "merge" else "trace extract in.mtr --rank 1-2", \
            "trace extract logs --rank 0"
    output = f" --lossy -o out.{ending}"
    return Job(sh, stock, line + output + " --force" * replaces, earlier + output if replaces else None)


@pytest.mark.parametrize("verb, ending, replaces", [
    (verb, ending, replaces) for ending in ARRAY_OUTPUTS + TRACE_OUTPUTS for verb in ("merge", "extract")
    for replaces in (False, True)
    if THOROUGH or (verb, replaces) == ("merge", True) or ending in ("mar", "npy", "mtr", "zarr") and not replaces])
def test_an_output_appears_whole_or_not_at_all(sh, stock, verb, ending, replaces):
    job = output_job(sh, stock, verb, ending, replaces)
    every = ending in ("mar", "npy", "mtr", "zarr")
    fail_each(job, WRITING + ["read"] * (every or THOROUGH), every)
    stumble(job)


@pytest.mark.parametrize("line", [
    "array merge dumps", "array merge dumps --to npy", "array extract in.mar --to hdf5", "trace merge logs",
    "array extract in.mar --to netcdf", "trace extract in.mtr --to chrome", "trace merge logs --to rlog --lossy",
    "trace merge - < in.mtr", "array merge - < in.mar"])
def test_a_pipe_gets_a_beginning_of_the_output_and_exit_2(sh, stock, line):
    job = Job(sh, stock, line)
    fail_each(job, ["read", "write", "close"], every="--to" not in line)
    # A format that has to seek is made in a scratch file, which is closed first.
    assert any(run.status == 2 and "standard output: cannot write" in run.errors
               for run in job.sweep("break close {}"))
    stumble(job)


@pytest.mark.parametrize("inputs", [
    "array merge pieces --grid 2,1", "array merge 0.raw 1.raw --name T --dtype f8 --shape 160,120 --grid 2,1",
    "array merge in.zarr", "array merge roms-ucla", "array merge mitgcm/Depth", "array merge nemo",
    "array merge hdf5 --offset-attr offset --shape-attr global_shape --step-from 'step%s.*'",
    "array merge " + "".join(f"fortran-unformatted/dump.000{rank}.dat " for rank in range(6))
    + "--order F --shape 17,12,7"
    " --grid 3,1,2 --ghost 2 --skip-records 1 --records 'time:>f8:scalar,rho:>f8,u:>f4'",
    *(f"trace merge in.{ending}" for ending in "json json.gz tsv csv jsonl clog2 rlog alog clog".split()),
    "trace merge clog2/threads4/ranks", "trace merge rlog/halo4/ranks", "trace merge otf2/eztrace-halo8",
    "trace merge logs --salvage", "array merge dumps --salvage", "array merge odd.h5",
    "array merge odd.h5 --salvage"])
def test_an_input_that_cannot_be_read_is_an_error(sh, stock, inputs):
    job = Job(sh, stock, inputs + (" -o out.mar" if inputs.startswith("array") else " -o out.mtr"))
    fail_each(job, ["read"] + ["close"] * THOROUGH, every=False)
    stumble(job)


@pytest.mark.parametrize("line", ["trace merge shuffled.csv -o out.mtr", "trace merge long -o out.otf2",
                                  "trace merge long --lossy -o out.rlog", "trace merge wide.json -o out.mtr"])
def test_a_spill_that_fails_is_an_error(sh, stock, line):
    job = Job(sh, stock, line + " --memory 64K")
    assert any(hit.path.endswith("(deleted)") for hit in job.run("stumble").hits)
    fail_each(job, ["read", "write"], every=False)
    stumble(job)


SETS = [("trace shift in.mtr --by 1ms --in-place", None),
        ("trace shift logs --by 1ms --in-place", None),
        ("trace extract in.mtr --every 400us -o %n.mtr", None),
        ("trace extract in.mtr --every 400us -fo %n.mtr", "trace extract in.mtr --rank 0 --every 700us -o %n.mtr"),
        ("array split in.mar --grid 2,1 -o %r.npy", None),
        ("array split in.mar --grid 3,1 -fo %r.mar", "array split in.mar --grid 1,2 -o %r.mar"),
        ("array split in.mar --grid 2,1 -fo %r.zarr", "array split in.mar --grid 1,2 -o %r.zarr"),
        *((f"trace shift in.{ending} --by 1ms --in-place", None) for ending in ("clog2", "rlog", "alog", "json", "tsv")
          if THOROUGH)]


@pytest.mark.parametrize("line, earlier", SETS)
def test_of_several_files_all_are_new_or_none(sh, stock, line, earlier):
    job = Job(sh, stock, line, earlier)
    fail_each(job, ["rename", "sync"])
    fail_each(job, ["read", "write", "close"], every="shift" in line)
    stumble(job)


def test_a_shift_that_cannot_be_undone_names_the_shifted_files(sh, stock):
    job = Job(sh, stock, "trace shift logs --by 1ms --in-place")
    counts = set()
    for run in job.sweep("break rename {}"):
        shifted = [name for name in sorted(job.before) if run.files[name] != job.before[name]]
        assert run.status == 2 and re.findall(r"(\S+) is new", run.errors) == shifted
        assert all(run.files[name] == job.clean.files[name] for name in shifted)
        kept = re.findall(r"what it replaced is \S*/job/([^\s;]+)", run.errors)
        assert [run.files[name] for name in kept] == [job.before[name] for name in shifted]
        counts.add(len(shifted))
    assert counts == {0, 1, 2}


def test_an_earlier_archive_that_cannot_be_put_back_is_kept(sh, stock):
    job = output_job(sh, stock, "merge", "otf2", replaces=True)
    for run in job.sweep("break rename {}"):
        assert run.status == 2 and set(job.before.values()) <= set(run.files.values())
        assert run.files == job.before or ("out.otf2" not in run.files and "replaced is in" in run.errors)


@pytest.mark.parametrize("line", ["array merge dumps -o out.mar", "trace merge logs -o out.mtr",
                                  "array merge dumps -o out.zarr"] + [
    f"array merge dumps -o out.{ending}" for ending in ("npy", "nc", "h5") if THOROUGH or ending == "nc"])
def test_inputs_are_removed_only_if_nothing_failed(sh, stock, line):
    fail_each(Job(sh, stock, line + " --remove-inputs"), WRITING + ["read"], every=not line.endswith(("zarr", "nc")))


@pytest.mark.parametrize("line", ["array merge dumps -o out.npy", "trace merge long -o out.mtr"])
def test_a_failure_on_one_of_several_threads(sh, stock, line):
    fail_each(Job(sh, stock, line + " -j 4"), ["read", "write"], every=False)


@pytest.mark.parametrize("ending", ARRAY_OUTPUTS + TRACE_OUTPUTS)
def test_a_file_size_limit_is_a_failed_write(sh, stock, ending):
    """This reaches the writes inside the C library, which no preloaded function does."""
    job = output_job(sh, stock, "merge", ending, replaces=True)
    largest = max(len(content) for name, content in job.clean.files.items() if content and name.startswith("out"))
    for limit in 1, largest // 2, largest - 1:
        job.prefix = ["prlimit", f"--fsize={limit}"]
        run = job.run("")
        assert run.status == 2 and run.files == job.before and "large" in run.errors, run.errors


@pytest.mark.parametrize("output, stranger", [
    ("out.zarr", "out.zarr/notes.txt"), ("out.zarr", "out.zarr/T/notes.txt"), ("out.zarr", "out.zarr/mine/notes.txt"),
    ("out.otf2", "out/notes.txt"), ("out.otf2", "out/mine/0.evt")])
@pytest.mark.parametrize("is_output", [False, True])
def test_force_spares_a_folder_with_anything_else_in_it(sh, stock, output, stranger, is_output):
    line = ("muster array merge {}/dumps" if "zarr" in output else "muster trace merge {}/logs") + f" -fo {output}"
    if is_output:
        sh(line, stock)
    sh(f"mkdir -p $(dirname {stranger}) && echo mine > {stranger}")
    before = files_in(sh.folder)
    assert "even --force" in sh.fails(line, stock)
    assert files_in(sh.folder) == before
