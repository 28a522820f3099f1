"""`gtn-ed incidents`."""

import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Option

from .._detect.archives.shards import plan
from .._detect.incidents.listing import Listing
from .._detect.incidents.reports import ArticleReport, digest_of, report_of
from .._detect.incidents.rows import IncidentTable
from .._detect.incidents.writing import INCIDENT_WRITERS, show
from .._detect.job import Job
from .._detect.reading.sources import STDIN, Source
from .._detect.records import Tally, counted
from .._detect.writing.files import save, write_json_lines
from .._errors import InputError
from ._options import SharedOptions, require_writer, with_shared_options
from ._running import note, prompt_for, run_archive, sum_up, utf8_stdout, with_progress


@with_shared_options
def incidents(
    options: SharedOptions,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="A .csv, .parquet, .html, .jsonl or .geojson file."),
    ] = None,
    separate: Annotated[
        bool, Option("--separate", help="List each article's incidents, and join none.")
    ] = False,
    aggregates: Annotated[
        bool, Option("--aggregates", help="Also list wars, campaigns and sums over a period.")
    ] = False,
) -> None:
    """List what happened, each incident once, with its date, place and toll."""
    if output == STDIN:
        output = None
    if output and output.suffix.lower() not in INCIDENT_WRITERS:
        raise InputError(
            f"The list is one file, whose name must end in {', '.join(INCIDENT_WRITERS)}, "
            f"unlike {output}."
        )
    require_writer(output.suffix[1:] if output else None)
    sources = options.sources(output)
    job, tally = options.job(incidents=True).surveyed(sources), Tally()
    listing = Listing(job.wanted, separate=separate, aggregates=aggregates)
    if options.cluster:
        # It outlasts a failed run, so that the same command goes on where that one stopped.
        name = digest_of(str(output), [str(path.absolute()) for path in options.inputs or ()])
        folder = (output or Path("list")).with_name(f".gtn-ed-reports-{name}")
        reports = _from_cluster(job, sources, tally, folder, options.cluster)
    else:
        reports = _from_here(job, sources, tally, with_bar=bool(output))
    rows, table = listing.rows(reports), IncidentTable(job.keep)
    if output:
        save(([row] for row in rows), output, table, INCIDENT_WRITERS[output.suffix.lower()])
    elif sys.stdout.isatty():
        show(rows, table)
    else:
        write_json_lines(([row] for row in rows), utf8_stdout(), table)
    if options.cluster:
        shutil.rmtree(folder)
    if listing.left_out:
        note(f"Left out {listing.left_out:,} by their status, as aggregates, or by a filter.")
    summary = tally.summary(counted(listing.count, "incident"))
    sum_up(tally, f"{summary} Saved {output}" if output else summary)


def _from_here(
    job: Job, sources: list[Source], tally: Tally, *, with_bar: bool
) -> Iterator[ArticleReport]:
    batches = job.run(job.runner(), sources, tally, note)
    if not prompt_for(sources) and with_bar:
        batches = with_progress(batches, None, tally)
    for batch in batches:
        yield from (report_of(result, job.fields) for result in batch)


def _from_cluster(
    job: Job, sources: list[Source], tally: Tally, folder: Path, cluster: int | str
) -> Iterator[ArticleReport]:
    """Workers write each file's reports in `folder`, and they are read in the inputs' order."""
    shards = plan(sources, folder)
    tally.add(run_archive(job, shards, folder, cluster)[0])
    outputs = {shard.source.name: shard.output for shard in shards}
    for source in sources:
        if not source.is_dangling:
            with outputs[source.name].open("rb") as lines:
                yield from (ArticleReport.from_json(json.loads(line)) for line in lines)
