"""A learner's answers as they were typed: values by name, or a line in any arrangement."""

import re
from collections.abc import Callable, Collection, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from sdline.core.courses import Course
from sdline.core.errors import SdlineError
from sdline.core.typed import Typed
from sdline.relations.equations import read_equations
from sdline.relations.parsing import Pairs, items_of, typed_number, typed_with_unit
from sdline.relations.quantities import INTERVALS
from sdline.relations.sentences import read_statements
from sdline.relations.units import NO_UNITS, Units
from sdline.relations.working import Labels
from sdline.solver import transformed
from sdline.solver.asking import LINES, TOPICS, names_for
from sdline.solver.own_letters import symbols_among
from sdline.solver.problem import is_of_one_case
from sdline.solver.question import Question
from sdline.solver.significance import without_hypotheses
from sdline.solver.solution import Solution
from sdline.solver.tables import without_thousands_commas
from sdline.solver.transformed import COEFFICIENTS

_DECIDING = r"reject(?:s|ed)?|accept(?:s|ed)?|retain(?:s|ed)?|(?:in|non)?significant|evidence"
_CONCLUSION = re.compile(rf"(?i)(.*)\b({_DECIDING})\b(.*)")
_NEGATION = (
    r"\b(?:no|not|non|cannot|\w+n['’]t|dont|cant|fail(?:s|ed)?|unable|lack|little|insufficient|"
    r"(?:in|non)significant)\b"
)
_H1 = r"\b(?:h_?[1₁a]|alternative)\b"
_H0 = r"\b(?:h_?[0₀o]|null)\b"
_NEUTRAL = (
    r"\b(?:there|here|is|was|are|be|we|i|it|this|the|a|to|of|do|does|can|should|must|have|has|"
    r"enough|sufficient|strong|some|statistically|significant|evidence|hypothesis|result|test|"
    r"correlation|positive|negative|pmcc|slope|r|p|value|thus|suggest|that|s)\b"
)
_NEEDS_NAME = "Give each number of the answer its name, like r = 0.84, or give an equation."
_NEEDS_MODEL = "To have that marked, give the question's model too, as y=ab^x or y=ax^n."
_ASIDES = re.compile(
    r"(?i)\.{3}|…| ?\(?\b(?:to )?\d ?(?:s\.?f|d\.?p)\b\.?\)?|=[-−+×*/÷^√()\d. ]+(?==)"
)
"""The precision, as in (3 s.f.), and the working before a last equals sign."""
_CRITICAL = re.compile(r"(?i)critical values?(?: (?:of|for) (?:rs?|pmcc))?|\bc\.?v\b\.?")
_FILLERS = re.compile(
    r"(?i)\b(?:so|and|then|hence|therefore|when|where|if|at|for|gives|is|the|my|answer|value|of|"
    r"predicted|prediction|estimated?|expected)\b"
)
_NEAR = 0.05
_USUAL_LETTERS = {"a": "factor", "A": "factor", "b": "base", "n": "power", "k": "rate"}


class Attempt(NamedTuple):
    typed: Typed
    """For a test's conclusion, 1 if it rejects H₀."""
    is_logged: bool | None = None
    """Beside a line in logs, whether it is on that line's scale. None if it does not say."""
    part: str = ""
    """The constant of the curve that it may be for."""
    symbol: str = ""
    units: Units = NO_UNITS


