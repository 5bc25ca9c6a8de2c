"""Fixtures that run the built programs as a user would."""

import os
import pathlib
import re
import shlex
import subprocess

import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
BIN = pathlib.Path(os.environ.get("MUSTER_BIN", ROOT / "build" / "bin")).resolve()
# Where share/setup has put conda-forge's packages.
CONDA = (ROOT / "build" / "conda").resolve()
# Open MPI otherwise refuses root, as in a container, and more ranks than cores; and is slow to probe networks.
# Its own files must fit the limits on size with which tests fill the disk.
OPEN_MPI = dict(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1", OMPI_MCA_rmaps_base_oversubscribe="1",
                PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe", OMPI_MCA_pml="ob1", OMPI_MCA_btl="self,vader",
                OMPI_MCA_btl_sm_segment_size=str(2**22))
UNDER_TSAN = os.environ.get("MUSTER_SANITIZE") == "thread"
records_plain_programs = pytest.mark.skipif(UNDER_TSAN, reason="TSan's runtime crashes programs built without it")

PARSER_TESTS = """array_adios array_hdf5 array_hdf5_damage array_mitgcm array_netcdf_tiles array_pieces array_zarr
    array_zarr_kinds array_hdf5_views cut_logs fuzz trace_alog trace_chrome trace_clog2
    trace_otf2 trace_otf2_copy trace_rlog trace_table""".split()


def pytest_itemcollected(item):
    if item.path.stem.removeprefix("test_") in PARSER_TESTS:
        item.add_marker("parsers")
    # These rest on how Open MPI's launcher treats a job, unless they choose their own MPI.
    if item.path.parent.name == "mpi" and "mpi" not in item.fixturenames and not is_built("record-openmpi.so"):
        item.add_marker(pytest.mark.skip(reason="this build is not for Open MPI"))


def is_built(module):
    """A library or helper that the build makes only if it finds what that needs, such as otf2.so."""
    return (BIN.parent / "lib/muster" / module).exists()


def go_without(what):
    """Skips the test, except in CI, where nothing may be missing."""
    assert not os.environ.get("MUSTER_ALL_PEERS"), f"{what} is missing"
    pytest.skip(f"{what} is missing")


def skip_if_left_out(errors):
    """If a command has said that it needs a module, and this build has indeed left that out."""
    needed = re.search(r"this needs \S+/(\S+), which is not installed", errors)
    if needed and not is_built(needed[1]):
        go_without(needed[1])


class Shell:
    """Runs bash command lines in one folder, with the programs on the PATH."""

    def __init__(self, folder):
        self.folder = folder
        self.env = dict(os.environ, PATH=f"{BIN}:{BIN.parent / 'tests'}:{os.environ['PATH']}", LC_ALL="C", **OPEN_MPI)

    def run(self, line, *paths, status=0, stdin=""):
        """Runs `line`, in which each {} stands for one of `paths`, and checks its status unless that is None."""
        if re.search(r"\b(otf2-print|odd-otf2|rich-otf2|make-halo otf2)\b", line) and not is_built("otf2.so"):
            go_without("libotf2")
        for path in paths:
            line = line.replace("{}", shlex.quote(str(path)), 1)
        result = subprocess.run(["bash", "-o", "pipefail", "-c", line], cwd=self.folder, env=self.env, input=stdin,
                                capture_output=True, encoding="utf-8", timeout=120)
        skip_if_left_out(result.stderr)
        assert status is None or result.returncode == status, f"{line}\nexit {result.returncode}\n{result.stderr}"
        return result

    def __call__(self, line, *paths, **options):
        """The standard output of a command that succeeds."""
        return self.run(line, *paths, **options).stdout

    def rows(self, line, *paths, **options):
        """TSV output as a list of dictionaries, with escapes left in."""
        header, *lines = self(line, *paths, **options).split("\n")[:-1]
        return [dict(zip(header.split("\t"), cells.split("\t"), strict=True)) for cells in lines]

    def within_memory(self, line, *paths, memory=2**22, **options):
        """The standard output of a muster command, which drew on its budget and kept to it by its own ledger."""
        result = self.run(f"{line} --memory {memory} --report-memory", *paths, **options)
        assert 0 < int(re.search(r"used at most (\d+) of", result.stderr)[1]) <= memory
        return result.stdout

    def expect_a_crash(self):
        """A sanitizer would catch the signal, and end the process in another way."""
        for name in {"ASAN_OPTIONS", "TSAN_OPTIONS", "OMPI_MCA_mca_base_env_list"} & set(self.env):
            self.env[name] = self.env[name].replace("exitcode=99", "handle_segv=0:exitcode=99")

    def fails(self, line, *paths):
        """The message of a command that exits 2 and leaves no new file."""
        before = set(self.folder.rglob("*"))
        result = self.run(line, *paths, status=2)
        assert set(self.folder.rglob("*")) == before
        return result.stderr


@pytest.fixture
def sh(tmp_path):
    return Shell(tmp_path)


@pytest.fixture
def data():
    """Small files written by the formats' own libraries."""
    return ROOT / "tests" / "data"


@pytest.fixture
def corpus():
    """Real files that are not ours to distribute."""
    if not os.environ.get("MUSTER_CORPUS"):
        pytest.skip("MUSTER_CORPUS is not set")
    return pathlib.Path(os.environ["MUSTER_CORPUS"]).resolve()
