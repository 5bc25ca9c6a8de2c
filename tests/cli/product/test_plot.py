"""Pictures are read back: as text by their marks, and otherwise by their pixels."""

import re
import xml.etree.ElementTree

import netCDF4
import numpy as np
import pytest
from PIL import Image

MARKS = ".:-=+*#%@"
# Of a picture of 1200x600.
FRAME = np.s_[44:544, 90:950]


def cells(text):
    """The lines inside the frame."""
    return [line[11:] for line in text.splitlines() if re.match(r".{9} [|+]", line)]


def pixels(path):
    return np.asarray(Image.open(path).convert("RGB"))[FRAME].astype(int)


def oklab(rgb):
    linear = np.where(rgb / 255 <= 0.04045, rgb / 255 / 12.92, ((rgb / 255 + 0.055) / 1.055) ** 2.4)
    cones = np.cbrt(linear @ np.array([[0.41222, 0.53633, 0.05145], [0.21190, 0.68070, 0.10740],
                                       [0.08830, 0.28172, 0.62998]]).T)
    return cones @ np.array([[0.21045, 0.79362, -0.00407], [1.97800, -2.42859, 0.45059],
                             [0.02590, 0.78277, -0.80868]]).T


def pack(sh, values, options=""):
    np.save(sh.folder / "T.npy", values)
    sh(f"muster array pack T.npy --name T {options} -fo T.mar")


@pytest.fixture
def events(sh):
    """Rank 0 computes for 6 s and waits for 4, with a state inside; rank 1 only computes, from 2 s to 5 s."""
    (sh.folder / "log.csv").write_text("""time,rank,kind,name,peer,tag,bytes
        0,0,enter,compute,,,\n6,0,leave,compute,,,\n6,0,enter,wait,,,\n7,0,enter,poll,,,\n8,0,leave,poll,,,
        9,0,recv,,1,0,8\n10,0,leave,wait,,,\n2,1,enter,compute,,,\n3,1,send,,0,0,8\n5,1,leave,compute,,,
        """.replace(" ", ""))


@pytest.mark.parametrize("options, rows, legend", [
    ("", ["AAAAAABCBB", "  AAA"], "A 45% compute  B 15% wait  C 5.0% poll"),
    ("--depth 0", ["AAAAAABBBB", "  AAA"], "A 45% compute  B 20% wait"),
    ("--name poll", ["       A"], "A 10% poll"),
    ("--since 4 --until 9", ["AAAABBCCBB", "AA"], "A 30% compute  B 20% wait  C 10% poll"),
    ("--rank 0", ["AAAAAABCBB"], "A 60% compute  B 30% wait  C 10% poll"),
])
def test_a_timeline_shows_the_innermost_states(sh, events, options, rows, legend):
    text = sh(f"muster trace plot log.csv --size 112x24 {options}")
    assert [line[5::10].rstrip() for line in cells(text)] == rows
    assert re.sub(r"\s+", " ", legend) in re.sub(r"\s+", " ", text)


def test_messages_are_arrows_while_they_are_few(sh, events):
    sh("muster trace plot log.csv -o with.png && muster trace plot log.csv --arrows 0 -o without.png")
    y, x = np.nonzero((pixels(sh.folder / "with.png") != pixels(sh.folder / "without.png")).any(axis=2))
    assert np.allclose([x.min(), x.max(), y.min(), y.max()], [0.3 * 860, 0.9 * 860, 125, 375], atol=5)
    assert y[x.argmin()] > y[x.argmax()]


def test_states_shorter_than_a_pixel_keep_their_shares(sh):
    rows = (f"{start + late},0,{rest}" for start in range(0, 40_000, 4)
            for late, rest in ((0, "enter,a"), (3, "leave,a"), (3, "enter,b"), (4, "leave,b")))
    sh("muster trace plot - -o fine.png", stdin="time,rank,kind,name\n" + "\n".join(rows))
    _, counts = np.unique(pixels(sh.folder / "fine.png").reshape(-1, 3), axis=0, return_counts=True)
    least, most = np.sort(counts)[-2:]
    assert most / least == pytest.approx(3, rel=0.02)


def test_more_ranks_than_rows_share_them(sh):
    rows = (f"{time},{rank},{kind},{'early' if rank < 2000 else 'late'}"
            for rank in range(3000) for time, kind in ((0, "enter"), (1, "leave")))
    text = sh("muster trace plot -", stdin="time,rank,kind,name\n" + "\n".join(rows))
    assert "".join(line[0] for line in cells(text)) == 10 * "A" + 5 * "B"
    assert max(map(len, text.splitlines())) < 80 and len(text.splitlines()) < 24


