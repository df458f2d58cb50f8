import math
import re
import struct

import pytest
from avrl.audio.format import AudioFormat
from avrl.envs.rooms import camera
from avrl.envs.rooms.env import RoomsEnv, RoomsOptions
from mlagents_envs.base_env import ActionSpec
from unity.assets import BY_GUID, FILES, METAS, ML_AGENTS_SCRIPTS, documents, load, references
from unity.csharp import PACKAGE, PROJECT
from UnityPy.helpers.Tpk import get_typetree_node
from UnityPy.helpers.UnityVersion import UnityVersion

SETTINGS = PROJECT / "ProjectSettings"
SCENES = PROJECT / "Assets/FourRooms/Scenes"
YAML_ASSETS = [path for path in FILES if path.suffix in (".unity", ".prefab")]
YAML_ASSETS += [SETTINGS / "AudioManager.asset", SETTINGS / "EditorBuildSettings.asset"]
MAIN_FILE_IDS = {".cs": "11500000", ".txt": "4900000"}
UNLIT_COLOUR_SHADER = ("0000000000000000f000000000000000", "10755")
# UnityPy's schemas describe players, which store a tag by number.
EDITOR_ONLY_FIELDS = {"serializedVersion", "m_TagString"}

each_asset = pytest.mark.parametrize("path", YAML_ASSETS, ids=lambda path: path.name)


def by_kind(path):
    return {document.kind: document.fields for document in documents(path).values()}


def schema(class_id):
    version = load((SETTINGS / "ProjectVersion.txt").read_text())["m_EditorVersion"]
    return get_typetree_node(class_id, UnityVersion.from_str(version))


def field_paths(fields):
    for name, value in fields.items():
        yield name
        if isinstance(value, dict) and "fileID" not in value:
            yield from (f"{name}.{inner}" for inner in field_paths(value))


def test_every_file_has_a_meta_with_a_guid_of_its_own():
    assert sorted(BY_GUID.values()) == sorted(set(FILES) - set(METAS))
    assert all(re.fullmatch("[0-9a-f]{32}", guid) for guid in BY_GUID)
    assert all(("folderAsset" in load(meta.read_text())) == meta.with_suffix("").is_dir() for meta in METAS)


def test_the_build_settings_list_both_scenes():
    listed = by_kind(SETTINGS / "EditorBuildSettings.asset")["EditorBuildSettings"]["m_Scenes"]
    assert [PROJECT / scene["path"] for scene in listed] == sorted(SCENES.glob("*.unity"))
    assert all(BY_GUID[scene["guid"]] == PROJECT / scene["path"] for scene in listed)


@each_asset
def test_every_reference_resolves(path):
    objects = documents(path)
    for reference in references([document.fields for document in objects.values()]):
        guid, file_id = reference.get("guid"), reference["fileID"]
        if guid is None:
            assert file_id == "0" or file_id in objects
        elif guid in ML_AGENTS_SCRIPTS:
            assert file_id == MAIN_FILE_IDS[".cs"]
        elif (guid, file_id) != UNLIT_COLOUR_SHADER:
            target = BY_GUID[guid]
            assert file_id in (documents(target) if target.suffix == ".prefab" else [MAIN_FILE_IDS[target.suffix]])
    listed = {
        entry["component"]["fileID"]: file_id
        for file_id, document in objects.items()
        for entry in document.fields.get("m_Component", [])
    }
    assert listed == {
        key: d.fields["m_GameObject"]["fileID"] for key, d in objects.items() if "m_GameObject" in d.fields
    }


@each_asset
def test_built_in_fields_exist(path):
    for document in documents(path).values():
        known = schema(document.class_id)
        assert (document.class_name, int(document.fields.get("serializedVersion", 1))) == (
            known.m_Type,
            known.m_Version,
        )
        if document.class_name != "MonoBehaviour":
            assert document.fields.keys() <= {child.m_Name for child in known.m_Children} | EDITOR_ONLY_FIELDS


def test_script_fields_exist(engine):
    scripts = [d for path in YAML_ASSETS for d in documents(path).values() if d.class_name == "MonoBehaviour"]
    common = {child.m_Name for child in schema(scripts[0].class_id).m_Children}
    for script, known in zip(scripts, engine("SerializedFields", [script.kind for script in scripts]), strict=True):
        assert set(field_paths(script.fields)) - common <= set(known), script.kind


def test_the_inspector_draws_every_serialized_field(engine):
    drawn = re.findall(r'"(m_\w+)"', (PACKAGE / "Editor/AudioSensorComponentEditor.cs").read_text())
    assert set(drawn) == set(engine("SerializedFields", ["AudioSensorComponent"])[0])


@pytest.mark.parametrize(("scene", "source"), [("Paper", "Listener"), ("Fast", "Simulated")])
def test_a_scene_offers_the_trainer_what_rooms_does(scene, source):
    builder = by_kind(SCENES / f"{scene}.unity")["FourRoomsScene"]
    assert f"{source} = {builder['m_SensorSource']}," in (PACKAGE / "Runtime/AudioSensorOptions.cs").read_text()
    assert BY_GUID[builder["m_Layout"]["guid"]].name == "four_rooms.txt"
    prefab = BY_GUID[builder["m_Seeker"]["guid"]]
    assert documents(prefab)[builder["m_Seeker"]["fileID"]].kind == "SeekerAgent"

    seeker = by_kind(prefab)
    behavior, ears, eye = seeker["BehaviorParameters"], seeker["AudioSensorComponent"], seeker["CameraSensorComponent"]
    brain = behavior["m_BrainParameters"]
    assert {kind for kind in seeker if "Sensor" in kind} == {"AudioSensorComponent", "CameraSensorComponent"}
    assert (brain["VectorObservationSize"], ears["m_Window"], eye["m_ObservationStacks"]) == ("0", "0", "1")
    assert eye["m_Compression"] == "1", "ML-Agents scrambles an uncompressed colour image in training"
    audio = AudioFormat(int(ears["m_Samples"]), int(ears["m_Channels"]), int(ears["m_History"]))
    image = (1 if eye["m_Grayscale"] == "1" else 3, int(eye["m_Height"]), int(eye["m_Width"]))
    branches = tuple(size for (size,) in struct.iter_unpack("<i", bytes.fromhex(brain["m_ActionSpec"]["BranchSizes"])))

    rooms = RoomsEnv(RoomsOptions(), 1, 0, []).behavior_specs[behavior["m_BehaviorName"]]
    sensors = sorted([(ears.get("m_NamePrefix", "") + audio.name, (audio.size,)), (eye["m_SensorName"], image)])
    assert sensors == [(spec.name, spec.shape) for spec in rooms.observation_specs]
    assert ActionSpec(int(brain["m_ActionSpec"]["m_NumContinuousActions"]), branches) == rooms.action_spec
    assert math.radians(float(seeker["Camera"]["field of view"])) == camera.FIELD_OF_VIEW
