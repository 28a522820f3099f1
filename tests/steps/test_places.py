"""`gtn_places`: which words are places, which namesake each is, and the table's columns."""

import csv
import json
import zipfile

import pytest
import spacy
from spacy.language import Language
from spacy.tokens import DocBin

import spacy_gtn_ed
from spacy_gtn_ed._errors import InputError
from spacy_gtn_ed._events import EventMention, Mention, get_events, set_events
from spacy_gtn_ed._steps.places import component
from spacy_gtn_ed._steps.places.gazetteer import FOLDER

VILLAGE = "99000001\tKwarambe\tKwarambe\tKouarambe\t11.9\t13.2\tP\tPPL\tNG\t\t27\t\t\t\t0\t\t\t\t\n"


class Deaths:
    """Each "died" is an event, whose place runs from "in" to the full stop."""

    key, labels = "events", ("Die",)

    def __init__(self, role):
        self.roles = (role,)

    def __call__(self, doc):
        events = []
        for token in (token for token in doc if token.text == "died"):
            where = token.idx + len("died in "), doc.text.index(".", token.idx)
            found = (Mention(*where, *self.roles),) if token.nbor().text == "in" else ()
            events.append(EventMention(token.idx, token.idx + 4, "Die", 1.0, arguments=found))
        set_events(doc, events)
        return doc


@Language.factory("test_deaths", default_config={"role": "place"})
def make_deaths(nlp, name, role):
    return Deaths(role)


def pipeline(role="place", **settings):
    nlp = spacy.blank("en")
    nlp.add_pipe("gtn_clean_text")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("test_deaths", config={"role": role})
    nlp.add_pipe("gtn_places", config=settings)
    nlp.add_pipe("gtn_restore_text")
    return nlp


@pytest.fixture(scope="module")
def nlp():
    return pipeline()


@pytest.fixture(scope="module")
def loaded():
    return spacy_gtn_ed.load()


def placed(doc):
    spans = ((span.text, span._.place) for span in doc.spans["places"])
    return {text: f"{p.name}/{p.region}/{p.country}" for text, p in spans if p}


def where(rows):
    return [(row["region"], row["country"], row["precision"]) for row in rows]


def test_the_loaded_pipeline_places_names_after_its_doc_is_gone():
    town, state = (
        s._.place for s in spacy_gtn_ed.load()("Two died in Paris, Texas.").spans["places"]
    )
    assert town == ("Paris", "Texas", "US", 33.661, -95.556, "town", 4717560)
    assert (state.name, state.precision) == ("Texas", "region")


