"""What each subcommand of `avrl` does with its arguments. Each imports only what it needs, and says if it succeeded."""

import json
import sys
from argparse import Namespace
from pathlib import Path

from avrl.errors import UsageError
from avrl.experiments.trials import AS_TRAINED, TRIALS, Trial


def train(args: Namespace) -> bool:
    from avrl.experiments import options, train

    train.train(options.read_options(args.flags, args.max_steps))
    return True


def eval(args: Namespace) -> bool:
    from avrl.experiments import evaluate, games, scores

    if args.by_ear and _trial(args) != Trial():
        raise UsageError("--by-ear tests every sense in turn. Leave out --mute, --ears and --blind.")
    game = games.game_for(args.target, args.env, args.env_args)
    trials = TRIALS if args.by_ear else {AS_TRAINED: _trial(args)}
    played = evaluate.evaluate(args.target, game, trials, args.episodes, args.seed, optional=args.by_ear)
    summaries = {name: scores.summarize(episodes) for name, episodes in played}
    if args.json:
        print(json.dumps(summaries[AS_TRAINED] | ({"by_ear": summaries} if args.by_ear else {})))
    else:
        evaluate.show(summaries)
    return True


def record(args: Namespace) -> bool:
    from avrl.experiments import games, record

    game = games.game_for(args.target, args.env, args.env_args)
    output = args.output or (args.target / "Seeker" if args.target.is_dir() else args.target).with_suffix(".mp4")
    seconds = record.record(args.target, game, _trial(args), args.episodes, args.seed, output)
    print(f"{seconds:.0f} s of play are in {output}")
    return True


def check(args: Namespace) -> bool:
    from avrl.experiments.check import check_installation

    if not args.env:
        if args.env_args:
            raise UsageError("--env-args needs a game. Name one with --env.")
        return check_installation()
    from avrl.experiments import games, listen

    return listen.listen(games.Game(args.env, args.env_args), args.seconds, args.output)


def reproduce(args: Namespace) -> bool:
    from avrl.experiments.study import reproduce

    jobs, study, results = reproduce.prepare(
        args.study, args.results_dir, args.conditions, args.seeds, args.max_steps, args.quick
    )
    if args.list:
        for job in jobs[: len(jobs) // len(study.seeds)]:
            print(f"{job.condition:32}{job.steps:>11,} decisions  {study.conditions[job.condition].label}")
        return True
    failed = reproduce.run_jobs(jobs, study, results, args.jobs, args.ray_address)
    if len(failed) < len(jobs):
        report(Namespace(folders=[results], output=None, episodes=None, by_ear=False, env_args=[]))
    if failed:
        print(
            f"These failed; the same command tries them again: {', '.join(job.name for job in failed)}", file=sys.stderr
        )
    return not failed


def report(args: Namespace) -> bool:
    from avrl.experiments.report import page, results

    folders = args.folders or [Path("results")]
    choices = results.TestChoices(args.episodes, args.by_ear, args.env_args)
    written, *sheets = page.report(folders, args.output or folders[0] / "report.html", choices)
    print(f"The report is {written}, with {' and '.join(sheet.name for sheet in sheets)} beside it.")
    return True


def _trial(args: Namespace) -> Trial:
    return Trial("none" if args.mute else args.ears or "both", args.blind)
