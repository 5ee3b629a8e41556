"""The `cutline` command."""

from cutline.cli.commands import app
from cutline.cli.failures import reporting_failures


def main() -> None:
    with reporting_failures():
        app(prog_name="cutline")
