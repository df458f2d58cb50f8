"""Plays a game for someone to watch, as a moment and a stretch of sound for each decision of its first agent."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import attr
import numpy as np
from mlagents_envs.base_env import ActionTuple, BaseEnv, DecisionSteps, TerminalSteps

from avrl.envs.episodes import Episode
from avrl.envs.lockstep import LockstepEnv
from avrl.envs.teams import lockstep_of
from avrl.errors import UsageError
from avrl.evaluation.dashboard import Moment
from avrl.evaluation.player import Players, random_actions
from avrl.evaluation.setup import Setup
from avrl.evaluation.trials import Trial

_PAUSE = 0.7  # seconds for which an ending is shown
#: Gives the first agent's action, or None to have the game wait.
Steering = Callable[[DecisionSteps], ActionTuple | None]
#: Is told of each step that is played: what was decided on, the actions, and the episodes that they finished.
Witness = Callable[[DecisionSteps, ActionTuple, TerminalSteps], None]


@contextmanager
def watched(setup: Setup, seed: int) -> Iterator[tuple[BaseEnv, LockstepEnv]]:
    """The game, and what it is made of if it has teams."""
    setup = attr.evolve(setup, game=setup.game.native())
    if not setup.game.behavior:
        raise UsageError("Unity sends a sensor's window, not the whole sound. Watch or record the game in Unity.")
    with setup.open(1, seed) as game:
        world = lockstep_of(game)
        assert world
        world.watch()
        yield game, world


def moments(
    game: BaseEnv,
    world: LockstepEnv,
    players: Players | None,
    trial: Trial,
    episodes: float,
    limit: float,
    steering: Steering | None = None,
    witness: Witness | None = None,
) -> Iterator[tuple[Moment, np.ndarray]]:
    """Someone who steers is shown no map. Agents that have neither them nor a model act at random."""
    (behavior, *rivals), rng, number = game.behavior_specs, np.random.default_rng(0), 0
    player = None if players is None else players[behavior]

    def actions_of(name: str) -> ActionTuple:
        deciding = game.get_steps(name)[0]
        return players[name].act(deciding) if players else random_actions(world.spec.action_spec, deciding, rng)

    is_mono = bool(player) and {audio.channels for audio in player.audio.values()} == {1}  # type: ignore[union-attr]
    silence = np.zeros((2, round(world.sound_rate / world.decisions_per_second)), np.float32)
    world.reset()
    while (number := number + 1) <= episodes:
        episode, finished = Episode(behavior, 0), TerminalSteps.empty(world.spec)
        while 0 not in finished.agent_id and episode.decisions < limit:
            episode.follow(None if steering else world.scene(0))
            episode.decisions += 1
            deciding, actions = game.get_steps(behavior)[0], actions_of(behavior)
            sound = (world.sounds or {}).get(0, silence).clip(-1, 1) * (not player or player.has_audio(0))
            sound = trial.through_ears(sound.mean(axis=0)[None].repeat(2, axis=0) if is_mono else sound, silence=0)
            view, caption = world.picture(0) * (not trial.blind), f"Episode {number}, decision {episode.decisions}"
            moment = Moment(view, episode.scene, episode.path, np.sqrt(np.square(sound).mean(axis=1)), caption)
            yield moment, sound
            while steering and not (steered := steering(deciding)):
                yield moment, sound
            if steering and steered:
                actions.continuous[:1], actions.discrete[:1] = steered.continuous, steered.discrete
            game.set_actions(behavior, actions)
            for name in rivals:
                game.set_actions(name, actions_of(name))
            game.step()
            finished = game.get_steps(behavior)[1]
            for name, each in (players or {}).items():
                each.finish(game.get_steps(name)[1])
            if witness:
                witness(deciding, actions, finished)
        caption = f"Episode {number}: {_ending(world, finished)} after {episode.decisions} decisions"
        last = moment._replace(levels=moment.levels * 0, caption=caption)
        yield from [(last, silence)] * max(round(_PAUSE * world.decisions_per_second), 1)
        if not len(finished):
            return


def _ending(world: LockstepEnv, finished: TerminalSteps) -> str:
    if not len(finished):
        return "cut short"
    success = world.figures.get(0, {}).get("success")
    if success or finished.interrupted[0]:
        return "succeeded" if success else "timed out"
    return f"ended with {finished.reward[0]:+.3g}" if success is None else "failed"
