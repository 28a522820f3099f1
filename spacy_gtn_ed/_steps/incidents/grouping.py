"""Which mentions are one incident. Each in turn joins an earlier incident, or begins its own."""

from collections import defaultdict
from collections.abc import Callable

from ..._shipped.catalogue import BUNDLED
from ..phrases import SAME, Phrase, compare
from .article import Article, Told
from .choosing import Option, choose, over

# These keep the time linear in the length of a text.
MAX_CANDIDATES = 3  # The latest incidents that a mention may join, beside the first of its kind.
MAX_COMPARED = 6  # Of an incident's mentions, or a sentence's.

# Violence is told again and again, in captions and teasers too, so doubt joins it.
_LEAST = dict.fromkeys(("attack", "die", "injure"), 0.33)

Group = list[Told]
Picker = Callable[[Told, list[Option]], Option]


def group_mentions(article: Article, pick: Picker | None = None) -> list[Group]:
    """Return the incidents in the order of their first mentions. Training gives its own `pick`."""
    groups: list[Group] = []
    group_of: dict[Told, Group] = {}
    recent: dict[str, list[Group]] = defaultdict(list)  # By family. The latest is last.
    first: dict[str, Group] = {}
    # In a sentence, a cause comes before its harm, which then tends to join it.
    for mention in sorted(article.mentions, key=lambda m: (m.sentence.number, m.part == "harm")):
        family = mention.kind if mention.part == "other" else ""
        candidates = recent[family][::-1]
        others = [first[family]] if family in first else []
        if mention.part == "harm":  # A type that a user has taught may be a cause.
            others += [group_of[m] for m in _neighbours(mention) if _causes(m, mention)]
        for group in others:
            if not any(group is candidate for candidate in candidates):
                candidates.append(group)
        if family == "" and any(m.kind == "accident" for m in sample(mention.sentence.mentions)):
            candidates = [group for group in candidates if not have_two_causes(mention, group[0])]
        chosen = None
        if candidates and mention.status != "generic":
            options = _options(mention, candidates, first.get(family))
            least = _LEAST.get(mention.kind, 0.5)
            chosen = (pick(mention, options) if pick else choose("group", options, least)).value
        if chosen is None:
            groups.append(chosen := [])
        chosen.append(mention)
        group_of[mention] = chosen
        if mention.status != "generic":
            first.setdefault(family, chosen)
            kept = [group for group in recent[family] if group is not chosen]
            recent[family] = [*kept[1 - MAX_CANDIDATES :], chosen]
    return sorted((sorted(g, key=lambda m: m.event) for g in groups), key=lambda g: g[0].event)


