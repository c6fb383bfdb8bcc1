"""Maps and positions in made-up worlds. `python -m benchmarks.mapping` runs many more of them."""

import itertools

import cv2
import numpy as np
import pytest

from bot.errors import WaypadError
from bot.mapping.outcome import map_of
from bot.vision.maps import PASSING, OnMap
from tests.mapping.judging import followed, judged, mapped, surveyed
from tests.mapping.worlds import World, walk
from tests.vision.scenes import card, scenery

pytestmark = pytest.mark.slow

SMALL = {"tiles": (34, 24), "people": 6}


def is_good(verdict):
    return verdict.known >= 0.95 and verdict.near >= 0.99 and verdict.worst <= 8


def another_walk(world, seed, **options):
    world.move_view()
    points = list(world.route(seed, 3))
    return world.frames(points, **options), points


@pytest.mark.parametrize(
    ("camera", "through_card"), [("rigid", False), ("easing", True), ("dead zone", False), ("rigid", True)]
)
def test_a_map_from_one_walk_gives_the_position_on_another(camera, through_card):
    world = World(1, camera=camera, **SMALL)
    made, warnings = mapped(world.frames(world.sweep(), through_card=through_card))
    frames, points = another_walk(world, 2, through_card=through_card)
    assert is_good(verdict := judged(followed(made.finder(), frames), points)), verdict
    assert (warnings, bool(made.at), bool(made.lag_ms)) == ([], camera != "dead zone", camera == "easing")
    other = World(2, camera=camera, **SMALL)
    assert np.isnan(
        followed(made.finder(), other.frames(list(other.route(1, 3))[::4], through_card=through_card))
    ).all()


@pytest.fixture(scope="module")
def town():
    world = World(3, **SMALL)
    return world, mapped(world.frames(world.sweep()))[0]


def test_the_map_has_no_people_and_no_status_display(town):
    world, made = town
    is_seen = made.picture[..., 3] > 0
    wrong = cv2.absdiff(made.picture[..., :3], world.picture).max(axis=2) > 0
    assert (made.picture.shape[:2], is_seen.mean() > 0.85) == (world.picture.shape[:2], True)
    assert wrong[is_seen].mean() < 0.002


def test_after_a_jump_it_is_found_at_once_and_in_a_menu_not_at_all(town):
    world, made = town
    menu = cv2.rectangle(world.frame((100, 100)), (10, 30), (310, 220), (120, 40, 20), -1)
    frames = [
        world.frame((100, 100)),
        world.frame((420, 300)),
        menu,
        scenery(0, world.size),
        world.frame((260, 60)) // 2,
    ]
    seen = followed(made.finder(), [*frames, world.frame((260, 60))])
    assert np.isnan(seen[2:5]).all()
    assert seen[[0, 1, 5]] == pytest.approx(np.array([(100, 100), (420, 300), (260, 60)]), abs=2)


def test_a_view_that_was_partly_never_mapped_is_placed():
    world = World(4, **SMALL)
    made, _ = mapped(world.frames(walk([(170, 130), (380, 130)], 4)))
    points = list(walk([(200, 130), (300, 215)], 3))
    assert is_good(judged(followed(made.finder(), world.frames(points)), points))


def test_a_room_that_does_not_scroll_keeps_no_trace_of_a_long_stand():
    world = World(5, tiles=(20, 15), people=1)
    made, warnings = mapped(world.frames([(60, 60)] * 250 + list(walk([(60, 60), (280, 200), (40, 200)], 4))))
    frames, points = another_walk(world, 1)
    assert (warnings, is_good(judged(followed(made.finder(), frames), points))) == ([], True)
    assert (made.picture[45:75, 50:70, :3] == world.picture[45:75, 50:70]).all()


@pytest.mark.parametrize("camera", ["rigid", "easing", "dead zone"])
def test_a_map_that_the_user_brings_gives_the_character_too(camera):
    world = World(6, camera=camera, **SMALL)
    points = list(walk([(270, 190), (500, 190), (500, 340), (40, 50)], 3))
    seen = followed(OnMap(world.picture, PASSING, (0, 0, *world.size), (160, 120)), world.frames(points))
    verdict = judged(seen, points, 0)
    assert (verdict.known > 0.9, verdict.near > 0.95, verdict.worst <= 8) == (True, True, True), verdict


