"""`gtn-ed teach`."""

from pathlib import Path
from typing import Annotated

import typer

from .._corpus.markup import Sentence, as_markup
from .._detect.job import Job
from .._detect.reading.sources import Source, list_sources
from .._detect.records import Tally, Wanted, counted
from .._display.terminal import plain
from .._events import EventMention
from .._io.atomic import atomic_folder
from .._io.overwriting import refuse_overwrite
from .._io.pipelines import parts_of, require_only_a_pipeline
from .._loading import load_detector

_SHOWN = 50


def teach(
    examples: Annotated[
        Path,
        typer.Argument(
            metavar="EXAMPLES",
            help="A sentence on each line, with its triggers marked. Or a corpus.",
        ),
    ],
    out: Annotated[Path, typer.Argument(metavar="OUT", help="The new pipeline's folder.")],
    model: Annotated[
        str, typer.Option(help="What to start from: bundled, accurate, or a pipeline.")
    ] = "bundled",
    trial: Annotated[
        Path | None,
        typer.Option("--try", help="Print what it marks in this text, the least sure first."),
    ] = None,
    text_field: Annotated[
        str, typer.Option(metavar="NAME", help="The column or field of --try that holds the text.")
    ] = "text",
) -> None:
    r"""Add event types to a model from about ten sentences each, and keep all its events.

    Mark each trigger and its type: The river \[burst|Flood] its banks.
    """
    from .._teach.replacing import check_replacement
    from .._teach.teaching import add_lesson

    def say(line: str) -> None:  # With --try, standard output holds only examples.
        typer.echo(plain(line).plain, err=trial is not None)

    sources = list_sources([trial], None, say) if trial else []
    require_only_a_pipeline(out)
    refuse_overwrite([out], [examples, trial, *parts_of(model)])
    notes: list[str] = []
    with atomic_folder(out) as folder:
        nlp = load_detector(model)
        estimates = add_lesson(nlp, examples, notes.append)
        check_replacement(out, nlp.meta)
        nlp.to_disk(folder)
    say("Each sentence was left out in turn, and marked by what the others teach:")
    for label, one in estimates.items():
        found = f"found {one.found} of {counted(one.examples, 'example')}"
        say(f"  {label}: {found}, with {counted(one.wrong, 'wrong mark')} (F1 {100 * one.f1:.0f})")
    say("That is a rough guide. Real text has other words for an event, and other uses of these.")
    for note in notes:
        typer.echo(plain(f"Note: {note}").plain, err=True)
    say(f"Saved {out}. Run it with `gtn-ed detect --model {out}`.")
    if sources:
        job = Job(lambda *_: nlp, "", wanted=Wanted(tuple(estimates)), text_field=text_field)
        lines = _marked_lines(job, sources)
        more = f" The {_SHOWN} least sure follow." if len(lines) > _SHOWN else ""
        say(f"It marks {counted(len(lines), 'sentence')} of {trial}.{more}")
        for line, score in sorted(lines.items(), key=lambda pair: pair[1])[:_SHOWN]:
            typer.echo(f"# {score:.2f}\n{plain(line).plain}")


def _marked_lines(job: Job, sources: list[Source]) -> dict[str, float]:
    """Each sentence that has one of the job's types, with its lowest score."""
    lines = {}
    for batch in job.run(job.runner(), sources, Tally(), print):
        for result in batch:
            events = [result.as_seen(event) for event in result.events]
            for start, end in dict.fromkeys(e.sentence for e in events if e.sentence):
                inside = (event for event in events if event.sentence == (start, end))
                moved = [
                    EventMention(e.start - start, e.end - start, e.label, e.score) for e in inside
                ]
                line = as_markup(Sentence(result.visible[start:end], moved))
                lines[line] = min(event.score or 0 for event in moved)
    return lines
