import pytest

from cutline.engine import blocks, search, sorting


@pytest.fixture(params=["one block", "many blocks"])
def any_blocks(request, monkeypatch):
    """Run a test as usual, and again with sizes so small that a few rows take the paths of many millions."""
    if request.param == "many blocks":
        monkeypatch.setattr(blocks, "BLOCK_ROWS", 6)
        monkeypatch.setattr(sorting, "CHUNK_ROWS", 8)
        monkeypatch.setattr(sorting, "FEW_ROWS", 4)
        monkeypatch.setattr(search, "SPARSE_STEP", 2)
        monkeypatch.setattr(search, "WORTH_NARROWING", 3)
