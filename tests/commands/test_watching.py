"""`avrl eval --by-ear`, `avrl record` and `avrl check`."""

import json
import subprocess

import imageio_ffmpeg
import numpy as np
import pytest
import soundfile
from avrl.audio.format import AudioFormat
from avrl.evaluation.trials import TRIALS
from envs.playing import eventually
from PIL import Image
from training.forking import avrl, start
from training.mishaps import hide_the_plugin


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("left ear", [0.1, 0.5]),
        ("right ear", [0.5, 0.7]),
        ("mono", [0.4, 0.4]),
        ("muted", [0.5, 0.5]),
        ("blind", [0.1, 0.7]),
    ],
)
def test_a_trial_changes_each_window_of_a_history(name, expected):
    observation = np.tile(np.repeat([0.1, 0.7], 3), 2)[None]
    assert TRIALS[name].heard(observation, AudioFormat(6, history=2))[0] == pytest.approx(
        np.tile(np.repeat(expected, 3), 2)
    )


@pytest.mark.slow
def test_by_ear_shows_what_each_sense_is_worth(trained):
    result = json.loads(avrl(trained[0], "eval", "results/ppo", "--by-ear", "--episodes", 40, "--json"))
    tests = result.pop("by_ear")
    assert [result.pop(key) for key in ("game", "parameters", "lessons")] == ["rooms", {}, {}]
    assert (
        list(tests) == list(TRIALS)
        and result == tests.pop("as trained")
        and 0.3 < result["sna"] < result["success_rate"]
    )
    assert tests["random"]["success_rate"] <= 0.1 and all(test["spl"] < result["spl"] for test in tests.values())
    assert "SNA" in avrl(trained[0], "eval", "results/ppo", "--by-ear", "--episodes", 1)


@pytest.mark.slow
def test_a_mono_game_has_no_trials_of_one_ear(tmp_path):
    avrl(tmp_path, "train", "--max-steps", 1, "--env-args", "--channels", 1, "--timeout", 5)
    tests = json.loads(avrl(tmp_path, "eval", "results/ppo", "--by-ear", "--episodes", 2, "--json"))["by_ear"]
    assert list(tests) == ["as trained", "muted", "blind", "random"]
    assert "stereo" in avrl(tmp_path, "eval", "results/ppo", "--ears", "left", succeeds=False)


def decoded(video):
    subprocess.run([imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-i", video, video.with_suffix(".wav")], check=True)
    return *soundfile.read(video.with_suffix(".wav")), imageio_ffmpeg.count_frames_and_secs(str(video))[1]


@pytest.mark.slow
def test_a_recording_has_the_stereo_sound_that_reached_the_agent(trained, tmp_path):
    avrl(trained[0], "record", "results/ppo", "--episodes", 1, "--output", tmp_path / "a -b.mp4")
    sound, rate, seconds = decoded(tmp_path / "a -b.mp4")
    assert len(sound) / rate == pytest.approx(seconds, abs=0.15)
    assert np.abs(np.fft.rfft(sound[:, 0])).argmax() * rate / len(sound) == pytest.approx(440, abs=2)
    levels = sound[: len(sound) // 4800 * 4800].reshape(-1, 4800, 2).std(axis=1)
    assert (
        levels.max() > 3 * levels[0].max() and np.abs(levels[:, 0] - levels[:, 1]).max() > 0.01
    )  # it nears, and turns

    avrl(
        trained[0],
        "record",
        "results/ppo",
        "--ears",
        "left",
        "--output",
        tmp_path / "left.mp4",
        "--env-args",
        "--timeout",
        5,
    )
    left, right = decoded(tmp_path / "left.mp4")[0].std(axis=0)
    assert left > 100 * right
    avrl(trained[0], "record", "results/ppo", "--output", tmp_path / "a.GIF", "--env-args", "--timeout", 5)
    assert Image.open(tmp_path / "a.GIF").n_frames > 15
    assert ".mp4" in avrl(trained[0], "record", "results/ppo", "--output", "a.txt", succeeds=False)


@pytest.mark.slow
@pytest.mark.parametrize("env", ["doom", "basic_audio.cfg"])
def test_doom_is_recorded_too(tmp_path, env):
    limit = ("--env-args", "--timeout", 70) if env == "doom" else ()
    avrl(tmp_path, "train", "--env", env, "--num-areas", 1, "--max-steps", 1, *limit)
    avrl(tmp_path, "record", "results/ppo", "--episodes", 1)
    sound, rate, seconds = decoded(tmp_path / "results/ppo/Seeker.mp4")
    assert sound.std() > 1e-4 and len(sound) / rate == pytest.approx(seconds, abs=0.35)


def test_check_passes_here_and_names_a_broken_part(tmp_path):
    assert [line.split()[0] for line in avrl(tmp_path, "check").splitlines()] == ["ok"] * 5
    printed = avrl(tmp_path, "check", succeeds=False, before=hide_the_plugin)
    assert "FAIL  Plugin" in printed and printed.count("ok  ") == 4


@pytest.mark.slow
def test_check_shows_what_a_build_s_agent_hears(tmp_path):
    game = "--history", 2, "--timeout", 5  # so it reports statistics
    printed = avrl(tmp_path, "check", "--env", "avrl-rooms", "--seconds", 1, "--env-args", *game)
    assert "side channel" not in printed
    assert "AudioSensor_2ch_x2 [200]: audio, stereo" in printed and printed.count(" dB") == 2
    assert Image.open(tmp_path / "avrl-check.png").size == (1000, 400)


@pytest.mark.slow
def test_check_waits_for_the_editor_and_names_a_silent_sensor(tmp_path):
    checking = start(tmp_path, "check", "--env", "editor", "--seconds", 1)
    subprocess.run(["avrl-rooms", "--volume", "0"], timeout=120, check=True)
    assert eventually(lambda: checking.exitcode) and "AudioSensor_2ch was silent" in (tmp_path / "log").read_text()
