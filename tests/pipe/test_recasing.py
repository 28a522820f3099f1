import pytest
import spacy
from spacy.tokens import Doc

from spacy_gtn_ed._layers.recasing import recased

PIECES = "the The police Police held Held Leeds NATO in In men .".split()  # noqa: SIM905


def tokenizer(texts, add_special_tokens):
    """The commonest words come first. Any other takes two pieces."""
    words = map(str.strip, texts)
    return {"input_ids": [[PIECES.index(w)] if w in PIECES else [90, 91] for w in words]}


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("THE POLICE HELD ORR IN LEEDS . NATO MEN", "The police held Orr in Leeds . NATO men"),
        ("The Police Held ORR In Leeds . Men held", "The police held ORR in Leeds . Men held"),
    ],
)
def test_sentences_without_lower_case_words_get_the_commonest_spellings(text, read):
    starts = [i in (0, 7) for i in range(9)]
    doc = recased(Doc(spacy.blank("en").vocab, text.split(), sent_starts=starts), tokenizer)
    assert doc.text.strip() == read
    assert [token.is_sent_start for token in doc] == starts
