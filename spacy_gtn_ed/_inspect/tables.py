"""A corpus as the terminal shows it."""

from collections import Counter
from collections.abc import Sequence

from .._display.terminal import print_table, say
from .problems import TOO_LONG, Split, problems

_EXAMPLES = 3
_COUNTS = {
    "documents": "Documents",
    "without_triggers": "  with no trigger",
    "sentences": "Sentences",
    "tokens": "Tokens",
    "triggers": "Triggers",
    "with_status": "  with a status",
    "with_arguments": "  with arguments labelled",
    "arguments": "Arguments",
    "gold_entities": "Gold entities",
}
_IF_ANY = {"with_status", "with_arguments", "arguments"}
_LABELS = {"Types": "Type", "Roles": "Role", "Statuses": "Status"}


def print_inspection(splits: Sequence[Split], *, list_all: bool) -> None:
    names = [split.name for split in splits]
    if len(splits) > 1:
        say(f"Training set: {names[0]}")
    if parsers := set().union(*(split.parsers for split in splits)):
        say(f"Parse from: {', '.join(sorted(parsers))}")
    total = sum((split.counts for split in splits), Counter[str]())
    keys = [key for key in _COUNTS if total[key] or key not in _IF_ANY]
    print_table(("", *names), [(_COUNTS[key], *(s.counts[key] for s in splits)) for key in keys])
    for kind, title in _LABELS.items():
        if labels := sum((split.labels[kind] for split in splits), Counter[str]()):
            ordered = sorted(labels, key=lambda label: (-labels[label], label))
            print_table(
                (title, *names), [(t, *(s.labels[kind][t] for s in splits)) for t in ordered]
            )
    if lengths := sorted({length for split in splits for length in split.lengths}):
        rows = [
            (f"{n} or more" if n == TOO_LONG else n, *(s.lengths[n] for s in splits))
            for n in lengths
        ]
        print_table(("Trigger length in tokens", *names), rows)

    found = list(problems(splits))
    for summary, examples in found:
        say()
        say(summary, "bold yellow")
        shown = examples if list_all else examples[:_EXAMPLES]
        for example in shown:
            say(f"  {example}")
        if len(shown) < len(examples):
            say(f"  and {len(examples) - len(shown):,} more (--all lists them)", "dim")
    if not found:
        say()
        say("No problems found.", "green")
