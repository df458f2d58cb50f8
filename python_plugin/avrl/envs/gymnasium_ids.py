"""Registers our games with Gymnasium as soon as both are imported, in either order. `import avrl` stays instant."""

import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_GAMES = {"avrl/Rooms-v0": "rooms", "avrl/Doom-v0": "doom"}
_VIEWS = "avrl.envs.gymnasium_view"


def register_games() -> None:
    if gymnasium := sys.modules.get("gymnasium"):
        _register(gymnasium)
    else:
        sys.meta_path.insert(0, _GymnasiumFinder())


def _register(gymnasium: ModuleType) -> None:
    for name, game in _GAMES.items():
        gymnasium.register(
            name, f"{_VIEWS}:SingleView", vector_entry_point=f"{_VIEWS}:make_batch", kwargs={"scenario": game}
        )


class _GymnasiumFinder:
    """Gymnasium has no plugins, and the `avrl:` of an id does nothing once avrl is imported."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != "gymnasium":
            return None
        others = [finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec")]
        spec: Any = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_register(module: ModuleType) -> None:
                execute(module)
                if module.__name__ == name:  # a loader may serve many modules
                    _register(module)

            spec.loader.exec_module = execute_and_register
        return spec
