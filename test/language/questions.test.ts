import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { run } from '../support/run.js';
import { describeShared, sharedPath } from '../support/shared.js';

const QUERIES = {
  q01: 'select status, count(*) as n group by status order by n desc',
  q02: `select format_time(time, "yyyy-MM-dd'T'HH:mm") as minute, count(*) as requests, count_if(status >= 500) as errors,
    round(100 * count_if(status >= 500) / count(*), 1) as error_pct group by minute order by minute`,
  q03: `select p50(request_time) as p50, p95(request_time) as p95, p99(request_time) as p99,
    max(number(request_time)) as slowest where status >= 500`,
  q04: `select regexp_replace(uri, /\\d+/, 'N') as route, count(*) as requests, sum(body_bytes) as bytes
    where not starts_with(ua, 'ApacheBench') group by route order by bytes desc, route limit 5`,
  q05: `select count(*) as requests, count(distinct port) as ports, count_if(request_time > 0.02) as slow
    where time >= '2023-10-05T22:49:15+09:00' and time < '2023-10-05T22:49:25+09:00'`,
  q06: `select attr.ns as ns, count(*) as ops, sum(attr.durationMillis) as total_ms, max(attr.durationMillis) as worst_ms
    where msg == 'Slow query' and attr.durationMillis >= 100 group by ns order by total_ms desc`,
  q07: `select attr.cursorid as cursor, count(*) as batches, sum(attr.nreturned) as docs, sum(attr.reslen) as bytes
    where attr.planSummary == 'COLLSCAN' and attr.cursorid != null group by cursor order by cursor`,
  q08: `select keys(attr.command)[0] as command, count(*) as n where msg == 'Slow query'
    group by command order by n desc, command limit 5`,
  q09: `select format_time(bucket(t.$date, '10s'), 'HH:mm:ss') as start, count(*) as ops, p99(attr.durationMillis) as p99_ms
    where msg == 'Slow query' group by start order by start`,
  q10: `select attr.connectionId as connection, max(t.$date) - min(t.$date) as lived_ms
    where msg in ('Connection accepted', 'Connection ended') group by connection having count(distinct msg) == 2 order by connection`,
  q11: "select Package as package, Test as test, Elapsed as seconds where Action == 'fail' and Test is not null",
  q12: `select Package as package, count_if(Action == 'pass') as passed, count_if(Action == 'fail') as failed,
    count_if(Action == 'skip') as skipped where has(Test) group by 1 order by 1`,
  q13: `select Package as package, number(regexp_extract(Output, /^coverage: ([\\d.]+)%/)) as coverage
    having coverage < 92 order by coverage`,
  q14: `select Package as package, Test as test, Elapsed as seconds where Action == 'pass' and has(Test) and Test not like '%/%'
    order by seconds desc, package, test limit 5`,
  q15: `select Package as package, Test as test, last(Action) as last_action where has(Test) group by package, test
    having count_if(Action == 'run') > 0 and count_if(Action in ('pass', 'fail', 'skip')) == 0 order by package, test limit 10`,
  q16: `select e['Stage ID'] as stage, count(*) as tasks, p50(e['Task Metrics']['Executor Run Time']) as p50_ms,
    max(e['Task Metrics']['Executor Run Time']) as max_ms where Event == 'SparkListenerTaskEnd' group by stage order by stage`,
  q17: `select e['Job ID'] as job, parse_json(Properties.spark.rdd.scope).name as operation, e['Stage IDs'][-1] as last_stage
    where Event == 'SparkListenerJobStart' and has(Properties.spark.rdd.scope) order by job`,
  q18: `select trim(parse_json(rdd.Scope).name) as operator, count(*) as rdds, count(distinct e['Stage Info']['Stage ID']) as stages
    unnest e['Stage Info']['RDD Info'] as rdd where Event == 'SparkListenerStageCompleted'
    group by operator order by rdds desc, operator`,
  q19: `select e['Task Info']['Executor ID'] as executor, sum(counter.Update) as output_rows
    unnest \`Task Info\`.Accumulables as counter where Event == 'SparkListenerTaskEnd' and counter.Name == 'number of output rows'
    group by executor order by output_rows desc`,
  q20: `select e['Job ID'] as job, format_time(min(e['Submission Time']), "yyyy-MM-dd'T'HH:mm:ss") as started,
    max(e['Completion Time']) - min(e['Submission Time']) as took_ms where Event like 'SparkListenerJob%'
    group by job order by took_ms desc`,
  q21: "select @timestamp as time, log.level as level, log.logger as logger where log.level != 'info'",
  q22: `select split(url.original, '?')[0] as path, http.response.status_code as status, count(*) as n,
    round(max(event.duration) / 1e6, 2) as max_ms where log.logger == 'request' group by path, status order by path, status`,
  q23: `select log.origin.file.name as source, count(*) as events, count(distinct log.origin.file.line) as call_sites
    group by source order by events desc, source limit 5`,
  q24: `select coalesce(log.logger, '(none)') as logger, count(*) as n where message =~ /(?i)kibana|elasticsearch/
    group by logger order by n desc, logger`,
  q25: `select system_info.process.name as name, system_info.process.pid as pid,
    length(system_info.process.capabilities.bounding) as capabilities where system_info.process.capabilities.bounding[*] == 'setuid'`,
  q26: 'select level, count(*) as n group by level order by n desc',
  q27: `select format_time(time, 'HH:mm:ss') as utc, number(regexp_extract(syncsvc.CreateAccount.err, /Error (\\d+)/)) as code,
    regexp_extract(syncsvc.CreateAccount.err, /'(.*)'/) as db where level == 'ERROR'`,
  q28: `select floor(epoch_ms(time) / 1000) as second, count_if(msg == 'received Create req') as received,
    count_if(msg == 'done Create') as done, count(distinct mysql.dirID) as dirs
    where time >= '2024-04-06T10:01:05Z' group by second order by second`,
  q29: `select concat(parts[0], '/', parts[1]) as prefix, count(*) as events, count(distinct path) as paths, max(length(parts)) as deepest
    from (select mysql.path as path, split(mysql.path, '/') as parts) where length(parts) >= 2
    group by prefix order by events desc, prefix limit 5`,
  q30: `select format_time(time, 'HH:mm') as minute, count(*) as events, count(distinct msg) as kinds,
    floor(epoch_ms(max(time))) - floor(epoch_ms(min(time))) as span_ms group by minute order by minute`,
};

/** Keeps every digit of a long integer, as text. */
const parseExactly = (line) => JSON.parse(line.replace(/(?<=":)\d{16,}(?=[,}])/g, '"integer $&"'));

describeShared('questions about real logs', 'logs/questions.ndjson', () => {
  const questions = readFileSync(sharedPath('logs/questions.ndjson'), 'utf8').trim().split('\n').map(parseExactly);
  it.each(questions)('$id is answered by one query', async ({ id, file, answer }) => {
    for (const codegen of ['required', false]) {
      const { text } = await run(QUERIES[id], { kind: 'file', path: sharedPath(`logs/${file}`) }, { codegen });
      expect(text.trim().split('\n').map(parseExactly)).toEqual(answer);
    }
  });
});
