// Packs what later operators read of a row into one object, for a window to hold or a state to save.
// The object has the event's own shape, and docs/state-format.md fixes its other keys.
import { keyPath, leadingKeys } from '../core/path.js';
import { baseOf, type Catalog, columnField, inside, Projection } from './catalog.js';
import { type Column, namedColumn, starOf } from './columns.js';
import { type ColumnId, call, constant, type Expr, type Field, identityOf, mapParts } from './expression.js';
import type { Definition, Node } from './tree.js';

const EXTRA_MARK = '\0';
const RAW_KEY = `${EXTRA_MARK}raw()`;

export class Packing {
  private readonly unpacked: ColumnId;
  private readonly members = new Map<string, Field>();
  /** The values that are not in the event, such as `file()`, keyed by `identityOf`. */
  private readonly extras = new Map<string, { readonly key: string; readonly id: ColumnId; readonly value: Expr }>();
  private isWhole = false;

  constructor(
    private readonly event: Field,
    private readonly catalog: Catalog,
    /** Whether a column is made after the unpacking. */
    private readonly isLater: (id: ColumnId) => boolean,
  ) {
    this.unpacked = catalog.add('event', 'view');
  }

  /** Rewrites an expression to read the unpacked row. Call it on every expression before `pack` and `unpack`. */
  readonly move = (expr: Expr): Expr => {
    if (expr.kind === 'origin') return this.extra(`${expr.name}()`, expr);
    if (expr.kind !== 'field') return mapParts(expr, this.move);
    const { column, path, variable } = expr;
    if (variable !== undefined || (column !== undefined && this.isLater(column))) return expr;
    if (column !== undefined && this.catalog.roleOf(expr) !== 'view')
      return inside(this.extra(this.catalog.nameOf(column), baseOf(expr)), path);
    if (path.length === 0) this.isWhole = true;
    for (const key of leadingKeys(path)) this.members.set(key, { ...expr, path: keyPath(key) });
    return columnField(this.unpacked, path);
  };

  private extra(name: string, value: Expr): Field {
    let extra = this.extras.get(identityOf(value));
    if (!extra) {
      const isTaken = [...this.extras.values()].some(({ key }) => key === EXTRA_MARK + name);
      const key = EXTRA_MARK + (isTaken ? `${name} ${this.extras.size}` : name);
      extra = { key, id: this.catalog.add(name), value };
      this.extras.set(identityOf(value), extra);
      if (key === RAW_KEY) this.isWhole = true;
    }
    return columnField(extra.id);
  }

  /** The extras to store. A scan's `raw()` alone is not stored, since the packed object is then the event's own text. */
  private get saved(): { readonly key: string; readonly value: Expr }[] {
    const extras = [...this.extras.values()];
    return extras.every(({ key, value }) => key === RAW_KEY && value.kind === 'origin') ? [] : extras;
  }

  get columns(): Column[] {
    const own = this.isWhole
      ? [starOf(this.event)]
      : [...this.members].map(([key, value]) => namedColumn(key, value, true));
    return [...own, ...this.saved.map(({ key, value }) => namedColumn(key, value))];
  }

  pack(input: Node): { readonly node: Node; readonly value: Field } {
    if (this.isWhole && this.saved.length === 0) return { node: input, value: this.event };
    const projection = new Projection(input, this.catalog);
    return { node: projection.node, value: projection.define('packed', { row: this.columns }) };
  }

  unpack(input: Node, packed: Field): Node {
    const { unpacked: id } = this;
    const except = this.saved.map(({ key }) => keyPath(key));
    const definitions: Definition[] = [
      except.length > 0 ? { id, row: [starOf(packed, except)] } : { id, value: packed },
    ];
    for (const extra of this.extras.values()) {
      const value = inside(packed, keyPath(extra.key));
      if (extra.key !== RAW_KEY) {
        definitions.push({ id: extra.id, value });
        continue;
      }
      const text = this.catalog.add('text');
      const candidates = [
        { when: call('has', value), value },
        { when: constant(true), value: columnField(text) },
      ];
      definitions.push({ id: text, text: columnField(id) }, { id: extra.id, candidates });
    }
    return { kind: 'project', input, definitions };
  }
}
