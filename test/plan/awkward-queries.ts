// Nested queries over events whose keys are null, missing, dotted or nested: where a plan rule is likeliest to slip.
import fc from 'fast-check';
import { text } from '../support/generators.js';
import { ndjson } from '../support/run.js';

const pick = fc.constantFrom;
const maybe = (arbitrary) => fc.oneof(fc.constant(''), arbitrary);
const rarely = (arbitrary) => fc.oneof({ weight: 3, arbitrary: fc.constant('') }, { weight: 1, arbitrary });

const scalar = pick(null, 1, 2, 'x', 'y');
const small = fc.record({ b: scalar, c: scalar }, { requiredKeys: [], noNullPrototype: true });
const event = fc.record(
  {
    k: pick(1, 1, 2, null),
    a: fc.oneof(scalar, small),
    'a.b': scalar,
    b: scalar,
    c: fc.oneof(scalar, small),
    t: fc.integer({ min: 1800000000, max: 1800000005 }),
    l: fc.array(fc.oneof(scalar, small), { maxLength: 3 }),
  },
  { requiredKeys: [], noNullPrototype: true },
);

export const events = fc.array(event, { minLength: 3, maxLength: 7 }).map(ndjson);

const bare = pick('k', 'a', 'b', 'c', 'a.b', 'a.c', 'c.b', "e['a.b']", "e['a']['b']", 'l[0]', 'l[0].b', 'n', 'value');

function over(field) {
  const test = fc.oneof(
    text`${field} == ${pick("'x'", '1', 'null')}`,
    text`${field} != ${pick("'x'", 'null')}`,
    text`${pick('', 'not ')}has(${field})`,
    text`l[*].b == ${field}`,
    text`${field} ${pick('in', 'not in')} (select ${bare} from other)`,
  );
  const where = maybe(text`where ${test} ${maybe(text`${pick('and', 'or')} ${test}`)}`);
  const named = text`${fc.oneof(field, text`coalesce(${field}, 'z')`, text`if(l[*].b == 1, ${field})`)} as ${pick('a', 'b', 'n', "'a.b'")}`;
  const item = fc.oneof(field, field, named, pick('*', '* except (a)', '* except (a.b)', "e[^'a']", 'c.*'));
  const items = fc.array(item, { minLength: 1, maxLength: 3 }).map((list) => list.join(', '));
  const ending = text`${rarely(text`order by ${field} ${pick('', 'desc', 'nulls first')}`)} ${rarely(pick('limit 3', 'limit 2 offset 1'))}`;
  const window = rarely(pick('window 2 on t', 'window 4 2 on t'));
  const qualify = rarely(text`qualify row_number() over (partition by ${field} order by t) <= 1`);
  return (from) =>
    fc.oneof(
      text`select ${rarely(pick('distinct'))} ${items} ${from} ${where} ${qualify} ${ending}`,
      text`select ${items} ${from} ${where} ${window} ${ending}`,
      text`select ${field} ${maybe(pick('as a', 'as k'))}, count(*) as n, first(${field}) as b ${from} ${where} ${window} group by 1 ${rarely(pick('order by n'))}`,
    );
}

const plain = over(bare);
const joined = over(fc.oneof(bare, text`${pick('x', 'y')}.${pick('k', 'a', 'b', 'a.b', 'l[0]', 'n')}`));
const unnest = rarely(pick('unnest l', 'unnest l as c', 'unnest l as n', 'unnest c as b'));

function around(inner) {
  const side = (name) => fc.oneof(fc.constant(name), text`(${inner})`);
  const matching = fc.oneof(
    pick('using (k)', 'on x.k = y.k', 'on k = b'),
    text`on x.k = y.k and ${pick('x.b', 'y.b', 'c')} != 'x'`,
  );
  return fc.oneof(
    plain(text`from (${inner}) ${unnest}`),
    plain(text`from ((${inner}) union ${pick('', 'all')} (${inner}))`),
    joined(
      text`from ${side('log')} x ${pick('', 'left', 'right', 'full')} join ${side('other')} y ${matching} ${unnest}`,
    ),
    plain(text`from ${side('log')} join other 5 seconds on k`),
  );
}

const simple = plain(unnest);

export const queries = fc.oneof(simple, around(simple), around(simple), around(around(simple)));
