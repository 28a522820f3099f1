"""Joining articles, and the store. Each article's own incidents are given, not found."""

import json
import random
import shutil
import sqlite3
import threading
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from detect_helpers import parse_lines, rule_based, write_lines

import spacy_gtn_ed
from spacy_gtn_ed._detect.incidents import joining
from spacy_gtn_ed._detect.incidents import store as storing
from spacy_gtn_ed._detect.reading.fields import Fields
from spacy_gtn_ed._detect.running import runner
from spacy_gtn_ed._errors import InputError
from spacy_gtn_ed._incidents import Evidence, Incident
from spacy_gtn_ed._place import Place

ROOT = Path(__file__).parents[2]
NLP = rule_based()
LYON = Place("Lyon", "Rhône-Alpes", "FR", 45.75, 4.85, "town", 2996944)
LILLE = Place("Lille", "Hauts-de-France", "FR", 50.63, 3.06, "town", 2998324)
FRANCE = Place("France", None, "FR", 46.0, 2.0, "country", 3017382)
TOLD: dict[str, list[Incident]] = {}


def article(id, day, text, at=LYON, **cells):
    quote = text.partition(". ")[0]
    cells = {"label": "Conflict:Attack", "status": "actual", "is_main": True} | cells
    place = at.name if at and at.precision == "town" else None
    evidence = {cell: Evidence("words", quote) for cell in ("label", "date", "place", "killed")}
    TOLD[text] = [
        Incident(score=0.9, quote=quote, place=place, location=at, evidence=evidence, **cells)
    ]
    return {"id": id, "day": day and f"2020-05-{day:02}", "text": text}


WIRE = (
    "A bomb killed 12 people at the Perrache market in Lyon, prefect Odile Vasseur said. "
    "Stalls were blown across the square and into the river below the old bridge."
)
FIRST = article("first", 4, WIRE, date="2020-05-04", killed=12, injured=30)
VAGUE = article(
    "vague", 5, "Perrache bomb toll at 15, says Odile Vasseur", FRANCE, date="2020-05", killed=15
)
REPRINT = article("reprint", 6, f"{WIRE} (Agency)", date="2020-05-04", killed=12, injured=30)
OTHER = article("other", 5, "Gunmen shot Remi Dufresne in Lille's Wazemmes", LILLE, killed=1)


@pytest.fixture(autouse=True)
def read(monkeypatch, tmp_path):
    """The texts that the model has read."""
    texts = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(runner, "get_incidents", lambda d: texts.append(d.text) or TOLD[d.text])
    return texts


def listed(articles=(), store=None, **options):
    return spacy_gtn_ed.incidents(articles, NLP, store=store, date_field="day", **options)


def groups(rows):
    return sorted(sorted(row["records"]) for row in rows)


def without_ids(rows):
    return sorted(json.dumps(row | {"incident": None}) for row in rows)


def query(sql, *values, path="s.db"):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(sql, values).fetchall()


def crowd(count, seed=0):
    """Articles so alike that they crowd each other's keys, with chains, gaps and conflicts."""
    rng = random.Random(seed)
    names = [f"Zq{a}{b}" for a in "abcdefgh" for b in "abcdefg"]
    return [
        article(
            f"c{n}",
            rng.choice([None, 4, 5, 6]),
            f"Shots in {' '.join(rng.sample(names, 4))}" + "!" * n,
            rng.choice([LYON, LYON, LILLE, None]),
            date=rng.choice([None, "2020-05-03", "2020-05-04"]),
            killed=rng.randint(1, 3),
        )
        for n in range(count)
    ]


def test_a_row_has_the_most_exact_date_and_place_and_the_latest_toll():
    row, other = listed([REPRINT, OTHER, VAGUE, FIRST])
    assert (row["records"], other["records"]) == (["first", "vague", "reprint"], ["other"])
    assert (row["date"], row["reported"], row["place"]) == ("2020-05-04", "2020-05-04", "Lyon")
    assert (row["killed"], row["injured"]) == (15, 30)  # The late reprint has the old toll.
    assert row["sources"] == 2
    assert [row["evidence"][cell]["record"] for cell in ("date", "killed")] == ["first", "vague"]
    assert row["quote"] == VAGUE["text"]  # The first one's says 12.


