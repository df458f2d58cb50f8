"""Compares the Doom adapter's decisions/s with the bare engine's, and two engines with one.

    ./run python benchmarks/doom_adapter.py

Both play the five-room search with engine audio and random actions. The bare engine is ViZDoom's usual loop of
`make_action` and `get_state`; the adapter also scales the frame, windows the sound, judges and restarts episodes.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import avrl
import numpy as np
from avrl.envs.doom import openal, wad
from avrl.envs.doom.engine import Settings, new_game
from avrl.envs.lockstep import BEHAVIOR

Play = Callable[[], int]  # plays one step and returns its number of decisions


@contextmanager
def adapter(engines: int, workers: int = 0) -> Iterator[Play]:
    with closing(avrl.make("doom", engines, workers=workers)) as env:
        env.byte_frames = True
        env.reset()
        actions = [env.spec.action_spec.random_action(engines) for _ in range(997)]

        def play() -> int:
            actions.append(actions.pop(0))
            env.set_actions(BEHAVIOR, actions[0])
            env.step()
            env.get_steps(BEHAVIOR)
            return engines

        yield play


@contextmanager
def bare_engine(settings: Settings, tuned: bool) -> Iterator[Play]:
    """`tuned` gives it the adapter's OpenAL settings too. It runs in the current folder."""
    os.environ.update(openal.variables(Path.cwd()))
    if not tuned:
        del os.environ["ALSOFT_CONF"]
    for name, data in settings.files.items():
        Path(name).write_bytes(data)
    with closing(new_game(settings)) as game:
        game.init()
        game.send_game_command(wad.placing_commands((-1024, 640), (0, 576)))
        actions = np.eye(4)[np.random.randint(4, size=997)].tolist()

        def play() -> int:
            actions.append(actions.pop(0))
            game.make_action(actions[0], settings.frame_skip)
            game.get_state()
            return 1

        yield play


def decisions_per_second(play: Play, seconds: float) -> float:
    decisions, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        decisions += play()
    return decisions / elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=1.0, help="length of one measurement")
    parser.add_argument("--rounds", type=int, default=5, help="measurements of each; the median is shown")
    args = parser.parse_args()
    np.random.seed(0)
    with closing(avrl.make("doom", 1)) as env:
        settings = env.settings
    cases = {
        "bare engine": bare_engine(settings, tuned=False),
        "bare engine, our OpenAL settings": bare_engine(settings, tuned=True),
        "adapter, 1 engine": adapter(1),
        "adapter, 2 engines": adapter(2),
        "adapter, 16 engines in 1 worker": adapter(16, workers=1),
        "adapter, 16 engines": adapter(16),
    }
    with ExitStack() as stack:
        home = Path.cwd()
        os.chdir(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.callback(os.chdir, home)
        players = {name: stack.enter_context(case) for name, case in cases.items()}
        # In turns, so that a change in the machine's load falls on all alike.
        rounds = [[decisions_per_second(play, args.seconds) for play in players.values()] for _ in range(args.rounds)]
    rates = dict(zip(cases, map(statistics.median, zip(*rounds, strict=True)), strict=True))
    bare, tuned, one, two, *_ = rates.values()
    print(f"{'':34}{'decisions/s':>12}{'of bare':>9}{'of tuned':>10}")
    for name, rate in rates.items():
        print(f"{name:34}{rate:12,.0f}{rate / bare:9.0%}{rate / tuned:10.0%}")
    print(f"2 engines are {two / one:.2f} times as fast as 1.")


if __name__ == "__main__":
    main()
