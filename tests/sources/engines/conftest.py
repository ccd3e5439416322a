import itertools
import os
import sys

import duckdb
import polars as pl
import pytest

NAMES = (f"t{number}" for number in itertools.count())


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes each server's tests: Spark is slow to start, and tables share names."""
    for item in items:
        uses = " ".join([item.name, *getattr(item, "fixturenames", ())])
        for server in ("spark", "postgres"):
            if server in uses:
                item.add_marker(pytest.mark.xdist_group(server))


@pytest.fixture(scope="session")
def postgres_url():
    return os.environ.get("SDLINE_TEST_POSTGRES") or pytest.skip("no PostgreSQL: see .ci/engines")


@pytest.fixture(scope="session")
def postgres(postgres_url):
    import ibis

    connection = ibis.connect(postgres_url)
    yield connection
    connection.disconnect()


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    if not os.environ.get("SDLINE_TEST_SPARK"):
        pytest.skip("no Spark: see .ci/engines")
    import pyspark
    from pyspark.sql import SparkSession

    os.environ.update(
        SPARK_HOME=pyspark.__path__[0],
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_LOCAL_HOSTNAME="localhost",
        SPARK_SCALA_VERSION="2.13",
        PYSPARK_PYTHON=sys.executable,
    )
    session = (
        SparkSession.builder.master("local-cluster[2,1,1024]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.scheduler.minRegisteredResourcesRatio", "1")
        .config("spark.sql.shuffle.partitions", "2")
        .config("spark.sql.session.timeZone", "America/New_York")
        .config("spark.sql.warehouse.dir", str(tmp_path_factory.mktemp("warehouse")))
        .getOrCreate()
    )
    yield session
    session.stop()


@pytest.fixture(scope="session")
def duckdb_connection():
    return duckdb.connect()


@pytest.fixture(params=["polars", "duckdb", "postgres", "spark"])
def into_engine(request, tmp_path):
    """Put an Arrow table into an engine."""
    if request.param == "polars":
        return lambda table: pl.from_arrow(table).lazy()
    if request.param == "duckdb":
        return request.getfixturevalue("duckdb_connection").from_arrow
    engine = request.getfixturevalue(request.param)
    if request.param == "spark":

        def through_parquet(table):
            path = tmp_path / f"{next(NAMES)}.parquet"
            pl.from_arrow(table).write_parquet(path)
            return engine.read.parquet(str(path))

        return through_parquet

    def inserted(table):
        import ibis

        name = next(NAMES)
        engine.create_table(name, schema=ibis.Schema.from_pyarrow(table.schema))
        with engine.con.cursor() as cursor, cursor.copy(f"COPY {name} FROM STDIN") as copy:
            for row in table.to_pylist():
                copy.write_row(list(row.values()))
        return engine.table(name)

    return inserted
