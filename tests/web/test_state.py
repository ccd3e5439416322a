"""Links, Back and new data: the answer is always to what is in view, and nothing is lost."""

import re
from urllib.parse import quote

from playwright.sync_api import expect

from tests.web.asking import box, copied, drop, paste, press, settled, shown

RISING = "a,b\n1,2\n2,4\n3,6\n4,8"
FALLING = "a,b\n1,9\n2,6\n3,3\n4,0"
HELPED = "id,pre,post\n" + "".join(
    f"{k},{k * 37 % 101},{k * 37 % 101 + k % 5 + 40 * (k * 37 % 101 < 20)}\n" for k in range(1, 102)
)


def test_a_link_made_from_a_file_says_that_it_is_missing_and_waits_for_it(page):
    page.goto("/#tab=rtm&question=effect")
    press(page, "Try an example")
    drop(page, "trial.csv", HELPED)
    expect(shown(page)).to_contain_text("Who was treated?")
    expect(box(page, "before")).to_have_value("pre")
    page.get_by_label("The lowest or highest").check()
    box(page, "cut").fill("19")
    expect(shown(page, ".figure svg")).to_be_visible()
    settled(page)
    verdict = shown(page).inner_text()
    press(page, "Copy link")
    link = copied(page)
    assert "cells" not in link

    page.goto("/#tab=solve")
    page.goto(link)
    expect(shown(page, ".refusal")).to_contain_text(re.compile("missing.*trial.csv"))
    expect(shown(page)).to_be_empty()
    drop(page, "trial.csv", HELPED)
    expect(shown(page)).to_have_text(verdict, use_inner_text=True)


def test_new_data_starts_afresh_and_back_undoes_each_step(page):
    page.goto("/#tab=data")
    press(page, "Try an example")
    expect(shown(page)).to_contain_text("kg")
    for text, said in [(RISING, "higher by 2 on"), (FALLING, "lower by 3 on")]:
        file = {"name": "same.csv", "mimeType": "text/csv", "buffer": text.encode()}
        shown(page, "[type=file]").set_input_files(file)
        expect(shown(page)).to_contain_text(said)
    page.goto(f"/#tab=data&where=a>1&cells={quote(RISING)}")  # the held file must not win
    expect(shown(page)).to_contain_text("higher by 2 on")
    expect(box(page, "where")).to_be_visible()
    paste(page, FALLING)
    expect(shown(page)).to_contain_text("lower by 3 on")
    expect(box(page, "where")).to_have_value("")
    press(page, "Clear")
    expect(shown(page)).to_be_empty()
    for said in ("lower by 3", "higher by 2", "lower by 3", "higher by 2", "kg"):
        page.go_back()
        expect(shown(page)).to_contain_text(said)


def test_a_long_paste_outlasts_other_tabs_and_a_reload(page):
    page.goto("/#tab=data")
    cells = "a,b\n" + "".join(f"{k},{3 * k}\n" for k in range(4000))
    paste(page, cells)
    expect(shown(page, ".figure")).to_contain_text("n = 4,000")
    page.get_by_role("link", name="Solve").click()
    page.get_by_role("link", name="Data").click()
    page.reload()
    expect(shown(page, ".figure")).to_contain_text("n = 4,000")
    assert "file=a+long+paste" in page.url


def test_a_file_dropped_on_before_and_after_stays_there(page):
    page.goto("/#tab=rtm")
    drop(page, "trial.csv", HELPED)
    expect(shown(page)).to_contain_text("Who was treated?")
    expect(page).to_have_url(re.compile("tab=rtm&question=effect"))


def test_links_of_the_first_release_still_answer(page):
    table = quote("Variable,M,SD,1,2\n1. Length,30.0,4.0,-\n2. Mass,9.0,2.5,.85,-")
    arms = quote("u,v,t\n" + "".join(f"{k},{k + k % 3 + 9 * (k % 2)},{k % 2}\n" for k in range(24)))
    for link, said in {
        "solve&mean_x=30&sd_x=4&mean_y=9&sd_y=2.5&r=0.85&x=34&figure=z": "11.125",
        "solve&more=sxx%3D10+sxy%3D4&find=slope": "0.4",
        "solve&sd_x=4&sd_y=2&r=.5&find=drawn_slope_x_on_y": "1",
        "explore&r=0.8&z=on&moved=3_0.900_0.100": "r = 0.",
        f"data&cells={quote(RISING)}&x=b&y=a&predict=10&name_x=dose": "dose is",
        f"data&holds=table&cells={table}&x=1&y=2&n=50": "0.53125",
        "rtm&seed=2&units=100&sim_r=0.3": "100 made-up schools",
        "rtm&question=expect&mean_x=60&sd_x=15&r=0.6&rule=below&cut=40": "10.79",
        f"rtm&question=effect&cells={quote(HELPED)}&before=pre&after=post&cut=19": "raised",
        f"rtm&question=effect&cells={arms}&before=u&after=v&treated=t&cut=10": "raised",
    }.items():
        page.goto(f"/#tab={link}")
        settled(page)
        expect(shown(page), link).to_contain_text(said)


def test_an_older_links_weights_are_counts_of_rows(page):
    cells = quote("a,b,w\n1,2,3\n2,1,4\n3,4,5\n4,3,1")
    page.goto(f"/#tab=data&cells={cells}&weights=w")
    expect(box(page, "counts")).to_have_value("w")
    expect(shown(page, ".figure")).to_contain_text("n = 13")


def test_the_course_sets_the_lines_and_outlasts_the_question(page):
    page.goto("/#tab=solve")
    press(page, "Try an example")
    expect(shown(page, ".figure")).to_contain_text("SD line")
    box(page, "course").select_option("ap")
    expect(shown(page, ".figure")).not_to_contain_text("SD line")
    page.get_by_text("Sums", exact=True).click()
    press(page, "Try an example")
    expect(box(page, "course")).to_have_value("ap")
    expect(page).to_have_url(re.compile("course=ap"))


def test_a_choice_that_the_next_question_lacks_is_left_behind(page):
    page.goto("/#tab=rtm&question=case&have=controls")
    press(page, "Try an example")
    page.get_by_text("Did it work?").click()
    expect(shown(page)).to_contain_text("Who was treated?")
    expect(page.get_by_role("radio", name="A row for each unit")).to_be_checked()


def test_guessed_names_stay_turned_down(page):
    page.goto("/#tab=rtm&question=shrink")
    paste(page, "ward,falls,beds\nAsh,9,10\nElm,2,10\nOak,5,10\nYew,1,10")
    expect(shown(page)).to_contain_text("Ash")
    box(page, "label").select_option(label="none")
    settled(page)
    expect(shown(page)).not_to_contain_text("Ash")
    expect(box(page, "label").locator(":checked")).to_have_text("none")
