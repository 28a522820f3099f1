import numpy
import torch
from toys import DETAILS, NAME, blank, details, fit, run_stories, whole_stories

from spacy_gtn_ed._layers.arguments import Question
from spacy_gtn_ed._layers.features import read_parses
from spacy_gtn_ed._nn.arguments import best_of_others
from spacy_gtn_ed._pipe import arguments


def test_each_row_gets_the_best_of_the_rest_of_its_group():
    torch.manual_seed(0)
    values, group = torch.randint(4, (12, 5)).float(), torch.tensor([0, 1, 2] * 3 + [0, 1, 5])
    others = (group[:, None] == group) & ~torch.eye(12, dtype=torch.bool)
    assert best_of_others(values, group).equal((others[:, :, None] * values).amax(1))


def test_a_sentence_is_split_between_batches_only_if_it_overfills_one(monkeypatch):
    monkeypatch.setattr(arguments, "_BATCH_PAIRS", 30)
    batches = arguments._batches(numpy.full(9, 10), numpy.array([0, 0, 1, 1, 2, 2, 2, 2, 5]))
    assert [(b.start, b.stop) for b in batches] == [(0, 2), (2, 4), (4, 7), (7, 8), (8, 9)]


def test_it_learns_and_heeds_other_events_unless_their_type_is_unknown():
    nlp = blank(argument_model={"compete": True})
    assert details(run_stories(fit(nlp, whole_stories(nlp)))) == DETAILS
    model, doc = nlp.get_pipe(NAME).learned.tagger, whole_stories(nlp)[0].predicted
    (states,) = nlp.get_pipe(NAME).model.get_ref("encoder").predict([doc])

    def scores(*others):
        triggers = numpy.array([(1, 2, 0), *others])
        answer = model.predict(Question(states, read_parses([doc]), triggers, triggers[:1]))
        return answer.status_scores[0]

    assert numpy.allclose(scores((3, 4, 2)), scores(), atol=1e-4)
    assert not numpy.allclose(scores((3, 4, 1)), scores(), atol=1e-2)
