"""Usage: seeds.py FOLDER. Writes FOLDER/TARGET/N for each fuzz target, from tests/data and from the built programs.

case.hpp describes what an input holds.
"""

import gzip
import io
import json
import pathlib
import struct
import sys
import tempfile
import zlib

import numpy as np

sys.path[:0] = [str(pathlib.Path(__file__).resolve().parents[1] / folder) for folder in ("cli", "cli/support")]
from conftest import ROOT, Shell  # noqa: E402
from mpe_logs import encode_clog, encode_irlog  # noqa: E402

DATA = ROOT / "tests" / "data"
EVENTS = """time,rank,thread,kind,name,peer,tag,bytes,value,op,note
0.1,0,0,enter,work,,,,,,first
0.2,1,0,enter,work,,,,,,
0.3,0,0,enter,MPI_Send,,,,,,
0.4,0,0,send,,1,7,64,,,
0.5,0,0,leave,MPI_Send,,,,,,
0.35,1,0,recv,,0,7,64,,,
0.6,1,0,send,,0,7,8,,,
0.7,0,0,recv,,1,7,8,,,
0.8,0,0,collective,MPI_Barrier,,,,,barrier,
0.8,1,0,collective,MPI_Barrier,,,,,barrier,
0.85,1,2,counter,heat,,,,1.5,,"a, ""b"" c"
0.86,1,2,instant,tick,,,,,,12
0.9,0,0,leave,work,,,,,,
"""


def case(files, *options):
    parts = [f"\n==> {name}\n".encode() + (content.encode() if isinstance(content, str) else content)
             for name, content in files.items()]
    return "\n".join(options).encode() + b"".join(parts)


