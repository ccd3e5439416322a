"""Asking the page's Python directly, and reading the page in a browser."""

import base64
import json
import re
from html import unescape

from sdline.web.answering import answer


def ask(tab, file=None, report=False, **fields):
    """`file` is a name and its bytes."""
    sent = file and {"name": file[0], "data": base64.b64encode(file[1]).decode()}
    return answer(tab, json.dumps({"fields": fields, "file": sent, "report": report}).encode())


def words(reply):
    if "error" in reply:
        return reply["error"]["message"]
    html = " ".join(reply.get(piece, "") for piece in ("answer", "gist", "detail", "report"))
    return " ".join(unescape(re.sub("<[^>]*>", " ", html)).split())


def buttons(reply):
    found = re.findall(r'data-set="([^"]*)"[^>]*>([^<]*)', reply["actions"])
    return {unescape(label): json.loads(unescape(values)) for values, label in found}


def shown(page, part=".answer"):
    return page.locator(f"section:not([hidden]) {part}")


def box(page, name):
    return shown(page, f"[name={name}]")


def settled(page):
    page.locator("section[aria-busy=false]:not([hidden])").wait_for()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    settled(page)


def drop(page, name, text):
    page.evaluate(
        """([name, text]) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([text], name));
          document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        [name, text],
    )


def paste(page, text):
    """Over all that is in the box, through the clipboard."""
    box(page, "cells").focus()
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("Control+a")
    page.keyboard.press("Control+v")


def copied(page):
    return page.evaluate("navigator.clipboard.readText()")
