"""Runs an mql filter or aggregate on Spark, and merges the tasks' states in a tree.

    spark-submit mql_spark.py [--shards N] QUERY PATH...

With --shards, every executor must be able to open each PATH, and mql reads the bytes itself.
Without it, Spark reads each PATH (s3a://, hdfs://, globs) and pipes the lines to mql.
"""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile

from pyspark import SparkContext


class Job:
    """One query. `mql` is the command on every machine; `options` are such as ["--arg", "app=api"]."""

    def __init__(self, query, mql="mql", options=(), fan_in=16):
        if fan_in < 2:
            raise ValueError("fan_in must be at least 2")
        self.query, self.mql, self.options, self.fan_in = query, mql, list(options), fan_in

    def over_shards(self, spark, paths, count):
        """The rows, as NDJSON, for files that every executor can open."""
        files = [os.path.abspath(path) for path in paths]
        shards = spark.parallelize(range(count), count)
        return self._merge(shards.map(lambda i: (i, self._emit(["--shard", f"{i + 1}/{count}"], files=files))))

    def over_lines(self, lines):
        """The rows, as NDJSON, for an RDD with one event in each element, as bytes."""

        def emit(index, partition):
            yield index, self._emit([], chunks=(line + b"\n" for line in partition))

        return self._merge(lines.mapPartitionsWithIndex(emit))

    def _merge(self, states):
        """States keep their numbers, because first(), limit and the order of groups follow the order of merging."""
        count = states.getNumPartitions()
        while count > self.fan_in:
            count = -(-count // self.fan_in)
            groups = states.groupBy(lambda state: state[0] // self.fan_in, count, lambda key: key)
            states = groups.mapValues(lambda group: self._emit(["--merge"], chunks=in_order(group)))
        return self._call(["--merge"], chunks=in_order(states.collect()))

    def _emit(self, flags, **source):
        # Spark gives a task one core.
        return self._call(["--emit-state", "--threads", "1", *flags], **source)

    def _call(self, flags, files=(), chunks=()):
        # A list of arguments reaches mql without a shell, and after "--" none is an option.
        command = [self.mql, *self.options, *flags, "--", self.query, *files]
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=out, stderr=err) as process:
                # mql stops reading at a limit or an error; its status tells which.
                with contextlib.suppress(BrokenPipeError), process.stdin:
                    process.stdin.writelines(chunks)
            out.seek(0)
            err.seek(0)
            messages = err.read().decode(errors="replace")
            if process.returncode != 0:
                raise RuntimeError(f"mql ended with status {process.returncode}: {messages}")
            sys.stderr.write(messages)
            return out.read()


def in_order(numbered_states):
    return (state for _, state in sorted(numbered_states))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shards", type=int, help="cut the files into this many parts")
    parser.add_argument("--mql", default="mql", help="the command, on every machine")
    parser.add_argument("--option", action="append", default=[], help="an option for mql: --option=--arg=app=api")
    parser.add_argument("query")
    parser.add_argument("paths", nargs="+")
    args = parser.parse_args()
    job = Job(args.query, args.mql, args.option)
    with SparkContext(appName="mql") as spark:
        if args.shards:
            rows = job.over_shards(spark, args.paths, args.shards)
        else:
            rows = job.over_lines(spark.union([spark.textFile(path, use_unicode=False) for path in args.paths]))
    sys.stdout.buffer.write(rows)


if __name__ == "__main__":
    main()
