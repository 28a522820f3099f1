"""The tables about what ships: the two models, dates, merging and teaching."""

from collections.abc import Callable, Iterator
from functools import reduce
from statistics import mean, stdev
from typing import Any

from spacy_gtn_ed._shipped.catalogue import SHIPPED

from .markdown import table

PARSERS = ("en_core_web_md", "en_core_web_lg")  # The bundled model is also scored behind these.

_OF_PARSERS = {
    "heads": "All heads",
    "alike": "Heads that the schemes share",
    "tags": "Tags",
    "sentences": "Sentence starts, F1",
    "names": "Names, F1",
}
_SHIPPED = {  # Each with the row that it is compared with.
    "sm": ("All of `en_core_web_sm`", "Text", "sm"),
    "detect": ("`gtn-ed detect`", "Text", "sm"),
    "load": ("`load()`, with every step", "Text", "sm"),
    "table": ("`table()` on `load()`, with dates and merging", "Text", "sm"),
    "incidents": ("`gtn-ed incidents`", "Text", "sm"),
    "accurate": ("`gtn-ed detect --model accurate`", "Text", "sm"),
    "ner": ("`ner` of `en_core_web_sm`", "Parsed Docs", "ner"),
    "component": ("The bundled component", "Parsed Docs", "ner"),
}


def product_tables(files: dict[str, Any]) -> dict[str, str]:
    """`files` holds each saved JSON result by its name."""
    models = {name: files[f"shipped-{name}"] for name in SHIPPED}
    return shipped_tables(models) | {
        "shipped-headline": shipped_headline(models, files["speed"]["shipped"]),
        "speed-shipped": shipped_speed_table(files["speed"]),
        "speed-page": page_table(files["page"]),
        "arcs": arcs_table(files["arcs"]),
        "parsers": parsers_table(files["parsers"]),
        "dates": dates_table(files["dates"]["test"]),
        "places": places_table(files["places"]),
        "names": names_table(files["names-bundled"]),
        "incidents": incidents_table(files["incidents"]),
        "merging": merging_table(files["merging"]),
        "teaching": teaching_table(files),
        "joining": joining_table(files),
        "scale": scale_table(files["scale"]),
    }


def names_table(scores: dict[str, Any]) -> str:
    def cell(counts: dict[str, int]) -> str:
        right, given, named = (counts.get(key, 0) for key in ("right", "given", "named"))
        return f"{right / (given or 1):.0%} of {given}; {right / (named or 1):.0%} of {named}"

    kinds = {"role": "He, she in a role", "any": "He, she anywhere", "noun": "Descriptions"}
    rows = ([name, *(cell(one[k]) for k in kinds)] for name, one in scores["corpora"].items())
    sure, guess = (f"{100 * scores['gap'][how]:.1f}" for how in ("sure", "guess"))
    gap = (
        f"On GAP's validation part F1 is {sure}, or {guess} if made to guess. Its baseline is 66.9."
    )
    return f"{table(['', *kinds.values()], rows)}\n{gap}\n"


def shipped_speed_table(speed: dict[str, Any]) -> str:
    rates = speed["shipped"]

    def row(name: str, title: str, source: str, base: str) -> list[str]:
        memory = f"{speed['detect_mb']:,} MB" if name == "detect" else ""
        return [title, source, f"{rates[name]:,}", f"{rates[name] / rates[base]:.2f}", memory]

    header = ["", "From", "Words a second", "Times spaCy's", "Peak memory"]
    rows = (row(name, *rest) for name, rest in _SHIPPED.items() if name in rates)
    return table(header, rows, words=2)


def joining_table(files: dict[str, Any]) -> str:
    def row(name: str, shootings: dict[str, float], stories: dict[str, float]) -> list[str]:
        shares = (shootings["b_cubed"], shootings["pairs"], stories["b_cubed"], stories["pairs"])
        cells = [f"{100 * share:.1f}" for share in shares]
        killed = (shootings[key] / shootings["recorded"] - 1 for key in ("killed", "killed_in_all"))
        return [name.title(), *cells[:2], "{:+.0%} ({:+.0%})".format(*killed), *cells[2:]]

    saved = {name: files[f"joining-{name}"] for name in SHIPPED if f"joining-{name}" in files}
    shootings, stories = (f"{100 * part['apart']:.1f}" for part in saved["bundled"].values())
    rows = [row(name, *parts.values()) for name, parts in saved.items()]
    header = ["", "Shootings: B³", "Pairs right", "Killed", "ECB+: B³", "Pairs right"]
    return table(header, [["Joining nothing", shootings, "", "", stories, ""], *rows])