@pytest.mark.parametrize(("is_main", "killed"), [(True, 9), (False, 12)])
def test_only_a_main_story_lowers_a_toll(is_main, killed):
    text = "Odile Vasseur counts 9 dead after the Perrache bomb in Lyon"
    [row] = listed([FIRST, article("b", 7, text, killed=9, is_main=is_main)])
    assert row["killed"] == killed


def test_someone_who_dies_later_is_not_also_injured_nor_the_accused_an_agent():
    victim = {"patient": ("Remi Dufresne",)}
    hurt = article("a", 4, "Yann Corbel shot Remi Dufresne", injured=1, agent=("Corbel",), **victim)
    text = "Remi Dufresne dies, and Yann Corbel is blamed"
    dead = article("b", 6, text, label="Life:Die", killed=1, suspect=("Yann Corbel",), **victim)
    [row] = listed([hurt, dead])
    assert (row["label"], row["killed"], row["injured"]) == ("Conflict:Attack", 1, None)
    assert (row["agent"], row["suspect"]) == (None, "Yann Corbel")


def test_articles_are_joined_without_dates():
    again = article("again", None, "Odile Vasseur visits Perrache after Lyon's bomb", killed=15)
    rows = spacy_gtn_ed.incidents([again, article("a", None, f"{WIRE}!", killed=12), OTHER], NLP)
    assert {tuple(row["records"]): row["killed"] for row in rows} == {
        ("a", "again"): 15,
        ("other",): 1,
    }


@pytest.mark.parametrize(
    "difference",
    [
        {"date": "2020-05-03"},
        {"at": LILLE},
        {"patient": ("Remi Dufresne",)},
        {"label": "Disaster:Natural"},
        {"label": "Justice:Arrest-Jail"},
    ],
)
def test_like_incidents_stay_apart(difference):
    text = "A man was shot dead outside a bar, said police spokeswoman Odile Vasseur"
    cells = {"date": "2020-05-04", "killed": 1}
    one = article("a", 5, f"{text} today", patient=("Yann Corbel",), **cells)
    assert len(listed([one, article("b", 5, f"{text} now", **cells)])) == 1
    assert len(listed([one, article("b", 5, f"{text} now", **cells | difference)])) == 2


def test_one_victim_outweighs_a_misread_date():
    cells = {"patient": ("Remi Dufresne",), "killed": 1}
    a = article("a", 5, "Remi Dufresne was shot at Perrache", date="2020-05-04", **cells)
    b = article("b", 9, "Perrache mourns Remi Dufresne", date="2020-05-08", **cells)
    assert groups(listed([a, b])) == [["a", "b"]]


def long_story(id, date, **cells):
    filler = " ".join(f"{first}{last}" for first in "123456" for last in "1234567")
    text = f"Shots at Perrache, say Odile Vasseur and Yann Corbel. {filler} ({id})"
    return article(id, 5, text, date=date, killed=1, **cells)


def test_long_articles_with_the_same_rare_names_outweigh_one_misread_cell_only():
    a = long_story("a", "2020-05-04", patient=("Remi Dufresne",))
    assert len(listed([a, long_story("b", "2020-05-03")])) == 1
    assert len(listed([a, long_story("c", "2020-05-03", patient=("Luc Mercadier",))])) == 2
    assert len(listed([a, long_story("d", "2020-05-04", at=LILLE)])) == 2


def test_brief_notices_of_two_days_stay_apart_though_they_name_the_same_officials():
    text = "A man was shot and taken to Desgenettes hospital, said spokeswoman Odile Vasseur"
    days = [article(f"d{n}", 5, f"{text} ({n})", date=f"2020-05-0{n}", killed=1) for n in (3, 4)]
    assert len(listed(days)) == 2


