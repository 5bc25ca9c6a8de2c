"""The example solver, which writes through the library under MPI."""

import numpy as np

from conftest import ROOT, records_plain_programs


def solve(side, steps):
    y, x = np.mgrid[0:side, 0:side] / side
    plate = np.pad(100 * np.exp(-80 * ((y - 0.4) ** 2 + (x - 0.6) ** 2)), 1)
    for _ in range(steps):
        around = plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]
        plate[1:-1, 1:-1] += 0.2 * (around - 4 * plate[1:-1, 1:-1])
    return plate[1:-1, 1:-1]


@records_plain_programs
def test_the_tour_gives_the_field_and_the_messages_of_the_whole_job(sh):
    assert "goes back to work before MPI_Allreduce on rank 2" in sh("{}", ROOT / "share/examples/tour")
    assert "<html" in (sh.folder / "report.html").read_text()
    expected = np.stack([solve(128, steps)[::2, ::2] for steps in (50, 100, 150, 200)])
    np.testing.assert_allclose(np.load(sh.folder / "coarse.npy"), expected, rtol=1e-12, atol=1e-12)

    rows = sh.rows("muster trace cat run.mtr")
    assert rows == sh.rows("muster trace cat heat.mtr")
    sends, receives = (sorted((row[sender], row[receiver], row["tag"], row["bytes"])
                              for row in rows if row["kind"] == kind)
                       for kind, sender, receiver in (("send", "rank", "peer"), ("recv", "peer", "rank")))
    assert sends == receives and len(sends) == 200 * 8
    assert [row["value"] for row in rows if row["kind"] == "counter" and row["rank"] == "2"] == [
        row["value"] for row in sh.rows("muster array cat run.mar -v residual")]
