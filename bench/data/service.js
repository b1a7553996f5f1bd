// A service's log as pino writes it, and the two sides of a join. Each generator takes a Random and gives a function
// that makes the next line.
import { APPS, START } from './logs.js';
import { token, weighted } from './random.js';

const METHODS = weighted({ GET: 15, POST: 4, DELETE: 1 });
const STATUSES = weighted({ 200: 80, 204: 5, 304: 6, 404: 5, 429: 1, 500: 2, 503: 1 }).map(Number);
const STACK = 'Error: socket hang up\n    at Pool.acquire (pool.js:88:11)\n    at async Handler.run (handler.js:41:5)';
/** In about one event of 2,000. */
export const RARE_WORD = 'Deadlock';
/** The message of most events. */
export const COMMON_MESSAGE = 'request completed';

function message(random, status) {
  if (random.chance(0.0005)) return `${RARE_WORD} found on shard ${random.below(64)}`;
  if (status >= 500)
    return `upstream 10.0.${random.below(8)}.${random.below(256)} failed after ${random.rank(9000)} ms`;
  return random.chance(0.2) ? `cache miss for key session:${random.rank(100_000)}` : COMMON_MESSAGE;
}

/** Flat, so that logfmt and CSV can hold the same events. No two share a time. */
function serviceEvents(random) {
  let time = START;
  return () => {
    time += random.between(1, 30);
    const status = random.pick(STATUSES);
    return {
      level: status >= 500 ? 50 : status >= 400 ? 40 : 30,
      time,
      pid: 4100 + random.below(4),
      hostname: `api-${random.below(12)}`,
      reqId: `req-${token(random.below(2 ** 31))}`,
      method: random.pick(METHODS),
      url: `/v1/${random.pick(APPS)}/${random.rank(100_000)}?page=${random.rank(30)}`,
      status,
      ms: random.rank(5000),
      msg: message(random, status),
      stack: status === 503 ? STACK : undefined,
    };
  };
}

export function serviceLines(random) {
  const next = serviceEvents(random);
  return () => JSON.stringify(next());
}

export function asLogfmt(line) {
  const pairs = Object.entries(JSON.parse(line)).map(
    ([key, value]) => `${key}=${/[ ="]/.test(value) ? JSON.stringify(value) : value}`,
  );
  return `${pairs.join(' ')}\n`;
}

export const SERVICE_COLUMNS = {
  ...{ level: 'INT', time: 'BIGINT', pid: 'INT', hostname: 'VARCHAR', reqId: 'VARCHAR', method: 'VARCHAR' },
  ...{ url: 'VARCHAR', status: 'INT', ms: 'INT', msg: 'VARCHAR', stack: 'VARCHAR' },
};

export function asCsv(line, index) {
  const [event, names] = [JSON.parse(line), Object.keys(SERVICE_COLUMNS)];
  const cells = names.map((name) => (name === 'stack' && event.stack ? `"${event.stack}"` : (event[name] ?? '')));
  return `${index === 0 ? `${names}\n` : ''}${cells}\n`;
}

export function asText(line) {
  const { time, hostname, method, url, status, msg } = JSON.parse(line);
  return `${new Date(time).toISOString()} [${hostname}] ${method} ${url} ${status} ${msg}\n`;
}

export const asDockerRecord = (line) =>
  `{"log":${JSON.stringify(`${line}\n`)},"stream":"stdout","time":"2027-01-03T10:00:00.000000001Z"}\n`;

const requestId = (number) => token(number) + token(~number);

/** Every id is new. */
export function requestLines(random) {
  let number = 0;
  return () =>
    `{"id":"${requestId(number)}","at":${START + 9 * number++},"user":"u${random.below(300_000)}",` +
    `"app":"${random.pick(APPS)}","method":"${random.pick(METHODS)}","path":"/v1/titles/${token(random.rank(1e6))}",` +
    `"bytes":${random.rank(50_000)},"agent":"okhttp/4.${random.below(13)} (Linux; Android ${random.between(9, 15)})"}`;
}

/** Answers to nineteen requests in twenty, out of order within each 4,096. */
export function responseLines(random) {
  let number = 0;
  return () => {
    number += random.chance(0.05) ? 2 : 1;
    const request = number - (number % 4096) + ((number * 1237) % 4096);
    return (
      `{"request":"${requestId(request)}","status":${random.pick(STATUSES)},"ms":${random.rank(5000)},` +
      `"upstream":"10.${random.below(4)}.${random.below(256)}.${random.below(256)}:8443","cache":"${random.pick(['hit', 'miss'])}",` +
      `"trace":"${requestId(random.below(2 ** 31))}${requestId(random.below(2 ** 31))}","sent":${random.rank(900_000)},"type":"application/json"}`
    );
  };
}
