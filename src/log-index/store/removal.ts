// Removes entries: those that are asked for, and those that no log can use any more.

import { readdirSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { identityOf, statPath } from '../../input/files/identity.js';
import { isWithin, namesIn } from '../../system/paths.js';
import { entryOf, mayBeInUse } from './file-names.js';
import { isAt, isReplaced, type LogState, realPath } from './log-state.js';
import { entryName, isManifest, readManifest } from './manifest.js';

export interface Totals {
  readonly logs: number;
  readonly bytes: number;
}

/** The names of each entry's files. */
function entriesIn(folder: string): Map<string, string[]> {
  const entries = new Map<string, string[]>();
  for (const name of readdirSync(folder)) {
    const entry = entryOf(name);
    if (entry) entries.set(entry, [...(entries.get(entry) ?? []), name]);
  }
  return entries;
}

function sizeOf(folder: string, names: readonly string[]): number {
  return names.reduce((sum, name) => sum + (statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0), 0);
}

/** The manifest has the shortest name and goes first, so that no reader finds it without its segments. */
function remove(folder: string, names: readonly string[]): void {
  for (const name of names.toSorted()) rmSync(join(folder, name), { force: true, recursive: true });
}

/** With no folder, a query pays one `stat` and looks no further. */
function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch {
    // It holds something.
  }
}

function pathsByIdentity(folder: string): Map<string, string> {
  try {
    const files = namesIn(folder).map((name) => statPath(join(folder, name)));
    return new Map(files.flatMap(({ path, stats }) => (stats ? [[identityOf(stats), path]] : [])));
  } catch {
    return new Map();
  }
}

/** Makes a function that finds a log under its recorded name, or under another in the same folder. */
function logFinder(): (log: LogState) => string | undefined {
  const listings = new Map<string, Map<string, string>>();
  return (log) => {
    if (isAt(log.path, log)) return log.path;
    const folder = dirname(log.path);
    if (!listings.has(folder)) listings.set(folder, pathsByIdentity(folder));
    return listings.get(folder)?.get(log.identity);
  };
}

export function sweep(folder: string): Totals & { readonly removed: number } {
  const find = logFinder();
  const totals = { logs: 0, bytes: 0, removed: 0 };
  for (const [entry, names] of entriesIn(folder)) {
    // This comes before the manifest is read, or a build could commit and end in between.
    const idle = names.filter((name) => !mayBeInUse(folder, name));
    const manifest = readManifest(join(folder, entry));
    const path = isManifest(manifest) ? find(manifest.log) : undefined;
    const stats = path === undefined ? undefined : statPath(path).stats;
    const isKept = isManifest(manifest) && stats !== undefined && !isReplaced(manifest.log, stats);
    const listed = isManifest(manifest) ? manifest.segments.map(({ name }) => name) : [];
    const committed = manifest ? [entry, ...listed] : [];
    const leftovers = idle.filter((name) => name !== entry && !listed.includes(name));
    remove(folder, isKept ? leftovers : [...committed, ...leftovers]);
    if (isKept) {
      totals.logs++;
      totals.bytes += sizeOf(folder, committed);
    } else if (manifest) totals.removed++;
  }
  return totals;
}

/** Resolves the symbolic links in as much of a path as exists. */
function resolved(path: string): string {
  const parent = dirname(path);
  return realPath(path) ?? (parent === path ? path : join(resolved(parent), basename(path)));
}

/** Makes a test of whether an entry is for one of these files, or for a log under one of these directories. */
function selectorOf(folder: string, paths: readonly string[]): (entry: string) => boolean {
  const named = new Set(paths.map(statPath).map(({ stats }) => stats && entryName(identityOf(stats))));
  const places = new Set(paths.map((path) => resolved(resolve(path))));
  const find = logFinder();
  return (entry) => {
    if (named.has(entry)) return true;
    const manifest = readManifest(join(folder, entry));
    return isManifest(manifest) && isWithin(find(manifest.log) ?? manifest.log.path, places);
  };
}

export function drop(folder: string, paths: readonly string[]): Totals {
  const isSelected = paths.length > 0 ? selectorOf(folder, paths) : () => true;
  const totals = { logs: 0, bytes: 0 };
  for (const [entry, names] of entriesIn(folder)) {
    if (!isSelected(entry)) continue;
    if (names.includes(entry)) totals.logs++;
    totals.bytes += sizeOf(folder, names);
    remove(folder, names);
  }
  removeIfEmpty(folder);
  return totals;
}
