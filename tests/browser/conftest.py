import shutil
import socket
import threading
from contextlib import ExitStack, closing

import pytest
import uvicorn
from browser.driving import settle
from playwright.sync_api import expect, sync_playwright
from reference import model_of

from cutline.hosts.routes import create_app
from cutline.hosts.workspace import Workspace

PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)


# Playwright keeps an event loop running in this thread, which must not outlive the browser tests.
@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium):
    """Open an address in a new tab. Any script error, or any request to another origin, fails the test."""
    contexts, faults = {}, []

    def open_tab(url, ready=settle, **options):
        key = repr(options)
        if key not in contexts:
            contexts[key] = chromium.new_context(**{"viewport": {"width": 1440, "height": 900}, **options})
            contexts[key].set_default_timeout(PATIENCE_MS)
        tab = contexts[key].new_page()
        allowed = (url if url.startswith("file:") else "/".join(url.split("/")[:3]), "blob:", "data:")
        if ready is settle:
            tab.on("pageerror", lambda error: faults.append(error.stack))
        tab.on("request", lambda request: request.url.startswith(allowed) or faults.append(request.url))
        tab.goto(url)
        ready(tab)
        return tab

    yield open_tab
    for context in contexts.values():
        context.close()
    assert faults == []


@pytest.fixture
def serve():
    """Serve evaluations from this process, and return the page's address."""
    with ExitStack() as cleanup:

        def start(*evaluations, choice=None, upload_limit=None):
            workspace = cleanup.enter_context(closing(Workspace(model_of(*evaluations), choice)))
            workspace.uploads.limit = upload_limit or workspace.uploads.limit
            listener = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
            config = uvicorn.Config(create_app(workspace, "secret"), log_level="critical", ws="none")
            server = uvicorn.Server(config)
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            cleanup.callback(thread.join)
            cleanup.callback(setattr, server, "should_exit", True)
            return f"http://127.0.0.1:{listener.getsockname()[1]}/?token=secret"

        yield start


@pytest.fixture
def simulator(serve, visit):
    return visit(serve())
