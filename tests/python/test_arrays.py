"""Arrays against NumPy, and the writer against the commands."""

import concurrent.futures
import json
import multiprocessing
import os
import pickle
import random
import threading

import muster
import numpy as np
import pytest

WHOLE = np.arange(5 * 6 * 8 * 4, dtype="f4").reshape(5, 6, 8, 4)


@pytest.fixture
def dumps(sh):
    os.mkdir("dumps")
    for rank in range(4):
        y, x = rank // 2 * 3, rank % 2 * 4
        with muster.Writer("dumps/d.{rank}.mar", rank=rank, writers=4, attrs=dict(title="été", sizes=[1, 2])) as writer:
            writer.define("T", "f4", WHOLE.shape[1:], dims=("y", "x", "z"), fill=-1, attrs=dict(units="K"))
            writer.define("label", str, constant=True)
            writer.define("dt", float)
            writer.define("fields/ids", "i2", (0,), local=True)
            writer.put("label", "a run")
            for step in range(5):
                with writer.step(10 * step):
                    padded = np.pad(WHOLE[step, y:y + 3, x:x + 4], 1)
                    writer.put("T", np.asfortranarray(padded.astype(">f4")), (y, x, 0), ghost=1)
                    writer.put("dt", step / 10)
                    writer.put("fields/ids", [100 * step + rank] * rank)


def test_the_commands_read_what_python_wrote(sh, dumps):
    sh("muster array extract dumps -v T -o T.npy; muster check dumps")
    np.testing.assert_array_equal(np.load("T.npy"), WHOLE)
    assert sh("muster array cat dumps -v dt --step 30 --no-header").split()[-1] == "0.3"
    assert json.loads(sh("muster array ls dumps --json"))["attributes"] == dict(title="été", sizes=[1, 2])


def test_what_the_arrays_say_of_themselves(dumps):
    arrays = muster.open_arrays("dumps/*.mar")
    T = arrays["T"]
    assert (T.shape, T.dtype, T.dims, T.steps) == (WHOLE.shape, "f4", ("step", "y", "x", "z"), (0, 10, 20, 30, 40))
    assert T.attrs == dict(units="K", _FillValue=-1) and arrays.attrs["title"] == "été"
    assert T.chunks == ((5,), (3, 3), (4, 4), (4,))
    assert arrays["label"][()] == "a run" and list(arrays["step"]) == [0, 10, 20, 30, 40]
    assert arrays["/fields/ids"][2, 1::2].tolist() == [202, 203, 203]
    assert arrays["fields/ids_counts"][-1].tolist() == [0, 1, 2, 3]
    assert muster.open_arrays("dumps", variable="T", step="10:40:20")["T"].steps == (10, 30)


def random_index(chance, length):
    def end():
        return chance.choice([None, chance.randrange(-length - 2, length + 2)])
    return chance.choice([chance.randrange(-length, length), slice(end(), end(), chance.choice([None, 2, -1, -3])),
                          slice(None), [chance.randrange(-length, length) for _ in range(3)]])


def test_indexing_is_numpys(dumps):
    T = muster.open_arrays(["dumps"])["T"]
    chance = random.Random(0)
    keys = [(), ..., (..., 1), (None, 2, ..., None), ([],), np.arange(5) % 2 == 0, (np.array([[0], [4]]), [1, 5])]
    keys += [tuple(random_index(chance, length) for length in WHOLE.shape[:chance.randint(1, 4)]) for _ in range(300)]
    for key in keys:
        assert T[key].shape == WHOLE[key].shape and np.array_equal(T[key], WHOLE[key]), key
    for key in [5, (0, -7), (0, 0, 0, 0, 0), 1.5, ([0, 9],)]:
        with pytest.raises(IndexError):
            T[key]


def test_pieces_are_placed_by_keywords(sh):
    for rank in range(12):
        WHOLE[0, rank // 2:rank // 2 + 1, rank % 2 * 4:rank % 2 * 4 + 4].astype(">f4").tofile(f"T.{rank}.bin")
    arrays = muster.open_arrays("T.*.bin", dtype=np.dtype(">f4"), shape=(6, 8, 4), grid=(6, 2, 1), axes="y,x,z",
                                memory="64M", threads=1)
    assert arrays["T"].dims == ("y", "x", "z") and np.array_equal(arrays["T"], WHOLE[0])


def test_an_extract_and_a_lost_rank(sh, dumps):
    os.remove("dumps/d.3.mar")
    with pytest.raises(muster.Error, match="rank 3") as caught:
        muster.open_arrays("dumps")["T"][0]
    assert caught.value.fault == "conflict" and pickle.loads(pickle.dumps(caught.value)).hint == caught.value.hint
    expected = WHOLE.copy()
    expected[:, 3:, 4:] = 7
    np.testing.assert_array_equal(muster.open_arrays("dumps", fill=dict(T=7), variable="T")["T"], expected)
    sh("muster array extract dumps --fill 7 -v 'T[2:5, 3:, :]' -o part.mar")
    np.testing.assert_array_equal(muster.open_arrays("part.mar")["T"], expected[:, 2:5, 3:])


@pytest.mark.parametrize("paths, options, words", [
    ("nothing*", {}, "nothing"), ("dumps", dict(gird=2), "no option 'gird'"), ("dumps", dict(overlap=3), "--overlap"),
    ("dumps", dict(variable="T[0, ...]"), "region"), ("dumps", dict(variable="U"), "'U'")])
def test_errors_have_the_librarys_message(dumps, paths, options, words):
    with pytest.raises(muster.Error, match=words):
        muster.open_arrays(paths, **options)


def test_the_writer_refuses_what_it_would_change(sh):
    with pytest.raises(ZeroDivisionError), muster.Writer("a.mar") as writer:
        writer.define("n", "i1", (1,), constant=True)
        writer.define("x", "f4", (1,), tolerance=0.25)
        for name, values in [("n", [300]), ("n", [0.5]), ("x", np.array([0.1])), ("y", [1]), ("n", [1, 2])]:
            with pytest.raises(muster.Error):
                writer.put(name, values)
        writer.put("n", [3])
        with writer.step(0):
            writer.put("x", [1.1])
        1 / 0
    with pytest.raises(muster.Error, match="exists"):
        muster.Writer("a.mar")
    with pytest.warns(muster.Loss):
        assert 0 < abs(muster.open_arrays("a.mar", salvage=True)["x"][0, 0] - 1.1) <= 0.25


def total(array):
    return float(array[...].sum())


@pytest.mark.parametrize("way", ["fork", "spawn"])
def test_workers_get_arrays_by_pickling(dumps, way):
    with muster.open_arrays("dumps") as arrays:
        T = arrays["T"]
    os.chdir("/")
    with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context(way)) as workers:
        assert list(workers.map(total, [T, T])) == [total(T)] * 2 == [WHOLE.sum()] * 2


def test_other_threads_run_during_a_call(dumps):
    """The call cannot return before the other thread has written to the pipe."""
    os.mkfifo("pipe")
    content = open("dumps/d.0.mar", "rb").read()

    def feed():
        with open("pipe", "wb") as pipe:
            pipe.write(content)
    feeder = threading.Timer(0.1, feed)
    feeder.start()
    assert muster.open_arrays("pipe", partial=True)["T"][1, 0, 0, 1] == WHOLE[1, 0, 0, 1]
    feeder.join()
