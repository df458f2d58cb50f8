"""Someone else's Gymnasium game, starting with the manual's page as it is printed."""

import csv
import inspect
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import avrl
import gymnasium
import numpy as np
import psutil
import pytest
import yaml
from avrl.envs.games import find_game
from envs.playing import act, eventually, record, same
from gymnasium import spaces
from training import forking
from training.running import run, scalars, write_config

MANUAL = (Path(__file__).parents[2] / "docs/gymnasium.md").read_text()
GAME, SCRIPT = re.findall(r"```python\n(.*?)```", MANUAL, re.S)
QUICK = {"trainer_type": "av_ppo", "hyperparameters": {"batch_size": 64, "buffer_size": 256, "learning_rate": 3e-3}}


class Quiz(gymnasium.Env):
    """Name the card. One wrong answer is masked, and the game says only when it was won."""

    observation_space = spaces.Tuple([spaces.Discrete(3, start=1), spaces.Box(0, 255, (20, 24, 3), np.uint8)])
    action_space = spaces.Dict({"card": spaces.Discrete(3, start=1), "wave": spaces.MultiBinary(1)})

    def __init__(self, seconds=0, prize=1):
        self.seconds, self.prize = seconds, prize

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.card = int(self.np_random.integers(1, 4))
        self.mask = np.arange(1, 4) != self.card % 3 + 1
        return (self.card, np.full((20, 24, 3), self.card, np.uint8)), {"action_mask": (self.mask, [1, 1])}

    def step(self, action):
        assert self.action_space.contains(action) and self.mask[action["card"] - 1]
        time.sleep(self.seconds) if self.seconds else None
        won, info = action["card"] == self.card, {"points": 7, "note": "text", "pid": os.getpid()}
        return (
            (1, np.zeros((20, 24, 3), np.uint8)),
            won * self.prize,
            True,
            False,
            info | ({"is_success": True} if won else {}),
        )


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mosquito.py").write_text(GAME)
    return tmp_path


@pytest.mark.slow
def test_the_manual_s_script_and_commands(folder):
    assert len(SCRIPT.splitlines()) <= 10
    (folder / "script.py").write_text(SCRIPT.replace("max_steps=", "seed=1, max_steps=") + "print('hit', hit)")
    done = run(folder, sys.executable, "script.py")
    hearing, muted = map(float, re.search(r"hearing (\S+) muted (\S+)", done.stdout).groups())
    assert hearing > 0.9 and muted < 0.6 and "hit True" in done.stdout
    assert "audio (float32 [2, 200]): audio, stereo" in done.stderr and "1 continuous" in done.stderr

    for line in re.findall(r"```sh\n(.*?)```", MANUAL, re.S)[1].splitlines():
        forking.avrl(folder, *shlex.split(line)[2:])
    rows = list(csv.DictReader((folder / "results/report.csv").open(encoding="utf-8-sig")))
    assert [(row["condition"], row["game"]) for row in rows] == [
        (name, "mosquito.py:Mosquito") for name in ("swat", "wide")
    ]
    assert (folder / "results/wide/Agent.mp4").stat().st_size > 1000
    elsewhere = json.loads(forking.avrl(folder / "results", "eval", "wide", "--episodes", 2, "--json"))
    assert elsewhere["game"] == "mosquito.py:Mosquito --reach 0.5"


@pytest.mark.slow
def test_the_default_config_solves_cart_pole(tmp_path):
    forking.avrl(tmp_path, "train", "--env", "CartPole-v1", "--seed", 1)
    assert avrl.evaluate(tmp_path / "results/ppo", 32).mean_reward >= gymnasium.spec("CartPole-v1").reward_threshold


def test_the_setting_gives_audio_its_rate_and_a_model_alone_remembers_it(folder):
    config = yaml.safe_load(re.search(r"```yaml\n(.*?)```", MANUAL, re.S)[1])
    env = f"{folder}/mosquito.py:Mosquito"
    trained = avrl.train(config, env, results_dir=folder, max_steps=32)
    model = shutil.copy(trained.path / "Agent.onnx", folder / "alone.onnx")
    assert avrl.evaluate(model, 4, mute=True, env=env) == avrl.evaluate(trained, 4, mute=True)
    game = avrl.make(env, 1)._games.envs[0]
    assert game.action_space.contains(avrl.load(model).act(game.reset()[0]))


