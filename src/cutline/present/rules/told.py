"""One way in to the summary and the sections of either kind of rule."""

from cutline.present.blocks import Code, Section, picked, section
from cutline.present.code.rules import again, several_recipes
from cutline.present.rules.band import about_band, summarise_band
from cutline.present.rules.each import about_each, summarise_each
from cutline.present.sections.decision import provenance
from cutline.present.summary import Summary, broken_window, data_name
from cutline.present.windows import about_parts
from cutline.results.recording import shareable
from cutline.results.rules.band import Band
from cutline.results.rules.each import Each
from cutline.results.rules.recording import fingerprint_of, first_model

IN_BRIEF = "data areas decision constraints parts unjudged matrix outlook groups time"
TO_SIGN = (
    "decision classes constraints warnings parts unjudged matrix outlook groups time assumptions provenance methods"
)


def summarise_rule(rule: Band | Each, validate: bool | None = None, most: int | None = None) -> Summary:
    told = summarise_band(rule, validate) if isinstance(rule, Band) else summarise_each(rule, validate, most)
    if isinstance(rule, Band) and rule.model.store.group_names:
        told["band"]["groups"] = {name: side.by_group().to_dict(most) for name, side in rule.sides.items()}
    from cutline.results.time.judging import rule_over_time

    told["over_time"] = [timeline.to_dict() for timeline in rule_over_time(rule)]
    return told | {"warnings": told["warnings"] + (broken_window(told["over_time"][0]) if told["over_time"] else [])}


def about_rule(summary: Summary, names: str = IN_BRIEF) -> list[Section]:
    signed = [section("provenance", "Data", provenance(summary))] if "fingerprint" in summary else []
    told = (about_band if "band" in summary else about_each)(summary)
    return picked([*told, *about_parts(summary["over_time"]), *signed], names)


def to_sign(rule: Band | Each, summary: Summary) -> list[Section]:
    """What a report holds. It names no folder."""
    model = first_model(rule)
    summary = summary | {"source": data_name(model), "fingerprint": fingerprint_of(rule), "test": None}
    summary["warnings"] = [shareable(warning, model.origin) for warning in summary["warnings"]]
    if "each" in summary and summary["each"]["key"] == "label":
        summary |= {"positives": None, "columns": summary["columns"] | {"label": None, "score": None}}
    sql = section("recipes", "As SQL", Code(several_recipes(rule)["sql"]))
    return [*about_rule(summary, TO_SIGN), sql, section("replay", "Reproduce", Code(again(rule)))]
