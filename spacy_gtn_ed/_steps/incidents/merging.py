"""`gtn_merge_events`: number the mentions of each incident, and of each event within it."""

from dataclasses import replace
from itertools import count

from spacy.language import Language
from spacy.tokens import Doc

from ..._events import set_details
from ..._pipe.view import event_keys, events_on_tokens
from ..cutting import Component
from ..phrases import LISTS, SAME, UNLIKE, compare
from .article import Article, Told
from .grouping import Group, dates_agree, group_mentions, have_two_causes, sample

MERGE = "gtn_merge_events"
MAX_EVENTS = 12  # The latest of an incident, which a mention may join.
_NEAR = 500  # Characters, over which a mention may point back in other words.


@Language.factory(MERGE, requires=["doc.spans", "token.tag", "token.dep"], assigns=["doc.spans"])
def make_merger(nlp: Language, name: str) -> Component:
    return merge_events


def merge_events(doc: Doc) -> Doc:
    """Without arguments, nothing tells an incident's events apart, so they get no `group`."""
    incidents, groups = count(), count()
    for key in event_keys(doc):
        if not (events := events_on_tokens(doc, key)):
            continue
        has_roles, numbered = any(event.arguments is not None for event in events), []
        for mentions, incident in zip(
            group_mentions(Article(doc, events)), incidents, strict=False
        ):
            for same in _events_of(mentions):
                group = next(groups) if has_roles else None
                numbered += [replace(m.event, incident=incident, group=group) for m in same]
        set_details(doc, sorted(numbered), key)
    return doc


def _events_of(incident: Group) -> list[Group]:
    """A wrong merge loses an event, so a mention that fits two joins neither."""
    events: list[Group] = []
    for mention in incident:
        latest = events[-MAX_EVENTS:]
        fitting = [e for e in latest if not any(_differ(mention, other) for other in sample(e))]
        if len(fitting) == 1:
            fitting[0].append(mention)
        else:
            events.append([mention])
    return events


def _differ(later: Told, earlier: Told) -> bool:
    """Whether two mentions of an incident tell of different events, such as two of its deaths."""
    one, other = later.event, earlier.event
    if (one.label, one.status) != (other.label, other.status):
        return True
    if one.date and other.date and not dates_agree(one.date, other.date):
        return True
    if not LISTS["anew"].isdisjoint(later.before[:2]) or have_two_causes(later, earlier):
        return True
    shared = later.roles.keys() & earlier.roles.keys() - {"time"}
    ways = {role: compare(later.roles[role], earlier.roles[role]) for role in shared}
    clocks = [
        {w for p in m.roles.get("time", ()) for w in p.words if w.isdigit()}
        for m in (later, earlier)
    ]
    if max(ways.values(), default=SAME) > UNLIKE or (
        all(clocks) and clocks[0].isdisjoint(clocks[1])
    ):
        return True
    is_story = earlier.sentence.rank == 0  # It may name whom its headline describes.
    for role in (role for role in shared if ways[role] == UNLIKE):
        is_named = is_story and any(phrase.is_name for phrase in later.roles[role])
        if not is_named and (role in ("patient", "reason") or SAME not in ways.values()):
            return True
    if is_story or later.word[:4] == earlier.word[:4]:
        return False
    is_far = one.start - other.end > _NEAR
    is_new = not {"a", "an"}.isdisjoint(later.before[:1])
    return (is_new and ways.get("patient") != SAME) or (is_far and SAME not in ways.values())
