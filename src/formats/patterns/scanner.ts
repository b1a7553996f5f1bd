// Hands the kernel the patterns that read text logs: those of `--parse`, and then the known ones. They are loaded
// when a line first needs them, so JSON pays nothing.

import { UsageError } from '../../core/errors.js';
import { PatternError } from '../../functions/regex/error.js';
import { compileProgram } from '../../functions/regex/program.js';
import { FIELD_OWN_MESSAGE, FIELD_VALUE, PARSED_LINES } from '../../kernel/formats/layout.js';
import {
  CURSOR_ACCESS_PATTERN,
  CURSOR_FILE_DATE,
  CURSOR_PARSED_GROUPS,
  CURSOR_PARSED_KEY_BYTES,
  CURSOR_PATTERNS,
} from '../../kernel/layout.js';
import type { Heap } from '../../scan/heap.js';
import { LineScanner } from '../../scan/line-scanner.js';
import { precompiled } from './precompiled.js';
import { type LinePattern, linePatterns, SPECIAL_GROUPS } from './table.js';

/** What an input's text lines are read with, besides their kinds. */
export interface PatternSettings {
  /** The patterns of `--parse`. */
  readonly parse?: readonly string[];
  /** When the file was last written, in epoch milliseconds. A stream is being written now. */
  readonly writtenAt?: number;
}

interface Field {
  readonly name: string;
  readonly group: number;
  readonly reading: number;
}

/** The writer's clock may be this far ahead of UTC. */
const EASTMOST_ZONE_MS = 14 * 3_600_000;
/** A key's quotes, colon and comma, and its value's quotes. */
const KEY_PUNCTUATION = 6;

const programs = new Map<string, ReturnType<typeof compileProgram>>();

function programOf(source: string) {
  const program = programs.get(source) ?? precompiled(source) ?? compileProgram(source);
  programs.set(source, program);
  return program;
}

/** Throws a `UsageError` for a pattern that `--parse` cannot use. */
export function checkLinePattern(pattern: string): void {
  try {
    if (programOf(pattern).names.some(Boolean)) return;
  } catch (error) {
    throw error instanceof PatternError ? new UsageError(`--parse '${pattern}': ${error.message}`, error.hint) : error;
  }
  throw new UsageError(`--parse '${pattern}' has no named group`, 'name each field, as in (?<status>\\d+)');
}

function fieldsOf({ kind, pattern }: Omit<LinePattern, 'sample' | 'fields'>): Field[] {
  const fields = programOf(pattern).names.flatMap((name, group) => {
    if (name === undefined) return [];
    if (kind === PARSED_LINES) return { name, group, reading: name === 'message' ? FIELD_OWN_MESSAGE : FIELD_VALUE };
    const [field, reading] = specialGroup(name);
    return { name: field, group, reading };
  });
  // The groups of one field stand together, since only the first that took part counts.
  const names = fields.map(({ name }) => name);
  const order = kind !== PARSED_LINES && names.includes('message') ? ['time', 'level', ...names] : names;
  return fields.sort((a, b) => order.indexOf(a.name) - order.indexOf(b.name));
}

function specialGroup(group: string): readonly [field: string, reading: number] {
  const name = group.replace(/\d$/, '');
  return SPECIAL_GROUPS[name] ?? [name, FIELD_VALUE];
}

