import { DOT, MINUS, ZERO } from './ascii.js';
import { type Instant, NANOS_PER_MS, setInstant } from './instant.js';
import { spelledNumber } from './number.js';

// An epoch's unit follows from its size: seconds below 1e11, then ms below 1e14, µs below 1e17, else ns.
const SECONDS_DIGITS = 11;
const MS_DIGITS = 14;
const MICROS_DIGITS = 17;
const SECONDS_LIMIT = 1e11;
const MS_LIMIT = 1e14;
const NANOS_LIMIT = 1e21;

export function readEpochNumber(epoch: number, into: Instant): boolean {
  const size = Math.abs(epoch);
  const whole = Math.floor(epoch) + 0; // Adding 0 turns -0 into 0.
  if (size < SECONDS_LIMIT) return setInstant(into, whole * 1000, fractionNanos(epoch, whole, 1e9));
  if (size < MS_LIMIT) return setInstant(into, whole, fractionNanos(epoch, whole, 1e6));
  if (size > Number.MAX_SAFE_INTEGER) return size < NANOS_LIMIT && readEpochText(String(epoch), into);
  const ms = Math.floor(whole / 1000);
  return setInstant(into, ms, (whole - ms * 1000) * 1000 + fractionNanos(epoch, whole, 1e3));
}

/** The fraction as it was written: the fewest decimals that give this double, so that .123 is not .122999. */
function fractionNanos(epoch: number, whole: number, nanosPerUnit: number): number {
  const fraction = epoch - whole;
  if (fraction === 0) return 0;
  for (let scale = 10; scale < nanosPerUnit; scale *= 10) {
    const decimals = Math.round(fraction * scale);
    if (whole + decimals / scale === epoch) return decimals * (nanosPerUnit / scale);
  }
  return Math.round(fraction * nanosPerUnit);
}

/** Reads a string that spells a JSON number. Working on the digits keeps all that a double would lose. */
export function readEpochText(text: string, into: Instant): boolean {
  const start = text.charCodeAt(0) === MINUS ? 1 : 0;
  const point = digitsEnd(text, start);
  const digits = point - start;
  if (digits === 0 || (digits > 1 && text.charCodeAt(start) === ZERO)) return false;
  const end = point + 1 < text.length && text.charCodeAt(point) === DOT ? digitsEnd(text, point + 1) : point;
  if (end < text.length) return readEpochWithExponent(text, into);

  const msDigits =
    digits + (digits <= SECONDS_DIGITS ? 3 : digits <= MS_DIGITS ? 0 : digits <= MICROS_DIGITS ? -3 : -6);
  let ms = 0;
  let nanos = 0;
  for (let place = 0; place < msDigits + 6; place++) {
    const at = start + place + (place < digits ? 0 : 1);
    const digit = at < end ? text.charCodeAt(at) - ZERO : 0;
    if (place < msDigits) ms = ms * 10 + digit;
    else nanos = nanos * 10 + digit;
  }
  return start === 0 ? setInstant(into, ms, nanos) : setInstant(into, -ms - 1, NANOS_PER_MS - nanos);
}

function readEpochWithExponent(text: string, into: Instant): boolean {
  const number = spelledNumber(text);
  return typeof number === 'number' && readEpochNumber(number, into);
}

function digitsEnd(text: string, start: number): number {
  let end = start;
  while (end < text.length && (text.charCodeAt(end) - ZERO) >>> 0 <= 9) end++;
  return end;
}
