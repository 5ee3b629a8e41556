"""The sections that tell a review band."""

import math

from cutline.present.blocks import Grid, Section, Status, Statuses, Text, section
from cutline.present.numbers import count, figure, percent, span
from cutline.present.scale import scale_of
from cutline.present.sections import tables
from cutline.present.sections.decision import about_model
from cutline.present.sentences import aims, chosen, limits, outlook, reading, sampling
from cutline.present.sentences.methods import interval_methods
from cutline.present.summary import Summary
from cutline.results.rules.band import Band
from cutline.version import __version__

ROUTES = ("flag", "review", "clear")
SHARE_TITLES = {
    "of_cases": "Share of all cases",
    "of_positives": "Share of the positives",
    "of_negatives": "Share of the negatives",
    "positive": "Share that are positive",
}
SHARE_METRICS = ("flag_rate", "recall", "fpr", "precision", "npv")


def summarise_band(band: Band, validate: bool | None = None) -> Summary:
    """`validate` repeats each side's search on resamples: by default, if that is quick."""
    expected, reason = {}, None
    for name, side in band.sides.items():
        found = side.as_found
        if (
            found.choice.searched
            and not band.is_one_cut
            and (found.is_quick_to_validate if validate is None else validate)
        ):
            expected[name] = {c.metric.name: found.validate().expected[c.metric.name] for c in found.choice.where}
        elif validate is None:
            reason = reason or found.obstacle_to_validation
    told: Summary = band.model.to_dict() | {"band": band.to_dict() | {"expected": expected}, "not_validated": reason}
    told["words"] = {name: word for side in band.sides.values() for name, word in side.choice.words.items()}
    told["band"]["methods"] = {name: band.flag.interval(name).method for name in SHARE_METRICS}
    return told | {"warnings": band.model.warnings + band.warnings}


def about_band(summary: Summary) -> list[Section]:
    band = summary["band"]
    verdicts = [(name, verdict) for name, own in band["constraints"].items() for verdict in own]
    proved = summary | {"choice": {"guarantee": band["guarantee"]}}
    statuses = [Status(v["status"], limits.constraint_status(v, proved, f"to {name}")) for name, v in verdicts]
    assumed = sampling.assumptions(summary | {"constraints": [verdict for _, verdict in verdicts]})
    return [
        *about_model(summary),
        section("decision", rule(summary), _why(summary), _outcome(summary)),
        section("classes", None, reading.classes(summary)),
        section("constraints", None, Statuses(statuses)),
        section("matrix", None, _table(summary)),
        section("outlook", None, _expected(summary)),
        *(_groups(summary, name) for name in band.get("groups", ())),
        section("assumptions", None, reading.base_rate(summary), *assumed),
        section("methods", "Methods", _methods(summary)),
    ]


def rule(summary: Summary, typeset: bool = False) -> str:
    flag, clear = (summary["band"][name] for name in ("flag", "clear"))
    flagging = chosen.rule(summary | {"point": flag, "group": None}, typeset)
    if flag["threshold"] == clear["threshold"]:
        return f"{flagging}, and clear the rest{chosen.scope(summary)}"
    clearing = f"clear when it is {'>' if summary['lower_is_positive'] else '<'} {clear['threshold_text']}"
    clearing = "clear nothing" if clear["flag_rate"] == 1 else clearing
    return f"{flagging}, {clearing}, and review the rest{chosen.scope(summary)}"


def _groups(summary: Summary, side: str) -> Section:
    at_the_cut = summary | {"groups": summary["band"]["groups"][side], "point": summary["band"][side]}
    note = Text("Here the reviewed cases count as flagged." * (side == "clear"), "quiet")
    return section("groups", f"Groups at the threshold to {side}, worst first", tables.groups(at_the_cut), note)


def _why(summary: Summary) -> str:
    band = summary["band"]
    if not band["searched"]:
        return "These thresholds were set by hand, not found by a search."
    sides = [
        f"{' and '.join(aims.limit(verdict['constraint'], summary) for verdict in band['constraints'][name])} to {name}"
        for name in band["searched"]
    ]
    proof = f", proved together with {100 * band['guarantee']:g}% confidence" if band["guarantee"] else ""
    if band["flag"]["threshold"] == band["clear"]["threshold"]:
        return f"No case needs review: one threshold gives {', and '.join(sides)}{proof}."
    if given := [name for name in ("flag", "clear") if name not in band["searched"]]:
        return f"The threshold to {given[0]} was set by hand. With {sides[0]}, the other leaves the fewest to review."
    return f"Of all bands that give {', and '.join(sides)}{proof}, this one sends the fewest cases to review."


def _outcome(summary: Summary) -> str:
    shares = summary["band"]["shares"]["of_cases"]
    flag, review, clear = (percent(shares[route]["value"]) for route in ROUTES)
    volume = summary["volume"]
    daily = f": about {count(summary['band']['reviews_per_day'])} reviews a day" if volume else ""
    return f"It flags {flag} of the cases, clears {clear} and sends {review} to review{daily}."


def _table(summary: Summary) -> Grid:
    band = summary["band"]
    cells = sum(sum(route.values()) for route in band["table"].values())
    factor = summary["volume"] / cells if summary["volume"] else 1
    rows = [
        [kind[:-1].title(), *(count(band["table"][route][kind] * factor) for route in ROUTES)]
        for kind in ("positives", "negatives")
    ]
    figures = [(title, "flag_rate", band["shares"][name]) for name, title in SHARE_TITLES.items()]
    if volume := summary["volume"]:
        daily = {route: {k: v * volume for k, v in own.items()} for route, own in band["shares"]["of_cases"].items()}
        figures.append(("Cases a day", "alerts_per_day", daily))
    for title, form, routes in figures:
        rows.append([title, *(figure(form, routes[route]["value"]) for route in ROUTES)])
        rows.append(["  95% interval", *(span(form, routes[route]) for route in ROUTES)])
    if note := scale_of(summary):
        own = (f"{r} {band['sample'][r]['positives']:,} and {band['sample'][r]['negatives']:,}" for r in ROUTES)
        note += f" As positive and negative rows: {'; '.join(own)}."
    return Grid(("", "Flag", "Review", "Clear"), rows, note)


def _expected(summary: Summary) -> str | None:
    band = summary["band"]
    figures = [
        f"{aims.called(name, summary)} of about {figure(name, value)} to {side} ({figure(name, band[side][name])} here)"
        for side, own in band["expected"].items()
        for name, value in own.items()
        if math.isfinite(value)
    ]
    caveat = "Thresholds tend to look better on the rows that they were chosen on."
    if not figures:
        return (
            f"{caveat} That was not corrected for here.{outlook.not_validated(summary)}" if band["searched"] else None
        )
    return f"{caveat} On new data, expect {' and '.join(figures)}."


def _methods(summary: Summary) -> str:
    band = summary["band"]
    chosen_cuts = (
        "The thresholds were" if len(band["searched"]) > 1 else f"The threshold to {''.join(band['searched'])} was"
    )
    parts = [
        f"We analysed {summary['rows']:,} observations ({summary['positives']:,} positive) with cutline {__version__}.",
        reading.left_out(summary),
        *sampling.methods(summary),
        band["searched"]
        and f"{chosen_cuts} chosen from all observed scores to leave the fewest cases between the two.",
        band["guarantee"]
        and "Both sides' constraints were tested one-sidedly, with the error rate split equally among them.",
        *interval_methods(band["methods"], summary, bool(band["searched"])),
        "The intervals for the reviewed cases take both thresholds as fixed.",
    ]
    return " ".join(filter(None, parts))
