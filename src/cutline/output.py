"""Write a file whole or not at all, and never over an input."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from cutline.errors import InputError

PathLike = str | os.PathLike[str]


def check_target(path: PathLike, inputs: Iterable[PathLike] = ()) -> Path:
    """Refuse a path that cannot or must not be written, so that a caller can ask before long work."""
    target = Path(path).expanduser()
    if str(path) == "-":
        raise InputError("unwritable", "This cannot be written to stdout. Give the name of a file.")
    if target.is_dir():
        raise InputError("unwritable", f"{path} is a folder. Give the name of a file to write.")
    if not target.parent.is_dir():
        raise InputError(
            "unwritable", f"Cannot write {path}: the folder {target.parent} does not exist. Create it first."
        )
    if target.exists() and any(os.path.exists(source) and target.samefile(source) for source in inputs):
        raise InputError(
            "overwrites_input", f"{path} is an input, and cutline never writes over one. Choose another name."
        )
    return target


@contextmanager
def atomic_file(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` only once it is complete."""
    target = check_target(path, inputs)
    # A rename would replace a device or a pipe, such as /dev/stdout, with a plain file.
    is_stream = target.exists() and not target.is_file()
    target = target if is_stream else target.resolve()
    draft = target if is_stream else target.with_name(f".cutline-{os.urandom(6).hex()}.part")
    try:
        with draft.open("wb") as file:
            if target.is_file():
                shutil.copymode(target, draft)
            yield file
        if not is_stream:
            draft.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(
            "unwritable", f"Cannot write {path}: {error.strerror or error}. Choose another place."
        ) from error
    finally:
        if not is_stream:
            draft.unlink(missing_ok=True)
