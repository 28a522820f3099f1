"""The expected figures are worked out in the comments, not copied from the scorer."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.scorer import Scorer
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab

from benchmarks.accuracy import score
from spacy_gtn_ed._errors import InputError
from spacy_gtn_ed._events import EventMention, get_events
from spacy_gtn_ed._scoring.cases import differences, errors
from spacy_gtn_ed._scoring.scores import TASKS, difference

VOCAB = Vocab()
A, B = (0, 1, "A"), (1, 2, "B")
SPANS = st.lists(
    st.tuples(st.integers(0, 6), st.integers(1, 3), st.sampled_from("AB")).map(
        lambda s: (s[0], s[0] + s[1], s[2])
    ),
    max_size=6,
)


def doc(*spans, scores=None, words=tuple("abcdéfg😀ij"), spaces=None, key="events"):
    made = Doc(VOCAB, list(words), spaces)
    made.spans[key] = [Span(made, *span) for span in spans]
    if scores is not None:
        made.spans[key].attrs["scores"] = scores
    return made


def prf(row):
    return pytest.approx((row["p"], row["r"], row["f"]))


def triggers(*spans):
    return [EventMention(*span) for span in spans]


def test_a_worked_example():
    gold = [doc(A, (2, 3, "B"), (4, 6, "A")), doc(A, (5, 6, "C"))]
    # Right, wrong type, wrong span; then right and a miss, with no false alarm.
    predicted = [doc(A, (2, 3, "A"), (4, 5, "A")), doc(A)]
    scores = score(predicted, gold)
    assert prf(scores["identification"]) == (3 / 4, 3 / 5, 6 / 9)
    assert prf(scores["classification"]) == (2 / 4, 2 / 5, 4 / 9)
    assert prf(scores["per_type"]["A"]) == (2 / 4, 2 / 3, 4 / 7)
    assert prf(scores["per_type"]["B"]) == (0, 0, 0)
    assert [row["gold"] for row in scores["per_type"].values()] == [3, 1, 1]
    assert json.loads(json.dumps(scores, allow_nan=False)) == scores


def test_a_span_with_two_types_is_one_to_identify_and_two_to_classify():
    scores = score([doc(A, A)], [doc(A, (0, 1, "B"))])
    assert prf(scores["identification"]) == (1, 1, 1)
    assert prf(scores["classification"]) == (1, 1 / 2, 2 / 3)


def test_triggers_match_by_characters_whatever_the_tokens():
    gold = doc((1, 2, "A"), (2, 3, "A"), words=["😀", "take-over", "bid"])
    words, spaces = ["😀", "take", "-", "over", "bid"], [True, False, False, True, True]
    predicted = doc((1, 4, "A"), (2, 3, "A"), words=words, spaces=spaces, key="sc")
    assert score([predicted], [gold], spans_key="sc")["classification"]["correct"] == 1


def test_triggers_do_not_match_across_documents():
    assert score([doc(A), doc()], [doc(), doc(A)])["identification"]["correct"] == 0


@pytest.mark.parametrize("count", [0, 1, 2])
def test_nothing_to_count(count):
    scores = score([doc()] * count, [doc()] * count)
    assert prf(scores["classification"]) == (0, 0, 0)
    assert scores["classification"]["f_interval"] is None
    assert scores["calibration"] is None


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ([], "numbers of"),
        ([doc(), doc()], "numbers of"),
        ([doc(words="x")], "texts of document #1 differ"),
        ([doc(key="sc")], "It wrote 'sc'"),
    ],
)
def test_docs_that_cannot_be_compared(predicted, message):
    with pytest.raises(InputError, match=message):
        score(predicted, [doc()])


@settings(derandomize=True, max_examples=40, deadline=None)
@given(SPANS, SPANS)
def test_agrees_with_spacys_scorer(found, wanted):
    predicted, gold = doc(*found), doc(*wanted, (9, 10, "A"))
    theirs = Scorer.score_spans(
        [Example(predicted, gold)], "events", getter=lambda d, k: d.spans[k], allow_overlap=True
    )
    ours = score([predicted], [gold])["classification"]
    assert prf(ours) == tuple(theirs[f"events_{measure}"] for measure in "prf")


def test_the_interval_is_the_binomial_one_for_a_trigger_a_document():
    # Recall in a resample is Binomial(100, 0.5) / 100, whose middle 95% is 0.40 to 0.60.
    row = score([doc(A), doc()] * 50, [doc(A)] * 100)["classification"]
    assert row["r_interval"] == pytest.approx([0.40, 0.60], abs=0.011)
    assert row["f_interval"] == pytest.approx([0.8 / 1.4, 1.2 / 1.6], abs=0.011)
    assert row["p_interval"] == [1, 1]


def test_documents_are_resampled_whole():
    # A quarter of the resamples hold only the perfect document, and a quarter only the other.
    ten = [(i, i + 1, "A") for i in range(10)]
    assert score([doc(*ten), doc()], [doc(*ten)] * 2)["classification"]["f_interval"] == [0, 1]


def test_resamples_without_a_type_do_not_lower_its_interval():
    docs = [doc(B), *[doc(A)] * 9]
    assert score(docs, docs)["per_type"]["B"]["f_interval"] == [1, 1]


def test_the_difference_is_paired():
    gold = [triggers(A)] * 100
    first = [triggers(A)] * 50 + [triggers(B)] * 50
    second = [triggers(A)] * 58 + [triggers(B)] * 42
    assert difference(first, first, gold, TASKS)["classification"] == {"f": 0, "f_interval": [0, 0]}
    # The gain is Binomial(100, 0.08) / 100: 0.03 to 0.14. Unpaired, the interval would hold 0.
    gain = difference(first, second, gold, TASKS)["classification"]
    assert gain["f"] == pytest.approx(0.08)
    assert gain["f_interval"] == pytest.approx([0.03, 0.14], abs=0.011)


def test_calibration_error():
    # The top bin has mean 0.95 and precision 1/2; the other has 0.25 and 1: (2 * 0.45 + 0.75) / 3.
    predicted = doc(A, B, (2, 3, "A"), scores=np.array([1.0, 0.9, 0.25]))
    calibration = score([predicted, doc()], [doc(A, (2, 3, "A")), doc(A)])["calibration"]
    assert calibration["error"] == pytest.approx(0.55)
    assert [(row["from"], row["predicted"]) for row in calibration["bins"]] == [(0.2, 1), (0.9, 2)]


@pytest.mark.parametrize("scores", [None, [0.5], [0.5, 3.0], [0.5, float("nan")]])
def test_no_calibration_without_a_probability_for_each_trigger(scores):
    assert score([doc(A, B, scores=scores)], [doc(A)])["calibration"] is None


def test_kinds_of_error():
    gold = triggers(A, (1, 2, "A"), (3, 6, "A"), (7, 8, "A"), (10, 12, "A"))
    found = triggers(A, B, (4, 5, "B"), (8, 9, "A"), (10, 11, "A"), (10, 12, "B"))
    kinds = [case.kind for case in errors(found, gold)]
    assert kinds == ["type", "span", "miss", "false-alarm", "type", "false-alarm"]


def test_kinds_of_difference():
    gold = triggers(A, B, (3, 5, "A"), (6, 7, "A"))
    first = triggers(A, (3, 4, "A"), (6, 7, "B"), (8, 9, "A"))
    second = triggers(B, (4, 5, "A"), (6, 7, "B"))
    kinds = [case.kind for case in differences(first, second, gold)]
    assert kinds == ["first", "second", "neither", "second"]


@settings(derandomize=True, deadline=None)
@given(SPANS, SPANS)
def test_every_error_is_listed_once(found, wanted):
    found, wanted = get_events(doc(*found)), get_events(doc(*wanted))
    cases = list(errors(found, wanted))
    assert sorted(t for case in cases for t in case.gold) == sorted({*wanted} - {*found})
    assert sorted(t for case in cases for t in case.predicted[0]) == sorted({*found} - {*wanted})
