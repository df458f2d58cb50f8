"""The `avrl` command. Heavy imports wait until a subcommand runs, so `--help` is instant."""

import argparse
import json
import signal
import sys
import warnings
from pathlib import Path

from avrl.errors import UsageError

_ENVS = "rooms, doom, a ViZDoom .cfg, a Unity build, or editor"
_TRAIN = f"""\
Trains an agent, and saves it in results/RUN_ID.

  CONFIG           an ML-Agents config, or a shipped one's name (default: av_ppo.yaml)
  --env ENV        {_ENVS} (default: rooms)
  --run-id RUN_ID  the run's name (default: ppo)
  --resume         go on with that run, in its own game and config
  --force          overwrite that run
  --num-areas N    agents playing at once
  --seed S         makes the run repeatable
  --env-args ...   the game's options, such as --timeout 100; these come last

Every other flag of mlagents-learn works too."""


def main() -> None:
    parser = _parser()
    flags = sys.argv[1:]
    split = flags.index("--env-args") if "--env-args" in flags else len(flags)
    args, others = parser.parse_known_args(flags[:split])
    if others and args.command == "eval":
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so it saves, as Ctrl-C does
    warnings.filterwarnings("ignore", "pkg_resources is deprecated")  # ML-Agents' own import

    from mlagents_envs.exception import UnityException

    try:
        if args.command == "train":
            _train(others + flags[split:], args.max_steps)
        else:
            _evaluate(args, flags[split + 1 :])
    except (UsageError, UnityException, OSError) as error:
        sys.exit(f"avrl {args.command}: {error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("avrl", description="Trains game agents that see and hear.")
    commands = parser.add_subparsers(dest="command", required=True)
    train = commands.add_parser(
        "train",
        help="train an agent",
        usage="avrl train [CONFIG] [--env ENV] [--max-steps N] [mlagents-learn's flags]",
        description=_TRAIN,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    train.add_argument("--max-steps", type=count, metavar="N", help="decisions to train for, in place of the config's")
    test = commands.add_parser("eval", help="play test episodes with a trained agent", allow_abbrev=False)
    test.add_argument("target", type=Path, metavar="RUN_DIR|MODEL.onnx")
    test.add_argument("--env", help=f"{_ENVS} (default: where it was trained)")
    test.add_argument("--episodes", type=count, default=200, metavar="N", help="how many to play (default: 200)")
    test.add_argument("--seed", type=int, default=0, metavar="S", help="chooses the episodes (default: 0)")
    test.add_argument("--mute", action="store_true", help="silence the audio")
    test.add_argument("--blind", action="store_true", help="black out the cameras")
    test.add_argument("--json", action="store_true", help="print the result as JSON")
    test.add_argument("--env-args", nargs="*", metavar="ARG", help="the game's options; these come last")
    return parser


def count(text: str) -> int:
    """A whole number above 0, also as 5e5."""
    number = float(text)
    if not (number >= 1 and number.is_integer()):
        raise argparse.ArgumentTypeError(f"give a whole number above 0, not {text}")
    return int(number)


def _train(flags: list[str], max_steps: int | None) -> None:
    from mlagents.trainers.exception import TrainerError

    from avrl.experiments.options import read_options
    from avrl.experiments.train import train

    try:
        train(read_options(flags, max_steps))
    except TrainerError as error:
        raise UsageError(str(error)) from None


def _evaluate(args: argparse.Namespace, env_args: list[str]) -> None:
    from avrl.experiments.evaluate import evaluate

    result = evaluate(args.target, args.env, env_args, args.episodes, args.seed, args.mute, args.blind)
    if args.json:
        print(json.dumps(result))
        return
    lines = {"Episodes": str(result["episodes"])}
    if result["success_rate"] is not None:
        low, high = result["success_interval"]
        lines["Success"] = f"{result['success_rate']:.1%} (95% interval: {low:.1%} to {high:.1%})"
    if result["spl"] is not None:
        lines["SPL"] = f"{result['spl']:.3f}"
    lines |= {"Mean reward": f"{result['mean_reward']:.4g}", "Mean length": f"{result['mean_decisions']:.1f} decisions"}
    print("\n".join(f"{name:<13}{value}" for name, value in lines.items()))
