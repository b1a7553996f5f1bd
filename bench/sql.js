// Turns a case's SQL into DuckDB's fastest fair form: a known schema, and COPY, so that no row enters JavaScript.
import { DATASETS } from './data/datasets.js';

const UNQUOTED = "format csv, header false, quote '', escape ''";
const COPY_OPTIONS = {
  ndjson: 'format json',
  json: 'format json, array true',
  csv: 'format csv',
  tsv: "format csv, delimiter '\t'",
  raw: `${UNQUOTED}, delimiter '\t'`,
};

const text = (value) => `'${value.replaceAll("'", "''")}'`;

const schemaOf = (columns) =>
  `columns = {${Object.entries(columns).map(([name, type]) => `${text(name)}: ${text(type)}`)}}`;

function reader(name, input, settings) {
  const { folder, duckdbOptions = {} } = DATASETS[input];
  const options = Object.entries({ format: 'newline_delimited', ...duckdbOptions }).map(
    ([option, value]) => `${option} = ${typeof value === 'string' ? text(value) : value}`,
  );
  return `${name}(${[text(folder ? `${input}/*` : input), ...options, ...settings].join(', ')})`;
}

/** DuckDB converts only those of the columns that the query uses. */
export function events(input, columns = {}, settings = []) {
  return reader('read_json', input, [...settings, schemaOf({ ...DATASETS[input].columns, ...columns })]);
}

/** `{events}` stands for the input's columns, and `{lines}` for its whole lines as the column `json`. */
export function duckdbStatement({ duckdb, input, columns, format, anyOrder }) {
  const query = duckdb
    .replaceAll('{events}', () => events(input, columns))
    .replaceAll('{lines}', () => reader('read_json_objects', input, []));
  // Copying a line as text is quicker than taking it apart and writing it again.
  const copy = /^select json from/.test(duckdb) ? UNQUOTED : (COPY_OPTIONS[format] ?? COPY_OPTIONS.ndjson);
  const isOrderFree = anyOrder && !/over \(\)/.test(duckdb);
  const settings = isOrderFree ? 'set preserve_insertion_order = false; ' : '';
  // Not /dev/stdout: a COPY that fails removes its target.
  return `${settings}copy (${query}) to '/dev/fd/1' (${copy}, use_tmp_file false)`;
}

export function importStatement(input, database) {
  return `attach ${text(database)} as db; create table db.events as from ${events(input)}; checkpoint db`;
}

/** A case whose query both tools read alike, once DuckDB is told of the input: it is `from events`. */
export function inBoth(name, input, query, rest = {}) {
  return { name, input, mql: query, duckdb: query.replaceAll('from events', 'from {events}'), ...rest };
}

/** A time as mql writes it. */
export const isoText = (time) => `strftime(${time}, '%Y-%m-%dT%H:%M:%S.%gZ')`;

export function windowBounds(start, length) {
  return `${isoText(start)} as window_start, ${isoText(`${start} + interval ${length}`)} as window_end`;
}

export function csvColumns(input, columns, dialect = 'header = true') {
  return `read_csv(${text(input)}, ${dialect}, auto_detect = false, ${schemaOf(columns)})`;
}

const splitAt = (separator) => `delim = ${text(separator)}, quote = '', escape = '', header = false`;

/** DuckDB has no reader for prefixed JSON, but its CSV reader can split the prefix off into the column `json`. */
export const afterPrefix = (input, separator) =>
  csvColumns(input, { prefix: 'VARCHAR', json: 'VARCHAR' }, splitAt(separator));

/** Whole lines, as the column `line`. */
export const textLines = (input) => csvColumns(input, { line: 'VARCHAR' }, splitAt('|'));