def read_attempts(
    answer: Pairs,
    asked: Collection[str],
    question: Question,
    labels: Labels,
    course: Course,
    unmarked: Callable[[], Solution],
) -> list[tuple[str, Attempt]]:
    """With the vocabulary's names. An equation answers for each of its two constants.

    A bare number is for what is `asked`, or else for what leads the `unmarked` solution.
    """
    attempts: dict[tuple[str, bool | None], Attempt] = {}

    def add(name: str, attempt: Attempt) -> None:
        # Beside logs a quantity has two answers, such as log y and y.
        key = name, attempt.is_logged if any(map(transformed.scale_of, names)) else None
        first = attempts.setdefault(key, attempt)
        gap = abs(first.typed.exact - attempt.typed.exact)
        if gap > max(first.typed.half_unit, attempt.typed.half_unit):
            message = f"{name} is answered twice, as {first.typed.text} and {attempt.typed.text}."
            raise SdlineError(f"{message} Keep one.", about="answer")
        attempts[key] = attempt

    names = labels.name_x, labels.name_y
    curve, items = transformed.to_constants(*names), []
    for item in items_of(answer):
        text = item if isinstance(item, str) else item[1] if isinstance(item[1], str) else ""
        typed_text, text = text, _ASIDES.sub("", text.replace("≈", "="))
        rest, model = transformed.without_model(text)
        if _CONCLUSION.search(text):
            add("test", _conclusion(typed_text))
        elif without_hypotheses([text])[1]:
            raise SdlineError("Hypotheses are not marked. Put H1 among the givens.", about="answer")
        elif model:
            constants = model.parts([transformed.inner(labels.name_x).lower()])[1]
            if not curve:
                raise SdlineError(_NEEDS_MODEL, about="answer")
            is_of_y = question.roles.get(model.y.lower()) != "x" and not re.search("l[ogn]", rest)
            if not (is_of_y and {*constants} <= {*curve}):
                x, y = map(transformed.inner, names)
                form = f"{y} = a × {x}^n" if "power" in curve else f"{y} = a × b^{x}"
                raise SdlineError(f"This line's curve has the form {form}.", about="answer")
            for part, value in constants.items():
                symbol = question.model.get(part, "")
                add(COEFFICIENTS[part], Attempt(typed_number(part, value), False, part, symbol))
        else:
            text = without_thousands_commas(text)
            text = re.sub("(^|=) ?±", r"\1", transformed.as_one_word(text))
            if re.search("(?:log10|ln)_", text) and not any(map(transformed.scale_of, names)):
                raise SdlineError(_NEEDS_MODEL, about="answer")
            if isinstance(item, str) and "=" not in text and text.strip():
                meant = (asked or _leading(unmarked(), text)) if re.match(r"\W*\d", text) else ()
                if len(meant) != 1:
                    raise SdlineError(_NEEDS_NAME, about="answer")
                item = (min(meant), text)
            items.append(text if isinstance(item, str) else (item[0], text) if text else item)
    pairs = list(_pairs(items, {*question.roles, *map(transformed.inner, names)}))
    letters = _letters_of_model(question, [spelling for spelling, _ in pairs], curve)
    logged = {transformed.inner(name) for name in names if transformed.scale_of(name)} - {"x", "y"}
    for spelling, value in pairs:
        if any(logged & {*s.letters} for s in symbols_among([spelling], question.roles).values()):
            raise SdlineError(f"{spelling} is not marked beside a log or root.", about="answer")
        letter = transformed.inner(spelling)
        if letter != spelling and letter.lower() not in (*question.roles, "x", "y"):
            part = letters.get(letter) or _USUAL_LETTERS.get(letter, "")
            is_in_line = transformed.scale_of(spelling) is transformed.scale_of(labels.name_y)
            if not (is_in_line and part in {"factor", "base"} & {*curve}):
                message = f"{transformed.written(spelling)} is not the line's slope or intercept."
                raise SdlineError(message, about="answer")
            spelling = COEFFICIENTS[part]
        part = letters.get(spelling) or _usual_part(
            spelling, () if question.model else curve, course
        )
        name = COEFFICIENTS.get(part) or names_for(spelling, question.roles, course)[0]
        if name in LINES:
            _refuse_other_scale(str(value), question, names)
            which = asked if name == "line" else [name]
            line = _coefficients(question.in_known_names(str(value), names), *names, which)
            for each, typed in line.items():
                add(each, Attempt(typed, True))
        elif name in (*INTERVALS, *TOPICS, "ci"):
            raise SdlineError(
                "Answer a test with reject or do not reject, p=… or critical_r=…"
                if name == "test"
                else f"{name} is not marked. To see it, find it with no answer.",
                about=name,
            )
        else:
            is_plain = spelling in (*letters, *map(transformed.inner, names))
            is_of_line = spelling in (*names, "slope", "intercept", "gradient")
            is_logged = False if is_plain else is_of_line or None
            typed, units = typed_with_unit(name, value)
            add(name, Attempt(typed, is_logged, part, spelling * bool(part), units))
    return [(name, attempt) for (name, _), attempt in attempts.items()]


