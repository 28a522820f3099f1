"""Whether a time lies before or after the day of writing, by the verb that it belongs to."""

from spacy.tokens import Token

from .time_phrases import FUTURE, PAST, UNKNOWN

MAX_ARCS = 12  # That are followed upwards, which keeps the time linear in a long sentence.

_BY_STATUS = {"actual": PAST, "future": FUTURE}
_WILL = {"will", "'ll", "wo", "shall", "should", "must", "may", "might", "can"}
_BE = {"is", "are", "am", "'s", "'re", "'m", "was", "were"}
_PLAN_WORDS = """
    due scheduled rescheduled set slated planned planning plan plans expected expect expects
    supposed meant intended intend intends going hoped hope hopes
"""
_PLANS = frozenset(_PLAN_WORDS.split())


def direction_of(time: Token, trigger: Token, status: str | None) -> int:
    """With no parse, or no tense, the event's status decides. If the two disagree, neither does."""
    stated = _BY_STATUS.get((status or "").casefold(), UNKNOWN)
    path = [time]
    while not _is_predicate(path[-1]) and path[-1].head != path[-1] and len(path) < MAX_ARCS:
        path.append(path[-1].head)
    *between, verb = path
    # In "will study Monday's crash" and "agreed to meet on Monday", it is not the first verb's.
    is_owned = any(token.dep_ == "poss" for token in between)
    if is_owned and verb == trigger and stated == FUTURE and between[-1].dep_ == "dobj":
        return UNKNOWN
    if verb.dep_ == "xcomp" and verb.head == trigger and verb.tag_ == "VB" and stated == PAST:
        return UNKNOWN
    # The verb says nothing of the time in "fear a raid on Monday" or "called a strike for Monday".
    is_on_noun = is_owned or trigger in between
    is_for = any(token.lower_ == "for" for token in between)
    if not _is_predicate(verb) or (stated and (is_on_noun or is_for) and not _is_plan(verb)):
        return stated
    tense = _tense(verb, trigger, stated)
    return tense if verb == trigger or tense * stated >= 0 else UNKNOWN


def _is_predicate(token: Token) -> bool:
    return token.tag_.startswith("VB") or token.lower_ == "due"


def _is_plan(word: Token) -> bool:
    """As in "is due to", "is to" and "was set for", unlike "set fire to"."""
    if word.lower_ in _BE:
        return any(child.dep_ == "xcomp" for child in word.rights)
    return word.lower_ in _PLANS and (
        word.tag_ != "VBD" or all(child.dep_ != "dobj" for child in word.rights)
    )


def _tense(verb: Token, trigger: Token, stated: int) -> int:
    """Go up from a verb to the first that has a tense."""
    is_plan, first = False, verb
    for _ in range(MAX_ARCS):
        helpers = [child for child in verb.lefts if child.dep_ in ("aux", "auxpass")]
        words = [helper.norm_.replace("’", "'") for helper in helpers]
        lead = helpers[0] if helpers else verb
        is_plan = is_plan or _is_plan(verb)
        if lead.tag_ in ("MD", "TO") and "have" in words and words[0] != "will":
            return UNKNOWN if is_plan else PAST  # "May have died", "is thought to have died".
        if lead.tag_ == "MD":  # "Would" and "could" look ahead from a day that may be past.
            return FUTURE if lead.lower_ in _WILL or words[:1] == ["will"] else max(stated, UNKNOWN)
        if lead.tag_ == "VBD":  # A plan that was made may be for a day that has since gone.
            return UNKNOWN if is_plan else PAST
        if lead.tag_ in ("VBZ", "VBP"):
            return FUTURE if is_plan else _present(verb, words, trigger, stated, verb == first)
        if lead.tag_ == "TO" and (verb.head == verb or not _is_predicate(verb.head)):
            return stated or FUTURE  # "Orr to visit on Monday", "a plan to visit".
        if lead.tag_ == "TO" and stated == FUTURE and not _is_plan(verb.head):
            return FUTURE  # "Agreed to meet on Monday".
        if is_plan and verb.dep_ == "acl":
            return UNKNOWN  # "A vote set for Monday".
        goes_on = lead.tag_ == "TO" or verb.dep_ in ("conj", "acomp", "xcomp")
        if verb.head == verb or (stated and not goes_on):
            break
        verb = verb.head
    return stated


def _present(verb: Token, helpers: list[str], trigger: Token, stated: int, is_own: bool) -> int:
    if {"has", "have"}.intersection(helpers):
        return PAST
    # "Goes on trial on Monday" tells of a plan, but of the past in a headline or a caption.
    is_event = verb == trigger or (not helpers and verb in (trigger.head, trigger.head.head))
    if is_own and is_event and verb.lower_ not in _BE:
        return max(stated, UNKNOWN)
    return stated
