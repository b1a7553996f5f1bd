import { once } from 'node:events';
import { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import ndjson from 'ndjson';
import { describe, expect, it } from 'vitest';
import { createTransform, QueryError, RunError } from '../../src/index.js';

function* lines(count, state = { read: 0 }) {
  while (state.read < count) yield `{"n":${state.read++}}\n`;
}

async function piped(query, source, options = {}) {
  let text = '';
  const collect = async (chunks) => {
    for await (const chunk of chunks) text += chunk;
  };
  await pipeline(Readable.from(source), ndjson.parse(), createTransform(query, options), ndjson.stringify(), collect);
  return text;
}

describe('createTransform', () => {
  it.each([
    ['select n * 2 as m where n >= 4998', '{"m":9996}\n{"m":9998}\n'],
    ['select count(*) as c, max(n) as m', '{"c":5000,"m":4999}\n'],
    ['order by n desc limit 1', '{"n":4999}\n'],
    ['select count(*) as c window |3000|', '{"c":3000}\n{"c":2000}\n'],
    ['limit 2', '{"n":0}\n{"n":1}\n'],
    ['limit 0', ''],
    ['n < 0', ''],
  ])('stands between ndjson.parse and ndjson.stringify: %s', async (query, expected) => {
    expect(await piped(query, lines(5000))).toBe(expected);
  });

  it('gives an aggregate of no events', async () => {
    expect(await piped('select count(*) as c', lines(0))).toBe('{"c":0}\n');
  });

  it('ends its rows at a limit while its writer is still open', async () => {
    const transform = createTransform('limit 1');
    transform.write({ n: 1 });
    expect(await transform.toArray()).toEqual([{ n: 1 }]);
  });

  it('refuses a bad query at once', () => {
    expect(() => createTransform('select')).toThrow(QueryError);
  });

  describe.each(['select n', 'select distinct n'])('%s', (query) => {
    it('stops reading while its reader is stuck, and ends with that reader', async () => {
      const state = { read: 0 };
      const stuck = new Writable({ write: () => stuck.emit('stuck') });
      const source = Readable.from(lines(Infinity, state));
      const done = pipeline(source, ndjson.parse(), createTransform(query, { threads: 1 }), ndjson.stringify(), stuck);
      await once(stuck, 'stuck');
      for (let before = -1; before !== state.read; ) {
        before = state.read;
        for (let i = 0; i < 10; i++) await nextTurn();
      }
      stuck.destroy(new Error('gave up'));
      await expect(done).rejects.toThrow('gave up');
      expect(source.destroyed).toBe(true);
    });

    it("fails with its writer's error", async () => {
      await expect(piped(query, ['{"n":1}\n', '{oops\n'])).rejects.toThrow(/parse/);
    });

    it('fails the pipeline with its own error', async () => {
      await expect(piped(query, ['{"n":1}\n', '7\n'], { strict: true })).rejects.toThrow(RunError);
    });

    it('is destroyed by an abort, before or while it runs', async () => {
      const aborted = { name: 'AbortError', cause: 'enough' };
      await expect(piped(query, lines(9), { signal: AbortSignal.abort('enough') })).rejects.toMatchObject(aborted);
      const stop = new AbortController();
      const transform = createTransform(query, { signal: stop.signal });
      transform.on('data', () => stop.abort('enough')).write({ n: 1 });
      expect((await once(transform, 'error'))[0]).toMatchObject(aborted);
    });
  });
});
