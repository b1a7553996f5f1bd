#!/bin/sh
# Installs Spark from conda-forge, once, and runs check.py on a two-executor cluster on loopback.
set -eu

case "${1:-}:$#" in
  test:1 | test:2 | time:2) ;;
  *)
    echo "usage: $0 test [ACCESS_LOG] | time ACCESS_LOG" >&2
    exit 2
    ;;
esac

here=$(cd "$(dirname "$0")" && pwd)
prefix=${MQL_SPARK_ENV:-${XDG_CACHE_HOME:-$HOME/.cache}/mql/spark}

if [ ! -x "$prefix/bin/spark-submit" ]; then
  if ! command -v micromamba >/dev/null; then
    echo "$0: installing Spark needs micromamba" >&2
    exit 2
  fi
  jdk=openjdk=17
  if java -version 2>&1 | grep -Eq 'version "(17|21)[."]'; then jdk=; fi
  micromamba create -y -p "$prefix" --override-channels -c conda-forge pyspark=4.1 $jdk >&2
fi
if [ -d "$prefix/lib/jvm" ]; then export JAVA_HOME="$prefix/lib/jvm"; fi

export PYSPARK_PYTHON="$prefix/bin/python" PYTHONDONTWRITEBYTECODE=1
SPARK_HOME=$("$PYSPARK_PYTHON" -c 'import importlib.util as u; print(u.find_spec("pyspark").submodule_search_locations[0])')
export SPARK_HOME SPARK_SCALA_VERSION=2.13 SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=localhost
# Extra certificates slow the start of every node process, and mql opens no connection.
unset NODE_EXTRA_CA_CERTS
exec "$PYSPARK_PYTHON" "$here/check.py" "$@"
