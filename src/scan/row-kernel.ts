/** What `kernel/write/rows.ts` exports for spreads. */
export interface RowKernel {
  appendScannedMembers(buffer: number, record: number, end: number): void;
}
