// Makes each field read the value itself, and not a path in an object that was built to hold it. Across a join's right
// side and a union, where only columns pass, each path that is read becomes a column.
import { flatName } from '../../core/path.js';
import { baseOf, type Catalog, columnField, inside, isColumnIn, Projection } from '../catalog.js';
import { type Column, copiedBy, isSpread, namedColumn } from '../columns.js';
import { isNotNull } from '../conditions.js';
import { type ColumnId, call, constant, type Expr, type Field, identityOf, mapParts } from '../expression.js';
import type { Choice, Definition, Join, Node, Project, Tree, Union } from '../tree.js';
import { columnsBelow, mapColumn, mapDefinition, mapExprs } from '../walk.js';
import { memberOf } from './members.js';

/** A field with the same value. Where it is null, the one asked for is so too, or is missing, or may be either. */
interface Found {
  readonly field: Field;
  readonly nulls: 'kept' | 'dropped' | 'unknown';
}

/** A path column that writes the same keys and value. */
interface Placed {
  readonly value: Field;
  readonly under: readonly string[];
}

/** A node, and how the operators above it should read its rows. Asking may add columns to it. */
interface Resolver {
  readonly node: Node;
  /** Undefined if the field is missing from every row. */
  find(field: Field): Found | undefined;
  place(field: Field): Placed;
  /** The columns that build this object, if they can be read here. */
  rowOf(field: Field): readonly Column[] | undefined;
}

const asItIs = (field: Field): Found => ({ field, nulls: 'kept' });
const inPlace = (value: Field): Placed => ({ value, under: [] });

function opaque(node: Node): Resolver {
  return { node, find: asItIs, place: inPlace, rowOf: () => undefined };
}

function exactly(field: Field, resolver: Resolver): Field {
  const found = resolver.find(field);
  return found?.nulls === 'kept' ? found.field : field;
}

function resolved(expr: Expr, resolver: Resolver, isExact = false): Expr {
  if (expr.kind === 'field') {
    if (expr.column === undefined) return expr;
    return isExact ? exactly(expr, resolver) : (resolver.find(expr)?.field ?? expr);
  }
  const [subject] = expr.kind === 'call' && expr.name === 'has' ? expr.args : [];
  if (subject?.kind === 'field' && subject.column !== undefined) {
    const found = resolver.find(subject);
    if (!found) return constant(false);
    return found.nulls === 'unknown'
      ? expr
      : found.nulls === 'kept'
        ? call('has', found.field)
        : isNotNull(found.field);
  }
  // A list leaves out what is missing, but not what is null.
  return mapParts(expr, (part) => resolved(part, resolver, isExact || (expr.kind === 'list' && part === expr.body)));
}

function resolvedColumns(columns: readonly Column[], resolver: Resolver): Column[] {
  const hasSpread = columns.some(isSpread);
  return columns.map((column) => {
    if (column.kind !== 'path')
      return mapColumn(column, (expr) => resolved(expr, resolver, column.kind === 'named' && column.keepsNull));
    const { value, under = [] } = column;
    if (value.column === undefined) return column;
    // A spread and a path of one object write a key once, so they must go on naming the same object.
    if (hasSpread) {
      const base = exactly(baseOf(value), resolver);
      return base.path.length === 0 ? { ...column, value: inside(base, value.path) } : column;
    }
    const [step, ...rest] = value.path;
    if (under.length + rest.length === 0 && step.kind === 'key')
      return namedColumn(step.key, resolved(value, resolver));
    const placed = resolver.place(value);
    const keys = [...under, ...placed.under];
    return { kind: 'path', value: placed.value, ...(keys.length > 0 && { under: keys }) };
  });
}

function common(founds: readonly Found[]): Found['nulls'] {
  return founds.every(({ nulls }) => nulls === founds[0].nulls) ? founds[0].nulls : 'unknown';
}

function nameOf(field: Field, catalog: Catalog): string {
  return field.path.length > 0 || field.column === undefined
    ? flatName(field.path) || 'event'
    : catalog.nameOf(field.column);
}

