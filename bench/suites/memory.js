// Jobs that outgrow a small budget, each beside itself without one.
import { comparisonSuite } from '../comparison.js';
import { TEN_MILLION_GROUPS } from './operators.js';

const { duckdb: _peerLeftOut, ...GROUPS } = TEN_MILLION_GROUPS;
const large = 'responses-double.ndjson';

const cases = [
  GROUPS,
  { name: 'sort of twice the size', input: large, mql: 'select * order by ms desc, request' },
  { name: 'count distinct of unique ids', input: 'unique-keys.ndjson', mql: 'select count(distinct key) as n' },
  {
    name: 'join with twice the size on the right',
    input: 'requests.ndjson',
    sources: { responses: large },
    mql: 'select * from requests q join responses r on q.id = r.request',
  },
];

const budgeted = { flags: ['--memory', '256MiB'], variants: { 'no budget': { flags: [] } }, memory: true, runs: 1 };

export default comparisonSuite(cases.map((benchmark) => ({ ...benchmark, ...budgeted })));
