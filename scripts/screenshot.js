// Draws docs/terminal.svg, the README's picture, from what the built command prints on a terminal.
// It needs util-linux's `script`, which provides the terminal.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';

const COMMANDS = [
  `mql "select time, level, msg, path, ms, host where 'timeout' limit 2" shop.log`,
  'mql -o chart "select count_if(status >= 500) as errors window 2m on time" shop.log',
];
const COLUMNS = 96;
const CELL = { width: 8.4, height: 16 };
const MARGIN = 16;
const BACKGROUND = '#161b22';
const FOREGROUND = '#e6edf3';
const COLORS = { 31: '#ff7b72', 32: '#56d364', 33: '#e3b341', 34: '#79c0ff', 35: '#d2a8ff', 36: '#56d4dd' };
const ESCAPE = '\x1b';
/** What each SGR code changes. */
const STYLES = {
  0: { bold: false, dim: false, inverse: false, color: FOREGROUND },
  1: { bold: true },
  2: { dim: true },
  7: { inverse: true },
  22: { bold: false, dim: false },
  27: { inverse: false },
  39: { color: FOREGROUND },
  ...Object.fromEntries(Object.entries(COLORS).map(([code, color]) => [code, { color }])),
};
/** A run of one block character, or of other text up to a wide gap. */
const RUN = /([▁-▏])\1*|[^ ▁-▏]+(?: [^ ▁-▏]+)*/g;

function terminalLines(command) {
  const shell = `stty cols ${COLUMNS} rows 50; ${command.replace('mql', 'node ../bin/mql.cjs')}`;
  const env = { PATH: process.env.PATH, TERM: 'xterm-256color' };
  const output = execFileSync('script', ['-qec', shell, '/dev/null'], { cwd: 'fixtures', env, encoding: 'utf8' });
  return [`${ESCAPE}[32m$ ${ESCAPE}[0;1m${command}`, ...output.trimEnd().split('\r\n')];
}

const round = (number) => Number(number.toFixed(1));
const rectangle = (x, y, width, height, paint) =>
  `<rect x="${round(x)}" y="${round(y)}" width="${round(width)}" height="${round(height)}" ${paint}/>`;

/** Fonts leave gaps between block characters, so those are drawn as rectangles. */
function draw(text, x, y, { bold, dim, inverse, color }) {
  const width = text.length * CELL.width;
  const paint = `fill="${color}"${dim ? ' opacity=".65"' : ''}`;
  const block = text.charCodeAt(0) - '▀'.charCodeAt(0);
  if (block >= 1 && block <= 8) {
    const height = (CELL.height * block) / 8;
    return rectangle(x, y + CELL.height - height, width, height, paint);
  }
  if (block > 8 && block < 16) return rectangle(x, y, (width * (16 - block)) / 8, CELL.height, paint);
  const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  const look = `${inverse ? `fill="${BACKGROUND}"` : paint}${bold ? ' font-weight="bold"' : ''}`;
  const letters = `<text x="${round(x)}" y="${y + 13}" textLength="${round(width)}" ${look}>${escaped}</text>`;
  return (inverse ? rectangle(x, y, width, CELL.height, paint) : '') + letters;
}

function drawLine(line, row) {
  const shapes = [];
  let style = STYLES[0];
  let column = 0;
  for (const part of `0m${line}`.split(`${ESCAPE}[`)) {
    const [, codes, command, text] = /^([\d;?]*)([a-zA-Z])(.*)$/s.exec(part);
    if (command === 'm') style = Object.assign({}, style, ...codes.split(';').map((code) => STYLES[code]));
    for (const run of text.matchAll(RUN)) {
      shapes.push(draw(run[0], MARGIN + (column + run.index) * CELL.width, MARGIN + row * CELL.height, style));
    }
    column += text.length;
  }
  return shapes.join('');
}

const lines = COMMANDS.flatMap((command) => ['', ...terminalLines(command)]).slice(1);
const width = round(COLUMNS * CELL.width + 2 * MARGIN);
const height = lines.length * CELL.height + 2 * MARGIN;
writeFileSync(
  'docs/terminal.svg',
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14" shape-rendering="crispEdges">
<title>mql searches a log and charts its errors</title>
${rectangle(0, 0, width, height, `rx="8" fill="${BACKGROUND}"`)}
${lines.map(drawLine).join('\n')}
</svg>
`,
);
