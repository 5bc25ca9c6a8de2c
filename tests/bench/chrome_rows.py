"""The benchmark's row for Chrome JSON."""

import pathlib
import random
import shlex
import sys

from harness import Result, row

SCRIPT = pathlib.Path(__file__).resolve().parent / "baselines" / "chrome_merge.py"


def entries(rank, count):
    """As PyTorch orders them: operators that launch a kernel each, and then the kernels. Flows tie the two."""
    chance = random.Random(rank)
    pid, now, kernels = 4000 + rank, 4_458_676_388_068_751, []

    def entry(phase, category, name, track, start, rest):
        return (f'{{"ph": "{phase}", "cat": "{category}", "name": "{name}", "pid": {track[0]}, "tid": {track[1]}, '
                f'"ts": {start // 1000}.{start % 1000:03}, {rest}}}')

    def piece(category, name, track, start, length, number):
        return entry("X", category, name, track, start, f'"dur": {length / 1000}, "args": {{"External id": {number}}}')

    for number in range(count // 8):
        kind, length = chance.randrange(60), chance.randrange(8000, 40_000)
        for depth in range(4):
            yield piece("cpu_op", f"aten::op_{kind + depth}", (pid, pid), now + 500 * depth, length - 1000 * depth,
                        4 * number + depth)
        yield piece("cuda_runtime", "cudaLaunchKernel", (pid, pid), now + 2000, chance.randrange(1000, 4000), number)
        yield entry("s", "ac2g", "ac2g", (pid, pid), now + 2000, f'"id": {number}')
        kernels.append(piece("kernel", f"kernel_{kind}", (0, 7), now + 9000, length // 2, number))
        kernels.append(entry("f", "ac2g", "ac2g", (0, 7), now + 9000, f'"id": {number}, "bp": "e"'))
        now += length + chance.randrange(100, 5000)
    yield from kernels


def make_profiles(folder, ranks=8, events=2_000_000):
    for rank in range(ranks):
        (folder / f"rank{rank}.json").write_text(
            f'{{"distributedInfo": {{"rank": {rank}, "world_size": {ranks}}}, "traceEvents": [\n'
            + ",\n".join(entries(rank, events // ranks)) + '\n], "baseTimeNanoseconds": 1711964646000000000}\n')


@row("T7", "merge 8 Chrome JSON files")
def merge_profiles(bench):
    profiles = bench.workload("profiles", make_profiles)
    ours, script = bench.compare(f"muster trace merge {profiles} -o out/all.mtr",
                                 shlex.join([sys.executable, str(SCRIPT), profiles, "out/all.json"]))
    gain = script.seconds / ours.seconds
    return Result(f"{gain:.0f}x faster", "28x, 256 MB", gain >= 28 and ours.peak_mb <= 256, ours, script, "Python")
