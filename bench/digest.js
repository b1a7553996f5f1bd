// A fixed-size summary of any number of JSON rows, in which the order of keys and the spelling of values play no part.
// A hash cannot be nearly equal, so a number is split: its whole part is hashed, and the rest is added up
// in one of many buckets, chosen by the row's hash, where it is compared to a tolerance.
import { scramble } from './data/random.js';

const TOLERANCE = 1e-9;
const BUCKETS = 1 << 16;
/** Moves the step between whole parts away from integers and short decimals, which two sums may straddle. */
const OFFSET = Math.SQRT2 - 1;
const [STRING, NUMBER, LIST, OBJECT, LITERAL] = [1, 2, 3, 4, 5];

const combine = (hash, integer) => scramble(Math.imul(hash, 0x01000193) + integer);
const weightOf = (hash) => 0.5 + hash / 2 ** 33;

function hashText(seed, text) {
  let hash = seed | 0;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return scramble(hash);
}

export class Digest {
  #hashes = new Uint32Array(BUCKETS);
  #fractions = new Float64Array(BUCKETS);
  #magnitudes = new Float64Array(BUCKETS);
  #rowFraction = 0;
  #rowMagnitude = 0;

  /** A null column counts as a missing one: mql leaves it out where its peers write it. */
  add(row, position) {
    this.#rowFraction = 0;
    this.#rowMagnitude = 0;
    let sum = 0;
    for (const column in row) if (row[column] !== null) sum += this.#hash(hashText(0, column), row[column]);
    const hash = combine(sum, position);
    const bucket = hash % BUCKETS;
    this.#hashes[bucket] += hash;
    this.#fractions[bucket] += this.#rowFraction * weightOf(hash);
    this.#magnitudes[bucket] += this.#rowMagnitude;
  }

  equals(other) {
    return this.#hashes.every((hash, bucket) => {
      const allowed = TOLERANCE * Math.max(this.#magnitudes[bucket], other.#magnitudes[bucket]);
      return hash === other.#hashes[bucket] && Math.abs(this.#fractions[bucket] - other.#fractions[bucket]) <= allowed;
    });
  }

  #hash(place, value) {
    if (typeof value === 'string') return hashText(place + STRING, value);
    if (typeof value === 'number') return this.#hashNumber(place, value);
    if (typeof value !== 'object' || value === null) return hashText(place + LITERAL, String(value));
    let hash = combine(place, Array.isArray(value) ? LIST : OBJECT);
    for (const key in value) hash = (hash + this.#hash(hashText(place + OBJECT, key), value[key])) >>> 0;
    return hash;
  }

  #hashNumber(place, value) {
    const whole = Math.floor(value + OFFSET);
    if (whole !== value) {
      this.#rowFraction += (value - whole) * weightOf(place);
      this.#rowMagnitude += Math.abs(value);
    }
    return combine(combine(place + NUMBER, whole | 0), (whole / 2 ** 32) | 0);
  }
}
