export function duration(seconds) {
  if (seconds === undefined) return '';
  return seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;
}

/** Empty when a side was not measured. */
export const ratio = (value) => (Number.isFinite(value) ? `${value.toFixed(value < 10 ? 2 : 1)}x` : '');

/** `columns` maps each heading to the text of its cell for a result. A column with no text is left out. */
export function table(results, columns) {
  const named = { case: ({ name, problems }) => (problems.length > 0 ? `${name} **FAILED**` : name), ...columns };
  const filled = Object.entries(named)
    .map(([heading, cell]) => [heading, ...results.map((result) => cell(result) ?? '')])
    .filter(([, ...cells]) => cells.some(Boolean))
    .map(([heading, ...cells], index) => {
      const width = Math.max(3, heading.length, ...cells.map((cell) => cell.length));
      const rule = index === 0 ? '-'.repeat(width) : `${'-'.repeat(width - 1)}:`;
      return [heading, rule, ...cells].map((cell) => (index === 0 ? cell.padEnd(width) : cell.padStart(width)));
    });
  return (filled[0] ?? []).map((_, row) => `| ${filled.map((column) => column[row]).join(' | ')} |\n`).join('');
}
