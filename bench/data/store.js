import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { DATASETS } from './datasets.js';

/** Raise this when a generator changes, so that nobody measures stale data. */
const VERSION = 1;

/** The cached inputs of one size. Commands run in its folder and name them by their plain file names. */
export class Store {
  constructor(megabytes) {
    this.megabytes = megabytes;
    this.folder = resolve(process.env.MQL_BENCH_DATA || join(tmpdir(), 'mql-bench'), `v${VERSION}-${megabytes}mb`);
    mkdirSync(this.folder, { recursive: true });
  }

  /** Gives `{ path, files, events }`, generating the data on first use. */
  async ensure(name) {
    const dataset = DATASETS[name];
    const path = join(this.folder, name);
    // Written last, so an interrupted file is made again.
    const countPath = `${path}.events`;
    if (!existsSync(countPath) || !existsSync(path)) {
      console.error(`generating ${path}`);
      const events = await dataset.write(path, this.megabytes * 1e6, (other) => this.ensure(other));
      writeFileSync(countPath, String(events));
    }
    const files = dataset.folder ? readdirSync(path).map((file) => join(name, file)) : [name];
    return { path, files: files.sort(), events: Number(readFileSync(countPath, 'utf8')) };
  }
}

/** Whether the input can be made here: the real logs live outside the project. */
export function isAvailable(name) {
  const { source } = DATASETS[name];
  return source === undefined || existsSync(source);
}
