"""What walls, noise and the head do to a sound in Rooms."""

import math

import avrl
import numpy as np
import pytest
from avrl.envs.geometry import count_walls, shortest_route
from avrl.envs.layout import Layout
from avrl.envs.rooms.acoustics import PATH, arrival
from envs.playing import LEFT, act, record

NORTH, EAST = 0, math.pi / 2


def heard(place, heading, target, **options):
    """A whole decision's samples, [2, 1600], once the filters have settled."""
    env = avrl.make("rooms", 1, rate=16_000, samples=3200, camera_size=1, **options)
    env.reset()
    for _ in range(2):
        env.places[0], env.targets[0], env.headings[0] = place, target, heading + math.radians(20)
        audio = act(env, LEFT)[0].obs[0]
    return audio.reshape(2, -1) * 2 - 1


@pytest.mark.parametrize(("target", "walls"), [((3.5, 5.5), 0), ((6.5, 5.5), 1), ((12.5, 5.5), 2), ((22.5, 5.5), 4)])
@pytest.mark.parametrize("hertz", [100, 2000])
def test_each_wall_halves_a_sound_and_muffles_it(target, walls, hertz):
    free, muffled = (heard((1.5, 5.5), NORTH, target, sound=f"tone:{hertz}", acoustics=a) for a in ("free", "walls"))
    pole = math.exp(-2 * math.pi * 1000 / 16_000)
    response = 0.5 * (1 - pole) / abs(1 - pole * np.exp(-2j * math.pi * hertz / 16_000))
    assert muffled.std() / free.std() == pytest.approx(response**walls, rel=0.01)


def test_walls_are_counted_as_small_steps_along_the_line_count_them():
    layout, rng = Layout.load("four_rooms"), np.random.default_rng(0)
    agreed = 0
    for start, end in layout.floor[rng.integers(len(layout.floor), size=(300, 2))] + rng.uniform(
        -0.2, 0.2, (300, 2, 2)
    ):
        x, y = np.linspace(start, end, 20_000).astype(int).T
        agreed += count_walls(layout.walls, *start, *(end - start)) == np.sum(
            np.diff(layout.walls[y, x].astype(int)) > 0
        )
    assert agreed >= 299  # a step can miss a corner that is barely cut


def test_along_a_path_sound_comes_from_the_doorway():
    # The target is due east, through the wall. The room's only door is to the west.
    free, routed = (heard((8.5, 7.5), NORTH, (12.5, 7.5), acoustics=a).std(axis=1) for a in ("free", "path"))
    assert free[1] > 10 * free[0] and routed[0] > 10 * routed[1]
    route, _ = shortest_route(Layout.load("four_rooms").walls, (8.5, 7.5), (12.5, 7.5))
    assert np.hypot(*routed) * 2**0.5 == pytest.approx(1 / route, rel=0.05)


def test_following_the_sound_along_a_path_leads_to_its_source():
    layout, rng = Layout.load("four_rooms"), np.random.default_rng(0)
    for _ in range(30):
        place, source, _ = layout.draw_start(rng, 5, math.inf)
        place, tree = place + rng.uniform(-0.2, 0.2, 2), np.full((*layout.walls.shape, 3), np.inf, np.float32)
        length = np.hypot(*arrival(PATH, layout.walls, place, source, tree)[:2])
        for _ in range(math.ceil(length / 0.2)):
            way = np.array(arrival(PATH, layout.walls, place, source, tree)[:2])
            place += way / max(np.hypot(*way), 0.2) * 0.2
            assert not layout.walls[int(place[1]), int(place[0])]
        assert np.hypot(*(place - source)) < 0.5


def test_noise_has_its_level_and_differs_between_the_ears():
    left, right = heard((2.5, 2.5), EAST, (20.5, 2.5), volume=0, noise=0.1)
    assert left.std() == pytest.approx(0.1, rel=0.1) and abs(np.corrcoef(left, right)[0, 1]) < 0.1


@pytest.mark.parametrize(("heading", "lead"), [(EAST - math.pi / 6, 0.5), (EAST + math.pi / 6, -0.5), (EAST, 0)])
def test_the_far_ear_hears_later_with_no_click_between_decisions(heading, lead):
    spectra = np.fft.rfft(heard((2.5, 2.5), heading, (6.5, 2.5), ear_delay=0.7))
    left, right = spectra[:, 44]  # 440 Hz
    assert np.angle(right / left) / (2 * math.pi * 440) * 1000 == pytest.approx(0.7 * lead, abs=0.005)
    assert np.abs(np.delete(spectra, 44, axis=1)).max() < 1e-4 * abs(left)


def test_everything_at_once_repeats_by_seed():
    options = {"layout": "generated:2", "sound": "generated", "distractors": 3, "distractor_sound": "generated:1"}
    options |= {"acoustics": "path", "noise": 0.01, "ear_delay": 0.6, "target_speed": 3, "timeout": 15}
    first, again, other = (record(avrl.make("rooms", 3, seed, camera_size=8, **options), 40) for seed in (1, 1, 2))
    assert all(map(np.array_equal, first, again)) and not all(map(np.array_equal, first, other))
