"""Proximal policy optimisation, with optional curiosity and other reward signals."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from avrl.algorithms.curiosity import Curiosity, CuriositySignal
from avrl.algorithms.experience import EpisodeTotals, Segment, as_tensor, as_tensors, percept_of
from avrl.algorithms.learner import AddedSignal, Learner, Signal, require_finite, scheduled
from avrl.algorithms.rollout import Rollout
from avrl.algorithms.settings import PPOSettings
from avrl.networks.actor_critic import ActorCritic
from avrl.networks.blueprint import Blueprint

_VALUE_WEIGHT = 0.5
_CHUNK = 128  # rows of the value pass; more would leave the CPU's cache
_GAME, _SOUND = "Extrinsic", "Sound Curiosity"
Columns = dict[str, Tensor]


class PPO(Learner):
    network: ActorCritic
    settings: PPOSettings

    def __init__(
        self,
        blueprint: Blueprint,
        settings: PPOSettings,
        extrinsic: Signal,
        curiosity: CuriositySignal | None,
        seed: int,
        added: Mapping[str, AddedSignal] = {},
    ) -> None:
        super().__init__(blueprint, settings, extrinsic, seed)
        self.signals = {_GAME: extrinsic} | ({"Curiosity": curiosity} if curiosity else {})
        if self.sound_curiosity:
            self.signals[_SOUND] = Signal(extrinsic.gamma)
        self._added, self.added = added, nn.ModuleDict(added)  # the second is saved with the weights
        self.signals |= {name: each.signal for name, each in added.items()}
        self._ending = {_GAME} | {name for name, each in added.items() if each.stops_at_endings}
        #: Called with the run's progress after each update.
        self.imitate: Callable[[float], None] = lambda progress: None
        self.network = ActorCritic(blueprint, len(self.signals), settings.shared_critic)
        self.optimizer = torch.optim.Adam(self.network.parameters(), fused=True)
        self.curiosity = Curiosity(curiosity, self.network.feature_size, blueprint.actions) if curiosity else None
        if self.curiosity:
            rate = self.curiosity.signal.learning_rate
            self.optimizer.add_param_group({"params": self.curiosity.parameters(), "lr": rate})
        self._rollout = Rollout(settings.buffer_size)
        self._episode_rewards: dict[str, EpisodeTotals] = defaultdict(EpisodeTotals)
        self._values_weight: float | None = None  # the reward weight that the values were learned under

    @property
    def steps_wanted(self) -> int:
        return self.settings.buffer_size - self._rollout.steps

    def add(self, segment: Segment) -> None:
        super().add(segment)
        self._rollout.add(replace(segment, rows=segment.rows | {"sound_reward": self.sound_rewards(segment)}))

    def _learn(self, progress: float) -> None:
        settings = self.settings
        beta = self._scheduled("Beta", settings.beta_schedule, settings.beta, 1e-5, progress)
        clip = self._scheduled("Epsilon", settings.epsilon_schedule, settings.epsilon, 0.1, progress)
        columns = as_tensors(self._rollout.rows(), self.device)
        if not self.network.value_head.updates:  # an untrained policy acts alike, however its inputs are scaled
            self.network.encoder.absorb(percept_of(columns).inputs)
        features = self._add_targets(columns, progress)
        for _ in range(settings.num_epoch):
            for rows, lengths in self._batches():
                batch = {name: column.index_select(0, rows) for name, column in columns.items()}
                loss = self._loss(batch, lengths, beta, clip)
                if self.curiosity:
                    own, forward, inverse = self.curiosity.losses(features[rows], batch["action"], features[rows + 1])
                    self.record({"Losses/Curiosity Forward Loss": forward, "Losses/Curiosity Inverse Loss": inverse})
                    loss = loss + own
                self.descend(loss)
                for signal in self._added.values():
                    with torch.device(self.device):
                        self.record({name: torch.tensor(float(value)) for name, value in signal.learn(rows).items()})
        self.imitate(progress)
        self.network.encoder.absorb(percept_of(columns).inputs)
        self._rollout.clear()

    def _loss(self, batch: Columns, lengths: list[int], beta: float, clip: float) -> Tensor:
        network, percept = self.network, percept_of(batch)
        features = network.sequence_features(percept, lengths) if lengths else network.features(percept)[0]
        log_probs, entropy, values = network.judge(features, batch["allowed"], batch["action"])
        # As in ML-Agents, each action column has its own ratio, so `epsilon` suits any number of them.
        log_ratio = log_probs - batch["log_prob"]
        ratio, advantage = log_ratio.exp(), batch["advantage"]
        policy_loss = -torch.minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage).mean()
        value_loss = (values - batch["target"]).square().mean()
        drift = ratio.detach() - 1
        self.record(
            {
                "Losses/Policy Loss": policy_loss.abs(),
                "Losses/Value Loss": value_loss,
                "Policy/Entropy": entropy,
                "Policy/KL": (drift - log_ratio.detach()).mean(),
                "Policy/Clip Fraction": (drift.abs() > clip).float().mean(),
            }
        )
        return policy_loss + _VALUE_WEIGHT * value_loss - beta * entropy

    @torch.no_grad()
    def _add_targets(self, columns: Columns, progress: float) -> Tensor:
        """Adds the columns `advantage` and `target` from one pass over the buffer, and returns its features."""
        rows = _CHUNK if self.device.type == "cpu" else max(_CHUNK, self.settings.batch_size)
        chunks = zip(*(column.split(rows) for column in columns.values()), strict=True)
        features = torch.cat([self.network.features(percept_of(dict(zip(columns, c, strict=True))))[0] for c in chunks])
        gains = self.loudness_rewards(percept_of(columns)).roll(-1)
        rewards = {_GAME: columns["reward"] * self.reward_weight() + gains, _SOUND: columns["sound_reward"]}
        if self.curiosity:
            rewards["Curiosity"] = self.curiosity.rewards(features, columns["action"], features.roll(-1, 0))
        rewards |= self._added_rewards(columns) if self._added else {}
        decisions = as_tensor(self._rollout.decisions(), self.device)
        self._align_values([rewards[name][decisions] for name in self.signals])

        values, estimates = self.network.values(features), []
        for (name, signal), value in zip(self.signals.items(), values.T.cpu().numpy(), strict=True):
            reward = rewards[name].cpu().numpy()
            # Curiosity looks past an ending, or it would count a win as the loss of all that was left to discover.
            ends = name in self._ending
            estimates.append(self._rollout.advantages(reward, value, signal.gamma, self.settings.lambd, ends))
            self._record_signal(name, reward, value)
        advantages = as_tensor(np.stack(estimates, axis=1), self.device)
        weights = [[self.sound_weight(progress) if name == _SOUND else 1.0] for name in self.signals]
        returns, advantage = advantages + values, advantages @ advantages.new_tensor(weights)
        require_finite(returns.sum().item(), "A value estimate")
        self.network.value_head.follow(returns[decisions])
        spread, mean = torch.std_mean(advantage[decisions], correction=0)
        columns["advantage"] = (advantage - mean) / (spread + 1e-8)
        columns["target"] = self.network.value_head.scale(returns)
        return features

    def _added_rewards(self, columns: Columns) -> Columns:
        done = torch.zeros_like(columns["reward"])
        done[[rows.stop - 1 for segment, rows in self._rollout.spans() if segment.done]] = 1
        played = columns | {"action": torch.cat(self.network.for_game(columns["action"]), dim=1), "done": done}
        with torch.device(self.device):
            return {name: signal.rewards(played) for name, signal in self._added.items()}

    def _align_values(self, rewards: list[Tensor]) -> None:
        """Starts each value at its signal's mean return, and keeps the game's in step with `reward_weight`.

        Otherwise, where every decision has a cost, the errors of values that are catching up drown all advantages.
        """
        head, weight = self.network.value_head, self.reward_weight()
        if not head.updates:
            endings = sum(segment.ended for segment in self._rollout.segments)
            for index, (name, signal) in enumerate(self.signals.items()):
                leak = self._rollout.steps * (1 - signal.gamma) + signal.gamma * endings * (name in self._ending)
                head.mean[index] = rewards[index].sum() / max(leak, 1)
        elif self._values_weight:
            head.mean[0] *= weight / self._values_weight
            head.spread[0] *= weight / self._values_weight
        self._values_weight = weight

    def _batches(self) -> Iterator[tuple[Tensor, list[int]]]:
        """One epoch's rows, with the lengths of their runs if there is an LSTM."""
        size, length = self.settings.batch_size, self.network.blueprint.sequence_length
        if self.network.lstm is None:
            for rows in as_tensor(self._rollout.shuffled(size, self.rng), self.device):
                yield rows, []
        else:
            for runs in self._rollout.shuffled_runs(size, length, self.rng):
                yield as_tensor(np.concatenate(runs), self.device), list(map(len, runs))

    def _scheduled(self, name: str, schedule: str, start: float, end: float, progress: float) -> float:
        schedule = self.settings.learning_rate_schedule if schedule == "same" else schedule
        value = scheduled(schedule, start, end, progress)
        self.stats[f"Policy/{name}"].append(value)
        return value

    def _record_signal(self, name: str, rewards: np.ndarray, values: np.ndarray) -> None:
        self.stats[f"Policy/{name} Value Estimate"].append(float(values.mean()))
        for segment, rows in self._rollout.spans():
            total = self._episode_rewards[name].add(segment, float(rewards[rows.start : rows.stop].sum()))
            if segment.done:
                self.stats[f"Policy/{name} Reward"].append(total)
