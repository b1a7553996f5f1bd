import {
  CURSOR_NEEDLE_COUNT,
  CURSOR_NEEDLES,
  NEEDLE_BYTES,
  NEEDLE_FIRST_PROBE,
  NEEDLE_LENGTH,
  NEEDLE_NEXT_HIT,
  NEEDLE_SECOND_PROBE,
  NEEDLE_TEXT,
} from './layout.js';
import type { PathTree } from './path-tree.js';

const SAMPLE_BYTES = 32 * 1024;
// Costs for each line, with that of reading a line of no known shape as 1.
const LINE_PASS_COST = 0.25;
const NEEDLE_PASS_COST = 0.1;
const SHAPED_LINE_COST = 0.6;
/** Such a line is read without its shape, and breaks the run of lines that are skipped together. */
const NOMINATED_SHAPED_LINE_COST = 5;
/** After a choice has not paid, this many scans go without; then the needles are tried again. */
const SCANS_BETWEEN_TRIALS = 200;
const SCANS_BEFORE_SECOND_TRIAL = 8;

/** Chooses which needles a scan searches for, if any. They pay for rare strings and cost for common ones. */
export class NeedleSearch {
  private choices: readonly (readonly string[])[] = [];
  private blocks: number[] = [];
  private count = 0;
  private scansToWait = 0;
  private trials = 0;
  private gain = 0;
  /** Of reading a line without needles. */
  private fullCost = 1;

  constructor(private readonly tree: PathTree) {}

  /** A line is worth reading only if it holds a needle from each list, so any one list may be searched for. */
  offer(choices: readonly (readonly string[])[]): void {
    this.choices = choices;
    this.drop();
    this.scansToWait = 0;
  }

  get isOn(): boolean {
    return this.count > 0;
  }

  beforeScan(start: number, end: number, hasShapes: boolean): void {
    this.fullCost = hasShapes ? SHAPED_LINE_COST : 1;
    if (this.count === 0 && this.choices.length > 0 && this.scansToWait-- <= 0)
      this.choose(start, Math.min(end, start + SAMPLE_BYTES));
    const { tree } = this;
    for (let i = 0; i < this.count; i++)
      tree.heap.words[(this.blocks[0] + i * NEEDLE_BYTES + NEEDLE_NEXT_HIT) >> 2] = 0;
    tree.set(CURSOR_NEEDLE_COUNT, this.count);
  }

  afterScan(lines: number, skipped: number): void {
    if (this.count === 0 || lines === 0) return;
    this.gain = (this.gain + this.gainOf(this.count, skipped / lines)) / 2;
    if (this.gain < 0) this.drop();
  }

  private gainOf(needles: number, shareSkipped: number): number {
    const nominated = (1 - shareSkipped) * (this.fullCost < 1 ? NOMINATED_SHAPED_LINE_COST : 1);
    return this.fullCost - (LINE_PASS_COST + needles * NEEDLE_PASS_COST + nominated);
  }

  private drop(): void {
    for (const block of this.blocks) this.tree.heap.kernel.release(block);
    this.blocks = [];
    this.count = 0;
    // By the second trial it is known whether the lines have shapes.
    this.scansToWait = this.trials < 2 ? SCANS_BEFORE_SECOND_TRIAL : SCANS_BETWEEN_TRIALS;
    this.tree.set(CURSOR_NEEDLE_COUNT, 0);
  }

  private choose(start: number, end: number): void {
    const { heap } = this.tree;
    this.trials++;
    const sample = heap.bytes.latin1Slice(start, end);
    const lines = sample.split('\n');
    const candidates = this.choices.map((choice) => {
      const needles = choice.map((needle) => Buffer.from(needle).toString('latin1'));
      const skipped = lines.filter((line) => !needles.some((needle) => line.includes(needle))).length;
      return { needles, gain: this.gainOf(needles.length, skipped / lines.length) };
    });
    const best = candidates.reduce((a, b) => (b.gain > a.gain ? b : a));
    this.drop();
    if (best.gain <= 0) return;
    const frequencies = new Int32Array(256);
    for (let i = 0; i < sample.length; i += 3) frequencies[sample.charCodeAt(i)]++;
    const table = heap.kernel.allocate(best.needles.length * NEEDLE_BYTES);
    this.blocks = [
      table,
      ...best.needles.map((needle, i) => this.describe(needle, table + i * NEEDLE_BYTES, frequencies)),
    ];
    this.count = best.needles.length;
    this.gain = best.gain;
    this.tree.set(CURSOR_NEEDLES, table);
  }

  private describe(needle: string, at: number, frequencies: Int32Array): number {
    const { heap } = this.tree;
    const bytes = Buffer.from(needle, 'latin1');
    const [rarest, next = rarest] = [...bytes.keys()].sort((a, b) => frequencies[bytes[a]] - frequencies[bytes[b]]);
    const text = heap.store(bytes);
    heap.words[(at + NEEDLE_TEXT) >> 2] = text;
    heap.words[(at + NEEDLE_LENGTH) >> 2] = bytes.length;
    heap.words[(at + NEEDLE_FIRST_PROBE) >> 2] = rarest;
    heap.words[(at + NEEDLE_SECOND_PROBE) >> 2] = next;
    return text;
  }
}
