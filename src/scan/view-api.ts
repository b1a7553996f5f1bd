/** The exports of `kernel/view/`. */
export interface ViewKernel {
  appendLogLine(buffer: number, line: number, event: number): void;
  appendLegible(buffer: number, text: number): void;
  appendIndented(buffer: number, start: number, end: number): void;
}
