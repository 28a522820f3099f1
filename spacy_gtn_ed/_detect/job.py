"""The settings of one run, in a form that can be sent to a worker."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from .. import __version__
from .._errors import InputError
from .._internals import placed_extensions
from .._io.pipelines import folder_of
from .._io.reading import list_files
from .._layers.memory import keep_few_kernels
from .._loading import is_shipped
from .._shipped.catalogue import BUNDLED, PARSER_WEIGHTS, SHIPPED
from .incidents.reports import ReportLines
from .reading.fields import Fields, lacking, no_such_field, requiring, stored_as, with_near
from .reading.files import read
from .reading.record_dates import ANY_ORDER, DateOrder, with_dates
from .reading.sources import Format, Source
from .reading.survey import check_fields, shared_orders
from .records import InputRecord, Result, Tally, Wanted
from .running.batching import with_pauses
from .writing.page import fitting_a_page
from .writing.rows import Table

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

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
    only_kept: bool = False  # Write no field but those, the id and the text.
    title_field: str | None = None
    date_order: DateOrder | None = None
    shared_orders: frozenset[DateOrder] = ANY_ORDER  # For a file whose own dates show none.

    @property
    def fields(self) -> Fields:
        near = self.wanted.near_field
        return Fields(self.text_field, self.title_field, self.date_field, self.keep, near)

    def surveyed(self, sources: list[Source]) -> "Job":
        """Check the named fields before any work, and learn the order of the run's dates."""
        files = [source for source in sources if not source.is_stream]
        if files == sources:
            check_fields(files, self.fields, skip_bad=self.skip_bad)
        if self.date_field and not self.date_order and len(sources) > 1:
            return replace(self, shared_orders=shared_orders(files, self.fields))
        return self

    def runner(self, *, keep_docs: bool = False) -> "Runner":
        from .running.runner import Runner

        keep_few_kernels()
        nlp = self.load(self.model, self.gpu_id)
        return Runner(nlp, self.wanted, keep_docs=keep_docs, is_private=True)

    def table(self, runner: "Runner") -> Table:
        if self.wanted.incidents:
            return ReportLines(self.fields)
        return Table(runner.roles, self.keep, merge=self.wanted.merge, text_field=self.text_field)

    def run(
        self,
        runner: "Runner",
        sources: list[Source],
        tally: Tally,
        note: Callable[[str], None],
        *,
        for_page: bool = False,
        is_known: Callable[[InputRecord], bool] = lambda record: False,
    ) -> Iterator[list[Result]]:
        """Yield batches of results, and count them in `tally`. A known record is only counted."""

        def is_new(record: InputRecord | None) -> bool:
            tally.records += (known := bool(record and is_known(record)))
            return not known

        readers = ((source, self.read(source, tally, note)) for source in sources)
        records = chain.from_iterable(with_pauses(r) if s.is_stream else r for s, r in readers)
        is_streamed = any(source.is_stream for source in sources)  # So it was not surveyed.
        checked = requiring(records, self.fields) if is_streamed else records
        kept = (record and self._kept(record) for record in filter(is_new, checked))
        for batch in runner.run(fitting_a_page(kept) if for_page else kept):
            tally.records += len(batch)
            tally.events += sum(len(result.events) for result in batch)
            tally.cut_off += sum(bool(r.cleaned and r.cleaned.is_cut_off) for r in batch)
            for result in batch:
                if result.not_english:
                    tally.not_english += 1
                    tally.first_not_english = tally.first_not_english or result.record.where
            yield batch
        if is_streamed and tally.skipped and not tally.records:
            raise InputError("Every record is bad.")

    def read(
        self, source: Source, tally: Tally, note: Callable[[str], None]
    ) -> Iterator[InputRecord]:
        def skip(message: str) -> None:
            tally.skipped += 1
            note(f"Skipped {message}.")

        on_bad = skip if self.skip_bad else None
        fields = self.fields
        records = read(source, fields, on_bad, note)
        date = stored_as(self.date_field, self.text_field) if self.date_field else None
        if date:
            records = with_dates(
                records, date, on_bad, order=self.date_order, elsewhere=self.shared_orders
            )
        names = fields.others
        for record in records:
            for name in lacking(record, names, self.text_field):
                if source.format == Format.csv:  # What one row lacks, they all do.
                    raise InputError(no_such_field(record, name, fields))
                tally.lacking[name] = tally.lacking.get(name, 0) + 1
            if date in record.fields and not record.published:
                tally.undated += 1
            yield with_near(record, fields)

    def _kept(self, record: InputRecord) -> InputRecord:
        if not self.only_kept:
            return record
        names = {"id", "text", *(stored_as(name, self.text_field) for name in self.keep)}
        fields = {key: value for key, value in record.fields.items() if key in names}
        return record._replace(fields=fields, left_out=_users_keys(record.doc))

    def fingerprint(self) -> str:
        """A digest of all but the input that decides a shard's output. Paths are no part of it."""
        dump = self.wanted.gazetteer and digest(Path(self.wanted.gazetteer))
        types, statuses, *others = self.wanted._replace(gazetteer=dump)
        options: list[object] = [sorted(types), sorted(statuses), *others]
        options += [self.text_field, self.date_field, self.keep, self.only_kept]
        options += [self.title_field, self.date_order, sorted(self.shared_orders)]
        summary = json.dumps([__version__, version("spacy"), options, model_digest(self.model)])
        return hashlib.sha256(summary.encode()).hexdigest()


def model_digest(model: str) -> str:
    """A digest of a pipeline's files, wherever they lie."""
    folders = [folder_of(model), BUNDLED.folder]
    if is_shipped(model):
        folders = [PARSER_WEIGHTS.parent, SHIPPED[model].folder]
    files = [
        (path.relative_to(folder).as_posix(), digest(path))
        for folder in filter(None, folders)
        for path in list_files(folder)
        if path.is_file() and "__pycache__" not in path.parts
    ]
    return hashlib.sha256(json.dumps(files).encode()).hexdigest()


def _users_keys(doc: "Doc | None") -> tuple[object, ...]:
    """The keys of a Doc's user data that are neither ours nor a token's or a span's extension."""
    if doc is None:
        return ()
    keys = doc.user_data.keys() - placed_extensions(doc)
    return tuple(key for key in keys if not str(key).startswith(("gtn_", "spacy_gtn_ed")))


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
