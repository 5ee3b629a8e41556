"""The `cutline` command."""

import gc

from cutline.cli.commands import app
from cutline.cli.failures import reporting_failures


def main() -> None:
    try:
        with reporting_failures():
            app(prog_name="cutline")
    finally:
        gc.freeze()  # spares the exit a last sweep over every imported module, which is a tenth of a short run
