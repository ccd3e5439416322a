"""A short run in Firefox, through WebDriver BiDi, which it speaks without a driver."""

import itertools
import json
import re
import shutil
import subprocess

import pytest
from websockets.sync.client import connect

from sdline.web.answering import answer
from tests.web.site_requests import ASK, REQUESTS, numbers_in, until
from tools.site_server import serving

pytestmark = pytest.mark.xdist_group("firefox")
PREFERENCES = {
    "javascript.options.wasm_optimizingjit": False,  # it takes longer than a test runs Pyodide
    # The rest spare processes that no test needs.
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
    "extensions.webextensions.remote": False,
    "browser.tabs.remote.separatePrivilegedContentProcess": False,
    "browser.newtab.preload": False,
    "network.process.enabled": False,
    "media.rdd-process.enabled": False,
    "ui.prefersReducedMotion": 1,
    "layout.frame_rate": 10,
}
LINK = "#tab=solve&mean_x=30&sd_x=4&mean_y=9&sd_y=2.5&r=0.85&x=3"


class Firefox:
    def __init__(self, socket):
        self._socket, self._ids = socket, itertools.count(1)
        self._send("session.new", capabilities={})
        self._tab = self._send("browsingContext.getTree")["contexts"][0]["context"]

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        reply = json.loads(self._socket.recv(timeout=120))
        assert reply["type"] == "success", reply
        return reply["result"]

    def visit(self, url):
        self._send("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, expression):
        script = f"(async () => JSON.stringify(await ({expression}) ?? null))()"
        target = {"context": self._tab}
        found = self._send("script.evaluate", expression=script, target=target, awaitPromise=True)
        assert found["type"] == "success", found
        return json.loads(found["result"]["value"])

    def wait_until(self, condition):
        self.evaluate(until(condition))

    def wait_for_text(self, text):
        self.wait_until(f"document.body.textContent.includes({json.dumps(text)})")

    def press(self, key):
        presses = [{"type": way, "value": key} for way in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": presses}
        self._send("input.performActions", context=self._tab, actions=[keyboard])


@pytest.fixture(scope="module")
def firefox(tmp_path_factory, lacking):
    program = shutil.which("firefox-esr") or shutil.which("firefox") or lacking("no Firefox")
    profile = tmp_path_factory.mktemp("firefox")
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--no-remote", "--profile", profile]
    command += ["--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            found = (re.search(r"listening on (ws://\S+)", line) for line in process.stderr)
            address = next(filter(None, found))[1]
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def test_a_link_opens_and_a_key_changes_the_answer(firefox, host, request):
    firefox.visit(request.getfixturevalue(f"{host}_address") + LINK)
    firefox.wait_for_text("5.34")  # 9 + 0.53125 × (3 − 30)
    box = "document.querySelector('#solve [name=x]')"
    firefox.evaluate(f"{box}.focus(), {box}.setSelectionRange(1, 1)")
    firefox.press("4")
    firefox.wait_for_text("11.125")
    assert firefox.evaluate(
        "[...document.querySelectorAll('svg')].some((s) => s.clientWidth > 200)"
    )


@pytest.mark.site
def test_the_site_answers_offline_as_the_installed_version_does(firefox, site_folder):
    with serving(site_folder) as address:
        firefox.visit(address)
        firefox.wait_until("navigator.serviceWorker.controller")
    firefox.visit("about:blank")
    firefox.visit(address)
    for tab, request in (REQUESTS["solve"], REQUESTS["groups"], REQUESTS["effect"]):
        reply = firefox.evaluate(f"({ASK})({json.dumps([tab, request])})")
        assert numbers_in(reply) == numbers_in(answer(tab, json.dumps(request).encode()))
