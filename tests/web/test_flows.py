"""Each tab's ordinary work, in a real browser."""

import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.web.asking import box, copied, paste, press, settled, shown

NAME = "<b>cost</b> $5 to $_9"
ROWS = f"{NAME},sales,site\n1,2,a\n2,1,a\n3,4,a\n4,3,b\n5,7,b\n6,5,b\n"


def centre(locator):
    found = locator.bounding_box()
    return found["x"] + found["width"] / 2, found["y"] + found["height"] / 2


def test_solve_by_keyboard_then_check_an_answer_and_copy_the_working(page):
    page.goto("/")
    box(page, "mean_x").focus()
    page.keyboard.type("30")
    for value in ("9", "4", "2.5", ".85"):
        page.keyboard.press("Tab")
        page.keyboard.type(value)
    box(page, "x").fill("38")
    expect(shown(page)).to_contain_text("13.25")
    expect(box(page, "slope")).to_have_attribute("placeholder", "0.53125")

    box(page, "mean_x").fill("")  # only the figure in z-scores can be drawn meanwhile
    expect(shown(page, ".figure")).to_contain_text("z-scores")
    box(page, "mean_x").fill("30")
    expect(shown(page, ".figure")).to_contain_text("point of averages")

    box(page, "find").select_option("slope")
    box(page, "answer").fill("1.36")
    expect(shown(page)).to_contain_text("upside down")
    shown(page, "summary").get_by_text("Working").click()
    expect(shown(page, ".steps math").first).to_be_visible()
    press(page, "Copy as LaTeX")
    assert r"\[" in copied(page)
    press(page, "Copy as text")
    assert re.search(r"0\.85.*2\.5.*4", copied(page))
    shown(page, ".steps").select_text()
    page.keyboard.press("Control+c")
    assert re.search(r"0\.85.*2\.5.*4", copied(page))
    assert "Copy as" not in copied(page)


def test_a_refusal_replaces_the_answer_and_stands_beside_its_box(page):
    page.goto("/#tab=solve&sd_x=5&sd_y=2&r=0.8")
    expect(page.get_by_role("button", name="Save a report")).to_be_visible()
    box(page, "sd_x").fill("-5")
    expect(box(page, "sd_x")).to_have_accessible_description(re.compile("SD of x is -5"))
    expect(shown(page)).to_be_empty()
    expect(shown(page, ".figure svg")).to_have_count(0)
    expect(page.get_by_role("button", name="Save a report")).to_have_count(0)
    page.get_by_role("link", name="Explore").click()
    page.get_by_role("link", name="Solve").click()
    expect(box(page, "sd_x")).to_have_value("-5")
    box(page, "sd_x").fill("5")
    expect(box(page, "slope")).to_have_attribute("placeholder", "0.32")
    expect(shown(page, ".error")).to_have_count(0)
    box(page, "slope").fill("0.9")
    expect(shown(page, "[aria-invalid]")).to_have_count(3)


@pytest.mark.parametrize("in_z", [False, True])
def test_explore_slides_and_drags(page, in_z):
    page.goto("/#tab=explore")
    box(page, "z").set_checked(in_z)
    box(page, "r").fill("0.8")
    slopes = (r"0\.80", r"1\.00", r"1\.25") if in_z else (r"0\.50", r"0\.63", r"0\.78")
    expect(shown(page, ".key dl")).to_contain_text(re.compile(".*".join(slopes)))
    settled(page)
    dot, frame = page.locator("#explore-points circle").nth(3), page.locator("#explore-frame")
    before = frame.bounding_box()
    corner = before["x"] + 0.85 * before["width"], before["y"] + 0.85 * before["height"]
    page.mouse.move(*centre(dot))
    page.mouse.down()
    page.mouse.move(*corner, steps=3)
    page.mouse.up()
    settled(page)
    assert centre(dot) == pytest.approx(corner, abs=2)
    assert frame.bounding_box() == before
    r = float(re.search(r"r = (\S+)", shown(page, ".key strong").inner_text())[1])
    assert float(box(page, "r").input_value()) == r < 0.7
    box(page, "z").set_checked(not in_z)
    settled(page)
    expect(shown(page)).to_contain_text(f"r = {r:.2f}")
    press(page, "Put the points back")
    expect(shown(page)).to_contain_text("r = 0.80")
    shown(page, ".figure").focus()
    for key in ["Space", *["ArrowUp"] * 12]:
        page.keyboard.press(key)
    expect(shown(page)).not_to_contain_text("r = 0.80")


