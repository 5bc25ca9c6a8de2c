"""The limits of muster(1): a value at each works, one past it is refused, and false headers cost little."""

import gzip
import json
import os
import struct
import subprocess

import h5py
import netCDF4
import numpy as np
import pytest

from conftest import BIN
from mtr_reader import checksum

LAST_RANK = 2**31 - 2
TRACE_SINKS = ["mtr", "clog2", "alog", "rlog", "otf2", "json", "pftrace", "tsv", "jsonl"]
ARRAY_SINKS = ["mar", "npy", "raw", "nc", "h5", "zarr"]


@pytest.fixture(scope="module")
def guard():
    """Stops a command that runs away. Sanitizers reserve terabytes of addresses."""
    is_sanitized = "san" in subprocess.check_output(["ldd", BIN / "muster"], text=True)
    return "ulimit -f 200000; " + ("" if is_sanitized else "ulimit -v 1500000; ") + "timeout 60 muster "


def ends_in_order(sh, guard, command):
    result = sh.run(f"{guard}{command} -j 1 >/dev/null", status=None)
    assert result.returncode in (0, 1, 2), f"{command}: exit {result.returncode}"
    assert "out of memory" not in result.stderr and "too large" not in result.stderr, command
    return result


def varints(*numbers):
    def one(number):
        return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + one(number >> 7)
    return b"".join(map(one, numbers))


def blob(content):
    return varints(len(content)) + content


def section(content):
    return varints(len(content)) + blob(content)


def frame(kind, sequence, payload, size=None):
    head = struct.pack("<4sHHQQqQI", b"\x9eMFR", kind, 0, 7, sequence, 0, checksum(payload), size or len(payload))
    return head + struct.pack("<I", checksum(head) % 2**32) + payload


def header(kind):
    head = b"\x89MUSTER\n" + struct.pack("<2sHIQ", kind, 1, 0, 7)
    return head + struct.pack("<Q", checksum(head))


def forged_mar(shape, holes=(), chunks=(), fill=b"", rank=0, writers=0):
    """An index that tells of one constant of bytes, and no frames beside it. `chunks` are (box, grain)."""
    directory = varints(0, 0, *shape, *[0] * len(shape), *shape, len(holes), *sum(holes, []), len(chunks))
    directory += varints(0, 1) if chunks else b""
    directory += b"".join(varints(*box, *grain, 0) for box, grain in chunks)
    entries = {(0, 0, 0, 0, 0): varints(rank + 1, writers, 0),
               (1, 0, 0, 0, 0): blob(b"T") + varints(2, 1, 1, len(shape), 0) + blob(fill) + varints(0),
               (2, -1, 0, 0, 0): b"", (2, 0, 0, 0, 0): varints(2**64 - 1), (3, 0, -2**63, -1, 0): directory}
    page, previous = varints(0), (0,) * 5
    for key, value in entries.items():
        steps = [part - before for part, before in zip(key, previous)]
        page, previous = page + varints(*(step << 1 if step >= 0 else ~step << 1 | 1 for step in steps)), key
        page += blob(value)
    root = section(page)
    return header(b"A") + frame(2, 0, root) + frame(1, 1, struct.pack("<4Q", 32, 0, len(root), 160 + len(root)))


def write_zarr(path, shape, chunk, **more):
    path.mkdir()
    (path / "zarr.json").write_text(json.dumps({
        "zarr_format": 3, "node_type": "array", "shape": shape, "data_type": "uint8", "fill_value": 5,
        "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": chunk}},
        "chunk_key_encoding": {"name": "default"}, "codecs": [{"name": "bytes"}], **more}))


