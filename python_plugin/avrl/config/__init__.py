"""From a config to a RunSpec, the one description of a run. Nothing here imports torch."""
