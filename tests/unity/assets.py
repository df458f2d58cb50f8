"""Reads Unity's text assets."""

import re
from typing import NamedTuple

import yaml
from unity.csharp import PACKAGE, PROJECT

SAMPLES = sorted((PACKAGE / "Samples~").iterdir())
HEADER = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n"
# From the .meta files of com.unity.ml-agents.
ML_AGENTS_SCRIPTS = {
    "5d1c4e0b1822b495aa52bc52839ecb30": "BehaviorParameters",
    "282f342c2ab144bf38be65d4d0c4e07d": "CameraSensorComponent",
    "3a5c9d521e5ef4759a8246a07d52221e": "DecisionRequester",
}


class Document(NamedTuple):
    class_id: int
    class_name: str
    fields: dict

    @property
    def kind(self):
        """The script of a MonoBehaviour, or else the class."""
        if self.class_name != "MonoBehaviour":
            return self.class_name
        guid = self.fields["m_Script"]["guid"]
        return ML_AGENTS_SCRIPTS.get(guid) or BY_GUID[guid].stem


def load(text):
    # Every value stays a string: a GUID or a packed array can look like a number.
    return yaml.load(text, yaml.BaseLoader)


def documents(path):
    """The objects in a scene, prefab or settings file, by fileID."""
    header, *parts = re.split(r"^--- !u!(\d+) &(\d+)\n", path.read_text(), flags=re.MULTILINE)
    class_ids, file_ids, bodies = parts[::3], parts[1::3], parts[2::3]
    assert header == HEADER and len(set(file_ids)) == len(file_ids) > 0, path
    return {
        file_id: Document(int(class_id), *load(body).popitem())
        for class_id, file_id, body in zip(class_ids, file_ids, bodies, strict=True)
    }


def references(value):
    if isinstance(value, dict) and "fileID" in value:
        yield value
    elif not isinstance(value, str):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from references(inner)


def _is_imported(relative):
    return not any(part.endswith("~") or part.startswith(".") for part in relative.parts)


FILES = [
    path
    for folder in (PACKAGE, *SAMPLES, PROJECT / "Assets")
    for path in sorted(folder.rglob("*"))
    if _is_imported(path.relative_to(folder))
]
METAS = [path for path in FILES if path.suffix == ".meta"]
BY_GUID = {load(path.read_text())["guid"]: path.with_suffix("") for path in METAS}
