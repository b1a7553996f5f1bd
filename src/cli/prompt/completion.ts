// What Tab offers at the prompt. Fields and values come from a sample of the logs, which may hold any text.

import { MqlError } from '../../core/errors.js';
import { toJson } from '../../core/json.js';
import { member, type Value } from '../../core/value.js';
import { WINDOW_FUNCTIONS } from '../../plan/bind/over.js';
import { callableNames } from '../../plan/lower/calls.js';
import { quote } from '../../syntax/lex/quoting.js';
import { RESERVED, UNRESERVED } from '../../syntax/lex/words.js';
import { FORMATS } from '../option-table.js';
import type { Ask, AskOptions } from './ask.js';
import type { Sample } from './sample.js';

type Completions = [matches: string[], replaced: string];

/** Something to offer, and the bare text by which it is also found: `error` for `'error'`. */
interface Candidate {
  readonly written: string;
  readonly bare: string;
}

const LONGEST_OFFER = 200;
const MOST_KEPT_VALUES = 2000;
const MOST_OFFERED_VALUES = 30;
const MOST_OFFERED_NAMES = 200;
/** Keys wait while Tab is answered, so it gives up after this long. */
const PATIENCE_MS = 3000;

const KEYWORDS = [
  ...RESERVED,
  ...UNRESERVED,
  ...'exists fill filter interval offset over partition qualify union using with'.split(' '),
];
const COMPARISONS = ['==', '=', '!=', '<>'];

/** A text, a name with its path, an operator or any other character. The last one may lack its closing quote. */
const TOKEN =
  /[eE]'(?:[^'\\]|\\.?|'')*'?|'(?:[^']|'')*'?|"(?:[^"]|"")*"?|(?:[\p{L}\p{M}\p{N}_.@$:-]|`[^`]*`?|(?<=\S)\[(?:'[^']*'|[^\]'])*\]?)+(?:\(\))?|[=!<>]+|\S/gu;
const STARTS_TEXT = /^(?:[eE]?'|")/;
const STARTS_NAME = /^[\p{L}\p{M}\p{N}_.@$`-]/u;
/** What could command a terminal, reorder its text or hide in it. */
const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u;

export class Completer {
  private readonly caches = new WeakMap<Sample, Map<string, readonly Candidate[]>>();

  constructor(private readonly ask: Ask) {}

  /** `line` is the text before the cursor. */
  async complete(line: string, extra: { commands: readonly string[]; views: readonly string[] }): Promise<Completions> {
    const tokens: string[] = line.match(TOKEN) ?? [];
    const last = tokens.at(-1) ?? '';
    const typed = line.endsWith(last) && (STARTS_TEXT.test(last) || STARTS_NAME.test(last)) ? (tokens.pop() ?? '') : '';
    const before = tokens.map((token) => token.toLowerCase());
    const among = (words: readonly string[]): Completions => [matching(words.map(plain), typed), typed];
    if (tokens.length === 0 && typed.startsWith('.')) return among(extra.commands);
    if (before[0] === '.output') return among(tokens.length === 1 ? FORMATS : []);
    if (['.since', '.until', '.help'].includes(before[0])) return among([]);
    if (before.at(-1) === 'from' || before.at(-1) === 'join') return among(extra.views);

    const field = comparedField(tokens, before);
    const values =
      field === undefined ? [] : (await this.valuesOf(field)).filter(({ written }) => !isListed(written, tokens));
    const offered = matching(values, typed).slice(0, MOST_OFFERED_VALUES);
    if (offered.length > 0 || STARTS_TEXT.test(typed) || (field !== undefined && typed === '')) return [offered, typed];
    const fields = matching(await this.fields(), typed);
    // With nothing typed, the hundreds of functions would bury the fields.
    const words = typed === '' ? [] : wordsLike(typed);
    return [[...new Set([...fields, ...words])].slice(0, MOST_OFFERED_NAMES), typed];
  }

  private fields(): Promise<readonly Candidate[]> {
    return this.cached('', async (how) => {
      const names = (await this.ask.describe(how)).rows.map((row) => String(member(row, 'field')));
      return names
        .filter((name) => name.length <= LONGEST_OFFER && !UNSEEN.test(name) && name.isWellFormed())
        .map((written) => ({ written, bare: written.replaceAll('`', '') }));
    });
  }

  /** The commonest come first. */
  private valuesOf(field: string): Promise<readonly Candidate[]> {
    return this.cached(field, async (how) => {
      // A path through a list, such as `items[*].sku`, equals each of its values.
      const source = `(select ${field} as ${field.includes('[*]') ? 'each) unnest each as v' : 'v)'}`;
      const query = `select v, count(*) as n from ${source} group by v order by n desc limit ${MOST_KEPT_VALUES}`;
      return (await this.ask.query(query, how)).rows.flatMap((row) => literalOf(member(row, 'v')));
    });
  }

  private async cached(key: string, find: (how: AskOptions) => Promise<Candidate[]>): Promise<readonly Candidate[]> {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    try {
      const sample = await this.ask.sample();
      const cache = this.caches.get(sample) ?? new Map<string, readonly Candidate[]>();
      this.caches.set(sample, cache);
      const found = cache.get(key) ?? (await find({ inputs: [...sample.spread, ...sample.starts], signal }));
      cache.set(key, found);
      return found;
    } catch (error) {
      // What stands before `==` may be no field at all.
      if (error instanceof MqlError || signal.aborted) return [];
      throw error;
    }
  }
}