def test_on_a_sideways_phone_a_finger_drags_a_point_or_else_scrolls(page, request):
    page.set_viewport_size({"width": 780, "height": 360})
    touch = page.context.new_cdp_session(page)
    request.addfinalizer(touch.detach)
    touch.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    page.goto("/#tab=explore")
    expect(shown(page)).to_contain_text("r = 0.60")

    def swipe(x, y):
        for kind, up in [("touchStart", 0), *(("touchMove", up) for up in range(10, 70, 10))]:
            points = [{"x": x, "y": y - up}]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    swipe(*centre(page.locator("#explore-points circle").nth(3)))
    expect(page).to_have_url(re.compile("moved="))
    assert page.evaluate("scrollY") == 0
    settled(page)
    frame = page.locator("#explore-frame").bounding_box()
    swipe(frame["x"] + 10, frame["y"] + 30)
    page.wait_for_function("() => scrollY > 0")


def test_a_file_and_its_columns_with_a_name_that_stays_text(page):
    page.goto("/#tab=data")
    file = {"name": "shop.csv", "mimeType": "text/csv", "buffer": ROWS.encode()}
    shown(page, "[type=file]").set_input_files(file)
    expect(shown(page)).to_contain_text(f"Where {NAME} is higher by 1, sales is higher by 0.9143")
    expect(shown(page, ".figure")).to_contain_text(NAME)
    expect(shown(page, ".preview")).to_contain_text(NAME)
    assert page.locator("b", has_text=re.compile("^cost$")).count() == 0
    with page.expect_download() as download:
        page.get_by_role("button", name="Save a report").click()
    assert "&lt;b&gt;cost" in download.value.path().read_text(encoding="utf-8")
    box(page, "x").select_option("sales")
    expect(shown(page)).to_contain_text("higher by 0.6857")
    box(page, "by").select_option("site")
    expect(shown(page)).to_contain_text("2 groups")
    box(page, "lines").select_option("sd")
    expect(shown(page, ".figure")).to_contain_text("SD lines by site")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the figure").click()
    assert "SD lines by site" in "".join(
        ElementTree.parse(download.value.path()).getroot().itertext()
    )


def test_spreadsheet_cells_are_pasted_and_a_click_leaves_a_flagged_point_out(page):
    page.goto("/#tab=data")
    rows = (f"{x}\t{2 * x + (x % 2) / 1000 + 50 * (x == 9)}" for x in range(20))
    paste(page, "\r\n".join(["dose\tgrowth", *rows]))
    expect(shown(page)).to_contain_text("Row 11")
    settled(page)
    page.mouse.click(*centre(page.locator("#data-outlier circle")))
    expect(shown(page)).to_contain_text("growth is higher by 2 ")
    press(page, "Put row 11 back")
    expect(page.get_by_role("button", name="Leave out row 11")).to_be_visible()


def test_a_papers_table_pasted_as_data_goes_to_check(page):
    page.goto("/#tab=data")
    paste(page, "Variable\tM\tSD\t1\t2\n1. Length\t30.0\t4.0\t—\n2. Mass\t9.0\t2.5\t.85**\t—")
    press(page, "Open it in Check")
    box(page, "x").select_option("1")
    box(page, "y").select_option("2")
    expect(shown(page)).to_contain_text("0.53125")


def test_the_worst_improve_with_nothing_done(page):
    page.goto("/#tab=rtm")
    for _ in range(2):
        expect(shown(page)).to_contain_text("went from")
        before, after = re.search(r"went from (\S+) to (\S+)\.", shown(page).inner_text()).groups()
        assert float(after) > float(before)
        press(page, "Run it again")
        expect(shown(page)).not_to_contain_text(f"went from {before} to {after}")
    page.get_by_text("What change comes anyway?").click()
    for name, value in {"mean_x": "60", "sd_x": "15", "r": "0.6", "cut": "40"}.items():
        box(page, name).fill(value)
    box(page, "rule").select_option("below")
    expect(shown(page)).to_contain_text("10.79")


