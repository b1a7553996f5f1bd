"""Tests or times mql_spark.py on two executor processes. run.sh starts this."""

import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from mql_spark import Job
from pyspark.sql import SparkSession

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
MQL = str(ROOT / "bin/mql.cjs")
LOGS = ROOT.parent / "shared/logs"
EXECUTORS = 2
TIMED_RUNS = 5

ACCESS_QUERY = (
    "select app, count(*) as n, sum(request.bytes) as bytes, p99(latency) as p99, first(ts) as since, "
    "last(user) as latest where status >= 400 group by app"
)
LOG_QUERIES = {
    "nginx-access.ndjson": "select status, count(*), p95(request_time), last(uri) window 60 on time group by status",
    "mongod.ndjson": "where s != 'I' or msg ==+ 'Connection ended'",
    "go-test.ndjson": "select Package, Test, Elapsed where Action == 'pass' order by Elapsed desc limit 10",
}


def start_spark():
    builder = SparkSession.builder.master(f"local-cluster[{EXECUTORS},1,1024]").appName("mql")
    for key, value in {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.sql.shuffle.partitions": str(EXECUTORS),
        "spark.log.level": "OFF",
    }.items():
        builder = builder.config(key, value)
    session = builder.getOrCreate()
    session.sparkContext.addPyFile(str(HERE / "mql_spark.py"))
    return session


def expect(holds, name):
    print("ok    " if holds else "FAILED", name, flush=True)
    if not holds:
        sys.exit(1)


def killing_mql(folder):
    """A stand-in for mql that, the first time only, kills the task that started it."""
    script = Path(folder, "mql")
    script.write_text(
        "#!/bin/sh\n"
        f"if mkdir {shlex.quote(folder + '/killed')} 2>/dev/null; then kill -9 $PPID; exit 1; fi\n"
        f'exec {shlex.quote(MQL)} "$@"\n'
    )
    script.chmod(0o755)
    return str(script)


def compare(spark, path, query, parts, kills=False):
    expected = subprocess.run([MQL, "--", query, path], stdout=subprocess.PIPE, check=True).stdout
    ways = {
        "shards": lambda job: job.over_shards(spark, [path], parts),
        "piped": lambda job: job.over_lines(spark.textFile(Path(path).as_uri(), parts, use_unicode=False)),
    }
    for way, run in ways.items():
        with tempfile.TemporaryDirectory() as folder:
            rows = run(Job(query, killing_mql(folder) if kills else MQL, fan_in=max(2, parts // 2)))
            name = f"{Path(path).name}, {way}{', with a task killed' if kills else ''}"
            expect(rows and rows == expected and Path(folder, "killed").exists() == kills, name)


def test(session, big=None):
    spark = session.sparkContext
    small = str(ROOT / "fixtures/access.ndjson")
    compare(spark, small, "-- $(exit 1) `exit 1`\nselect \"it's; $HOME\" as text, user limit 50", 5, kills=True)
    try:
        Job("select count(*)", MQL, ["--strict"]).over_lines(spark.parallelize([b"{}", b"not json"], 2))
        message = ""
    except Exception as error:
        message = str(error)
    expect("mql ended with status 3" in message, "a failed mql fails the job")
    if LOGS.is_dir():
        for i, (name, query) in enumerate(LOG_QUERIES.items()):
            compare(spark, str(LOGS / name), query, 3, kills=i == 0)
    else:
        print("skipped the real logs: ../shared/logs is absent")
    if big:
        compare(spark, os.path.abspath(big), ACCESS_QUERY, 16, kills=True)


def compare_times(session, path):
    path = os.path.abspath(path)
    select = "select app, count(*) as n, sum(request.bytes) as bytes"
    rest = "where status >= 400 group by app"

    def with_mql():
        rows = Job(f"{select} {rest}", MQL).over_shards(session.sparkContext, [path], EXECUTORS)
        return [json.loads(row) for row in rows.splitlines()]

    def with_spark():
        events = session.read.json(Path(path).as_uri(), schema="app string, status long, request struct<bytes: long>")
        events.createOrReplaceTempView("events")
        return [row.asDict() for row in session.sql(f"{select} from events {rest}").collect()]

    ways = {"mql shards": with_mql, "spark.read.json": with_spark}
    # Two runs of each warm the page cache, the JVMs and the Python workers.
    answers = [sorted(run(), key=lambda row: str(row["app"])) for run in 2 * list(ways.values())]
    expect(answers[0] and all(answer == answers[0] for answer in answers), f"both agree on: {select} {rest}")
    seconds = {name: [] for name in ways}
    for _ in range(TIMED_RUNS):
        for name, run in ways.items():
            started = time.perf_counter()
            run()
            seconds[name].append(time.perf_counter() - started)
    for name, times in seconds.items():
        print(f"{name}: median {statistics.median(times):.2f} s ({min(times):.2f} to {max(times):.2f})")
    ours, theirs = map(statistics.median, seconds.values())
    print(f"ratio: {theirs / ours:.2f}x on {os.path.getsize(path) / 1e6:.0f} MB, Spark {session.version}")


if __name__ == "__main__":
    with start_spark() as cluster:
        {"test": test, "time": compare_times}[sys.argv[1]](cluster, *sys.argv[2:])
