import fc from 'fast-check';
import { expect, it } from 'vitest';
import { keyPath, keysOfStep, type Path, type Step } from '../../src/core/path.js';
import { writePath } from '../../src/syntax/names.js';
import { conditionOf } from './notation.js';

it.each<[string, Path]>([
  ['user-agent', keyPath('user-agent')],
  ['limit', keyPath('limit')],
  ['request.end', keyPath('request', 'end')],
  ['a.b', [{ kind: 'dotted', parts: ['a', 'b'] }]],
  ['`a.b`', keyPath('a.b')],
  ['`Task Info`.Host', keyPath('Task Info', 'Host')],
  ['`End`', keyPath('End')],
  ['`200`', keyPath('200')],
  ['`5m`', keyPath('5m')],
  ['`a``b`', keyPath('a`b')],
  ['``', keyPath('')],
  ['items[*].id', [...keyPath('items'), { kind: 'each' }, ...keyPath('id')]],
  ['`e`[-1]', [...keyPath('e'), { kind: 'index', index: -1 }]],
  ['e[*]', [{ kind: 'each' }]],
])('a path is written as %s', (text, path) => expect(writePath(path)).toBe(text));

it('a written path parses back to the same keys and indexes', () => {
  const awkward = fc.constantFrom(
    ..."e E a 1 10 0 5m 1e . - -- : :: ` ' [ + é 状 not null limit 2027-01-01".split(' '),
    ' ',
  );
  const key = fc.oneof(
    awkward,
    fc.string({ unit: awkward, maxLength: 4 }),
    fc.string({ unit: 'binary', maxLength: 3 }),
  );
  const step = fc.oneof(
    { weight: 5, arbitrary: key.map((name): Step => ({ kind: 'key', key: name })) },
    fc.integer().map((index): Step => ({ kind: 'index', index })),
    fc.constant<Step>({ kind: 'each' }),
  );
  const moves = (path: Path) =>
    path.flatMap((move): unknown[] => (move.kind === 'index' || move.kind === 'each' ? [move] : [...keysOfStep(move)]));
  fc.assert(
    fc.property(fc.array(step, { minLength: 1, maxLength: 5 }), (path) => {
      const parsed = conditionOf(writePath(path));
      expect(parsed.kind === 'field' && moves(parsed.path)).toEqual(moves(path));
    }),
    { seed: 1, numRuns: 3000 },
  );
});
