"""The `gtn-ed` command. Commands import spaCy when they run, so that `--help` is quick."""

import signal
import sys

import typer

from .._display.terminal import survive_any_encoding
from .._errors import InputError
from .convert import convert
from .detect import detect
from .evaluate import evaluate
from .explain import explain
from .incidents import incidents
from .inspect import inspect
from .teach import teach
from .train import ACCEPT_OVERRIDES, train

app = typer.Typer(
    name="gtn-ed",
    help="Find events with spaCy, and teach or train your own types.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(incidents)
app.command()(detect)
app.command()(teach)
app.command()(convert)
app.command()(inspect)
app.command(context_settings=ACCEPT_OVERRIDES)(train)
app.command()(evaluate)
app.command()(explain)


def main() -> None:
    survive_any_encoding()
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # Tidy up, as on Ctrl-C.
    try:
        app(prog_name="gtn-ed")
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
    finally:
        signal.signal(signal.SIGTERM, before)
