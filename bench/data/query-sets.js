// Sets of selective queries over the access log, in five kinds, that together match about 1% of its events.
import { RANKS, TITLE_ROUTE_SHARE, WEB_ERROR_SHARE } from './logs.js';
import { times, token } from './random.js';

export const SET_SIZES = [5, 1000, 10_000];
export const MATCHING_SHARE = 0.01;

/** `share` is the part of the events that the rest of the condition lets through; `values` is how many it names. */
const KINDS = [
  { share: 1, values: 1, condition: ([tenant]) => `tenant == '${tenant}'` },
  {
    share: WEB_ERROR_SHARE,
    values: 1,
    condition: ([tenant]) => `tenant == '${tenant}' and status >= 400 and app == 'nfweb'`,
  },
  { share: 1, values: 3, condition: (tenants) => tenants.map((tenant) => `tenant == '${tenant}'`).join(' or ') },
  { share: TITLE_ROUTE_SHARE, values: 1, condition: ([title]) => `e['request']['path'] == '/api/v1/titles/${title}'` },
  { share: TITLE_ROUTE_SHARE, values: 1, condition: ([title]) => `path ==~ /.*${title}.*play/` },
];
export const KIND_COUNT = KINDS.length;

/** Ranks from `a` to `b` take ln(b / a) / ln(RANKS) of the draws; this solves for `a`. */
function firstRank(rankCount, draws) {
  return Math.max(1, Math.round(rankCount / (RANKS ** draws - 1)));
}

/** The kinds take turns, so query `i` is of kind `i % KIND_COUNT`. */
export function querySet(size) {
  return times(size, (index) => {
    const { share, values, condition } = KINDS[index % KIND_COUNT];
    const first = firstRank((size / KIND_COUNT) * values, MATCHING_SHARE / KIND_COUNT / share);
    const rank = first + Math.floor(index / KIND_COUNT) * values;
    return { id: `q${index}`, query: `select * where ${condition(times(values, (next) => token(rank + next)))}` };
  });
}
