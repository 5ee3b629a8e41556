"""Objects in S3 and its kin. Polars fetches them, with the credentials that it finds in the environment."""

import re

import polars as pl

from cutline.errors import InputError
from cutline.io.disk.folders import partition_of
from cutline.io.disk.paths import FileSet
from cutline.io.disk.scratch import Scratch, disk_errors
from cutline.io.disk.storage import File
from cutline.io.engines.addresses import without_password
from cutline.io.engines.frames import Lazy
from cutline.io.engines.streamed import BATCH_ROWS
from cutline.io.files import open_found
from cutline.io.formats.columnar import FAILURES
from cutline.io.table import Table
from cutline.io.tables.cells import any_time_zone
from cutline.wording import one_line

STORES = ("s3", "s3a", "gs", "gcs", "az", "azure", "abfs", "abfss", "adl")
TEXT = re.compile(r"\.(csv|tsv|txt|json|jsonl|ndjson)(\.gz|\.zst)?$", re.IGNORECASE)
ARROW = re.compile(r"\.(arrow|feather|ipc)$", re.IGNORECASE)
PATH = "\0path"


def open_objects(address: str, markers: tuple[str, ...]) -> Table:
    if without_password(address) != address:
        message = f"Give the keys for {without_password(address)} in the environment, and not in its address."
        raise InputError("bad_option", message)
    try:
        with any_time_zone():
            return _downloaded(address, markers) if TEXT.search(address) else _scanned(address)
    except (*FAILURES, ImportError) as error:
        raise InputError(
            "unreadable_file",
            f"Cannot read {address} ({one_line(error)}). Check the address and your credentials. A folder stands "
            "for Parquet files; for others give a pattern, such as folder/*.csv.",
        ) from error


def _scanned(address: str) -> Table:
    scanner = pl.scan_ipc if ARROW.search(address) else pl.scan_parquet
    is_folder = not re.search(r"\.[a-z]+$|[*/]$", address, re.IGNORECASE)
    query = scanner(address + "/" * is_folder, hive_partitioning=False, include_file_paths=PATH)
    first = query.select(PATH).head(1).collect()[PATH]
    added = [name for path in first for name in partition_of(path, address) if name not in query.collect_schema()]

    def from_folders(name: str) -> pl.Expr:
        def values(paths: pl.Series) -> pl.Series:
            of_path = {path: partition_of(path, address).get(name) for path in paths.unique()}
            return paths.replace_strict(of_path, return_dtype=pl.String)

        return pl.col(PATH).map_batches(values, pl.String, is_elementwise=True).alias(name)

    return Lazy(query.with_columns(map(from_folders, added)).drop(PATH), address)


def _downloaded(address: str, markers: tuple[str, ...]) -> Table:
    """Text goes to temporary files, so that it gets every check that a local file does."""
    scratch = Scratch()
    paths: dict[str, str] = {}
    for batch in pl.scan_lines(address, name="line", include_file_paths=PATH).collect_batches(chunk_size=BATCH_ROWS):
        for (name,), lines in batch.group_by(PATH, maintain_order=True):
            with disk_errors(), open(paths.setdefault(name, scratch.new_path()), "ab") as target:
                lines.select("line").write_csv(target, include_header=False, quote_style="never")
    if not paths:
        raise InputError("no_file", f"There are no rows at {address}. Check the address.")
    files = [File(path, None, partition_of(name, address)) for name, path in paths.items()]
    for file, name in zip(files, paths, strict=True):
        file.name, file.scratch = name, scratch
    table = open_found(FileSet(address, files, [], set()), None, markers)
    table.files = ()
    return table