def write_vast_array(path, kind):
    if kind == "hole":
        path.write_bytes(forged_mar([2**30, 2**30], holes=[[0, 0, 2**30, 2**30]], fill=b"\1"))
    elif kind == "grain":
        path.write_bytes(forged_mar([2**30, 2**30], chunks=[([0, 0, 2**30, 2**30], [1, 1])]))
    elif kind == "writers":
        path.write_bytes(forged_mar([1], holes=[[0, 1]], rank=2**31 - 1, writers=2**31))
    elif kind == "npy":
        with path.open("wb") as file:
            np.lib.format.write_array_header_1_0(file, {"descr": "u1", "fortran_order": False, "shape": (2**60,)})
    elif kind == "zarr":
        write_zarr(path, [2**30, 2**30], [2**15, 2**16])
    elif kind == "zarr-grain":
        write_zarr(path, [2**14, 2**14], [1, 1])
    elif kind == "zarr-steps":
        write_zarr(path, [2**26], [1], attributes={"muster_steps": f"0:{2**26}"})
    elif kind == "zarr-strings":
        write_zarr(path, [2**22], [1], data_type="string", fill_value="", codecs=[{"name": "vlen-utf8"}])
    elif kind == "hdf5":
        with h5py.File(path, "w") as file:
            file.create_dataset("T", (2**30, 2**30), "u1", chunks=(2**15, 2**16), compression="gzip")
    elif kind == "records":
        with netCDF4.Dataset(path, "w") as file:
            file.createDimension("time", None)
            file.createVariable("T", "u1", ["time"])[2**26 - 1] = 1
    else:
        with netCDF4.Dataset(path, "w", format="NETCDF3_CLASSIC") as file:
            file.NumFilesInSet = np.int32(1)
            for axis in "yx":
                file.createDimension(axis, 1)
                file.createVariable(axis, "i1", [axis]).domain_decomposition = np.int32([1, 2**24, 1, 1])
            file.createVariable("T", "i1", ["y", "x"])[:] = 1


@pytest.mark.parametrize("kind", ["hole", "grain", "writers", "npy", "zarr", "zarr-grain", "zarr-steps",
                                  "zarr-strings", "hdf5", "records", "masked"])
def test_no_command_runs_away_on_a_tiny_file_with_a_vast_array(sh, guard, kind):
    write_vast_array(sh.folder / "T", kind)
    for command in ["ls T", "ls T --chunks", "stats T -v T", "cat T -v T", "diff T T -v T",
                    *(f"merge T -v T -f -o out.{sink}" for sink in ARRAY_SINKS), "merge T -v T --fill 0 -f -o out.mar"]:
        ends_in_order(sh, guard, f"array {command}")
    for command in ("check T", "recover T -o saved.mar"):
        ends_in_order(sh, guard, command)


@pytest.mark.parametrize("kind, value", [("zarr", "5"), ("hdf5", "0")])
def test_a_vast_sparse_array_is_listed_and_its_regions_are_read(sh, guard, kind, value):
    write_vast_array(sh.folder / "T", kind)
    assert [row["shape"] for row in sh.rows(guard + "array ls T")] == [f"{2**30}x{2**30}"]
    assert [row["value"] for row in sh.rows(guard + "array cat T -v 'T[-1, -2:]'")] == [value] * 2
    assert "past the limit for so little stored data" in sh.fails(guard + "array stats T")


def test_a_gibibyte_of_unstored_cells_and_65536_for_each_stored_byte(sh):
    def claim(size):
        return (sh.folder / "a").write_bytes(forged_mar([size], holes=[[0, size]], fill=b"\1"))
    most = 2**30 + 65536 * claim(2**30)
    claim(most)
    assert sh("muster array merge a --to raw | wc -c") == f"{most}\n"
    claim(most + 1)
    assert "past the limit" in sh.fails("muster array merge a -o out.raw")
    assert sh("muster array merge a --to raw --memory 2G | head -c 1", status=None) == "\1"


def test_the_steps_of_a_small_file(sh):
    for name, steps in (("at", 2**18), ("past", 2**19)):
        write_zarr(sh.folder / name, [steps], [steps], attributes={"muster_steps": f"0:{steps}"})
    assert [row["step"] for row in sh.rows("muster array cat at --step last")] == [str(2**18 - 1)]
    assert "steps are past the limit" in sh.fails("muster array ls past")


def test_a_zarr_chunk_that_unpacks_to_more_than_half_of_the_memory(sh):
    for name, size in (("at", 2**26), ("past", 2**26 + 1)):
        write_zarr(sh.folder / name, [size], [size], codecs=[{"name": "bytes"}, {"name": "zstd"}])
        sh(f"mkdir {name}/c && head -c {size} /dev/zero | zstd >{name}/c/0")
    assert [row["value"] for row in sh.rows("muster array cat at -v 'at[7]' --memory 128M")] == ["0"]
    assert "past the limit" in sh.fails("muster array cat past -v 'past[7]' --memory 128M")


def test_axes(sh):
    for axes in (16, 17):
        np.save(sh.folder / f"{axes}.npy", np.ones([1] * axes, "u1"))
    sh("muster array merge 16.npy -o 16.mar && muster array merge 16.mar -o back.npy")
    assert np.load(sh.folder / "back.npy").ndim == 16
    assert "axes" in sh.fails("muster array ls 17.npy")


