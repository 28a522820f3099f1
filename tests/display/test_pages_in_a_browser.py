"""The pages in Chromium, worked as a reader would. They are in one file to share one browser."""

import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest
import spacy
from spacy.tokens import Doc

from spacy_gtn_ed._detect.incidents.reports import ArticleReport, Listed
from spacy_gtn_ed._detect.incidents.rows import IncidentTable
from spacy_gtn_ed._detect.incidents.writing import INCIDENT_WRITERS
from spacy_gtn_ed._detect.records import InputRecord, Result
from spacy_gtn_ed._detect.writing.files import save
from spacy_gtn_ed._detect.writing.rows import Table
from spacy_gtn_ed._events import EventMention, Mention, set_events
from spacy_gtn_ed._explain import results
from spacy_gtn_ed._explain.rows import Arc, Event
from spacy_gtn_ed._incidents import Evidence, Incident
from spacy_gtn_ed._place import Place
from spacy_gtn_ed._scoring.error_page import error_page
from spacy_gtn_ed._scoring.scores import score_events

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")

MARKUP = "</script><img src=x>'\"&"
WIDE, NARROW = {"width": 1280, "height": 720}, {"width": 390, "height": 700}


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        with playwright.chromium.launch(executable_path=CHROMIUM, args=flags) as chromium:
            yield chromium.new_context()


@pytest.fixture
def visit(browser):
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))

    def go(path, window=WIDE):
        page.set_viewport_size(window)
        page.goto(path.as_uri())
        return page

    yield go
    page.close()
    assert not errors


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_text_contents()]


def status(page):
    return page.inner_text("#status")


def has_focus(locator):
    return locator.evaluate("element => element === document.activeElement")


def is_in_view(locator):
    """Nothing covers or clips its middle."""
    return locator.evaluate(
        """element => {
          const { x, y, width, height } = element.getBoundingClientRect();
          return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }"""
    )


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def event(text, trigger, label, score=None, status=None, **roles):
    def place(words):
        return text.index(words), text.index(words) + len(words)

    arguments = tuple(Mention(*place(words), role) for role, words in roles.items())
    sentence = 0, text.index(".") + 1
    return EventMention(
        *place(trigger), label, score, sentence=sentence, status=status, arguments=arguments
    )


def story(name, date, text, *details, **roles):
    record = InputRecord({"id": name, "text": text, "happened": date, "title": f"={name}"}, name)
    # The page must be safe even with markup that cleaning has let through.
    uncleaned = SimpleNamespace(visible=text, find_visible=lambda start, end: (start, end))
    return Result(record, [event(text, *details, **roles)], cleaned=uncleaned)


class TableOfKnownDates(Table):
    def rows(self, result):
        for row in super().rows(result):
            row.cells["date"] = result.record.fields["happened"]
            yield row


TABLE = TableOfKnownDates(["agent", "patient", "place"], ["title"])
ARREST = "😀😀 Police held José O’Neil in Oman. He sells dates."
STORIES = [
    story("2020.txt", "2020-05-04", ARREST, "held", "Arrest", 0.9, "actual", place="Oman"),
    story("b", "2020-05-06", "A woman died in 2020.", "died", "Die", 0.85, "actual"),
    story("c", "2020-05", 'No one died, "she" said\non air.', "died", "Die", 1.0, "negated"),
    story(MARKUP, None, f"- {MARKUP} ran.", "ran", MARKUP, 0.6, MARKUP, agent=MARKUP),
    *[story("e", "2020-05-07", "Envoys met.", "met", "Meet", 0.5, "future")] * 116,
]


@pytest.fixture(scope="module")
def events(tmp_path_factory):
    path = tmp_path_factory.mktemp("events") / "events.html"
    save([STORIES], path, TABLE)
    return path


def test_filters_leave_only_matching_events_and_the_counts_follow(visit, events):
    page = visit(events)
    assert status(page) == "120 events"
    page.check("[name=type][value=Die]")
    assert (status(page), texts(page, ".open")) == ("2 of 120 events", ["died", "died"])
    assert texts(page, "[name=status] ~ span") == ["0", "1", "1", "0"]
    page.check("[name=status][value=actual]")
    assert texts(page, "#by-type label:visible") == ["Arrest1", "Die1"]
    page.click("#reset")
    page.fill("[name=score]", "0.85")
    assert texts(page, ".open") == ["held", "died", "died"]
    assert texts(page, "#undated") == ["Peak: 1 event. No day: 1."]
    page.fill("[name=to]", "2020-05-31")
    assert status(page) == "3 of 120 events"
    page.click("#timeline [title='2020-05-06: 1 event']")
    assert texts(page, "td.date") == [page.input_value("[name=from]")] == ["2020-05-06"]


