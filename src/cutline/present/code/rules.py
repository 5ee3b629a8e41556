"""A band, or a threshold for each part, as code: to apply it, and to choose it again."""

from typing import Any

from cutline.data.rows import Origin
from cutline.policy.rules import BandRule, Cut
from cutline.present.code import replay
from cutline.present.code.recipes import PYTHON, SQL, condition, python_literal, runnable
from cutline.results.rules.band import SIDES, Band
from cutline.results.rules.each import Each
from cutline.results.rules.recording import first_model


def several_recipes(rule: Band | Each) -> dict[str, str]:
    origin = first_model(rule).origin
    if isinstance(rule, Band):
        recipes = _band(rule.policy, origin)
    else:
        recipes = _groups(rule, origin) if rule.key == "group" else _labels(rule)
    return recipes | {"python": runnable(recipes["python"])}


def _band(rule: BandRule, origin: Origin) -> dict[str, str]:
    """A row with no score is never cleared: it gets no route."""
    low = "inf" if rule.flag.lower_is_positive else "-inf"
    scored = Cut(low, low, rule.flag.operator, "", rule.flag.score_type, rule.flag.score_range)  # type: ignore[arg-type]
    routes = {"flag": rule.flag, "review": rule.clear, "clear": scored}
    tests = "".join(f"    {condition(cut, origin, PYTHON)},\n" for cut in routes.values())
    cases = "".join(f"  WHEN {condition(cut, origin, SQL)} THEN '{route}'\n" for route, cut in routes.items())
    python = f'import numpy as np\n\ntests = [\n{tests}]\nroute = np.select(np.array(tests, bool), {list(routes)}, "")'
    return {"python": python, "sql": f"CASE\n{cases}END"}


def _groups(each: Each, origin: Origin) -> dict[str, str]:
    """With no fallback, another group gets NULL in SQL and is refused in Python."""
    fallback, cuts = each.policy.fallback, {name: point.policy for name, point in each.points.items()}
    cases = [f"WHEN {SQL.is_in_group(origin, name)} THEN {condition(cut, origin, SQL)}" for name, cut in cuts.items()]
    cases += [f"ELSE {condition(fallback, origin, SQL)}"] if fallback else []
    tests = [
        f"    {python_literal(spelling)}: lambda: {condition(cut, origin, PYTHON)},"
        for name, cut in cuts.items()
        for spelling in origin.spellings.get(name, [name])
    ]
    test = f"tests.get(name, lambda: {condition(fallback, origin, PYTHON)})" if fallback else "tests[name]"
    python = [
        *("import numpy as np", "", "tests = {", *tests, "}"),
        f"names = np.asarray({PYTHON.of_role(origin, 'by')})",
        "flagged = np.zeros(len(names), bool)",
        "for name in set(names.tolist()):",
        f"    flagged |= (names == name) & np.asarray({test}(), bool)",
    ]
    return {"python": "\n".join(python), "sql": "\n  ".join(["CASE", *cases]) + "\nEND"}


def _labels(each: Each) -> dict[str, str]:
    python, sql = [], []
    for name, point in each.applied.items():
        origin = point.model.origin
        place = f"[:, {name}]" if isinstance(name, int) else f"[{name!r}]"
        own = PYTHON if origin.score else PYTHON._replace(column=lambda *_, place=place: f"scores{place}")
        named = SQL if origin.score else SQL._replace(column=lambda *_, name=name: SQL.column(str(name), ""))
        python.append(f"    {python_literal(name)}: {condition(point.policy, origin, own)},\n")
        sql.append(f"{condition(point.policy, origin, named)} AS {SQL.column(f'{name}_flagged', '')}")
    return {"python": f"flagged = {{\n{''.join(python)}}}", "sql": ",\n".join(sql)}


def again(rule: Band | Each, verb: str = "eval") -> str:
    """The command that makes the same choice or, where there is none, the Python call. Neither names a folder."""
    model, more = first_model(rule), dict[str, Any]()
    options: dict[str, Any] | None
    if isinstance(rule, Band):
        terms = {name: rule.choice.terms(name) for name in SIDES}
        options = {name: [str(term).replace(" ", "") for term in own] for name, own in terms.items()}
        options |= {"guarantee": rule.choice.guarantee}
        listed = (f"{name}=[{', '.join(map(python_literal, own))}]" for name, own in terms.items())
        call = f"band({', '.join(listed)}{f', guarantee={g}' if (g := rule.choice.guarantee) else ''})"
    else:
        fallback = rule.asked_fallback
        options = (own := replay.choice_options(rule.choice)) and own | {
            "each": rule.key == "group",
            "fallback": fallback,
        }
        call = replay.choice_call(rule.choice).replace("best(", "best_each(", 1)
        call = call if fallback is None else f"{call[:-1]}, fallback={python_literal(fallback)})"
        if rule.key == "label" and model.origin.score:
            more = {"label": list(rule.models), "score": [m.origin.score for m in rule.models.values()]}
            more |= {"drop_missing": any(model.origin.dropped_missing for model in rule.models.values())}
    opening = replay.opening_call(
        model, True, more, "evaluate_labels" if getattr(rule, "key", "") == "label" else "evaluate"
    )
    return replay.command_for(model, options and options | more, verb, True) or f"{opening}\nrule = ev.{call}"
