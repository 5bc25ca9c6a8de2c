"""What a merged file's blocks hold, and what its index says of them."""

import json
import random

import pytest

import mtr_reader


def profile(seed, unit):
    """Events as a profiler writes them: a loop of steady steps, with ids that count up. Times are nanoseconds."""
    rng = random.Random(seed)
    events, time = [], 0
    for number in range(6000):
        step = number % 7
        time += unit * (5000 * (step + 1) + rng.randrange(50) + (2**33 if number == 4000 else 0))
        arguments = {"id": number, "down": -number * step, "text": f"t{step}", "grid": [step, 1], "rate": step / 4}
        if number % 100 == 0:
            arguments |= {f"key{number + k}": k for k in range(3)} | {"id": 2**64 - 1, "down": -2**63}
        events.append({"time": time, "rank": number % 2, "name": f"op{step}", "attrs": arguments})
    return events


def merge_table(sh, events, output, options=""):
    (sh.folder / "t.jsonl").write_text("".join(
        json.dumps({"kind": "instant", **event, "time": "{}.{:09}".format(*divmod(event["time"], 10**9))}) + "\n"
        for event in events))
    sh(f"muster trace merge t.jsonl {options} -o {output}")
    return (sh.folder / output).read_bytes()


@pytest.mark.parametrize("unit", [1, 1000])
def test_a_profile_is_stored_compactly_and_comes_back_whole(sh, unit):
    events = profile(1, unit)
    content = merge_table(sh, events, "all.mtr")
    assert all(found == unit and shaped > 0 for found, shaped in mtr_reader.compact_parts(content))

    rows = [json.loads(line) for line in sh("muster check all.mtr >&2 && muster trace cat all.mtr --to jsonl").split()]
    assert [(int(row["time"].replace(".", "")), row["attrs"]) for row in rows] == [
        (event["time"], event["attrs"]) for event in events]
    # The plain coding is simple enough to be the judge of what the format's page says of the other.
    plain = merge_table(sh, events, "plain.mtr", "--level 0")
    assert set(mtr_reader.compact_parts(plain)) == {(0, 0)}
    assert mtr_reader.read_trace(content) == mtr_reader.read_trace(plain)


def test_gaps_that_are_noise_stay_plain(sh):
    sh("mkdir logs && make-halo mtr 4 100000 logs && muster trace merge logs -o all.mtr")
    assert set(mtr_reader.compact_parts((sh.folder / "all.mtr").read_bytes())) == {(0, 0)}


@pytest.fixture
def sparse(sh):
    """A merged file of many blocks, of which two hold the events of rank 9."""
    sh("mkdir logs && make-halo mtr 4 300000 logs")
    times = [row["time"] for row in sh.rows("muster trace cat logs --rank 0 --kind collective --columns time")]
    (sh.folder / "rare.csv").write_text(
        f"time,rank,kind,name,value\n{times[1]},9,instant,checkpoint,\n{times[-2]},9,counter,zeta,3\n")
    return times


QUESTIONS = ["--name checkpoint", "--kind counter", "--rank 9", "--kind instant,counter --name 'z*'"]


@pytest.mark.parametrize("merge", ["muster trace merge", "mpirun -n 2 muster-mpi trace merge --plan slices"])
def test_blocks_without_what_is_asked_for_are_not_read(sh, sparse, merge):
    if "mpirun" in merge and sh.run("command -v muster-mpi", status=None).returncode != 0:
        pytest.skip("built without MPI")
    sh(f"{merge} logs rare.csv --partial --memory 1M -o all.mtr && muster check all.mtr")
    sh("muster trace shift all.mtr --by 0 -o moved.mtr && muster check moved.mtr")
    for name in ("all.mtr", "moved.mtr"):
        content = bytearray((sh.folder / name).read_bytes())
        blocks = [offset for offset, kind, _, _ in mtr_reader.frames(bytes(content)) if kind == mtr_reader.BLOCK]
        assert len(blocks) > 4
        content[blocks[len(blocks) // 2] + 60] ^= 1
        (sh.folder / "hurt.mtr").write_bytes(content)
        sh.run("muster trace cat hurt.mtr --kind send", status=2)
        for question in QUESTIONS:
            assert sh(f"muster trace cat hurt.mtr {question}") == sh(f"muster trace cat rare.csv {question}")
        assert sh.rows("muster trace find hurt.mtr --after start --name zeta")[0]["time"] == sparse[-2]


def test_a_name_is_found_in_a_file_that_numbers_it_otherwise(sh, sparse):
    sh("muster trace merge logs rare.csv --partial --memory 1M -o all.mtr")
    names = "".join(f"{sparse[0]},10,instant,a{number}\n" for number in range(3000))
    (sh.folder / "more.csv").write_text("time,rank,kind,name\n" + names)
    sh("muster trace merge more.csv -o more.mtr")
    everything = sh.rows("muster trace cat all.mtr more.mtr")
    for name in ("zeta", "checkpoint", "a2999", "step"):
        assert sh.rows(f"muster trace cat all.mtr more.mtr --name {name}") == [
            row for row in everything if row["name"] == name] != []
