"""Runs one command again and again under tests/programs/faults/faults.cpp, each time from the same files."""

import collections
import os
import shlex
import shutil
import subprocess

import h5py
import numpy as np
import pytest

from conftest import BIN, ROOT, Shell, skip_if_left_out
from mpe_logs import encode_clog

THOROUGH = os.environ.get("MUSTER_THOROUGH") == "1"
DATA = ROOT / "tests" / "data"

Hit = collections.namedtuple("Hit", "function mode path")
Run = collections.namedtuple("Run", "status errors output files hits")


@pytest.fixture(name="stock", scope="module")
def make_stock(tmp_path_factory):
    """Small inputs, and earlier outputs, for jobs to take copies of."""
    sh = Shell(tmp_path_factory.mktemp("stock"))
    values = np.random.default_rng(0).standard_normal((2, 80, 120))
    sh("mkdir dumps logs long pieces && make-halo mtr 3 300 logs && make-halo mtr 2 30000 long")
    for rank in range(2):
        np.save(sh.folder / "pieces" / f"{rank}.npy", values[rank])
        values[rank].tofile(sh.folder / f"{rank}.raw")
        sh(f"muster array pack pieces/{rank}.npy --name T --shape 160,120 --offset {80 * rank},0 -o dumps/{rank}.mar")
    sh("muster array merge dumps -o in.mar && muster array merge dumps -o in.zarr")
    with h5py.File(sh.folder / "odd.h5", "w") as file:
        # For each of these, libhdf5 has more to read after the survey.
        file.create_dataset("many", data=values[0], chunks=(1, 60))
        file.create_dataset("scaled", data=values[1], scaleoffset=3)
        file["words"] = [str(value) for value in values[0, 0]]
    sh("muster trace extract long --until start+3ms --lossy -o wide.json")
    for ending in "mtr", "json", "json.gz", "tsv", "csv", "jsonl", "clog2", "rlog", "alog":
        sh(f"muster trace merge logs --lossy -o in.{ending}")
    (sh.folder / "in.clog").write_bytes(encode_clog([(time, 0, "raw", 600, 0, 0, "") for time in range(99)], 1024))
    times = np.random.default_rng(1).permutation(12000)
    rows = "".join(f"{time},{time % 2},instant,a\n" for time in times)
    (sh.folder / "shuffled.csv").write_text("time,rank,kind,name\n" + rows)
    return sh.folder


def files_in(folder):
    """The bytes of each file, and None for each folder."""
    return {str(path.relative_to(folder)): None if path.is_dir() else path.read_bytes() for path in folder.rglob("*")}


def without_ids(files):
    """An OTF2 anchor holds a random number."""
    return {name: len(content) if name.endswith(".otf2") else content for name, content in files.items()}


class Job:
    """`line` is muster's arguments, perhaps followed by "< FILE" for a pipe. Those that name something in `stock` or in
    tests/data are copied in. `earlier` is run once beforehand."""

    def __init__(self, sh, stock, line, earlier=None):
        self.folder, self.log = sh.folder.resolve() / "job", sh.folder / "faults.log"
        (self.folder / "tmp").mkdir(parents=True)
        line, _, piped = line.partition(" < ")
        self.input = (stock / piped).read_bytes() if piped else b""
        self.prefix, self.arguments = [], shlex.split(line)
        for word in self.arguments[2:] + shlex.split(earlier or "")[2:]:
            for source in stock / word, DATA / word:
                if source.is_dir():
                    shutil.copytree(source, self.folder / word, dirs_exist_ok=True)
                elif source.is_file():
                    (self.folder / word).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(source, self.folder / word)
        # Libraries that cannot write are abandoned with their memory.
        sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"
        self.env = dict(sh.env, LD_PRELOAD=str(BIN.parent / "tests" / "libfaults.so"), ASAN_OPTIONS=sanitizer,
                        TMPDIR=str(self.folder / "tmp"), FAULT_FOLDER=str(self.folder), FAULT_LOG=str(self.log))
        if earlier:
            sh(f"cd job && muster {earlier}")
        self.before = files_in(self.folder)
        self.clean = self.run("")
        skip_if_left_out(self.clean.errors)
        assert self.clean.status == 0, self.clean.errors
        assert self.clean.files != self.before or self.clean.output
        assert not any(".muster-" in name for name in self.clean.files)

    def run(self, fault):
        self.log.write_text("")
        # One thread, so that the Nth call is the same one in each run.
        threads = [] if "-j" in self.arguments else ["-j", "1"]
        result = subprocess.run([*self.prefix, BIN / "muster", *self.arguments, "-q", *threads], cwd=self.folder,
                                env=dict(self.env, FAULT=fault), input=self.input, capture_output=True, timeout=120)
        hits = [Hit(*line.split(" ", 2)) for line in self.log.read_text().splitlines()]
        files = files_in(self.folder)
        self.restore(files)
        return Run(result.returncode, result.stderr.decode(), result.stdout, files, hits)

    def restore(self, files):
        for name in sorted(files, reverse=True):
            if files[name] != self.before.get(name, False):
                (self.folder / name).rmdir() if files[name] is None else (self.folder / name).unlink()
        for name, content in sorted(self.before.items()):
            if content != files.get(name, False):
                (self.folder / name).mkdir() if content is None else (self.folder / name).write_bytes(content)

    def is_right(self, run):
        return (without_ids(run.files), run.output) == (without_ids(self.clean.files), self.clean.output)

    def sweep(self, fault, every=True):
        """Yields the run of `fault`, with N for its {}, for N = 1, 2, ... until there is no Nth call. Unless `every`
        is set or MUSTER_THOROUGH is 1, the steps grow, and the last call is looked for by halving."""
        reached, beyond = 0, None
        while beyond != reached + 1:
            if beyond:
                nth = (reached + beyond) // 2
            else:
                nth = reached + 1 if every or THOROUGH else 3 * reached + 1
            run = self.run(fault.format(nth))
            if run.hits:
                reached = nth
                print("injected:", fault.format(nth), *run.hits[0], "->", run.status)
                yield run
            else:
                beyond = nth
                assert run.status == 0 and self.is_right(run), run.errors
        assert reached > 0, f"'{fault}' never happened"
