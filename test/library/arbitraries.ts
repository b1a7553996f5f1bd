// Events and conditions over so few fields and values that they often meet, in every type and spelling.
import fc from 'fast-check';

const oneOf = fc.constantFrom;
const TEXTS = [
  '',
  'a',
  'ab',
  'abc',
  'xabcdx',
  'ABC',
  'bcd',
  'é',
  'ǩ😀',
  'a"b',
  'a\\b',
  'true',
  '1',
  '1.0',
  '1e1',
  '-0',
];
const TIMES = ['2027-01-03T10:00:00Z', '2027-01-03T19:00:00+09:00', '2027-01-03'];
const NUMBERS = [0, 1, -1, 1.5, 2, 10, 1e15, 1798970400];

const scalar = oneOf(...TEXTS, ...TIMES, ...NUMBERS, true, false, null);
const list = fc.array(scalar, { maxLength: 3 });
const value = fc.oneof({ arbitrary: scalar, weight: 6 }, list, fc.record({ x: scalar }));
const fields = { a: value, b: value, c: fc.record({ x: value }), 'c.x': scalar, list };

export const event = fc.record(fields, { requiredKeys: [], noNullPrototype: true });

const field = oneOf('a', 'a', 'b', 'c.x', "e['c']['x']", 'a.x', 'list[0]', 'list[-1]', 'list[*]', 'list', 'lower(a)');
const text = oneOf(...TEXTS, ...TIMES).map((content) => `'${content}'`);
const number = oneOf(...NUMBERS).map(String);
const literal = fc.oneof(text, number, oneOf('true', 'false', 'null'));
const ordered = fc.oneof(number, number, text);
const listOf = (item) => fc.array(item, { minLength: 1, maxLength: 4 }).map((items) => `(${items.join(', ')})`);
const words = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part))).map((all) => all.join(' '));

const test = fc.oneof(
  words(field, oneOf('==', '==', '!='), literal),
  words(literal, '==', field),
  words(field, oneOf('<', '<=', '>', '>='), ordered),
  words(number, oneOf('<', '>='), field),
  words(field, 'between', number, 'and', number),
  words(field, oneOf('in', 'in', 'not in'), listOf(literal)),
  words(field, '==+', fc.oneof(text, listOf(text))),
  words(field, '==*', listOf(text)),
  words(field, oneOf('like', 'ilike'), oneOf("'a%'", "'%bc'", "'%a%c%'", "'a_c'", "'1%'", "'%'", "'true'")),
  words(field, oneOf('=~', '==~', '!~'), oneOf('/a.c/', '/^ab/', '/ab|cd/', '/(?i)abc/', '/.*bc.*/', '/1?0/', '/a?/')),
  words(oneOf('contains(', 'starts_with(', 'ends_with('), field, ',', fc.oneof(text, text, number), ')'),
  oneOf('a', 'has(b)', 'a is null', 'a == b'),
);

export const { condition } = fc.letrec((tie) => ({
  condition: fc.oneof(
    { maxDepth: 2 },
    { arbitrary: test, weight: 3 },
    { arbitrary: words('(', tie('condition'), oneOf('and', 'and', 'or'), tie('condition'), ')'), weight: 3 },
    words('not (', tie('condition'), ')'),
  ),
}));

export const SAMPLES = ['sample 50%', `sample {"strategy":"STICKY","keys":["a"],"threshold":5000}`];

/** Queries that write each row as its event is read. */
export const STREAMING = [
  'select *',
  'select a, c.x, list[0] as head',
  'select * except (a), b as other',
  "select e[^'c'], length(a) as size",
  'select a, lag(a) as before',
  'select raw() as text, line() as line',
  'select b, item unnest list as item',
];

export const COLLECTING = [
  'select count(*) as n',
  'select a, count(*) as n, first(b) as b, list(c.x) as xs group by a',
  'select a, count(distinct b) as n group by a having n > 0 order by n desc limit 2',
  'select count(*) as n window |3|',
  'select count(*) as n window 1d on a',
  'select count(*) as n window 60',
  'select a limit 2',
  'select distinct b',
  'select b order by a desc limit 3',
  'select item, count(*) as n unnest list as item group by item',
  'select n, count(*) as groups from (select a, count(*) as n group by a) group by n',
];

export const filtered = (shapes) => words(oneOf(...shapes), 'where', condition);

export function deepFreeze(given) {
  if (typeof given === 'object' && given !== null) for (const inner of Object.values(given)) deepFreeze(inner);
  return Object.freeze(given);
}
