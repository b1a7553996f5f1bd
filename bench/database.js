// An input as DuckDB's table `events`, in a database file beside it.
import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { capture, program } from './processes.js';
import { importStatement } from './sql.js';

export const databaseOf = (input) => `${input}.duckdb`;

/** Gives the seconds that the import took. The file gets its name last, so an interrupted import is made again. */
export function importTable(input, store) {
  const path = join(store.folder, databaseOf(input));
  const partial = `${path}.partial`;
  for (const file of [path, partial, `${partial}.wal`]) rmSync(file, { force: true });
  const seconds = capture(program('duckdb.cjs', importStatement(input, partial)), store, '/dev/null');
  renameSync(partial, path);
  return seconds;
}

export function ensureTable(input, store) {
  if (!existsSync(join(store.folder, databaseOf(input)))) importTable(input, store);
}