def test_far_dates_share_a_bar(visit, tmp_path):
    dates = ["1948", "2011-03-02", *["2019-12-31"] * 9, *["2020-02-29"] * 4, *["2020-04"] * 6]
    stories = [story("a", date, "They met.", "met", "Meet") for date in dates]
    save([stories], tmp_path / "events.html", TABLE)
    page = visit(tmp_path / "events.html")
    assert [bar.get_attribute("title") for bar in page.locator("#timeline button").all()] == [
        "Before 2019-10: 1 event",
        "2019-12: 9 events",
        "2020-02: 4 events",
        "2020-04: 6 events",
    ]
    page.click("[title^='2020-02']")
    assert (status(page), page.input_value("[name=to]")) == ("4 of 21 events", "2020-02-29")


def test_search(visit, events):
    page = visit(events)
    for query, hits in {
        "oman": ["Oman", "Oman"],
        "2020": ["2020"],
        "o'neil JOSE": ["José", "O’Neil"],
        '"said on"': ["said on"],
        "wom": ["wom"],
        "(": [],
        '"wom"': [],
        "sells": [],
    }.items():
        page.fill("[name=search]", query)
        assert (texts(page, ".hit"), status(page)) == (hits, f"{int(bool(hits))} of 120 events")
    assert is_in_view(page.locator("#nothing"))
    page.select_option("[name=in]", "articles")
    assert texts(page, ".open") == ["held"]
    page.select_option("[name=in]", "fields")
    page.fill("[name=search]", "2020")
    assert texts(page, ".open") == ["held"]


def test_results_start_in_view(visit, events):
    page = visit(events)
    page.locator("#more").scroll_into_view_if_needed()
    page.fill("[name=search]", "envoys")
    assert is_in_view(page.locator(".open").first)


def test_the_saved_rows_are_the_commands_own_csv(visit, events, tmp_path):
    page = visit(events)
    page.fill("[name=score]", "0.6")
    page.click("[data-column=score] button")
    with page.expect_download() as download:
        page.click("#save")
    save([[STORIES[i] for i in (2, 0, 1, 3)]], tmp_path / "expected.csv", TABLE)
    assert download.value.path().read_bytes() == (tmp_path / "expected.csv").read_bytes()
    assert b",'=c\r\n" in download.value.path().read_bytes()


def test_a_row_opens_its_article_from_the_keyboard(visit, events):
    page = visit(events)
    page.locator(".open").nth(1).focus()
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    assert texts(page, "article") == [ARREST]
    assert texts(page, "[data-tag=Arrest], [data-tag=place]") == ["held", "Oman"]
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    assert texts(page, "[data-tag=agent]") == [MARKUP] and not page.locator("img").count()
    page.keyboard.press("Escape")
    page.wait_for_selector("tbody:nth-of-type(4) .open:focus")
    page.locator("#more").press("Enter")
    assert has_focus(page.locator(".open").nth(100)) and page.is_hidden("#more")


def test_back_undoes_a_filter_and_the_list_agrees_with_the_controls(visit, events):
    page = visit(events)
    page.check("[name=type][value=Die]")
    page.locator("[name=search]").press_sequentially("wom")
    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("[name=search]"), status(page)) == ("wom", "1 of 120 events")
    page.go_back()
    assert (page.input_value("[name=search]"), status(page)) == ("", "2 of 120 events")
    assert page.is_checked("[name=type][value=Die]")


def test_only_a_web_address_is_a_link_and_it_is_beside_the_sentence(visit, tmp_path):
    urls = ["https://www.example.org/a?b='c'", "javascript:alert(1)", "file:///a", "http://", "x"]
    stories = [story("a", None, "They met.", "met", "Meet") for _ in urls]
    for one, url in zip(stories, urls, strict=True):
        one.record.fields.update(url=url)
    save([stories], tmp_path / "events.html", TableOfKnownDates([], ["url"]))
    page = visit(tmp_path / "events.html")
    addresses = page.locator("a").evaluate_all("links => links.map(link => link.href)")
    assert set(addresses) == {"https://www.example.org/a?b=%27c%27"}
    assert texts(page, ".sentence a") == ["example.org"]
    page.locator(".open").first.click()
    assert texts(page, "dl a") == urls[:1]


