"""The command's way to a band, or to a threshold for each group or label."""

from cutline.arguments import read_option
from cutline.cli.options import Flags, as_keywords, open_file, read_choice
from cutline.data.schema import Request
from cutline.errors import InputError, Notice
from cutline.output import check_target
from cutline.plain import to_json
from cutline.present.blocks import section
from cutline.present.layouts.terminal import remark, show
from cutline.present.rules.told import about_rule, summarise_rule
from cutline.results.rules.band import Band, BandChoice
from cutline.results.rules.each import Each, for_each_group
from cutline.results.rules.labels import for_each_label, open_labels
from cutline.results.rules.recording import first_model, record_rule

LISTED = 20


def open_rule(file: str, data: Flags, choosing: Flags, asked: Flags) -> Band | Each:
    has_labels = len(data.get("label", ())) > 1
    if len(data.get("score", ())) > 1 and not has_labels:
        raise InputError(
            "conflicting_options", "Such a rule is for one model. Give one `score`, or one for each `label`."
        )
    if asked.keys() & {"flag", "clear"}:
        if has_labels or "each" in asked:
            one = "`label` and `score`" if has_labels else "`group` in place of `each`"
            raise InputError("conflicting_options", f"Bands are chosen one at a time. Give one {one}, and repeat that.")
        if others := [*asked.keys() - {"flag", "clear"}, *choosing.keys() - {"guarantee"}]:
            raise InputError("conflicting_options", f"A band is set by `flag` and `clear`. Leave out `{min(others)}`.")
        band = BandChoice.of(asked.get("flag"), asked.get("clear"), read_option("guarantee", choosing.get("guarantee")))
        return Band(open_file(file, data), band)
    if not ("each" in asked or has_labels):
        raise InputError("option_needed", "`fallback` is for a threshold for each group. Give `each` too.")
    choice = read_choice(choosing)
    if not has_labels:
        return for_each_group(open_file(file, data), choice, asked.get("fallback"))
    shared = as_keywords({name: value for name, value in data.items() if name not in ("label", "score")})
    models = open_labels(data["label"], data.get("score", ()), Request(data=file, **shared))
    return for_each_label(models, choice, asked.get("fallback"))


def decide(file: str, data: Flags, choosing: Flags, asked: Flags, evidence: Flags) -> Band | Each:
    if unfit := evidence.keys() - {"save", "validate"}:
        remedy = "Save the decision, and give other rows to cutline check." if min(unfit) == "test" else "Leave it out."
        raise InputError("conflicting_options", f"`{min(unfit)}` is for one threshold. {remedy}")
    if "save" in evidence:
        check_target(evidence["save"], [file])
    return open_rule(file, data, choosing, asked)


def tell(rule: Band | Each, evidence: Flags, as_json: bool = False, wrote: str | None = None) -> list[Notice]:
    """Save and print. The warnings are returned."""
    told = summarise_rule(rule, False if wrote else evidence.get("validate"), None if as_json else LISTED)
    if "save" in evidence:
        record_rule(rule).save(evidence["save"], first_model(rule).origin.files)
        remark("Saved", evidence["save"])
    if wrote:
        show([*about_rule(told, "data decision constraints"), section("file", None, f"Wrote {wrote}")])
    else:
        print(to_json(told)) if as_json else show(about_rule(told))
    return told["warnings"]
