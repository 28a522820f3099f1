"""The names in an article, and which of them have one bearer."""

import re
import tomllib
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from spacy.tokens import Doc

from ..._events import Range
from ..._io.text.words import is_common
from ..._shipped.catalogue import NAMING
from ..cleaning import text_of
from ..phrases import AGE_AFTER
from ..places.gazetteer import shipped

_LISTS = tomllib.loads((NAMING / "words.toml").read_text("utf-8"))
LIST_OF = {word: name for name, words in _LISTS.items() for word in words.split()}
SIDES = ("accused", "victim", "official")
PEOPLE, SUBJECTS = ("male", "female", "person", *SIDES), ("nsubj", "nsubjpass")
SEX_OF = dict.fromkeys(("he", "him", "his", "himself"), "male")
SEX_OF |= dict.fromkeys(("she", "her", "hers", "herself"), "female")

_KINDS = {"PERSON": "person", "ORG": "group", "": ""}  # Any other entity is a "thing".
# In the letters of `NamedText._letter`: as in 'Omar al-Bashir', 'Lewis "Scooter" Libby'.
_NAME = re.compile(r'(?:p-)?N(?:"N"N|[p-]*N|-n|[pn]+N)*')
_YEARS_OLD = re.compile(r"\b(\d\d?)[- ]years?[- ]old(?: [\w.-]+){0,4}\Z")
_HONOUR = re.compile("[A-HJ-Z]{2,3}")  # OBE, but not III.
_SHORT_TITLE = re.compile(r"[A-Z][a-z]{1,3} \.")  # "Sgt." is two tokens.
_NAMESAKES = 20  # Of one word. No more are looked at.


@dataclass(eq=False, slots=True)
class Bearer:
    """A person or group. One that is only described, or is one of two namesakes, has no name."""

    name: str | None
    kind: str  # "person", "group", "either", "thing", or empty if nothing shows which.
    words: tuple[str, ...] = ()
    sex: str = ""
    age: str = ""
    nouns: set[str] = field(default_factory=set)  # Its titles and descriptions.
    roles: set[str] = field(default_factory=set)  # In events, and any of `SIDES`.
    heads: list[int] = field(default_factory=list)  # The tokens at which it is named.
    hints: list[str] = field(default_factory=list)  # The sexes of pronouns just after those.

    @property
    def is_titled(self) -> bool:
        return any(LIST_OF.get(noun) in PEOPLE for noun in self.nouns)

    def may_be(self, other: "Bearer") -> bool:
        return len({self.sex, other.sex, ""}) < 3 and len({self.age, other.age, ""}) < 3

    def absorb(self, other: "Bearer") -> None:
        self.sex, self.age = self.sex or other.sex, self.age or other.age
        if other.is_titled or not self.kind or (other.kind == "person" and self.kind != "group"):
            self.kind = other.kind
        self.nouns |= other.nouns
        self.roles |= other.roles
        self.heads += other.heads
        self.hints += other.hints


