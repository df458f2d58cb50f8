"""The hearing wrapper, on our games and on others'."""

import gymnasium
import numpy as np
import pytest
import torch
from avrl import UsageError
from avrl.audio.format import AudioFormat
from avrl.envs.doom import openal
from avrl.networks.hearing import LevelEncoder
from avrl.wrappers import HearingFeatures
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import FilterObservation, FrameStackObservation, TransformObservation

ROOMS = "avrl:avrl/Rooms-v0"


def play(env, key=None):
    """Two episodes of turning and walking."""
    episodes = [[env.reset(seed=seed)[0], *(env.step(action)[0] for action in (2, 0, 0, 2))] for seed in (0, 1)]
    assert all(observation in env.observation_space for episode in episodes for observation in episode)
    return np.array([[observation[key] if key else observation for observation in episode] for episode in episodes])


@pytest.mark.parametrize("audio", [AudioFormat(), AudioFormat(channels=1), AudioFormat(history=3)])
def test_it_gives_what_our_own_encoder_reads_and_forgets_between_episodes(audio):
    game = gymnasium.make(ROOMS, channels=audio.channels, history=audio.history)
    sounds, env, encoder = play(game, "audio"), HearingFeatures(game), LevelEncoder(audio, 8)
    assert list(env.observation_space) == ["camera", "hearing"]
    memory = torch.zeros(2, encoder.memory_size)
    for decision, features in enumerate(play(env, "hearing").swapaxes(0, 1)):
        expected, memory = encoder.prepare(torch.from_numpy(sounds[:, decision]), memory)
        np.testing.assert_allclose(features, expected, atol=1e-4)


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_it_passes_the_checker_and_can_be_made_again_from_its_spec():
    env = HearingFeatures(gymnasium.make(ROOMS))
    check_env(env)
    assert gymnasium.make(env.spec).observation_space["hearing"].shape == (16,)
    envs = gymnasium.make_vec(ROOMS, 2, vectorization_mode="sync", wrappers=[HearingFeatures])
    assert envs.reset()[0]["hearing"].shape == (2, 16)


def test_a_waveform_sounds_like_the_same_in_our_format():
    def as_waveform(observation):
        return (observation["audio"].reshape(2, 50).T * 2 - 1).astype(np.float64)

    theirs = TransformObservation(gymnasium.make(ROOMS), as_waveform, spaces.Box(-1, 1, (50, 2), np.float64))
    ours = play(HearingFeatures(gymnasium.make(ROOMS)), "hearing")
    np.testing.assert_allclose(play(HearingFeatures(theirs)), ours, atol=1e-4)


def test_the_loudest_sound_after_the_faintest_stays_within_the_space():
    sounds = iter(np.array([[0, 1.6e-5], [1, 1], [1, 0], [0, 1.6e-5], [0, 0]] * 2)[:, None].repeat(8, axis=1))
    game = TransformObservation(gymnasium.make(ROOMS), lambda _: next(sounds), spaces.Box(-1, 1, (8, 2), np.float64))
    assert play(HearingFeatures(game)).max() > 11


def test_it_hears_vizdooms_own_gymnasium_game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "vizdoom.gymnasium_wrapper:VizdoomBasicAudio-v1"
    with openal.within_reach(), HearingFeatures(gymnasium.make(name, frame_skip=4)) as env:
        features = play(env, "hearing")
    assert features.shape == (2, 5, 16) and (features[..., 1] == 1).all() and features.std(axis=1).any()


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (lambda: FilterObservation(gymnasium.make(ROOMS), ["camera"]), r"none of its keys \(camera\)"),
        (lambda: FrameStackObservation(gymnasium.make(ROOMS), 2), "flat vector"),
        (lambda: gymnasium.make("FrozenLake-v1"), "cannot be Discrete"),
        (lambda: gymnasium.make_vec(ROOMS, 2), "one game"),
    ],
)
def test_what_it_cannot_hear_is_refused(game, message):
    with pytest.raises(UsageError, match=message):
        HearingFeatures(game())
