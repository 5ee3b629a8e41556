"""What each command shows on a terminal."""

from typing import Any

from cutline.cli.console import Screen
from cutline.engine.metrics import CELLS
from cutline.present import numbers, prose, tables
from cutline.present.numbers import count, figure, percent, plain, span, title
from cutline.present.summary import Summary
from cutline.present.tables import Grid
from cutline.results.check import Check

STATUS_STYLES = {"proved": "green", "holds": "green", "not met": "red", "broken": "red"}


def columns(facts: Summary) -> str:
    """Which columns were used, and which class is positive."""
    used = ", ".join(f'{role} "{name}"' for role, name in facts["columns"].items() if name is not None)
    return f'Columns: {used}. Positive class: "{facts["positive"]}".'


def _data(screen: Screen, facts: Summary) -> None:
    share = percent(facts["positives"] / facts["rows"])
    screen.say(f"{facts['source']}: {facts['rows']:,} rows, {facts['positives']:,} positive ({share})", "bold")
    screen.say(columns(facts))
    screen.say(prose.left_out(facts))
    screen.say(prose.base_rate(facts))
    screen.say(facts["volume"] and f"Alerts and money are for {count(facts['volume'])} cases a day.")


def evaluation(summary: Summary) -> None:
    screen = Screen()
    _data(screen, summary)
    screen.say("")
    screen.grid(tables.areas(summary))

    screen.heading(prose.rule(summary), "bold cyan")
    screen.say(prose.why(summary))
    screen.say(f"Any threshold in {summary['point']['equivalent']} gives the same counts.", "dim")
    screen.say(prose.money(summary))
    if summary["choice"]["cost"] and (near := summary["near_best"]):
        screen.say(f"The thresholds within 1% of the best cost run from {numbers.score_span(*near.values())}.")
    for verdict in summary["constraints"]:
        screen.say(prose.constraint_status(verdict, summary), STATUS_STYLES.get(verdict["status"], "yellow"))
    for grid in (tables.matrix(summary), tables.metrics(summary, everything="ks" in summary)):
        screen.say("")
        screen.grid(grid)
    if summary["choice"]["objective"] and not summary["test"] and not summary["validation"]:
        screen.say("  These figures come from the rows that chose the threshold. --validate corrects for that.", "dim")
    if stability := prose.stability(summary):
        screen.heading(stability, "")
    if test := summary["test"]:
        screen.heading(prose.on_test(summary) or "", "")
        screen.say(prose.left_out(test))
        for verdict in test["constraints"]:
            screen.say(prose.constraint_status(verdict, test), STATUS_STYLES.get(verdict["status"], "yellow"))
        screen.grid(tables.matrix(test))
    if summary["groups"]:
        screen.heading("Groups at this threshold, worst first")
        screen.grid(tables.groups(summary))
    if "usual" in summary:
        screen.heading("The usual thresholds")
        screen.grid(tables.side_by_side(summary["usual"]))
        screen.say('  No rule suits everyone. Say what yours is for: --best recall --where "precision>=0.9"', "dim")
    if "models" in summary:
        _models(screen, summary)
    if "ks" in summary:
        _details(screen, summary)


def _models(screen: Screen, summary: Summary) -> None:
    screen.heading("The same choice for each model")
    screen.grid(tables.models(summary))
    for model in summary["models"]:
        screen.say(model["infeasible"] and f'  "{model["score"]}": {model["infeasible"]}', "yellow")


def _details(screen: Screen, summary: Summary) -> None:
    screen.heading("The score as a whole")
    partial = summary["partial_auc"]
    rows = [("KS", plain(summary["ks"])), (f"Partial AUC, FPR to {partial['max_fpr']:.0%}", plain(partial["value"]))]
    fit = summary["calibration"]
    if fit:
        names = {"brier": "Brier score", "log_loss": "Log loss", "ece": "Calibration error (ECE)"}
        names |= {"slope": "Calibration slope", "intercept": "Calibration intercept"}
        rows += [(text, plain(fit[name])) for name, text in names.items()]
    screen.grid(Grid(("", "Value"), rows, summary["not_a_probability"]))
    screen.heading("Gain and lift")
    gains = [
        (percent(g["flag_rate"]), numbers.score(g["threshold"]), percent(g["gain"]), plain(g["lift"], 2))
        for g in summary["gains"]
    ]
    screen.grid(Grid(("Flagged", "Threshold", "Gain (recall)", "Lift"), gains))
    if not fit:
        return
    screen.heading("Reliability: does each score match its rate of positives?")
    bins = [
        (
            f"{b['start']:g} to {b['end']:g}",
            count(b["rows"]),
            percent(b["mean_score"]),
            percent(b["positive_rate"]),
            span("precision", b),
        )
        for b in fit["bins"]
    ]
    screen.grid(Grid(("Scores", "Rows", "Mean score", "Positive", "95% interval"), bins))
    screen.heading("Net benefit: read it at the risk that warrants action, and do not maximise it")
    shown = [row for row in summary["decision_curve"] if round(100 * row["threshold"]) in (1, 5, 10, 20, 30, 50, 70)]
    benefits = [(f"{row['threshold']:.0%}", plain(row["net_benefit"]), plain(row["flag_all"]), "0") for row in shown]
    screen.grid(Grid(("Risk threshold", "This model", "Flag all", "Flag none"), benefits))


