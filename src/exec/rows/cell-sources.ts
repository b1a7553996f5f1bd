// Where a column's value comes from. A field is copied from the input's bytes, so that it keeps its spelling.

import type { Action } from '../../compile/compiler.js';
import { nestLoops } from '../../compile/loops.js';
import { isNull, type Value } from '../../core/value.js';
import type { Expr, Field } from '../../plan/expression.js';
import { exprText } from '../../plan/print.js';
import { CLOSE_LIST, COMMA, OPEN_LIST } from '../../scan/ascii.js';
import { ByteBuffer } from '../../scan/byte-buffer.js';
import { CONTAINER, KIND_BITS, MISSING, SLOT_BYTES } from '../../scan/layout.js';
import type { Locate } from '../../scan/locate.js';
import type { Site } from '../site.js';

/** One column of the row at hand: a slot or, if `slot` is COMPUTED, a value. */
export class Cell {
  slot = 0;
  value: Value = null;
}

export const COMPUTED = -1;

/** The action that fills a cell for each event. */
export function fillCell(cell: Cell, expr: Expr, site: Site): Action<number> {
  const note = exprText(expr);
  const find = slotFinder(expr, site);
  if (find) {
    const run = (record: number) => {
      cell.slot = find(record);
    };
    return { note, args: [], run };
  }
  cell.slot = COMPUTED;
  const run = (_: number, value: Value) => {
    cell.value = value;
  };
  return { note, args: [expr], run };
}

/** Finds an expression's value as a slot, if it is made only of the input's own values. */
export function slotFinder(expr: Expr, site: Site): Locate | undefined {
  if (expr.kind === 'field') return site.access.locate(expr);
  if (expr.kind !== 'list' || expr.body.kind !== 'field') return undefined;
  return listFinder(expr, expr.body, site);
}

function listFinder(
  { loops }: Expr & { kind: 'any' | 'list' },
  body: Field,
  { access, compiler, context }: Site,
): Locate {
  const { heap } = context;
  const list = new ByteBuffer(heap);
  const slot = heap.kernel.allocate(SLOT_BYTES);
  const find = access.locate(body);
  const add = (record: number) => {
    const element = find(record);
    if (heap.kindAt(element) === MISSING) return false;
    if (list.length > 1) list.appendByte(COMMA);
    heap.kernel.appendValue(list.address, element);
    return false;
  };
  const run = nestLoops(loops, add, compiler.scope, (over) => compiler.value('loop', over));
  return (record) => {
    list.truncate(0);
    list.appendByte(OPEN_LIST);
    if (run(record) === null) return 0;
    list.appendByte(CLOSE_LIST);
    pointSlotAt(slot, list);
    return slot;
  };
}

/** Makes a slot for the list or object that a buffer holds. */
export function pointSlotAt(slot: number, buffer: ByteBuffer): void {
  buffer.heap.words[slot >> 2] = (buffer.length << KIND_BITS) | CONTAINER;
  buffer.heap.words[(slot >> 2) + 1] = buffer.start;
}

/** Whether a computed value is written as null. */
export function isWrittenAsNull(value: Value): boolean {
  return isNull(value) || (typeof value === 'number' && !Number.isFinite(value));
}
