import { existsSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseRows } from '../support/run.js';
import { sharedPath } from '../support/shared.js';
import { withConstants } from './scalar-calls.js';

const pattern = withConstants('pattern');
const maskDigitWords = (text) => text.replace(/\S*\d\S*/g, '<*>');

/** The share of messages whose group holds exactly the messages of their label. */
function accuracy(labelled, groupOf) {
  const counts = new Map();
  const keys = labelled.map(([label, text]) => [`L${label}`, `G${groupOf(text)}`, `B${label}\0${groupOf(text)}`]);
  for (const key of keys.flat()) counts.set(key, (counts.get(key) ?? 0) + 1);
  return keys.filter((three) => new Set(three.map((key) => counts.get(key))).size === 1).length / keys.length;
}

describe('pattern', () => {
  it.each([
    ['timeout after 31 ms from 10.0.0.1:80.', 'timeout after <*> from <*>.'],
    ['GET /a/b?c=d, then https://a.example/x', 'GET /a/b, then https://<*>/x'],
    ['/api/v2/orders/640257/items/f1bafc71?x=1', '/api/v2/orders/<*>/items/<*>'],
    ['7 /users/ann@example.com/keys/deadbeef 200 5ms', '<*> /users/<*>/keys/<*> <*>'],
    ['path=/oauth2/aBcDeFgHiJkLmN/index.html#top', 'path=/oauth2/<*>/index.html'],
    ['/ and C:\\temp\\a and ./b', '/ and <*> and <*>'],
    [`can't open "my file" or 'it's'`, "can't open <*> or <*>"],
    ['retry user=ann took=5ms Limit:20', 'retry user=<*> took=<*> Limit:<*>'],
    ['bad body {"id":"x","n":2}', 'bad body {"id":<*>,"n":<*>}'],
    ['since Mon Jan  4 10:00:00 UTC 2027', 'since <*>'],
    ['dropped [1, 2, 3]', 'dropped [<*>]'],
    ['java.io.IOException: I/O on IPv6 May fail', 'java.io.IOException: I/O on IPv6 May fail'],
    ['\x1b[31mERROR\x1b[0m\tdisk 7\n', 'ERROR disk <*>'],
    ['用户123登录失败', '用户<*>登录失败'],
    ['... "unclosed 5', '... "unclosed <*>'],
    [null, null],
  ])('of %j is %j', (text, masked) => expect(pattern(text)).toBe(masked));

  it('is short for a huge word, list or run of quotes', () => {
    for (const unit of ['ab:', 'a/', '/a', '1, ', 'a.']) expect(pattern(unit.repeat(200_000)).length).toBeLessThan(9);
    expect(pattern("'a ".repeat(200_000))).toHaveLength(599_999);
  });
});

// Model-written messages in the manner of common servers, each labelled by the template that made it.
const TEMPLATES = `Accepted publickey for {name} from {ip} port {n} ssh2
Invalid user {name} from {ip}
session opened for user {name} by (uid={n})
connection from {ip} ({host}) at {ctime}
GET {path} returned {n} in {duration}
POST {path} returned {n} in {duration}
dial tcp {address}: connect: connection refused
dial tcp {address}: i/o timeout
lookup {host} on {address}: no such host
open {path}: no such file or directory
open {path}: permission denied
relation "{name}" does not exist
duplicate key value violates unique constraint "{name}_pkey"
Unknown column '{name}' in 'field list'
checkpoint complete: wrote {n} buffers ({float}%); write={float} s
Block broadcast_{n} stored as values in memory (estimated size {size}, free {size})
ask {address} to delete {blocks}
Finished task {float} in stage {float} (TID {n}) in {n} ms on {host}
Successfully assigned default/web-{hex}-{hex} to node-{n}
Back-off restarting failed container
request {uuid} completed
request {uuid} cancelled by client
commit {hex} deployed
token {token} expired
sent mail to {name}@{host}
bounced mail to {name}@{host}
cache miss key={name} ttl={n}
cache hit key={name} ttl={n}
queue stats: depth={n}
queue stats: dropped={n}
worker[{n}]: started
worker[{n}]: exited with code {n}
retrying in {duration} (attempt {n}/{n})
uploaded {name}.pdf ({size})
certificate expires {ctime}
fetching https://{host}{path}
Error(code={n}) while reading
Timeout(after={n}) while reading
java.lang.NullPointerException at Main.java:{n}
java.lang.IllegalStateException at Main.java:{n}
{name} joined the channel
creating topic {name}`.split('\n');

function fillers() {
  const of = (...values) => fc.constantFrom(...values);
  const joined = (separator, ...parts) => fc.tuple(...parts).map((values) => values.join(separator));
  const letters = (alphabet, length) => fc.string({ unit: of(...alphabet), minLength: length, maxLength: length });
  const n = fc.nat(250);
  const name = of('alice', 'bob', 'root', 'orders', 'deploy', 'svc7');
  const ip = joined('.', n, n, n, n);
  const host = joined('.', of('api', 'db1', 'mail'), of('example.com', 'example.org', 'corp.internal'));
  const float = joined('.', n, n);
  return {
    ...{ n, name, ip, host, float },
    address: joined(':', fc.oneof(ip, host), n),
    path: joined('/', of('/users'), n, of('files'), fc.uuid()),
    ctime: joined(' ', of('Mon', 'Fri'), of('Jan', 'Jul'), of(' 4', '17'), of('10:00:01 2027')),
    duration: joined('', float, of('ms', 's', ' ms', ' seconds')),
    size: joined(' ', float, of('B', 'KB', 'MiB')),
    blocks: fc.array(joined('_', of('blk'), n), { minLength: 1, maxLength: 4 }).map((ids) => ids.join(' ')),
    hex: letters('0123456789abcdef', 8),
    uuid: fc.uuid(),
    token: fc.base64String({ minLength: 24, maxLength: 24 }),
  };
}

describe('pattern groups better than masking each word that has a digit', () => {
  it('on model-labelled messages', () => {
    const values = fillers();
    let seed = 0;
    const fill = (_, kind) => fc.sample(values[kind], { seed: seed++, numRuns: 1, unbiased: true })[0];
    const labelled = TEMPLATES.flatMap((label) =>
      Array.from({ length: 30 }, () => [label, label.replace(/\{(\w+)\}/g, fill)]),
    );
    expect(accuracy(labelled, pattern)).toBeGreaterThan(0.9);
    expect(accuracy(labelled, maskDigitWords)).toBeLessThan(0.4);
  });

  const read = (name) => parseRows(readFileSync(sharedPath(`logs/${name}.ndjson`), 'utf8'));

  // These loggers say which statement wrote each line, so the labels are their own.
  it.skipIf(!existsSync(sharedPath('logs')))('on real logs (needs ../shared)', () => {
    // One statement lists the server's routes, and each route is a group of its own.
    const apm = read('apm-server').map(({ 'log.origin': origin, message }) => [
      JSON.stringify([origin, /^Path (\S+) added/.exec(message)?.[1]]),
      message,
    ]);
    const flat = (fields) => Object.entries(fields).map(([key, value]) => ` ${key}=${JSON.stringify(value)}`);
    const slog = read('slog-app').map(({ time, level, msg, ...rest }) => [
      msg + Object.keys(rest),
      msg + flat(rest).join(''),
    ]);
    expect(accuracy(apm, pattern)).toBeGreaterThan(accuracy(apm, maskDigitWords));
    expect(accuracy(slog, pattern)).toBe(1);
  });
});