class NamedText:
    """A Doc's annotations in lists, which are quick to read, and its names."""

    def __init__(self, doc: Doc, roles: dict[Range, set[str]]) -> None:
        """`roles` holds the mentions that are asked about, with their parts in events."""
        attrs: list = ["IDX", "LENGTH", "HEAD", "SENT_START", "TAG", "DEP", "ENT_TYPE"]
        array: Any = doc.to_array(attrs)
        starts, lengths, steps, breaks = array[:, :4].astype("int64").T
        self.text = text_of(doc)
        self.starts, self.ends = starts.tolist(), (starts + lengths).tolist()
        self.words = [self.text[a:b] for a, b in zip(self.starts, self.ends, strict=True)]
        self.lower = [word.lower().rstrip(".") for word in self.words]
        self.lists = [LIST_OF.get(word, "") for word in self.lower]
        self.heads = [i + step for i, step in enumerate(steps.tolist())]
        self.sentences = (breaks == 1).cumsum().tolist()
        columns = array[:, 4:].T.tolist()
        label = {key: doc.vocab.strings[key] for key in set().union(*columns)}
        self.tags, self.deps, self.entities = ([label[key] for key in keys] for keys in columns)
        self.children = defaultdict(list)
        for i, head in enumerate(self.heads):
            self.children[head].append(i)
        self.head_at = {
            (a, b): self._head(bisect_right(self.ends, a), bisect_left(self.starts, b))
            for a, b in roles
        }
        self.roles: dict[int, set[str]] = {}
        for place, head in self.head_at.items():
            self.roles.setdefault(head, set()).update(roles[place])
        self.bearers: dict[int, Bearer] = {}  # By each token of a name, or of a noun beside it.
        self._join([one for run in self._runs() if (one := self._name(*run))])

    def _head(self, start: int, end: int) -> int:
        """The last of some tokens that depends on none of the others."""
        inside = range(start, end)
        tops = (i for i in reversed(inside) if self.heads[i] == i or self.heads[i] not in inside)
        return next(tops, end - 1)

    def described(self, i: int) -> Bearer:
        """What a noun or pronoun tells of its bearer."""
        listed = SEX_OF.get(self.lower[i]) or self.lists[i]
        one = Bearer(None, "group" if listed == "group" else "", nouns={self.lower[i]})
        side = "official" if self.lower[i].startswith("spokes") else listed
        one.roles = {*self.roles.get(i, ()), *({side} & {*SIDES})}
        if listed in PEOPLE:
            one.kind, one.age = "person", self._age(i)
            one.sex = listed if listed in ("male", "female") else ""
        return one

    def _age(self, last: int) -> str:
        """It stands before or after a phrase: "34-year-old Ada Orr", "a man, 34,"."""
        end = self.ends[last]
        age = AGE_AFTER.match(self.text, end) or _YEARS_OLD.search(self.text, max(end - 50, 0), end)
        return age[1] if age and self.lower[last] not in SEX_OF else ""

    def _letter(self, i: int) -> str:
        """N is a name's word, and p a particle. Only some names have an n, such as "of"."""
        word, entity = self.words[i], self.entities[i]
        if word[0].isupper():
            is_proper = self.tags[i].startswith("NNP") and self.lists[i] != "time"
            return "N" if is_proper or (entity in ("PERSON", "ORG") and word != "The") else " "
        if self.lists[i] == "link" or word == "'":
            is_of_group = word in ("of", "for") and self.lists[i - 1] == "group"
            return "n" if is_of_group or entity == "ORG" else " "
        if word in '"“”' or (word == "-" and self.ends[i - 1] == self.starts[i]):
            return "-" if word == "-" else '"'
        if entity == "PERSON" and self.words[i - 1] == "-":
            return "n"
        return "p" if self.lists[i] == "particle" else " "

    def _runs(self) -> Iterator[tuple[int, int]]:
        """A capital proves nothing at a sentence's start, nor in a headline full of them."""
        tokens, sentences = zip(self.words, self.lists, self.entities, strict=True), self.sentences
        letters = [
            self._letter(i) if listed or entity or not word.islower() else " "
            for i, (word, listed, entity) in enumerate(tokens)
        ]
        words = zip(self.words, self.tags, sentences, strict=True)
        plain = {number for word, tag, number in words if tag[:1] in "VN" and word.islower()}
        proper = [i for i, letter in enumerate(letters) if letter == "N"]
        sure = {i for i in proper if i and sentences[i - 1] == sentences[i] in plain}
        known = {self.lower[i] for i in sure}
        for i in proper:
            if self.lower[i] not in known and is_common(self.lower[i]):
                letters[i] = "N" if i + 1 in sure else " "
        start = 0
        for size in Counter(sentences).values():
            for run in _NAME.finditer("".join(letters[start : start + size])):
                yield start + run.start(), start + run.end()
            start += size

    def _name(self, first: int, end: int) -> Bearer | None:
        """Read a run of capitals as titles and then a name. It may be a title alone."""
        lists, head = self.lists, self._head(first, end)
        if first > 1 and _SHORT_TITLE.fullmatch(" ".join(self.words[first - 2 : first])):
            first -= 2 if lists[first - 2] in PEOPLE else 0
        last = end - 1 - (lists[end - 1] == "suffix" and end - first > 1)
        start, kind = first, _KINDS.get(self.entities[last], "thing")
        titles = [i for i in range(first, last) if lists[i] in PEOPLE]
        if kind != "person" and (lists[last] in PEOPLE or (lists[last] and first == last)):
            return None
        is_surname = kind == "person" and last == first + 1 and len(self.lower[last]) > 3
        if lists[last] in ("group", "thing") and not is_surname:
            kind, titles = lists[last], []
        elif titles:
            start, kind = titles[-1] + 1 + (self.words[titles[-1] + 1] in "-."), "person"
            if lists[start] == "link":
                return None
        while kind == "person" and start < last - 1 and self._is_title(start, last):
            start += 1
        while kind == "person" and start < end - 2 and _HONOUR.fullmatch(self.words[end - 1]):
            end -= 1
        words = tuple(word.replace(".", "") for word in self.lower[start:end] if word[:1].isalnum())
        if not words:
            return None
        name = self.text[self.starts[start] : self.ends[end - 1]].partition(",")[0]
        one = Bearer(name, kind, words, heads=[head])
        one.roles.update(*(self.roles.get(i, ()) for i in range(first, end)))
        beside = [i for i in self.children[head] if self.deps[i] == "appos" or i == first - 1]
        if first and self.lower[first - 1] == "the" and not titles and kind in ("person", ""):
            one.kind = "group"
        if self.deps[head] == "appos" and kind != "thing":
            beside.append(self.heads[head])
        nouns = [i for i in beside if self.tags[i] == "NN" or lists[i] in PEOPLE]
        # "Orr, his brother, and his mother" are three.
        nouns = [i for i in nouns if "conj" not in (self.deps[j] for j in self.children[i])]
        for i in (*titles, *nouns):
            one.absorb(self.described(i))
        one.age = one.age or self._age(end - 1)
        is_unsure = one.kind in ("thing", "") and words[1:] and not lists[last]
        if is_unsure and self.deps[head] not in ("pobj", "compound") and not shipped().areas(name):
            one.kind = "person" if one.age else "either"
        self.bearers |= dict.fromkeys([*nouns, *range(first, end)], one)
        return one

    def _is_title(self, i: int, last: int) -> bool:
        """Whether a word before two others is no part of a name, as in "Democrat Ada Orr"."""
        is_other = self.entities[last] == "PERSON" != self.entities[i]
        return is_other or (self.words[i - 1] == "of" and self.lists[i - 2] in PEOPLE)

    def _join(self, names: list[Bearer]) -> None:
        """Give each name to the one bearer of a fuller form of it, or to nobody if two have one."""
        self._hint({one.heads[0]: one for one in names if one.kind not in ("group", "thing")})
        by_word: dict[str, list[Bearer]] = defaultdict(list)
        joined, uses = {}, Counter(one.words for one in names)
        for one in sorted(names, key=lambda one: -len(one.words)):
            fuller = [b for b in by_word[one.words[0]][:_NAMESAKES] if self._shortens(one, b)]
            fuller = [b for b in fuller if b.words == one.words] or fuller
            fuller = [b for b in fuller if b.heads[0] < one.heads[0]] or fuller
            fuller.sort(key=lambda b: min(b.heads))
            if uses[one.words] > 3 and not any(b.roles or b.heads[1:] for b in fuller[1:]):
                del fuller[1:]  # The others are only named in passing, as relatives are.
            if len(fuller) == 1:
                joined[one] = fuller[0]
                fuller[0].absorb(one)
            elif fuller:
                one.name = None
            else:
                for word in {*one.words, _initials(one)}:
                    by_word[word].append(one)
        self.bearers = {i: joined.get(one, one) for i, one in self.bearers.items()}

    def _hint(self, people: dict[int, Bearer]) -> None:
        """A pronoun hints at the sex of the last person who was named, if that was a subject."""
        tokens = (i for i, word in enumerate(self.lower) if word in SEX_OF or i in people)
        for i, j in pairwise(tokens):
            is_near = self.sentences[j] - self.sentences[i] < 2
            if is_near and i in people and j not in people and self.deps[i] in (*SUBJECTS, "appos"):
                people[i].hints.append(SEX_OF[self.lower[j]])

    def _shortens(self, short: Bearer, full: Bearer) -> bool:
        if not short.may_be(full):
            return False
        if short.words in (full.words, (_initials(full),)):
            return True
        # Mrs Orr may be the wife of any Orr who is not known to be a woman.
        is_doubtful = short.sex and short.sex not in (full.sex, *full.hints)
        if (is_doubtful and (full.hints or "mrs" in short.nouns)) or {*short.words} - {*full.words}:
            return False
        lists, head = [LIST_OF.get(word) for word in full.words], short.heads[0]
        if full.kind != "person" and {"group", "thing"} & {*lists}:  # "Labour", "the Labour Party".
            after = lists[full.words.index(short.words[-1]) + 1 :]
            return short.kind != "thing" and not short.is_titled and {*after} <= {"group"}
        if short.words[1:]:
            is_start = short.words == full.words[: len(short.words)]
            is_same = is_start or short.words[-1] == full.words[-1]
            return is_same and "suffix" not in lists and full.kind != "group"
        if short.kind == "thing" and self.lower[head - 1] in ("in", "at", "near", "to", "from"):
            return False
        if short.words[0] == full.words[-1]:
            return full.kind == "person" or "thing" not in (short.kind, full.kind)
        is_introduced = full.heads[0] < head or self.sentences[head] < 3  # Or is about to be.
        return is_introduced and full.kind in ("person", "either")


def _initials(one: Bearer) -> str:
    return "" if one.kind == "person" else "".join(re.findall(r"\b[A-Z]+", one.name or "")).lower()
