// A growing list of numbers for each group, as a chain of blocks in shared pages. Nothing is copied as a list grows,
// and a million short lists need no million objects. A block starts with the bounds of the block before it.

import { firstCell, type State } from './state.js';

export const LIST_CELLS = 4;
const LENGTH = 0;
const BLOCK_START = 1;
const NEXT = 2;
const BLOCK_END = 3;

const PAGE_BITS = 14;
const PAGE_SIZE = 1 << PAGE_BITS;
const OFFSET_MASK = PAGE_SIZE - 1;
const HEADER = 2;
const SMALLEST_BLOCK = 4;
const LARGEST_BLOCK = 1022;

export function lengthOf(state: State, group: number): number {
  return state.cells[firstCell(state, group) + LENGTH];
}

export function push(state: State, group: number, number: number): void {
  const at = firstCell(state, group);
  const { cells } = state;
  if (cells[at + NEXT] === cells[at + BLOCK_END]) addBlock(state, at);
  const next = cells[at + NEXT]++;
  state.pages[next >>> PAGE_BITS][next & OFFSET_MASK] = number;
  cells[at + LENGTH]++;
}

function addBlock(state: State, at: number): void {
  const { cells, pages } = state;
  const size = HEADER + Math.min(Math.max(cells[at + LENGTH], SMALLEST_BLOCK), LARGEST_BLOCK);
  if (state.pagesEnd + size > pages.length * PAGE_SIZE) {
    state.pagesEnd = pages.length * PAGE_SIZE;
    pages.push(new Float64Array(PAGE_SIZE));
  }
  const start = state.pagesEnd;
  const page = pages[start >>> PAGE_BITS];
  page[start & OFFSET_MASK] = cells[at + BLOCK_START];
  page[(start & OFFSET_MASK) + 1] = cells[at + NEXT];
  state.pagesEnd += size;
  cells[at + BLOCK_START] = start;
  cells[at + NEXT] = start + HEADER;
  cells[at + BLOCK_END] = start + size;
}

let gathered = new Float64Array(0);

/** The group's numbers in the order pushed, at the start of an array that the next call overwrites. */
export function gather(state: State, group: number): Float64Array {
  let left = lengthOf(state, group);
  if (left > gathered.length || gathered.length > 64 * (left + PAGE_SIZE)) gathered = new Float64Array(2 * left);
  const numbers = gathered;
  let start = state.cells[firstCell(state, group) + BLOCK_START];
  let end = state.cells[firstCell(state, group) + NEXT];
  while (left > 0) {
    const page = state.pages[start >>> PAGE_BITS];
    const offset = start & OFFSET_MASK;
    for (let i = offset + ((end - start) | 0) - 1; i >= offset + HEADER; i--) numbers[--left] = page[i];
    start = page[offset];
    end = page[offset + 1];
  }
  return numbers;
}
