"""What only the built site must do. These tests use the page's transport, and not its layout."""

import json
import re
import shutil

import pytest

from sdline.web.answering import answer
from sdline.web.assets import page_files
from tests.web.site_requests import ASK, FIVE, REQUESTS, numbers_in, until
from tools import build_site
from tools.site_server import serving

pytestmark = pytest.mark.site
KEPT = "navigator.serviceWorker.controller"
SOLVE = ["solve", {"fields": FIVE | {"x": "34"}}]
FIT = ["data", {"fields": {"cells": "x\ty\n1\t2,5\n2\t4,5\n3\t6,5\n4\t8,5\n"}}]


def wait_until(page_or_worker, condition):
    page_or_worker.evaluate(until(condition))


def assert_answers_as_installed(page):
    for title, (tab, request) in REQUESTS.items():
        expected = answer(tab, json.dumps(request).encode())
        assert "error" not in expected, title
        assert re.search(r"\d\.\d", " ".join(numbers_in(expected))), title
        assert numbers_in(page.evaluate(ASK, [tab, request])) == numbers_in(expected), title


@pytest.fixture
def own_copy(site_folder, tmp_path):
    return shutil.copytree(site_folder, tmp_path / "notes")


def test_it_is_small_and_carries_its_licences(site_folder):
    assert sum(path.stat().st_size for path in site_folder.rglob("*")) < 25e6
    licences = (site_folder / "licences.txt").read_text(encoding="utf-8")
    for words in ("Mozilla Public", "Python Software", "Emscripten", "NumPy Developers", "latex2"):
        assert words in licences


def test_after_one_visit_every_tab_answers_offline_as_the_installed_version_does(
    open_page, own_copy
):
    with serving(own_copy) as address:
        page = open_page(address)
        page.goto("/")
        wait_until(page, KEPT)
    page.goto("about:blank")
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    page.goto("/index.html?from=mail#tab=solve&mean_x=30&sd_x=4&mean_y=9&sd_y=2.5&r=0.85&x=34")
    page.get_by_text("11.125").first.wait_for(state="attached")
    assert_answers_as_installed(page)


def test_the_page_may_not_reach_another_host(browser, site_address, own_copy):
    with serving(own_copy) as other, browser.new_context() as context:
        page = context.new_page()
        page.goto(site_address)
        reach = "url => fetch(url, {mode: 'no-cors'}).then(() => true, () => false)"
        assert [page.evaluate(reach, url) for url in (site_address, other)] == [True, False]


def test_what_is_typed_goes_nowhere(page, profile):
    page.goto("/")
    assert "error" not in page.evaluate(ASK, FIT)
    sent = profile.requests  # since before Python was loaded
    assert any(request.url.endswith("sdline.bin") for request in sent)
    assert {request.method for request in sent} == {"GET"}
    assert not [request.url for request in sent if "?" in request.url]


def test_a_new_build_replaces_the_old_as_a_whole(open_page, own_copy, monkeypatch):
    changed = page_files()
    changed["index.html"] = changed["index.html"].replace(
        b"</body>", b'<i id="new-build"></i></body>'
    )
    monkeypatch.setattr(build_site, "page_files", lambda: changed)
    with serving(own_copy) as address:
        old = open_page(address)
        old.goto("/")
        wait_until(old, KEPT)
        build_site.build(own_copy)
        assert "error" not in old.evaluate(ASK, FIT)  # though its own files have gone

        new, asked = old.context.new_page(), []
        new.on("request", lambda request: asked.append(request.url))
        new.goto(address)
        assert new.locator("#new-build").count() == 1
        assert "11.125" in json.dumps(new.evaluate(ASK, SOLVE))
        (app,) = own_copy.glob("app-*")
        assert set(re.findall(r"app-\w+", " ".join(asked))) == {app.name}
        wait_until(new, "(await navigator.serviceWorker.ready).waiting")
        keeper = new.context.service_workers[-1]
        assert keeper.evaluate("async () => (await caches.keys()).length") == 2
        old.close()
        new.goto("about:blank")  # with no page left open, the new build takes over
        wait_until(keeper, "(await caches.keys()).length === 1")
    new.goto(address)
    assert new.locator("#new-build").count() == 1
    assert "error" not in new.evaluate(ASK, FIT)


@pytest.mark.parametrize(
    "lost", ["worker.js", "pyodide.asm.wasm", "python_stdlib.zip", "sdline.bin"]
)
def test_a_failure_to_load_gets_a_message_and_is_tried_again(open_page, own_copy, lost):
    (path,) = own_copy.rglob(lost)
    hidden = path.rename(path.with_name("elsewhere"))
    with serving(own_copy) as address:
        page = open_page(address)
        page.goto("/")
        assert "Check your connection" in page.evaluate(ASK, FIT)["error"]["message"]
        hidden.rename(path)
        assert any("error" not in page.evaluate(ASK, FIT) for _ in range(2))


def test_what_needs_the_full_reader_points_to_the_installed_version(page):
    page.goto("/")
    cells = "who,x,y\na,1,2\nb,2,5\nc,3,5\nTotal,6,12\n"
    message = page.evaluate(ASK, ["data", {"fields": {"cells": cells}}])["error"]["message"]
    assert "Row 5" in message
    assert "installed version" in message


@pytest.mark.parametrize("name", ["index.html", "thesis.docx", build_site.MANIFEST])
def test_the_build_leaves_a_folder_that_is_not_its_own(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(build_site.BuildError, match="not an earlier build"):
        build_site.build(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]


def test_a_second_build_is_the_same_and_keeps_files_that_were_added(
    own_copy, tmp_path, monkeypatch
):
    monkeypatch.setattr(build_site, "BYTECODE", tmp_path / "empty")  # so all is compiled again
    (own_copy / "CNAME").write_text("mine")
    before = {path: path.read_bytes() for path in own_copy.rglob("*") if path.is_file()}
    build_site.build(own_copy)
    after = {path: path.read_bytes() for path in own_copy.rglob("*") if path.is_file()}
    assert [path for path in before | after if before.get(path) != after.get(path)] == []
