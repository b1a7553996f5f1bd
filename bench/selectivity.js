// A job that gives nothing, or a filter that rejects nothing, would measure the wrong thing.
import { join } from 'node:path';
import { countLines, firstLine, sameLines } from './agreement.js';
import { mqlCommand } from './contenders.js';
import { capture } from './processes.js';

export const filtersOf = ({ mql = '' }) => [...mql.matchAll(/\b(where|having|qualify)\s/g)];

export function checkAccepts(path, { format = 'ndjson', mayBeEmpty }) {
  if (mayBeEmpty) return;
  const first = firstLine(path);
  const isNothing = () => countLines(path) === 1 && !Object.values(JSON.parse(first)).some(Boolean);
  if (first === '' || (format === 'ndjson' && isNothing())) throw new Error('accepted no event');
}

/** The answer must change when any one filter lets everything through. `stores` are tried in turn, the smallest first. */
export function checkRejects(benchmark, stores, build, scratch) {
  const answer = (query, store, name) => {
    const path = join(scratch, name);
    capture(mqlCommand({ ...benchmark, mql: query, via: 'file' }, store, build), store, path);
    return path;
  };
  let idle = filtersOf(benchmark);
  for (const store of stores) {
    if (idle.length === 0) return;
    const filtered = answer(benchmark.mql, store, 'filtered.out');
    idle = idle.filter(({ 0: keyword, index, input: query }) => {
      const opened =
        benchmark.unfiltered ?? `${query.slice(0, index)}${keyword}true or ${query.slice(index + keyword.length)}`;
      return sameLines(filtered, answer(opened, store, 'opened.out'));
    });
  }
  if (idle.length > 0) throw new Error(`rejected nothing in its ${idle[0][1]}`);
}
