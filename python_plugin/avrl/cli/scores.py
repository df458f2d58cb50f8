"""Prints what `avrl eval` found."""

import json

from rich.console import Console
from rich.table import Table

from avrl.evaluation.evaluate import Evaluation


def show(result: Evaluation) -> None:
    facts = [("Game", result.game)]
    for name, value in result.parameters.items():
        lesson = f", in the lesson {result.lessons[name]}" if name in result.lessons else ""
        facts.append(("Parameter", f"{name} {json.dumps(value)}{lesson}"))
    rows = {
        ", ".join(filter(None, [trial, behavior])): own.texts()
        for trial, score in (result.by_ear or {"": result}).items()
        for behavior, own in (score.behaviors or {"": score}).items()
    }
    for heading, text in [*facts, *(rows.pop("").items() if "" in rows else ())]:
        print(f"{heading:<14}{text}")
    if rows:
        headings = list(dict.fromkeys(heading for texts in rows.values() for heading in texts))
        table = Table("Test", *headings, box=None, pad_edge=False)
        for name, texts in rows.items():
            table.add_row(name, *map(texts.get, headings))
        console = Console(markup=False)
        console.width = max(console.width, 120)
        console.print(table)
    if match := result.match:
        print(f"{'Games':<14}{match.wins} won, {match.losses} lost and {match.draws} drawn")
        if match.win_interval:
            print(f"{'Won':<14}{match.win_rate:.1%} of those decided", "({:.1%} to {:.1%})".format(*match.win_interval))
    if result.cut_short:
        print("Episodes that had not ended were scored as they stood. --max-decisions sets how long a test waits.")
