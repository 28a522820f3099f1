"""`gtn_incidents`: say what an article tells of each of its incidents, in `doc._.incidents`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..._incidents import Incident, set_incidents
from ..._pipe.view import events_on_tokens, shown_keys
from ..._place import Place
from ..cutting import Component
from .article import Article
from .choosing import Option, choose, over, pooled
from .grouping import Group, sample
from .merging import merge_events
from .parties import CELLS, Parties
from .setting import Setting
from .tolls import count_injured, count_killed

INCIDENTS = "gtn_incidents"
# The least probability that fills a cell. An empty one is better than a wrong one.
LEAST = {"date": 0.5, "town": 0.3, "area": 0.5, "party": 0.5}

# It takes the name of a choice, its options, and the mentions or party that it is about.
Chooser = Callable[[str, list[Option], Any], tuple[Option, float]]


@Language.factory(
    INCIDENTS,
    requires=["doc.spans", "token.tag", "token.dep", "span._.place"],
    assigns=["doc.spans"],
)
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
    set_incidents(doc, incidents)
    return doc


def _choose(choice: str, options: list[Option], about: Any) -> tuple[Option, float]:
    return choose(choice, options, LEAST.get(choice))


def describe(article: Article, groups: list[Group], ask: Chooser = _choose) -> Iterator[Incident]:
    """Fill each incident's cells. Training gives its own `ask`."""
    setting, parties = Setting(article), Parties(article)
    shapes = [_shape(group) for group in groups]
    mains = [
        Option(g, [*shape, f"number {min(n, 4)}"])
        for n, (g, shape) in enumerate(zip(groups, shapes, strict=True))
    ]
    main = ask("main", [Option(None, ["none"]), *mains], None)[0].value
    # The crime behind an arrest is background, but the opening may still say where and when.
    first_harm = next((group for group in groups if group[0].part != "other"), None)
    for group, shape in zip(groups, shapes, strict=True):
        is_lead = group is main or (group is first_harm and group[0].sentence.rank < 4)
        label = ask("label", _label_options(group), group)[0]
        kind = label.value.rpartition(":")[2].casefold()
        status = ask("status", _status_options(group, kind), group)[0].value
        about = [
            f"main {group is main}",
            f"lead {is_lead}",
            f"{status}",
            f"is {kind}",
            *over("size", len(group), 1, 3),
        ]
        is_aggregate = ask("aggregate", _yes_or_no([*shape, about[0]]), group)[0].value
        cells = {"label": label}
        cells["date"] = ask("date", setting.date_options(group, about, is_lead), group)[0]
        towns, areas = setting.place_options(group, about, is_lead)
        cells["place"] = ask("town", towns, group)[0]
        if cells["place"].value is None:
            cells["place"] = ask("area", areas, group)[0]
        cells["killed"] = cells["injured"] = killed = Option(None, [])
        if any(m.part != "other" for m in group):
            cells["killed"] = killed = count_killed(group)
            cells["injured"] = count_injured(group, killed.value or 0)
        people: dict[str, list[tuple[bool, float, str, Option]]] = defaultdict(list)
        for name, is_name, options in parties.options(group, kind, is_lead):
            option, probability = ask("party", options, (group, name))
            people[option.value].append((is_name, probability, name, option))
        named: dict[str, Any] = {}
        for cell in filter(people.get, CELLS):
            chosen = [one for one in people[cell] if one[0]] or [max(people[cell])]
            named[cell], cells[cell] = tuple(one[2] for one in chosen), chosen[0][3]
        evidence = {c: article.evidence(o.source) for c, o in cells.items() if o.value is not None}
        best = max(
            group,
            key=lambda m: (m.sentence.rank > 0, m.status == status, -m.sentence.rank, len(m.roles)),
        )
        is_right, probability = ask(
            "score", _yes_or_no(_sureness(group, about)), (group, label.value, status)
        )
        place = cells["place"].value
        location = place if isinstance(place, Place) else None
        yield Incident(
            label=label.value,
            status=status,
            score=round(probability if is_right.value else 1 - probability, 4),
            quote=article.evidence(best.trigger).quote,
            date=cells["date"].value,
            place=location.name if location else place,
            location=location,
            killed=killed.value,
            injured=cells["injured"].value,
            is_main=group is main,
            is_aggregate=is_aggregate,
            evidence=evidence,
            **named,
        )


def _yes_or_no(clues: list[str]) -> list[Option]:
    return [Option(False, []), Option(True, ["yes", *clues])]


def _shape(group: Group) -> list[str]:
    """How an article tells of an incident."""
    first = group[0]
    clues = [f"begins {min(first.sentence.rank, 5)}", *over("size", len(group), 1, 2, 4, 8)]
    clues += [f"cue {cue}" for cue in first.sentence.cues]
    for m in sample(group):
        clues += [
            f"kind {m.kind}",
            m.status,
            f"word {m.word}",
            f"form {m.form}",
            f"date {len(m.event.date or '')}",
        ]
        clues += [f"after {word}" for word in m.before[:2]]
        if m.sentence.rank < 3:
            clues += [
                f"{m.sentence.rank} {clue}"
                for clue in (
                    m.token.dep_,
                    m.part,
                    f"depth {len(m.ancestors)}",
                    f"first {m is m.sentence.mentions[0]}",
                )
            ]
        clues += [f"time {word}" for p in m.roles.get("time", ()) for word in sorted(p.words)]
        clues += over(
            "toll", max((p.size or 0 for p in m.roles.get("patient", ())), default=0), 1, 99, 999
        )
    return list(dict.fromkeys(clues))


def _label_options(group: Group) -> list[Option]:
    """A cause gives its type to its harm. A killing that is deliberate is an attack."""
    causes = [m for m in group if m.part != "harm"]
    options = [
        Option(
            m.event.label,
            [
                m.kind,
                f"{m.kind} {m.word}",
                f"first {n == 0}",
                *over("score", m.event.score or 1, 0.6, 0.9),
            ],
            m.trigger,
        )
        for n, m in enumerate(causes or group)
    ]
    for m in () if causes else group:
        if m.event.label.startswith("Life:"):
            clues = [f"by {clue}" for clue in (m.word, *m.roles, *m.sentence.cues, m.status)]
            options.append(Option("Conflict:Attack", ["implied", *clues], m.trigger))
    return pooled(options)


def _status_options(group: Group, kind: str) -> list[Option]:
    """When only who did it is in doubt, it did happen."""
    counts = Counter(m.event.status for m in group)
    options = []
    for m in group:
        clues = [
            m.status,
            f"{m.status} {m.part}",
            f"most {counts[m.event.status] == max(counts.values())}",
            f"first {m is group[0]}",
        ]
        options.append(Option(m.event.status, clues))
        if m.event.status == "uncertain" and "actual" not in counts:
            options.append(
                Option(
                    "actual", [f"implied {clue}" for clue in ("", kind, m.word, *m.sentence.cues)]
                )
            )
    return pooled(options)


def _sureness(group: Group, about: list[str]) -> list[str]:
    scores = [1.0 if m.event.score is None else m.event.score for m in group]
    clues = [
        *about[:2],
        *over("size", len(group), 1, 3),
        group[0].part,
        *over("roles", max(len(m.roles) for m in group), 0, 1),
    ]
    return clues + over("score", max(scores), 0.5, 0.65, 0.8, 0.9, 0.97, 0.99)
