"""Results as papers print them, read alike by `check` and `solve`."""

import pytest

from sdline import SdlineError, check, check_file, solve
from sdline.sources.files import InMemory


def read(text):
    return " ".join(f"{name}={typed}" for name, typed in check(text).givens.items())


@pytest.mark.parametrize(
    ("sentence", "givens"),
    [
        ("r(58) = .31, p = .016", "df=58 r=.31 p=.016"),
        ("r(58)=.31,p=.016", "df=58 r=.31 p=.016"),
        ("*r*(58) = .31; *p* = .016 (two-tailed).", "df=58 r=.31 p=.016"),
        ("Sleep went with marks (r = .31, N = 60, p = .016).", "n=60 r=.31 p=.016"),
        ("Pearson's r = −.31**, n = 1,204, p < .001", "n=1204 r=−.31 p=<.001"),
        ("r(1,204) = .10", "df=1204 r=.10"),
        ("F(1, 1,204) = 4.08, R² = .003", "df=1204 r_squared=.003 f=4.08"),
        ("r = .31, 95% CI [.06, .52]", "r=.31 r_ci_low=.06 r_ci_high=.52"),
        ("B = −0.5, 95% CI: −0.7 to −0.3", "slope=−0.5 slope_ci_low=−0.7 slope_ci_high=−0.3"),
        ("b = 0.5 (95% CI 0.3–0.7)", "slope=0.5 slope_ci_low=0.3 slope_ci_high=0.7"),
        ("t(48) = 7.6, P = 8.9 × 10−10", "df=48 t=7.6 p=8.9e-10"),
        ("b = 2.1, SE = 0.85, β = .31", "r=.31 slope=2.1 slope_se=0.85"),
        ("intercept = 3.1, SE = 0.4", "intercept=3.1 intercept_se=0.4"),
        ("mean x = 3, p-value = .02", "mean_x=3 p=.02"),
        ("mass = -12 - 2.50 length, r = -.80", "r=-.80 slope=-2.5 intercept=-12"),
    ],
)
def test_a_sentence(sentence, givens):
    assert read(sentence) == givens


@pytest.mark.parametrize(
    "sentence",
    [
        *("R² = .08, adjusted R² = .06", "r(58) = .31, p = .008, one-tailed", "r = 0,31"),
        *("b = 0.53 (0.07)", "b = 0.53 ± 0.07", "n = 1 204", "the mean of x = 3", "M = 3.2 kg"),
        *("r(58) = .31; r(58) = .20", "t = 2.1, 95% CI [1, 2]"),
        *("line=mass = 2 + 3 age + 4 size", "line=3 price + 2 demand = 9", "line=y = 2 + 3 x²"),
        *("line=y = 2 ln x", "r=[" * 5000),
    ],
    ids=lambda sentence: sentence[:40],
)
def test_what_could_be_misread_is_refused(sentence):
    with pytest.raises(SdlineError):
        check(sentence)


def test_numbers_with_no_name_are_owned_up_to():
    result = check("In Study 2, sleep explained 8% of the variance, R² = .08, F(1, 48) = 4.08")
    assert result.findings[0].message == "Left out, having no name: 2, 8%."


def test_an_intervals_level_is_read():
    # 0.50 ± 1.677 × 0.100 on 48 df
    sentence = "b = 0.500, SE = 0.100, df = 48, {}% CI [0.332, 0.668]"
    assert not check(sentence.format(90)).conflicts
    assert check(sentence.format(95)).conflicts


def test_the_command_takes_a_sentence_whole_or_in_pieces(cli):
    sentence = "As in Fig. 2, they went together, r(58) = .31, p = {}."
    assert cli("check", sentence.format(".016")).status == 0
    assert cli("check", sentence.format(".061")).status == 1
    pieces = "b = 0.5, 95% CI [0.3, 0.7], p = .20".split()  # noqa: SIM905
    assert cli("check", *pieces, "--json").json == check(" ".join(pieces)).to_dict()
    assert cli("check", "r=.31", "sixty").status == 2


def test_its_own_sentence_passes(cli):
    table = ("table", "examples/paper-table.txt", "-x", "sleep", "-y", "exam", "--apa")
    result = check(cli(*table).out.split("\n\n")[0])
    assert (result.conflicts, len(result.givens) > 8) == ((), True)


@pytest.mark.parametrize(
    "line", ["mass = -12 - 2.50 length", "T2 = -12 - 2.50*T1", "body mass = -2.50(CO2) - 12"]
)
def test_an_equation_in_named_variables(line):
    assert check(line=line).ranges == check(line="y = -12 - 2.50x").ranges
    assert check(line=line, t="6.10").conflicts
    solution = solve(line=line, x=2)
    assert (solution.predicted_y, solution.labels.name_y) == (-17, line.partition(" =")[0])


@pytest.mark.parametrize(
    "givens", ["r=0.85** sd_x=4.0 sd_y=2.5", "r=.40 percentile_x=90th", "t(48) = 2.02"]
)
def test_solve_and_check_read_the_same(givens):
    solution, ranges = solve(givens), check(givens).ranges
    shared = [name for name in solution.values if name in ranges]
    assert len(shared) > 4
    assert all(ranges[name][0] <= solution.values[name] <= ranges[name][1] for name in shared)


def test_a_file_with_se_beside_sxx_is_asked_about():
    with pytest.raises(SdlineError, match="residual_sd or slope_se"):
        check_file(InMemory("reports.csv", b"b,se,Sxx\n2.9,0.96,370\n"))


@pytest.mark.parametrize(
    "text",
    ["r(28) = .45, corrected p = .039", "controlling for age, r = .45, n = 30", "rs(28) = .45"],
)
def test_other_statistics_are_not_accused(text):
    with pytest.raises(SdlineError, match=r"other than|Spearman"):
        check(text)


@pytest.mark.parametrize(
    ("text", "givens"),
    [
        ("F1,48 = 4.08", "df=48 f=4.08"),
        ("t48 = 2.02", "df=48 t=2.02"),
        ("r₍₂₈₎ = .45", "df=28 r=.45"),
    ],
)
def test_degrees_of_freedom_as_a_subscript(text, givens):
    assert check(text).givens == check(givens.split()).givens


@pytest.mark.parametrize(
    ("text", "left_out"),
    [("M = 3.2, SD = 1.1, r(28) = .45", "M = 3.2, SD = 1.1."), ("r(28) = .62, n.s.", "p > .05")],
)
def test_what_is_not_used_gets_a_note(text, left_out):
    assert left_out in check(text).findings[0].message


def test_beta_is_standardized_only_where_that_is_tested_and_fits():
    result = check("β = .28, SE = 1.76, t(48) = 2.02, p = .049")
    assert (result.conflicts, result.givens["r"]) == ((), ".28")
    assert result.to_text().startswith("Assuming that β is standardized")
    assert check("β=.58 SE=1.76 t(48)=2.02").conflicts
    assert check("β=.28 SE=1.76 t=2.02").conflicts
    assert "only its sign" in check("β = .58, SE = 1.76, t(48) = 2.02").to_text()
    assert check("β = .58, SE = 1.76, t(48) = -2.02").conflicts


def test_an_equation_beside_its_own_slope():
    assert not check(["y = 0.53x - 6.94", "b = 0.53, SE = 0.07, t(48) = 7.57"]).conflicts
    [conflict] = check("BMI = 0.25 age + 18.0", slope="18.0").conflicts
    assert conflict.message == "slope = 18.0 cannot go with the line BMI = 0.25 age + 18.0."