def files_of(folder, *patterns):
    paths = sorted(path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    assert paths, patterns
    return {str(path.relative_to(folder)).replace("=", "-"): path.read_bytes() for path in paths}


def npy_of(values):
    np.save(content := io.BytesIO(), values)
    return content.getvalue()


def mar(sh):
    sh("muster array merge dump.*.mar --level 0 --layout keep -o keep.mar")
    sh("muster array merge ocean.mar --level 0 --chunks 2,4 -o raw.mar")
    sh("muster array extract ocean.mar -v 'sst[1:3, 2:]' --level 0 -o window.mar")
    (sh.folder / "ramp.npy").write_bytes(npy_of(np.arange(900, dtype="f4").reshape(30, 30)))
    for level in (0, 1, 9):
        sh(f"muster array pack ramp.npy --offset 30,0 --shape 60,30 --level {level} -o ramp{level}.mar")
        yield case(files_of(sh.folder, f"ramp{level}.mar"), "seal", "partial")
    wave = np.sin(np.arange(240) / 9).reshape(4, 6, 10) * 300
    wave[1, 2, 3:6] = np.nan
    for dtype, option in ("f4", "--tolerance 1e-4"), ("f8", "--tolerance 1e-9"), ("f8", "--keepbits 7"):
        (sh.folder / "wave.npy").write_bytes(npy_of(wave.astype(dtype)))
        sh(f"muster array pack wave.npy {option} -fo wave.mar")
        yield case(files_of(sh.folder, "wave.mar"), "seal")
    for pattern in ("dump.*.mar", "dump.1.mar", "keep.mar", "raw.mar", "window.mar", "ocean.mar"):
        yield case(files_of(sh.folder, pattern), "seal", "partial")
    yield case(files_of(sh.folder, "window.mar"))


def pieces(sh):
    for values in (np.arange(6.0).reshape(2, 3), np.asfortranarray(np.ones((3, 3), ">i2")), np.array([b"ab", b"c"]),
                   np.array(True), np.ones(2, "c8"), np.ones(1, "f16")):
        yield case({"a.npy": npy_of(values)})
    yield case({f"T.{n}.npy": npy_of(np.full((3, 4), n, "u1")) for n in range(4)}, "grid 2,2", "ghost 1")
    yield case({f"s{n}.T.raw": bytes(16) for n in range(2)}, "dtype >f4", "shape 3", "skip 4", "step-from s%s.*")
    for marker in (">i", "<i", "<q"):
        def record(size, before=1, after=1):
            return struct.pack(marker, before * size) + bytes(size) + struct.pack(marker, after * size)
        content = record(12) + record(8) + record(24) + record(8) + record(16, -1) + record(8, 1, -1)
        yield case({"a.0": content, "a.1": content}, "records t:f8:scalar,u:f4", "shape 4,3", "grid 2,1", "order F",
                   "skip-records 1")
    for folder, pattern in ("RC", "*"), ("Depth", "*"), ("T.0000000003", "*.001.001.*"), ("diag", "*3.00[12].001.*"):
        yield case(files_of(DATA / "mitgcm" / folder, pattern), "partial")
    yield case(files_of(DATA / "mitgcm" / "Depth", "Depth.00[13].*"), "fill 0")


def netcdf(sh):
    for folder in ("fms", "nemo", "roms-croco", "roms-ucla", "wrf"):
        tiles = [item for item in files_of(DATA / folder, "[a-z]*").items() if item[1].startswith(b"CDF")]
        for count in (1, len(tiles) if folder.startswith("roms") else 2):
            yield case(dict(tiles[:count]), "partial" if count < len(tiles) else "")
    for version, number in ((1, ">I"), (2, ">I"), (5, ">Q")):
        def n(*values):
            return b"".join(struct.pack(number, value) for value in values)

        def name(text):
            return n(len(text)) + text.encode().ljust((len(text) + 3) // 4 * 4, b"\0")

        def word(value):
            return struct.pack(">I", value)
        marks = [name("muster_steps") + word(2) + name("3:5")] + [
            name(mark) + word(4) + n(1) + word(value) for mark, value in (("muster_offset", 1), ("muster_shape", 3))]
        head = (b"CDF" + bytes([version]) + n(2) + word(10) + n(2) + name("t") + n(0) + name("x") + n(2) + word(0) +
                n(0) + word(11) + n(1) + name("v") + n(2, 0, 1) + word(12) + n(3) + b"".join(marks) + word(5) + n(8))
        head += word(len(head) + 4) if version == 1 else struct.pack(">Q", len(head) + 8)
        yield case({"a.nc": head + bytes(16)}, "partial")


def zarr(sh):
    sh("muster array merge ocean.mar -v sst -o ocean.zarr && muster array merge dump.*.mar -v words -o words.zarr")
    sh("muster array split ocean.mar -v sst --grid 2,1 --level 0 -o part%r.zarr")
    for store in ("ocean", "words", "part1"):
        yield case(files_of(sh.folder, f"{store}.zarr/**/*"), "partial")

    def array(codecs, **more):
        return json.dumps({"zarr_format": 3, "node_type": "array", "shape": [3, 4], "data_type": "int16",
                           "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [2, 4]}},
                           "chunk_key_encoding": {"name": "default"}, "fill_value": 0, "codecs": codecs, **more})
    plain = [{"name": "bytes", "configuration": {"endian": "little"}}]
    attributes = {"a": [1, 2.5], "b": {"c": [None, "d"]}, "_FillValue": "AAAAAAAA+H8=", "muster_steps": "0:6:2"}
    yield case({"a/zarr.json": array(plain, attributes=attributes, dimension_names=["t", None]), "a/c/0/0": bytes(16)})
    yield case({"a/zarr.json": array(plain, data_type="complex64", fill_value=["NaN", "0x7fc00000"])})
    yield case({"a/zarr.json": array([{"name": "vlen-utf8"}], data_type="string", fill_value="-"),
                "a/c/0/0": struct.pack("<I", 8) + 8 * b"\1\0\0\0a"})
    # Without the CRC, which would stop every mutation of the index.
    shard = {"name": "sharding_indexed", "configuration": {
        "chunk_shape": [2, 2], "codecs": plain, "index_codecs": plain, "index_location": "end"}}
    yield case({"a/zarr.json": array([shard]), "a/c/1/0": bytes(8) + struct.pack("<4q", 0, 8, -1, -1)})
    yield case({"a/zarr.json": array([*plain, {"name": "gzip"}]), "a/c/0/0": gzip.compress(bytes(16), mtime=0)})
    turned = [{"name": "transpose", "configuration": {"order": [1, 0]}}, *plain]
    yield case({"a/zarr.json": array(turned, data_type={"name": "numpy.datetime64", "configuration": {
        "unit": "M", "scale_factor": 2}}), "a/c/0/0": bytes(64)})

    def old_array(dtype, *filters, **more):
        return json.dumps({"zarr_format": 2, "shape": [3], "chunks": [2], "dtype": dtype, "fill_value": None,
                           "order": "F", "filters": filters, "compressor": None, **more})
    times = json.dumps({"_ARRAY_DIMENSIONS": ["t"], "units": "days since 2000-01-01"})
    scaled = {"id": "fixedscaleoffset", "dtype": "<f4", "astype": ">i2", "scale": 2, "offset": 1}
    yield case({"a/.zgroup": '{"zarr_format": 2}', "a/t/.zattrs": times, "a/t/0": bytes(4),
                "a/t/.zarray": old_array("<f4", scaled, {"id": "delta", "dtype": ">i2"}, {"id": "shuffle"}),
                "a/.zmetadata": json.dumps({"metadata": {".zattrs": {"title": "run"}}})})
    yield case({"a/.zarray": old_array(">U1", compressor={"id": "zlib"}), "a/0": zlib.compress(b"\0\0\0a" * 2)})
    yield case({"a/.zarray": old_array("|b1", {"id": "packbits"}), "a/0": b"\6\x80"})


def bp(sh):
    for name in ("flattened", "joined-bp4", "joined-bp5", "odd-bp4-C"):
        yield case(files_of(DATA / "adios", f"{name}.bp/[md]*"))
    yield case(files_of(DATA / "adios", "odd-bp3-F.bp", "odd-bp3-F.bp.dir/*"))
    yield case(files_of(DATA / "adios", "odd-bp5-C.bp/[md]*"))
    yield case(files_of(DATA / "adios" / "adios1-bp3-fortran", "run.bp"))


def otf2(sh):
    folder = DATA / "otf2" / "eztrace-halo8"
    for content in files_of(folder, "*.otf2", "*.def", "*/0.*").values():
        yield case({"a": content}, "chunk 262144")
    for order, mark in (("<", b"B"), (">", b"#")):
        def chunk(last):
            return (b"\3" + mark + struct.pack(order + "QQ", last - 1, last) + b"\5" + struct.pack(order + "Q", last) +
                    b"\x0c\xff\6\1a\x0e\xff" + struct.pack(order + "Q", 1) + b"a")
        yield case({"a": chunk(2).ljust(64, b"\0") + chunk(4) + b"\2"}, "chunk 64")


def mtr(sh):
    sh("muster trace merge log.*.mtr --level 0 -o logs.mtr && muster trace merge events.csv --level 0 -o events.mtr")
    sh("muster trace sync events.mtr --level 0 -o synced.mtr")
    for level in (0, 1):
        sh(f"muster trace extract {{}} --rank 0-1 --until start+300us --level {level} -o comms{level}.mtr",
           DATA / "clog2" / "comms6" / "merged.clog2")
    # Compact, and too small for zstd to hide its columns.
    rows = [f"{n}.00{n % 3},0,instant,tick,{n * n}" for n in range(1, 30)]
    sh("muster trace merge - --from csv -o compact.mtr", stdin="\n".join(["time,rank,kind,name,id", *rows, ""]))
    yield case(files_of(sh.folder, "compact.mtr"), "seal")
    for pattern in ("log.*.mtr", "log.1.mtr", "logs.mtr", "events.mtr", "synced.mtr", "comms0.mtr", "comms1.mtr"):
        yield case(files_of(sh.folder, pattern), "seal")
    yield case(files_of(sh.folder, "log.0.mtr"))


def clog(sh):
    for name, pattern in (("threads4", "ranks/*2"), ("threads4", "ranks/*[01]"), ("unfinished4", "ranks/*1"),
                          ("drift8", "ranks/*1"), ("comms6", "ranks/*1"), ("threads4", "merged.clog2")):
        yield case(files_of(DATA / "clog2" / name, pattern))
    yield case({"a": encode_clog([
        (0, 0, "raw", -201, -1, 0, "MPI_ANY_TAG"), (1, 0, "raw", 13, 0, 0, ""), (2, 0, "coll", 13, 1, 91, 8, 0),
        (3, 0, "raw", 14, 0, 0, ""), (4, 0, "msg", -102, 5, 1, 91, 24, 0), (5, 1, "raw", -101, 0, 0, "5 24"),
        (6, 1, "raw", 500, 0, 0, "a"), (7, 0, "sdef", 200, 500, 501, "red:gray", "work"), (7, 0, "edef", 600, "tick"),
        (8, 1, "shift", 5.0)], 1024)})


def rlog(sh):
    sh("muster trace merge events.csv --lossy -o events.rlog && muster trace merge events.csv --lossy -o events.alog")
    sh("muster trace extract {} --until start+300us --lossy -o a.rlog", DATA / "rlog" / "halo4" / "merged.rlog")
    for name in ("events.rlog", "events.alog", "a.rlog"):
        yield case(files_of(sh.folder, name))
    yield case({"a": b"".join((DATA / "alog" / "ring5" / "run.alog").read_bytes().splitlines(True)[:50])})
    for order in "<>":
        yield case({f"log{rank}.irlog": encode_irlog([
            ("state", 1, "255 0 0", "work"), ("comm", 7, rank), ("event", rank, 1, 1, 0.2, 0.3),
            ("half", rank, rank, 1 - rank, 3, 8, 0.25), ("event", rank, 1, 0, 0.1, 0.4)], order) for rank in (0, 1)})
    yield case(files_of(DATA / "rlog" / "skew6" / "ranks", "log1.irlog"))


def chrome(sh):
    sh("muster trace merge log.*.mtr -o logs.json && muster trace sync events.csv -o events.json")
    yield case(files_of(sh.folder, "logs.json"))
    yield case(files_of(sh.folder, "events.json"))
    events = [{"ph": phase, "name": "a", "cat": "c", "pid": 1, "tid": "t", "ts": 1.5 + time, "dur": 3, "id": 7}
              for time, phase in enumerate("BXXEbneistfO")]
    events += [{"ph": "C", "name": "n", "pid": "p", "ts": "2e1", "args": {"value": 1, "b": -2.5}},
               {"ph": "X", "name": "ncclKernel_AllReduce", "cat": "kernel", "pid": 0, "tid": 7, "ts": 4, "dur": 1,
                "args": {"list": [1, {"a": None}], "text": "\u00e9\n", "Process Group Name": "0"}}]
    events += [{"ph": "M", "name": name, "pid": 1, "tid": "t", "args": {"name": "x", "sort_index": 2, "labels": "GPU"}}
               for name in ("process_name", "thread_name", "process_labels", "thread_sort_index")]
    text = json.dumps(events, separators=",:").encode()
    yield case({"a.json": text[:-1]})
    yield case({"a.json.gz": text}, "seal")
    yield case({"a.json.gz": gzip.compress(text[:99], mtime=0) + gzip.compress(text[99:], 0, mtime=0)})
    yield case({f"r{rank}.json": json.dumps({
        "distributedInfo": {"rank": rank, "world_size": 2}, "host_name": "h", "traceEvents": events[-6:-3],
        "baseTimeNanoseconds": 10**18}) for rank in (0, 1)})


def tables(sh):
    sh("muster trace merge log.*.mtr -o logs.tsv && muster trace merge events.csv -o events.jsonl")
    for name in ("events.csv", "logs.tsv", "events.jsonl"):
        yield case(files_of(sh.folder, name))
    short = {"a.csv": '\ufeffA title\r\nTime;Rank;Kind;Name\r\n1,5;0;Begin;"a\nb"\r\n1.000,25;1;end;a\r\n'}
    for offsets in ("rank,offset,at\n0,1ms,0\n0,2e-3,5\n1,-0.5,\n", "0.5 -1\n"):
        yield case({**short, "offsets": offsets})
    yield case({"a": bytes(16), "b": npy_of(np.ones((1, 2), "f4")), "manifest":
                'file,offset,count,name,step,dtype,skip\na,"0,0",1x2,T,1,f4,8\nb,(1;0),,T,1,,\n'}, "partial")
    yield case({"list": "\ufeffr1\r\nr10\n r2 \n-\n"})
    for text in ("1.5 GiB", "end-2.5e3us", "12ppm", "0-8:8,3", "send,recv", "(4, 4,)", "t:>f8:scalar,u:S3", "1-2.5j",
                 "x=-1:0:-2", "..., 3", "0:4:2,9", "complex128", "nan"):
        yield case({}, f"text {text}")
    sh("muster array merge ocean.mar -v sst --level 0 -o sst.mar -v x -v time")
    for variable, step in (("sst[1:3, ::-2]", "last"), ("s*[x~102.4]", "0:30:2,1")):
        yield case(files_of(sh.folder, "sst.mar"), f"variable {variable}", f"step {step}")


TARGETS = (mar, pieces, netcdf, zarr, bp, otf2, mtr, clog, rlog, chrome, tables)


def write_seeds(target, folder):
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        sh = Shell(pathlib.Path(scratch))
        sh("c-user write && sample-dump ocean && cat >events.csv", stdin=EVENTS)
        for number, seed in enumerate(target(sh)):
            (folder / str(number)).write_bytes(seed)


if __name__ == "__main__":
    for target in TARGETS:
        write_seeds(target, pathlib.Path(sys.argv[1]) / target.__name__)
