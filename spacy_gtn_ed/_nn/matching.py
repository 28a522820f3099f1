"""Find an event type from a few examples, by how much a word and its context resemble theirs.

Ten examples cannot train a classifier, so nothing is trained on them. Each clue is a measure of
likeness that means the same for every type, and its weight was fitted beforehand, over many types.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy
from numpy import ndarray

from .words import ADJECTIVE, NOUN, PARTICLE, VERB, Words, dot, unit

_CANDIDATE, _RIVAL = 0.3, 0.45  # The least likeness to an example's word.
_SAME_WORD = 0.9  # The least that two forms of a word count for.
_WITHOUT_PARTICLE = 0.4
_WINDOW = numpy.array([-3, -2, -1, 1, 2, 3])  # Where the other words of a trigger may stand.
_MOST_ON_A_SIDE = 4
_TOPICAL = 0.35  # Sentences that are more alike than this share their wording, not just a topic.


@dataclass(frozen=True)
class Matcher:
    """What is kept of one type's examples."""

    anchors: Words  # Each trigger's rarest content word.
    rivals: Words  # Unmarked words that resemble one.
    partners: Words  # The triggers' other content words, and a particle at the end,
    owners: ndarray  # and the anchor of each.
    edges: ndarray  # Tokens in and beside triggers: anchor, side, dep, lemma, and 1 if inside.
    moments: ndarray  # The mean and deviation of the examples' states.

    @classmethod
    def of(
        cls, words: Words, spans: Sequence[tuple[int, int]], used: ndarray, moments: ndarray
    ) -> "Matcher":
        """`used` marks whole sentences, and `spans` are all the type's triggers in those."""
        is_content = words.kind >= VERB
        index, partners, edges = [], [], []
        unmarked = used.copy()
        for n, (start, end) in enumerate(spans):
            unmarked[start:end] = False
            index.append(anchor := anchor_of(words, start, end))
            for i in range(max(start - 1, 0), min(end + 1, len(words))):
                if i != anchor and words.sentence[i] == words.sentence[anchor]:
                    inside = start <= i < end
                    edges.append((n, numpy.sign(i - anchor), words.dep[i], words.lemma[i], inside))
                    is_telling = is_content[i] and words.rarity[i] > 0.15
                    if inside and (is_telling or (anchor < i == end - 1 and not is_content[i])):
                        partners.append((i, n))
        partner, owners = numpy.array(partners, dtype="int64").reshape(-1, 2).T.copy()
        anchors = words[index]
        lean = replace(words, state=words.state[:, :0], passage=words.passage[:, :0])
        return cls(
            anchors,
            lean[unmarked & _resembles(words, anchors, _RIVAL)],  # No clue reads more of them.
            words[partner],
            owners,
            numpy.array(edges, dtype="int64").reshape(-1, 5),
            moments,
        )

    def find(
        self, words: Words, weights: Mapping[str, float], threshold: float
    ) -> list[tuple[int, int, float]]:
        """Return start, end and confidence, the likeliest first. They may overlap."""
        index, clues, closeness = self.clues(words)
        odds = sum(weight * clues[name] for name, weight in weights.items())
        confidence = numpy.exp(-numpy.logaddexp(0, -odds))
        return [
            (*self._widened(words, int(index[i]), closeness[i]), float(confidence[i]))
            for i in numpy.argsort(-confidence, kind="stable")
            if confidence[i] >= threshold
        ]

    def clues(self, words: Words) -> tuple[ndarray, dict[str, ndarray], ndarray]:
        """Return the candidates' places, their clues, and their closeness to each example."""
        anchors, rivals, n = self.anchors, self.rivals, len(self.anchors)
        index = self._candidates(words)
        new = words[index]
        phrase, has_particle = self._phrases(words, index)
        same = _same(new, anchors) & has_particle
        alike = _likeness(new, anchors) * numpy.where(has_particle, 1, _WITHOUT_PARTICLE)
        share = numpy.exp(12 * alike)  # The examples with the most similar word count most.
        share /= share.sum(1, keepdims=True)
        twins = _same(anchors, anchors)
        once = twins.sum(1, "float32") ** -0.5  # A repeated word says less each time.
        is_new = ~_same(new, anchors).any(1)  # A verb without its particle is not that either.
        centre = unit((anchors.vector * once[:, None]).sum(0, keepdims=True))
        apart = anchors.sentence[:, None] != anchors.sentence

        def cohesion(rows: ndarray) -> float:
            return (dot(rows, rows) * apart).sum() / (apart.sum() + 4)

        is_rival = _same(new, rivals)
        context, against = same * _in_context(new, anchors), is_rival * _in_context(new, rivals)
        best, worst = context.max(1), against.max(1, initial=0)
        topic, passage = (dot(rows, anchors.topic).mean(1) for rows in (new.topic, new.passage))
        topical = numpy.clip(cohesion(anchors.topic), 0, _TOPICAL)  # 0 if it turns up anywhere.
        states, their_states = self._standard(new), self._standard(anchors)
        by_state = dot(states, their_states)
        clues = {
            "bias": 1,
            "examples": numpy.log(n),
            "verb": new.kind == VERB,
            "noun": new.kind == NOUN,
            "adjective": new.kind == ADJECTIVE,
            "nearest_word": alike.max(1),
            "second_word": (alike * ~twins[alike.argmax(1)]).max(1),
            "mean_word": (alike * once).sum(1) / once.sum(),
            "crowding": (share * (dot(anchors.vector, anchors.vector) * ~twins).max(1)).sum(1),
            "rare_and_marked": same.any(1) * new.rarity,
            "new_and_central": is_new * dot(new.vector, centre)[:, 0],
            "new_and_varied": is_new * (once == 1).mean(),
            "times_marked": numpy.log1p(same.sum(1)),
            "share_marked": (share * twins.mean(1)).sum(1),
            "same_stem": ((new.prefix[:, None] == anchors.prefix) * has_particle * alike).max(1)
            * is_new,
            "whole_phrase": (phrase * alike).max(1),
            "neighbours": (share * dot(new.near, anchors.near)).sum(1),
            "frame": dot(new.frame, anchors.frame).mean(1),
            "topical": topical,
            "on_topic": topical * topic,
            "off_topic": topical * (topical - topic).clip(min=0),
            "passage_on_topic": topical * passage,
            "passage_off_topic": topical * (topical - passage).clip(min=0),
            "times_unmarked": numpy.log1p((is_rival & (new.kind[:, None] == rivals.kind)).sum(1)),
            "nearest_unmarked": _likeness(new, rivals).max(1, initial=_RIVAL),
            "contrast": (best - worst) * is_rival.any(1),
            "echo": best**4 - worst**4,
            "mean_state": by_state.mean(1),
            "nearest_state": by_state.max(1),
            "state_cohesion": cohesion(their_states),
        }
        columns = {name: numpy.broadcast_to(clue, len(index)) for name, clue in clues.items()}
        return index, columns, 1 + 3 * share + 50 * context**4

    def _candidates(self, words: Words) -> ndarray:
        """Words like an example's, except a phrasal verb without its particle, such as "off"."""
        index = numpy.flatnonzero(_resembles(words, self.anchors, _CANDIDATE))
        same, (_, has_particle) = _same(words[index], self.anchors), self._phrases(words, index)
        phrasal = self.owners[self.partners.kind == PARTICLE]
        fits = has_particle | ~numpy.isin(numpy.arange(len(self.anchors)), phrasal)
        return index[(same & fits).any(1) | ~same.any(1)]

    def _standard(self, words: Words) -> ndarray:
        return unit((words.state - self.moments[0]) / self.moments[1])

    def _phrases(self, words: Words, index: ndarray) -> tuple[ndarray, ndarray]:
        """Each (candidates, examples): how well the words nearby stand in for the trigger's other
        words, and whether they have its particle, if it has one.
        """
        complete, particle = numpy.ones((2, len(self.anchors), len(index)), dtype="float32")
        if len(self.owners):
            around = (index[:, None] + _WINDOW).clip(0, len(words) - 1)
            beside = (words.sentence[around] == words.sentence[index, None])[..., None]
            nearest = (_likeness(words, self.partners)[around] * beside).max(1)
            numpy.minimum.at(complete, self.owners, nearest.T)
            is_particle = self.partners.kind < VERB
            particle[self.owners[is_particle]] = nearest.T[is_particle]
        return complete.T, particle.T >= _SAME_WORD - 1e-6

    def _widened(self, words: Words, anchor: int, closeness: ndarray) -> tuple[int, int]:
        """Take in each next token for as long as the examples mostly take in tokens like it."""
        owner, side, dep, lemma, inside = self.edges.T
        votes = (closeness * numpy.where(self.anchors.kind == words.kind[anchor], 1, 0.2))[owner]

        def reach(step: int) -> int:
            last, limit = anchor, numpy.clip(anchor + step * _MOST_ON_A_SIDE, 0, len(words) - 1)
            while last != limit and words.sentence[i := last + step] == words.sentence[anchor]:
                cast = (
                    votes * (side == step) * ((dep == words.dep[i]) + 2 * (lemma == words.lemma[i]))
                )
                if 2 * (cast * inside).sum() <= cast.sum() + 0.7:
                    break
                last = i
            return last

        return reach(-1), reach(1) + 1


