// What to write in place of a function of SQL or jq that mql does not have.

const INSTEAD: readonly (readonly [names: string, spelling: string])[] = [
  ['time_bucket date_bin bin', "bucket(ts, '1m')"],
  ['to_date', 'date(ts)'],
  ['date_format to_char', "format_time(ts, 'yyyy-MM-dd HH:mm')"],
  ['str_to_date', "parse_time(text, 'dd.MM.yyyy')"],
  ['from_unixtime datetime todate', 'timestamp(ts)'],
  ['unix_timestamp unixepoch fromdate', 'epoch(ts)'],
  ['timestampdiff', "date_diff('second', a, b)"],
  ['dateadd date_add date_sub', "ts + '15m', or ts - interval '1 day'"],
  ['quantile_cont approx_quantile', 'quantile(x, 0.95)'],
  ['percentile_cont percentile_disc', 'percentile(x, 95)'],
  ['collect', 'list(x)'],
  ['count_distinct uniq dcount', 'count(distinct x)'],
  ['argmax', 'max_by(x, key)'],
  ['argmin', 'min_by(x, key)'],
  ['bool_or', 'count_if(condition) > 0'],
  ['bool_and', 'count_if(not condition) == 0'],
  ['mean', 'avg(x)'],
  ['concat_ws', "concat(a, '-', b)"],
  ['position locate index', "strpos(text, 'part')"],
  ['regexp_like regexp_matches regexp_contains test match', 'text =~ /pattern/'],
  ['json_extract json_extract_string json_value fromjson', 'a.b, or parse_json(a).b if a is JSON text'],
  ['json_array_length cardinality size', 'length(x)'],
  ['int float tonumber to_number', 'number(x)'],
  ['str tostring to_string tojson', 'string(x)'],
  ['nvl', 'coalesce(x, y)'],
];

export function foreignFunctionHint(name: string): string | undefined {
  const [, whole, fraction] = /^p(\d\d)(\d*)$/.exec(name) ?? [];
  if (whole && name !== 'p100') return `write percentile(x, ${Number(`${whole}.${fraction}`)})`;
  const found = INSTEAD.find(([names]) => names.split(' ').includes(name));
  return found && `write ${found[1]}`;
}