def _leading(s: Solution, text: str) -> Collection[str]:
    """A prediction or a share leads, unless the number is as likely for another result."""
    if "solved_line" in s.asked:
        return ["predicted_x" if "y" in s.givens else "predicted_y"]
    if len(s.asked) < 2 or not is_of_one_case(s.asked[0]) or {"x", "y"} <= {*s.givens}:
        return s.asked
    typed, _ = typed_with_unit(s.asked[0], text)
    near = [
        name
        for name in s.asked
        if isinstance(value := s.values.get(name), float)
        if abs(value - typed.value) <= max(float(typed.half_unit), _NEAR * abs(value))
    ]
    if s.asked[0] in near:
        return s.asked[:1]
    has_other = near or any(name == "test" or name.startswith("by_") for name in s.asked)
    return s.asked if has_other else s.asked[:1]


def _conclusion(text: str) -> Attempt:
    """Every clause that decides must agree. Other wording is refused, since it may be a denial."""
    plain = re.sub(r",? ?\bat (?:the |a )?[\d.]+ ?%[a-z ]*?level(?: of \w+)?,?", " ", text.lower())
    clauses = re.split(r"[,;:]|\.(?!\d)|\b(?:so|therefore|hence|as|because|since|and)\b", plain)
    said = {_rejects(*found.groups()) for found in map(_CONCLUSION.match, clauses) if found}
    is_denied = (re.fullmatch(r" *(there is )?no (\w+ )?correlation.*", c) for c in clauses)
    said |= {False for each in is_denied if each}
    if " but " in plain or said not in ({True}, {False}):
        raise SdlineError(
            "That conclusion could be read either way. Type reject H0, or do not reject H0.",
            about="answer",
        )
    return Attempt(Typed(text.strip(), Fraction(True in said), Fraction(0)))


def _rejects(before: str, word: str, after: str) -> bool | None:
    """A negation, "accept" and H₁ each turn a clause round. None if it is not understood."""
    turns = len(re.findall(_NEGATION, before + word))
    if turns > 1 or re.search("[a-z]", re.sub(f"{_NEGATION}|{_H0}|{_H1}|{_NEUTRAL}", "", before)):
        return None
    if word.endswith(("significant", "evidence")):
        is_turned = re.search(rf"{_NEGATION}|{_H0}|against|zero|=|uncorr|independent", after)
        return None if is_turned else not turns
    whose = re.match(rf"\W*(?:the )?(?:{_H0}|{_H1}|$)", after)
    is_of_h1 = bool(whose and re.search(_H1, before + whose[0]))
    return whose and (turns + is_of_h1 + (not word.startswith("reject"))) % 2 == 0


def _refuse_other_scale(equation: str, question: Question, names: Collection[str]) -> None:
    """The right numbers with N for log N, or with a coding's letter, make another line."""
    for word in re.findall(r"[^\W\d]\w*", equation):
        role = question.roles.get(transformed.inner(word).lower())
        for v, name in zip("xy", names, strict=True):
            is_own = transformed.inner(word) == transformed.inner(name) or (
                role == v and word.lower() != v and word not in question.log_letters
            )
            is_other = is_own and transformed.scale_of(word) != transformed.scale_of(name)
            if is_other or (v in question.codings and question.codings[v].is_code(word)):
                raise SdlineError(
                    f"The line is in {transformed.written(name)}, but your answer has "
                    f"{transformed.written(word)} in its place.",
                    about="answer",
                )


