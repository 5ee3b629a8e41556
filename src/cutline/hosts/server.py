"""Start the server, say where it is, and stop it cleanly."""

from __future__ import annotations

import secrets
import socket
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import uvicorn

from cutline.errors import InputError
from cutline.hosts.datasets import Opened
from cutline.hosts.routes import create_app
from cutline.hosts.workspace import Workspace
from cutline.output import on_termination
from cutline.page.query import Wanted

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8737
REDIRECT = '<!doctype html><meta http-equiv="refresh" content="0; url={url}"><a href="{url}">Open cutline</a>'


def serve(
    given: Opened = None, wanted: Wanted | None = None, port: int | None = None, open_browser: bool = True
) -> None:
    """Serve the page until Ctrl-C, and print its address. With nothing given it opens on the simulator."""
    token = secrets.token_urlsafe(18)
    with ExitStack() as cleanup:
        workspace = cleanup.enter_context(closing(Workspace(given, wanted)))
        listener = cleanup.enter_context(_listen(port))
        config = uvicorn.Config(
            create_app(workspace, token), log_level="critical", ws="none", timeout_graceful_shutdown=1
        )
        server = uvicorn.Server(config)
        cleanup.enter_context(on_termination(lambda _: setattr(server, "should_exit", True)))
        url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/?token={token}"
        with suppress(KeyboardInterrupt):
            print(url, flush=True)
            print("cutline is running at the address above. Press Ctrl-C to stop it.", file=sys.stderr)
            if open_browser:
                with suppress(OSError):  # the printed address still works
                    cleanup.enter_context(_browser_at(url))
            server.run([listener])


@contextmanager
def _browser_at(url: str) -> Iterator[None]:
    """Other users can read a command line, so the browser is given a private file that leads to the address."""
    with tempfile.TemporaryDirectory(prefix="cutline-") as folder:
        path = Path(folder, "open.html")
        path.write_text(REDIRECT.format(url=url), "utf-8")
        # A text browser, or one named in $BROWSER, returns only when it is closed.
        threading.Thread(target=webbrowser.open, args=(path.as_uri(),), daemon=True).start()
        yield


def _listen(port: int | None) -> socket.socket:
    if port is not None and not 0 <= port < 2**16:
        raise InputError("bad_option", f"`port` must lie between 0 and 65535, but it is {port}.")
    try:
        listener = socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is not None:
            print(f"Port {port} cannot be used ({error.strerror}), so cutline takes a free one.", file=sys.stderr)
        listener = socket.create_server((LOOPBACK, 0))
    # Connections inherit this. Without it a small answer waits 40 ms for the browser to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
