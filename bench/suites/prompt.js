// The prompt, through a pseudo-terminal: how soon it appears, how it feels while it indexes, and its later answers.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { duration, table } from '../markdown.js';
import { median } from '../processes.js';
import { factsOf, NARROW, WIDE } from './index/questions.js';

const INPUT = 'regular.ndjson';
const RELAY = fileURLToPath(new URL('../../test/cli/pty-relay.py', import.meta.url));
const PROMPT = /\nmql[^\n]*> $/;
const [CTRL_D, CTRL_U] = ['\x04', '\x15'];
const OPENINGS = 3;
const REPEATS = 7;
const KEY_GAP_MS = 100;
/** A log that is too small to be indexed starts no builder. */
const BUILDER_WAIT_MS = 3000;

const childrenOf = (pid, ...more) => spawnSync('pgrep', ['-P', pid, ...more], { encoding: 'utf8' }).stdout.trim();

class Terminal {
  output = '';

  constructor({ node, root }, path, folder) {
    const command = [node, join(root, 'bin/mql.cjs'), '-i', '-o', 'ndjson', '--color', 'never', path];
    const env = { ...process.env, TERM: 'xterm', PAGER: '', TMPDIR: folder, XDG_STATE_HOME: folder };
    this.relay = spawn('python3', [RELAY, '80', '24', '', ...command], { env, stdio: ['pipe', 'pipe', 'inherit'] });
    this.ended = once(this.relay, 'close');
    this.relay.stdout.setEncoding('utf8').on('data', (text) => {
      this.output += text;
    });
  }

  /** Types the keys, and gives the seconds until what follows them matches the pattern. */
  async time(keys, pattern) {
    const start = performance.now();
    this.output = '';
    if (keys) this.type(keys);
    while (!pattern.test(stripVTControlCharacters(this.output.slice(-1000)))) {
      const isOver = await Promise.race([once(this.relay.stdout, 'data').then(() => false), this.ended]);
      if (isOver) throw new Error(`the prompt ended: ${this.output}`);
    }
    return (performance.now() - start) / 1000;
  }

  type(keys) {
    this.relay.stdin.write(`type ${Buffer.from(keys).toString('hex')}\n`);
  }

  get rows() {
    return stripVTControlCharacters(this.output)
      .split(/[\r\n]+/)
      .filter((line) => line.startsWith('{'));
  }

  get isIndexing() {
    return childrenOf(childrenOf(this.relay.pid), '-f', 'buildInBackground') !== '';
  }

  async close() {
    this.type(CTRL_U + CTRL_D);
    await this.ended;
  }
}

const row = (name, seconds) => ({
  name,
  problems: [],
  first: seconds[0],
  median: median(seconds),
  worst: Math.max(...seconds),
});

async function whileIndexing(terminal) {
  const start = performance.now();
  while (!terminal.isIndexing && performance.now() - start < BUILDER_WAIT_MS) await sleep(KEY_GAP_MS);
  const echoes = [];
  while (terminal.isIndexing) {
    echoes.push(await terminal.time('q', /q$/));
    await terminal.time(CTRL_U, /> $/);
    await sleep(KEY_GAP_MS);
  }
  const built = row('the index is ready', [(performance.now() - start) / 1000]);
  return echoes.length > 0 ? [row('a key echoes while it indexes', echoes), built] : [];
}

/** Each answer is checked against that of a scan. */
async function timeQuestion(terminal, { mql, flags = [] }, { node, root }, path) {
  const command = [join(root, 'bin/mql.cjs'), '--no-index', ...flags, mql, path];
  const expected = spawnSync(node, command, { encoding: 'utf8', maxBuffer: 2 ** 28 }).stdout.trim();
  if (flags.length > 0) await terminal.time(`.${flags.join(' ').slice(2)}\r`, PROMPT);
  const seconds = [];
  for (let i = 0; i < REPEATS; i++) seconds.push(await terminal.time(`${mql}\r`, PROMPT));
  if (terminal.rows.join('\n') !== expected) throw new Error(`the rows of ${mql} differ from a scan's`);
  if (flags.length > 0) await terminal.time('.undo\r', PROMPT);
  return seconds;
}

async function measure(_, store, { build }) {
  const { path } = store.get(INPUT);
  const folder = mkdtempSync(join(store.folder, 'prompt-'));
  const openings = [];
  let terminal;
  try {
    for (let i = 0; i < OPENINGS; i++) {
      await terminal?.close();
      terminal = new Terminal(build, path, folder);
      openings.push(await terminal.time('', PROMPT));
    }
    const rows = [row('the prompt appears', openings), ...(await whileIndexing(terminal))];
    const questions = {
      ...NARROW,
      'a count by group': () => ({ mql: 'select app, count(*) as n group by app' }),
      'a count with a filter': WIDE['a count with a filter'],
    };
    for (const [name, question] of Object.entries(questions))
      rows.push(row(name, await timeQuestion(terminal, question(factsOf(path), INPUT), build, path)));
    return { rows };
  } finally {
    terminal?.relay.stdin.end();
    await terminal?.ended;
    rmSync(folder, { recursive: true, force: true });
  }
}

const report = (results) =>
  table(
    results.flatMap(({ rows = [] }) => rows),
    {
      first: ({ first }) => duration(first),
      median: ({ median }) => duration(median),
      worst: ({ worst }) => duration(worst),
    },
  );

export default {
  readsFiles: true,
  scale: 6,
  cases: [{ name: 'an investigation' }],
  inputsOf: () => [INPUT],
  measure,
  report,
};
