"""A value may be typed with its unit. Nothing is converted, and nothing else passes for a unit."""

import shlex

import pytest

from sdline import Changes, SdlineError, check, solve

PLAIN = {"mean_x": 68, "sd_x": 3, "mean_y": 150, "sd_y": 20, "r": 0.6}


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        (
            "mean_x=68in sd_x=3in mean_y=150lb sd_y=20lbs r=0.6 x=71",
            "71 in, the predicted y is 162 lb",
        ),
        (
            "mean_x=68 in sd_x=3 inches mean_y=150 sd_y=20 r=0.6 x=71 in",
            "71 in, the predicted y is 162.",
        ),
        (
            "'mean_x = 68 in, sd_x = 3 in, mean_y = $1,500, sd_y = $200, r = .6, x = 71'",
            "1620 dollars",
        ),
        ("'slope = 2 kg per cm, intercept = -3 kg, x = 10 cm'", "10 cm, the predicted y is 17 kg"),
        ("slope=-$2/hr intercept=$30 x=4hours", "4 hours, the predicted y is 22 dollars"),
        ("'cost = 12 + 3.5 distance' distance=4km", "4 km, the predicted cost is 26"),
        ("y=2+3x 'x=1.5 m'", "1.5 m, the predicted y is 6.5"),
        ("y=2+3x x=60km/h", "60 km/h, the predicted y is 182"),
        ("y=2+3x x=$4,$5", "4 dollars 14 5 dollars 17"),
        ("y=2+3x x=4cm --unit-x centimetres", "4 centimetres, the predicted y is 14"),
        ("y=2+3x x=4 --answer y=14kg", "Right"),
        ("'b = 2 in men, a = 3 in 2019, x = 4 cm'", "4 cm, the predicted y is 11."),
        ("mean_x=20°C sd_x=5°C --rescale-x 1.8x+32 --unit-x °F --find mean_x", "68 °F"),
        ("mean_x=20°C sd_x=5°C --rescale-x 1.8x+32 --find mean_x", "68:"),
        ("mean_x=68in mean_y=150lb --swap --find mean_x", "150 lb"),
    ],
)
def test_a_unit_is_taken_and_shown(cli, typed, answer):
    ran = cli("solve", *shlex.split(typed))
    assert answer in " ".join(ran.out.split()), ran.err


@pytest.mark.parametrize("ask", [solve, check])
@pytest.mark.parametrize(
    "givens",
    [
        {"mean_x": "68in", "x": "6ft"},
        {"mean_y": "$40", "sd_y": "£3"},
        "mean_y=$40 sd_y=£3",
        "mean_x = 68 in, sd_x = 3 in, x = 6 ft",
        "slope = 2 kg per cm, x = 2 m",
        "slope=2kg intercept=300grams",
        "sd_x=3kg sd_y=5lb sd_change=4",
    ],
)
def test_mixed_units_are_refused(ask, givens):
    with pytest.raises(SdlineError, match="different units"):
        ask(givens)


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ({"x": "6ft", "unit_x": "in"}, "different units"),
        ({"x": ["6ft", "70in"]}, "same unit"),
        ({"x": "70in,72in"}, "digits alone"),
        ({"x": "70in", "changes": Changes(rescale_x=2.54)}, "no unit"),
        ({"x": "70in", "changes": Changes(swap=True)}, "no unit"),
        (
            {"n": 9, "unit_x": "in", "changes": Changes(pool=[PLAIN | {"n": 9, "sd_x": "8cm"}])},
            "different units",
        ),
    ],
)
def test_a_unit_that_may_not_be_that_of_the_rest_is_refused(more, words):
    with pytest.raises(SdlineError, match=words):
        solve(PLAIN, **more)


@pytest.mark.parametrize("ask", [solve, check])
@pytest.mark.parametrize(
    "text",
    [
        "2e",
        "3k",
        "5m",
        "5M",
        "5 M",
        "2x",
        "3g",
        "$40k",
        "$5m",
        "3 million",
        "$2 bn",
        "5ft6in",
        "3 k",
    ],
)
def test_what_may_be_a_multiplier_or_a_variable_is_never_a_unit(ask, text):
    for givens in ({"mean_y": text}, f"mean_y={text}, r=.5"):
        with pytest.raises(SdlineError, match="digits alone"):
            ask(givens)


@pytest.mark.parametrize(
    ("name", "text", "spaced"),
    [("x", "5m", "5 m"), ("y", "-3.5g", "-3.5 g"), ("slope", "2m/s", "2 m/s")],
)
def test_a_letter_that_touches_its_number_is_refused_with_a_spelling_that_works(name, text, spaced):
    with pytest.raises(SdlineError, match=f"space before it, as in '{spaced}'"):
        solve(f"{name}={text}")
    assert getattr(solve(f"{name}={spaced}"), name) == float(spaced.split()[0])


@pytest.mark.parametrize("name", ["r", "n", "z_x", "cov"])
def test_only_what_is_in_a_variables_unit_takes_one(name):
    with pytest.raises(SdlineError, match="digits alone"):
        solve({name: "1kg"})


def test_a_check_keeps_the_digits_before_a_unit():
    assert check(mean_x="68.0in").ranges["mean_x"] == pytest.approx((67.95, 68.05))
