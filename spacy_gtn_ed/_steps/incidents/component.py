"""`gtn_incidents`: say what an article tells of each of its incidents, in `doc._.incidents`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..._incidents import Incident, set_incidents
from ..._pipe.view import events_on_tokens, shown_keys
from ..._place import Place
from ..._shipped.catalogue import BUNDLED
from ..cutting import Component
from ..phrases import LISTS
from .article import Article, Told, kind_of
from .choosing import Option, choose, over, pooled
from .grouping import Group, sample
from .merging import merge_events
from .parties import Parties, by_cell
from .setting import Setting
from .tolls import count_injured, count_killed, is_own

INCIDENTS = "gtn_incidents"
LEAST_SCORE = 0.55

# As `choose`, but its third argument is the mentions or the party that the choice is about.
Chooser = Callable[[str, list[Option], Any, float | None], Option]


@Language.factory(INCIDENTS, requires=["token.tag", "token.dep", "span._.place"])
def make_incidents(nlp: Language, name: str) -> Component:
    return add_incidents


def add_incidents(doc: Doc) -> Doc:
    incidents: dict[int | None, Incident] = {}
    for key in shown_keys(doc):
        events = events_on_tokens(doc, key)
        if any(event.incident is None for event in events):
            events = events_on_tokens(merge_events(doc), key)
        if events:
            article, groups = Article(doc, events), defaultdict(list)
            for mention in article.mentions:
                groups[mention.event.incident].append(mention)
            incidents.update(zip(groups, describe(article, [*groups.values()]), strict=True))
    set_incidents(doc, {n: one for n, one in incidents.items() if not _is_false_alarm(one)})
    return doc


def _is_false_alarm(incident: Incident) -> bool:
    """Most of these are a doubtful word, such as "called". Other types have other scores."""
    is_ours = incident.label in BUNDLED.manifest["types"]
    return is_ours and not incident.is_main and incident.score < LEAST_SCORE


def _choose(choice: str, options: list[Option], _: Any, least: float | None) -> Option:
    return choose(choice, options, least)


def describe(article: Article, groups: list[Group], ask: Chooser = _choose) -> Iterator[Incident]:
    """Fill each incident's cells. Training gives its own `ask`."""
    setting, parties, shapes = Setting(article), Parties(article), [*map(_shape, groups)]
    mains = [Option(groups[n], [*shape, f"number {min(n, 4)}"]) for n, shape in enumerate(shapes)]
    main = ask("main", [Option(None, ["none"]), *mains], None, 0.2).value
    # The crime behind an arrest is background, but the opening may still say where and when.
    first_harm = next((group for group in groups if group[0].part != "other"), None)
    day, town, dead = None, None, 0  # Of the story's crime.
    for group, shape in zip(groups, shapes, strict=True):
        is_lead = group is main or (group is first_harm and group[0].sentence.rank < 4)
        label = ask("label", _labels(group), group, None)
        kind = kind_of(label.value)
        status = _status(group, kind)
        about = [f"main {group is main}", f"lead {is_lead}", f"{status}", f"is {kind}"]
        about += over("size", len(group), 1, 3)
        dates = setting.date_options(group, about, is_lead)
        is_crime = is_lead and kind == "attack"  # Its report nearly always says when and where.
        date = ask("date", dates, group, 0.1 if is_crime else 0.4 if is_lead else 0.5)
        if date.share < (0.8 if is_crime else 0.6):  # It may as well be another of the days.
            date = dates[0]
        towns, areas = setting.place_options(group, about, is_lead)
        place = area = ask("town", towns, group, 0.2 if is_crime else 0.3 if is_lead else 0.4)
        has_town = place.value is not None
        if not isinstance(place.value, Place):  # A village that is on no map still has a region.
            area = ask("area", areas, group, 0.1 if place.value else 0.4)
            place = place if has_town else area
        is_aggregate = ask("aggregate", _yes([*shape, about[0]]), group, 0.5).value
        if (is_lead and kind == "natural") or any(map(_has_a_day, sample(group))):
            is_aggregate = False  # A disaster is one over all its days.
        harm = [m for m in group if is_aggregate or is_own(m, group[0], date.value)]
        killed = count_killed(harm)
        if is_crime:
            day, town, dead = date.value, place.value, killed.value or 0
        elif kind in LISTS["violence"] and 0 < (killed.value or 0) <= dead:
            is_same = date.value in (day, None) and (place.value == town or not has_town)
            if is_same and LISTS["not_the_story"].isdisjoint(group[0].sentence.cues):
                harm, killed = [], Option(None, [])  # The story's crime has counted these dead.
        cells = {"label": label, "date": date, "place": place, "killed": killed}
        cells["injured"] = count_injured(harm, killed.value or 0)
        people = []
        for name, options in parties.options(group, kind, is_lead):
            may_accuse = any(option.value.cell == "suspect" for option in options[1:])
            people.append(ask("party", options, (group, name), 0.5 if may_accuse else 0.25))
        names: dict[str, Any] = {}
        for cell, chosen in by_cell(people).items():
            names[cell], cells[cell] = tuple(one.value.name for one in chosen), chosen[0]
        best = min(group, key=lambda m: (m.status != status, m.sentence.rank or 3, -len(m.roles)))
        sureness = [*about[:2], group[0].part, *over("size", len(group), 1, 3)]
        sureness += over("score", max(m.event.score or 1 for m in group), 0.5, 0.7, 0.9, 0.97)
        filled = [(cell, option) for cell, option in cells.items() if option.value is not None]
        yield Incident(
            label=label.value,
            status=status,
            score=round(ask("score", _yes(sureness), (group, label.value, status), 0).chance, 4),
            quote=article.evidence(best.trigger).quote,
            date=date.value,
            place=getattr(place.value, "name", place.value),
            location=area.value,
            killed=killed.value,
            injured=cells["injured"].value,
            is_main=group is main,
            is_aggregate=is_aggregate,
            evidence={c: article.evidence(o.source) for c, o in filled},
            **names,
        )


