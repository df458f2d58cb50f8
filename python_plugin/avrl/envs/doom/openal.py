"""Leads the engine to OpenAL, which mixes its sound."""

import os
import sys
from pathlib import Path

MISSING = (
    "Doom is silent without OpenAL. Install it with `conda install -c conda-forge openal-soft`, "
    "`sudo apt install libopenal1` or `brew install openal-soft`."
)

_LIBRARIES = {"LD_LIBRARY_PATH": "libopenal.so.1", "DYLD_LIBRARY_PATH": "libopenal.1.dylib"}
# Dither would make one seed sound different each time. With the limiter, it takes most of the mixer's time.
_SETTINGS = "dither = false\noutput-limiter = false\n"


def variables(folder: Path) -> dict[str, str]:
    """Writes OpenAL's settings into `folder`, and returns the environment variables that an engine needs."""
    settings = folder / "openal.conf"
    settings.write_text(_SETTINGS)
    found = {"ALSOFT_CONF": str(settings)}
    for variable, name in _LIBRARIES.items():
        library = Path(sys.prefix, "lib", name)
        if library.exists():
            found[variable] = os.pathsep.join(filter(None, [str(library.parent), os.environ.get(variable)]))
    return found
