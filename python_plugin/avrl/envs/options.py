"""Environment options: each is defined once, and set from Python, the command line or environment parameters."""

import argparse
import dataclasses
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from avrl.audio.format import AudioFormat
from avrl.errors import UsageError
from avrl.names import suggestion

_BUILT_IN = re.compile(r"(generated|tone)(:\d+)?|silence|four_rooms|five_rooms")
OptionsType = TypeVar("OptionsType", bound="Options")


def option(
    default: Any,
    help: str,
    *,
    within: tuple[float, float] | None = None,
    choices: Sequence[Any] | None = None,
    per_episode: bool = False,
    is_path: bool = False,
) -> Any:
    """Declares an option, of its default's type. One that is `per_episode` is an environment parameter too."""
    metadata = {"help": help, "within": within, "choices": choices, "per_episode": per_episode, "is_path": is_path}
    return dataclasses.field(default=default, metadata=metadata)


def layout_option(default: str) -> str:
    return option(default, "a shipped layout's name, a text file of # and ., a folder, or generated:SEED", is_path=True)


@dataclass(frozen=True)
class Options:
    """What every shipped environment can be asked for."""

    samples: int = option(100, "audio samples of one decision, both ears together", within=(1, 1 << 16))
    channels: int = option(2, "1 for mono, 2 for stereo", choices=(1, 2))
    history: int = option(1, "decisions of audio in one observation", within=(1, 256))
    rate: int = option(0, "Hz of a Latest window of consecutive samples; 0 gives a Span window", within=(0, 192_000))

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            object.__setattr__(self, field.name, _checked(field, getattr(self, field.name)))

    @property
    def sound_rate(self) -> int:
        """Hz at which the game mixes."""
        raise NotImplementedError

    @property
    def decisions_per_second(self) -> float:
        raise NotImplementedError

    @property
    def audio_format(self) -> AudioFormat:
        return AudioFormat(self.samples, self.channels, self.history, self.rate or None)

    @classmethod
    def parameter_names(cls) -> list[str]:
        return [field.name for field in dataclasses.fields(cls) if field.metadata["per_episode"]]

    @classmethod
    def from_mapping(cls: type[OptionsType], values: Mapping[str, Any]) -> OptionsType:
        names = [field.name for field in dataclasses.fields(cls)]
        if unknown := [name for name in values if name not in names]:
            raise UsageError("\n".join(f"There is no option {name}. {suggestion(name, names)}" for name in unknown))
        return cls(**values)

    @classmethod
    def add_flags(cls, parser: argparse.ArgumentParser) -> None:
        """Adds `--some-option VALUE` for each option. Flags that are not given stay out of the result."""
        for field in dataclasses.fields(cls):
            parser.add_argument(
                _flag(field.name),
                default=argparse.SUPPRESS,
                help=f"{field.metadata['help']} (default: {field.default})".replace("%", "%%"),
            )

    @classmethod
    def parse_flags(cls, flags: Sequence[str]) -> dict[str, Any]:
        """The options that `--env-args` names."""
        parser = _RaisingParser(prog="--env-args", add_help=False, allow_abbrev=False)
        cls.add_flags(parser)
        given, others = parser.parse_known_args(flags)
        if others:
            known = [_flag(field.name) for field in dataclasses.fields(cls)]
            parser.error(f"there is no option {others[0]}. {suggestion(others[0], known)}")
        fields = {field.name: field for field in dataclasses.fields(cls)}
        return {name: _checked(fields[name], text) for name, text in vars(given).items()}

    @classmethod
    def files_among(cls, values: Mapping[str, Any], folder: Path) -> dict[str, Path]:
        """The options that name a user's file or folder, each with its absolute path. Others start from `folder`."""
        names = [field.name for field in dataclasses.fields(cls) if field.metadata["is_path"] and field.name in values]
        return {
            name: (folder / values[name]).absolute() for name in names if not _BUILT_IN.fullmatch(str(values[name]))
        }

    def with_parameters(self: OptionsType, values: Mapping[str, float]) -> OptionsType:
        """These options as one episode sees them. ML-Agents sends every parameter as a float."""
        changes: dict[str, Any] = {
            name: round(v) if isinstance(getattr(self, name), int) else v for name, v in values.items()
        }
        return dataclasses.replace(self, **changes) if changes else self


@dataclass(frozen=True)
class SearchOptions(Options):
    """What the searches for a target share."""

    sound: str = option("tone", "what the target plays: a file, a folder, tone:HZ or generated:SEED", is_path=True)
    min_distance: float = option(5.0, "least cells from start to target", within=(0, math.inf), per_episode=True)
    max_distance: float = option(math.inf, "most cells from start to target", within=(0, math.inf), per_episode=True)


def as_flags(values: Mapping[str, Any]) -> list[str]:
    return [word for name, value in values.items() for word in (_flag(name), str(value))]


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


class _RaisingParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"--env-args: {message}")


def _checked(field: dataclasses.Field, given: Any) -> Any:
    kind: Any = type(field.default)
    try:
        value = kind(float(given) if kind is int else given)
        if kind is int and value != float(given):
            raise ValueError
    except (TypeError, ValueError, OverflowError):
        wanted = "a whole number" if kind is int else "a number"
        raise UsageError(f"The option {field.name} takes {wanted}, not {given!r}.") from None
    within, choices = field.metadata["within"], field.metadata["choices"]
    if within and not within[0] <= value <= within[1]:
        raise UsageError(f"The option {field.name} lies between {within[0]} and {within[1]}; it cannot be {value}.")
    if choices and value not in choices:
        raise UsageError(f"The option {field.name} is one of {', '.join(map(str, choices))}; it cannot be {value}.")
    return value
