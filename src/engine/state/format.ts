// A state is lines of JSON: a header, entries, and an end that vouches for them. docs/state-format.md fixes the form.

import { createHash, type Hash } from 'node:crypto';
import { canonicalJson, toJson } from '../../core/json.js';
import type { Parameters } from '../../plan/lower.js';

export const STATE_VERSION = 1;

/** Which of the `of` parts of one input a state covers. */
export interface Coverage {
  readonly input: string;
  readonly of: number;
  readonly parts: readonly number[];
}

export interface Header {
  readonly mql_state: number;
  readonly fingerprint: string;
  readonly query: string;
  readonly holds: 'groups' | 'events';
  readonly shards: readonly Coverage[];
}

export interface End {
  readonly end: true;
  readonly entries: number;
  readonly sha256: string;
  readonly events: number;
  readonly bad_lines: number;
}

export function digest(...parts: readonly (string | Uint8Array)[]): string {
  return parts
    .reduce((hash: Hash, part) => hash.update(part), createHash('sha256'))
    .digest('hex')
    .slice(0, 32);
}

// Saved states outlive releases, so this rests on the query's words and not on how any release parses them.
const WORDS = /--[^\r\n]*|'[^']*'|"[^"]*"|`[^`]*`|\s+/g;

/** The same for queries that differ only in comments, a final semicolon and the length of white space. */
export function fingerprintOf(query: string, params: Parameters): string {
  const isPlain = !query.includes('/');
  const squeezed = query
    .replace(WORDS, (word) => (/^['"`]/.test(word) ? word : ' '))
    .replace(WORDS, (word) => (/^\s/.test(word) ? ' ' : word));
  // Inside a /pattern/, spaces and dashes matter.
  const text = (isPlain ? squeezed : query).trim().replace(/\s*;$/, '');
  return digest(canonicalJson([text, params]));
}

/** Writes one state. The checksum covers the header and the entries, each with an LF. */
export class StateWriter {
  private readonly hash = createHash('sha256');
  private count = 0;

  header(header: Omit<Header, 'mql_state'>): Buffer {
    return this.hashed(Buffer.from(`${JSON.stringify({ mql_state: STATE_VERSION, ...header })}\n`));
  }

  /** `lines` have one character for each byte. */
  entries(lines: readonly string[]): Buffer {
    this.count += lines.length;
    return this.hashed(Buffer.from(lines.map((line) => `${line}\n`).join(''), 'latin1'));
  }

  end(events: number, badLines: number): Buffer {
    const end = {
      end: true,
      entries: this.count,
      sha256: this.hash.digest('hex'),
      events,
      bad_lines: badLines,
    } satisfies End;
    return Buffer.from(`${toJson(end)}\n`);
  }

  private hashed(bytes: Buffer): Buffer {
    this.hash.update(bytes);
    return bytes;
  }
}
