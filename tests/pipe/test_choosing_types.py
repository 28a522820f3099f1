import pytest
import spacy
from toys import EXPECTED, NAME, blank, fit, found, run_stories

import spacy_gtn_ed
from spacy_gtn_ed._errors import InputError
from spacy_gtn_ed._pipe.choosing import named_types

TYPES = ["Conflict:Attack", "Life:Die", "Conflict:Threaten", "Crime:Theft"]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["ALL"], TYPES),
        (["conflict"], ["Conflict:Attack", "Conflict:Threaten"]),
        (["ACE"], TYPES[:2]),
        (["crime, die", "threaten"], TYPES[1:]),
    ],
)
def test_a_name_means_a_type_a_whole_family_or_a_scheme(names, expected):
    assert named_types(names, TYPES) == set(expected)


def test_a_type_that_is_called_all_is_named_by_it():
    assert named_types(["all"], ["all", "none"]) == {"all"}


def test_the_setting_filters_events_and_labels_and_saving_loses_no_type(tmp_path):
    fit(blank(types=["end"])).to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    assert nlp.get_pipe(NAME).labels == ("End",)
    assert [found(doc) for doc in run_stories(nlp)] == [[], *EXPECTED[1:]]
    every = spacy.load(tmp_path, config={f"components.{NAME}.types": "all"})
    assert [found(doc) for doc in run_stories(every)] == EXPECTED


def test_a_wrong_name_is_refused():
    with pytest.raises(InputError, match="no type 'Flood'"):
        run_stories(fit(blank(types="Flood")))
    with pytest.raises(InputError, match="types is empty"):
        blank(types=[])
    with pytest.raises(InputError, match="Choose bundled or accurate"):
        spacy_gtn_ed.load("acurate")