@pytest.fixture(scope="module")
def many_types(tmp_path_factory):
    labels = [f"{family}:Type-{n}" for n in range(12) for family in ("Life", "Crime", "Law", "Aid")]
    days = [f"2020-05-{1 + n % 28:02}" for n in range(len(labels))]
    stories = [
        story("a", day, "They met.", "met", label, 0.5, "actual")
        for day, label in zip(days, labels, strict=True)
    ]
    path = tmp_path_factory.mktemp("types") / "events.html"
    save([stories + stories[:1]], path, TABLE)
    return path


def test_each_group_is_one_stop_and_types_go_by_family(visit, many_types):
    page = visit(many_types)
    assert texts(page, "#by-type h3") == ["Aid", "Crime", "Law", "Life"]
    stops = []
    while not has_focus(page.locator(".open").first) and len(stops) < 30:
        page.keyboard.press("Tab")
        stops.append(page.evaluate("document.activeElement.closest('[data-group]')?.id"))
    assert [stop for stop in stops if stop] == [
        "timeline",
        "by-status",
        "by-type",
        "controls",
        "list",
    ]
    page.locator("[name=type]").first.focus()
    for key in ("End", "Home", "ArrowDown", "Space", "Tab", "Shift+Tab"):
        page.keyboard.press(key)
    assert has_focus(page.locator("[value='Aid:Type-1']:checked"))
    page.locator("[name=search]").press("Enter")
    assert has_focus(page.locator(".open")) and page.is_hidden("dialog")


def test_the_count_stays_in_view_of_a_phones_filters(visit, many_types):
    page = visit(many_types, NARROW)
    page.click("#filters summary")
    page.locator("[name=type]").first.check()
    assert is_in_view(page.locator("#status")) and status(page) == "1 of 49 events"
    assert page.locator("#filters").bounding_box()["height"] < 1200


def test_search_finds_a_merged_rows_other_mention_and_its_names(visit, tmp_path):
    text = "A bomb exploded. The blast wrecked a bakery."
    first = replace(event(text, "exploded", "Attack"), group=0)
    second = replace(event(text, "blast", "Attack"), sentence=(17, len(text)), group=0)
    first = replace(first, arguments=(Mention(0, 6, "agent", name="Red Hand"),))
    result = replace(story("a", None, text, "blast", "Attack"), events=[first, second])
    save([[result]], tmp_path / "events.html", Table(["agent"], merge=True))
    page = visit(tmp_path / "events.html")
    assert texts(page, ".sentence") == ["A bomb exploded."]
    page.fill("[name=search]", "bakery")
    assert (texts(page, ".sentence"), texts(page, ".hit")) == ([text[17:]], ["bakery"])
    page.fill("[name=search]", "hand")
    assert texts(page, "[data-title='Agent name'] .hit") == ["Hand"]


def test_a_range_counts_the_rows_that_it_cannot_judge_and_can_show_them(visit, events):
    page = visit(events)
    assert page.is_hidden(".also")
    page.fill("[name=to]", "2020-04-30")
    assert texts(page, ".also:visible") == ["Show 1 more with no date"]
    page.fill("[name=to]", "2020-05-04")
    assert texts(page, ".also:visible") == ["Show 2 more with no date, or too vague a one"]
    page.check("[name=undated]")
    assert texts(page, ".open") == ["held", "died", "ran"]


def test_the_sort_is_kept_and_reset_with_the_filters(visit, events):
    page = visit(events)
    page.click("[data-column=score] button")
    page.reload()
    assert texts(page, "td.score")[:2] == ["1.00", "0.90"]
    assert texts(page, "[aria-sort=descending]") == ["Score"]
    page.click("#reset")
    assert texts(page, "td.score")[:2] == ["0.90", "0.85"] and not texts(page, "[aria-sort]")
    page.go_back()
    assert texts(page, "td.score")[:2] == ["1.00", "0.90"]


def test_events_on_a_phone(visit, events):
    page = visit(events, NARROW)
    assert fits(page) and is_in_view(page.locator(".open").first)
    page.click("#filters summary")
    page.check("[name=type][value=Arrest]")
    assert fits(page)
    page.click("td.sentence")
    assert is_in_view(page.locator("article .trigger")) and is_in_view(page.locator("#close"))
    page.go_back()
    assert page.is_hidden("dialog") and status(page) == "1 of 120 events"


def incident(name, label, place=None, **cells):
    quote = f"A bomb killed 30 in 3 minutes at {name}."
    urls = [f"https://{site}.example/{name}" for site in ("first", "second")] + ["javascript:go()"]
    reports = [ArticleReport(str(n), "2020-05-09", "", {"url": url}) for n, url in enumerate(urls)]
    evidence = {"killed": Evidence("3", quote, "0"), "injured": Evidence(MARKUP, MARKUP, "1")}
    cells = {"status": "actual", "score": 0.9, "quote": quote, "evidence": evidence} | cells
    found = Incident(label=label, place=place and place.name, location=place, **cells)
    return Listed(name, found, tuple(reports), ("0",))


