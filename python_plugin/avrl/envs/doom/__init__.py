"""The ViZDoom engine behind the low-level API: the five-room search, or any scenario's `.cfg`."""
