"""Reads a user's `.cfg`, finds the files that it names, and refuses what the engine would ignore or hang on."""

from pathlib import Path
from typing import Any

import vizdoom

from avrl.envs.doom.archives import Lumps, has_player_start, maps_in
from avrl.errors import UsageError
from avrl.files import read_text

INSTALLED = Path(vizdoom.root_path).resolve()

_FILE_FLAGS = ("-file", "-deh", "-bex", "+exec", "+viz_bots_path")
_MULTIPLAYER_FLAGS = {"-deathmatch", "-altdeath", "+deathmatch", "-join"}
_ARCHIVES = (".wad", ".pk3", ".zip")  # -file also takes single lumps, of any kind
_UNNAMED = "?"


class Config:
    def __init__(self, path: Path) -> None:
        self.path, self.text = path, read_text(path, errors="replace")
        #: Configured, but never started.
        self.game = game = vizdoom.DoomGame()
        game.set_doom_map(_UNNAMED)
        if not game.set_config(self.text):
            raise UsageError(f"ViZDoom cannot read every line of {path}. Correct those that it names above.")
        if not game.get_available_buttons():
            raise UsageError(f"{path} gives the agent nothing to press. List its buttons under available_buttons.")
        self._base = self._find(name) if (name := game.get_doom_game_path()) else self._default_base()
        self._scenario = self._find(name) if (name := game.get_doom_scenario_path()) else None
        self._ini = _look_up(name, path.parent) if (name := game.get_doom_config_path()) else None
        self._words: list[str] = []
        self._file_flags: list[tuple[str, Path]] = []
        flag = ""
        for word in game.get_game_args().split():
            if word.startswith(("-", "+")):
                flag = word.lower()
            if flag not in _FILE_FLAGS:
                self._words.append(word)
            elif word.lower() != flag:
                self._file_flags.append((flag, self._find(word)))

    @property
    def files(self) -> list[Path]:
        """Those that the engine loads."""
        return list(filter(None, [self._base, self._scenario, self._ini, *(file for _, file in self._file_flags)]))

    def for_engines(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        """The changes and the files of `Settings` that make this config work in any folder."""
        changes: dict[str, Any] = {
            "doom_game_path": str(self._base),
            "doom_scenario_path": str(self._scenario or ""),
            "doom_config_path": str(self._ini or ""),
            "game_args": " ".join([*self._words, "@files"]),
        }
        if self.game.is_notifications_buffer_enabled():
            changes["render_messages"] = True  # no sensor takes text, but the camera can see it
        # ViZDoom splits arguments at every space. In a file of arguments, the engine heeds quotes.
        return changes, {"files": " ".join(f'{flag} "{file.as_posix()}"' for flag, file in self._file_flags).encode()}

    def checked_maps(self, names: list[str]) -> list[str]:
        """These maps. With none, the config's own; and if it names none, MAP01 or else the first."""
        if not names and self.game.get_doom_map() not in (_UNNAMED, ""):
            names = [self.game.get_doom_map()]
        if (found := self._maps()) is None:
            return names or ["MAP01"]
        source, maps = found
        names = names or ["MAP01" if "MAP01" in maps else min(maps, default="MAP01")]
        for name in names:
            if name.upper() not in maps:
                raise UsageError(f"There is no map {name} in {source}. Its maps are: {', '.join(maps) or 'none'}.")
            if not has_player_start(maps[name.upper()]) and _MULTIPLAYER_FLAGS.isdisjoint(map(str.lower, self._words)):
                raise UsageError(
                    f"{name} in {source} has no start for a single player, as in a deathmatch between several. "
                    f"To play it alone, add the line `game_args += -deathmatch` to a copy of {self.path}."
                )
        return names

    def _maps(self) -> tuple[str, dict[str, Lumps]] | None:
        """The maps that the config adds to the base game, or else the base game's, after the names of their files."""
        added = [file for _, file in self._file_flags if file.suffix.lower() in _ARCHIVES or file.is_dir()]
        listed = {file: maps_in(file) for file in filter(None, [self._base, self._scenario, *added])}
        if None in listed.values():
            return None
        sources = [file for file, maps in listed.items() if maps and file != self._base] or [self._base]
        maps = {name: lumps for file in sources for name, lumps in (listed[file] or {}).items()}
        return " or ".join(map(str, sources)), maps

    def _find(self, name: str) -> Path:
        if found := _look_up(name, self.path.parent, Path.cwd(), INSTALLED, Path(vizdoom.scenarios_path)):
            return found
        raise UsageError(
            f"{self.path} needs {name}, which is neither beside it nor in the working folder. "
            "Put it there, or correct its path in the .cfg."
        )

    def _default_base(self) -> Path:
        return _look_up("doom2.wad", self.path.parent, INSTALLED) or self._find(str(INSTALLED / "freedoom2.wad"))


def _look_up(name: str, *folders: Path) -> Path | None:
    """Windows' slashes and another letter case will do: Doom II is sold as DOOM2.WAD."""
    for path in (folder / name.replace("\\", "/") for folder in folders):
        if path.exists():
            return path.resolve()
        for sibling in sorted(path.parent.glob("*")):
            if sibling.name.lower() == path.name.lower():
                return sibling.resolve()
    return None