def test_a_heat_map_has_its_first_row_at_the_bottom_and_averages_cells(sh):
    coarse = np.random.default_rng(1).integers(0, 9, (15, 68))
    pack(sh, np.kron(coarse + 0.5, np.ones((3, 2))) + np.tile([-20, 20], 68))
    assert cells(sh("muster array plot T.mar --range 0:9")) == ["".join(MARKS[n] for n in row) for row in coarse[::-1]]


def test_the_colour_scale_is_viridis(sh):
    pack(sh, np.tile(np.arange(860.0), (2, 1)))
    sh("muster array plot T.mar -o ramp.png")
    ramp = pixels(sh.folder / "ramp.png")[250]
    # From matplotlib's table.
    for number, colour in (8, [71, 13, 96]), (120, [35, 137, 142]), (200, [112, 207, 87]), (252, [246, 230, 32]):
        assert np.abs(ramp[round(number / 255 * 859)] - colour).max() <= 3
    assert (np.diff(oklab(ramp[20::40])[:, 0]) > 0).all()


def test_values_of_both_signs_get_a_scale_that_diverges_from_zero(sh):
    values = np.linspace(-1, 3, 860)
    pack(sh, np.tile(values, (2, 1)))
    sh("muster array plot T.mar -o ramp.png")
    ramp = pixels(sh.folder / "ramp.png")[250]
    low, zero, high = (ramp[np.abs(values - value).argmin()] for value in (-0.98, 0, 0.98))
    assert zero.min() > 235 and low[2] > low[0] + 30 and high[0] > high[2] + 30
    assert oklab(low)[0] == pytest.approx(oklab(high)[0], abs=0.02)


def test_one_nan_shows_and_is_not_land(sh):
    with netCDF4.Dataset(sh.folder / "sst.nc", "w") as file:
        file.createDimension("y", 150), file.createDimension("x", 680)
        values = np.ones((150, 680), "f4")
        values[:, :100], values[75, 405] = 1e20, np.nan
        file.createVariable("sst", "f4", ("y", "x"), fill_value=1e20)[:] = values
    text = sh("muster array plot sst.nc")
    assert cells(text)[7] == 10 * " " + 30 * "+" + "!" + 27 * "+" and "".join(cells(text)).count("!") == 1
    assert "! NaN or inf" in text


@pytest.fixture
def days(sh):
    """400 days on uneven levels, and on longitudes from 0 to 350."""
    with netCDF4.Dataset(sh.folder / "days.nc", "w") as file:
        for axis, values in ("time", np.arange(400)), ("depth", 1.5 ** np.arange(20)), ("lon", np.arange(0, 360, 10)):
            file.createDimension(axis, None if axis == "time" else len(values))
            file.createVariable(axis, "f8", (axis,))[:] = values
        file["time"].setncatts({"units": "days since 1990-01-01", "calendar": "360_day"})
        file["lon"].units = "degrees_east"
        file.createVariable("T", "f4", ("time", "depth", "lon"))[:] = np.arange(400 * 20 * 36).reshape(400, 20, 36)


def ticks_below(text):
    lines = text.splitlines()
    return lines[[bool(re.match(r" +[-+]+$", line)) for line in lines].index(True) + 1].split()


@pytest.mark.parametrize("options, ticks", [
    ("-v 'T[0, 0]'", ["1990-01", "1990-07", "1991-01"]),
    ("-v 'T[0, 0]' --time 1990-02", ["02-01", "02-11", "02-21"]),
    ("-v 'T[depth=2, lon~340:20]'", ["-20", "-10", "0", "10", "20"]),
])
def test_an_axis_shows_dates_and_crosses_the_seam(sh, days, options, ticks):
    assert ticks_below(sh(f"muster array plot days.nc {options}")) == ticks


def test_the_title_has_the_date_and_the_place(sh, days):
    assert sh("muster array plot days.nc -v 'T[depth=2]' --time 1990-02-30").startswith("T, depth~2.25, 1990-02-30\n")
    assert sh("muster array plot days.nc -v T --time 1990-02").startswith("T, 1990-02-30\n")


def test_an_axis_has_more_than_one_tick(sh):
    with netCDF4.Dataset(sh.folder / "a.nc", "w") as file:
        file.createDimension("x", 3)
        file.createVariable("x", "f8", ("x",))[:] = [-0.6, 0, 0.6]
        file.createVariable("T", "f8", ("x",))[:] = [1, 2, 3]
    assert ticks_below(sh("muster array plot a.nc -v T --size 40x12")) == ["-0.5", "0", "0.5"]


