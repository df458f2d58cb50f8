"""Puts the report together."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import jinja2

from avrl.errors import UsageError
from avrl.files import write_atomically
from avrl.studies.description import Chart, Study
from avrl.studies.report import figures, tables
from avrl.studies.report.groups import Group
from avrl.studies.report.results import Results, TestChoices


def report(folders: Sequence[Path], output: Path, choices: TestChoices) -> list[Path]:
    """Returns the files that it wrote, the page first."""
    if output.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"Cannot write the page as {output}. Give a name that ends in .html.")
    results = Results(folders, choices)
    groups, study = results.groups, results.study
    for note in results.notes:
        print(note, file=sys.stderr)
    sheets = {
        output.with_suffix(".csv"): tables.as_csv(tables.run_records(groups)),
        output.with_name(f"{output.stem}-curves.csv"): tables.as_csv(tables.curve_records(groups)),
    }
    maps = [figures.failure_map(group, trial) for group in groups for trial in group.trials if trial != "random"]
    template = jinja2.Template(Path(__file__).with_name("page.html").read_text("utf-8"), autoescape=True)
    page = template.render(
        title=study.title or "avrl report",
        notes=results.notes,
        charts=list(_charts(groups, study)),
        tests=list(tables.test_rows(groups)),
        training=list(tables.training_rows(groups)),
        maps=list(filter(None, maps)),
        sheets=[path.name for path in sheets],
    )
    files = {output: page.encode()} | sheets
    for path, data in files.items():
        write_atomically(path, data)
    return list(files)


def _charts(groups: list[Group], study: Study) -> Iterator[figures.Picture]:
    charts = [(chart, [g for name in chart.conditions for g in groups if g.name == name]) for chart in study.figures]
    shown = [id(group) for _, members in charts for group in members]
    rest = [group for group in groups if id(group) not in shown]
    for game in dict.fromkeys(group.game for group in rest):
        members = [group for group in rest if group.game == game]
        charts += [(Chart(f"Learning in {game}"), members), (Chart(f"Rewards in {game}", "box"), members)]
    for chart, members in charts:
        if members:
            yield (figures.box if chart.kind == "box" else figures.curves)(chart.title, members)