def test_the_size_of_an_array_and_of_a_tile(sh):
    for size, grain, cause in ((2**61, 2**26, None), (2**61 + 1, 1, "an index"), (2**61, 2**26 + 1, "a tile")):
        (sh.folder / "T").write_bytes(forged_mar([size], chunks=[([0, size], [grain])]))
        if cause:
            assert cause in sh.fails("muster array ls T --chunks")
        else:
            assert str(size) in sh("muster array ls T --chunks")


def test_the_size_of_an_element(sh):
    sh(f"head -c {2**24} /dev/zero >at.raw && head -c {2**24 + 1} /dev/zero >past.raw")
    sh(f"muster array merge at.raw --dtype S{2**24} --shape 1 -o at.mar && muster array merge at.mar -o back.raw")
    sh("cmp at.raw back.raw")
    assert "--dtype" in sh.fails(f"muster array merge past.raw --dtype S{2**24 + 1} --shape 1 -o past.mar")


@pytest.mark.parametrize("owner", ["variable", "axis", "attribute"])
def test_the_names_of_arrays(sh, owner):
    for size in (4096, 4097):
        name = "n" * size
        write_zarr(sh.folder / f"{size}", [1], [1], dimension_names=[name if owner == "axis" else "x"],
                   attributes={name: 1} if owner == "attribute" else {})
    np.save(sh.folder / "a.npy", np.ones(1))
    at, past = (f"a.npy --name {'n' * size}" if owner == "variable" else size for size in (4096, 4097))
    assert "n" * 4096 in sh(f"muster array merge {at} | muster array ls - --json")
    assert "4096 bytes" in sh.fails(f"muster array merge {past} -o out.mar")


def test_the_rank_of_a_dump(sh):
    for rank in (2**31 - 1, 2**31):
        (sh.folder / str(rank)).write_bytes(forged_mar([0], rank=rank))
    assert [row["name"] for row in sh.rows(f"muster array ls {2**31 - 1}")] == ["T"]
    assert f"no rank {2**31}" in sh.fails(f"muster array ls {2**31}")


@pytest.mark.parametrize("kind, half", [(b"A", "array"), (b"T", "trace")])
def test_the_size_of_a_frame_and_of_what_it_unpacks_to(sh, guard, kind, half):
    def message(content):
        (sh.folder / "a").write_bytes(header(kind) + content)
        return sh.run(f"{guard}{half} ls a --salvage", status=None).stderr
    assert "truncated" in message(frame(16, 0, b"", 2**28))
    assert f"past the limit of {2**28}" in message(frame(16, 0, b"", 2**28 + 1))
    assert "cannot be stored in 9" in message(frame(16, 0, varints(2**28) + blob(bytes(9))))
    assert "a section's size" in message(frame(16, 0, varints(2**28 + 1) + blob(bytes(9000))))


def write_job(path, ranks=(0, 1), job_size=2, members=(0, 1, 2), remote=None, thread=0, name="work", attributes=None):
    """Two ranks that send each other a message, in Chrome JSON as muster writes it."""
    def ranges(numbers):
        return [dict(zip(("first", "stride", "count"), numbers))] if numbers else []
    events = []
    for pid, (rank, peer) in enumerate((ranks, ranks[::-1]), 1):
        def event(ph, ts, **fields):
            return {"ph": ph, "pid": pid, "tid": pid, "ts": ts, **fields}
        message = {"seq": 0, "peer": peer, "tag": 1, "bytes": 8, "comm": "c"}
        events += [event("M", 0, name="thread_name", muster="location", args={"rank": rank, "thread": thread}),
                   event("B", 1, name=name, args=attributes or {}),
                   event("X", 2, dur=0, name="send", muster="send", args=message),
                   event("X", 3, dur=0, name="recv", muster="recv", args=message),
                   event("i", 5, name="MPI_Barrier", muster="collective",
                         args={"seq": 0, "op": "barrier", "duration_ns": 1000, "comm": "c"}),
                   event("E", 6)]
    path.write_text(json.dumps({
        "distributedInfo": {"world_size": job_size},
        "muster": {"communicators": [{"key": "c", "members": ranges(members), "remote": ranges(remote)}]},
        "traceEvents": events}))


@pytest.mark.parametrize("claims", [
    {"ranks": (0, LAST_RANK)}, {"job_size": LAST_RANK + 1}, {"thread": 2**32 - 1},
    {"members": (0, 1, LAST_RANK + 1)}, {"members": (0, 0, LAST_RANK + 1)},
    {"members": (0, 2, 2**30), "remote": (LAST_RANK - 1, -2, 2**30 - 1)}], ids=str)
