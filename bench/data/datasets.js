// Every input, by its file name. A recipe writes about `bytes` bytes to `path` and returns how many events that is.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
import { createGzip } from 'node:zlib';
import { APPS, accessLines, applicationLines, NUMBER_FIELDS, numberLines } from './logs.js';
import { querySet, SET_SIZES } from './query-sets.js';
import { Random, times } from './random.js';
import * as shapes from './shapes.js';

const SEED = 2027;
const BATCH_CHARACTERS = 100_000;
/** Larger than a processor's caches, so repeating it flatters no tool. */
const REPEATED_BLOCK_BYTES = 32e6;
const PART_COUNT = 2000;
const REAL_LOGS = fileURLToPath(new URL('../../../shared/logs/', import.meta.url));

export const linesOf = (generator) => generator(new Random(SEED));

/** `frame` turns a line into what is stored; only the line counts towards `bytes`, so all framings hold the same events. */
function writeLines(path, bytes, nextLine, frame = (line) => `${line}\n`) {
  const file = fs.openSync(path, 'w');
  let events = 0;
  for (let left = bytes; left > 0; ) {
    let batch = '';
    let framing = 0;
    while (batch.length - framing < Math.min(left, BATCH_CHARACTERS)) {
      const line = nextLine();
      const framed = frame(line, events++);
      framing += framed.length - line.length - 1;
      batch += framed;
    }
    const encoded = Buffer.from(batch);
    fs.writeFileSync(file, encoded);
    left -= encoded.length - framing;
  }
  fs.closeSync(file);
  return events;
}

function repeat(path, block, copies) {
  fs.writeFileSync(path, '');
  for (let copy = 0; copy < copies; copy++) fs.appendFileSync(path, block);
}

const fresh = (generator, frame) => (path, bytes) => writeLines(path, bytes, linesOf(generator), frame);

/** For lines that are slow to make, where no case depends on times or keys going on. */
const repeated = (generator, frame) => (path, bytes) => {
  const copies = Math.ceil(bytes / REPEATED_BLOCK_BYTES);
  const events = fresh(generator, frame)(path, bytes / copies);
  repeat(path, fs.readFileSync(path), copies);
  return events * copies;
};

const listed = (objects) => (path) => {
  const lines = objects().map((object) => `${JSON.stringify(object)}\n`);
  fs.writeFileSync(path, lines.join(''));
  return lines.length;
};

function real(name, columns) {
  const source = join(REAL_LOGS, name);
  const write = (path, bytes) => {
    const block = fs.readFileSync(source);
    const copies = Math.ceil(bytes / block.length);
    repeat(path, block, copies);
    return copies * block.toString().trimEnd().split('\n').length;
  };
  return { [name]: { write, columns, source } };
}

function writeArray(path, bytes) {
  const events = fresh(accessLines, (line, index) => (index === 0 ? '[' : ',') + line)(path, bytes);
  fs.appendFileSync(path, ']\n');
  return events;
}

function writeParts(path, bytes) {
  fs.mkdirSync(path, { recursive: true });
  const nextLine = linesOf(accessLines);
  const name = (part) => join(path, `${String(part).padStart(4, '0')}.ndjson`);
  return times(PART_COUNT, (part) => writeLines(name(part), bytes / PART_COUNT, nextLine)).reduce((a, b) => a + b);
}

async function writeGzip(path, _bytes, ensure) {
  const plain = await ensure('access.ndjson');
  const large = { highWaterMark: 1 << 20, chunkSize: 1 << 20 };
  await pipeline(fs.createReadStream(plain.path, large), createGzip(large), fs.createWriteStream(path));
  return plain.events;
}

async function writeZstd(path, _bytes, ensure) {
  const plain = await ensure('access.ndjson');
  execFileSync('zstd', ['-qf', plain.path, '-o', path]);
  return plain.events;
}

/** After every hundredth line, a cut-off event or plain text by turns. */
function withBadLines(line, index) {
  if (index % 100 !== 99) return `${line}\n`;
  return `${line}\n${index % 200 === 99 ? line.slice(0, 20 + (index % 181)) : 'WARN upstream closed the connection'}\n`;
}

const ACCESS_COLUMNS = {
  ts: 'VARCHAR',
  country: 'VARCHAR',
  status: 'INT',
  app: 'VARCHAR',
  path: 'VARCHAR',
  request: 'STRUCT(method VARCHAR, path VARCHAR, bytes INT)',
  latency: 'DOUBLE',
  user: 'VARCHAR',
  tenant: 'VARCHAR',
  ip: 'VARCHAR',
  ua: 'VARCHAR',
};
const access = (write, duckdbOptions) => ({ write, columns: ACCESS_COLUMNS, duckdbOptions });
const typed = (type, names) => Object.fromEntries(names.map((name) => [name, type]));

