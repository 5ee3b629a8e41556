"""Firefox and WebKit as Debian ships them, which Playwright cannot drive. Both take WebDriver's actions."""

import json
import os
import signal
import socket
import subprocess
import time
from contextlib import closing, contextmanager, suppress

import httpx
import websocket

PATIENCE = 90


def until(look):
    deadline = time.monotonic() + PATIENCE
    while not (found := look()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.1)
    return found


@contextmanager
def _listening(command, home):
    """Start `command`, with a free port for its {port}, and stop it with all that it started."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def answers():
        assert process.poll() is None, f"{command[0]} stopped."
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    words = [word.format(port=port) for word in command]
    with subprocess.Popen(words, env=os.environ | {"HOME": str(home)}, start_new_session=True) as process:
        try:
            until(answers)
            yield f"127.0.0.1:{port}"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


class Firefox:
    """Through WebDriver BiDi, which is built in."""

    @classmethod
    @contextmanager
    def started(cls, home):
        command = ["firefox-esr", "--headless", "--profile", str(home), "--remote-debugging-port={port}"]
        with (
            _listening(command, home) as address,
            closing(websocket.create_connection(f"ws://{address}/session", PATIENCE, suppress_origin=True)) as line,
        ):
            yield cls(line)

    def __init__(self, line):
        self._line = line
        self._call("session.new", capabilities={})
        self._tab = {"context": self._call("browsingContext.create", type="tab")["context"]}

    def _call(self, method, **params):
        self._line.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self._line.recv())
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, url):
        self._call("browsingContext.navigate", url=url, wait="complete", **self._tab)

    def read(self, expression):
        script = f"JSON.stringify({expression} ?? null)"
        outcome = self._call("script.evaluate", expression=script, target=self._tab, awaitPromise=False)
        assert outcome["type"] == "success", outcome
        return json.loads(outcome["result"]["value"])

    def act(self, actions):
        self._call("input.performActions", actions=actions, **self._tab)


class WebKit:
    """Through WebDriver, on a virtual screen."""

    @classmethod
    @contextmanager
    def started(cls, home):
        command = ["xvfb-run", "--auto-servernum", "WebKitWebDriver", "--port={port}"]
        with (
            _listening(command, home) as address,
            httpx.Client(base_url=f"http://{address}", timeout=PATIENCE, trust_env=False) as client,
        ):
            yield cls(client)

    def __init__(self, client):
        self._client, self._session = client, "/session"
        self._session += "/" + self._call("", capabilities={})["sessionId"]
        self._call("/window/rect", width=1280, height=900)

    def _call(self, path, **body):
        reply = self._client.post(self._session + path, json=body)
        assert reply.is_success, reply.text
        return reply.json()["value"]

    def open(self, url):
        self._call("/url", url=url)

    def read(self, expression):
        return self._call("/execute/sync", script=f"return {expression}", args=[])

    def act(self, actions):
        self._call("/actions", actions=actions)
