"""`avrl play`, on SDL's drivers that need no screen or speaker."""

import avrl
import numpy as np
import pygame
import pytest
from avrl.evaluation import window
from avrl.evaluation.keyboard import Keyboard
from envs.playing import FORWARD, LEFT
from mlagents.trainers.buffer import BufferKey
from mlagents.trainers.demo_loader import demo_to_buffer
from training import forking


@pytest.fixture
def at_the_keys(monkeypatch):
    """Posts the listed events, by the frame that they follow. Returns each frame's pixels and queued sound."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    show, frames, sounds, make_sound = window.Window.show, [], [], pygame.mixer.Sound

    def keep(buffer):
        sounds.append(np.frombuffer(buffer, np.int16).reshape(-1, 2))
        return make_sound(buffer=buffer)

    def script(events):
        def shown(self, moment, sound):
            for kind, key in events.get(len(frames), []):
                pygame.event.post(pygame.event.Event(kind, key=key))
            show(self, moment, sound)
            frames.append(pygame.surfarray.array3d(pygame.display.get_surface()))

        monkeypatch.setattr(window.Window, "show", shown)
        monkeypatch.setattr(pygame.mixer, "Sound", keep)
        return frames, sounds

    return script


@pytest.mark.parametrize("blind", [False, True])
def test_a_person_steers_by_ear_and_what_they_did_is_saved(tmp_path, at_the_keys, capsys, blind):
    down, up = pygame.KEYDOWN, pygame.KEYUP
    events = {2: [(down, pygame.K_UP)], 4: [(down, pygame.K_LEFT)], 6: [(up, pygame.K_UP), (up, pygame.K_LEFT)]}
    frames, sounds = at_the_keys(events | {8: [(down, pygame.K_ESCAPE)]})
    avrl.play(blind=blind, demo=tmp_path / "mine.demo")
    assert len(frames) == 9 and frames[0].shape[0] < 500 and frames[0][100:300, 100:300].any() != blind  # and no map
    assert np.array_equal(frames[0], frames[2]) and sounds[0].shape == (1600, 2)  # it waits, and is still heard
    assert sounds[0].std(axis=0).max() > 100 and not np.array_equal(*sounds[-1].T)
    assert "up or w" in capsys.readouterr().out
    spec, buffer = demo_to_buffer(str(tmp_path / "mine.demo"), 1, avrl.make("rooms", 1).spec)
    assert np.ravel(buffer[BufferKey.DISCRETE_ACTION]).tolist() == [FORWARD, FORWARD, LEFT]  # it drops the last
    assert [sensor.name for sensor in spec.observation_specs] == ["AudioSensor_2ch", "CameraSensor"]
    with pytest.raises(avrl.UsageError, match="Give a new name"):
        avrl.play(demo=tmp_path / "mine.demo")


@pytest.mark.slow
@pytest.mark.parametrize(("env", "options"), [("doom", {"timeout": 20}), ("CartPole-v1", {"max_episode_steps": 3})])
def test_a_model_is_watched_to_the_end_of_its_episodes(tmp_path, at_the_keys, env, options):
    frames, _ = at_the_keys({})
    avrl.play(avrl.train(env=env, env_args=options, results_dir=tmp_path, max_steps=1, num_areas=1), 1)
    assert len(frames) > 3 and frames[0].shape[0] > 600 and frames[0][100:300, 100:300].any()


@pytest.mark.parametrize(
    ("env", "options", "held", "continuous", "discrete"),
    [
        ("basic.cfg", {"audio": "off"}, ["space"], [], [2]),
        ("basic.cfg", {"audio": "off"}, [], [], [3]),
        ("basic.cfg", {"audio": "off", "buttons": "any"}, ["a", "space"], [], [1, 0, 1]),
        ("CartPole-v1", {}, ["2"], [], [1]),
        ("Pendulum-v1", {}, ["left"], [-1], []),
    ],
)
def test_keys_suit_each_game(env, options, held, continuous, discrete):
    game = avrl.make(env, 1, **options)
    game.reset()
    action = Keyboard(game, lambda: held)(game.get_steps(game.behavior)[0])
    game.close()
    assert (action.continuous[0].tolist(), action.discrete[0].tolist()) == (continuous, discrete)


def test_with_no_sound_device_the_cure_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "none at all")
    assert "SDL_AUDIODRIVER=dummy" in forking.avrl(tmp_path, "play", succeeds=False)