@pytest.mark.parametrize(
    "text, words, expected",
    [
        ("A fire broke out in Paris.", "Paris", "Paris/Île-de-France/FR"),
        ("A fire broke out in Paris, Tenn., on Monday.", "Paris", "Paris/Tennessee/US"),
        ("He was shot in Portland, ME last week.", "Portland", "Portland/Maine/US"),
        (
            "Floods hit roads in Portland and near Bangor and Lewiston.",
            "Portland",
            "Portland/Maine/US",
        ),
        (
            "DAYTON, Ohio (AP) - A man was shot in Springfield.",
            "Springfield",
            "Springfield/Ohio/US",
        ),
        ("HOUSTON (KTRK) - A man was shot in Pasadena.", "Pasadena", "Pasadena/Texas/US"),
        ("HOUSTON (KTRK) - A man was shot today.", "HOUSTON", "Houston/Texas/US"),
        ("Lebanese troops fought in Tripoli.", "Tripoli", "Tripoli/Liban-Nord/LB"),
        ("He was shot in northeast Houston.", "Houston", "Houston/Texas/US"),
        ("He was shot in Harris County.", "Harris County", "Harris County/Texas/US"),
        ("Rebels advanced in the DRC.", "DRC", "Democratic Republic of the Congo/None/CD"),
        ("Shells fell in Kiev.", "Kiev", "Kyiv/Kyiv City/UA"),
        ("It rained in SAO PAULO all day.", "SAO PAULO", "São Paulo/São Paulo/BR"),
        ("Talks began in Washington.", "Washington", "Washington/District of Columbia/US"),
        ("Fires spread in Washington state.", "Washington", "Washington/Washington/US"),
        ("A boat sank in the Black Sea.", "Black Sea", "Black Sea/None/None"),
        ("Kenya mourned a blast in the capital.", "capital", "Nairobi/Nairobi County/KE"),
        ("France condemned a blast in the Malian capital.", "capital", "Bamako/Bamako/ML"),
        ("Man Shot In Tulsa Park\n\nHe is well now.", "Tulsa", "Tulsa/Oklahoma/US"),
    ],
)
def test_the_article_chooses_among_namesakes(nlp, text, words, expected):
    assert placed(nlp(text)).get(words) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Whitney Houston sang. Fans cheered for Houston.",
        "Sgt. Dallas spoke, and Ms. Denver left.",
        "Liverpool beat Chelsea on Sunday.",
        "The Houston Rockets and Boston Dynamics agreed.",
        "He was shot in the 400 block of Cleveland, near Memphis Avenue.",
        "She fled in a Toyota in March.",
        "Nice weather helped. Reading was hard.",
        "They ate at a Chinese restaurant near the French embassy.",
        "Peruvian banks were short of the capital needed.",
        "A blast was heard in the capital.",
        "He was shot in Springfield.",
    ],
)
def test_people_teams_streets_and_doubtful_towns_get_no_place(nlp, text):
    assert placed(nlp(text)) == {}


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Valencia hired Ruiz on Tuesday.", []),
        ("They lost to Denver, and Boston plays Dallas next.", []),
        ("Russia lost two ships.", ["Russia"]),
        ("He left Lincoln High School for St. Joseph Hospital.", []),
        ("A man was shot in Liberty City, police in Miami said.", ["Miami"]),
        ("A man was shot in the 900 block of West Fulton.", []),
        ("A ship sank in the Gulf of Oman.", ["Gulf of Oman"]),
        ("FOUR KILLED IN KANO BLAST", ["KANO"]),
    ],
)
def test_the_parsed_sentence_shows_what_is_a_place(loaded, text, expected):
    assert [*placed(loaded(text))] == expected


def test_a_state_is_no_village_in_a_foreign_district(nlp):
    doc = nlp("He studied at the University of California, Santa Barbara.")
    assert {span._.place.country for span in doc.spans["places"]} == {"US"}


def test_two_namesakes_in_one_article_stay_two(nlp):
    doc = nlp("He left Paris, Texas, for Paris, France. He likes it in Paris.")
    towns = [span._.place.country for span in doc.spans["places"] if span.text == "Paris"]
    assert towns == ["US", "FR", "FR"]


def test_places_survive_markup_and_a_docbin(nlp):
    doc = nlp("<p>LAGOS (AP) &mdash; Two died in <b>Kano</b>.</p>")
    (saved,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.blank("en").vocab)
    assert [*placed(saved)] == ["LAGOS", "Kano"] and placed(saved) == placed(doc)
    assert get_events(saved)[0].location.name == "Kano"
    assert component.setting_of(saved).name == "Nigeria"
    assert where(spacy_gtn_ed.table([saved])) == [("Kano State", "NG", "town")]


@pytest.mark.parametrize(
    "words, expected",
    [
        ("Leeds", ("England", "GB", "town")),
        ("Syria's city of Homs", ("Homs", "SY", "town")),
        ("Aleppo province", ("Aleppo", "SY", "region")),
        ("a Nigerian village", (None, "NG", "country")),
        ("Zzyrton, Ohio", ("Ohio", "US", "region")),
        ("a field 40 miles north of Tulsa", ("Oklahoma", "US", "region")),
        ("a village 200 km (125 miles) north of Kabul", (None, "AF", "country")),
        ("the US embassy", (None, None, None)),
        ("his home", (None, None, None)),
    ],
)
def test_a_row_is_as_exact_as_its_place(nlp, words, expected):
    assert where(spacy_gtn_ed.table([f"Two died in {words}."], nlp)) == [expected]


