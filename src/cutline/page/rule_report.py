"""The report on a band, or on a threshold for each group or label."""

from cutline.output import PathLike, atomic_file
from cutline.page.report import is_markdown
from cutline.present.layouts.html import as_html
from cutline.present.layouts.markdown import as_markdown
from cutline.present.rules.told import to_sign
from cutline.results.rules.band import Band
from cutline.results.rules.each import Each
from cutline.results.rules.recording import first_model


def write_rule_report(rule: Band | Each, path: PathLike, validate: bool | None) -> None:
    lay_out = as_markdown if is_markdown(path) else as_html
    with atomic_file(path, first_model(rule).origin.files) as file:
        file.write(lay_out(to_sign(rule, validate)).encode(errors="replace"))
