"""`check`, `recover` and `--salvage` on native files. tests/unit has the sweeps over every byte."""

import json

import numpy as np
import pytest

import mtr_reader

TILE, COMMIT = 19, 21


def damage(path, kind, number):
    """Flips a byte in the payload of the file's nth frame of this type, and returns that frame's offset."""
    content = bytearray(path.read_bytes())
    offset = [offset for offset, found, _, _ in mtr_reader.frames(bytes(content)) if found == kind][number]
    content[offset + 48] ^= 1
    path.write_bytes(content)
    return offset


def states(sh, inputs, status):
    return {row["file"]: row["state"] for row in sh.rows(f"muster check {inputs}", status=status)}


@pytest.fixture
def field(sh):
    """Three steps of four tiles in run.mar."""
    values = np.random.default_rng(0).random((3, 256, 512), "f4")
    for step, plane in enumerate(values):
        np.save(sh.folder / f"T{step}.npy", plane)
    sh("muster array merge T?.npy --name T --step-from 'T%s.npy' -o run.mar && rm T?.npy")
    return values


@pytest.fixture
def trace(sh):
    """Many blocks and checkpoints in run.mtr."""
    sh("mkdir logs && make-halo mtr 4 200000 logs && muster trace merge logs --memory 1M -o run.mtr")
    return sh.folder / "run.mtr"


def test_check_tells_sound_unfinished_damaged_and_unreadable_apart(sh, field, trace, data):
    sh("head -c 5000 run.mtr > cut.mtr; cp run.mar bad.mar; : > logs/empty; echo hello > logs/notes.txt")
    offset = damage(sh.folder / "bad.mar", TILE, 5)
    assert states(sh, "run.mar run.mtr", 0) == {"run.mar": "ok", "run.mtr": "ok"}
    assert states(sh, "cut.mtr bad.mar run.mar", 1) == {"cut.mtr": "unfinished", "bad.mar": "damaged", "run.mar": "ok"}
    assert states(sh, "--quick cut.mtr bad.mar", 1) == {"cut.mtr": "unfinished", "bad.mar": "ok"}
    assert states(sh, "logs/notes.txt run.mar", 2) == {"logs/notes.txt": "unreadable", "run.mar": "ok"}
    assert list(states(sh, "logs", 1).values()) == ["unfinished"] + ["ok"] * 4
    sh("muster check --expect 4 logs/*.mtr && cat run.mar | muster check -")
    assert "5 ranks were expected" in sh.run("muster check --expect 5 logs/*.mtr", status=1).stderr
    report = json.loads(sh("muster check bad.mar --json", status=1))
    assert not report["ok"] and f"damaged at byte {offset}" in report["files"][0]["problems"][0]


def test_check_reads_other_formats(sh, field, data):
    sh("for to in npy nc h5 zarr; do muster array merge run.mar -o out.$to; done")
    sh("cp {} log", data / "clog2/comms6/merged.clog2")
    sh("for to in json otf2 csv; do muster trace merge log --lossy -o out.$to; done")
    assert set(states(sh, "out.* log", 0).values()) == {"ok"}
    sh("truncate -s -100 out.npy out.nc out.json log")
    assert "ok" not in states(sh, "out.npy out.nc out.json log", 1).values()


def test_whatever_muster_writes_passes_check(sh, trace):
    sh("muster trace shift logs/rank1.mtr --by 1s --in-place; muster trace shift run.mtr --by 2=1ms -o a.mtr;"
       "muster trace extract run.mtr --since start+1ms --rank 1-2 -o b.mtr; muster trace shift b.mtr --by 1s -o c.mtr")
    assert set(states(sh, "logs ?.mtr", 0).values()) == {"ok"}


def test_a_step_with_a_lost_tile_is_left_out_or_shows_its_hole(sh, field):
    offset = damage(sh.folder / "run.mar", TILE, 5)
    message = sh.run("muster recover run.mar -o saved.mar", status=1).stderr
    assert f"lost bytes {offset} to" in message and "step 1 lacks T[0:128, 256:512]" in message
    sh("muster check saved.mar && muster array extract saved.mar -o kept.npy")
    assert np.array_equal(np.load(sh.folder / "kept.npy"), field[[0, 2]])

    sh("muster recover run.mar --partial -o parts.mar", status=1)
    assert "0:128, 256:512" in sh.fails("muster array extract parts.mar -o all.npy")
    field[1, :128, 256:] = -1
    for source, status in ("parts.mar", 0), ("run.mar --salvage", 1):
        sh(f"muster array extract {source} --fill -1 -fo all.npy", status=status)
        assert np.array_equal(np.load(sh.folder / "all.npy"), field)


