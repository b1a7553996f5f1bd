import { textOf } from '../core/json.js';
import { isExactInteger } from '../core/number.js';
import type { Value } from '../core/value.js';

/**
 * The text that one key's value adds to a sticky sample's key. To Mantis a number with a point or an exponent is a
 * double, which for a whole number only its `spelling` in the input shows.
 */
export function stickyText(value: Value, spelling = ''): string {
  if (typeof value !== 'number' && typeof value !== 'bigint') return textOf(value) ?? '';
  return isExactInteger(value) && !/[.eE]/.test(spelling) ? String(value) : javaText(Number(value));
}

/** Java's `Double.toString`. */
function javaText(double: number): string {
  const size = Math.abs(double);
  const isPlain = size === 0 || (size >= 1e-3 && size < 1e7);
  const [digits, exponent] = (isPlain ? String(size) : size.toExponential()).split('e');
  const sign = double < 0 || Object.is(double, -0) ? '-' : '';
  return `${sign}${digits}${digits.includes('.') ? '' : '.0'}${isPlain ? '' : `E${Number(exponent)}`}`;
}

/** The hash that Mantis samples by: Clojure's hash of a string, as a signed 32-bit number. */
export function stickyHash(text: string): number {
  const code = javaHashCode(text);
  return code === 0 ? 0 : murmur3(code);
}

function javaHashCode(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
  return hash;
}

/** MurmurHash3 x86 32-bit of one four-byte block, with seed 0. */
function murmur3(block: number): number {
  const mixed = Math.imul(rotateLeft(Math.imul(block, 0xcc9e2d51), 15), 0x1b873593);
  let hash = (Math.imul(rotateLeft(mixed, 13), 5) + 0xe6546b64) ^ 4;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

function rotateLeft(bits: number, by: number): number {
  return (bits << by) | (bits >>> (32 - by));
}
