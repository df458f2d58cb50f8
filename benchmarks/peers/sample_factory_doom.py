"""Times Sample Factory on ViZDoom's my_way_home, and prints the result as JSON.

./run python benchmarks/peers/sample_factory_doom.py --steps 20000 --seed 0 [--tuned]

Sample Factory needs an older Gymnasium than avrl, so the first run builds it an environment in .environment/peers.
"""

import os
import signal
import site
import subprocess
import sys
import tempfile
import venv
from contextlib import suppress
from pathlib import Path

from common import keep_freed_memory, parse_arguments

HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE.parents[1] / ".environment" / "peers"
PYTHON = ENVIRONMENT / "bin" / "python"
REQUIREMENTS = HERE / "sample_factory_requirements.txt"
BATCH = 1024
WARM_UP = 4 * BATCH  # by then the batches that queued up during the learner's slow first step are used


def build_environment() -> None:
    ours = site.getsitepackages()[0]
    stamp, wanted = ENVIRONMENT / "built-from", REQUIREMENTS.read_text() + ours
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Building Sample Factory's environment in {ENVIRONMENT}.", file=sys.stderr)
    venv.create(ENVIRONMENT, clear=True, symlinks=True, with_pip=True)
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--no-deps", "--requirement", REQUIREMENTS]
    if subprocess.run(install, stdout=sys.stderr).returncode:
        sys.exit(f"Could not install {REQUIREMENTS.name}: see pip's error above.")
    # Unlike --system-site-packages, this also works when avrl's environment is itself a venv.
    (next(ENVIRONMENT.glob("lib/*/site-packages")) / "avrl.pth").write_text(ours + "\n")
    stamp.write_text(wanted)


def main() -> None:
    args = parse_arguments(__doc__, fewest_steps=2 * WARM_UP)
    build_environment()
    if args.tuned:
        keep_freed_memory()
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    # Both the engine and Sample Factory write to the working folder.
    with tempfile.TemporaryDirectory() as folder:
        command = [PYTHON, HERE / "sample_factory_trainer.py", *sys.argv[1:]]
        trainer = subprocess.Popen(command, cwd=folder, start_new_session=True)
        try:
            sys.exit(trainer.wait())
        except KeyboardInterrupt:
            sys.exit("Interrupted.")
        finally:
            # An engine outlives its parent, so end the trainer's whole process group.
            with suppress(ProcessLookupError):
                os.killpg(trainer.pid, signal.SIGKILL)


if __name__ == "__main__":
    main()
