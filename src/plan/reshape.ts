// The stages that make new events from old ones, join and unnest, and what later stages see through them.

import { QueryError } from '../core/errors.js';
import { keyPath, nameStep, type Path } from '../core/path.js';
import type { Query } from '../syntax/tree.js';
import { checkPathSize } from './checks.js';
import { EVENT, type Expr, type Field, hiddenKey, isHiddenKey, keyField } from './expression.js';
import { type Clause, type EventOrigin, Lowerer, type Lowering } from './lower.js';
import { carry, fieldsOf, leadingKeys } from './reads.js';
import { type Column, namedColumn, type Stage, selectStage, WHOLE_EVENT } from './stages.js';

export class Reshaping {
  /** Values of the original event, which a first stage saves under hidden keys. */
  private readonly saved = new Map<string, Expr>();
  /** The joined sources whose own fields the query reads. */
  private readonly qualified = new Set<string>();
  private readonly lists: Expr[];
  private readonly joinKeys: Field[];

  constructor(
    private readonly query: Query,
    shared: Lowering,
    /** Whether a stage besides joins and unnests stands between the input and `select`. */
    private readonly hasLaterStage: boolean,
  ) {
    this.joinKeys = query.joins.map(({ on }) => {
      checkPathSize(on.path, on.span);
      if (on.path.some((step) => step.kind === 'each'))
        throw new QueryError('a join key cannot have [*]', on.span, 'unnest the list in a subquery');
      return { kind: 'field', path: this.splitSource(on.path)?.rest ?? on.path };
    });
    const clause: Clause = { name: 'unnest', field: (path) => this.field(path), origin: (name) => this.origin(name) };
    this.lists = query.unnests.map(({ list }) => new Lowerer(shared, clause).value(list));
  }

  get hiddenKeys(): Path[] {
    return [...this.saved.keys(), ...[...this.qualified].map(hiddenKey)].map((key) => keyPath(key));
  }

  /** `b.status` is the field of the joined source `b` alone. */
  field(path: Path): Field {
    const split = this.splitSource(path);
    if (!split) return { kind: 'field', path };
    if (this.query.joins.some((join) => join.source.name === split.source)) this.qualified.add(split.source);
    else this.saved.set(hiddenKey(split.source), EVENT);
    return { kind: 'field', path: [...keyPath(hiddenKey(split.source)), ...split.rest] };
  }

  private splitSource([first, ...rest]: Path): { source: string; rest: Path } | undefined {
    const { from, joins } = this.query;
    if (joins.length === 0 || first?.kind !== 'dotted') return undefined;
    const [source, ...parts] = first.parts;
    const sources = [...(from?.kind === 'sources' ? from.sources : []), ...joins.map((join) => join.source)];
    return sources.some(({ name }) => name === source) ? { source, rest: [nameStep(parts), ...rest] } : undefined;
  }

  origin(name: EventOrigin): Expr {
    const isReshaped = this.hasLaterStage || this.query.joins.length + this.query.unnests.length > 0;
    if (name === 'raw' || !isReshaped) return { kind: 'origin', name };
    this.saved.set(hiddenKey(`${name}()`), { kind: 'origin', name });
    return keyField(hiddenKey(`${name}()`));
  }

  /** Puts the reshaping stages before `later`, each handing on only what the rest needs. */
  before(later: readonly Stage[]): Stage[] {
    const stages = [...later];
    const { joins, unnests } = this.query;
    const hidden = this.hiddenKeys.map((path): Field => ({ kind: 'field', path }));
    for (let i = unnests.length - 1; i >= 0; i--) {
      const { alias } = unnests[i];
      const needed = fieldsOf(stages[0]);
      const parent = alias === undefined ? carry(hidden) : carry(needed, [alias]);
      stages.unshift({ kind: 'unnest', list: this.lists[i], alias, parent });
    }
    for (let i = joins.length - 1; i >= 0; i--) {
      const { source, withinMs } = joins[i];
      const needed = fieldsOf(stages[0]);
      const ownFields = this.qualified.has(source.name) ? [namedColumn(hiddenKey(source.name), EVENT)] : [];
      const right: Column[] = [
        ...carry(needed.filter((field) => !leadingKeys(field.path).some(isHiddenKey))),
        ...ownFields,
      ];
      stages.unshift({ kind: 'join', source: source.name, on: this.joinKeys[i], withinMs, left: carry(needed), right });
    }
    if (this.saved.size === 0) return stages;
    const saved = [...this.saved].map(([key, value]) => namedColumn(key, value));
    const needed = fieldsOf(stages[0]);
    const isWhole = needed.some((field) => field.path.length === 0);
    return [
      selectStage({ columns: [...(isWhole ? WHOLE_EVENT : carry(needed, [...this.saved.keys()])), ...saved] }),
      ...stages,
    ];
  }
}
