"""avrl gives game agents ears. Start with `avrl.make` or the `avrl` command."""

from avrl.envs.gymnasium_ids import register_games
from avrl.envs.registry import make, make_vector
from avrl.errors import UsageError

__all__ = ["UsageError", "make", "make_vector"]

register_games()
