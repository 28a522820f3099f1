from spacy.lang.en import English
from spacy.tokens import Doc

from spacy_gtn_ed._events import EventMention, Mention
from spacy_gtn_ed._pipe.accusations import without_doubtful_accusations


def event(start, label, status="actual", **roles):
    arguments = tuple(Mention(at, at + 1, role, score) for role, (at, score) in roles.items())
    return EventMention(start, start + 1, label, status=status, arguments=arguments)


def roles(*events, text="x", tag="VBD"):
    kept = without_doubtful_accusations(
        Doc(English().vocab, (words := text.split()), tags=[tag] * len(words)), list(events), 0.6
    )
    return [[argument.label for argument in one.arguments] for one in kept]


def test_only_accusations_need_more_confidence():
    assert roles(
        event(1, "Conflict:Attack", agent=(0, 0.5), patient=(2, 0.5)),
        event(4, "Crime:Theft", agent=(3, 0.6)),
        event(6, "Justice:Arrest-Jail", agent=(5, 0.5), reason=(7, 0.5)),
    ) == [["patient"], ["agent"], ["agent"]]


def test_the_acquitted_did_not_commit_that_offence():
    offences = event(4, "Life:Die", agent=(0, 0.99)), event(8, "Crime:Theft", agent=(0, 0.99))
    for status, doers in (("actual", []), ("negated", ["agent"])):
        verdict = event(2, "Justice:Acquit", status, patient=(0, 0.9), reason=(4, 0.9))
        assert roles(verdict, *offences)[1:] == [doers, ["agent"]]


def test_an_alleged_attacker_is_not_the_agent_of_the_real_harm():
    harm = event(4, "Life:Die", agent=(0, 0.99), patient=(5, 0.9))
    for status, kept in (("uncertain", ["patient"]), ("actual", ["agent", "patient"])):
        assert roles(event(2, "Conflict:Attack", status, agent=(0, 0.9)), harm) == [["agent"], kept]


def test_what_a_protest_is_against_is_no_charge():
    events = event(0, "Justice:Arrest-Jail", reason=(13, 0.99)), event(2, "Conflict:Demonstrate")
    assert roles(*events, text="A P over the x")[0] == []
    assert roles(*events, text="A P upon the x")[0] == ["reason"]


def test_a_charge_in_an_offence_does_not_make_its_agent():
    events = event(2, "Justice:Charge-Indict", patient=(0, 0.9)), event(4, "Life:Die", agent=(0, 1))
    assert roles(*events, text="H C S", tag="NN")[1] == []
    assert roles(*events, text="H C S", tag="VBD")[1] == ["agent"]


def test_leaving_hospital_is_no_release_from_custody():
    release = event(0, "Justice:Release-Parole")
    assert roles(release, text="R from hospital") == []
    assert roles(release, text="R on bail from hospital") == roles(release, text="R") == [[]]
