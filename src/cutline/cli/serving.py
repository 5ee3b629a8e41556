"""The options of the commands that serve the page."""

import click

port_option = click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="The port to serve on.")
browser_option = click.option("--no-browser", is_flag=True, help="Only print the address.")
