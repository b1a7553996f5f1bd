import { INDEXED, OTHER_BUILD, SLOW_PEERS } from './contenders.js';
import { duration, ratio, table } from './markdown.js';

const RIVALS = {
  duckdb: 'DuckDB',
  jq: 'jq',
  ndjson: 'ndjson',
  lnav: 'lnav',
  miller: 'Miller',
  'pino-pretty': 'pino-pretty',
  [OTHER_BUILD]: 'other build',
};
/** Beside a baseline this short, the difference says more than the ratio. */
const QUICK_SECONDS = 0.04;

const speedUp = ({ seconds = {} }, rival) => seconds[rival] / seconds.mql;
const gainFromIndex = ({ seconds = {} }) => seconds.mql / seconds[INDEXED];

/** Floors and variants, for which the question is how much longer mql takes. */
function baselines({ seconds = {} }) {
  return Object.entries(seconds)
    .filter(([label]) => label !== 'mql' && label !== INDEXED && !(label in RIVALS))
    .map(([label, time]) => {
      if (seconds.mql === undefined) return `${label} (${duration(time)})`;
      const gap = time < QUICK_SECONDS ? ` + ${Math.round((seconds.mql - time) * 1000)} ms` : '';
      return `${ratio(seconds.mql / time)} ${label} (${duration(time)}${gap})`;
    })
    .join(', ');
}

function memory({ megabytes = {} }) {
  return Object.entries(megabytes)
    .filter(([, peak]) => peak !== undefined)
    .map(([label, peak]) => `${Math.round(peak)} MB${label === 'mql' ? '' : ` (${label})`}`)
    .join(', ');
}

/** A line that sums up the ratios that `gain` gives, or nothing if no result has one. */
export function meanSpeedUp(title, results, gain) {
  const measured = results.filter((result) => !result.apart && Number.isFinite(gain(result)));
  if (measured.length === 0) return '';
  const mean = Math.exp(measured.reduce((sum, result) => sum + Math.log(gain(result)), 0) / measured.length);
  const worst = measured.reduce((a, b) => (gain(b) < gain(a) ? b : a));
  return (
    `\n- ${title}: geometric mean ${ratio(mean)} over ${measured.length} of ${results.length} cases, ` +
    `worst ${ratio(gain(worst))} (${worst.name}).`
  );
}

function indexSummary(results) {
  const mean = meanSpeedUp('With an index', results, gainFromIndex);
  const slowerThan = (factor) => results.filter((result) => gainFromIndex(result) * factor < 1).length;
  return mean && `${mean} Slower with it: ${slowerThan(1)}, of which ${slowerThan(1.05)} by more than 5%.`;
}

export function reportComparisons(results, ranked, { via, sample }) {
  const rank = (result) => gainFromIndex(result) || speedUp(result, 'duckdb') || 0;
  const columns = { [via === 'file' ? 'mql' : `mql (${via})`]: ({ seconds }) => duration(seconds?.mql) };
  columns.indexed = ({ seconds }) => duration(seconds?.[INDEXED]);
  columns['mql / indexed'] = (result) => ratio(gainFromIndex(result));
  for (const [rival, title] of Object.entries(RIVALS)) {
    columns[title] = ({ seconds }) => duration(seconds?.[rival]);
    columns[`${title} / mql`] = (result) => ratio(speedUp(result, rival));
  }
  const rows = ranked ? results.toSorted((a, b) => rank(a) - rank(b)) : results;
  const summaries = Object.entries(RIVALS).map(([rival, title]) =>
    meanSpeedUp(`Against ${title}`, results, (result) => speedUp(result, rival)),
  );
  const slowPeers = Object.keys(SLOW_PEERS).filter((peer) => results.some(({ seconds }) => seconds?.[peer]));
  return (
    table(rows, { ...columns, "DuckDB's form": ({ form }) => form, 'mql takes': baselines, 'peak memory': memory }) +
    summaries.join('') +
    indexSummary(results) +
    (slowPeers.length > 0
      ? `\n- ${slowPeers.map((peer) => RIVALS[peer]).join(' and ')}: timed once, on ${sample.megabytes} MB, and scaled up.`
      : '') +
    (via === 'file' ? '' : '\n- The peers still read files.')
  );
}
