"""Run a job for `detect` or `incidents`, and say how it goes."""

import io
import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TextIO, TypeVar

from typer import echo

from .._detect.archives.shards import Outcome, Shard, gather, remove_scratch, run_shard
from .._detect.job import Job
from .._detect.reading.sources import STDIN, Source
from .._detect.records import Tally, counted, not_english_note
from .._display.terminal import progress_bar
from .._io.bad_records import printable

T = TypeVar("T")


def run_archive(
    job: Job, shards: list[Shard], folder: Path, cluster: int | str | None
) -> tuple[Tally, int]:
    """Return the shards' totals, and how many were finished before."""
    fingerprint = job.fingerprint()
    outcomes: Generator[Outcome, None, None]
    if cluster:
        from .._detect.archives.cluster import run_shards

        outcomes = run_shards(shards, job, fingerprint, cluster)
    else:
        outcomes = (run_shard(shard, job, fingerprint) for shard in shards)
    with ExitStack() as stack:
        if isinstance(cluster, int):  # Its workers end with it, in whatever they were writing.
            stack.callback(remove_scratch, folder)
        stack.enter_context(closing(outcomes))
        return gather(with_progress(outcomes, len(shards)), shards, folder, note)


def prompt_for(sources: list[Source]) -> bool:
    """Ask for the input if it is to be typed, and say whether it is."""
    is_typed = any(source.path == STDIN for source in sources) and sys.stdin.isatty()
    if is_typed:
        note("Type a text on each line. Ctrl-D ends the input.")
    return is_typed


def utf8_stdout() -> TextIO:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    return sys.stdout


def sum_up(tally: Tally, summary: str) -> None:
    if tally.not_english:
        note(not_english_note(tally.not_english, tally.first_not_english))
    if tally.cut_off:
        note(f"The text of {counted(tally.cut_off, 'record')} was cut short at its source.")
    for name, count in tally.lacking.items():
        note(f"There is no field {name!r} in {count:,} of {counted(tally.records, 'record')}.")
    if tally.undated:
        records = counted(tally.undated, "record")
        note(f"The date is empty, or a placeholder such as 1970-01-01, in {records}.")
    note(summary)


def with_progress(items: Iterable[T], total: int | None, tally: Tally | None = None) -> Iterator[T]:
    with progress_bar() as bar:
        task = bar.add_task("Detecting", total=total)
        for item in items:
            done = counted(tally.records, "record") if tally else None
            bar.update(task, advance=1, description=done)
            yield item


def note(line: str) -> None:
    echo(printable(line), file=sys.stderr)
