// Logs of which many questions are asked. Each generator takes a Random and gives a function that makes the next line.
import { APPS, START } from './logs.js';
import { Random, times, token, weighted } from './random.js';

const USERS = 300_000;
const OPEN_TRACES = 16;
const EVENTS_PER_TRACE = 4;
const JITTER_MS = 250;
const LEVELS = weighted({ debug: 20, info: 70, warn: 7, error: 3 });
const STATUSES = weighted({ 200: 78, 201: 3, 204: 3, 304: 6, 400: 2, 401: 1, 404: 4, 429: 1, 500: 1, 503: 1 });
const METHODS = weighted({ GET: 15, POST: 3, PUT: 1, DELETE: 1 });
const REGIONS = ['us-east-1', 'us-west-2', 'eu-west-1', 'eu-central-1', 'ap-south-1', 'sa-east-1'];
const RESOURCES = ['orders', 'titles', 'profiles', 'devices', 'invoices', 'sessions'];

/** ISO times that rise by 10 ms an event on average, each a little late, as when several threads write one log. */
function jitteryClock(random) {
  const withinMinute = times(60_000, (ms) => new Date(ms).toISOString().slice(17));
  const minutes = [];
  let elapsed = JITTER_MS;
  return () => {
    elapsed += random.below(21);
    const time = elapsed - random.below(JITTER_MS);
    const minute = Math.floor(time / 60_000);
    minutes[minute] ??= new Date(START + minute * 60_000).toISOString().slice(0, 17);
    return minutes[minute] + withinMinute[time % 60_000];
  };
}

const hex = (random) => token(random.below(2 ** 32));

/** Ids of 32 hex digits. Several traces are open at once, so a few nearby events share each id. */
function traces(random) {
  const open = [];
  return () => {
    const slot = random.below(OPEN_TRACES);
    if (!open[slot] || random.chance(1 / EVENTS_PER_TRACE)) {
      open[slot] = hex(random) + hex(random) + hex(random) + hex(random);
    }
    return open[slot];
  };
}

const app = (random) => APPS[random.chance(0.5) ? random.rank(APPS.length) - 1 : random.below(APPS.length)];
const user = (random) => `u${random.chance(0.2) ? random.rank(USERS) : random.below(USERS)}`;
const ip = (random) => `10.${random.below(64)}.${random.below(256)}.${random.below(256)}`;
const latency = (random) =>
  `${random.rank(60) + random.below(random.rank(2000))}.${random.below(10)}${random.between(1, 9)}`;

function path(random) {
  const resource = `/api/v2/${random.pick(RESOURCES)}/${random.rank(5_000_000)}`;
  return random.chance(0.4) ? `${resource}/items/${hex(random)}` : resource;
}

const MESSAGES = [
  (random) => `request completed with ${random.rank(400)} rows in ${random.rank(3000)} ms`,
  (random) => `cache miss for key session:${random.rank(1_000_000)}, loading from shard ${random.below(64)}`,
  (random) => `sent ${random.rank(900_000)} bytes after ${random.rank(5)} attempts`,
  (random) => `upstream answered in ${random.rank(9000)} ms on connection ${random.below(512)}`,
  (random) => `queued job ${random.below(10_000_000)} behind ${random.rank(200)} others`,
];

export const REGULAR_COLUMNS = {
  ...{ time: 'TIMESTAMP', level: 'VARCHAR', app: 'VARCHAR', path: 'VARCHAR', status: 'INT', latency: 'DOUBLE' },
  ...{ user: 'VARCHAR', ip: 'VARCHAR', trace_id: 'VARCHAR', msg: 'VARCHAR' },
  http: 'STRUCT(method VARCHAR, bytes INT, host VARCHAR, region VARCHAR)',
};

/** About 350 bytes, always with the same keys in the same order. */
export function regularLines(random) {
  const [now, trace] = [jitteryClock(random), traces(random)];
  return () =>
    `{"time":"${now()}","level":"${random.pick(LEVELS)}","app":"${app(random)}","path":"${path(random)}",` +
    `"status":${random.pick(STATUSES)},"latency":${latency(random)},"user":"${user(random)}","ip":"${ip(random)}",` +
    `"trace_id":"${trace()}","msg":"${random.pick(MESSAGES)(random)}","http":{"method":"${random.pick(METHODS)}",` +
    `"bytes":${random.rank(500_000)},"host":"web-${random.below(48)}.prod.internal","region":"${random.pick(REGIONS)}"}}`;
}

const VARIED_MESSAGES = [
  ...MESSAGES,
  (random) => `no entry for \\"session:${random.rank(100_000)}\\" in C:\\\\data\\\\${random.below(40)}.db`,
  (random) => `paiement n° ${random.rank(1_000_000)} refusé : d\\u00e9lai dépassé`,
  (random) => `注文 ${random.rank(1_000_000)} を受け付けました`,
  (random) => `заказ ${random.rank(1_000_000)} отправлен 🚚`,
];
const NAMES = ['Ana', 'Zoë', 'Jos\\u00e9', 'Søren', '美咲', 'Дмитрий', "O'Neil", 'Priya'];
const FRAMES = times(
  60,
  (index) => `\\n\\tat com.shop.${APPS[index % 20]}.Stage${index}.run(Stage${index}.java:${17 + index * 7})`,
);

