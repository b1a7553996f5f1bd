// A log of each kind that mql reads from a file. Event 17 of each holds "needle17".

const numbers = Array.from({ length: 40 }, (_, n) => n);
const two = (n) => String(n).padStart(2, '0');
const clock = (n) => `10:${two(n)}:07`;
const timeOf = (n) => `2027-01-03T${clock(n)}Z`;
const levelOf = (n) => (n % 7 === 3 ? 'error' : 'info');
export const eventOf = (n) => ({ time: timeOf(n % 60), level: levelOf(n), n, msg: `job needle${n} done` });
const jsonOf = (n) => JSON.stringify(eventOf(n));
const each = (lineOf, end = '\n') => numbers.map((n) => lineOf(n) + end).join('');
const events = numbers.map(eventOf);
const cells = (n, between) => Object.values(eventOf(n)).join(between);
const trace = (n) => (n % 4 === 1 ? `\njava.lang.Error: cause${n}\n\tat shop.Cart.total(Cart.java:${n})` : '');
export const entryOf = (n) =>
  `2027-01-03 ${clock(n % 60)},120 [main] ${levelOf(n).toUpperCase()} shop.Cart - needle${n}${trace(n)}`;
const cri = (n, tag, text) => `${timeOf(n)} stdout ${tag} ${text}`;
const docker = (n, log) => JSON.stringify({ log, stream: 'stdout', time: timeOf(n) });
const splitCri = (n) => `${cri(n, 'P', jsonOf(n).slice(0, 30))}\n${cri(n, 'F', jsonOf(n).slice(30))}`;
const splitDocker = (n) => {
  const long = JSON.stringify({ pad: 'x'.repeat(17_000), ...eventOf(n) });
  return `${docker(n, long.slice(0, 16_384))}\n${docker(n, `${long.slice(16_384)}\n`)}`;
};
const ODD_LINES = [
  '',
  '{"n":',
  'panic: needle17 here',
  `${jsonOf(50)}${jsonOf(51)}`,
  '  ',
  '[1]',
  '{"n":52}',
  '\0\0{"n":53}',
];
const ZEEK_HEAD =
  '#separator \\x09\n#set_separator\t,\n#empty_field\t(empty)\n#unset_field\t-\n#path\tconn\n' +
  '#fields\tts\tlevel\tn\tmsg\n#types\ttime\tstring\tcount\tstring\n';

export const LOGS = {
  'plain.ndjson': each(jsonOf),
  'crlf.ndjson': `\ufeff${each(jsonOf, '\r\n')}`,
  'cr.ndjson': each(jsonOf, '\r'),
  'unended.ndjson': each(jsonOf).trimEnd(),
  'cut.ndjson': each(jsonOf).slice(0, -20),
  'odd.ndjson': each((n) => (n % 5 === 4 ? `${ODD_LINES[(n - 4) / 5]}\n` : '') + jsonOf(n)),
  'timed-text.ndjson': each((n) => (n % 10 === 5 ? `${timeOf(45 - n)} stdout F loose\n{"n":${n}}` : jsonOf(n))),
  'banner.ndjson': `starting up\n${each(jsonOf)}bye\n`,
  'long.ndjson': each((n) => JSON.stringify({ ...eventOf(n), pad: 'x'.repeat(n === 9 ? 70_000 : 0) })),
  'own-text.ndjson': each((n) =>
    n === 20 ? 'needle17 in the open' : JSON.stringify({ ...eventOf(n), text: `t${n}` }),
  ),
  'prefixed.log': each((n) => `web-1  | ${jsonOf(n)}`),
  'coloured.log': each((n) => `\x1b[32m${timeOf(n)}\x1b[0m {"n":${n},"msg":"needle${n}"}`),
  'array.json': JSON.stringify(events),
  'pretty-array.json': JSON.stringify(events, null, 2),
  'pretty.json': each((n) => JSON.stringify(eventOf(n), null, 2)),
  'pretty-with-text.json': each(
    (n) => (n % 9 === 8 ? 'needle17 in the open\n' : '') + JSON.stringify(eventOf(n), null, 2),
  ),
  'damaged-pretty.json': each((n) => JSON.stringify(eventOf(n), null, 2).replace(/"n": (5|22),/, '"n": ,')),
  'batch.json': JSON.stringify({
    Records: events.map((event) => ({ eventVersion: '1.08', eventTime: event.time, ...event })),
  }),
  'batches.json': each((n) =>
    n === 30
      ? 'needle17 in the open'
      : JSON.stringify({ Records: [n, n + 100].map((own) => ({ eventVersion: '1.08', ...eventOf(own) })) }),
  ),
  'table.csv': `time,level,n,msg\r\n${each((n) => (n === 6 ? `${timeOf(n)},info,006,"two\nlines"` : cells(n, ',')), '\r\n')}`,
  'ragged.csv': `time,level,n,msg\n${each((n) => cells(n, ',') + (n % 11 === 5 ? ',more\n' : ''))}`,
  'table.tsv': `time\tlevel\tn\tmsg\n${each((n) => cells(n, '\t'))}`,
  'zeek.log': `${ZEEK_HEAD}${each((n) => `${1798970407 + 60 * n}.000000\t${levelOf(n)}\t${n}\tneedle${n}`)}#close\t2027-01-03\n`,
  'w3c.log': `#Software: IIS\n#Fields: date time n cs-uri-stem\n${each((n) => `2027-01-03 ${clock(n)} ${n} /needle${n}`)}`,
  'logfmt.log': each((n) => `time=${timeOf(n)} level=${levelOf(n)} n=${n} msg="job needle${n} done"`),
  'entries.log': each(entryOf),
  'mixed.log': each((n) => (n % 3 === 0 ? jsonOf(n) : n % 10 === 4 ? `\nloose needle${n}` : entryOf(n))),
  'syslog.log': each((n) => `Jan  3 ${clock(n)} web sshd[${n}]: job needle${n} done`),
  'access.log': each((n) => `10.0.0.${n} - - [03/Jan/2027:${clock(n)} +0000] "GET /needle${n} HTTP/1.1" 200 ${n}`),
  'words.txt': each((n) => `job needle${n} done`),
  'docker.log': each((n) => (n === 8 ? splitDocker(n) : docker(n, n % 9 === 2 ? `loose ${n}\n` : `${jsonOf(n)}\n`))),
  'cri.log': each((n) => (n % 3 === 2 ? splitCri(n) : cri(n, 'F', jsonOf(n)))),
  'unfinished-cri.log': `${each(splitCri)}${cri(41, 'P', '{"n":41}')}\n`,
};

/** The generations of a container's log, which rotation cut inside a line. */
export const ROTATED_CRI = each(splitCri)
  .split(/(?<=\n)/)
  .reduce(
    (files, line, i) => files.with(i < 35 ? 0 : i < 60 ? 1 : 2, files[i < 35 ? 0 : i < 60 ? 1 : 2] + line),
    ['', '', ''],
  );
