"""The accurate model. Its encoder is 500 MB, so tests that fetch it need GTN_ED_HUB=1."""

import os
import subprocess
import sys

import huggingface_hub
import pytest
import spacy
from huggingface_hub import hf_hub_download
from toys import NAME, confidences, details

import spacy_gtn_ed
from spacy_gtn_ed._shipped.catalogue import SHIPPED

ACCURATE = SHIPPED["accurate"]
TEXT = "There were floods in Leeds on Monday. No one was <b>injured</b>."


@pytest.fixture(scope="module")
def nlp():
    if not os.environ.get("GTN_ED_HUB"):
        pytest.skip("set GTN_ED_HUB=1 to fetch the accurate model's encoder")
    encoder = ACCURATE.settings()["model"]["encoder"]["transformer"]
    try:
        hf_hub_download(encoder["name"], "config.json", revision=encoder["revision"])
    except OSError:
        pytest.skip("the Hugging Face hub cannot be reached")
    return spacy_gtn_ed.load("accurate")


def test_it_gives_whole_events_of_all_types(nlp):
    doc = nlp(TEXT)
    assert [event.type for event in doc._.events] == ["Disaster:Natural", "Life:Injure"]
    assert details([doc]) == [
        ("actual", [("Leeds", "place"), ("Monday", "time")]),
        ("negated", [("No one", "patient")]),
    ]
    assert len(nlp.get_pipe(NAME).labels) == 48


def test_it_saves_whole(nlp, tmp_path, monkeypatch):
    nlp.to_disk(tmp_path)
    monkeypatch.setattr("spacy_gtn_ed._layers.transformer_shim.EncoderShim.fetch", None)
    assert confidences([spacy.load(tmp_path)(TEXT)]) == pytest.approx(confidences([nlp(TEXT)]))


def test_offline_the_message_says_what_to_do(tmp_path):
    env = os.environ | {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-m", "spacy_gtn_ed", "detect", "--model", "accurate"]
    done = subprocess.run(command, input=TEXT, env=env, capture_output=True, text=True)
    assert done.returncode == 1
    assert "go online once" in done.stderr and "Traceback" not in done.stderr


def test_with_a_warm_cache_it_is_silent_and_leaves_the_hub_alone(nlp, monkeypatch, capfd):
    tried = []
    monkeypatch.setattr("socket.getaddrinfo", lambda *address, **_: tried.append(address))
    monkeypatch.setattr("socket.socket.connect", lambda _, address: tried.append(address))
    getattr(huggingface_hub, "close_session", list)()  # Or it would reuse a connection.
    spacy_gtn_ed.load("accurate")
    assert (tried, capfd.readouterr().err) == ([], "")


def test_neighbours_and_capitals_change_nothing(nlp):
    texts = [TEXT, "Police arrested two men after a fire killed a woman. It rained."]
    assert confidences(nlp.pipe(texts)) == pytest.approx(confidences(map(nlp, texts)), abs=1e-5)
    types = [event.type for event in nlp(texts[1].upper())._.events]
    assert types == ["Justice:Arrest-Jail", "Disaster:Accident", "Life:Die"]