def test_a_step_without_its_commit_is_not_passed_off(sh, field):
    content = (sh.folder / "run.mar").read_bytes()
    last = [offset for offset, kind, _, _ in mtr_reader.frames(content) if kind == COMMIT][-1]
    (sh.folder / "cut.mar").write_bytes(content[:last])
    assert "step 2 lacks its end" in sh.run("muster recover cut.mar -o saved.mar", status=1).stderr
    assert json.loads(sh("muster array ls --json saved.mar"))["steps"] == [0, 1]


def test_a_file_whose_start_is_zeroed_needs_only_its_format_named(sh, field, trace):
    expected = sh("muster trace cat run.mtr | tail -n 1000")
    sh("for file in run.m??; do dd if=/dev/zero of=$file bs=4096 count=1 conv=notrunc; done")
    assert "--from" in sh.fails("muster recover run.mtr -o saved.mtr")
    sh("muster recover run.mtr --from mtr -o saved.mtr", status=1)
    assert sh("muster trace cat saved.mtr | tail -n 1000") == expected
    sh("muster recover run.mar --from mar -o saved.mar", status=1)
    sh("muster array extract saved.mar -o kept.npy")
    assert np.array_equal(np.load(sh.folder / "kept.npy"), field[1:])


@pytest.mark.parametrize("name", ["run.mtr", "logs/rank2.mtr"])
def test_recovery_goes_on_past_a_lost_block_and_pairs_no_state_wrongly(sh, trace, name):
    path = sh.folder / name
    content = path.read_bytes()
    blocks = [frame for frame in mtr_reader.frames(content) if frame[1] == mtr_reader.BLOCK]
    true_events = sh(f"muster trace cat {name} --no-header").splitlines()
    true_states = {(row["start"], row["rank"], row["name"], row["end"])
                   for row in sh.rows(f"muster trace cat {name} --states")}
    damage(path, mtr_reader.BLOCK, 1)
    path.write_bytes(path.read_bytes()[:blocks[-1][0] + 60])
    message = sh.run(f"muster recover {name} -o saved.mtr", status=1).stderr
    assert f"lost bytes {blocks[1][0]} to" in message and "came from time" in message and "closed" in message

    sizes = [payload.varint() for _, _, _, payload in blocks]
    del true_events[sum(sizes[:-1]):], true_events[sizes[0]:sizes[0] + sizes[1]]
    rows = sh("muster check saved.mtr >&2 && muster trace cat saved.mtr --no-header").splitlines()
    assert [row for row in rows if "recovered" not in row] == true_events
    made_up = {tuple(row.split("\t")[i] for i in (0, 1, 4)) for row in rows if "recovered" in row}
    for row in sh.rows("muster trace cat saved.mtr --states"):
        assert ((row["start"], row["rank"], row["name"], row["end"]) in true_states
                or (row["end"], row["rank"], row["name"]) in made_up)
    assert sh("muster trace find saved.mtr --at end --no-header", status=1) == ""
    late = true_events[-500].split("\t")[0]
    salvaged = sh(f"muster trace find {name} --salvage --at {late}", status=1)
    assert salvaged == sh(f"muster trace find saved.mtr --at {late}")


def test_recovering_a_sound_file_changes_nothing(sh, field, trace):
    sh("muster recover run.mar -o a.mar && muster array diff run.mar a.mar")
    sh("muster recover run.mtr -o a.mtr && muster trace diff run.mtr a.mtr")


@pytest.mark.parametrize("name", ["log.mtr", "merged.mtr", "dump.mar", "merged.mar"])
def test_files_of_every_format_version_read_as_they_did(sh, data, name):
    for path in sorted(data.glob(f"native/*/{name}")) or pytest.fail("there is no such file"):
        expected = path.with_name(name + ".txt").read_text()
        command = ("muster trace cat $0" if name.endswith("mtr") else
                   "for v in $(muster array ls --json $0 | grep -oP '\"name\":\"\\K[^\"]+'); do "
                   "muster array cat $0 --partial -v $v; done")
        assert sh(f"muster check {path} >&2 && " + command.replace("$0", str(path))) == expected


def test_check_tells_netcdf_4_from_hdf5(sh, field):
    sh("muster array merge run.mar -o out.nc && muster array merge run.mar -o out.h5")
    assert [row["format"] for row in sh.rows("muster check out.nc out.h5")] == ["netcdf", "hdf5"]
