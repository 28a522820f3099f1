import math
import re
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pytest
import spacy
from explain_helpers import MODEL_I, MODEL_II, pipeline
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_gtn_ed import explain, label_weights
from spacy_gtn_ed._explain.layout import lay_out
from spacy_gtn_ed._explain.results import Explanation, page
from spacy_gtn_ed._explain.rows import Arc, Event

ARCS = (
    Arc(1, 2, "dobj", math.log(9), 0.5, "nsubj", 0.25),
    Arc(1, 0, "nsubj", -math.log(2), 0.947, None, 0.9),
    Arc(1, 3, "punct", 0.0, 0.9, "dobj", 0.901),
)
EVENT = Event("fired", "Dismiss", 0.9, ("They", "fired", "him", "."), 1, 2, ARCS)


def texts(svg):
    return ["".join(text.itertext()) for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_the_table_lists_the_arcs_that_matter():
    (table,) = Explanation((EVENT,))._tables()
    assert table.title == "fired: Dismiss, score 0.900"
    assert table.rows == [
        ["fired → him", "dobj", "×9.0", "0.500", "nsubj", "0.250"],
        ["fired → They", "nsubj", "÷2.0", "0.947", "", ""],
    ]


def test_the_table_has_few_arcs_and_says_what_their_labels_mean():
    words = tuple(f"word{i}" for i in range(20))
    strong = [Arc(0, i, "relcl", 9 - i, 0.5, "unheard-of", 0.2) for i in range(1, 8)]
    idle = [Arc(0, i, "det", 0.0, 0.9, "dobj", 0.5) for i in range(8, 20)]
    for arcs, count in ((strong + idle, 5), (strong[:2] + idle, 2)):
        (table,) = Explanation((EVENT._replace(words=words, arcs=tuple(arcs)),))._tables()
        assert [row[0] for row in table.rows] == [f"word0 → {w}" for w in words[1 : count + 1]]
        assert table.notes[0] == f"relcl: {spacy.explain('relcl')}."


def test_arcs_are_coloured_and_sized_by_their_effect():
    svg = Explanation((EVENT,))._repr_svg_()
    title = "fired: Dismiss, score 0.900"
    note = "If the arc to “him” were nsubj, not dobj, the score would be 0.250."
    assert {title, "dobj ×9.0", "nsubj ÷2.0", "punct", note, *EVENT.words} <= set(texts(svg))
    lines = ElementTree.fromstring(svg).findall(".//{*}path[@fill='none']")
    punct, nsubj, dobj = (float(line.get("stroke-width")) for line in lines)
    assert punct < nsubj < dobj
    assert len({line.get("stroke") for line in lines}) == 3


def test_text_stays_text():
    markup = "</text><script>&"
    arcs = tuple(arc._replace(label=markup, new_label=markup + "\x00") for arc in ARCS)
    words = (markup, "\x1b[31m", "\uffff", "  ")
    result = Explanation((EVENT._replace(words=words, label=markup, arcs=arcs),))
    assert {markup, "\\x1b[31m", "\ufffd", "␣␣"} <= set(texts(result.to_svg()))
    assert "<script>&" not in page(result) + result._repr_html_()


@pytest.mark.parametrize("model", [MODEL_I, MODEL_II])
def test_the_picture_puts_each_weight_in_its_row_and_column(model):
    result = label_weights(pipeline(model))
    shown = {}
    for block in ElementTree.fromstring(result.to_svg()).findall("{*}g"):
        for text in block.findall("{*}text"):
            shown.setdefault((block, text.get("y")), []).append((float(text.get("x")), text.text))
    rows = [[text for _, text in sorted(row)] for row in shown.values()]
    dobj = sorted(weight for weight in result.weights if weight.label == "dobj")
    assert ["dobj", *(f"{weight.weight:.2f}" for weight in dobj)] in rows


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.tuples(st.integers(0, 11), st.integers(1, 90), st.integers(1, 90)),
        min_size=12,
        max_size=12,
    )
)
def test_words_and_labels_never_overlap_in_any_parse(tokens):
    widths = [width for _, width, _ in tokens]
    labels = {(head, i): label for i, (head, _, label) in enumerate(tokens) if head != i}
    x, routes = lay_out(widths, labels)
    assert all(b - a > (v + w) / 2 for (a, v), (b, w) in pairwise(zip(x, widths, strict=True)))
    assert all(abs(routes[arc].end - routes[arc].start) > width for arc, width in labels.items())
    for a, b in combinations(routes.values(), 2):
        assert a.level != b.level or max(a[:2]) < min(b[:2]) or max(b[:2]) < min(a[:2])


def test_the_command(cli, parser, tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_gtn_ed._explain.tables.LEAST_EFFECT", 0)  # It is not trained.
    nlp = spacy.blank("en", vocab=parser.vocab)
    for name in ("tok2vec", "parser"):
        nlp.add_pipe(name, source=parser)
    pipeline(nlp=nlp).to_disk(tmp_path / "model")
    command = ["explain", "--model", tmp_path / "model", "--output"]

    run = cli(*command, tmp_path / "weights.html")
    forward, reverse = (f"{w.weight:.2f}" for w in label_weights(nlp).weights if w.label == "dobj")
    assert re.search(rf"dobj +{forward} +{reverse}", run.out)
    page = (tmp_path / "weights.html").read_text(encoding="utf-8")
    assert f"<td>dobj</td><td>{forward}</td><td>{reverse}</td>" in page
    assert "<svg" in page

    run = cli(*command, tmp_path / "new" / "arcs.SVG", "They fired him")
    result = explain(nlp, "They fired him")
    assert f"fired: Dismiss, score {result.events[1].score:.3f}" in run.out
    assert "fired → him" in run.out
    assert (tmp_path / "new" / "arcs.SVG").read_text(encoding="utf-8") == result.to_svg()


def test_no_events_is_said_in_the_table_and_the_picture():
    assert texts(Explanation(()).to_svg()) == [Explanation(())._tables()[0].title]


def test_an_unknown_kind_of_output_is_refused(cli, tmp_path):
    run = cli("explain", "--output", tmp_path / "weights.png")
    assert (run.code, list(tmp_path.iterdir())) == (1, [])
    assert ".svg or .html" in run.err