def test_near_is_a_place_or_a_field_or_a_setting(nlp):
    text = "Two died in Springfield."
    assert where(spacy_gtn_ed.table([text], nlp, near="oregon")) == [("Oregon", "US", "town")]
    records = [{"text": text, "from": {"state": state}} for state in ("OH", "Nowhere", None, 7)]
    rows = spacy_gtn_ed.table(records, nlp, near="from.state")
    assert [row["region"] for row in rows] == ["Ohio", None, None, None]
    assert placed(pipeline(near="Illinois, US")(text)) == {"Springfield": "Springfield/Illinois/US"}
    assert spacy_gtn_ed.table(["Two died in Paris, France."], nlp, near="TX")[0]["country"] == "FR"
    with pytest.raises(InputError, match="no field 'Texs', nor such a country or region"):
        spacy_gtn_ed.table(records, nlp, near="Texs")
    with pytest.raises(InputError, match="no country or region"):
        pipeline(near="Texs")


def test_a_dump_adds_villages(nlp, tmp_path):
    with zipfile.ZipFile(dump := tmp_path / "NG.zip", "w") as archive:
        archive.writestr("readme.txt", "About this file")
        archive.writestr("NG.txt", VILLAGE)
    texts = ["Two died in Kwarambe."]
    assert where(spacy_gtn_ed.table(texts, nlp)) == [(None, None, None)]
    assert where(spacy_gtn_ed.table(texts, nlp, gazetteer=dump)) == [("Borno State", "NG", "town")]


@pytest.mark.parametrize("content", [None, b"", b"name,lat,lon\nA,1,2\n", b"\xff\xfe\x00"])
def test_a_bad_dump_is_a_clear_error(tmp_path, content):
    if content is not None:
        (tmp_path / "dump.txt").write_bytes(content)
    with pytest.raises(InputError, match=r"no gazetteer file|not a GeoNames dump"):
        pipeline(gazetteer=str(tmp_path / "dump.txt"))


def test_detect_takes_both_options(cli, nlp, tmp_path):
    nlp.to_disk(tmp_path / "nlp")
    (tmp_path / "NG.txt").write_text(VILLAGE)
    news = "text,country\nTwo died in London.,Ontario\nTwo died in Kwarambe.,NG\n"
    (tmp_path / "in.csv").write_text(news)
    command = ["detect", tmp_path / "in.csv", "--model", tmp_path / "nlp", "--near", "country"]
    assert cli(*command, "--keep", "country", "-o", tmp_path / "out.csv").code == 0
    first, _ = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (first["country"], first["input_country"]) == ("CA", "Ontario")
    lines = cli(*command, "--gazetteer", tmp_path / "NG.txt").out.splitlines()
    assert json.loads(lines[1])["spans"][0]["location"]["geonames_id"] == 99000001


def test_a_run_looks_for_no_place_that_no_row_needs(nlp, monkeypatch):
    monkeypatch.setattr(component, "Finder", None)
    assert where(spacy_gtn_ed.table(["Two died today in Leeds."], nlp)) == [(None, None, None)]
    (row,) = spacy_gtn_ed.table(["Two died in Leeds."], pipeline("setting"))
    assert "country" not in row


@pytest.mark.parametrize(
    "text", ["", "capital", "In", "in Paris,", "the capital city", "A\ud800 B"]
)
def test_odd_texts_are_no_error(nlp, text):
    assert spacy_gtn_ed.table([f"Two died in it. {text}"], nlp)[0]["country"] is None


def test_the_gazetteer_fits_its_share_of_the_package():
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) <= 12_000_000
