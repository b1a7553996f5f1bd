import { mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ndjson, scratchFile, scratchPath } from '../support/run.js';
import { hasPty, startInTerminal } from './pty.js';

const [CTRL_C, CTRL_D, CTRL_U, UP] = ['\x03', '\x04', '\x15', '\x1b[A'];
const HOSTILE = '\x1b]0;owned\x07\x1b[2J\u202e';
const log = scratchFile(
  ndjson(
    Array.from({ length: 3000 }, (_, i) => ({
      time: new Date(Date.UTC(2027, 0, 3, 10, 0, i)).toISOString(),
      level: i % 10 ? 'info' : 'error',
      service: i % 3 ? 'checkout' : 'search',
      n: i,
      agent: ['curl', 'chrome', `c${HOSTILE}`][i % 3],
      [`ag${HOSTILE}`]: 1,
    })),
  ),
);

async function open(args = [log], { env = {}, ...options } = {}) {
  const terminal = startInTerminal(['-i', ...args], { ...options, env: { XDG_STATE_HOME: scratchPath(), ...env } });
  const enter = (keys, pattern) => {
    terminal.type(keys);
    return terminal.shows(pattern);
  };
  if (!options.redirect) await terminal.shows(/mql>$/);
  return Object.assign(terminal, { enter });
}

describe.skipIf(!hasPty)('the prompt', () => {
  it('opens with an overview, narrows, survives an error, and leaves at Ctrl-D', async () => {
    const terminal = await open();
    await terminal.shows(/3,000 events: 300 error, 2,700 info/);
    await terminal.enter(".where level == 'error'\r.since 2027-01-03 10:25\r", /mql 10:25\.\. \[level == 'error'\]>$/);
    await terminal.enter('.where lenght(n)\r', /unknown function 'lenght'.*\[level == 'error'\]>$/s);
    await terminal.enter('select count(*) as n;\r', /\n150\nmql/);
    await terminal.enter('.undo\rselect count(\r', /\.\.\.>$/);
    await terminal.enter('*) as n\r', /\n300\nmql \[level == 'error'\]>$/);
    await terminal.enter(`half typed${CTRL_C}`, /half typed\^C\nmql \[level == 'error'\]>$/);
    terminal.type(CTRL_D);
    expect(await terminal.status).toBe(0);
  });

  it('completes commands, fields and values, and lets no text of the log command the terminal', async () => {
    const terminal = await open();
    await terminal.enter('.whe\t', /> \.where$/);
    await terminal.enter(' serv\t', /\.where service$/);
    await terminal.enter(" == 'ch\t", /service == 'checkout'$/);
    await terminal.enter(`${CTRL_U}age\t`, /> agent$/);
    await terminal.enter(' == \t', /'curl'.*u001b\]0;owned/s);
    await terminal.enter(`${CTRL_U}ag\t`, /agent.*u001b.*\nmql> ag$/s);
    await terminal.enter(`${CTRL_U}.where agent != '\u202e'\r`, /\[agent != '\\u202e'\]>$/);
    for (const part of ['\x1b]', '\x07', '\x1b[2J']) expect(terminal.output).not.toContain(part);
  });

  it('cancels a long query at Ctrl-C, even within one task, and answers the next', async () => {
    const terminal = await open([log], { columns: 120 });
    const endless = 'select count(*) from stream a, stream b, stream c, stream d where a.n + b.n + c.n + d.n < 0';
    await terminal.enter(`${endless}\r`, /< 0$/);
    await new Promise((resolve) => setTimeout(resolve, 300));
    await terminal.enter(CTRL_C, /cancelled\nmql>$/);
    await terminal.enter('select max(n) as top\r', /2999\nmql>$/);
  });

  it('fits the prompt and the tables to a new width', async () => {
    const terminal = await open(['-q', log]);
    await terminal.enter(".where service == 'checkout' and n >= 0\r", /\[service == 'checkout' and n >= 0\]>$/);
    terminal.resize(40, 24);
    await terminal.shows(/\nmql \[… and n >= 0\]>$/);
    await terminal.enter(`.output table\rselect '${'x'.repeat(60)}' as wide limit 1\r`, /\nx+…\nmql/);
    expect(terminal.screen.at(-2).length).toBeLessThanOrEqual(40);
  });

  it('gives the pager the keyboard in its usual mode, and takes it back', async () => {
    const PAGER = 'head -1; stty -a </dev/tty | grep -o -e " icanon" -e -icanon; read key </dev/tty; echo "got $key"';
    const terminal = await open(['-q', log], { env: { PAGER } });
    await terminal.enter('select n\r', / icanon$/);
    await terminal.enter('q\r', /got q\nmql>$/);
    await terminal.enter('select max(serv\t', /max\(service$/);
    await terminal.enter(') as last\r', /search\nmql>$/);
  });

  it('keeps a history that only its owner can read', async () => {
    const env = { XDG_STATE_HOME: scratchPath() };
    const first = await open(['-q', log], { env });
    first.type('select min( -- the least\rn) as low\r.quit\r');
    await first.status;
    const path = join(env.XDG_STATE_HOME, 'mql/history');
    expect([statSync(path).mode & 0o777, readFileSync(path, 'utf8')]).toEqual([
      0o600,
      'select min( n) as low\n.quit\n',
    ]);
    await (await open(['-q', log], { env })).enter(UP + UP, /> select min\( n\) as low$/);
  });

  it('reads a pipe that keeps flowing, without its half-written line, and leaves no file', async () => {
    const TMPDIR = scratchPath();
    mkdirSync(TMPDIR);
    const terminal = await open([], { redirect: '<', env: { TMPDIR } });
    terminal.pipe.write('{"n":100}\n{"n":20}\n{"n"');
    await terminal.shows(/mql>$/);
    await terminal.enter('select sum(n) as total\r', /120\nmql: \(stdin\) has not ended.*\nmql>$/);
    terminal.pipe.write(':3}\n');
    await terminal.enter('select sum(n) as total\r', /123\n/);
    expect(readdirSync(TMPDIR)).toEqual([]);
    terminal.type(CTRL_D);
    expect(await terminal.status).toBe(0);
  });

  it('lists a directory anew for each question', async () => {
    const folder = scratchPath();
    mkdirSync(folder);
    writeFileSync(join(folder, 'app.log'), '{"n":100}\n');
    const terminal = await open([folder]);
    await terminal.enter('select sum(n) as total\r', /100\nmql>$/);
    renameSync(join(folder, 'app.log'), join(folder, 'app.log.1'));
    writeFileSync(join(folder, 'app.log'), '{"n":23}\n');
    await terminal.enter('select sum(n) as total\r', /123\nmql>$/);
  });
});
