import { textOf } from '../core/json.js';
import { type Numeric, narrowed, spelledNumber } from '../core/number.js';
import { compareInstants, Instant, readTime } from '../core/time.js';
import { isList, isNull, type Value } from '../core/value.js';
import { equals, order } from './compare.js';
import { withoutMembers } from './member-text.js';
import { type Anchoring, compileTest, PatternError } from './regex/index.js';
import { containsAny, oneOf, pieces } from './regex/literal-test.js';
import { ArgumentError, type FunctionEntry, type Implementation } from './signature.js';

export type Ordering = '<' | '<=' | '>' | '>=';

const HOLDS: Readonly<Record<Ordering | '==', (sign: number) => boolean>> = {
  '<': (sign) => sign < 0,
  '<=': (sign) => sign <= 0,
  '>': (sign) => sign > 0,
  '>=': (sign) => sign >= 0,
  '==': (sign) => sign === 0,
};

export function isOrdering(name: string): name is Ordering {
  return name !== '==' && Object.hasOwn(HOLDS, name);
}

/** The name of a comparison's form for when one side is known to be a time. */
export function timed(operator: string): string {
  return `time ${operator}`;
}

function test(bind: FunctionEntry['bind']): FunctionEntry {
  return { parameters: ['any', 'any'], returns: 'boolean', bind };
}

function ordering(operator: Ordering): Implementation {
  const holds = HOLDS[operator];
  return (a, b) => holds(typeof a === 'number' && typeof b === 'number' && a !== b ? a - b : order(a, b));
}

function timeComparison(operator: Ordering | '=='): Implementation {
  const holds = HOLDS[operator];
  const plain = operator === '==' ? equals : ordering(operator);
  const left = new Instant();
  const right = new Instant();
  let lastRight: Value;
  let rightIsTime = false;
  return (a, b) => {
    if (b !== lastRight) {
      lastRight = b;
      rightIsTime = readTime(b, right);
    }
    return rightIsTime && readTime(a, left) ? holds(compareInstants(left, right)) : plain(a, b);
  };
}

function equalTo(constant: Value): Implementation {
  if (isNull(constant)) return isNull;
  const onlyItself =
    typeof constant === 'boolean' || (typeof constant === 'string' && spelledNumber(constant) === null);
  return onlyItself ? (a) => a === constant : equals;
}

/** One spelling for a number that may be a double or a bigint, as a key of a Map or Set. */
export function numberKey(number: Numeric): Numeric {
  return typeof number === 'number' && !Number.isSafeInteger(number) && Number.isInteger(number)
    ? narrowed(BigInt(number))
    : number;
}

function inSet(items: readonly Value[]): Implementation {
  const texts = new Set<string>();
  const numbers = new Set<Numeric | null>();
  const spelled = new Set<Numeric>();
  const others: Value[] = [];
  for (const item of items) {
    if (typeof item === 'string') {
      texts.add(item);
      const number = spelledNumber(item);
      if (number !== null) spelled.add(numberKey(number));
    } else if (typeof item === 'number' || typeof item === 'bigint') numbers.add(numberKey(item));
    else others.push(item);
  }
  return (a) => {
    if (typeof a === 'number' || typeof a === 'bigint') return numbers.has(numberKey(a)) || spelled.has(numberKey(a));
    if (typeof a !== 'string') return others.length > 0 && isAmong(a, others);
    if (texts.has(a)) return true;
    const number = numbers.size > 0 ? spelledNumber(a) : null;
    return number !== null && numbers.has(numberKey(number));
  };
}

function isAmong(a: Value, list: Value): boolean {
  if (!isList(list)) return false;
  for (const item of list) if (equals(a, item)) return true;
  return false;
}

/** The texts of a list's elements, or of a single value. */
export function textsOf(value: Value): string[] {
  return (isList(value) ? value : [value]).map(textOf).filter((text) => text !== null);
}

function onText(holds: (text: string) => boolean): Implementation {
  return (a) => {
    const text = typeof a === 'string' ? a : textOf(a);
    return text !== null && holds(text);
  };
}

function textTest(against: (texts: string[]) => (text: string) => boolean): FunctionEntry {
  return test(([, right]) =>
    right ? onText(against(textsOf(right.value))) : (a, b) => onText(against(textsOf(b)))(a),
  );
}

function patternTest(anchoring: Anchoring): FunctionEntry {
  const bind: FunctionEntry['bind'] = ([, pattern]) => {
    try {
      return onText(compileTest(String(pattern?.value), anchoring));
    } catch (error) {
      throw error instanceof PatternError ? new ArgumentError(1, error.message, error.hint) : error;
    }
  };
  return { parameters: ['any', 'pattern'], returns: 'boolean', bind };
}

const ORDERINGS = ['<', '<=', '>', '>='] as const;

/** The operators, under the names that plans use. `!=` and the other negated forms are `not` around these. */
export const OPERATORS: ReadonlyMap<string, FunctionEntry> = new Map<string, FunctionEntry>([
  ['==', test(([, right]) => (right ? equalTo(right.value) : equals))],
  ...ORDERINGS.map((operator) => [operator, test(() => ordering(operator))] as const),
  ...[...ORDERINGS, '==' as const].map(
    (operator) => [timed(operator), { ...test(() => timeComparison(operator)), readsTime: true }] as const,
  ),
  ['in', test(([, list]) => (list && isList(list.value) ? inSet(list.value) : isAmong))],
  ['==+', textTest(containsAny)],
  ['==*', textTest((texts) => (texts.length === 0 ? () => false : oneOf(texts)))],
  // Starts with the first text, ends with the last, and has the others between, in order.
  ['pieces', textTest((texts) => pieces(texts[0], texts.slice(1, -1), texts[texts.length - 1]))],
  ['==~', patternTest('whole')],
  ['=~', patternTest('anywhere')],
  [
    'without keys',
    {
      parameters: ['any', 'any'],
      returns: 'string',
      bind: () => (a, prefix) => withoutMembers(String(a), String(prefix)),
    },
  ],
  ['has', { parameters: ['any'], returns: 'boolean', bind: () => (a) => a !== undefined }],
  ['!', { parameters: ['any'], returns: 'boolean', bind: () => (a) => a === false || isNull(a) }],
]);
