"""`sdline rtm`. Each command is only a signature, in its function's own names, with its help."""

from cyclopts import App, Parameter

from sdline.cli.rtm import case, change, effect, expect, shrink

_HELP = """Before and after: tell a real effect from regression to the mean.

In NAME=VALUE pairs x is before and y is after. A change is after minus before.

For example:
  sdline rtm expect mean_x=60 sd_x=15 r=0.6 --lowest 10%
  sdline rtm effect examples/stores.csv -x spring -y autumn --lowest 10%
"""

# The manual's reference does not inherit the default from the main command, as --help does.
app = App(name="rtm", help=_HELP, help_format="plaintext", default_parameter=Parameter(negative=()))
app.command(expect.expect, sort_key=0)
app.command(effect.effect, sort_key=1)
app.command(case.case, sort_key=2)
app.command(change.change, sort_key=3)
app.command(shrink.shrink, sort_key=4)
