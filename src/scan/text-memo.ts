import { detached, type Value } from '../core/value.js';
import { ASCII_STRING } from '../kernel/layout.js';
import type { Heap } from './heap.js';
import { KeyTable } from './key-table.js';

export const MOST_TEXTS = 4096;
const LONGEST_TEXT = 512;
/** A full table has paid if its texts were asked for this often, on average. */
const USES_THAT_PAY = 8;
/** With fewer repeats than this among its first texts, a field has too many to fit. */
const FIRST_LOOK = { texts: 256, lookups: 264 };
/** How many lookups a memo sits out after a table that did not pay. */
export const REST = 256 * MOST_TEXTS;
const NOT_KEPT = -1;

/**
 * Remembers a function's result for each spelling of a string. Logs repeat their paths, agents and messages, and
 * looking up their bytes costs less than making a string of them.
 */
export class TextMemo {
  private texts: KeyTable | undefined;
  private results: Value[] = [];
  private asked = NOT_KEPT;
  private lookups = 0;
  private resting = 0;

  constructor(private readonly heap: Heap) {}

  /** Undefined if the result is not known. The caller then works it out, and gives it to `keep`. */
  recall(slot: number): Value {
    this.asked = NOT_KEPT;
    if (--this.resting >= 0) return undefined;
    this.resting = 0;
    return this.heap.kindAt(slot) < ASCII_STRING ? undefined : this.lookUp(slot);
  }

  keep(result: Value): Value {
    if (this.asked !== NOT_KEPT) this.store(result);
    return result;
  }

  private lookUp(slot: number): Value {
    const { heap, results } = this;
    const length = heap.lengthOf(slot);
    if (length > LONGEST_TEXT) return undefined;
    this.texts ??= new KeyTable(heap);
    this.lookups++;
    this.asked = this.texts.intern(heap.startOf(slot), length);
    return this.asked < results.length ? results[this.asked] : undefined;
  }

  private store(result: Value): void {
    // A list or an object may hold on to far more than its text.
    const isSmall =
      typeof result === 'string' ? result.length <= 2 * LONGEST_TEXT : typeof result !== 'object' || result === null;
    this.results[this.asked] = isSmall ? detached(result) : undefined;
    const { length } = this.results;
    if (length === MOST_TEXTS) this.startAfresh(this.lookups >= USES_THAT_PAY * MOST_TEXTS);
    else if (length === FIRST_LOOK.texts && this.lookups < FIRST_LOOK.lookups) this.startAfresh(false);
  }

  private startAfresh(hasPaid: boolean): void {
    this.resting = hasPaid ? 0 : REST;
    this.texts?.release();
    this.texts = undefined;
    this.results = [];
    this.lookups = 0;
  }
}
