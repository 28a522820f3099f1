"""Whom each pronoun and description stands for: a linear ranker that reads an article in order."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice, repeat
from math import exp
from typing import NamedTuple

from .finding import PEOPLE, SEX_OF, SUBJECTS, Bearer, NamedText

_PRONOUNS = dict.fromkeys(("i", "me", "my", "it", "its", "they", "them", "their", "we"), "other")
_PRONOUNS |= dict.fromkeys(SEX_OF, "he")
_REMEMBERED, _BEHIND, _AHEAD = 40, 7, 3  # Bearers: in all, and as one mention's candidates.
# "The suspect" is nobody of whom the article says none of these.
_ACCUSING = {"accused", "Justice:patient", "Conflict:agent", "Crime:agent", "Life:agent"}
_HARMED = {"victim", "Life:patient", "Conflict:patient", "Crime:patient"}
_YOUNG = ("baby", "infant", "toddler", "child", "boy", "girl", "teen", "teenager", "juvenile")
_ANOTHER = {"another", "other", "second", "third", "fourth", "fifth", "unidentified", "unnamed"}
_STEPS = 3  # Up from each end of a path.


class Choice(NamedTuple):
    token: int
    kind: str  # "he", "other" pronoun, or a word for a "person". Each has its own weights.
    candidates: list[tuple[Bearer, list[str]]]  # With their clues. The first is someone new.
    bearer: Bearer
    probability: float


class Ranker:
    def __init__(self, article: NamedText, weights: dict[str, dict[str, float]]) -> None:
        self._article, self._weights = article, weights
        self._named = [b for b in dict.fromkeys(article.bearers.values()) if b.kind != "thing"]
        self._named.sort(key=lambda bearer: min(bearer.heads))
        self._firsts = [min(bearer.heads) for bearer in self._named]
        people = [bearer for bearer in self._named if bearer.kind == "person"]
        self._main = sorted(people, key=lambda bearer: -len(bearer.heads))[:1]
        self._recent: dict[Bearer, tuple[int, float]] = {}  # Its last token, and how sure that is.
        self._subject: dict[Bearer, int] = {}  # The sentence in which it was last one.
        self._heard: dict[Bearer, str] = {}  # The sex of its last pronoun.
        self._last_of: dict[str, Bearer] = {}  # By sex.

    def choices(self) -> Iterator[Choice]:
        a = self._article
        names = {i: bearer for bearer in self._named for i in bearer.heads}
        for i in range(max(a.roles.keys() - a.bearers.keys(), default=-1) + 1):
            word = a.lower[i]
            if i in a.bearers:
                if i in names:
                    self._note(names[i], i, 1.0)
            elif word in SEX_OF or (i in a.roles and word in _PRONOUNS):
                yield self._choose(i, _PRONOUNS[word])
            elif a.lists[i] in PEOPLE and a.deps[i] not in ("compound", "amod", "attr"):
                yield self._choose(i, "person")
            elif a.deps[i] in SUBJECTS and a.tags[i] in ("NN", "CD"):  # It may be a person.
                self._note(a.described(i), i, 1.0)

    def _note(self, bearer: Bearer, i: int, sureness: float) -> None:
        self._recent.pop(bearer, None)
        self._recent[bearer] = i, sureness
        if len(self._recent) > _REMEMBERED:
            del self._recent[next(iter(self._recent))]
        if self._article.deps[self._top(i)] in SUBJECTS:
            self._subject[bearer] = self._article.sentences[i]

    def _top(self, i: int) -> int:
        """The token whose place in the clause this one shares."""
        return self._article.heads[i] if self._article.deps[i] in ("appos", "conj") else i

    def _fits(self, new: Bearer, bearer: Bearer, i: int) -> bool:
        a = self._article
        if not bearer.words and a.lower[i] not in SEX_OF:
            return False
        if not bearer.words and bearer.kind != "person":
            return a.sentences[i] - a.sentences[self._recent[bearer][0]] < 2
        if "accused" in new.roles and bearer.roles.isdisjoint(_ACCUSING):
            return False
        if new.kind == "person" and bearer.kind == "group":  # A subject may be a person after all.
            return bearer in self._subject and not a.lists[bearer.heads[0]]
        return new.may_be(bearer) and (new.kind, bearer.kind) != ("group", "person")

    def _choose(self, i: int, kind: str) -> Choice:
        a = self._article
        new, word, ahead = a.described(i), a.lower[i], bisect_right(self._firsts, i)
        behind = (b for b in reversed(self._recent) if self._fits(new, b, i))
        later = (b for b in self._named[ahead : ahead + _REMEMBERED] if self._fits(new, b, i))
        ranks = {b: 9 for b in self._main if self._fits(new, b, i)}
        ranks |= {b: -n for n, b in enumerate(islice(later, 1 if kind == "he" else _AHEAD), 1)}
        ranks |= {b: n for n, b in enumerate(islice(behind, _BEHIND))}
        before = [j for j in a.children[i] if a.deps[j] in ("det", "poss", "nummod", "amod")]
        marks = [a.lower[j] if a.deps[j] in ("det", "amod") else a.deps[j] for j in before]
        form = word if kind == "other" else a.tags[i]
        if word not in _PRONOUNS:
            form = next((m[0] for m in marks if m in ("a", "an", "another", "the", "poss")), "")
        own = (form, f"{form} {min(a.sentences[i], 4)}", word, new.kind, *marks)
        candidates = [(new, [f"new {clue}" for clue in ("all", *own, *new.roles)])]
        candidates += [(b, self._clues(i, form, new, b, rank)) for b, rank in ranks.items()]
        weight = self._weights[kind].get
        odds = [exp(sum(map(weight, clues, repeat(0.0)))) for _, clues in candidates]
        bearer, probability = candidates[odds.index(max(odds))][0], max(odds) / sum(odds)
        is_another = not _ANOTHER.isdisjoint(marks) and bearer in self._recent
        if (kind != "he" and probability < 0.5) or is_another or self._is_barred(bearer, new, i):
            bearer = new
        if kind == "he":
            self._last_of[new.sex] = bearer
        if probability > 0.6:
            bearer.roles |= new.roles
            if kind == "he":
                self._heard.setdefault(bearer, new.sex)
            elif kind != "other" and probability > 0.8:
                bearer.absorb(new)
        if kind != "other" or bearer is not new:
            self._note(bearer, i, probability)
        return Choice(i, kind, candidates, bearer, probability)

    def _is_barred(self, bearer: Bearer, new: Bearer, i: int) -> bool:
        """No weight can make a victim the accused, or tie a spokesman to what he tells of."""
        a, word = self._article, self._article.lower[i]
        if not bearer.name or new.kind != "person":
            return word in ("it", "its") and bearer.kind == "person"
        if word in _YOUNG and int(bearer.age or 0) > 19:
            return True
        is_subject = any(a.deps[self._top(head)] in SUBJECTS for head in bearer.heads)
        if not bearer.words[1:] and (bearer.name.isupper() or not is_subject):
            return True  # It is likelier a dateline, a town or a broadcaster.
        sides = _side(new), _side(bearer)
        if "Justice:patient" in new.roles and sides[1] == "harmed":
            return True
        if word in SEX_OF:
            return "official" in bearer.roles and _takes_part(new) and not _takes_part(bearer)
        is_alike = (new.age and bearer.age) or word in bearer.nouns
        return {*sides} == {"harmed", "accused"} or (bearer.roles <= {"official"} and not is_alike)

    def _clues(self, i: int, form: str, new: Bearer, bearer: Bearer, rank: int) -> list[str]:
        a = self._article
        j, sureness = self._recent.get(bearer) or (bearer.heads[0], 1.0)
        here, word, top = a.sentences[i], a.lower[i], self._top(j)
        gap, is_named = max(-3, min(here - a.sentences[j], 4)), bool(bearer.words)
        how = "name" if j in a.bearers else _PRONOUNS.get(a.lower[j], "noun")
        speaks = [a.lists[a.heads[k]] == "speech" for k in (i, top)]
        clues = [
            f"rank {rank}",
            f"gap {gap} {form} {j < i}",
            f"as {a.deps[top]} {min(gap, 2)}",
            f"as {a.deps[top]} {a.deps[i]} {gap == 0}",
            f"subject {min(here - self._subject.get(bearer, -9), 3)}",
            f"by {how} {is_named} {int(sureness**2 * 4)}",
            f"kind {bearer.kind} {new.kind or word} {min(len(bearer.words), 2)}",
            f"named {min(len(bearer.heads), 5)} {bearer in self._main}",
            f"listed {'conj' in (a.deps[k] for k in (j, *a.children[j]))}",
            f"speaks {speaks} {gap == 0} {'official' in bearer.roles}",
        ]
        if gap == 0:
            up, down = self._path(i, j)
            clause = f"{down in SUBJECTS} {'comp' in up} {'cl' in up}"
            clues.append(f"clause {form} {a.deps[i]} {clause}")
            clues += [f"path {up} {down} {j < i}", f"down {down} {j < i}", f"up {up} {bool(down)}"]
        if sex := new.sex:
            heard, agree = self._heard.get(bearer), bearer.hints.count(sex)
            clues.append(f"sex {bool(bearer.sex)}")
            clues.append(f"heard {heard and heard == sex}")
            clues.append(f"hints {min(agree, 2)} {min(len(bearer.hints) - agree, 2)}")
            clues.append(f"last {self._last_of.get(sex) is bearer} {how} {min(gap, 2)}")
        if new.roles:
            clues += [f"roles {own} {other}" for own in new.roles for other in bearer.roles or [""]]
        if word not in _PRONOUNS:
            is_alike = word in bearer.nouns or word in bearer.words
            clues += [f"alike {is_alike} {word == 'old'}", f"alike {is_alike} {form}"]
            clues.append(f"age {bool(new.age)} {bool(bearer.age)}")
            clues += [f"opening {min(here, 4)} {rank}", f"again {form} {j < i} {min(here, 3)}"]
        return clues

    def _path(self, i: int, j: int) -> tuple[str, str]:
        """The labels of the arcs from each token up to where they meet, or up a few steps."""
        a, ways = self._article, ([i], [self._top(j) if self._top(j) != i else j])
        for way in ways:
            while len(way) <= 2 * _STEPS and a.heads[way[-1]] != way[-1]:
                way.append(a.heads[way[-1]])
        shared = {*ways[0]} & {*ways[1]}
        up, down = ([a.deps[k] for k in way if k not in shared] for way in ways)
        return ">".join(up[:_STEPS]), ">".join(down[:_STEPS])


def _side(one: Bearer) -> str:
    is_harmed, is_accused = bool(one.roles & _HARMED), bool(one.roles & _ACCUSING)
    return "" if is_harmed == is_accused else "harmed" if is_harmed else "accused"


def _takes_part(one: Bearer) -> bool:
    return any(not role.startswith(("official", "Contact:", "Justice:agent")) for role in one.roles)
