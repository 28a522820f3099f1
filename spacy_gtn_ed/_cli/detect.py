"""`gtn-ed detect`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from .._detect.archives.shards import ShardFormat, plan
from .._detect.job import Job
from .._detect.reading.sources import STDIN, Source
from .._detect.records import Tally, counted
from .._detect.writing.files import WRITERS, save, write_json_lines
from .._errors import InputError
from ._options import SharedOptions, require_writer, with_shared_options
from ._running import note, prompt_for, run_archive, sum_up, utf8_stdout, with_progress


@with_shared_options
def detect(
    options: SharedOptions,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="A .csv, .parquet, .html, .jsonl or .spacy file, or a folder for an archive.",
        ),
    ] = None,
    merge: Annotated[
        bool, Option("--merge", help="Make one row of a text's mentions of one event.")
    ] = False,
    shard_format: Annotated[
        ShardFormat | None, Option(help="The format of an archive's files. By default, jsonl.")
    ] = None,
) -> None:
    """Find events in text. A terminal shows them in colour, and a pipe gets JSON lines."""
    if output == STDIN:  # As usual, "-" also names standard output.
        output = None
    is_folder = output is not None and (output.is_dir() or not output.suffix)
    if options.cluster and not is_folder:
        raise InputError(
            "On a cluster each input file has its own output: give --output FOLDER, and for "
            "tables, --shard-format csv or parquet."
        )
    if shard_format and not is_folder:
        raise InputError("--shard-format needs --output FOLDER. A file's name gives its format.")
    require_writer(shard_format if is_folder else output.suffix[1:] if output else None)
    sources = options.sources(output)
    if output:
        _check_output(output, is_folder, options.inputs or [])
    job = options.job(merge=merge).surveyed(sources)
    if output and is_folder:
        shards = plan(sources, output, shard_format or ShardFormat.jsonl)
        tally, reused = run_archive(job, shards, output, options.cluster)
        before = f" ({reused:,} finished before)" if reused else ""
        sum_up(tally, f"{tally} Saved {counted(len(shards), 'shard')}{before} in {output}")
    else:
        _to_one_output(job, sources, output)


def _to_one_output(job: Job, sources: list[Source], output: Path | None) -> None:
    suffix = output.suffix.lower() if output else None
    runner = job.runner(keep_docs=suffix == ".spacy")
    is_typed = prompt_for(sources)
    tally, table = Tally(), job.table(runner)
    batches = job.run(runner, sources, tally, note, for_page=suffix == ".html")
    if output:
        save(batches if is_typed else with_progress(batches, None, tally), output, table)
    elif sys.stdout.isatty():
        from .._detect.writing.terminal import show

        show(batches, table)
    else:
        write_json_lines(batches, utf8_stdout(), table)
    tally.repeats = table.repeats
    sum_up(tally, f"{tally} Saved {output}" if output else str(tally))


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
