"""Tests a run once, and keeps the result in its folder for as long as the model and the game stay the same."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from avrl.envs.episodes import Episode
from avrl.envs.games.game import digest
from avrl.evaluation.evaluate import run_trials
from avrl.evaluation.scores import Score
from avrl.evaluation.setup import Setup
from avrl.evaluation.trials import TRIALS
from avrl.files import write_atomically

_FORMAT = 1
#: By layout, as text: each failed search's `target`, and its `visits`, the [x, y, decisions] of each cell.
Failures = dict[str, list[dict[str, list]]]


class Test(NamedTuple):
    score: Score
    failures: Failures


class StoredTests:
    def __init__(self, setup: Setup, episodes: int, seed: int) -> None:
        self._setup, self._episodes, self._seed = setup, episodes, seed
        run, game = setup.target, setup.game
        setting = [game.label, (game.options | game.contents() if game.behavior else None) or game.args()]
        setting += [setup.description()["parameters"]] if setup.parameters else []
        key = json.dumps([_FORMAT, digest(sorted(run.glob("*.onnx"))), setting, episodes, seed], sort_keys=True)
        self._path = run / "tests" / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"
        self._stored: dict[str, Any] = {}
        with suppress(FileNotFoundError, ValueError, TypeError, KeyError, AttributeError):  # then it is tested again
            stored = json.loads(self._path.read_bytes())
            list(map(_read, filter(None, stored.values())))
            self._stored = stored

    def has(self, trials: Sequence[str]) -> bool:
        return self._stored.keys() >= set(trials)

    def get(self, trials: Sequence[str]) -> dict[str, Test]:
        """A trial that the game cannot have is left out."""
        if missing := {name: TRIALS[name] for name in trials if name not in self._stored}:
            results = dict(run_trials(self._setup, missing, self._episodes, self._seed, optional=True))
            self._stored |= dict.fromkeys(missing) | {
                name: asdict(Score.of(played)) | {"failures": _failures(played)} for name, played in results.items()
            }
            with suppress(PermissionError):  # someone else's runs can be reported on too
                write_atomically(self._path, json.dumps(self._stored).encode())
        return {name: _read(self._stored[name]) for name in trials if self._stored[name]}


def _read(stored: dict[str, Any]) -> Test:
    return Test(Score.from_json(stored), dict(stored["failures"]))


def _failures(episodes: list[Episode]) -> Failures:
    failures: Failures = {}
    for episode in episodes:
        if episode.scene:
            layout = "\n".join(map("".join, np.where(episode.scene.walls, "#", ".")))
            failures.setdefault(layout, [])
            if not episode.figures.get("success"):
                cells, counts = np.unique(np.array(episode.path, int), axis=0, return_counts=True)
                visits = np.column_stack([cells, counts]).tolist()
                failures[layout].append({"target": episode.scene.cubes[0].round(2).tolist(), "visits": visits})
    return failures
