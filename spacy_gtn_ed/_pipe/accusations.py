"""Some arguments accuse a person. A wrong one does more harm than a missing one."""

from dataclasses import replace

from .._events import EventMention, Events, Mention

_OFFENCES = ("Conflict:Attack", "Life:Die", "Life:Injure", "Crime:")
_ACQUITTAL = "Justice:Acquit"


def without_doubtful_accusations(events: Events, least: float) -> Events:
    """An offence, or who committed one, needs that confidence. The acquitted committed none."""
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
        is_charge = argument.label == "reason" and event.label.startswith("Justice:")
        return not (is_doer or is_charge) or (argument.score or 0) >= least

    return [
        replace(e, arguments=e.arguments and tuple(a for a in e.arguments if is_kept(a, e)))
        for e in events
    ]


def _in_role(event: EventMention, role: str) -> list[Mention]:
    return [argument for argument in event.arguments or () if argument.label == role]
