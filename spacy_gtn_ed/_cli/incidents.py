"""`gtn-ed incidents`."""

import json
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

from typer import Option

from .._detect.archives.shards import plan
from .._detect.incidents.listing import Listing
from .._detect.incidents.reports import ArticleReport, digest_of, report_of
from .._detect.incidents.rows import IncidentTable
from .._detect.incidents.store import Store, open_store
from .._detect.incidents.writing import INCIDENT_WRITERS, show
from .._detect.job import Job, model_digest
from .._detect.reading.sources import STDIN, Source
from .._detect.records import Tally, counted
from .._detect.writing.files import save, write_json_lines
from .._errors import InputError
from .._io.overwriting import refuse_overwrite
from ._options import SharedOptions, require_writer, with_shared_options
from ._running import note, prompt_for, run_archive, sum_up, utf8_stdout, with_progress


@with_shared_options
def incidents(
    options: SharedOptions,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="A .csv, .parquet, .html, .jsonl or .geojson file."),
    ] = None,
    store: Annotated[
        Path | None, Option(metavar="FILE", help="Add the articles to this file, and list it all.")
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
    if store and separate:
        raise InputError("A store holds joined incidents. Give --store or --separate, not both.")
    if store and not options.inputs and not store.is_file():
        raise InputError(f"There is no store {store}. To make it, name an input, or - for a pipe.")
    sources = options.sources(output) if options.inputs or not store else []
    job, tally = options.job(incidents=True).surveyed(sources), Tally()
    listing = Listing(job.wanted, separate=separate, aggregates=aggregates)
    with open_store(store, job.fields, note) as saved:
        refuse_overwrite([output or sys.stdout], [store])
        if store and sources:
            saved.expect(options.model or "bundled", model_digest(job.model))
        reports: Iterable[ArticleReport] = ()
        if sources and options.cluster:
            # It outlasts a failed run, so that the same command goes on where that one stopped.
            name = digest_of(str(output), [str(path.absolute()) for path in options.inputs or ()])
            folder = (output or Path("list")).with_name(f".gtn-ed-reports-{name}")
            new = [s for s in sources if not store or not _is_known(job, s, saved)]
            reports = _from_cluster(job, new, tally, folder, options.cluster) if new else ()
        elif sources:
            reports = _from_here(job, sources, tally, saved, with_bar=bool(output) or not separate)
        elif options.types or options.statuses:
            listing.check_names(saved)
        rows, table = listing.rows(reports, saved), IncidentTable(saved.keep, separate=separate)
        if output:
            save(([row] for row in rows), output, table, INCIDENT_WRITERS[output.suffix.lower()])
        elif sys.stdout.isatty():
            show(rows, table)
        else:
            write_json_lines(([row] for row in rows), utf8_stdout(), table)
    if listing.left_out:
        note(f"Left out {listing.left_out:,} by their status, as aggregates, or by a filter.")
    summary = tally.summary(listed := counted(listing.count, "incident"))
    if store:
        added = f"Added {counted(saved.added, 'article')}."
        added = added if sources else "Added nothing: name an input, or - for a pipe."
        skipped = f" Skipped {counted(tally.skipped, 'bad record')}." if tally.skipped else ""
        summary = f"{added}{skipped} Listed {listed} from {store}."
    sum_up(tally, f"{summary} Saved {output}" if output else summary)


def _is_known(job: Job, source: Source, store: Store) -> bool:
    """Whether a file holds nothing new. Workers cannot ask the store, so they read whole files."""
    return not source.is_stream and all(map(store.knows, job.read(source, Tally(), note)))


def _from_here(
    job: Job, sources: list[Source], tally: Tally, store: Store, *, with_bar: bool
) -> Iterator[ArticleReport]:
    batches = job.run(job.runner(), sources, tally, note, is_known=store.knows)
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
    shutil.rmtree(folder)
