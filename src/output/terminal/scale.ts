/** An axis of whole character cells, with zero on the edge between two of them. */
export interface Scale {
  readonly negative: number;
  readonly positive: number;
  /** How many cells a value reaches from zero. */
  lengthOf(value: number): number;
}

/** Shares `cells`, two or more if both signs occur, between `lowest <= 0` and `highest >= 0`. */
export function splitAtZero(lowest: number, highest: number, cells: number): Scale {
  if (lowest === 0) return { negative: 0, positive: cells, lengthOf: (value) => (value / (highest || 1)) * cells };
  if (highest === 0) return { negative: cells, positive: 0, lengthOf: (value) => (value / lowest) * cells };
  // Ratios, because the difference of two large numbers may overflow.
  const negative = Math.max(1, Math.min(cells - 1, Math.round(cells / (1 - highest / lowest))));
  const positive = cells - negative;
  const largest = Math.max(highest, -lowest);
  const cellsForLargest = Math.min(negative / (-lowest / largest), positive / (highest / largest));
  return { negative, positive, lengthOf: (value) => (Math.abs(value) / largest) * cellsForLargest };
}
