"""Write the list of common English words that cleaning uses, from `en_core_web_lg`'s vectors."""

import re
import textwrap

import spacy

from spacy_gtn_ed._io.text.words import WORDS

KEYS = 100_000  # They are in order of frequency.


def main() -> None:
    """A word that is more frequent with a capital is taken for a name."""
    vocab = spacy.load("en_core_web_lg").vocab
    ranks = {vocab.strings[key]: rank for rank, key in enumerate(vocab.vectors.key2row)}
    words = (word for word in list(ranks)[:KEYS] if re.fullmatch("[a-z]+", word))
    common = sorted(word for word in words if ranks[word] < ranks.get(word.title(), KEYS))
    WORDS.write_text(textwrap.fill(" ".join(common), 100) + "\n", encoding="ascii", newline="\n")


if __name__ == "__main__":
    main()
