"""Notices a config whose behaviour names are not the game's."""

import difflib
from collections.abc import Collection

from mlagents.trainers.settings import TrainerSettings
from mlagents.trainers.stats import StatsPropertyType, StatsWriter
from mlagents_envs.logging_util import get_logger

from avrl.envs.lockstep import BEHAVIOR
from avrl.errors import UsageError

_log = get_logger(__name__)


def mismatch(configured: Collection[str], played: Collection[str]) -> str:
    return (
        f"The config's behaviors are {', '.join(configured) or 'none'}, but the game has {', '.join(played)}. "
        "Name the section as the game does, or choose another game with --env."
    )


class Behaviors(TrainerSettings.DefaultTrainerDict):
    def __missing__(self, name: str) -> TrainerSettings:
        if TrainerSettings.default_override is None:
            raise UsageError(mismatch(list(self), [name]))
        return super().__missing__(name)


class UnusedSections(StatsWriter):
    """With `default_settings`, ML-Agents would pass over a misspelt section without a word.

    A writer hears of each behaviour as its trainer is made, so by the first statistic it knows the game's.
    """

    def __init__(self, configured: Collection[str]) -> None:
        self._configured, self._played = list(configured), list[str]()
        self._judged = False

    def add_property(self, category: str, property_type: StatsPropertyType, value: object) -> None:
        if property_type == StatsPropertyType.HYPERPARAMETERS:
            self._played.append(category)

    def on_add_stat(self, *args: object, **kwargs: object) -> None:
        if self._judged:
            return
        self._judged = True
        unused = [name.lower() for name in self._configured if name not in self._played]
        defaulted = [name.lower() for name in self._played if name not in self._configured]
        if any(difflib.get_close_matches(name, unused, cutoff=0.8) for name in defaulted):
            raise UsageError(mismatch(self._configured, self._played))
        # The shipped configs keep a section for our own games beside the defaults for any other.
        if defaulted and unused not in ([], [BEHAVIOR.lower()]):
            _log.warning(f"Using default_settings. {mismatch(self._configured, self._played)}")

    def write_stats(self, *args: object) -> None:
        pass
