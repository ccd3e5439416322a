"""The `sdline` command. Exit status: 0 answered, 1 the numbers contradict, 2 bad input."""

import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter

from sdline.cli.options import COMMAND_LINE
from sdline.core.errors import ContradictionError, SdlineError
from sdline.views.formats.text import printable

# Each is imported only when it runs. A command returns its exit status, or None for 0.
_COMMANDS = {
    "solve": "sdline.cli.solve:solve",
    "fit": "sdline.cli.fit:fit",
    "check": "sdline.cli.check:check",
    "table": "sdline.cli.table:table",
    "rtm": "sdline.cli.rtm:app",
    "simulate": "sdline.cli.simulate:simulate",
    "worksheet": "sdline.cli.worksheet:worksheet",
    "pool": "sdline.cli.pool:pool",
    "serve": "sdline.cli.serve:serve",
}

_HELP = """Both regression lines and the SD line, from five summaries or from data.

Examples:
  sdline solve mean_x=30 sd_x=4 mean_y=9 sd_y=2.5 r=0.85 x=34
  sdline fit examples/tortoises.csv -x length -y mass --plot lines.png
"""


def _app() -> App:
    app = App(
        name="sdline",
        help=_HELP,
        help_format="plaintext",
        default_parameter=Parameter(negative=()),
        result_action="return_value",
    )
    for name, home in _COMMANDS.items():
        app.command(home, name=name)
    return app


def run(arguments: Sequence[str]) -> int:
    COMMAND_LINE.set(arguments)
    try:
        status = _app()(list(arguments), exit_on_error=False, print_error=False)
    except (SdlineError, CycloptsError) as error:
        print("sdline:", _one_line(error, arguments), file=sys.stderr)
        return 1 if isinstance(error, ContradictionError) else 2
    return status or 0


def _one_line(error: Exception, arguments: Sequence[str]) -> str:
    """A message may quote an argument, and an argument may be a URL with a password."""
    from sdline.sources.engines import hide_password

    message = str(error)
    for argument in arguments:
        # A URL that was taken for a path has lost one of its slashes.
        for slashes in ("://", ":/"):
            secret, hidden = (
                v.replace("://", slashes) for v in (argument, hide_password(argument))
            )
            message = message.replace(secret, hidden)
    return printable(message)


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("sdline: Stopped.", file=sys.stderr)
        status = 130
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 141
    sys.exit(status)
