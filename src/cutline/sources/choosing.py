"""Find columns by name."""

from cutline.sources.table import Table


def find_column(table: Table, name: object, option: str | None) -> str:
    return table.columns[table.columns.index(str(name))]
