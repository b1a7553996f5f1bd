import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { program } from '../processes.js';
import { DATASETS } from './datasets.js';
import { times } from './random.js';

/** Raise this when a generator changes, so that nobody measures stale data. */
const VERSION = 1;

/** The cached inputs of one size. Commands run in its folder and name them by their plain file names. */
export class Store {
  constructor(megabytes) {
    this.megabytes = megabytes;
    this.folder = resolve(process.env.MQL_BENCH_DATA || join(tmpdir(), 'mql-bench'), `v${VERSION}-${megabytes}mb`);
    mkdirSync(this.folder, { recursive: true });
  }

  /** Generates those of the inputs that are not cached, one on each core. */
  async prepare(names) {
    const missing = [...new Set(names)].filter((name) => !this.#has(name));
    const sources = missing.flatMap((name) => DATASETS[name].from ?? []);
    if (sources.length > 0) await this.prepare(sources);
    const work = async () => {
      while (missing.length > 0) {
        const name = missing.shift();
        if (this.#has(name)) continue;
        console.error(`generating ${join(this.folder, name)}`);
        const [node, ...args] = program('generate.js', String(this.megabytes), name);
        await promisify(execFile)(node, args);
      }
    };
    await Promise.all(times(availableParallelism(), work));
  }

  generate(name) {
    const { write, from } = DATASETS[name];
    const events = write(join(this.folder, name), this.megabytes * 1e6, from && this.get(from));
    writeFileSync(this.#countPath(name), String(events));
  }

  /** The `{ path, files, events }` of a prepared input. */
  get(name) {
    const path = join(this.folder, name);
    const files = DATASETS[name].folder ? readdirSync(path).map((file) => join(name, file)) : [name];
    return { path, files: files.sort(), events: Number(readFileSync(this.#countPath(name), 'utf8')) };
  }

  #has(name) {
    return existsSync(this.#countPath(name)) && existsSync(join(this.folder, name));
  }

  /** Written last, so an interrupted input is made again. */
  #countPath(name) {
    return join(this.folder, `${name}.events`);
  }
}

/** Whether the input can be made here: the real logs live outside the project. */
export function isAvailable(name) {
  const { source } = DATASETS[name];
  return source === undefined || existsSync(source);
}
