import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_gtn_ed._io.tokenizing import MAX_RUN, make_doc
from spacy_gtn_ed._loading import own_parser

NLP, OURS = spacy.blank("en"), own_parser()
PIECES = [*"aZ5 \n.,-'/($é", "cannot", "gonna", "Im", "km", "US", "Mr", "n't", "com", "pm"]


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.sampled_from(["can't", " ", "\n", "  ", "😀", "7.1:8," * 300])).map("".join))
def test_the_text_is_kept_and_no_token_is_long(text):
    doc = make_doc(NLP, text)
    assert doc.text == text and all(len(token) <= MAX_RUN for token in doc)


def test_the_words_around_a_long_run_are_as_they_were():
    text = f"We can't read {'x' * (MAX_RUN + 1)} today."
    cut, whole = make_doc(NLP, text), NLP(text)
    assert [t.norm_ for t in (*cut[:4], *cut[6:])] == [t.norm_ for t in (*whole[:4], *whole[5:])]
    assert not cut.has_annotation("SENT_START")


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_our_pipeline_has_the_tokens_of_spacys_english(text):
    ours, usual = ([(t.text, t.norm_) for t in nlp.make_doc(text)] for nlp in (OURS, NLP))
    assert ours == usual
