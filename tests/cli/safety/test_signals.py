"""A signal comes just before the Nth write, sync or rename. The command dies by it, and leaves nothing half done."""

import signal

import pytest

from faulty import THOROUGH, Job, make_stock, without_ids  # noqa: F401 (a fixture)

SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGXCPU, signal.SIGXFSZ]
OLD_ARRAY, OLD_TRACE = "array extract dumps -v 'T[:2, :]' -o ", "trace extract logs --rank 0 -o "
JOBS = [("array merge dumps -o out.npy", None),
        ("array merge dumps -fo out.mar", OLD_ARRAY + "out.mar"),
        ("array merge dumps -fo out.zarr -j 3", OLD_ARRAY + "out.zarr"),
        ("array merge dumps -o out.nc", None),
        ("trace merge logs -fo out.otf2 -j 3", OLD_TRACE + "out.otf2"),
        ("trace shift logs --by 1ms --in-place", None),
        ("trace extract in.mtr --every 400us -o %n.mtr", None)]


def job_for(sh, stock, line, earlier):
    job = Job(sh, stock, line, earlier)
    # Whoever started the tests may ignore signals, and SIGXCPU and SIGXFSZ dump core.
    job.prefix = ["env", "--default-signal", "prlimit", "--core=0"]
    return job


@pytest.mark.parametrize("line, earlier, number", [
    (*job, number) for place, job in enumerate(JOBS) for number in SIGNALS
    if THOROUGH or number == SIGNALS[place % len(SIGNALS)]])
def test_a_signal_leaves_all_or_nothing(sh, stock, line, earlier, number):
    job = job_for(sh, stock, line, earlier)
    for run in job.sweep(f"signal write {{}} {number:d}", every=False):
        assert run.status == -number and run.files == job.before and not run.errors
    for call in "sync", "rename":
        for run in job.sweep(f"signal {call} {{}} {number:d}", every=call == "rename"):
            assert run.status == -number and (run.files == job.before or job.is_right(run)) and not run.errors


def test_a_signal_removes_the_spool_of_a_pipe(sh, stock):
    job = job_for(sh, stock, "array merge dumps --to hdf5", None)
    for run in job.sweep(f"signal write {{}} {signal.SIGTERM:d}", every=False):
        assert run.status == -signal.SIGTERM and run.files == job.before


def test_an_ignored_signal_stays_ignored(sh, stock):
    job = Job(sh, stock, "trace merge logs -o out.mtr")
    job.prefix = ["env", "--ignore-signal=HUP"]
    run = job.run(f"signal write 1 {signal.SIGHUP:d}")
    assert run.hits and run.status == 0 and job.is_right(run)


def outputs_in(files):
    """Groups files by the output that they belong to, without temporaries."""
    outputs = {}
    for name, content in without_ids(files).items():
        if ".muster-" not in name:
            outputs.setdefault("out" if name.startswith("out") else name, {})[name] = content
    return outputs


@pytest.mark.parametrize("line, earlier", JOBS)
def test_after_sigkill_each_name_stands_for_a_whole_output(sh, stock, line, earlier):
    job = job_for(sh, stock, line, earlier)
    old, new = outputs_in(job.before), outputs_in(job.clean.files)
    for call in "write", "rename":
        for run in job.sweep(f"signal {call} {{}} {signal.SIGKILL:d}", every=call == "rename"):
            assert run.status == -signal.SIGKILL
            found = outputs_in(run.files)
            if call == "write":
                assert found == old
            elif any(hit.function == "rename" for hit in run.hits) and ("otf2" in line or "zarr" in line):
                # Between the renames of a folder the name is missing, and the earlier output is in the temporary.
                name = next(word for word in line.split() if word.startswith("out."))
                assert found == old or (name not in run.files and set(job.before.values()) <= set(run.files.values()))
            else:
                assert all(found.get(name) in (old.get(name), new.get(name)) for name in {*found, *old})
