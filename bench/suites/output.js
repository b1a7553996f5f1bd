import { parseRows } from '../agreement.js';
import { comparisonSuite } from '../comparison.js';

const input = 'access.ndjson';
const FLAT_COLUMNS = `ts, country, status, app, path, request.method as "request.method",
  request.path as "request.path", request.bytes as "request.bytes", latency, user, tenant, ip, ua`;

function sameCounts(description, summary) {
  const counts = new Map(parseRows(description).map(({ field, count }) => [field, count]));
  return parseRows(summary).every(({ column_name, count }) => counts.get(column_name) === count);
}

const cases = [
  {
    name: 'csv, named columns',
    input,
    format: 'csv',
    mql: 'select ts, status, path, latency, ua',
    duckdb: 'select ts, status, path, latency, ua from {events}',
  },
  { name: 'csv, select *', input, format: 'csv', mql: 'select *', duckdb: `select ${FLAT_COLUMNS} from {events}` },
  {
    name: 'raw',
    input,
    format: 'raw',
    mql: 'select user, path',
    duckdb: 'select user, path from {events}',
  },
  {
    name: 'describe',
    input,
    flags: ['--describe'],
    duckdb: `select * from (summarize select ${FLAT_COLUMNS} from {events})`,
    weaker: { says: "only each field's count is compared", agree: sameCounts },
  },
];

export default comparisonSuite(cases);
