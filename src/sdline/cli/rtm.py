"""`sdline rtm`: five questions about before and after."""

from collections.abc import Callable

from cyclopts import App

from sdline.cli.rtm_change import change
from sdline.cli.rtm_effect import effect
from sdline.cli.rtm_expect import expect
from sdline.cli.rtm_individuals import case, shrink

_HELP = """Before and after: tell a real effect from regression to the mean.

In NAME=VALUE pairs x is before and y is after. A change is after minus before.

For example:
  sdline rtm expect mean_x=60 sd_x=15 r=0.6 --lowest 10%
  sdline rtm effect examples/stores.csv -x spring -y autumn --lowest 10%
"""

app = App(name="rtm", help=_HELP, help_format="plaintext")
_QUESTIONS: tuple[Callable[..., None], ...] = (expect, effect, case, change, shrink)
for order, command in enumerate(_QUESTIONS):
    app.command(command, sort_key=order)
