"""Read the whole time expression around an argument, and what its sentence does with it."""

import re
from bisect import bisect_right
from datetime import date
from typing import NamedTuple

from spacy.tokens import Doc, Token

from .._events import PARTS, EventMention, Mention, Range
from .cleaning import text_of
from .time_phrases import FUTURE, PAST, Piece, Viewpoint, find_pieces, resolve

# In characters. These keep the time linear in the length of a text.
MAX_LENGTH = 100  # Of an argument that is read.
REACH = 50  # Of an expression, on each side of its argument.
STORY = 600  # Of a year that the text has named.
SPEECH = 2000  # Of a quotation, on each side of a time in it.

_JOINT = re.compile(r"(?:[\s,.()-]|\b(?:the|of|on|in|at)\b|['’]s\b)*", re.IGNORECASE)
_DAY_GAP = re.compile(r"[.-]?\s*(?:(?:the|of)\s+)?", re.IGNORECASE)
_LIMIT = re.compile(
    r"\b(?:since|until|till|by|before|after|between|through|to|(?:ahead|as|eve) of|prior to)"
    r"\s+(?:the\s+)?$",
    re.IGNORECASE,
)
_WHEN = re.compile(r",?\s+when\b")  # "Since May, when six died" dates the deaths.
_RANGE = re.compile(r"\s*(?:[-–—/]+|to|until|till|through|into|and|or|&)\s*", re.IGNORECASE)
_STRAIGHT = str.maketrans("“”‘’", "\"\"''")
_QUOTATION = re.compile(
    r"""(?<![\w.,!?])" [^"]* (?:(?<!\n)")?  # One that goes on in the next paragraph is left open.
      | (?<!\w)'(?=[a-zA-Z]) (?:(?!\s'[a-zA-Z] | (?<!s)'(?!\w)).)*  # "Rebels' " may not end it.
        (?:'(?!\w) | (?<=[.!?])(?=\n+'))""",
    re.VERBOSE | re.DOTALL,
)
_MODIFIERS = {"compound", "nummod", "nmod", "amod", "poss"}
_BEFORE_A_YEAR = {"in", "of", "during", "since", "from", "until", "early", "late", "mid", "-"}
_AMOUNTS = {"than", "least", "nearly", "almost", "about", "some", "estimated", "over", "all"}
_COUNTED = {"block", "people", "men", "women", "children", "troops", "soldiers", "others"}


class Expression(NamedTuple):
    start: int
    end: int
    pieces: list[Piece]
    is_whole: bool  # Every word is understood, and it is not one end of a range.

    @property
    def kinds(self) -> set[str]:
        return {piece.kind for piece in self.pieces}


