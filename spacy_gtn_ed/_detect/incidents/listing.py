"""From articles' reports to the rows that were asked for."""

from collections.abc import Iterable, Iterator
from functools import cache

from ..._incidents import Incident
from ..._pipe.choosing import matches, named_types
from ..._shipped.catalogue import BUNDLED
from ..records import Wanted
from ..who import is_among
from .reports import ArticleReport, Listed, separately
from .store import Store


class Listing:
    """Filters come after the join, so that they change no row's cells or id."""

    def __init__(self, wanted: Wanted, *, separate: bool, aggregates: bool) -> None:
        self._wanted, self._separate, self._aggregates = wanted, separate, aggregates
        self.count = self.left_out = 0

    def rows(self, reports: Iterable[ArticleReport], store: Store) -> Iterator[Listed]:
        apart = (row for report in reports for row in separately(report))
        for listed in apart if self._separate else store.joined(reports):
            if self._keeps(listed.incident):
                self.count += 1
                yield listed
            else:
                self.left_out += 1

    def check_names(self, store: Store) -> None:
        """With no input, no model is there to refuse a misspelt type or status."""
        types, statuses = store.values_of("label"), store.values_of("status")
        named_types(self._wanted.types, [*BUNDLED.manifest["types"], *types])
        named_types(self._wanted.statuses, [*BUNDLED.manifest["statuses"], *statuses], "status")

    def _keeps(self, incident: Incident) -> bool:
        wanted, parties = self._wanted, incident.agent + incident.suspect + incident.patient
        return (
            (self._aggregates or not incident.is_aggregate)
            and _is_named(incident.label, wanted.types or ("all",))
            and _is_named(incident.status or "actual", wanted.statuses or ("actual",))
            and incident.score >= (wanted.min_score or 0)
            and (not wanted.who or is_among(wanted.who, parties))
        )


@cache
def _is_named(label: str, names: tuple[str, ...]) -> bool:
    parts = (part.strip() for name in names for part in name.split(","))
    return label in names or any(matches(part, [label]) for part in parts)
