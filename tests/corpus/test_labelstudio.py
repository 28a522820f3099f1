import pytest
from corpus_helpers import counted, found, load, write_lines

from spacy_gtn_ed._errors import InputError

TEXT = "The bakers walked\nout at noon."
PLACE = {"start": 11, "end": 17, "text": "walked"}
STRIKE = PLACE | {"labels": ["Strike"]}


def task(*results, id=1, **data):
    result = [{"type": kind, "to_name": "text", "value": value} for kind, value in results]
    return {"id": id, "data": data or {"text": TEXT}, "annotations": [{"result": result}]}


@pytest.fixture
def read(tmp_path):
    return lambda *items: load(write_lines(tmp_path / "x", *items))


def test_a_quoted_line_break(read):
    span = {"start": 11, "end": 21, "text": "walked\\nout", "labels": ["Strike"]}
    assert found(read(task(("labels", span)))[0]) == [("walked\nout", "Strike")]
    literal = task(("labels", span | {"end": 22}), text=TEXT.replace("\n", "\\n"))
    assert found(read(literal)[0]) == [("walked\\nout", "Strike")]


def test_a_taxonomy_is_a_type_unless_it_describes_a_labelled_span(read):
    taxonomy = "taxonomy", PLACE | {"taxonomy": [["Conflict", "Strike"]]}
    assert found(read(task(taxonomy))[0]) == [("walked", "Conflict:Strike")]
    details = taxonomy, ("choices", PLACE | {"choices": ["Past"]}), ("choices", {"choices": ["A"]})
    assert found(read(task(("labels", STRIKE), *details))[0]) == [("walked", "Strike")]


IN_HTML = {"start": "/p[1]/text()[1]", "end": "/p[1]/text()[1]", "startOffset": 0, "endOffset": 3}


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        (task(("hypertextlabels", IN_HTML | {"hypertextlabels": ["A"]})), "HTML"),
        (task(("labels", IN_HTML | {"labels": ["A"]})), "HTML"),
        ({"text": TEXT, "annotation_id": 1, "ner": [IN_HTML | {"hypertextlabels": ["A"]}]}, "HTML"),
        (task(("timeserieslabels", PLACE | {"timeserieslabels": ["A"]})), "kind of span"),
        ({"text": TEXT, "annotation_id": None, "annotator": None}, "no annotation"),
    ],
)
def test_what_is_not_read_is_no_negative_example(read, item, cause):
    records, report = read(task(("labels", STRIKE), id=2), item)
    assert (len(records), counted(report.documents, cause)) == (1, 1)


@pytest.mark.parametrize(
    "data",
    [
        {"text": "/data/upload/1/9f-bakers walked.txt"},
        {"story": "s3://news/1.txt", "title": "A title that is longer than the path"},
        {"url": "https://example.org/1.txt"},
    ],
)
def test_a_path_is_not_the_text(read, data):
    with pytest.raises(InputError, match="holds a path"):
        read(task(("labels", STRIKE), **data))


def test_an_unmarked_task_takes_its_text_from_the_field_that_others_were_marked_in(read):
    marked = task(("labels", STRIKE), lead=TEXT, source="s3://news/1.txt")
    records, _ = read(marked, task(id=2, lead="Calm.", story="Calm, until the bakers struck."))
    assert [record.text for record in records] == [TEXT, "Calm."]


@pytest.mark.parametrize("order", [1, -1])
def test_json_min_gives_the_newest_annotation_and_true_negatives(read, order):
    rows = [
        {"id": 1, "text": TEXT, "annotation_id": n, "created_at": f"2024-0{n}", "tag": [span]}
        for n, span in ((2, STRIKE), (1, PLACE | {"labels": ["Stroll"]}))
    ]
    records, report = read(*rows[::order], {"id": 2, "text": "Calm.", "annotation_id": 3})
    assert (len(records), found(records)) == (2, [("walked", "Strike")])
    assert counted(report.documents, "differs") == 1


@pytest.mark.parametrize(("before", "shift"), [("", 0), ("😀😀 ", 5)])
@pytest.mark.parametrize("quote", ["walk", "alke", "ked"])
def test_a_quote_may_be_part_of_the_word_at_its_offsets(read, quote, before, shift):
    span = {"start": 11 + shift, "end": 17 + shift, "text": quote, "labels": ["Strike"]}
    assert found(read(task(("labels", span), text=before + TEXT))[0]) == [("walked", "Strike")]


def test_a_quote_is_not_widened_to_another_word(read):
    assert not found(read(task(("labels", STRIKE | {"start": 4})))[0])
