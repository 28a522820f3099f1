"""Arguments and status, through both scorers. The expected figures are worked out by hand."""

import json
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab

from benchmarks.accuracy import score
from spacy_gtn_ed._events import EventMention, Mention, set_events
from spacy_gtn_ed._pipe.scorer import score_triggers
from spacy_gtn_ed._scoring.cases import all_cases
from spacy_gtn_ed._scoring.scores import DETAIL_MEASURES, difference

VOCAB = Vocab()
MEASURES = ("ai", "ac", "ai_plus", "ac_plus")


def event(token, label, *arguments, status=None, labelled=True):
    """An argument is its first token, the token after it and its role. A token is one letter."""
    found = tuple(Mention(2 * a, 2 * b - 1, role) for a, b, role in arguments) if labelled else None
    return EventMention(2 * token, 2 * token + 1, label, status=status, arguments=found)


def doc(events, words=tuple("abcdéfg😀ij"), spaces=None):
    made = Doc(VOCAB, list(words), spaces)
    set_events(made, events)
    return made


def spacys(predicted, gold):
    scores = score_triggers(map(Example, predicted, gold), spans_key="events")
    return {key.removeprefix("spans_events_"): value for key, value in scores.items()}


def scored(found, wanted):
    """Return `evaluate`'s end-to-end scores, having checked that spaCy's scorer gives the same."""
    predicted, gold = [*map(doc, found)], [*map(doc, wanted)]
    ours, theirs = score(predicted, gold)["end_to_end"], spacys(predicted, gold)
    assert json.loads(json.dumps(ours, allow_nan=False)) == ours
    for name, row in (ours or {}).items():
        if row and name.startswith("per_"):
            assert {k: prf(v) for k, v in row.items()} == {
                k: tuple(v.values()) for k, v in theirs[name].items()
            }
        elif row:
            assert all(row[m] == pytest.approx(theirs[f"{name}_{m}"]) for m in "prf" if m in row)
    return ours


def prf(row):
    return pytest.approx((row["p"], row["r"], row["f"]))


def counts(row):
    return row["correct"], row["predicted"], row["gold"]


GOLD = [
    event(1, "Hit", (0, 1, "agent"), (2, 4, "target"), (5, 6, "place"), status="actual"),
    event(7, "Die", (6, 7, "victim"), (5, 6, "place"), status="denied"),
]
FOUND = [
    # Right, a wrong span and a wrong role; then a right argument on a wrong trigger.
    event(1, "Hit", (0, 1, "agent"), (3, 4, "target"), (5, 6, "target"), status="denied"),
    event(8, "Die", (6, 7, "victim"), status="denied"),
]


def test_a_worked_example_of_arguments():
    scores = scored([FOUND], [GOLD])
    assert [counts(scores[m]) for m in MEASURES] == [(3, 4, 5), (2, 4, 5), (2, 4, 5), (1, 4, 5)]
    assert prf(scores["ac"]) == (2 / 4, 2 / 5, 4 / 9)
    assert {role: counts(row) for role, row in scores["per_role"].items()} == {
        "agent": (1, 1, 1),
        "place": (0, 0, 2),
        "target": (0, 2, 1),
        "victim": (1, 1, 1),
    }


def test_an_argument_of_two_events_of_a_type_counts_twice_only_with_the_trigger():
    gold = [event(1, "Hit", (0, 1, "agent")), event(3, "Hit", (0, 1, "agent"))]
    scores = scored([gold[:1]], [gold])
    assert (counts(scores["ac"]), counts(scores["ac_plus"])) == ((1, 1, 1), (1, 1, 2))


def test_status_is_a_macro_average_over_the_triggers_that_are_right():
    # "a" has P 2/3 and R 1, so F1 0.8; "b" has 0. The last two triggers do not match.
    gold = [event(i, "T", status=status) for i, status in zip([0, 1, 2, 3], "aabc", strict=True)]
    found = [event(i, "T", status=status) for i, status in zip([0, 1, 2, 4], "aaad", strict=True)]
    scores = scored([found], [gold])
    assert scores["status"]["f"] == pytest.approx(0.4)
    assert [*map(counts, scores["per_status"].values())] == [(2, 3, 2), (0, 0, 1)]
    assert scores["ac"] is scores["per_role"] is None


def test_what_one_side_lacks_is_not_scored():
    bare = [event(1, "Hit", labelled=False), event(7, "Die", labelled=False)]
    for found, gold in [(bare, GOLD), (FOUND, bare)]:
        assert scored([found], [gold]) is None
        theirs = spacys([doc(found)], [doc(gold)])
        assert theirs["f"] and theirs["ac_f"] is theirs["status_f"] is None
        assert not [case for case in all_cases([found], gold) if case.event]