def _letters_of_model(
    question: Question, spellings: Collection[str], curve: Collection[str]
) -> dict[str, str]:
    """Two constants may have other letters than the model's, as p and q do for y = ab^x."""
    letters = {letter: part for part, letter in question.model.items()}
    own = [s for s in spellings if len(s) == 1 and s.lower() not in (*question.roles, *"mrtxy")]
    if len(own) != 2:
        return letters
    if not letters and "k" in own and "a" not in own and "A" not in own:  # as in y = kb^x
        return {"k": "factor"} if curve else {}
    spare = [part for letter, part in letters.items() if letter not in own]
    return letters | dict(zip(sorted({*own} - {*letters}), spare, strict=False))


def _usual_part(letter: str, curve: Collection[str], course: Course) -> str:
    """With no model stated, a and b may be the line's or the curve's."""
    part = "power" if letter == "b" and "power" in curve else _USUAL_LETTERS.get(letter, "")
    if part in curve and course.letters.get(letter) not in (None, COEFFICIENTS[part]):
        raise SdlineError(
            f"{letter} may be the line's {course.letters[letter]} or a constant of the curve. "
            "Name it slope or intercept, or give the question's model too, as y=ab^x.",
            about="answer",
        )
    return part * (part in curve)


def _pairs(answer: Pairs, variables: Collection[str]) -> Iterator[tuple[str, Any]]:
    items = [("line", item) if _is_rearranged_line(item) else item for item in items_of(answer)]
    texts = [_CRITICAL.sub("critical_value", item) for item in items if isinstance(item, str)]
    rest = "\0".join(texts)
    for name, value in read_statements(texts, variables).pairs:
        # The mean of h is not h, and the square of r is not r.
        found = re.search(rf"(?<!\w)((?:[^\W\d]+ ){{0,4}}){re.escape(name)} ?=", rest)
        before, rest = (found[1], rest[found.end() :]) if found else ("", rest)
        words = [w for w in _FILLERS.sub("", before).split() if w.lower() not in variables]
        if words and (name.lower() in variables or before.endswith(" of ")):
            if words[-1].lower() not in ("mean", "average", "sd", "sum"):
                message = f"{before + name!r} is not known. Use one word, like gradient or mean_x."
                raise SdlineError(message, about="answer")
            name = f"{words[-1].lower()}_{name}"
        yield name, value
    pairs = (item for item in items if not isinstance(item, str))
    yield from (pair for pair in pairs if pair[1] is not None and str(pair[1]).strip())


def _is_rearranged_line(answer: object) -> bool:
    """Whether a number stands left of the equals sign, as it cannot in NAME=VALUE.

    >>> [_is_rearranged_line(each) for each in ("mass - 9 = 2 length", "r^2 = 0.5", "b1=2")]
    [True, False, False]
    """
    return isinstance(answer, str) and bool(re.match(r"[^=]*(?<![\w^])\d[^=]*=[^=]+$", answer))


def _coefficients(
    equation: str, name_x: str = "x", name_y: str = "y", find: Collection[str] = ()
) -> dict[str, Typed]:
    """The slope and the intercept of an answer that is a line, each as fine as its digits.

    It is the line of x on y if `find` asks for that, or else if x stands alone on the left.

    >>> {name: each.text for name, each in _coefficients("y - 9 = 0.53(x - 30)").items()}
    {'slope': '0.53', 'intercept': '-6.9'}
    """
    [line], _ = read_equations([equation], name_x, name_y)
    asked = {name.endswith("_x_on_y") for name in find if name.startswith(("line", "slope"))}
    of_x = asked.pop() if len(asked) == 1 else line.subject == "x"
    if not (line.terms.x if of_x else line.terms.y):
        missing = name_x if of_x else name_y
        raise SdlineError(f"The answer {equation!r} has no {missing} in it.", about="answer")
    prefix = "sd_line_" * ("sd_line" in find and not asked and not of_x)
    # The 7 of y = 2x − 7 may be rounded, but not the point of y = 9 + 2(x − 30).
    both = line.coefficients("x" if of_x else "y", whole_is_exact="(" in line.tokens)
    return {
        f"{prefix}{name}{'_x_on_y' * of_x}": Typed(
            f"{float(value):.10g}", value, max(abs(end - value) for end in (value, *ends))
        )
        for name, (value, *ends) in zip(("slope", "intercept"), both, strict=True)
    }
