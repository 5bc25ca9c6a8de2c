"""The groupings of trace stats, and the filters by thread and category, on profiles whose every state is given here."""

import json

import pytest

# The thread, the category, the name, and the start and the end in microseconds.
MAIN, COMPUTE, NETWORK = (9, 1), (0, 7), (0, 20)
THREAD_NAMES = {MAIN: "thread 1 (main)", COMPUTE: "stream 7", NETWORK: "stream 20"}


def states(slowness):
    return [((9, 2), "Trace", "PyTorch Profiler (0)", 0, 5000),
            (MAIN, "user_annotation", "ProfilerStep#1", 1000, 1100 + slowness),
            (MAIN, "cpu_op", "aten::mm", 1010, 1030),
            (MAIN, "cuda_runtime", "cudaLaunchKernel", 1020, 1022),
            (MAIN, "user_annotation", "ProfilerStep#2", 1200, 1250),
            (COMPUTE, "gpu_user_annotation", "ProfilerStep#1", 1030, 1900),
            (COMPUTE, "kernel", "gemm", 1030, 1060 + slowness),
            (COMPUTE, "gpu_memcpy", "Memcpy DtoD", 1150, 1155),
            (NETWORK, "kernel", "ncclDevKernel_AllReduce", 1050, 1120)]


def write_run(sh, folder, slownesses, more=()):
    (sh.folder / folder).mkdir()
    for rank, slowness in enumerate(slownesses):
        events = [dict(ph="M", name="thread_name", pid=pid, tid=tid, args=dict(name=name))
                  for (pid, tid), name in THREAD_NAMES.items()]
        events += [dict(ph="X", cat=category, name=name, pid=pid, tid=tid, ts=start, dur=end - start)
                   for (pid, tid), category, name, start, end in [*states(slowness), *more]]
        (sh.folder / folder / f"{rank}.json").write_text(
            json.dumps(dict(distributedInfo=dict(rank=rank), traceEvents=events)))


@pytest.fixture
def run(sh):
    write_run(sh, "new", [0, 40, 10])


def rows(sh, line, *columns):
    """Times become microseconds."""
    def plain(cell):
        return round(float(cell) * 1e6) if "." in cell and cell[-1].isdigit() else int(cell) if cell.isdigit() else cell
    return [tuple(plain(row[column]) for column in columns) for row in sh.rows(f"muster trace {line}")]


def test_gpu_time(sh, run):
    assert rows(sh, "stats new --by gpu", "rank", "span", "idle", "compute", "communication", "overlap") == [
        (0, 125, 30, 30, 70, 10), (1, 125, 30, 70, 70, 50), (2, 125, 30, 40, 70, 20)]
    assert rows(sh, "stats new --by gpu --rank 0 --since 1055us --until 1100us", "span", "overlap") == [(45, 5)]


@pytest.mark.parametrize("name, figures", [
    ("torch-two-ranks", [[1222847000, 675191000, 210320000, 396199000, 59216000],
                         [1231186000, 651136000, 271973000, 379053000, 75530000]]),
    ("torch-nccl", [[660551005, 503050991, 115655847, 46876493, 7317025]])])
def test_gpu_time_of_real_profiles(sh, corpus, name, figures):
    found = json.loads(sh("muster trace stats {}/*.json.gz --json", corpus / "public/chrome" / name))
    assert [[gpu[f"{key}_ns"] for key in ("span", "idle", "compute", "communication", "overlap")]
            for gpu in found["gpus"]] == figures


def test_steps(sh, run):
    assert rows(sh, "stats new --by step", "step", "min", "median", "max", "slowest") == [
        ("ProfilerStep#1", 100, 110, 140, 1), ("ProfilerStep#2", 50, 50, 50, 0)]
    assert rows(sh, "stats new --by 'Step, Rank' --step-name gemm", "rank", "duration") == [(0, 30), (1, 70), (2, 40)]


