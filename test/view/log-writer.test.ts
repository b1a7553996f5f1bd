// biome-ignore-all lint/suspicious/noControlCharactersInRegex: they are what these tests look for
import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { OBJECT_LINES, PREFIXED_LINES } from '../../src/kernel/formats/layout.js';
import { escapeControls } from '../../src/output/terminal/escape.js';
import { ByteBuffer } from '../../src/scan/byte-buffer.js';
import { Heap } from '../../src/scan/heap.js';
import { LineScanner } from '../../src/scan/line-scanner.js';
import { sourcesOf } from '../../src/view/log-style.js';
import { LogWriter } from '../../src/view/log-writer.js';

const heap = new Heap();

/** Gives a function from a line to its view. Each view is written to a new buffer, so that growth is met anywhere. */
function viewer(style = {}) {
  const scanner = new LineScanner(heap);
  scanner.accept(OBJECT_LINES | PREFIXED_LINES);
  const writer = new LogWriter(scanner, scanner.reader, { hasColour: false, searched: [], keepsJson: false, ...style });
  return (line, file = null) => {
    const [bytes, out] = [Buffer.concat([Buffer.from(line), Buffer.from('\n\0')]), new ByteBuffer(heap)];
    const start = heap.store(bytes);
    const events = (record) => writer.write(record, out, file, scanner.prefixOf(record));
    scanner.scan(start, start + bytes.length - 1, { events, badLine: () => expect.unreachable(), stopped: false });
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(Buffer.from(out.view()));
  };
}

const view = viewer();
const AT = '2027-01-03 10:00:00.120';

