"""Gymnasium's spaces as sensors and actions."""

import json

import numpy as np
import pytest
from avrl import UsageError
from avrl.envs.translation import Translation
from gymnasium import spaces
from gymnasium.vector.utils import batch_space, iterate
from mlagents_envs.base_env import ActionTuple


def translate(observations=None, actions=None, declared=None):
    made = Translation.of(observations or spaces.Discrete(2), actions or spaces.Discrete(2), declared or {}, None)
    return Translation.from_json(json.loads(json.dumps(made.as_json())))  # as a model carries it


def read(space, value, key="seen", **declared):
    translation = translate(spaces.Dict({key: space}), declared=declared)
    (sensor,), (batch,) = translation.spec.observation_specs, translation.read([np.asarray(value, space.dtype)[None]])
    assert batch.shape[1:] == sensor.shape and batch.flags.c_contiguous
    return sensor.name, batch[0]


def random_space(rng, depth=2):
    shape = tuple(rng.integers(1, 4, rng.integers(3)).tolist())
    low = rng.choice([-np.inf, -3, 0, 2], shape)
    makers = [
        lambda: spaces.Discrete(rng.integers(1, 5), start=rng.integers(-2, 3)),
        lambda: spaces.MultiDiscrete(rng.integers(1, 4, shape or 2), start=rng.integers(-2, 3, shape or 2)),
        lambda: spaces.MultiBinary(shape or 3),
        lambda: spaces.Box(low, np.maximum(low, -1) + rng.choice([0, 0.1, 7, np.inf], shape), shape, np.float64),
        lambda: spaces.Box(-0.1, 0.3, shape),
        lambda: spaces.Box(-2, 5, shape, np.int32),
        lambda: spaces.Tuple([random_space(rng, depth - 1) for _ in range(2)]),
        lambda: spaces.Dict({key: random_space(rng, depth - 1) for key in ("b", "a")}),
    ]
    return makers[rng.integers(len(makers) - 2 * (depth == 0))]()


@pytest.mark.parametrize("seed", range(60))
def test_any_space_is_read_and_every_action_is_in_the_game_s_space(seed):
    rng = np.random.default_rng(seed)
    observations, actions = random_space(rng), random_space(rng)
    translation, batched = translate(observations, actions), batch_space(observations, 5)
    batched.seed(seed)
    for seen, sensor in zip(
        translation.read(translation.parts(batched.sample())), translation.spec.observation_specs, strict=True
    ):
        assert seen.shape == (5, *sensor.shape) and seen.dtype == np.float32
    spec = translation.spec.action_spec
    chosen = ActionTuple(
        rng.choice([-1, -0.3, 1], (5, spec.continuous_size)),
        rng.integers(spec.discrete_branches or 1, size=(5, spec.discrete_size)),
    )
    assert actions.contains(translation.write(chosen, 0))
    assert all(map(actions.contains, iterate(batch_space(actions, 5), translation.write(chosen))))


def test_continuous_actions_span_their_bounds():
    box = spaces.Box(np.float32([-2, 10, -np.inf, 1]), np.float32([2, 20, np.inf, np.inf]))
    written = translate(actions=box).write(ActionTuple(np.float32([[-1] * 4, [0] * 4, [1] * 4])))
    assert written.tolist() == [[-2, 10, -3, 1], [0, 15, 0, 2.5], [2, 20, 3, 4]]


PICTURE = np.random.default_rng(0).integers(256, size=(3, 20, 24))


@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize(("dtype", "high"), [(np.uint8, 255), (np.float32, 1), (np.float64, 255)])
def test_every_form_of_an_image_is_the_same_image(last, dtype, high):
    given = (PICTURE.transpose(1, 2, 0) if last else PICTURE) * (high / 255)
    _, seen = read(spaces.Box(0, high, given.shape, dtype), given)
    np.testing.assert_allclose(seen / (255 if seen.dtype == np.uint8 else 1), PICTURE / 255, atol=1e-6)


@pytest.mark.parametrize(("shape", "seen"), [((20, 24), (1, 20, 24)), ((4, 20, 24, 3), (12, 20, 24)), ((3, 20), (60,))])
def test_grey_and_stacked_frames_are_images_and_a_small_table_is_not(shape, seen):
    assert read(spaces.Box(0, 255, shape, np.uint8), np.zeros(shape))[1].shape == seen


def test_a_grid_of_ones_stays_one_and_choices_are_one_hot():
    assert read(spaces.Box(0, 1, (2, 5, 5), np.uint8), np.ones((2, 5, 5)))[1].min() == 1
    assert read(spaces.MultiDiscrete([2, 3], start=[5, -1]), [6, -1])[1].tolist() == [0, 1, 1, 0, 0]
    assert read(spaces.Box(-1, 1, (20, 16)), np.ones((20, 16)), "entities")[1].shape == (20, 16)


def test_audio_is_found_by_its_key_or_by_the_setting():
    wave = np.float32([[1, 0, -1], [0.5, 0, 0]])
    expected = [1, 0.5, 0, 0.75, 0.5, 0.5]
    name, seen = read(spaces.Box(-32768, 32767, (3, 2), np.int16), wave.T * 32767, "Audio_in")
    assert name == "Audio_in_AudioSensor_2ch" and seen == pytest.approx(expected, abs=1e-4)
    name, seen = read(spaces.Box(-1, 1, (2, 3)), wave, "mic", mic="AudioSensor_2ch_8000Hz")
    assert name == "mic" and seen.tolist() == expected


def test_masks_come_flat_or_by_branch():
    translation = translate(actions=spaces.MultiDiscrete([2, 3]))
    masks = translation.masks([np.array([1, 0, 0, 1, 1]), (np.int8([0, 1]), [True, True, False]), None])
    assert np.concatenate(masks, axis=1).tolist() == [[0, 1, 1, 0, 0], [1, 0, 0, 0, 1], [0] * 5]
    with pytest.raises(UsageError, match=r"has 2 values, for discrete actions of \[2, 3\]"):
        translation.masks([[1, 1]])


@pytest.mark.parametrize(
    ("space", "cause"),
    [
        ({"notes": spaces.Text(5)}, "notes is a Text"),
        ({"audio": spaces.Box(-1, 1, (8, 8))}, "audio is taken to be audio"),
    ],
)
def test_what_cannot_be_read_is_named(space, cause):
    with pytest.raises(UsageError, match=cause):
        translate(spaces.Dict(space))
