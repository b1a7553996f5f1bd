import { QueryError } from '../core/errors.js';
import { parseQuery } from '../syntax/parse.js';
import { Comparisons } from './comparisons.js';
import type { Parameters } from './lower.js';
import { planOneQuery, type QuerySettings } from './query.js';
import { type Rewrite, rewriter } from './rules.js';
import type { Plan } from './stages.js';

export interface PlanOptions extends QuerySettings {
  readonly params?: Parameters;
  /** False leaves expressions as written, to test the rules against. */
  readonly rewrite?: boolean;
}

/** Parses, checks and plans a query. Throws a QueryError. */
export function planQuery(text: string, options: PlanOptions = {}): Plan {
  const fired = new Set<string>();
  const rewrite: Rewrite = options.rewrite === false ? (expr) => expr : rewriter(fired);
  try {
    const shared = { text, params: options.params ?? {}, rewrite, comparisons: new Comparisons(rewrite), variables: 0 };
    const plan = planOneQuery(parseQuery(text), shared, options);
    return { ...plan, rules: [...fired] };
  } catch (error) {
    if (error instanceof QueryError) error.query = text;
    throw error;
  }
}