def test_one_misread_date_in_a_group_keeps_nobody_out():
    named = {"patient": ("Remi Dufresne",), "killed": 1}
    text = "Shots at Perrache, says Odile Vasseur"
    right = article("right", 5, f"{text} now", date="2020-05-04", **named)
    for misread in ("2020-05-03", "2020-05-05"):
        wrong = article("wrong", 5, f"{text} now!", date=misread, **named)
        other = article("other", 5, "Perrache fears more shots", date="2020-05-04", killed=1)
        assert len(listed([right, wrong, other])) == 1


def test_main_stories_are_joined_before_an_articles_other_incidents():
    twice = article("twice", 4, "Perrache bomb stuns Odile Vasseur. Twelve died.", killed=11)
    [main] = TOLD[twice["text"]]
    TOLD[twice["text"]] = [main, replace(main, is_main=False, killed=12, injured=30)]
    assert ["first", "twice"] in [sorted(row["main_in"]) for row in listed([FIRST, twice])]


def test_a_vague_article_does_not_bridge_two_incidents():
    dates = {"a": "2020-05-01", "b": None, "c": "2020-05-04"}
    text = "Shots at Perrache in Lyon, says Odile Vasseur"
    rows = listed([article(id, 5, f"{text} ({id})", date=day) for id, day in dates.items()])
    assert sorted(len(row["records"]) for row in rows) == [1, 2]


def test_two_incidents_of_one_article_stay_two():
    both = article("both", 4, "Twice they struck Perrache in Lyon, says Odile Vasseur")
    TOLD[both["text"]] *= 2
    assert groups(listed([both, both | {"id": "copy"}])) == [["both", "copy"]] * 2


def test_many_reports_of_one_incident_take_few_comparisons(monkeypatch):
    pairs, support = [], joining.support
    monkeypatch.setattr(joining, "support", lambda a, b: pairs.append(1) or support(a, b))
    [row] = listed([FIRST | {"id": f"n{n}"} for n in range(200)])
    assert (len(row["records"]), row["sources"]) == (200, 1)
    assert len(pairs) < 2_000


def test_neither_order_nor_the_number_of_runs_matters():
    articles = crowd(150)
    whole = listed(articles)
    assert 10 < len(whole) < 140
    random.Random(1).shuffle(articles)
    assert listed(articles) == whole
    ids = set()
    for start in range(0, 150, 15):
        rows = listed(articles[start : start + 15], "s.db")
        ids |= {row["incident"] for row in rows}
    assert without_ids(rows) == without_ids(whole)
    live = {row["incident"] for row in rows}
    leads = dict(query("SELECT old, incident FROM merged"))
    assert leads and {leads.get(id, id) for id in ids} == live and live.isdisjoint(leads)


def test_replacing_articles_gives_what_their_last_versions_would():
    before = [record | {"day": None} for record in crowd(100)]
    listed(before, "s.db")
    changed = crowd(100, seed=1)[::3]
    last = {record["id"]: record for record in before + changed}
    assert without_ids(listed(changed, "s.db")) == without_ids(listed(list(last.values())))


def test_a_new_day_leaves_the_old_ones_alone(monkeypatch):
    listed(crowd(100), "s.db")
    rows, combine = [], storing.combine
    monkeypatch.setattr(storing, "combine", lambda id, told: rows.append(id) or combine(id, told))
    whole = listed([article("z", 20, "Raid on Wazemmes in Lille", LILLE)], "s.db")
    assert len(rows) == len(whole) + 1  # Each is listed, and one was joined.


def test_an_article_that_is_there_adds_nothing_and_is_not_read(read):
    rows = listed([FIRST, VAGUE], "s.db")
    read.clear()
    assert listed([VAGUE, FIRST], "s.db") == listed([], "s.db") == rows
    [row] = listed([FIRST | {"url": "https://example.org"}], "s.db", keep="url")
    assert row["url"] == "https://example.org" and read == []
    assert listed([FIRST, FIRST]) == listed([FIRST])


