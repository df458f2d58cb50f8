"""The manual's table of ViZDoom's scenarios, row by row, and its example of a shaped reward."""

import math
import re
from pathlib import Path

import avrl
import pytest
import vizdoom
from envs.playing import examples

PAGE = (Path(__file__).parents[2] / "docs/doom.md").read_text()
#: The reason for which each is refused, or "" if it trains.
REASONS = {
    name: reason
    for names, reason in re.findall(r"^\| (`.*?`) \| (?:trains|refused: `(.*?)`) \|", PAGE, re.M)
    for name in re.findall(r"`(.*?)`", names)
}


def test_the_table_has_every_scenario():
    assert sorted(REASONS) == vizdoom.configs


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, reason in REASONS.items() if not reason])
def test_it_trains_and_evaluates(tmp_path, name):
    settings = {"trainer_type": "av_ppo", "hyperparameters": {"batch_size": 32, "buffer_size": 64}}
    run = avrl.train({"default_settings": settings}, env=name, results_dir=tmp_path, max_steps=128, num_areas=1)
    result = avrl.evaluate(run.path, episodes=1, max_decisions=50)
    assert result.episodes == 1 and math.isfinite(result.mean_reward)


@pytest.mark.parametrize("name", [name for name, reason in REASONS.items() if reason])
def test_it_is_refused_before_any_engine_starts(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr("avrl.envs.doom.env.EnginePool")
    with pytest.raises(avrl.UsageError, match=REASONS[name]):
        avrl.train(env=name, results_dir=tmp_path, max_steps=128, num_areas=1)


@pytest.mark.slow
def test_the_manuals_wrapper_trains_and_charges_for_each_bullet(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,) = examples("doom.md")
    exec(example.replace("100_000", "256"), names := {"__name__": "__main__"})
    assert list(names["run"].path.glob("*.onnx"))
    with names["thrifty_doom"]() as env:
        bullets = env.reset(seed=0)[1]["ammo2"]
        played = [env.step(2) for _ in range(10)]
    info = played[-1][4]
    assert info["ammo2"] < bullets
    assert sum(step[1] for step in played) == pytest.approx(info["killcount"] - 0.1 * (bullets - info["ammo2"]))
