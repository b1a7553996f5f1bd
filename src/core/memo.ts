const MOST_KEYS = 1024;
const FEWEST_SLOTS = 16;
const MOST_SLOTS = 65_536;

/** Remembers what `compute` gave for a bounded number of keys. A run of one key costs a comparison. */
export function memoByKey<K, V>(compute: (key: K) => V): (key: K) => V {
  const known = new Map<K, { readonly key: K; readonly value: V }>();
  let last: { readonly key: K; readonly value: V } | undefined;
  return (key) => {
    if (last === undefined || last.key !== key) last = known.get(key);
    if (last === undefined) {
      if (known.size === MOST_KEYS) known.clear();
      last = { key, value: compute(key) };
      known.set(key, last);
    }
    return last.value;
  };
}

/**
 * Remembers what `compute` gave for integers that lie near each other, in any order, such as days or minutes.
 * The low bits choose a slot, which is cheaper than hashing; the table grows, to a bound, while it misses.
 */
export function memoByInteger<V>(compute: (integer: number) => V): (integer: number) => V {
  let integers = new Float64Array(1).fill(Number.NaN);
  let values: V[] = [];
  let misses = 0;

  function miss(integer: number): V {
    if (misses++ % integers.length === 0 && integers.length < MOST_SLOTS) {
      integers = new Float64Array(Math.max(FEWEST_SLOTS, integers.length * 4)).fill(Number.NaN);
      values = new Array(integers.length);
    }
    const slot = integer & (integers.length - 1);
    values[slot] = compute(integer);
    integers[slot] = integer;
    return values[slot];
  }

  return (integer) => {
    const slot = integer & (integers.length - 1);
    return integers[slot] === integer ? values[slot] : miss(integer);
  };
}