def test_steps_of_one_name_are_counted(sh):
    (sh.folder / "t.csv").write_text("time,rank,kind,name\n" + "".join(
        f"{10 * step}e-6,{rank},enter,step\n{10 * step + 1 + (step == rank)}e-6,{rank},leave,step\n"
        for step in range(3) for rank in range(3)))
    assert rows(sh, "stats t.csv --step-name step --since 5us", "index", "max", "slowest") == [(1, 2, 1), (2, 2, 2)]


def test_lists_of_keys(sh, run):
    assert rows(sh, "stats new --by rank,name --category kernel --exclude 'nccl*'", "rank", "name", "exclusive") == [
        (0, "gemm", 30), (1, "gemm", 70), (2, "gemm", 40)]
    assert rows(sh, "stats new --by category --thread main", "category", "calls", "inclusive", "exclusive") == [
        ("user_annotation", 6, 500, 440), ("cpu_op", 3, 60, 54), ("cuda_runtime", 3, 6, 6)]
    assert [(name.split(": ")[-1], time) for name, time in
            rows(sh, "stats new --by thread --rank 1 --category kernel", "thread_name", "exclusive")] == [
        ("stream 7", 70), ("stream 20", 70)]
    assert "go together" in sh.fails("muster trace stats new --by gpu,name")


def test_two_runs_side_by_side(sh, run):
    write_run(sh, "old", [0, 0, 0], [(MAIN, "cpu_op", "gone", 1300, 1320)])
    assert rows(sh, "stats new --category kernel --category cpu_op --against old", "name", "exclusive", "old_exclusive",
                "difference")[:2] == [("gone", "", 60, -60), ("gemm", 140, 90, 50)]
    (row, *_) = json.loads(sh("muster trace stats new --by step --json --against old"))["steps"]
    assert (row["step"], row["difference_ns"], row["ratio"]) == ("ProfilerStep#1", 10_000, 1.1)
    assert "no input follows --against" in sh.fails("muster trace stats new --against")


@pytest.mark.parametrize("keys", ["rank,name", "site"])
def test_a_name_in_two_categories_is_compared_in_each(sh, run, keys):
    write_run(sh, "old", [0, 0, 0])
    found = rows(sh, f"stats new --by {keys} --rank 1 --name 'ProfilerStep#1' --columns category,inclusive,"
                 "old_inclusive --against=old", "category", "inclusive", "old_inclusive")
    assert sorted(found) == [("gpu_user_annotation", 870, 870), ("user_annotation", 140, 100)]


def test_steps_of_one_text_are_all_compared(sh, run):
    found = rows(sh, "stats new --by step --name 'ProfilerStep#1' --against new", "median", "old_median")
    assert sorted(found) == [(110, 110), (870, 870)]


def test_thinning_refuses_more_threads_than_the_budget_holds(sh):
    (sh.folder / "t.csv").write_text("time,rank,kind,name\n" + "".join(f"0,{n},enter,a\n" for n in range(140_000)))
    sh("muster trace merge t.csv -o t.mtr")
    assert "threads" in sh.fails("muster trace extract t.mtr --depth 0 --memory 64M -o all.mtr")
    assert len(sh.rows("muster trace extract t.mtr --depth 0 --memory 64M --rank 0-9 --to tsv")) == 10


def test_a_profilers_own_span_comes_last_and_is_not_drawn(sh, run):
    assert rows(sh, "stats new", "name")[-1] == ("PyTorch Profiler (0)",)
    picture = sh("muster trace plot new --rank 0 --size 120x30")
    assert "Profiler (" not in picture and [line.split("+")[0].split(None, 1)[1].strip()
                                            for line in picture.splitlines()[2:5]] == ["stream 7", "stream 20", "main"]
    # Of the 900 microseconds that other states cover.
    assert "7.8% ncclDevKernel_AllReduce" in picture and "3.3% gemm" in picture


