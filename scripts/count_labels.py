"""Count the project's own labels, and measure how far two labellings of Wikinews agree."""

from collections import Counter
from collections.abc import Set

from spacy_gtn_ed._corpus.splits import PARTS

from .markup import read_documents
from .news_labels import ASSETS, LABELS, Article, read_articles
from .scheme import FAMILY_OF, ROLES, STATUSES, part_of

_INVENTED = {"sample": ["news", "rare-types"]} | {
    n: [n] for n in ("wire", "contrast", "short", "articles")
}


def agreement(first: list[Article], second: list[Article]) -> dict[str, float]:
    """Spans must be exact. Arguments and status count on the events that both labellings have."""
    one, two = ({(a.url, e): e for a in side for e in a.events} for side in (first, second))
    shared = one.keys() & two.keys()
    arguments = ({(k, a) for k in shared for a in side[k].arguments or ()} for side in (one, two))
    return {
        "trigger F1": _f1(one.keys(), two.keys()),
        "argument F1": _f1(*arguments),
        "same status": sum(one[k].status == two[k].status for k in shared) / len(shared),
    }


def _f1(first: Set[object], second: Set[object]) -> float:
    return 2 * len(first & second) / (len(first) + len(second))


def main() -> None:
    documents = [
        (name, article.url, len(article.sentences), article.events)
        for name, pattern in LABELS.items()
        for article in read_articles(pattern)
    ]
    for name, folders in _INVENTED.items():
        for id_, _, lines in read_documents(*(ASSETS / folder for folder in folders)):
            documents.append((name, id_, len(lines), [e for line in lines for e in line.events]))
    columns = {corpus: Counter[str]() for corpus, *_ in documents}
    for corpus, id_, sentences, events in documents:
        counts = columns[corpus]
        counts.update([part_of(id_)], documents=1, sentences=sentences, events=len(events))
        for event in events:
            roles = [argument.label for argument in event.arguments or ()]
            counts.update([event.label, str(event.status), *roles])
            counts["arguments"] += len(roles)
    print(" " * 20 + "".join(f"{name:>16}" for name in [*columns, "All"]))
    totals = "documents", *PARTS, "sentences", "events", "arguments"
    for row in (*totals, *FAMILY_OF, *ROLES, *STATUSES):
        cells = [counts[row] for counts in columns.values()]
        print(f"{row:20}" + "".join(f"{cell:16,}" for cell in [*cells, sum(cells)]))
    first, second = read_articles("wikinews/first"), read_articles("wikinews/second")
    print(f"\nAgreement on {sum(len(a.sentences) for a in first)} sentences labelled twice:")
    for name, value in agreement(first, second).items():
        print(f"{name:20}{100 * value:16.1f}")


if __name__ == "__main__":
    main()
