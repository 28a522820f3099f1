"""`gtn-ed detect`."""

import io
import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from typer import Argument, Option, echo

from .._detect.archives.shards import (
    Outcome,
    Shard,
    ShardFormat,
    gather,
    plan,
    remove_scratch,
    run_shard,
)
from .._detect.job import Job
from .._detect.reading.fields import field_names
from .._detect.reading.own_output import may_be_input
from .._detect.reading.record_dates import DateOrder
from .._detect.reading.sources import STDIN, Format, Source, list_sources
from .._detect.records import Tally, Wanted, counted, not_english_note
from .._detect.writing.files import WRITERS, save, write_json_lines
from .._display.terminal import progress_bar
from .._errors import InputError
from .._io.bad_records import printable
from .._io.overwriting import refuse_overwrite
from .._io.pipelines import folder_of, parts_of
from .._loading import DEFAULT_PIPELINE, load_detector
from ._gpu import select_gpu

if TYPE_CHECKING:
    from spacy.language import Language

T = TypeVar("T")


def detect(
    inputs: Annotated[
        list[Path] | None,
        Argument(
            metavar="[INPUT]...",
            help="Files of texts, pages, JSON or tables, or folders. By default, standard input.",
        ),
    ] = None,
    model: Annotated[
        str | None,
        Option(metavar="PIPELINE", help="accurate, a folder or a package. By default, bundled."),
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="A .csv, .parquet, .html, .jsonl or .spacy file, or a folder for an archive.",
        ),
    ] = None,
    types: Annotated[
        list[str] | None,
        Option("--type", metavar="TYPE", help="Keep this type, like Attack, or ace. Repeatable."),
    ] = None,
    statuses: Annotated[
        list[str] | None,
        Option("--status", metavar="STATUS", help="Keep this status, like actual. Repeatable."),
    ] = None,
    min_score: Annotated[
        float | None, Option(help="From 0 to 1. By default, the model's own threshold.")
    ] = None,
    format: Annotated[
        Format | None, Option(help="The input's format. By default, told from its extension.")
    ] = None,
    text_field: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="The text's column or field, like post.body. By default, text."
        ),
    ] = None,
    title_field: Annotated[
        str | None, Option(metavar="NAME", help="The one that holds its headline, to read it too.")
    ] = None,
    date_field: Annotated[
        str | None,
        Option(metavar="NAME", help='The one that holds its date, which settles "on Monday".'),
    ] = None,
    date_order: Annotated[
        DateOrder | None, Option(help="How to read 05/06/20. By default, as other dates show.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="Copy these to each row, like url,title. Repeatable."),
    ] = None,
    merge: Annotated[
        bool, Option("--merge", help="Make one row of a text's mentions of one event.")
    ] = False,
    skip_bad: Annotated[bool, Option("--skip-bad", help="Skip and list bad records.")] = False,
    shard_format: Annotated[
        ShardFormat | None, Option(help="The format of an archive's files. By default, jsonl.")
    ] = None,
    workers: Annotated[
        int | None, Option(min=1, help="Spread the files over this many local processes.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Spread the files over your Dask cluster.")
    ] = None,
    gpu_id: Annotated[int, Option(help="The GPU to use, or -1 for the CPU.")] = -1,
) -> None:
    """Find events in text. A terminal shows them in colour, and a pipe gets JSON lines."""
    if min_score is not None and not 0 <= min_score <= 1:
        raise InputError(f"--min-score must be from 0 to 1, not {min_score}.")
    if len(set(text_field or ())) > 1:
        raise InputError("Give --text-field once. Name a headline with --title-field.")
    if date_order and not date_field:
        raise InputError("--date-order needs --date-field.")
    if workers and scheduler:
        raise InputError("Give --workers to start a cluster or --scheduler to join one, not both.")
    if output == STDIN:  # As usual, "-" also names standard output.
        output = None
    cluster = workers or scheduler
    is_folder = output is not None and (output.is_dir() or not output.suffix)
    if cluster and not is_folder:
        raise InputError(
            "On a cluster each input file has its own output: give --output FOLDER, and for "
            "tables, --shard-format csv or parquet."
        )
    if shard_format and not is_folder:
        raise InputError("--shard-format needs --output FOLDER. A file's name gives its format.")
    kind = shard_format if is_folder else output and output.suffix.lower()[1:]
    if kind == "parquet" and not find_spec("pyarrow"):
        raise InputError("Parquet needs PyArrow: pip install pyarrow")
    if cluster and not find_spec("distributed"):
        raise InputError("A cluster needs Dask: pip install 'dask[distributed]' cryptography")
    if workers and not find_spec("cryptography"):
        raise InputError("--workers needs a key to shut others out: pip install cryptography")
    sources = list_sources(inputs or [STDIN], format, _note)
    if output:
        _check_output(output, is_folder, inputs or [])
    files = [sys.stdin if source.path == STDIN else source.path for source in sources]
    refuse_overwrite([output or sys.stdout], [*files, *parts_of(model)])
    if output and any(source.is_stream for source in sources) and may_be_input(output):
        raise InputError(
            f"{output} is not from `detect`, and may be what is piped in. Choose another name."
        )
    if model is None:
        model = DEFAULT_PIPELINE
    elif cluster and folder_of(model) == Path(model):
        model = str(Path(model).absolute())  # A worker has a working directory of its own.
    job = Job(
        _load,
        model,
        gpu_id,
        Wanted(tuple(types or ()), tuple(statuses or ()), min_score, merge),
        text_field=text_field[0] if text_field else "text",
        skip_bad=skip_bad,
        date_field=date_field,
        keep=field_names(keep or ()),
        only_kept=bool(keep),
        title_field=title_field,
        date_order=date_order,
    ).surveyed(sources)
    if output and is_folder:
        _to_folder(job, plan(sources, output, shard_format or ShardFormat.jsonl), output, cluster)
    else:
        _to_one_output(job, sources, output)


