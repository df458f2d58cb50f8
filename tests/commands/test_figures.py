"""Every figure is of the game and the episodes that it says it is."""

import base64
import csv
import shutil
from pathlib import Path
from xml.etree import ElementTree

import attr
import avrl
import numpy as np
import pytest
from avrl.envs.episodes import Episodes
from avrl.envs.games import find_game
from avrl.envs.games.own import Rooms
from avrl.evaluation.evaluate import run_trials
from avrl.evaluation.playing import longest_episode
from avrl.evaluation.scores import Score
from avrl.evaluation.setup import setup_for
from avrl.evaluation.stored_tests import Test as Stored
from avrl.evaluation.trials import TRIALS
from avrl.studies.description import Published
from avrl.studies.report import figures
from avrl.studies.report.groups import Group, Member
from avrl.training.curriculum import Curriculum
from avrl.training.folder import Run
from avrl.training.planning import plan_training
from avrl.training.recent import RecentScores
from mlagents.trainers.settings import UniformSettings
from mlagents_envs.side_channel.stats_side_channel import StatsAggregationMethod
from PIL import Image
from training import forking
from training.menagerie import Menagerie

SEEKER = {"trainer_type": "av_ppo", "hyperparameters": {"camera_grid": [1, 4]}, "network_settings": {"hidden_units": 8}}
SMALL = {"camera_size": 8, "timeout": 20}


def train(folder, name="ppo", parameters=None, settings=None, **flags):
    config = {"behaviors": {"Seeker": SEEKER | (settings or {})}, "environment_parameters": parameters}
    return avrl.train(
        config, run_id=name, results_dir=folder / "results", **{"max_steps": 64, "env_args": SMALL} | flags
    )


def report(folder, *words):
    printed = forking.avrl(folder, "report", "--episodes", 4, *words)
    return list(csv.DictReader((folder / "results/report.csv").open(encoding="utf-8-sig"))), printed


def random_request(rng, folder):
    def some(choices):
        return {name: rng.choice(values).item() for name, values in choices.items() if rng.random() < 0.5}

    def sampler():
        low = int(rng.integers(3, 9))
        kinds = {
            "uniform": {"min_value": low, "max_value": low + 2},
            "gaussian": {"mean": low + 9, "st_dev": 0.5},
            "multirangeuniform": {"intervals": [[low, low + 1], [20, 21]]},
        }
        kind = rng.choice([*kinds, "constant"]).item()
        return {"sampler_type": kind, "sampler_parameters": kinds[kind]} if kind in kinds else low

    (folder / "my level.txt").write_text("##########\n#........#\n#........#\n##########")
    options = some(
        {"camera_size": [4, 9], "history": [1, 3], "channels": [1, 2], "volume": [0.1, 1], "noise": [0, 0.01]}
    )
    options |= some({"layout": ["five_rooms", str(folder / "my level.txt")], "sound": ["tone:300", "tone"]})
    criteria = {"measure": "progress", "behavior": "Seeker", "threshold": 0.5}
    lessons = [
        {"name": "first", "value": sampler(), "completion_criteria": criteria},
        {"name": "off", "value": sampler()},
    ]
    kind = rng.choice(["av_ppo", "av_dqn", "ppo", "sac"]).item()
    section = {"trainer_type": kind, "hyperparameters": some({"batch_size": [64, 96], "learning_rate": [1e-3, 1e-5]})}
    section |= some({"time_horizon": [3, 50], "even_checkpoints": [True, False]})
    section |= {"reward_signals": {"curiosity": some({"encoding_size": [32]})}} if kind[-3:] == "ppo" else {}
    config = {
        "default_settings": section,
        "environment_parameters": {"timeout": [sampler(), {"curriculum": lessons}][rng.integers(2)]},
    }
    config |= {"behaviors": {"Seeker": some({"max_steps": [10, 1000]})}} if rng.random() < 0.5 else {}
    flags = some(
        {"seed": [0, 7], "num_areas": [1, 3], "time_scale": [1, 2.5], "max_steps": [5, 99], "deterministic": [True]}
    )
    return config, flags | {"env_path": rng.choice(["rooms", "avrl-rooms"]).item(), "env_args": options}


