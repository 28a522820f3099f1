"""Some arguments accuse a person. A wrong one does more harm than a missing one."""

from dataclasses import replace

from spacy.tokens import Doc

from .._events import EventMention, Events, Mention, span_of

_ATTACK, _PROTEST = "Conflict:Attack", "Conflict:Demonstrate"
_HARMS = ("Life:Die", "Life:Injure")
_OFFENCES = (_ATTACK, *_HARMS, "Crime:")
_ACQUITTAL, _RELEASE = "Justice:Acquit", "Justice:Release-Parole"
_ACCUSING = ("Justice:Arrest-Jail", "Justice:Charge-Indict")
_CARE = {"hospital", "hospitals", "treated", "treatment", "clinic"}
_CUSTODY = {"bail", "bond", "custody", "jail", "prison", "parole", "hostages", "prisoners"}
_NEAR = 10  # Tokens.


def without_doubtful_accusations(doc: Doc, events: Events, least: float) -> Events:
    """An offence, or who committed one, needs that confidence.

    The acquitted committed none. Who is only alleged to have attacked is not known to have done
    the harm that follows, nor who is "charged in the shooting" to have shot. What a protest is
    against is no charge, and a hospital's patient was no prisoner.
    """
    accused = {
        person.end
        for event in events
        if event.label in _ACCUSING
        for person in _in_role(event, "patient")
    }
    alleged = {
        person.end: event.start
        for event in reversed(events)
        if event.label == _ATTACK and event.status == "uncertain"
        for person in _in_role(event, "agent")
    }
    causes = {_cause(doc, event) for event in events if event.label == _PROTEST}
    cleared = {
        (person.end, offence.end)
        for event in events
        if event.label == _ACQUITTAL and event.status == "actual"
        for person in _in_role(event, "patient")
        for offence in _in_role(event, "reason")
    }

    def is_kept(argument: Mention, event: EventMention) -> bool:
        is_doer = argument.label == "agent" and event.label.startswith(_OFFENCES)
        if is_doer and (argument.end, event.end) in cleared:
            return False
        is_harm = event.label in _HARMS and event.status == "actual"
        if is_doer and is_harm and alleged.get(argument.end, event.start) < event.start:
            return False
        is_a_fact = is_doer and event.status == "actual" and argument.end in accused
        if is_a_fact and span_of(doc, event)[-1].tag_.startswith("NN"):
            return False
        is_charge = argument.label == "reason" and event.label.startswith("Justice:")
        if is_charge and argument.start in causes:
            return False
        return not (is_doer or is_charge) or (argument.score or 0) >= least

    return [
        replace(e, arguments=e.arguments and tuple(a for a in e.arguments if is_kept(a, e)))
        for e in events
        if not (e.label == _RELEASE and _is_from_hospital(doc, e))
    ]


def _cause(doc: Doc, protest: EventMention) -> int | None:
    """Where the words after "against" or "over" start."""
    after = span_of(doc, protest).end
    words = [token for token in doc[after : after + 3] if token.lower_ not in ("a", "an", "the")]
    return words[1].idx if len(words) > 1 and words[0].lower_ in ("against", "over") else None


def _is_from_hospital(doc: Doc, release: EventMention) -> bool:
    at = span_of(doc, release).start
    words = {token.lower_ for token in doc[max(at - _NEAR, 0) : at + _NEAR]}
    return bool(words & _CARE) and not words & _CUSTODY


def _in_role(event: EventMention, role: str) -> list[Mention]:
    return [argument for argument in event.arguments or () if argument.label == role]
