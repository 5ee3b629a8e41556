"""Start the server, say where it is, and stop it cleanly."""

from __future__ import annotations

import secrets
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Sequence
from contextlib import closing, suppress

import uvicorn

from cutline.analysis.choice import Choice
from cutline.analysis.evaluation import Evaluation
from cutline.errors import InputError
from cutline.server.app import create_app
from cutline.server.workspace import Workspace

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8737


def serve(
    evaluations: Sequence[Evaluation] = (),
    choice: Choice | None = None,
    *,
    port: int | None = None,
    open_browser: bool = True,
) -> None:
    """Serve the page until Ctrl-C, and print its address. With no evaluations it opens on the simulator.

    Several evaluations are models of the same rows. A port that is taken gives way to a free one.
    """
    token = secrets.token_urlsafe(18)
    with closing(Workspace(evaluations, choice)) as workspace, _listen(port) as listener:
        config = uvicorn.Config(
            create_app(workspace, token), log_level="critical", ws="none", timeout_graceful_shutdown=1
        )
        server = uvicorn.Server(config)
        if hasattr(signal, "SIGHUP") and threading.current_thread() is threading.main_thread():
            _stop_on_hangup(server)
        url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/?token={token}"
        with suppress(KeyboardInterrupt):
            print(url, flush=True)
            print("cutline is running at the address above. Press Ctrl-C to stop it.", file=sys.stderr)
            if open_browser:
                # A text browser, or one named in $BROWSER, returns only when it is closed.
                threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
            server.run([listener])


def _stop_on_hangup(server: uvicorn.Server) -> None:
    """Closing the terminal must remove uploads too, unless `nohup` asked to ignore that."""
    if signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, lambda *_: setattr(server, "should_exit", True))


def _listen(port: int | None) -> socket.socket:
    if port is not None and not 0 <= port < 2**16:
        raise InputError(f"`port` must lie between 0 and 65535, but it is {port}.")
    try:
        listener = socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is not None:
            print(f"Port {port} cannot be used ({error.strerror}), so cutline takes a free one.", file=sys.stderr)
        listener = socket.create_server((LOOPBACK, 0))
    # Connections inherit this. Without it a small answer waits 40 ms for the browser to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