def first_steps(world):
    """What agents that always turn are given, over a few episodes."""
    world.reset()
    for _ in range(25):
        deciding, finished = world.get_steps("Seeker")
        yield from (*deciding.obs, finished.agent_id)
        world.step()


@pytest.mark.parametrize("seed", range(25))
def test_any_spec_reopens_equal_and_is_tested_in_the_game_that_was_trained(tmp_path, seed):
    rng = np.random.default_rng(seed)
    config, flags = random_request(rng, tmp_path)
    training = plan_training(config, flags | {"results_dir": tmp_path})
    spec, lessons = training.spec, {"timeout": int(rng.integers(2))}
    training.status["timeout"]["lesson_num"] = lessons["timeout"]
    training.begin()
    assert training.run.spec() == spec
    assert plan_training(None, {"results_dir": tmp_path, "resume": True}).spec.as_config() in (
        attr.evolve(spec, game=game).as_config() for game in (spec.game, spec.game.native())
    )

    setup, curriculum = setup_for(training.run, None), Curriculum(training)
    assert setup.game == find_game("rooms", flags["env_args"]) and setup.parameters == spec.samplers(lessons)
    with setup.open(2, 5) as tested:
        trained = spec.game.native().open(2, 5, [curriculum.channel])
        assert all(map(np.array_equal, first_steps(tested), first_steps(trained)))


@pytest.mark.slow
def test_tests_play_the_lesson_reached_and_name_it(tmp_path):
    criteria = {"measure": "progress", "behavior": "Seeker", "threshold": 0.3}
    lessons = [{"name": "brief", "value": 2, "completion_criteria": criteria}, {"name": "longer", "value": 4}]
    run = train(tmp_path, parameters={"timeout": {"curriculum": lessons}}, settings={"time_horizon": 2}, max_steps=400)
    result = avrl.evaluate(run, 4)
    assert (result.mean_decisions, result.parameters, result.lessons) == (4, {"timeout": 4}, {"timeout": "longer"})
    assert "timeout 4.0, in the lesson longer" in forking.avrl(tmp_path, "eval", run.path, "--episodes", 1)
    assert report(tmp_path)[0][0]["mean_decisions"] == "4.0"
    assert Image.open(avrl.record(run, tmp_path / "a.gif", 1)).n_frames < 12
    assert avrl.evaluate(run, 4, env_args={"timeout": 6}).mean_decisions == 6


def test_naming_the_run_s_own_game_keeps_its_options_and_naming_another_says_so(tmp_path, caplog):
    run = train(tmp_path)
    assert avrl.evaluate(run, 4, env="rooms") == avrl.evaluate(run, 4)
    assert setup_for(run, "avrl-rooms").game.native().options == SMALL
    assert not caplog.text and not setup_for(run, "doom").game.options and "left out" in caplog.text


def test_a_test_says_when_the_level_has_been_edited(tmp_path, caplog):
    (level := tmp_path / "level.txt").write_text("#########\n#.......#\n#########")
    run = train(tmp_path, env_args=SMALL | {"layout": level})
    level.write_text("##########\n#........#\n##########")
    avrl.evaluate(run, 1)
    assert "layout of" in caplog.text and "has changed" in caplog.text


def test_every_policy_plays_the_same_episodes(trained):
    setup = setup_for(trained[0] / "results/ppo", None, {"timeout": 60})
    setup = attr.evolve(setup, parameters={"max_distance": UniformSettings(1, 6, 20)})
    played = dict(run_trials(setup, {name: TRIALS[name] for name in ("as trained", "random")}, 50, 0))
    good, bad = ([(*episode.path[0], *episode.scene.cubes[0]) for episode in episodes] for episodes in played.values())
    assert sorted(good) == sorted(bad) and len(good) == 50 and len(set(good)) > 45 and good != bad