def test_no_command_runs_away_on_a_tiny_trace_of_a_vast_job(sh, guard, claims):
    write_job(sh.folder / "a.json", **claims)
    sh(guard + "trace merge a.json -o a.mtr")
    assert str(max(np.max(value) for value in claims.values())) in sh("muster trace merge a.mtr --to chrome")
    for command in ["ls a.mtr", "ls a.mtr --json", "cat a.mtr --follow", "stats a.mtr --json", "diff a.mtr a.json",
                    "find a.mtr --before end --each-rank", "sync a.mtr -o synced.mtr", "shift a.mtr --by 1 --to mtr",
                    "extract a.mtr --rank 0 --to mtr"]:
        assert ends_in_order(sh, guard, f"trace {command}").returncode == 0, command
    for sink in TRACE_SINKS:
        assert ends_in_order(sh, guard, f"trace merge a.mtr --lossy -o out.{sink}").returncode == 0, sink
        # The old formats have no room for such a thread.
        if sink != "pftrace" and not ("thread" in claims and sink.endswith(("clog2", "alog", "rlog"))):
            assert len(sh.rows(f"{guard}trace cat out.{sink} --kind send,recv")) == 4, sink


@pytest.mark.parametrize("column, most", [("rank", LAST_RANK), ("thread", 2**32 - 1)])
def test_the_numbers_of_ranks_and_threads(sh, column, most):
    def table(number):
        return "time,rank,thread,kind,name\n1,{rank},{thread},instant,a\n".format(
            **{"rank": 0, "thread": 0, column: number})
    assert sh.rows("muster trace merge - | muster trace cat -", stdin=table(most))[0][column] == str(most)
    assert column in sh.run("muster trace cat -", stdin=table(most + 1), status=2).stderr


def test_the_names_of_events(sh):
    for size in (2**20, 2**20 + 1):
        write_job(sh.folder / f"{size}.json", name="n" * size)
    assert len(sh.rows(f"muster trace merge {2**20}.json | muster trace cat -")[0]["name"]) == 2**20
    assert f"past the limit of {2**20}" in sh.fails(f"muster trace ls {2**20 + 1}.json")


def test_the_nesting_of_attributes(sh):
    for depth in (64, 65):
        write_job(sh.folder / f"{depth}.json", attributes={"a": json.loads("[" * (depth - 1) + "]" * (depth - 1))})
    assert "[" * 63 in sh("muster trace merge 64.json | muster trace cat -")
    assert "limit of 64" in sh.fails("muster trace ls 65.json")


def test_json_that_only_nests_or_only_unpacks(sh, guard):
    (sh.folder / "a.json").write_text('[{"ph":"i","ts":1,"pid":1,"args":{"a":' + "[" * 10**6)
    (sh.folder / "b.json.gz").write_bytes(gzip.compress(b'[{"ph":"i","ts":1,"pid":1,"name":"') +
                                          2048 * gzip.compress(b"a" * 2**20))
    write_zarr(sh.folder / "c", [1], [1], attributes={"a": "deep"})
    metadata = sh.folder / "c" / "zarr.json"
    metadata.write_text(metadata.read_text().replace('"deep"', "[" * 10**5 + "]" * 10**5))
    for command in ("trace ls a.json", "trace ls b.json.gz", "array ls c"):
        assert ends_in_order(sh, guard, command).returncode == 2


@pytest.mark.skipif("MUSTER_SANITIZE" in os.environ, reason="reaching the limit takes minutes under a sanitizer")
def test_states_nest_to_any_depth_but_do_not_cross_without_end(sh, guard):
    def write(name, *runs):
        rows = (f"0,0,{row}\n" * count for row, count in runs)
        (sh.folder / name).write_text("time,rank,kind,name\n" + "".join(rows))
    write("deep.csv", ("enter,a", 200000), ("leave,a", 200000))
    write("crossed.csv", ("enter,a", 4096), ("enter,b", 4096), ("leave,a", 4096))
    write("endless.csv", ("enter,a", 200000), ("enter,b", 200000), ("leave,a", 200000))
    assert sh.rows(guard + "trace stats deep.csv")[0]["calls"] == "200000"
    assert [row["calls"] for row in sh.rows(guard + "trace stats crossed.csv")] == ["4096"] * 2
    assert "past the limit" in sh.fails(guard + "trace stats endless.csv")
