"""Fit the choices of `gtn_merge_events` and `gtn_incidents` to the labelled articles."""

import json
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import typer
from spacy.tokens import Doc

import spacy_gtn_ed
from spacy_gtn_ed._events import get_events
from spacy_gtn_ed._place import Place
from spacy_gtn_ed._shipped.catalogue import INCIDENT_FILES
from spacy_gtn_ed._steps.cleaning import SOURCE
from spacy_gtn_ed._steps.dates import viewpoints
from spacy_gtn_ed._steps.incidents.article import Article, Told
from spacy_gtn_ed._steps.incidents.choosing import Option, weights
from spacy_gtn_ed._steps.incidents.component import describe
from spacy_gtn_ed._steps.incidents.grouping import Group, group_mentions
from spacy_gtn_ed._steps.incidents.merging import MERGE
from spacy_gtn_ed._steps.order import AFTER
from spacy_gtn_ed._steps.places.gazetteer import key_of

from .news_labels import ASSETS
from .ranking import Case, fit
from .scheme import part_of
from .stories import Story, read_stories

_PENALTIES = {"group": 1.5, "score": 0.5}
_PENALTY = 1.0
_LOCAL = 3.0  # What a local report counts for, as few are labelled.
_CELLS = ("agent", "suspect", "patient")
_AGGREGATE = "aggregate"

Cases = dict[str, list[Case]]  # By choice.


def main(corpora: Path) -> None:
    """The articles of `main-incidents.jsonl` are not read."""
    lines = (ASSETS / "main-incidents.jsonl").read_text("utf-8").splitlines()
    kept_out = {json.loads(line)["url"] for line in lines}
    stories = [story for story in read_stories(corpora) if story.id not in kept_out]
    nlp = spacy_gtn_ed.load()
    nlp.select_pipes(disable=AFTER[AFTER.index(MERGE) :])
    docs = [nlp.make_doc(story.text) for story in stories]
    for story, doc in zip(stories, docs, strict=True):
        doc._.published = story.published
    save(fit_all([Lesson(*pair) for pair in zip(stories, nlp.pipe(docs), strict=True)]))


def save(fitted: dict[str, dict[str, float]]) -> None:
    text = json.dumps(fitted, indent=0, sort_keys=True, ensure_ascii=False)
    (INCIDENT_FILES / "weights.json").write_text(text + "\n", encoding="utf-8", newline="\n")


def fit_all(lessons: list["Lesson"]) -> dict[str, dict[str, float]]:
    """The cells are learned from the groups that the model makes, with their mistakes."""
    cases: Cases = defaultdict(list)
    weights().clear()
    for lesson in lessons:
        lesson.teach_grouping(cases)
    weights()["group"] = fit(cases.pop("group"), _PENALTIES["group"])
    for lesson in lessons:
        lesson.teach_cells(cases)
    for choice, own in cases.items():
        weights()[choice] = fit(own, _PENALTIES.get(choice, _PENALTY))
    return weights()


