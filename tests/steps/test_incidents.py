"""`gtn_incidents`. Tolls and accusations are tried on given mentions, the rest on `load()`."""

import re

import pytest
import spacy
from spacy.tokens import Doc, DocBin

import spacy_gtn_ed
from spacy_gtn_ed._events import EventMention, Mention, set_events
from spacy_gtn_ed._steps.incidents import component, grouping, setting
from spacy_gtn_ed._steps.incidents.article import Article
from spacy_gtn_ed._steps.incidents.parties import Parties
from spacy_gtn_ed._steps.incidents.tolls import count_injured, count_killed, is_own

VOCAB = spacy.blank("en").vocab
MARK = re.compile(r"\[([\w-]+)(?::(\w+))? ([^]]+)]|\|")
ROLES = {"a": "agent", "p": "patient"}


def doc_of(marked):
    """A bar ends a mention. A mark holds a role's letter, or a type and any status."""
    text, events, arguments, position = "", [], [], 0
    for mark in MARK.finditer(marked := f"{marked}|"):
        text, position = text + marked[position : mark.start()], mark.end()
        if mark[1] is None:
            *place, label, status = events[-1]
            details = {"status": status or "actual", "arguments": tuple(arguments)}
            events[-1], arguments = EventMention(*place, label, 0.99, **details), []
            continue
        place = len(text), len(text := text + mark[3])
        if mark[1] in ROLES:
            arguments.append(Mention(*place, ROLES[mark[1]]))
        else:
            events.append((*place, mark[1], mark[2]))
    words = re.findall(r"\w+|\W", text)
    starts = [i == 0 or words[max(0, i - 2) : i] == [".", " "] for i in range(len(words))]
    doc = Doc(VOCAB, words, [False] * len(words), sent_starts=starts)
    set_events(doc, events)
    return doc, events


@pytest.mark.parametrize(
    ("marked", "tolls"),
    [
        ("[p Twenty-five people] [Die died] |and [p 1,200] were [Injure hurt].", (25, 1200)),
        ("[p Two soldiers] and a [p child] were [Die killed].", (3, None)),
        ("[p At least 12], including [p four children], were [Die killed].", (12, None)),
        ("[p Two dozen] [Die died] |and [p hundreds] were [Injure hurt].", (24, 200)),
        ("[p Dozens] [Die died]. |In all, [p 31 miners] were [Die killed].", (31, None)),
        ("[p Nine] [Die died]. |Rebels claimed that [p 40] were [Die killed].", (9, None)),
        ("[p Nine] [Die died]. |The [Die death] toll has risen to [p 14].", (14, None)),
        ("A [p man] [Die died]. |In past years [p six people] have [Die died] there.", (1, None)),
        ("[p Five people] were [Attack shot]. |[p Two] of them [Die died].", (2, 3)),
        ("A [p man] was [Injure wounded]. |[p He] [Die died] in hospital.", (1, None)),
        ("[p Two 9-year-old boys] were [Injure hurt].", (None, 2)),
        ("[p Boy], [p 10], [Injure hurt].", (None, 1)),
        ("Four [Attack shot] at a party.", (None, 4)),
        ("[p No one] was [Injure:negated hurt].", (None, 0)),
        ("[p 300 cattle] [Die died].", (None, None)),
        ("[p Fifty] are feared [Die:uncertain dead].", (None, None)),
        ("He is charged with the attempted [Die:uncertain murder] of a [p nurse].", (None, None)),
        ("A [a man] [Die killed] [p two guests]. |He then [Die killed] [p himself].", (3, None)),
        ("Two [a gunmen] [Die killed] [p 18]. |Police [Die killed] [p both gunmen].", (20, None)),
        ("[p Forty] [Die died]. |The army put the [Die dead] at [p 12].", (12, None)),
        ("[p Two] [Die died]. |A [p third passenger] has [Die died].", (3, None)),
        ("An [p eighth-grader] has [Die died].", (1, None)),
        ("[p Three] were [Injure hurt]. |[p One] of them [Die died].", (1, 2)),
        ("[p Six] [Die died]. |A [p nurse] was [Injure hurt].", (6, 1)),
        ("[p Five people], [p four] of them students, were [Injure hurt].", (None, 5)),
        ("[p Sisters,14 and 12], [Die died].", (None, None)),
        ("A [p man] [Die died] |after the raid of June [p 19] [Die killed] him.", (1, None)),
        ("They were [Attack shot] in the [p 700 block].", (None, None)),
        ("[p Ivo Marek 40 of Hull] was [Die killed].", (1, None)),
        ("Shots [Die killed] a man, [p 18 Ivo Marek].", (1, None)),
        ("[p 12 Afghan Soldiers] [Die Killed].", (12, None)),
        ("A [p 9 -year-old boy] was [Die killed].", (1, None)),
        ("It was a deadly quadruple [Attack shooting].", (1, 3)),
    ],
)
def test_tolls(marked, tolls):
    group = Article(*doc_of(marked)).mentions
    killed = count_killed(group).value
    assert (killed, count_injured(group, killed or 0).value) == tolls


@pytest.mark.parametrize(
    ("later", "counts"),
    [
        ("[p Four] have now [Die died].", True),
        ("It is the worst since May, as [p four] [Die died].", True),
        ("[p Ninety] have [Die died] since May.", False),
        ("RELATED: [p Four] [Die die] in a fire.", False),
        ("In 2011, [p four] [Die died] there.", False),
        ("[p Four] [Die died] in separate shootings.", False),
    ],
)
def test_the_dead_of_other_incidents_are_not_counted(later, counts):
    first, second = Article(*doc_of(f"A [p man] was [Attack shot]. |{later}")).mentions
    assert is_own(second, first, "2020-05-04") == counts