@pytest.mark.parametrize("names", [{"id": "x"}, {"id": 7}, {"id": None, "url": "https://a.org/x"}])
def test_a_changed_article_replaces_its_earlier_self_and_keeps_the_id(names):
    names = {"url": None} | names
    old, new = FIRST | names, article("", 4, WIRE.replace("12", "11"), killed=11) | names
    [before] = listed([old], "s.db", keep="url")
    for again in ([new], [old, new], [old]):
        [row] = listed(again, "s.db", keep="url")
        assert (row["incident"], row["killed"], len(row["records"])) == (before["incident"], 11, 1)


@pytest.mark.parametrize("names", [{"id": 7}, {"id": None, "url": "https://a.org/x"}])
def test_a_rewritten_article_replaces_its_self_only_if_day_and_incident_match(names):
    names = {"url": None} | names
    listed([FIRST | names], "s.db", keep="url")
    new = article("", 4, "Odile Vasseur now counts 9 dead at Perrache", killed=9) | names
    [row] = listed([new], "s.db", keep="url")
    assert (row["killed"], len(row["records"])) == (9, 1)
    like = article("", 4, "Perrache quake: Odile Vasseur counts 2", label="Disaster:Natural")
    assert len(listed([like | names], "s.db", keep="url")) == 2


def test_a_retraction_removes_its_incident_but_an_older_version_replaces_nothing():
    TOLD["It was a drill."] = []
    retraction = {"id": "first", "day": "2020-05-05", "text": "It was a drill."}
    listed([FIRST], "s.db")
    assert listed([retraction], "s.db") == []
    listed([retraction], "t.db")
    assert listed([FIRST], "t.db") == []


@pytest.mark.parametrize("id", [None, 1, "today.csv:2"])
def test_row_numbers_never_overwrite_other_articles(id):
    for record in (FIRST, OTHER, VAGUE):
        rows = listed([record | {"id": id}], "s.db")
    assert [row["killed"] for row in rows] == [15, 1]
    assert rows[0]["records"] == [f"{id or 0}", f"{id or 0}#2"]
    assert rows[0]["evidence"]["killed"]["record"] == f"{id or 0}#2"


def test_one_run_keeps_different_articles_that_share_an_id():
    assert len(listed([FIRST, OTHER | {"id": "first"}])) == 2


def test_the_id_of_a_merged_incident_still_leads_to_it():
    a = article("a", 4, "Perrache bomb stuns Odile Vasseur", None, killed=12)
    b = article("b", 5, "Yann Corbel mourns Guillotiere blast", None, killed=13)
    [first] = listed([a], "s.db")
    _, second = listed([b], "s.db")
    text = "Odile Vasseur and Yann Corbel see Perrache, Guillotiere"
    [row] = listed([article("c", 6, text, None, killed=15)], "s.db")
    assert (row["incident"], row["killed"]) == (first["incident"], 15)
    sql = "SELECT killed FROM merged JOIN incidents USING (incident) WHERE old = ?"
    assert query(sql, second["incident"]) == [(15,)]


@pytest.mark.parametrize(("step", "call"), [("keys_of", 30), ("combine", 5)])
def test_a_kill_loses_and_repeats_nothing(step, call, monkeypatch, tmp_path):
    """The files are copied as they lie in mid-write, which is what a kill would leave."""
    articles, calls, real = crowd(60), [], getattr(storing, step)
    listed(articles[:20], "s.db")

    def copying(*arguments):
        calls.append(1)
        if len(calls) == call:
            for file in tmp_path.glob("s.db*"):
                shutil.copy(file, file.name.replace("s.db", "killed.db"))
        return real(*arguments)

    monkeypatch.setattr(storing, "SAVE_EVERY", 0)
    monkeypatch.setattr(storing, "CACHE_KB", 1)  # So that half-done work reaches the file.
    monkeypatch.setattr(storing, step, copying)
    whole = listed(articles, "s.db")
    assert query("SELECT count(*) FROM articles", path="killed.db") >= [(49,)]
    assert listed(articles, "killed.db") == whole


