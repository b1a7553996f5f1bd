import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { queryBytes, queryEvents, queryFiles, UsageError } from '../../src/index.js';
import { scratchPath } from '../support/run.js';

describe('the library', () => {
  it.each([{ memory: 0 }, { memory: '1GiB' }, { input: 'xml' }, { tail: -1 }, { tail: 1.5 }])(
    'refuses the option %o at the call',
    (options) => expect(() => queryBytes('a', '', options)).toThrow(UsageError),
  );

  it('lets no query name a file', () => {
    for (const query of ["select * from 'package.json'", "select * from a join 'package.json' b on a.x == b.x"])
      expect(() => queryBytes(query, '')).toThrow(/file/);
  });

  it('reads a directory and a glob', async () => {
    const folder = scratchPath();
    mkdirSync(folder);
    writeFileSync(join(folder, 'a.log'), '{"n":1}\n');
    writeFileSync(join(folder, 'b.json'), '{"n":2}\n');
    expect(await queryFiles('select n', folder).toArray()).toEqual([{ n: 1 }, { n: 2 }]);
    expect(await queryFiles('select n', join(folder, '*.json')).toArray()).toEqual([{ n: 2 }]);
  });

  it('reads bytes as `input`, `text` and `tail` say', async () => {
    const rows = (bytes, options) => queryBytes('select *', bytes, options).toArray();
    expect(await rows('a,b\nx,y\n', { input: 'csv' })).toEqual([{ a: 'x', b: 'y' }]);
    expect(await rows('{"a":1}\nplain words\n', { text: true })).toEqual([{ a: 1 }, { text: 'plain words' }]);
    expect(await rows('{"a":1}\n{"a":2}\n{"a":3}\n', { tail: 2 })).toEqual([{ a: 2 }, { a: 3 }]);
  });

  it('finds plain text when the query tests the whole line, unless `text` is false', async () => {
    const rows = (options) => queryBytes("raw() ==+ 'words'", '{"a":1}\nplain words\n', options).toArray();
    expect(await rows({})).toEqual([{ text: 'plain words' }]);
    expect(await rows({ text: false })).toEqual([]);
  });

  it('does not apply the options for bytes to objects', async () => {
    const rows = queryEvents('select sum(a) as a', [{ a: 1 }, { a: 2 }], { input: 'csv', tail: 1 });
    expect(await rows.toArray()).toEqual([{ a: 3 }]);
  });

  it('stops early in one large buffer when it is aborted', async () => {
    const lines = 2_000_000;
    const bytes = Buffer.from(`${'{"n":1,"pad":"xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"}\n'.repeat(lines)}bad\n`);
    const stop = new AbortController();
    const warnings = [];
    const options = { signal: stop.signal, threads: 1, onWarning: (text) => warnings.push(text) };
    let turns = 0;
    // An abort comes from the event loop, so the loop must turn many times within the buffer.
    const turn = () => (++turns < 10 ? setImmediate(turn) : stop.abort('enough'));
    turn();
    await expect(queryBytes('select sum(n)', bytes, options).toArray()).rejects.toBe('enough');
    expect(warnings).toEqual([]);
  });
});
