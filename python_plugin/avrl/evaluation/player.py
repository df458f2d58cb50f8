"""Plays one behaviour with its model, in a test that may take a sense away."""

import numpy as np
from mlagents_envs.base_env import ActionSpec, ActionTuple, BaseEnv, BehaviorSpec, DecisionSteps, TerminalSteps

from avrl.audio.format import AudioFormat, draw_hearing, drop_audio
from avrl.audio.marks import is_marked, marked
from avrl.envs.episodes import behavior_of
from avrl.errors import UsageError
from avrl.evaluation.model import Model
from avrl.evaluation.setup import Setup
from avrl.evaluation.trials import Trial
from avrl.networks.model_card import ModelCard


class NoSuchSenseError(UsageError):
    pass


def random_actions(actions: ActionSpec, steps: DecisionSteps, rng: np.random.Generator) -> ActionTuple:
    """Each allowed action is as likely."""
    masks = steps.action_mask or [np.zeros((len(steps), size), bool) for size in actions.discrete_branches]
    picks = np.array([(rng.random(mask.shape) - mask).argmax(axis=1) for mask in masks]).reshape(-1, len(steps))
    return ActionTuple(rng.uniform(-1, 1, (len(steps), actions.continuous_size)), picks.T)


class Player:
    def __init__(self, model: Model, spec: BehaviorSpec, seed: int, trial: Trial, keeps_memory: bool) -> None:
        """If it `keeps_memory`, it does so as ML-Agents does in a game: from one episode into the next."""
        self._model, self._spec, self._trial, self._keeps_memory = model, spec, trial, keeps_memory
        self._rng = np.random.default_rng(seed)
        self._memories: dict[int, np.ndarray] = {}
        self._check_fit()
        sensors = spec.observation_specs
        named = [i for i, s in enumerate(sensors) if len(s.shape) == 1 and AudioFormat.from_name(s.name, s.shape[0])]
        self._card = model.card or ModelCard([sensor.name for sensor in sensors], named, 1.0, 0.0)
        names = self._card.audio_names or [sensors[index].name for index in self._card.audio_inputs]
        #: By sensor.
        self.audio = {
            index: AudioFormat.from_name(name, sensors[index].shape[0]) or AudioFormat(sensors[index].shape[0], 1)
            for index, name in zip(self._card.audio_inputs, names, strict=True)
        }
        self.cameras = [index for index, sensor in enumerate(sensors) if len(sensor.shape) == 3]
        self._hearing = np.ones(0, bool)

    def act(self, steps: DecisionSteps) -> ActionTuple:
        actions = self._spec.action_spec
        if self._trial.at_random:
            return random_actions(actions, steps, self._rng)
        chosen = self._decide(steps.agent_id.tolist(), steps.obs, steps.action_mask)
        if self._card.test_epsilon:
            explores = self._rng.random(len(steps)) < self._card.test_epsilon
            chosen.discrete[explores] = random_actions(actions, steps, self._rng).discrete[explores]
        return chosen

    def finish(self, steps: TerminalSteps) -> None:
        for agent in (agents := steps.agent_id.tolist()):
            self._memories.pop(agent, None)
        if agents and self._keeps_memory and self._model.blank_memory.size and not self._trial.at_random:
            self._decide(agents, steps.obs, None)  # ML-Agents runs a finished agent once more, and keeps the result

    def has_audio(self, row: int) -> bool:
        """Whether `audio_probability` let this row of the last decisions hear."""
        return bool(self._hearing[row])

    def _decide(self, agents: list[int], observations: list[np.ndarray], masks: list[np.ndarray] | None) -> ActionTuple:
        self._hearing = draw_hearing(len(agents), self._card.audio_probability, self._rng)
        memory = np.array([self._memories.get(agent, self._model.blank_memory) for agent in agents])
        chosen, memory = self._model.decide([self._perceived(*pair) for pair in enumerate(observations)], masks, memory)
        self._memories.update(zip(agents, memory, strict=True))
        return chosen

    def _perceived(self, index: int, observation: np.ndarray) -> np.ndarray:
        if not (audio := self.audio.get(index)):
            return np.zeros_like(observation) if self._trial.blind and index in self.cameras else observation
        heard = self._trial.heard(drop_audio(observation, self._hearing), audio)
        if heard is not observation:  # a muted agent still starts each episode afresh
            starting = is_marked(observation, audio.samples)
            heard[starting] = marked(heard[starting], audio.samples)
        return heard

    def _check_fit(self) -> None:
        model, sensors, actions = self._model, self._spec.observation_specs, self._spec.action_spec
        wanted = model.shapes, model.actions.continuous_size, model.actions.discrete_branches
        given = [tuple(sensor.shape) for sensor in sensors], actions.continuous_size, tuple(actions.discrete_branches)
        if wanted != given:
            form = "observations of {}, {} continuous actions and branches of {}"
            raise UsageError(
                f"{model.path} has {form.format(*wanted)}, but this game has {form.format(*given)}. "
                "Use the run's own --env and --env-args."
            )
        for index in model.card.audio_inputs if model.card else ():
            (size,), trained, found = sensors[index].shape, model.card.sensors[index], sensors[index].name  # type: ignore[union-attr]
            if AudioFormat.from_name(trained, size) != AudioFormat.from_name(found, size):
                raise UsageError(f"{model.path} hears {trained}, but this game has {found}. Use the run's own options.")


class Players(dict[str, Player]):
    """Loads each behaviour's model when it first appears, which in Unity may be well into the game."""

    def __init__(self, setup: Setup, world: BaseEnv, seed: int, trial: Trial) -> None:
        self._setup, self._world, self._seed, self._trial = setup, world, seed, trial

    def __missing__(self, behavior: str) -> Player:
        model, spec = (
            Model(self._setup.model_of(behavior_of(behavior)), self._seed),
            self._world.behavior_specs[behavior],
        )
        self[behavior] = Player(model, spec, self._seed, self._trial, self._setup.game.native().is_played_in_unity)
        return self[behavior]

    def require_senses(self) -> None:
        """A test that takes away a sense which no agent has would give the usual score under a false name."""
        players, trial = [self[behavior] for behavior in self._world.behavior_specs], self._trial
        ears = {audio.channels for player in players for audio in player.audio.values()}
        if trial.ears != "both" and not ears:
            raise NoSuchSenseError(
                "No sensor of this agent is known to be audio, so there is nothing to mute. "
                "Train it with the sensor named under audio_sensors."
            )
        if trial.needs_stereo and ears != {2}:
            raise NoSuchSenseError(
                f"--ears {trial.ears} needs a game whose audio is stereo. Use --mute, or leave it out."
            )
        if trial.blind and not any(player.cameras for player in players):
            raise NoSuchSenseError("This agent has no camera, so there is nothing to black out. Leave out --blind.")