def written(path: str, summary: Summary) -> None:
    screen = Screen()
    _data(screen, summary)
    screen.heading(prose.rule(summary), "bold cyan")
    screen.say(prose.outcome(summary))
    screen.heading(f"Wrote {path}", "")


def check(result: Check, file: str) -> None:
    screen = Screen()
    rule = result.rule
    screen.say(f"{file}: {result.status}", f"bold {STATUS_STYLES.get(result.status, 'yellow')}")
    screen.say(f'Flag as "{rule["positive"]}" when {rule["score"]} {rule["operator"]} {rule["threshold_text"]}')
    screen.say("")
    for verdict in result.constraints:
        screen.say(prose.check_status(verdict.to_dict()), STATUS_STYLES.get(verdict.status, "yellow"))
    screen.say("")
    rows = []
    for name, old in result.old.items():
        pair = old, result.new[name]
        if name in ("rows", "positives", *CELLS):
            rows.append([name.upper() if name in CELLS else name.title(), *map(count, pair)])
        elif any(value == value for value in pair):
            rows.append([title(name), *(figure(name, value) for value in pair)])
    screen.grid(Grid(("", "Recorded", "Now"), rows))
    screen.say("")
    for note in result.notes:
        screen.say(note)


def comparison(result: dict[str, Any]) -> None:
    screen = Screen()
    models = result["models"]
    names = [model["columns"]["score"] if result["paired"] else model["source"] for model in models]
    for model in models[: 1 if result["paired"] else 2]:
        _data(screen, model | {"columns": model["columns"] | ({"score": None} if result["paired"] else {})})
        screen.say("")
    rows = [
        [
            name + " (low is positive)" * m["lower_is_positive"],
            *(
                text
                for area in numbers.AREA_TITLES
                for text in (figure(area, m[area]), span(area, m["intervals"][area]))
            ),
        ]
        for name, m in zip(names, models, strict=True)
    ]
    screen.grid(Grid(("", "AUC", "95% interval", "Average precision", "95% interval"), rows))
    test = f"DeLong, {'paired' if result['paired'] else 'unpaired'}"
    screen.heading(f'AUC of "{names[0]}" minus "{names[1]}": {plain(result["auc_difference"], 4)}', "bold cyan")
    ends = " to ".join(plain(result["interval"][end], 4) for end in ("low", "high"))
    screen.say(f"95% interval {ends}, {_p_value(result['p_value'])} ({test}). {_reading(result, names)}")
    if matched := result.get("matched"):
        screen.heading(f'"{names[1]}" matched to "{names[0]}" on {numbers.in_a_sentence(matched["on"])}')
        screen.grid(tables.side_by_side(dict(zip(names, matched["points"], strict=True))))
        screen.heading("Cases that swap")
        swaps = [
            [kind.title(), *(count(matched["swaps"][f"{kind}_only_{which}"]) for which in ("first", "second"))]
            for kind in ("positives", "negatives")
        ]
        screen.grid(Grid(("Flagged only by", *names), swaps))
        screen.heading(f'"{names[0]}" minus "{names[1]}"')
        tests = [
            [
                title(name),
                percent(matched[name]["difference"]),
                span(name, matched[name]["interval"]),
                _p_value(matched[name]["p_value"]),
            ]
            for name in ("recall", "specificity", "accuracy")
        ]
        screen.grid(Grid(("", "Difference", "95% interval", "McNemar"), tests))


def _p_value(value: float) -> str:
    return "p < 0.0001" if value < 1e-4 else f"p = {plain(value, 4 if value < 0.1 else 2)}"


def _reading(result: dict[str, Any], names: list[str]) -> str:
    if result["p_value"] != result["p_value"]:
        return "The test needs at least two rows of each class."
    if result["p_value"] >= 0.05:
        return "Chance alone could explain the difference."
    return f'"{names[result["auc_difference"] < 0]}" ranks cases better.'
