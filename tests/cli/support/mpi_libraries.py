"""The MPI libraries that programs are recorded under, and the jobs that tests run on them."""

import collections
import contextlib
import os
import pathlib
import re
import signal
import subprocess

import pytest

from conftest import CONDA, ROOT, go_without, is_built

SOURCES = ROOT / "tests/programs/record"
# Where Debian's are not installed, conda-forge's stand in for them.
DEBIANS = ["openmpi", "mpich"]
ALL = DEBIANS + ["conda-openmpi", "conda-mpich"]


class Mpi:
    def __init__(self, name):
        self.family = name.removeprefix("conda-")
        has_debians = pathlib.Path(f"/usr/bin/mpicc.{name}").exists()
        self.prefix = None if has_debians else CONDA / self.family
        if not (self.command("mpicc").exists() and is_built(f"record-{self.family}.so")):
            go_without(f"{name} or its recorder")
        self.run = self.command("mpirun")
        self.python = self.prefix / "bin/python" if self.prefix else "/usr/bin/python3"

    def command(self, name):
        return self.prefix / "bin" / name if self.prefix else pathlib.Path(f"/usr/bin/{name}.{self.family}")

    def compile(self, sh, source, options="", output=None):
        """Returns the program's path. conda-forge's commands would call its own compilers."""
        output = output or source.split(".")[0]
        search_path = f"-Wl,-rpath,{self.prefix}/lib" if self.prefix else ""
        compiler = self.command("mpicc" if source.endswith(".c") else "mpifort")
        sh(f"OMPI_CC=gcc MPICH_CC=gcc OMPI_FC=gfortran MPICH_FC=gfortran {compiler} -g -O2 -D_GNU_SOURCE -pthread "
           f"-I{ROOT}/lib/include {SOURCES / source} -o {output} {search_path} {options}")
        return f"./{output}"

    def recording(self, ranks, program, options=""):
        return f"{self.run} -n {ranks} muster trace record -o logs {options} -- {program}"


def under(names):
    """Gives a test the argument `mpi`, which `mpi_fixture` makes."""
    return pytest.mark.parametrize("mpi", names, indirect=True)


@pytest.fixture(name="mpi")
def mpi_fixture(request):
    return Mpi(request.param)


def processes_in(folder, name=None):
    """The ids of those that were started there."""
    found = []
    for process in pathlib.Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "cwd").readlink() == folder and name in (None, (process / "comm").read_text().strip()):
                found.append(int(process.name))
    return found


def kill(processes, number=signal.SIGKILL):
    for process in processes:
        with contextlib.suppress(ProcessLookupError):
            os.kill(process, number)


@contextlib.contextmanager
def job(sh, line):
    """At the end, kills all that is left of it at once, as a batch system does."""
    with subprocess.Popen(["bash", "-c", "exec " + line], cwd=sh.folder, env=sh.env, text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as launcher:
        try:
            yield launcher
        finally:
            while processes := processes_in(sh.folder):
                kill(processes, signal.SIGSTOP)
                kill(processes)


def events(sh, options="", source="logs", **expected):
    columns = "time,rank,thread,kind,name,peer,tag,bytes,comm,seq,op,begin,value,attrs"
    return sh.rows(f"muster trace cat {source} --columns {columns} {options}", **expected)


def calls(rows):
    return collections.Counter(row["name"] for row in rows if row["kind"] == "enter")


def instants(rows):
    """Without those of polls, which come only if a run happens to last."""
    return [row["name"] for row in rows if row["kind"] == "instant" and not re.search("Test|probe", row["name"])]


def line_of(source, text):
    """As a site: the one line of a test program that has this text."""
    (number,) = [number for number, line in enumerate((SOURCES / source).read_text().splitlines(), 1) if text in line]
    return f"{source}:{number}"


def messages(rows):
    """Sorted (sender, receiver, tag, bytes), once each send is seen to have a later receive of its size."""
    ends = {"send": {}, "recv": {}}
    for row in rows:
        if row["kind"] in ends:
            pair = (row["rank"], row["peer"]) if row["kind"] == "send" else (row["peer"], row["rank"])
            key = (*pair, row["tag"], row["comm"], row["seq"])
            assert key not in ends[row["kind"]]
            ends[row["kind"]][key] = row
    assert ends["send"].keys() == ends["recv"].keys()
    for key, send in ends["send"].items():
        receive = ends["recv"][key]
        assert send["bytes"] == receive["bytes"]
        assert int(send["time"].replace(".", "")) <= int(receive["time"].replace(".", ""))
    return sorted((*map(int, key[:3]), int(send["bytes"])) for key, send in ends["send"].items())
