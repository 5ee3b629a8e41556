"""The report on a band, or on a threshold for each group or label."""

from cutline.output import PathLike, atomic_file
from cutline.page.protocol import SignOff, Simulation
from cutline.page.query import source_of, write_query
from cutline.page.report import REPORT_POINTS, is_markdown, signed_data
from cutline.page.shell import document
from cutline.page.views.panels import diagnostics_view, groups_view, models_view
from cutline.page.views.point import Shown
from cutline.page.views.rules import respelled, rule_view
from cutline.page.views.scene import scene
from cutline.page.views.start import encode, start_view
from cutline.page.views.windows import parts_in_time
from cutline.policy.choice import Choice
from cutline.present.blocks import facts, picked
from cutline.present.layouts.markdown import as_markdown
from cutline.present.rules.told import summarise_rule, to_sign
from cutline.present.spelling import as_flags
from cutline.present.summary import data_name
from cutline.results.rules.band import Band
from cutline.results.rules.each import Each
from cutline.results.rules.recording import fingerprint_of, first_model

MOST_PARTS = 1000  # that are listed, or written as code; this bounds the file's size


def write_rule_report(rule: Band | Each, path: PathLike, validate: bool | None) -> None:
    as_text = is_markdown(path)
    with atomic_file(path, first_model(rule).origin.files) as file:
        text = as_markdown(to_sign(rule, summarise_rule(rule, validate))) if as_text else render_rule(rule, validate)
        file.write(text.encode(errors="replace"))


def render_rule(rule: Band | Each, validate: bool | None, simulation: Simulation | None = None) -> str:
    """Its stage has the band to drag, or else the worst of the groups or labels."""
    whole, summary = first_model(rule), summarise_rule(rule, validate, MOST_PARTS)
    sections = respelled(to_sign(rule, summary), as_flags)
    if isinstance(rule, Band):
        shown = Shown(rule.flag, Choice(), simulation, None, rule)
        panels = {
            "groups": groups_view(rule.flag, shown.text) if whole.store.group_names else None,
            "models": models_view(rule.flag, "flag_rate"),
            "diagnostics": diagnostics_view(whole),
        }
    else:
        point = rule.points[worst := rule.worst_first()[0]]
        shown, panels = Shown(point, point.choice, None, None, rule, worst), {}
    model, rows = shown.point.model, whole.rows + whole.origin.dropped_missing * (getattr(rule, "key", "") == "label")
    signed = signed_data("Simulated scores" if simulation else data_name(whole), rows, fingerprint_of(rule))
    told = [each for each in sections if each.name not in ("recipes", "replay", "groups", "time")]  # views have those
    view = rule_view(shown, "report")
    if isinstance(rule, Each) and len(rule.models) > MOST_PARTS:
        by = ", by=groups" * (rule.key == "group")
        loading = f'import cutline\n\nflagged = cutline.load("decision.json").flag(scores{by})'
        view["recipes"] = [view["recipes"][0], *facts({"Rule in Python, from the saved decision": loading})]
    views = panels | {
        "start": start_view(write_query(source_of(model, "report"), shown.goal)),
        "view": {"scene": scene(model, shown.goal.cost, simulation, REPORT_POINTS), "point": view},
        "validation": None,
        "windows": parts_in_time(summary["over_time"]) if whole.origin.period else None,
        "sign_off": SignOff(sections=[*told, signed], cases=None),
    }
    return document(f"{view['rule']} · cutline", as_markdown(picked(told, "decision classes")), encode(views))
