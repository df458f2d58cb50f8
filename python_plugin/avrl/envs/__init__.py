"""Environments behind ML-Agents' low-level API. Nothing here imports torch, so players start fast."""