@pytest.mark.parametrize("trainer_type", ["av_ppo", pytest.param("ppo", marks=pytest.mark.slow)])
def test_masks_statistics_and_the_game_s_own_forms(tmp_path, trainer_type):
    settings = QUICK | {"trainer_type": trainer_type, "network_settings": {"hidden_units": 16}, "summary_freq": 1000}
    trained = avrl.train({"default_settings": settings}, Quiz, results_dir=tmp_path, max_steps=3000, seed=1)
    statistics = scalars(trained.path / "Agent")
    assert set(statistics["Task/points"].values()) == {7} and "Task/note" not in statistics
    tests = avrl.evaluate(trained, 200, by_ear=True).by_ear
    assert list(tests) == ["as trained", "blind", "random"] and tests["as trained"].success_rate > 0.9
    assert tests["random"].success_rate == tests["random"].mean_reward == pytest.approx(0.5, abs=0.1)
    policy, game = avrl.load(trained, deterministic=True), Quiz()
    for seed in range(5):
        observation, info = game.reset(seed=seed)
        assert game.step(policy.act(observation, info["action_mask"]))[1] == 1
    games = gymnasium.vector.SyncVectorEnv([Quiz] * 3)
    assert games.action_space.contains(policy.act(games.reset(seed=0)[0]))
    with pytest.raises(avrl.UsageError, match="own game's observations"):
        policy.act(np.zeros(4))
    assert avrl.record(trained, tmp_path / "a.gif", 1).is_file()  # from its camera, as it renders nothing


class Counter(gymnasium.Env):
    observation_space, action_space = spaces.Box(0, 9, (1,)), spaces.Discrete(2)

    def __init__(self, seconds=0, folder=None):
        self.seconds, self.folder = seconds, folder

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.count = self.np_random.uniform(0, 1, 1).astype(np.float32)
        return self.count, {}

    def step(self, action):
        time.sleep(self.seconds)
        self.count += action  # in place, as many games do
        return self.count, 1, self.count[0] > 3, False, {}


@pytest.mark.skipif(len(psutil.Process().cpu_affinity()) < 2, reason="one core gains nothing from workers")
def test_a_slow_game_gets_worker_processes_and_plays_the_same():
    quick, slow = (avrl.make(Counter, 3, seconds=seconds) for seconds in (0, 0.002))
    assert slow.has_workers and not quick.has_workers and same(record(quick, 30), record(slow, 30))
    workers = [psutil.Process(process.pid) for process in slow._games.processes]
    slow.close()
    assert not psutil.wait_procs(workers, 10)[1]


@pytest.mark.slow
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_saves_a_run_whose_game_has_workers(tmp_path, sent):
    (tmp_path / "slow.py").write_text(
        "import time, gymnasium, numpy as np\nfrom gymnasium import spaces\n" + inspect.getsource(Counter)
    )
    config = write_config(tmp_path, {"default_settings": QUICK | {"summary_freq": 100}})
    command = ["avrl", "train", config, "--env", "slow:Counter", "--num-areas", "4", "--env-args", "--seconds", "0.002"]
    with open(tmp_path / "log", "w") as log:
        trainer = subprocess.Popen(command, cwd=tmp_path, stderr=log, start_new_session=True)
    try:
        assert eventually(lambda: "decisions" in (tmp_path / "log").read_text(), 120)
        family = psutil.Process(trainer.pid).children()
        os.killpg(trainer.pid, sent)  # to all, as a terminal or a service manager does
        assert trainer.wait(60) == 0 and not psutil.wait_procs(family, 10)[1]
    finally:
        trainer.kill()
    assert (tmp_path / "results/ppo/Agent.onnx").is_file() and "Traceback" not in (tmp_path / "log").read_text()


