"""The four-room search, simulated without an engine."""
