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

function reader(name, input, settings) {
  const { folder, duckdbOptions = {} } = DATASETS[input];
  const options = Object.entries({ format: 'newline_delimited', ...duckdbOptions }).map(
    ([option, value]) => `${option} = ${typeof value === 'string' ? text(value) : value}`,
  );
  return `${name}(${[text(folder ? `${input}/*` : input), ...options, ...settings].join(', ')})`;
}

/** DuckDB converts only those of the columns that the query uses. */
export function events(input, columns = {}) {
  const schema = Object.entries({ ...DATASETS[input].columns, ...columns });
  return reader('read_json', input, [`columns = {${schema.map(([name, type]) => `${text(name)}: ${text(type)}`)}}`]);
}

/** `{events}` stands for the input's columns, and `{lines}` for its whole lines as the column `json`. */
export function duckdbStatement({ duckdb, input, columns, format }) {
  const query = duckdb
    .replaceAll('{events}', () => events(input, columns))
    .replaceAll('{lines}', () => reader('read_json_objects', input, []));
  // Copying a line as text is quicker than taking it apart and writing it again.
  const copy = /^select json from/.test(duckdb) ? UNQUOTED : (COPY_OPTIONS[format] ?? COPY_OPTIONS.ndjson);
  // Not /dev/stdout: a COPY that fails removes its target.
  return `copy (${query}) to '/dev/fd/1' (${copy}, use_tmp_file false)`;
}

/** A time as mql writes it. */
export const isoText = (time) => `strftime(${time}, '%Y-%m-%dT%H:%M:%S.%gZ')`;

export function windowBounds(start, length) {
  return `${isoText(start)} as window_start, ${isoText(`${start} + interval ${length}`)} as window_end`;
}

/** DuckDB has no reader for prefixed JSON, but its CSV reader can split the prefix off into the column `json`. */
export function afterPrefix(input, separator) {
  const plain = "quote = '', escape = '', header = false, auto_detect = false";
  return `read_csv(${text(input)}, delim = ${text(separator)}, ${plain}, columns = {prefix: 'VARCHAR', json: 'VARCHAR'})`;
}
