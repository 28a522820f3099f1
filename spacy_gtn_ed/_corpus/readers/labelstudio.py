"""Label Studio: an array of tasks, in the full JSON export or in JSON-MIN."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from ..._events import EventMention
from ..._io.bad_records import BadRecord
from ..fitting import Fit, fit
from ..offsets import MAX_MENTION_CHARACTERS, Counting
from ..record import Link, M, NotLabelled, Record
from ._annotators import choose, set_aside
from ._fields import Item, each, get, get_list, id_of, optional, optional_list

_MIN_FIELDS = ("annotator", "annotation_id", "created_at", "updated_at")  # Never the text.
_RULE = "the ground truth or else the newest"
_PATH = re.compile(r"/(data|storage-data|tasks)/[^\n]*|(s3|gs|azure-blob|file)://[^\n]*")
_URL = re.compile(r"https?://\S+")
_ESCAPED_SPACE = re.compile(r"\\[nrt]")


@dataclass
class Task(Record):
    texts: dict[str, str] = field(default_factory=dict)  # Each field that could be the text.
    key: str = ""  # The one that is.


def matches(item: Item) -> bool:
    flat = any("labels" in region for region in _flat_regions(item))
    return isinstance(item.get("data"), dict) or "annotation_id" in item or flat


def read(item: Item) -> Record:
    task = Task("", id=id_of(item, "id"), counted_elsewhere=True)
    if isinstance(item.get("data"), dict):
        fields, chosen = item["data"], _choose_annotation(item, task)
        _read_results(get_list(chosen, "result", dict), task)
        task.rank = (*_rank(chosen), 0)
    else:  # JSON-MIN has a row for each annotation, without its relations.
        fields = {key: value for key, value in item.items() if key not in _MIN_FIELDS}
        task.triggers = [span for found in _spans(_flat_regions(item)) for span in found]
        if _cancelled(item) or not (task.triggers or id_of(item, "annotation_id")):
            raise NotLabelled("no annotation, or only cancelled ones")
        number = item.get("annotation_id")
        task.rank = (*_rank(item), number if isinstance(number, int) else 0)
    _find_text(fields, task)
    _mend_quotes(task)
    return task


def combine(records: Iterable[Task]) -> list[Record]:
    tasks = list(records)
    # A task with no span does not show which of its fields the annotator read.
    for key, _ in Counter(task.key for task in tasks if task.triggers).most_common(1):
        for task in tasks:
            if not task.triggers:
                task.text = task.texts.get(key, task.text)
    return choose(tasks, _RULE)


def _cancelled(annotation: Item) -> bool:
    return bool(annotation.get("was_cancelled") or annotation.get("skipped"))


def _rank(annotation: Item) -> tuple[bool, str]:
    return bool(annotation.get("ground_truth")), id_of(annotation, "created_at")


def _choose_annotation(item: Item, task: Task) -> Item:
    def marks(annotation: Item) -> set[str]:
        results = optional_list(annotation, "result", dict)
        return {repr(result["value"]) for result in results if "value" in result}

    given = optional_list(item, "completions" if "completions" in item else "annotations", dict)
    if not (annotations := [annotation for annotation in given if not _cancelled(annotation)]):
        raise NotLabelled("no annotation, or only cancelled ones")
    *others, chosen = sorted(annotations, key=_rank)
    task.notes += (set_aside(marks(other), marks(chosen), _RULE) for other in others)
    return chosen


def _read_results(results: list[Item], task: Task) -> None:
    regions = [r for r in results if r.get("type") == "labels" or _is_region(r.get("value"))]
    found = _spans([get(region, "value", dict) for region in regions])
    marked = [(region, spans) for region, spans in zip(regions, found, strict=True) if spans]
    if len(targets := {id_of(region, "to_name") for region, _ in marked}) > 1:
        raise BadRecord(f"its spans lie in several texts, {sorted(targets)}, but one is read")
    task.triggers = [span for spans in found for span in spans]
    by_id = {id_of(region, "id"): spans[0] for region, spans in marked}
    task.links = []
    for relation in (result for result in results if result.get("type") == "relation"):
        ends = ("to_id", "from_id") if relation.get("direction") == "left" else ("from_id", "to_id")
        source, target = (by_id.get(id_of(relation, end)) for end in ends)
        for role in optional_list(relation, "labels", str) or [""]:
            task.link(source, target, role)


def _is_region(value: object) -> bool:
    return isinstance(value, dict) and "start" in value and "end" in value


def _flat_regions(item: Item) -> list[Item]:
    values = [value for found in item.values() if isinstance(found, list) for value in found]
    kinds = {"labels", "taxonomy", "hypertextlabels", "paragraphlabels"}
    return [v for v in values if _is_region(v) and not kinds.isdisjoint(v)]


def _spans(regions: list[Item]) -> list[list[EventMention]]:
    """Return each region's spans. A choice or a taxonomy on a labelled region only describes it."""
    if any("startOffset" in region for region in regions):
        raise NotLabelled("spans in HTML or in a dialogue's paragraphs, which are not read")
    places = [(get(region, "start", int), get(region, "end", int)) for region in regions]
    labelled = {at for at, region in zip(places, regions, strict=True) if "labels" in region}
    found = []
    for at, region in zip(places, regions, strict=True):
        if "labels" in region:
            labels = get_list(region, "labels", str) or [""]
        elif at in labelled:
            labels = []
        elif "taxonomy" in region:
            paths = get_list(region, "taxonomy", list)
            labels = [":".join(each(path, str, "a taxonomy's path")) for path in paths] or [""]
        else:
            raise NotLabelled("a kind of span that is not read: only labels and taxonomy are")
        quoted = optional(region, "text", str) if labels else None
        found.append([EventMention(*at, label, quoted=quoted or None) for label in labels])
    return found


