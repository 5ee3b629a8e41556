"""Temporary files that are opened again by name, which Windows allows only once they are closed."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from cutline.errors import InputError


@contextmanager
def disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            "unwritable",
            f"Cannot write temporary data to {tempfile.gettempdir()}: {error.strerror or error}. "
            "Free some space, or set TMPDIR to a folder on a larger disk.",
        ) from error


class Scratch:
    """A folder that is made when it is first needed, and removed with this object."""

    def __init__(self, inside: str | None = None) -> None:
        self._inside = inside

    @cached_property
    def _folder(self) -> str:
        with disk_errors():
            folder = tempfile.mkdtemp(prefix="cutline-", dir=self._inside)
        weakref.finalize(self, _remove, folder, os.getpid())
        return folder

    def new_path(self) -> str:
        return os.path.join(self._folder, os.urandom(8).hex())


def _remove(folder: str, owner: int) -> None:
    if os.getpid() == owner:  # and not a forked child
        shutil.rmtree(folder, ignore_errors=True)
