import type { Heap } from './heap.js';

// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes start with an escape byte
const COLOURS = /\x1b\[[\d;]*[mK]/g;

export function withoutColour(text: string): string {
  return text.includes('\x1b') ? text.replace(COLOURS, '') : text;
}

/** The length of a line's prefix, and whether a logfmt key follows it. `line` has one character for each byte. */
export function readPrefix(heap: Heap, line: string): { readonly length: number; readonly isBeforeKey: boolean } {
  const start = heap.store(Buffer.from(`${line}\n`, 'latin1'));
  const end = heap.kernel.prefixEnd(start);
  const isBeforeKey = heap.kernel.startsWithKey(end) !== 0;
  heap.kernel.release(start);
  return { length: end - start, isBeforeKey };
}
