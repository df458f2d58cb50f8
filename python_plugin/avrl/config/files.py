"""Finds a config, and reads its YAML."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from avrl.errors import UsageError
from avrl.files import read_text
from avrl.names import suggestion

_PACKAGE = Path(__file__).parents[1]
SHIPPED = next(path for path in (root / "trainer_configs" for root in (_PACKAGE, _PACKAGE.parents[1])) if path.is_dir())
_MAX_BYTES = 1 << 20
_MAX_VALUES, _MAX_DEPTH = 500_000, 32  # with each alias written out
_BOOLEAN = "tag:yaml.org,2002:bool"


class _Loader(yaml.SafeLoader):
    """Leaves `off` and `no` as words, since an option may be either. The checker reads them where a truth is wanted."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, re.compile("(?i)^(true|false)$") if tag == _BOOLEAN else form) for tag, form in resolvers]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_document(self, node: yaml.Node) -> Any:
        level, count = [node], 0
        for _ in range(_MAX_DEPTH):
            branches = [branch.value for branch in level if not isinstance(branch, yaml.ScalarNode)]
            if (count := count + sum(map(len, branches))) > _MAX_VALUES:
                break
            level = [part for items in branches for item in items for part in (item if type(item) is tuple else [item])]
        if level:
            raise RecursionError
        return super().construct_document(node)


def find_config(name: str | Path, folder: Path = Path()) -> Path:
    """A file, or else the shipped config or study of that name."""
    own = folder / name, folder / name / "study.yaml"
    for path in (*own, SHIPPED / name, SHIPPED / f"{name}.yaml", SHIPPED / name / "study.yaml", SHIPPED.parent / name):
        if path.is_file():
            return path
    names = sorted(path.relative_to(SHIPPED).as_posix() for path in SHIPPED.rglob("*.yaml"))
    raise UsageError(
        f"There is no config {name}. Give a file's path, or a shipped one's name. {suggestion(str(name), names)}"
    )


def read_yaml(path: Path) -> Any:
    if path.stat().st_size > _MAX_BYTES:
        raise UsageError(f"{path} is over 1 MiB, so it is no config. Give a YAML file.")
    try:
        return yaml.load(read_text(path).replace("\N{NO-BREAK SPACE}", " "), _Loader)  # as pasted from a web page
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise UsageError(
            f"{path} nests over {_MAX_DEPTH} deep, or has over {_MAX_VALUES:,} values once its aliases are written "
            "out. Look for an alias that refers to itself."
        ) from None
    except (yaml.YAMLError, ValueError) as error:
        problem = getattr(error, "problem", None) or error
        line = f", line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise UsageError(f"{path}{line}: {problem}. Correct the YAML there; it indents with spaces.") from None


def merged(base: Mapping, *changes: Mapping) -> dict:
    result = dict(base)
    for change in changes:
        for name, value in change.items():
            below = result.get(name)
            is_deep = isinstance(value, Mapping) and isinstance(below, Mapping)
            result[name] = merged(below, value) if is_deep else value  # type: ignore[arg-type]
    return result


def in_every_section(config: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """The config with these changes to each of its behaviours, and to its defaults."""
    sections = {name: merged(section or {}, changes) for name, section in (config.get("behaviors") or {}).items()}
    defaults = config.get("default_settings")
    return {
        **config,
        "behaviors": sections,
        "default_settings": None if defaults is None else merged(defaults, changes),
    }
