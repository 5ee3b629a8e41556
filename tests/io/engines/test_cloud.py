"""Against a stand-in for S3 on loopback. No other host is asked, for objects or for credentials."""

import gzip
import io
import logging
import os

import boto3
import pytest
from moto.server import ThreadedMotoServer

import cutline


@pytest.fixture(scope="module")
def put():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    settings = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "AWS_ALLOW_HTTP": "true",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_REGION": "us-east-1",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in settings.items():
            patch.setenv(name, value)
        client = boto3.client("s3")
        client.create_bucket(Bucket="scores")
        yield lambda key, content: client.put_object(Bucket="scores", Key=key, Body=content)
    server.stop()


def written(frame, form):
    getattr(frame, f"write_{form}")(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("limit", [None, "2GB"])
@pytest.mark.parametrize(
    ("form", "name"), [("parquet", "a.parquet"), ("ipc", "a.arrow"), ("csv", "a.csv.gz"), ("ndjson", "a.jsonl")]
)
def test_one_object(put, scored, assert_like_scored, form, name, limit):
    put(name, gzip.compress(written(scored, form)) if name.endswith(".gz") else written(scored, form))
    assert assert_like_scored(f"s3://scores/{name}", memory_limit=limit).origin.source == f"s3://scores/{name}"


@pytest.mark.parametrize(
    ("form", "pattern"), [("parquet", ""), ("parquet", "/"), ("parquet", "/*/*.parquet"), ("csv", "/*/*.csv")]
)
def test_folders_below_the_address_add_columns(put, scored, assert_like_scored, form, pattern):
    for (zone,), part in scored.group_by("zone"):
        put(f"amount=2/{form}/zone={zone}/a.{form}", written(part.drop("zone"), form))
    put(f"amount=2/{form}/_SUCCESS", b"")
    assert_like_scored(f"s3://scores/amount=2/{form}{pattern}")


def test_text_gets_the_checks_of_a_local_file(put):
    put("ragged.csv", b"label,score,note\n1,0.5,x\n\n0,1,200,x\n1,0.9\n" + b"0,0.1,x\n" * 9)
    with pytest.raises(cutline.InputError, match=r"line 4 of s3://scores/ragged\.csv has 4 cells"):
        cutline.evaluate("label", "score", data="s3://scores/ragged.csv")


@pytest.mark.parametrize("name", ["none.parquet", "none.csv", "none/*.csv", "mixed/"])
def test_what_cannot_be_read_whole_is_refused(put, scored, name):
    put("mixed/a.parquet", written(scored, "parquet"))
    put("mixed/b.csv", written(scored, "csv"))
    with pytest.raises(cutline.InputError, match=r"Cannot read s3://scores/|no rows at"):
        cutline.evaluate("label", "score", data=f"s3://scores/{name}")


def test_keys_in_an_address_are_neither_used_nor_shown(put):
    with pytest.raises(cutline.InputError, match="in the environment") as caught:
        cutline.evaluate(data="s3://dummy:hunter2@scores/a.parquet")
    assert "hunter2" not in str(caught.value)


def test_a_folder_needs_no_names(put, scored):
    put("march/a.parquet", written(scored, "parquet"))
    assert cutline.evaluate(data="s3://scores/march/").rows == 3000
