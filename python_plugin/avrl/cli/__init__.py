"""The commands. Only they see `sys.argv`, and only they exit."""

from avrl.cli.arguments import main

__all__ = ["main"]
