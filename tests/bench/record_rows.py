"""The benchmark's rows for trace record."""

import json
import re
import shutil
import statistics

from harness import Result, row, size_of

MESSAGES = 1_000_000
EVENTS = 6 * MESSAGES


@row("T8", "time that record adds for each event, with call sites")
def added_time(bench):
    if not shutil.which("eztrace"):
        return Result("EZTrace, the baseline, is not installed", "0.8x", None)

    # The program times its own loop, so that launching and what a tool leaves for the end do not count.
    def seconds(tool):
        text = bench.shell(f"rm -rf out; mkdir out; mpirun -n 1 {tool} record-calls {MESSAGES} 2>&1; rm -r out")
        return float(re.search(r"^seconds (\S+)", text, re.MULTILINE)[1])

    tools = ["", "muster trace record -o out --", "eztrace -t openmpi -o out"]
    rounds = [[seconds(tool) for tool in tools] for _ in range(bench.runs + 1)][1:]
    bare, *recorded = map(statistics.median, zip(*rounds))
    ours, theirs = ((total - bare) / EVENTS * 1e9 for total in recorded)
    return Result(f"{ours:.0f} ns, {ours / theirs:.2f}x EZTrace's {theirs:.0f} ns", "0.8x", ours <= 0.8 * theirs)


MELT = """lattice fcc 0.85
region box block 0 4 0 4 0 4
create_box 1 box
create_atoms 1 box
mass 1 1
velocity all create 2 1
pair_style lj/cut 2.5
pair_coeff 1 1 1 1
fix 1 all nve
run 20000
"""


@row("U8", "merge LAMMPS, recorded on 4 ranks")
def recorded_lammps(bench):
    if not shutil.which("lmp"):
        return Result("LAMMPS is not installed", "1x", None)
    (bench.folder / "melt").write_text(MELT)
    logs = bench.workload("lammps", "mpirun -n 4 muster trace record -o lammps -- lmp -in melt -log none")
    archive = bench.workload("lammps-otf2", f"muster trace merge -q {logs} -o lammps-otf2/traces.otf2")
    ours, otf2 = bench.compare(f"muster trace merge {logs} -o out/all.mtr",
                               f"otf2-rewrite {archive}/traces.otf2 out/all")
    events = json.loads(bench.shell(f"muster trace ls --json {logs}"))["events"]
    gain, sizes = otf2.seconds / ours.seconds, (ours.output_bytes / events, size_of(bench.folder / archive) / events)
    return Result("{:.1f}x faster; {:.2f} bytes an event, and OTF2 {:.1f}".format(gain, *sizes), "1x", gain >= 1,
                  ours, otf2, "libotf2")


def growth_row(name, job, way):
    def measure(bench):
        line = "mpirun -n 1 muster trace record -o out/logs -- record-awkward {} {}"
        large, small, launch = bench.compare(*(line.format(way, count) for count in (400_000, 40_000, 0)))
        growth = (large.seconds - launch.seconds) / (small.seconds - launch.seconds)
        return Result(f"{growth:.1f}x the time, after {launch.seconds * 1e3:.0f} ms of launch", "13x", growth <= 13,
                      large, small, "a tenth")
    row(name, job)(measure)


growth_row("S40", "record 400,000 tags behind a forgotten wildcard", "forgotten_wildcard")
growth_row("S41", "record as many wildcards, completed last first", "pool")
growth_row("S42", "record as many freed receives", "many_freed")
