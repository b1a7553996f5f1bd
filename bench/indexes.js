// The indexes of a store's inputs. They lie in a cache of their own, which only a command that asks for it can see.
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { execute, mql } from './processes.js';

export const withCache = (cache, command) => ['env', `XDG_CACHE_HOME=${cache}`, ...command];

export const indexCommand = (cache, files, build, flags = []) =>
  withCache(cache, mql(build, ...flags, '--index', ...files));

export function indexBytes(cache) {
  const folder = join(cache, 'mql/index');
  const entries = existsSync(folder) ? readdirSync(folder, { recursive: true }) : [];
  return entries
    .map((entry) => statSync(join(folder, entry)))
    .reduce((sum, stat) => sum + (stat.isFile() ? stat.size : 0), 0);
}

const emptied = new Set();

/** Emptied when a run first asks for it, since another build of mql may have filled it. */
export function indexCache(store) {
  const cache = join(store.folder, 'index-cache');
  if (!emptied.has(cache)) rmSync(cache, { recursive: true, force: true });
  emptied.add(cache);
  return cache;
}

/** Quick for an input that has its index already. */
export function ensureIndex(input, store, build) {
  execute(indexCommand(indexCache(store), store.get(input).files, build), store);
}
