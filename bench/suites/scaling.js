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
];

export default comparisonSuite(cases);
