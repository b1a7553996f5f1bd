import { isoText } from '../../sql.js';

export default [
  {
    name: 'nginx: numbers in strings',
    input: 'nginx-access.ndjson',
    mql: 'select number(status) as code, sum(body_bytes) as sent, p95(request_time) as slow where status >= 300 group by code',
    duckdb: `select status as code, sum(body_bytes) as sent, quantile_disc(request_time, 0.95) as slow
      from {events} where status >= 300 group by code`,
    anyOrder: true,
  },
  {
    name: 'nginx: regexp_replace',
    input: 'nginx-access.ndjson',
    mql: String.raw`select regexp_replace(ua, /\d+/, 'N') as client, count(*) as n group by client`,
    duckdb: String.raw`select regexp_replace(ua, '\d+', 'N', 'g') as client, count(*) as n from {events} group by client`,
    anyOrder: true,
  },
  {
    name: 'mongod: slow namespaces',
    input: 'mongod.ndjson',
    mql: "select attr.ns as ns, count(*) as n, max(attr.durationMillis) as worst where msg == 'Slow query' group by ns",
    columns: { attr: 'STRUCT(ns VARCHAR, durationMillis INT)' },
    duckdb: `select attr.ns as ns, count(*) as n, max(attr.durationMillis) as worst from {events}
      where msg = 'Slow query' group by ns`,
    anyOrder: true,
  },
  {
    name: 'mongod: whole events',
    input: 'mongod.ndjson',
    mql: 'attr.durationMillis >= 100',
    duckdb: "select json from {lines} where (json->>'$.attr.durationMillis')::int >= 100",
  },
  {
    name: 'go test: regexp_extract',
    input: 'go-test.ndjson',
    mql: String.raw`select Package, regexp_extract(Output, /PASS: (\w+)/) as test where Output ==~ /(?i)\s*--- pass: .*/`,
    duckdb: String.raw`select Package, regexp_extract(Output, 'PASS: (\w+)', 1) as test from {events}
      where regexp_matches(Output, '(?i)^\s*--- pass: ')`,
  },
  {
    name: 'go test: scoreboard',
    input: 'go-test.ndjson',
    mql: 'select Package, Action, count(*) as n, count(distinct Test) as tests where Test != null group by Package, Action',
    duckdb:
      'select Package, Action, count(*) as n, count(distinct Test) as tests from {events} where Test is not null group by all',
    anyOrder: true,
  },
  {
    name: 'spark: keys with spaces',
    input: 'spark-events.ndjson',
    mql: "select `Task Info`.Host as host, avg(e['Task Metrics']['Executor Run Time']) as mean where Event == 'SparkListenerTaskEnd' group by host",
    columns: { 'Task Info': 'STRUCT(Host VARCHAR)', 'Task Metrics': 'STRUCT("Executor Run Time" INT)' },
    duckdb: `select "Task Info".Host as host, avg("Task Metrics"."Executor Run Time") as mean from {events}
      where Event = 'SparkListenerTaskEnd' group by 1`,
    anyOrder: true,
  },
  {
    name: 'spark: unnest',
    input: 'spark-events.ndjson',
    mql: 'select part.Name as name, count(*) as n unnest `Task Info`.Accumulables as part group by 1',
    columns: { 'Task Info': 'STRUCT(Accumulables STRUCT(Name VARCHAR)[])' },
    duckdb: `select part.Name as name, count(*) as n
      from (select unnest("Task Info".Accumulables) as part from {events}) group by 1`,
    anyOrder: true,
  },
  {
    name: 'apm: dotted keys',
    input: 'apm-server.ndjson',
    mql: "select @timestamp as at, log.origin.file.name as source where log.logger == 'request' or log.level != 'info'",
    columns: { 'log.origin': 'STRUCT("file.name" VARCHAR)' },
    duckdb: `select "@timestamp" as at, "log.origin"."file.name" as source from {events}
      where "log.logger" = 'request' or "log.level" <> 'info'`,
  },
  {
    name: 'slog: times with an offset',
    input: 'slog-app.ndjson',
    mql: "select bucket(time, '1s') as second, count(*) as n, count(mysql.path) as paths group by 1",
    columns: { time: 'TIMESTAMPTZ', mysql: 'STRUCT(path VARCHAR)' },
    duckdb: `select ${isoText('make_timestamp(start * 1000000)')} as second, n, paths from
      (select epoch_us(time) // 1000000 as start, count(*) as n, count(mysql.path) as paths from {events} group by 1)`,
    anyOrder: true,
  },
  {
    name: 'slog: rare level',
    input: 'slog-app.ndjson',
    mql: "level == 'ERROR'",
    duckdb: "select json from {lines} where (json->>'level') = 'ERROR'",
  },
];