def test_counters_bytes_and_the_share_of_mpi(sh):
    (sh.folder / "t.csv").write_text("""time,rank,thread,kind,name,peer,bytes,value
0,0,0,enter,work,,,
6,0,0,enter,MPI_Send,,,
6,0,0,send,,1,100,
7,0,0,enter,inside,,,
8,0,0,leave,inside,,,
9,0,0,leave,MPI_Send,,,
12,0,0,leave,work,,,
2,1,0,enter,MPI_Recv,,,
9,1,0,recv,,0,100,
10,1,0,leave,MPI_Recv,,,
1,0,1,counter,memory,,,9007199254740993
2,0,1,counter,memory,,,-3
3,1,1,counter,power,,,1.5
4,1,1,counter,power,,,nan
5,1,1,counter,power,,,2.5
""")
    found = json.loads(sh("muster trace stats t.csv --json"))
    assert {row["name"]: row["bytes"] for row in found["names"] if row["bytes"]} == dict(MPI_Send=100, MPI_Recv=100)
    assert [row["mpi_share"] for row in found["ranks"]] == [3 / 12, 1]
    assert [list(row.values()) for row in found["counters"]] == [
        ["memory", 2, -3, 4503599627370495, 9007199254740993], ["power", 2, 1.5, 2, 2.5]]
    # The threads that hold only counters get no rows.
    assert sh("muster trace plot t.csv").splitlines()[1].strip() == "rank"


@pytest.mark.parametrize("key, words", [("gpu", "no GPU"), ("counter", "no counters"), ("step", "--step-name"),
                                        ("pair", "no messages")])
def test_what_a_trace_lacks_is_said_and_has_no_rows(sh, key, words):
    (sh.folder / "t.csv").write_text("time,rank,kind,name\n0,0,enter,a\n1,0,leave,a\n")
    result = sh.run(f"muster trace stats t.csv --by {key} --no-header")
    assert words in result.stderr and not result.stdout


@pytest.mark.parametrize("options, names", [
    ("--thread 'stream *' --exclude 'Prof*' --exclude gemm", {"Memcpy DtoD", "ncclDevKernel_AllReduce"}),
    ("--thread 1-3:3 --thread 5-9", {"ncclDevKernel_AllReduce"}),
    ("--category 'c*' --since 1025us", {"aten::mm"})])
def test_all_commands_filter_alike(sh, run, options, names):
    sh(f"muster trace extract new {options} -o part.mtr")
    for line in (f"cat new {options}", f"cat new --states {options}", f"stats new {options}", "cat part.mtr",
                 f"find new --after start -n 99 {options}"):
        assert {name for name, in rows(sh, line, "name")} == names


def test_states_have_their_category_and_their_threads_name(sh, run):
    (row,) = sh.rows("muster trace cat new --rank 0 --states --name gemm --columns category,thread_name")
    assert row["category"] == "kernel" and row["thread_name"].endswith("stream 7")


def test_a_message_is_chosen_by_the_thread_of_either_end(sh):
    (sh.folder / "t.csv").write_text("time,rank,thread,kind,name,peer,tag\n" + "".join(
        f"{tag},0,{sender},send,,1,{tag}\n{tag}.5,1,{receiver},recv,,0,{tag}\n"
        for tag, (sender, receiver) in enumerate([(0, 0), (1, 0), (0, 1)])))
    assert rows(sh, "cat t.csv --messages --thread 1", "tag") == [(1,), (2,)]
    assert rows(sh, "stats t.csv --by rank --thread 1", "sent", "received", "unmatched") == [(1, 0, 0), (0, 1, 0)]


@pytest.mark.parametrize("options, least, deepest", [("--min-duration 50us", 50, 9), ("--depth 1", 0, 1),
                                                     ("--depth 0 --min-duration 70us", 70, 0)])
def test_extract_thins_a_trace(sh, run, options, least, deepest):
    columns = "start", "rank", "thread", "name", "duration", "depth"
    sh(f"muster trace extract new {options} -o thin.mtr")
    assert [row[:-1] for row in rows(sh, "cat thin.mtr --states", *columns)] == [
        row[:-1] for row in rows(sh, "cat new --states", *columns) if row[-2] >= least and row[-1] <= deepest]
    sh(f"muster trace extract new {options} --every 2ms -o piece-%n.mtr")
    assert set(rows(sh, "cat piece-0.mtr", "name")) == set(rows(sh, "cat thin.mtr", "name"))
