"""Find a column by its name, give or take case and padding."""

import re
import unicodedata

from cutline.errors import BLANK, InputError
from cutline.io.elements import ELEMENT
from cutline.io.table import Table
from cutline.wording import listing, quote

POSITION_SUFFIX = re.compile(r"\s*\(column \d+\)$")


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", name)).strip().casefold()


def matching_columns(table: Table, name: object) -> list[str]:
    if not (matches := known_columns(table, str(name))):
        table.look_further()
    return matches or known_columns(table, str(name))


def known_columns(table: Table, text: str) -> list[str]:
    if text in table.columns:
        return [text]
    if (element := ELEMENT.fullmatch(text)) and (holders := known_columns(table, element[1])):
        return [f"{holder}[{int(element[2])}]" for holder in holders]
    return [column for column in table.columns if _plain(POSITION_SUFFIX.sub("", column)) == _plain(text)]


def find_column(table: Table, name: object, option: str | None) -> str:
    """The table's own spelling of `name`. A near miss may be another model or class, so none is offered."""
    matches = matching_columns(table, name)
    if len(matches) == 1:
        return matches[0]
    data = table.source or "The data"
    if matches:
        problem = f"{data} has {len(matches)} columns called {quote(name)}. Name one of {listing(matches)}."
    else:
        from difflib import get_close_matches

        matches = get_close_matches(str(name), table.columns)
        guess = f" Did you mean {' or '.join(map(quote, matches))}?" if matches else ""
        if any(_plain(cells[0]) == _plain(str(name)) for cells in table.sample().values() if cells):
            guess = (
                " That name is in the first row, which was taken for data. If it is a header, put a word in each name."
            )
        problem = f"{data} has no column {quote(name)}. Its columns are {listing(table.columns, 30)}.{guess}"
    raise InputError("unknown_column", problem, {option: BLANK} if option and matches else None, column=name)