/** An object that has only what lies along a path. An index would turn into a key, so the list stays whole. */
function narrowed(value: Field, projection: Projection, catalog: Catalog): Field {
  const index = value.path.findIndex((step) => step.kind === 'index');
  const kept = index < 0 ? value : { ...value, path: value.path.slice(0, index) };
  const content = kept.path.length > 0 ? { row: [{ kind: 'path', value: kept } as const] } : { value: kept };
  return inside(projection.define(nameOf(value, catalog), content), value.path);
}

class ProjectResolver implements Resolver {
  readonly node: Node;
  private readonly projection: Projection;
  private readonly own = new Map<ColumnId | undefined, Definition>();
  private readonly rows = new Map<ColumnId | undefined, readonly Column[]>();

  constructor(
    { definitions }: Project,
    private readonly below: Resolver,
    private readonly catalog: Catalog,
  ) {
    this.projection = new Projection(below.node, catalog);
    this.node = this.projection.node;
    for (const definition of definitions) this.add(definition);
  }

  private add(definition: Definition): void {
    const { id } = definition;
    if (!('row' in definition)) {
      this.projection.add(mapDefinition(definition, (expr) => resolved(expr, this, expr.kind === 'field')));
      this.own.set(id, definition);
      return;
    }
    const row = definition.row.map((column) => {
      if (column.kind !== 'named' || column.value.kind === 'field') return column;
      const member = this.catalog.add(column.name);
      this.add({ id: member, value: column.value });
      return { ...column, value: columnField(member) };
    });
    const columns = resolvedColumns(row, this);
    this.projection.add({ id, row: columns });
    this.own.set(id, { id, row });
    this.rows.set(id, columns);
  }

  find(field: Field): Found | undefined {
    const definition = this.own.get(field.column);
    if (!definition) return this.below.find(field);
    const { path } = field;
    if ('value' in definition && definition.value.kind === 'field') return this.find(inside(definition.value, path));
    if ('choices' in definition && path.length > 0) return this.findChoice(field, definition.choices);
    const member = 'row' in definition ? memberOf(definition.row, path) : 'unknown';
    if (typeof member === 'string') return member === 'unknown' ? asItIs(field) : undefined;
    const found = this.find(member.field);
    return found && member.dropsNull ? { ...found, nulls: 'dropped' } : found;
  }

  /** The choices that can be taken, with their conditions resolved. */
  private possible(choices: readonly Choice[]): (Choice & { readonly asWritten: Expr })[] {
    return choices
      .map(({ when, value }) => ({ when: resolved(when, this), value, asWritten: when }))
      .filter(({ when }) => when.kind !== 'constant' || when.value === true);
  }

  private findChoice(field: Field, choices: readonly Choice[]): Found | undefined {
    const options = this.possible(choices).map((choice) => {
      const value = inside(choice.value, field.path);
      return { ...choice, value, found: this.find(value) };
    });
    while (options.length > 0 && !options[options.length - 1].found) options.pop();
    const [first, second] = options;
    if (!first) return undefined;
    const isSure =
      first.when.kind === 'constant' || identityOf(first.asWritten) === identityOf(call('has', first.value));
    if (!second && isSure) return first.found;
    const founds = options.map(({ found, value }) => found ?? asItIs(value));
    const chosen = options.map(({ when }, i) => ({ when, value: founds[i].field }));
    return { field: this.projection.define(flatName(field.path), { choices: chosen }), nulls: common(founds) };
  }

  place(field: Field): Placed {
    const definition = this.own.get(field.column);
    if (!definition) return this.below.place(field);
    const { path } = field;
    if ('value' in definition && definition.value.kind === 'field' && definition.value.path.length === 0)
      return this.place(inside(definition.value, path));
    if ('choices' in definition && definition.choices.every(({ value }) => value.path.length === 0)) {
      const choices = this.possible(definition.choices).map(({ when, value }) => {
        const placed = this.place(inside(value, path));
        return { when, value: placed.under.length > 0 ? value : baseOf(placed.value) };
      });
      return inPlace(inside(this.projection.define(flatName(path), { choices }), path));
    }
    const member = 'row' in definition ? memberOf(definition.row, path) : 'unknown';
    if (typeof member === 'string' || !member.under) return inPlace(field);
    const { value, under } = this.place(member.field);
    return { value, under: [...member.under, ...under] };
  }

