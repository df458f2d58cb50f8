"""What reaches a learner, through ML-Agents' bookkeeping and through ours."""

from collections import defaultdict

import avrl
import cattr
import numpy as np
import pytest
import torch
from avrl import UsageError
from avrl.algorithms.experience import Segment
from avrl.trainers.policy import AVPolicy
from avrl.trainers.recorder import LockstepRecorder
from avrl.trainers.trainer import AVTrainer
from avrl.trainers.translation import make_learner
from mlagents.plugins.trainer_type import register_trainer_plugins
from mlagents.trainers.action_info import ActionInfo
from mlagents.trainers.agent_processor import AgentManager
from mlagents.trainers.settings import TrainerSettings
from mlagents.trainers.stats import StatsReporter


def settings_of(trainer_type="av_ppo", **given):
    register_trainer_plugins()
    return cattr.structure({"trainer_type": trainer_type} | given, TrainerSettings)


def collect(lockstep, **own):
    """Each agent's segments."""
    torch.manual_seed(0)
    env = avrl.make("rooms", 5, camera_size=24, timeout=11, min_distance=1, max_distance=2)
    env.byte_frames = lockstep
    settings = settings_of(hyperparameters=own | {"precision": "fp32"}, network_settings={"memory": {"memory_size": 4}})
    policy = AVPolicy(make_learner(settings, env.spec, 0).network, 0, env.spec, settings.network_settings)
    policy.steps_wanted = 1000
    manager = AgentManager(policy, "Seeker", StatsReporter("test"), 4, threaded=False)
    manager = LockstepRecorder(manager) if lockstep else manager
    env.reset()
    action = ActionInfo.empty()
    for _ in range(60):
        manager.add_experiences(*env.get_steps("Seeker"), 0, action)
        action = policy.get_action(env.get_steps("Seeker")[0])
        env.set_actions("Seeker", action.env_action)
        env.step()
    segments = defaultdict(list)
    while not manager.trajectory_queue.empty():
        item = manager.trajectory_queue.get_nowait()
        segment = item if isinstance(item, Segment) else policy.segment_of(item)
        segments[int(str(segment.agent)[-1])].append(segment)
    return segments


def episodes(segments):
    """Finished episodes as (ended, rows), each joined from its segments."""
    joined = []
    for part in segments:
        assert part.starts == (not joined)
        joined.append(part)
        if part.done:
            rows = {name: np.concatenate([piece.rows[name][:-1] for piece in joined]) for name in part.rows}
            yield part.ended, rows | {f"last {name}": part.rows[name][-1] for name in ("input_0", "input_1", "state")}
            joined = []


def test_the_batched_recorder_gives_what_ml_agents_own_does():
    ours, stock = collect(lockstep=True, remember_action=True), collect(lockstep=False, remember_action=True)
    endings = []
    for agent in range(5):
        for (ended, rows), (expected_end, expected) in zip(episodes(ours[agent]), episodes(stock[agent]), strict=False):
            assert ended == expected_end == rows["reward"][-1]
            assert rows["input_1"].dtype == expected["input_1"].dtype == np.uint8
            for name, column in rows.items():
                np.testing.assert_allclose(column, expected[name], atol=1e-5, err_msg=name)
            endings.append(ended)
        for part, following in zip(ours[agent], ours[agent][1:], strict=False):
            for name in () if part.done else ("input_0", "input_1", "state"):
                np.testing.assert_allclose(part.rows[name][-1], following.rows[name][0], atol=1e-5)
    assert len(endings) >= 20 and 0 < sum(endings) < len(endings)


def test_audio_is_present_as_often_as_the_setting_says():
    segments = collect(lockstep=True, audio_probability=0.25, audio_encoder="raw")
    audio = np.concatenate([part.rows["input_0"][:-1] for parts in segments.values() for part in parts])
    assert (audio != 0.5).any(axis=1).mean() == pytest.approx(0.25, abs=0.07)


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"self_play": {}}, "self_play"),
        ({"behavioral_cloning": {"demo_path": "x"}}, "behavioral_cloning"),
        ({"reward_signals": {"gail": {"demo_path": "x"}, "rnd": {}}}, "gail.*\n.*rnd"),
        ({"reward_signals": {"curiosity": {"network_settings": {"vis_encode_type": "resnet"}}}}, "vis_encode_type"),
        ({"trainer_type": "av_dqn", "network_settings": {"memory": {}}}, "memory"),
        ({"trainer_type": "av_dqn", "reward_signals": {"curiosity": {}}}, "curiosity"),
        ({"hyperparameters": {"loudness_reward": 1, "senses": "vision"}}, "loudness_reward"),
        ({"hyperparameters": {"audio_encoder": "ears"}}, "audio_encoder .* one of: levels"),
        ({"hyperparameters": {"audio_probability": 50}}, "audio_probability is 0 to 1"),
        ({"hyperparameters": {"camera_grid": [4]}}, "camera_grid"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(given, named):
    with pytest.raises(UsageError, match=named):
        AVTrainer("Seeker", 1, settings_of(**given), True, False, 0, "unused")
