import { describe, expect, it } from 'vitest';
import { mql, ndjson, scratchFile } from '../support/run.js';
import { hasPty, inTerminal } from './pty.js';

const EVENTS = ndjson([
  { app: 'api', ms: 5 },
  { app: 'web', ms: 70 },
  { app: 'api', ms: 9 },
]);
const FILE = scratchFile(EVENTS, 'events.ndjson');

describe('-o markdown', () => {
  it('aligns numbers to the right, and has a column for every field of any row', () => {
    expect(mql(['-o', 'markdown'], { input: '{"a":1,"b":{"c":"x"}}\n{"a":null,"d|":true}\n' }).stdout).toBe(
      ['|   a | b.c | `d\\|` |', '| --: | --- | ----- |', '|   1 | x   |       |', '|     |     | true  |', ''].join(
        '\n',
      ),
    );
  });

  it('keeps text from becoming markup', () => {
    const cells = [
      ['user_id 10:00:01 (50%)', 'user_id 10:00:01 (50%)'],
      ['a|b', '`a\\|b`'],
      ['a\\|b', '`a\\`\\|`b`'],
      ['`a``', '``` `a`` ```'],
      ['one\r\n<b>two', 'one<br>`<b>two`'],
      ['a\rb', '`a\\rb`'],
      [' a', '`  a `'],
      ['  ', '`  `'],
      ...['_a_', '![a](b)', '&lt;', '@ann', '#12', 'www.a.example', 'http://a', ':x:'].map((text) => [
        text,
        `\`${text}\``,
      ]),
    ];
    const { stdout } = mql(['-o', 'markdown'], { input: ndjson(cells.map(([a]) => ({ a }))) });
    const rows = stdout.split('\n').slice(2, -1);
    expect(rows.map((row) => row.slice(1, -1).trim())).toEqual(cells.map(([, written]) => written));
  });
});

describe('keys of group by that are not selected', () => {
  it.skipIf(!hasPty).each([
    ['select count(*) as n group by app order by 1', /^app +n\n.*\nweb +1\napi +2\s*$/],
    ['select count(*) as n, app group by app, ms > 6 limit 1', /^ms > 6 +n +app\n/],
    ['select max(ms) as ms group by ms', /^ms \(key\) +ms\n/],
    ['select distinct count(*) > 0 as a group by app', /^a\n.*\ntrue\s*$/],
  ])('of %s on a terminal', async (query, table) => {
    expect([(await inTerminal([query, FILE])).screen].flat().join('\n')).toMatch(table);
  });

  it('stay out of a pipe', () => {
    expect(mql(['-o', 'table', 'select count(*) as n group by app', FILE]).stdout).not.toContain('api');
  });
});
