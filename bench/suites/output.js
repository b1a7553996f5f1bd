import { comparisonSuite } from '../comparison.js';

const input = 'access.ndjson';
export const FLAT_COLUMNS = `ts, country, status, app, path, request.method as "request.method",
  request.path as "request.path", request.bytes as "request.bytes", latency, user, tenant, ip, ua`;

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
];

export default comparisonSuite(cases);
