"""A quick guess that a text is not English. It decides a note, and never a result."""

import re
from collections import Counter

_SAMPLE = 2_000  # Characters.
_WORD = re.compile(r"[^\W\d_]+")
_NOT_LATIN = re.compile(r"[^\W\d_\0-\u024f\u1e00-\u1eff]")
_ENGLISH = """
    the of and to that for with as by at from it he she they his her its their are were has have
    had be been not but this who which after said says over you we would
"""
# Common words of German, Dutch, Scandinavian, Romance and a few other languages.
_FOREIGN = """
    das und ist nicht ein eine einen einem einer dem mit von auf aus bei nach sich sind wird wurde
    wurden werden haben hatte im zu zum zur vom sie er wir ich auch noch wie zwei gegen seine
    het een niet zijn voor werd heeft ook naar bij dat och att det som har inte ikke og blev ble til
    les des une est et dans pour sur qui que pas au aux sont ont avec par il elle ce
    una por con para fue su sus se es pero tras uma foi pelo pela na nos em ao
    che della nel nella sono stato stata gli alla non nie jest przez oraz bir ve yang dengan untuk
"""
# These are also English, or parts of names, so they count for half.
_DOUBTFUL = "die der den hat war am um de la le el los las del en un du di da dos van op dan y"
_WEIGHTS = {
    word: weight
    for words, weight in ((_ENGLISH, -1.0), (_FOREIGN, 1.0), (_DOUBTFUL, 0.5))
    for word in words.split()
}


def looks_foreign(text: str) -> bool:
    words = _WORD.findall(text := text[:_SAMPLE])
    if 2 * len(_NOT_LATIN.findall(text)) > sum(map(len, words)):
        return True
    counts = Counter(word.lower() for word in words if not word.isupper())  # No acronyms.
    accented = sum(word.islower() and not word.isascii() for word in words)  # No names.
    return accented + sum(_WEIGHTS.get(word, 0) * n for word, n in counts.items()) >= 1.5
