// Each aggregate, worked out from the list of all its arguments. The estimates are exact here.
import { canonicalJson, textOf } from '../../src/core/json.js';
import { toNumber } from '../../src/core/number.js';
import { isNull } from '../../src/core/value.js';
import { signatureOf } from '../../src/functions/aggregates/signatures.js';
import { ARITHMETIC } from '../../src/functions/arithmetic.js';
import { compareDescending, compareValues } from '../../src/functions/compare.js';

export const groupKey = (values) => canonicalJson(values.map((value) => value ?? null));

export function uniqueBy(items, keyOf) {
  const seen = new Set();
  return items.filter((item) => !seen.has(keyOf(item)) && seen.add(keyOf(item)));
}

const isNumber = (value) => typeof toNumber(value) === 'bigint' || Number.isFinite(toNumber(value));
const total = (numbers) => numbers.reduce((sum, number) => ARITHMETIC['+'](sum, number), 0);
const mean = (numbers) => Number(total(numbers)) / numbers.length;
const deviations = (numbers) => numbers.map((number) => Number(number) - mean(numbers));
const products = (xs, ys) => xs.reduce((sum, x, i) => sum + x * ys[i], 0);

function percentile(numbers, percent) {
  const rank = Math.max(1, Math.ceil(Number(((numbers.length * percent) / 100).toPrecision(14))));
  return numbers.toSorted(compareValues)[rank - 1];
}

function correlation(pairs) {
  const both = pairs.filter((pair) => pair.every(isNumber));
  const [xs, ys] = [0, 1].map((i) => deviations(both.map((pair) => toNumber(pair[i]))));
  return products(xs, ys) / Math.sqrt(products(xs, xs) * products(ys, ys));
}

function worked(name, rows, setting) {
  const values = rows.map(([value]) => value);
  const numbers = values.filter(isNumber).map(toNumber);
  const best = (compare) => rows.filter(([, key]) => !isNull(key)).sort((a, b) => compare(a[1], b[1]))[0]?.[0];
  switch (signatureOf(name).state) {
    case 'count':
      return values.length;
    case 'sum':
      return name === 'sum'
        ? total(numbers)
        : numbers.length > 0
          ? ARITHMETIC['/'](total(numbers), numbers.length)
          : null;
    case 'spread':
      return numbers.length < 2
        ? null
        : Math.sqrt(products(deviations(numbers), deviations(numbers)) / (numbers.length - 1));
    case 'covariance':
      return correlation(rows);
    case 'least':
      return values.toSorted(compareValues)[0];
    case 'greatest':
      return values.toSorted(compareDescending)[0];
    case 'leastBy':
      return best(compareValues);
    case 'greatestBy':
      return best(compareDescending);
    case 'first':
      return values[0];
    case 'last':
      return values.at(-1);
    case 'list':
    case 'events':
      return name !== 'string_agg' ? values : values.length > 0 ? values.map(textOf).join(setting) : null;
    case 'numbers':
    case 'quantileSketch':
      return percentile(numbers, name === 'quantile' ? setting * 100 : setting);
    case 'distinctSketch':
      return uniqueBy(values, canonicalJson).length;
  }
}

/** `rows` has the arguments of each row. */
export function aggregated(name, rows, { distinct, setting }) {
  const present = rows.filter(([value]) => !isNull(value));
  const result = worked(name, distinct ? uniqueBy(present, groupKey) : present, setting) ?? null;
  return typeof result === 'number' && !Number.isFinite(result) ? null : result;
}