def moments_of(words: Words, used: ndarray) -> ndarray:
    is_content = used & (words.kind >= VERB)
    states = words.state[is_content if is_content.sum() > 1 else used]
    deviation = states.std(0)
    return numpy.stack([states.mean(0), deviation + 0.1 * deviation.mean() + 1e-6])


def anchor_of(words: Words, start: int, end: int) -> int:
    return max(range(start, end), key=lambda i: (words.kind[i] >= VERB, words.rarity[i]))


def _same(a: Words, b: Words) -> ndarray:
    return (a.lemma[:, None] == b.lemma) | (a.form[:, None] == b.form)


def _likeness(a: Words, b: Words) -> ndarray:
    return numpy.maximum(dot(a.vector, b.vector), _same(a, b) * numpy.float32(_SAME_WORD))


def _resembles(words: Words, anchors: Words, least: float) -> ndarray:
    # Each distinct vector is compared once. Its first two numbers tell it from the others.
    keys = words.vector[:, :2].copy().view("int64")[:, 0]
    distinct, index = numpy.unique(keys, return_inverse=True)
    rows = numpy.empty_like(distinct)
    rows[index] = numpy.arange(len(words))
    is_near = (dot(words.vector[rows], anchors.vector).max(1) > least)[index]
    is_near &= words.kind >= VERB
    return is_near | numpy.isin(words.lemma, anchors.lemma) | numpy.isin(words.form, anchors.form)


def _in_context(a: Words, b: Words) -> ndarray:
    return (dot(a.near, b.near) + dot(a.topic, b.topic) + dot(a.frame, b.frame)).clip(min=0) / 3
