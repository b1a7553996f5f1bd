// A count by level or by minute needs only one line of each class, even where a block could not store the columns.

import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { scratchPath } from '../support/run.js';
import { compared, indexed } from './comparing.js';

const EVENTS = 3000;
const LEVELS = ['INFO', 'INFO', 'WARN', 'INFO', 'ERROR'];

const events = Array.from({ length: EVENTS }, (_, i) => ({
  time: new Date(Date.UTC(2026, 2, 1) + i * 100).toISOString(),
  level: LEVELS[i % LEVELS.length],
  app: i % 3 ? 'api' : 'db',
  // Text that never repeats is too large for a column.
  message: createHash('sha512').update(String(i)).digest('base64'),
}));

const LINES = {
  JSON: (event) => JSON.stringify(event),
  Java: ({ time, level, message }) =>
    `${time.replace('T', ' ').replace('.', ',').slice(0, -1)} ${level} ${message}${level === 'ERROR' ? '\n\tat a.B.c(B.java:1)' : ''}`,
};

describe('a count whose columns were not stored', () => {
  it.each(Object.keys(LINES))('reads few lines of a log of %s', async (kind) => {
    const path = scratchPath();
    writeFileSync(path, `${events.map(LINES[kind]).join('\n')}\n`);
    const { index } = await indexed(path, 200_000);
    const ask = async (query) => {
      const { answer, counts } = await compared(query, path, index, { exactCounts: true });
      expect(counts.scanned, query).toBe(0);
      expect(counts.fetched, query).toBeLessThan(EVENTS / 20);
      return answer.output.trim().split('\n').map(JSON.parse);
    };
    expect(await ask('select severity() as s, count(*) as n group by s order by s')).toEqual([
      { s: 'info', n: 1800 },
      { s: 'warn', n: 600 },
      { s: 'error', n: 600 },
    ]);
    const errors = await ask("select bucket(time(), '1m') as m, count(*) as n where severity() = 'error' group by m");
    expect(errors.map(({ n }) => n)).toEqual([120, 120, 120, 120, 120]);
    if (kind === 'Java') return;
    const { answer, counts } = await compared(
      "select count(*) as n where app = 'db' and severity() = 'error'",
      path,
      index,
    );
    expect(answer.output).toBe('{"n":200}\n');
    expect(counts.weighted).toBeGreaterThan(0);
  });
});
