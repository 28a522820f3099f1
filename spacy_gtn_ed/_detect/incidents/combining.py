"""From several articles' accounts of one incident to its row."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from ..._incidents import Incident
from ..._io.text.words import is_common
from .likeness import HARM
from .reports import ArticleReport, Listed
from .wording import WORD

_BLANK = Incident(label="", status=None, score=0, quote="")
_LEVELS = [None, "country", "region", "town"]
_EXACTNESS: dict[str, Callable[[Any], Any]] = {
    "label": lambda incident: incident.label not in HARM,
    "date": lambda incident: len(incident.date),
    "place": lambda i: (bool(i.place), _LEVELS.index(i.location and i.location.precision)),
    "agent": lambda incident: bool(_names(incident.agent)),
    "suspect": lambda incident: bool(_names(incident.suspect)),
    "patient": lambda incident: bool(_names(incident.patient)),
}


class _Account(NamedTuple):
    article: ArticleReport
    incident: Incident
    source: int  # Reprints share it.


def combine(id: str, told: list[tuple[ArticleReport, Incident]]) -> Listed:
    if len(told) == 1:  # Most are, and there is nothing to choose.
        [(article, only)] = told
        evidence = {cell: replace(e, record=article.id) for cell, e in only.evidence.items()}
        main = (article.id,) if only.is_main else ()
        return Listed(id, replace(only, evidence=evidence), (article,), main)
    accounts = _accounts(told)
    givers = {cell: _most_exact(accounts, cell) for cell in _EXACTNESS}
    givers |= {cell: _latest(accounts, cell) for cell in ("killed", "injured")}
    _settle(givers)
    cells: dict[str, Any] = {"evidence": {}}
    for cell, giver in givers.items():
        cells[cell] = getattr(giver.incident if giver else _BLANK, cell)
        if giver and (found := giver.incident.evidence.get(cell)):
            cells["evidence"][cell] = replace(found, record=giver.article.id)
    first, placed = (givers["label"] or accounts[0]).incident, givers["place"]
    counted = givers["killed"] or givers["injured"]  # The quote must not give an outdated toll.
    is_current = (first.killed, first.injured) == (cells["killed"], cells["injured"])
    incident = replace(
        first,
        **cells,
        score=max(account.incident.score for account in accounts),
        quote=counted.incident.quote if counted and not is_current else first.quote,
        location=placed.incident.location if placed else None,
        is_main=any(account.incident.is_main for account in accounts),
    )
    main_in = tuple(a.article.id for a in accounts if a.incident.is_main)
    sources = len({account.source for account in accounts})
    return Listed(id, incident, tuple(a.article for a in accounts), main_in, sources)


def _accounts(told: list[tuple[ArticleReport, Incident]]) -> list[_Account]:
    """The earliest first. Articles that share an id are numbered, so that evidence names one."""
    accounts: list[_Account] = []
    sources: dict[int, int] = {}  # By a phrase that it used.
    ids: Counter[str] = Counter()
    told = sorted(told, key=lambda t: (t[0].published or "z", t[0].name or "", t[0].digest))
    for article, incident in told:
        shared = Counter(sources[phrase] for phrase in article.phrases if phrase in sources)
        is_copy = 2 * max(shared.values(), default=0) > len(article.phrases)
        source = shared.most_common(1)[0][0] if is_copy else len(accounts)
        for phrase in article.phrases:
            sources.setdefault(phrase, source)
        ids[article.id] += 1
        if ids[article.id] > 1:
            article = article._replace(id=f"{article.id}#{ids[article.id]}")
        accounts.append(_Account(article, incident, source))
    return accounts


def _giving(accounts: list[_Account], cell: str) -> list[tuple[_Account, int]]:
    """Each source's first account of each value of a cell, and how many sources agree with it."""
    firsts: dict[tuple[Any, int], _Account] = {}
    for account in accounts:
        value = getattr(account.incident, cell)
        if cell == "place":
            value = (value, account.incident.location)
        if value not in (None, (), (None, None)):
            firsts.setdefault((value, account.source), account)
    votes = Counter(value for value, _ in firsts)
    return [(account, votes[value]) for (value, _), account in firsts.items()]


def _most_exact(accounts: list[_Account], cell: str) -> _Account | None:
    given, exactness = _giving(accounts, cell), _EXACTNESS[cell]
    ranks = [(exactness(account.incident), n, account.incident.is_main) for account, n in given]
    return given[ranks.index(max(ranks))][0] if given else None


def _latest(accounts: list[_Account], cell: str) -> _Account | None:
    """Tolls rise, so the higher is the later unless dates tell. Only a main story lowers one."""
    given = [(a, getattr(a.incident, cell)) for a, _ in _giving(accounts, cell)]
    latest, toll = None, -1
    for account, number in sorted(given, key=lambda g: (g[0].article.published or "", g[1])):
        if number > toll or account.incident.is_main:
            latest, toll = account, number
    return latest


def _settle(givers: dict[str, _Account | None]) -> None:
    """Nobody is both killed and injured, nor both an agent and a suspect."""
    dead, hurt = givers["killed"], givers["injured"]
    if dead and hurt and dead is not hurt and dead.incident.injured is None:
        struck = (hurt.incident.killed or 0) + (hurt.incident.injured or 0)
        givers["injured"] = None if dead.incident.killed == struck else hurt
    agent, suspect = givers["agent"], givers["suspect"]
    if agent and suspect and _names(agent.incident.agent) & _names(suspect.incident.suspect):
        is_settled = (agent.article.published or "") > (suspect.article.published or "z")
        givers["suspect" if is_settled else "agent"] = None


def _names(phrases: tuple[str, ...]) -> set[str]:
    return {w for w in WORD.findall(" ".join(phrases)) if w[0].isupper() and not is_common(w)}
