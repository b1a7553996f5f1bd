// Decides whether the saved outputs of two tools say the same. Lines are first hashed as bytes, into many buckets;
// only those of the buckets that differ are parsed, to see whether they differ in more than spelling.
import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { parse as parseCsv } from 'csv-parse/sync';
import { scramble } from './data/random.js';
import { Digest } from './digest.js';

const NEWLINE = 10;
/** Enough that a line which differs seldom shares its bucket with one that does not. */
const bucketsFor = (path) => 1 + Math.floor(statSync(path).size / 32);
const cellValue = (cell) => (/^-?\d+(\.\d+)?(e[-+]?\d+)?$/.test(cell) ? Number(cell) : cell);

const PARSE_LINE = {
  ndjson: JSON.parse,
  csv: (line) => (line.includes('"') ? parseCsv(line)[0] : line.split(',')).map(cellValue),
  tsv: (line) => line.split('\t').map(cellValue),
  raw: (line) => line.split('\t').map(cellValue),
};

const block = Buffer.allocUnsafeSlow(1 << 22);
const blockView = new DataView(block.buffer);

/** Calls `take(start, end, number)` with each line's place in `block`, until it gives false. Gives the count of lines. */
function scanLines(path, take) {
  const file = openSync(path, 'r');
  let [position, number] = [0, 0];
  try {
    for (;;) {
      const size = readSync(file, block, 0, block.length, position);
      if (size === 0) return number;
      const filled = block.subarray(0, size);
      // Without a line end, this is the file's last line or a piece of a very long one.
      const whole = filled.lastIndexOf(NEWLINE) + 1 || size;
      for (let start = 0, end; start < whole; start = end + 1) {
        end = filled.indexOf(NEWLINE, start);
        if (end < 0) end = size;
        if (take(start, end, number++) === false) return number;
      }
      position += whole;
    }
  } finally {
    closeSync(file);
  }
}

export const countLines = (path) => scanLines(path, () => {});

export function forEachLine(path, take) {
  scanLines(path, (start, end) => take(block.toString('utf8', start, end)));
}

export function firstLine(path) {
  let first = '';
  forEachLine(path, (line) => {
    first = line;
    return false;
  });
  return first;
}

function hashLine(start, end, seed) {
  let hash = seed ^ ((end - start) << 20);
  let at = start;
  for (; at + 4 <= end; at += 4) {
    hash = Math.imul(hash ^ blockView.getInt32(at, true), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  for (; at < end; at++) hash = Math.imul(hash ^ block[at], 0x9e3779b1);
  return scramble(hash);
}

let last;

/** One reference is compared with several outputs, so its hashes are kept. */
function referenceHashes(reference, anyOrder) {
  if (last?.reference !== reference)
    last = { reference, hashes: hashLines(reference.path, anyOrder, bucketsFor(reference.path)) };
  return last.hashes;
}

function hashLines(path, anyOrder, buckets) {
  const sums = new Uint32Array(buckets);
  scanLines(path, (start, end, number) => {
    const seed = anyOrder ? 0 : scramble(number);
    // Among millions of lines, many share 32 bits of hash, so a second hash tells apart those in a bucket.
    sums[hashLine(start, end, seed) % buckets] += hashLine(start, end, ~seed);
  });
  return sums;
}

function digestOf(path, { format = 'ndjson', anyOrder }, differs) {
  const digest = new Digest();
  const add = (row, number) => digest.add(row, anyOrder ? 0 : number);
  if (format === 'json') JSON.parse(readFileSync(path, 'utf8')).forEach(add);
  else {
    scanLines(path, (start, end, number) => {
      const hash = hashLine(start, end, anyOrder ? 0 : scramble(number));
      if (differs(hash)) add(PARSE_LINE[format](block.toString('utf8', start, end)), number);
    });
  }
  return digest;
}

export function sameLines(path, otherPath) {
  return hashLines(path, false, 1)[0] === hashLines(otherPath, false, 1)[0];
}

/** `reference` is an object with the `path` of the other output. */
export function outputsAgree(path, reference, benchmark) {
  const { weaker, anyOrder } = benchmark;
  const theirs = referenceHashes(reference, anyOrder);
  const ours = hashLines(path, anyOrder, theirs.length);
  if (Buffer.from(ours.buffer).equals(Buffer.from(theirs.buffer))) return true;
  const differs = (hash) => ours[hash % ours.length] !== theirs[hash % ours.length];
  if (weaker) return weaker.agree(readFileSync(path, 'utf8'), readFileSync(reference.path, 'utf8'));
  return digestOf(path, benchmark, differs).equals(digestOf(reference.path, benchmark, differs));
}

export function parseRows(ndjson) {
  return ndjson
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
