import { memoryExhausted, memoryGrew } from './host';
import { PADDING } from './layout';

const LARGEST_BLOCK: usize = (1 << 30) - 1024;

export function allocate(size: usize): usize {
  if (size > LARGEST_BLOCK) memoryExhausted();
  const pages = memory.size();
  const block = heap.alloc(size + PADDING);
  if (memory.size() !== pages) memoryGrew();
  return block;
}

export function allocateZeroed(size: usize): usize {
  const block = allocate(size);
  memory.fill(block, 0, size);
  return block;
}

export function release(block: usize): void {
  heap.free(block);
}

export function move(to: usize, from: usize, length: usize): void {
  memory.copy(to, from, length);
}
