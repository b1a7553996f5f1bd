// Operators and functions on single events.
import { isoText } from '../../sql.js';

const access = 'access.ndjson';
const application = 'application.ndjson';

export default [
  {
    name: 'in, between, not',
    input: access,
    mql: "select ts, user where status in (401, 404, 429) and latency between 20 and 300 and not app = 'ios' and country not in ('US', 'BR')",
    duckdb: `select ts, user from {events}
      where status in (401, 404, 429) and latency between 20 and 300 and app <> 'ios' and country not in ('US', 'BR')`,
  },
  {
    name: 'Mantis operators',
    input: access,
    mql: "select e['ip'] from stream where (e['app'] ==* ('tv', 'auth') || e['ua'] ==+ ('Roku', 'curl')) && !(e['status'] <= 304) && e['country'] != 'US'",
    duckdb: `select ip from {events}
      where (app in ('tv', 'auth') or contains(ua, 'Roku') or contains(ua, 'curl')) and status > 304 and country <> 'US'`,
  },
  {
    name: 'like, ilike',
    input: access,
    mql: "select count(*) as matched where path like '/api/v_/%' and ua ilike '%LINUX%' and path not like '%play'",
    duckdb: `select count(*) as matched from {events}
      where path like '/api/v_/%' and ua ilike '%LINUX%' and path not like '%play'`,
  },
  {
    name: 'regex search',
    input: application,
    mql: String.raw`select trace where msg =~ /(timeout|reset).*\d{3,} ms/ and service !~ /^(ios|tv)$/`,
    duckdb: String.raw`select trace from {events}
      where regexp_matches(msg, '(?s)(timeout|reset).*\d{3,} ms') and service not in ('ios', 'tv')`,
  },
  {
    name: 'arithmetic, case',
    input: access,
    mql: "select (request.bytes + 40) * 8 / latency as rate, -(status % 100) - 1 as minor, case when status < 300 then 'ok' when status <> 500 then 'other' else 'down' end as state",
    columns: { request: 'STRUCT(bytes INT)' },
    duckdb: `select (request.bytes + 40) * 8 / latency as rate, -(status % 100) - 1 as minor,
      case when status < 300 then 'ok' when status <> 500 then 'other' else 'down' end as state from {events}`,
  },
  {
    name: 'text functions',
    input: access,
    mql: "select concat(upper(app), ':', lower(country)) as tag, substr(ts, 12, 8) as clock, replace(path, '/', '.') as metric, split(path, '/')[1] as root where starts_with(path, '/api') and not ends_with(path, 'ping')",
    duckdb: `select concat(upper(app), ':', lower(country)) as tag, substr(ts, 12, 8) as clock,
      replace(path, '/', '.') as metric, split_part(path, '/', 2) as root
      from {events} where starts_with(path, '/api') and not ends_with(path, 'ping')`,
  },
  {
    name: 'nulls and types',
    input: application,
    mql: "select coalesce(ms, 0) as took, if(ms > 99, 'slow', 'quick') as pace, nullif(level, 'info') as unusual, string(ms) as label, typeof(level) as kind where error is not null or ms is null",
    duckdb: `select coalesce(ms, 0) as took, if(ms > 99, 'slow', 'quick') as pace, nullif(level, 'info') as unusual,
      ms::varchar as label, if(level is null, 'null', 'string') as kind from {events} where error is not null or ms is null`,
  },
  {
    name: 'keys, has',
    input: application,
    mql: 'select keys(ctx) as names where has(error)',
    duckdb: "select json_keys(json, '$.ctx') as names from {lines} where json_exists(json, '$.error')",
  },
  {
    name: 'time range, clock',
    input: access,
    mql: "select count(*) as matched where ts >= '2027-01-03T19:00:20+09:00' and ts < '2027-01-03 13:00:00' and ts > ago('36500d') and tick() > 0 and now() > ago('1h')",
    columns: { ts: 'TIMESTAMP' },
    duckdb: `select count(*) as matched from {events}
      where ts >= '2027-01-03 10:00:20' and ts < '2027-01-03 13:00:00' and ts > '1927-01-01'`,
  },
  {
    name: 'time conversions',
    input: access,
    mql: "select epoch_ms(ts) as ms, timestamp(epoch_ms(ts) + 500) as later, ts - '2027-01-03T10:00:00Z' as since",
    columns: { ts: 'TIMESTAMP' },
    duckdb: `select epoch_ms(ts) as ms, ${isoText('ts + interval 500 millisecond')} as later,
      epoch_ms(ts) - epoch_ms(timestamp '2027-01-03 10:00:00') as since from {events}`,
  },
  {
    name: 'time patterns, zone',
    input: access,
    mql: "select format_time(ts, 'dd/MM HH:mm:ss', 'Asia/Tokyo') as tokyo, parse_time(substr(ts, 1, 10), 'yyyy-MM-dd') as day where status >= 400",
    duckdb: `select strftime(timezone('Asia/Tokyo', ts::timestamptz), '%d/%m %H:%M:%S') as tokyo,
      ${isoText("strptime(substr(ts, 1, 10), '%Y-%m-%d')")} as day from {events} where status >= 400`,
  },
  {
    name: 'in_cidr',
    input: access,
    mql: "select ip, path where in_cidr(ip, '10.16.0.0/14')",
    // DuckDB's inet extension is a separate download.
    duckdb: `select ip, path from {events}
      where starts_with(ip, '10.') and split_part(ip, '.', 2)::int between 16 and 19`,
  },
  {
    name: 'raw()',
    input: application,
    mql: "raw() ==+ 'ECONNRESET'",
    duckdb: "select json from {lines} where contains(json, 'ECONNRESET')",
  },
  {
    name: 'file(), line()',
    input: access,
    fileOnly: true,
    mql: 'select file() as source, line() as number, user where status == 503',
    duckdb: `select '${access}' as source, number, user
      from (select row_number() over () as number, user, status from {events}) where status = 503`,
  },
  {
    name: 'except, added column',
    input: access,
    mql: 'select * except (request, ua), latency / 1000 as seconds where status >= 400',
    duckdb: 'select * exclude (request, ua), latency / 1000 as seconds from {events} where status >= 400',
  },
  {
    name: 'key prefix, nested column',
    input: access,
    mql: "select e[^'t'], request.method where status == 200",
    columns: { request: 'STRUCT(method VARCHAR)' },
    duckdb: 'select ts, tenant, request from {events} where status = 200',
  },
  {
    name: 'parameters',
    input: access,
    flags: ['--arg', 'app=search', '--argjson', 'codes=[500,503]'],
    mql: 'select ts, ip where app == :app and status in :codes',
    duckdb: "select ts, ip from {events} where app = 'search' and status in (500, 503)",
  },
];
