"""A behaviour's statistics, for the same writers as under `mlagents-learn`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from mlagents.plugins.stats_writer import register_stats_writer_plugins
from mlagents.trainers.settings import CheckpointSettings, RunOptions
from mlagents.trainers.stats import StatsPropertyType, StatsSummary, StatsWriter, TensorboardWriter
from mlagents_envs.side_channel.stats_side_channel import StatsAggregationMethod

from avrl.training.folder import Training


class Statistics:
    """Has the methods of ML-Agents' `StatsReporter`, which keeps its writers and values in globals."""

    def __init__(self, behavior: str, writers: Sequence[StatsWriter]) -> None:
        self._behavior, self._writers = behavior, writers
        self._values: dict[str, StatsSummary] = {}

    def add_property(self, kind: StatsPropertyType, value: object) -> None:
        for writer in self._writers:
            writer.add_property(self._behavior, kind, value)

    def add_stat(self, name: str, value: float, how: StatsAggregationMethod = StatsAggregationMethod.AVERAGE) -> None:
        if name not in self._values or how == StatsAggregationMethod.MOST_RECENT:
            self._values[name] = StatsSummary([], how)
        self._values[name].full_dist.append(value)
        for writer in self._writers:
            writer.on_add_stat(self._behavior, name, value, how)

    def set_stat(self, name: str, value: float) -> None:
        self.add_stat(name, value, StatsAggregationMethod.MOST_RECENT)

    def write_stats(self, step: int) -> None:
        values, self._values = self._values, {}
        for writer in self._writers:
            writer.write_stats(self._behavior, values, step)


@contextmanager
def stock_writers(training: Training) -> Iterator[list[StatsWriter]]:
    """TensorBoard's, and those of any other plugins. Watching with --inference writes nothing."""
    spec, path = training.spec, training.run.path
    # As if resuming, or TensorBoard's would delete the curves of a run that this one may yet fail to replace.
    saving = CheckpointSettings(run_id=path.name, results_dir=str(path.parent), resume=True)
    options = RunOptions(spec.defaults, spec.behaviors, environment_parameters=spec.parameters)
    options.checkpoint_settings = saving
    writers = register_stats_writer_plugins(options) if training.learns else []
    try:
        yield writers
    finally:
        for board in (writer for writer in writers if isinstance(writer, TensorboardWriter)):
            for file in board.summary_writers.values():
                file.close()
