import { comparisonSuite } from '../comparison.js';
import { TWENTY_KEYS } from './aggregate.js';

const FILTER = { input: 'access.ndjson', mql: 'select * where status >= 500' };
const { duckdb: _peerLeftOut, ...GROUPS } = TWENTY_KEYS;
const TWO_THREADS = ['--threads', '2'];

const questions = (kind, job) => [
  { ...job, name: `${kind}: pipe`, via: 'pipe', variants: { file: { via: 'file' } }, floors: ['draining'] },
  {
    ...job,
    name: `${kind}: one thread`,
    flags: ['--threads', '1'],
    variants: { 'two threads': { flags: TWO_THREADS } },
  },
  {
    ...job,
    name: `${kind}: all the input`,
    flags: TWO_THREADS,
    variants: { 'a tenth': { input: 'access-tenth.ndjson', differs: true } },
    memory: true,
  },
];

const cases = [
  { ...FILTER, name: 'start-up', input: 'access-small.ndjson', floors: ['bare node'], runs: 40 },
  ...questions('filter', FILTER),
  ...questions('20 groups', GROUPS),
  {
    name: 'ten million groups (at 500 MB)',
    input: 'unique-keys.ndjson',
    mql: 'select key, sum(bytes) as total group by key',
    duckdb: 'select key, sum(bytes) as total from {events} group by key',
    anyOrder: true,
    memory: true,
    runs: 1,
  },
];

export default comparisonSuite({ megabytes: 500, cases });