describe('a log line', () => {
  it.each([
    ['{"level":30,"time":1798970400120,"pid":7,"msg":"up"}', `${AT} INFO  up  pid=7`],
    [
      '{"level":"\\u001b[33mwarn\\u001b[39m","message":"slow","timestamp":"2027-01-03T10:00:00.120Z"}',
      `${AT} WARN  slow`,
    ],
    ['{"t":{"$date":"2027-01-03T06:00:00.120-04:00"},"s":"E","c":"NET","msg":"lost"}', `${AT} ERROR lost  c=NET`],
    ['{"log":{"level":"debug","logger":"db"},"message":"m"}', 'DEBUG m  log.logger=db'],
    ['{"@t":"2027-01-03T10:00:00.12Z","@mt":"Hi {U}","U":"x"}', `${AT} INFO  Hi {U}  U=x`],
    ['{"MESSAGE":[104,105,27],"PRIORITY":"3"}', 'ERROR hi\\u001b  PRIORITY=3'],
    ['{"MESSAGE":["a","b"]}', 'a  MESSAGE=["a","b"]'],
    [JSON.stringify({ MESSAGE: '{"level":"error","msg":"é","u":{"id":7}}', a: 1 }), 'ERROR é  a=1 u.id=7'],
    [JSON.stringify({ MESSAGE: 'level=warn msg="a b"' }), 'WARN  a b'],
    [JSON.stringify({ MESSAGE: 'a=1 b=2 (x) msg=m' }), 'm  MESSAGE="a=1 b=2 (x) msg=m"'],
    ['{"level":"emerg","msg":"m"}', 'FATAL m  level=emerg'],
    ['{"level":35,"msg":"m"}', 'INFO  m  level=35'],
    ['{"level":"odd","time":12,"msg":{"a":1}}', 'level=odd time=12 msg.a=1'],
    ['{"msg":"first","msg":"last","n":1.50,"x":NaN}', 'last  msg=first n=1.50 x=NaN'],
    ['{ "a" : { } , "b" : [ 1 , { "c" : "d e" } ] }', 'a={} b=[1,{"c":"d e"}]'],
    ['{"text":"\\tmain.go:41"}', '    main.go:41'],
    ['2027-01-03T10:00:00.120456789Z stdout F {"msg":"m"}', `${AT} m`],
    ['web-1  | {"msg":"m"}', 'web-1  | m'],
    ['{}', ''],
  ])('shows %s', (line, expected) => {
    expect(view(line)).toBe(`${expected}\n`);
  });

  it('sets text of several lines out below, indented', () => {
    const event = { msg: 'a\r\nb\n', n: 1, errors: [{ stack: 'E\n\tat f' }, 2], one: 'line\n' };
    expect(view(JSON.stringify(event)).split('\n')).toEqual([
      'a  n=1 errors[1]=2 one="line\\n"',
      '    b',
      '  errors[0].stack:',
      '    E',
      '        at f',
      '',
    ]);
  });

  it('spells out bytes that are not UTF-8', () => {
    const line = Buffer.from('{"msg":"\x9b2J \xc2\x9b \xc0\x9b \xe9"}', 'latin1');
    expect(view(line)).toBe('\\x9b2J \\u009b \\xc0\\x9b \\xe9\n');
  });

  it('does not repeat a long name for each member under it', () => {
    const members = Object.fromEntries(Array.from({ length: 100 }, (_, i) => [`k${i}`, i]));
    expect(view(JSON.stringify({ ['n'.repeat(200)]: members }))).toBe(
      `${'n'.repeat(200)}=${JSON.stringify(members)}\n`,
    );
  });

  it('names its source, less what all sources share', () => {
    const names = ['/log/pods/shop_api_0d5c3f6e-8a1b-4c2d-9e7f-123456789abc/app/0.log', '/log/pods/\x1b.log'];
    const named = viewer({ sources: sourcesOf(names) });
    expect(names.map((name) => named('{"msg":"m"}', name))).toEqual([
      'shop_api/app/0.log | m\n',
      '\\u001b.log              | m\n',
    ]);
  });

  it('keeps an absolute path whole if the sources share only the root', () => {
    const named = viewer({ sources: sourcesOf(['/var/a.log', '/srv/b.log']) });
    expect(named('{"msg":"m"}', '/var/a.log')).toBe('/var/a.log | m\n');
  });

  it('highlights searched text in any case, and never a part of a colour code', () => {
    const marked = viewer({ hasColour: true, searched: ['ÉCHEC', '2m', 'key'] })('{"msg":"Échec","a":"KEY 2M"}');
    expect(Array.from(marked.matchAll(/\x1b\[7m(.*?)\x1b\[27m/g), ([, text]) => text)).toEqual(['Échec', 'KEY', '2M']);
    expect(stripVTControlCharacters(marked)).toBe('Échec  a="KEY 2M"\n');
  });
});

describe('any event', () => {
  const units = [...'ab =."\\\n\r\t\0\x1b\x7f\x9bé\u202e\u2028日😀', '\ud800', 'x'.repeat(17)];
  const text = fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
  const key = fc.string({ unit: fc.constantFrom(...units.slice(0, -1)), maxLength: 3 });
  const leaves = [text, fc.integer(), fc.boolean(), fc.constant(null)];
  const events = fc.dictionary(key, fc.anything({ key, values: leaves, maxDepth: 3, maxKeys: 3 }), { maxKeys: 5 });

  const safe = (part) => escapeControls(` -${part}`).slice(2).replaceAll('\ud800', '\\ud800');
  const quoted = (part) => `"${safe(part.replace(/["\\]/g, '\\$&'))}"`;
  const word = (part) => (part !== '' && !part.includes(' ') && quoted(part) === `"${part}"` ? part : quoted(part));
  const hasLines = (value) =>
    typeof value === 'string'
      ? /\n./s.test(value)
      : Object.entries(value ?? {}).some(([key, member]) => hasLines(key) || hasLines(member));
  const json = (value) =>
    typeof value === 'string'
      ? quoted(value)
      : Array.isArray(value)
        ? `[${value.map(json)}]`
        : value && typeof value === 'object'
          ? `{${Object.entries(value).map(([key, member]) => `${quoted(key)}:${json(member)}`)}}`
          : String(value);

  function plainView(event) {
    const [fields, below] = [[], []];
    const visit = (name, value) => {
      if (typeof value === 'string' && hasLines(value)) {
        const lines = value.replace(/\r?\n$/, '').split(/\r?\n/);
        below.push(`  ${name}:`, ...lines.map((line) => `    ${safe(line.replaceAll('\t', '    '))}`));
      } else if (Array.isArray(value) && hasLines(value))
        for (const [i, element] of value.entries()) visit(`${name}[${i}]`, element);
      else if (value && typeof value === 'object' && !Array.isArray(value) && Object.keys(value).length > 0)
        for (const [key, member] of Object.entries(value)) visit(`${name}.${word(key)}`, member);
      else fields.push(`${name}=${typeof value === 'string' ? word(value) : json(value)}`);
    };
    for (const [key, value] of Object.entries(event)) visit(word(key), value);
    return `${[fields.join(' '), ...below].join('\n')}\n`;
  }

  it('is shown as a plain renderer shows it, however it is escaped, and the same in colour', () => {
    const coloured = viewer({ hasColour: true, searched: ['a', 'é'] });
    const check = (event) => {
      const line = JSON.stringify(event);
      const escaped = line.replace(
        /[\x7f-\uffff]/g,
        (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
      );
      expect(view(line)).toBe(plainView(event));
      expect(view(escaped)).toBe(view(line));
      expect(coloured(line).replace(/\x1b\[\d+m/g, '')).toBe(view(line));
      expect(view(line)).not.toMatch(/[\0-\t\v-\x1f\x7f-\x9f\u2028-\u202e]/);
    };
    fc.assert(fc.property(events, check), { seed: 1, numRuns: 1000 });
  });

  it('is indented as JSON.stringify indents it', () => {
    const check = (event) => {
      const [bytes, out] = [
        Buffer.from(`${JSON.stringify(event, null, 1).replaceAll('\n', ' ')}\n`),
        new ByteBuffer(heap),
      ];
      const start = heap.store(bytes);
      heap.kernel.appendIndented(out.address, start, start + bytes.length);
      expect(out.view().toString()).toBe(`${JSON.stringify(event, null, 2)}\n`);
    };
    fc.assert(fc.property(events, check), { seed: 2, numRuns: 300 });
  });
});
