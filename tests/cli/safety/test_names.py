"""Names from files stay text: they steer no terminal, break no JSON, become no formula and lead to no other path."""

import csv
import io
import json
import os
import pty
import re
import shlex
import shutil
import subprocess
import xml.etree.ElementTree

import h5py
import numpy as np
import pytest

from conftest import skip_if_left_out

NAMES = [b"../../up", b"/abs", b"\x1b[31mred\x1b]0;t\x07", b"\xc2\x9b31m\x7f", "\u202eabc\u2066\u2028".encode(),
         b"nul\0after", b"two\nhint: forged", b"\rover", b"bad\xff\x9b", b"q\"'\\,;<&", b"=1+A1", b"+A1", b"-A1",
         b"@SUM(A1)", b"\t=A1", b"\n=A1", b"%n%r{}"]
# One name with all that a file's name can hold.
MIXED = b"=" + b"".join(NAMES[2:]).replace(b"\0", b"")
STEERING = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def assert_text(output):
    assert not STEERING.search(output.decode()), output
    assert b"\nhint: forged" not in output


def run(sh, line, status=(0,), terminal=False):
    """Standard output, after a look at standard error. Both go to one terminal if that is asked for."""
    arguments = [shutil.which("muster", path=sh.env["PATH"]), *shlex.split(line)]
    if not terminal:
        result = subprocess.run(arguments, cwd=sh.folder, capture_output=True, timeout=60)
        skip_if_left_out(result.stderr.decode(errors="replace"))
        assert result.returncode in status, (line, result.stderr)
        assert_text(result.stderr)
        return result.stdout
    ours, theirs = pty.openpty()
    child = subprocess.Popen(arguments, cwd=sh.folder, stdout=theirs, stderr=theirs)
    with child, open(ours, "rb", 0) as screen:
        os.close(theirs)
        output = b""
        try:
            while more := screen.read(65536):
                output += more
        except OSError:
            pass  # That is how a terminal ends.
    assert child.returncode in status, (line, output)
    return output.replace(b"\r\n", b"\n")


def quoted(name):
    return shlex.quote("./" + os.fsdecode(name))


def write(sh, name, content):
    (sh.folder / os.fsdecode(name)).write_bytes(content)
    return quoted(name)


def escaped(name):
    return "".join(f"\\x{byte:02x}" for byte in name)


@pytest.fixture
def trace(sh):
    """Inputs with the names in events, attributes, communicators, hosts, locations and their own names."""
    lines = ["time\trank\tkind\tname\tpeer\ttag\tbytes\tcomm\tvalue\tattrs"]
    for number, name in enumerate(NAMES):
        text, attrs = escaped(name), escaped(json.dumps({name.decode("latin-1"): name.decode("latin-1")}).encode())
        lines += [f"{number}\t0\tenter\t{text}\t\t\t\t\t\t{attrs}", f"{number}.1\t0\tsend\t{text}\t1\t1\t8\t{text}\t\t",
                  f"{number}.2\t1\trecv\t{text}\t0\t1\t8\t{text}\t\t", f"{number}.3\t1\tcounter\t{text}\t\t\t\t\t1\t",
                  f"{number}.5\t0\tleave\t{text}\t\t\t\t\t\t"]
    texts = [name.decode(errors="replace") for name in [MIXED, *NAMES]]
    events = [event for thread, text in enumerate(texts) for event in [
        {"ph": "M", "name": "thread_name", "pid": 1, "tid": thread, "args": {"name": text}},
        {"ph": "X", "name": text, "cat": text, "pid": 1, "tid": thread, "ts": thread, "dur": 1, "args": {text: text}}]]
    profile = {"distributedInfo": {"rank": 2}, "host_name": texts[0], texts[0]: texts[0], "traceEvents": events}
    return (write(sh, MIXED + b".tsv", "\n".join([*lines, ""]).encode()) + " " +
            write(sh, MIXED + b".json", json.dumps(profile).encode()))


@pytest.fixture
def arrays(sh):
    """Inputs with the names in variables, attributes, axes, strings and their own names."""
    np.save(sh.folder / "piece.npy", np.arange(4.0))
    files = [quoted(MIXED + b".h5")]
    for number, name in enumerate([b"../../up", b"a/../../up", os.fsencode(sh.folder / "absolute")]):
        run(sh, f"array pack piece.npy --name {shlex.quote(name.decode())} -o p{number}.mar")
        files.append(f"p{number}.mar")
    with h5py.File(sh.folder / os.fsdecode(MIXED + b".h5"), "w") as file:
        file["strings"] = np.array(NAMES)
        for name in (name for name in NAMES if b"/" not in name and b"\0" not in name):
            variable = file.create_dataset(name.decode(errors="replace"), data=np.arange(4.0))
            variable.dims[0].label = name.decode(errors="replace")
            for owner in (file, variable):
                owner.attrs[name] = np.bytes_(name)
        axis = file.create_dataset(MIXED.decode(errors="replace"), data=np.arange(4.0))
        axis.make_scale()
        file.create_dataset("field", data=np.arange(4.0)).dims[0].attach_scale(axis)
    return " ".join(files)


