"""The one list of sections that tells a decision."""

from collections.abc import Iterator

from cutline.present.blocks import Facts, Grid, Section, Statuses, Text, facts, section
from cutline.present.numbers import count, percent, plain, score, span
from cutline.present.sections import tables
from cutline.present.sentences import chosen, limits, methods, outlook, reading, sampling
from cutline.present.summary import Summary
from cutline.present.windows import about_windows
from cutline.version import __version__
from cutline.wording import quote

FIT_TITLES = {
    "brier": "Brier score",
    "log_loss": "Log loss",
    "ece": "Calibration error (ECE)",
    "slope": "Calibration slope (1 is ideal)",
    "intercept": "Calibration intercept (0 is ideal)",
}
NO_RULE_SUITS_ALL = 'No rule suits everyone. Say what yours is for, as in `best` recall `where` "precision>=0.9".'


def about_data(summary: Summary) -> Section:
    rows, positives = summary["rows"], summary["positives"]
    kind = "labelled rows" if summary["unlabelled"] else "rows"
    size = f"{rows:,} {kind}, {positives:,} positive ({percent(positives / rows)})"
    volume = summary["volume"] and f"Alerts and money are for {count(summary['volume'])} cases a day."
    title = f"{summary['source']}: {size}" if summary["source"] else size
    facts = (
        reading.columns(summary),
        reading.left_out(summary),
        sampling.counts(summary),
        sampling.labels(summary),
        sampling.units(summary),
    )
    return section("data", title, *facts, reading.base_rate(summary), volume)


def about_model(summary: Summary) -> list[Section]:
    warnings = (Text(warning, "warning") for warning in limits.warnings(summary))
    return [about_data(summary), section("areas", None, tables.areas(summary)), section("warnings", None, *warnings)]


def about_decision(summary: Summary) -> list[Section]:
    reasons = chosen.why(summary), chosen.outcome(summary), chosen.money(summary), chosen.near_best(summary)
    luck = outlook.expected(summary), outlook.reachable(summary), outlook.stability(summary)
    sections = [
        *about_model(summary),
        section("decision", chosen.rule(summary), *reasons),
        section("classes", None, reading.classes(summary)),
        section("constraints", None, Statuses(limits.statuses(summary))),
        section("matrix", None, tables.matrix(summary), Text(chosen.equivalent(summary), "quiet")),
        section("metrics", None, tables.metrics(summary, everything="ks" in summary)),
        section("outlook", None, *luck, outlook.on_test(summary), outlook.worst_group(summary)),
        section("assumptions", None, reading.base_rate(summary), *sampling.assumptions(summary)),
        section("methods", "Methods", methods.methods(summary)),
    ]
    if test := summary["test"]:
        sections.append(section("test", "On the test rows", reading.left_out(test), tables.matrix(test)))
    if summary["groups"]:
        sections.append(section("groups", "Groups at this threshold, worst first", tables.groups(summary)))
    if summary["windows"]:
        sections.append(about_windows(summary))
    if "usual" in summary:
        usual = tables.side_by_side(summary["usual"], summary), Text(NO_RULE_SUITS_ALL, "hint")
        sections.append(section("usual", "The usual thresholds", *usual))
    if "models" in summary:
        failed = (Text(f"{quote(m['score'])}: {m['infeasible']}", "hint") for m in summary["models"] if m["infeasible"])
        sections.append(section("models", "The same choice for each model", tables.models(summary), *failed))
    if "fingerprint" in summary:
        sections.append(section("provenance", "Data", provenance(summary)))
    return [*sections, *(_details(summary) if "ks" in summary else ())]


def provenance(summary: Summary) -> Facts:
    test, positives = summary["test"], summary["positives"]
    classes = "" if positives is None else f" ({positives:,} positive, {summary['negatives']:,} negative)"
    texts = {
        "Source": summary["source"] or "Your data",
        "Rows": f"{summary['rows']:,}{classes}",
        "Left out": reading.rows_left_out(summary) or "None",
        "Columns": ", ".join(f"{role}: {name}" for role, name in summary["columns"].items() if name),
        "Group": None if summary["group"] is None else str(summary["group"]),
        "Score type": summary["score_type"],
        "Fingerprint": summary["fingerprint"],
        "Test data": test
        and f"{test['source'] or 'Your data'}, {test['rows']:,} rows, fingerprint {test['fingerprint']}",
        "cutline": __version__,
    }
    return Facts(facts(texts))


def whole_score(summary: Summary) -> dict[str, str | None]:
    partial, fit = summary["partial_auc"], summary["calibration"]
    figures: dict[str, str | None] = {title: plain(fit[name]) for name, title in FIT_TITLES.items() if fit}
    return figures | {
        "KS statistic": plain(summary["ks"]),
        f"Partial AUC (FPR up to {partial['max_fpr']:.0%})": plain(partial["value"]),
    }


def _details(summary: Summary) -> Iterator[Section]:
    reason = Text(summary["not_a_probability"] or "", "quiet")
    yield section("details", "The score as a whole", Facts(facts(whole_score(summary))), reason)
    gains = [
        (percent(g["flag_rate"]), score(g["threshold"]), percent(g["gain"]), plain(g["lift"], 2))
        for g in summary["gains"]
    ]
    yield section("details", "Gain and lift", Grid(("Flagged", "Threshold", "Gain (recall)", "Lift"), gains))
    if not summary["calibration"]:
        return
    bins = [
        (f"{b['start']:g} to {b['end']:g}", count(b["rows"]), *map(percent, rates), span("precision", b))
        for b in summary["calibration"]["bins"]
        for rates in [(b["mean_score"], b["positive_rate"])]
    ]
    reliability = Grid(("Scores", "Rows", "Mean score", "Positive", "95% interval"), bins)
    yield section("details", "Reliability: does each score match its rate of positives?", reliability)
    shown = [row for row in summary["decision_curve"] if round(100 * row["threshold"]) in (1, 5, 10, 20, 30, 50, 70)]
    benefits = [(f"{row['threshold']:.0%}", plain(row["net_benefit"]), plain(row["flag_all"]), "0") for row in shown]
    curve = Grid(("Risk threshold", "This model", "Flag all", "Flag none"), benefits)
    yield section("details", "Net benefit: read it at the risk that warrants action, and do not maximise it", curve)