def test_unlabelled_events_cost_nothing_in_a_corpus_with_labelled_ones():
    partly = [GOLD[0], event(7, "Die", labelled=False)]
    found = [GOLD, [*GOLD, FOUND[1]], GOLD]
    scores = scored(found, [GOLD, partly, [event(9, "Meet", labelled=False)]])
    assert counts(scores["ac"]) == counts(scores["ac_plus"]) == (8, 8, 8)
    assert scores["status"]["f"] == 1


@pytest.mark.parametrize("found", [[], [event(9, "Hit", status="actual")]])
def test_an_untrained_detector_scores_0_so_that_training_keeps_the_weights(found):
    theirs = spacys([doc(found)], [doc(GOLD)])
    assert theirs["ac_plus_f"] == theirs["status_f"] == 0


def test_arguments_match_by_characters_whatever_the_tokens():
    def bid(start, end):
        return [EventMention(12, 15, "Bid", arguments=(Mention(start, end, "kind"),))]

    gold = doc(bid(2, 11), ["😀", "take-over", "bid"])
    tokens = ["😀", "take", "-", "over", "bid"], [True, False, False, True, True]
    for place, f in [((2, 11), 1), ((7, 11), 0)]:
        predicted = doc(bid(*place), *tokens)
        assert score([predicted], [gold])["end_to_end"]["ac_plus"]["f"] == f
        assert spacys([predicted], [gold])["ac_plus_f"] == f


def test_the_difference_in_arguments_and_status():
    gains = difference([FOUND] * 2, [GOLD] * 2, [GOLD] * 2, DETAIL_MEASURES)
    assert gains["ac"]["f"] == pytest.approx(1 - 4 / 9)
    assert gains["status"] == {"f": 1, "f_interval": [1, 1]}
    bare = [event(1, "Hit", labelled=False)]
    assert difference([bare], [GOLD], [GOLD], DETAIL_MEASURES) is None


def test_kinds_of_case():
    kinds = [case.kind for case in all_cases([FOUND], GOLD)]
    assert kinds == ["role:span", "role:type", "status:type", "miss", "false-alarm"]
    kinds = [case.kind for case in all_cases([GOLD, FOUND], GOLD)]
    assert kinds == ["role:first", "role:first", "status:first", "first", "first"]


ARGUMENTS = st.tuples(st.integers(0, 2), st.integers(3, 4), st.sampled_from("xy"))
EVENTS = st.builds(
    lambda token, label, arguments, status: event(token, label, *arguments, status=status),
    st.integers(5, 6),
    st.sampled_from("AB"),
    st.lists(ARGUMENTS, min_size=1, max_size=4),
    st.sampled_from("pqr"),
)
DOCUMENT = st.lists(EVENTS, max_size=4, unique=True)
ONE = [event(5, "A", (0, 3, "x"), status="p")]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(DOCUMENT, DOCUMENT), max_size=3))
def test_agrees_with_a_count_over_every_possible_argument(pairs):
    pairs = [*pairs, (ONE, ONE)]
    scores = scored(*zip(*pairs, strict=True))

    def holds(events, trigger, label, start, end, role):
        return any(
            trigger in (None, e.start) and (e.label, a.start, a.end) == (label, start, end)
            for e in events
            for a in e.arguments
            if role in (None, a.label)
        )

    def brute(triggers, roles):
        votes = [
            [holds(side, *question) for side in pair]
            for pair in pairs
            for question in product(triggers, "AB", (0, 2, 4), (5, 7), roles)
        ]
        return votes.count([True, True]), *map(sum, zip(*votes, strict=True))

    assert counts(scores["ai"]) == brute([None], [None])
    assert counts(scores["ac"]) == brute([None], "xy")
    assert counts(scores["ai_plus"]) == brute([10, 12], [None])
    assert counts(scores["ac_plus"]) == brute([10, 12], "xy")
    assert counts(scores["per_role"]["x"]) == brute([None], "x")
    both = [(a.status, b.status) for found, gold in pairs for a in found for b in gold if a == b]
    said = [status for pair in both for status in pair]
    f1s = [2 * both.count((s, s)) / said.count(s) for s in set(said)]
    assert scores["status"]["f"] == pytest.approx(sum(f1s) / len(f1s))


def test_an_empty_span_at_the_end_is_not_the_last_token():
    predicted, gold = doc([event(1, "Hit")], "ab"), doc([], "ab")
    gold.spans["events"] = [Span(gold, 2, 2, "Hit")]
    assert spacys([predicted], [gold])["f"] == 0