def assert_no_formula(output):
    for cells in csv.reader(io.StringIO(output.decode("latin-1").replace("\0", " "), newline=""), strict=True):
        for cell in cells:
            assert not re.match(r"[=+\-@\t\r\n]", cell) or re.fullmatch(r"[-+][\d.e+-]+", cell), cell


def check_outputs(sh, line, tables=True, report=False, status=(0,)):
    outputs = [run(sh, line, status), run(sh, line, status, terminal=True)]
    if tables:
        # Within its quotes, a CSV cell keeps its newlines.
        outputs += [run(sh, f"{line} --to csv", status, terminal=True).replace(b"\n", b" "),
                    run(sh, f"{line} --to jsonl", status)]
        assert all(isinstance(json.loads(row), dict) for row in outputs[-1].splitlines())
        assert_no_formula(run(sh, f"{line} --to csv", status))
    if report:
        outputs.append(run(sh, f"{line} --json", status))
        assert json.loads(outputs[-1])
    for output in outputs:
        assert output
        assert_text(output)


@pytest.mark.parametrize("command", ["cat", "cat --states", "cat --messages", "find --at 2.2", "find --after 0 -n 200",
                                     "stats --by name", "stats --by rank", "stats --by pair"])
def test_tables_of_traces(sh, trace, command):
    check_outputs(sh, f"trace {command} {trace}", report=command.startswith("stats"))


def test_reports_on_traces(sh, trace):
    check_outputs(sh, f"trace ls {trace}", tables=False, report=True)
    check_outputs(sh, f"trace sync --dry-run {trace}", tables=False, report=True)
    run(sh, f"trace shift {trace} --by 1ms -o later.mtr")
    check_outputs(sh, f"trace diff later.mtr --with {trace}", tables=False, status=(1,))
    run(sh, f"trace sync {trace} --dry-run --save-offsets offsets.csv")
    assert re.fullmatch(r"[a-z,]+\n[-\d.,\n]+", (sh.folder / "offsets.csv").read_text())


@pytest.mark.parametrize("style", ["tsv", "csv"])
def test_names_come_back_from_a_table_as_they_were(sh, trace, style):
    write(sh, b"table", run(sh, f"trace cat {trace} --rank 0 --kind enter --to {style}"))
    cells = run(sh, "trace cat table --columns name --no-header").splitlines()
    assert [cell.decode("unicode_escape").encode("latin-1") for cell in cells] == NAMES


def test_json_holds_the_very_characters(sh, trace):
    rows = run(sh, f"trace cat {trace} --rank 0 --kind enter --to jsonl").splitlines()
    assert [json.loads(row)["name"] for row in rows] == [
        name.decode(errors="backslashreplace") for name in NAMES]


@pytest.mark.parametrize("command", ["cat -v strings", "cat -v field --coords", "ls --chunks", "stats",
                                     "find --where max --coords"])
def test_tables_of_arrays(sh, arrays, command):
    check_outputs(sh, f"array {command} {arrays}", report=command == "stats")


def test_reports_on_arrays(sh, arrays):
    check_outputs(sh, f"array ls {arrays}", tables=False, report=True)
    check_outputs(sh, f"array diff p0.mar --with {arrays}", tables=False, status=(1,))
    run(sh, f"array cat {arrays} -v absent", status=(2,))


def test_plots(sh, trace, arrays):
    for number, line in enumerate([f"trace plot {trace}", f"array plot {arrays} -v field"]):
        assert_text(run(sh, line))
        run(sh, f"{line} -o {number}.svg")
        assert xml.etree.ElementTree.parse(sh.folder / f"{number}.svg").getroot().tag.endswith("svg")


def test_a_message_is_one_line_and_reaches_its_cause(sh):
    name = write(sh, MIXED, b"time\trank\tkind\tname\n1\t0\t" + escaped(b"\0" + MIXED).encode() + b"\ta\n")
    output = run(sh, f"trace cat {name}", status=(2,), terminal=True)
    assert_text(output)
    assert output.count(b"%n%r{}") == 2
    for command in ["trace ls", "array ls", "recover -o out.mtr"]:
        run(sh, f"{command} {quoted(MIXED + b'.absent')}", status=(2,))


def test_the_progress_line_holds_no_name(sh):
    os.mkfifo(sh.folder / os.fsdecode(MIXED))
    feed = "{ echo time,rank,kind,name; yes 1,0,instant,a | head -40000; sleep 1.2; yes 2,0,instant,a | head -40000; }"
    with subprocess.Popen(["sh", "-c", feed + ' > "$0"', MIXED], cwd=sh.folder):
        output = run(sh, f"trace merge {quoted(MIXED)} --memory 1M -o out.mtr", terminal=True)
    assert re.fullmatch(rb"(\rmuster trace merge[ :\[\]#.%\ddone]*)+\r +\r", output)


def written_by(sh, line):
    """The new paths, which must all lie in the output's own folder."""
    (sh.folder / "a/b/out").mkdir(parents=True)
    before = set(sh.folder.rglob("*"))
    run(sh, line)
    paths = [str(path.relative_to(sh.folder / "a/b/out")) for path in set(sh.folder.rglob("*")) - before]
    assert_text(os.fsencode("\t".join(paths)))
    assert paths and "\n" not in "".join(paths)
    return paths


