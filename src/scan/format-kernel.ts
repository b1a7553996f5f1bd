/** The exports of `kernel/formats/`. */
export interface FormatKernel {
  prefixEnd(start: number): number;
  startsWithKey(start: number): number;
  copyRows(cursor: number, buffer: number, columns: number, count: number, delimiter: number): number;
}
