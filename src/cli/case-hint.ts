// A run keeps no event that failed its filter, so this hint looks at the start of the first file once more.

import { closeSync, openSync, readSync } from 'node:fs';
import { keysOfStep } from '../core/path.js';
import { elementsOf, isList } from '../core/value.js';
import { type InputSpec, statsOf } from '../input/open.js';
import { type Expr, isEventField } from '../plan/expression.js';
import { pathText } from '../plan/print.js';
import { quote } from '../syntax/quoting.js';

const HEAD_BYTES = 64 * 1024;
const MOST_TEXTS = 16;
const LONGEST_PAIR = 200;

interface Equality {
  readonly field: string;
  readonly key: string;
  readonly text: string;
}

/** Only those that would let more events through if they held more often. */
function equalitiesIn(condition: Expr): Equality[] {
  if (condition.kind === 'and' || condition.kind === 'or') return condition.operands.flatMap(equalitiesIn);
  if (condition.kind !== 'call' || (condition.name !== '==' && condition.name !== 'in')) return [];
  const [subject, other] = condition.args;
  if (!isEventField(subject) || other.kind !== 'constant') return [];
  const field = pathText(subject.path);
  const key = subject.path.flatMap(keysOfStep).at(-1) ?? '';
  const values = isList(other.value) ? elementsOf(other.value) : [other.value];
  return values.flatMap((text) => (typeof text === 'string' ? [{ field, key, text }] : []));
}

function headOf(path: string): string {
  const head = Buffer.allocUnsafe(HEAD_BYTES);
  try {
    const descriptor = openSync(path, 'r');
    const length = readSync(descriptor, head);
    closeSync(descriptor);
    return head.toString('utf8', 0, length);
  } catch {
    return '';
  }
}

function jsonPattern(text: string): string {
  return JSON.stringify(text).replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
}

/** For a filter that matched nothing. */
export function letterCaseHint(where: Expr | undefined, input: InputSpec | undefined): string | undefined {
  const equalities = where ? equalitiesIn(where).slice(0, MOST_TEXTS) : [];
  if (equalities.length === 0 || input?.kind !== 'file' || !statsOf(input)?.isFile()) return undefined;
  const head = headOf(input.path);
  for (const { field, key, text } of equalities) {
    if (key.length + text.length > LONGEST_PAIR || head.includes(JSON.stringify(text))) continue;
    const found = new RegExp(`${jsonPattern(key)}\\s*:\\s*(${jsonPattern(text)})`, 'i').exec(head)?.[1];
    if (found === undefined) continue;
    const spelling = quote(found.slice(1, -1));
    return `nothing matched, and letter case matters: the input has ${field} ${spelling}; ilike ignores case`;
  }
  return undefined;
}
