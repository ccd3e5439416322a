"""A test that takes `page` runs twice: against `sdline serve`, and against the built site.

Mark it `served` or `site` to run only there. `-m "not site"` needs no build.
"""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.web.profiles import LITTLE_OPTIMISING, Profile
from tools import build_site
from tools.site_server import serving

UNWANTED_FEATURES = [
    # This list replaces Playwright's own, so it repeats those that would call other hosts.
    *("AimEnabled", "HttpsUpgrades", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying"),
    *("OptimizationHints", "PreconnectToSearch", "PaintHolding"),
    # Each of these starts a process for every window.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess"),
]
CHROMIUM_FLAGS = [
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",
    "--kiosk",  # with no toolbar to draw
    f"--disable-features={','.join(UNWANTED_FEATURES)}",
    f"--js-flags={LITTLE_OPTIMISING}",
]
HOSTS = ("served", "site")


def pytest_generate_tests(metafunc):
    """The tests that share a host's page go to one worker."""
    if "host" in metafunc.fixturenames:
        only = [host for host in HOSTS if metafunc.definition.get_closest_marker(host)]
        shared = "profile" in metafunc.fixturenames
        hosts = [
            pytest.param(h, marks=[getattr(pytest.mark, h), *[pytest.mark.xdist_group(h)] * shared])
            for h in only or HOSTS
        ]
        metafunc.parametrize("host", hosts)


@pytest.fixture(scope="session")
def lacking():
    """Skips the test, except in CI, which must have everything."""
    return pytest.fail if os.environ.get("SDLINE_TEST_BROWSERS") else pytest.skip


@pytest.fixture(scope="session")
def served_address():
    command = [sys.executable, "-m", "sdline", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        yield re.search(r"http://\S+", server.stderr.readline())[0]
        server.terminate()


@pytest.fixture(scope="session")
def site_folder(tmp_path_factory, lacking):
    folder = tmp_path_factory.mktemp("root") / "course"
    try:
        build_site.build(folder)
    except build_site.UnavailableError as error:
        lacking(f"the site cannot be built here: {error}")
    return folder


@pytest.fixture(scope="session")
def site_address(site_folder):
    with serving(site_folder) as address:
        yield address


@pytest.fixture(scope="session")
def browser(lacking):
    # The headless shell is the same engine with no windows to draw, and so is quicker.
    found = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    chromium = found or lacking("chromium is not installed")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture(scope="session")
def served_profile(browser, served_address):
    return Profile(browser, served_address)


@pytest.fixture(scope="session")
def site_profile(browser, site_address):
    return Profile(browser, site_address)


@pytest.fixture
def profile(request, host):
    """One for all the tests of a host."""
    return request.getfixturevalue(f"{host}_profile")


@pytest.fixture
def page(profile):
    yield profile.lend()
    profile.take_back()


@pytest.fixture
def open_page(browser):
    """Opens a page in a new profile, given its address and any `viewport`. It loads Python."""
    profiles = []

    def opened(address, **options):
        profiles.append(Profile(browser, address, **options))
        return profiles[-1].page

    yield opened
    for profile in profiles:
        profile.page.context.close()
        profile.assert_no_faults()
