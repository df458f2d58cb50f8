"""Run folders, checkpoints, and the loop that `avrl train` runs."""