def scale_table(sizes: list[dict[str, float]]) -> str:
    header = ["Reports", "CPU seconds", "Peak MB", "File MB", "Seconds for 1,000 more"]
    keys = ("reports", "s", "peak_mb", "file_mb")
    rows = ([*(f"{size[key]:,.0f}" for key in keys), f"{size['day_s']:.1f}"] for size in sizes)
    return table(header, rows, words=0)


def page_table(page: dict[str, Any]) -> str:
    cells = [
        f"{page['incidents']:,}",
        f"{page['mb']} MB",
        *(f"{s:.1f} s" for s in page["s"].values()),
    ]
    return table(["Incidents", "File", *page["s"]], [cells])


def shipped_headline(models: dict[str, dict[str, Any]], rates: dict[str, int]) -> str:
    def cells(name: str, news: dict[str, Any]) -> list[str]:
        scores = (f"{100 * news[key]['f']:.1f}" for key in ("all", "arguments", "not_actual"))
        speed = rates["detect" if name == "bundled" else name] / rates["sm"]
        return [name.capitalize(), *scores, f"{speed:.2f}"]

    header = ["", "Triggers", "Arguments", "Not actual", "Speed over `en_core_web_sm`"]
    return table(header, (cells(name, one["news"]) for name, one in models.items()))


def shipped_tables(models: dict[str, dict[str, Any]]) -> dict[str, str]:
    """A column for each model. A cell is empty where it was not measured."""

    def row(title: object, show: Callable[[Any], str], *keys: str) -> list[object]:
        values = (reduce(lambda v, key: v and v.get(key), keys, one) for one in models.values())
        return [title, *("" if value in (None, {}) else show(value) for value in values)]

    def prf(scores: dict[str, float]) -> str:
        return "/".join(f"{100 * scores[measure]:.1f}" for measure in "prf")

    def with_count(scores: dict[str, float]) -> str:
        return f"{prf(scores)} ({scores['labelled']})"

    def by_type(corpus: str) -> str:
        parts = (one[corpus]["by_type"] for one in models.values() if corpus in one)
        counts = {name: scores["labelled"] for part in parts for name, scores in part.items()}
        rows = (row(name, prf, corpus, "by_type", name) for name in sorted(counts) if counts[name])
        return table(["Type", "Labelled", *titles], ([n, counts[n], *rest] for n, *rest in rows))

    def of_plain(counts: dict[str, int]) -> str:
        return "; ".join(f"{counts[key] / counts['sentences']:.1%}" for key in ("right", "false"))

    def by_kind() -> str:
        kinds = {
            k: v["sentences"] for one in models.values() for k, v in one.get("plain", {}).items()
        }
        rows = (row(kind, "{0[right]}; {0[false]}".format, "plain", kind) for kind in kinds)
        return table(["Kind", "Sentences", *titles], ([k, kinds[k], *rest] for k, *rest in rows))

    titles, share, right = (
        [*map(str.capitalize, models)],
        "{:.2f}".format,
        "{0[0]} of {0[1]}".format,
    )
    rows = [
        row("Triggers, 48 types", prf, "news", "all"),
        row("Triggers, ACE's 33 types", prf, "news", "ace"),
        *(row(f"… behind `{parser}`", prf, parser) for parser in PARSERS),
        row("Arguments of the events found", prf, "news", "arguments"),
        row("Not actual, among them", with_count, "news", "not_actual"),
        row("Calibration error of triggers", "{:.3f}".format, "news", "calibration_error"),
        row("… of arguments", "{:.3f}".format, "news", "argument_calibration_error"),
        row("Share of F1 kept IN CAPITALS", share, "news", "capitals"),
        row("… In Title Case", share, "news", "title_case"),
        row("Plain sentences: right; with something false", of_plain, "plain", "all"),
        row("M2E2, 8 types", prf, "m2e2", "all"),
        row("MEANTIME: events found", str, "meantime", "found"),
        *(row(f"… {s}", with_count, "meantime", s) for s in ("negated", "uncertain", "future")),
        row("Senses: events", right, "senses", "event"),
        row("… other uses", right, "senses", "other"),
    ]
    return {
        "shipped": table(["", *titles], (cells for cells in rows if any(cells[1:]))),
        "shipped-types": by_type("news"),
        "shipped-plain": by_kind(),
        "shipped-m2e2": by_type("m2e2"),
    }


