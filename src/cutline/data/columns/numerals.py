"""Numbers that arrive as text: 0,85 and 85% and $1,234.50. Each is rewritten plainly, then parsed exactly."""

import polars as pl

from cutline.data.columns.context import Context
from cutline.data.labels import MISSING_WORDS
from cutline.errors import InputError
from cutline.wording import counted, quote, subject

CURRENCY = "[$€£¥]"
ORNAMENTS = rf"^{CURRENCY}\s*|\s*{CURRENCY}$"
SPACED_THOUSANDS = r"^[+-]?[1-9][0-9]{0,2}([\s'’][0-9]{3})+([.,][0-9]*)?$"
OTHER_MARK = {",": ".", ".": ","}


def parse_numerals(cells: pl.Series, context: Context) -> pl.Series:
    """Integers if every cell is one, else floats. A cell that is neither a number nor a marker is an error."""
    if context.markers:
        cells = _where(
            cells.str.strip_chars().str.to_lowercase().is_in([m.lower() for m in context.markers]), None, cells
        )
    numbers = _cast(cells)
    if numbers.null_count() == cells.null_count() and not context.comma_locale:
        return numbers
    if cells.head(100).str.contains(r"^-?0,[0-9]+$").any() and not cells.str.contains(".", literal=True).any():
        # The usual European column, which need not go through every pattern below.
        pointed = _cast(cells.str.replace(",", ".", literal=True))
        if pointed.null_count() == cells.null_count():
            return pointed
    texts = cells.str.strip_chars()
    texts = _where(texts.str.to_lowercase().is_in(list(MISSING_WORDS)), None, texts)
    if texts.str.contains(r"[^0-9.,eE+-]").any():
        signs = texts.str.extract(CURRENCY, 0)
        if len(currencies := signs.drop_nulls().unique(maintain_order=True)) > 1:
            one, other = (signs.eq_missing(sign) for sign in currencies[:2])
            raise _mixture(cells, one, other, context, "Convert them to one currency.")
        texts = _without_ornaments(texts)
    percent = texts.str.ends_with("%").fill_null(False)
    texts = _with_decimal_point(texts.str.strip_suffix("%").str.strip_chars_end(), cells, context)
    # Moving the exponent is exact, and dividing by 100 is not.
    numbers = _cast(_where(percent, texts + "e-2", texts) if percent.any() else texts)
    unread = numbers.is_null() & texts.is_not_null()
    if unread.any():
        others = f" ({counted(int(unread.sum()), 'such cell')} in all)" if unread.sum() > 1 else ""
        raise InputError(
            "not_a_number",
            f"{subject(context.role, context.name)} has {_first(cells, unread, context)}, which is not a number"
            f"{others}. Correct it or, if it marks a missing value, name it with `missing`.",
        )
    if percent.any() and (bare := ~percent & (numbers.abs() > 1)).any():
        raise _mixture(cells, percent, bare, context, "Write all of them with a % sign, or none.")
    return numbers


def _cast(texts: pl.Series) -> pl.Series:
    floats = texts.cast(pl.Float64, strict=False)
    if (floats.head(100) == floats.head(100).floor()).all():
        for whole in (pl.Int64, pl.UInt64):
            if (integers := texts.cast(whole, strict=False)).null_count() == floats.null_count():
                return integers
    return floats


def _where(mask: pl.Series, chosen: pl.Series | None, rest: pl.Series) -> pl.Series:
    return pl.select(pl.when(mask).then(chosen).otherwise(rest)).to_series()


def _without_ornaments(texts: pl.Series) -> pl.Series:
    texts = texts.str.replace_all("−", "-", literal=True).str.replace(f"^-{CURRENCY}", "-").str.replace(ORNAMENTS, "")
    texts = _where(texts.str.contains(SPACED_THOUSANDS), texts.str.replace_all(r"[\s'’]", ""), texts)
    return texts.str.replace(r"(?i)^true$", "1").str.replace(r"(?i)^false$", "0")


def _with_decimal_point(texts: pl.Series, cells: pl.Series, context: Context) -> pl.Series:
    """Decide, for the whole column, which of comma and point is the decimal mark."""
    if not texts.str.contains("[,.]" if context.comma_locale else ",").any():
        return texts
    # 1,234 reads either way; 0,234 and 1,23 and 1.234,5 and 1.234.567 each prove that the comma is decimal.
    either = {mark: texts.str.contains(rf"^[+-]?[1-9][0-9]{{0,2}}[{mark}][0-9]{{3}}$") for mark in ",."}
    fits = {mark: texts.str.contains(_written_with(mark)) for mark in ",."}
    proves = {mark: fits[mark] & ~fits[OTHER_MARK[mark]] for mark in ",."}
    proven = [mark for mark in ",." if proves[mark].any()]
    remedy = "Write the column with one decimal mark and no thousands separators."
    if len(proven) == 2:
        raise _mixture(cells, proves["."], proves[","], context, remedy)
    if proven:
        mark = proven[0]
        grouping = either[OTHER_MARK[mark]]
        if grouping.any() and not (proves[mark] & texts.str.contains(OTHER_MARK[mark], literal=True)).any():
            raise _mixture(cells, proves[mark], grouping, context, remedy)
    elif not either["."].any() and (context.comma_locale or not either[","].any()):
        mark = ","
    elif either["."].all():
        mark = "."
    else:
        raise InputError(
            "unclear_number",
            f"{subject(context.role, context.name)} has {_first(cells, either[','] | either['.'], context)}, "
            "which could be in the thousands or have three decimals. "
            "Write the column with no thousands separators, or with a fourth decimal if those are decimals.",
        )
    plain = texts.str.replace_all(OTHER_MARK[mark], "", literal=True).str.replace(",", ".", literal=True)
    return _where(fits[mark], plain, texts)


def _written_with(mark: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}([{OTHER_MARK[mark]}][0-9]{{3}})+"
    return rf"^[+-]?([0-9]*|{grouped})([{mark}][0-9]*)?([eE][+-]?[0-9]+)?$"


def _first(cells: pl.Series, rows: pl.Series, context: Context) -> str:
    position = rows.arg_true()[0]
    return f"{quote(cells[position])} at {context.place(position)}"


def _mixture(cells: pl.Series, one: pl.Series, other: pl.Series, context: Context, remedy: str) -> InputError:
    return InputError(
        "unclear_number",
        f"{subject(context.role, context.name)} mixes two ways of writing numbers: "
        f"{_first(cells, one, context)} and {_first(cells, other, context)}. {remedy}",
    )
