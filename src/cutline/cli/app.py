"""The group of commands, which alone opens the simulator."""

import sys
from pkgutil import resolve_name
from typing import Any

import click

from cutline.cli.failures import minding_interruptions
from cutline.cli.serving import browser_option, port_option
from cutline.errors import InputError
from cutline.io.engines.addresses import hidden_in
from cutline.version import __version__

# A run imports only its own command.
COMMANDS = {
    "eval": "deciding:evaluate",
    "explore": "deciding:explore",
    "report": "deciding:report",
    "check": "checking:check",
    "compare": "comparing:compare",
    "to-label": "tables:to_label",
    "table": "tables:table",
    "simulate": "tables:simulate",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return resolve_name(f"cutline.cli.commands.{COMMANDS[cmd_name]}") if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        with minding_interruptions():
            try:
                return super().invoke(ctx)
            except click.UsageError as error:  # Click repeats a word that it did not expect, which may be an address
                raise click.UsageError(hidden_in(error.format_message(), sys.argv), error.ctx) from None


@click.group(
    cls=Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@port_option
@browser_option
@click.version_option(__version__, message="cutline %(version)s")
@click.pass_context
def app(context: click.Context, port: int | None, no_browser: bool) -> None:
    """Choose a binary classifier's decision threshold, and see whether it will hold.

    With no command, opens the simulator in the browser. Start on your own data with: cutline eval FILE
    """
    if context.invoked_subcommand is None:
        from cutline.hosts.server import serve

        serve(port=port, open_browser=not no_browser)
    elif port is not None or no_browser:
        raise InputError(
            "bad_option", "`port` and `no_browser` go after the command, as in: cutline explore FILE --port 8000"
        )
