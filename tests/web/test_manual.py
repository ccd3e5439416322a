"""The published manual. It is built once, and a broken link or anchor stops that build."""

import re
from collections import Counter
from html.parser import HTMLParser
from urllib.parse import unquote, urldefrag

import pytest
from markdown_it import MarkdownIt

import sdline
from tools import build_site
from tools.site_server import serving

pytestmark = [pytest.mark.site, pytest.mark.xdist_group("manual")]
PAGES = [*sorted((build_site.ROOT / "docs").glob("*.md")), build_site.ROOT / "CHANGELOG.md"]
PHONE = {"viewport": {"width": 360, "height": 740}}


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.ids, self.links, self.tags = set(), set(), Counter()
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags[tag] += 1
        self.ids |= {value for name, value in attributes if name == "id"}
        self.links |= {value for name, value in attributes if name in ("href", "src") and value}


@pytest.fixture(scope="module")
def manual():
    return build_site.manual_files()


@pytest.fixture(scope="module")
def parsed(manual):
    return {name: Parsed(data.decode()) for name, data in manual.items() if name.endswith(".html")}


@pytest.fixture(scope="module")
def published(manual, site_folder, tmp_path_factory):
    """The whole site. It takes `site_folder` so as to be skipped where no site can be built."""
    folder = tmp_path_factory.mktemp("root") / "course"
    build_site.build(folder, manual)
    with serving(folder) as address:
        yield folder, address


def test_every_link_leads_somewhere_and_every_page_is_in_the_menu(manual, parsed):
    for name, page in parsed.items():
        for link in page.links - {"./../"}:
            if not link.startswith("https://"):
                path, anchor = urldefrag(unquote(link).removeprefix("./"))
                assert (path or name) in manual, f"{name}: {link}"
                assert not anchor or anchor in parsed[path or name].ids, f"{name}: {link}"
    menu = {link.removeprefix("./") for link in parsed["modules.html"].links}
    assert not parsed.keys() - menu, "add it to nav in tools/manual/zensical.toml"


def test_lists_tables_and_code_are_as_github_shows_them(manual):
    """The manual's Markdown needs a blank line before a list, and four spaces to nest one."""
    for path in PAGES:
        github = Parsed(MarkdownIt().enable("table").render(path.read_text(encoding="utf-8")))
        here = Parsed(
            re.search("(?s)<article.*</article>", manual[f"{path.stem}.html"].decode())[0]
        )
        for tag in ("h2", "h3", "ul", "ol", "li", "td", "pre", "code", "img", "em", "strong"):
            assert here.tags[tag] == github.tags[tag], f"<{tag}> in {path.name}"


def test_the_reference_has_each_public_name_and_each_that_the_pages_use(manual, parsed):
    ids = set().union(*(page.ids for page in parsed.values()))
    names = {f"{m.__name__}.{name}" for m in (sdline, sdline.rtm) for name in m.__all__}
    names |= {"sdline.Summary.predict_y", "sdline.GroupFits.pooled", "sdline-rtm-effect"}
    for path in set(PAGES) - {build_site.ROOT / "CHANGELOG.md"}:
        text = path.read_text(encoding="utf-8")
        names |= set(re.findall(r"`(sdline(?:\.[a-z_]+){3,})\(", text))
        for module, imported in re.findall(r">>> from (sdline\.\S+) import (.+)", text):
            names |= {f"{module}.{name}" for name in imported.split(", ")}
    # A type may be imported from its own module, and is listed under its shorter name.
    assert not {n for n in names - ids if f"sdline.{n.rpartition('.')[2]}" not in ids}
    assert b"<blockquote" not in manual["sdline.html"] + manual["sdline.rtm.html"]
    assert b"The average of x." in manual["sdline.html"]  # an attribute's docstring


def test_the_site_is_small_and_the_manual_carries_its_licences(published, manual):
    assert sum(path.stat().st_size for path in published[0].rglob("*")) < 25e6
    for words in (b"Zensical", b"Lucide", b"rxjs", b"Apache License", b"Mazzucotelli"):
        assert words in manual["licences.txt"]


def test_search_finds_tasks_and_functions_on_a_phone(open_page, published):
    page = open_page(published[1], **PHONE)
    page.goto("/manual/")
    page.get_by_role("banner").get_by_role("button", name="Search").click()
    for words, found in {
        "regression to the mean": "before-and-after.html",
        "decimal comma": "files.html",
        "Deming": "which-line.html",
        "fit_groups": "#sdline.fit_groups",
    }.items():
        page.get_by_role("combobox").fill(words)
        hit = page.locator(f'ol > li:nth-child(-n+5) a[href*="{found}"]').first
        hit.wait_for()
    hit.click()
    page.wait_for_url("**/manual/sdline.html*")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_page_and_manual_link_to_each_other_and_the_worker_keeps_only_the_page(
    open_page, published, site_folder
):
    folder, address = published
    page, asked = open_page(address, **PHONE), []
    page.context.on("request", lambda request: asked.append(request.url))
    page.goto("/")
    page.evaluate("navigator.serviceWorker.ready.then(() => {})")
    assert not [url for url in asked if "manual" in url]
    assert "manual/" not in (folder / "service-worker.js").read_text(encoding="utf-8")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    with page.expect_popup() as opened:
        page.get_by_role("link", name="Manual").click()
    page.close()
    reader = opened.value
    reader.get_by_role("heading", name="What do you want to do?").wait_for()
    assert reader.evaluate("Boolean(navigator.serviceWorker.controller)")
    assert not reader.reload().from_service_worker
    reader.get_by_role("link", name="Open sdline in your browser").click()
    reader.wait_for_url(address, wait_until="commit")
    assert 'href="manual/"' not in (site_folder / "index.html").read_text(encoding="utf-8")
