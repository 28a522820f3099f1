"""What `label_weights` and `explain` return."""

from dataclasses import dataclass

from . import pages, tables
from .rows import Event, RolePath, Weight


class _Picture:
    def to_svg(self) -> str:
        """The picture, as a self-contained SVG document."""
        raise NotImplementedError

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def _repr_html_(self) -> str:
        # A notebook would shrink a long sentence's image until it could not be read.
        return f'<div style="overflow-x: auto">{self.to_svg()}</div>'


@dataclass(frozen=True)
class LabelWeights(_Picture):
    weights: tuple[Weight, ...]
    initial: float  # Every weight before training, and the mean over the labels after it.

    def to_svg(self) -> str:
        return pages.weights_svg(self.weights, self.initial)

    def _tables(self) -> list[tables.Figures]:
        return [tables.weight_table(self.weights, self.initial)]


@dataclass(frozen=True)
class Explanation(_Picture):
    events: tuple[Event, ...]
    arguments: tuple[RolePath, ...] = ()

    def to_svg(self) -> str:
        return pages.arcs_svg(self.events, self._by_event())

    def _tables(self) -> list[tables.Figures]:
        made = []
        for event, paths in zip(self.events, self._by_event(), strict=True):
            made += tables.event_tables(event, paths)
        return made or [tables.Figures(tables.NO_EVENTS)]

    def _by_event(self) -> list[list[RolePath]]:
        return [
            [path for path in self.arguments if path.event == i] for i in range(len(self.events))
        ]


def page(result: LabelWeights | Explanation) -> str:
    if isinstance(result, LabelWeights):
        return pages.weights_page(result.weights, result.initial)
    return pages.arcs_page(result.events, result._by_event())
