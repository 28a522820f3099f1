"""An evaluation as the terminal shows it."""

from collections.abc import Iterator
from typing import Any

from .._display.terminal import print_table, say
from .._pipe.scorer import MEASURES
from . import summary
from .scores import TASKS
from .summary import TITLES, WAYS, by_frequency, interval, percent

_COLUMNS = ("P", "R", "F1", "95% interval", "Gold", "Predicted")


def print_scores(report: dict[str, Any]) -> None:
    say(f"Corpus: {report['corpus']} (documents: {report['documents']:,})")
    say(f"Input: {summary.INPUTS[report['input']]}")
    names = ("Pipeline A", "Pipeline B") if "compared" in report else ("Pipeline",)
    for name, system in zip(names, summary.systems(report), strict=True):
        say()
        say(f"{name}: {system['pipeline']}", "bold")
        per_type = system["per_type"]
        print_table(
            ("", *_COLUMNS),
            [_row(task.capitalize(), system[task]) for task in TASKS],
            [_row(label, per_type[label]) for label in summary.types(report) if label in per_type],
        )
        if system["calibration"]:
            say()
            say(f"Expected calibration error: {system['calibration']['error']:.3f}")
        for way, title in WAYS.items():
            if system[way]:
                print_table((title, *_COLUMNS), *_detail_sections(system[way]))
    if "compared" in report:
        print_table(
            ("B minus A", "F1", "95% interval"),
            [_gain(task.capitalize(), row) for task, row in report["difference"].items()],
            *(
                [_gain(f"{WAYS[way]}: {TITLES[name]}", row) for name, row in gains.items() if row]
                for way, gains in report["detail_difference"].items()
                if gains
            ),
        )
        say()
        say(summary.verdict(report))
    if summary.has_details(report):
        say()
        say(summary.LEGEND, "dim")
    for note in summary.notes(report):
        say(f"Note: {note}", "yellow")


def _detail_sections(scores: dict[str, Any]) -> Iterator[list[tuple[object, ...]]]:
    if roles := scores["per_role"]:
        yield [_row(TITLES[measure], scores[measure]) for measure in MEASURES]
        yield [_row(f"AC: {role}", roles[role]) for role in by_frequency([roles])]
    if statuses := scores["per_status"]:
        macro = percent(scores["status"]["f"]), interval(scores["status"]["f_interval"])
        yield [
            (TITLES["status"], "", "", *macro),
            *(_row(f"Status: {name}", statuses[name]) for name in by_frequency([statuses])),
        ]


def _row(name: str, row: dict[str, Any]) -> tuple[object, ...]:
    measures = (percent(row[measure]) for measure in "prf")
    return name, *measures, interval(row["f_interval"]), row["gold"], row["predicted"]


def _gain(name: str, row: dict[str, Any]) -> tuple[object, ...]:
    return name, percent(row["f"], "+"), interval(row["f_interval"], "+")
