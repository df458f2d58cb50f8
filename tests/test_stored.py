"""What earlier releases stored opens whole. `stored/0.2.0` was written by that release, and is never made again."""

import csv
import json
import shutil
from pathlib import Path

import avrl
import numpy as np
import pytest
import torch
from avrl.studies.job import Job
from avrl.training import checkpoints
from avrl.training.folder import Run
from avrl.training.learners import make_learner
from training import forking

STORED = Path(__file__).parent / "stored/0.2.0"
#: With the decisions that each was trained for.
RUNS = {"grid": 20_480, "cnn": 3072, "dqn": 3072}


@pytest.fixture
def results(tmp_path):
    return shutil.copytree(STORED, tmp_path / "results")


def records(path):
    return list(csv.DictReader(path.open(encoding="utf-8-sig")))


@pytest.mark.parametrize("name", RUNS)
@torch.no_grad()
def test_a_restored_network_gives_the_outputs_that_it_gave(name):
    """For six decisions of three agents: PPO's log probabilities and values, or DQN's scores."""
    spec, recorded = Run(STORED / name).spec(), np.load(STORED / "outputs.npz")
    settings = spec.settings_for("Seeker")
    learner = make_learner(settings, spec.game.open(1, 0).spec, 0)
    assert checkpoints.resume(learner, settings, STORED / name / "Seeker/checkpoint.pt") == RUNS[name]
    network, allowed = learner.network, torch.ones(3, 4)
    memory, exported = torch.zeros(3, network.memory_size), avrl.load(STORED / name, deterministic=True)
    for audio, camera, expected in zip(recorded["audio"], recorded["camera"], recorded[name], strict=True):
        percept, kept = network.perceive([torch.from_numpy(audio), torch.from_numpy(camera)], memory)
        features, lstm = network.features(percept)
        memory = network.next_memory(percept, kept, network.choose(features, allowed, True).actions, lstm)
        if name == "dqn":
            outputs = network.scores(features)
        else:
            log_probs = [network.judge(features, allowed, torch.full((3, 1), float(i)))[0] for i in range(4)]
            outputs = torch.cat([*log_probs, network.values(features)], dim=1)
        np.testing.assert_allclose(outputs, expected, atol=1e-4)
        if name != "grid":  # whose model remembers the action that it samples
            assert exported.act([audio, camera]).discrete[:, 0].tolist() == expected[:, :4].argmax(axis=1).tolist()


@pytest.mark.parametrize("name", RUNS)
def test_a_stored_run_is_tested_in_its_own_game(name):
    result = avrl.evaluate(STORED / name, 100 if name == "grid" else 4)
    assert result.game == "rooms --camera-size 24 --timeout 40" and 0 < result.mean_decisions <= 40
    if name == "grid":  # its last 100 episodes of training, in that lesson, scored 46%
        assert result.lessons == {"max_distance": "far"} and result.success_rate == pytest.approx(0.46, abs=0.15)


@pytest.mark.parametrize("name", RUNS)
def test_a_stored_run_resumes(results, name):
    before = checkpoints.read_checkpoint(results / name / "Seeker/checkpoint.pt")
    run = avrl.train(run_id=name, results_dir=results, resume=True, max_steps=RUNS[name] + 2400)
    after = checkpoints.read_checkpoint(results / name / "Seeker/checkpoint.pt")
    assert after["step"] == RUNS[name] + 2400 and run.lessons() == Run(STORED / name).lessons()
    assert after["optimizer"]["state"][1]["step"] > before["optimizer"]["state"][1]["step"]
    assert [path.name for path in run.path.glob("Seeker/*.onnx")] == [f"Seeker-{after['step']}.onnx"]


def test_stored_runs_and_studies_are_reported(results):
    forking.avrl(results, "report", "grid", "cnn", "dqn", "--episodes", 2, "--output", "runs.html")
    assert {row["condition"]: int(row["steps"]) for row in records(results / "runs.csv")} == RUNS
    assert len(records(results / "runs-curves.csv")) == 4 + 3 + 3
    forking.avrl(results, "report", "study")
    now, then = ([row | {"steps": 0} for row in records(root / "study/report.csv")] for root in (results, STORED))
    assert now == then


@pytest.mark.slow
def test_a_stored_study_is_kept_and_goes_on(results):
    command = "reproduce", "study.yaml", "--results-dir", "study"
    study = results / "study.yaml"  # the default config of that release is search.yaml now
    study.write_text(study.read_text().replace("    steps:", "    config: search.yaml\n    steps:"))
    job = results / "study/hearing/seed-1/job.json"
    assert json.loads(job.read_text())["format"] == 1 and Job.load(job.parent).spec.num_areas == 32
    assert "1 of 3 runs are left" in forking.avrl(results, *command, "--seeds", 1, 2, 3)
    (job.parent / "done").unlink()
    assert "1 of 2 runs are left" in forking.avrl(results, *command)
    model = "study/hearing/seed-1/Seeker.onnx"
    assert (results / model).read_bytes() == (STORED / model).read_bytes() and (job.parent / "done").exists()
