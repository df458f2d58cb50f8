"""All that reaches into ML-Agents' trainer: the plugin for `mlagents-learn`, and stock trainers under `avrl train`."""
