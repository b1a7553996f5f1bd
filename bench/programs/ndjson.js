// Usage: ndjson.js CASE FILE
// A filter as one would write it by hand with the ndjson package.
import { createReadStream, writeFileSync } from 'node:fs';
import ndjson from 'ndjson';
import { FILTER_CASES } from '../suites/filter-cases.js';

const [name, file] = process.argv.slice(2);
const rowOf = FILTER_CASES.find((benchmark) => benchmark.name === name).ndjson;
let pending = '';

function flush() {
  writeFileSync(1, pending);
  pending = '';
}

createReadStream(file)
  .pipe(ndjson.parse())
  .on('data', (event) => {
    const row = rowOf(event);
    if (row) pending += `${JSON.stringify(row)}\n`;
    if (pending.length > 65_536) flush();
  })
  .on('end', flush);
