"""A place on the map."""

from typing import NamedTuple


class Place(NamedTuple):
    name: str
    region: str | None  # The name of its first-level division.
    country: str | None  # Two letters, from ISO 3166. A sea has none.
    latitude: float
    longitude: float
    precision: str  # "town", "region" or "country"
    geonames_id: int | None