def parsers_table(scores: dict[str, dict[str, float]]) -> str:
    def cells(name: str, row: dict[str, float]) -> list[str]:
        shares = (f"{100 * row[key]:.1f}" if key in row else "" for key in _OF_PARSERS)
        return ["Ours" if name == "ours" else f"`{name}`", *shares]

    return table(["", *_OF_PARSERS.values()], (cells(*item) for item in scores.items()))


def arcs_table(runs: dict[str, list[dict[str, float]]]) -> str:
    def cells(title: str, name: str) -> Iterator[str]:
        yield title
        for key in ("triggers", "arguments", "right", "false"):
            values = [100 * run[key] for run in runs[name]]
            yield f"{mean(values):.1f} ± {stdev(values):.1f}"

    titles = {"Labelled": "labelled", "Their shape alone": "shape", "None": "none"}
    header = ["Arcs", "Triggers", "Arguments", "Plain sentences right", "With something false"]
    return table(header, (cells(*item) for item in titles.items()))


def dates_table(counts: dict[str, dict[str, int]]) -> str:
    rows = (
        [
            title,
            f"{one['right']} of {one['given']} ({one['right'] / one['given']:.0%})",
            f"{1 - one['given'] / one['times']:.0%}",
            f"{one['missed'] / one['datable']:.0%}",
        ]
        for title, one in (("Labelled", counts["status"]), ("None", counts["no_status"]))
    )
    return table(["Status", "Right", "Empty", "Empty, of those with a date"], rows)


def places_table(corpora: dict[str, dict[str, int]]) -> str:
    shares = ("placed", "marked"), ("near", "placed"), ("named", "given")
    rows = (
        [name, f"{one['marked']:,}", *(f"{one[part] / one[whole]:.1%}" for part, whole in shares)]
        for name, one in corpora.items()
    )
    return table(["", "Marked", "Placed", "Those within 161 km", "Ours that are marked"], rows)


def incidents_table(models: dict[str, dict[str, dict[str, int]]]) -> str:
    shares = {
        "Shootings: date, town, killed and injured all right": ("shootings", "all", "articles"),
        "Days given that are right": ("shootings", "date", "days"),
        "Towns given that are right": ("shootings", "towns_right", "towns"),
        "World news: type, date, country, town and tolls all right": ("world", "all", "articles"),
        "The same, for violence, disasters and courts": ("world", "core_all", "core"),
        "`killed` right in those": ("world", "core_killed", "core"),
    }
    rows = [
        [title, *(f"{one[on][part] / one[on][whole]:.0%}" for one in models.values())]
        for title, (on, part, whole) in shares.items()
    ]
    shootings, world = ([one[on] for one in models.values()] for on in ("shootings", "world"))
    counts = (f"{one['rows'] / one['articles']:.1f}" for one in shootings)
    rows.insert(3, ["Rows of violence for each article", *counts])
    wrong = (f"{one['wrongly']} of {one['offences']}" for one in world)
    rows.append(["Rows of crimes that wrongly accuse a named person", *wrong])
    return table(["", *(name.capitalize() for name in models)], rows)


def merging_table(scores: dict[str, Any]) -> str:
    def cells(rule: str, row: dict[str, float]) -> list[object]:
        merges = row["right"] + row["wrong"]
        precision = f"{row['right'] / merges:.0%}" if merges else ""
        removed = f"{row['right'] / row['repeats']:.0%}"
        return [rule, row["wrong"], precision, removed, f"{100 * row['b_cubed']:.1f}"]

    header = ["Rule", "Events lost", "Merges right", "Repeats removed", "B³ F1"]
    return table(header, (cells(*item) for item in scores.items()))


def teaching_table(files: dict[str, Any]) -> str:
    runs = {name: files[key] for name in SHIPPED if (key := f"teaching-{name}") in files}
    systems = [("Lemma list", run, "list") for run in [*runs.values()][:1]]
    systems += [(name.capitalize(), run, "taught") for name, run in runs.items()]

    def cells(title: str, run: dict[str, Any], system: str) -> Iterator[str]:
        yield title
        for sizes in (run["geneva"], run["casie"], run["phee"]):
            yield " / ".join(f"{100 * one[f'{system}_f']:.1f}" for one in sizes.values())
            yield f"{100 * sizes['10'][f'{system}_mean_f']:.1f}"
        yield f"{run['casie']['10'][f'{system}_alarms']:.1f}"

    header = ["", "GENEVA F1", "Mean", "CASIE F1", "Mean", "PHEE F1", "Mean", "False alarms"]
    return table(header, (cells(*system) for system in systems))
