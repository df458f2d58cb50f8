"""Rooms keeps the scenario's values."""

import math

import avrl
import numpy as np
import pytest
from avrl.envs.rooms import camera
from envs.playing import BACK, FORWARD, LEFT, RIGHT, act, ear_levels, steps

NORTH, EAST = 0, math.pi / 2


def placed(place, heading, target=(22.5, 22.5), **options):
    env = avrl.make("rooms", 1, **options)
    env.byte_frames = True
    env.reset()
    env.starts[0] = env.places[0] = place
    env.headings[0], env.targets[0] = heading, target
    return env


def observe(env):
    """What the agent observes where it stands."""
    env.headings[0] += math.radians(20)
    return [observation[0] for observation in act(env, LEFT)[0].obs]


def painted(frame, colour):
    return (frame.transpose(1, 2, 0) == colour).all(axis=2)


def test_the_policy_gets_only_audio_and_an_84x84_camera():
    env = avrl.make("rooms")
    env.reset()
    spec = env.behavior_specs["Seeker"]
    assert [o.name for o in spec.observation_specs] == ["AudioSensor_2ch", "CameraSensor"]
    assert spec.action_spec.discrete_branches == (4,) and not spec.action_spec.continuous_size
    assert [(o.shape, o.dtype) for o in steps(env)[0].obs] == [((16, 100), "float32"), ((16, 3, 84, 84), "float32")]
    assert all(o.min() >= 0 and o.max() <= 1 for o in steps(env)[0].obs)


def test_starts_are_random_floor_cells_at_least_five_apart():
    env = avrl.make("rooms", 300, camera_size=1)
    env.reset()
    for x, y in (env.places.T, env.targets.T):
        assert not env.layouts[0].walls[y.astype(int), x.astype(int)].any() and (x % 1 == 0.5).all()
        assert len(set(zip(x, y, strict=True))) > 180
    assert 5 <= np.hypot(*(env.places - env.targets).T).min() < 6
    assert np.histogram(env.headings, 4, (0, 2 * math.pi))[0].min() > 50


@pytest.mark.parametrize(
    ("action", "place", "degrees"),
    [(FORWARD, (3, 2.5), 90), (BACK, (2, 2.5), 90), (LEFT, (2.5, 2.5), 70), (RIGHT, (2.5, 2.5), 110)],
)
def test_a_decision_is_half_a_metre_or_twenty_degrees(action, place, degrees):
    env = placed((2.5, 2.5), EAST)
    act(env, action)
    assert np.allclose(env.places[0], place) and math.degrees(env.headings[0]) == pytest.approx(degrees)


def test_the_agent_slides_along_a_wall_at_its_radius():
    env = placed((2.5, 1.3), math.radians(45))
    for _ in range(10):
        act(env, FORWARD)
    assert np.allclose(env.places[0], (2.5 + 5 * math.sin(math.radians(45)), 1.3))


def test_no_walk_brings_an_agent_within_its_radius_of_a_wall():
    env, rng = avrl.make("rooms", 32, camera_size=1), np.random.default_rng(0)
    env.reset()
    wall_centres = np.argwhere(env.layouts[0].walls)[:, ::-1] + 0.5
    nearest = []
    for _ in range(200):
        act(env, rng.choice(4, size=32, p=[0.7, 0.1, 0.1, 0.1]))
        gaps = np.maximum(np.abs(env.places[:, None] - wall_centres) - 0.5, 0)
        nearest.append(np.hypot(gaps[..., 0], gaps[..., 1]).min())
    assert min(nearest) == pytest.approx(0.3, abs=1e-6)


def test_success_is_within_one_metre_and_pays_one():
    env = placed((2.49, 2.5), EAST, (4, 2.5))
    going, done = act(env, FORWARD)
    assert going.reward[0] == 0 and not len(done)
    going, done = act(env, FORWARD)
    assert done.reward[0] == 1 and not done.interrupted[0] and going.reward[0] == 0
    assert painted(done.obs[1][0], camera.TARGET).all()  # the last observation of the episode that ended