def _find_text(fields: Item, task: Task) -> None:
    """Each project names the field: prefer one with the triggers, then `text`, then length."""
    task.texts = texts = {key: value for key, value in fields.items() if isinstance(value, str)}
    if not texts:
        raise BadRecord("the task has no text field")
    quotes = [(m.pieces[0], m.quoted) for m in task.triggers[:100] if m.quoted]
    paths = [
        key
        for key, text in texts.items()
        if _PATH.fullmatch(text) or (task.triggers and _URL.fullmatch(text))
    ]

    def suitability(key: str) -> tuple[int, int, bool, bool, int]:
        text = "" if key in paths else texts[key]
        in_place = sum(text[slice(*offsets)] == quoted for offsets, quoted in quotes)
        found = sum(_ESCAPED_SPACE.split(quoted)[0] in text for _, quoted in quotes)
        # Spans that fit no text were made on the file that a path stands for.
        is_elsewhere = key in paths and bool(quotes)
        return found, in_place, key == "text", is_elsewhere, len(text)

    task.key = max(texts, key=suitability)
    task.text = texts[task.key]
    if task.key in paths:
        raise BadRecord(
            f"{task.key!r} holds a path, {task.text[:80]!r}, as the export leaves out an uploaded "
            "or linked file's text. Put the text in its place"
        )


def _mend_quotes(task: Task) -> None:
    def unescaped(span: M) -> M:
        """The editor quotes a line break as a backslash and an n."""
        if span.quoted and _ESCAPED_SPACE.search(span.quoted) and span.quoted not in task.text:
            return replace(span, quoted=_ESCAPED_SPACE.sub(" ", span.quoted))
        return span

    countings = [Counting(task.text, utf16=units) for units in (False, True)]

    def whole_words(span: M) -> M:
        """The editor may widen a selection to whole words, and still quote what was selected."""
        if not span.quoted or not len(span.quoted) < span.end - span.start < MAX_MENTION_CHARACTERS:
            return span
        for start, end in (counting(span)[0] for counting in countings):
            before, found, after = (words := task.text[start:end]).partition(span.quoted)
            if found and (before + after).isalnum() and fit(task.text, (start, end)) is Fit.WHOLE:
                return replace(span, quoted=words)
        return span

    def mended(span: M) -> M:
        return whole_words(unescaped(span))

    task.triggers = [*map(mended, task.triggers)]
    if task.links:
        task.links = [Link(mended(a), mended(b), role) for a, b, role in task.links]
