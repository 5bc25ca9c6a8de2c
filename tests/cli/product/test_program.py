"""The rules that hold for every command."""

import os
import pty
import re
import signal
import subprocess
import time

import pytest

from conftest import BIN, ROOT


@pytest.fixture
def log(sh, data):
    sh("muster trace merge {} -o log.mtr", data / "clog2/comms6/ranks")
    return sh.folder / "log.mtr"


def commands(sh):
    return re.findall(r"^  ([a-z]+(?: [a-z]+)?)  ", sh("muster --help").split("Examples")[0], re.MULTILINE)


def on_terminal(sh, line):
    """The status and all that `line` shows."""
    ours, theirs = pty.openpty()
    process = subprocess.Popen(["bash", "-c", line], cwd=sh.folder, env=sh.env,
                               stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    shown = b""
    with pytest.raises(OSError):  # how a terminal's other side reports its end
        while True:
            shown += os.read(ours, 65536)
    os.close(ours)
    return process.wait(timeout=60), shown.decode()


def test_each_help_ends_with_examples_and_its_man_page_has_every_option(sh):
    assert len(commands(sh)) >= 10
    for command in commands(sh):
        text = sh(f"muster {command} --help")
        assert re.search(r"\nExamples:\n(  .*muster .*\n)+$", text), command
        pages = [f"muster-{command.replace(' ', '-')}.1", "muster.1", f"muster-{command.split()[0]}s.7"]
        manual = "".join(path.read_text() for page in pages for path in (ROOT / "man").glob(page + ".scd"))
        assert f"muster-{command.replace(' ', '-')}(1)" in manual
        for option in re.findall(r"^  (?:-\w, )?(--[a-z-]+)", text, re.MULTILINE):
            assert f"*{option}*" in manual, (command, option)


@pytest.mark.parametrize("line, words", [
    ("muster", "a command is needed"),
    ("muster merge log.mtr", "try 'muster array merge' or 'muster trace merge'"),
    ("muster trace mrege", "no command 'trace mrege'\nhint: did you mean 'merge'?"),
    ("muster trace paint", "'muster trace --help' lists the commands"),
    ("muster array ls log.mtr sst", "put -v before it"),
    ("muster array extract log.mtr sst -o sst.npy", "put -v before it"),
    ("muster trace ls", "IN... is missing"),
    ("muster trace ls log.mtr --jsno", "no option '--jsno'\nhint: did you mean '--json'?"),
    ("muster trace ls log.mtr -j many", "'many'"),
    ("muster trace ls log.mtr --memory 512", "give a unit"),
    ("muster trace ls absent.mtr", "absent.mtr: cannot open: No such file"),
    ("muster trace ls - -", "more than once"),
    ("muster trace ls log.mtr --from otter", "choose from mtr"),
    ("muster trace ls log.mtr --from clog2", "log.mtr: is not a CLOG2 file"),
    ("muster array ls log.mtr", "the 'muster trace' commands read it"),
    ("muster trace cat log.mtr --columns time,colour", "no column 'colour'"),
    ("muster trace merge log.mtr -o a.mtr -o b.mtr", "given 2 times"),
    ("muster trace merge log.mtr -o out.txt", "--to chooses"),
    ("muster trace merge log.mtr -o nowhere/out.mtr", "nowhere/out.mtr: cannot create"),
    ("muster trace merge log.mtr -o ./log.mtr --force", "both an input and the output"),
    ("muster trace cat log.mtr >> log.mtr", "both an input and the output"),
])
def test_a_mistake_exits_2_and_says_what_it_was(sh, log, line, words):
    before = log.read_bytes()
    assert words in sh.fails(line)
    assert log.read_bytes() == before


def test_an_existing_file_needs_force(sh, log):
    (sh.folder / "out.mtr").write_text("precious")
    assert "--force" in sh.fails("muster trace merge log.mtr -o out.mtr")
    assert (sh.folder / "out.mtr").read_text() == "precious"
    sh("muster trace merge log.mtr -o out.mtr --force && muster trace ls out.mtr")


def test_a_folder_may_hold_strangers_but_no_empty_file(sh, log):
    sh("echo hello > $'notes\\e[2J.txt'; mkdir sub")
    notes = sh.run("muster trace ls .").stderr
    assert "notes\\x1b[2J.txt: is in no trace format" in notes and "sub: left out" in notes
    sh("touch rank7.mtr")
    assert "rank7.mtr: is empty" in sh.fails("muster trace ls .")


def test_names_that_look_like_options_or_lists_are_names(sh, log):
    sh("cp log.mtr ./-x; cp log.mtr '[a,b]'; cp log.mtr @c")
    assert {sh(f"muster trace ls {name}") for name in ("-- -x", "'[a,b]'", "./@c")} == {sh("muster trace ls log.mtr")}


def test_a_terminal_gets_a_table_and_never_binary(sh, log):
    status, shown = on_terminal(sh, "muster trace cat log.mtr --columns rank,kind,time")
    assert status == 0 and shown.split("\r\n")[:2] == ["rank  kind            time", "   0  instant  0.000070796"]
    status, shown = on_terminal(sh, "muster trace merge log.mtr")
    assert status == 2 and "not written to a terminal" in shown
    status, shown = on_terminal(sh, "muster trace cat -")
    assert status == 2 and "standard input is a terminal" in shown


@pytest.mark.parametrize("command", [
    "formats", "array ls ocean.mar", "array ls ocean.mar --chunks", "array stats ocean.mar", "trace ls log.mtr",
    "trace cat log.mtr", "trace cat log.mtr --states", "trace cat log.mtr --messages", "trace stats log.mtr",
    "trace stats log.mtr --by rank", "trace find log.mtr --before end -n 3"])
def test_a_table_fits_the_terminal_and_names_what_it_lacks(sh, log, data, command):
    sh("muster array merge {}/fms/ocean.nc.* -o ocean.mar; muster trace shift log.mtr --by 1700000000 --in-place", data)
    status, shown = on_terminal(sh, f"stty cols 80; muster {command} 2>/dev/null")
    lines, rows = shown.splitlines(), sh.rows(f"muster {command}")
    assert status == 0 and max(map(len, lines)) <= 80 and len(lines) > len(rows)
    named = set(re.findall(r"\w+", shown))
    assert all(column in named for row in rows for column, cell in row.items() if cell)
    whole = on_terminal(sh, f"stty cols 80; muster {command} --to table")[1]
    assert all(cell in whole for cell in rows[-1].values() if "\\" not in cell)


def test_a_narrow_terminal_gets_rounded_summaries_and_the_ends_of_names(sh):
    name = "the_" + 9 * "very_" + "long_name"
    sh(f"printf '\\1\\1\\2' | muster array pack - --name {name} --dtype u1 --shape 3 -o a.mar")
    row = on_terminal(sh, "stty cols 80; muster array stats a.mar")[1].splitlines()[1].split()
    assert re.fullmatch(r"the_very_.*\.\.\..*_name", row[0]) and row[1:6] == ["3", "1", "2", "1.33333", "0.471405"]
    assert "1.3333333333333333" in on_terminal(sh, "stty cols 200; muster array stats a.mar")[1]


@pytest.mark.parametrize("typed, hint", [("Temp", "did you mean 'temp'?"), ("tmep", "did you mean 'temp'?"),
                                         ("density", "the variables are ")])
def test_a_mistyped_variable_draws_a_hint(sh, data, typed, hint):
    assert hint in sh.fails(f"muster array cat {{}}/fms/ocean.nc.* -v {typed}", data)


def test_slow_work_shows_progress_on_a_terminal_only(sh, log):
    slow = "(head -c 5000 log.mtr; sleep 1.2; tail -c +5001 log.mtr) | muster trace merge - -fo out.mtr"
    assert "\rmuster trace merge" in on_terminal(sh, slow)[1]
    assert sh.run(slow).stderr == ""


@pytest.mark.parametrize("trap", ["", "trap '' PIPE;"])
def test_a_closed_pipe_ends_a_command_quietly(sh, log, trap):
    assert sh.run(f"set +o pipefail; {trap} muster trace cat log.mtr | head -n 1").stderr == ""


def test_a_terminated_command_leaves_no_temporary(sh, log):
    with subprocess.Popen(["muster", "trace", "merge", "-", "-o", "out.mtr"], cwd=sh.folder, env=sh.env,
                          stdin=subprocess.PIPE) as process:
        process.stdin.write(log.read_bytes())
        process.stdin.flush()
        deadline = time.monotonic() + 60
        while not list(sh.folder.glob(".muster-*")):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        process.terminate()
        assert process.wait(timeout=60) == -signal.SIGTERM
    assert list(sh.folder.iterdir()) == [log]


def test_formats_lists_both_halves(sh):
    formats = {(row["kind"], row["format"]): row for row in sh.rows("muster formats")}
    assert formats["trace", "clog2"]["reads"] == formats["array", "npy"]["writes"] == "yes"


def test_heavy_libraries_are_loaded_only_when_needed(sh):
    loaded = sh.run("LD_DEBUG=files muster --version").stderr
    assert "libmuster" in loaded
    assert not [name for name in ("hdf5", "netcdf", "adios", "otf2", "mpi", "cairo") if f"lib{name}" in loaded]


def test_a_missing_module_names_its_package(sh):
    sh("mkdir bin lib && cp {0}/muster bin && cp -a {0}/../lib/libmuster.so* lib".format(BIN))
    sh("head -c 8 /dev/zero | muster array pack - --dtype f8 --shape 1 -o a.mar")
    assert "libnetcdf-dev" in sh.fails("bin/muster array merge a.mar -o a.nc")
    row, = (row for row in sh.rows("bin/muster formats") if row["format"] == "netcdf")
    assert row["reads"] == "no" and "libnetcdf-dev" in row["needs"]