const plain = (word: string): Candidate => ({ written: word, bare: word });

function matching(candidates: readonly Candidate[], typed: string): string[] {
  const bareTyped = typed.startsWith('`') ? typed.replaceAll('`', '') : typed.replace(/^['"]/, '');
  const matches = candidates.filter(
    ({ written, bare }) =>
      written.startsWith(typed) ||
      (bare.startsWith(bareTyped) && (!STARTS_TEXT.test(typed) || STARTS_TEXT.test(written))),
  );
  return [...new Set(matches.map(({ written }) => written))];
}

/** Keywords and functions, in capitals if that is how the user types. */
function wordsLike(typed: string): string[] {
  const lower = typed.toLowerCase();
  const calls = [...callableNames(), ...WINDOW_FUNCTIONS.keys()].map((name) => `${name}(`);
  const rests = [...KEYWORDS, ...calls]
    .filter((word) => word.startsWith(lower))
    .map((word) => word.slice(typed.length));
  return rests
    .sort()
    .map((rest) => typed + (typed !== lower && typed === typed.toUpperCase() ? rest.toUpperCase() : rest));
}

const isLiteral = (token: string) => STARTS_TEXT.test(token) || /^(?:-?[\d.]|true$|false$)/.test(token);

/** How many tokens come before the literals and commas at the end. */
const listStart = (tokens: readonly string[]) =>
  tokens.findLastIndex((token) => token !== ',' && !isLiteral(token)) + 1;

const isListed = (literal: string, tokens: readonly string[]) => tokens.includes(literal, listStart(tokens));

/** The field whose value comes next, as after `level ==` or `level not in ('warn',`. */
function comparedField(tokens: readonly string[], lower: readonly string[]): string | undefined {
  let at = tokens.length - 2;
  if (!COMPARISONS.includes(tokens[at + 1])) {
    const open = listStart(tokens) - 1;
    if (tokens[open] !== '(' || lower[open - 1] !== 'in' || !['(', ','].includes(tokens[at + 1])) return undefined;
    at = open - (lower[open - 2] === 'not' ? 3 : 2);
  }
  return at >= 0 && STARTS_NAME.test(tokens[at]) ? tokens[at] : undefined;
}

function literalOf(value: Value): Candidate | [] {
  if (typeof value === 'boolean' || typeof value === 'bigint' || Number.isFinite(value)) return plain(toJson(value));
  // U+FFFD may stand for bytes that are not UTF-8, which no literal spells.
  if (typeof value !== 'string' || value.length > LONGEST_OFFER || /[\p{Cs}\ufffd]/u.test(value)) return [];
  if (!UNSEEN.test(value)) return { written: quote(value), bare: value };
  const spell = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const escaped = value
    .replaceAll('\\', '\\\\')
    .replace(new RegExp(UNSEEN, 'gu'), (unseen) => unseen.split('').map(spell).join(''));
  return escaped.length > LONGEST_OFFER ? [] : { written: `E${quote(escaped)}`, bare: value };
}
