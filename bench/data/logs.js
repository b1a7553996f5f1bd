// The three main kinds of log. Each generator takes a Random and gives a function that makes the next line.
import { times, token, weighted } from './random.js';

export const START = Date.UTC(2027, 0, 3, 10);
const USERS = 300_000;
/** Tenants and titles are drawn by rank, so there is a value of almost any wanted rarity. */
export const RANKS = 1_000_000;
/** The share of access lines that each of the two routes with a title takes. */
export const TITLE_ROUTE_SHARE = 0.25;
/** The share of access lines with `status >= 400 and app == 'nfweb'`. */
export const WEB_ERROR_SHARE = 0.12 * 0.3;

export const APPS = (
  'nfweb ios android tv playback search billing auth gateway recs ' +
  'images subtitles profiles downloads partner-api games notifications cdn-steering ab-testing help'
).split(' ');
const APP_TRAFFIC = APPS.flatMap((app, index) => Array([30, 14, 12, 8, 6][index] ?? 2).fill(app));
const COUNTRIES = [
  ...weighted({ US: 600, BR: 200, GB: 160, DE: 150, IN: 150, CA: 140, MX: 120, FR: 120, JP: 120 }),
  ...weighted({ KR: 80, ES: 60, AU: 50, NL: 48, IS: 2 }),
];
const STATUSES = weighted({ 200: 74, 204: 4, 302: 3, 304: 7, 400: 2, 401: 2, 404: 4, 429: 1, 500: 2, 503: 1 });
const METHODS = weighted({ GET: 15, POST: 3, PUT: 1, DELETE: 1 });
const PLAIN_ROUTES = [
  ...['/', '/api/v1/ping', '/api/v2/health/ping', '/ping', '/login', '/browse', '/api/v1/search'],
  ...['/api/v1/profiles/me/list', '/static/js/app.min.js', '/api/v2/shipping/quote'],
];
const AGENTS = [
  'curl/8.5.0',
  'okhttp/4.12',
  'Mozilla/5.0 (X11; Linux)',
  'Roku/13.1',
  'CFNetwork/1494 Darwin',
  'Go/1.22',
];

/** ISO times a few milliseconds apart, formatting the date once a second. */
function clock(random) {
  const fractions = times(1000, (ms) => `${String(ms).padStart(3, '0')}Z`);
  let elapsed = 0;
  let second = -1;
  let prefix = '';
  return () => {
    elapsed += random.below(41);
    if (Math.floor(elapsed / 1000) !== second) {
      second = Math.floor(elapsed / 1000);
      prefix = new Date(START + second * 1000).toISOString().slice(0, 20);
    }
    return prefix + fractions[elapsed % 1000];
  };
}

function route(random) {
  if (!random.chance(2 * TITLE_ROUTE_SHARE)) return random.pick(PLAIN_ROUTES);
  return `/api/v1/titles/${token(random.rank(RANKS))}${random.chance(0.5) ? '/play' : ''}`;
}

/** Never ends in a zero, so every tool spells it alike and most outputs can be compared as bytes. */
function latency(random) {
  return `${random.rank(60) + random.below(random.rank(2000))}.${random.below(10)}${random.between(1, 9)}`;
}

export function accessLines(random) {
  const now = clock(random);
  return () => {
    const path = route(random);
    return (
      `{"ts":"${now()}","country":"${random.pick(COUNTRIES)}","status":${random.pick(STATUSES)},` +
      `"app":"${random.pick(APP_TRAFFIC)}","path":"${path}","request":{"method":"${random.pick(METHODS)}",` +
      `"path":"${path}","bytes":${random.rank(500_000)}},"latency":${latency(random)},` +
      `"user":"u${random.below(USERS)}","tenant":"${token(random.rank(RANKS))}",` +
      `"ip":"10.${random.below(64)}.${random.below(256)}.${random.below(256)}","ua":"${random.pick(AGENTS)}"}`
    );
  };
}

const LEVELS = weighted({ debug: 25, info: 62, warn: 9, error: 4 });
const MESSAGES = [
  (n) => `request ${n} completed`,
  (n) => `cache miss for key "session:${n}"`,
  (n) => `upstream timeout after ${n} ms, retrying`,
  (n) => `opened C:\\data\\exports\\${n}.csv`,
  (n) => `paiement n° ${n} refusé : carte expirée`,
  (n) => `注文 ${n} を受け付けました`,
  (n) => `заказ ${n} отправлен 🚚`,
  (n) => `connection reset\n\tat Pool.acquire (pool.js:${n})\n\tat async Handler.run (handler.js:41)`,
];
const NAMES = ['Ana', 'Zoë', 'José', 'Søren', '美咲', 'Дмитрий', "O'Neil", 'Priya'];

export function applicationLines(random) {
  const now = clock(random);
  return () => {
    const fields = [
      `"time":"${now()}"`,
      `"level":"${random.pick(LEVELS)}"`,
      `"service":"${random.pick(APPS)}"`,
      `"msg":${JSON.stringify(random.pick(MESSAGES)(random.rank(100_000)))}`,
      `"trace":"${token(random.below(2 ** 31))}${token(random.below(2 ** 31))}"`,
      `"ctx":{"name":"${random.pick(NAMES)}","attempt":${random.rank(6)},"cached":${random.chance(0.3)}}`,
    ];
    if (random.chance(0.6)) fields.push(`"ms":${random.rank(5000)}`);
    if (random.chance(0.4)) fields.push(`"tags":${JSON.stringify(times(random.below(4), () => random.pick(APPS)))}`);
    if (random.chance(0.2)) fields.push(`"error":${random.pick(['null', '"ECONNRESET"', '"d\\u00e9lai"'])}`);
    return `{${random.shuffle(fields).join(',')}}`;
  };
}

export const NUMBER_FIELDS = times(100, (index) => `v${index}`);

export function numberLines(random) {
  return () => `{${NUMBER_FIELDS.map((field) => `"${field}":${random.below(1000)}`).join(',')}}`;
}
