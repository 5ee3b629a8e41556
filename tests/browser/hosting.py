"""Build the static site, and serve it as the plainest of hosts would."""

import json
import re
import subprocess
import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROOT = Path(__file__).parents[2]
FOLDER = "/any/folder/"


def build(folder):
    """`make` has put the wheels in place."""
    subprocess.run(["node", "site/build.mjs", ROOT / ".venv/wasm", folder], cwd=ROOT / "web", check=True)
    return folder


def recorded_in(html):
    return json.loads(re.search(r'<script type="application/json" id="cutline-recorded">(.*?)</script>', html)[1])


class StaticHost(ThreadingHTTPServer):
    """It compresses nothing and says nothing of caching. Python's files wait for `gate`, and pass through `spoil`."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=folder))
        self.url = f"http://127.0.0.1:{self.server_port}{FOLDER}"
        self.manifest = recorded_in(Path(folder, "index.html").read_text("utf-8"))
        self.runtime = {FOLDER + asset["path"] for asset in self.manifest["runtime"].values()}
        self.gate, self.spoil, self.sent, self.asked = threading.Event(), None, 0, []
        self.gate.set()


class _Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        self.server.asked.append(path)
        return super().translate_path(path.removeprefix(FOLDER) if path.startswith(FOLDER) else "/elsewhere")

    def send_header(self, name, value):
        if name != "Content-Length" or not self.server.spoil:
            super().send_header(name, value)

    def copyfile(self, source, target):
        content = source.read()
        if self.path in self.server.runtime:
            self.server.gate.wait()
            content = self.server.spoil(content) if self.server.spoil else content
        self.server.sent += len(content)
        with suppress(ConnectionError):
            target.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def hosted(folder):
    with StaticHost(folder) as host:
        threading.Thread(target=host.serve_forever, args=(0.02,)).start()
        try:
            yield host
        finally:
            host.gate.set()
            host.shutdown()
