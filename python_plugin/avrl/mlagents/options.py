"""A run as ML-Agents' controller takes it."""

from collections.abc import Callable

from mlagents.trainers.ghost.controller import GhostController
from mlagents.trainers.settings import TrainerSettings
from mlagents.trainers.stats import StatsWriter

from avrl.config.behaviors import compare_names
from avrl.training.folder import Training


class Behaviors(TrainerSettings.DefaultTrainerDict):
    """Fills as the game's behaviours appear."""

    def __init__(self, find: Callable[[str], TrainerSettings]) -> None:
        super().__init__()
        self._find = find
        #: Says which team learns, for all the behaviours in self-play.
        self.teams = GhostController()

    def __missing__(self, name: str) -> TrainerSettings:
        self[name] = self._find(name)
        self[name].teams = self.teams
        return self[name]

    def __reduce__(self) -> tuple:
        """For the processes that talk to the games."""
        return dict, ()


class Beginning(StatsWriter):
    """Begins the run at its first statistic, by when the game runs and its trainers are made."""

    def __init__(self, training: Training, played: Behaviors) -> None:
        self._training, self._played, self._has_seen = training, played, False

    def on_add_stat(self, *args: object, **kwargs: object) -> None:
        if not self._has_seen:
            self._has_seen = True
            compare_names(self._training.spec.behaviors, self._played)
            self._training.begin()

    def write_stats(self, *args: object) -> None:
        pass