def test_at_the_edge_of_such_a_map_a_character_that_was_never_told_apart_is_unknown():
    world = World(6, **SMALL)
    finder = OnMap(world.picture, PASSING, (0, 0, *world.size), (160, 120))
    assert np.isnan(followed(finder, world.frames([(50, 60)] * 3))).all()


@pytest.mark.long
def test_a_long_loop_of_scaled_frames_meets_itself():
    world = World(7, tiles=(70, 56), people=10)
    points = list(walk([(170, 130), (950, 130), (950, 760), (170, 760), (170, 130), (300, 130)], 9))

    def scaled(points):
        return (card(cv2.resize(frame, (439, 329)), seed=seed) for seed, frame in enumerate(world.frames(points)))

    (scene,) = (survey := surveyed(scaled(points))).scenes
    assert any(abs(first - second) > len(scene.keys) / 2 for first, second in scene._links)
    made, warnings = map_of(survey, None, None)
    verdict = judged(followed(made.finder(), scaled(points[::-1])), np.array(points[::-1]) * (439 / 320, 329 / 240))
    assert (warnings, is_good(verdict)) == ([], True), verdict


def test_walking_the_same_ground_again_keeps_no_more_frames():
    world, lap = World(8, people=0, tiles=(34, 24)), list(walk([(170, 130), (380, 250), (170, 250), (170, 130)], 10))
    kept = [len(surveyed(world.frames(lap * laps)).scenes[0].samples) for laps in (2, 6)]
    assert kept[1] <= kept[0] + 20


def test_another_scene_is_left_out_and_the_first_goes_on_after_it():
    world, other = World(9, **SMALL), World(10, **SMALL)
    there = list(world.frames(walk([(170, 130), (280, 130)], 4)))
    fade = [(there[-1] * share).astype(np.uint8) for share in np.linspace(1, 0, 12)]
    elsewhere, back = other.frames(walk([(280, 130), (280, 250)], 4)), world.frames(walk([(300, 170), (380, 240)], 4))
    made, warnings = mapped(itertools.chain(there, fade, elsewhere, back))
    assert ["leaves out 1 other scene" in warning for warning in warnings] == [True]
    seen = followed(made.finder(), [world.frame((200, 130)), world.frame((370, 240))])
    assert seen[1] - seen[0] == pytest.approx((170, 110), abs=1)


def test_a_side_panel_and_black_bars_stay_out_of_the_map():
    world, panel = World(11, **SMALL), scenery(1, (80, 240))
    panel[60:] = 90, 60, 60
    frames = (np.pad(np.hstack([frame, panel]), ((20, 20), (0, 0), (0, 0))) for frame in world.frames(world.sweep()))
    made, warnings = mapped(frames)
    colours = made.picture[made.picture[..., 3] > 0][:, :3]
    assert (warnings, bool(made.character)) == ([], True)
    assert max((colours == colour).all(axis=1).mean() for colour in ((90, 60, 60), (0, 0, 0))) < 0.001


@pytest.mark.parametrize("rows", [60, 120])
def test_parallax_is_named(rows):
    world, sky = World(12, display=False, **SMALL), scenery(3, (700, rows))

    def frames():
        for frame in world.frames(walk([(160, 200), (384, 200)], 3)):
            frame[:rows] = sky[:, world.corner[0] // 2 :][:, :320]
            yield frame

    try:
        said = " ".join(mapped(frames())[1])
    except WaypadError as refusal:
        said = str(refusal)
    assert "parallax" in said


@pytest.mark.parametrize(("ground", "words"), [((70, 150, 90), "too plain"), (0, "black"), (None, "never moved")])
def test_a_walk_that_shows_nothing_is_refused(ground, words):
    world = World(13, people=0)
    if ground is not None:
        world.picture[:] = ground
    frames = world.frames([(200, 200)] * 40 if ground is None else walk([(200, 200), (400, 300)], 5))
    with pytest.raises(WaypadError, match=words):
        mapped(frame * (ground != 0) for frame in frames)


@pytest.mark.parametrize("camera", ["rigid", "easing"])
def test_the_view_may_stop_at_an_edge_that_the_first_walk_never_reached(camera):
    world = World(14, camera=camera, tiles=(40, 30), people=3)
    made, _ = mapped(world.frames(walk([(400, 280), (210, 280), (210, 160), (400, 160)], 5)))
    world.move_view()
    points = list(walk([(260, 220), (60, 220), (260, 220)], 3))
    assert (bool(made.at), is_good(verdict := judged(followed(made.finder(), world.frames(points)), points))) == (
        True,
        True,
    ), verdict
