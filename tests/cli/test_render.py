"""talus render, judged by reading its pictures with Pillow and ffprobe."""

import json
import math
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

WIDTH, HEIGHT = 240, 160
BARE = ("--bare", "--size", f"{WIDTH}x{HEIGHT}")
FOCAL = HEIGHT / 2 / math.tan(math.radians(20))  # pixels: the manual gives 40 degrees
needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffprobe"), reason="ffmpeg is not installed")

# A block that drifts to the right at 1 m/s, with a frame every 0.05 s.
DRIFT = """
dimensions: 2
duration: 0.4
gravity: [0, 0]
fluids:
  water: {spacing: 0.05, fill: {type: box, min: [0, 0], max: [0.2, 0.2], velocity: [1, 0]}}
"""
ABOVE_DRIFT = ("--position", "0.3,0.1,1")


def read(path):
    return np.asarray(Image.open(path).convert("RGB")).astype(int)


def draw(talus, source, *words):
    talus("render", source, "-f", "-o", "out.png", *words)
    return read("out.png")


def frames_of(path):
    frames = ImageSequence.Iterator(Image.open(path))
    return [(np.asarray(f.convert("RGB")).astype(int), f.info["duration"]) for f in frames]


def colorful(picture):
    return np.ptp(picture, axis=2) > 45


def blue(picture):
    return picture[..., 2] - picture[..., 0] > 45


def middle(mask):
    rows, columns = np.nonzero(mask)
    return columns.mean() + 0.5, rows.mean() + 0.5


def extent(mask):
    rows, columns = np.nonzero(mask)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def covered(picture):
    """The area of one plain solid on white, counting its antialiased edge in part."""
    return np.clip((255 - picture[..., 2]) / (255 - picture[..., 2].min()), 0, 1).sum()


def body(shape, dimensions=3, keys=""):
    entry = f"  it: {{type: static, shape: {{{shape}}}, {keys}}}\n"
    return f"dimensions: {dimensions}\nduration: 1\nbodies:\n{entry}"


def tank(size=1.0, at=0.0, keys="lid: true", placement=""):
    return f"""
    duration: 0.01
    origin: [{at}, {at}, 0]
    bodies:
      tank:
        {{shape: {{type: container, size: [{size}, {size}, {size}], {keys}}},
         position: [{at}, {at}, 0], {placement}}}
    fluids:
      water:
        spacing: {size / 12}
        fill: {{type: sphere, radius: {size * 0.3}, position: [{at}, {at}, 0]}}
    """


SIDE_VIEWS = [
    ("type: sphere, radius: 0.5", math.pi / 4),
    ("type: box, size: [1.2, 0.6{depth}]", 1.2 * 0.6),
    ("type: capsule, radius: 0.25, length: 0.8", 0.5 * 0.8 + math.pi / 16),
    ("type: cylinder, radius: 0.25, length: 1", 0.5),
]


@pytest.mark.parametrize("shape, area", SIDE_VIEWS)
def test_a_flat_shape_covers_its_area(talus, shape, area):
    scene = talus.scene(body(shape.format(depth=""), 2, "rotation: 30"))
    picture = draw(talus, scene, *BARE, "--position", "0,0,3")
    assert covered(picture) == pytest.approx(area * (FOCAL / 3) ** 2, rel=0.01)


@pytest.mark.parametrize("shape, area", SIDE_VIEWS)
def test_a_shaded_shape_has_the_outline_of_a_pinhole_view(talus, shape, area):
    scene = talus.scene(body(shape.format(depth=", 0.02"), 3, "rotation: [0, 0, 0]"))
    eye = "0,0,8" if "box" in shape else "0,-8,0"
    picture = draw(talus, scene, "--bare", "--size", "640x640", "--position", eye)
    seen = picture[..., 2] < 215
    nearer = math.pi / 4 * 0.25 if "cylinder" in shape else 0  # its rims, on average
    assert seen.sum() == pytest.approx(area * (4 * FOCAL) ** 2 / (8 * (8 - nearer)), rel=0.03)
    assert middle(seen) == pytest.approx((320, 320), abs=0.5)