def test_a_lambda_s_run_is_tested_here_and_elsewhere_asks_for_its_game(tmp_path):
    trained = avrl.train(
        {"default_settings": QUICK},
        lambda prize: Quiz(prize=prize),
        env_args={"prize": 4},
        results_dir=tmp_path,
        max_steps=64,
    )
    result = avrl.evaluate(trained, 20)
    assert result.mean_reward == pytest.approx(4 * result.success_rate) and result.success_rate
    assert "--env" in forking.avrl(tmp_path, "eval", "ppo", succeeds=False)
    assert avrl.evaluate(trained, 20, env=Quiz).mean_reward == result.mean_reward  # with the run's keywords


@pytest.mark.parametrize(
    "value", [5, -0.5, 1e-9, float("inf"), True, None, "5", "true", "a b", "--x", "", (1, 2), {"a": [1.0]}]
)
def test_a_keyword_is_stored_as_it_was_given(value):
    game = find_game("CartPole-v1", {"some_Key": value})
    assert repr(find_game(game.env, game.args()).options) == repr({"some_Key": value})


@pytest.mark.parametrize(
    ("env", "keywords", "cause"),
    [
        ("CartPol-v1", {}, "Did you mean CartPole-v1?"),
        ("lost:Game", {}, "cannot import lost"),
        ("os:getcwd", {}, "no gymnasium.Env"),
        (Quiz, {"price": 1}, "unexpected keyword argument 'price'"),
        (Quiz, {"prize": np.ones(2)}, "cannot store the keyword prize"),
        (Quiz(), {}, "Give its class"),
        (lambda: type("Old", (Counter,), {"step": lambda self, _: (0, 0, 0, {})})(), {}, "terminated, truncated"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing_behind(tmp_path, env, keywords, cause):
    with pytest.raises(avrl.UsageError, match=re.escape(cause)):
        avrl.train(env=env, env_args=keywords, results_dir=tmp_path / "results")
    assert not (tmp_path / "results").exists()


@pytest.mark.slow
def test_a_study_finds_its_game_beside_it(folder):
    study = {"seeds": [1], "episodes": 4, "conditions": {"a": {"env": "mosquito:Mosquito", "steps": 500}}}
    study["conditions"]["a"] |= {"options": {"reach": 0.5}, "test_options": {"reach": 9}, "tests": ["muted"]}
    (folder / "mine.yaml").write_text(json.dumps(study))
    (folder / "elsewhere").mkdir()
    forking.avrl(folder / "elsewhere", "reproduce", "../mine.yaml")
    rows = csv.DictReader((folder / "elsewhere/results/mine/report.csv").open(encoding="utf-8-sig"))
    assert [(row["test"], row["success_rate"]) for row in rows] == [("as trained", "1.0"), ("muted", "1.0")]


@pytest.mark.slow
def test_vizdoom_s_own_wrapper_and_ours_are_heard(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for env, size in (("VizdoomBasicAudio-v1", None), ("avrl:avrl/Rooms-v0", 100)):
        game = avrl.make(env, 1)
        index = [own.kind for own in game.translation.inputs].index("audio")
        game.reset()
        audio = np.array([act(game, step % 3)[0].obs[index] for step in range(30)])
        game.close()
        sensor = game.spec.observation_specs[index]
        assert sensor.name == "audio_AudioSensor_2ch" and size in (None, sensor.shape[0])
        assert 1e-3 < np.abs(audio - 0.5).max() <= 0.5


@pytest.mark.slow
def test_workers_end_quietly_after_a_call_that_was_half_answered(capfd):
    kept = signal.signal(signal.SIGTERM, signal.default_int_handler)  # as the commands do, and workers inherit
    try:
        game = avrl.make(Counter, 2, seconds=0.002)
        game._games.reset_async()
        game._games.parent_pipes[0].recv()
        game.close()
    finally:
        signal.signal(signal.SIGTERM, kept)
    assert [process.exitcode for process in game._games.processes] == [0, 0]
    assert "Traceback" not in capfd.readouterr().err
