"""The benchmark's rows for the foreign trace formats, on shapes that make their tables large."""

from harness import row, tenfold_in_64m

MEMORY = "--memory 64M"


def shaped(bench, mode, ranks, count):
    name = f"merged-{mode}-{ranks}-{count}"
    make = f"make-shape {mode} logs {ranks} {count} && muster trace merge logs -o run.mtr && rm -r logs"
    return bench.workload(name, f"cd {name} && {make}") + "/run.mtr"


def there_and_back(suffix):
    return lambda run: (f"muster trace merge {run} {MEMORY} --lossy -o out/run.{suffix} 2>/dev/null && "
                        f"muster trace merge out/run.{suffix} {MEMORY} -o out/back.mtr 2>/dev/null")


def shape_row(name, job, command, mode, large, small):
    """`large` and `small` are ranks and a count each, for a trace and for a tenth of it."""
    @row(name, job)
    def measure(bench):
        return tenfold_in_64m(bench, *(command(shaped(bench, mode, *size)) for size in (large, small)))


shape_row("S30", "OTF2 and back, a tag for each message", there_and_back("otf2"), "tags", (4, 1_000_000), (4, 100_000))
shape_row("S31", "OTF2 and back, all-to-all", there_and_back("otf2"), "a2a", (2000, 1), (632, 1))
shape_row("S32", "OTF2 and back, a text for each event", there_and_back("otf2"), "args", (4, 500_000), (4, 50_000))
shape_row("S33", "CLOG2 and back, all-to-all", there_and_back("clog2"), "a2a", (2000, 1), (632, 1))
shape_row("S34", "RLOG and back, all-to-all", there_and_back("rlog"), "a2a", (2000, 1), (632, 1))
shape_row("S35", "RLOG, unmatched sends", there_and_back("rlog"), "unmatched", (4, 2_000_000), (4, 200_000))
shape_row("S36", "ALOG and back, a tag for each message", there_and_back("alog"), "tags", (4, 1_000_000), (4, 100_000))
shape_row("S37", "Chrome JSON and back, all at one time", there_and_back("json"), "sametime", (2, 2_000_000),
          (2, 200_000))
shape_row("S38", "a wide plot of 1,024 ranks",
          lambda run: f"muster trace plot {run} {MEMORY} --size 4096x1200 -o out/run.png",
          "ring", (1024, 2000), (1024, 200))
shape_row("S39", "OTF2 and back, 50,000 threads", there_and_back("otf2"), "threads", (4, 12_500), (4, 1250))
