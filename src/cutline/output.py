"""Write a file whole or not at all, and never over an input."""

import os
import shutil
import signal
import stat
import sys
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from cutline.errors import InputError

PathLike = str | os.PathLike[str]
STDIN, STDOUT, STDERR = range(3)


def _is_same(one: PathLike | int, other: PathLike | int) -> bool:
    """Whether two paths or descriptors lead to one plain file."""
    with suppress(OSError):
        return stat.S_ISREG((status := os.stat(one)).st_mode) and os.path.samestat(status, os.stat(other))
    return False


def refuse_input(target: PathLike | int, inputs: Iterable[PathLike]) -> None:
    if any(_is_same(target, source) for source in (STDIN, *inputs)):
        name = "Standard output" if target == STDOUT else target
        raise InputError("overwrites_input", f"{name} is an input, and cutline never writes over one. Choose another.")


def check_target(path: PathLike, inputs: Iterable[PathLike] = ()) -> Path:
    """Refuse a path that cannot or must not be written, so that a caller can ask before long work."""
    target = Path(path).expanduser()
    if str(path) == "-":
        raise InputError("unwritable", "This cannot be written to stdout. Give the name of a file.")
    if target.is_dir():
        raise InputError("unwritable", f"{path} is a folder. Give the name of a file to write.")
    if not target.parent.is_dir():
        raise InputError("unwritable", f"Cannot write {path}: the folder {target.parent} does not exist. Create it.")
    refuse_input(target, inputs)
    return target


@contextmanager
def atomic_file(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` only once it is complete. A stream is added to instead."""
    target = check_target(path, inputs)
    try:
        with _stream(target) or _draft_for(target.resolve()) as file:
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        reason = error.strerror or error
        raise InputError("unwritable", f"Cannot write {path}: {reason}. Choose another place.") from error


def _stream(target: Path) -> BinaryIO | None:
    """A rename would put a plain file in the place of a pipe or a device, or of the log that a shell has opened."""
    for descriptor in (STDOUT, STDERR):
        if _is_same(target, descriptor):
            sys.stdout.flush()
            return open(descriptor, "wb", closefd=False)
    is_descriptor = target.parent.resolve() == Path("/dev/fd").resolve()
    return target.open("ab") if is_descriptor or (target.exists() and not target.is_file()) else None


@contextmanager
def _draft_for(target: Path) -> Iterator[BinaryIO]:
    draft = target.with_name(f".cutline-{os.urandom(6).hex()}.part")
    # A finalizer also runs at exit, should a second Ctrl-C cut the clean-up short.
    discard = weakref.finalize(lifetime := ExitStack(), draft.unlink, missing_ok=True)

    def stop(number: int) -> None:
        discard()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    with lifetime:
        lifetime.enter_context(on_termination(stop))
        lifetime.callback(discard)
        with draft.open("wb") as file:
            if target.is_file():
                shutil.copymode(target, draft)
            yield file
        draft.replace(target)


@contextmanager
def on_termination(handle: Callable[[int], None]) -> Iterator[None]:
    """By default these signals end the process at once, which would leave files behind. `nohup` is still obeyed."""
    is_main = threading.current_thread() is threading.main_thread()
    stops = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if is_main and hasattr(signal, name)]
    with ExitStack() as restore:
        for stop in stops:
            if signal.getsignal(stop) == signal.SIG_DFL:
                signal.signal(stop, lambda number, _: handle(number))
                restore.callback(signal.signal, stop, signal.SIG_DFL)
        yield
