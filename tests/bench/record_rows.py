"""The benchmark's row for trace record."""

import re
import shutil
import statistics

from harness import Result, row

MESSAGES = 1_000_000
EVENTS = 6 * MESSAGES


@row("T8", "time that record adds for each event")
def added_time(bench):
    if not shutil.which("eztrace"):
        return Result("EZTrace, the baseline, is not installed", "1x", None)

    # The program times its own loop, so that launching and what a tool leaves for the end do not count.
    def seconds(tool):
        text = bench.shell(f"rm -rf out; mkdir out; mpirun -n 1 {tool} record-calls {MESSAGES} 2>&1; rm -r out")
        return float(re.search(r"^seconds (\S+)", text, re.MULTILINE)[1])

    tools = ["", "muster trace record -o out --", "eztrace -t openmpi -o out"]
    rounds = [[seconds(tool) for tool in tools] for _ in range(bench.runs + 1)][1:]
    bare, *recorded = map(statistics.median, zip(*rounds))
    ours, theirs = ((total - bare) / EVENTS * 1e9 for total in recorded)
    return Result(f"{ours:.0f} ns, {ours / theirs:.2f}x EZTrace's {theirs:.0f} ns", "1x", ours <= theirs)
