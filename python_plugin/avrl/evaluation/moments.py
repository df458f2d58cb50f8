"""Plays a game for someone to watch, as a moment and a stretch of sound for each decision of its first agent."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import attr
import numpy as np
from mlagents_envs.base_env import ActionTuple, DecisionSteps, TerminalSteps

from avrl.envs.episodes import Episode
from avrl.envs.lockstep import LockstepEnv
from avrl.envs.teams import lockstep_of
from avrl.errors import UsageError
from avrl.evaluation.dashboard import Moment
from avrl.evaluation.player import Player, random_actions
from avrl.evaluation.setup import Setup
from avrl.evaluation.trials import Trial

_PAUSE = 0.7  # seconds for which an ending is shown
#: Gives the first agent's action, or None to have the game wait.
Steering = Callable[[DecisionSteps], ActionTuple | None]
#: Is told of each step that is played: what was decided on, the actions, and the episodes that they finished.
Witness = Callable[[DecisionSteps, ActionTuple, TerminalSteps], None]


@contextmanager
def watched(setup: Setup, seed: int) -> Iterator[LockstepEnv]:
    setup = attr.evolve(setup, game=setup.game.native())
    if not setup.game.behavior:
        raise UsageError("Unity sends a sensor's window, not the whole sound. Watch or record the game in Unity.")
    with setup.open(1, seed) as game:
        world = lockstep_of(game)
        assert world
        world.watch()
        yield world


def moments(
    world: LockstepEnv,
    player: Player | None,
    trial: Trial,
    episodes: float,
    limit: float,
    steering: Steering | None = None,
    witness: Witness | None = None,
) -> Iterator[tuple[Moment, np.ndarray]]:
    """Someone who steers is shown no map. Agents that have neither them nor a model act at random."""
    behavior, rng, number = world.behavior, np.random.default_rng(0), 0
    is_mono = bool(player) and {audio.channels for audio in player.audio.values()} == {1}  # type: ignore[union-attr]
    silence = np.zeros((2, round(world.sound_rate / world.decisions_per_second)), np.float32)
    world.reset()
    while (number := number + 1) <= episodes:
        episode, finished = Episode(behavior, 0), TerminalSteps.empty(world.spec)
        while 0 not in finished.agent_id and episode.decisions < limit:
            episode.follow(None if steering else world.scene(0))
            episode.decisions += 1
            deciding = world.get_steps(behavior)[0]
            actions = player.act(deciding) if player else random_actions(world.spec.action_spec, deciding, rng)
            sound = (world.sounds or {}).get(0, silence).clip(-1, 1) * (not player or player.has_audio(0))
            sound = trial.through_ears(sound.mean(axis=0)[None].repeat(2, axis=0) if is_mono else sound, silence=0)
            view, caption = world.picture(0) * (not trial.blind), f"Episode {number}, decision {episode.decisions}"
            moment = Moment(view, episode.scene, episode.path, np.sqrt(np.square(sound).mean(axis=1)), caption)
            yield moment, sound
            while steering and not (steered := steering(deciding)):
                yield moment, sound
            if steering and steered:
                actions.continuous[:1], actions.discrete[:1] = steered.continuous, steered.discrete
            world.set_actions(behavior, actions)
            world.step()
            finished = world.get_steps(behavior)[1]
            if player:
                player.finish(finished)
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
