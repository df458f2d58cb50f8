"""Torch modules, all exportable to Unity. Nothing here imports mlagents."""
