"""Time the incidents' page in Chromium, on generated rows spread over the whole map."""

import json
import random
import shutil
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from playwright.sync_api import sync_playwright

from spacy_gtn_ed._detect.incidents.page import page
from spacy_gtn_ed._detect.incidents.reports import ArticleReport, Listed
from spacy_gtn_ed._detect.incidents.rows import IncidentTable
from spacy_gtn_ed._incidents import Evidence, Incident
from spacy_gtn_ed._place import Place

from .tables import RESULTS


def generated(number: int) -> Listed:
    """Each has two articles and two quotes of its own."""
    rng = random.Random(number)
    town, day = f"Town{number}", str(date(2024, 1, 1) + timedelta(rng.randrange(365)))
    point = round(rng.uniform(-50, 70), 4), round(rng.uniform(-170, 170), 4)
    lead = f"A bomb exploded near a crowded market in {town} on Tuesday, killing 3, police said."
    later = f"Hospital officials in {town} said that 12 others were being treated for wounds."
    urls = [f"https://paper{paper}.example/news/{number}" for paper in (1, 2)]
    cells = {"label": "exploded", "date": "Tuesday", "place": town, "killed": "3"}
    evidence = {cell: Evidence(words, lead, urls[0]) for cell, words in cells.items()}
    incident = Incident(
        label=f"Family{rng.randrange(8)}:Type{rng.randrange(6)}",
        status="actual",
        score=rng.random(),
        quote=lead,
        date=day,
        place=town,
        location=Place(town, None, "".join(rng.choices("ABCDEFGHIJKL", k=2)), *point, "town", 1),
        killed=3,
        injured=12,
        evidence=evidence | {"injured": Evidence("12", later, urls[1])},
    )
    reports = tuple(ArticleReport(url, day, url, {}) for url in urls)
    return Listed(f"{number:016x}", incident, reports, tuple(urls))


def main(incidents: int = 20_000) -> None:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "incidents.html")
        path.write_text(page(map(generated, range(incidents)), IncidentTable()), "utf-8")
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.goto(Path(folder).as_uri())  # The page will then open in the process that is timed.
        tools = tab.context.new_cdp_session(tab)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def clock() -> float:
            tab.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

        def zoom() -> None:
            tab.press("#map", "+")
            tab.wait_for_selector("[name=area]")

        steps: dict[str, Callable[[], object]] = {
            "Open": lambda: tab.goto(path.as_uri()),
            "Search": lambda: tab.fill("[name=search]", "wounds"),
            "Sort": lambda: tab.dispatch_event("[data-column=place] button", "click"),
            "Zoom": zoom,
            "Filter": lambda: tab.dispatch_event("[name=type]", "click"),
        }
        seconds = {}
        for name, step in steps.items():
            start = clock()
            step()
            seconds[name] = round(clock() - start, 2)
        result = {"incidents": incidents, "mb": round(path.stat().st_size / 1e6), "s": seconds}
    print(result)
    (RESULTS / "page.json").write_text(json.dumps(result, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
