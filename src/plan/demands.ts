// The substrings that a test demands of its subject. Needles and anchors are both drawn from this.

import { textsOf } from '../functions/operators.js';
import { requiredTexts } from '../functions/regex/index.js';
import type { Expr } from './expression.js';

export type AnyOf = readonly string[];

/** If the test holds, its subject's text has one substring from each list, however JSON escapes it. */
export function demandedTexts({ name, args: [, right] }: Expr & { kind: 'call' }): readonly AnyOf[] {
  if (right?.kind !== 'constant') return [];
  switch (name) {
    case '==+':
    case 'unescaped ==+':
    case '==*':
      return [textsOf(right.value)];
    case 'contains':
    case 'starts_with':
    case 'ends_with':
      return typeof right.value === 'object' ? [] : [textsOf(right.value)];
    case 'pieces':
      return textsOf(right.value).map((piece) => [piece]);
    case '==~':
    case '=~':
      return requiredTexts(String(right.value));
    default:
      return [];
  }
}