def _has_a_day(mention: Told) -> bool:
    """As "Monday's bombing" has, though the article be undated."""
    words = {*mention.before[:3]}.union(*(p.words for p in mention.roles.get("time", ())))
    is_one = mention.part == "cause" and mention.token.tag_ != "NNS"
    return is_one and "since" not in words and any(w.endswith(("day", "day's")) for w in words)


def _yes(clues: list[str]) -> list[Option]:
    return [Option(False, []), Option(True, ["yes", *clues])]


def _shape(group: Group) -> list[str]:
    """How an article tells of an incident."""
    clues = [f"begins {min(group[0].sentence.rank, 5)}", *over("size", len(group), 1, 2, 4, 8)]
    clues += [f"cue {cue}" for cue in group[0].sentence.cues]
    for m in sample(group):
        clues += [f"kind {m.kind}", m.status, f"word {m.word}", f"form {m.form}"]
        clues += [f"date {len(m.event.date or '')}", *(f"after {word}" for word in m.before[:2])]
        if (rank := m.sentence.rank) < 3:
            clues += [f"{rank} {m.token.dep_}", f"{rank} {m.part}", f"{rank} {len(m.ancestors)}"]
            clues.append(f"{rank} first {m is m.sentence.mentions[0]}")
        clues += [f"time {word}" for p in m.roles.get("time", ()) for word in sorted(p.words)]
        clues += over("toll", sum(p.size or 0 for p in m.roles.get("patient", ())), 1, 99, 999)
    return list(dict.fromkeys(clues))


def _labels(group: Group) -> list[Option]:
    """A cause gives its type to its harm. A killing that is deliberate is an attack."""
    if taught := [m for m in group if m.part == "other"]:
        return [Option(taught[0].event.label, [], taught[0].trigger)]
    options, kinds = [], {m.kind for m in group}
    for m in sample(group, 20):
        gap = min(m.sentence.rank - group[0].sentence.rank, 2)
        clues = [m.kind, f"{m.kind} {m.word}", f"{m.part} {gap}", f"{m.part} {m.status}"]
        options.append(Option(m.event.label, clues, m.trigger))
        if m.event.label.startswith("Life:") and kinds <= LISTS["harm"]:
            clues = [f"by {clue}" for clue in (m.word, *m.roles, *m.sentence.cues, m.status)]
            options.append(Option("Conflict:Attack", ["implied", *clues], m.trigger))
    return pooled(options)


def _status(group: Group, kind: str) -> str | None:
    """Harm that any mention takes for a fact has happened, as has a crime that has a charge."""
    for m in group if group[0].part != "other" or kind in LISTS["offence"] else ():
        if m.status == "actual":
            return m.event.status
    for m in group if kind in LISTS["offence"] else ():
        others = {other.kind for other in sample(m.sentence.mentions) if other.status == "actual"}
        is_charge = m.event.status == "uncertain" and others & LISTS["accusal"]
        if is_charge and LISTS["plot"].isdisjoint(m.before):
            return "actual"
    return Counter(m.event.status for m in group).most_common(1)[0][0]
