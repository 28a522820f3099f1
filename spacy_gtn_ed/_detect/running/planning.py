"""The steps of one run. They are a list of their own, so the pipeline itself never changes."""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..._internals import twin_of
from ..._layers.inference import FACTORIES, speed_up
from ..._pipe.component import EventDetector
from ..._steps.cutting import CUT, JOIN, hold_back, join
from ..._steps.dates import DATES, add_dates
from ..._steps.incidents.component import INCIDENTS, add_incidents
from ..._steps.incidents.merging import MERGE, merge_events
from ..._steps.names.component import NAMES, add_names
from ..._steps.order import AFTER, BEFORE
from ..._steps.places.component import PLACES, Placer
from ..._steps.restoring import RESTORE
from ..records import Wanted
from .skipping import PlannedStep

# To a pipeline that lacks them.
_ADDED: dict[str, Any] = {
    DATES: add_dates,
    PLACES: Placer(),
    NAMES: add_names,
    MERGE: merge_events,
    INCIDENTS: add_incidents,
}


def plan_steps(nlp: Language, settings: dict[int, dict[str, Any]]) -> list[PlannedStep]:
    """`settings` replace a detector's own, by the detector's `id`."""
    steps = []
    for name, component in nlp.pipeline:
        meta = nlp.get_pipe_meta(name)
        if isinstance(component, EventDetector):
            component = component.with_settings(**settings.get(id(component), {}))
        elif meta.factory in FACTORIES:
            component = copy(component)
            component.model = twin_of(component.model)  # type: ignore[attr-defined]
            speed_up(component.model)  # type: ignore[attr-defined]
        steps.append(PlannedStep(meta.factory, component, meta.requires, meta.assigns))
    last = max((i for i, step in enumerate(steps) if hasattr(step.component, "key")), default=0)
    for factory, component in _ADDED.items():
        if factory not in [step.factory for step in steps[last:]]:
            meta, place = nlp.get_factory_meta(factory), len(steps)
            while place and steps[place - 1].factory in AFTER[AFTER.index(factory) :]:
                place -= 1
            steps.insert(place, PlannedStep(factory, component, meta.requires, meta.assigns))
    return steps


def with_placing(steps: list[PlannedStep], wanted: Wanted, keep_docs: bool) -> list[PlannedStep]:
    """Give `gtn_places` a run's options. If only events need it, it passes over the other Docs."""
    given = {"near": not wanted.near_field and wanted.near, "gazetteer": wanted.gazetteer}
    settings: dict[str, Any] = {name: value for name, value in given.items() if value}
    # A component that we do not know may read them.
    settings["only_for_events"] = steps[-1].factory in AFTER and not (keep_docs or wanted.incidents)
    return [
        s._replace(component=replace(s.component, **settings)) if s.factory == PLACES else s
        for s in steps
    ]


def without_last_restore(steps: list[PlannedStep]) -> list[PlannedStep]:
    """Events can be read from a stand-in, which saves making the other Doc."""
    return steps[:-1] if steps[-1].factory == RESTORE else steps


def run_steps(steps: list[PlannedStep], docs: Iterable[Doc], batch_size: int) -> Iterator[Doc]:
    """As `nlp.pipe`. A long text is cut and joined even if the pipeline has no steps for that."""
    factories = [step.factory for step in steps]
    start = max((i + 1 for i, factory in enumerate(factories) if factory in BEFORE), default=0)
    end = next((i for i in range(start, len(steps)) if factories[i] in AFTER), len(steps))
    before, between, after = (
        [step.component for step in part if step.factory not in (CUT, JOIN)]
        for part in (steps[:start], steps[start:end], steps[end:])
    )
    for component in (*before, hold_back, *between, partial(join, lambda: between), *after):
        if hasattr(component, "pipe"):
            docs = component.pipe(docs, batch_size=batch_size)
        else:
            docs = map(component, docs)
    return iter(docs)
