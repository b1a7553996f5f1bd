import { DEPTH } from '../../data/shapes.js';

const LEAF = Array(DEPTH).fill('n').join('.');

export default [
  {
    name: 'short lines: filter',
    input: 'short.ndjson',
    mql: 'up and cpu > 90',
    duckdb: "select json from {lines} where (json->>'cpu')::int > 90 and (json->>'up') = 'true'",
  },
  {
    name: 'short lines: groups',
    input: 'short.ndjson',
    mql: 'select host, avg(cpu) as mean, max(t) as seen, sum(q) as queued group by host',
    duckdb: 'select host, avg(cpu) as mean, max(t) as seen, sum(q) as queued from {events} group by host',
    anyOrder: true,
  },
  {
    name: 'long lines: skip the text',
    input: 'long.ndjson',
    mql: 'select id, app where code < 5',
    duckdb: 'select id, app from {events} where code < 5',
  },
  {
    name: 'long lines: search the text',
    input: 'long.ndjson',
    mql: "select id, length(body) as size where contains(body, 'deadlock')",
    duckdb: "select id, length(body) as size from {events} where contains(body, 'deadlock')",
  },
  {
    name: 'deep: innermost field',
    input: 'deep.ndjson',
    mql: `select ${LEAF}.kind as word where ${LEAF}.value < 100`,
    duckdb: `select json->>'$.${LEAF}.kind' as word from {lines} where (json->>'$.${LEAF}.value')::int < 100`,
  },
  {
    name: 'deep: copy a subtree',
    input: 'deep.ndjson',
    mql: 'select n as inner where at < 20',
    columns: { n: 'JSON' },
    duckdb: 'select n as inner from {events} where "at" < 20',
  },
  {
    name: 'lists: any element',
    input: 'lists.ndjson',
    mql: "select id, tags[0] as head, samples[-1] as tail where samples[*] > 9990 and contains(tags, 'slow')",
    duckdb: `select id, tags[1] as head, samples[-1] as tail from {events}
      where list_max(samples) > 9990 and list_contains(tags, 'slow')`,
  },
  {
    name: 'lists: aggregate elements',
    input: 'lists.ndjson',
    mql: 'select sum(samples[*]) as total, max(length(samples)) as longest',
    duckdb: 'select sum(list_sum(samples)) as total, max(length(samples)) as longest from {events}',
  },
  {
    name: 'lists: select elements',
    input: 'lists.ndjson',
    mql: 'select id, items[*].sku as skus where length(items) > 0',
    columns: { items: 'STRUCT(sku VARCHAR)[]' },
    duckdb: 'select id, [item.sku for item in items] as skus from {events} where length(items) > 0',
  },
  {
    name: 'lists: unnest',
    input: 'lists.ndjson',
    mql: 'select sku, sum(qty) as sold unnest items group by sku',
    duckdb:
      'select item.sku as sku, sum(item.qty) as sold from (select unnest(items) as item from {events}) group by 1',
    anyOrder: true,
  },
  {
    name: 'lists: unnest an object',
    input: 'lists.ndjson',
    mql: 'select id, entry.key as name unnest counters as entry where entry.value > 45',
    columns: { counters: 'MAP(VARCHAR, INT)' },
    duckdb: `select id, entry.key as name from (select id, unnest(map_entries(counters)) as entry from {events})
      where entry.value > 45`,
  },
  {
    name: 'floats: aggregate',
    input: 'floats.ndjson',
    mql: 'select sensor, avg(y) as mean, min(x) as low, sum(tiny) as drift, max(price) as dearest group by sensor',
    duckdb: `select sensor, avg(y) as mean, min(x) as low, sum(tiny) as drift, max(price) as dearest
      from {events} group by sensor`,
    anyOrder: true,
  },
  {
    name: 'floats: number functions',
    input: 'floats.ndjson',
    mql: 'select sqrt(abs(x)) + pow(price, 2) as a, ln(y) - log10(tiny) as b, floor(x) + ceil(y) as c, round(x, 2) as d, least(x, price) + greatest(y, price) as f',
    duckdb: `select sqrt(abs(x)) + pow(price, 2) as a, ln(y) - log10(tiny) as b, (floor(x) + ceil(y))::int as c,
      round(x, 2) as d, least(x, price) + greatest(y, price) as f from {events}`,
  },
  {
    name: 'floats: 64-bit integers',
    input: 'floats.ndjson',
    mql: 'select string(serial + 1) as next where serial > 8000000000000000001',
    duckdb: 'select (serial + 1)::varchar as next from {events} where serial > 8000000000000000001',
  },
  {
    name: 'escapes: compare',
    input: 'escapes.ndjson',
    mql: `select id, text where place == 'Zürich' and text ==+ '"quoted" café'`,
    duckdb: `select id, text from {events} where place = 'Zürich' and contains(text, '"quoted" café')`,
  },
  {
    name: 'escapes: JSON in a string',
    input: 'escapes.ndjson',
    mql: 'select parse_json(log).level as level, sum(parse_json(log).ms) as total group by 1',
    duckdb: "select log->>'level' as level, sum((log->>'ms')::int) as total from {events} group by 1",
    anyOrder: true,
  },
  {
    name: 'non-ASCII: text functions',
    input: 'foreign.ndjson',
    mql: 'select upper(город) as loud, length(text) as size, substr(trim(text), 3, 12) as part',
    duckdb: 'select upper(город) as loud, length(text) as size, substr(trim(text), 3, 12) as part from {events}',
  },
  {
    name: 'non-ASCII: search and group',
    input: 'foreign.ndjson',
    mql: 'select город, count(*) as n where text =~ /Журнал (東京|서울)/ group by город',
    duckdb: "select город, count(*) as n from {events} where regexp_matches(text, 'Журнал (東京|서울)') group by город",
    anyOrder: true,
  },
  {
    name: '100 numbers: the last ones',
    input: 'numbers.ndjson',
    mql: 'select v0, v99 where v98 > v97 + 500',
    duckdb: 'select v0, v99 from {events} where v98 > v97 + 500',
  },
];
