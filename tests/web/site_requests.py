"""One request of each kind that the site must answer."""

import json
import re
from html import unescape

import numpy as np

ASK = """async ([tab, request]) => {
  const script = document.querySelector("script[type=module]").src;
  const { ask } = await import(new URL("transport.js", script));
  const late = new Promise((_, reject) => setTimeout(reject, 90000, new Error("no reply")));
  return Promise.race([ask(tab, request), late]);
}"""
FIVE = {"mean_x": "30", "sd_x": "4", "mean_y": "9", "sd_y": "2.5", "r": "0.85"}


def _cells():
    noise = np.random.default_rng(1).normal(size=(40, 3))
    return "Store\t2023\t2024\tDay\tCoached\n" + "".join(
        f"S{at}\t${2000 + 300 * a + 150 * b:,.0f}\t{2100 + 300 * a + 150 * c:.1f}\t"
        f"2024-{1 + at % 12:02}-{1 + at // 2:02}\t{'yes' if a + b < -0.5 else 'no'}\n"
        for at, (a, b, c) in enumerate(noise)
    ).replace("S7\t$", "S7\t\t\t\tno\nS7b\t$")


CELLS = {"cells": _cells()}
PAPER = (
    "Variable\tM\tSD\t1\t2\n1. Sleep\t7.1\t1.2\t-\t\n2. Mood\t3.4\t0.8\t.41**\t-\nNote. N = 120."
)
_FIELDS = {
    "solve": ("solve", FIVE | {"n": "40", "x": "34"}),
    "explore": ("explore", {"r": "0.5"}),
    "fit": ("data", CELLS),
    "logs": ("data", CELLS | {"log_x": "on", "log_y": "on"}),
    "groups": ("data", CELLS | {"by": "Coached"}),
    "dates": ("data", CELLS | {"x": "Day", "y": "2024", "predict": "2025-01-01"}),
    "filter": ("data", CELLS | {"where": "Coached=no"}),
    "paper": ("check", {"cells": PAPER, "have": "table", "x": "1", "y": "2"}),
    "sentence": ("check", {"sentence": "r(58) = .31, p = .016"}),
    "problem": ("practice", {"seed": "4", "answer_a": "1.5", "shown": "on"}),
    "worksheets": ("practice", {"seed": "4", "mode": "sheets", "count": "3"}),
    "simulation": ("rtm", {"question": "simulate"}),
    "effect": ("rtm", CELLS | {"question": "effect", "who": "column", "treated": "Coached"}),
    "case": ("rtm", CELLS | {"question": "case", "have": "controls", "x": "2000", "y": "2900"}),
    "clusters": ("data", CELLS | {"cluster": "Coached"}),
    "change": ("rtm", CELLS | {"question": "change"}),
}
REQUESTS = {
    title: (tab, {"fields": fields, "working": True}) for title, (tab, fields) in _FIELDS.items()
}
REQUESTS["report"] = ("data", {"fields": CELLS, "report": True})


def until(condition):
    """A script that ends once `condition` holds, or fails after a minute."""
    return f"""(async () => {{
      for (let tries = 0; !({condition}); tries++) {{
        if (tries > 1200) throw new Error("never true: " + {json.dumps(condition)});
        await new Promise((resolve) => setTimeout(resolve, 50));
      }}
    }})()"""


def numbers_in(reply):
    """A reply's words and numbers, without the markup, whose coordinates may round apart."""
    text = json.dumps(reply, ensure_ascii=False)
    text = re.sub(r"<iframe [^>]*srcdoc=([^>]*)>", lambda frame: unescape(frame[1]), text)
    return re.sub(r"<[^<>]*>", " ", text).split()