/** `columns` is the schema that DuckDB is given; a case may narrow or add to it. */
export const DATASETS = {
  'access.ndjson': access(fresh(accessLines)),
  'access-tenth.ndjson': access((path, bytes) => fresh(accessLines)(path, bytes / 10)),
  'access-small.ndjson': access((path) => fresh(accessLines)(path, 25_000)),
  'access-array.json': access(writeArray, { format: 'array' }),
  'access-parts': { ...access(writeParts), folder: true },
  'access.ndjson.gz': access(writeGzip),
  'access.ndjson.zst': access(writeZstd),
  'access-bad.ndjson': access(fresh(accessLines, withBadLines), { ignore_errors: true }),
  'access-compose.log': access(fresh(accessLines, (line, index) => `web-${index % 3}  | ${line}\n`)),
  'access-cri.log': access(repeated(accessLines, (line) => `${line.slice(7, 30)}000000Z stdout F ${line}\n`)),
  'access-crlf.ndjson': access(repeated(accessLines, (line) => `${line}\r\n`)),
  'access-joined.json': access(
    repeated(accessLines, (line) => line),
    { format: 'unstructured' },
  ),
  'access-pretty.json': access(
    repeated(accessLines, (line) => `${JSON.stringify(JSON.parse(line), null, 2)}\n`),
    { format: 'unstructured' },
  ),
  'application.ndjson': {
    write: repeated(applicationLines),
    columns: { ...typed('VARCHAR', ['time', 'level', 'service', 'msg', 'trace', 'error']), ms: 'INT' },
  },
  'numbers.ndjson': { write: repeated(numberLines), columns: typed('INT', NUMBER_FIELDS) },
  'short.ndjson': {
    write: fresh(shapes.shortLines),
    columns: { t: 'BIGINT', host: 'VARCHAR', cpu: 'INT', up: 'BOOLEAN', q: 'INT' },
  },
  'long.ndjson': {
    write: repeated(shapes.longLines),
    columns: { id: 'INT', app: 'VARCHAR', body: 'VARCHAR', code: 'INT' },
  },
  'deep.ndjson': { write: repeated(shapes.deepLines), columns: { at: 'INT' } },
  'lists.ndjson': {
    write: repeated(shapes.listLines),
    columns: { id: 'INT', samples: 'INT[]', items: 'STRUCT(sku VARCHAR, qty INT)[]', tags: 'VARCHAR[]' },
  },
  'floats.ndjson': {
    write: repeated(shapes.floatLines),
    columns: { sensor: 'VARCHAR', ...typed('DOUBLE', ['x', 'y', 'tiny', 'price']), serial: 'BIGINT' },
  },
  'escapes.ndjson': {
    write: repeated(shapes.escapedLines),
    columns: { id: 'INT', ...typed('VARCHAR', ['text', 'place', 'log']) },
  },
  'foreign.ndjson': {
    write: repeated(shapes.foreignLines),
    columns: { id: 'INT', ...typed('VARCHAR', ['город', 'text']) },
  },
  'unique-keys.ndjson': { write: fresh(shapes.uniqueKeyLines), columns: { key: 'VARCHAR', bytes: 'INT' } },
  'teams.ndjson': {
    write: listed(() => APPS.slice(0, 15).map((app, index) => ({ app, team: `team-${index % 4}` }))),
    columns: typed('VARCHAR', ['app', 'team']),
  },
  'empty.ndjson': { write: listed(() => []) },
  ...Object.fromEntries(SET_SIZES.map((size) => [`queries-${size}.ndjson`, { write: listed(() => querySet(size)) }])),
  ...real('nginx-access.ndjson', {
    ...typed('VARCHAR', ['time', 'host', 'port', 'method', 'uri', 'referer', 'ua']),
    ...{ status: 'INT', body_bytes: 'BIGINT', request_time: 'DOUBLE' },
  }),
  ...real('go-test.ndjson', {
    ...typed('VARCHAR', ['Time', 'Action', 'Package', 'Test', 'Output']),
    Elapsed: 'DOUBLE',
  }),
  ...real('mongod.ndjson', typed('VARCHAR', ['s', 'c', 'ctx', 'msg'])),
  ...real('spark-events.ndjson', { Event: 'VARCHAR', 'Stage ID': 'INT' }),
  ...real('apm-server.ndjson', typed('VARCHAR', ['@timestamp', 'log.level', 'log.logger', 'message'])),
  ...real('slog-app.ndjson', typed('VARCHAR', ['time', 'level', 'msg'])),
};
