from pathlib import Path

import pytest
from spacy.tokens import DocBin

from scripts.markup import Sentence, read_documents
from scripts.scheme import ACE_TYPES
from spacy_gtn_ed._corpus.store import Origin, set_origin

NEWS = Path(__file__).parents[2] / "assets" / "news"


def with_ace_triggers(document):
    sentences = [
        Sentence(text, [event for event in events if event.label in ACE_TYPES])
        for text, events in document.sentences
    ]
    return document._replace(sentences=sentences)


@pytest.fixture(scope="session")
def news():
    """A few of the sample's stories, with the word that the tutorial's model must learn."""
    stories = (d for d in read_documents(NEWS) if any("attacked" in s.text for s in d.sentences))
    return [with_ace_triggers(d) for d in stories if "conflict" in d.id][:12]


@pytest.fixture(scope="session")
def corpus(news, parser, tmp_path_factory):
    docs = []
    for document in news:
        doc = parser(" ".join(sentence.text for sentence in document.sentences))
        doc.spans["events"], offset = [], 0
        for text, events in document.sentences:
            for event in events:
                start, end = offset + event.start, offset + event.end
                span = doc.char_span(start, end, event.label, alignment_mode="expand")
                doc.spans["events"].append(span)
            offset += len(text) + 1
        doc.spans["gold_entities"] = doc.ents[:1]
        set_origin(doc, Origin(document.id, "en_core_web_sm", parser.meta["version"], "en"))
        docs.append(doc)
    path = tmp_path_factory.mktemp("my corpus") / "all.spacy"
    DocBin(docs=docs, store_user_data=True).to_disk(path)
    return path
