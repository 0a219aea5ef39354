"""talus plot. Curves are read back from the SVG through its own tick labels."""

import csv
import io
import os
import pty
import re
import shutil
import struct
import subprocess
import zlib
from pathlib import Path
from xml.etree import ElementTree

import numpy
import pytest

PROBES = """\
  floor: {type: pressure, position: [0.1, 0]}
  current: {type: velocity, position: [0.15, 0.05]}
  gauge: {type: level, position: [0.05 + 0.1 * n, 0], repeat: 2}
title: A tank
"""
UTF8 = {"LC_ALL": "C.UTF-8"}


class Picture:
    def __init__(self, path):
        self.root = ElementTree.parse(path).getroot()

    def marks(self, role):
        return [mark for mark in self.root if mark.get("class") == role]

    def texts(self, role):
        return [mark.text for mark in self.marks(role) if mark.tag.endswith("text")]

    def labels(self, role="curve"):
        return [mark.find("{*}title").text for mark in self.marks(role)]

    def ticks(self, role):
        return [float(text) for text in self.texts(role)]

    def to_data(self, points):
        """Times and values of points on a picture of one panel."""
        rules = [self.points(mark) for mark in self.marks("grid")]
        xs = [a[0] for a, b in rules if a[0] == b[0]]
        ys = [a[1] for a, b in rules if a[1] == b[1]]
        time = numpy.polyfit(xs, self.ticks("time-tick"), 1)
        value = numpy.polyfit(ys, self.ticks("value-tick"), 1)
        return numpy.polyval(time, points[:, 0]), numpy.polyval(value, points[:, 1])

    @staticmethod
    def points(mark):
        pairs = re.findall(r"[ML]([^,]+),([^MLh]+)", mark.get("d", ""))
        pairs += [(circle.get("cx"), circle.get("cy")) for circle in mark.findall("{*}circle")]
        return numpy.array(pairs, float)

    def data(self, role, index=0):
        return self.to_data(self.points(self.marks(role)[index]))


