"""The labels of incidents and names point at labelled events and arguments."""

import json
from pathlib import Path

from scripts.news_labels import digest, read_articles
from scripts.scheme import FAMILY_OF, STATUSES
from scripts.stories import read_stories

ASSETS = Path(__file__).parents[2] / "assets"


def labelled_articles():
    """Each article's hash, and its events in the offsets of its whole text."""
    real = {one.url: (one.sha256, one.events) for one in read_articles("wikinews/labels")}
    return real | {one.id: (digest(one.text), one.events) for one in read_stories(None)}


def test_every_article_with_events_is_labelled_on_its_own_mentions():
    articles = labelled_articles()
    files = (ASSETS / "incidents").glob("*.jsonl")
    rows = [json.loads(line) for path in files for line in path.read_text("utf-8").splitlines()]
    assert sorted(row["id"] for row in rows) == sorted(k for k, v in articles.items() if v[1])
    for row in rows:
        sha256, events = articles[row["id"]]
        mentions = [m for one in row["incidents"] for m in one["mentions"]] + row["aggregates"]
        assert row["sha256"] == sha256 and len(mentions) == len({*mentions})
        assert {*mentions} <= {event.start for event in events}
        assert all(
            one["label"] in FAMILY_OF and one["status"] in STATUSES for one in row["incidents"]
        )
        arguments = {(a.start, a.end) for event in events for a in event.arguments}
        assert {(start, end) for start, end, _, _ in row["names"]} <= arguments
