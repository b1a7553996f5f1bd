import { QueryError, throwRefusal } from '../core/errors.js';
import { inZones, type ZoneOptions, zonesOf } from '../core/query-zones.js';
import { checkWindowCount } from '../syntax/limits.js';
import { parseQuery } from '../syntax/parse.js';
import type { Query } from '../syntax/tree.js';
import type { Binding, BindNotes, BindOptions } from './bind/binding.js';
import { bindQuery } from './bind/query.js';
import { Catalog } from './catalog.js';
import type { Heading } from './columns.js';
import { narrowTestOf } from './expect/narrow-tests.js';
import type { NamedFields, Rewrite } from './expression.js';
import { checkBareCondition } from './lower/checks.js';
import { Comparisons } from './lower/comparisons.js';
import type { Parameters } from './lower/lowerer.js';
import { rewriter } from './lower/rules.js';
import { optimize } from './optimize/index.js';
import { SourceSamples } from './samples.js';
import type { Tree } from './tree.js';
import { nodesOf, scansOf } from './walk.js';

export interface PlanOptions extends BindOptions, ZoneOptions {
  readonly params?: Parameters;
  readonly named?: NamedFields;
  /** What is known of the sources. By default nothing is. */
  readonly samples?: SourceSamples;
  /** The query is one of a set, whose shared scan uses no needles. */
  readonly isOfSet?: boolean;
  /** False leaves expressions and operators as written, to test the rules against. */
  readonly rewrite?: boolean;
}

export interface QueryPlan extends Tree {
  /** Undefined when the columns depend on the events, as with `select *`. */
  readonly headings?: readonly Heading[];
  /** The names of the rules that changed something. */
  readonly rules: readonly string[];
  /** Every name that a scan reads. */
  readonly sources: readonly string[];
  /** Likely mistakes that show before any input is read. */
  readonly hints: readonly string[];
  /** Why `where` may have found nothing. */
  readonly narrowTest?: string;
  readonly catalog: Catalog;
  readonly named?: NamedFields;
  /** If some samples are `missing`, read them and call `replan` before running the plan. */
  readonly samples: SourceSamples;
  replan(): QueryPlan;
  /** The tree before any plan rule. Saved states and `--tag` go by it, so that no rule can change what they mean. */
  readonly written: Tree & Readonly<BindNotes> & { readonly isRewritten: boolean };
}

/** Parses, checks and plans a query. Throws a QueryError. */
export function planTree(text: string, options: PlanOptions = {}): QueryPlan {
  return inZones(zonesOf(options), () => planParsed(text, undefined, options));
}

/** `replan` passes `parsed`, so that the text is parsed only once. */
function planParsed(text: string, parsed: Query | undefined, options: PlanOptions): QueryPlan {
  const isRewritten = options.rewrite !== false;
  const fired = new Set<string>();
  const rewrite: Rewrite = isRewritten ? rewriter(fired) : (expr) => expr;
  const refuse = options.allowsMisleading ? () => {} : throwRefusal;
  const catalog = new Catalog();
  const { samples = new SourceSamples() } = options;
  const binding: Binding = {
    lowering: {
      text,
      params: options.params ?? {},
      named: options.named ?? {},
      refuse,
      rewrite,
      comparisons: new Comparisons(rewrite, refuse),
      differences: new Map(),
      variables: 0,
    },
    catalog,
    options,
    named: new Map(),
    samples,
    found: { cuts: [], selections: [], readEntries: new Set(), hints: new Set(), queries: 0 },
    bind: bindQuery,
  };
  try {
    const query = parsed ?? parseQuery(text, refuse);
    checkBareCondition(query, binding.lowering);
    const { root, columns, headings } = bindQuery(query, binding);
    checkWindowCount(nodesOf(root).filter((node) => node.kind === 'over' && node.calls.length > 0).length);
    const tree = optimize({ root, columns }, catalog, isRewritten ? fired : undefined, options.isOfSet);
    const names = scansOf(root).flatMap(({ source }) => (source.kind === 'named' ? source.names : []));
    const written = { root, columns, ...binding.found, isRewritten };
    return {
      ...tree,
      headings,
      named: options.named,
      rules: [...fired],
      sources: [...new Set(names)],
      hints: [...written.hints],
      narrowTest: narrowTestOf(query.where),
      catalog,
      samples,
      replan: () => inZones(zonesOf(options), () => planParsed(text, query, { ...options, samples })),
      written,
    };
  } catch (error) {
    if (error instanceof QueryError) error.query = text;
    throw error;
  }
}
