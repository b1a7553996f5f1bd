import { NUMBER_FIELDS } from '../data/logs.js';

/**
 * A filter that writes whole events, in each tool's words. DuckDB can test the line and copy it, with `sql` or, reading
 * each field or line only `once`; or it can test `typed` columns and write them out again.
 */
const keeping = ({ name, input = 'access.ndjson', condition, sql, once, typed, columns, jq, predicate }) => ({
  name,
  input,
  predicate,
  mql: `select * where ${condition}`,
  duckdb: {
    'json->>': `select json from {lines} where ${sql}`,
    ...(once && { 'one extraction': `select json from {lines} where ${once}` }),
    columns: { sql: `select * from {events} where ${typed}`, columns },
  },
  jq: `select(${jq})`,
  ndjson: (event) => predicate(event) && event,
});

const API_PING = /api.*ping$/s;

export const COMMON_EQUALITY = keeping({
  name: 'common equality',
  condition: "country == 'US'",
  sql: "(json->>'country') = 'US'",
  typed: "country = 'US'",
  jq: '.country == "US"',
  predicate: (e) => e.country === 'US',
});

export const THREE_AND = keeping({
  name: 'three by and',
  condition: "country == 'US' and status >= 400 and app == 'nfweb'",
  sql: "(json->>'country') = 'US' and (json->>'status')::int >= 400 and (json->>'app') = 'nfweb'",
  once: `list_bool_and([f.country = 'US' and f.status >= 400 and f.app = 'nfweb'
    for f in [from_json(json, '{"country":"VARCHAR","status":"INT","app":"VARCHAR"}')]])`,
  typed: "country = 'US' and status >= 400 and app = 'nfweb'",
  jq: '.country == "US" and .status >= 400 and .app == "nfweb"',
  predicate: (e) => e.country === 'US' && e.status >= 400 && e.app === 'nfweb',
});

export const THREE_OR = keeping({
  name: 'three by or',
  condition: "country == 'CA' or country == 'MX' or country == 'US'",
  sql: "(json->>'country') in ('CA', 'MX', 'US')",
  once: "list_contains(['CA', 'MX', 'US'], json->>'country')",
  typed: "country in ('CA', 'MX', 'US')",
  jq: '.country == "CA" or .country == "MX" or .country == "US"',
  predicate: (e) => e.country === 'CA' || e.country === 'MX' || e.country === 'US',
});

export const NESTED_FIELD = keeping({
  name: 'nested field',
  condition: "e['request']['path'] == '/api/v1/ping'",
  sql: "(json->>'$.request.path') = '/api/v1/ping'",
  typed: "request.path = '/api/v1/ping'",
  jq: '.request.path == "/api/v1/ping"',
  predicate: (e) => e.request?.path === '/api/v1/ping',
});

// DuckDB takes half as long again with regexp_full_match, and jq's `test` is slower than these string tests.
export const REGEX = keeping({
  name: 'regex',
  condition: 'path ==~ /.*api.*ping/',
  sql: "(json->>'path') like '%api%ping'",
  typed: "path like '%api%ping'",
  jq: '.path | endswith("ping") and contains("api")',
  predicate: (e) => API_PING.test(e.path),
});

export const SUM_OF_100 = {
  name: 'sum of 100 fields',
  input: 'numbers.ndjson',
  mql: `select ${NUMBER_FIELDS.join(' + ')} as total`,
  duckdb: `select ${NUMBER_FIELDS.join(' + ')} as total from {events}`,
  jq: `{total: (.${NUMBER_FIELDS.join(' + .')})}`,
  ndjson: new Function('e', `return { total: e.${NUMBER_FIELDS.join(' + e.')} };`),
};

export const FILTER_CASES = [
  COMMON_EQUALITY,
  keeping({
    name: 'rare equality',
    condition: "country == 'IS'",
    sql: "(json->>'country') = 'IS'",
    typed: "country = 'IS'",
    jq: '.country == "IS"',
    predicate: (e) => e.country === 'IS',
  }),
  THREE_AND,
  THREE_OR,
  NESTED_FIELD,
  REGEX,
  {
    name: 'three columns',
    input: 'access.ndjson',
    mql: 'select ts, status, path',
    duckdb: 'select ts, status, path from {events}',
    jq: '{ts, status, path}',
    ndjson: (e) => ({ ts: e.ts, status: e.status, path: e.path }),
  },
  SUM_OF_100,
  keeping({
    name: 'application: level',
    input: 'application.ndjson',
    condition: "level == 'error'",
    sql: "(json->>'level') = 'error'",
    typed: "level = 'error'",
    columns: { ctx: 'JSON', tags: 'JSON' },
    jq: '.level == "error"',
    predicate: (e) => e.level === 'error',
  }),
  {
    name: 'application: text',
    input: 'application.ndjson',
    mql: "select time, service, msg where msg ==+ 'refusé' and ms > 100",
    duckdb: "select time, service, msg from {events} where contains(msg, 'refusé') and ms > 100",
    jq: 'select(.ms > 100 and (.msg | contains("refusé"))) | {time, service, msg}',
    ndjson: (e) => e.ms > 100 && e.msg.includes('refusé') && { time: e.time, service: e.service, msg: e.msg },
  },
];
