// Generated events, as JSON text in varied spellings, and generated queries that read them.

import fc from 'fast-check';

const pick = fc.constantFrom;
const some = (item, maxLength, minLength = 0) => fc.array(item, { minLength, maxLength });

/** A template whose holes are arbitraries. */
export function text(strings, ...parts) {
  return fc.tuple(...parts).map((values) => String.raw({ raw: strings }, ...values));
}

const key = pick('"a"', '"b"', '"c"', '"a"', '"b"', '"a.b"', '"b.c"', '"\\u0061"', '"__proto__"', '"é"');

const scalar = pick(
  ...['null', 'true', 'false', '0', '-0', '1', '1.0', '10e-1', '2', '-3', '1.50', '0.25', '500', '5E2'],
  ...['9007199254740992', '9007199254740993', '-12345678901234567890', '1798970400'],
  ...[
    '""',
    '"1"',
    '"1.0"',
    '"500"',
    '"5\\u00300"',
    '"5e2"',
    '"api"',
    '"\\u0061pi"',
    '"/api/ping"',
    '"\\/api\\/ping"',
    '"API"',
    '"x\\"y"',
  ],
  ...['"a\\nb"', '"é"', '"\\u00e9"', '"😀"', '"\\ud83d\\ude00"', '"\ue000"', '"a\\u0000"', '"a"', '"true"'],
  ...['"2027-01-03T10:00:00Z"', '"2027-01-03 19:00:00+09:00"', '"2027-01-03T10:00:00.000000001Z"', '"2027-01-02"'],
);

function objectOf(value, maxLength) {
  return fc
    .tuple(some(fc.tuple(key, value), maxLength), pick('', '', ' '))
    .map(([members, gap]) => `{${members.map((member) => member.join(`${gap}:${gap}`)).join(`,${gap}`)}${gap}}`);
}

function valueText(depth) {
  if (depth === 0) return scalar;
  const inner = valueText(depth - 1);
  const list = fc.tuple(some(inner, 3), pick(',', ', ')).map(([items, comma]) => `[${items.join(comma)}]`);
  return fc.oneof(scalar, scalar, list, objectOf(inner, 3));
}

export const jsonValue = valueText(2);
const eventLine = objectOf(jsonValue, 6);

export const field = pick(
  ...['a', 'b', 'c', 'a', 'b', 'é', '__proto__', 'a.b', 'a.b.c', 'b.c', "e['a']['b']", "e['a.b']"],
  ...['a[0]', 'b[-1]', 'a[1].b', 'c.a[0]'],
);
const elements = pick('a[*]', 'b[*]', 'a[*].b', 'a[*][*]', 'a.b[*]', 'c[*][0]');
const words = pick("'api'", "'/api/ping'", "'é'", "'😀'", "'x\"y'", "'a'", "'1'", "'500'", "'true'", "''", "'1.5'");
const literal = fc.oneof(
  words,
  pick('1', '1.5', '0', '500', '9007199254740993', 'null', 'true', "'2027-01-03T10:00:00Z'"),
);
const pattern = pick(
  '/.*api.*/',
  '/api|é/',
  '/.*api.*ping/',
  '/^a/',
  '/(?i)api/',
  '/1.5/',
  '/ping$/',
  '/a.b/',
  '/500/',
);

function valueOver(condition) {
  const operand = fc.oneof(field, field, pick('1', '2.5', '0', '9007199254740993'));
  return fc.oneof(
    { arbitrary: field, weight: 5 },
    text`(${operand} ${pick('+', '-', '*', '/', '%')} ${operand} ${pick('+', '*')} ${operand})`,
    text`${pick('lower', 'length', 'typeof', 'string', 'number', 'abs', 'timestamp')}(${field})`,
    text`${pick('coalesce', 'concat', 'nullif')}(${field}, ${fc.oneof(field, literal)})`,
    ...(condition ? [text`case when ${condition} then ${field} else ${literal} end`] : []),
  );
}

const subject = fc.oneof({ arbitrary: valueOver(undefined), weight: 3 }, elements);
const comparison = pick('==', '==', '!=', '<', '<=', '>', '>=');

