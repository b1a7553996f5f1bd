// What to write in place of a function of SQL or jq that mql does not have.

const INSTEAD: readonly (readonly [names: string, spelling: string])[] = [
  ['date_trunc time_bucket date_bin bin', "bucket(ts, '1m')"],
  ['date day to_date', "format_time(ts, 'yyyy-MM-dd')"],
  [
    'year month hour minute second date_part datepart extract',
    "format_time(ts, 'HH'), with yyyy, MM, dd, HH, mm or ss",
  ],
  ['strftime date_format to_char', "format_time(ts, 'yyyy-MM-dd HH:mm')"],
  ['strptime str_to_date', "parse_time(text, 'dd.MM.yyyy')"],
  ['to_timestamp from_unixtime datetime todate', 'timestamp(ts)'],
  ['epoch unix_timestamp unixepoch fromdate', 'epoch_ms(ts) / 1000'],
  ['datediff date_diff timestampdiff', 'epoch_ms(a) - epoch_ms(b)'],
  ['dateadd date_add date_sub', "ago('15m'), or timestamp(epoch_ms(ts) + 1000)"],
  ['quantile quantile_cont quantile_disc approx_quantile approx_percentile', 'percentile(x, 95)'],
  ['percentile_cont percentile_disc', 'percentile(x, 95)'],
  ['string_agg group_concat array_agg listagg collect', 'list(x)'],
  ['approx_count_distinct count_distinct uniq dcount', 'count(distinct x)'],
  ['arg_max argmax', 'max_by(x, key)'],
  ['arg_min argmin', 'min_by(x, key)'],
  ['any_value', 'first(x)'],
  ['mean', 'avg(x)'],
  ['split_part', "split(text, '/')[0], which counts from 0"],
  ['left', 'substr(text, 1, 3)'],
  ['right', 'substr(text, -3)'],
  ['concat_ws', "concat(a, '-', b)"],
  ['instr strpos position', "contains(text, 'part')"],
  ['regexp_like regexp_matches regexp_contains test match', 'text =~ /pattern/'],
  ['json_extract json_extract_string json_value fromjson', 'a.b, or parse_json(a).b if a is JSON text'],
  ['array_length json_array_length cardinality size', 'length(x)'],
  ['int float tonumber to_number', 'number(x)'],
  ['str tostring to_string tojson', 'string(x)'],
  ['nvl', 'coalesce(x, y)'],
];

export function foreignFunctionHint(name: string): string | undefined {
  const found = INSTEAD.find(([names]) => names.split(' ').includes(name));
  return found && `write ${found[1]}`;
}
