// Logs in plain text, which DuckDB has to cut apart itself.
import { textLines } from '../../sql.js';

const ACCESS = 'requests-combined.log';
const JAVA = 'java.log';
const word = (place) => `split_part(line, ' ', ${place})`;
/** An entry's first line starts with its date, and its following lines do not. */
const ENTRIES = `(from ${textLines(JAVA)} where starts_with(line, '2027-'))`;

export default [
  {
    name: 'access log: failing methods',
    input: ACCESS,
    mql: 'select method, count(*) as n, max(bytes) as largest where status >= 500 group by method',
    duckdb: `select ${word(6)}[2:] as method, count(*) as n, max(${word(10)}::bigint) as largest
      from ${textLines(ACCESS)} where ${word(9)}::int >= 500 group by all`,
    anyOrder: true,
  },
  {
    name: 'access log: distinct users',
    input: ACCESS,
    mql: 'select count(distinct user) as users',
    duckdb: `select count(distinct nullif(${word(3)}, '-')) as users from ${textLines(ACCESS)}`,
  },
  {
    name: 'Java log: entries by level',
    input: JAVA,
    mql: 'select level, count(*) as n group by level',
    duckdb: `select ${word(3)} as level, count(*) as n from ${ENTRIES} group by all`,
    anyOrder: true,
  },
  {
    name: 'Java log: errors by hour',
    input: JAVA,
    mql: "select hour(time()) as hour, count(*) as n where severity() == 'error' group by hour",
    duckdb: `select line[12:13]::int as hour, count(*) as n from ${ENTRIES} where ${word(3)} = 'ERROR' group by all`,
    anyOrder: true,
  },
  {
    name: 'plain text: like',
    input: ACCESS,
    flags: ['--input', 'text'],
    mql: "select count(*) as n where text like '%DELETE%login%'",
    duckdb: `select count(*) as n from ${textLines(ACCESS)} where line like '%DELETE%login%'`,
  },
];