LYON = Place("Lyon", None, "FR", 45.75, 4.85, "town", 1)
PERU = Place("Peru", None, "PE", -10.0, -75.25, "country", 2)
INCIDENTS = [
    incident("market", "Conflict:Attack", LYON, date="2020-05-04", killed=3, injured=10),
    incident("bridge", "Disaster:Accident", LYON, date="2020-05-06", killed=1),
    incident("coast", "Conflict:Attack", PERU, killed=1200),
    incident("=ship", "Conflict:Attack", date="2020-05-06", injured=2, suspect=(MARKUP,)),
]


def save_incidents(rows, path):
    save([rows], path, IncidentTable(["url"]), INCIDENT_WRITERS[path.suffix])


@pytest.fixture(scope="module")
def incidents(tmp_path_factory):
    path = tmp_path_factory.mktemp("incidents") / "incidents.html"
    save_incidents(INCIDENTS, path)
    return path


def totals(page, part):
    return [texts(label, "bdi, span") for label in page.locator(f"#by-{part} label:visible").all()]


def test_the_map_the_timeline_and_the_totals_filter_each_other(visit, incidents):
    page = visit(incidents)
    for part in (".point.town", ".point.country", "#timeline", "#unplaced", "#undated", ".open"):
        assert is_in_view(page.locator(part).first)
    assert texts(page, "#totals b") == ["4", "1,204", "12"]
    assert texts(page, "#unplaced") == ["Not on the map: 1"]
    assert "No date: 1." in texts(page, "#undated")[0]
    assert totals(page, "country")[:2] == [["France", "2", "4", "10"], ["Peru", "1", "1,200", "0"]]
    lyon, peru = (page.locator(f".point.{kind}").bounding_box() for kind in ("town", "country"))
    assert peru["x"] < lyon["x"] and peru["y"] > lyon["y"]

    page.click(".point.town")
    assert totals(page, "type") == [["Attack", "1", "3", "10"], ["Accident", "1", "1", "0"]]
    page.click("#timeline [title='2020-05-06: 1 incident']")
    assert status(page) == "1 of 4 incidents"
    assert "Lyon, France: 1 incident" in page.get_attribute(".point", "title")
    page.check("[name=unplaced]")
    page.reload()
    assert texts(page, "#totals b") == ["2", "1", "2"]
    page.click("#reset")
    page.check("[name=country][value=PE]")
    assert texts(page, "td.place") == ["Peru"] and not page.locator(".point.town").count()


def test_the_map_moves_by_keys_and_by_dragging_and_the_list_follows(visit, incidents):
    page = visit(incidents)
    for key in ("ArrowUp", "ArrowUp"):
        page.press("#map", key)
    page.wait_for_selector("#status:text('2 of 4')")
    assert texts(page, "td.place") == ["Lyon, France"] * 2
    page.click("[name=area]")
    box = page.locator("#map").bounding_box()
    page.mouse.move(box["x"] + 50, box["y"] + 200)
    page.mouse.down()
    page.mouse.move(box["x"] + 50, box["y"] + 80, steps=3)
    page.mouse.up()
    page.wait_for_selector("#status:text('1 of 4')")
    assert texts(page, "td.place") == ["Peru"]


def test_incidents_on_a_phone_zoom_by_pinching(visit, incidents):
    page = visit(incidents, NARROW)
    assert fits(page) and is_in_view(page.locator("#status"))
    box = page.locator(".point.town").bounding_box()
    tools = page.context.new_cdp_session(page)
    for kind, gap in [("Start", 20), ("Move", 35), ("Move", 60), ("End", 60)]:
        fingers = [{"x": box["x"] + side * gap, "y": box["y"], "id": side + 1} for side in (-1, 1)]
        tools.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
    page.wait_for_selector("#status:text('2 of 4')")
    assert fits(page) and is_in_view(page.locator(".point.town"))


