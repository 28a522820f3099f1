import pytest
import spacy
from spacy.tokens import Doc
from test_transformer import owned, save_tiny_encoder
from toys import EXPECTED, NAME, blank, confidences, fit, found, run_stories, stories

from spacy_gtn_ed._errors import InputError
from spacy_gtn_ed._layers.transformer_shim import EncoderShim
from spacy_gtn_ed._shipped.catalogue import BUNDLED

THRESHOLD = f"components.{NAME}.model.screen_threshold"
SCREEN = {"screen": BUNDLED.settings()["model"], "screen_threshold": 0.1}
V3 = {"@architectures": "spacy-gtn-ed.TransformerModel.v3", "join_sentences": False}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """Its screen has learned that the first story holds no event."""
    nlp = fit(owned(save_tiny_encoder(tmp_path_factory.mktemp("tiny")), SCREEN, **V3))
    examples = stories(quick := blank())
    examples[0].reference.spans["events"] = []
    screen = fit(quick, examples).get_pipe(NAME).model
    nlp.get_pipe(NAME).model.attrs["screen"].model.from_bytes(screen.to_bytes())
    nlp.to_disk(folder := tmp_path_factory.mktemp("screened"))
    return folder


def test_only_hopeful_sentences_reach_the_encoder_and_keep_their_scores(saved, monkeypatch):
    unscreened = run_stories(spacy.load(saved, config={THRESHOLD: 0.0}))
    assert [found(doc) for doc in unscreened] == EXPECTED
    rows, call = [], EncoderShim.__call__

    def count(self, inputs, is_train):
        rows.append(len(inputs.kwargs["input_ids"]))
        return call(self, inputs, is_train)

    monkeypatch.setattr(EncoderShim, "__call__", count)
    nlp = spacy.load(saved)
    doc = nlp(Doc.from_docs([example.predicted for example in stories(nlp)]))
    assert [span.text for span in doc.spans["events"]] == ["fired", "stepped down"]
    assert confidences([doc]) == pytest.approx(confidences(unscreened)[1:], abs=1e-5)
    assert found(nlp(stories(nlp)[0].predicted)) == []
    assert rows == [2]


def test_more_training_drops_the_screen(saved):
    nlp = spacy.load(saved)
    nlp.get_pipe(NAME).update(stories(nlp))
    assert [found(doc) for doc in run_stories(nlp)] == EXPECTED


def test_it_needs_a_transformer():
    with pytest.raises(InputError, match="owns a transformer"):
        blank(model=SCREEN)
