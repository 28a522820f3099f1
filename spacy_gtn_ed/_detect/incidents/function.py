"""`spacy_gtn_ed.incidents`: the rows of `gtn-ed incidents`, from Python's own objects."""

from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from typing import Any

from spacy.tokens import Doc

from ..reading.fields import Fields, field_names
from ..records import Wanted
from ..table import Model, as_names, results_of
from ..who import checked
from .listing import Listing
from .reports import report_of
from .rows import IncidentTable


def incidents(
    data: Iterable[str | Mapping[str, Any] | Doc],
    model: Model = None,
    *,
    separate: bool = False,
    aggregates: bool = False,
    types: str | Iterable[str] | None = None,
    status: str | Iterable[str] | None = None,
    min_score: float | None = None,
    text_field: str = "text",
    title_field: str | None = None,
    date_field: str | None = None,
    date_order: str | None = None,
    keep: str | Iterable[str] | None = None,
    near: str | None = None,
    gazetteer: str | PathLike[str] | None = None,
    who: str | Iterable[str] | None = None,
) -> list[dict[str, Any]]:
    """Return a dict for each incident, with its evidence, as `gtn-ed incidents` writes it.

    `data` and `model` are as for `table`. With `separate`, articles are not joined.
    """
    wanted = Wanted(as_names(types), as_names(status), min_score, incidents=True)
    wanted = wanted._replace(near=near, gazetteer=fspath(gazetteer) if gazetteer else None)
    wanted = wanted._replace(who=checked(as_names(who)))
    fields = Fields(text_field, title_field, date_field, field_names(as_names(keep)))
    listing = Listing(wanted, separate=separate, aggregates=aggregates)
    with results_of(data, model, wanted, fields, date_order) as (results, _):
        rows = listing.rows(report_of(result, fields) for result in results)
        return list(map(IncidentTable(fields.keep).line, rows))
