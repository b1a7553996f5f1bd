import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Context, limitsOf } from '../../src/batch/context.js';
import { Layout } from '../../src/batch/layout.js';
import { RowWriter } from '../../src/batch/objects/row-writer.js';
import { Compiler } from '../../src/compile/compiler.js';
import { ObjectAccess } from '../../src/compile/object-access.js';
import { compileObjectRow } from '../../src/compile/rows/object-row.js';
import { scopeOver } from '../../src/compile/scope.js';
import { keyPath, nameStep } from '../../src/core/path.js';
import { namedColumn } from '../../src/plan/columns.js';
import { call, constant, keyField } from '../../src/plan/expression.js';
import { ByteBuffer } from '../../src/scan/byte-buffer.js';
import { LineScanner } from '../../src/scan/line-scanner.js';

const context = new Context({ generates: false }, { startedAt: 0, limits: limitsOf(0) });
const { heap } = context;

function writtenRows(columns, lines) {
  const scanner = new LineScanner(heap);
  const layout = new Layout(context, scanner.reader, { tree: scanner });
  const writer = new RowWriter(columns, layout);
  const fill = layout.compiler.actions('select', writer.actions);
  const [text, out] = [new ByteBuffer(heap), new ByteBuffer(heap)];
  text.appendText(`${lines.join('\n')}\n`);
  scanner.scan(text.start, text.end, {
    events(first, end) {
      for (let record = first; record < end; record += scanner.recordBytes) {
        fill(record);
        writer.writeLine(record, out);
      }
    },
  });
  return out.view().toString().trim().split('\n');
}

function builtRows(columns, lines) {
  const build = compileObjectRow(columns, new Compiler(scopeOver(new ObjectAccess(), Date), 'closures'));
  return lines.map((line) => JSON.stringify(build(JSON.parse(line))));
}

const star = (of, more = {}) => ({ kind: 'star', except: [], ...(of && { of: keyField(of) }), ...more });
const path = (name, more = {}) => ({
  kind: 'path',
  value: { kind: 'field', path: [nameStep(name.split('.'))] },
  ...more,
});
const hide = (name) => namedColumn(name, constant('x'));
const joined = [star('l'), star('u', { qualifier: 'u' })];

describe.each([writtenRows, builtRows])('%o', (rows) => {
  it.each([
    ['spreads an object', [star('r')], '{"r":{"a":1,"b":null}}', '{"a":1,"b":null}'],
    ['spreads nothing else', [hide('k'), star('r')], '{"r":[1]}', '{"k":"x"}'],
    [
      'spreads a computed object',
      [{ ...star(), of: call('parse_json', keyField('t')) }, hide('a')],
      '{"t":"{\\"a\\":1,\\"b\\":2}"}',
      '{"a":"x","b":2}',
    ],
    ['leaves out a repeated key', [star(), star('r')], '{"a":1,"r":{"a":2,"b":3}}', '{"a":1,"r":{"a":2,"b":3},"b":3}'],
    ['qualifies a repeated key', joined, '{"l":{"a":1},"u":{"b":2,"a":3,"c":4}}', '{"a":1,"b":2,"u.a":3,"c":4}'],
    ['qualifies until the key is free', joined, '{"l":{"a":1,"u.a":2},"u":{"a":3}}', '{"a":1,"u.a":2,"u.u.a":3}'],
    ['writes a side whose partner is absent', joined, '{"u":{"a":3}}', '{"a":3}'],
    ['lets a spread fill in for a missing field', [path('a'), star('r')], '{"r":{"a":2}}', '{"a":2}'],
    ['puts a path under keys', [path('a.b', { under: ['u'] })], '{"a":{"b":1}}', '{"u":{"a":{"b":1}}}'],
    ['replaces a nested value', [star(), hide('a.b')], '{"a":{"b":1,"c":2}}', '{"a":{"b":"x","c":2}}'],
    [
      'replaces every form',
      [star(), hide('a.b.c')],
      '{"a":{"b.c":1,"b":{"c":2}},"a.b":{"c":3},"a.b.c":4}',
      '{"a":{"b.c":"x","b":{"c":"x"}},"a.b":{"c":"x"},"a.b.c":"x"}',
    ],
    ['replaces inside a selected field', [path('a'), star(), hide('a.b')], '{"a":{"b":1}}', '{"a":{"b":"x"}}'],
    ['adds a dotted name that the event lacks', [star(), hide('a.b')], '{"a":{"c":2}}', '{"a":{"c":2},"a.b":"x"}'],
    ['removes a nested value for null', [star(), namedColumn('a.b', constant(null))], '{"a":{"b":1}}', '{"a":{}}'],
  ])('%s', (_, columns, event, row) => expect(rows(columns, [event])).toEqual([row]));
});

it('values copied into an object or a list keep their spelling', () => {
  const value = call(
    'object',
    constant('2'),
    keyField('a'),
    constant('1'),
    call('list_of', keyField('b'), keyField('none'), call('abs', keyField('a'))),
  );
  expect(writtenRows([namedColumn('o', value)], ['{"a":1.50,"b":"\\u0041"}'])).toEqual([
    '{"o":{"2":1.50,"1":["\\u0041",null,1.5]}}',
  ]);
});

it('rows written from bytes equal rows built from objects, so no key is written twice', () => {
  const names = ['a', 'b', 'l', 'u', 'a.b', 'u.a', 'u.u.a', 'l.a'];
  const name = fc.constantFrom(...names);
  const objectOf = (value) => fc.dictionary(name, value, { maxKeys: 5 });
  const leaf = fc.constantFrom(1, 'v', null, [1]);
  const event = objectOf(fc.oneof(leaf, objectOf(fc.oneof(leaf, objectOf(leaf)))));
  const source = fc.constantFrom(undefined, 'l', 'u');
  const column = fc.oneof(
    fc
      .tuple(source, fc.option(name), fc.constantFrom(undefined, 'u', 'l'))
      .map(([of, except, qualifier]) => star(of, { qualifier, except: except ? [[nameStep(except.split('.'))]] : [] })),
    source.map((of) => star(of)),
    source.map((of) => ({ ...star(of), kind: 'prefix', prefix: 'a' })),
    fc.tuple(name, name).map(([key, from]) => namedColumn(key, { kind: 'field', path: keyPath(from) })),
    name.map((key) => path(key)),
  );
  const columns = fc.array(column, { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(columns, fc.array(event, { minLength: 4, maxLength: 8 }), (chosen, events) => {
      const lines = events.map((given) => JSON.stringify(given));
      expect(writtenRows(chosen, lines)).toEqual(builtRows(chosen, lines));
    }),
    { seed: 1, numRuns: 500 },
  );
});
