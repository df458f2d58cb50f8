"""Proximal policy optimisation, with optional curiosity and other reward signals."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from avrl.algorithms.curiosity import Curiosity, CuriositySignal
from avrl.algorithms.experience import (
    Columns,
    EpisodeTotals,
    Segment,
    as_tensor,
    as_tensors,
    percept_columns,
    percept_of,
)
from avrl.algorithms.gradients import LOSS
from avrl.algorithms.learner import AddedSignal, Learner, Signal, require_finite, scheduled
from avrl.algorithms.rollout import Rollout
from avrl.algorithms.settings import PPOSettings
from avrl.networks.actor_critic import ActorCritic
from avrl.networks.blueprint import Blueprint

_VALUE_WEIGHT = 0.5
_ROUND = 256  # rows
_JUDGED = ("allowed", "action", "log_prob", "advantage", "target")
_COEFFICIENTS = ("beta", "clip", "value_weights")
_GAME = "Extrinsic"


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
        if self.novelty:
            self.signals[self.novelty.name] = Signal(extrinsic.gamma)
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
        self._rollout.add(replace(segment, rows=segment.rows | {"novelty": self.novelty_rewards(segment)}))

    def _learn(self, progress: float) -> None:
        settings, device = self.settings, self.device
        beta = self._scheduled("Beta", settings.beta_schedule, settings.beta, 1e-5, progress)
        clip = self._scheduled("Epsilon", settings.epsilon_schedule, settings.epsilon, 0.1, progress)
        columns = as_tensors(self._rollout.rows(), device)
        if is_first := not self.network.value_head.updates:
            self.network.encoder.absorb(percept_of(columns).inputs)  # an untrained policy acts alike at any scale
        self._add_features(columns, is_first)
        self._add_targets(columns, progress)
        shared = columns | {"beta": torch.tensor(beta, device=device), "clip": torch.tensor(clip, device=device)}
        for _ in range(settings.num_epoch):
            for batch, parts in self._batches():
                self.descend(shared, batch, parts)
                for signal in self._added.values():
                    with torch.device(self.device):
                        figures = signal.learn(batch["rows"])
                        self.record({name: torch.tensor(float(value)) for name, value in figures.items()})
        self.imitate(progress)
        self.network.encoder.absorb(percept_of(columns).inputs)
        self._rollout.clear()

    def _gather(self, shared: Columns, own: Columns) -> Columns:
        rows, names = own["rows"], (*_JUDGED, "features") if self.curiosity else _JUDGED
        batch = own | {name: shared[name].index_select(0, rows) for name in names}
        if self.curiosity:
            batch["next_features"] = shared["features"].index_select(0, rows + 1)
        return batch | percept_columns(self.percept_at(shared, rows)) | {name: shared[name] for name in _COEFFICIENTS}

    def _loss(self, batch: Columns) -> Columns:
        network, percept, beta, clip = self.network, percept_of(batch), batch["beta"], batch["clip"]
        if network.lstm:
            lengths = batch["run"].unique_consecutive(return_counts=True)[1].tolist()
            features = network.sequence_features(percept, lengths)
        else:
            features = network.features(percept)[0]
        log_probs, entropy, values = network.judge(features, batch["allowed"], batch["action"])
        # As in ML-Agents, each action column has its own ratio, so `epsilon` suits any number of them.
        log_ratio = log_probs - batch["log_prob"]
        ratio, advantage = log_ratio.exp(), batch["advantage"]
        policy_loss = -torch.minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage).mean()
        value_loss = ((values - batch["target"]).square() * batch["value_weights"]).mean()
        drift = ratio.detach() - 1
        loss = policy_loss + _VALUE_WEIGHT * value_loss - beta * entropy
        stats = {
            "Losses/Policy Loss": policy_loss.detach().abs(),
            "Losses/Value Loss": value_loss,
            "Policy/Entropy": entropy,
            "Policy/KL": (drift - log_ratio.detach()).mean(),
            "Policy/Clip Fraction": (drift.abs() > clip).float().mean(),
        }
        if self.curiosity:
            before, after = batch["features"], batch["next_features"]
            its_loss, forward, inverse = self.curiosity.losses(before, batch["action"], after)
            loss = loss + its_loss
            stats |= {"Losses/Curiosity Forward Loss": forward, "Losses/Curiosity Inverse Loss": inverse}
        return stats | {LOSS: loss}

    def _add_features(self, columns: Columns, is_stale: bool) -> None:
        """Those that the agents acted on are kept. But a segment's first row may predate the last update."""
        count, has_them = len(columns["reward"]), "features" in columns and not is_stale
        ends = [row for _, span in self._rollout.spans() for row in (span.start, span.stop)]
        rows = as_tensor(np.array(ends if has_them else range(count)), self.device)
        found = self.evaluate(lambda percept: self.network.features(percept)[0], columns, rows)
        columns["features"] = columns["features"].index_copy_(0, rows, found) if has_them else found

    @torch.no_grad()
    def _add_targets(self, columns: Columns, progress: float) -> None:
        """Adds the columns `advantage` and `target`, and each signal's `value_weights`."""
        count = len(columns["reward"])
        # Code is compiled and kept for each new size of batch.
        features, actions = (
            functional.pad(columns[name], (0, 0, 0, -count % _ROUND)) for name in ("features", "action")
        )
        gains = self.loudness_rewards(percept_of(columns)).roll(-1)
        rewards, weights = {_GAME: columns["reward"] * self.reward_weight() + gains}, dict.fromkeys(self.signals, 1.0)
        if self.novelty:
            rewards[self.novelty.name], weights[self.novelty.name] = columns["novelty"], self.novelty_weight(progress)
        if self.curiosity:
            rewards["Curiosity"] = self.curiosity.rewards(features, actions, features.roll(-1, 0))[:count]
        rewards |= self._added_rewards(columns) if self._added else {}
        decisions = as_tensor(self._rollout.decisions(), self.device)
        self._align_values([rewards[name][decisions] for name in self.signals])

        values, estimates = self.network.values(features)[:count], []
        for (name, signal), value in zip(self.signals.items(), values.T.cpu().numpy(), strict=True):
            reward = rewards[name].cpu().numpy()
            # Curiosity looks past an ending, or it would count a win as the loss of all that was left to discover.
            ends = name in self._ending
            estimates.append(self._rollout.advantages(reward, value, signal.gamma, self.settings.lambd, ends))
            self._record_signal(name, reward, value)
        advantages = as_tensor(np.stack(estimates, axis=1), self.device)
        shares = advantages.new_tensor([*weights.values()])
        columns["value_weights"] = shares if self.novelty and self.novelty.value_fades else torch.ones_like(shares)
        returns, advantage = advantages + values, advantages @ shares[:, None]
        require_finite(returns.sum().item(), "A value estimate")
        self.network.value_head.follow(returns[decisions])
        spread, mean = torch.std_mean(advantage[decisions], correction=0)
        columns["advantage"] = (advantage - mean) / (spread + 1e-8)
        columns["target"] = self.network.value_head.scale(returns)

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

    def _batches(self) -> Iterator[tuple[Columns, list[slice]]]:
        """One epoch's, each with the parts that threads take. With an LSTM, the rows come in runs."""
        size, length = self.settings.batch_size, self.network.blueprint.sequence_length
        if self.network.lstm is None:
            for rows in as_tensor(self._rollout.shuffled(size, self.rng), self.device):
                yield {"rows": rows}, self.crew.split(len(rows), learns=True)
            return
        for runs in self._rollout.shuffled_runs(size, length, self.rng):
            numbers = np.repeat(np.arange(len(runs)), list(map(len, runs)))
            cuts = sorted(
                {int(numbers.searchsorted(numbers[part.start])) for part in self.crew.split(len(numbers), True)}
            )
            batch = {"rows": as_tensor(np.concatenate(runs), self.device), "run": torch.from_numpy(numbers)}
            yield batch, list(map(slice, cuts, [*cuts[1:], len(numbers)]))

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
