"""Build the outlines of the incidents' map from Natural Earth's countries (public domain).

It needs `shapely` and `py7zr`, which project.yml installs.
"""

import json
from pathlib import Path

import numpy
import shapely
import typer

from scripts.fetch import fetch
from scripts.gazetteer import read_shapes

TARGET = Path(__file__).parents[1] / "spacy_gtn_ed/_detect/writing/templates/outlines.json"
TOLERANCE = 0.13  # In degrees.
STEPS = 50  # To a degree, as in map.js.


def main(corpora: Path) -> None:
    path = fetch("places", corpora) / "ne_50m_admin_0_countries.7z"
    countries = [shapely.geometry.shape(shape["geometry"]) for shape in read_shapes(path)]
    rings = []
    # Simplified together, neighbours still share one border.
    for part in shapely.get_parts(shapely.coverage_simplify(countries, TOLERANCE)):
        if part.bounds[3] > -60:  # Antarctica would take a quarter of the map.
            points = numpy.round(shapely.get_coordinates(part.exterior)[:-1] * STEPS).astype(int)
            rings.append(numpy.diff(points, axis=0, prepend=0).ravel().tolist())
    lines = ",\n".join(json.dumps(ring, separators=(",", ":")) for ring in rings)
    TARGET.write_text(f"[{lines}]\n", encoding="utf-8")
    print(f"Wrote {len(rings):,} rings to {TARGET}.")


if __name__ == "__main__":
    typer.run(main)
