// The questions of an investigation. Each is a case of comparison.js, made from `facts` about its log.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { DATASETS } from '../../data/datasets.js';
import { isoText, windowBounds } from '../../sql.js';

/** The first event after a share of the file's bytes that has the field gives its value. */
function valueAt(path, share, field) {
  const file = openSync(path, 'r');
  const block = Buffer.alloc(1 << 16);
  const size = readSync(file, block, 0, block.length, Math.floor(fstatSync(file).size * share));
  closeSync(file);
  const lines = block.toString('utf8', 0, size).split('\n').slice(1, -1);
  return lines.map((line) => JSON.parse(line)[field]).find(Boolean);
}

/** An id that the log holds, and the time at which its last 1% starts. */
export const factsOf = (path) => ({ id: valueAt(path, 0.6, 'trace_id'), recent: valueAt(path, 0.99, 'time') });

const WHOLE_EVENTS = `select * replace (${isoText('time')} as time) from events`;

/** DuckDB is spared the numbers, the times and the folding of letter case, none of which can change this answer. */
function inAnyText(input, id) {
  const texts = Object.entries(DATASETS[input].columns).filter(([, type]) => /VARCHAR|JSON/.test(type));
  return texts.map(([name]) => `contains("${name}"::varchar, '${id}')`).join(' or ');
}

const inBoth = (query, rest) => ({ mql: query, duckdb: query, ...rest });

export const NARROW = {
  'one id': ({ id }) => ({
    mql: `select * where trace_id = '${id}'`,
    duckdb: `${WHOLE_EVENTS} where trace_id = '${id}'`,
  }),
  'a search for an id': ({ id }, input) => ({
    mql: `select * where '${id}'`,
    duckdb: `${WHOLE_EVENTS} where ${inAnyText(input, id)}`,
  }),
  'the last 1%': ({ recent }) =>
    inBoth(`select app, count(*) as n from events where time >= '${recent}' group by app`, { anyOrder: true }),
  '--since': ({ recent }) => ({
    flags: ['--since', recent],
    mql: `select time, app, msg where level = 'error'`,
    duckdb: `select ${isoText('events.time')} as time, app, msg from events
      where events.time >= '${recent}' and level = 'error'`,
  }),
};

export const WIDE = {
  'a count with a filter': () => inBoth('select count(*) as n from events where status >= 500'),
  groups: () => inBoth('select app, count(*) as n, avg(latency) as mean from events group by app', { anyOrder: true }),
  'p99 by group': () => ({
    mql: 'select app, p99(latency) as slow group by app',
    duckdb: 'select app, quantile_disc(latency, 0.99) as slow from events group by app',
    anyOrder: true,
  }),
  'a count a minute': () => ({
    mql: 'select count(*) as n window 1m on time',
    duckdb: `select ${windowBounds('start', '1 minute')}, n
      from (select date_trunc('minute', time) as start, count(*) as n from events group by start) order by start`,
  }),
  'distinct users': () => inBoth('select count(distinct user) as users from events'),
  'top ten users': () => inBoth('select user, count(*) as n from events group by user order by n desc, user limit 10'),
};
