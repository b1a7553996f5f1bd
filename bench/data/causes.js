// Events of fifty fields, some of which fail. A planted cause makes an event likelier to fail.
import { times, token } from './random.js';

const START_MS = Date.UTC(2027, 0, 1);
const LABELS = times(20, (index) => [`label${index}`, 2 + index * index]);
const MEASURES = times(12, (index) => [`measure${index}`, 10 * 3 ** index]);
const OPTIONS = times(5, (index) => [`option${index}`, 0.1 + index / 6]);

/** Each may change an event so that it has the cause, and tells whether it has. `row` is what a contrast should say. */
export const CAUSES = {
  none: { has: () => false },
  category: { row: { field: 'label3', value: 'v7' }, has: (event) => event.label3 === 'v7' },
  nested: { row: { field: 'client.os.name', value: 'os2' }, has: (event) => event.client.os.name === 'os2' },
  element: { row: { field: 'tags[*]', value: 'tag11' }, has: (event) => event.tags.includes('tag11') },
  presence: { row: { field: 'option0', value: '(present)' }, has: (event) => 'option0' in event },
  absence: { row: { field: 'option4', value: '(missing)' }, has: (event) => !('option4' in event) },
  number: { row: { field: 'ms' }, range: [900, 1000], has: ({ ms }) => ms >= 900 },
  band: { row: { field: 'ms' }, range: [300, 400], has: ({ ms }) => ms >= 300 && ms < 400 },
  spelled: { row: { field: 'sent' }, range: [0, 5000], has: ({ sent }) => Number(sent) < 5000 },
  user: {
    row: { field: 'user', value: 'u42' },
    has(event, random) {
      if (random.chance(0.03)) event.user = 'u42';
      return event.user === 'u42';
    },
  },
};

export function causeLines(random, cause = CAUSES.category) {
  let seq = 0;
  return () => {
    const event = {
      time: new Date(START_MS + 20 * seq).toISOString(),
      seq: seq++,
      request_id: token(seq),
      user: `u${random.below(200_000)}`,
      host: `host-${random.below(3000)}`,
      ms: random.below(100_000) / 100,
      sent: String(random.below(50_000)),
      client: { os: { name: `os${random.below(8)}`, version: random.below(15) }, mobile: random.chance(0.4) },
      tags: times(random.below(4), () => `tag${random.below(20)}`),
      cached: random.chance(0.2),
    };
    for (const [name, values] of LABELS) event[name] = `v${random.below(values)}`;
    for (const [name, limit] of MEASURES) event[name] = random.rank(limit);
    for (const [name, share] of OPTIONS) if (random.chance(share)) event[name] = `o${random.below(6)}`;
    const failing = cause === CAUSES.none ? 0.05 : cause.has(event, random) ? 0.5 : 0.01;
    return JSON.stringify({ ...event, status: random.chance(failing) ? 500 : 200 });
  };
}

export const CAUSE_COLUMNS = {
  ...Object.fromEntries(['time', 'request_id', 'user', 'host', 'sent'].map((name) => [name, 'VARCHAR'])),
  ...Object.fromEntries([...LABELS, ...OPTIONS].map(([name]) => [name, 'VARCHAR'])),
  ...Object.fromEntries(['seq', 'status', ...MEASURES.map(([name]) => name)].map((name) => [name, 'INT'])),
  ms: 'DOUBLE',
  cached: 'BOOLEAN',
  client: 'STRUCT(os STRUCT(name VARCHAR, version INT), mobile BOOLEAN)',
  tags: 'VARCHAR[]',
};
