import { DuckDBInstance } from '@duckdb/node-api';
import { expect, it, onTestFinished } from 'vitest';
import { BYTE_PATHS } from '../support/paths.js';
import { comparable } from '../support/rows.js';
import { ndjson, parseRows, scratchFile } from '../support/run.js';
import { fuzz, TIMEOUT } from './dice.js';
import { inDuckDb, inMql, SqlWriter, TYPES, tableOf } from './sql-queries.js';

/** mql leaves a null column out of some rows. */
const withoutNulls = (row) => Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null));

it('joins, subqueries, window functions and aggregates give the rows that DuckDB gives', {
  timeout: TIMEOUT,
}, async () => {
  const database = await DuckDBInstance.create(':memory:', { threads: '1' });
  onTestFinished(() => database.closeSync());
  const connection = await database.connect();
  let [queries, answered] = [0, 0];
  await fuzz(200, 1, async (dice) => {
    const tables = { log: ndjson(tableOf(dice)), other: ndjson(tableOf(dice)) };
    for (const [name, text] of Object.entries(tables)) {
      const file = scratchFile(text, name);
      await connection.run(
        `create or replace table ${name} as from read_ndjson($1, columns = ${JSON.stringify(TYPES)})`,
        [file],
      );
    }
    const { text, isOrdered } = new SqlWriter(dice).query();
    const expected = (await connection.runAndReadAll(inDuckDb(text))).getRowObjectsJS();
    const query = inMql(text);
    const [path, outputOf] = dice.pick(Object.entries(BYTE_PATHS));
    const sources = /\bother\b/.test(query) ? { other: tables.other } : {};
    const output = await outputOf({ query, input: tables.log, sources }).catch((cause) => {
      throw new Error(`${path}: ${query}`, { cause });
    });
    const [ours, theirs] = [parseRows(output), expected].map((rows) => comparable(rows.map(withoutNulls), isOrdered));
    expect(ours, `${path}: ${query}`).toEqual(theirs);
    queries++;
    if (expected.length > 1) answered++;
  });
  expect(answered).toBeGreaterThan(queries / 3);
});
