// The stages that make new events from old ones, join and unnest, and what later stages see through them.

import { QueryError, type Span } from '../core/errors.js';
import { keyPath, keysOfStep, nameStep, type Path } from '../core/path.js';
import { mentions } from '../syntax/search.js';
import type { Query } from '../syntax/tree.js';
import type { EventOrigin } from './calls.js';
import { checkPathSize } from './checks.js';
import {
  call,
  constant,
  EVENT,
  type Expr,
  type Field,
  HIDDEN_MARK,
  hiddenKey,
  isHiddenKey,
  keyField,
  originKey,
} from './expression.js';
import { type Clause, Lowerer, type Lowering } from './lower.js';
import { carry, fieldsOf, isWholeEvent, leadingKeys } from './reads.js';
import { type Column, namedColumn, type Stage, selectStage, WHOLE_EVENT } from './stages.js';

/** The functions whose values travel between stages under hidden keys. */
const SAVED_CALLS = ['file', 'line', 'prefix', 'lag'];

export class Reshaping {
  /** Values of the original event, which a first stage saves under hidden keys. */
  private readonly saved = new Map<string, Expr>();
  /** The joined sources whose own fields the query reads. */
  private readonly qualified = new Set<string>();
  private readonly mayHideKeys: boolean;
  private readonly lists: Expr[];
  private readonly joinKeys: Field[];

  constructor(
    private readonly query: Query,
    private readonly shared: Lowering,
    /** Whether a stage besides joins and unnests stands between the input and `select`. */
    private readonly hasLaterStage: boolean,
  ) {
    this.mayHideKeys =
      query.joins.length > 0 ||
      (this.isReshaped && mentions(query, (node) => node.kind === 'call' && SAVED_CALLS.includes(node.name)));
    this.joinKeys = query.joins.map(({ on }) => {
      checkPathSize(on.path, on.span);
      if (on.path.some((step) => step.kind === 'each'))
        throw new QueryError('a join key cannot have [*]', on.span, 'unnest the list in a subquery');
      return { kind: 'field', path: this.splitSource(on.path, on.span)?.rest ?? on.path };
    });
    const clause: Clause = {
      name: 'unnest',
      field: (path, span) => this.field(path, span),
      origin: (name) => this.origin(name),
    };
    this.lists = query.unnests.map(({ list }) => new Lowerer(shared, clause).value(list));
  }

  private get isReshaped(): boolean {
    return this.hasLaterStage || this.query.joins.length + this.query.unnests.length > 0;
  }

  get hiddenKeys(): string[] {
    return [...this.saved.keys(), ...[...this.qualified].map(hiddenKey)];
  }

  /** `b.status` is the field of the joined source `b` alone. */
  field(path: Path, span: Span): Field {
    const split = this.splitSource(path, span);
    if (!split) return { kind: 'field', path };
    if (this.query.joins.some((join) => join.source.name === split.source)) this.qualified.add(split.source);
    else this.saved.set(hiddenKey(split.source), EVENT);
    return { kind: 'field', path: [...keyPath(hiddenKey(split.source)), ...split.rest] };
  }

  private splitSource([first, ...later]: Path, span: Span): { source: string; rest: Path } | undefined {
    const { from, joins } = this.query;
    if (joins.length === 0 || first === undefined) return undefined;
    const [source, ...parts] = keysOfStep(first);
    const rest = parts.length > 0 ? [nameStep(parts), ...later] : later;
    // Only a bare name is a source: `e['b']['x']` is the merged event's field.
    const isBare = first.kind === 'dotted' || this.shared.text.startsWith(source, span.start);
    const sources = [...(from?.kind === 'sources' ? from.sources : []), ...joins.map((join) => join.source)];
    const isSource = isBare && sources.some(({ name }) => name === source);
    return isSource && rest.length > 0 && rest[0].kind !== 'index' ? { source, rest } : undefined;
  }

  origin(name: EventOrigin): Expr {
    if (name === 'raw' && this.mayHideKeys)
      return call('without keys', { kind: 'origin', name }, constant(HIDDEN_MARK));
    if (name === 'raw' || !this.isReshaped) return { kind: 'origin', name };
    this.saved.set(originKey(name), { kind: 'origin', name });
    return keyField(originKey(name));
  }

  /** Puts the reshaping stages before `later`, each handing on only what the rest needs. */
  before(later: readonly Stage[]): Stage[] {
    const stages = [...later];
    const { joins, unnests } = this.query;
    const hidden = this.hiddenKeys.map(keyField);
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
    return [
      selectStage({
        columns: [...(needed.some(isWholeEvent) ? WHOLE_EVENT : carry(needed, [...this.saved.keys()])), ...saved],
      }),
      ...stages,
    ];
  }
}
