import { stripVTControlCharacters } from 'node:util';
import { Chalk } from 'chalk';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { colourJson } from '../../src/output/terminal/colour.js';
import { escapeControls } from '../../src/output/terminal/escape.js';
import { formatBytes, formatDuration } from '../../src/output/terminal/units.js';

const chalk = new Chalk({ level: 1 });
const awkwardText = fc.string({ unit: fc.constantFrom(...'a"\\:{ \t\n\u001b\u007f\u009b\u202e\u2066\u2028日😀') });
const spacedLine = fc
  .tuple(fc.dictionary(awkwardText, fc.oneof(awkwardText, fc.jsonValue())), fc.constantFrom('', ' ', '\t', '\r'))
  .map(([object, space]) => JSON.stringify(object, null, 1).replace(/\n */g, space));

describe('escapeControls', () => {
  it('spells out C0, DEL, C1, bidi controls and line separators', () => {
    expect(escapeControls('a\n\t\r\u001b[2J\u007f\u009b\u202e\u2069\u2028é')).toBe(
      String.raw`a\n\t\r\u001b[2J\u007f\u009b\u202e\u2069\u2028é`,
    );
  });

  it('leaves the characters that it is asked to keep', () => {
    expect(escapeControls('a\tb\n\u0007', '\t\n')).toBe('a\tb\n\\u0007');
  });

  it('leaves a JSON line with the same value and no control character', () => {
    const property = fc.property(spacedLine, (line) => {
      expect(JSON.parse(escapeControls(line))).toEqual(JSON.parse(line));
      expect(escapeControls(line)).not.toMatch(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/u);
    });
    fc.assert(property, { seed: 1 });
  });

  it('escapes a long text to its end', () => {
    expect(escapeControls('😀\n'.repeat(50_000))).toBe('😀\\n'.repeat(50_000));
  });
});

describe('colourJson', () => {
  it('tells keys, strings, numbers and literals apart, and keeps spacing and spelling', () => {
    const key = (name: string) => chalk.blueBright(`"${name}"`);
    const list = [chalk.cyan('1.50'), chalk.cyan('NaN'), chalk.magenta('true'), chalk.dim('null')].join();
    expect(colourJson('{"a" : "b:", "c":[1.50,NaN,true,null]}', chalk)).toBe(
      `{${key('a')} : ${chalk.green('"b:"')}, ${key('c')}:[${list}]}`,
    );
  });

  it('makes an error level stand out', () => {
    expect(colourJson('{"level":"ERROR"}', chalk)).toContain(chalk.red.bold('"ERROR"'));
  });

  it('adds nothing but colour', () => {
    const property = fc.property(spacedLine, (line) => {
      expect(stripVTControlCharacters(colourJson(line, chalk))).toBe(escapeControls(line));
    });
    fc.assert(property, { seed: 2 });
  });

  it('escapes a huge line without colouring it', () => {
    const list = `[${'1,'.repeat(600_000)}1]`;
    expect(colourJson(`{"\u009b":${list}}`, chalk)).toBe(`{"\\u009b":${list}}`);
  });
});

describe('units', () => {
  it('writes bytes to three digits', () => {
    const sizes = [0, 999, 1500, 999_999, 879e6, 2.5e12];
    expect(sizes.map(formatBytes)).toEqual(['0 B', '999 B', '1.50 kB', '1.00 MB', '879 MB', '2.50 TB']);
  });

  it('writes a duration in at most two units', () => {
    const durations = [480, 999.9, 1500, 59_999, 200_000, 7_200_000, 108_000_000];
    expect(durations.map(formatDuration)).toEqual(['480ms', '1s', '1.5s', '1m', '3m 20s', '2h', '1d 6h']);
  });
});
