// A social network's firehose: nested records of over a dozen layouts, with long random ids.
import { START } from './logs.js';
import { scramble, times, weighted } from './random.js';

const ACCOUNTS = 500_000;
const LETTERS = 'abcdefghijklmnopqrstuvwxyz234567';
const PAIRS = times(1024, (bits) => LETTERS[bits >> 5] + LETTERS[bits & 31]);
const WORDS = (
  'the a today really new just love this so good morning game art photo people think never again why everyone ' +
  'café não é 今日 ありがとう 🙂 🔥 "quoted" line\nbreak'
).split(' ');
const LANGUAGES = weighted({ en: 12, ja: 4, pt: 2, de: 1, es: 1 });

/** Six letters for each of `groups`, the same for the same number. */
function letters(number, groups) {
  let text = '';
  for (let bits = number, left = groups; left > 0; left--) {
    bits = scramble(bits + left);
    text += PAIRS[bits & 1023] + PAIRS[(bits >> 10) & 1023] + PAIRS[(bits >> 20) & 1023];
  }
  return text;
}

const account = (number) => `acct:key:${letters(number, 4)}`;
const randomId = (random, groups) => letters(random.below(2 ** 31), groups);
const sentence = (random) => JSON.stringify(times(random.rank(40), () => random.pick(WORDS)).join(' '));

function target(random) {
  const post = random.rank(2_000_000);
  return `{"hash":"b${letters(~post, 9)}","uri":"net://${account(post % ACCOUNTS)}/feed.post/${letters(post, 2)}"}`;
}

const post = (random) => `"langs":["${random.pick(LANGUAGES)}"],"text":${sentence(random)}`;
const blob = (random) => `{"link":"b${randomId(random, 9)}","mime":"image/jpeg","size":${random.rank(900_000)}}`;
const image = (random) =>
  `{"alt":"","ratio":{"height":${random.between(300, 2000)},"width":1000},"image":${blob(random)}}`;
const someone = (random) => `"subject":"${account(random.rank(ACCOUNTS))}"`;

/** How often, the collection, and the record's own members. */
const RECORDS = [
  [44, 'feed.like', (random) => `"subject":${target(random)}`],
  [20, 'graph.follow', someone],
  [7, 'feed.repost', (random) => `"subject":${target(random)}`],
  [5, 'feed.post', post],
  [5, 'feed.post', (random) => `${post(random)},"reply":{"parent":${target(random)},"root":${target(random)}}`],
  [2, 'feed.post', (random) => `"embed":{"images":[${times(random.rank(5), () => image(random))}]},${post(random)}`],
  [
    1,
    'feed.post',
    (random) =>
      `"embed":{"external":{"title":${sentence(random)},"url":"https://news.example/${letters(random.rank(50_000), 2)}"}},${post(random)}`,
  ],
  [1, 'feed.post', (random) => `"facets":[{"range":{"end":9,"start":0},"tag":"t${random.rank(900)}"}],${post(random)}`],
  [2, 'graph.block', someone],
  [1, 'graph.listitem', (random) => `"list":"net://${account(random.rank(ACCOUNTS))}/list",${someone(random)}`],
  [
    1,
    'actor.profile',
    (random) => `"avatar":${blob(random)},"about":${sentence(random)},"name":"${randomId(random, 1)}"`,
  ],
  [1, 'feed.gate', (random) => `"allow":[],"hidden":null,"post":${target(random)}`],
].flatMap(([weight, collection, members]) => Array(weight).fill({ collection, members }));

export function socialLines(random) {
  let micros = START * 1000;
  let sequence = 0;
  return () => {
    micros += random.between(1, 40_000);
    const author = account(random.chance(0.3) ? random.rank(ACCOUNTS) : random.below(ACCOUNTS));
    const time = new Date(micros / 1000).toISOString();
    const head = `{"author":"${author}","time_us":${micros},"kind":`;
    if (random.chance(0.01)) {
      const [kind, member] = random.chance(0.5)
        ? ['identity', `"handle":"${randomId(random, 2)}.example"`]
        : ['account', '"active":true'];
      return `${head}"${kind}","${kind}":{${member},"seq":${sequence++},"time":"${time}"}}`;
    }
    const { collection, members } = random.pick(RECORDS);
    const action = random.chance(0.04) ? 'delete' : collection === 'actor.profile' ? 'update' : 'create';
    const change = `${head}"change","change":{"rev":"${randomId(random, 2)}","action":"${action}","collection":"${collection}","key":"${randomId(random, 2)}"`;
    if (action === 'delete') return `${change}}}`;
    return `${change},"record":{"$type":"${collection}","created":"${time}",${members(random)}},"hash":"b${randomId(random, 9)}"}}`;
  };
}
