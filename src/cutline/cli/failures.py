"""Errors as a line or two on stderr, and the exit status."""

import io
import os
import shlex
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from cutline.errors import BLANK, Infeasible, InputError
from cutline.io.engines.addresses import hidden_in, without_password
from cutline.present.code.replay import flags
from cutline.present.layouts.terminal import remark
from cutline.wording import printable

NOT_MET = 1
BAD_INPUT = 2
OWN_FAULT = 70
INTERRUPTED = 130
CLOSED_PIPE = 141  # what a shell reports for SIGPIPE; 1 would read as a broken check


@contextmanager
def reporting_failures() -> Iterator[None]:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        if sys.stdout is None:
            raise InputError("unwritable", "Standard output is closed. Send it to a file or to /dev/null instead.")
        yield
    except Infeasible as error:
        remark("Infeasible", str(error))
        sys.exit(NOT_MET)
    except InputError as error:
        remark("Error", hidden_in(error.message, sys.argv))
        if error.suggestion:
            blank = f"Fill in the {BLANK} and run:\n" * (BLANK in error.suggestion.values())
            print(f"\n{blank}  {printable(_retry(error.suggestion))}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    except MemoryError:
        remark("Error", "The machine ran out of memory. Give `memory_limit`, such as 2GB, to work from disk.")
        sys.exit(BAD_INPUT)
    except OSError as error:  # a full disk behind a redirected stdout, for one
        remark("Error", f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
        _discard_output()
        sys.exit(BAD_INPUT)
    except Exception:  # Python's own status, 1, would read as a broken check
        traceback.print_exc()
        sys.exit(OWN_FAULT)


@contextmanager
def minding_interruptions() -> Iterator[None]:
    """Click would end both a closed pipe and Ctrl-C with status 1."""
    try:
        yield
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        _discard_output()
        sys.exit(CLOSED_PIPE)


def _discard_output() -> None:
    """Python flushes stdout as it exits, and would report the same failure again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _retry(suggestion: dict[str, Any]) -> str:
    """The command as it was typed, with the suggested options in place of its own."""
    suggestion = {name: "none" if value is None else value for name, value in suggestion.items()}
    replaced = set(flags({name: True for name, value in suggestion.items() if value is not True and name != "where"}))
    kept, words = [], map(without_password, sys.argv[1:])
    for word in words:
        if word in replaced:
            next(words, None)
        elif word.partition("=")[0] not in replaced:
            kept.append(word)
    return shlex.join(["cutline", *kept, *flags(suggestion)])
