// A log's entry is a manifest, named by the log's device and inode, and the segments that the manifest lists.
// A manifest is four 32-bit words (checksum, version and two lengths), the contents, and then a description in JSON.

import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { causeText, hasCode } from '../../system/system-error.js';
import { isOwn } from './folder.js';
import type { LogState } from './log-state.js';

/** Raise this with any change to what is stored, or to how a log is read into it. */
const FORMAT_VERSION = 1;

const HEADER_BYTES = 16;
const WORD_BYTES = 4;

export interface Segment {
  readonly number: number;
  readonly name: string;
  readonly size: number;
}

export interface Manifest {
  readonly log: LogState;
  readonly segments: readonly Segment[];
  readonly contents: Uint8Array;
}

/** Why an entry cannot be used, as a clause for a note. */
export interface Problem {
  readonly problem: string;
}

export const DAMAGED: Problem = { problem: 'it is damaged' };

export const unreadable = (error: unknown): Problem => ({ problem: `it cannot be read (${causeText(error)})` });

export const entryName = (identity: string) => identity.replace(' ', '-');

/** Sums all words but the first. Loading zlib would take longer. Each step is reversible, so no one changed word is missed. */
function checksumOf(words: Int32Array): number {
  const { imul } = Math;
  let sum = words.length;
  for (let at = words.length - 1; at > 0; at--) sum = imul(sum ^ (sum >>> 15) ^ words[at], 0x2c1b3c6d);
  return sum;
}

export function encodeManifest({ contents, ...rest }: Manifest): Uint8Array {
  const description = Buffer.from(JSON.stringify(rest));
  const words = new Int32Array(Math.ceil((HEADER_BYTES + contents.length + description.length) / WORD_BYTES));
  const bytes = new Uint8Array(words.buffer);
  words.set([FORMAT_VERSION, contents.length, description.length], 1);
  bytes.set(contents, HEADER_BYTES);
  bytes.set(description, HEADER_BYTES + contents.length);
  words[0] = checksumOf(words);
  return bytes;
}

function decodeManifest(words: Int32Array): Manifest | Problem {
  if (words[0] !== checksumOf(words)) return DAMAGED;
  if (words[1] !== FORMAT_VERSION) return { problem: 'another version of mql made it' };
  const description = Buffer.from(words.buffer, HEADER_BYTES + words[2], words[3]).toString();
  return { ...JSON.parse(description), contents: new Uint8Array(words.buffer, HEADER_BYTES, words[2]) };
}

/** Undefined if there is none. */
export function readManifest(path: string): Manifest | Problem | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    const stats = fstatSync(descriptor);
    if (!isOwn(stats)) return { problem: 'it belongs to another user' };
    if (stats.size < HEADER_BYTES || stats.size % WORD_BYTES !== 0) return DAMAGED;
    const words = new Int32Array(stats.size / WORD_BYTES);
    readSync(descriptor, words, 0, stats.size, 0);
    return decodeManifest(words);
  } catch (error) {
    return hasCode(error, 'ENOENT') ? undefined : unreadable(error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export const isManifest = (read: Manifest | Problem | undefined): read is Manifest =>
  read !== undefined && 'log' in read;
