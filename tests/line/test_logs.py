import numpy as np
import pytest
import statsmodels.api as sm

import sdline
from sdline.line.logs.words import model_equation

X = np.linspace(1, 40, 50)
Y = 3 * X**1.5 * np.exp(np.random.default_rng(0).normal(0, 0.2, 50))


@pytest.mark.parametrize(("log_x", "log_y"), [(True, False), (False, True), (True, True)])
def test_predictions_come_back_in_original_units(log_x, log_y):
    to_x, to_y = (np.log if logged else np.asarray for logged in (log_x, log_y))
    back = np.exp if log_y else np.asarray
    line = sm.OLS(to_y(Y), sm.add_constant(to_x(X))).fit()
    expected = back(line.get_prediction([1, to_x(12.0)]).summary_frame().iloc[0].to_numpy())
    model = sdline.fit_logs(X, Y, log_x=log_x, log_y=log_y)
    one, many = model.predict_y(12), model.predict_y([12, None])
    new_case = back(one.on_log_scale.textbook_prediction_interval)
    assert [one.value, *one.mean_ci, *new_case] == pytest.approx(
        expected[[0, 2, 3, 4, 5]], rel=1e-10
    )
    assert one.prediction_interval == pytest.approx(back(one.on_log_scale.prediction_interval))
    assert many.to_dict()["predicted_y"] == [pytest.approx(one.value), None]
    assert one.to_dict()["x"] == 12


@pytest.mark.parametrize("x", [X, X + 1980])
@pytest.mark.parametrize(("log_x", "log_y"), [(True, False), (False, True), (True, True)])
def test_the_printed_model_reproduces_its_predictions(x, log_x, log_y):
    model = sdline.fit_logs(x, Y, log_x=log_x, log_y=log_y)
    formula = model_equation(model).partition("=")[2]
    formula = formula.translate({ord("×"): "*", ord("−"): "-", ord("^"): "**"})
    printed = eval(formula, {"x": x[30], "exp": np.exp, "ln": np.log})
    assert printed == pytest.approx(model.predict_y(x[30]).value, rel=2e-3)


def test_a_value_without_a_logarithm_is_refused_with_its_row():
    with pytest.raises(sdline.SdlineError, match="y is 0 in row 2"):
        sdline.fit_logs([1, 2, 3], [1, 2, 0], log_y=True)
    assert sdline.fit_logs([1, 2, None], [1, 2, 0], log_y=True).summary.dropped == 1
    with pytest.raises(sdline.SdlineError, match="x is -1"):
        sdline.fit_logs(X, Y, log_x=True).predict_y(-1)


def test_the_command_straightens_growth(cli, tmp_path):
    path = tmp_path / "growth.csv"
    path.write_text("day,cells\n" + "".join(f"{day},{5 * 2**day}\n" for day in range(1, 13)))
    assert "--log-y" in cli("fit", path).out
    answer = cli("fit", path, "--log-y", "--predict", "x=5", "--json").json
    assert (answer["predicted_y"], answer["findings"]) == (pytest.approx(160), [])


@pytest.mark.parametrize("options", [{"x": 3}, {"y": 5}, {"lines": "sd"}, {"point": (2, 3)}])
def test_the_models_figure_names_an_option_that_it_lacks(options):
    model = sdline.fit_logs([1, 2, 3, 4, 5, 6], [2, 4, 9, 15, 33, 60], log_y=True)
    with pytest.raises(sdline.SdlineError, match=f"figure has no {next(iter(options))}="):
        model.figure(**options)
    assert model.figure(kind="lines", **options).panels
    assert model.figure(limits=((0, 7), (0, 70))).panels[0].y.ends == (0, 70)
