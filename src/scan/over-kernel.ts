/** The exports of kernel/over, which says what each does. */
export interface OverKernel {
  markStarts(rows: number, count: number, before: number): void;
  readValueAt(row: number, index: number, slot: number): void;
  keepTop(rows: number, count: number, top: number, bars: number): number;
  dropBehindBars(bars: number, start: number, end: number): number;
  mergeHeldState(table: number, kind: number, state: number, from: number): void;
  addValuesAt(table: number, kind: number, state: number, slots: number, row: number, index: number): void;
  fillGroups(groups: number, seen: number, stateBytes: number): void;
  addIfNew(table: number, slot: number): boolean;
  appendCanonical(buffer: number, slot: number): void;
  doubleOf(slot: number): number;
}
