import json
import tarfile

import pytest

from scripts import current_events
from scripts.count_labels import agreement
from scripts.news_labels import Article, digest, read_articles, write_lines
from scripts.scheme import FAMILY_OF, ROLES, STATUSES, part_of
from scripts.wikinews import read_texts
from spacy_gtn_ed._events import EventMention, Mention

TEXT = "Mill burns\n\nTwo men died. It reopens in May."


def event(start, end, label="Die", status="actual", *arguments):
    found = tuple(Mention(*argument) for argument in arguments)
    return EventMention(start, end, label, status=status, arguments=found)


@pytest.mark.parametrize("name", ["wikinews/labels", "wikinews/first", "wikinews/second"])
def test_every_label_is_of_the_scheme_and_within_one_sentence(name):
    articles = read_articles(name)
    assert len({article.url for article in articles}) == len(articles) > 20
    for article in articles:
        for found in article.events:
            ((start, end),) = ((a, b) for a, b in article.sentences if a <= found.start < b)
            assert found.label in FAMILY_OF and found.status in STATUSES
            assert all(argument.label in ROLES for argument in found.arguments)
            assert all(start <= m.start < m.end <= end for m in (found, *found.arguments))


def test_both_collections_are_read_as_typed(tmp_path):
    files = {
        "wikinews-2019-20/wikinews_2019.csv": "url,date,title,text\nu1,2019-05-06,Mill burns,"
        '"It fell,\nsay two."',
        "wikinews-tdg/dev.txt": 'filename:<doc id="7" url="u2" title="Tea &amp; tax"><paragraph>'
        ":SNT_LIST\nMay 4 , 2007\n`` It is n't US$ 5 , '' she said -LRB- twice -RRB- .\n<br>\n"
        "So it goes .\nEDGE_LIST\n1_2_2\tEvent",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert read_texts(tmp_path) == {
        "u1": "Mill burns\n\nIt fell,\nsay two.",
        "u2": 'Tea & tax\n\n"It isn\'t US$5," she said (twice). So it goes.',
    }


def test_world_news_is_read_alike_from_files_and_from_their_archive(tmp_path):
    item = "Two men die when a mill burns down in Leeds, police say."
    for day, source in (("2020-05-06", "Portal:Current events"), ("2020-05-07", "Elsewhere")):
        payload = f"Intelligence_Payload:\n  Fires:\n  - Mill fires\n  - {item} (Mill News)\n"
        (tmp_path / f"{day}.yaml").write_text(f"Date: '{day}'\nSource_URI: {source}\n{payload}")
    assert current_events.read_texts(tmp_path) == {"2020-05-06#2": item}
    with tarfile.open(tmp_path / current_events.ARCHIVE, "w:xz") as archive:
        for path in list(tmp_path.glob("*.yaml")):
            archive.add(path, path.name)
            path.unlink()
    assert current_events.read_texts(tmp_path) == {"2020-05-06#2": item}


def test_lines_hold_the_labelled_part_and_need_the_same_text(tmp_path):
    died = event(20, 24, "Die", "actual", (12, 19, "patient"))
    articles = [Article("u,1", digest(TEXT), [(0, 10), (12, 25)], [died])]
    path = write_lines(articles, {"u,1": TEXT}, tmp_path / "out")
    for texts in ({}, {"u,1": TEXT.replace("Two", "Ten")}):
        with pytest.raises(SystemExit, match="not the text that was labelled, such as u,1"):
            write_lines(articles, texts, tmp_path / "out")
    line = json.loads(path.read_text())
    (span,) = line["spans"]
    assert line["text"] == "Mill burns\n\nTwo men died."
    assert (span["text"], span["label"], span["status"]) == ("died", "Life:Die", "actual")
    assert span["arguments"] == [{"role": "patient", "start": 12, "end": 19, "text": "Two men"}]
    assert path.with_name(f"{part_of('u,1')}.txt").read_text() == "u,1\n"


def test_agreement_on_arguments_and_status_counts_shared_events_only():
    first = [event(0, 1, "Die", "actual", (5, 6, "agent"), (7, 8, "time")), event(2, 3)]
    second = [event(0, 1, "Die", "future", (5, 6, "agent")), event(2, 3)]
    second.append(event(3, 4, "Sue", "actual", (5, 6, "agent")))
    found = agreement([Article("u", "", [], first)], [Article("u", "", [], second)])
    assert found == {"trigger F1": 4 / 5, "argument F1": 2 / 3, "same status": 1 / 2}


def test_the_hashes_are_those_of_the_published_text(corpora):
    texts = read_texts(corpora / "news")
    assert [
        a.url for a in read_articles("wikinews/labels") if digest(texts[a.url]) != a.sha256
    ] == []
