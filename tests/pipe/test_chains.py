from itertools import product

import numpy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_gtn_ed._pipe.chains import Chains


def layouts(start, end):
    """Every set of spans that do not overlap."""
    if start == end:
        yield ()
        return
    yield from layouts(start + 1, end)
    for stop in range(start + 1, end + 1):
        yield from (((start, stop), *rest) for rest in layouts(stop, end))


def distribution(scores, start, end):
    def weight(spans):
        return numpy.exp(
            sum(scores[a, 0] + scores[a:b, 1].sum() + scores[b - 1, 2] for a, b in spans)
        )

    weights = {spans: weight(spans) for spans in layouts(start, end)}
    return {spans: w / sum(weights.values()) for spans, w in weights.items()}


@st.composite
def cases(draw):
    lengths = numpy.array(draw(st.lists(st.integers(1, 5), min_size=1, max_size=3)))
    rng = numpy.random.default_rng(draw(st.integers(0, 999)))
    scores = rng.normal(0, 1.5, (lengths.sum(), 3, 2))
    bounds = zip((lengths.cumsum() - lengths).tolist(), lengths.cumsum().tolist(), strict=True)
    exact = [(slot, distribution(scores[..., slot], *b)) for b, slot in product(bounds, (0, 1))]
    return scores, lengths, exact, rng


@settings(max_examples=40, deadline=None, derandomize=True)
@given(cases())
def test_decoding_takes_the_likeliest_spans_with_their_exact_probabilities(case):
    scores, lengths, exact, _ = case
    wanted = {}
    for slot, chances in exact:
        spans = {span for layout in chances for span in layout}
        marginals = {s: sum(p for layout, p in chances.items() if s in layout) for s in spans}
        taken = set()
        for (a, b), p in sorted(marginals.items(), key=lambda item: -item[1]):
            if p >= 0.1 and taken.isdisjoint(range(a, b)):
                taken.update(range(a, b))
                wanted[a, b, slot] = p
    found = {span[:3]: span[3] for span in Chains(scores, lengths).decode(0.1)}
    assert found.keys() == wanted.keys()
    numpy.testing.assert_allclose([found[k] for k in wanted], [*wanted.values()], rtol=1e-6)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(cases())
def test_the_loss_is_the_layouts_log_probability_and_has_that_gradient(case):
    scores, lengths, exact, rng = case
    gold, wanted, everywhere = [], 0, numpy.ones(len(scores), dtype=bool)
    for slot, chances in exact:
        layout = [*chances][rng.integers(len(chances))]
        gold += [(*span, slot) for span in layout]
        wanted -= numpy.log(chances[layout])
    loss, gradient = Chains(scores, lengths).loss(dict.fromkeys(gold, 1.0), everywhere)
    numpy.testing.assert_allclose(loss, wanted, rtol=1e-6)
    step = rng.normal(0, 1e-6, scores.shape)
    after, _ = Chains(scores + step, lengths).loss(dict.fromkeys(gold, 1.0), everywhere)
    numpy.testing.assert_allclose(after - loss, (gradient * step).sum(), atol=1e-9)


def test_extreme_scores_over_a_long_span_stay_finite():
    scores = numpy.full((300, 3, 1), 90, dtype="float32")
    loss, gradient = Chains(scores, numpy.array([300])).loss({}, numpy.ones(300, dtype=bool))
    assert numpy.isfinite(loss) and numpy.isfinite(gradient).all()