function stackTrace(random) {
  const first = random.below(40);
  const frames = FRAMES.slice(first, first + random.between(4, 20)).join('');
  return `java.io.IOException: reset after ${random.rank(9000)} ms${frames}`;
}

const quoted = (make) => (random) => `"${make(random)}"`;
const listOf = (make) => (random) => `[${times(random.below(5), () => make(random))}]`;

/** The values that a kind of event may have of its own, by the end of their key: DuckDB's type, and the JSON text. */
const VALUES = Object.entries({
  id: ['VARCHAR', quoted(hex)],
  count: ['INT', (random) => random.rank(10_000)],
  amount: ['DOUBLE', latency],
  ok: ['BOOLEAN', (random) => random.chance(0.9)],
  region: ['VARCHAR', quoted((random) => random.pick(REGIONS))],
  owner: ['VARCHAR', (random) => (random.chance(0.1) ? 'null' : `"${random.pick(NAMES)}"`)],
  url: ['VARCHAR', quoted(path)],
  peer: ['VARCHAR', quoted(ip)],
  tags: ['VARCHAR[]', listOf(quoted(app))],
  sizes: ['INT[]', listOf((random) => random.rank(100_000))],
  items: [
    'STRUCT(sku VARCHAR, qty INT)[]',
    listOf((random) => `{"sku":"s${random.rank(9000)}","qty":${random.rank(9)}}`),
  ],
  code: ['JSON', (random) => (random.chance(0.7) ? random.below(40) : `"E${random.below(40)}"`)],
  context: [
    'JSON',
    (random) =>
      `{"attempt":${random.rank(6)},"node":{"zone":"${random.pick(REGIONS)}","rack":${random.below(30)}}` +
      `${random.chance(0.4) ? `,"by":"${random.pick(NAMES)}"` : ''}}`,
  ],
});

const SUBJECTS = 'http db cache queue auth payment mail upload job deploy search stream'.split(' ');
const ACTIONS = ['start', 'end', 'retry'];

/** A field is in `share` of its kind's events. `value` is given a Random and the log's `now` and `trace`. */
const field = (key, type, value, share = 1) => ({ key, type, value, share, label: `"${key}":` });

function kindOfEvent(subject, action, random) {
  const own = random.shuffle([...VALUES]).slice(0, random.between(2, 4));
  const fields = [
    field('time', 'TIMESTAMP', (_, { now }) => `"${now()}"`),
    field('level', 'VARCHAR', (random) => `"${random.pick(LEVELS)}"`),
    field('app', 'VARCHAR', quoted(app)),
    field('kind', 'VARCHAR', () => `"${subject}.${action}"`),
    field('msg', 'VARCHAR', (random) => `"${random.pick(VARIED_MESSAGES)(random)}"`),
    field('trace_id', 'VARCHAR', (_, { trace }) => `"${trace()}"`, 0.9),
    field('user', 'VARCHAR', quoted(user), 0.7),
    field('status', 'INT', (random) => random.pick(STATUSES), action === 'start' ? 0 : 0.9),
    field('latency', 'DOUBLE', latency, action === 'start' ? 0 : 1),
    field('stack', 'VARCHAR', quoted(stackTrace), action === 'retry' ? 0.08 : 0),
    ...own.map(([ending, [type, value]], index) =>
      field(`${subject}_${action}_${ending}`, type, value, index < 2 ? 1 : 0.5),
    ),
  ].filter(({ share }) => share > 0);
  return { fields, orders: [fields, ...times(3, () => random.shuffle([...fields]))] };
}

const KINDS = SUBJECTS.flatMap((subject, index) => {
  const random = new Random(index);
  return ACTIONS.map((action) => kindOfEvent(subject, action, random));
});

export const VARIED_COLUMNS = Object.fromEntries(
  KINDS.flatMap(({ fields }) => fields.map(({ key, type }) => [key, type])),
);

/** Three dozen kinds of event, some far more common than others, each with keys of its own and four orders of them. */
export function variedLines(random) {
  const log = { now: jitteryClock(random), trace: traces(random) };
  return () => {
    const { orders } = random.chance(0.5) ? KINDS[random.rank(KINDS.length) - 1] : random.pick(KINDS);
    let line = '';
    for (const { label, value, share } of random.pick(orders)) {
      if (share === 1 || random.chance(share)) line += (line === '' ? '{' : ',') + label + value(random, log);
    }
    return `${line}}`;
  };
}

const KEY_COUNT = 5000;

/** After four common keys, each event has about ten out of 5,000. */
export function manyKeyLines(random) {
  const [now, trace] = [jitteryClock(random), traces(random)];
  const scalars = VALUES.filter(([, [type]]) => /^(VARCHAR|INT|DOUBLE|BOOLEAN)$/.test(type));
  const fields = times(KEY_COUNT, (index) => {
    const [ending, [type, value]] = random.pick(scalars);
    return field(`${random.pick(SUBJECTS)}_${index}_${ending}`, type, value);
  });
  return () => {
    let line = `{"time":"${now()}","level":"${random.pick(LEVELS)}","app":"${app(random)}","trace_id":"${trace()}"`;
    for (let index = random.below(500); index < KEY_COUNT; index += random.between(1, 1000)) {
      line += `,${fields[index].label}${fields[index].value(random)}`;
    }
    return `${line}}`;
  };
}