def sample(group: Group, most: int = MAX_COMPARED) -> Group:
    """Its first and last mentions."""
    return group if len(group) <= most else group[: most // 2] + group[-most // 2 :]


def dates_agree(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one)


def have_two_causes(one: Told, other: Told) -> bool:
    """As "five died in a crash" and "five died in a fire" have, unless one is the headline."""
    stems = []
    for sentence in (one.sentence, other.sentence):
        mentions = sample(sentence.mentions)
        new = {m.word[:4] for m in mentions if m.part == "cause" and m.form in ("NN a", "NN an")}
        stems.append(new if sentence.rank and any(m.kind == "die" for m in mentions) else set())
    return all(stems) and stems[0].isdisjoint(stems[1])


def _neighbours(mention: Told) -> Group:
    return [other for other in sample(mention.sentence.mentions) if other is not mention]


def _causes(cause: Told, harm: Told) -> bool:
    is_taught = cause.event.label not in BUNDLED.manifest["types"] and cause.part == "other"
    return is_taught and cause.status != "generic" and harm.token.i in cause.ancestors[1:3]


def _options(mention: Told, candidates: list[Group], first: Group | None) -> list[Option]:
    part, form, sentence = mention.part, mention.form, mention.sentence
    own = [f"form {form}", f"form {part} {form}", f"{part} {mention.status}", f"is {mention.kind}"]
    own += [f"word {mention.word}", f"rank {min(sentence.rank, 4)} {part}"]
    own += [f"after {word}" for word in mention.before[:3]]
    own += [f"cue {cue}" for cue in sentence.cues]
    own += [f"has {role} {part}" for role in mention.roles]
    own += [f"beside {other.kind}" for other in _neighbours(mention) if other.part == "other"]
    options = [Option(None, ["new", *own])]
    for rank, group in enumerate(candidates):
        gap = min(sentence.number - group[-1].sentence.number, 4)
        is_first, has_kind = group is first, any(m.kind == mention.kind for m in sample(group))
        how = f"{part} {has_kind}"
        clues = [how, f"gap {gap} {how}", f"gap {gap}", f"back {min(rank, 3)} {is_first}"]
        clues += [f"first {is_first} {form}", f"near {min(gap, 2)} {form}"]
        clues += [f"first {is_first} {min(gap, 2)} {cue}" for cue in sentence.cues]
        clues += over("size", len(group), 1, 2, 4, 8)
        begins = min(group[0].sentence.rank, 2)
        clues.append(f"ranks {begins} {min(sentence.rank, 3)} {len(group) > 1}")
        if part != "other":  # A headline or a teaser has yet to say when and to whom.
            told = {role for m in sample(group) for role in m.roles} & {"time", "patient"}
            clues.append(
                f"told {sorted(told)} {is_first} {form[-2:] == ' a' or 'time' in mention.roles}"
            )
        clues += dict.fromkeys(_links(mention, sample(group)))
        options.append(Option(group, clues))
    return options


def _links(mention: Told, group: Group) -> list[str]:
    """How a mention compares with an incident's."""
    part, sentence = mention.part, mention.sentence
    lead = next((m for m in group if m.part != "harm"), group[0])
    statuses = {m.status for m in group}
    status = mention.status if mention.status in statuses else lead.status
    clues = [
        f"kinds {mention.kind} {lead.kind}",
        f"parts {part} {lead.part} {mention.kind == lead.kind}",
    ]
    clues += [f"status {mention.status} {status} {part}", f"status {mention.status == status}"]
    is_echo = any(m.word[:4] == mention.word[:4] for m in group)
    clues += [f"echo {is_echo} {part}", f"echo {is_echo} {mention.form}"]
    clues += [f"led by {lead.form}", f"forms {mention.token.tag_} {lead.token.tag_}"]
    for other in group:
        if other.sentence is sentence:
            way = _path(mention, other)
            clues += [f"path {way}", f"path {way} {part} {other.part} {mention.kind == other.kind}"]
            later = max(mention, other, key=lambda m: m.event)
            clues += [f"joined by {word}" for word in later.before[:2]]
    # A harm's arguments also describe the cause beside it.
    beside = [m for m in _neighbours(mention) if m.part != "other" and part != "other"]
    beside = [m for m in beside if m not in group]
    is_near = group[-1].sentence is sentence
    for source, tellers in (("own", [mention]), ("beside", [] if is_near else beside)):
        found: dict[str, list[int]] = defaultdict(list)
        for teller in tellers:
            for role, phrases in teller.roles.items():
                found[role] += _comparisons(teller, role, phrases, group)
        for role, ways in found.items():
            best = min(ways, default=None)
            clues += [f"{source} {role} {best}", f"{source} {role} {best} {part} {is_near}"]
            clues += [f"{source} agrees"] if best == SAME else []
        for day in {teller.event.date for teller in tellers if teller.event.date}:
            agree = [dates_agree(day, m.event.date) for m in group if m.event.date]
            way = str(any(agree) if agree else None)
            clues += [f"{source} date {way} {len(day)}", f"{source} date {way} {mention.kind}"]
    if not is_near:
        shared = set().union(*(sentence.words & m.sentence.words for m in group))
        clues += over("shared", sum(len(word) > 4 for word in shared), 0, 1, 2, 4)
        if years := {
            word for word in sentence.words if word[:2] in ("19", "20") and len(word) == 4
        }:
            clues.append(f"year {bool(years & shared)}")
    return clues


def _comparisons(mention: Told, role: str, phrases: list[Phrase], group: Group) -> list[int]:
    """The dead and the injured of one incident are different people."""
    ways = [(m, compare(phrases, m.roles[role])) for m in group if role in m.roles]
    return [way for m, way in ways if way == SAME or m.kind == mention.kind or role != "patient"]


def _path(one: Told, other: Told) -> str:
    """The arcs up from each trigger to where they meet."""
    doc, shared = one.token.doc, {*one.ancestors} & {*other.ancestors}
    up, down = ([doc[i].dep_ for i in m.ancestors if i not in shared] for m in (one, other))
    return f"{up[-1:]} {down[-1:]} {len(up + down) > 2}" if shared else "far"