const groupsIn = (pattern: string) => [...pattern.matchAll(/\(\?P?<(\w+)>/g)].map(([, name]) => name);

/** The texts that an event may hold though its line does not: the keys, and the levels of letters and priorities. */
let knownWords: string | undefined;
const MADE_TIME = '0000-00-00T00:00:00.000000000';

/** A scanner of lines that also reads text logs. */
export class PatternScanner extends LineScanner {
  private parse: readonly string[] = [];
  private blocks: number[] = [];

  /** `wantedKeys` are the only keys that the query reads, if they are known. Other fields are then left out. */
  constructor(
    heap: Heap,
    private readonly wantedKeys?: ReadonlySet<string>,
  ) {
    super(heap);
    heap.patternLoaders.set(this.cursor, () => this.load());
    this.needles.mayBeAdded = (text, isSearched) => this.mayAdd(text, isSearched);
  }

  override accept(lineKinds: number, { parse = [], writtenAt = Date.now() }: PatternSettings = {}): void {
    super.accept(lineKinds);
    this.set(CURSOR_ACCESS_PATTERN, 0);
    const date = new Date(writtenAt + EASTMOST_ZONE_MS);
    this.set(CURSOR_FILE_DATE, date.getUTCFullYear() * 10_000 + (date.getUTCMonth() + 1) * 100 + date.getUTCDate());
    if (parse.length === this.parse.length && parse.every((pattern, i) => pattern === this.parse[i])) return;
    this.parse = parse;
    for (const block of this.blocks.splice(0)) this.heap.kernel.release(block);
    this.set(CURSOR_PATTERNS, 0);
    const groups = parse.map(groupsIn);
    const keyBytes = groups.map((names) => [...names, 'message', 'text'].join(' '.repeat(KEY_PUNCTUATION)).length);
    this.set(CURSOR_PARSED_GROUPS, Math.max(0, ...groups.map((names) => names.length)));
    this.set(CURSOR_PARSED_KEY_BYTES, Math.max(0, ...keyBytes));
  }

  /** Whether an event that a pattern made may hold this text although its line does not. */
  private mayAdd(text: string, isSearched = false): boolean {
    const groups = this.parse.flatMap(groupsIn);
    // A search reads an entry's `text`, which is its line unless a group has that name.
    if (isSearched && !groups.includes('text')) return false;
    knownWords ??= linePatterns()
      .flatMap(({ pattern }) => groupsIn(pattern).map((group) => specialGroup(group)[0]))
      .concat('trace debug info notice warn error fatal')
      .join(' ');
    return (
      knownWords.includes(text) ||
      MADE_TIME.includes(text.replace(/\d/g, '0').replace(',', '.')) ||
      groups.some((name) => name.toLowerCase().includes(text.toLowerCase()))
    );
  }

  /** Writes a list of the kernel's `LinePattern`, and gives its address. */
  private load(): number {
    const all = [...this.parse.map((pattern) => ({ kind: PARSED_LINES, pattern })), ...linePatterns()];
    return all.reduceRight((next, pattern) => this.describe(pattern, next), 0);
  }

  private describe(entry: Omit<LinePattern, 'sample' | 'fields'>, next: number): number {
    const { heap, wantedKeys } = this;
    const kept = (block: number) => {
      this.blocks.push(block);
      return block;
    };
    const all = fieldsOf(entry);
    // The hint for an absent key names the event's other keys, so then they are all needed.
    const isNarrow = wantedKeys && [...wantedKeys].every((key) => all.some(({ name }) => name === key));
    const fields = all.filter(({ name }) => !isNarrow || name === '' || wantedKeys.has(name));
    const words = fields.flatMap(({ name, group, reading }, i) => {
      const label = Buffer.from(`,${JSON.stringify(name)}:`);
      const others = fields.slice(i + 1).filter((field) => field.name === name).length;
      return [kept(heap.store(label)), label.length, this.wantedOffsetOf(name), group, reading, others];
    });
    const { code, names } = programOf(entry.pattern);
    const groups = Math.max(names.length, entry.unless ? programOf(entry.unless).names.length : 0);
    const unless = entry.unless ? kept(heap.store(programOf(entry.unless).code)) : 0;
    const captures = kept(heap.kernel.allocate(3 * 8 * groups));
    const textOffset = all.some(({ name }) => name === 'text') ? 0 : this.wantedOffsetOf('text');
    const head = [
      next,
      entry.kind,
      kept(heap.store(code)),
      unless,
      ...[0, 1, 2].map((i) => captures + i * 8 * groups),
      textOffset,
    ];
    const levelGroups = all.reduce((bits, { name, group }) => (name === 'level' ? bits | (1 << group) : bits), 0);
    const takesMessage = Number(all.some(({ name }) => name === 'message'));
    return kept(heap.storeWords([...head, levelGroups, takesMessage, fields.length, ...words]));
  }
}