def test_a_practice_problem_is_marked_when_handed_in(page):
    page.goto("/#tab=practice&kind=r-from-slope&seed=1")
    first = shown(page, ".problem li").first
    first.get_by_role("textbox").fill("1000")
    expect(first).not_to_contain_text("Not yet")
    page.keyboard.press("Enter")
    expect(first).to_contain_text("Not yet")
    expect(first.get_by_role("textbox")).to_be_focused()
    first.get_by_role("button", name="Hint").click()
    expect(first.locator(".hint")).to_have_count(1)
    press(page, "Show the worked answer")
    right = re.findall(r"−?\d*\.\d+", first.locator(".hint p").last.inner_text())[-1]
    first.get_by_role("textbox").fill(right)
    press(page, "Check my answers")
    expect(first).to_contain_text("Right.")
    press(page, "Next problem")
    expect(first.get_by_role("textbox")).to_have_value("")
    expect(shown(page, ".hint")).to_have_count(0)

    page.get_by_text("Worksheets to print").click()
    box(page, "kind").select_option("scatterplot")
    expect(page.frame_locator(".paper").locator("img").first).to_be_visible()
    box(page, "kind").select_option("r-from-slope")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the key").click()
    assert "<math" in download.value.path().read_text(encoding="utf-8")
    page.get_by_role("button", name="Print the sheets").click()
    expect(page.frame_locator(".printer").locator("body")).to_contain_text("Problem 1")


FAULTS = """() => {
  const all = (selector) => [...document.querySelectorAll(`section:not([hidden]) ${selector}`)];
  const pixels = (text) => parseFloat(getComputedStyle(text).fontSize)
    * Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b);
  return [
    ...all(":is(.wide, .equation, .figure)").filter((e) => e.scrollWidth > e.clientWidth + 1),
    ...all("svg text").filter((text) => pixels(text) < 10 || /\\d…|…\\d/.test(text.textContent)),
  ].map((each) => each.textContent);
}"""


def test_every_example_answers_and_fits_a_small_dark_phone(page):
    page.set_viewport_size({"width": 320, "height": 640})
    page.emulate_media(color_scheme="dark")
    for link in [
        *(f"solve&kind={kind}" for kind in ("summaries", "points", "sums")),
        *(f"solve&kind={kind}" for kind in ("equations", "percentiles", "output")),
        *(f"check&have={have}" for have in ("numbers", "table")),
        *(f"rtm&question={name}" for name in ("expect", "effect", "case", "change", "shrink")),
        *(f"rtm&question={name}&have=summaries" for name in ("effect", "change")),
        *(f"rtm&question={name}&have=rows" for name in ("expect", "case")),
        "rtm&question=case&have=controls",
        "rtm&question=shrink&have=summaries",
        "data",
    ]:
        page.goto(f"/#tab={link}")
        press(page, "Try an example")
        expect(shown(page, ".answer .sdline").first, link).to_be_in_viewport()
        if link == "data":
            box(page, "by").select_option("island")
        shown(page, ".stage > details").evaluate_all("all => all.forEach(e => e.open = true)")
        page.evaluate("new Promise(requestAnimationFrame)")
        settled(page)
        assert page.evaluate(FAULTS) == [], link
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), link
    expect(shown(page, ".figure svg > rect")).to_have_css("fill", "rgb(23, 28, 35)")
    box(page, "predict").fill("soon")
    expect(shown(page, ".error")).to_be_in_viewport()


def test_a_manager_pastes_a_row_for_each_month_and_answers_two_questions(page):
    page.goto("/#tab=rtm&question=effect")
    rows = (
        f"S{k}\t{month} 2024\t{100 + k * 7 % 31 + k * at % 5 + 40 * at * (k % 4 == 0)}\t"
        + "yes" * (k % 4 == 0)
        for k in range(40)
        for at, month in enumerate(("Jan", "Feb"))
    )
    paste(page, "\n".join(["Store\tMonth\tSales\tCoached", *rows]))
    press(page, "Yes, each period has its own row")
    press(page, "“Coached” says who")
    expect(shown(page)).to_contain_text("raised")


def test_one_column_of_successes_asks_for_the_trials(page):
    page.goto("/#tab=rtm&question=shrink")
    paste(page, "score\n3\n9\n14\n18\n11\n7")
    expect(shown(page)).to_contain_text("number of trials")
    box(page, "each").fill("20")
    expect(shown(page)).to_contain_text("Allowing for luck")


def test_escape_ends_a_presentation(page):
    page.goto("/#tab=solve&r=0.5")
    press(page, "Present")
    expect(box(page, "r")).to_be_hidden()
    page.keyboard.press("Escape")
    expect(box(page, "r")).to_be_visible()
