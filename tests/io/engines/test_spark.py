import sys

import polars as pl
import pytest

import cutline
from cutline.io.engines.frames import Spark

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    from pyspark.sql import SparkSession

    settings = {
        "spark.ui.enabled": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.sql.shuffle.partitions": "3",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
        yield session
        session.stop()


@pytest.fixture(scope="module")
def frame(spark, scored, tmp_path_factory):
    scored.write_parquet(path := tmp_path_factory.mktemp("spark") / "a.parquet")
    return spark.read.parquet(str(path))


@pytest.mark.parametrize("limit", [None, "2GB"])
def test_a_shuffled_frame_with_odd_columns(frame, assert_like_scored, limit):
    odd = ["interval 1 month AS wait", "timestamp_seconds(id) AS at", "named_struct('a', id) AS more", "NULL AS none"]
    assert_like_scored(frame.selectExpr("*", *odd).repartition(3), memory_limit=limit)


@pytest.mark.parametrize("limit", [None, "2GB"])
def test_only_the_needed_columns_are_computed(frame, limit):
    failing = frame.selectExpr("label", "score", "cast(raise_error('asked for') AS string) AS text")
    assert cutline.evaluate("label", "score", data=failing, memory_limit=limit, predicted=False).rows == 3000


def test_a_models_vectors_in_a_frame_and_in_its_files(frame, scored, tmp_path):
    from pyspark.ml.classification import LogisticRegression
    from pyspark.ml.feature import VectorAssembler

    features = VectorAssembler(inputCols=["score"], outputCol="features").transform(frame)
    predictions = LogisticRegression(maxIter=5).fit(features).transform(features).drop("score")
    predictions.write.parquet(str(tmp_path / "out"))
    for data in (predictions, tmp_path / "out"):
        ev = cutline.evaluate("label", "probability", data=data)
        assert (ev.origin.score, ev.auc, ev.origin.warnings) == (
            "probability[1]",
            cutline.evaluate(data=scored).auc,
            (),
        )
        assert ev.at(0.5).cases("fp", limit=2).height == 2


def test_rows_and_arrow_batches_hold_the_same_cells(frame):
    table = Spark(frame.selectExpr("id", "float(score)", "timestamp_seconds(id)", "decimal(amount)", "array(score)"))
    rows, at_once = (pl.concat(table.batches(table.columns, at_once=each)).sort("id") for each in (False, True))
    assert (rows.height, rows.schema) == (3000, at_once.schema) and rows.equals(at_once)


def test_ibis_on_spark(spark, frame, assert_like_scored):
    import ibis

    frame.createOrReplaceTempView("scored")
    assert_like_scored(ibis.pyspark.connect(spark).table("scored"))