  rowOf(field: Field): readonly Column[] | undefined {
    return this.own.has(field.column) ? this.rows.get(field.column) : this.below.rowOf(field);
  }
}

function resolveJoin(join: Join, catalog: Catalog): Resolver {
  const [left, right] = [resolveNode(join.left, catalog), resolveNode(join.right, catalog)];
  const ofRight = columnsBelow(join.right);
  const projection = new Projection(right.node, catalog);
  const reader: Omit<Resolver, 'node'> = {
    find(field) {
      if (!isColumnIn(field, ofRight)) return left.find(field);
      const found = right.find(field);
      if (!found || (found.field.column !== undefined && found.field.path.length === 0)) return found;
      return { ...found, field: projection.define(nameOf(found.field, catalog), { value: found.field }) };
    },
    place(field) {
      if (!isColumnIn(field, ofRight)) return left.place(field);
      const { value, under } = right.place(field);
      return { value: narrowed(value, projection, catalog), under };
    },
    rowOf: (field) => (isColumnIn(field, ofRight) || join.type.kind === 'full' ? undefined : left.rowOf(field)),
  };
  const resolver = { ...reader, node: { ...join, left: left.node, right: projection.node } };
  return { ...reader, node: mapExprs(resolver.node, (expr) => resolved(expr, resolver)) };
}

function resolveUnion(union: Union, catalog: Catalog): Resolver {
  const columns = [...union.columns];
  const inputs = union.inputs.map(({ input, values }) => {
    const resolver = resolveNode(input, catalog);
    return { resolver, asWritten: values, values: values.map((value) => resolved(value, resolver, true)) };
  });
  const known = new Map<string, Found>();
  const find = (field: Field): Found => {
    const at = union.columns.indexOf(field.column ?? -1);
    const objects = inputs.flatMap(({ asWritten }) => (asWritten[at]?.kind === 'field' ? [asWritten[at]] : []));
    if (field.path.length === 0 || objects.length < inputs.length) return asItIs(field);
    const founds = inputs.map(({ resolver }, i) => resolver.find(inside(objects[i], field.path)));
    for (const [i, { values }] of inputs.entries()) values.push(founds[i]?.field ?? constant(null));
    columns.push(catalog.add(flatName(field.path)));
    const nulls = common(founds.map((found) => found ?? { field, nulls: 'dropped' }));
    return { field: columnField(columns[columns.length - 1]), nulls };
  };
  return {
    ...opaque({
      kind: 'union',
      columns,
      inputs: inputs.map(({ resolver, values }) => ({ input: resolver.node, values })),
    }),
    find(field) {
      const found = known.get(identityOf(field)) ?? find(field);
      known.set(identityOf(field), found);
      return found;
    },
  };
}

function resolveNode(node: Node, catalog: Catalog): Resolver {
  if (node.kind === 'scan') return opaque(node);
  if (node.kind === 'join') return resolveJoin(node, catalog);
  if (node.kind === 'union') return resolveUnion(node, catalog);
  const below = resolveNode(node.input, catalog);
  if (node.kind === 'project') return new ProjectResolver(node, below, catalog);
  const own = mapExprs({ ...node, input: below.node }, (expr) => resolved(expr, below));
  if (node.kind === 'aggregate') return opaque(own);
  return {
    node: own,
    find: (field) => below.find(field),
    place: (field) => below.place(field),
    rowOf: (field) => below.rowOf(field),
  };
}

export function resolveFields({ root, columns }: Tree, catalog: Catalog): Tree {
  const resolver = resolveNode(root, catalog);
  const own = resolvedColumns(columns, resolver);
  const copied = copiedBy(own);
  const row = copied?.kind === 'field' && copied.path.length === 0 ? resolver.rowOf(copied) : undefined;
  return { root: resolver.node, columns: row ?? own };
}