def test_a_full_disk_is_named_and_loses_nothing(monkeypatch):
    articles, lock = crowd(80), storing._lock
    before = listed(articles[:10], "s.db")
    with monkeypatch.context() as patch:
        limit = "PRAGMA max_page_count = 1"  # It stops at the present size.
        patch.setattr(storing, "_lock", lambda db, wait: (lock(db, wait), db.execute(limit)))
        with pytest.raises(InputError, match=r"s\.db: database or disk is full"):
            listed(articles, "s.db")
    assert listed([], "s.db") == before
    assert without_ids(listed(articles, "s.db")) == without_ids(listed(articles))


def test_a_second_run_waits_for_the_first():
    waiting, added = threading.Event(), []

    def second():
        with storing.open_store(Path("s.db"), Fields(), lambda _: waiting.set()) as store:
            added.extend(store.joined(()))

    listed([FIRST], "s.db")
    with storing.open_store(Path("s.db"), Fields(), print) as store:
        store.add(())  # The lock outlasts a commit.
        (thread := threading.Thread(target=second)).start()
        assert waiting.wait(60) and not added
    thread.join()
    assert len(added) == 1


@pytest.mark.parametrize("kind", ["text", "database", "newer", "cut"])
def test_a_file_that_is_not_our_store_is_refused_and_untouched(kind):
    path = Path("s.db")
    if kind == "text":
        path.write_text("id,text\n")
    elif kind == "database":
        query("CREATE TABLE articles (text)")
    else:
        listed([FIRST], path)
        query(f"PRAGMA user_version = {1 + (kind == 'newer')}")
        path.write_bytes(path.read_bytes()[: 5_000 if kind == "cut" else None])
    before = path.read_bytes()
    with pytest.raises(InputError, match={"newer": "Upgrade", "cut": "malformed"}.get(kind, "not")):
        listed([OTHER], path)
    assert path.read_bytes() == before and list(Path().iterdir()) == [path]


def test_the_store_holds_the_documented_tables_and_no_whole_article():
    [row] = listed([FIRST | {"url": "u", "secret": "hush"}], "s.db", keep="url")
    saved = Path("s.db").read_bytes()
    assert b"A bomb killed 12" in saved and b"blown across" not in saved and b"hush" not in saved
    page = (ROOT / "docs" / "incidents.md").read_text("utf-8")
    assert query(page.partition("```sql\n")[2].partition("```")[0]) == [("Lyon", 12, "u")]
    columns = [name for _, name, *_ in query("PRAGMA table_info(incidents)")][:-1]
    assert query(f"SELECT {', '.join(columns)} FROM incidents") == [tuple(map(row.get, columns))]


def test_a_store_of_the_first_format_opens_and_grows():
    shutil.copy(ROOT / "tests" / "released" / "store-1.db", "s.db")
    [before] = listed([], "s.db")
    [row] = listed([FIRST, VAGUE], "s.db")
    assert (before["killed"], before["place"], before["records"]) == (12, "Lyon", ["first"])
    assert (row["incident"], row["killed"], row["sources"]) == (before["incident"], 15, 2)


def test_the_command_adds_or_only_writes_and_names_another_model(cli, read):
    NLP.to_disk("one")
    shutil.copytree("one", "two")
    Path("two/notes.txt").write_text("Another model.")
    run = lambda *arguments: cli("incidents", "--store", "s.db", *arguments)  # noqa: E731
    assert "There is no store s.db" in run().err and not Path("s.db").exists()
    write_lines(Path("today.jsonl"), [FIRST | {"url": "u"}])
    first = run("today.jsonl", "--model", "one", "--keep", "url", "--type", "Die")
    assert "Added 1 article. Listed 0 incidents" in first.err and "another" not in first.err
    write_lines(Path("today.jsonl"), [FIRST, OTHER])
    second = run("today.jsonl", "--model", "two")
    assert "made with another model, one (" in second.err and len(read) == 2
    assert {row["url"] for row in parse_lines(second.out)} == {"u", None}
    assert run().out == second.out
    assert "not both" in run("--separate").err
    assert "would replace" in cli("incidents", "today.jsonl", "--store", "s.csv", "-o", "s.csv").err
