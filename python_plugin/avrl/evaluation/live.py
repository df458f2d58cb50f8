"""`avrl play`: watch a model, or steer, as the game goes on."""

import math
from collections import deque
from contextlib import ExitStack
from pathlib import Path

from avrl.errors import UsageError
from avrl.evaluation.demo import Demonstration
from avrl.evaluation.keyboard import Keyboard
from avrl.evaluation.moments import moments, watched
from avrl.evaluation.player import Players
from avrl.evaluation.playing import longest_episode, seed_for_tests
from avrl.evaluation.setup import Setup
from avrl.evaluation.trials import Trial
from avrl.evaluation.window import open_window


def play_live(
    setup: Setup,
    trial: Trial,
    episodes: int | None,
    seed: int,
    has_model: bool,
    steers: bool,
    demo: Path | None,
    shown: bool,
) -> None:
    """The model of someone who `steers` is their opponent, and keeps its senses."""
    if demo and (demo.suffix != ".demo" or demo.exists()):
        raise UsageError(f"Cannot write {demo}. Give a new name that ends in .demo.")
    if not shown and (steers or not (demo and episodes)):
        raise UsageError("--no-window saves a model's play. Give a run, --demo FILE and --episodes N.")
    with watched(setup, seed := seed_for_tests(seed)) as (game, world), ExitStack() as held:
        players = Players(setup, game, seed, Trial() if steers else trial) if has_model else None
        if players is not None:
            players.require_senses()
        demonstration = Demonstration(world) if demo else None
        if demo and demonstration:
            held.callback(demonstration.save, demo)
        if not shown:
            deque(
                moments(game, world, players, trial, episodes or 0, longest_episode(world, None), None, demonstration),
                0,
            )
            return
        window = held.enter_context(open_window(world.sound_rate))
        if keyboard := Keyboard(world, window.held) if steers else None:
            print(keyboard, flush=True)
        for moment, sound in moments(
            game, world, players, trial, episodes or math.inf, math.inf, keyboard, demonstration
        ):
            window.show(moment, sound)
            if not window.is_open:
                return