/** Tests that a line can only pass by holding some string. */
export const textTest = fc.oneof(
  text`${fc.oneof(field, elements)} ${pick('==', '==+', '==*')} ${words}`,
  text`${field} ${pick('in', '==+', '==*')} (${words}, ${words})`,
  text`${field} ${pick('=~', '==~')} ${pattern}`,
  text`${pick('contains', 'starts_with', 'ends_with')}(${field}, ${words})`,
  text`${field} ${pick('like', 'ilike')} ${pick("'%api%'", "'/api%g'", "'_pi'", "'%1.5%'")}`,
);

const number = pick('1', '0', '1.5', '-3', '500', '0.25', '9007199254740992', '9007199254740993', "'500'", "'1.0'");

/** Tests that a line can only pass by holding some key. */
export const keyTest = fc.oneof(
  text`${fc.oneof(field, field, elements)} ${comparison} ${number}`,
  text`${field} in (${number}, ${fc.oneof(number, words)})`,
  text`${field} between ${number} and ${number}`,
  text`has(${field})`,
  text`${field} ${pick('is not null', '!= null', 'not in (1, null)')}`,
);

const test = fc.oneof(
  textTest,
  text`${subject} ${comparison} ${fc.oneof(literal, subject)}`,
  text`${literal} ${comparison} ${fc.oneof(subject, literal)}`,
  text`${subject} ${pick('in', 'not in')} (${literal}, ${fc.oneof(literal, field)})`,
  text`(a == ${literal} or a == ${literal} or ${field} == ${literal})`,
  text`${subject} ${pick('between', 'not between')} ${literal} and ${literal}`,
  text`${pick('', '!', 'has')}(${field})`,
  pick('true', 'false', 'null'),
);

function conditionOver(inner) {
  return fc.oneof(inner, text`(${inner} ${pick('and', 'or')} ${inner})`, text`${pick('not ', '!')}(${inner})`);
}

export const condition = conditionOver(conditionOver(test));
export const expression = valueOver(test);

const named = (item) => some(item, 3, 1).map((items) => items.map((part, i) => `${part} as v${i}`).join(', '));

export const columns = fc.oneof(
  named(fc.oneof(expression, elements, condition)),
  fc.subarray(['a.b', 'a[0]', 'b', 'b.c', 'c.a[0]', 'c.b', '__proto__', 'é'], { minLength: 1 }).map(String),
  text`* except (${fc.oneof(field, elements)})`,
  text`*, ${expression} as v0`,
  text`*, coalesce(${expression}, a) as a`,
  pick('*', "e[^'a']", "c, e[^'b']"),
);

// Sums are of integers, since the last digit of a sum of fractions may depend on the cut.
export const aggregate = fc.oneof(
  text`${pick('count', 'min', 'max', 'first', 'last', 'list')}(${pick('', 'distinct ')}${subject})`,
  text`${pick('p90', 'median')}(${pick('', 'distinct ')}${fc.oneof(field, elements)})`,
  text`${pick('sum', 'avg')}(${pick('', 'distinct ')}length(${field}))`,
  text`${pick('min_by', 'max_by')}(${field}, ${field})`,
  text`count_if(${test})`,
);
const ordering = text`order by ${pick('v0', 'v0 desc', '1 desc, 1')} ${pick('', 'limit 1', 'limit 7')}`;
const source = pick(
  '',
  '',
  'sample 50%',
  'unnest a as b',
  'sample {"strategy":"STICKY","keys":["a"],"threshold":5000}',
);
const window = pick('', '', 'window |7|', 'window 2d 1d on b');

/** A query whose rows depend on several events. */
export const collectingQuery = fc.oneof(
  text`select ${pick('', 'distinct')} ${named(expression)} ${source} ${window} ${fc.oneof(ordering, pick('', 'limit 9'))}`,
  text`select ${named(aggregate)} ${source} ${window} ${pick('', 'where has(a)')}`,
  text`select ${named(aggregate)}, ${expression} as k ${source} ${window} group by k ${fc.oneof(ordering, pick(''))}`,
);

export function eventLines(count, seed) {
  return fc.sample(eventLine, { numRuns: count, seed, unbiased: true });
}
