"""The benchmark's row for reductions."""

from harness import Result, row
from ocean import CHUNKS_OPTION, ocean


def joined_ocean(bench):
    """As a classic file, and as a deflated one with the tiles' chunks."""
    folder = bench.workload("joined-ocean",
                            f"muster array merge {ocean(bench)} {CHUNKS_OPTION} -o joined-ocean/deflated.nc && "
                            "nccopy -k 64-bit-offset joined-ocean/deflated.nc joined-ocean/classic.nc")
    return f"{folder}/classic.nc", f"{folder}/deflated.nc"


@row("A8", "time mean of joined ocean: classic, deflated")
def time_mean(bench):
    classic, deflated = (bench.compare(f"muster array reduce {path} --mean time -o out/mean.nc",
                                       f"ncra {path} out/mean.nc") for path in joined_ocean(bench))
    gains = [ncra.seconds / ours.seconds for ours, ncra in (classic, deflated)]
    is_met = gains[0] >= 2 and gains[1] >= 3
    return Result(f"{gains[0]:.1f}x, {gains[1]:.1f}x faster", "2x, 3x", is_met, *classic, "ncra")
