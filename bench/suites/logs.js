// Reading a log: the view, logfmt, search, --sort and --tail.
import { comparisonSuite } from '../comparison.js';
import { COMMON_MESSAGE, RARE_WORD } from '../data/service.js';

const input = 'service.ndjson';
const EVERYTHING = { mql: 'select *', flags: [], format: undefined };
const LOGFMT = ['--idkvp', '--ifs', 'space', '--ojsonl'];
const word = RARE_WORD.toLowerCase();

function sameMessages(...views) {
  return [COMMON_MESSAGE, 'cache miss', 'Pool.acquire'].every((text) => {
    const [ours, theirs] = views.map((view) => view.split(text).length - 1);
    return ours > 0 && ours === theirs;
  });
}

const logfmt = (name, rest) => ({
  name: `logfmt: ${name}`,
  input: 'service.logfmt',
  variants: { JSON: { input } },
  ...rest,
});

const search = (name, rest) => ({
  name,
  mql: `where '${word}'`,
  tools: { 'rg -i': ['rg', '--ignore-case', '--no-filename', '--no-config', word] },
  ...rest,
});

export default comparisonSuite([
  {
    name: '-o log, in colour',
    input,
    mql: 'select *',
    format: 'log',
    flags: ['--color', 'always'],
    'pino-pretty': ['--colorize', '--singleLine'],
    weaker: { says: 'the views differ, so only the counts of three messages are compared', agree: sameMessages },
    variants: { 'select *': { ...EVERYTHING, differs: true } },
  },
  logfmt('filter', {
    mql: 'select time, reqId, ms where status >= 500',
    miller: [...LOGFMT, 'filter', '$status >= 500', 'then', 'cut', '-o', '-f', 'time,reqId,ms'],
  }),
  logfmt('groups', {
    mql: 'select hostname, count(ms) as ms_count, max(ms) as ms_max group by hostname',
    miller: [...LOGFMT, 'stats1', '-a', 'count,max', '-f', 'ms', '-g', 'hostname'],
  }),
  search('rare search', { input }),
  search('rare search of ten files', { input: 'service-hosts', anyOrder: true }),
  {
    name: '--sort of ten files',
    input: 'service-hosts',
    fileOnly: true,
    mql: 'select *',
    flags: ['--sort'],
    variants: {
      'select *': { ...EVERYTHING, differs: true },
      'select * of the events in order': { ...EVERYTHING, input },
      'a tenth': { input: 'service-hosts-tenth', differs: true },
    },
    memory: true,
  },
  {
    name: '--tail',
    input,
    mql: 'select *',
    flags: ['--tail', '100'],
    variants: { 'a small file': { input: 'service-small.ndjson', differs: true } },
    tools: { tail: ['tail', '-n', '100'] },
    runs: 20,
  },
]);
