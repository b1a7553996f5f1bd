// Logs whose habits change from one stretch to the next, so that the blocks of an index differ in what they hold.

import type { Dice } from '../fuzz/dice.js';

const START = Date.UTC(2027, 2, 14, 5, 50);
const ODD_NUMBERS = `1.50 1.5 1e3 1000 1E+3 -0 0 0.0 -1 0.1 1e-7 1e400 -1e400 9007199254740992 9007199254740993
  -9007199254740993 12345678901234567890 123456789012345678 0.30000000000000004 NaN Infinity -Infinity`.split(/\s+/);
const ODD_TEXTS =
  String.raw`"" " " "500" "1.50" "1e3" "007" "true" "null" "1,234" "café" "caf\u00e9" "CAFÉ" "Ошибка связи"
  "日本語のログ" "😀 smile" "\ud83d\ude00 smile" "\ud83d" "a\"quoted\"word" "back\\slash" "C:\\temp\\new" "tab\there"
  "line\nbreak" "a\/path\/here" "\u0074imeout" "nul\u0000here" "user=alice" "{\"inner\":\"se\\u0063ret\"}" "İstanbul"
  "\u001b[31mcoloured\u001b[0m" "2027-03-14T06:00:00Z" "12ms"`.match(/"(?:[^"\\]|\\.)*"/g);
const OTHERS = ['null', 'true', 'false', '[]', '{}', '[1, 2.0, "x"]', '{"b": 1}', '{"b":{"c":"deep"}}', '[{"b":2}]'];
const WORDS = ['timeout', 'Connection', 'refused', 'served', 'cache', 'MISS', 'payment', 'retrying', 'upstream'];
const APPS = ['web', 'api', 'Web', 'billing', 'search-indexer', 'db'];

const iso = (ms) => new Date(ms).toISOString();
const quoted = (text) => `"${text}"`;
const hex = (dice: Dice, length) => dice.many(length, () => dice.below(16).toString(16)).join('');
const anyValue = (dice: Dice) => dice.pick(dice.pick([ODD_NUMBERS, ODD_TEXTS, OTHERS]));

const TIMES = [
  (ms) => quoted(iso(ms)),
  (ms) => quoted(iso(ms)),
  (ms) => quoted(iso(ms).replace('Z', `${100 + (ms % 900)}001Z`)),
  (ms) => quoted(iso(ms + 19_800_000).replace('Z', '+05:30')),
  (ms) => quoted(iso(ms).slice(0, 19).replace('T', ' ')),
  (ms) => `${ms}`,
  (ms) => `${ms / 1000}`,
  (ms) => `${ms}000500`,
  (ms) => quoted(ms),
];
const USERS = [
  (id) => `"u${id}"`,
  (id) => `"u${id}"`,
  (id) => `${id}`,
  (id) => `"${id}"`,
  (id) => (id / 10 - 9).toFixed(2),
];
const LEVELS = [
  ['level', ['"info"', '"info"', '"debug"', '"WARN"', '"error"']],
  ['level', ['"info"']],
  ['level', ['30', '30', '40', '50', '60']],
  ['severity', ['"INFO"', '"WARNING"', '"CRITICAL"', '"odd"']],
  ['log.level', ['"info"', '"error"', 'null']],
  ['log', [String.raw`"{\"level\":\"error\"}"`, '"level=warn msg=inner"', '{"level":"fatal"}']],
  ['lvl', ['"dbug"', '"eror"']],
];

/** Each gives some members of an event, as pairs of a key and a value in JSON. */
const MEMBERS = [
  (dice) => [['x', anyValue(dice)]],
  (dice) => [['x', dice.pick(ODD_NUMBERS)]],
  (dice) => [['x', dice.pick(['1', '1.0', '"1"', '"1.0"', '2', 'null'])]],
  (dice) => [['y', dice.pick(ODD_TEXTS)]],
  (dice) => [[dice.pick(['\\u0078', 'caf\\u00e9', 'café', 'a b', 'q\\"k', '', 'X', '__proto__']), anyValue(dice)]],
  (dice) => dice.many(2, () => ['x', dice.pick(dice.pick([ODD_NUMBERS, ODD_TEXTS]))]),
  (dice) => dice.many(2, () => ['a', dice.pick([...OTHERS, '7'])]),
  (dice) => [['a', `{"b":${anyValue(dice)}${dice.oneIn(4) ? `,"b":${anyValue(dice)}` : ''}}`]],
  (dice) => [['a', `{"b":${dice.below(9)},"pad":"${'long '.repeat(dice.below(30))}"}`]],
  (dice) => [
    dice.pick([
      ['a.b', anyValue(dice)],
      ['a.b.c', '3'],
      ['a', '{"b.c":4}'],
      ['a.b', '{"c":5}'],
    ]),
  ],
  (dice) => [['a', `${'{"b":'.repeat(40)}"buried ${dice.pick(WORDS)}"${'}'.repeat(40)}`]],
  (dice) => [['tags', `[${dice.many(dice.below(dice.pick([3, 40])), () => dice.pick([...ODD_TEXTS, '"red"']))}]`]],
  (dice) => [['items', `[${dice.many(dice.below(4), () => `{"sku":"s${dice.below(5)}","qty":${dice.below(9)}}`)}]`]],
  (dice) => [['trace', quoted(hex(dice, 32))]],
  (dice) => [['ip', quoted(dice.many(4, () => dice.below(256)).join('.'))]],
  (dice) => [['user', anyValue(dice)]],
  (dice) => [['ms', `${dice.below(100_000) / 100}`]],
  (dice) => [['ms', dice.pick(['"12ms"', '"slow"', '"15"', 'null'])]],
  (dice) => [['k'.repeat(300), quoted(dice.pick(WORDS))]],
  (dice) => [['text', quoted(dice.pick(WORDS))]],
  (dice) => [
    [dice.pick(['time', 'ts', 'at']), dice.pick(['null', '"soon"', '0', '"1969-07-20T20:17:40Z"', `${START}`])],
  ],
];

