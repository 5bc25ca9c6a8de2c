"""trace cat --follow, on real logs that arrive a piece at a time. Plain cat says what to expect."""

import os
import random
import subprocess
import time

import pytest
from conftest import BIN


@pytest.fixture
def logs(sh):
    """The bytes of three ranks' logs, which are also in done/."""
    sh("mkdir done && make-halo mtr 3 60000 done")
    return [(sh.folder / f"done/rank{rank}.mtr").read_bytes() for rank in range(3)]


class Follow:
    def __init__(self, sh, arguments):
        self.output = sh.folder / "followed"
        command = ["muster", "trace", "cat", "--follow", "--timeout", "30s", *arguments.split()]
        with self.output.open("w") as output:
            self.process = subprocess.Popen(command, cwd=sh.folder, env=sh.env, stdout=output, stderr=subprocess.PIPE,
                                            text=True)

    def wait_for_rows(self, count):
        while self.output.read_text().count("\n") <= count:
            assert self.process.poll() is None
            time.sleep(0.02)

    def end(self, status=0):
        self.errors = self.process.communicate(timeout=60)[1]
        assert self.process.returncode == status, self.errors
        return self.output.read_text().splitlines()


def cat(sh, arguments, **options):
    return sh(f"muster trace cat {arguments}", **options).splitlines()


def drip(parts):
    """Writes each (path, bytes) in pieces, all side by side."""
    chance = random.Random(1)
    left = [[path.open("ab", buffering=0), data] for path, data in parts]
    while left:
        part = chance.choice(left)
        size = chance.randint(1, 3000)
        part[0].write(part[1][:size])
        part[1] = part[1][size:]
        if not part[1]:
            part[0].close()
            left.remove(part)
        time.sleep(0.002)


@pytest.mark.parametrize("options", ["", "--relative --to jsonl", "--name 'MPI_*' --to csv",
                                     "--rank 0-2:2 --kind send,recv --columns time,seq,comm",
                                     "--since start+1ms --until start+2ms"])
def test_finished_logs(sh, logs, options):
    expected = cat(sh, f"done {options}")
    assert len(expected) > 10
    assert cat(sh, f"done --follow {options}") == expected
    assert cat(sh, f"- --follow {options} < <(muster trace merge done -o -)") == expected


@pytest.mark.parametrize("fifos", [False, True])
def test_growing_logs(sh, logs, fifos):
    follow = Follow(sh, "live --hold 1m")
    (sh.folder / "live").mkdir()
    paths = [sh.folder / f"live/r{rank}.mtr" for rank in range(3)]
    if fifos:
        for path in paths:
            os.mkfifo(path)
        drip(zip(paths, logs))
    else:
        drip((path, log[:len(log) * 2 // 3]) for path, log in zip(paths, logs))
        follow.wait_for_rows(1000)
        drip((path, log[len(log) * 2 // 3:]) for path, log in zip(paths, logs))
    assert follow.end() == cat(sh, "done")
    assert follow.errors == ""


def test_one_writer_fills_its_fifos_in_turn(sh, logs):
    sh("mkfifo a b c")
    follow = Follow(sh, "a b c --hold 1m")
    drip([(sh.folder / "c", logs[2])])
    drip([(sh.folder / "a", logs[0])])
    drip([(sh.folder / "b", logs[1])])
    assert follow.end() == cat(sh, "done")


@pytest.mark.parametrize("head", [0, 1000])
def test_a_silent_rank_hides_nothing(sh, logs, head):
    sh("mkdir live && cp done/rank[01].mtr live")
    late = sh.folder / "live/rank2.mtr"
    if head:
        late.write_bytes(logs[2][:head])
    follow = Follow(sh, "live --hold 100ms")
    follow.wait_for_rows(len(cat(sh, "done --rank 0,1")) - 1)
    drip([(late, logs[2][head:])])
    assert sorted(follow.end()) == sorted(cat(sh, "done"))
    assert "out of order" in follow.errors


@pytest.mark.parametrize(("options", "status"), [("", 2), ("--salvage", 1)])
def test_losses(sh, logs, options, status):
    (sh.folder / "done/rank1.mtr").write_bytes(logs[1][:len(logs[1]) // 2])
    expected = cat(sh, "done --salvage", status=1)
    for inputs, message in [("done --timeout 200ms", "rank1.mtr: has not been closed"),
                            ("done/rank[02].mtr - < <(cat done/rank1.mtr)", "standard input")]:
        result = sh.run(f"muster trace cat --follow {options} {inputs}", status=status)
        assert result.stdout.splitlines() == expected
        assert message in result.stderr


def test_what_never_comes(sh, logs):
    sh("rm done/rank1.mtr")
    assert "done: rank 1 is missing" in sh.fails("muster trace cat done --follow --timeout 100ms")
    assert "none: has not appeared" in sh.fails("muster trace cat none --follow --timeout 100ms")
    assert cat(sh, "done --follow --expect 2") == cat(sh, "done") == cat(sh, "done/* --follow")


def test_refusals(sh, logs):
    sh("cp done/rank0.mtr copy && muster trace cat done -o rows.tsv")
    for options, message in [("done --states", "--states"), ("done --messages", "--messages"),
                             ("done --since end-1s", "end is not known"), ("rows.tsv", "only native"),
                             ("done --from otf2", "only native"), ("none --rank 3-1", "ends before"),
                             ("done --rank 7", "no rank 7"), ("done copy", "both hold rank 0"),
                             ("copy -f -o copy", "both an input")]:
        assert message in sh.fails(f"muster trace cat --follow {options}")


@pytest.mark.parametrize("inputs", ["none --timeout 0.1", "none --timeout 0.1 --salvage", "none --columns colour",
                                    "done --rank 7", "text"])
def test_a_mistake_leaves_an_earlier_output_and_makes_no_new_one(sh, logs, inputs):
    sh("echo earlier > old.tsv; seq 100 > text")
    for output in "old.tsv", "new.tsv":
        sh.fails(f"muster trace cat --follow {inputs} -f -o {output}")
    assert sh("cat old.tsv") == "earlier\n"


def test_a_file_that_any_program_writes_is_not_taken_over(sh, logs):
    with (sh.folder / "rows.tsv").open("w"):
        assert "has it open for writing" in sh.fails("muster trace cat --follow done -f -o rows.tsv")
    sh("muster trace cat --follow done -f -o rows.tsv")
    assert (sh.folder / "rows.tsv").read_text().splitlines() == cat(sh, "done")


@pytest.mark.skipif(not (BIN.parent / "tests/record-messages").exists(), reason="built without MPI")
def test_a_recorded_job(sh):
    follow = Follow(sh, "logs --hold 1m")
    sh("mpirun -n 2 muster trace record -o logs -- record-messages threads")
    assert follow.end() == cat(sh, "logs")
