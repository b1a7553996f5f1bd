/** Seeded choices, the same on every machine. */
export class Random {
  #state;

  constructor(seed) {
    this.#state = seed | 0;
  }

  fraction() {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    return scramble(this.#state) / 2 ** 32;
  }

  below(limit) {
    return Math.floor(this.fraction() * limit);
  }

  between(low, high) {
    return low + this.below(high - low + 1);
  }

  chance(probability) {
    return this.fraction() < probability;
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  /** A rank from 1, below `limit`, with a chance inversely proportional to it. */
  rank(limit) {
    return Math.floor(Math.exp(this.fraction() * Math.log(limit)));
  }

  shuffle(items) {
    for (let last = items.length - 1; last > 0; last--) {
      const other = this.below(last + 1);
      [items[last], items[other]] = [items[other], items[last]];
    }
    return items;
  }
}

/** Maps 32-bit integers one to one onto others that look unrelated. */
export function scramble(integer) {
  const once = Math.imul(integer ^ (integer >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}

const BYTES = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));

/** Eight hex digits that no other integer shares. */
export function token(integer) {
  const bits = scramble(integer);
  return BYTES[bits >>> 24] + BYTES[(bits >>> 16) & 255] + BYTES[(bits >>> 8) & 255] + BYTES[bits & 255];
}

/** A list for `pick` in which each key stands as often as its weight. */
export function weighted(weights) {
  return Object.entries(weights).flatMap(([value, weight]) => Array(weight).fill(value));
}

export function times(count, make) {
  return Array.from({ length: count }, (_, index) => make(index));
}
