// Decides whether the saved outputs of two tools say the same.
import { createReadStream, readFileSync, statSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { parse as parseCsv } from 'csv-parse/sync';
import { Digest } from './digest.js';

const NEWLINE = 10;
const chunksOf = (path) => createReadStream(path, { highWaterMark: 1 << 20 });
const cellValue = (cell) => (/^-?\d+(\.\d+)?(e[-+]?\d+)?$/.test(cell) ? Number(cell) : cell);

const PARSE_LINE = {
  ndjson: JSON.parse,
  csv: (line) => (line.includes('"') ? parseCsv(line)[0] : line.split(',')).map(cellValue),
  tsv: (line) => line.split('\t').map(cellValue),
  raw: (line) => line.split('\t').map(cellValue),
};

export async function forEachRow(path, format, take) {
  if (format === 'json') return JSON.parse(readFileSync(path, 'utf8')).forEach(take);
  const parseLine = PARSE_LINE[format];
  let rest = '';
  for await (const chunk of chunksOf(path).setEncoding('utf8')) {
    const lines = (rest + chunk).split('\n');
    rest = lines.pop();
    for (const line of lines) take(parseLine(line));
  }
  if (rest !== '') take(parseLine(rest));
}

export async function countLines(path) {
  let lines = 0;
  for await (const chunk of chunksOf(path)) {
    for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) lines++;
  }
  return lines;
}

export async function firstLine(path) {
  const input = chunksOf(path);
  try {
    for await (const line of createInterface({ input })) return line;
    return '';
  } finally {
    input.destroy();
  }
}

async function sameBytes(path, otherPath) {
  if (statSync(path).size !== statSync(otherPath).size) return false;
  const others = chunksOf(otherPath)[Symbol.asyncIterator]();
  try {
    for await (const chunk of chunksOf(path)) if (!chunk.equals((await others.next()).value)) return false;
    return true;
  } finally {
    await others.return();
  }
}

async function digestOf(path, { format = 'ndjson', anyOrder }) {
  const digest = new Digest(!anyOrder);
  await forEachRow(path, format, (row) => digest.add(row));
  return digest;
}

export async function outputsAgree(path, referencePath, benchmark) {
  if (await sameBytes(path, referencePath)) return true;
  if (benchmark.weaker) return benchmark.weaker.agree(readFileSync(path, 'utf8'), readFileSync(referencePath, 'utf8'));
  return (await digestOf(path, benchmark)).equals(await digestOf(referencePath, benchmark));
}

export function parseRows(ndjson) {
  return ndjson
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