const asObject = (members, gap = '') => `{${members.map(([key, value]) => `"${key}":${gap}${value}`).join(`,${gap}`)}}`;
const asLogfmt = (members) =>
  members
    .filter(([key, value]) => /^[\w.]+$/.test(key) && !/^[[{]/.test(value))
    .map(([key, value]) => `${key}=${value.replace(/^"([\w.:+-]+)"$/, '$1')}`)
    .join(' ');

const LINES = [
  ...Array(6).fill((members) => asObject(members)),
  (members) => asObject(members, ' '),
  asLogfmt,
  (members, ms) => `${iso(ms)} stdout F ${asObject(members)}`,
  (members) => `web-1  | ${asObject(members)}`,
];
const STRAYS = [
  () => '',
  () => '{"n":1,"msg":"torn timeout',
  () => '    at upstream.call(Retry.java:17)',
  () => '{"n":-1,"app":"pair"}{"n":-2,"app":"pair"}',
  (ms) => `${iso(ms)} ERROR payment refused in a text line`,
  () => 'Mar 14 06:00:01 host sshd[42]: Connection closed',
];

function stretch(dice: Dice, clock: { n: number; ms: number }, count: number, hasStrays: boolean): string[] {
  const [timeKey, timeOf] = [dice.pick(['ts', 'ts', 'ts', 'ts', 'time', '@timestamp']), dice.pick(TIMES)];
  const [levelKey, levels] = dice.pick(LEVELS);
  const [step, untimed] = [dice.pick([3, 400, 9000]), dice.pick([1e9, 1e9, 1e9, 1e9, 10, 1])];
  const disorder = dice.pick([0, 0, 0, 600_000]);
  const extras = dice.many(dice.below(6), () => [dice.pick(MEMBERS), dice.pick([1, 1, 3, 40])]);
  const [forms, apps] = [dice.many(1 + dice.below(2), () => dice.pick(LINES)), dice.many(2, () => dice.pick(APPS))];
  const statuses = dice.pick([['200'], ['200', '200', '404', '500', '503'], ['200', '"500"', '5e2', 'null']]);
  const userOf = dice.pick(USERS);
  const [words, stray] = [dice.many(3, () => dice.pick(WORDS)), hasStrays && dice.oneIn(2) && dice.pick(STRAYS)];
  return dice.many(count, () => {
    clock.ms += dice.below(step);
    const ms = clock.ms - dice.below(disorder);
    const members = [
      ...(dice.oneIn(untimed) ? [] : [[timeKey, timeOf(ms)]]),
      [levelKey, dice.pick(levels)],
      ['n', `${clock.n++}`],
      ['app', quoted(dice.pick(apps))],
      ['user', userOf(dice.below(400))],
      ['status', dice.pick(statuses)],
      ['msg', quoted(`${dice.pick(words)} ${dice.pick(words)}${dice.oneIn(9) ? ` after ${dice.below(1e6)}` : ''}`)],
      ...extras.flatMap(([membersOf, rarity]) => (dice.oneIn(rarity) ? membersOf(dice) : [])),
    ];
    return stray && dice.oneIn(20) ? stray(ms) : dice.pick(forms)(members, ms);
  });
}

/** A table, whose values have no types, with some of the fields of a random log. */
export function randomTable(dice: Dice): string {
  const rowOf = (n) => [
    iso(START + 700 * n),
    n,
    dice.pick(APPS),
    dice.pick(USERS)(dice.below(400)),
    dice.pick(ODD_NUMBERS),
  ];
  return ['ts,n,app,user,x', ...dice.many(1 + dice.below(400), rowOf), ''].join('\n');
}

export interface RandomLog {
  readonly text: string;
  readonly lines: readonly string[];
  /** Gives a time within the log's, or just outside them, in epoch milliseconds. */
  moment(): number;
}

export function randomLog(dice: Dice): RandomLog {
  const clock = { n: 0, ms: START };
  const [longest, hasStrays] = [dice.pick([40, 150, 600]), dice.oneIn(3)];
  const lines = dice.many(1 + dice.below(8), () => stretch(dice, clock, 1 + dice.below(longest), hasStrays)).flat();
  // A block has columns for 8,192 paths at most.
  if (dice.oneIn(12))
    lines.splice(dice.below(lines.length), 0, asObject(dice.many(8300, (i) => [`k${i}`, `${i}`])), '{"late":1,"x":2}');
  const end = dice.pick(['\n', '\n', '\n', '\r\n']);
  const text = dice.pick(['', '', '', '\ufeff']) + lines.join(end) + dice.pick([end, end, '']);
  return { text, lines, moment: () => START - 2000 + dice.below(clock.ms - START + 4000) };
}
