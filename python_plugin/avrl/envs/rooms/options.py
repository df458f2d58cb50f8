"""What Rooms can be asked for. The defaults are the scenario that every figure is measured on."""

import math

import attr

from avrl.audio.mixer import MIX_RATE
from avrl.envs.options import SearchOptions, layout_option
from avrl.envs.rooms.acoustics import MODELS
from avrl.errors import UsageError
from avrl.fields import setting

DECISIONS_PER_SECOND = 10
MOST_DISTRACTORS = 8
LONGEST_EAR_DELAY = 2  # ms


def _parameter(default: float, help: str, low: float, high: float) -> float:
    return setting(default, help, within=(low, high), per_episode=True)


@attr.frozen(slots=False)
class RoomsOptions(SearchOptions):
    layout: str = layout_option("four_rooms")
    camera_size: int = setting(84, "side of the square camera, in pixels", within=(1, 1024))
    timeout: int = setting(300, "decisions before an episode is interrupted", within=(1, 10**9), per_episode=True)
    success_radius: float = _parameter(1.0, "metres from the target that count", 0, math.inf)
    volume: float = _parameter(1.0, "loudness of the target", 0, 1)
    silent_after: float = _parameter(math.inf, "seconds after which the target falls silent", 0, math.inf)
    target_speed: float = _parameter(0.0, "metres a second at which the cubes drift, bouncing off walls", 0, 4)
    distractors: int = setting(0, "look-alikes; reaching one fails", within=(0, MOST_DISTRACTORS), per_episode=True)
    distractor_sound: str = setting("silence", "what the distractors play, named like sound", is_path=True)
    distractor_volume: float = _parameter(1.0, "loudness of the distractors", 0, 1)
    acoustics: str = setting("free", "free ignores walls, walls muffle, and path goes round them", choices=MODELS)
    wall_gain: float = _parameter(0.5, "share of the amplitude that passes each wall", 0, 1)
    wall_cutoff: float = _parameter(1000.0, "Hz above which each wall muffles", 1, math.inf)
    noise: float = _parameter(0.0, "RMS of the white noise in each ear", 0, 1)
    ear_delay: float = _parameter(
        0.0, "ms by which a sound from the side reaches the far ear later", 0, LONGEST_EAR_DELAY
    )
    duel: bool = setting(False, "hide and seek between two teams, in place of the search")

    def __attrs_post_init__(self) -> None:
        if self.duel and (self.distractors or self.target_speed):
            raise UsageError("A duel has no distractors, and no cube that drifts. Leave those options out.")
        if self.rate % DECISIONS_PER_SECOND:
            raise UsageError(f"The option rate must be a multiple of {DECISIONS_PER_SECOND} Hz, such as 16000.")

    @property
    def sound_rate(self) -> int:
        return self.rate or MIX_RATE

    @property
    def decisions_per_second(self) -> float:
        return DECISIONS_PER_SECOND
