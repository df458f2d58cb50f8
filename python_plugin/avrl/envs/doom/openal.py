"""Leads the engine to OpenAL, which mixes its sound. On Windows, ViZDoom brings its own."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

MISSING = (
    "Doom is silent without OpenAL. Install it with `conda install -c conda-forge openal-soft`, "
    "`sudo apt install libopenal1` or `brew install openal-soft`."
)

# Homebrew links its copy nowhere. The last two are the fallback's default, which setting the variable replaces.
_MAC_FOLDERS = ("/opt/homebrew/opt/openal-soft/lib", "/usr/local/opt/openal-soft/lib", "/usr/local/lib", "/usr/lib")
# Dither would make one seed sound different each time. With the limiter, it takes most of the mixer's time.
_SETTINGS = "dither = false\noutput-limiter = false\n"


def variables(folder: Path) -> dict[str, str]:
    """Writes OpenAL's settings into `folder`, and returns the environment variables that an engine needs."""
    settings, ours = folder / "openal.conf", Path(sys.prefix, "lib")
    settings.write_text(_SETTINGS)
    found = {"ALSOFT_CONF": str(settings)}
    if sys.platform == "darwin":
        # DYLD_LIBRARY_PATH would put each of the environment's libraries in place of the system's of that name.
        found |= _extended("DYLD_FALLBACK_LIBRARY_PATH", str(ours), *_MAC_FOLDERS)
    elif (ours / "libopenal.so.1").exists():
        found |= _extended("LD_LIBRARY_PATH", str(ours))
    return found


@contextmanager
def within_reach() -> Iterator[None]:
    """For an engine that someone else's code starts meanwhile."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(added := variables(Path(folder)))
        try:
            yield
        finally:
            for name in added:
                del os.environ[name]
            os.environ.update({name: before[name] for name in added.keys() & before.keys()})


def _extended(variable: str, *folders: str) -> dict[str, str]:
    return {variable: os.pathsep.join(filter(None, [*folders, os.environ.get(variable)]))}