@pytest.mark.slow
def test_memory_carried_as_ml_agents_carries_it_changes_no_episode(trained, tmp_path, monkeypatch):
    flags = "--initialize-from", trained[0] / "results/ppo", "--deterministic", "--max-steps", 1
    forking.avrl(tmp_path, "train", *flags)

    def played(run, **options):
        scores = []
        for carries in (True, False):
            monkeypatch.setattr(Rooms, "is_played_in_unity", carries)
            scores.append(avrl.evaluate(run, 48, env_args={"timeout": 60}, **options))
        return scores

    for mute in (False, True):
        carried, cleared = played(tmp_path / "results/ppo", mute=mute)
        assert carried == cleared and carried.success_rate > 0
    carried, cleared = played(Path(__file__).parents[1] / "stored/0.2.0/dqn")  # which has no eye for the mark
    assert carried != cleared


@pytest.mark.parametrize("agents", [8, 500])
def test_the_score_in_training_does_not_favour_short_episodes(agents):
    """Three episodes in ten are won, in 10 steps. The rest time out after 100."""
    rng, seen = np.random.default_rng(0), {step: [] for step in (50, 100, 130, 205, 400)}
    for _ in range(4000 // agents):
        scores, wins = RecentScores(), rng.random(agents) < 0.3
        ends, names = np.where(wins, 10, 100), list(range(agents))
        for name in names:
            scores.start(name)
        for step in range(5, 401, 5):
            for agent in np.flatnonzero(ends == step):
                scores.finish(names[agent], {"reward": wins[agent]})
                names[agent], wins[agent] = names[agent] + agents, rng.random() < 0.3  # as Unity may, a new id
                ends[agent] += 10 if wins[agent] else 100
                scores.start(names[agent])
            if step in seen and (latest := scores.latest("reward")):
                seen[step].append(latest[0])
    assert len(seen.pop(50)) <= 1
    assert [np.mean(values) for values in seen.values()] == pytest.approx([0.3] * 4, abs=0.03)


@pytest.mark.slow
def test_a_crowd_whose_losers_have_not_finished_has_no_score_anywhere(tmp_path):
    near = "--env-args", "--camera-size", 2, "--min-distance", 1, "--max-distance", 2
    printed = forking.avrl(tmp_path, "train", "--num-areas", 1024, "--max-steps", 20_000, *near)
    assert "% success" not in printed and "no score until" in printed
    (row,), _ = report(tmp_path)
    assert not row["last_100_reward"] and (tmp_path / "results/report-curves.csv").stat().st_size < 5


@pytest.mark.slow
def test_a_report_keeps_a_stopped_run_apart_and_counts_a_short_one_s_steps(tmp_path):
    for seed in (1, 2, 3):
        train(tmp_path, f"seed-{seed}", max_steps=3008, seed=seed)
    stopped = Run(tmp_path / "results/seed-3")
    status = stopped.status()
    status["Seeker"]["checkpoints"][-1]["steps"] = 1000
    stopped.save_status(status)
    rows, _ = report(tmp_path)
    assert [(row["condition"], row["steps"]) for row in rows] == [("seed-1", "3008")] * 2 + [
        ("seed-3 (stopped at 1,000)", "1000")
    ]
    assert all(row["last_100_reward"] for row in rows)


@pytest.mark.slow
def test_one_damaged_file_does_not_stop_a_report(tmp_path):
    study = shutil.copytree(Path(__file__).parents[1] / "stored/0.2.0/study", tmp_path / "results")
    for path in (study / "hearing/seed-1/job.json", *study.glob("*/seed-2/tests/*"), study / "study-as-run.yaml"):
        path.write_text(path.read_text()[:150] + "[")
    rows, printed = report(tmp_path, "--episodes", 8)
    assert [row["seed"] for row in rows] == ["2", "2"] and "seed-1/job.json cannot be read" in printed


@pytest.mark.parametrize(("rates", "low", "high"), [((0.75, 0.16, 0.56), 0, 1), ((0.5,) * 3, 0.44, 0.56)])
def test_the_interval_covers_the_spread_of_seeds(rates, low, high):
    runs = [Member(Path(), 0, 0, {}, None, {"t": Stored(Score(100, rate), {})}) for rate in rates]
    assert Group("", "", "", Published(), runs).pooled("t").success_interval == pytest.approx((low, high), abs=0.01)


def test_an_outcome_goes_to_its_own_behaviour_or_to_none():
    game, episodes, judged = Menagerie(4, 0, []), Episodes(), 0
    game.reset()
    for _ in range(200):
        steps = {name: game.get_steps(name) for name in game.behavior_specs}
        wins = [name == "Fox" for name in reversed(steps) for _ in range(len(steps[name][1]))]
        for episode in episodes.follow(
            steps, {"Task/Success": [(win, StatsAggregationMethod.AVERAGE) for win in wins]}
        ):
            assert episode.figures in ({}, {"success": episode.behavior == "Fox"})
            judged += bool(episode.figures)
        for name, (deciding, _) in steps.items():
            if len(deciding):
                game.set_actions(name, game.behavior_specs[name].action_spec.empty_action(len(deciding)))
        game.step()
    assert judged > 50


@pytest.mark.slow
def test_a_sense_that_the_agent_lacks_cannot_be_taken_away(tmp_path, caplog):
    config = {"default_settings": SEEKER}
    run = avrl.train(config, "basic.cfg", env_args={"audio": "off"}, results_dir=tmp_path, max_steps=1, num_areas=1)
    assert "is known to be audio, so the agent will not hear" in caplog.text
    with pytest.raises(avrl.UsageError, match="nothing to mute"):
        avrl.evaluate(run, 1, mute=True)
    assert list(avrl.evaluate(run, 1, by_ear=True).by_ear) == ["as trained", "blind", "random"]


@pytest.mark.slow
def test_a_game_that_never_ends_is_cut_short(tmp_path):
    run = avrl.train({"default_settings": SEEKER}, "multi.cfg", results_dir=tmp_path, max_steps=1, num_areas=1)
    with setup_for(run, None).open(1, 0) as world:
        assert longest_episode(world, None) == 5000
    printed = forking.avrl(tmp_path, "eval", run.path, "--episodes", 2, "--max-decisions", 30)
    assert "Cut short     2" in printed and "Decisions     30.0" in printed and "--max-decisions" in printed


@pytest.mark.slow
def test_a_loaded_policy_plays_as_well_as_in_a_test_through_either_api(trained):
    policy, games = avrl.load(trained[0] / "results/ppo"), avrl.make_vector("rooms", 16, timeout=100)
    observations, outcomes = games.reset(seed=1)[0], []
    for _ in range(500):
        observations, _, won, timed_out, _ = games.step(policy.act(observations))
        policy.reset(won | timed_out)
        outcomes += won[won | timed_out].tolist()
    tested = avrl.evaluate(trained[0] / "results/ppo", 100, env_args={"timeout": 100}).success_rate
    assert tested > 0.4 and np.mean(outcomes) == pytest.approx(tested, abs=0.15)
    assert games.single_action_space.contains(policy.act({name: rows[0] for name, rows in observations.items()}))
    env = avrl.make("rooms", 3)
    env.reset()
    env.set_actions("Seeker", policy.act(env.get_steps("Seeker")[0]))
    with pytest.raises(avrl.UsageError, match="takes observations of"):
        policy.act([np.zeros(5)])


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("draw", [figures.curves, figures.box])
def test_labels_in_any_language_reach_the_browser_as_text(draw):
    labels = ["両耳で聞く", "_$a$ <b>&", "Grüße"]
    groups = [Group("", label, "", Published(), [Member(Path(), 0, 9, {1: 0, 9: 1}, 1, {})]) for label in labels]
    drawing = ElementTree.fromstring(base64.b64decode(draw("", groups).source.partition(",")[2]))
    assert set(labels) <= set(drawing.itertext())
