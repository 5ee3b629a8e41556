"""Runs in Pyodide, in the build. It packs Python's files, as bytecode for those that the simulator imports."""

import importlib.util
import io
import marshal
import re
import sys
import zipfile
from pathlib import Path

UNUSED = re.compile(r"(^|/)(tests|__pycache__|f2py|include|bin|[^/]+-info)/|\.(pyi|pxd|pyx|a|pc|ini)$")
# Large parts that are left out, but for any module of theirs that the simulator has imported. Zips need cp437.
SPARE = re.compile(
    r"encodings/(cp(?!437)|iso|koi|mac)|(_pyrepl|http|multiprocessing|unittest|xml|xmlrpc)/|(doctest|pdb|pydoc)\.py"
    r"|numpy/(fft|testing)/|cutline/(cli|io/text|stores/dask)/"
)
UNCHECKED = importlib.util.MAGIC_NUMBER + b"\1\0\0\0" + bytes(8)  # bytecode that has no source to be checked against


def pack(root: str, under: str = "", optimize: int = 2) -> bytes:
    """A zip of a folder or of another zip. It is not compressed and has no dates, so equal files give equal bytes."""
    imported = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in sorted(_files(root, under).items()):
            if name.endswith(".py") and f"{root}/{name}" in imported:
                name, content = f"{name}c", UNCHECKED + marshal.dumps(compile(content, name, "exec", optimize=optimize))
            elif SPARE.match(name):
                continue
            archive.writestr(zipfile.ZipInfo(name), content)
    return packed.getvalue()


def _files(root: str, under: str) -> dict[str, bytes]:
    if root.endswith(".zip"):
        with zipfile.ZipFile(root) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    paths = {str(path.relative_to(root)): path for path in Path(root, under).rglob("*")}
    return {name: path.read_bytes() for name, path in paths.items() if not UNUSED.search(name) and path.is_file()}
