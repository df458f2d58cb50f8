"""ML-Agents' `Trainer` for `av_ppo` and `av_dqn`: hands experience to a learner, and reports and saves on schedule."""

import threading
import time
from pathlib import Path
from statistics import fmean

import torch
from mlagents.torch_utils import default_device
from mlagents.trainers.behavior_id_utils import BehaviorIdentifiers
from mlagents.trainers.policy.checkpoint_manager import ModelCheckpoint, ModelCheckpointManager
from mlagents.trainers.settings import TrainerSettings
from mlagents.trainers.trainer.rl_trainer import RLTrainer
from mlagents.trainers.trajectory import Trajectory
from mlagents_envs.base_env import BehaviorSpec
from mlagents_envs.side_channel.stats_side_channel import StatsAggregationMethod
from mlagents_envs.timers import hierarchical_timer

from avrl.algorithms.experience import EpisodeTotals, Segment
from avrl.algorithms.learner import Learner, require_finite
from avrl.errors import UsageError
from avrl.trainers.checkpoints import CheckpointSaver
from avrl.trainers.machine import threads_for, use_threads
from avrl.trainers.policy import AVPolicy
from avrl.trainers.preflight import require_export
from avrl.trainers.run_files import RECENT_REWARD, save_status
from avrl.trainers.translation import make_learner, unsupported

_RECENT = 100  # episodes
_LEAST_HANDOVER = 256  # decisions; fewer would spend the time on cutting segments


class AVTrainer(RLTrainer):
    learner: Learner
    model_saver: CheckpointSaver
    create_model_saver = staticmethod(CheckpointSaver)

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
        if faults := unsupported(trainer_settings):
            raise UsageError("\n".join(faults))
        super().__init__(behavior_name, trainer_settings, training, load, artifact_path, reward_buff_cap)
        self.seed = seed
        self.policy: AVPolicy | None = None
        self._episode_rewards, self._episode_lengths = EpisodeTotals(), EpisodeTotals()
        self._busy = threading.RLock()  # a threaded trainer may be in an update when the run is saved

    def create_policy(self, parsed_behavior_id: BehaviorIdentifiers, behavior_spec: BehaviorSpec) -> AVPolicy:
        """The teams of one behaviour share a policy."""
        if self.policy is None:
            with torch.device("cpu"):
                self.learner = make_learner(self.trainer_settings, behavior_spec, self.seed)
            if self.is_training:
                require_export(self.learner.network)
            self.learner.to(default_device())
            if default_device().type == "cpu" and torch.get_default_device().type != "cpu":
                torch.set_default_device(None)  # ML-Agents sets CUDA as it is imported, and never takes that back
            self.model_saver.register(self.learner)
            self._step = self.model_saver.initialize_or_load(training=self.is_training)
            self.policy = AVPolicy(
                self.learner.network, self.seed, behavior_spec, self.trainer_settings.network_settings
            )
            own = self.trainer_settings.hyperparameters
            use_threads(own.threads or threads_for(self.learner.network, own.batch_size))
            self._prepare_to_collect()
        return self.policy

    def add_policy(self, parsed_behavior_id: BehaviorIdentifiers, policy: AVPolicy) -> None:
        self.policies[parsed_behavior_id.behavior_id] = policy

    def advance(self) -> None:
        try:
            self._take_experience_and_learn()
        except Exception as error:
            if not self.threaded or self.policy is None:
                raise
            self.policy.failure = error  # a thread that died here would leave the game waiting on a full queue

    def save_model(self) -> None:
        if self.policy is not None and self.learner.is_finite():  # on a GPU, a NaN may have reached the weights
            with self._busy:
                checkpoint = self._checkpoint()
            checkpoint.file_path = f"{self.artifact_path}.onnx"
            ModelCheckpointManager.track_final_checkpoint(self.brain_name, checkpoint)

    def _take_experience_and_learn(self) -> None:
        arrived = [queue.get_nowait() for queue in self.trajectory_queues for _ in range(queue.qsize())]
        if not arrived:
            if self.threaded:
                time.sleep(0.001)
            return
        with self._busy:
            with hierarchical_timer("process_trajectory"):
                for experience in arrived:
                    self._process_trajectory(experience)
            if self.should_still_train and self._is_ready_update():
                with hierarchical_timer("_update_policy"):
                    self._update_policy()
            self._prepare_to_collect()

    def _process_trajectory(self, trajectory: Trajectory | Segment) -> None:
        assert self.policy is not None
        if isinstance(trajectory, Segment):
            segment, reward = trajectory, float(trajectory.rewards.sum())
            length = self._episode_lengths.add(segment, len(segment))
            if segment.done:
                self.stats_reporter.add_stat("Environment/Episode Length", length - 1)  # as ML-Agents counts
        else:
            segment, reward = self.policy.segment_of(trajectory), float(sum(step.reward for step in trajectory.steps))
        require_finite(reward, "A reward")
        self._maybe_write_summary(self._step + len(segment))
        self._maybe_save_model(self._step + len(segment))
        self._increment_step(len(segment), next(iter(self.policies)))
        total = self._episode_rewards.add(segment, reward)
        if segment.done:
            self.stats_reporter.add_stat("Environment/Cumulative Reward", total, StatsAggregationMethod.HISTOGRAM)
            self.cumulative_returns_since_policy_update.append(total)
            self.reward_buffer.appendleft(total)
            del self.cumulative_returns_since_policy_update[:-_RECENT]
        if self.should_still_train:
            self.learner.add(segment)

    def _is_ready_update(self) -> bool:
        return self.learner.steps_wanted <= 0

    def _update_policy(self) -> bool:
        self.learner.update(self._progress)
        for name, values in self.learner.stats.items():
            for value in values:
                self.stats_reporter.add_stat(name, value)
        self.learner.stats.clear()
        return True

    def _prepare_to_collect(self) -> None:
        assert self.policy is not None
        self.learner.set_progress(self._progress, self.is_training)
        self.policy.steps_wanted = max(self.learner.steps_wanted, _LEAST_HANDOVER)

    @property
    def _progress(self) -> float:
        return self._step / max(self.get_max_steps, 1)

    def _checkpoint(self) -> ModelCheckpoint:
        # A second entry for one step would have its files deleted along with the first's.
        listed = ModelCheckpointManager.get_checkpoints(self.brain_name)
        listed[:] = [checkpoint for checkpoint in listed if checkpoint["steps"] != self._step]
        checkpoint = super()._checkpoint()
        save_status(Path(self.artifact_path).parent)
        return checkpoint

    def _write_summary(self, step: int) -> None:
        if recent := self.cumulative_returns_since_policy_update:
            self.stats_reporter.set_stat(RECENT_REWARD, fmean(recent))
        super()._write_summary(step)

    def _maybe_save_model(self, step_after_process: int) -> None:
        if self.is_training:
            super()._maybe_save_model(step_after_process)

    def create_optimizer(self) -> torch.optim.Optimizer:
        return self.learner.optimizer
