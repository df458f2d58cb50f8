"""The glue between ML-Agents and our algorithms."""