@pytest.mark.parametrize("ending", ["mtr", "json", "otf2", "clog2", "rlog", "alog", "pftrace", "csv"])
def test_no_name_of_a_trace_becomes_a_path(sh, trace, ending):
    paths = written_by(sh, f"trace extract {trace} --every 9s --lossy -o a/b/out/%n.{ending}")
    assert all(re.fullmatch(rf"\d(\.{ending}|\.def|/\d+\.(evt|def))?", path) for path in paths), paths
    first = sh.folder / "a/b/out" / min(path for path in paths if path.endswith(ending))
    if ending == "json":
        assert_text(first.read_bytes())
        assert json.loads(first.read_text())["traceEvents"]
    elif ending == "csv":
        assert_no_formula(first.read_bytes())
    elif ending != "pftrace":
        check_outputs(sh, f"trace ls {first}", tables=False, report=True)


@pytest.mark.parametrize("ending", ["zarr", "h5", "nc"])
@pytest.mark.parametrize("command", ["merge -o a/b/out/0.", "split --grid 2 -o a/b/out/%r."])
def test_no_name_of_an_array_leaves_its_file(sh, arrays, command, ending):
    run(sh, f"array {command.replace('a/b/out/', '')}{ending} {arrays}", status=(2,))
    paths = written_by(sh, f"array {command}{ending} {arrays} --lossy")
    assert all(re.match(rf"[01]\.{ending}(/|$)", path) for path in paths), paths
    for path in sh.folder.rglob("zarr.json"):
        assert_text(path.read_bytes())
        assert json.loads(path.read_text())["zarr_format"] == 3
    check_outputs(sh, "array ls a/b/out", tables=False, report=True)


def plant(sh, *paths):
    for path in paths:
        (sh.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (sh.folder / path).write_text("ours")
    return lambda: all((sh.folder / path).exists() for path in paths)


def make_store(sh, path):
    np.save(sh.folder / "piece.npy", np.arange(4.0))
    sh(f"muster array pack piece.npy --name T | muster array merge - -o {path}")


def test_removing_a_store_follows_no_link_and_spares_what_is_not_its_own(sh):
    make_store(sh, "s.zarr")
    sh("mv s.zarr/T elsewhere && ln -s ../elsewhere s.zarr/T")
    is_intact = plant(sh, "s.zarr/.git/objects/12/345", "elsewhere/7")
    sh("muster array merge s.zarr -o out.mar --remove-inputs", status=1)
    assert is_intact()
    sh("rm -r s.zarr/.git elsewhere/7 out.mar && muster array merge s.zarr -o out.mar --remove-inputs")
    assert (sh.folder / "elsewhere/zarr.json").exists() and (sh.folder / "elsewhere/c/0").exists()
    assert not (sh.folder / "s.zarr/zarr.json").exists()


def test_the_store_that_is_removed_is_the_one_that_was_read(sh):
    sh("mkdir -p far/inner && ln -s far/inner link")
    make_store(sh, "s.zarr")
    make_store(sh, "far/s.zarr")
    sh("muster array merge link/../s.zarr -o out.mar --remove-inputs")
    assert (sh.folder / "s.zarr/zarr.json").exists() and not (sh.folder / "far/s.zarr").exists()


def test_members_that_a_store_lists_are_not_opened_outside_it(sh):
    make_store(sh, "s.zarr")
    make_store(sh, "other.zarr")
    root = json.loads((sh.folder / "s.zarr/zarr.json").read_text())
    node = json.loads((sh.folder / "s.zarr/T/zarr.json").read_text())
    members = {"../other.zarr/T": node, str(sh.folder / "other.zarr/T"): node}
    root["consolidated_metadata"] = {"kind": "inline", "must_understand": False, "metadata": members}
    (sh.folder / "s.zarr/zarr.json").write_text(json.dumps(root))
    sh("muster array merge s.zarr -o out.mar --remove-inputs", status=None)
    variables = json.loads(sh("muster array ls --json out.mar"))["variables"]
    assert [variable["name"].lstrip("/") for variable in variables] == ["T"]
    assert (sh.folder / "other.zarr/T/zarr.json").exists()


def test_removing_an_archive_spares_the_folders_in_and_around_it(sh):
    sh("mkdir -p a/b && muster trace merge - -o a/b/t.otf2", stdin="time,rank,kind,name\n1,0,enter,a\n2,0,leave,a\n")
    is_intact = plant(sh, "a/b/t/results/1", "a/2")
    # By its name, this one's folder would be the one above.
    sh("cd a/b && cp t.otf2 ...otf2 && cp t.def ...def && cp t/0.* ..")
    assert "NAME.otf2" in sh.fails("muster trace merge a/b/...otf2 -o out.mtr --remove-inputs")
    sh("muster trace merge a/b/t.otf2 -o out.mtr --remove-inputs")
    assert is_intact() and not (sh.folder / "a/b/t/0.evt").exists()
