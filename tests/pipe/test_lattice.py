import numpy
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_gtn_ed._pipe.lattice import Lattice, Trigger

TYPES, MAX_LENGTH = 2, 3
cases = st.tuples(st.lists(st.integers(1, 4), min_size=1, max_size=3), st.integers(0, 999))
seeded = settings(max_examples=25, deadline=None, derandomize=True)


def random_scores(n, seed, spread=1.5):
    return numpy.random.default_rng(seed).normal(0, spread, (n, 3 * TYPES + MAX_LENGTH)).astype("f")


def readings(start, stop):
    """Every set of spans in a sentence that do not overlap."""
    if start == stop:
        yield []
        return
    yield from readings(start + 1, stop)
    for end in range(start + 1, min(stop, start + MAX_LENGTH) + 1):
        for kind in range(TYPES):
            yield from ([Trigger(start, end, kind), *rest] for rest in readings(end, stop))


def total(scores, reading):
    start, part, end, length = scores.split([TYPES, TYPES, TYPES, MAX_LENGTH], dim=1)
    spans = (
        start[a, k] + part[a:b, k].sum() + end[b - 1, k] + length[a, b - a - 1]
        for a, b, k in reading
    )
    return sum(spans, scores.new_zeros(()))


@seeded
@given(cases)
def test_loss_gradient_and_confidences_match_a_sum_over_every_reading(case):
    lengths, seed = case
    scores = random_scores(sum(lengths), seed)
    lattice = Lattice(scores, numpy.array(lengths), TYPES)
    exact = torch.tensor(scores, dtype=torch.float64, requires_grad=True)
    gold, expected_loss, start = [], 0, 0
    for length in lengths:
        options = list(readings(start, start + length))
        log_p = torch.stack([total(exact, reading) for reading in options]).log_softmax(0)
        gold += options[seed % len(options)]
        expected_loss -= log_p[seed % len(options)]
        for trigger in {trigger for reading in options for trigger in reading}:
            expected = log_p.exp()[[trigger in reading for reading in options]].sum().item()
            assert lattice.probability(trigger) == pytest.approx(expected, abs=1e-9)
        start += length
    expected_loss.backward()
    loss, gradient = lattice.loss(dict.fromkeys(gold, 1.0))
    assert loss == pytest.approx(expected_loss.item())
    numpy.testing.assert_allclose(gradient, exact.grad, atol=1e-5)


@seeded
@given(cases)
def test_a_higher_threshold_keeps_a_subset_and_spans_stay_apart(case):
    lengths, seed = case
    lattice = Lattice(random_scores(sum(lengths), seed), numpy.array(lengths), TYPES)
    everything = lattice.decode(0.0)
    sentence = numpy.arange(len(lengths)).repeat(lengths)
    assert [i for (a, b, _), _ in everything for i in range(a, b)] == list(range(sum(lengths)))
    assert all(sentence[a] == sentence[b - 1] for (a, b, _), _ in everything)
    for threshold in (0.1, 0.4, 0.8, 1.0):
        assert lattice.decode(threshold) == [item for item in everything if item[1] >= threshold]


@pytest.mark.parametrize("spread", [30, 1e4])
def test_extreme_scores_in_a_long_sentence_stay_finite(spread):
    lattice = Lattice(random_scores(2000, 0, spread), numpy.array([2000]), TYPES)
    loss, gradient = lattice.loss({Trigger(3, 5, 1): 1.0})
    assert numpy.isfinite(loss)
    assert numpy.abs(gradient).max() <= 1.0001
    assert len(lattice.decode(0.5)) > 100
