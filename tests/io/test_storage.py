import bz2
import gzip
import lzma
import tracemalloc
import zipfile

import polars as pl
import pytest

import cutline
from cutline.data.schema import Request
from cutline.errors import InputError
from cutline.io import memory
from cutline.io.disk import storage
from cutline.io.formats import records
from cutline.io.reading import read

TEXT = b"label,score\n1,0.9\n0,0.2\n"
PACKERS = {
    "gzip": lambda text: gzip.compress(text, 1),
    "bzip2": lambda text: bz2.compress(text, 1),
    "xz": lambda text: lzma.compress(text, preset=0),
}


@pytest.mark.parametrize("level", range(1, 10))
def test_bzip2_at_every_level(level):
    assert read(Request("label", "score", data=bz2.compress(TEXT, level))).scores.tolist() == [0.9, 0.2]


@pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)
def test_every_member_is_read_and_damage_is_named(pack):
    assert read(Request("label", "score", data=pack(TEXT) + pack(b"1,0.7\n"))).scores.tolist() == [0.9, 0.2, 0.7]
    with pytest.raises(InputError, match="damaged compressed"):
        read(Request("label", "score", data=pack(TEXT)[:14] + b"\xff" * 30))


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(memory, "ALWAYS_THERE", 0)
    monkeypatch.setattr(memory, "free_memory", lambda: 20_000_000)
    monkeypatch.setattr(storage, "STEP_BYTES", 1 << 18)
    monkeypatch.setattr(records, "LONGEST_LINE", 1 << 18)


BOMBS = {
    "json": (b"[", b'{"label":1,"score":0.5},'),
    "json lines": (b"", b'{"label":1,"score":0.5}\n'),
    "one long line": (b'{"label":1,"score":0.5}\n{"a":"', b"x" * 24),
    "csv": (TEXT, b"1,0.5\n" * 4),
    "parquet": (b"PAR1", bytes(24)),
    "workbook": (b"PK\x03\x04", bytes(24)),
}


@pytest.mark.parametrize(("form", "packer"), [*((form, "gzip") for form in BOMBS), ("json", "bzip2"), ("json", "xz")])
def test_a_tightly_packed_file_is_refused_before_it_is_unpacked(little_memory, form, packer):
    start, repeated = BOMBS[form]
    bomb = PACKERS[packer](start + repeated * 40_000) + PACKERS[packer](repeated * 40_000) * 100
    tracemalloc.start()
    try:
        with pytest.raises(InputError) as caught:
            read(Request("label", "score", data=bomb))
        assert (caught.value.code, tracemalloc.get_traced_memory()[1] < 8_000_000) == ("too_large", True)
    finally:
        tracemalloc.stop()


def test_a_workbook_is_judged_by_its_unpacked_size(tmp_path, little_memory):
    pl.read_csv(TEXT).write_excel(path := tmp_path / "a.xlsx")
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/worksheets/sheet2.xml", b" " * 5_000_000)
    with pytest.raises(InputError, match="can be read in parts"):
        read(Request("label", "score", data=path))


def test_what_is_read_whole_must_fit_in_the_memory_limit():
    document = gzip.compress(b"[") + gzip.compress(b'{"label":1,"score":0.5},' * 40_000) * 100
    with pytest.raises(InputError, match=r"`memory_limit` is 1\.0 GB"):
        cutline.evaluate(data=document, memory_limit="1GB")
