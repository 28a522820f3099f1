"""The settings of one run, in a form that can be sent to a worker."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from .. import __version__
from .._errors import InputError
from .._io.pipelines import folder_of
from .._io.reading import list_files
from .._layers.memory import keep_few_kernels
from .._loading import DEFAULT_PIPELINE, is_shipped
from .._shipped.catalogue import BUNDLED, SHIPPED
from .reading.fields import lacking, no_such_field, respelt, stored_as
from .reading.files import read
from .reading.record_dates import with_dates
from .reading.sources import Format, Source
from .records import InputRecord, Result, Tally, Wanted
from .running.batching import with_pauses
from .running.english import looks_foreign
from .writing.rows import Table

if TYPE_CHECKING:
    from spacy.language import Language

    from .running.runner import Runner


@dataclass(frozen=True)
class Job:
    load: Callable[[str, int], "Language"]  # Of `model` and `gpu_id`.
    model: str
    gpu_id: int = -1
    wanted: Wanted = Wanted()  # noqa: RUF009  (It is immutable.)
    text_field: str = "text"
    skip_bad: bool = False
    date_field: str | None = None
    keep: tuple[str, ...] = ()

    def runner(self, *, keep_docs: bool = False) -> "Runner":
        from .running.runner import Runner

        keep_few_kernels()
        nlp = self.load(self.model, self.gpu_id)
        return Runner(nlp, self.wanted, keep_docs=keep_docs, is_private=True)

    def table(self, runner: "Runner") -> Table:
        return Table(runner.roles, self.keep, merge=self.wanted.merge, text_field=self.text_field)

    def run(
        self, runner: "Runner", sources: list[Source], tally: Tally, note: Callable[[str], None]
    ) -> Iterator[list[Result]]:
        """Yield batches of results, and count them in `tally`."""
        readers = ((source, self.read(source, tally, note)) for source in sources)
        records = chain.from_iterable(with_pauses(r) if s.is_stream else r for s, r in readers)
        for batch in runner.run(records):
            tally.records += len(batch)
            tally.events += sum(len(result.events) for result in batch)
            tally.cut_off += sum(bool(r.cleaned and r.cleaned.is_cut_off) for r in batch)
            for record in (result.record for result in batch) if runner.language == "en" else ():
                if looks_foreign(record.text):
                    tally.not_english += 1
                    tally.first_not_english = tally.first_not_english or record.where
            yield batch

    def read(
        self, source: Source, tally: Tally, note: Callable[[str], None]
    ) -> Iterator[InputRecord]:
        def skip(message: str) -> None:
            tally.skipped += 1
            note(f"Skipped {message}.")

        on_bad = skip if self.skip_bad else None
        records = self._checked(read(source, self.text_field, on_bad), source, tally)
        if self.date_field is None:
            return records
        return with_dates(records, stored_as(self.date_field, self.text_field), on_bad)

    def _checked(
        self, records: Iterator[InputRecord], source: Source, tally: Tally
    ) -> Iterator[InputRecord]:
        """Count the named fields that records lack. In CSV, what one lacks they all do."""
        names = dict.fromkeys(filter(None, [*self.keep, self.date_field]))
        is_csv = source.format == Format.csv
        for record in records:
            if is_csv and names:
                record = respelt(record, names)
            for name in lacking(record, names, self.text_field):
                if is_csv:
                    raise InputError(no_such_field(record, name, self.text_field))
                tally.lacking[name] = tally.lacking.get(name, 0) + 1
            yield record

    def fingerprint(self) -> str:
        """A digest of all but the input that decides a shard's output. Paths are no part of it."""
        pipeline, shipped = self.model, BUNDLED
        if is_shipped(self.model):
            pipeline, shipped = DEFAULT_PIPELINE, SHIPPED[self.model]
        files = [
            (path.relative_to(folder).as_posix(), digest(path))
            for folder in filter(None, (folder_of(pipeline), shipped.folder))
            for path in list_files(folder)
            if path.is_file() and "__pycache__" not in path.parts
        ]
        types, statuses, *others = self.wanted
        options: list[object] = [sorted(types), sorted(statuses), *others]
        options += [self.text_field, self.date_field, self.keep]
        summary = json.dumps([__version__, version("spacy"), options, files])
        return hashlib.sha256(summary.encode()).hexdigest()


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