def test_an_incident_opens_its_evidence_and_the_page_asks_for_nothing(visit, incidents, tmp_path):
    page, requests = visit(incidents), []
    page.on("request", lambda request: requests.append(request.url))
    page.reload()
    page.locator(".open").last.click()
    assert texts(page, "[data-tag=Killed], [data-tag=Injured]") == ["3", MARKUP]
    assert "killed 30 in <mark" in page.locator("blockquote").first.inner_html()
    links = page.locator("article a").evaluate_all("links => links.map(link => link.href)")
    assert links == ["https://first.example/=ship", "https://second.example/=ship"] * 2
    assert page.locator("article li").count() == 3 and not page.locator("img").count()
    assert requests == [incidents.as_uri()]
    page.keyboard.press("Escape")
    with page.expect_download() as download:
        page.click("#save")
    save_incidents(INCIDENTS, tmp_path / "expected.csv")
    assert download.value.path().read_bytes() == (tmp_path / "expected.csv").read_bytes()


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    """Each document is its text, its gold events and its predicted ones."""
    text = "They fired him in Oman ."
    attack, end = (event(text, "fired", label, 0.9) for label in ("Attack", "End-Position"))
    placed = event(text, "fired", "Attack", 0.9, MARKUP, place="Oman")
    rare = [event(text, "fired", f"Transaction:Transfer-Ownership-{i}", 0.9) for i in range(20)]
    documents = [
        (text, [end], [attack]),
        (text, [placed], [event(text, "fired", "Attack", 0.9, "actual")]),
        (text, rare, rare),
        *[(text, [], [end])] * 2,
        *[("The woman fired a kiln .", [], [EventMention(10, 15, "Attack", 0.5)])] * 120,
    ]
    vocab = spacy.vocab.Vocab()
    docs = [Doc(vocab, text.split()) for text, _, _ in documents]
    _, gold, found = zip(*documents, strict=True)
    for doc, own in zip(docs, gold, strict=True):
        set_events(doc, own, scored=False)
    report = {"pipeline": "p", "corpus": "c", "input": "raw_text"} | score_events(found, gold, None)
    path = tmp_path_factory.mktemp("errors") / "errors.html"
    path.write_text(error_page(report, docs, [found]), "utf-8")
    return path


@pytest.mark.parametrize("window", [WIDE, NARROW])
def test_the_worst_type_is_one_key_away_and_focus_follows(visit, errors, window):
    page = visit(errors, window)
    page.click("#by-type th:has-text('F1') button")
    assert texts(page, "#by-type td b")[:3] == ["0.0", "1.6", "100.0"]
    last = page.locator("#by-type td b").last
    last.scroll_into_view_if_needed()
    assert fits(page) and is_in_view(last)
    page.locator("#by-type td button").nth(1).press("Enter")
    assert status(page) == "123 of 125 cases" and page.input_value("[name=type]") == "Attack"
    assert has_focus(page.locator("#status")) and is_in_view(page.locator(".context").first)
    page.locator("#more").press("Enter")
    assert has_focus(page.locator("#list li").nth(100)) and page.is_hidden("#more")


def test_like_this_keeps_the_type(visit, errors):
    page = visit(errors)
    page.select_option("[name=order]", "repeats")
    assert texts(page, ".alike")[0] == "122 like this"
    page.select_option("[name=type]", "End-Position")
    page.locator("text='2 like this'").first.click()
    assert texts(page, ".document") == ["#4", "#5"]
    assert texts(page, "#kinds :checked + span") == ["2"]


def test_a_links_filter_shows_until_it_is_removed(visit, errors):
    page = visit(errors)
    page.click("#by-pair td button")
    page.fill("[name=search]", "oman")
    assert texts(page, ".chip:visible") == ["Confused: End-Position → Attack ×"]
    assert status(page) == "1 of 125 cases"
    page.click(".chip:visible")
    assert (status(page), texts(page, ".chip:visible")) == ("5 of 125 cases", [])
    page.go_back()
    assert status(page) == "1 of 125 cases" and page.is_visible("[name=pair]")
    for link, kind in {"#by-role td": "Missed argument", "#by-status td": "Wrong status"}.items():
        page.locator(f"{link} button").first.click()
        assert texts(page, ".kind") == [kind]


def test_each_explained_event_has_a_title_and_its_trigger_in_view(visit, tmp_path):
    words = tuple(f"word{i}" for i in range(26))
    arcs = tuple(Arc(i, i + 1, "conj", 1.0, 0.5, "nsubj", 0.25) for i in range(25))
    found = tuple(Event(words[i], "Attack", 0.9, words, i, i + 1, arcs) for i in (0, 13, 25))
    (tmp_path / "arcs.html").write_text(results.page(results.Explanation(found)), "utf-8")
    for window in (WIDE, NARROW):
        page = visit(tmp_path / "arcs.html", window)
        assert texts(page, "h2") == [f"{event.text}: Attack, score 0.900" for event in found]
        for figure, shown in zip(page.locator("figure").all(), found, strict=True):
            figure.scroll_into_view_if_needed()
            assert is_in_view(figure.get_by_text(shown.text, exact=True))
        assert fits(page)