@pytest.fixture(scope="module")
def recorded(talus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plot")
    (folder / "scene.yaml").write_text(talus.tank[2] + PROBES)
    talus("run", "scene.yaml", "-o", "a.h5", "--duration", 0.3, cwd=folder)
    talus("run", "scene.yaml", "-o", "b.h5", "--duration", 0.2, "--set", "gravity=[0, -3]",
          cwd=folder)
    return folder


@pytest.fixture
def plot(talus, recorded):
    """Plots to SVG, in a folder that has a.h5 and b.h5."""
    for name in ("a.h5", "b.h5"):
        shutil.copy(recorded / name, name)

    def run(*words):
        talus("plot", *words, "-o", "out.svg", "-f")
        return Picture("out.svg")

    return run


def dumped(talus, *words):
    return numpy.array(list(csv.reader(io.StringIO(talus("dump", *words).stdout)))[1:], float).T


def test_a_curve_has_the_numbers_of_dump(talus, dimensions):
    path = talus.record(talus.tank[dimensions], "--duration", 0.3)
    talus("plot", path, "totals.kinetic_energy", "-o", "out.svg")
    picture = Picture("out.svg")
    times, values = dumped(talus, path, "totals.kinetic_energy")
    shown_times, shown_values = picture.data("curve")
    assert shown_times == pytest.approx(times, abs=0.3 / 1000)
    assert shown_values == pytest.approx(values, abs=values.max() / 400)
    assert picture.texts("value-label") == ["kinetic energy (J)"]
    assert picture.texts("time-label") == ["time (s)"]
    assert picture.texts("title") == ["scene.h5"]


def test_each_unit_gets_a_panel_and_each_component_a_curve(plot):
    picture = plot("a.h5", "probes.depth", "probes.current", "probes.floor", "probes.gauge")
    assert picture.texts("value-label") == ["level (m)", "velocity (m/s)", "pressure (Pa)"]
    assert picture.labels() == picture.texts("legend") == [
        "probes.depth", "probes.gauge/0", "probes.gauge/1", "probes.current.x", "probes.current.y",
        "probes.floor",
    ]
    assert picture.texts("title") == ["A tank"]


def test_powers_in_units_are_raised(talus, plot):
    probe = "probes={it: {type: density, position: [0.1, 0.1]}}"
    recording = talus.record(talus.tank[2], "--set", probe)
    assert plot(recording, "probes.it").texts("value-label") == ["density (kg/m³)"]


def test_without_series_the_probes_or_else_the_energies_are_plotted(talus, plot):
    assert len(plot("a.h5").labels()) == 6
    bare = talus.record(talus.tank[2], "--set", "probes=null")
    assert plot(bare).labels() == ["totals.kinetic_energy", "totals.potential_energy"]


def test_runs_are_told_apart_by_name_and_colour(plot):
    picture = plot("probes.depth", Path("a.h5").resolve(), Path("b.h5").resolve())
    assert picture.texts("legend") == ["probes.depth", "a.h5", "b.h5"]
    assert len({mark.get("stroke") for mark in picture.marks("curve")}) == 2
    assert picture.data("curve", 1)[0][-1] == pytest.approx(0.2, abs=1e-3)
    picture = plot("a.h5", "b.h5", "probes.depth", "--label=Earth", "--label=Mars", "--title=g")
    assert picture.labels() == ["Earth", "Mars"]
    assert picture.texts("title") == ["g"]


def test_the_axes_end_where_they_are_told(plot):
    picture = plot("a.h5", "probes.depth", "--from=100ms", "--to=0.2", "--min=0", "--max=1")
    assert picture.ticks("time-tick")[0] == 0.1 and picture.ticks("time-tick")[-1] == 0.2
    assert picture.ticks("value-tick") == [0, 0.2, 0.4, 0.6, 0.8, 1]
    assert picture.data("curve")[0] == pytest.approx(numpy.linspace(0.1, 0.2, 11), abs=1e-4)


def read_png(path):
    """Undoes PNG's row filters, of an 8-bit RGB file."""
    data = Path(path).read_bytes()
    width, height, depth, kind = struct.unpack(">IIBB", data[16:26])
    assert (depth, kind) == (8, 2)
    stream, at = b"", 8
    while at < len(data):
        (length,) = struct.unpack(">I", data[at:at + 4])
        stream += data[at + 8:at + 8 + length] if data[at + 4:at + 8] == b"IDAT" else b""
        at += length + 12
    raw, rows = zlib.decompress(stream), [[0] * (3 * width + 3)]
    for start in range(0, len(raw), 3 * width + 1):
        row, above = [0, 0, 0], rows[-1]
        for i, byte in enumerate(raw[start + 1:start + 1 + 3 * width]):
            a, b, c = row[i], above[i + 3], above[i]
            guess = (0, a, b, (a + b) // 2)[raw[start]] if raw[start] < 4 else min(
                (a, b, c), key=lambda near: abs(a + b - c - near))
            row.append((byte + guess) % 256)
        rows.append(row)
    return numpy.array(rows)[1:, 3:].reshape(height, width, 3)


def test_the_png_has_its_curve_where_the_svg_does(talus, plot):
    curve = plot("a.h5", "probes.depth", "--size", "320x200").marks("curve")[0]
    talus("plot", "a.h5", "probes.depth", "--size", "320x200", "-o", "out.PNG")
    pixels = read_png("out.PNG")
    assert pixels.shape == (200, 320, 3)
    for x, y in Picture.points(curve).astype(int):
        red, _, blue = pixels[y, x]
        assert blue - red > 40
    assert (pixels == 255).all(axis=2).mean() > 0.8


@pytest.mark.parametrize(
    "table, words",
    [
        ("0.1,0.2\n0.2,0.25\n", []),
        ("\ufeffRun 4\r\nH2;time;Depth (m)\r\n9;0,1;0,2\r\n9;0,15;\r\n9;0,2;0,25\r\n", []),
        ("note,h,t\nup,0.2,0.1\ndown,0.25,0.2\n", ["--columns", "t,h"]),
        ("7 200 20\n7 300 25\n7 9000 30\n", ["--columns=2,3", "--scale=1e-3,0.01", "--shift=-0.1"]),
    ],
)
def test_measured_points_stand_at_their_values(plot, table, words):
    Path("m.csv").write_text(table, encoding="utf-8")
    picture = plot("a.h5", "probes.depth", "--against", "m.csv", *words)
    assert len(picture.marks("measured")) == 1
    times, values = picture.data("measured")
    assert times == pytest.approx([0.1, 0.2], abs=5e-4)
    assert values == pytest.approx([0.2, 0.25], abs=1e-3)


def test_a_dump_lies_on_the_curves_that_it_came_from(talus, plot):
    Path("m.csv").write_text(talus("dump", "a.h5", "probes.floor", "probes.depth").stdout)
    picture = plot("a.h5", "probes.depth", "probes.floor", "--against", "m.csv")
    assert picture.labels("measured") == ["m.csv: probes.depth", "m.csv: probes.floor"]
    for curve, points in zip(picture.marks("curve"), picture.marks("measured")):
        assert Picture.points(points) == pytest.approx(Picture.points(curve), abs=0.02)


def test_points_that_all_miss_the_run_get_a_warning(talus, plot):
    Path("m.csv").write_text("100,1\n200,2\n")
    assert "m.csv has no point from 0 to 0.3 s" in talus(
        "plot", "a.h5", "probes.depth", "--against", "m.csv").stderr


def test_names_stay_text(talus, plot):
    name = "=<b>&'水', ]]>"
    scene = talus.tank[2] + f'  "{name}": {{type: level, position: [0.2, 0]}}\n'
    path = talus.record(scene + 'title: "</text><script>\\"Ωμέγα\\""\n')
    picture = plot(path, f'probes."{name}"', "--label", "a\x1b[31m\udcff")
    assert picture.texts("title") == ['</text><script>"Ωμέγα": a\ufffd[31m\ufffd']
    assert name in picture.texts("legend")[0]
    text = talus("plot", path, f'probes."{name}"', "--title", "a\x1b[31m").stdout
    assert name in text and "\x1b" not in text


def test_a_run_in_progress_is_plotted_and_marked(talus, plot):
    with talus.start("run", talus.scene(talus.tank[2]), "--duration", "1e5") as run:
        try:
            talus.wait_for_frames(run, "scene.h5", 3)
            picture = plot("scene.h5", "probes.depth")
        finally:
            run.kill()
    assert picture.texts("title") == ["scene.h5 (running)"]
    assert picture.data("curve")[0][-1] > 0.099
    assert plot("a.h5", "scene.h5.partial", "probes.depth").labels() == [
        "a.h5", "scene.h5.partial (unfinished)"]


def test_text_fits_its_size_and_follows_the_locale(talus, plot):
    words = ("plot", "a.h5", "probes.depth", "totals.angular_momentum", "--size", "60x24")
    fancy = talus(*words, env=UTF8).stdout
    plain = talus(*words, env={"LC_ALL": "C"}).stdout
    assert re.search("[\u2801-\u28ff]", fancy) and plain.isascii()
    assert plain == talus(*words, "--ascii", env=UTF8).stdout
    for text in (fancy, plain):
        assert len(text.splitlines()) <= 24 and 55 <= max(map(len, text.splitlines())) <= 60
        assert "level (m)" in text and "time (s)" in text and "\x1b" not in text


def on_a_terminal(talus, *words, **env):
    leader, follower = pty.openpty()
    with open(leader, "rb", 0) as screen:
        with open(follower, "wb") as output:
            talus(*words, stdout=output, env={**UTF8, "TERM": "xterm", "NO_COLOR": "", **env})
            os.write(follower, b"\0")
        text = b""
        while not text.endswith(b"\0"):
            text += screen.read(65536)
    return text.decode()


def test_lines_differ_by_colour_on_a_terminal_and_else_by_character(talus, plot):
    words = ("plot", "a.h5", "probes.current", "--size", "50x10")
    colored = on_a_terminal(talus, *words)
    assert len(set(re.findall("\x1b\\[(3.)m[\u2801-\u28ff]", colored))) == 2
    for env in ({"NO_COLOR": "1"}, {"TERM": "dumb"}):
        text = on_a_terminal(talus, *words, **env)
        assert "\x1b" not in text
        assert "** probes.current.x" in text and "++ probes.current.y" in text


@pytest.mark.parametrize(
    "words, message",
    [
        ("a.h5 probes.dpth", 'a.h5: error: .*did you mean probes.depth'),
        ("a.h5 c.h5 probes.depth", "c.h5: error: "),
        ("m.csv probes.depth", "m.csv: error: "),
        ("a.h5 --from 5", "nothing to plot from 5 s: the samples go from 0 to 0.3 s"),
        ("a.h5 --from 0.2 --to 0.1", "--from must be before --to"),
        ("a.h5 --min 1 --max 1", "--min must be below --max"),
        ("a.h5 --min 0", "these fill 3 panels"),
        ("a.h5 --size 12", "--size: expected pixels"),
        ("a.h5 --size 90x60", "too few for 3 panels"),
        ("a.h5 --ascii", "--ascii is for the terminal"),
        ("a.h5 b.h5 --label x", "one for each of 2 files"),
        ("a.h5 --shift 1", "need --against"),
        ("a.h5 --against none.csv", "none.csv: error: "),
        ("a.h5 --against m.csv", "m.csv: error: cannot tell which"),
        ("a.h5 --against m.csv --columns t", "expected a time and at least one value"),
        ("a.h5 --against m.csv --columns t,h,", "expected a time and at least one value"),
        ("a.h5 --against m.csv --columns t,z", 'm.csv:1.* error: .*"z"'),
        ("a.h5 --against m.csv --columns t,h", "m.csv:4.* error: .*oops"),
        ("a.h5 --against m.csv --columns 1,2 --columns 1,2", "one for each --against"),
        ("a.h5 --against m.csv --scale 1,2,3", "expected two numbers"),
    ],
)
def test_bad_input_is_named_and_harms_nothing(talus, plot, words, message):
    Path("m.csv").write_text("t,h\n0,1\n0.1,1\n0.2,oops\n0.3,1\n")
    Path("out.svg").write_text("mine")
    assert re.search(message, talus("plot", *words.split(), "-fo", "out.svg", status=2).stderr)
    assert Path("out.svg").read_text() == "mine"
    assert sorted(os.listdir()) == ["a.h5", "b.h5", "m.csv", "out.svg"]


def test_outputs_that_would_lose_something_are_refused(talus, plot):
    Path("out.svg").write_text("mine")
    Path("link.svg").symlink_to("a.h5")
    assert "--force" in talus("plot", "a.h5", "-o", "out.svg", status=2).stderr
    assert ".svg or .png" in talus("plot", "a.h5", "-fo", "b.h5", status=2).stderr
    assert "also an input" in talus("plot", "a.h5", "-fo", "link.svg", status=2).stderr
    assert "too few" in talus("plot", "a.h5", "--size", "80x5", status=2).stderr
    assert Path("out.svg").read_text() == "mine"
    talus("hash", "a.h5", "b.h5", stdout=subprocess.DEVNULL)
