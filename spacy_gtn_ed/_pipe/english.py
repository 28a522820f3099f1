"""Tell a text in another language, where an English model would find only false events.

Any doubt counts for English. Names tell nothing, and nor does a quotation in an English sentence.
"""

import re
from dataclasses import replace
from itertools import groupby, pairwise

from spacy.attrs import IS_ASCII, LOWER
from spacy.strings import get_string_id  # type: ignore[attr-defined]
from spacy.tokens import Doc, Token

from .._events import EventMention, Events
from .._io.text.words import is_common

NOT_ENGLISH = "gtn_not_english"  # In the user data of a Doc that is in another language.

# No other large language has these as common words.
_ENGLISH = """
    the and that with from it she they his their were have been not this who which after said says
    you would into about when what there him our your than out up against during while
"""
# Common words of other languages in Latin letters. None is English, a unit or part of a name.
_FOREIGN = """
    das und ist nicht ein eine einen einem einer mit auf aus bei nach sich sind wird wurde
    wurden werden haben hatte zum zur vom sie wir ich auch noch wie zwei drei gegen durch waren
    het een niet zijn voor werd heeft ook naar bij zich wordt maar tegen uit twee
    och att som har inte ikke og blev ble etter efter fra ett
    une dans sur qui que sont ont avec elle nous vous deux trois lors leur cette mais selon
    una por fue pero tras uma foi pelo pela nos ao dois duas foram fueron sobre entre muy
    che nel nella sono stato stata stati gli alla dopo anche contro hanno
    nie przez oraz jako byl byla jsou bylo fost sunt pentru egy hogy nem
    bir ile olarak sonra yang dengan untuk tidak dari pada dalam akan itu oleh ang mga
    oli ovat mutta kwa katika
"""
# These are also English, or short for something.
_DOUBTFUL = """
    die hat war am um im er es un uno su si se ce il con pour par pas em ed ha lo non till
    au aux av w z ve ke ng sa ay wa az cu na ja je dem det til est sus han jest din
"""
# These are also parts of names.
_PARTICLES = """
    de der den des zu von van la le les el los las del en et du di da dos op te y e o
    della delle dei
"""
_ENOUGH = 2  # As much as two words that are surely foreign.
_LOANS = re.compile(r"\b(et al|de (novo|facto|jure)|en (route|masse|bloc)|coup d.[eé]tat)\b")
_WORD = re.compile(r"(?:[^\W\d_]{1,2}'(?=\w{3}))?[^\W\d_]+")  # "l'eau", but not "we've".
_OTHER_SCRIPT = re.compile(r"[^\W\d_\0-\u02ff\u1e00-\u1eff][^\0-\u02ff]")
_QUOTATION = re.compile(r"""["“„«][^"“”«»]+["”“»]|(?<!\w)['‘].+?'(?!\w)|\([^()]+\)""")
_ENGLISH_WORDS, _FOREIGN_WORDS, _DOUBTFUL_WORDS, _PARTICLE_WORDS = (
    frozenset(words.split()) for words in (_ENGLISH, _FOREIGN, _DOUBTFUL, _PARTICLES)
)
_ENGLISH_KEYS = frozenset(map(get_string_id, _ENGLISH_WORDS))
_SIGNS = _FOREIGN_WORDS | _DOUBTFUL_WORDS | _PARTICLE_WORDS
_FOREIGN_KEYS = frozenset(map(get_string_id, _SIGNS))


class NotEnglish(list[EventMention]):
    """What the detector predicts for such a Doc: only the events of any English in it."""


def in_english(doc: Doc, events: Events) -> NotEnglish:
    """The events of each sentence, or run of words between foreign ones, that is English."""
    if not events:
        return NotEnglish()
    runs = (list(run) for is_end, run in groupby(doc, _ends_a_run) if not is_end)
    # Amid another script, Latin letters speak for English themselves.
    least = 1 if _OTHER_SCRIPT.search(doc.text) else _ENOUGH
    ends: dict[int, int] = {}  # Where the English ends, by the start of each of its words.
    for words in (*(doc[run[0].i : run[-1].i + 1] for run in runs), *doc.sents):
        english, foreign = _weighed(words.text)
        if english >= least and foreign < 1:
            ends |= {word.idx: words.end_char for word in words}

    def clipped(event: EventMention) -> EventMention:
        inside = (a for a in event.arguments or () if a.start in ends)
        arguments = tuple(replace(a, end=min(a.end, ends[a.start])) for a in inside)
        return replace(event, arguments=arguments) if event.arguments else event

    return NotEnglish(clipped(event) for event in events if event.start in ends)


def _ends_a_run(word: Token) -> bool:
    text = word.lower_
    return "\n" in text or text in _FOREIGN_WORDS or bool(_OTHER_SCRIPT.match(text))


def is_foreign(doc: Doc) -> bool:
    # Nearly all English ends here, before any string is made.
    keys = doc.to_array(LOWER).tolist()
    if 30 * sum(map(_ENGLISH_KEYS.__contains__, keys)) >= len(keys):
        return False
    if _FOREIGN_KEYS.isdisjoint(keys) and doc.to_array(IS_ASCII).all():
        return False
    text = _LOANS.sub(" ", doc.text.replace("’", "'"))
    english, foreign = _weighed(unquoted := _QUOTATION.sub(" ", text))
    if unquoted != text and english <= foreign < _ENOUGH:
        english, foreign = _weighed(text)
    return foreign >= _ENOUGH and foreign > 3 * english


def _weighed(text: str) -> tuple[float, float]:
    """How much speaks for English, and how much for another language."""
    english, sure, hints, unknown = 0.0, 0.0, 0.0, 0.0
    words = [word.strip(".,:;!?¿¡\"'“”„‘«»()") for word in text.split()]
    for i, (word, following) in enumerate(pairwise([*words, ""])):
        lower = word.lower()
        is_name = word != lower and (i > 0 or word.isupper())
        if lower in _ENGLISH_WORDS:
            english += 2
        elif lower in _FOREIGN_WORDS:
            sure += 0 if is_name else 1
        elif lower in _DOUBTFUL_WORDS:
            hints += 0 if is_name else 0.5
        elif lower in _PARTICLE_WORDS:
            if not is_name and following[:1].islower() and following not in _PARTICLE_WORDS:
                hints += 0.5
        elif _is_english(lower):
            # Other languages share many single words, such as "police", but few runs of them.
            is_telling = lower.endswith("ed") or _is_english(following.lower())
            english += 1 if is_telling else 0.15
        elif word[:1].isupper():
            continue
        elif _OTHER_SCRIPT.match(word):
            sure += max(1, len(word) / 3)  # Some are written without spaces.
        elif _WORD.fullmatch(word) and (len(word) > 3 or not word.isascii()):
            unknown += 0.5
            hints += 0 if word.isascii() else 0.5
    if text.islower() and not sure:  # It may be a list of names.
        return english, 0
    # Drugs, code and slang are unknown words too, so those count only beside other signs.
    signs = sure + min(hints, 3 * unknown)
    return english, signs + min(unknown, 3 * signs) if signs >= 1 or not english else signs


def _is_english(word: str) -> bool:
    return word in ("of", "to", "by") or (len(word) > 2 and word not in _SIGNS and is_common(word))
