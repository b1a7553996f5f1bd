/** Rows in a form that ignores key order and the last digits of fractions and, unless `ordered`, their own order. */
export function comparable(rows, ordered = true) {
  const texts = rows.map((row) =>
    JSON.stringify(row, (_, value) => {
      if (typeof value === 'bigint') return Number(value);
      if (typeof value === 'number' && !Number.isInteger(value)) return Number(value.toPrecision(10));
      const isObject = typeof value === 'object' && value !== null && !Array.isArray(value);
      return isObject ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
    }),
  );
  return ordered ? texts : texts.sort();
}
