"""An article as the choices read it: its sentences, and its mentions with what surrounds them."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import islice

from spacy.tokens import Doc, Token

from ..._events import PARTS, EventMention, Events, Mention, Range
from ..._incidents import Evidence
from ..._io.text.cleaning import Cleaned
from ..._io.text.parts import HEADLINE
from ..cleaning import text_of
from ..phrases import LISTS, PATTERNS, WORDS, Phrase, Wording, plain_role

_OPENING = 2000  # Characters, in which to look for the headline if no step has marked it.
_LONGEST_QUOTE = 600  # Characters, on each side of the words quoted.
_WORD = re.compile(r"\w+")
_WORDS = {cue: words.split() for cue, words in WORDS["cues"].items()}
_CUES = {w: [cue for cue in _WORDS if w in _WORDS[cue]] for ws in _WORDS.values() for w in ws}


class StorySentence:
    def __init__(self, text: str, number: int, start: int, end: int) -> None:
        self.text, self.number, self.start, self.end = text[start:end], number, start, end
        self.mentions: list[Told] = []
        self.rank = 0  # 0 in the headline, 1 as far as the first event of the story, and so on.

    @cached_property
    def words(self) -> set[str]:
        return set(_WORD.findall(self.text.lower()))

    def between(self, start: int, end: int) -> list[str]:
        """Its words between two offsets of the article, in lower case."""
        return _WORD.findall(
            self.text[max(0, start - self.start) : max(0, end - self.start)].lower()
        )

    @cached_property
    def cues(self) -> list[str]:
        return sorted({cue for word in self.words & _CUES.keys() for cue in _CUES[word]})


class Told:
    """A mention. Its `part` in an incident is "cause", "harm" or "other"."""

    def __init__(self, event: EventMention, token: Token, sentence: StorySentence, words: Wording):
        self.event, self.token, self.sentence = event, token, sentence
        self.kind = kind_of(event.label)
        self.status = (event.status or "actual").casefold()
        self.trigger = event.start, event.end
        self.word = token.lower_
        self.part = next((part for part in ("harm", "cause") if self.kind in LISTS[part]), "other")
        self.roles: dict[str, list[Phrase]] = {}
        for argument in event.arguments or ():
            self.roles.setdefault(plain_role(argument.label), []).append(words.phrase(argument))
        if "patient" not in self.roles and self.word in LISTS["after_count"]:  # "Five shot".
            start = max(sentence.start, event.start - 30)
            found = PATTERNS["count"].search(words.text, start, event.start)
            phrase = found and words.phrase(Mention(*found.span(), "patient"))
            if phrase and 0 < (phrase.number or 0) < 1000:
                self.roles["patient"] = [phrase]
        self.before = sentence.between(event.start - 40, event.start)[:-5:-1]  # From the nearest.
        self.form = token.tag_
        if self.form.startswith("NN"):  # "The raid" is known, and "a raid" is new.
            self.form += " " + next((w for w in self.before if w in LISTS["determiner"]), "")
        self.ancestors = [token.i, *(above.i for above in islice(token.ancestors, 4))]


class Article:
    def __init__(self, doc: Doc, events: Events) -> None:
        self.doc, self.text = doc, text_of(doc)
        self.wording = Wording(self.text)
        offsets = doc.to_array("IDX")
        self._offsets = offsets.tolist()
        self._starts = sorted({0, *offsets[doc.to_array("SENT_START") == 1].tolist()})
        bounds = zip(self._starts, [*self._starts[1:], len(self.text)], strict=True)
        self.sentences = [StorySentence(self.text, n, *bound) for n, bound in enumerate(bounds)]
        self.mentions = [
            Told(event, self.token(event.start), self.sentence(event.start), self.wording)
            for event in events
        ]
        for mention in self.mentions:
            mention.sentence.mentions.append(mention)
        rank, headline_end = 1, _headline_end(doc)
        for sentence in self.sentences:
            if sentence.start >= headline_end:
                sentence.rank = rank
                rank += bool(sentence.mentions)

    def token(self, offset: int) -> Token:
        return self.doc[bisect_right(self._offsets, offset) - 1]

    def sentence(self, offset: int) -> StorySentence:
        return self.sentences[bisect_right(self._starts, offset) - 1]

    def evidence(self, source: Range) -> Evidence:
        (start, end), sentence = source, self.sentence(source[0])
        first = max(sentence.start, start - _LONGEST_QUOTE)
        quote = self.text[first : min(max(sentence.end, end), end + _LONGEST_QUOTE)]
        return Evidence(" ".join(self.text[start:end].split()), " ".join(quote.split()))


def kind_of(label: str) -> str:
    """A type without its family, in lower case."""
    return label.replace(".", ":").rpartition(":")[2].casefold()


def _headline_end(doc: Doc) -> int:
    if PARTS in doc.spans:
        return next((part.end_char for part in doc.spans[PARTS] if part.label_ == HEADLINE), 0)
    cleaned = Cleaned(doc.text[:_OPENING])
    return next((cleaned.place(p.start, p.end)[1] for p in cleaned.parts if p.label == HEADLINE), 0)
