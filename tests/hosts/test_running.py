import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

import cutline
from cutline.hosts.server import serve

SCRIPT = "import cutline; cutline.evaluate(*cutline.simulate()).explore()"


@contextmanager
def started(*arguments, **environment):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, *arguments], env=os.environ | environment, **pipes) as server:
        try:
            yield server, httpx.URL(server.stdout.readline().strip())
        finally:
            server.kill()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_it_stops_without_a_traceback_or_a_file_left(tmp_path, stop):
    # Under nohup the server would inherit, and honour, an order to ignore hang-ups.
    code = f"import signal; signal.signal({stop:d}, signal.SIG_DFL); " * (stop == signal.SIGHUP)
    code += "from cutline.hosts.server import serve; serve(open_browser=False)"
    with started("-c", code, TMPDIR=str(tmp_path)) as (server, url):
        assert httpx.post(
            url.copy_with(path="/upload"), content=b"y,s\n1,.9\n0,.2\n", trust_env=False, timeout=60
        ).is_success
        assert list(tmp_path.iterdir())
        server.send_signal(stop)
        assert "Traceback" not in server.communicate()[1]
    assert server.returncode == 0
    assert list(tmp_path.iterdir()) == []


def test_a_taken_port_gives_way_to_a_free_one():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with started("-m", "cutline", "--no-browser", "--port", str(port)) as (_, url):
            assert (url.host, url.port == port) == ("127.0.0.1", False)
            assert httpx.get(url, trust_env=False, timeout=60).is_success


def test_explore_in_a_script_opens_the_browser_without_showing_other_users_the_token(tmp_path):
    with started("-c", SCRIPT, BROWSER="echo", TMPDIR=str(tmp_path)) as (server, url):
        redirect = server.stdout.readline().strip()
        (path,) = tmp_path.glob("*/*.html")
        assert redirect == path.as_uri()
        assert str(url) in path.read_text()
        assert path.parent.stat().st_mode & 0o077 == 0
        server.terminate()
        server.wait()
    assert list(tmp_path.iterdir()) == []


def test_an_impossible_port_is_refused():
    with pytest.raises(cutline.InputError, match="between 0 and 65535"):
        serve(port=70_000)
