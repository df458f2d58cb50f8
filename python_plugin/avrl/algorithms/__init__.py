"""Learning rules and the experience they learn from. Nothing here imports mlagents."""
