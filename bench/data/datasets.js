// Every input, by its file name.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CAUSE_COLUMNS, CAUSES, causeLines } from './causes.js';
import { manyKeyLines, REGULAR_COLUMNS, regularLines, VARIED_COLUMNS, variedLines } from './investigation.js';
import { APPS, accessLines, applicationLines, NUMBER_FIELDS, numberLines } from './logs.js';
import { querySet, SET_SIZES } from './query-sets.js';
import { compressed, consecutive, copiesOf, dealt, fresh, listed, oneArray, repeated, scaled } from './recipes.js';
import * as service from './service.js';
import * as shapes from './shapes.js';
import { SHOP } from './shop.js';
import { socialLines } from './social.js';
import * as text from './text.js';
import { WEB_COLUMNS, webLines } from './web.js';

const REAL_LOGS = fileURLToPath(new URL('../../../shared/logs/', import.meta.url));

function real(name, columns) {
  const source = join(REAL_LOGS, name);
  return { [name]: { write: copiesOf(source), columns, source } };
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

const served = (write) => ({ write, columns: service.SERVICE_COLUMNS });
const RESPONSE_COLUMNS = {
  ...typed('VARCHAR', ['request', 'upstream', 'cache', 'trace', 'type']),
  ...typed('INT', ['status', 'ms', 'sent']),
};

/**
 * `write` is a recipe, which is also given the input that `from` names. `columns` is the schema that DuckDB is given;
 * a case may narrow or add to it.
 */
export const DATASETS = {
  'access.ndjson': access(fresh(accessLines)),
  'access-tenth.ndjson': access(scaled(0.1, fresh(accessLines))),
  'access-small.ndjson': access((path) => fresh(accessLines)(path, 25_000)),
  'access-array.json': access(oneArray(accessLines), { format: 'array' }),
  'access-parts': { ...access(consecutive(2000, accessLines)), folder: true },
  'access.ndjson.gz': { ...access(compressed('gzip')), from: 'access.ndjson' },
  'access.ndjson.zst': { ...access(compressed('zstd')), from: 'access.ndjson' },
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
  'web.ndjson': { write: fresh(webLines), columns: WEB_COLUMNS },
  'social.ndjson': { write: fresh(socialLines), columns: { author: 'VARCHAR', time_us: 'BIGINT', kind: 'VARCHAR' } },
  'service.ndjson': served(fresh(service.serviceLines)),
  'service-small.ndjson': served((path) => fresh(service.serviceLines)(path, 25_000)),
  'service-hosts': { ...served(dealt(10, service.serviceLines)), folder: true },
  'service-hosts-tenth': { ...served(scaled(0.1, dealt(10, service.serviceLines))), folder: true },
  'service.logfmt': served(fresh(service.serviceLines, service.asLogfmt)),
  'service.csv': served(fresh(service.serviceLines, service.asCsv)),
  'service-text.log': served(repeated(service.serviceLines, service.asText)),
  'service-docker.log': { write: repeated(service.serviceLines, service.asDockerRecord), columns: { log: 'VARCHAR' } },
  'requests-combined.log': { write: repeated(text.combinedLines) },
  'requests-combined.ndjson': { write: repeated(text.combinedLines, text.combinedAsJson) },
  'java.log': { write: repeated(text.javaEntries) },
  'requests.ndjson': {
    write: fresh(service.requestLines),
    columns: { ...typed('VARCHAR', ['id', 'user', 'app', 'method', 'path', 'agent']), at: 'BIGINT', bytes: 'INT' },
  },
  'responses.ndjson': { write: fresh(service.responseLines), columns: RESPONSE_COLUMNS },
  'responses-double.ndjson': { write: scaled(2, fresh(service.responseLines)), columns: RESPONSE_COLUMNS },
  'regular.ndjson': { write: fresh(regularLines), columns: REGULAR_COLUMNS },
  'regular.ndjson.gz': { write: compressed('gzip'), from: 'regular.ndjson', columns: REGULAR_COLUMNS },
  'varied.ndjson': { write: fresh(variedLines), columns: VARIED_COLUMNS },
  'many-keys.ndjson': {
    write: scaled(1 / 3, fresh(manyKeyLines)),
    // The schema that DuckDB would choose, without the time that it takes to choose it.
    columns: { json: 'MAP(VARCHAR, JSON)' },
    duckdbOptions: { records: false },
  },
  ...Object.fromEntries(
    Object.entries(CAUSES).map(([name, cause]) => [
      `cause-${name}.ndjson`,
      { write: fresh((random) => causeLines(random, cause)), columns: CAUSE_COLUMNS },
    ]),
  ),
  'teams.ndjson': {
    write: listed(() => APPS.slice(0, 15).map((app, index) => ({ app, team: `team-${index % 4}` }))),
    columns: typed('VARCHAR', ['app', 'team']),
  },
  ...Object.fromEntries(Object.entries(SHOP).map(([name, table]) => [`shop-${name}.ndjson`, table])),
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
