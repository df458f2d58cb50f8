"""ML-Agents' `Trainer` for `av_ppo` and `av_dqn`: an adapter over ours."""

import copy
from pathlib import Path

from mlagents.torch_utils import default_device
from mlagents.trainers import trainer as stock
from mlagents.trainers.behavior_id_utils import BehaviorIdentifiers
from mlagents.trainers.settings import TrainerSettings
from mlagents.trainers.training_status import GlobalTrainingStatus
from mlagents_envs.base_env import BehaviorSpec
from mlagents_envs.timers import hierarchical_timer

from avrl.algorithms.experience import EpisodeTotals
from avrl.config.behaviors import require_plain_name, unsupported
from avrl.errors import UsageError
from avrl.mlagents.policy import AVPolicy
from avrl.training.folder import Run
from avrl.training.machine import drop_default_device
from avrl.training.recent import RecentScores
from avrl.training.trainer import Trainer


class _ScoredTrainer(Trainer):
    scores: RecentScores

    def summarise(self, step: int) -> None:
        for name, value in self.scores.summary().items() if not self.settings.self_play else ():
            self.stats.set_stat(name, value)
        super().summarise(step)


class AVTrainer(stock.Trainer):
    def __init__(
        self,
        behavior_name: str,
        reward_buff_cap: int,
        trainer_settings: TrainerSettings,
        training: bool,
        load: bool,
        seed: int,
        artifact_path: str,
    ) -> None:
        require_plain_name(behavior_name)
        if faults := unsupported(trainer_settings):
            raise UsageError("\n".join(faults))
        super().__init__(behavior_name, trainer_settings, training, load, artifact_path, reward_buff_cap)
        self._threaded = False  # a thread of its own only slows it
        self._seed, self._totals, self._has_begun = seed, EpisodeTotals(), False
        self._policy: AVPolicy | None = None
        self._next_summary_step = 0  # which self-play reads

    def create_policy(self, parsed_behavior_id: BehaviorIdentifiers, behavior_spec: BehaviorSpec) -> AVPolicy:
        """The teams of one behaviour share a policy. In self-play each has a copy, which ML-Agents gives weights."""
        if self._policy is None:
            settings, device, stats = self.trainer_settings, default_device(), self.stats_reporter
            if device.type == "cpu":
                drop_default_device()
            self._own = _ScoredTrainer(
                self.brain_name,
                settings,
                behavior_spec,
                self._seed,
                device,
                stats,
                self.reward_buffer,
                self.is_training,
            )
            self._own.open(Run(Path(self.artifact_path).parent), GlobalTrainingStatus.saved_state, self.load)
            self._policy = AVPolicy(self._own.actor, behavior_spec, settings.network_settings)
            self._own.scores, self._step = self._policy.scores, self._own.step
        if not self.trainer_settings.self_play:
            return self._policy
        return AVPolicy(copy.deepcopy(self._own.actor), behavior_spec, self.trainer_settings.network_settings)

    def add_policy(self, parsed_behavior_id: BehaviorIdentifiers, policy: AVPolicy) -> None:
        policy.actor = self._own.actor

    def get_policy(self, name_behavior_id: object) -> AVPolicy | None:
        return self._policy

    @property
    def should_still_train(self) -> bool:
        return self._own.is_learning

    def advance(self) -> None:
        assert self._policy
        if not self._has_begun:
            self.stats_reporter.set_stat("Step", self._step)  # the first statistic begins the run
            self._own.announce()
            self._has_begun = True
        arrived = [queue.get_nowait() for queue in self.trajectory_queues for _ in range(queue.qsize())]
        with hierarchical_timer("process_trajectory"):
            segments = list(map(self._policy.segment_of, arrived))
        for trajectory, segment in zip(arrived, segments, strict=True):
            reward = self._totals.add(segment, float(sum(step.reward for step in trajectory.steps)))
            if segment.done:
                self._own.count_episode(reward)
                self._policy.scores.finish(segment.agent, {"reward": reward})
        if segments:
            with hierarchical_timer("_update_policy"):
                has_updated = self._own.learn(segments)
            for queue in self.policy_queues if has_updated and self.trainer_settings.self_play else ():
                queue.put(self._policy)
            self._step = self._own.step

    def end_episode(self) -> None:
        if self._policy:
            self._policy.scores.abandon()

    def save_model(self) -> None:
        if self._has_begun:
            self._own.finish()
