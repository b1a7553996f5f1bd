import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseRows } from '../agreement.js';
import { comparisonSuite, measureComparison } from '../comparison.js';
import { mqlCommand } from '../contenders.js';
import { CAUSES } from '../data/causes.js';
import { capture, withScratch } from '../processes.js';
import { FLAT_COLUMNS } from './output.js';

function sameCounts(description, summary) {
  const counts = new Map(parseRows(description).map(({ field, count }) => [field, count]));
  // DuckDB counts every row, and gives the share of nulls beside that.
  const agrees = ({ column_name, count, null_percentage }) =>
    Math.abs(100 * (1 - counts.get(column_name) / count) - Number(null_percentage)) <= 0.01;
  return parseRows(summary).every(agrees);
}

const described = (name, input, columns) => ({
  name: `describe, ${name}`,
  input,
  flags: ['--describe'],
  duckdb: `select * from (summarize select ${columns} from {events})`,
  weaker: { says: "only each field's count is compared", agree: sameCounts },
});

/** `first` is what the first row must have, or null if there must be no row. */
const contrasted = (name, input, first) => ({
  name: `contrast, ${name}`,
  input,
  flags: ['--contrast', 'status >= 500'],
  variants: { describe: { flags: ['--describe'], differs: true } },
  first,
  mayBeEmpty: !first,
});

const cases = [
  described('access log', 'access.ndjson', FLAT_COLUMNS),
  described('fifty fields', 'cause-category.ndjson', '*'),
  contrasted('access log', 'access.ndjson'),
  ...['category', 'number', 'presence', 'none'].map((cause) =>
    contrasted(`planted cause: ${cause}`, `cause-${cause}.ndjson`, CAUSES[cause].row ?? null),
  ),
];

async function measure(benchmark, store, options) {
  const { first } = benchmark;
  const result = await measureComparison(benchmark, store, options);
  if (first === undefined || result.skipped) return result;
  const [row] = await withScratch(store, (scratch) => {
    const path = join(scratch, 'rows.out');
    capture(mqlCommand(benchmark, store, options.build), store, path);
    return parseRows(readFileSync(path, 'utf8'));
  });
  const isRight = first ? Object.entries(first).every(([key, value]) => row?.[key] === value) : !row;
  if (!isRight) result.problems.push(`the first row is ${JSON.stringify(row)}`);
  return result;
}

export default { ...comparisonSuite(cases), measure };
