import type { EngineKernel } from './engine-kernel.js';
import type { FormatKernel } from './format-kernel.js';
import type { OverKernel } from './over-kernel.js';
import type { RowKernel } from './row-kernel.js';
import type { ViewKernel } from './view-api.js';

/** The kernel's exports; `kernel/` documents each. Every pointer is a byte address in the kernel's memory. */
export interface Kernel extends OverKernel, EngineKernel, ViewKernel, RowKernel, FormatKernel {
  /** The functions that the kernel can call by number. */
  readonly table: WebAssembly.Table;
  allocate(size: number): number;
  allocateZeroed(size: number): number;
  release(block: number): void;
  move(to: number, from: number, length: number): void;

  newRoot(): number;
  addChild(parent: number, key: number, length: number, slotOffset: number): number;
  bitsBase(start: number, bits: number): number;
  markStops(cursor: number, start: number, end: number): void;
  markNeedles(cursor: number, bits: number): void;
  rehearseNeedles(cursor: number): void;
  readStepString(p: number, record: number, slotOffset: number, stops: number): number;
  readStepValue(p: number, record: number, slotOffset: number, step: number): number;
  scanLines(cursor: number): number;
  hasMembers(slot: number): number;
  scanMembers(cursor: number): number;
  scanValue(cursor: number, start: number): number;
  lineEnd(from: number): number;
  sameButForDigits(a: number, b: number, length: number): number;
  countLineEnds(from: number, to: number): number;
  documentEnd(start: number): number;
  copyDocuments(cursor: number, buffer: number): number;
  spelledDouble(slot: number): number;
  longInteger(start: number, end: number): bigint;
  longIntegerOrder(slot: number, high: number, low: number): number;

  setCompact(compact: number): void;
  reserve(buffer: number, size: number): number;
  append(buffer: number, from: number, length: number): void;
  appendValue(buffer: number, slot: number): void;
  appendLine(buffer: number, slot: number): void;
  appendLabel(buffer: number, label: number, length: number): void;
  appendMember(buffer: number, label: number, length: number, slot: number): void;
  appendMembers(buffer: number, program: number, end: number, record: number, prefix: number, suffix: number): void;
  appendNumber(buffer: number, value: number): number;
  widen(to: number, start: number, end: number): number;
  quoteUnits(to: number, start: number, end: number): number;
  appendUnescaped(buffer: number, slot: number): number;
  appendCells(
    buffer: number,
    columns: number,
    count: number,
    record: number,
    format: number,
    forTerminal: number,
    flattens: number,
  ): void;

  newKeyTable(): number;
  releaseKeyTable(table: number): void;
  internKey(table: number, text: number, length: number, adds: number): number;
  internSlot(table: number, slot: number): number;
  internMemberKeys(table: number, record: number, count: number, recordBytes: number, ids: number): void;
  keyRow(table: number, id: number): number;
}
