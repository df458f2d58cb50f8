"""A sensor's name carries its layout."""

import itertools

import pytest
from avrl import UsageError
from avrl.audio.format import AudioFormat


@pytest.mark.parametrize(
    ("audio", "name"),
    [
        (AudioFormat(), "AudioSensor_2ch"),
        (AudioFormat(channels=1), "AudioSensor"),
        (AudioFormat(history=4, rate=16000), "AudioSensor_2ch_x4_16000Hz"),
    ],
)
def test_names_follow_the_contract(audio, name):
    assert audio.name == name


def test_every_format_can_be_read_back_with_or_without_a_prefix():
    for values in itertools.product((2, 100), (1, 2), (1, 12), (None, 8000)):
        audio = AudioFormat(*values)
        assert AudioFormat.from_name(audio.name, audio.size) == audio
        assert AudioFormat.from_name(f"Head_{audio.name}", audio.size) == audio


def test_stacking_multiplies_the_history():
    assert AudioFormat.from_name("StackingSensor_size3_AudioSensor_2ch_x2", 600) == AudioFormat(history=6)


@pytest.mark.parametrize("name", ["CameraSensor", "VectorSensor_size100", "AudioSensorSettings", ""])
def test_other_sensors_are_not_audio(name):
    assert AudioFormat.from_name(name, 100) is None


@pytest.mark.parametrize(
    ("name", "size"), [("AudioSensor_2ch", 99), ("AudioSensor_x0", 100), ("AudioSensor_3ch", 99), ("AudioSensor", 0)]
)
def test_an_impossible_layout_is_refused(name, size):
    with pytest.raises(UsageError):
        AudioFormat.from_name(name, size)
