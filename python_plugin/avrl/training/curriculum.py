"""Moves each environment parameter through its lessons, by ML-Agents' criteria."""

from collections import defaultdict
from collections.abc import Mapping

from mlagents_envs.side_channel.environment_parameters_channel import EnvironmentParametersChannel

from avrl.training.folder import Training
from avrl.training.trainer import Trainer


class Curriculum:
    def __init__(self, training: Training) -> None:
        self._spec, self._status = training.spec, training.status
        self._smoothed: dict[str, float] = defaultdict(float)
        self.channel = EnvironmentParametersChannel()
        for name in self._spec.parameters:
            self._status[name].setdefault("lesson_num", 0)
        self._send()

    @property
    def lessons(self) -> dict[str, int]:
        return {name: self._status[name]["lesson_num"] for name in self._spec.parameters}

    def episodes_to_judge(self, behavior: str) -> int:
        lessons = (lesson for parameter in self._spec.parameters.values() for lesson in parameter.curriculum)
        criteria = filter(None, (lesson.completion_criteria for lesson in lessons))
        return max([1, *(each.min_lesson_length for each in criteria if each.behavior == behavior)])

    def advance(self, trainers: Mapping[str, Trainer]) -> bool:
        """True if a new lesson asks for the game to be reset."""
        met = []
        for name, number in self.lessons.items():
            lessons = self._spec.parameters[name].curriculum
            criteria = lessons[number].completion_criteria if number + 1 < len(lessons) else None
            if criteria and (trainer := trainers.get(criteria.behavior)):
                rewards = list(trainer.rewards)
                is_met, self._smoothed[name] = criteria.need_increment(trainer.progress, rewards, self._smoothed[name])
                if is_met:
                    self._status[name]["lesson_num"] += 1
                    met.append(criteria)
        if met:
            self._send()
            for trainer in trainers.values():
                trainer.rewards.clear()
        return any(criteria.require_reset for criteria in met)

    def _send(self) -> None:
        for name, sampler in self._spec.samplers(self.lessons).items():
            sampler.apply(name, self.channel)