def test_ticks_keep_apart_on_an_uneven_axis(sh, days):
    sh("muster array plot days.nc -v T -o section.png")
    marks = np.asarray(Image.open(sh.folder / "section.png").convert("L"))[44:544, 86] < 128
    assert marks.sum() >= 3 and np.diff(np.flatnonzero(marks)).min() >= 30


def test_a_line_loses_no_spike(sh):
    pack(sh, (np.arange(680_000) == 205_000).astype("f4"))
    top, *_, bottom = cells(sh("muster array plot T.mar"))
    assert top == 20 * " " + "*" and bottom.count("*") >= 67


def test_one_cell_is_drawn_over_the_steps_and_a_plane_at_the_last(sh):
    for step in (10, 20, 30):
        pack(sh, np.full((4, 4), -step), f"--step {step}")
        sh(f"mv T.mar {step}.mar")
    assert "step 30" in sh("muster array plot *.mar")
    series = sh("muster array plot *.mar -v 'T[1, 1]'")
    assert "step\n" in series and cells(series)[0].index("*") < 20 and cells(series)[-1].index("*") > 48


def test_holes_are_an_error_unless_they_are_what_is_shown(sh):
    for rank, offset in enumerate(["0,0", "0,34", "15,0"]):
        pack(sh, np.ones((15, 34)), f"--shape 30,68 --offset {offset}")
        sh(f"mv T.mar {rank}.mar")
    assert "--partial" in sh.fails("muster array plot *.mar")
    rows = cells(sh("muster array plot *.mar --chunks"))
    assert rows[2] == 34 * "+" + "\\" + 33 * "x" and rows[7] == 68 * "\\" and rows[12] == 34 * "+" + "\\" + 33 * "+"


def test_coordinates_label_the_axes_and_fill_values_are_left_out(sh):
    with netCDF4.Dataset(sh.folder / "section.nc", "w") as file:
        for axis, values in (("depth", np.arange(15) * 100.0), ("lon", 200 + np.arange(68.0))):
            file.createDimension(axis, len(values))
            file.createVariable(axis, "f8", (axis,))[:] = values
        file["depth"].setncatts({"units": "m", "positive": "down"})
        temp = file.createVariable("temp", "i2", ("depth", "lon"), fill_value=-999)
        temp.scale_factor = 0.01
        temp[:] = np.ma.masked_less(np.tile(np.arange(15.0, 0, -1), (68, 1)).T, 2)
    text = sh("muster array plot section.nc")
    assert "depth (m)" in text and "        0 +@@@" in text and " 240 " in text
    assert cells(text)[-2:] == [68 * ".", ""] and "14" in text.splitlines()[-1].split()


@pytest.mark.parametrize("command", ["trace plot log.csv", "array plot T.mar"])
def test_every_medium_shows_the_same(sh, events, command):
    pack(sh, np.arange(12.0).reshape(3, 4))
    sh(f"for ending in png pdf svg; do muster {command} -o a.$ending; done; pdftoppm -r 72 -png -singlefile a.pdf pdf")
    assert np.abs(pixels(sh.folder / "a.png") - pixels(sh.folder / "pdf.png")).mean() < 3
    assert xml.etree.ElementTree.parse(sh.folder / "a.svg").getroot().get("viewBox") == "0 0 1200 600"
    coloured = sh(f"muster {command} --color always")
    assert "\x1b[48;5;" in coloured and "\x1b" not in sh(f"muster {command}")


@pytest.mark.parametrize("options, words", [
    ("", "choose a plane, as with -v 'T[0, :, :]'"),
    ("-v 'T[0, 0, 0]'", "only one value"),
    ("-v 'T[0, ...]' -o a.jpg", ".png"),
    ("-v 'T[0, ...]' --size 10x10 -o a.png", "--size"),
    ("-v 'T[0, ...]' --range 3:1", "a higher one"),
])
def test_what_cannot_be_drawn_says_why(sh, options, words):
    pack(sh, np.zeros((2, 3, 4)))
    assert words in sh.fails(f"muster array plot T.mar {options}")


def test_the_sea_surface_needs_no_option(sh, corpus):
    text = sh("muster array plot {}/ocean_month.nc.*", corpus / "public/fms-mom5-1deg")
    assert text.startswith("sst (degrees C)") and "@@@" in cells(text)[8] and "@" not in cells(text)[0]


def test_depth_counts_the_states_that_are_not_drawn_too(sh):
    table = "time,rank,kind,name\n0,0,enter,main\n1,0,enter,solve\n2,0,enter,wait\n3,0,leave,wait\n" \
            "9,0,leave,solve\n10,0,leave,main\n"
    text = sh("muster trace plot - --name solve --name wait --depth 1", stdin=table)
    assert "80% solve" in text and "wait" not in text and "main" not in text
