"""Spreadsheets: xlsx, xls, xlsb and ods."""

import fastexcel
import polars as pl

from cutline.errors import BLANK, InputError
from cutline.io.disk.storage import File
from cutline.io.memory import require_memory
from cutline.io.tables.queries import PolarsTable
from cutline.io.text.layout import ROWS_STUDIED, find_layout, is_numeral, refuse_total
from cutline.wording import listing, one_line, quote

GROWTH = 5  # from a sheet as it is stored to its cells


class Sheet(PolarsTable):
    def __init__(self, file: File, sheet: str | int | None, markers: tuple[str, ...]) -> None:
        self.file = file
        content = bytes(file.buffer(GROWTH))
        require_memory(file.name, GROWTH * max(File(file.name, content).members().values(), default=len(content)))
        try:
            book = fastexcel.read_excel(content)
            self.sheets = tuple(book.sheet_names)
            self.sheet = self._only_table(book) if sheet is None else self._named(sheet)
            grid = _exact_text(book, self.sheet)
        except fastexcel.FastExcelError as error:
            raise InputError(
                "damaged_file",
                f"{file.name} is a zip archive, or a truncated, damaged or locked workbook ({one_line(error)}). "
                "Unpack it, or save it again.",
            ) from error
        self.where = f"sheet {quote(self.sheet)} in {file.name}"
        layout = find_layout(grid.head(ROWS_STUDIED).rows(), markers)
        if layout is None:
            raise InputError("no_rows", f"The {self.where} is empty. Choose another `sheet`.")
        self.warnings = layout.warnings
        body = grid.with_row_index("number", 1)[layout.first_row :]
        body = body.filter(pl.any_horizontal(pl.exclude("number").str.strip_chars() != ""))
        self.row_numbers = body.drop_in_place("number")
        body.columns = layout.columns
        if body.height:
            refuse_total(body.row(-1), [list(row) for row in body.head(ROWS_STUDIED).rows()], self.where)
        super().__init__(body)

    def _named(self, sheet: str | int) -> str:
        wanted = str(sheet).strip().casefold()
        by_name = [name for name in self.sheets if name.strip().casefold() == wanted]
        by_number = [name for number, name in enumerate(self.sheets, 1) if str(number) == wanted]
        for name in by_number if isinstance(sheet, int) else by_name + by_number:
            return name
        raise InputError(
            "unknown_sheet",
            f"{self.file.name} has no sheet {quote(sheet)}. Give as `sheet` one of {listing(self.sheets)}, "
            "or its number, counting from 1.",
        )

    def _only_table(self, book: fastexcel.ExcelReader) -> str:
        if len(self.sheets) == 1:
            return self.sheets[0]
        tables = [name for name in self.sheets if _holds_table(book, name)] or list(self.sheets)
        if len(tables) > 1:
            message = f"{self.file.name} has several sheets: {listing(tables)}. Choose one with `sheet`."
            raise InputError("unclear_sheet", message, {"sheet": BLANK}, sheets=tables)
        return tables[0]

    def place(self, position: int) -> str:
        return f"row {self.row_numbers[position]} of {self.where}"


def _holds_table(book: fastexcel.ExcelReader, name: str) -> bool:
    rows = book.load_sheet(name, header_row=None, n_rows=ROWS_STUDIED, dtypes="string").to_polars().fill_null("").rows()
    return sum(sum(map(bool, row)) > 1 and any(map(is_numeral, row)) for row in rows) > 1


def _exact_text(book: fastexcel.ExcelReader, name: str) -> pl.DataFrame:
    """The library rounds a number to nine decimals when it makes text of it, so numbers come from a second reading."""
    texts = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
    numbers = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()

    def exact(text: pl.Series, number: pl.Series) -> pl.Expr:
        rounded = text.cast(pl.Float64, strict=False) != number
        return pl.when(rounded).then(number.cast(pl.String)).otherwise(text).fill_null("").alias(text.name)

    filled = [exact(text, numbers[text.name]) for text in texts if text.null_count() < len(text)]
    return pl.select(filled)
