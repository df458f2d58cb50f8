"""Cuts the experience of agents in lockstep into segments, a whole batch at a time.

ML-Agents' own bookkeeping, which works agent by agent, would take longer than acting and learning together.
"""

from typing import NamedTuple

import numpy as np
from mlagents.trainers.action_info import ActionInfo
from mlagents.trainers.agent_processor import AgentManager
from mlagents.trainers.behavior_id_utils import get_global_agent_id
from mlagents_envs.base_env import DecisionSteps, TerminalSteps

from avrl.algorithms.experience import Rows, Segment
from avrl.trainers.policy import AVPolicy, Decisions


class _Step(NamedTuple):
    decisions: Decisions
    rewards: np.ndarray
    finished: TerminalSteps


class LockstepRecorder(AgentManager):
    """Takes a stock manager's place, and its queues. Agent ids are row numbers, as in a `LockstepEnv`."""

    policy: AVPolicy

    def __init__(self, stock: AgentManager) -> None:
        super().__init__(stock.policy, stock._behavior_id, stock._stats_reporter, stock._max_trajectory_length)
        self.trajectory_queue, self.policy_queue = stock.trajectory_queue, stock.policy_queue
        self._steps: list[_Step] = []

    def add_experiences(
        self, decision_steps: DecisionSteps, terminal_steps: TerminalSteps, worker_id: int, previous_action: ActionInfo
    ) -> None:
        if not previous_action.outputs:
            return
        done = terminal_steps.agent_id
        rewards = decision_steps.reward.copy()
        rewards[done] = terminal_steps.reward
        self._steps.append(_Step(previous_action.outputs["decisions"], rewards, terminal_steps))
        self.policy.remove_memories([get_global_agent_id(worker_id, agent) for agent in done.tolist()])
        recorded = len(self._steps)
        if recorded >= self._max_trajectory_length or recorded * len(rewards) >= self.policy.steps_wanted:
            self._publish(decision_steps)

    def end_episode(self) -> None:
        self._steps = []
        self.policy.forget_episodes()

    def _publish(self, following: DecisionSteps) -> None:
        steps, self._steps = self._steps, []
        columns = {name: [step.decisions.rows[name] for step in steps] for name in steps[0].decisions.rows}
        columns["reward"] = [step.rewards for step in steps]
        played = {name: np.stack(column, axis=1) for name, column in columns.items()}  # [agents, steps, ...]

        # A cut is an agent, the step that its segment stops before, and whether it is done and ended.
        cuts = [
            (agent, stop, True, not interrupted)
            for stop, step in enumerate(steps, 1)
            for agent, interrupted in zip(step.finished.agent_id.tolist(), step.finished.interrupted, strict=True)
        ]
        going = np.setdiff1d(following.agent_id, steps[-1].finished.agent_id)
        cuts += [(agent, len(steps), False, False) for agent in going.tolist()]
        observations = [
            np.concatenate([*(step.finished.obs[index] for step in steps if len(step.finished)), seen[going]])
            for index, seen in enumerate(following.obs)
        ]
        closing = self.policy.glimpse(
            observations, np.array([steps[stop - 1].decisions.memory[agent] for agent, stop, *_ in cuts])
        )

        starts = [0] * len(following)
        for cut, (agent, stop, done, ended) in enumerate(cuts):
            start, starts[agent] = starts[agent], stop
            rows: Rows = {}
            for name, column in played.items():
                last = closing[name][cut : cut + 1] if name in closing else column[agent, stop - 1 : stop]
                rows[name] = np.concatenate([column[agent, start:stop], last])
            self.trajectory_queue.put(Segment(agent, rows, steps[start].decisions.starts[agent], done, ended))
