"""Programs in C and Fortran write what NumPy expects, and read each other's files."""

import numpy as np
import pytest

from conftest import BIN

USERS = ["c-user", "fortran-user"]


def need(*programs):
    for program in programs:
        if not (BIN / program).exists() and not (BIN.parent / "tests" / program).exists():
            pytest.skip(f"{program} is not built")


def array(sh, inputs, name, options=""):
    sh(f"muster array extract -q {inputs} -v {name} {options} --force -o out.npy")
    return np.load(sh.folder / "out.npy")


def same(actual, expected):
    return actual.dtype == expected.dtype and np.array_equal(actual, expected)


@pytest.mark.parametrize("user", USERS)
def test_dumps_hold_what_was_put(sh, user):
    need(user)
    sh(f"{user} write && muster array merge dump.*.mar -o run.mar")
    step, y, x = np.ogrid[1:3, :4, :3]
    assert same(array(sh, "run.mar", "T"), 100.0 * step + 10 * y + x)
    assert same(array(sh, "run.mar", "'T[x=2,y=1]'", "--step 2"), np.array(212.0))
    assert same(array(sh, "run.mar", "time"), np.float32([0.5, 1]))
    assert array(sh, "run.mar", "words", "--step 1").astype(str).tolist() == ["a", "bc", "", "three"]
    assert array(sh, "run.mar", "title", "--step 2").astype(str).tolist() == "the end"
    assert [array(sh, "run.mar", "grows", f"--step {step}").tolist() for step in (1, 2)] == [[4], [4, 5]]


@pytest.mark.parametrize("user", USERS)
def test_a_writer_rounds(sh, user):
    need(user)
    sh(f"{user} rounded")
    assert array(sh, "rounded.mar", "near").tolist() == [0.5, 1, -8]
    assert array(sh, "rounded.mar", "short").tolist() == [0.3125, 1.25, -8]


def test_c_writes_every_type(sh):
    sh("c-user write")
    for code in "i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16 S3".split():
        assert same(array(sh, "dump.*.mar", code), np.frombuffer(b"abcdefghijklmnopqrstuvwxyzABCDEF", code, 2))
    assert same(array(sh, "dump.*.mar", "wide"), np.array(1.25, np.longdouble))
    assert same(array(sh, "dump.*.mar", "truth"), np.array(True))


@pytest.mark.parametrize("user", USERS)
def test_logs_hold_what_was_logged(sh, user):
    need(user)
    sh(f"{user} write")
    rows = sh.rows("muster trace cat log.*.mtr --to tsv --columns time,rank,thread,kind,name,peer,tag,bytes,value")
    events = [[round(float(row.pop("time")) * 1e9), " ".join(filter(None, row.values()))] for row in rows]
    assert events == [[10, "0 0 enter work"], [10, "1 0 enter work"], [20, "0 0 send 1 7 64"], [21, "1 0 recv 0 7 64"],
                      [30, "0 0 collective MPI_Bcast 1 8"], [30, "1 0 collective MPI_Bcast 1 8"],
                      [40, "0 1 counter load 2.5"], [40, "1 1 counter load 2.5"],
                      [50, "0 0 leave work"], [50, "1 0 leave work"]]


@pytest.mark.parametrize("writer, reader", [("c-user", "c-user"), ("c-user", "fortran-user"), 2 * ["fortran-user"]])
def test_steps_are_read_back(sh, writer, reader):
    need(writer, reader)
    assert sh(f"{writer} write && {reader} read") == "done\ndone\n"


def test_fortran_sections_need_not_be_contiguous(sh):
    need("fortran-user")
    sh("fortran-user sections")
    section = np.arange(24, dtype=np.int32).reshape(2, 3, 4)[:, ::-1, ::2]
    masses = np.array([1.5, 3, 4.5])
    expected = dict(passed=section, strided=section, mass=masses, pointed=masses, odd=np.array([True, False]),
                    relayed=section, aliased=section,
                    turned=np.arange(12, dtype=np.int32).reshape(3, 4).T,
                    z=np.complex64([1 + 2j, 3 + 4j]).reshape(2, 1, 1, 1, 1, 1, 1))
    for name, values in expected.items():
        assert same(array(sh, "sections.mar", name, "--step 1"), values), name
    for name, texts in dict(labels=["abcd", "ijkl"], parts=["bc", "fg", "jk"]).items():
        assert array(sh, "sections.mar", name, "--step 1").astype(str).tolist() == texts


def test_errors_come_back_as_statuses(sh):
    assert sh("c-user errors") == "done\n"


def test_without_stat_an_error_stops_fortran(sh):
    need("fortran-user")
    result = sh.run("fortran-user error", status=1)
    assert result.stdout == "" and "muster: nowhere/a.mar: " in result.stderr


def test_the_fortran_example_stages_what_it_would_dump(sh):
    need("wave")
    sh("mpirun -n 4 wave && muster array merge dump.*.mar -o merged.mar && rm dump.*.mar wave.mtr")
    sh("mpirun -n 4 wave : -n 2 muster-mpi array stage -o run.mar")
    assert not list(sh.folder.glob("dump.*"))
    sh("muster array diff merged.mar run.mar")
    step, y, x = np.ogrid[1:6, 1:31, 1:49]
    np.testing.assert_allclose(array(sh, "run.mar", "height"), np.sin(0.2 * x + 0.1 * y - 0.5 * step), atol=1e-12)
    assert array(sh, "run.mar", "title").astype(str).tolist() == "A travelling wave"
    assert len(sh.rows("muster trace cat wave.mtr --to tsv")) == 4 * 5 * 2


def test_the_live_example_prints_each_mean(sh):
    need("live-mean")
    followed = sh("live-mean T dump.0.mar dump.1.mar & mpirun -n 2 heat 32 60 20 && wait $!")
    means = array(sh, "dump.*.mar", "T").mean(axis=(1, 2))
    staged = sh("rm *.mar *.mtr && mpirun -n 3 heat 32 60 20 : -n 2 live-mean T")
    for printed in followed, staged:
        np.testing.assert_allclose(np.loadtxt(printed.splitlines()), np.c_[[20, 40, 60], means], rtol=1e-12)


def test_fortran_reads_staged_steps(sh):
    need("wave", "fortran-stager")
    printed = sh("mpirun -n 3 wave : -n 1 fortran-stager")
    step, y, x = np.ogrid[1:6, 1:31, 1:49]
    sums = np.sin(0.2 * x + 0.1 * y - 0.5 * step).sum(axis=(1, 2))
    np.testing.assert_allclose(np.loadtxt(printed.splitlines()), np.c_[1:6, sums], atol=1e-9)


def test_several_readers_without_threads_are_refused_rather_than_left_to_hang(sh):
    need("wave", "fortran-stager")
    assert sh("mpirun -n 1 wave : -n 2 fortran-stager 2>&1 | grep -c MPI_THREAD_MULTIPLE; true").strip() in ("1", "2")
