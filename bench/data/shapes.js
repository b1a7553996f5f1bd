// Lines of unusual shape. Each generator takes a Random and gives a function that makes the next line.
import { APPS, START } from './logs.js';
import { times, token } from './random.js';

const WORDS = 'the a request worker queue flushed started lease shard replica index batch slow retry done'.split(' ');
const FOREIGN_WORDS = 'café Ärger mañana Привет ошибка Журнал 東京 エラー 接続 서울 مرحبا 🙂 🚀 naïve'.split(' ');
const ESCAPED_WORDS = [
  '\\"quoted\\"',
  'C:\\\\tmp\\\\x',
  '\\n',
  '\\t',
  'caf\\u00e9',
  '\\ud83d\\ude80',
  'a\\/b',
  '\\u003cp\\u003e',
];

const sentence = (random, words, count) => times(count, () => random.pick(words)).join(' ');

/** About 60 bytes, with epoch milliseconds. */
export function shortLines(random) {
  let time = START;
  return () => {
    time += random.below(5);
    return `{"t":${time},"host":"h${random.below(200)}","cpu":${random.below(101)},"up":${random.chance(0.97)},"q":${random.below(9)}}`;
  };
}

/** About 20 KB, with fields on both sides of the long one. */
export function longLines(random) {
  let id = 0;
  return () => {
    const body = sentence(random, WORDS, random.between(2000, 4800)) + (random.chance(0.1) ? ' deadlock found' : '');
    return JSON.stringify({ id: id++, app: random.pick(APPS), body, code: random.below(10) });
  };
}

export const DEPTH = 24;

export function deepLines(random) {
  return () => {
    let node = `{"value":${random.below(1000)},"kind":"${random.pick(WORDS)}"}`;
    for (let level = 0; level < DEPTH; level++) node = `{"at":${random.below(100)},"n":${node}}`;
    return node;
  };
}

export function listLines(random) {
  let id = 0;
  const item = () => ({ sku: `s${random.below(2000)}`, qty: random.between(1, 9) });
  return () =>
    JSON.stringify({
      id: id++,
      samples: times(random.between(50, 400), () => random.below(10_000)),
      items: times(random.below(30), item),
      tags: times(random.between(1, 6), () => random.pick(WORDS)),
      counters: Object.fromEntries(times(4, () => [random.pick(WORDS), random.below(50)])),
    });
}

/** Short decimals, 17 significant digits, exponents, and integers beyond 2^53. */
export function floatLines(random) {
  const precise = () => random.fraction() + random.fraction() / 2 ** 32;
  return () =>
    `{"sensor":"s${random.below(50)}","x":${(precise() * 200 - 100).toPrecision(17)},"y":${precise() * 1000 + 1},` +
    `"tiny":${(precise() * 1e-7).toExponential(8)},"price":${(random.below(100_000) / 100).toFixed(2)},` +
    `"serial":${random.between(1e8, 9e8)}${random.between(1e9, 9e9)}}`;
}

export function escapedLines(random) {
  let id = 0;
  return () => {
    const inner = JSON.stringify({ level: random.pick(['info', 'warn', 'error']), ms: random.rank(900), at: 'a"b' });
    const place = random.pick(['Zürich', 'Z\\u00fcrich', 'Oslo', 'S\\u00e3o Paulo', 'a\\/b']);
    const text = sentence(random, ESCAPED_WORDS, random.between(4, 24));
    return `{"id":${id++},"text":"${text}","place":"${place}","log":${JSON.stringify(inner)}}`;
  };
}

export function foreignLines(random) {
  let id = 0;
  return () =>
    `{"id":${id++},"город":"${random.pick(FOREIGN_WORDS)}",` +
    `"text":"  ${sentence(random, FOREIGN_WORDS, random.between(4, 30))} "}`;
}

/** Exactly 50 bytes with the line end, and every key new: 500 MB holds ten million groups. */
export function uniqueKeyLines(random) {
  let id = 0;
  return () => `{"key":"${token(id++)}","bytes":${random.between(1000, 9999)},"zone":"us-east${random.below(4)}"}`;
}
