import pytest

from benchmarks import plain
from scripts.markup import read_documents
from scripts.news_labels import ASSETS
from spacy_gtn_ed._events import EventMention, Mention

CASE = """# roles
Bo Lee hit Ann Lee.
  + Attack/Injure actual/future | agent=Bo Lee | patient=Lee@2
  - * | agent=Ann
"""


@pytest.mark.parametrize(
    ("label", "status", "agent", "broken"),
    [
        ("Life:Injure", "actual", (3, 6), ""),
        ("Life:Injure", "actual", (0, 2), "+"),
        ("Life:Injure", "negated", (0, 6), "+"),
        ("Life:Die", "actual", (0, 6), "+"),
        ("Life:Die", "generic", (11, 18), "+-"),
    ],
)
def test_a_claim_needs_a_type_a_status_and_each_last_word(tmp_path, label, status, agent, broken):
    (path := tmp_path / "plain.txt").write_text(CASE)
    (case,) = plain.read(path)
    found = Mention(*agent, "agent"), Mention(11, 18, "patient")
    event = EventMention(7, 10, label, status=status, arguments=found)
    assert "".join(claim.line[0] for claim in case.broken([event])) == broken


def test_no_plain_sentence_is_in_the_training_text():
    folders = (
        ASSETS / name for name in ("news", "rare-types", "wire", "contrast", "short", "articles")
    )
    seen = {line.text for document in read_documents(*folders) for line in document.sentences}
    cases = plain.read(plain.DEV) + plain.read(plain.TEST)
    assert all(case.claims for case in cases)
    assert [case.text for case in cases if case.text in seen] == []
