import tempfile
from contextlib import closing

import pytest
from starlette.testclient import TestClient

from cutline.hosts.routes import create_app
from cutline.hosts.uploads import KEPT
from cutline.hosts.workspace import Workspace

CSV = b"label,score\n0,0.1\n0,0.4\n1,0.35\n1,0.8\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


@pytest.fixture
def client(folder):
    with closing(Workspace()) as workspace:
        workspace.uploads.limit = 1000
        client = TestClient(create_app(workspace, "secret"), base_url="http://127.0.0.1")
        client.params = {"token": "secret"}
        yield client


def upload(client, content, name="scores.csv"):
    return client.post("/upload", params={"token": "secret", "name": name}, content=content)


@pytest.mark.parametrize("route", ["GET /", "GET /alive", "POST /api/start", "POST /upload"])
@pytest.mark.parametrize("token", ["", "wrong", "sécret"])
def test_every_route_needs_the_token(client, route, token):
    response = client.request(*route.split(), params={"token": token})
    assert response.status_code == 403
    assert "whole address" in response.text


def test_another_host_name_is_refused(client):
    assert client.get("/", headers={"host": "localhost:8737"}).status_code == 200
    assert client.get("/", headers={"host": "cutline.invalid"}).status_code == 400


def test_the_page_may_load_nothing_from_elsewhere_and_is_not_cached(client):
    response = client.get("/")
    assert "default-src 'none'" in response.text
    assert response.headers["cache-control"] == "no-store"


@pytest.mark.parametrize(
    ("view", "body"), [("view", b"{"), ("view", b"[]"), ("view", b'{"source": 1}'), ("nope", b"{}")]
)
def test_a_malformed_request_is_refused_in_words(client, view, body):
    response = client.post(f"/api/{view}", content=body)
    assert response.status_code == 400
    assert response.text.endswith(".")


@pytest.mark.parametrize(
    ("content", "message"), [(CSV * 100, "up to 1,000 bytes"), (b"", "empty"), (bytes(range(256)), "scores.csv")]
)
def test_a_refused_upload_says_why_and_leaves_no_file(client, folder, content, message):
    response = upload(client, content)
    assert response.status_code == 400
    assert message in response.text
    assert str(folder) not in response.text
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("name", ["../up.csv", "a\\b\x00.csv", "..", "scores [1]*.csv", "é" * 300 + ".csv"])
def test_any_file_name_stays_in_its_own_folder(client, folder, name):
    assert upload(client, CSV, name).json()["options"]["score"] == "score"
    assert [len(path.relative_to(folder).parts) for path in folder.rglob("*") if path.is_file()] == [2]


def test_uploads_are_bounded(client, folder):
    keys = [upload(client, CSV).json()["file"] for _ in range(KEPT + 1)]
    assert len(list(folder.iterdir())) == KEPT
    assert "Open it again" in client.post("/api/open", json={"file": keys[0], "options": {}}).text
    client.post("/api/discard", json={"file": keys[1]})
    assert len(list(folder.iterdir())) == KEPT - 1


def test_an_opened_file_goes_by_its_own_name(client):
    options = {"label": "label", "score": "score"}
    query = client.post("/api/open", json={"file": upload(client, CSV).json()["file"], "options": options}).json()
    recipes = {
        recipe["label"]: recipe["text"] for recipe in client.post("/api/view", json=query).json()["point"]["recipes"]
    }
    assert recipes["Command"].startswith("cutline eval scores.csv ")
