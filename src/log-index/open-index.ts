// Opens a log and its index, if that still holds for the way in which the log is read.

import { closeSync } from 'node:fs';
import type { ListedInput } from '../input/file-index.js';
import { openSame } from '../input/files/identity.js';
import type { Blocks } from '../input/stored-blocks.js';
import { type Contents, keepsItsYears, type ReadingOptions, readingOf } from './contents.js';
import type { Stored, StoreReader } from './store/index-store.js';

export interface OpenIndex {
  readonly log: NonNullable<Blocks['log']>;
  readonly stored: Stored;
  readonly contents: Contents;
  close(): void;
}

/** Why a file's index is not used. The user is told of a fault even without `--explain`. */
export interface Unused {
  readonly reason: string;
  readonly isFault?: boolean;
}

export const OTHER_OPTIONS: Unused = { reason: 'the file was indexed with other options' };
const CHANGED: Unused = { reason: 'the file has changed' };

/** Gives undefined if the file has no index. */
export function openIndex(
  store: StoreReader,
  file: ListedInput,
  options: ReadingOptions,
): OpenIndex | Unused | undefined {
  const { path, listed } = file;
  let descriptor: number | undefined;
  try {
    descriptor = store.has(listed.identity) ? openSame(path, listed.identity) : undefined;
  } catch {
    // The scan will report why the file cannot be opened.
  }
  if (descriptor === undefined) return undefined;
  const log = { descriptor, size: listed.fingerprint.size };
  const stored = store.open({ path, ...log });
  if (!stored || 'problem' in stored) {
    closeSync(descriptor);
    return stored ? { reason: stored.problem, isFault: true } : CHANGED;
  }
  const close = () => {
    stored.close();
    closeSync(log.descriptor);
  };
  const contents: Contents = JSON.parse(stored.contents.toString());
  const isAlike = contents.reading === readingOf(file, options);
  const holds = keepsItsYears(contents, listed.writtenAt) && (contents.isCuttable || !stored.hasGrown);
  if (isAlike && holds) return { log, stored, contents, close };
  close();
  return isAlike ? CHANGED : OTHER_OPTIONS;
}