@pytest.mark.parametrize(
    ("marked", "cells"),
    [
        ("[a Tom Orr] [Attack shot] a clerk.", {"agent", "suspect"}),
        ("Police said [a Tom Orr] [Attack shot] a clerk.", {"suspect"}),
        ("[a Tom Orr] allegedly [Attack:uncertain shot] a clerk.", {"suspect"}),
        ("[a Tom Orr] [Attack shot] a clerk. |[p Tom Orr] was [Arrest-Jail held].", {"suspect"}),
        ("[a Tom Orr] [Attack shot] one. |[p Tom Orr] was [Acquit cleared].", set()),
        ("[a Tom Orr] never [Attack:negated shot] anyone.", set()),
        ("[p Tom Orr] was [Convict convicted] |of the [Attack shooting].", {"agent", "suspect"}),
        ("[p Tom Orr] was [Charge-Indict charged] |over the [Attack shooting].", {"suspect"}),
    ],
)
def test_what_a_name_may_be_accused_of(marked, cells):
    article = Article(*doc_of(marked))
    attack = [mention for mention in article.mentions if mention.kind == "attack"]
    options = dict(Parties(article).options(attack, "attack", True))["Tom Orr"]
    assert {option.value.cell for option in options[1:]} == cells


def test_the_work_on_a_mention_is_bounded(monkeypatch):
    def clues(sentences):
        counts = []

        def choose(choice, options, least):
            counts.append(sum(len(option.clues) for option in options))
            return options[-1]

        for module in (component, grouping):
            monkeypatch.setattr(module, "choose", choose)
        text = (f"[p {n} men] [Die died] in May {1900 + n % 99}. " for n in range(sentences))
        component.add_incidents(doc_of("|".join(text))[0])
        return sum(counts)

    assert 0 < clues(8 * setting.MAX_OPENING) < 4.5 * clues(2 * setting.MAX_OPENING)


@pytest.fixture(scope="module")
def news():
    return spacy_gtn_ed.load()


def read(news, text):
    doc = news.make_doc(text)
    doc._.published = "2020-05-06"
    return news(doc)


STORY = """<h1>Bomb kills 12 at market</h1><p>LYON, France (AP) - A bomb exploded at a market on
Monday, police said.</p><p>The blast <b>killed</b> 12 people and wounded 30 others.</p>
<p>Police arrested two men on Tuesday.</p><p>In 2011, an attack in Madrid killed 40 people.</p>"""


def test_cells_come_from_the_whole_article_and_background_keeps_its_own(news):
    main, arrest, old = read(news, STORY)._.incidents
    assert (main.label, main.is_main, main.date) == ("Conflict:Attack", True, "2020-05-04")
    assert (main.place, main.location.country, main.killed, main.injured) == ("Lyon", "FR", 12, 30)
    assert main.evidence["injured"].words == "30 others"
    assert "killed" in [STORY[mention.start : mention.end] for mention in main.mentions]
    assert (arrest.label, arrest.date) == ("Justice:Arrest-Jail", "2020-05-05")
    assert (old.date, old.place, old.killed, old.is_main) == ("2011", "Madrid", 40, False)


def test_a_docbin_keeps_them(news):
    doc = read(news, STORY)
    (saved,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(news.vocab)
    assert saved._.incidents == doc._.incidents != []


def test_a_sum_over_years_is_an_aggregate(news):
    text = "Gunmen killed six farmers in Mali on Monday. The war has killed 28,000 since 2015."
    incidents = read(news, text)._.incidents
    assert [one.killed for one in incidents if not one.is_aggregate] == [6]


def test_another_models_types_and_roles_make_incidents():
    doc, _ = doc_of("[p Two hikers] were [Stung stung].")
    (incident,) = component.add_incidents(doc)._.incidents
    assert (incident.label, incident.patient) == ("Stung", ("Two hikers",))


def test_like_tolls_of_two_accidents_stay_two(news):
    doc = read(news, "Six people died in a train crash. Six people died in a hotel fire.")
    assert [incident.killed for incident in doc._.incidents] == [6, 6]
    assert len({event.group for event in doc._.events}) == 4


def test_the_dead_of_a_crime_are_counted_once_if_its_mentions_are_split():
    marked = "He [Attack shot] |and [Die killed] [p two men]. |[p One man] [Die died] there."
    article = Article(*doc_of(marked))

    def ask(choice, options, *_):
        return options[choice == "main"]

    groups = [article.mentions[:2], article.mentions[2:]]
    assert [one.killed for one in component.describe(article, groups, ask)] == [2, None]


@pytest.mark.parametrize(
    ("text", "killed"),
    [
        ("The death toll from Friday's market bombing in Herat rose to 16, officials said.", 16),
        ("Floods have killed 130 people in Uganda since March, officials said.", 130),
    ],
)
def test_an_update_or_a_long_disaster_is_no_aggregate(news, text, killed):
    assert [one.killed for one in news(text)._.incidents if not one.is_aggregate] == [killed]


def test_a_minor_row_borrows_no_day_or_place(news):
    text = "A fire in Dhaka killed five workers on Monday. The wounded were flown to hospital."
    _, flight = read(news, text)._.incidents
    assert (flight.date, flight.place) == (None, None)