def test_a_sphere_is_shaded_and_its_edge_antialiased(talus):
    picture = draw(talus, talus.scene(body("type: sphere, radius: 1")), *BARE)[..., 2]
    left, top, right, bottom = extent(picture < 255)
    column = picture[top:bottom, (left + right) // 2][4:-4]
    assert column[len(column) // 4] > column[-1] + 30
    rim = (picture < 255) & (np.roll(picture, 1, axis=1) == 255)
    assert (picture[rim] > 180).mean() > 0.3


def test_a_ball_shades_the_ground_beside_it_and_a_corner_is_darker_than_a_wall(talus):
    ground = "  ground: {shape: {type: plane}}\n"
    view = (*BARE, "--position", "0,0,6", "--target", "0,0,0")
    ball = body("type: sphere, radius: 0.4", keys="position: [0, 0, 1]")
    picture = draw(talus, talus.scene(ball + ground), *view)
    shadow = (picture.max(axis=2) < 200) & (picture[..., 2] >= picture[..., 0])
    assert shadow.sum() > 0.5 * math.pi * (0.4 * FOCAL / 6) ** 2
    assert middle(shadow)[0] > WIDTH / 2 + 10

    room = talus.scene(body("type: container, size: [2, 2, 2]"))
    picture = draw(talus, room, *BARE, "--position", "0,-4,0", "--target", "0,0,0")[..., 1]
    foot = int(HEIGHT / 2 + FOCAL / 5)
    assert np.median(picture[foot - 3, 110:130]) < np.median(picture[75:85, 110:130]) - 8


def test_a_flat_plane_fills_the_side_away_from_its_normal(talus):
    scene = talus.scene(body("type: plane, normal: [1, 1]", 2))
    solid = draw(talus, scene, *BARE, "--position", "0,0,3")[..., 2] < 226
    assert solid.mean() == pytest.approx(0.5, abs=0.01)
    assert solid[-1, 0] and not solid[0, -1]


@pytest.mark.parametrize("placement", ["", "rotation: [30, 50, 70]", "rotation: [180, 0, 0]"])
def test_a_closed_container_hides_none_of_its_liquid_from_any_side(talus, placement):
    shown = talus.scene(tank(placement=placement))
    hidden = talus.scene(tank(keys="visible: false"), "hidden.yaml")
    for eye in ("2,1,1", "-1,-2,-1", "0,0,2.5"):
        view = (*BARE, "--position", eye, "--target", "0,0,0")
        inside, alone = draw(talus, shown, *view), draw(talus, hidden, *view)
        assert blue(inside).sum() == pytest.approx(blue(alone).sum(), rel=0.1)
        assert (inside < 250).any(axis=2).sum() > 2 * (alone < 250).any(axis=2).sum()


def test_a_wall_plane_between_camera_and_liquid_does_not_hide_it(talus):
    scene = talus.scene(tank())
    wall = "bodies.wall={shape: {type: plane, normal: [0, 1, 0]}, position: [0, -0.4, 0]}"
    assert blue(draw(talus, scene, *BARE, "--set", wall)).sum() == pytest.approx(
        blue(draw(talus, scene, *BARE)).sum(), rel=0.02
    )


def test_an_invisible_shape_is_left_out_of_a_recording(talus, dimensions):
    shape = "type: sphere, radius: 1"
    seen = talus.record(body(shape, dimensions), "--duration", "0.01", name="seen")
    unseen = talus.record(body(shape + ", visible: false", dimensions), "--duration", "0.01")
    assert draw(talus, seen, *BARE).min() < 200
    assert draw(talus, unseen, *BARE).min() == 255


@pytest.mark.parametrize("size, at", [(0.05, 0), (100, 0), (1, 10000), (0.05, 10000)])
def test_a_scene_looks_the_same_at_any_size_and_place(talus, size, at):
    usual = draw(talus, talus.scene(tank()), *BARE)
    other = draw(talus, talus.record(tank(size, at)), *BARE, "--at", "0")
    assert np.abs(other - usual).mean() < 1
    assert blue(other).sum() == pytest.approx(blue(usual).sum(), rel=0.02)


def test_a_scene_looks_like_the_first_frame_of_its_run(talus, dimensions):
    recording = talus.record(talus.tank[dimensions])
    words = ("--size", "400x240", "--color", "pressure")
    start = draw(talus, "scene.yaml", *words)
    below_the_time = np.s_[32:]
    assert (draw(talus, recording, "--at", "0", *words) == start)[below_the_time].all()
    talus("render", "-", "-o", "piped.png", *words, input=talus.tank[dimensions])
    assert (read("piped.png") == start).all()


def test_the_camera_frames_the_tank_and_not_a_drop_that_fell_past_it(talus, dimensions):
    drop = [0.9, 0.1, 0.1][:dimensions]
    words = ("--duration", "1.5", "--set", "output.every=0.5")
    fallen = talus.record(talus.tank[dimensions], *words, f"--set=fluids.water.particles=[{drop}]")
    left, top, right, bottom = extent(draw(talus, fallen, *BARE).min(axis=2) < 250)
    assert left > 0 and top > 0 and right < WIDTH and bottom < HEIGHT
    assert bottom - top > 0.8 * HEIGHT


def test_the_target_is_in_the_middle_of_the_picture(talus, dimensions):
    spot = [0.7, -0.2, 0.4][:dimensions]
    other = "  box: {shape: {type: container, size: %s}}\n" % ([0.2] * dimensions)
    scene = talus.scene(body("type: sphere, radius: 0.1", dimensions, f"position: {spot}") + other)
    picture = draw(talus, scene, *BARE, "--target", ",".join(map(str, spot)))
    ball = picture[..., 0] - picture[..., 2] > 15
    assert middle(ball) == pytest.approx((WIDTH / 2, HEIGHT / 2), abs=1)


@pytest.mark.parametrize("words, time", [((), 0.4), (("--at", "0.11"), 0.1), (("--at=end",), 0.4)])
def test_a_still_shows_the_nearest_frame(talus, words, time):
    picture = draw(talus, talus.record(DRIFT), *BARE, *ABOVE_DRIFT, *words)
    expected = WIDTH / 2 + (0.1 + time - 0.3) * FOCAL
    assert middle(colorful(picture))[0] == pytest.approx(expected, abs=1)


def test_a_sheet_spreads_its_panels_evenly_from_first_to_last(talus):
    words = ("--bare", "--size", "720x160", "--sheet", "3", "--from", "0.1", "--to", "0.3")
    picture = draw(talus, talus.record(DRIFT), *words, *ABOVE_DRIFT)
    for panel, time in zip(np.split(picture, 3, axis=1), (0.1, 0.2, 0.3)):
        expected = WIDTH / 2 + (0.1 + time - 0.3) * FOCAL
        assert middle(colorful(panel))[0] == pytest.approx(expected, abs=1)


def test_a_particle_has_the_colour_that_the_legend_gives_its_speed(talus):
    picture = draw(talus, talus.scene(DRIFT), "--range", "0,4", "--set", "fluids.water.spacing=0.2")
    column = picture[:, 1120]
    bar = column[colorful(picture)[:, 1120]]
    x, y = middle(colorful(picture[:, :1090]))
    nearest = np.abs(bar - picture[int(y), int(x)]).sum(axis=1).argmin()
    assert 1 - nearest / len(bar) == pytest.approx(1 / 4, abs=0.01)


def test_one_fast_particle_does_not_stretch_the_colour_range(talus):
    fills = "[{type: box, min: [0, 0], max: [1, 1], velocity: [x, 0]}%s]"
    bullet = ", {type: box, min: [0, 1], max: [0.05, 1.05], velocity: [500, 0]}"
    scene, view = talus.scene(DRIFT), (*BARE, "--position", "0.5,0.4,1")
    calm, shot = (
        draw(talus, scene, *view, "--set", "fluids.water.fill=" + fills % more)
        for more in ("", bullet)
    )
    assert (calm == shot).all()
    assert calm[80, 15].sum() < calm[80, 120].sum() < calm[80, 225].sum()


def test_pressure_brightens_with_depth_and_each_fluid_has_a_colour(talus):
    scene = talus.scene(talus.tank[2])
    view = (*BARE, "--position", "0.1,0.15,0.5")
    picture = draw(talus, scene, *view, "--color", "pressure")
    depths = [picture[int(HEIGHT / 2 + d * FOCAL / 0.5), 109].sum() for d in (-0.125, 0.025, 0.125)]
    assert depths == sorted(set(depths))
    light = "fluids.light.fill={type: box, min: [0.2, 0], max: [0.3, 0.3]}"
    picture = draw(talus, scene, *view, "--color", "fluid", "--set", light)
    assert np.abs(picture[91, 109] - picture[91, 175]).sum() > 200


def test_several_fluids_are_coloured_by_fluid_unless_a_range_is_given(talus):
    more = ("--set", "fluids.light.fill={type: box, min: [0.2, 0], max: [0.4, 0.2]}", *BARE)
    scene = talus.scene(DRIFT)
    by_fluid, by_speed = (draw(talus, scene, *more, "--color", c) for c in ("fluid", "speed"))
    assert (draw(talus, scene, *more) == by_fluid).all() and (by_fluid != by_speed).any()
    assert (draw(talus, scene, *more, "--range", "0,1") == by_speed).all()


def test_no_background_shows_between_flat_strings_of_particles(talus):
    strings = [[0.031 * x, 0.08 * y] for x in range(30) for y in range(9)]
    scene = talus.scene(DRIFT)
    words = ("--set", "fluids.water.fill=null", "--set", f"fluids.water.particles={strings}")
    assert blue(draw(talus, scene, *BARE, *words, "--position", "0.45,0.3,0.5")).all()


def test_a_far_particle_shows_through_a_gap_in_a_wall_of_near_ones(talus):
    wall = [[0.02 * x, 0, 0.02 * z] for x in range(-30, 31) for z in range(-20, 21) if x or z]
    fluids = {"far": {"spacing": 0.02, "particles": [[0, 0.1, 0]]}, "near": {"particles": wall}}
    scene = talus.scene(json.dumps({"duration": 1, "fluids": fluids}))
    picture = draw(talus, scene, *BARE, "--position", "0,-1,0", "--target", "0,0,0")
    left, top, right, bottom = extent(picture[..., 2] - picture[..., 0] > 25)
    assert WIDTH / 2 - 4 < left < right < WIDTH / 2 + 4
    assert HEIGHT / 2 - 4 < top < bottom < HEIGHT / 2 + 4


def test_a_flat_slope_ends_at_the_tank(talus):
    scene = talus.scene(talus.tank[2])
    slope = "bodies.slope={shape: {type: plane, normal: [-1, 1]}, position: [0.3, 0]}"
    view = (*BARE, "--position", "0.25,0.25,1")
    added = (draw(talus, scene, *view, "--set", slope) != draw(talus, scene, *view)).any(axis=2)
    assert added.sum() == pytest.approx((0.2 * FOCAL) ** 2 / 2, rel=0.1)


def test_the_surface_of_a_ball_of_liquid_has_the_ball_s_outline_and_is_smooth(talus, dimensions):
    scene = talus.scene(f"""
        dimensions: {dimensions}
        duration: 1
        fluids: {{water: {{spacing: 0.05, fill: {{type: sphere, radius: 0.5}}}}}}
    """)
    view = (*BARE, "--position", "0,0,4")
    smooth, grainy = draw(talus, scene, *view, "--surface"), draw(talus, scene, *view)
    assert blue(smooth).sum() == pytest.approx(math.pi * (0.5 * FOCAL / 4) ** 2, rel=0.06)
    assert middle(blue(smooth)) == pytest.approx((WIDTH / 2, HEIGHT / 2), abs=0.5)
    if dimensions == 3:
        steps = [np.median(np.abs(np.diff(p[65:95, 105:135, 2]))) for p in (smooth, grainy)]
        assert 2 * steps[0] < steps[1]


def test_the_surface_has_the_colours_of_the_particles_under_it(talus):
    scene = talus.scene(DRIFT)
    sheared = ("--set", "fluids.water.fill={type: box, size: [1, 1], velocity: [x + 0.5, 0]}")
    view = (*BARE, "--position", "0,0,0.7", "--range", "0,1", *sheared)
    row = draw(talus, scene, *view, "--surface")[80]
    middles = (WIDTH / 2 + np.arange(-0.325, 0.33, 0.05) * FOCAL / 0.7).astype(int)
    assert np.abs(row - draw(talus, scene, *view)[72])[middles].max() <= 3
    assert np.abs(np.diff(row, axis=0)).max() <= 6

    light = "fluids.light.fill={type: box, min: [0.2, 0], max: [0.4, 0.2]}"
    picture = draw(talus, scene, *BARE, "--position", "0.2,0.1,0.2", "--surface", "--set", light)
    assert extent(blue(picture))[0] == pytest.approx(WIDTH / 2, abs=1)
    assert len(np.unique(picture[80], axis=0)) <= 3


def test_flat_vorticity_is_red_anticlockwise_and_blue_clockwise(talus):
    for turn, channel in ((3, 0), (-3, 2)):
        spin = f"fluids.water.fill.velocity=['{-turn} * y', '{turn} * x']"
        words = (*BARE, "--color", "vorticity", "--range=-8,8", "--set", spin)
        assert draw(talus, talus.scene(DRIFT), *words)[70, 110].argmax() == channel


def test_a_quantity_must_have_been_recorded(talus):
    lean = talus.record(DRIFT, "--set", "output.particles=[position, density]")
    assert colorful(draw(talus, lean, *BARE)).any()
    assert colorful(draw(talus, lean, *BARE, "--color", "density")).any()
    done = talus("render", lean, "-o", "no.png", "--color", "vorticity", status=2)
    assert "output.particles" in done.stderr and not Path("no.png").exists()


def test_the_scale_bar_is_a_round_length_at_the_picture_s_scale(talus):
    picture = draw(talus, talus.scene(body("type: box, size: [3, 3]", 2)))
    left, _, right, _ = extent(colorful(picture))
    bar = (picture[690, 1100:].max(axis=1) < 128).sum()
    assert 3 * bar / (right - left) == pytest.approx(0.5, rel=0.02)


@pytest.mark.parametrize("font", ["", "builtin"])
def test_any_title_is_drawn_and_stays_clear_of_the_time(talus, font):
    scene = talus.scene(talus.tank[2])
    pictures = []
    for title in (" ", '="a", <b> %s \\ Вода 水 ماء ' * 40):
        words = ("-f", "-o", "out.png", "--size", "640x360", "--title", title)
        talus("render", scene, *words, env={"TALUS_FONT": font})
        pictures.append(read("out.png"))
    left, _, right, bottom = extent((pictures[0] != pictures[1]).any(axis=2))
    assert left < 30 and 400 < right < 530 and bottom < 40
    assert pictures[0][:36, 530:].min() < 100


@pytest.mark.parametrize("command", ["render", "plot"])
def test_a_missing_character_or_font_is_a_warning(talus, command):
    recording = talus.record(DRIFT)

    def warning(title, font):
        words = ("-fo", "out.png", "--size", "640x360", "--title", title)
        return talus(command, recording, *words, env={"TALUS_FONT": font}).stderr

    assert warning("5 µm", "builtin") == warning("plain", "") == ""
    assert 'out.png: warning: no font has "水" (U+6C34)' in warning("a 水", "builtin")
    assert "warning: TALUS_FONT is not used" in warning("plain", "scene.yaml")


def test_a_long_name_goes_on_in_the_legend_s_next_lines(talus):
    first, second = (
        draw(talus, talus.scene(DRIFT.replace("water", f"cold salt water from the {sea} Sea")),
             "--color", "fluid", "--size", "640x360")
        for sea in ("Red", "Dead"))
    left, top, right, _ = extent((first != second).any(axis=2))
    assert left > 560 and right < 640 and top > 80


@pytest.mark.parametrize("name, words", [("out.png", ["--surface"]), ("out.gif", [])])
def test_the_thread_count_does_not_change_a_file(talus, dimensions, name, words):
    recording = talus.record(talus.tank[dimensions])
    files = set()
    for threads in (1, 5):
        talus("render", recording, "-f", "-o", name, "--size", "330x190", "-j", threads, *words)
        files.add(Path(name).read_bytes())
    assert len(files) == 1


@pytest.mark.parametrize("size", ["1x1", "3x500", "500x2", "320x180"])
def test_a_picture_has_the_size_asked_for(talus, dimensions, size):
    recording = talus.record(talus.tank[dimensions])
    for words in ((), ("--sheet", "100")):
        height, width, _ = draw(talus, recording, "--size", size, *words).shape
        assert f"{width}x{height}" == size


def test_a_gif_plays_in_real_time_with_a_steady_camera(talus):
    talus("render", talus.record(DRIFT), "-o", "out.gif", *BARE, "--color", "fluid")
    frames = frames_of("out.gif")
    assert [delay for _, delay in frames] == [50] * 9
    assert Image.open("out.gif").info["loop"] == 0
    steps = np.diff([middle(blue(picture))[0] for picture, _ in frames])
    assert steps.min() > 10 and np.ptp(steps) < 1
    assert extent(blue(frames[0][0]))[0] > 0 and extent(blue(frames[-1][0]))[2] < WIDTH


def test_a_gif_takes_a_window_and_a_rate(talus):
    words = ("--from", "0.1", "--to", "0.35", "--fps", "30")
    talus("render", talus.record(DRIFT), "-o", "out.gif", *BARE, *words)
    delays = [delay for _, delay in frames_of("out.gif")]
    assert len(delays) == 6 and sum(delays) == 200


def test_a_gif_is_close_to_the_stills_and_its_legend_does_not_flicker(talus):
    recording = talus.record(talus.tank[3])
    words = ("--size", "480x270", "--range", "0,1")
    talus("render", recording, "-o", "out.gif", *words)
    frames = [picture for picture, _ in frames_of("out.gif")]
    assert np.abs(frames[-1] - draw(talus, recording, *words)).mean() < 1
    assert all((frame[40:, 385:] == frames[0][40:, 385:]).all() for frame in frames)
    assert (frames[0][0, 0] == 255).all()


def test_an_animation_s_memory_does_not_grow_with_its_length(talus):
    recording = talus.record(DRIFT, "--duration", "3", "--set", "output.every=0.01")
    quarantine = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0"

    def peak(end):
        words = ("-f", "-o", "out.gif", "--size", "300x200", "--to", end, "-j1")
        child = talus.start("render", recording, *words, env={"ASAN_OPTIONS": quarantine})
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = status
        assert status == 0
        return usage.ru_maxrss * 1024

    assert peak(3) - peak(0.3) < 270 * 300 * 200 / 4


@needs_ffmpeg
def test_an_mp4_holds_every_frame_whatever_its_name(talus):
    name = "-a b;$(touch x):%d.mp4"
    words = ("--bare", "--size", "241x161", *ABOVE_DRIFT, "--color", "fluid")
    talus("render", talus.record(DRIFT), f"--output={name}", *words)
    assert sorted(os.listdir()) == [name, "scene.h5", "scene.yaml"]
    os.rename(name, "out.mp4")
    probe = ["ffprobe", "-v", "error", "-show_streams", "-of", "json", "out.mp4"]
    (stream,) = json.loads(subprocess.check_output(probe))["streams"]
    assert (stream["width"], stream["height"], stream["pix_fmt"]) == (242, 162, "yuv420p")
    assert (stream["nb_frames"], stream["r_frame_rate"]) == ("9", "20/1")
    subprocess.run(["ffmpeg", "-v", "error", "-i", "out.mp4", "%d.png"], check=True)
    assert np.abs(read("9.png")[:161, :241] - draw(talus, "scene.h5", *words)).mean() < 3


def test_a_missing_or_failing_ffmpeg_is_reported_and_loses_nothing(talus):
    recording = talus.record(DRIFT)
    Path("out.mp4").write_text("earlier")
    tools = Path("tools").resolve()
    tools.mkdir()
    words = ("render", recording, "-f", "-o", "out.mp4")
    assert "needs ffmpeg" in talus(*words, env={"PATH": str(tools)}, status=2).stderr
    (tools / "ffmpeg").write_text("#!/bin/sh\necho no encoder >&2\nexit 1\n")
    (tools / "ffmpeg").chmod(0o755)
    assert "ffmpeg failed: no encoder" in talus(*words, env={"PATH": str(tools)}, status=4).stderr
    assert Path("out.mp4").read_text() == "earlier"
    assert sorted(os.listdir()) == ["out.mp4", "scene.h5", "scene.yaml", "tools"]


def test_a_run_in_progress_looks_as_it_will_when_finished(talus):
    expected = draw(talus, talus.record(talus.tank[3]), *BARE, "--at", "0.05")
    with talus.start("run", "scene.yaml", "-o", "live.h5", "--duration", "1e5") as run:
        try:
            talus.wait_for_frames(run, "live.h5.partial", 3)
            assert (draw(talus, "live.h5", *BARE, "--at", "0.05") == expected).all()
        finally:
            run.kill()


def test_an_existing_output_is_replaced_only_by_force(talus):
    Path("out.png").write_text("earlier")
    assert "--force" in talus("render", talus.scene(DRIFT), "-o", "out.png", status=2).stderr
    assert Path("out.png").read_text() == "earlier"


@pytest.mark.parametrize(
    "words, cause",
    [
        ("scene.h5", "-o OUT"),
        ("scene.h5 -o a.jpg", ".png, .gif or .mp4"),
        ("scene.h5 -o a.png --size 0x9", "--size"),
        ("scene.h5 -o a.png --color heat", "pressure"),
        ("scene.h5 -o a.png --at 7", "the last is at 0.4 s"),
        ("scene.h5 -o a.png --from 0.1", "--at"),
        ("scene.h5 -o a.png --fps 10", "--fps"),
        ("scene.h5 -o a.gif --at 0.1", "--from"),
        ("scene.h5 -o a.gif --sheet 4", "--sheet"),
        ("scene.h5 -o a.gif --fps 60", "50"),
        ("scene.h5 -o a.gif --from 0.3 --to 0.1", "later"),
        ("scene.h5 -o a.png --range 2,1", "LOW,HIGH"),
        ("scene.h5 -o a.png --range 0,1 --color fluid", "--range"),
        ("scene.h5 -o a.png --target 1,2,3", "2D"),
        ("scene.h5 -o a.png --position 1,2,0", "distance"),
        ("scene.h5 -o a.png --set seed=1", "--set"),
        ("scene.yaml -o a.gif", "only its start"),
        ("scene.yaml -o a.png --at 0.1", "only its start"),
        ("scene.yaml -o a.png --set durashun=1", "duration"),
        ("missing.h5 -o a.png", "missing.h5"),
    ],
)
def test_bad_usage_names_its_cause_and_writes_nothing(talus, words, cause):
    talus.record(DRIFT)
    assert cause in talus("render", *words.split(), status=2).stderr
    assert sorted(os.listdir()) == ["scene.h5", "scene.yaml"]
