"""The benchmark's rows for traces of awkward shapes: peak memory at two budgets, and time against a tenth."""

from harness import Result, row

SLACK_MB = 100
BUDGETS_MB = {"64M": 2 ** 26 / 1e6, "1G": 2 ** 30 / 1e6}


def logs(bench, shape, ranks, count):
    name = f"{shape}-{ranks}-{count}"
    return bench.workload(name, f"make-shape {shape} {name} {ranks} {count}")


def within_budget(bench, line, large, tenth):
    """`line` has {} for the input."""
    tight, ample, small = bench.compare(*(line.format(f"{inputs} --memory {budget}")
                                          for inputs, budget in ((large, "64M"), (large, "1G"), (tenth, "64M"))))
    growth = tight.seconds / small.seconds
    fits = tight.peak_mb <= BUDGETS_MB["64M"] + SLACK_MB and ample.peak_mb <= BUDGETS_MB["1G"] + SLACK_MB
    return Result(f"{growth:.1f}x the time; {ample.peak_mb:.0f} MB at 1G", "13x, budget + 100 MB",
                  fits and growth <= 13, tight, small, "a tenth")


def shape_row(name, job, line, shape, large, tenth):
    row(name, job)(lambda bench: within_budget(bench, f"muster trace {line}", logs(bench, shape, *large),
                                               logs(bench, shape, *tenth)))


shape_row("S1", "merge 3,000 logs with large attributes", "merge {} -o out/a.mtr", "args", (3000, 4200), (3000, 420))
# The wrong match stays backward, which is exit 1.
shape_row("S2", "sync with one wrong match", "sync {} -q -o out/a.mtr || [ $? = 1 ]", "wrong",
          (4, 2_000_000), (4, 200_000))
shape_row("S3", "stats of all-to-all on 3,000 ranks", "stats {} -q", "a2a", (3000, 1), (949, 1))
shape_row("S4", "stats of 200,000 names on 2,000 ranks", "stats {}", "names", (2000, 100), (200, 100))
shape_row("S5", "stats of 40 million unmatched sends", "stats {} -q", "unmatched", (4, 10_000_000), (4, 1_000_000))
shape_row("S6", "cat --states of 2 million unclosed ones", "cat {} --states", "leak", (4, 500_000), (4, 50_000))
shape_row("S7", "cat --messages of all-to-all", "cat {} --messages", "a2a", (3000, 1), (949, 1))
shape_row("S9", "waits of all-to-all", "waits {} -q", "a2a", (3000, 1), (949, 1))
shape_row("S8", "sync of all-to-all", "sync {} -q -o out/a.mtr", "a2a", (3000, 1), (949, 1))