def _to_one_output(job: Job, sources: list[Source], output: Path | None) -> None:
    suffix = output.suffix.lower() if output else None
    runner = job.runner(keep_docs=suffix == ".spacy")
    is_typed = any(source.path == STDIN for source in sources) and sys.stdin.isatty()
    if is_typed:
        _note("Type a text on each line. Ctrl-D ends the input.")
    tally, table = Tally(), job.table(runner)
    batches = job.run(runner, sources, tally, _note, for_page=suffix == ".html")
    if output:
        save(batches if is_typed else _with_progress(batches, None, tally), output, table)
    elif sys.stdout.isatty():
        from .._detect.writing.terminal import show

        show(batches, table)
    else:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        write_json_lines(batches, sys.stdout, table)
    tally.repeats = table.repeats
    _sum_up(tally, f" Saved {output}" if output else "")


def _to_folder(job: Job, shards: list[Shard], folder: Path, cluster: int | str | None) -> None:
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
        tally, reused = gather(_with_progress(outcomes, len(shards)), shards, folder, _note)
    before = f" ({reused:,} finished before)" if reused else ""
    _sum_up(tally, f" Saved {counted(len(shards), 'shard')}{before} in {folder}")


def _sum_up(tally: Tally, saved: str) -> None:
    if tally.not_english:
        _note(not_english_note(tally.not_english, tally.first_not_english))
    if tally.cut_off:
        _note(f"The text of {counted(tally.cut_off, 'record')} was cut short at its source.")
    for name, count in tally.lacking.items():
        _note(f"There is no field {name!r} in {count:,} of {counted(tally.records, 'record')}.")
    if tally.undated:
        records = counted(tally.undated, "record")
        _note(f"The date is empty, or a placeholder such as 1970-01-01, in {records}.")
    _note(f"{tally}{saved}")


def _load(model: str, gpu_id: int) -> "Language":
    select_gpu(gpu_id)
    return load_detector(model)


def _check_output(output: Path, is_folder: bool, inputs: list[Path]) -> None:
    if not is_folder and output.suffix.lower() not in WRITERS:
        raise InputError(
            f"The output's name must end in {', '.join(WRITERS)}, unlike {output}. "
            "A folder's name has no extension, unless the folder exists."
        )
    target = output.resolve()
    for path in inputs:
        if is_folder and path.is_dir() and target.is_relative_to(path.resolve()):
            raise InputError(f"A rerun would read {output} as input. Put it outside {path}.")


def _with_progress(
    items: Iterable[T], total: int | None, tally: Tally | None = None
) -> Iterator[T]:
    with progress_bar() as bar:
        task = bar.add_task("Detecting", total=total)
        for item in items:
            done = counted(tally.records, "record") if tally else None
            bar.update(task, advance=1, description=done)
            yield item


def _note(line: str) -> None:
    echo(printable(line), file=sys.stderr)