def test_spl_is_the_shortest_route_over_the_one_walked():
    env = placed((2.5, 2.5), EAST, (7.5, 2.5), success_radius=1.001)
    for action in [BACK] * 2 + [FORWARD] * 10:
        act(env, action)
    assert env.outcomes[0].spl == pytest.approx(4 / 6, abs=0.001)


def test_the_300th_decision_interrupts():
    env = placed((2.5, 2.5), EAST, camera_size=1)
    assert not any(len(act(env, LEFT)[1]) for _ in range(299))
    _, done = act(env, LEFT)
    assert done.interrupted[0] and done.reward[0] == 0 and env.outcomes[0].spl == 0


def test_the_camera_sees_sixty_degrees_from_half_a_metre_up():
    focal = 42 / math.tan(math.radians(30))
    frame = observe(placed((2.5, 2.5), EAST, (7, 2.5)))[1]
    rows, columns = np.nonzero(painted(frame, camera.TARGET))
    half = round(0.5 * focal / 4)  # the cube's near face is 4 m off
    assert (rows.min(), rows.max() + 1) == (columns.min(), columns.max() + 1) == (42 - half, 42 + half)
    frame = observe(placed((2.5, 6), NORTH))[1]
    rows = np.flatnonzero(painted(frame, camera.WALL)[:, 42])
    assert (rows.min(), rows.max() + 1) == (round(42 - 1.5 * focal / 5), round(42 + 0.5 * focal / 5))
    assert painted(frame, camera.SKY)[0, 42] and painted(frame, camera.FLOOR)[-1, 42]


def test_a_target_on_the_right_is_seen_on_the_right():
    frame = observe(placed((2.5, 1.5), EAST, (8.5, 3.5)))[1]
    assert np.nonzero(painted(frame, camera.TARGET))[1].min() > 55


def test_a_wall_hides_the_target_but_does_not_muffle_it():
    audio, frame = observe(placed((7.5, 6.5), NORTH, (7.5, 2.5)))
    assert not painted(frame, camera.TARGET).any()
    assert np.hypot(*ear_levels(audio[None])[0]) == pytest.approx(1 / 4, rel=0.01)


@pytest.mark.parametrize("bearing", [-90, -30, 0, 45, 90, 150])
@pytest.mark.parametrize("distance", [0.5, 2, 9])
def test_gain_is_one_over_distance_and_the_pan_keeps_power(bearing, distance):
    sine, cosine = math.sin(math.radians(bearing)), math.cos(math.radians(bearing))
    env = placed((12.5, 12.5), NORTH, (12.5 + distance * sine, 12.5 - distance * cosine), success_radius=0)
    angle = (sine + 1) * math.pi / 4
    expected = min(1, 1 / distance) * np.array([math.cos(angle), math.sin(angle)])
    assert np.allclose(ear_levels(observe(env)[0][None])[0], expected, atol=0.003)


def test_latest_windows_join_into_one_tone():
    env = placed((2.5, 2.5), EAST, (4.5, 2.5), rate=8000, samples=800, channels=1)
    sound = np.concatenate([observe(env)[0] for _ in range(12)]) * 2 - 1
    assert np.allclose(sound, np.sin(2 * np.pi * 440 * np.arange(9600) / 8000) / 2 / math.sqrt(2), atol=1e-4)


def test_a_new_episode_remembers_no_sound():
    env = avrl.make("rooms", 1, history=3, timeout=4)
    env.reset()
    going, done = [act(env, LEFT) for _ in range(4)][-1]
    assert (done.obs[0].reshape(3, 100).std(axis=1) > 0).all()
    assert (going.obs[0][0, :200] == 0.5).all() and going.obs[0][0, 200:].std() > 0


def test_volume_zero_is_silence():
    assert (observe(placed((2.5, 2.5), EAST, volume=0))[0] == 0.5).all()