class Times:
    """Reads the times of one Doc. With no tags or parse, it goes by the words alone."""

    def __init__(self, doc: Doc, ends: set[int]) -> None:
        """`ends` are the offsets at which events' times end."""
        self.doc, self.text, self._ends = doc, text_of(doc), ends
        self._starts = doc.to_array("IDX").tolist()
        self._asides = [p for p in doc.spans.get(PARTS, ()) if p.label_ in ("dateline", "byline")]
        self._aside_starts = [part.start_char for part in self._asides]
        self._expressions: dict[tuple[int, int, Range], Expression] = {}

    def token(self, offset: int) -> Token:
        return self.doc[bisect_right(self._starts, offset) - 1]

    def neighbour(self, token: Token, step: int) -> Token:
        """The word before (-1) or after (1). At the end of the text, it is the token itself."""
        for i in (token.i + step, token.i + 2 * step):
            if 0 <= i < len(self.doc) and not self.doc[i].is_space:
                return self.doc[i]
        return token

    def expression(self, time: Mention, event: EventMention) -> Expression:
        if (key := (time.start, time.end, self._sentence(event))) not in self._expressions:
            self._expressions[key] = self._read(*key)
        return self._expressions[key]

    def _sentence(self, event: EventMention) -> Range:
        return event.sentence or (0, len(self.text))

    def _read(self, start: int, end: int, sentence: Range) -> Expression:
        if end - start > MAX_LENGTH:
            return Expression(start, end, [], False)
        first = self.token(min(start, max(sentence[0], start - REACH))).idx
        last = self.token(max(end, min(sentence[1], end + REACH)) - 1)
        found = find_pieces(self.text, first, last.idx + len(last))
        found = [p for i, p in enumerate(found) if self._is_time(found, i, (start, end))]
        pieces = [p for p in found if p.start < end and p.end > start]
        # "Two years" alone is a length of time.
        if not pieces or (pieces[-1].kind == "ago" and pieces[-1].end > end):
            return Expression(start, end, [], False)
        before = [p for p in found if p.end <= start]
        after = [p for p in found if p.start >= end]
        while before and self._joins(before[-1], pieces[0], before[-1]):
            pieces.insert(0, before.pop())
        while after and self._joins(pieces[-1], after[0], after[0]):
            pieces.append(after.pop(0))
        start, end = min(start, pieces[0].start), max(end, pieces[-1].end)
        edges = [start, *(edge for p in pieces for edge in (p.start, p.end)), end]
        is_whole = all(
            _JOINT.fullmatch(self.text, *gap) for gap in zip(edges[::2], edges[1::2], strict=True)
        )
        is_whole = is_whole and not self._is_range(before, pieces, after)
        is_whole = is_whole and not self._may_count(pieces)
        return Expression(start, end, pieces, is_whole and not any(map(self._is_named, pieces)))

    def _is_time(self, found: list[Piece], i: int, argument: Range) -> bool:
        """Not the verb "may", "Theresa May", "the sun", or a count."""
        piece = found[i]
        if self._is_surname(piece) or self.counts_in_a_month(self.token(piece.start)):
            return False
        is_inside = argument[0] <= piece.start < argument[1]
        if piece.kind in ("month", "weekday") and not is_inside:
            name = self.token(piece.end - 1)
            return " " in piece.words or (not name.is_lower and "subj" not in name.dep_)
        if piece.kind not in ("day", "year"):
            return True
        has_month = self._has_month(found, i)
        if is_inside and has_month:
            return True
        token = self.token(piece.start)
        if piece.kind == "day" and not has_month:
            return not piece.words.isdigit() and token.dep_ not in _MODIFIERS  # "Monday the 3rd".
        return not self.is_count(token)

    def _is_surname(self, piece: Piece) -> bool:
        name = self.token(piece.start)
        first, following = self.neighbour(name, -1), self.neighbour(name, 1)
        if piece.kind != "month" or following.text[0].isdigit() or _is_time_word(first.lower_):
            return False
        return first.dep_ == "compound" and first.head == name and first.is_title

    def counts_in_a_month(self, number: Token) -> bool:
        """As in "in March 20 people died". A day would have "on", or "the"."""
        month, following = self.neighbour(number, -1), self.neighbour(number, 1)
        if not (number.is_digit and len(number) < 3 and following.is_alpha):
            return False
        if number.head.tag_ == "NN" or self.neighbour(month, -1).lower_ not in ("in", "during"):
            return False
        return [p.kind for p in find_pieces(month.text, 0, len(month))] == ["month"]

    def _may_count(self, pieces: list[Piece]) -> bool:
        """Whether the year after a month may as well be a count: "on May 3 2000 people died"."""
        first, year = pieces[0], pieces[-1]
        if year.kind != "year" or all(piece.kind != "month" for piece in pieces):
            return False
        if self.neighbour(self.token(first.start), -1).lower_ == "the":
            return False
        noun = self.neighbour(self.token(year.start), 1)
        noun = noun.head if noun.dep_ in ("amod", "compound") else noun
        is_plural = noun.tag_ == "NNS" and noun.lower_ != "police"
        return noun.lower_ in _COUNTED or (is_plural and year.words.endswith("00"))

    def _has_month(self, found: list[Piece], i: int) -> bool:
        """Whether a piece stands beside a month, or after a month and its day."""
        piece, earlier = found[i], found[max(0, i - 2) : i]
        if piece.kind == "year" and [p.kind for p in earlier] == ["month", "day"]:
            return piece.start - earlier[-1].end <= 2
        gap = _DAY_GAP if piece.kind == "day" else _JOINT
        return any(
            p.kind == "month"
            and gap.fullmatch(self.text, min(p.end, piece.end), max(p.start, piece.start))
            for p in found[max(0, i - 1) : i + 2]
        )

    def is_count(self, number: Token) -> bool:
        """As in "by 1885 aftershocks", unlike "the 1885 riots" and "in 1885 police came"."""
        previous, following, noun = (
            self.neighbour(number, -1),
            self.neighbour(number, 1),
            number.head,
        )
        if previous.lower_ in _AMOUNTS or following.lower_ == "block":
            return True
        may_be_year = previous.lower_ in _BEFORE_A_YEAR
        if not number.dep_:
            is_noun = following.is_lower and not following.is_stop
            return is_noun and not may_be_year and previous.lower_ not in ("the", "a")
        if number.dep_ != "nummod" or noun.i < number.i or noun.tag_ not in ("NNS", "NNPS"):
            return number.dep_ in ("dobj", "nsubjpass", "quantmod") and not may_be_year
        if may_be_year and noun.dep_ != "pobj":
            return False
        is_definite = any(child.dep_ in ("det", "poss") for child in noun.lefts)
        return noun.lower_ in _COUNTED or not is_definite

    def _joins(self, left: Piece, right: Piece, new: Piece) -> bool:
        """Only small words part them, and the new one is not another noun's, as in "May's vote"."""
        gap = self.text[left.end : right.start]
        if not _JOINT.fullmatch(gap) or gap.count("\n") > 1:
            return False
        if left.kind in ("year", "month") and gap.split() == ["on"]:
            return False  # "Jailed for the raid in 2011 on March 3".
        if new.kind == "detail":
            return "(" not in gap  # That gives the same moment in another zone.
        if self.neighbour(self.token(new.end - 1), 1).tag_ == "POS" and " " in new.words:
            return False
        return not ({"in", "on", "at"}.intersection(gap.split()) and self.modifies_noun(new))

    def _is_range(self, before: list[Piece], pieces: list[Piece], after: list[Piece]) -> bool:
        """As in "Monday and Tuesday", "from 2015 to 2018", "3-5 May" and "May 3-5"."""
        first, last, text = pieces[0], pieces[-1], self.text
        earlier = [p.end for p in before if p.kind != "detail"][-1:]
        if first.kind == "day":
            numbers = re.compile(r"\d(?:st|nd|rd|th)?").finditer(
                text, first.start - 15, first.start
            )
            earlier += [number.end() for number in numbers]
        if any(_RANGE.fullmatch(text, end, first.start) for end in earlier):
            return True
        if not (joint := _RANGE.match(text, last.end)):
            return False
        if last.kind in ("day", "year") and re.match(
            r"\d\d?(?![\d,.]\d)", text[joint.end() : joint.end() + 4]
        ):
            return True
        return any(p.start == joint.end() for p in after) and any(p.kind != "detail" for p in after)

    def _is_named(self, piece: Piece) -> bool:
        """Some day other than the nearest: "on Founders Monday", "on the Monday after the vote"."""
        if piece.kind != "weekday" or (day := self.token(piece.start)).dep_ != "pobj":
            return False
        previous = self.neighbour(day, -1)
        if previous.dep_ == "compound" and previous.is_title:
            return self.neighbour(previous, -1).lower_ == "on" and previous.head == day
        return previous.lower_ in ("the", "a") and not self.neighbour(day, 1).tag_.startswith("NN")

    def modifies_noun(self, piece: Piece) -> bool:
        """As in "Monday's raid" and "the May 3 attack"."""
        token = self.token(piece.end - 1)
        if self.neighbour(token, 1).lower_ in ("'s", "’s"):
            return True
        for _ in range(3):  # Its head may be the rest of the time, as in "Monday night".
            if token.dep_ not in _MODIFIERS:
                return False
            token = token.head
            if token.idx >= piece.end and not _is_time_word(token.lower_):
                return True
        return False

    def is_anothers(self, time: Expression, event: EventMention) -> bool:
        """Whether it only bounds the event, as "since May" does, or dates a charge's crime."""
        if self.modifies_noun(time.pieces[-1]):
            noun = self.token(time.end - 1).head
            is_own = (
                self.token(event.start) in (noun, noun.head) or 0 <= event.start - time.end <= 3
            )
            return event.label.startswith("Justice") and not is_own
        if not _LIMIT.search(self.text, max(0, time.start - 20), time.start):
            return False
        return not (event.start > time.end and _WHEN.match(self.text, time.end))

    def is_quoted(self, time: Expression) -> bool:
        """Whether a quotation that opens in its paragraph holds it."""
        before = self.text[max(0, time.start - SPEECH) : time.start].rpartition("\n\n")[2]
        text = (before + self.text[time.start : time.end + SPEECH]).translate(_STRAIGHT)
        return any(found.start() < len(before) < found.end() for found in _QUOTATION.finditer(text))

    def story_year(
        self, time: Expression, event: EventMention, today: date, direction: int
    ) -> int | None:
        """Another year that the text is telling of."""
        sentence = self._sentence(event)
        first = sentence[0] if direction == FUTURE else 0  # No story is set in the future.
        start = self.token(max(first, time.start - STORY)).idx
        found = find_pieces(self.text, start, min(sentence[1], time.end + REACH * 2))
        story = None
        for i, piece in enumerate(found):
            is_after = piece.start >= time.end
            if time.start <= piece.start < time.end or self._is_aside(piece.start):
                continue
            is_dated = self._has_month(found, i)
            if piece.kind in ("year", "ago", "iso") or piece.words.endswith(" year"):
                if is_after and not (is_dated and story is None):
                    continue  # Only as in "held in March and freed in June 2011".
                if self._sets_story(piece, is_told=piece.end in self._ends and not is_after):
                    year = int((resolve([piece], Viewpoint(today)) or str(today))[:4])
                    story = year if (year - today.year) * (direction or PAST) > 0 else None
            elif piece.kind in ("near", "shift", "weekday") and not is_dated:
                is_word = piece.kind != "weekday" or piece.words.endswith("day")
                if is_word and piece.end <= sentence[0]:
                    story = None  # It has come back to the present.
        return story

    def _sets_story(self, year: Piece, is_told: bool) -> bool:
        """Not "since 1990", "1990 people" or "a 1990 Ford"."""
        if _LIMIT.search(self.text, max(0, year.start - 20), year.start) and not is_told:
            return False
        if year.kind == "year" and self.is_count(self.token(year.start)):
            return False
        return is_told or not self.modifies_noun(year)

    def _is_aside(self, offset: int) -> bool:
        i = bisect_right(self._aside_starts, offset)
        return i > 0 and offset < self._asides[i - 1].end_char


def _is_time_word(word: str) -> bool:
    return word in ("day", "week", "month", "year") or bool(find_pieces(word, 0, len(word)))