class Lesson:
    """A labelled article as the pipeline read it. It answers each choice, and notes the case."""

    def __init__(self, story: Story, doc: Doc) -> None:
        self.story, self.article = story, Article(doc, sorted(get_events(doc)))
        self.importance = _LOCAL if story.id.startswith("local") else 1.0
        self.published = str(viewpoints(doc)[0].today)
        find = doc.user_data[SOURCE].cleaned.find
        labelled: dict[int, Any] = dict.fromkeys(story.aggregates, _AGGREGATE)
        labelled |= {start: one for one in story.incidents for start in one["mentions"]}
        by_start = {}
        for event in story.events:
            alone = {"label": event.label.partition(":")[2], "status": event.status, "main": False}
            by_start[find(event.start, event.end)[0]] = labelled.get(
                event.start, alone | {"at": event.start}
            )
        # A false alarm of the detector has no answer.
        self.answers = {m: by_start.get(m.event.start) for m in self.article.mentions}

    def teach_grouping(self, cases: Cases) -> None:
        def pick(mention: Told, options: list[Option]) -> Option:
            if (answer := self.answers[mention]) is None:
                return options[0]
            right = [bool(o.value) and self.answers[o.value[0]] is answer for o in options]
            right[0] = answer is _AGGREGATE or not any(right)
            cases["group"].append(
                Case(self.story.id, [o.clues for o in options], right, self.importance)
            )
            return options[right.index(True)]

        group_mentions(self.article, pick)

    def teach_cells(self, cases: Cases) -> None:
        groups = group_mentions(self.article)
        self._firsts: dict[int, Group] = {}
        for group in groups:
            self._firsts.setdefault(id(self.answer(group)), group)

        def ask(choice: str, options: list[Option], about: Any, _: float | None) -> Option:
            right = self._right(choice, options, about)
            if any(right) and not all(right):
                cases[choice].append(
                    Case(self.story.id, [o.clues for o in options], right, self.importance)
                )
            return options[right.index(True) if any(right) else 0]

        list(describe(self.article, groups, ask))

    def answer(self, group: Group) -> Any:
        """The labelled incident that most of a group's mentions are in."""
        answers = [answer for mention in group if (answer := self.answers[mention])]
        counts = Counter(map(id, answers))
        return max(answers, key=lambda answer: counts[id(answer)], default=None)

    def _right(self, choice: str, options: list[Option], about: Any) -> list[bool]:
        """Which options are right. None is, where the labels do not say."""
        values = [option.value for option in options]
        if choice == "main":
            main = next((one for one in self.story.incidents if one["main"]), None)
            return (
                [self._firsts.get(id(main)) is group if main else not group for group in values]
                if not main or id(main) in self._firsts
                else []
            )
        group, *rest = about if isinstance(about, tuple) else (about,)
        answer = self.answer(group)
        is_first = isinstance(answer, dict) and self._firsts[id(answer)] is group
        if choice == "score":  # The detector is too sure of the articles that it was trained on.
            is_right = (
                is_first and rest[0].endswith(f":{answer['label']}") and rest[1] == answer["status"]
            )
            is_unseen = part_of(self.story.id) != "train" and answer is not _AGGREGATE
            return [not is_right, is_right] if is_unseen else []
        if choice == _AGGREGATE:
            return [value == (answer is _AGGREGATE) for value in values] if answer else []
        if not isinstance(answer, dict):
            return []
        if choice == "label":
            return [value.rpartition(":")[2] == answer[choice] for value in values]
        if "mentions" not in answer or not is_first:
            return []
        if choice == "party":
            names = {c: [self.story.text[a:b] for a, b in answer.get(c, ())] for c in _CELLS}
            right = [any(_is_same(p.name, name) for name in names[p.cell]) for p in values[1:]]
            return [not any(right), *right]
        if choice == "date":
            if answer.get("date") == self.published and self.published not in values:
                return []  # The labeller took it for granted, which we never do.
            fitting = [v for v in values[1:] if answer.get("date", "").startswith(v)]
            return [value == max(fitting, key=len, default=None) for value in values]
        return self._right_places(options, answer)

    def _right_places(self, options: list[Option], answer: dict[str, Any]) -> list[bool]:
        """The town, or failing that the region, the country or nothing."""
        for cell in ("place", "region", "country"):
            wanted, right = key_of(answer.get(cell, "")), []
            for place, _, (start, end), *_ in options:
                names = [self.article.text[start:end]] if place and cell == "place" else []
                if isinstance(place, Place) and cell in ("place", place.precision):
                    names.append(place.name if cell == "place" else getattr(place, cell) or "")
                right.append(bool(wanted) and wanted in map(key_of, names))
            if any(right):
                return right
        return [option.value is None for option in options]


def _is_same(one: str, other: str) -> bool:
    some, others = set(key_of(one).split()), set(key_of(other).split())
    return some <= others or others <= some


if __name__ == "__main__":
    typer.run(main)
