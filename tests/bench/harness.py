"""Times shell commands beside each other, and keeps the workloads that they share."""

import dataclasses
import os
import pathlib
import resource
import shutil
import statistics
import subprocess
import time

ROWS = {}
# The budget, and 100 MB beside it.
MOST_MB_IN_64M = 167
# Open MPI otherwise refuses root, as in a container, and more ranks than cores.
OPEN_MPI = dict(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1", OMPI_MCA_rmaps_base_oversubscribe="1",
                PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe")


def row(name, job):
    """Registers a function that takes a Bench and returns a Result."""
    def register(function):
        ROWS[name.upper()] = (job, function)
        return function
    return register


@dataclasses.dataclass
class Timing:
    seconds: float
    peak_mb: float
    output_bytes: int


@dataclasses.dataclass
class Result:
    """`figure` is the measurement in the terms of `target`."""
    figure: str
    target: str
    met: bool
    ours: Timing = None
    baseline: Timing = None
    baseline_name: str = ""


def tenfold_in_64m(bench, large, small):
    """For two commands with --memory 64M, of which the first has ten times the work."""
    ours, tenth = bench.compare(large, small)
    growth = ours.seconds / tenth.seconds
    return Result(f"{growth:.1f}x the time", f"13x, {MOST_MB_IN_64M} MB",
                  growth <= 13 and ours.peak_mb <= MOST_MB_IN_64M, ours, tenth, "a tenth")


def cpu_time():
    """A clock for `Bench.compare`: that of all the processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def size_of(path):
    return sum(file.stat().st_size for file in path.rglob("*") if file.is_file())


class Bench:
    """Commands run in `folder`, with the built programs on the PATH, and write under out/."""

    def __init__(self, folder, build, runs):
        self.folder = pathlib.Path(folder)
        self.runs = runs
        self.env = dict(os.environ, PATH=f"{build}/bin:{build}/tests:{os.environ['PATH']}", LC_ALL="C",
                        PYTHONPATH=f"{build}/python", **OPEN_MPI)

    def shell(self, line):
        return subprocess.run(["sh", "-c", line], cwd=self.folder, env=self.env, check=True, text=True,
                              stdout=subprocess.PIPE).stdout

    def workload(self, name, make):
        """The folder `name`, filled on first use by `make`: a command, or a function of the folder's path."""
        path = self.folder / name
        if not path.exists():
            path.mkdir()
            if callable(make):
                make(path)
            else:
                self.shell(make)
        return name

    def compare(self, *lines, clock=time.perf_counter):
        """A Timing for each command: the median of alternating runs, after a warm-up that measures its memory."""
        timings = []
        for line in lines:
            self._empty_output()
            subprocess.run(["/usr/bin/time", "-f", "%M", "-o", "peak", "sh", "-c", line], cwd=self.folder,
                           env=self.env, check=True, stdout=subprocess.DEVNULL)
            peak_mb = int((self.folder / "peak").read_text()) * 1024 / 1e6
            timings.append(Timing(0, peak_mb, size_of(self.folder / "out")))
        rounds = [[self._time(line, clock) for line in lines] for _ in range(self.runs)]
        for timing, seconds in zip(timings, zip(*rounds)):
            timing.seconds = statistics.median(seconds)
        self._empty_output()
        return timings

    def _empty_output(self):
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        (self.folder / "out").mkdir()

    def _time(self, line, clock):
        self._empty_output()
        start = clock()
        subprocess.run(["sh", "-c", line], cwd=self.folder, env=self.env, check=True, stdout=subprocess.DEVNULL)
        return clock() - start
