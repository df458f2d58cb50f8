"""Tests a run once, and keeps the result in its folder for as long as the model and the game stay the same."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from avrl.experiments.evaluate import evaluate
from avrl.experiments.games import Game
from avrl.experiments.playing import Episode
from avrl.experiments.scores import summarize
from avrl.experiments.trials import TRIALS
from avrl.files import files_in, write_atomically

_FORMAT = 1


def stored_tests(run: Path, game: Game, names: Sequence[str], episodes: int, seed: int) -> dict[str, dict[str, Any]]:
    """By trial: `avrl eval`'s figures, and `failures`. A trial that the game cannot have is left out."""
    files = game.files()
    contents = {name: _digest(files_in(path)) for name, path in files.items()}
    setting = Path(game.env).name, game.options() | contents or game.args
    key = json.dumps([_FORMAT, _digest(sorted(run.glob("*.onnx"))), setting, episodes, seed], sort_keys=True)
    path = run / "tests" / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"
    tests = json.loads(path.read_text()) if path.is_file() else {}
    if missing := {name: TRIALS[name] for name in names if name not in tests}:
        tests |= dict.fromkeys(missing)
        for name, played in evaluate(run, game, missing, episodes, seed, optional=True):
            tests[name] = summarize(played) | {"failures": _failures(played)}
        with suppress(PermissionError):  # someone else's runs can be reported on too
            write_atomically(path, json.dumps(tests).encode())
    return {name: tests[name] for name in names if tests[name]}


def _digest(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _failures(episodes: list[Episode]) -> dict[str, list[dict[str, list]]]:
    """By layout, as text: each failed search's target, and the [x, y, decisions] that it spent in each cell."""
    failures: dict[str, list[dict[str, list]]] = {}
    for episode in episodes:
        if episode.scene:
            layout = "\n".join(map("".join, np.where(episode.scene.walls, "#", ".")))
            failures.setdefault(layout, [])
            if not episode.figures["success"]:
                cells, counts = np.unique(np.array(episode.path, int), axis=0, return_counts=True)
                visits = np.column_stack([cells, counts]).tolist()
                failures[layout].append({"target": episode.scene.cubes[0].round(2).tolist(), "visits": visits})
    return failures
