// Writes fixtures/shop.log, the made-up incident of docs/guide.md. From 10:12, version 2.4.1 replaces 2.4.0 on one
// host after another, and it times out on most checkouts that are paid by card.
import { writeFileSync } from 'node:fs';

const START = Date.UTC(2027, 0, 3, 10);
const EVENTS = 600;
const MS_BETWEEN_EVENTS = 3000;
/** The minute at which each host gets the new version. */
const UPGRADES = { 'web-1': 12, 'web-2': 17, 'web-3': Number.POSITIVE_INFINITY };

let seed = 2027;
function random() {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
}
const between = (least, most) => least + Math.floor(random() * (most - least + 1));
const oneOf = (values) => values[between(0, values.length - 1)];

function eventAt(elapsed) {
  const host = oneOf(Object.keys(UPGRADES));
  const version = elapsed / 60_000 >= UPGRADES[host] ? '2.4.1' : '2.4.0';
  const path = oneOf(['/cart', '/search', '/checkout', '/checkout']);
  const pay = path === '/checkout' ? oneOf(['card', 'card', 'wallet']) : undefined;
  const time = new Date(START + elapsed).toISOString();
  const event = { time, level: 'info', msg: 'ok', path, status: 200, ms: between(20, 180), host, version, pay };
  if (version === '2.4.1' && pay === 'card' && random() < 0.85) {
    return { ...event, level: 'error', msg: 'payment timeout', status: 504, ms: between(2000, 2090) };
  }
  return random() < 0.03 ? { ...event, level: 'warn', msg: 'slow query', ms: between(400, 900) } : event;
}

const events = Array.from({ length: EVENTS }, (_, i) => eventAt(i * MS_BETWEEN_EVENTS + between(0, 2999)));
writeFileSync('fixtures/shop.log', events.map((event) => `${JSON.stringify(event)}\n`).join(''));
