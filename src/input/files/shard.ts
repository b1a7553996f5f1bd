/** The `index`-th of `count` parts of the input, from 1. */
export interface Shard {
  readonly index: number;
  readonly count: number;
}

/** A shard's bytes in each file, when the files are laid end to end and cut into equal parts. */
export function shardRanges(sizes: readonly number[], { index, count }: Shard): { start: number; end: number }[] {
  const total = BigInt(sizes.reduce((sum, size) => sum + size, 0));
  const [from, to] = [index - 1, index].map((part) => Number((total * BigInt(part)) / BigInt(count)));
  let before = 0;
  return sizes.map((size) => {
    const within = (offset: number) => Math.max(0, Math.min(size, offset - before));
    const range = { start: within(from), end: within(to) };
    before += size;
    return range;
  });
}
