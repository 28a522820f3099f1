import numpy
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_gtn_ed._nn.arguments import ArgumentTagger, PairInputs
from spacy_gtn_ed._nn.pairs import MAX_HOPS, climb, pair_up


@st.composite
def trees(draw):
    order = draw(st.permutations(range(draw(st.integers(1, 18)))))
    head = numpy.full(len(order), order[0])
    for i, token in enumerate(order[1:]):
        head[token] = order[draw(st.integers(max(0, i - 2), i))]
    return head


def ancestors(head, token):
    return [token] if head[token] == token else [token, *ancestors(head, head[token])]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(trees())
def test_two_walks_meet_at_the_lowest_shared_ancestor(head):
    first, second = numpy.indices((len(head), len(head))).reshape(2, -1)
    walks, hops = climb(head, first, second)
    for i, pair in enumerate(zip(first, second, strict=True)):
        lines = [ancestors(head, token) for token in pair]
        top = next(token for token in lines[0] if token in lines[1])
        wanted = [line.index(top) for line in lines]
        if max(wanted) > MAX_HOPS:
            assert hops[:, i].tolist() == [MAX_HOPS + 1] * 2
            continue
        assert hops[:, i].tolist() == wanted
        for side, n in enumerate(wanted):
            assert walks[side, i, : n + 1].tolist() == lines[side][: n + 1]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 9), min_size=1, max_size=4), st.integers(1, 5))
def test_a_trigger_is_paired_with_the_near_tokens_of_its_sentence(lengths, reach):
    sentence = numpy.arange(len(lengths)).repeat(lengths)
    tokens = numpy.arange(len(sentence))
    pairs = pair_up(tokens, numpy.array(lengths), tokens, tokens + 1, reach)
    near = (sentence[:, None] == sentence) & (abs(tokens[:, None] - tokens) <= reach)
    event, token = near.nonzero()
    assert (pairs.event.tolist(), pairs.token.tolist()) == (event.tolist(), token.tolist())
    assert pairs.distance.tolist() == (token - event).tolist()
    assert pairs.row(event, token).tolist() == list(range(len(event)))


def test_the_tagger_makes_no_tensor_on_the_cpu_and_reads_none_back():
    """On the meta device, a stray CPU tensor or a wait for a value raises."""
    module = ArgumentTagger(6, 4, 2, 5, 3, width=8, path="labelled", compete=True).to("meta")
    shapes = [30, 10, 10, 10, 10, 2, 2, (2, 4)]
    pairs = PairInputs(*(torch.zeros(s, dtype=torch.int64, device="meta") for s in shapes), (5, 2))
    assert module(torch.zeros(7, 6, device="meta"), pairs, 0.1).shape == (10 * 3 * 4 + 2 * 3,)
