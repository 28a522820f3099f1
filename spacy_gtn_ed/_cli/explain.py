"""`gtn-ed explain`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .._errors import InputError
from .._io.atomic import write_text
from .._io.overwriting import refuse_overwrite
from .._io.pipelines import parts_of
from .._loading import load_detector


def explain(
    text: Annotated[
        str | None, Argument(help="A sentence, in quotes. Without it, show the label weights.")
    ] = None,
    model: Annotated[
        str | None,
        Option(metavar="PIPELINE", help="accurate, a folder or a package. By default, bundled."),
    ] = None,
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Save the picture as .svg, or a page as .html.")
    ] = None,
) -> None:
    """Show the arcs that moved each event's score, or each dependency label's weight."""
    if output and output.suffix.lower() not in (".svg", ".html"):
        raise InputError(f"Cannot tell what to write to {output}. End its name with .svg or .html.")
    refuse_overwrite([output], parts_of(model))

    from .._display.terminal import print_table, say
    from .._explain import arcs, results, weights

    nlp = load_detector(model)
    result = weights.label_weights(nlp) if text is None else arcs.explain(nlp, text)
    if output:  # First, so that a closed pipe does not cost the file.
        is_svg = output.suffix.lower() == ".svg"
        write_text(output, result.to_svg() if is_svg else results.page(result))
    for table in result._tables():
        say(table.title, "bold")
        if table.rows:
            print_table(table.header, table.rows)
            say()
        for line in table.notes:
            say(line)
    if output:
        say(f"Saved {output}")
